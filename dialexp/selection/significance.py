"""Tests of the run's selector against the majority baseline and the other selectors."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Protocol

from dialexp.results.selection import AccuracyTest
from dialexp.selection.evaluation import Evaluation
from dialexp.selection.summary import along_lambda
from dialexp.settings import Part
from dialexp.stats.means import t_test


class AccuracyTests(Protocol):
    def test(self, evaluation: Evaluation) -> Iterator[AccuracyTest]:
        """Rows with `test`, `task`, `against`, `difference`, `p` and `calibrated`."""


def row(test: str, task: str, against: str, difference: float, p: float, *, calibrated: bool) -> AccuracyTest:
    """One test's result."""
    return {"test": test, "task": task, "against": against, "difference": difference, "p": p, "calibrated": calibrated}


@dataclass(kw_only=True)
class PaperTests(Part):
    """t-tests across λ. They treat one sample as many, so their p-values are far too small."""

    def test(self, evaluation: Evaluation) -> Iterator[AccuracyTest]:
        for task, path in along_lambda(evaluation.models).groupby("task", sort=False):
            accuracy = path.pivot(index="step", columns="selector", values="accuracy")
            accuracy["majority"] = accuracy["majority"].iloc[0]
            for against in list(evaluation.selectors)[1:]:
                differences = (accuracy[evaluation.subject] - accuracy[against]).dropna().to_numpy()
                name = "one_sample_t" if "majority" in (against, evaluation.subject) else "paired_t"
                yield row(name, task, against, differences.mean(), t_test(differences), calibrated=False)
