"""Whether there is a gap, in plain sentences. The first results lack the fields that are read with `get`."""

from typing import Any

from dialexp.errors import counted, listing
from dialexp.model.contrast import ROLES
from dialexp.model.stored import StoredResult
from dialexp.report.numbers import Units, rounded
from dialexp.stats.dependence import FEWEST_DAYS

Row = dict[str, Any]


def rows_of(result: StoredResult, gap: Row, key: str) -> list[Row]:
    """The findings, segments or other rows that belong to this gap's outcome."""
    return [row for row in result.get(key, []) if row["outcome"] == gap["outcome"]]


def is_clear(estimate: Row) -> bool:
    """Whether its interval excludes 0."""
    return bool(estimate["interval"][0] > 0 or estimate["interval"][1] < 0)


def like_with_like(gap: Row) -> Row:
    """The gap that is the versions' own: at the same mix of segments, if that differs."""
    if not (same := gap.get("same_mix")):
        return gap
    of_mix = gap["difference"] - same["difference"]
    rest = {
        "unexplained": gap["unexplained"] - of_mix,
        "unexplained_interval": [end - of_mix for end in gap["unexplained_interval"]],
    }
    return {**gap, **same, **rest, "significant": is_clear(same), "same_mix": None}


def verdict(gap: Row) -> str:
    return "cannot tell" if gap.get("undecided") else _judged(gap, like_with_like(gap))


def _judged(gap: Row, estimate: Row) -> str:
    if not estimate.get("significant", is_clear(estimate)):
        return "no detectable gap"
    return "better" if Units(gap).helps(estimate["difference"]) else "worse"


def opening(result: StoredResult, gap: Row) -> list[str]:
    said = [*_verdict(result, gap), _as_failures(gap), *_segments(result, gap), *_tasks(result, gap)]
    return [sentence for sentence in said if sentence]


def _verdict(result: StoredResult, gap: Row) -> list[str]:
    units, outcome = Units(gap), gap["outcome"]
    old, new = (result["data"][role]["name"] for role in ROLES)
    levels = f"from {units.level(gap['baseline'])} ({old}) to {units.level(gap['alternate'])} ({new})"
    if gap.get("undecided") == "lost_outcomes":
        return [
            f"The data cannot tell which is better: {why_undecided(result, gap, gap['undecided'])}.",
            f"Among the rest, it went {levels}.",
        ]
    if gap.get("undecided"):
        why = why_undecided(result, gap, gap["undecided"])
        return [f"The data cannot tell whether {outcome} changed: it went {levels}, but {why}."]
    moved = f"{'rose' if gap['difference'] > 0 else 'fell'} by {units.size(gap['difference'])}"
    if not gap["significant"]:
        overall = f"There is no detectable gap in {outcome}: it went {levels}, which chance could explain."
    else:
        overall = f"The alternate is {_judged(gap, gap)}: {outcome} {moved}, {levels}"
        overall += ", which is more than chance would explain."
    if not (same := gap.get("same_mix")):
        return [overall]
    grew, fields = same["grew"], " and ".join(same["fields"])
    mix = f"{grew['field']} is {grew['value']} in {grew['alternate']:.0%} of dialogues, up from {grew['baseline']:.0%}"
    size = f"{units.change(same['difference'])} ({units.span(same['interval'])})"
    if verdict(gap) == _judged(gap, gap):
        return [overall, f"The mix changed too ({mix}); at the same mix of {fields}, the gap is {size}."]
    state = f"the alternate is {verdict(gap)}" if is_clear(same) else "there is no detectable gap"
    return [
        f"At the same mix of {fields}, {state}: {outcome} differs by {size}.",
        f"Over all dialogues it went {levels}, because the mix changed: {mix}.",
    ]


def why_undecided(result: StoredResult, gap: Row, kind: str) -> str:
    if kind == "too_few_days":
        return f"with under {FEWEST_DAYS} days on a side, a change looks like the usual difference between days"
    missing = gap["missing"]
    lost = " and ".join(
        f"{missing[role]:,} of {counted(expected, 'dialogue')} of {result['data'][role]['name']}"
        for role, expected in zip(ROLES, missing["expected"], strict=True)
    )
    unplaced = f", beside {counted(missing['unplaced'], 'broken record')} of either" if missing["unplaced"] else ""
    return f"{gap['outcome']} is lacking (not logged, broken or not run) for {lost}{unplaced}"


def _as_failures(gap: Row) -> str:
    """Only if it could change the verdict."""
    counted_in = (gap.get("missing") or {}).get("as_failures")
    if not counted_in or not (gap["missing"]["unequal"] or _judged(gap, counted_in) != _judged(gap, gap)):
        return ""
    units = Units(gap)
    size = f"{units.change(counted_in['difference'])} ({units.span(counted_in['interval'])})"
    return f"With missing outcomes counted as failures (dataset.missing=fail), the gap is {size}."


def _segments(result: StoredResult, gap: Row) -> list[str]:
    """Of each field, the value that stands out most; a loss before a gain."""
    units, chosen = Units(gap), dict[str, Row]()
    standing_out = [row for row in rows_of(result, gap, "segments") if row["stands_out"]]
    for row in sorted(standing_out, key=lambda row: (units.helps(row["difference"]), row["q"])):
        chosen.setdefault(row["field"], row)
    return [
        f"One segment {'moves against' if row['rest'] * row['difference'] <= 0 else 'moves much more than'} the rest: "
        f"where {row['field']} is {row['value']}, {gap['outcome']} "
        f"{'rose' if row['difference'] > 0 else 'fell'} from {units.level(row['baseline'])} to "
        f"{units.level(row['alternate'])}, while elsewhere the gap is {units.change(row['rest'])}."
        for row in list(chosen.values())[:2]
    ]


def _tasks(result: StoredResult, gap: Row) -> list[str]:
    if not (tasks := gap.get("tasks")):
        return []
    if not tasks["paired"]:
        return ["The sides ran different tasks, so this may be the tasks' doing, and none can be called lost or won."]
    lost, won, units = len(tasks["lost"]), len(tasks["won"]), Units(gap)
    changed = f"{lost:,} {'was' if lost == 1 else 'were'} lost and {won:,} won" if lost + won else "none changed"
    said = [f"Of the {counted(tasks['shared'], 'task')} that both ran, {changed}."]
    alone = [
        f"{tasks[f'only_{role}']:,} that only {result['data'][role]['name']} has "
        f"({gap['outcome']} {units.level(tasks[f'only_{role}_outcome'])})"
        for role in ROLES
        if tasks[f"only_{role}"]
    ]
    return [*said, f"Left out are {' and '.join(alone)}."] if alone else said


def reach(gap: Row) -> str:
    """What a gap that is not significant does and does not rule out."""
    if gap["detectable"] is None:
        return "This data cannot say what size of gap it could have shown: it is too small, or too uniform."
    sentence = f"This much data could have shown a gap of about {Units(gap).size(gap['detectable'])}"
    if gap["dialogues_needed"]:
        grouped = ", in groups of the present size" if gap["test"] not in ("score", "fisher", "welch") else ""
        return f"{sentence}; the observed one would need about {rounded(gap['dialogues_needed'])} dialogues{grouped}."
    return f"{sentence}."


def gate_line(result: StoredResult) -> str | None:
    if (gate := result["gate"]) is None:
        return None
    if not result.tripped:
        return "passed: no outcome is significantly worse by more than its margin."
    gaps = {gap["outcome"]: gap for gap in result["gaps"]}
    reasons = gate.get("reasons") or [{"outcome": outcome, "kind": "worse"} for outcome in result.tripped]
    said = [_reason(result, gaps[reason["outcome"]], reason) for reason in reasons]
    is_worse = any(reason["kind"].startswith("worse") for reason in reasons)
    return f"{'tripped' if is_worse else 'not passed'}: {'; '.join(said)}."


def _reason(result: StoredResult, gap: Row, reason: Row) -> str:
    if not reason["kind"].startswith("worse"):
        return f"it cannot tell, since {why_undecided(result, gap, reason['kind'])}"
    margin = Units(gap).size(result["gate"]["margins"][gap["outcome"]])
    said = f"{gap['outcome']} is significantly worse by more than {margin}"
    if reason["kind"] == "worse_in_segment":
        return f"{said} where {reason['field']} is {reason['value']}"
    if reason["kind"] == "worse_at_same_mix":
        return f"{said} at the same mix of {listing(gap['same_mix']['fields'])}"
    only_by_mix = gap.get("same_mix") and _judged(gap, gap["same_mix"]) != "worse"
    return f"{said}, though not at the same mix of {listing(gap['same_mix']['fields'])}" if only_by_mix else said
