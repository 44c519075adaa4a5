"""A campaign in words and tables, for the terminal, the summary and the report."""

from typing import Any

from dialexp.errors import counted, listing
from dialexp.model.stored import StoredResult
from dialexp.report import answer, markdown, terminal
from dialexp.report.numbers import plain

Table = tuple[list[str], list[list[str]]]


def sentences(result: StoredResult) -> str:
    valid = [participant for participant in result["participants"] if not participant["errors"]]
    if result["step"] == "release":
        sizes = listing(f"{count:,} {phase}" for phase, count in result["data"]["phases"].items())
        return f"Participants get the folder release/: the items ({sizes}), and the training key only."
    if result["step"] == "validate":
        return f"Valid submissions: {len(valid)} of {len(result['participants'])}."
    first, baseline = next(iter(result["measures"])), result["baseline"]["name"]
    ranked = [who for who, ranks in result["ranks"].items() if first in ranks and who != baseline]
    wins = {
        (test["first"], test["second"]) for test in result["tests"] if test["measure"] == first and test["significant"]
    }
    tied = [who for who in ranked[1:] if (ranked[0], who) not in wins]
    said = [f"No participant has a score on {first}."]
    if ranked:
        lead = f"{ranked[0]} has the best {first}, {score(result['scores'][ranked[0]][first])}"
        rest = (
            f", but {listing(tied, 6)} could be as good: the data cannot tell"
            if tied
            else ", and is ahead of all others by more than chance would explain"
        )
        said = [
            f"{lead}{rest}."
            if len(ranked) > 1
            else f"{ranked[0]} scores {score(result['scores'][ranked[0]][first])} on {first}."
        ]
    if weak := [who for who in ranked if (who, baseline) not in wins]:
        said.append(f"Not shown to beat the baseline ({result['baseline']['description']}): {listing(weak, 6)}.")
    if beaten := [who for who in result["beaten_by"] if who != baseline]:
        said.append(f"Beaten by another on every measure: {listing(beaten, 6)}.")
    return " ".join(said)


def score(value: float | None) -> str:
    return "–" if value is None else f"{value:.3f}" if abs(value) < 10 else plain(value, 4)


def span(interval: list[float] | None) -> str:
    return f"{score(interval[0])} to {score(interval[1])}" if interval else "no interval"


def rank(ends: list[int] | None) -> str:
    return "–" if not ends else str(ends[0]) if ends[0] == ends[1] else f"{ends[0]}–{ends[1]}"


def label(result: StoredResult, who: str) -> str:
    late = any(participant["late"] for participant in result["participants"] if participant["name"] == who)
    return f"{who} (late)" if late else who


def standings(result: StoredResult) -> Table:
    first = next(iter(result["measures"]))
    rows = [
        [rank(result["ranks"].get(who, {}).get(first)), label(result, who), *map(score, scores.values())]
        for who, scores in result["scores"].items()
    ]
    headers = [f"{name} ↓" if measure["lower_is_better"] else name for name, measure in result["measures"].items()]
    return [f"Rank by {first}", "Participant", *headers], rows


def breakdown(result: StoredResult, field: str, measure: str) -> Table:
    rows = [row for row in result["breakdowns"] if (row["field"], row["measure"]) == (field, measure)]
    groups = {row["group"]: row["items"] for row in rows}
    cells = {(row["participant"], row["group"]): f"{score(row['value'])} ({span(row['interval'])})" for row in rows}
    headers = [measure, *(f"{group} ({counted(items, 'item')})" for group, items in groups.items())]
    return headers, [[who, *(cells.get((who, group), "–") for group in groups)] for who in result["scores"]]


def verdict(check: dict[str, Any]) -> str:
    return check["counterexample"] or f"none found in {check['tries']} tries"


def indulgence(pair: dict[str, Any]) -> str:
    if pair["more_indulgent"]:
        return f"{pair['more_indulgent']} is more indulgent: no counterexample found in {pair['tries']} tries"
    examples = "; ".join(f"{name} is higher for {what}" for name, what in pair["higher_on"].items())
    return f"neither: {examples}" if examples else f"no difference found in {pair['tries']} tries"


def explanations(result: StoredResult) -> list[tuple[dict[str, Any], str]]:
    return [(row, row["error"] or " ".join(answer.answer(StoredResult(row)))) for row in result["explanations"] or []]


def as_markdown(result: StoredResult) -> str:
    blocks = [f"### dialexp: {markdown.text(result.name)}", markdown.text(sentences(result))]
    blocks += [markdown.table(*standings(result))] if result["scores"] else []
    return (
        "\n\n".join([*blocks, *(f"> **Warning:** {markdown.text(warning)}" for warning in result["warnings"])]) + "\n"
    )


def show(result: StoredResult) -> None:
    terminal.say("Run", f"{result.name}, {counted(result['data']['items'], result['data']['item'])}")
    terminal.paragraph(sentences(result))
    if result["scores"]:
        terminal.table(*standings(result))
        print()
        for row, said in explanations(result):
            terminal.say(f"{row['reference']} → {row['participant']}", said)
        for check in result["coherence"]["checks"]:
            if check["counterexample"]:
                terminal.say(f"{check['measure']}, {check['criterion']}", check["counterexample"])
    if "impact" in result:
        for name, best in result["impact"]["best"].items():
            other = "" if result["impact"]["same_items"] else " (on other items, so not directly comparable)"
            terminal.say(f"Best {name}", f"{score(best['before'])} earlier, {score(best['now'])} now{other}")
    terminal.remarks(result)
    for participant in result["participants"]:
        for error in participant["errors"][1:]:
            terminal.say(participant["name"], error, "bold red")
