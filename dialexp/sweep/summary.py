"""A sweep's jobs side by side."""

from collections import Counter, defaultdict
from dataclasses import asdict, dataclass
from itertools import combinations
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from dialexp.model.stored import FORMAT, StoredResult, data_name, strict
from dialexp.selection.held_out import HeldOut
from dialexp.stats.multiplicity import holm
from dialexp.stats.scores import SCORES
from dialexp.sweep.job_records import HELD_OUT, JobRecord, as_pairs, swept_keys

SEEDS = ("seed", "dataset.seed")


@dataclass
class Job:
    swept: dict[str, str]
    result: StoredResult
    held_out: HeldOut
    number: int

    @property
    def contender(self) -> str:
        """The selector, with its own swept settings."""
        settings = [f"{key}={value}" for key, value in self.swept.items() if key.startswith("selector.")]
        return " ".join([self.result["selection"]["selector"], *settings])

    def label(self, *without: str) -> str:
        """The swept settings other than these. The dataset is always named, and marked if it is simulated."""
        kept = (key for key in self.swept if key != "dataset" and not {key, key.split(".")[0]} & set(without))
        rest = (f"{key}={self.swept[key]}" for key in kept)
        return " ".join([data_name(self.result), *rest])


def summarise(records: list[JobRecord], folder: Path, about: dict[str, Any]) -> dict[str, Any]:
    swept = swept_keys([record.overrides for record in records])
    jobs = [
        Job(
            {key: as_pairs(record.overrides)[key] for key in swept},
            StoredResult.load(home),
            HeldOut.load(home / HELD_OUT),
            record.number,
        )
        for record in records
        if record.status == "finished" and (home := folder / str(record.folder))
    ]
    settings: dict[str, list[Job]] = defaultdict(list)
    for job in jobs:
        settings[job.label("selector", *SEEDS)].append(job)
    simulated = any(job.result["data"]["simulated"] for job in jobs)
    public = ("number", "overrides", "status", "folder", "reused", "error", "unlogged")
    summary: dict[str, Any] = strict(
        {
            "format": FORMAT,
            "name": f"sweep of {' × '.join(swept) or 'one job'}{' (simulated)' * simulated}",
            **about,
            "swept": swept,
            "jobs": [{key: asdict(record)[key] for key in public} for record in records],
            "settings": [_setting(name, alike) for name, alike in settings.items()],
            "tests": _paired_tests(jobs),
            "significance": [
                {"setting": job.label("selector"), "selector": job.contender} | row
                for job in jobs
                for row in job.result["significance"]
            ],
            "tripped": [job.label() for job in jobs if job.result.tripped],
        }
    )
    return summary


def _setting(name: str, jobs: list[Job]) -> dict[str, Any]:
    """Jobs that differ only in selector and seed. Scores are averaged over the seeds, and counts added."""
    per_seed = list({tuple(job.swept.get(key) for key in SEEDS): job.result for job in jobs}.values())
    if any(key.split(".")[0] == "selector" for key in jobs[0].swept):
        contenders = [(job.contender, job.result["selection"]) for job in jobs]
    else:
        contenders = [pair for result in per_seed for pair in result["selection"]["selectors"].items()]
    measures = per_seed[0]["selection"]["measure"]
    scores = (
        pd.DataFrame(
            {"selector": selector, "task": task, "measure": measures[task]}
            | {key: scored[key][task] for key in SCORES}
            | dict(zip(("low", "high"), scored["accuracy_interval"][task], strict=True))
            for selector, scored in contenders
            for task in measures
        )
        .astype(dict.fromkeys([*SCORES, "low", "high"], float))
        .groupby(["selector", "task", "measure"], sort=False)
    )
    gaps = pd.DataFrame(gap for result in per_seed for gap in result["gaps"]).groupby("outcome", sort=False)

    others: dict[str, Counter[str]] = defaultdict(Counter)
    for job in (job for job in jobs if job.contender not in ("jedi", "same_task", "majority")):
        others[job.contender].update(job.result["selection"]["features"])

    def added(*path: str) -> dict[str, int]:
        total: Counter[str] = Counter()
        for result in per_seed:
            counts = result["selection"]["selectors"]
            for key in path:
                counts = counts[key]
            total.update(counts)
        return dict(total.most_common())

    return {
        "name": name,
        "jobs": [job.number for job in jobs],
        "seeds": len(per_seed),
        "folds": sum(result["selection"]["folds"] * result["selection"]["repeats"] for result in per_seed),
        "accuracy": scores.mean().assign(spread=scores["accuracy"].std()).reset_index().to_dict("records"),
        "gaps": [
            {key: over_seeds[key].iloc[0] for key in ("outcome", "binary", "lower_is_better")}
            | {
                "difference": over_seeds["difference"].mean(),
                "interval": np.mean(over_seeds["interval"].tolist(), axis=0),
                "significant": over_seeds["significant"].sum(),
            }
            for _, over_seeds in gaps
        ],
        "findings": dict(
            Counter(
                name
                for result in per_seed
                for name in dict.fromkeys(finding["feature"] for finding in result["findings"])
            ).most_common()
        ),
        "same_task": {task: added("same_task", "features_by_task", task) for task in measures},
        "jedi": added("jedi", "features"),
        "other_selectors": {selector: dict(counts.most_common()) for selector, counts in others.items()},
        "warnings": list(dict.fromkeys(warning for result in per_seed for warning in result["warnings"])),
        "quotes": list(dict.fromkeys(quote for result in per_seed for quote in result["quotes"])),
    }


def _paired_tests(jobs: list[Job]) -> list[dict[str, Any]]:
    """Between jobs on the same data and folds that differ in one setting. Holm corrects over all of them."""
    shared: dict[tuple[str, bytes], list[Job]] = defaultdict(list)
    for job in jobs:
        shared[job.result["data"]["fingerprint"], job.held_out.fold.tobytes()].append(job)
    rows = []
    for one, other in (pair for alike in shared.values() for pair in combinations(alike, 2)):
        differing = [key for key in one.swept if one.swept[key] != other.swept[key]]
        if len(differing) == 1:
            (key,) = differing
            first, second = (
                job.contender if key.startswith("selector") else f"{key}={job.swept[key]}" for job in (one, other)
            )
            for task, name in enumerate(one.result["selection"]["accuracy"]):
                difference = one.result["selection"]["accuracy"][name] - other.result["selection"]["accuracy"][name]
                p = one.held_out.against(other.held_out, task)[1]
                rows.append(
                    {
                        "setting": one.label(key),
                        "task": name,
                        "first": first,
                        "second": second,
                        "difference": difference,
                        "p": p,
                    }
                )
    adjusted = holm(np.array([row["p"] for row in rows]))
    return [row | {"adjusted_p": p, "test": "corrected_t"} for row, p in zip(rows, adjusted, strict=True)]
