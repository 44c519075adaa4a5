"""The answer and its table, for the report, the terminal and the summary alike."""

from textwrap import shorten

from dialexp.errors import counted, listing
from dialexp.model.stored import StoredResult
from dialexp.report import cause_sentences
from dialexp.report.gap_sentences import Row, like_with_like, opening, reach
from dialexp.report.numbers import Units, movement, p_value

CRASH_LENGTH = 80  # characters
KINDS = {
    "finding": "changed and goes with the outcome",
    "changed_only": "changed, with no detectable tie to the outcome",
    "outcome_only": "goes with the outcome, with no detectable change",
    "unclear": "may do both, but falls short of a finding",
    "neither": "no evidence of either",
}


def answer(result: StoredResult) -> list[str]:
    """A short paragraph per outcome."""
    return [" ".join(sentences(result, gap)) for gap in result["gaps"]]


def sentences(result: StoredResult, gap: Row) -> list[str]:
    causes = cause_sentences.sentences(result, gap)
    is_settled = gap["significant"] or like_with_like(gap)["significant"] or gap.get("undecided")
    return [*opening(result, gap), *causes, *([] if is_settled or cause_sentences.CAVEAT in causes else [reach(gap)])]


def precision(result: StoredResult, gap: Row) -> str:
    return f"{100 * (1 - result['alpha']):g}% interval {Units(gap).span(gap['interval'])}, p {p_value(gap['p'])}"


def tags(finding: Row) -> list[str]:
    marks = {
        "traffic": "traffic, not the system",
        "early": "early",
        "giveaway": "gives the outcome away",
        "curve": "curved",
    }
    return [label for key, label in marks.items() if finding.get(key)]


def shares(gap: Row, findings: list[Row], most: int) -> list[Row]:
    """The gap's parts: the largest findings, the other findings together, and what is unexplained."""
    rest = findings[most:] if len(findings) > most + 1 else []
    parts = findings[: len(findings) - len(rest)]
    if rest:
        total = sum(finding["contribution"] for finding in rest)
        parts.append({"feature": counted(len(rest), "smaller finding"), "contribution": total, "interval": None})
    judged = like_with_like(gap)
    if same := gap.get("same_mix"):
        of_mix = gap["difference"] - same["difference"]
        parts.append(
            {"feature": f"the mix of {' and '.join(same['fields'])}", "contribution": of_mix, "interval": None}
        )
    return [
        *parts,
        {"feature": "unexplained", "contribution": judged["unexplained"], "interval": judged["unexplained_interval"]},
    ]


def share_table(gap: Row, findings: list[Row]) -> tuple[list[str], list[list[str]]]:
    units = Units(gap)
    rows = [
        [
            " ".join([part["feature"], *(f"[{tag}]" for tag in tags(part))]),
            movement(part) if "unit" in part else "",
            units.signed(part["contribution"]) + (f" ({units.span(part['interval'])})" if part["interval"] else ""),
        ]
        for part in shares(gap, findings, most=4)
    ]
    return ["Finding", "Baseline → alternate", "Points of the gap" if gap["binary"] else "Part of the gap"], rows


def side_line(result: StoredResult, role: str) -> str:
    side = result["data"][role]
    counts = [
        counted(side[key], noun)
        for key, noun in [
            ("dialogues", "dialogue"),
            ("turns", "turn"),
            ("tool_calls", "tool call"),
            ("broken", "broken record"),
        ]
        if side.get(key)
    ]
    return ", ".join(counts)


def crash_line(result: StoredResult) -> str:
    """The most common messages, each with its side and its first ids."""
    crashes = result.get("crashes", [])
    said = [
        f"{crash['dialogues']:,} in {result['data'][crash['side']]['name']}: "
        f"{shorten(crash['message'], CRASH_LENGTH, placeholder=' …')} ({listing(crash['ids'], 3)})"
        for crash in crashes[:3]
    ]
    return "; ".join(said + ["more in the report"] * (len(crashes) > 3))
