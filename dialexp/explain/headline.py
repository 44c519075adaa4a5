"""Which few things the answer names, and in which order."""

from collections.abc import Callable, Mapping
from typing import NamedTuple

from dialexp.explain.candidates import is_harmful
from dialexp.explain.ranking import is_bare, is_vague_text, same_runs, size_of
from dialexp.explain.search import Search
from dialexp.results.statements import Finding, Kind


class Mention(NamedTuple):
    """Something that the answer names. `j` is its feature's number."""

    kind: Kind
    j: int


CanBeNamed = Callable[[int], bool]


def causes_first(search: Search, can_be_named: CanBeNamed) -> list[Mention]:
    """The largest findings, faults and leads that mark different runs. What offsets the gap comes last."""
    evidence, policy = search.evidence, search.evidence.policy
    kinds, sizes = _candidates(search)
    way = search.gap.clear_difference or -evidence.better
    offsetting = {j for j in sizes if evidence.pull(j) * way < 0 and (kinds[j] == "finding" or is_harmful(evidence, j))}
    named, largest = list[Mention](), 0.0
    for part in (sizes.keys() - offsetting, offsetting):
        for group in same_runs(evidence, {j: sizes[j] for j in part}):
            size = max(sizes[j] for j in group)
            is_wanted = len(named) < policy.most_named and size >= policy.small_share * largest
            if any(entry.kind != "lead" for entry in named):
                group = [j for j in group if kinds[j] != "lead" and not is_vague_text(evidence, j)]
            if is_wanted and (j := next(filter(can_be_named, group), None)) is not None:
                named, largest = [*named, Mention(kinds[j], j)], max(largest, size)
    return _with_the_largest_change(search, named)


def _candidates(search: Search) -> tuple[dict[int, Kind], dict[int, float]]:
    """What may be named, and how large each is."""
    evidence, about = search.evidence, search.evidence.features.about
    kinds: dict[int, Kind] = dict.fromkeys(search.leads, "lead")
    # Loose wording is named only where all else is small.
    sizes = {j: size_of(evidence, j) * evidence.policy.small_share ** (about[j].tier == "text") for j in search.leads}
    for j in search.faults:
        # A fault in a version that always fails can show no association.
        matches_the_gap = about[j].fault and search.gap.clear_difference * evidence.better * evidence.shift[j] < 0
        assumed = abs(evidence.shift[j]) * evidence.policy.assumed_association if matches_the_gap else 0
        if size := max(assumed, size_of(evidence, j) if is_harmful(evidence, j) else 0):
            kinds[j], sizes[j] = "fault", size
    for cluster in search.clusters:
        j = cluster.representative
        kinds[j], sizes[j] = "finding", max(sizes.get(j, 0), *(size_of(evidence, k) for k in cluster.members))
    if search.given_away:
        j = search.given_away.representative
        kinds[j], sizes[j] = "finding", size_of(evidence, j) if search.may_be_a_cause(j) else 0
    return kinds, sizes


def largest_first(search: Search, findings: Mapping[int, Finding], can_be_named: CanBeNamed) -> list[Mention]:
    """The findings with the largest parts whose sign is clear, and the largest that offsets them; or else the leads.

    `findings` come in the order of their contribution.
    """
    gap, most = search.gap, search.evidence.policy.most_named
    parts = {j: row for j, row in findings.items() if j not in search.giveaways and can_be_named(j)}
    clear = [j for j, row in parts.items() if row.is_clear] or list(parts)[:1]
    way = gap.clear_difference or (clear and parts[clear[0]].contribution) or 1
    along, against = ([j for j in clear if (parts[j].contribution * way > 0) == goes] for goes in (True, False))
    chosen = [*along[: most - 1 if gap.clear_difference else 1], against[0]] if along and against else along or against
    named = [Mention("finding", j) for j in chosen[:most] or [j for j in findings if j in search.giveaways]]
    return _with_the_largest_change(search, named or [Mention("lead", j) for j in filter(can_be_named, search.leads)])


def _with_the_largest_change(search: Search, named: list[Mention]) -> list[Mention]:
    """Where no cause is shown, what changed most follows the leads.

    A change in nearly all runs can show no association at all, and so comes before mere wording.
    """
    evidence, about, policy = search.evidence, search.evidence.features.about, search.evidence.policy
    way = search.gap.clear_difference
    along = [entry for entry in named if entry.kind == "fault" or evidence.pull(entry.j) * way > 0]
    change = next((j for j in search.changes if not is_bare(about[j])), None)
    if change is None or change in (entry.j for entry in named):
        return named
    is_total = abs(evidence.shift[change]) >= policy.total_change and about[change].tier != "text"
    if not along or (is_total and (along[0].kind == "lead" or is_vague_text(evidence, along[0].j))):
        others = [entry for entry in named if entry.kind != "lead" and not is_vague_text(evidence, entry.j)]
        return [Mention("change", change), *others[: policy.most_named - 1]]
    if all(entry.kind == "lead" for entry in named):
        return [*named[: policy.most_named - 1], Mention("change", change)]
    return named
