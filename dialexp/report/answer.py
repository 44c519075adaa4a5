"""The answer in plain sentences, for the report, the terminal and the summary alike."""

from dialexp.errors import counted
from dialexp.model.stored import StoredResult
from dialexp.report.gap_sentences import Row, is_clear, like_with_like, opening, reach, rows_of
from dialexp.report.numbers import Units, movement, p_value, plain

NAMED = 3  # findings in the answer
CAVEAT = "These are associations, not proof of cause."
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
    findings, judged = causes_of(result, gap), like_with_like(gap)
    if gap.get("undecided") and not findings:
        return opening(result, gap)
    last = CAVEAT if findings else "" if judged["significant"] or gap["significant"] else reach(gap)
    return [*opening(result, gap), *filter(None, [_causes(judged, findings), last])]


def causes_of(result: StoredResult, gap: Row) -> list[Row]:
    """The findings that have a share of the gap."""
    return [
        finding for finding in rows_of(result, gap, "findings") if finding["contribution"] or not finding["giveaway"]
    ]


def precision(result: StoredResult, gap: Row) -> str:
    return f"{100 * (1 - result['alpha']):g}% interval {Units(gap).span(gap['interval'])}, p {p_value(gap['p'])}"


def change(finding: Row) -> str:
    direction = "rise" if finding["rose"] else "fall"
    typical = "" if finding["rose"] == (finding["alternate"] > finding["baseline"]) else ", extreme values aside"
    return f"a {direction} in {finding['description']}{typical}"


def doubts(finding: Row) -> list[str]:
    """What a reader must know before acting on a finding."""
    others = [other["description"] for other in finding["stands_in_for"]]
    said = {
        curve_shape(finding) if finding.get("curve") else "": finding.get("curve"),
        "a change in traffic, not in the system": finding["traffic"],
        "it may just record the outcome": finding["giveaway"],
        "it may be logged on one side only": finding["one_sided"],
        "the word may only mark what the system was doing": finding.get("family") == "system_word",
        f"it may only reflect {' or '.join(others[:2])}": others,
        f"counted only in the {finding['observed']:.0%} of dialogues that have it": finding["observed"] < 0.8,
    }
    return [doubt for doubt, holds in said.items() if holds]


def curve_shape(finding: Row) -> str:
    stretches = finding["curve"]
    levels = [stretch["outcome"] for stretch in stretches]
    for word, extreme in (("highest", max(levels)), ("lowest", min(levels))):
        if extreme not in (levels[0], levels[-1]):
            turn = stretches[levels.index(extreme)]
            where = f"from {plain(turn['from'])} to {plain(turn['to'])}"
            return f"its effect is curved: {finding['outcome']} is {word} {where}"
    return "its effect is curved, and no straight line"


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


def _causes(gap: Row, findings: list[Row]) -> str:
    if not findings:
        lacking = "Nothing in the logs was found both to change and to go with it"
        return f"{lacking}, so the gap is unexplained." if gap["significant"] else f"{lacking}."
    units, clear = Units(gap), [finding for finding in findings if is_clear(finding)]
    if not clear:
        notes = f" ({'; '.join(doubts(findings[0]))})" if doubts(findings[0]) else ""
        others = " among other changes" if len(findings) > 1 else ""
        return f"It goes with {change(findings[0])}{notes}{others}, but by how much is unclear."

    def named(chosen: list[Row]) -> str:
        parts = [f"{change(f)} ({'; '.join([units.change(f['contribution']), *doubts(f)])})" for f in chosen]
        return " and ".join(filter(None, [", ".join(parts[:-1]), parts[-1]]))

    way = gap["difference"] if gap["significant"] else clear[0]["contribution"]
    along = [finding for finding in clear if finding["contribution"] * way > 0]
    against = [finding for finding in clear if finding["contribution"] * way <= 0]
    rest = _hidden_rest(gap, findings, way)
    if not gap["significant"]:
        if against:
            return f"Changes that go with it pull both ways: {named(along[:1])} against {named(against[:1])}{rest}."
        return f"Even so, it goes with {named(along[:NAMED])}{rest or ', which other changes or chance may offset'}."
    if not along:
        return f"What was found does not explain it, and points the other way: {named(against[:NAMED])}."
    part = "The gap" if gap["unexplained"] / gap["difference"] < 0.5 else "A smaller part of the gap"
    offset = f", offset by {named(against[:1])}" if against else ""
    return f"{part} goes with {named(along[: NAMED - bool(against)])}{offset}{rest}."


def _hidden_rest(gap: Row, findings: list[Row], way: float) -> str:
    """Easier traffic can hide a system that is worse in every kind of dialogue (Simpson's paradox).

    Only for yes-or-no findings: beside any other, the rest may be what a straight line misses of a curved effect.
    """
    if any(finding["unit"] != "share of dialogues" for finding in findings):
        return ""
    if max(end * way for end in gap["unexplained_interval"]) >= 0:
        return ""
    units, rest = Units(gap), gap["unexplained"]
    if all(finding["traffic"] for finding in findings):
        judged = "better" if units.helps(rest) else "worse"
        return f"; at the same traffic, the alternate is {judged} by {units.size(rest)}"
    return f"; the unexplained rest goes the other way ({units.change(rest)}), by more than chance"
