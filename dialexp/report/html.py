"""A report as one HTML file, without scripts or links to anything else."""

from functools import cache
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from dialexp.errors import counted, printable
from dialexp.report import answer, cause_sentences, charts, gap_sentences, numbers, paper


@cache
def _templates() -> Environment:
    templates = Environment(
        loader=PackageLoader("dialexp.report"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.globals |= {
        "answer": answer,
        "gaps": gap_sentences,
        "causes": cause_sentences,
        "charts": charts,
        "numbers": numbers,
        "paper": paper,
        "counted": counted,
    }
    templates.filters |= {"sentence": lambda text: text[:1].upper() + text[1:], "printable": printable}
    return templates


def render(template: str, **values: Any) -> str:
    return _templates().get_template(f"{template}.html").render(**values)
