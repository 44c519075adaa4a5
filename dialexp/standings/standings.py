"""Many versions compared at once."""

from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import combinations

from dialexp.arrays import Ints
from dialexp.comparison import Comparison
from dialexp.dataset import doubts
from dialexp.dataset.scoring import with_an_outcome, with_failures_filled_in
from dialexp.dataset.shared_tasks import on_shared_tasks, shares_tasks, with_doubt_about_tasks
from dialexp.dataset.sides import contrast
from dialexp.errors import DialexpError
from dialexp.explain.sampling import in_order, take_sample
from dialexp.model.corpus import Corpus
from dialexp.model.notices import quotes_in, skip_counts, texts
from dialexp.progress import step
from dialexp.results.comparison import Analysed, Compared, Side
from dialexp.results.dialogue_table import dialogue_table
from dialexp.results.gaps import Gate, Reason, Scale
from dialexp.results.standings import ExplainedPair, Pair, Standing, StandingsData, StandingsResult
from dialexp.settings import DatasetSettings
from dialexp.standings.ranking import pair_tests, solved_tasks, standings
from dialexp.standings.reference import against_reference
from dialexp.verdict.costs import costs_per_solved
from dialexp.verdict.gate import margins_for
from dialexp.verdict.levels import levels

PAGE = "comparison-{}/report.html"


@dataclass
class Standings:
    """Three or more versions, of which the corpus's first is the reference."""

    corpus: Corpus
    comparison: Comparison
    settings: DatasetSettings

    def run(self) -> tuple[Analysed[StandingsResult], dict[str, Compared]]:
        """The standings, and each version's comparison with the reference, by the path of its report."""
        corpus, alpha = self.corpus, self.comparison.alpha
        margins = margins_for(self.comparison.gate, corpus)
        rows = {name: corpus.rows_of(name) for name in corpus.versions}
        pairs, comparisons = against_reference(corpus, rows, self.comparison, self.settings, PAGE)
        if not comparisons:
            raise DialexpError(str(pairs[0].error))
        unranked = _unranked(pairs)
        shared, by_task = self._shared({name: own for name, own in rows.items() if name not in unranked})
        tests, solved = pair_tests(shared, self.settings, alpha), list(solved_tasks(shared)) if by_task else []
        result = StandingsResult(
            data=StandingsData(
                simulated=corpus.simulated,
                fingerprint=corpus.fingerprint(),
                skipped=skip_counts(shared.notices),
                read_as=dict(corpus.read_as),
                versions=[
                    Side.of(own, own.versions.index(name))
                    for name in rows
                    for own in [corpus if name in unranked else shared]
                ],
                tasks=shared.dialogues["task"].nunique() if by_task else None,
            ),
            alpha=alpha,
            outcomes=[Scale.of(corpus, outcome) for outcome in corpus.outcomes],
            standings=standings(shared, tests, alpha, by_task=by_task)
            + [
                Standing(
                    **vars(levels(corpus, name, rows[name], alpha)),
                    ranks=dict.fromkeys(corpus.outcomes, (1, len(rows))),
                    unranked=why,
                    beaten_by=[],
                )
                for name, why in unranked.items()
            ],
            tests=tests,
            explanations=pairs,
            solved=solved,
            costs=costs_per_solved(shared),
            distances=self._distances(comparisons),
            gate=_gate(margins, pairs, comparisons),
            warnings=texts(shared.notices, "warning"),
            notes=texts(shared.notices, "note"),
            quotes=quotes_in(shared.notices),
        )
        telling = [task for own in solved for tasks in (own.by_none, *own.by_one.values()) for task in tasks]
        order = in_order(shared, [shared.dialogues["task"].isin(telling)], self.comparison.seed)
        spoken = [feature for compared in comparisons.values() for feature in compared.spoken]
        table = dialogue_table(shared, {}).assign(side=shared.dialogues["version"])
        return Analysed(result, table, take_sample(shared, order, []), spoken), comparisons

    def _shared(self, ranked: dict[str, Ints]) -> tuple[Corpus, bool]:
        """The dialogues that are ranked, and whether they are those of the tasks that all versions ran."""
        scored = with_an_outcome(with_failures_filled_in(self.corpus.regrouped(ranked), self.settings.missing))
        if not scored.has("task"):
            return scored, False
        if shares_tasks(scored, guessed=self.settings.task is None):
            return on_shared_tasks(scored.noting(doubts.coverage(scored))), True
        return with_doubt_about_tasks(scored), False

    def _distances(self, comparisons: dict[str, Compared]) -> dict[str, dict[str, float | None]]:
        """No version can be told from itself, so that distance is ½."""
        corpus, (reference, *others) = self.corpus, self.corpus.versions
        found = {one: {other: 0.5 if one == other else None for other in corpus.versions} for one in corpus.versions}
        for result in (compared.result for compared in comparisons.values()):
            name, distance = result.data.alternate.name, result.selection.distance if result.selection else None
            found[reference][name] = found[name][reference] = distance
        for one, other in combinations(others, 2):
            with suppress(DialexpError), step(f"Measuring the distance between {one} and {other}"):
                pair = contrast(corpus, {name: corpus.rows_of(name) for name in (one, other)}, self.settings)
                found[one][other] = found[other][one] = self.comparison.distance(pair)
        return found


def _unranked(pairs: list[Pair]) -> dict[str, str]:
    """The versions whose first outcome cannot be set beside the reference's, and why. None if that holds of all."""
    gaps = {pair.participant: pair.gaps[0] for pair in pairs if isinstance(pair, ExplainedPair)}
    found = {
        name: "the data cannot tell how it compares" if gap.undecided else "it ran other tasks"
        for name, gap in gaps.items()
        if gap.undecided or (gap.tasks and not gap.tasks.paired)
    }
    found |= {pair.participant: "it could not be compared" for pair in pairs if pair.error}
    return found if len(found) < len(pairs) else {}


def _gate(margins: dict[str, float], pairs: list[Pair], comparisons: dict[str, Compared]) -> Gate | None:
    """Every version's reasons. One that could not be compared does not pass."""
    reasons = [
        replace(reason, at=result.data.alternate.name)
        for result in (compared.result for compared in comparisons.values())
        for reason in (result.gate.reasons if result.gate else [])
    ]
    failed = [pair.participant for pair in pairs if pair.error]
    reasons += [Reason(outcome=outcome, kind="not_measured", at=name) for name in failed for outcome in margins]
    return Gate.of(margins, reasons)
