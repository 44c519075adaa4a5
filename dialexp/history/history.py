"""A history: chooses between time and versions, and puts what was found into one result."""

from dataclasses import dataclass, fields, replace
from typing import Literal

import numpy as np
import pandas as pd

from dialexp.comparison import Comparison
from dialexp.dataset.scoring import with_failures_filled_in
from dialexp.errors import DialexpError, listing
from dialexp.history import events as known_events
from dialexp.history.findings import Findings
from dialexp.history.timeline import Timeline
from dialexp.history.versions import Versions
from dialexp.io.dates import Calendar
from dialexp.io.names import first_of, needed
from dialexp.model.corpus import Corpus
from dialexp.model.notices import Notice, note, quotes_in, skip_counts, skipped, texts
from dialexp.results.gaps import Gate, Reason
from dialexp.results.history import Changes, Event, HistoryData, HistoryResult
from dialexp.settings import DatasetSettings, HistorySettings, as_list
from dialexp.verdict.gate import margins_for

RECENT_DAYS = 7
SIZE_NAMES = ("dialogues", "calls", "conversations", "sessions", "count", "n")


@dataclass
class History:
    corpus: Corpus
    comparison: Comparison
    dataset: DatasetSettings
    settings: HistorySettings

    def run(self) -> tuple[HistoryResult, Findings]:
        """The result, and what it was made from."""
        for key in ("baseline", "alternate", "split_at", "sample"):
            if getattr(self.dataset, key) is not None:
                raise DialexpError(f"A history takes all dialogues and finds its own sides. Remove dataset.{key}.")
        corpus = with_failures_filled_in(self.corpus, self.dataset.missing)
        margins = margins_for(self.settings.gate, corpus)
        calendar = Calendar.of(self.dataset)
        events = known_events.read_events(self.settings.events, calendar) if self.settings.events else []
        by, comparison = self._by(), replace(self.comparison, gate=None)
        found = self._by_time(corpus, comparison) if by == "time" else self._by_version(corpus, comparison)
        self._match(found, events, by)
        unknown = [
            skipped("no_outcome", f"dialogues without the outcome {name}", values.isna().sum())
            for name, values in corpus.outcomes.items()
        ]
        notices = [*corpus.notices, *unknown, *found.notices]
        data = HistoryData(
            simulated=corpus.simulated,
            fingerprint=corpus.fingerprint(),
            dialogues=len(corpus),
            read_as=dict(corpus.read_as),
            skipped=skip_counts(notices),
        )
        result = HistoryResult(
            data=data,
            by=by,
            alpha=self.comparison.alpha,
            window=self._window(by),
            **{part.name: getattr(found, part.name) for part in fields(Changes)},
            events=events,
            gate=_gate(found, margins),
            warnings=texts(notices, "warning"),
            notes=texts(notices, "note"),
            quotes=quotes_in(notices),
        )
        return result, found

    def _by(self) -> Literal["time", "version"]:
        """What the history runs over. Files that a pattern found are one log in parts, if it has times."""
        are_named = self.corpus.read_as.get("system") or len(as_list(getattr(self.dataset, "path", None))) > 1
        has_versions = len(self.corpus.versions) > 1 and (are_named or not self.dataset.time)
        by = self.settings.by or ("version" if has_versions else "time")
        if by == "version" and len(self.corpus.versions) < 2:
            raise DialexpError(
                "The logs hold one version. Name its field in dataset.system, or give a path per version."
            )
        if by == "time" and not self.corpus.has("time"):
            raise DialexpError(
                "A history needs each dialogue's time, or several versions. Name the field in dataset.time or in "
                "dataset.system, or give a path per version. `dialexp describe PATH` lists the fields."
            )
        return "time" if by == "time" else "version"

    def _window(self, by: str) -> int:
        return self.settings.window or (RECENT_DAYS if by == "time" else 1)

    def _by_time(self, corpus: Corpus, comparison: Comparison) -> Findings:
        untimed = corpus.dialogues["time"].isna()
        notices: list[Notice] = [skipped("no_time", "dialogues without a time", untimed.sum())]
        corpus, sizes = corpus.take(np.flatnonzero(~untimed)), None
        if self.settings.size:
            sizes = corpus.properties[needed(self.settings.size, corpus.properties.select_dtypes(float), "size")]
        elif corpus.dialogues["time"].dt.normalize().is_unique and (size := first_of(SIZE_NAMES, corpus.properties)):
            notices.append(
                note("size", f"Each day counts alike. If {size} is its number of dialogues, set size={size}.")
            )
        found = Timeline(corpus, comparison, self.dataset, sizes, self._window("time")).run()
        found.notices += notices
        return found

    def _by_version(self, corpus: Corpus, comparison: Comparison) -> Findings:
        dialogues = corpus.dialogues
        are_listed = not corpus.read_as.get("system") and len(as_list(getattr(self.dataset, "path", None))) > 1
        order = self.settings.order or ("time" if self.dataset.time else "paths" if are_listed else "natural")
        first_seen = dialogues.groupby("version", sort=False)["time"].min()
        if order == "time" and first_seen.isna().any():
            raise DialexpError(
                f"order=time needs times for {listing(first_seen.index[first_seen.isna()])}. Set dataset.time."
            )
        names = {
            "natural": corpus.versions,
            "paths": first_seen.index,
            "time": first_seen.sort_values(kind="stable").index,
        }[order]
        found = Versions(corpus, comparison, self.dataset, list(names), self._window("version")).run()
        said = {
            "natural": "natural order",
            "paths": "the order of the logs",
            "time": "the order in which they first appear",
        }
        found.notices.append(
            note(
                "order",
                f"Took the versions in {said[order]}: {listing(names)}. order= changes that, and by=time ignores them.",
            )
        )
        return found

    def _match(self, found: Findings, events: list[Event], by: str) -> None:
        first_seen = self.corpus.dialogues.groupby("version")["time"].min().dt.tz_localize(None).dt.normalize()
        if events and by == "version" and first_seen.isna().any():
            raise DialexpError("events are matched to versions by their times. Set dataset.time, or remove events.")
        spans = [(change.events, change.interval) for change in [*found.changes, *found.mix_changes]]
        for matched, ends in [*spans, *((row.events, (row.at, row.at)) for row in found.behaviour)] if events else ():
            matched += known_events.between(
                events, *(pd.Timestamp(end) if by == "time" else first_seen[end] for end in ends)
            )


def _gate(found: Findings, margins: dict[str, float]) -> Gate | None:
    """The gate on the recent changes. A return to normal after a good spell does not count as a loss."""
    losses = [
        Reason(outcome=change.outcome, kind="worse", at=change.at)
        for change in found.changes
        if change.worse
        and change.recent
        and change.kind != "recovery"
        and change.least >= margins.get(change.outcome, 0)
    ]
    return Gate.of(margins, losses + found.undecided)
