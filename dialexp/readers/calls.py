"""Tool calls in the form of `Corpus.calls`, whichever format logged them."""

import ast
import json
import re
import warnings
from contextlib import suppress
from typing import Any

import pandas as pd

from dialexp.io.json_records import at, parse_json
from dialexp.model.corpus import CALL_TYPES
from dialexp.readers import failures

# Of a longer result, the characters that are kept. An error's message tends to stand at one of its ends.
RESULT_HEAD, RESULT_TAIL = 16_000, 4_000
CUT = "\n[… cut …]\n"
MAX_LITERAL = 2**20  # characters that Python's own parser is trusted with
ENCODER = json.JSONEncoder(ensure_ascii=False, default=repr, skipkeys=True)
# An object of short texts and whole numbers, in the spelling that ENCODER would give it.
PAIR = r'"\w+": (?:"[^"\\\x00-\x1f]*"|[1-9][0-9]{0,17}|0|true|false|null)'
SPELT_ALREADY = re.compile(rf"\{{{PAIR}(?:, {PAIR})*\}}")


def reads_as_error(result: str) -> bool:
    """Whether a tool's result tells of a failure: by its exit code or a flag in its data, or else by its words."""
    if (code := failures.stated_exit_code(result)) is not None:
        return code != 0
    if failures.text_tells_of_failure(result):
        return True
    if not failures.may_hold_a_flag(result):
        return False
    with suppress(ValueError, RecursionError):
        data = _parsed(result)
        return failures.data_tells_of_failure(data) or any(map(reads_as_error, _enveloped(data)))
    return bool(failures.CUT_SHORT.match(result))


def _enveloped(data: Any) -> list[str]:
    """The texts in an envelope of the Model Context Protocol. Its own flag is often unset when the tool failed."""
    parts = data.get("content") if isinstance(data, dict) else None
    return [str(part.get("text")) for part in parts if at(part, "type") == "text"] if isinstance(parts, list) else []


def kept_part(result: str) -> str:
    """The result, or its start and its end if it is long."""
    too_long = len(result) > RESULT_HEAD + RESULT_TAIL + len(CUT)
    return result[:RESULT_HEAD] + CUT + result[-RESULT_TAIL:] if too_long else result


def as_json(value: Any) -> str:
    """The value as JSON text."""
    return ENCODER.encode(value)


def arguments_text(arguments: Any) -> str | None:
    """One spelling for an object, whether it came as one, as JSON or as a Python literal. Other text stays as it is."""
    if not isinstance(arguments, str):
        return None if arguments is None else as_json(arguments)
    if SPELT_ALREADY.fullmatch(arguments):
        return arguments
    try:
        return as_json(_parsed(arguments.strip() or "{}"))
    except (ValueError, RecursionError):
        return arguments


def _parsed(text: str) -> Any:
    for parse in (parse_json, _python_literal):
        with suppress(ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
            return parse(text)
    raise ValueError("neither JSON nor a Python literal")


def json_object(text: Any) -> dict[str, Any]:
    """Empty if the text is missing, malformed or any other value."""
    try:
        value = json.loads(text)
    except (ValueError, TypeError, RecursionError):
        return {}
    return value if isinstance(value, dict) else {}


def named_arguments(arguments: Any) -> dict[str, Any]:
    """Those of a row of `Corpus.calls`. Some loggers print a list as text."""
    return {name: _unprinted(value) for name, value in json_object(arguments).items()}


def _unprinted(value: Any) -> Any:
    if isinstance(value, str) and value.startswith(("[", "{")):
        with suppress(ValueError, RecursionError):
            return json.loads(arguments_text(value) or "")
    return value


def _python_literal(text: str) -> Any:
    with warnings.catch_warnings(action="ignore"):
        return parse_json(json.dumps(ast.literal_eval(text[:MAX_LITERAL]), default=repr))


def calls_from_rows(rows: pd.DataFrame) -> pd.DataFrame:
    """`rows` are in order, with `dialogue`, `turn`, `tool` and any other columns of `Corpus.calls`."""
    calls = rows.reindex(columns=list(CALL_TYPES)).reset_index(drop=True)
    results = calls["result"].map(lambda result: result if isinstance(result, str) else as_json(result), "ignore")
    results = results.astype("str")
    flags = calls["failed"].astype(float)
    return calls.assign(
        step=calls.groupby("dialogue").cumcount(),
        said_before=calls["said_before"].fillna(0),
        arguments=calls["arguments"].map(arguments_text, "ignore"),
        result=results.map(kept_part, "ignore"),
        result_length=results.str.len().fillna(0),
        answered=results.notna() | flags.notna(),
        failed=(flags > 0).where(flags.notna(), results.fillna("").map(reads_as_error).astype(bool)),
    ).astype(CALL_TYPES)
