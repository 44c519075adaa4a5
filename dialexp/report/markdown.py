"""A summary short enough for a pull request."""

import re
from collections.abc import Iterable, Sequence
from textwrap import wrap

from dialexp.errors import counted, printable
from dialexp.report import answer, defined, gap_sentences
from dialexp.results.comparison import ComparisonResult

MARKUP = re.compile(r"[\\`*_\[\]<>|~&#$]|:(?=//)|(?<=www)\.")
# Forges find these in the text after it is parsed, so an escape does not help, and a space of no width does.
LINKED = re.compile(
    r"@|[#!](?=\d)|(?:\b(?i:gh)|[A-Z]{2})-(?=\d)"  # a mention, or a ticket
    r"|:(?=[a-z0-9_+-]+:)"  # an emoji
)
COMMIT = re.compile(r"\b(?=\d*[a-f])[0-9a-f]{7,40}\b")


def text(raw: object) -> str:
    """The text, escaped so that it makes no markup, link, mention or emoji."""
    unlinked = COMMIT.sub(lambda digits: "\u200b".join(wrap(digits[0], 6)), printable(raw))
    return MARKUP.sub(r"\\\g<0>", LINKED.sub("\\g<0>\u200b", unlinked))


def table(headers: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    """A table in Markdown."""
    lines = [[text(cell) for cell in row] for row in [headers, ["---"] * len(headers), *rows]]
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)


def summary(result: ComparisonResult) -> str:
    """A comparison's summary.md."""
    data = result.data
    sides = [f"{text(side.name)} ({counted(side.dialogues, 'dialogue')})" for side in data.sides.values()]
    blocks = [f"### dialexp{' on simulated data' * data.simulated}: {sides[0]} → {sides[1]}"]
    if gate := gap_sentences.gate_line(result):
        blocks.append(f"**Gate** {text(gate)}")
    for gap, paragraph in zip(result.gaps, answer.answer(result), strict=True):
        blocks += [text(paragraph), f"**Gap in {text(gap.outcome)}:** {text(answer.gap_line(result, gap))}"]
        if result.causes(gap):
            blocks.append(table(*answer.share_table(result, gap)))
    if result.defined:
        blocks += [table(*defined.table(result)), *map(text, defined.judge_lines(result))]
    if crashes := answer.crash_line(result):
        blocks.append(f"**Crashes:** {text(crashes)}")
    return "\n\n".join([*blocks, *(f"> **Warning:** {text(warning)}" for warning in result.warnings)]) + "\n"
