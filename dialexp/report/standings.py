"""Many versions in words and tables."""

from collections.abc import Iterator

from dialexp.errors import counted, listing
from dialexp.report import answer, gap_sentences, trade_offs
from dialexp.report.blocks import Block, Line, Opening, Summary, TextTable, joined
from dialexp.report.numbers import between, level, rank
from dialexp.results.gaps import Scale
from dialexp.results.standings import ExplainedPair, Solved, StandingsResult


def summary(result: StandingsResult) -> Summary:
    """The standings, and then each version against the reference."""
    sizes = "; ".join(f"{side.name} ({counted(side.dialogues, 'dialogue')})" for side in result.data.versions)
    return Summary(
        title=f"dialexp: {result.name}",
        head=[Line("Run", result.name), Line("Versions", sizes)],
        blocks=list(_blocks(result)),
        gate=gap_sentences.as_line(result.gate, gap_sentences.gate_line(result)),
    )


def _blocks(result: StandingsResult) -> Iterator[Block]:
    yield opening(result)
    yield table(result)
    for pair in result.explanations:
        if isinstance(pair, ExplainedPair):
            yield against_reference(pair)
            yield from (Line(f"Warning for {pair.participant}", said) for said in own_warnings(result, pair))
        else:
            yield Line(f"{pair.participant} was not compared with {pair.reference}", str(pair.error))


def opening(result: StandingsResult) -> Opening:
    """Who leads in the first outcome, who could be as good, and what the other outcomes and the tasks add."""
    first, *others = result.outcomes
    points = [_leader(result, outcome) for outcome in others]
    if others and all(outcome.directed for outcome in result.outcomes):
        unbeaten = [row.name for row in result.standings if not row.beaten_by and not row.unranked]
        beaten = [f"{row.name} (by {joined(row.beaten_by)})" for row in result.standings if row.beaten_by]
        points.append(
            f"Over all outcomes, no other version beats {joined(unbeaten, 'or')}."
            + f" Beaten: {joined(beaten)}." * bool(beaten)
        )
    points += [*trade_offs.costs(result.costs), *map(solved, result.solved[:1])]
    tasks, pairs = result.data.tasks, [pair for pair in result.explanations if isinstance(pair, ExplainedPair)]
    context = [f"They are measured on the {counted(tasks, 'task')} that they share."] if tasks else []
    context += [
        f"{row.name} is not ranked, since {row.unranked}; see below." for row in result.standings if row.unranked
    ]
    if all(pair.gaps[0].undecided for pair in pairs):
        return Opening(f"The data cannot rank these versions by {first.outcome}. Each comparison below says why.")
    if not tasks and any(pair.gaps[0].tasks for pair in pairs):
        context.append("They did not all run the same tasks, so the order may be the tasks' doing.")
    return Opening(_leader(result, first), " ".join(context), points)


def _leader(result: StandingsResult, outcome: Scale) -> str:
    name = outcome.outcome
    ranked = [row for row in result.standings if not row.unranked]
    means = {row.name: mean for row in ranked if (mean := row.outcomes[name]) is not None}
    if not means:
        return f"No version that is ranked logs {name}."
    best, *others = sorted(means, key=lambda version: means[version] * (1 if outcome.lower_is_better else -1))
    wins = {(test.first, test.second) for test in result.tests if test.measure == name and test.significant}
    lead = "is lowest" if outcome.lower_is_better else "leads" if outcome.directed else "is highest"
    lead = "shares the first place" if others and means[others[0]] == means[best] else lead
    said = f"{best} {lead} in {name} with {level(outcome, means[best])}"
    if ahead := [other for other in others if (other, best) in wins]:
        return f"As logged, {said}; but like with like, it is behind {listing(ahead, 6)}."
    tied = [other for other in others if (best, other) not in wins]
    if tied and len(tied) == len(others):
        return f"No version is clearly ahead: {said}, but the data cannot tell it from any other."
    if tied:
        return f"{said}, but the data cannot tell it from {listing(tied, 6)}."
    return f"{said}, and is clearly {'ahead of' if outcome.directed else 'above'} all others."


def solved(own: Solved) -> str:
    """The tasks that no version solves, and those that only one does."""
    alone = [f"{len(tasks):,} only by {name}" for name, tasks in own.by_one.items() if tasks]
    counts = joined([f"{len(own.by_none):,} {'is' if len(own.by_none) == 1 else 'are'} solved by no version", *alone])
    return f"Of {counted(own.tasks, 'task')}, {counts}."


def table(result: StandingsResult) -> TextTable:
    """Each version's ranks in the first outcome, and its outcomes with their intervals."""
    first, reference = result.outcomes[0].outcome, result.data.versions[0].name
    rows = [
        [
            "–" if row.unranked else rank(row.ranks[first]),
            row.name + " (reference)" * (row.name == reference),
            *(
                f"{level(own, row.outcomes[own.outcome])} ({between(own, row.intervals[own.outcome])})"
                for own in result.outcomes
            ),
        ]
        for row in result.standings
    ]
    names = [own.outcome + " (lower is better)" * own.lower_is_better for own in result.outcomes]
    return TextTable(["Rank", "Version", *names], rows)


def against_reference(pair: ExplainedPair) -> Opening:
    """A version's answer on the first outcome; with more outcomes, under the sentence on all."""
    first = answer.openings(pair)[0]
    if len(pair.gaps) == 1:
        return first
    return first._replace(verdict=trade_offs.sentence(pair), context=f"{first.verdict} {first.context}", tone="")


def own_warnings(result: StandingsResult, pair: ExplainedPair) -> list[str]:
    """The warnings of one comparison that the standings do not have."""
    return [said for said in pair.warnings if said not in result.warnings]


def points(result: StandingsResult) -> list[trade_offs.Point]:
    """The versions, for the picture of trade-offs."""
    return [
        trade_offs.Point(row.name, row.outcomes, bool(row.beaten_by)) for row in result.standings if not row.unranked
    ]
