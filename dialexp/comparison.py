"""Two sides compared: contrast, features, selection, explanation, result."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from threadpoolctl import threadpool_limits

from dialexp.errors import DialexpError
from dialexp.explain.accounting import crashes
from dialexp.explain.evidence import known_values
from dialexp.explain.explanation import Explanation
from dialexp.explain.gate import judge, margins_for
from dialexp.explain.sampling import Marked, order_of_interest, take_sample
from dialexp.explain.segments import segment_gaps
from dialexp.features import Features, FeatureSet
from dialexp.features.screen import screen
from dialexp.model.columns import give_back_memory
from dialexp.model.contrast import Contrast
from dialexp.model.dialogue_table import dialogue_table
from dialexp.model.notices import Notice, quotes_in, skip_counts, texts
from dialexp.model.results import ChosenFeature, Compared, Data, Finding, JediChoice, Named, Side
from dialexp.progress import step
from dialexp.selection.borrowed import SklearnSelector
from dialexp.selection.evaluation import Evaluation
from dialexp.selection.folds import Folds
from dialexp.selection.grids import Grid
from dialexp.selection.held_out import HeldOut
from dialexp.selection.selectors import REFERENCES, Selector
from dialexp.selection.significance import AccuracyTests
from dialexp.selection.stability import Choice, jedi_choice
from dialexp.selection.summary import summarise
from dialexp.selection.targets import Targets
from dialexp.settings import as_list
from dialexp.solver.path import warm_up
from dialexp.version import __version__

MOST_MARKED = 40  # features whose evidence is marked in the transcripts


@dataclass(frozen=True)
class Comparison:
    features: FeatureSet
    selector: Selector
    selector_name: str
    grid: Grid
    folds: Folds
    tests: Sequence[AccuracyTests]
    seed: int
    alpha: float
    gate: float | dict[str, float] | None = None

    def run(self, contrast: Contrast, keep: Callable[[HeldOut], None] | None = None) -> Compared:
        """`keep` gets what is needed to test this selector against another run's."""
        margins = margins_for(self.gate, contrast)
        # One thread gives the same sums on every machine, and leaves the other cores to a sweep's jobs.
        with threadpool_limits(1):
            with step("Extracting features"):
                features = self.extract(contrast)
            evaluation, fold_notices = self._cross_validate(contrast, features)
            if keep:
                keep(evaluation.held_out(evaluation.subject))
            with step("Testing accuracies"):
                significance = [row for tests in self.tests for row in tests.test(evaluation)]
            with step("Explaining the gap"):
                choice = jedi_choice(evaluation)
                early_only = getattr(self.features, "early_only", False)
                explanations = [
                    Explanation(contrast, features, outcome, choice, self.alpha, self.seed, early_only)
                    for outcome in contrast.outcomes
                ]
                gaps = [explanation.gap for explanation in explanations]
                segments = [row for outcome in contrast.outcomes for row in segment_gaps(contrast, outcome, self.alpha)]
                named = [entry for explanation in explanations for entry in explanation.answer]
        findings = [entry for explanation in explanations for entry in explanation.findings]
        faults = [entry for explanation in explanations for entry in explanation.faults]
        leads = [entry for explanation in explanations for entry in explanation.leads]
        statements = [*findings, *faults, *leads]
        with step("Collecting transcripts"):
            marked = {
                features.names[j]: Marked(features.about[j], known_values(features, j, contrast))
                for _, j, _ in [*named, *faults, *leads, *findings]
            }
            order = order_of_interest(contrast, gaps, [entry.row for entry in statements], self.seed)
            sample = take_sample(contrast, order, list(marked.values())[:MOST_MARKED])
        doubts = [notice for explanation in explanations for notice in explanation.notices()]
        notices = [*contrast.notices, *fold_notices, *features.notices, *doubts]
        return Compared(
            data=_data(contrast, features),
            alpha=self.alpha,
            gaps=gaps,
            segments=segments,
            answer=[
                Named(outcome=row.outcome, kind=kind, feature=row.feature, description=row.description)
                for kind, _, row in named
            ],
            findings=[entry.row for entry in findings if isinstance(entry.row, Finding)],
            faults=[entry.row for entry in faults],
            leads=[entry.row for entry in leads],
            crashes=crashes(contrast),
            changed_only=[row for explanation in explanations for row in explanation.others("changed_only")],
            outcome_only=[row for explanation in explanations for row in explanation.others("outcome_only")],
            unlisted={explanation.outcome: explanation.unlisted for explanation in explanations},
            jedi=_jedi(choice, features, explanations),
            gate=judge(gaps, segments if contrast.segments_named else [], margins, self.alpha),
            warnings=texts(notices, "warning"),
            notes=texts(notices, "note"),
            quotes=quotes_in(notices),
            significance=significance,
            features=_selected(evaluation),
            selection=summarise(evaluation),
            dialogues=dialogue_table(contrast, {name: values for name, (_, values) in marked.items()}),
            sample=sample,
            spoken=features.spoken,
        )

    def extract(self, contrast: Contrast) -> Features:
        give_back_memory()
        features = self.features.extract(contrast)
        give_back_memory()
        features = screen(features, contrast)
        give_back_memory()
        return features

    def _cross_validate(self, contrast: Contrast, features: Features) -> tuple[Evaluation, list[Notice]]:
        targets, target_notices = Targets.of(contrast)
        try:
            assignment, fold_notices = self.folds.assign(targets, self.seed)
        except DialexpError as error:  # a warning may tell why so few are left
            raise DialexpError(" ".join([str(error), *texts(contrast.notices, "warning")])) from None
        with step("Loading the solver (the first run compiles it, in 15 to 30 s)"):
            warm_up()
        with step("Cross-validating"):
            # The run's selector comes first, and wins over a reference of the same name.
            subject = {self.selector_name: self.selector}
            evaluation = Evaluation(features, targets, assignment, subject | REFERENCES | subject, self.grid, self.seed)
            borrowed: list[Notice] = self.selector.notices() if isinstance(self.selector, SklearnSelector) else []
            return evaluation.run(), [*target_notices, *fold_notices, *borrowed]


def _jedi(choice: Choice, features: Features, explanations: list[Explanation]) -> JediChoice:
    chosen = [
        ChosenFeature(
            feature=features.names[j],
            description=features.about[j].description,
            stability=choice.stability([j]),
            kind={explanation.outcome: explanation.kinds[j] for explanation in explanations},
        )
        for j in choice.features
    ]
    return JediChoice(resamples=len(choice.resampled), features=chosen)


def _selected(evaluation: Evaluation) -> dict[str, dict[str, Any]]:
    """What each feature in any model means."""
    used = {name for names in evaluation.models["features"] for name in names}
    return {
        name: {"description": feature.description, "unit": feature.unit}
        for name, feature in zip(evaluation.features.names, evaluation.features.about, strict=True)
        if name in used
    }


def _data(contrast: Contrast, features: Features) -> Data:
    return Data(
        simulated=contrast.simulated,
        fingerprint=contrast.fingerprint(),
        read_as=dict(contrast.read_as),
        signature=_signature(contrast),
        features=len(features),
        groups=None if contrast.groups is None else int(contrast.groups.max()) + 1,
        design=contrast.design.kind,
        skipped=skip_counts(contrast.notices),
        baseline=_side(contrast, 0),
        alternate=_side(contrast, 1),
    )


def _signature(contrast: Contrast) -> str:
    """How the logs were read, such as `format:chat|system:path|outcome:reward|task:task_id|missing:skip|v:0.1.0`."""
    parts = {**contrast.read_as, "system": contrast.read_as.get("system") or ("time" if contrast.by_time else "path")}
    parts |= {"segments": list(contrast.segments), "broken": sum(contrast.broken.values()), "v": __version__}
    return "|".join(f"{key}:{'+'.join(map(str, as_list(value)))}" for key, value in parts.items() if value)


def _side(contrast: Contrast, side: int) -> Side:
    dialogues = contrast.side == side
    turns, calls = (dialogues[table["dialogue"].to_numpy()] for table in (contrast.turns, contrast.calls))
    stated_calls = contrast.turns.get("tool_calls")
    return Side(
        name=contrast.versions[side],
        dialogues=int(dialogues.sum()),
        turns=int(turns.sum()),
        crashed=int(contrast.dialogues["crashed"][dialogues].sum()),
        tool_calls=int(calls.sum() if stated_calls is None else stated_calls[turns].sum()),
        broken=contrast.broken.get(contrast.versions[side], 0),
        unread=int(contrast.details.reindex(columns=["unread"])["unread"][dialogues].sum()),
    )
