"""A summary short enough for a pull request."""

import re
from collections.abc import Iterable, Sequence
from textwrap import wrap

from dialexp.errors import printable
from dialexp.report.blocks import Block, Line, Opening, Summary, TextTable

MARKUP = re.compile(r"[\\`*_\[\]>|~#]|(?<=www)\.")
# MLflow shows a backslash before any of these, so they are written as entities.
ENTITY = re.compile(r"<(?! )|&(?! )|\$|:(?=//)")
# Forges find these in the text after it is parsed, so an escape does not help, and a space of no width does.
LINKED = re.compile(
    r"@|[#!](?=\d)|(?:\b(?i:gh)|[A-Z]{2})-(?=\d)"  # a mention, or a ticket
    r"|:(?=[a-z0-9_+-]+:)"  # an emoji
)
COMMIT = re.compile(r"\b(?=\d*[a-f])[0-9a-f]{7,40}\b")


def text(raw: object) -> str:
    """The text, escaped so that it makes no markup, link, mention or emoji."""
    unlinked = COMMIT.sub(lambda digits: "\u200b".join(wrap(digits[0], 6)), printable(raw))
    escaped = MARKUP.sub(r"\\\g<0>", LINKED.sub("\\g<0>\u200b", unlinked))
    return ENTITY.sub(lambda sign: f"&#{ord(sign[0])};", escaped)


def table(headers: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    """A table in Markdown."""
    lines = [[text(cell) for cell in row] for row in [headers, ["---"] * len(headers), *rows]]
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)


def page(summary: Summary, warnings: Iterable[str]) -> str:
    """A summary.md. The gate comes first."""
    blocks = map(_block, filter(None, [summary.gate, *summary.blocks]))
    warned = (f"**Warning:** {text(warning)}" for warning in warnings)
    return "\n\n".join(filter(None, [f"### {text(summary.title)}", *blocks, *warned])) + "\n"


def _block(block: Block) -> str:
    match block:
        case Opening():
            causes = "\n".join(f"- {text(cause)}" for cause in block.causes)
            parts = [
                f"**{text(block.verdict)}**",
                text(block.context),
                text(block.setup),
                causes,
                text(block.next),
                text(block.terms),
            ]
            return "\n\n".join(filter(None, parts))
        case Line():
            return block.text and f"**{text(block.label)}:** {text(block.text)}"
        case TextTable():
            return table(*block) if block.rows else ""
