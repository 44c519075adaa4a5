"""A campaign in words and tables, for the terminal, the summary and the report."""

from dialexp.errors import counted, listing, printable
from dialexp.report import answer, markdown, terminal, usage
from dialexp.report.numbers import plain, rank
from dialexp.results.campaign import (
    CampaignResult,
    Chain,
    CoherenceCheck,
    Indulgence,
    Published,
    Released,
    Scored,
    Validated,
)
from dialexp.results.records import Interval
from dialexp.results.standings import ExplainedPair, Pair

Table = tuple[list[str], list[list[str]]]


def sentences(result: CampaignResult) -> str:
    """What this step of the campaign gave."""
    match result:
        case Released():
            return _released(result)
        case Validated():
            return _validated(result)
        case Published():
            return _published(result)
    assert isinstance(result, Scored)
    return _scored(result)


def _released(result: Released) -> str:
    sizes = listing(f"{count:,} {phase}" for phase, count in result.data.phases.items())
    key = "the training key only" if any(name.startswith("training_key") for name in result.release) else "no key"
    said = f"Participants get the folder release/: the items ({sizes}), and {key}."
    if passwords := [f"private/{name}" for name in result.private if name.endswith(".password")]:
        said += f" The zip files are sealed: when a phase begins, send everyone its password ({listing(passwords)})."
    return said + " Keep private/ to yourself, and name this folder in released= from now on." * bool(result.private)


def _validated(result: Validated) -> str:
    valid = [participant for participant in result.participants if not participant.errors]
    said = f"Valid submissions: {len(valid)} of {len(result.participants)}."
    if not result.completeness_checked:
        return f"{said} That is their form only: without a list of the items, it is unknown whether they are complete."
    items = result.data.items
    lacking = [
        f"{entrant.name} ({items - entrant.missing:,} of {items:,} items)" for entrant in valid if entrant.missing
    ]
    return f"{said} Incomplete: {listing(lacking, 6)}." if lacking else said


def _published(result: Published) -> str:
    voted = ", the participants' vote" if "vote.csv" in result.publication else ""
    return (
        f"The folder publication/ holds each phase's items and key{voted}, and which items were scored. "
        "With released= naming it, anyone gets the same scores. Publish it only once the campaign is over."
    )


def _scored(result: Scored) -> str:
    first, baseline = next(iter(result.measures)), result.baseline.name
    ranked = [who for who, ranks in result.ranks.items() if first in ranks and who != baseline]
    wins = {(test.first, test.second) for test in result.tests if test.measure == first and test.significant}
    tied = [who for who in ranked[1:] if (ranked[0], who) not in wins]
    is_partial = any(participant.not_entered for participant in result.participants)
    said = ["No participant entered every language." if is_partial else f"No participant has a score on {first}."]
    if ranked:
        named = _spelt_out(result, first)
        lead = f"{ranked[0]} has the best {named}, {score(result.scores[ranked[0]][first])}"
        rest = (
            f", but {listing(tied, 6)} could be as good: the data cannot tell"
            if tied
            else ", and is ahead of all others by more than chance would explain"
        )
        said = [
            f"{lead}{rest}."
            if len(ranked) > 1
            else f"{ranked[0]} scores {score(result.scores[ranked[0]][first])} on {named}."
        ]
    if is_partial:
        said = [f"Of those who entered every language, {said[0]}" if ranked else said[0], *_by_language(result, first)]
    if weak := [who for who in ranked if (who, baseline) not in wins]:
        said.append(f"Not shown to beat the baseline ({result.baseline.description}): {listing(weak, 6)}.")
    if beaten := [who for who in result.beaten_by if who != baseline]:
        said.append(f"Beaten by another on every measure: {listing(beaten, 6)}.")
    return " ".join([*said, *_doubts(result, first), *_chained(result), *usage.sentences(result)])


def _by_language(result: Scored, measure: str) -> list[str]:
    """Who has the best score in each language. No test stands behind that."""
    languages = {language for participant in result.participants for language in participant.languages}
    rows = [row for row in result.breakdowns if row.measure == measure and row.participant != result.baseline.name]
    way = -1 if result.measures[measure].lower_is_better else 1
    best = {row.group: row for row in sorted(rows, key=lambda row: way * row.value) if row.group in languages}
    said = [f"{language} {score(row.value)} ({row.participant})" for language, row in sorted(best.items())]
    return [f"The best {measure} in each language, untested: {listing(said, 8)}."] * bool(said)


def _doubts(result: Scored, ranking: str) -> list[str]:
    """What is wrong with a measure, or with the marks that the organiser declared."""
    unsound = _unsound(result)
    said = (
        [f"Read the ranks with care: {ranking} fails a check of coherence ({unsound[ranking]})."]
        if ranking in unsound
        else []
    )
    others = [f"{name} ({example.partition('; ')[0]})" for name, example in unsound.items() if name != ranking]
    said += [f"Unsound when read alone: {'; '.join(others)}."] * bool(others)
    pairs = [pair for pair in result.explanations or [] if isinstance(pair, ExplainedPair)]
    unlike = [pair.participant for pair in pairs if any(gap.verdict != gap.verdict_overall for gap in pair.gaps)]
    if unlike:
        said.append(
            f"The ranks are of the dialogues as logged; like with like, the verdict on {listing(unlike)} differs."
        )
    declared = result.run.config.get("capacities")
    return said + _good_baseline(result, [name for name in result.capacities if declared or name == ranking])


def _unsound(result: Scored) -> dict[str, str]:
    """For each measure that fails a check of coherence, the first counterexample to each criterion."""
    examples: dict[str, dict[str, None]] = {}
    for check in (check for check in result.coherence.checks if check.counterexample):
        examples.setdefault(check.measure, {})[str(check.counterexample).partition("; ")[0]] = None
    return {name: "; ".join(own) for name, own in examples.items()}


def _good_baseline(result: Scored, capacities: list[str]) -> list[str]:
    judged, by_mark = result.assessment[result.baseline.name].capacities, dict[str, list[str]]()
    for name in capacities:
        marks = result.capacities[name].marks
        if len(marks) > 1 and judged[name].mark == (best := max(marks, key=marks.__getitem__)):
            by_mark.setdefault(best, []).append(name)
    return [
        f"Even the baseline is marked {mark} on {listing(names)}, so that mark shows no skill."
        for mark, names in by_mark.items()
    ]


def _chained(result: Scored) -> list[str]:
    if not (chain := result.chain):
        return []
    shares = [
        f"{row.share_of_loss:.0%} for {row.participant} ({row.wrong_upstream / chain.items:.0%} of the items)"
        for row in chain.participants
        if row.share_of_loss is not None
    ]
    return (
        [f"The share of the loss that falls on items which {chain.task} got wrong is {listing(shares, 4)}."]
        if shares
        else []
    )


def _spelt_out(result: Scored, measure: str) -> str:
    title = result.measures[measure].title
    return f"{measure} ({title})" if title else measure


def legend(result: Scored) -> list[str]:
    """The measures that the opening sentences have not spelt out, and the scorers' signatures."""
    _, *others = measures = result.measures
    titles = "; ".join(f"{name}: {measures[name].title}" for name in others if measures[name].title)
    signatures = [f"Signature of {name}: {about.signature}" for name, about in measures.items() if about.signature]
    return [f"{titles}."] * bool(titles) + signatures


def chain_table(chain: Chain) -> Table:
    """The table of each participant's scores in this stage and the one before."""
    name = chain.measure
    headers = [
        f"{chain.task}: {chain.upstream_measure}",
        "Items wrong there",
        f"Here: {name}",
        "on those",
        "on the others",
    ]
    rows = [
        [
            row.participant + (f" (after {row.upstream})" if row.upstream != row.participant else ""),
            score(row.upstream_score),
            f"{row.wrong_upstream:,} of {chain.items:,}",
            *map(score, (row.score, row.score_where_wrong, row.score_where_right)),
            "no loss" if row.share_of_loss is None else f"{row.share_of_loss:.0%}",
        ]
        for row in chain.participants
    ]
    return ["Participant", *headers, "Share of the loss on those"], rows


def score(value: float | None) -> str:
    """A score with three decimals, or four digits if it is large."""
    return "–" if value is None else f"{value:.3f}" if abs(value) < 10 else plain(value, 4)


def span(interval: Interval | None) -> str:
    """An interval of scores."""
    return f"{score(interval[0])} to {score(interval[1])}" if interval else "no interval"


def label(result: CampaignResult, who: str) -> str:
    """A participant's name, with a mark if it came late or did not enter a language."""
    own = [participant for participant in result.participants if participant.name == who]
    marks = ["late" for participant in own if participant.late]
    marks += [f"did not enter {listing(participant.not_entered, 3)}" for participant in own if participant.not_entered]
    return f"{who} ({'; '.join(marks)})" if marks else who


def standings(result: Scored) -> Table:
    """The table of ranks and scores."""
    first = next(iter(result.measures))
    rows = [
        [rank(result.ranks.get(who, {}).get(first)), label(result, who), *map(score, scores.values())]
        for who, scores in result.scores.items()
    ]
    headers = [f"{name} ↓" if measure.lower_is_better else name for name, measure in result.measures.items()]
    return [f"Rank by {first}", "Participant", *headers], rows


def breakdown(result: Scored, field: str, measure: str) -> Table:
    """The table of one measure's scores for each value of a field."""
    rows = [row for row in result.breakdowns if (row.field, row.measure) == (field, measure)]
    groups = {row.group: row.items for row in rows}
    cells = {(row.participant, row.group): f"{score(row.value)} ({span(row.interval)})" for row in rows}
    cells |= {(row.name, language): "not entered" for row in result.participants for language in row.not_entered}
    headers = [measure, *(f"{group} ({counted(items, 'item')})" for group, items in groups.items())]
    return headers, [[who, *(cells.get((who, group), "–") for group in groups)] for who in result.scores]


def counterexample(check: CoherenceCheck) -> str:
    """What a check of coherence found."""
    return check.counterexample or f"none found in {check.tries} tries"


def indulgence(pair: Indulgence) -> str:
    """Which of two measures is more indulgent, in a phrase."""
    if pair.more_indulgent:
        return f"{pair.more_indulgent} is more indulgent: no counterexample found in {pair.tries} tries"
    examples = "; ".join(f"{name} rates it better for {what}" for name, what in pair.higher_on.items())
    return f"neither: {examples}" if examples else f"no difference found in {pair.tries} tries"


def explanations(result: Scored) -> list[tuple[Pair, str]]:
    """Each dialogue system's comparison with the reference, and its answer or why there is none."""
    return [
        (row, " ".join(answer.answer(row)) if isinstance(row, ExplainedPair) else str(row.error))
        for row in result.explanations or []
    ]


def own_warnings(result: CampaignResult, pair: Pair) -> list[str]:
    """The warnings of one comparison that the campaign as a whole does not have."""
    return [said for said in pair.warnings if said not in result.warnings] if isinstance(pair, ExplainedPair) else []


def _pairs_warnings(result: CampaignResult) -> list[str]:
    pairs = result.explanations or [] if isinstance(result, Scored) else []
    return [f"{row.reference} → {row.participant}: {said}" for row in pairs for said in own_warnings(result, row)]


def as_markdown(result: CampaignResult) -> str:
    """A campaign's summary.md."""
    blocks = [f"### dialexp: {markdown.text(result.name)}", markdown.text(sentences(result))]
    if isinstance(result, Scored):
        also_good = [line for line in _good_baseline(result, list(result.capacities)) if line not in sentences(result)]
        blocks += [markdown.table(*standings(result)), *map(markdown.text, legend(result) + also_good)]
        blocks += [markdown.table(*usage.table(result))] if result.usage else []
        blocks += [markdown.table(*chain_table(result.chain))] if result.chain else []
        blocks += [markdown.text(f"{row.reference} → {row.participant}: {said}") for row, said in explanations(result)]
    blocks += [f"**Warning:** {markdown.text(warning)}" for warning in result.warnings + _pairs_warnings(result)]
    return "\n\n".join(blocks) + "\n"


def show(result: CampaignResult) -> None:
    """Print a campaign."""
    terminal.say("Run", f"{result.name}, {counted(result.data.items, result.data.item)}")
    terminal.paragraph(sentences(result))
    if isinstance(result, Scored):
        _show_scores(result)
    terminal.remarks(result)
    for warning in _pairs_warnings(result):
        terminal.say("Warning", warning, "bold yellow")
    for participant in result.participants:
        for error in participant.errors[1:]:
            terminal.say(participant.name, error, "bold red")


def _show_scores(result: Scored) -> None:
    terminal.table(*standings(result))
    print()
    for line in legend(result):
        print(printable(line))
    if result.usage:
        print()
        terminal.table(*usage.table(result))
    if result.chain:
        print()
        terminal.table(*chain_table(result.chain))
    for row, said in explanations(result):
        terminal.say(f"{row.reference} → {row.participant}", said)
    for check in result.coherence.checks:
        if check.counterexample:
            terminal.say(f"Coherence of {check.measure}, {check.criterion}", check.counterexample)
    if impact := result.impact:
        other = "" if impact.same_items else " (on other items, so not directly comparable)"
        for name, best in impact.best.items():
            terminal.say(f"Best {name}", f"{score(best.before)} earlier, {score(best.now)} now{other}")
