"""One version's failures in words and tables."""

from collections.abc import Iterator, Sequence

from dialexp.errors import counted
from dialexp.report import answer, defined, repeats
from dialexp.report.blocks import Block, Line, Opening, Summary, TextTable, capital, joined, such_as, with_terms
from dialexp.report.cause_sentences import CAVEAT
from dialexp.report.numbers import between, level, p_value, percent, plain, with_unit
from dialexp.results.comparison import of_outcome
from dialexp.results.explanation import ExplanationResult, Level, Pattern, PerformanceFunction

MOST_SEGMENTS = 2  # that the opening names


def summary(result: ExplanationResult) -> Summary:
    """The summary of one version."""
    version = result.data.version
    head = [Line("Run", result.name), Line("Version", f"{version.name} ({answer.side_line(version)})")]
    return Summary(f"dialexp: {result.name}", head, list(_blocks(result)))


def _blocks(result: ExplanationResult) -> Iterator[Block]:
    for outcome in result.outcomes:
        yield opening(result, outcome)
        yield Line("Repeats", repeats.of_one(outcome.repeats) if outcome.repeats else "")
        if model := result.models.get(outcome.outcome):
            yield Line("Performance function", fit(outcome, model))
            yield weights(model)
        yield own_features(outcome, of_outcome(result.defined, outcome))
    yield from (Line("Judge", line) for line in defined.judge_lines(result.defined))
    yield Line("Crashes", answer.crash_line(result))


def opening(result: ExplanationResult, outcome: Level) -> Opening:
    """The outcome's level, the patterns in its failures, the weakest segments, and what is left."""
    name, patterns = outcome.outcome, of_outcome(result.patterns, outcome)
    precision = f"{100 * (1 - result.alpha):g}% interval {between(outcome, outcome.interval)}"
    verdict = (
        f"In {result.title}, {name} is {level(outcome, outcome.mean)}{' on average' * (not outcome.binary)} "
        f"({precision}): {outcome.failures:,} of {counted(outcome.dialogues, 'run')} {_fail(outcome)}."
    )
    if not outcome.failures:
        return Opening(verdict, "So there is nothing to explain.")
    if outcome.failures == outcome.dialogues:
        closing = f"Read a few, {such_as(outcome.examples)}, or compare this version with one that works."
        return Opening(verdict, "With no run that went well, no pattern can set the failures apart.", next=closing)
    rows = [*patterns, *of_outcome(result.leads, outcome)]
    said = [sentence(outcome, row, rows[:place]) for place, row in enumerate(rows)]
    points = [*map(capital, said[: len(patterns)]), *(f"A less certain lead: {s}" for s in said[len(patterns) :])]
    points += _weakest(result, outcome)
    if never := outcome.never_passed:
        points.append(f"{counted(len(never), 'task')} failed in every run, {such_as(never)}.")
    if patterns:
        covered, which = (
            (outcome.sampled or outcome.failures) - outcome.uncovered,
            "this" if len(patterns) == 1 else "the first",
        )
        context = f"{counted(len(patterns), 'pattern')} cover{'s' * (len(patterns) == 1)} {covered:,} of those."
        closing = f"Read first the runs with {which} pattern, {such_as(patterns[0].examples)}."
        if outcome.uncovered:
            closing += f" No pattern covers the other {outcome.uncovered:,}, {such_as(outcome.examples)}."
    else:
        context = "No pattern in them is more than chance would explain."
        closing = f"Read first a few of them, {such_as(outcome.examples)}."
        closing = "Read first the tasks that failed in every run." if never else closing
    if outcome.sampled is not None:
        context = f"A sample of {result.data.sampled:,} runs has {outcome.sampled:,} of them. {context}"
    return with_terms(Opening(verdict, context, points, closing + f" {CAVEAT}" * bool(rows)))


def _fail(outcome: Level) -> str:
    """What its failures do, to follow "runs"."""
    if outcome.binary and outcome.directed:
        return "failed"
    if outcome.binary:
        return "have it" if outcome.above else "lack it"
    return f"are over {plain(outcome.threshold)}" if outcome.above else f"are at {plain(outcome.threshold)} or below"


def failures(outcome: Level, count: int) -> str:
    """Such as "12 failures", or "12 runs that are over 30"."""
    is_failure = outcome.binary and outcome.directed
    return counted(count, "failure") if is_failure else f"{counted(count, 'run')} that {_fail(outcome)}"


def runs(pattern: Pattern) -> str:
    """The runs that have it, such as "runs high in parse errors (over 0.2 per turn)"."""
    if pattern.is_yes_or_no or (pattern.above and not pattern.threshold):
        return pattern.description
    if not pattern.threshold:
        return f"{pattern.description} (0 or less)"
    return (
        f"{pattern.description} ({'over' if pattern.above else 'up to'} {with_unit(pattern.threshold, pattern.unit)})"
    )


def sentence(outcome: Level, pattern: Pattern, earlier: Sequence[Pattern]) -> str:
    """How the runs with it went, among those that the earlier ones leave; with its quote and its doubts."""
    said = [
        f"{'among the rest, ' * bool(earlier)}{runs(pattern)}: {pattern.covers:,} of {pattern.further:,} "
        f"{_fail(outcome)} ({pattern.covers / max(pattern.further, 1):.0%}, against "
        f"{pattern.share_of_others or 0:.0%} of the others)."
    ]
    if pattern.quote and pattern.quote.casefold() not in pattern.description.casefold():
        said.append(f"Of all {pattern.runs:,} such runs, {pattern.quoted:,} hold “{pattern.quote}”.")
    return " ".join([*said, *doubts(pattern)])


def doubts(pattern: Pattern) -> list[str]:
    """What a reader must know before acting on it."""
    said = {
        "It may only record the outcome.": pattern.giveaway,
        "It may follow from going badly.": pattern.symptom and not pattern.giveaway,
        "It may only mark the hard tasks.": pattern.within_tasks is False,
    }
    return [doubt for doubt, holds in said.items() if holds]


def _weakest(result: ExplanationResult, outcome: Level) -> Iterator[str]:
    for row in [row for row in of_outcome(result.segments, outcome) if row.weak][:MOST_SEGMENTS]:
        yield (
            f"Where {row.field} is {row.value} ({counted(row.dialogues, 'run')}), {outcome.outcome} is "
            f"{level(outcome, row.mean)}, against {level(outcome, row.rest)} elsewhere."
        )


def fit(outcome: Level, model: PerformanceFunction) -> str:
    """How well the performance function predicts."""
    if not model.weights:
        left_out = "Wording, and whatever all but gives it away, do not count here."
        return f"no measure predicts {outcome.outcome} by more than chance. {left_out}"
    return (
        f"{counted(len(model.weights), 'feature')} explain{'s' * (len(model.weights) == 1)} "
        f"{percent(max(model.r2, 0))} of the variance in {outcome.outcome} on held-out runs "
        f"(R² = {plain(round(model.r2, 2))}). Weights are in standard deviations."
    )


def weights(model: PerformanceFunction) -> TextTable:
    """The performance function's weights, with their intervals."""
    rows = [
        [model.descriptions[name], _signed(weight), joined(list(map(_signed, model.intervals[name])), "to")]
        for name, weight in model.weights.items()
    ]
    return TextTable(["Feature", "Weight", "Interval"], rows)


def _signed(weight: float) -> str:
    return f"{weight:+.2f}".replace("-", "−")


def own_features(outcome: Level, patterns: Sequence[Pattern]) -> TextTable:
    """The user's own features, whatever their tests say."""
    rows = [
        [
            row.feature
            + f" (over {plain(row.threshold)})" * (not row.is_yes_or_no)
            + " [model-labelled]" * bool(row.judged),
            f"{row.runs:,}",
            level(outcome, row.mean),
            level(outcome, row.mean_of_others),
            "not tested" if row.q is None else f"p {p_value(row.q)}",
        ]
        for row in patterns
    ]
    return TextTable(["Your feature", "Runs", f"{outcome.outcome} with it", "without it", "Association"], rows)
