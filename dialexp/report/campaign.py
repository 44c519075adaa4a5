"""A campaign in words and tables, for the terminal, the summary and the report."""

from typing import Any

from dialexp.errors import counted, listing, printable
from dialexp.model.stored import StoredResult
from dialexp.report import answer, markdown, terminal
from dialexp.report.numbers import plain

Table = tuple[list[str], list[list[str]]]


def sentences(result: StoredResult) -> str:
    steps = {"release": _released, "validate": _validated, "publish": _published, "score": _scored}
    return steps[result["step"]](result)


def _released(result: StoredResult) -> str:
    sizes = listing(f"{count:,} {phase}" for phase, count in result["data"]["phases"].items())
    key = "the training key only" if any(name.startswith("training_key") for name in result["release"]) else "no key"
    said = f"Participants get the folder release/: the items ({sizes}), and {key}."
    if passwords := [f"private/{name}" for name in result.get("private", []) if name.endswith(".password")]:
        said += f" The zip files are sealed: when a phase begins, send everyone its password ({listing(passwords)})."
    return said + " Keep private/ to yourself, and name this folder in released= from now on." * ("private" in result)


def _validated(result: StoredResult) -> str:
    valid = [participant for participant in result["participants"] if not participant["errors"]]
    said = f"Valid submissions: {len(valid)} of {len(result['participants'])}."
    if not result.get("completeness_checked", True):
        return f"{said} That is their form only: without a list of the items, it is unknown whether they are complete."
    items = result["data"]["items"]
    lacking = [
        f"{entrant['name']} ({items - entrant['missing']:,} of {items:,} items)"
        for entrant in valid
        if entrant["missing"]
    ]
    return f"{said} Incomplete: {listing(lacking, 6)}." if lacking else said


def _published(result: StoredResult) -> str:
    voted = ", the participants' vote" if "vote.csv" in result["publication"] else ""
    return (
        f"The folder publication/ holds each phase's items and key{voted}, and which items were scored. "
        "With released= naming it, anyone gets the same scores. Publish it only once the campaign is over."
    )


def _scored(result: StoredResult) -> str:
    first, baseline = next(iter(result["measures"])), result["baseline"]["name"]
    ranked = [who for who, ranks in result["ranks"].items() if first in ranks and who != baseline]
    wins = {
        (test["first"], test["second"]) for test in result["tests"] if test["measure"] == first and test["significant"]
    }
    tied = [who for who in ranked[1:] if (ranked[0], who) not in wins]
    said = [f"No participant has a score on {first}."]
    if ranked:
        named = spelt_out(result, first)
        lead = f"{ranked[0]} has the best {named}, {score(result['scores'][ranked[0]][first])}"
        rest = (
            f", but {listing(tied, 6)} could be as good: the data cannot tell"
            if tied
            else ", and is ahead of all others by more than chance would explain"
        )
        said = [
            f"{lead}{rest}."
            if len(ranked) > 1
            else f"{ranked[0]} scores {score(result['scores'][ranked[0]][first])} on {named}."
        ]
    if weak := [who for who in ranked if (who, baseline) not in wins]:
        said.append(f"Not shown to beat the baseline ({result['baseline']['description']}): {listing(weak, 6)}.")
    if beaten := [who for who in result["beaten_by"] if who != baseline]:
        said.append(f"Beaten by another on every measure: {listing(beaten, 6)}.")
    return " ".join([*said, *_doubts(result, first), *_chained(result)])


def _doubts(result: StoredResult, ranking: str) -> list[str]:
    """What is wrong with the measure behind the ranks, or with the marks that the organiser declared."""
    failed = [
        check for check in result["coherence"]["checks"] if check["measure"] == ranking and check["counterexample"]
    ]
    examples = "; ".join(dict.fromkeys(check["counterexample"].split("; ")[0] for check in failed))
    said = [f"Read the ranks with care: {ranking} fails a check of coherence ({examples})."] if failed else []
    declared = result["run"]["config"].get("capacities")
    return said + _good_baseline(result, [name for name in result["capacities"] if declared or name == ranking])


def _good_baseline(result: StoredResult, capacities: list[str]) -> list[str]:
    judged, by_mark = result["assessment"][result["baseline"]["name"]]["capacities"], dict[str, list[str]]()
    for name in capacities:
        marks = result["capacities"][name]["marks"]
        if len(marks) > 1 and judged[name]["mark"] == max(marks, key=marks.get):
            by_mark.setdefault(judged[name]["mark"], []).append(name)
    return [
        f"Even the baseline is marked {mark} on {listing(names)}, so that mark shows no skill."
        for mark, names in by_mark.items()
    ]


def _chained(result: StoredResult) -> list[str]:
    chain = result.get("chain", {"participants": []})
    shares = [
        f"{row['share_of_loss']:.0%} for {row['participant']} "
        f"({row['wrong_upstream'] / chain['items']:.0%} of the items)"
        for row in chain["participants"]
        if row["share_of_loss"] is not None
    ]
    return (
        [f"The share of the loss that falls on items which {chain['task']} got wrong is {listing(shares, 4)}."]
        if shares
        else []
    )


def spelt_out(result: StoredResult, measure: str) -> str:
    title = result["measures"][measure].get("title")
    return f"{measure} ({title})" if title else measure


def legend(result: StoredResult) -> list[str]:
    """The measures that the opening sentences have not spelt out, and the scorers' signatures."""
    _, *others = measures = result["measures"]
    titles = "; ".join(f"{name}: {measures[name]['title']}" for name in others if measures[name].get("title"))
    signatures = [
        f"Signature of {name}: {about['signature']}" for name, about in measures.items() if about.get("signature")
    ]
    return [f"{titles}."] * bool(titles) + signatures


def chain_table(result: StoredResult) -> Table:
    chain = result["chain"]
    name = chain["measure"]
    headers = [
        f"{chain['task']}: {chain['upstream_measure']}",
        "Items wrong there",
        f"Here: {name}",
        "on those",
        "on the others",
    ]
    rows = [
        [
            row["participant"] + (f" (after {row['upstream']})" if row["upstream"] != row["participant"] else ""),
            score(row["upstream_score"]),
            f"{row['wrong_upstream']:,} of {chain['items']:,}",
            *(score(row[key]) for key in ("score", "score_where_wrong", "score_where_right")),
            "no loss" if row["share_of_loss"] is None else f"{row['share_of_loss']:.0%}",
        ]
        for row in chain["participants"]
    ]
    return ["Participant", *headers, "Share of the loss on those"], rows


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
    examples = "; ".join(f"{name} rates it better for {what}" for name, what in pair["higher_on"].items())
    return f"neither: {examples}" if examples else f"no difference found in {pair['tries']} tries"


def explanations(result: StoredResult) -> list[tuple[dict[str, Any], str]]:
    return [(row, row["error"] or " ".join(answer.answer(StoredResult(row)))) for row in result["explanations"] or []]


def own_warnings(result: StoredResult, explanation: dict[str, Any]) -> list[str]:
    """Those of one comparison that the campaign as a whole does not have."""
    return [warning for warning in explanation.get("warnings", []) if warning not in result["warnings"]]


def pairs_warnings(result: StoredResult) -> list[str]:
    return [
        f"{row['reference']} → {row['participant']}: {warning}"
        for row in result.get("explanations") or []
        for warning in own_warnings(result, row)
    ]


def as_markdown(result: StoredResult) -> str:
    blocks = [f"### dialexp: {markdown.text(result.name)}", markdown.text(sentences(result))]
    if result["scores"]:
        also_good = [
            line for line in _good_baseline(result, list(result["capacities"])) if line not in sentences(result)
        ]
        blocks += [markdown.table(*standings(result)), *map(markdown.text, legend(result) + also_good)]
        blocks += [markdown.table(*chain_table(result))] if "chain" in result else []
        blocks += [
            markdown.text(f"{row['reference']} → {row['participant']}: {said}") for row, said in explanations(result)
        ]
    return (
        "\n\n".join(
            [
                *blocks,
                *(
                    f"> **Warning:** {markdown.text(warning)}"
                    for warning in result["warnings"] + pairs_warnings(result)
                ),
            ]
        )
        + "\n"
    )


def show(result: StoredResult) -> None:
    terminal.say("Run", f"{result.name}, {counted(result['data']['items'], result['data']['item'])}")
    terminal.paragraph(sentences(result))
    if result["scores"]:
        terminal.table(*standings(result))
        print()
        for line in legend(result):
            print(printable(line))
        if "chain" in result:
            print()
            terminal.table(*chain_table(result))
        for row, said in explanations(result):
            terminal.say(f"{row['reference']} → {row['participant']}", said)
        for check in result["coherence"]["checks"]:
            if check["counterexample"]:
                terminal.say(f"Coherence of {check['measure']}, {check['criterion']}", check["counterexample"])
    if "impact" in result:
        for name, best in result["impact"]["best"].items():
            other = "" if result["impact"]["same_items"] else " (on other items, so not directly comparable)"
            terminal.say(f"Best {name}", f"{score(best['before'])} earlier, {score(best['now'])} now{other}")
    terminal.remarks(result)
    for warning in pairs_warnings(result):
        terminal.say("Warning", warning, "bold yellow")
    for participant in result["participants"]:
        for error in participant["errors"][1:]:
            terminal.say(participant["name"], error, "bold red")
