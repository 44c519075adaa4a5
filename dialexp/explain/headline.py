"""Which few things the answer names, and in which order."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

import numpy as np

from dialexp.explain.candidates import has_some_tie, stage_of
from dialexp.explain.evidence import Evidence
from dialexp.model.feature import Stage
from dialexp.model.results import Finding, Gap, Statement

MOST = 3
SAME_RUNS = 0.6  # the correlation from which two entries are about the same dialogues
ASSUMED_TIE = 0.15  # a weak correlation, which places a fault that shows none among the rest
LARGE_GAP = 0.6  # standard deviations, from which a new sentence or tool is named though it goes with nothing
SMALL = 0.2  # of the largest entry's part in the gap


class Candidate(NamedTuple):
    kind: Literal["finding", "fault", "lead"]
    j: int
    row: Statement


def headline(evidence: Evidence, gap: Gap, entries: Sequence[Candidate]) -> list[Candidate]:
    """Findings are in order of their contribution. A word without a phrase, and a giveaway, are left to the details."""
    about, better = evidence.features.about, -1 if gap.lower_is_better else 1
    entries = [entry for entry in entries if not about[entry.j].is_word or entry.row.phrase]
    if evidence.features.of_agents:
        entries = [entry for entry in entries if entry.kind != "fault" or _worth_naming(evidence, gap, entry.j, better)]
        ordered = _in_order(evidence, gap, entries, better)
    else:
        findings = _by_contribution(gap, [entry for entry in entries if entry.kind == "finding"])
        ordered = findings or [entry for entry in entries if entry.kind == "lead"]
    named: list[Candidate] = []
    for entry in ordered:
        is_new = entry.kind == "finding" and all(other.kind == "finding" for other in named)
        if len(named) < MOST and (is_new or not any(_same_runs(evidence, entry.j, other.j) for other in named)):
            named.append(entry)
    return named


def _by_contribution(gap: Gap, findings: list[Candidate]) -> list[Candidate]:
    """The largest parts whose sign is clear, and the largest that offsets them."""
    parts = {entry.j: entry.row for entry in findings if isinstance(entry.row, Finding)}
    clear = [entry for entry in findings if np.prod(parts[entry.j].interval) > 0]
    if not clear:
        return findings[:1]
    way = gap.clear_difference or parts[clear[0].j].contribution
    along = [entry for entry in clear if parts[entry.j].contribution * way > 0]
    against = [entry for entry in clear if parts[entry.j].contribution * way <= 0]
    if not along or not against:
        return along or against
    return [*along[: MOST - 1 if gap.clear_difference else 1], against[0]]


def _harms(evidence: Evidence, j: int, better: int) -> bool:
    return bool(evidence.tie[j] * better < 0 and has_some_tie(evidence, j))


def _worth_naming(evidence: Evidence, gap: Gap, j: int, better: int) -> bool:
    """A reformatted result is a new message too, so without a gap to match, a fault must go with the outcome."""
    feature = evidence.features.about[j]
    needed = LARGE_GAP * evidence.y.std() if feature.fixed and feature.stage >= Stage.ACTION else 0
    return -gap.clear_difference * better * np.sign(evidence.shift[j]) > needed or _harms(evidence, j, better)


def _in_order(evidence: Evidence, gap: Gap, entries: list[Candidate], better: int) -> list[Candidate]:
    """Causes before symptoms, and the larger first. Then what is small, what is only new, and what offsets the gap."""
    about, way = evidence.features.about, gap.clear_difference or -better
    untied = {entry.j for entry in entries if entry.kind == "fault" and not _harms(evidence, entry.j, better)}
    offsetting = {j for _, j, _ in entries if j not in untied and evidence.shift[j] * evidence.tie[j] * way < 0}
    sizes = {j: abs(evidence.shift[j]) * ASSUMED_TIE if j in untied else evidence.weight[j] for _, j, _ in entries}
    largest = max((sizes[j] for j in sizes.keys() - untied - offsetting), default=0)

    def place(entry: Candidate) -> tuple[int, int, float]:
        j, feature = entry.j, about[entry.j]
        stage = feature.stage if j in untied else stage_of(evidence, j, better)
        if j in offsetting:
            tier = 3
        elif j in untied and feature.fixed:
            tier = 2
        else:
            tier = sizes[j] < SMALL * largest or (entry.kind == "lead" and stage >= Stage.SYMPTOM)
        return tier, stage, -sizes[j]

    ordered = sorted(entries, key=place)
    # A new error that goes with nothing may be harmless, so it never comes before the best that does.
    may_be_harmless = {j for j in untied if about[j].stage == Stage.MESSAGE}
    first = [entry for entry in ordered if entry.j not in may_be_harmless and place(entry) < (0, Stage.SYMPTOM)][:1]
    # Beside a cause, a message that is merely new is left to the details.
    return [*first, *(entry for entry in ordered if entry not in first and not (first and place(entry)[0] == 2))]


def _same_runs(evidence: Evidence, j: int, k: int) -> bool:
    about = evidence.features.about
    x, z = (np.nan_to_num(values - np.nanmean(values)) for values in (evidence.column(j), evidence.column(k)))
    alike = abs(x @ z) >= SAME_RUNS * np.linalg.norm(x) * np.linalg.norm(z)
    return bool(alike or about[j].subject == about[k].subject)
