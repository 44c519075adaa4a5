"""Which few things the answer names, and in which order."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from dialexp.explain.candidates import is_associated, stage_of
from dialexp.explain.evidence import Evidence
from dialexp.model.feature import Stage
from dialexp.results.gaps import Gap
from dialexp.results.statements import Finding, Kind, Statement


class Candidate(NamedTuple):
    """Something that the answer may name. `j` is its feature's number."""

    kind: Kind
    j: int
    row: Statement


def headline(evidence: Evidence, gap: Gap, entries: Sequence[Candidate]) -> list[Candidate]:
    """The few candidates that the answer names, without one that marks the same runs as an earlier one.

    Findings must come in the order of their contribution. A word without a phrase is never named.
    """
    about, most = evidence.features.about, evidence.policy.most_named
    entries = [entry for entry in entries if not about[entry.j].is_word or entry.row.phrase]
    if evidence.policy.causes_first:
        entries = [entry for entry in entries if entry.kind != "fault" or _worth_naming(evidence, gap, entry.j)]
        ordered = _in_order(evidence, gap, entries)
    else:
        findings = _by_contribution(gap, [entry for entry in entries if entry.kind == "finding"], most)
        ordered = findings or [entry for entry in entries if entry.kind == "lead"]
    named: list[Candidate] = []
    for entry in ordered:
        are_all_findings = entry.kind == "finding" and all(other.kind == "finding" for other in named)
        if len(named) < most and (
            are_all_findings or not any(_same_runs(evidence, entry.j, other.j) for other in named)
        ):
            named.append(entry)
    return named


def _by_contribution(gap: Gap, findings: list[Candidate], most: int) -> list[Candidate]:
    """The largest parts whose sign is clear, and the largest that offsets them."""
    parts = {entry.j: entry.row for entry in findings if isinstance(entry.row, Finding)}
    clear = [entry for entry in findings if parts[entry.j].is_clear]
    if not clear:
        return findings[:1]
    way = gap.clear_difference or parts[clear[0].j].contribution
    along = [entry for entry in clear if parts[entry.j].contribution * way > 0]
    against = [entry for entry in clear if parts[entry.j].contribution * way <= 0]
    if not along or not against:
        return along or against
    return [*along[: most - 1 if gap.clear_difference else 1], against[0]]


def _harms(evidence: Evidence, j: int) -> bool:
    return bool(evidence.association[j] * evidence.better < 0 and is_associated(evidence, j))


def _worth_naming(evidence: Evidence, gap: Gap, j: int) -> bool:
    """Whether a fault matches the gap's direction or goes with the outcome. A new message may be a mere rewording."""
    feature = evidence.features.about[j]
    needed = evidence.policy.large_gap * evidence.y.std() if feature.fixed and feature.stage >= Stage.ACTION else 0
    return -gap.clear_difference * evidence.better * np.sign(evidence.shift[j]) > needed or _harms(evidence, j)


def _in_order(evidence: Evidence, gap: Gap, entries: list[Candidate]) -> list[Candidate]:
    """Causes before symptoms, and the larger first. Then what is small, what is only new, and what offsets the gap."""
    about, way = evidence.features.about, gap.clear_difference or -evidence.better
    unassociated = {entry.j for entry in entries if entry.kind == "fault" and not _harms(evidence, entry.j)}
    offsetting = {
        j for _, j, _ in entries if j not in unassociated and evidence.shift[j] * evidence.association[j] * way < 0
    }
    sizes = {
        j: abs(evidence.shift[j]) * evidence.policy.assumed_association if j in unassociated else evidence.weight[j]
        for _, j, _ in entries
    }
    largest = max((sizes[j] for j in sizes.keys() - unassociated - offsetting), default=0)

    def place(entry: Candidate) -> tuple[int, int, float]:
        j, feature = entry.j, about[entry.j]
        stage = feature.stage if j in unassociated else stage_of(evidence, j)
        if j in offsetting:
            tier = 3
        elif j in unassociated and feature.fixed:
            tier = 2
        else:
            tier = sizes[j] < evidence.policy.small_share * largest or (entry.kind == "lead" and stage >= Stage.SYMPTOM)
        return tier, stage, -sizes[j]

    ordered = sorted(entries, key=place)
    # A new error that goes with nothing may be harmless, so it never comes before the best that does.
    may_be_harmless = {j for j in unassociated if about[j].stage == Stage.MESSAGE and about[j].term}
    first = [entry for entry in ordered if entry.j not in may_be_harmless and place(entry) < (0, Stage.SYMPTOM)][:1]
    # Beside a cause, a message that is merely new is left to the details.
    return [*first, *(entry for entry in ordered if entry not in first and not (first and place(entry)[0] == 2))]


def _same_runs(evidence: Evidence, j: int, k: int) -> bool:
    about = evidence.features.about
    x, z = (np.nan_to_num(values - np.nanmean(values)) for values in (evidence.column(j), evidence.column(k)))
    alike = abs(x @ z) >= evidence.policy.same_runs * np.linalg.norm(x) * np.linalg.norm(z)
    return bool(alike or about[j].subject == about[k].subject)
