"""How often `dialexp explain` finds a pattern in real runs whose outcomes were shuffled.

    python benchmarks/patterns.py DATA_FOLDER [--runs 100]

Prints the figures of docs/benchmarks.md.
"""

import argparse
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from dialexp.comparison import Comparison
from dialexp.dataset.alone import alone
from dialexp.dataset.roles import resolve_roles
from dialexp.diagnosis.patterns import PatternSearch
from dialexp.explain.policy import policy_for
from dialexp.readers import Auto, read

LOGS = (
    "tau_bench/airline_gpt4o.json",
    "tau_bench/retail_tool_calling.json",
    "intercode/plain.jsonl.gz",
    "dstc2/dstc2.tar.gz",
)


def shuffled(version, rng, whole_tasks):
    """With `whole_tasks`, each task gets another one's outcomes, so that hard and easy tasks remain."""
    tasks = pd.factorize(version.labels("task"))[0] if whole_tasks else np.arange(len(version))
    order = np.empty(len(version), int)
    order[np.argsort(tasks, kind="stable")] = np.argsort(rng.permutation(tasks.max() + 1)[tasks], kind="stable")
    return replace(version, outcomes=version.outcomes.iloc[order].reset_index(drop=True))


def false_patterns(path, runs, whole_tasks=False):
    """The share of the shuffles that get a pattern."""
    settings, rng = Auto(path=str(path)), np.random.default_rng(0)
    version = alone(resolve_roles(read(settings), settings, needs_outcome=True), settings)
    features, outcome, policy = Comparison().extract(version), version.outcomes.columns[0], policy_for(version, None)
    searches = (PatternSearch(shuffled(version, rng, whole_tasks), features, outcome, -1, policy) for _ in range(runs))
    with threadpool_limits(1):
        return np.mean([bool(search.patterns(0.05, 1)) for search in searches])


if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("data", type=Path)
    parser.add_argument("--runs", type=int, default=100)
    options = parser.parse_args()
    for log, whole_tasks in [(LOGS[0], True), *((log, False) for log in LOGS)]:
        share = false_patterns(options.data / log, options.runs, whole_tasks)
        print(f"{log}, by {'task' if whole_tasks else 'run'}: {share:.1%}", flush=True)
