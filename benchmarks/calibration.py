"""How often dialexp is wrong on simulated tables whose truth is known.

    python benchmarks/calibration.py [--runs 200] [--only null,traps,designs,segment,accuracy,power,coverage,sets]

Every run has the default settings. Prints the tables of docs/benchmarks.md.
"""

import argparse
from functools import partial

import numpy as np
import pandas as pd
from joblib import Parallel, delayed
from scipy import special

import dialexp
from dialexp.comparison import Comparison
from dialexp.dataset.roles import choose_sides
from dialexp.explain.explaining import explain
from dialexp.explain.policy import policy_for
from dialexp.readers import Simulated, read
from dialexp.report.gap_sentences import sentences
from dialexp.selection import CalibratedTests, PaperTests
from dialexp.selection.experiment import Experiment
from dialexp.verdict import measure

FEATURES = 300


def table(side, X, success, **more):
    columns = pd.DataFrame(X, columns=[f"x{j}" for j in range(X.shape[1])])
    return columns.assign(system=np.where(side, "new", "old"), success=success, **more)


def halves(rows):
    return (np.arange(rows) >= rows // 2).astype(int)


def noise(rng, rows):
    return table(halves(rows), rng.normal(size=(rows, FEATURES)), rng.random(rows) < 0.6)


def shift_beside_predict(rng):
    side, X = halves(400), rng.normal(size=(400, FEATURES))
    X[:, :10] += 0.7 * side[:, None]
    return table(side, X, rng.logistic(size=400) < 1 + 0.7 * X[:, 10:16].sum(axis=1) - 0.5 * side)


def rare_words(rng):
    """A fifth of the words are five times as common in the new system, and 5% of the dialogues fail."""
    side, rate = halves(600), rng.uniform(0.003, 0.03, FEATURES)
    said = rng.random((600, FEATURES)) < rate * np.where(np.outer(side, np.arange(FEATURES) < 60), 5, 1)
    text = [" ".join(["please tell me about", *(f"w{j}" for j in np.flatnonzero(row))]) for row in said]
    return table(side, np.empty((600, 0)), rng.random(600) > 0.05, text=text)


def heavy_tails(rng):
    side = halves(400)
    X = np.where(np.arange(FEATURES) % 2, rng.standard_t(1.5, (400, FEATURES)), rng.lognormal(0, 2, (400, FEATURES)))
    X[:, :20] += 2 * side[:, None]
    return table(side, X, rng.random(400) > 0.12)


def callers(rng, shift=0.7):
    """40 callers of unequal activity, each on one side, with habits and luck of their own."""
    caller = rng.choice(40, 400, p=rng.dirichlet(np.full(40, 3)))
    side, X = caller % 2, rng.normal(size=(40, FEATURES))[caller] + rng.normal(size=(400, FEATURES))
    X[:, :10] += shift * 2 * side[:, None]
    return table(side, X, rng.logistic(size=400) < 1 + 1.5 * rng.normal(size=40)[caller], caller=caller)


def same_tasks(rng, shift=0.7):
    task, side = np.tile(np.arange(100), 2), halves(200)
    X = rng.normal(size=(100, FEATURES))[task] + 0.5 * rng.normal(size=(200, FEATURES))
    X[:, :10] += shift * side[:, None]
    return table(side, X, rng.logistic(size=200) < 0.5 + 2 * rng.normal(size=100)[task], caller=task)


NULLS = {
    "pure noise, 84 dialogues": partial(noise, rows=84),
    "pure noise, 400": partial(noise, rows=400),
    "10 only shift, 6 only predict, 400": shift_beside_predict,
    "rare words, 5% failures, 600": rare_words,
    "heavy tails, 400": heavy_tails,
    "40 callers who differ, 400": callers,
    "the same 100 tasks on both sides": same_tasks,
}
# Here no feature says anything about either task, so no selector is better than another.
NO_SIGNAL = {
    "pure noise, 84 (permutation)": partial(noise, rows=84),
    "pure noise, 600 (corrected t)": partial(noise, rows=600),
    "40 callers, 400 (permutation)": partial(callers, shift=0),
    "40 callers, 400 (corrected t)": partial(callers, shift=0),
    "the same 100 tasks (permutation)": partial(same_tasks, shift=0),
}


def compare(frame, seed, *tests):
    """`dialexp.compare`, less the time that composing a config takes."""
    corpus = dialexp.make_corpus(frame, group="caller" if "caller" in frame else None)
    return run(corpus, seed, *tests)


def run(contrast, seed, *tests):
    return dialexp.Result(Comparison(experiment=Experiment(tests=tests), seed=seed).run(contrast).result)


def false_finding(name, seed):
    result = compare(NULLS[name](np.random.default_rng([1, seed])), seed)
    return {"runs with a false finding": bool(result["findings"])}


def false_rejections(name, seed):
    calibrated = CalibratedTests(max_dialogues=500 if "permutation" in name else 0, max_values=10**6)
    frame = NO_SIGNAL[name](np.random.default_rng([2, seed]))
    tests = pd.DataFrame(compare(frame, seed, PaperTests(), calibrated)["significance"])
    family = np.where(tests["calibrated"], "calibrated", "the paper's")
    against = np.where(tests["against"] == "majority", "against the majority", "between selectors")
    return (tests["p"] <= 0.05).groupby(family + ", " + against).mean().to_dict()


def planted(rng, intercept, rows=400, caller=None, alternate=0.5):
    """x0-x2 shift by 0.7 sd and have log-odds of 0.7; x3-x5 only shift; x6-x8 only predict."""
    side = (np.arange(rows) >= rows * (1 - alternate)).astype(int) if caller is None else caller % 2
    X = rng.normal(size=(rows, FEATURES if rows < 10_000 else 9))
    luck = 0 if caller is None else rng.normal(size=caller.max() + 1)[caller]
    if caller is not None:
        X = 0.8 * X + 0.6 * rng.normal(size=(caller.max() + 1, X.shape[1]))[caller]
    X[:, :6] += 0.7 * (side[:, None] - 0.5)
    chance = special.expit(intercept + luck + 0.7 * X[:, [0, 1, 2, 6, 7, 8]].sum(axis=1))
    return side, X, chance


POWER = {"50% succeed": 0.0, "75% succeed": 1.75, "85% succeed": 2.75}


def found(name, seed):
    rng = np.random.default_rng([3, seed])
    side, X, chance = planted(rng, POWER[name])
    frame, true = table(side, X, rng.random(400) < chance), {"x0", "x1", "x2"}
    result = compare(frame, seed)
    columns, Y = frame.filter(like="x"), frame[["system", "success"]]
    lists = {
        "findings": {finding["feature"] for finding in result["findings"]},
        "JEDI alone": {row["feature"] for row in result["jedi"]["features"]},
        "SERENA on the system": set(dialexp.SERENA().fit(columns, Y).get_feature_names_out()),
        "SERENA on the outcome": set(dialexp.SERENA(select_on="outcome").fit(columns, Y).get_feature_names_out()),
    }
    return {f"{key}: found": len(named & true) / 3 for key, named in lists.items()} | {
        f"{key}: false": len(named - true) / max(len(named), 1) for key, named in lists.items()
    }


def other_tasks(rng):
    """One system. The old side ran tasks 0 to 99 and the new one the harder 30 to 129, four times each."""
    task = np.concatenate([np.repeat(np.arange(100), 4), np.repeat(np.arange(30, 130), 4)])
    difficulty = (np.linspace(-2.5, 2.5, 130) + rng.normal(size=130))[task]
    X = rng.normal(size=(800, FEATURES))
    X[:, :10] += difficulty[:, None]
    return table(halves(800), X, rng.logistic(size=800) > difficulty, task=task), {"task": "task"}


def changed_mix(rng):
    """One system, which does worse in German. That is 25% of the old side and 65% of the new, and has its own words."""
    side, X = halves(800), rng.normal(size=(800, FEATURES))
    german = rng.random(800) < np.where(side, 0.65, 0.25)
    X[:, :10] += 2 * german[:, None]
    return table(side, X, rng.random(800) < np.where(german, 0.5, 0.85), language=np.where(german, "de", "en")), {}


def copy(rng):
    X = rng.normal(size=(200, FEATURES))
    success, twice = rng.logistic(size=200) < X[:, :10].sum(axis=1), np.tile(np.arange(200), 2)
    return table(halves(400), X[twice], success[twice], task=twice), {"task": "task"}


def drifting_days(rng, resemblance):
    """28 days of 100 dialogues. Ten features follow the days' drift and go with success; ten drift by themselves."""
    drift = 0.35 * rng.normal(size=(28, 11))
    for day in range(1, 28):
        drift[day] = resemblance * drift[day - 1] + np.sqrt(1 - resemblance**2) * drift[day]
    day, X = np.repeat(np.arange(28), 100), rng.normal(size=(2800, FEATURES))
    luck = rng.logistic(size=2800)
    X[:, :10] += (drift[day, 0] + 0.3 * luck)[:, None]
    X[:, 10:20] += drift[day, 1:]
    started = pd.Timestamp("2026-03-02") + pd.to_timedelta(day + rng.random(2800), "D")
    frame = table(halves(2800), X, luck + 0.85 + drift[day, 0] > 0, started=started).drop(columns="system")
    return frame, {"time": "started", "split_at": "2026-03-16"}


TRAPS = {
    "one system on other tasks": other_tasks,
    "one system with a changed mix": changed_mix,
    "a log and its copy": copy,
    "days that drift, autocorrelation 0.3": partial(drifting_days, resemblance=0.3),
    "days that drift, autocorrelation 0.6": partial(drifting_days, resemblance=0.6),
    "days that drift, autocorrelation 0.7": partial(drifting_days, resemblance=0.7),
}


def trapped(name, seed):
    frame, settings = TRAPS[name](np.random.default_rng([5, seed]))
    contrast = dialexp.make_corpus(frame, **settings)
    # The selector takes most of a run's time, and only orders the findings.
    gaps = measure(contrast).gaps
    found = explain(contrast, Comparison().extract(contrast), gaps, policy_for(contrast), seed=seed)
    gap, finding = gaps[0].verdict in ("better", "worse", "rose", "fell"), bool(found.findings)
    return {"a false gap": gap, "a false finding": finding, "either": gap or finding}


def unnamed_callers(rng):
    """150 callers a side, who make 1 to 40 calls and differ much in their success."""
    caller = np.repeat(np.arange(300), rng.geometric(0.2, 300).clip(max=40))
    success = rng.logistic(size=len(caller)) < 0.8 + 1.5 * rng.normal(size=300)[caller]
    return {"system": np.where(caller < 150, "old", "new"), "kunde": [f"k{k}" for k in caller], "success": success}


def numbered_callers(rng):
    columns = unnamed_callers(rng)
    return columns | {"kunde": rng.permutation(9000)[[int(name[1:]) for name in columns["kunde"]]]}


def repeated_trials(rng):
    """30 questions, tried 8 times a side. Each version is better at some, and neither is better on average."""
    side, question = halves(480), np.tile(np.repeat(np.arange(30), 8), 2)
    odds = 0.6 + rng.normal(size=30)[question] + 1.5 * rng.normal(size=(2, 30))[side, question]
    return {
        "system": np.where(side, "new", "old"),
        "frage": [f"f{k}" for k in question],
        "success": rng.logistic(size=480) < odds,
    }


def in_turn(rng):
    frame = drifting_days(rng, 0.6)[0]
    return {
        "system": np.where(halves(2800), "new", "old"),
        "wann": frame["started"].astype(str),
        "success": frame["success"],
    }


def ten_outcomes(rng):
    return {"system": np.where(halves(400), "new", "old")} | {f"m{k}": rng.random(400) < 0.7 for k in range(10)}


def shared_ids(rng):
    """200 questions, of which the new version breaks 14 and mends 1."""
    old = rng.permutation(200) < 127
    new = old.copy()
    new[np.flatnonzero(old)[:14]], new[np.flatnonzero(~old)[0]] = False, True
    return {
        "system": np.where(halves(400), "new", "old"),
        "nr": [f"g-{k}" for k in range(200)] * 2,
        "success": [*old, *new],
    }


DESIGNS = {
    "callers": unnamed_callers,
    "callers with numbers for names": numbered_callers,
    "repeated trials": repeated_trials,
    "versions in turn, autocorrelation 0.6": in_turn,
    "ten outcomes": ten_outcomes,
    "shared ids, with 14 of 200 broken": shared_ids,
}


def unasked(name, seed):
    """Nothing is set but the names and the direction of the ten outcomes."""
    frame = pd.DataFrame(DESIGNS[name](np.random.default_rng([10, seed])))
    settings = {} if "success" in frame else {"outcome": list(frame)[1:], "lower_is_better": []}
    gaps, _, gate = measure(dialexp.make_corpus(frame, **settings), gate=0)
    return {"a gap in the first outcome": gaps[0].verdict != "no_gap", "gate=0 trips": bool(gate.tripped)}


FALLS = {"a fall of 30 points in one of four": 0.3, "no change": 0.0}


def segment_named(name, seed):
    """Four channels of 300 dialogues a side, at 75% success."""
    rng, side, channel = np.random.default_rng([6, seed]), halves(2400), np.tile(["app", "mail", "phone", "web"], 600)
    success = rng.random(2400) < 0.75 - FALLS[name] * side * (channel == "phone")
    result = compare(table(side, np.empty((2400, 0)), success, channel=channel), seed)
    said = " ".join(sentences(result.record, result.record.gaps[0]))
    return {"that segment is named": "where channel is phone" in said, "any is named": "where channel is" in said}


COVERAGE = ["binary", "binary, 15% fail", "binary, 80 callers", "binary, 900 against 100", "numeric, skewed"]


def covered(name, seed):
    """The truth is that of two million dialogues, in which the three causes share the gap equally."""
    rng, intercept, grouped = np.random.default_rng([4, seed]), 2.75 if "15%" in name else 1.0, "callers" in name
    if name not in covered.truth:
        many = np.arange(2_000_000) // 2 if grouped else None
        side, _, chance = planted(np.random.default_rng(0), intercept, 2_000_000, many)
        covered.truth[name] = chance[side == 1].mean() - chance[side == 0].mean()
    caller = rng.integers(80, size=400) if grouped else None
    rows, alternate = (1000, 0.1) if "against" in name else (400, 0.5)
    side, X, chance = planted(rng, intercept, rows, caller, alternate)
    outcome = chance * rng.gamma(2, 0.5, rows) if "numeric" in name else rng.random(rows) < chance
    result = compare(table(side, X, outcome, **({"caller": caller} if grouped else {})), seed)
    truth, (low, high) = covered.truth[name], result["gaps"][0]["interval"]
    intervals = [finding["interval"] for finding in result["findings"] if finding["feature"] in ("x0", "x1", "x2")]
    return {"gap": low <= truth <= high, "contributions": [low <= truth / 3 <= high for low, high in intervals]}


covered.truth = {}


def named(name, seed):
    settings = Simulated(seed=seed, **SETS[name])
    corpus = choose_sides(read(settings), settings)
    findings = run(corpus, seed)["findings"]
    members = " ".join(member for finding in findings for member in [finding["feature"], *finding["related"]])
    return {"any finding": bool(findings)} | {
        key: key in members for key in ("parse_errors", "user_machine_pause", "power")
    }


SETS = {"setA": {"change": "recogniser"}, "setB": {"change": "architecture"}, "setC": {"change": "nothing", "size": 84}}
PARTS = {
    "null": (false_finding, NULLS),
    "traps": (trapped, TRAPS),
    "designs": (unasked, DESIGNS),
    "segment": (segment_named, FALLS),
    "accuracy": (false_rejections, NO_SIGNAL),
    "power": (found, POWER),
    "coverage": (covered, COVERAGE),
    "sets": (named, SETS),
}


def batch(one_run, name, seeds):
    return [one_run(name, int(seed)) for seed in seeds]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=200)
    parser.add_argument("--jobs", type=int, default=-1)
    parser.add_argument("--only", default=",".join(PARTS))
    options = parser.parse_args()
    for part in options.only.split(","):
        one_run, settings = PARTS[part]
        print(f"\n{part}, {options.runs} simulated runs each\n")
        for number, name in enumerate(settings):
            seeds = np.array_split(np.arange(options.runs), 4)
            batches = Parallel(options.jobs)(delayed(batch)(one_run, name, part) for part in seeds)
            runs = pd.DataFrame([row for rows in batches for row in rows])
            if number == 0:
                print("| setting |", " | ".join(runs), "|\n|" + "---|" * (len(runs.columns) + 1))
            print(f"| {name} |", " | ".join(f"{runs[key].explode().mean():.1%}" for key in runs), "|", flush=True)


if __name__ == "__main__":
    main()
