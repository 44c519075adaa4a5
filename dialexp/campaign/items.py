"""A campaign's items: their key, their fields, and which of them are scored."""

import hashlib
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from dialexp.arrays import Bools, Ints
from dialexp.campaign.draw import Draw, read_release
from dialexp.campaign.inputs import checksum
from dialexp.campaign.phases import HIDDEN, doubt_pooled_files, fingerprint, own_phases, split
from dialexp.campaign.tasks.base import Answers, ControlTask, Key
from dialexp.errors import DialexpError, counted, listing
from dialexp.io import cells
from dialexp.io.names import find, first_of, needed
from dialexp.io.paths import expand
from dialexp.model.notices import Notice, note, skipped, warning
from dialexp.results.campaign import Released
from dialexp.settings import CampaignSettings

OTHER_PHASES = "The phases differ from those that were released, so participants may hold the key of scored items."


@dataclass
class Items:
    key: Key  # it may cover some of the items only
    inputs: Key  # task.items, which participants may see
    fields: pd.DataFrame  # those of both, for every item
    units: pd.Series  # each item's group
    draw: Draw | None  # unless all items are taken as one
    scored: list[str]  # or, in another step than scoring, all items of the phase
    notices: list[Notice]

    @classmethod
    def of(cls, task: ControlTask, settings: CampaignSettings) -> "Items":
        released = read_release(settings.released) if settings.released else None
        inputs = _read_inputs(task)
        task.listed = replace(inputs, orders=_orders_before_the_key(task, settings, inputs, released))
        key = _read_key(task, settings, inputs)
        ids, notices = _all_ids(inputs, key, released)
        fields = pd.concat(
            [part[~part.index.duplicated()].reindex(ids) for part in (inputs.fields, key.fields)], axis=1
        )
        fields = fields.loc[:, ~fields.columns.duplicated()]
        units = ids.to_series()
        if group := task.group or key.group:
            units = cells.text(fields[needed(group, fields, "task.group")]).fillna("\n" + units)
        key.simulated = key.simulated or cells.says_simulated(fields)
        items = cls(key, inputs, fields, units, None, list(ids), [*inputs.notices, *key.notices, *notices])
        items._draw_phases(task, settings, released)
        items._choose(settings)
        # A response without ids follows the phase's items, all items, or the key.
        orders = items.phases.get(settings.phase), *task.listed.orders[:1], list(key.answers)
        key.orders = list(filter(None, orders))
        return items

    @property
    def phases(self) -> dict[str, list[str]]:
        return self.draw.phases if self.draw else {}

    def _draw_phases(self, task: ControlTask, settings: CampaignSettings, released: Draw | Released | None) -> None:
        if settings.phase == "all" and settings.step in ("score", "validate"):
            if task.phase or first_of(["phase"], self.fields):
                self._doubt_all_phases(task)
            return
        shares = {phase: getattr(settings.splits, phase) for phase in ("training", *HIDDEN)}
        chosen_by: dict[str, Any] = {"seed": settings.seed, "splits": shares, "task.group": task.group}
        if isinstance(released, Draw):
            self.draw = released
            self._check_against(released, task, chosen_by)
            return
        own = None
        if task.phase or released is None:
            own, notices = own_phases(self.fields, task.phase, self.units)
            self.notices += notices
        if own is None and settings.step == "release":
            self.notices += doubt_pooled_files(self.key.files)
        if own is None and settings.step == "validate" and not task.has_key():
            return  # a participant's list of items is that of one phase
        # Without a secret, the key stands in: participants know the seed, but not that.
        stand_in = checksum(self.key.files, f"hidden {settings.seed}".encode())
        groups = self.units[self.units != self.units.index].to_dict()
        phases = own or split(self.units, settings.splits, settings.seed)
        share_of = "items" if released is None else "groups"
        self.draw = Draw(self.units.index.tolist(), phases, stand_in, groups, {} if own else chosen_by, share_of)
        if released is not None and released.data.split != fingerprint(phases):
            raise DialexpError(
                f"{OTHER_PHASES} Use that release's items, seed, splits and task.group: {released.run.command}"
            )
        if released is None and settings.step in ("score", "publish"):
            self.notices += _without_release(
                settings, drawn_with_unkeyed=not own and len(self.units) > len(self.key.answers)
            )

    def _doubt_all_phases(self, task: ControlTask) -> None:
        column = needed(task.phase or "phase", self.fields, "task.phase")
        if self.fields[column].nunique() > 1:
            said = f"The items of every phase in '{column}' count, those for training too. phase=test takes one."
            self.notices.append(warning("all_phases", said))

    def _check_against(self, released: Draw, task: ControlTask, chosen_by: dict[str, Any]) -> None:
        if changed := [f"{name} was {value}" for name, value in released.settings.items() if chosen_by[name] != value]:
            raise DialexpError(f"{OTHER_PHASES} Set them as they were in that release: {'; '.join(changed)}.")
        if task.phase:
            own, _ = own_phases(self.fields.loc[self.fields.notna().any(axis=1)], task.phase, self.units)
            if moved := [
                item for phase, members in (own or {}).items() for item in set(members) - set(released.phases[phase])
            ]:
                raise DialexpError(f"{OTHER_PHASES} Put these items back in their phase: {listing(sorted(moved), 5)}.")

    def _choose(self, settings: CampaignSettings) -> None:
        if settings.step != "publish":
            self.scored = self.phases.get(settings.phase, self.scored)
        if settings.step != "score":
            return
        keyed, members = self.key.answers, self.scored
        if self.draw:
            self.scored = self.draw.scored(settings.phase, settings.splits.scored, keyed)
        else:
            self.scored = [item for item in keyed if item in self.units.index]
        if not members:
            raise DialexpError(
                f"The phase {settings.phase} has no items. Raise splits.{settings.phase}, or see task.phase."
            )
        if not self.scored:
            raise DialexpError(
                f"The key has none of the items to be scored ({listing(members, 3)}). Add them to task.gold."
            )
        with_key = int(self.units.index.isin(keyed).sum())
        self.notices += [
            skipped("not_keyed", "items without a key", len(self.units) - with_key),
            skipped("not_scored", "items outside the phase or its scored subset", with_key - len(self.scored)),
        ]

    @property
    def groups(self) -> Ints | None:
        units = self.units[self.scored]
        return None if units.is_unique else np.asarray(pd.factorize(units)[0])

    @cached_property
    def language_field(self) -> str | None:
        return first_of(["language", "lang"], self.fields)

    @cached_property
    def _languages(self) -> pd.Series:
        return cells.labels(self.fields[self.language_field])

    def languages_in(self, answers: Answers) -> list[str]:
        """Those in which any item was answered."""
        if self.language_field is None:
            return []
        answered = [bool(answers.get(item)) or answers.get(item) == 0 for item in self.fields.index.tolist()]
        return sorted(self._languages[answered].dropna().unique())

    def outside(self, languages: list[str]) -> Bools:
        """For each scored item, whether it is in another language than these, if there are any."""
        if not languages:
            return np.zeros(len(self.scored), bool)
        own = self._languages.loc[self.scored]
        return np.asarray(own.notna() & ~own.isin(languages))

    def languages_of(self, scored: Bools) -> list[str]:
        """Those of these scored items."""
        return sorted(self._languages.loc[self.scored][scored].unique()) if scored.any() else []

    def fingerprint(self, checksum: str) -> str:
        """Of the key and the items that are scored."""
        return hashlib.sha256("\n".join([checksum, *sorted(self.scored)]).encode()).hexdigest()[:32]


def _read_inputs(task: ControlTask) -> Key:
    inputs, checking = Key({}), task.checking()
    for path in expand(task.items, "task.items"):
        more = task.read_inputs(path, checking)
        inputs.answers |= {
            item: answer for item, answer in more.answers.items() if answer or item not in inputs.answers
        }
        inputs.fields = pd.concat([inputs.fields, more.fields])
        inputs.spellings |= more.spellings
        inputs.written = (inputs.written or {}) | more.written if more.written else inputs.written
    checking.conclude()
    inputs.notices = checking.notices
    return inputs


def _orders_before_the_key(
    task: ControlTask, settings: CampaignSettings, inputs: Key, released: Draw | Released | None
) -> list[list[str]]:
    """The lists of items that a key without ids may follow: all of them, or those of the phase that is named."""
    everything, phases = list(inputs.answers), None
    if isinstance(released, Draw):
        everything, phases = released.items, released.phases
    elif settings.phase != "all" and (task.phase is None or find(task.phase, inputs.fields)):
        phases, _ = own_phases(inputs.fields, task.phase, inputs.fields.index.to_series())
    return [order for order in (everything, (phases or {}).get(settings.phase)) if order]


def _read_key(task: ControlTask, settings: CampaignSettings, inputs: Key) -> Key:
    """Items can be released, and responses validated, before there is a key."""
    if settings.step == "validate" and not task.has_key():
        return replace(inputs, notices=[])
    if settings.step == "release" and inputs.answers and not task.has_key():
        return Key({}, spellings=inputs.spellings)
    key = task.key(settings.alpha, settings.seed)
    if not key.answers and settings.step != "validate":
        raise DialexpError("The key has no items. Check task.gold and the task.")
    key.spellings |= inputs.spellings
    return key


def _all_ids(inputs: Key, key: Key, released: Draw | Released | None) -> tuple[pd.Index, list[Notice]]:
    """The first release of dialexp released the key's items only."""
    ids = list(key.answers if isinstance(released, Released) else inputs.answers | key.answers)
    notices = []
    if inputs.answers and (lacking := len(key.answers.keys() - inputs.answers.keys())):
        notices.append(warning("no_inputs", f"task.items has no row for {counted(lacking, 'item')} of the key."))
    if isinstance(released, Draw):
        if unreleased := sorted(set(ids) - set(released.items)):
            said = f"Left out {counted(len(unreleased), 'item')} that the release lacks: {listing(unreleased, 5)}."
            notices.append(warning("not_released", said))
        ids = released.items
    return pd.Index(ids, dtype="str"), notices


def _without_release(settings: CampaignSettings, *, drawn_with_unkeyed: bool) -> list[Notice]:
    notices = []
    if drawn_with_unkeyed:
        said = (
            "The phases were drawn now, from all items. To be sure of those that participants got, add released=FOLDER."
        )
        notices.append(warning("phases_drawn", said))
    if settings.phase != "training" and settings.splits.scored < 1:
        said = "The scored items were drawn from the key, so correcting it draws others. released=FOLDER fixes them."
        notices.append(note("no_secret", said))
    return notices
