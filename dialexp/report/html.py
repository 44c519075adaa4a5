"""Pages, each one HTML file that needs no network."""

import re
from contextlib import suppress
from functools import cache
from operator import getitem
from typing import Any

from jinja2 import Environment, FileSystemBytecodeCache, PackageLoader, StrictUndefined
from jinja2.bccache import Bucket

from dialexp.errors import CONTROLS, counted, printable
from dialexp.report import (
    answer,
    cause_sentences,
    charts,
    defined,
    detail_sentences,
    gap_sentences,
    lists,
    numbers,
    paper,
    repeats,
    setup,
    trade_offs,
)
from dialexp.report.blocks import capital
from dialexp.results import tables
from dialexp.results.comparison import of_outcome


class _Compiled(FileSystemBytecodeCache):
    """Compiled templates, in the user's own temporary folder. Compiling takes longer than filling them in."""

    def dump_bytecode(self, bucket: Bucket) -> None:
        with suppress(OSError):
            super().dump_bytecode(bucket)


@cache
def _templates() -> Environment:
    templates = Environment(
        loader=PackageLoader("dialexp.report"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    with suppress(OSError, RuntimeError):  # Jinja refuses a folder that someone else prepared
        templates.bytecode_cache = _Compiled()
    templates.globals |= {
        "answer": answer,
        "gaps": gap_sentences,
        "causes": cause_sentences,
        "charts": charts,
        "defined": defined,
        "details": detail_sentences,
        "selector_verdict": tables.selector_verdict,
        "of_outcome": of_outcome,
        "lists": lists,
        "numbers": numbers,
        "paper": paper,
        "repeats": repeats,
        "setup": setup,
        "trade_offs": trade_offs,
        "counted": counted,
    }
    templates.filters |= {"sentence": capital, "printable": printable, "item": getitem, "zip": zip}
    return templates


def render(template: str, **values: Any) -> str:
    """The page that a template gives for these values."""
    return re.sub(f"[{CONTROLS}]", " ", _templates().get_template(f"{template}.html").render(**values))
