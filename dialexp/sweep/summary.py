"""A sweep's jobs side by side."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass, replace
from itertools import combinations
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from dialexp.results.campaign import Scored
from dialexp.results.comparison import ComparisonResult, of_outcome
from dialexp.results.explanation import ExplanationResult
from dialexp.results.gaps import Gap
from dialexp.results.history import HistoryResult
from dialexp.results.records import RunResult, as_json
from dialexp.results.selection import AccuracyKind, Scores, Selection
from dialexp.results.standings import StandingsResult
from dialexp.results.stored import StoredResult
from dialexp.results.sweep import JobsTest, JobSummary, MeanGap, MeanScore, Setting, SweepResult
from dialexp.selection.held_out import HeldOut
from dialexp.stats.multiplicity import holm
from dialexp.stats.scores import SCORES
from dialexp.sweep.job_records import HELD_OUT, JobRecord, as_pairs, swept_keys

SEEDS = ("seed", "dataset.seed")


@dataclass
class Job:
    """A finished job."""

    number: int
    swept: dict[str, str]
    result: ComparisonResult
    held_out: HeldOut | None  # None if it had too little data to cross-validate

    @property
    def contender(self) -> str:
        """The selector, with its own swept settings."""
        settings = [f"{key}={value}" for key, value in self.swept.items() if key.startswith("selector.")]
        return " ".join([self.result.run.choices["selector"], *settings])

    @property
    def data(self) -> str:
        """The dataset's option; for dataset=auto, the format that was found."""
        name = self.result.run.choices["dataset"]
        return str(self.result.data.read_as.get("format", name) if name == "auto" else name)

    def label(self, *without: str) -> str:
        """The swept settings other than these. The dataset is always named, and marked if it is simulated."""
        kept = (key for key in self.swept if key != "dataset" and not {key, key.split(".")[0]} & set(without))
        return " ".join([self.result.data.marked(self.data), *(f"{key}={self.swept[key]}" for key in kept)])


def summarise(records: list[JobRecord], folder: Path, **about: Any) -> SweepResult:
    """The summary of the jobs in this folder, as yet without its sentences. `about` are its other fields."""
    swept = swept_keys([record.overrides for record in records])
    jobs, others = [], []
    for record in (record for record in records if record.status == "finished"):
        home, own = folder / str(record.folder), {key: as_pairs(record.overrides)[key] for key in swept}
        if isinstance(result := StoredResult.load(home).record, ComparisonResult):
            held_out = HeldOut.load(home / HELD_OUT) if (home / HELD_OUT).is_file() else None
            jobs.append(Job(record.number, own, result, held_out))
        elif not isinstance(result, SweepResult):
            name = " ".join(f"{key}={value}" for key, value in own.items())
            others.append((result, _alone(result.data.marked(name) if name else result.name, record.number, result)))
    settings: dict[str, list[Job]] = defaultdict(list)
    for job in jobs:
        settings[job.label("selector", *SEEDS)].append(job)
    simulated = any(job.result.data.simulated for job in jobs) or any(own.data.simulated for own, _ in others)
    return SweepResult(
        name=f"sweep of {' × '.join(swept) or 'one job'}{' (simulated)' * simulated}",
        **about,
        swept=swept,
        jobs=[JobSummary.from_json(asdict(record)) for record in records],
        settings=[_setting(name, alike) for name, alike in settings.items()] + [setting for _, setting in others],
        tests=_paired_tests(jobs),
        significance=[
            {"setting": job.label("selector"), "selector": job.contender, **row}
            for job in jobs
            for row in job.result.significance
        ],
        tripped=[job.label() for job in jobs if job.result.gate and job.result.gate.tripped]
        + [setting.name for own, setting in others if (gate := getattr(own, "gate", None)) and gate.tripped],
    )


def _alone(name: str, number: int, result: RunResult) -> Setting:
    """A job that is no comparison of two versions is a setting of its own."""
    empty: dict[str, Any] = {
        "accuracy": [],
        "gaps": [],
        "findings": {},
        "same_task": {},
        "jedi": {},
        "other_selectors": {},
    }
    remarks: dict[str, Any] = {"warnings": result.warnings, "quotes": result.quotes, "answer": []}
    return Setting(name=name, jobs=[number], seeds=1, folds=0, figures=_figures(result), **empty, **remarks)


def _figures(result: RunResult) -> dict[str, float | None]:
    match result:
        case Scored():
            measure = next(iter(result.measures))
            return {f"{measure} of {who}": scores[measure] for who, scores in result.scores.items()}
        case StandingsResult():
            return {f"{name} of {row.name}": mean for row in result.standings for name, mean in row.outcomes.items()}
        case ExplanationResult():
            return {**{level.outcome: level.mean for level in result.outcomes}, "patterns": len(result.patterns)}
        case HistoryResult():
            counts = Counter(change.outcome for change in result.changes)
            return {f"changes of {outcome.name}": counts[outcome.name] for outcome in result.outcomes}
    return {}


def _setting(name: str, jobs: list[Job]) -> Setting:
    """Jobs that differ only in selector and seed. Scores are averaged over the seeds, and counts added."""
    per_seed = list({tuple(job.swept.get(key) for key in SEEDS): job.result for job in jobs}.values())
    selections = [result.selection for result in per_seed if result.selection]
    own = [(job.contender, job.result.selection) for job in jobs if job.result.selection]
    sweeps_selectors = any(key.split(".")[0] == "selector" for key in jobs[0].swept)
    references = [pair for selection in selections for pair in selection.selectors.items()]
    majority = [pair for pair in references if pair[0] == "majority" and "majority" not in dict(own)]
    contenders = [*own, *majority] if sweeps_selectors else references
    measures = {task: measure for selection in selections for task, measure in selection.measure.items()}
    gaps = [gap for result in per_seed for gap in result.gaps]
    same_task = [selection.selectors["same_task"].features_by_task for selection in selections]
    return Setting(
        name=name,
        jobs=[job.number for job in jobs],
        seeds=len(per_seed),
        folds=sum(selection.all_folds for selection in selections),
        accuracy=_mean_scores(contenders, measures) if contenders else [],
        gaps=[_mean_gap(of_outcome(gaps, gap)) for gap in {gap.outcome: gap for gap in gaps}.values()],
        findings=_added({finding.feature: 1 for finding in result.findings} for result in per_seed),
        same_task={task: _added(by_task.get(task, {}) for by_task in same_task) for task in measures},
        jedi=_added(selection.selectors["jedi"].features for selection in selections),
        other_selectors={
            contender: _added(selection.features for same, selection in own if same == contender)
            for contender, _ in own
            if contender not in ("jedi", "same_task", "majority")
        },
        warnings=list(dict.fromkeys(warning for result in per_seed for warning in result.warnings)),
        quotes=list(dict.fromkeys(quote for result in per_seed for quote in result.quotes)),
        answer=[],
    )


def _added(counts: Iterable[dict[str, int]]) -> dict[str, int]:
    return dict(sum(map(Counter, counts), Counter[str]()).most_common())


def _mean_gap(gaps: list[Gap]) -> MeanGap:
    return MeanGap(
        outcome=gaps[0].outcome,
        binary=gaps[0].binary,
        lower_is_better=gaps[0].lower_is_better,
        directed=gaps[0].directed,
        ordered=gaps[0].ordered,
        difference=float(np.mean([gap.at_same_mix.difference for gap in gaps])),
        interval=np.mean([gap.at_same_mix.interval for gap in gaps], axis=0).tolist(),
        significant=sum(gap.significant for gap in gaps),
        verdicts=dict(Counter(gap.verdict for gap in gaps).most_common()),
    )


def _mean_scores(contenders: Sequence[tuple[str, Scores]], measures: dict[str, AccuracyKind]) -> list[MeanScore]:
    names, numbers = ["selector", "task", "measure"], [*SCORES, "low", "high"]
    rows = [
        [
            selector,
            task,
            measures[task],
            accuracy,
            scored.balanced_accuracy[task],
            scored.auc[task],
            *scored.accuracy_interval[task],
        ]
        for selector, scored in contenders
        for task, accuracy in scored.accuracy.items()
    ]
    scores = (
        pd.DataFrame(rows, columns=names + numbers).astype(dict.fromkeys(numbers, float)).groupby(names, sort=False)
    )
    means = scores.mean().assign(spread=scores["accuracy"].std()).reset_index()
    return list(map(MeanScore.from_json, as_json(means.to_dict("records"))))


def _paired_tests(jobs: list[Job]) -> list[JobsTest]:
    """Between jobs on the same data and folds that differ in one setting. Holm corrects over all of them."""
    shared: dict[tuple[str, bytes], list[tuple[Job, Selection, HeldOut]]] = defaultdict(list)
    for job in jobs:
        if job.result.selection and job.held_out:
            shared[job.result.data.fingerprint, job.held_out.fold.tobytes()].append(
                (job, job.result.selection, job.held_out)
            )
    tests = []
    pairs = (pair for alike in shared.values() for pair in combinations(alike, 2))
    for (one, its, held_out), (other, others, others_held_out) in pairs:
        differing = [key for key in one.swept if one.swept[key] != other.swept[key]]
        if len(differing) != 1:
            continue
        (key,) = differing
        first, second = (
            job.contender if key.startswith("selector") else f"{key}={job.swept[key]}" for job in (one, other)
        )
        for number, task in enumerate(its.accuracy):
            difference, (_, p) = its.accuracy[task] - others.accuracy[task], held_out.against(others_held_out, number)
            tests.append(
                JobsTest(
                    setting=one.label(key),
                    task=task,
                    first=first,
                    second=second,
                    difference=difference,
                    p=p,
                    adjusted_p=p,
                )
            )
    return [
        replace(test, adjusted_p=p) for test, p in zip(tests, holm(np.array([test.p for test in tests])), strict=True)
    ]
