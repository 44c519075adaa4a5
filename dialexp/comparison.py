"""Two systems compared: corpus, features, selection, explanation, result."""

from collections.abc import Callable, Sequence
from copy import deepcopy
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from threadpoolctl import threadpool_limits

from dialexp.corpus import Corpus
from dialexp.explain.explanation import Explanation
from dialexp.explain.gate import judge, margins_for
from dialexp.features import Features, FeatureSet
from dialexp.features.privacy import without_words
from dialexp.features.screen import screen
from dialexp.progress import step
from dialexp.selection.evaluation import Evaluation
from dialexp.selection.folds import Folds
from dialexp.selection.grids import Grid
from dialexp.selection.held_out import HeldOut
from dialexp.selection.selectors import REFERENCES, Selector
from dialexp.selection.significance import AccuracyTests
from dialexp.selection.stability import jedi_choice
from dialexp.selection.summary import summarise
from dialexp.selection.tasks import Tasks
from dialexp.solver.path import warm_up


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
    transcripts: bool = True

    def run(self, corpus: Corpus, keep: Callable[[HeldOut], None] | None = None) -> dict[str, Any]:
        """The content of a `Result`. `keep` gets what is needed to test this selector against another run's."""
        corpus = replace(corpus, remarks=deepcopy(corpus.remarks))
        margins = margins_for(self.gate, corpus)
        # One thread gives the same sums on every machine, and leaves the other cores to a sweep's jobs.
        with threadpool_limits(1):
            with step("Extracting features"):
                tasks = Tasks.of(corpus)
                assignment = self.folds.assign(tasks, self.seed, corpus.remarks)
                features = screen(self.features.extract(corpus), corpus)
                features = features if self.transcripts else without_words(features)
            with step("Loading the solver (the first run compiles it, in about 20 s)"):
                warm_up()
            with step("Cross-validating"):
                own = {self.selector_name: self.selector}
                evaluation = Evaluation(features, tasks, assignment, own | REFERENCES | own, self.grid, self.seed).run()
            if keep:
                keep(evaluation.held_out(evaluation.subject))
            with step("Testing accuracies"):
                significance = [row for tests in self.tests for row in tests.test(evaluation)]
            with step("Explaining the gap"):
                answer = self._explain(corpus, evaluation)
        named = {name for names in evaluation.models["features"] for name in names}
        return {
            "data": _data(corpus, features),
            "alpha": self.alpha,
            **answer,
            "gate": judge(answer["gaps"], margins),
            "warnings": corpus.remarks.warnings,
            "notes": corpus.remarks.notes,
            "significance": significance,
            "features": {
                f.name: {"description": f.description, "unit": f.unit} for f in features.about if f.name in named
            },
            "selection": summarise(evaluation),
        }

    def _explain(self, corpus: Corpus, evaluation: Evaluation) -> dict[str, Any]:
        features, choice = evaluation.features, jedi_choice(evaluation)
        outcomes = [
            Explanation(corpus, features, name, choice, self.alpha, self.seed, self.transcripts)
            for name in corpus.outcomes
        ]
        corpus.remarks.warnings += [warning for own in outcomes for warning in own.warnings()]
        chosen = [
            {
                "feature": features.names[j],
                "description": features.about[j].description,
                "stability": choice.stability([j]),
                "kind": {own.outcome: own.kinds[j] for own in outcomes},
            }
            for j in choice.features
        ]
        return {
            "gaps": [own.gap() for own in outcomes],
            "findings": [finding for own in outcomes for finding in own.findings()],
            **{
                kind: [row for own in outcomes for row in own.others(kind)] for kind in ("changed_only", "outcome_only")
            },
            "jedi": {"resamples": len(choice.resampled), "features": chosen},
        }


def _data(corpus: Corpus, features: Features) -> dict[str, Any]:
    side = corpus.side[corpus.turns["dialogue"].to_numpy(dtype=np.int64)]
    calls = features.per_turn["tool_calls"].fillna(0) if "tool_calls" in features.per_turn else np.zeros(len(side))
    sides = {
        role: {
            "name": corpus.systems[place],
            "dialogues": (corpus.side == place).sum(),
            "turns": (side == place).sum(),
            "crashed": (corpus.dialogues.get("crashed", False) & (corpus.side == place)).sum(),
            "tool_calls": int(calls[side == place].sum()),
        }
        for place, role in enumerate(("baseline", "alternate"))
    }
    return {
        "simulated": corpus.simulated,
        "fingerprint": corpus.fingerprint(),
        "features": len(features),
        "groups": None if corpus.groups is None else corpus.groups.max() + 1,
        "skipped": corpus.remarks.skipped,
        **sides,
    }
