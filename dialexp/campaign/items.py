"""A campaign's items: their key, their fields, and which of them are scored."""

import hashlib
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from dialexp.arrays import Ints
from dialexp.campaign.inputs import ItemTable
from dialexp.campaign.phases import hidden_subset, split
from dialexp.campaign.tasks.base import Answers, ControlTask, Key
from dialexp.errors import DialexpError, counted
from dialexp.io import cells
from dialexp.io.names import first_of, needed
from dialexp.io.paths import expand
from dialexp.model.notices import Notice, skipped, warning
from dialexp.settings import CampaignSettings


@dataclass
class Items:
    key: Key
    inputs: pd.DataFrame  # task.items, which participants may see
    fields: pd.DataFrame  # those and the key's own, for each of the key's items
    units: pd.Series  # each item's group
    phases: dict[str, list[str]]
    scored: list[str]
    notices: list[Notice]

    @classmethod
    def of(cls, task: ControlTask, settings: CampaignSettings) -> "Items":
        inputs, checking = pd.DataFrame(), task.checking()
        spellings: dict[str, str] = {}
        for path in expand(task.items, "task.items"):
            table = ItemTable.read(path, checking, task.id)
            table.refuse_repeats(checking)
            inputs = pd.concat([inputs, table.fields()])
            spellings = spellings | table.spellings()
        checking.conclude()
        # A participant validates without the key.
        key = (
            task.key(settings.alpha, settings.seed)
            if task.has_key() or settings.step != "validate"
            else Key(dict.fromkeys(inputs.index))
        )
        if not key.answers and settings.step != "validate":
            raise DialexpError("The key has no items. Check task.gold and the task.")

        key.spellings |= spellings
        notices = checking.notices + key.notices
        ids = pd.Index(list(key.answers), dtype="str")
        if len(inputs.index) and (lacking := (~ids.isin(inputs.index)).sum()):
            notices.append(warning("no_inputs", f"task.items has no row for {counted(lacking, 'item')} of the key."))
        fields = pd.concat([part[~part.index.duplicated()].reindex(ids) for part in (inputs, key.fields)], axis=1)
        fields = fields.loc[:, ~fields.columns.duplicated()]
        units = ids.to_series()
        if task.group:
            units = cells.text(fields[needed(task.group, fields, "task.group")]).fillna("\n" + units)
        key.simulated = key.simulated or cells.says_simulated(fields)

        phases = (
            split(units, settings.splits, settings.seed)
            if task.has_key() and (settings.phase != "all" or settings.step == "release")
            else {}
        )
        scored = phases.get(settings.phase, list(ids))
        if settings.phase in ("dry_run", "test") and settings.step == "score":
            scored = hidden_subset(units[scored], settings.splits.scored, key, settings.seed)
        if not scored and settings.step == "score":
            raise DialexpError(f"The phase {settings.phase} has no items. Raise splits.{settings.phase}.")
        notices.append(skipped("not_scored", "items outside the phase or its scored subset", len(ids) - len(scored)))
        return cls(key, inputs, fields, units, phases, scored, notices)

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
        answered = [bool(answers.get(item)) for item in self.fields.index.tolist()]
        return sorted(self._languages[answered].dropna().unique())

    def fingerprint(self, checksum: str) -> str:
        """Of the key and the items that are scored."""
        return hashlib.sha256("\n".join([checksum, *sorted(self.scored)]).encode()).hexdigest()[:32]
