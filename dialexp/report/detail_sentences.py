"""A finding's figures as sentences, for readers who know no statistics."""

from dialexp.report.gap_sentences import Row
from dialexp.report.lists import is_yes_or_no
from dialexp.report.numbers import Units, with_unit

RAREST = 100  # "one in ..." stops here, since no test is exact so far out


def in_example(statement: Row, example: Row) -> str:
    if is_yes_or_no(statement):
        return f"Dialogue {example['id']} {'has' if example['value'] else 'does not have'} it."
    return f"In dialogue {example['id']} it is {with_unit(example['value'], statement['unit'])}."


def half(finding: Row, name: str) -> str:
    """The dialogues in which a finding is `low` or `high`, to follow "dialogues"."""
    threshold, is_high = finding["distribution"]["threshold"], name == "high"
    if is_yes_or_no(finding):
        return "with it" if is_high else "without it"
    if threshold == 0 and finding["distribution"]["from"][0] == 0:
        return "with any" if is_high else "with none"
    return f"with {'more than' if is_high else 'at most'} {with_unit(threshold, finding['unit'])}"


def outcome_there(gap: Row, outcome: float | None) -> str:
    level = Units(gap).level(outcome)
    return f"{gap['outcome']} is {level}{' on average' * (not gap['binary'])}"


def certainty(statement: Row) -> str:
    """What its q-value says."""
    odds = int(1 / max(statement["q"], 1 / RAREST))
    return f"On average, at most 1 in {odds} findings as clear as this comes from chance."
