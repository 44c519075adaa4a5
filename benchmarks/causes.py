"""How often the cause is named, when regressions are planted in real transcripts of tau-bench.

    python benchmarks/causes.py TAU_BENCH_FOLDER [--sets 200] [--only planted,held_out,nulls] [--first-seed 0]

Each set deals every task's runs to two sides at random, 100 a side: the airline's four trials, or retail's two runs.
The changes are simulated. Prints the tables of docs/benchmarks.md.
"""

import argparse
import json
import tempfile
from collections import Counter, defaultdict
from concurrent.futures import ProcessPoolExecutor
from functools import cache, partial
from pathlib import Path

import numpy as np
import pandas as pd
import regressions
from threadpoolctl import threadpool_limits

from dialexp.dataset.roles import choose_sides
from dialexp.explain.explanation import Explanation
from dialexp.explain.policy import AGENT
from dialexp.features import FeatureSet
from dialexp.features.screen import screen
from dialexp.readers import Chat, read
from dialexp.verdict import measure

SOURCES = [["airline_gpt4o.json"], ["retail_tool_calling.json", "retail_preconditions.json"]]
HIT, FAILS = 0.3, 0.8  # the share of a side's runs that a regression hits, and the chance that such a run fails
NULLS = ["no change", "harmless changes", "a gap with no trace", "a tool on hard tasks", "a tool on easy tasks"]


@cache
def runs_by_task(folder, source):
    """As JSON, from which each set makes its own copy."""
    tasks = defaultdict(list)
    for name in SOURCES[source]:
        for run in json.loads(Path(folder, name).read_bytes()):
            tasks[run["task_id"]].append(json.dumps({key: run[key] for key in ("task_id", "reward", "traj")}))
    return tasks


def deal(folder, seed, rng):
    old, new = [], []
    for runs in runs_by_task(folder, seed % len(SOURCES)).values():
        dealt = [json.loads(runs[k]) for k in rng.permutation(len(runs))]
        old, new = old + dealt[::2], new + dealt[1::2]
    return old, new


def change_harmlessly(runs, rng):
    for run in runs:
        regressions.greeting(run["traj"], rng)
        regressions.longer_replies(run["traj"], rng)
        if rng.random() < 0.5:
            regressions.new_tool(run["traj"], rng)


def plant(regression, runs, rng):
    """Returns which runs were hit."""
    hit = np.zeros(len(runs), bool)
    for k in rng.permutation(len(runs)):
        if hit.sum() < HIT * len(runs) and regression(runs[k]["traj"], rng):
            hit[k] = True
            runs[k]["reward"] *= rng.random() >= FAILS
    return hit


def explain(old, new):
    """As a whole run does for an agent's logs, in which JEDI's choice decides nothing, less the cross-validation."""
    with tempfile.TemporaryDirectory() as folder, threadpool_limits(1):
        for name, runs in (("old", old), ("new", new)):
            Path(folder, f"{name}.json").write_text(json.dumps(runs))
        settings = Chat(path=[f"{folder}/old.json", f"{folder}/new.json"], outcome="reward")
        contrast = choose_sides(read(settings), settings)
        features = screen(FeatureSet().extract(contrast), contrast)
        return Explanation(contrast, features, measure(contrast).gaps[0], AGENT, 0.05, 0)


def marks(explanation, entry, hit):
    """A check that needs no names: whether the entry's column in dialogues.csv follows the planted runs."""
    values = explanation.features.values([explanation.features.names.index(entry.feature)])[-len(hit) :, 0]
    return abs(pd.Series(values).corr(pd.Series(hit, dtype=float))) >= 0.5 if np.nanstd(values) else False


def named(folder, regression, seed):
    rng = np.random.default_rng([7, seed])
    old, new = deal(folder, seed, rng)
    hit = plant(regression, new, rng)
    change_harmlessly(new, rng)
    explanation = explain(old, new)
    answer = [entry.feature for entry in explanation.answer]
    right = [name.startswith((regressions.PLANTED | regressions.HELD_OUT)[regression]) for name in answer]
    found = {
        "named first": any(right[:1]),
        "in the answer": any(right),
        "the first marks the runs that were hit": any(
            marks(explanation, entry, hit) for entry in explanation.answer[:1]
        ),
        "a significant gap": explanation.gap.significant,
    }
    return found, None if found["named first"] else "".join(answer[:1])[:40]


def falsely(folder, null, seed):
    rng = np.random.default_rng([8, seed])
    old, new = deal(folder, seed, rng)
    success = pd.DataFrame(old + new).groupby("task_id")["reward"].mean()
    if null != "no change":
        change_harmlessly(new, rng)
    for run in new:
        if null == "a gap with no trace" and rng.random() < HIT * FAILS:
            run["reward"] = 0
        if null.startswith("a tool") and (success[run["task_id"]] <= 0.5) == ("hard" in null) and rng.random() < 0.8:
            run["traj"] += regressions.call_of("get_help_article", {}, '{"article": 1}')
    explanation = explain(old, new)
    found = {kind: bool(getattr(explanation, kind)) for kind in ("findings", "faults", "leads")}
    found["a cause in the answer"] = any(entry.kind != "change" for entry in explanation.answer)
    return found, explanation.findings[0].feature[:40] if explanation.findings else None


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder")
    parser.add_argument("--sets", type=int, default=200)
    parser.add_argument("--jobs", type=int)
    parser.add_argument("--first-seed", type=int, default=0)
    parser.add_argument("--only", default="planted,held_out,nulls")
    parser.add_argument("--why", action="store_true", help="also print what was most often named wrongly")
    options = parser.parse_args()
    parts = {
        "planted": (named, regressions.PLANTED),
        "held_out": (named, regressions.HELD_OUT),
        "nulls": (falsely, NULLS),
    }
    parts |= {regression.__name__: (named, [regression]) for regression in regressions.PLANTED | regressions.HELD_OUT}
    seeds = range(options.first_seed, options.first_seed + options.sets)
    for part in options.only.split(","):
        measure, settings = parts[part]
        print(f"\n{part}, {options.sets} sets each\n")
        for number, setting in enumerate(settings):
            with ProcessPoolExecutor(options.jobs) as pool:
                rows, wrong = zip(*pool.map(partial(measure, options.folder, setting), seeds), strict=True)
            means = pd.DataFrame(rows).mean()
            if number == 0:
                print("| setting |", " | ".join(means.index), "|\n|" + "---|" * (len(means) + 1))
            cells = " | ".join(f"{mean:.1%}" for mean in means)
            why = Counter(name for name in wrong if name is not None).most_common(5) if options.why else ""
            print(f"| {getattr(setting, '__name__', setting).replace('_', ' ')} | {cells} |", why, flush=True)


if __name__ == "__main__":
    main()
