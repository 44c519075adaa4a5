"""A finding's figures as sentences, for readers who know no statistics."""

from dialexp.report.numbers import Units, with_unit
from dialexp.results.explanation import Pattern
from dialexp.results.gaps import Gap
from dialexp.results.statements import Distribution, Finding, Statement, Transcript

RAREST = 100  # "one in ..." stops here, since no test is exact so far out


def in_example(statement: Statement | Pattern, example: Transcript) -> str:
    """The feature's value in one example."""
    if statement.is_yes_or_no:
        has = bool(example.value) == (not isinstance(statement, Pattern) or statement.above)
        return f"Dialogue {example.id} {'has' if has else 'does not have'} it."
    return f"In dialogue {example.id} it is {with_unit(example.value, statement.unit)}."


def half(finding: Finding, distribution: Distribution, name: str) -> str:
    """The dialogues in which a finding is `low` or `high`, to follow "dialogues"."""
    threshold, is_high = distribution.threshold, name == "high"
    if finding.is_yes_or_no:
        return "with it" if is_high else "without it"
    if threshold == 0 and distribution.from_[0] == 0:
        return "with any" if is_high else "with none"
    return f"with {'more than' if is_high else 'at most'} {with_unit(threshold, finding.unit)}"


def outcome_there(gap: Gap, outcome: float | None) -> str:
    """Such as "success is 40.0%"."""
    level = Units(gap).level(outcome)
    return f"{gap.outcome} is {level}{' on average' * (not gap.binary)}"


def certainty(statement: Statement) -> str:
    """What its q-value says."""
    odds = int(1 / max(statement.q, 1 / RAREST))
    return f"On average, at most 1 in {odds} findings as clear as this comes from chance."
