"""Shell commands. One tool runs them all, so it is the program, its exit code and its edits that tell runs apart."""

from collections.abc import Iterator

import pandas as pd

from dialexp.features.behaviour import anywhere, behaviour, by_term, of_dialogues
from dialexp.features.material import Material
from dialexp.features.matrix import Block
from dialexp.model.columns import extracted, matching, replaced
from dialexp.model.feature import TERM, Stage

ORDER = 9
MEASURES = ()
PROGRAM = behaviour("program", f"that run the command {TERM}", Stage.ACTION, "specific", spoken=True, fixed=True)
FAILED = behaviour(
    "failed_program", f"in which the command {TERM} fails", Stage.ACTION, "specific", spoken=True, fault="tool_error"
)
EXIT_CODE = behaviour("exit_code", f"with a command that exits with {TERM}", Stage.ACTION, "specific", fixed=True)
NO_EDIT = behaviour("no_edit", "that never edit a file", Stage.ACTION, fixed=True)
FAILED_EDIT = behaviour("failed_edit", "with an edit that fails", Stage.ACTION, fault="failed_edit")
# A command is a text, or a list such as ["bash", "-lc", "ls"].
COMMAND = r'"(?:command|cmd|commands|keystrokes)": (?:\[(?:"\w*sh", "-\w+", )?)?"(?P<found>(?:[^"\\]|\\.)*)'
QUOTED = r"""'[^']*'|\\"(?:[^"\\]|\\[^"])*\\\""""
NAME = r"^\s*(?:(?:sudo|time|timeout \S+|\w+=\S*)\s+)*(?:\S*/)?(?P<found>[A-Za-z_][\w.+-]*)"
CODE = r"""(?i)(?:exit[ _]?(?:code|status)|return[ _]?code|exited with(?: code)?)["':=> ]+(?P<found>-?[1-9]\d*)"""
# An editing program, or output that is sent to a file.
EDITS = (
    r"(?:^|[;&|] ?)(?:edit|create|insert|str_replace\w*|apply_patch|patch|tee|git apply|(?:sed|perl)(?: -\w+)* -\w*i)\b"
    r"|[^\d>&=-]>>? ?(?:[\w.~]|/[^d])"
)


def extract(material: Material) -> Iterator[Block]:
    """Which programs a run's commands call, how they exit, and whether any edits a file."""
    calls = material.calls
    if not material.shows_behaviour or (commands := extracted(calls["arguments"], COMMAND)).empty:
        return
    lines = replaced(replaced(commands, QUOTED, "''"), r"\\n.*", "")  # what follows may be a file's content
    programs = _programs(lines)
    yield by_term(material, PROGRAM, programs)
    last = programs[~programs.index.duplicated(keep="last")]
    yield by_term(material, FAILED, last[calls["failed"][last.index]])
    yield by_term(material, EXIT_CODE, extracted(calls["result"][commands.index], CODE))
    edits = calls.index.isin(lines.index[matching(lines, EDITS)]) | calls["tool"].isin(material.contrast.writes)
    yield of_dialogues(material, NO_EDIT, material.count(calls, (edits & ~calls["failed"]).to_numpy()) == 0)
    yield anywhere(material, FAILED_EDIT, edits & calls["failed"])


def _programs(lines: pd.Series) -> pd.Series:
    """Those of each part of a pipeline or a list of commands, by the row of their call."""
    return extracted(lines.str.split(r"&&|[|;]+", regex=True).explode().astype("str"), NAME)
