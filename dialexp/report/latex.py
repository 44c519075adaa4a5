"""Tables for a paper. They need LaTeX's package booktabs."""

import re

from dialexp.errors import printable
from dialexp.report.paper import Table

SPELLED = {"\\": "textbackslash", "~": "textasciitilde", "^": "textasciicircum", "<": "textless", ">": "textgreater"}
SPELLED |= {"|": "textbar", "…": "dots", "·": "textperiodcentered"}


def text(raw: object) -> str:
    """The text, with every sign escaped that means something to LaTeX."""

    def escaped(sign: re.Match[str]) -> str:
        return f"\\{SPELLED[sign[0]]}{{}}" if sign[0] in SPELLED else f"\\{sign[0]}"

    plain = re.sub(f"[&%$#_{{}}{re.escape(''.join(SPELLED))}]", escaped, printable(raw))
    # After the end of a row, [ and * would be read as options of it.
    return f"{{}}{plain}" if plain.startswith(("[", "*")) else plain


def table(caption: str, content: Table) -> str:
    """A floating table with a caption."""
    headers, rows = content
    head, *body = (" & ".join(map(text, row)) + r" \\" for row in [headers, *rows])
    lines = [r"\begin{table}", r"\centering", rf"\caption{{{text(caption)}}}"]
    lines += [rf"\begin{{tabular}}{{l{'r' * (len(headers) - 1)}}}", r"\toprule", head, r"\midrule", *body]
    return "\n".join([*lines, r"\bottomrule", r"\end{tabular}", r"\end{table}", ""])
