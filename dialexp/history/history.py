"""A history: chooses between time and versions, and puts what was found into one result."""

from dataclasses import dataclass, fields, replace
from typing import Literal

import numpy as np
import pandas as pd

from dialexp.comparison import Comparison
from dialexp.dataset.order import Order, by_time, order_of
from dialexp.dataset.scoring import with_failures_filled_in
from dialexp.errors import DialexpError, listing
from dialexp.history import events as known_events
from dialexp.history.days import size_field
from dialexp.history.findings import Findings
from dialexp.history.timeline import CHOSEN, Timeline
from dialexp.history.versions import Versions
from dialexp.io.dates import Calendar
from dialexp.io.names import needed
from dialexp.model.corpus import Corpus
from dialexp.model.notices import Notice, note, quotes_in, skip_counts, skipped, texts, warning
from dialexp.results.comparison import ComparisonResult
from dialexp.results.gaps import Gate, Reason
from dialexp.results.history import Changes, Event, HistoryData, HistoryResult
from dialexp.settings import NONE, DatasetSettings, HistorySettings, as_list
from dialexp.verdict.gate import margins_for, shared_level

RECENT_DAYS = 7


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
        by, comparison = self._by(), replace(self.comparison, gate=None)
        names, order_notice = self._order() if by == "version" else ([], None)
        corpus = replace(corpus, ordered=not order_notice or order_notice.level == "note").noting(
            filter(None, [order_notice])
        )
        margins = margins_for(self.settings.gate, corpus)
        calendar = Calendar.of(self.dataset)
        events = known_events.read_events(self.settings.events, calendar) if self.settings.events else []
        found = (
            self._by_time(corpus, comparison)
            if by == "time"
            else Versions(corpus, comparison, self.dataset, names, self._window(by)).run()
        )
        self._match(found, events, by)
        unknown = [
            skipped("no_outcome", f"dialogues without the outcome {name}", values.isna().sum())
            for name, values in corpus.outcomes.items()
        ]
        notices = [
            *corpus.notices,
            *unknown,
            *found.notices,
            *_doubts(found),
            *(own.doubts(corpus) if (own := comparison.defines) else ()),
        ]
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
            gate=_gate(found, margins, shared_level(self.comparison.alpha, margins, corpus)),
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
        size = self.settings.size
        if not size and (
            size := size_field(corpus.dialogues["time"].dt.normalize(), corpus.outcomes.iloc[:, 0], corpus.properties)
        ):
            notices.append(
                note("size", f"Took {size} as each day's number of dialogues; size names another field, or {NONE}.")
            )
        if size and size != NONE:
            sizes = corpus.properties[needed(size, corpus.properties.select_dtypes(float), "size")]
        found = Timeline(corpus, comparison, self.dataset, sizes, self._window("time")).run()
        found.notices += notices
        return found

    def _order(self) -> tuple[list[str], Notice]:
        """The versions from first to last, and a note on what told that; a warning if nothing did."""
        dialogues = self.corpus.dialogues
        first_seen = dialogues.groupby("version", sort=False)["time"].min()
        are_listed = not self.corpus.read_as.get("system") and len(as_list(getattr(self.dataset, "path", None))) > 1
        as_logged, how = list(first_seen.index), self.settings.order
        found = order_of(as_logged, dialogues["version"], dialogues["time"])
        if how == "time" or (
            not how and self.dataset.time and by_time(as_logged, dialogues["version"], dialogues["time"])
        ):
            if first_seen.isna().any():
                raise DialexpError(
                    f"order=time needs times for {listing(first_seen.index[first_seen.isna()])}. Set dataset.time."
                )
            found = Order(list(first_seen.sort_values(kind="stable").index), "when they first ran")
        elif how == "natural":
            found = Order(list(self.corpus.versions), "their names")
        elif how or are_listed:
            found = Order(as_logged, "their places in the logs")
        if found is None:
            said = (
                f"Nothing says in which order {listing(as_logged)} came, so none is called better or worse. Set order."
            )
            return as_logged, warning("unknown_order", said)
        said = f"Ordered the versions by {found.evidence}: {listing(found.names)}."
        said += " order= changes that, and by=time ignores them."
        return found.names, note("order", said)

    def _match(self, found: Findings, events: list[Event], by: str) -> None:
        first_seen = self.corpus.dialogues.groupby("version")["time"].min().dt.tz_localize(None).dt.normalize()
        if events and by == "version" and first_seen.isna().any():
            raise DialexpError("events are matched to versions by their times. Set dataset.time, or remove events.")
        spans = [(change.events, change.interval) for change in [*found.changes, *found.mix_changes]]
        for matched, ends in [*spans, *((row.events, (row.at, row.at)) for row in found.behaviour)] if events else ():
            matched += known_events.between(
                events, *(pd.Timestamp(end) if by == "time" else first_seen[end] for end in ends)
            )


def _doubts(found: Findings) -> list[Notice]:
    """The comparisons' own warnings, each once."""
    results: dict[str, list[ComparisonResult]] = {}
    for compared in found.comparisons.values():
        for said in (said for said in compared.result.warnings if said != CHOSEN):
            results.setdefault(said, []).append(compared.result)
    return [
        warning("comparison", f"{said} That holds for {listing((row.title for row in own), 2)}.", *own[0].quotes)
        for said, own in results.items()
    ]


def _gate(found: Findings, margins: dict[str, float], level: float) -> Gate | None:
    """The gate on the recent changes. A return to normal after a good spell does not count as a loss."""
    losses = [
        Reason(outcome=change.outcome, kind="worse", at=change.at)
        for change in found.changes
        if change.worse
        and change.recent
        and change.p <= level
        and change.kind != "recovery"
        and change.least >= margins.get(change.outcome, 0)
    ]
    return Gate.of(margins, losses + found.undecided)
