"""How often a history finds, places or invents a change, on simulated logs.

    python benchmarks/history.py [--runs 200] [--first-seed 0]

A log has 60 days of 70 dialogues at 70% success, and its daily log-odds drift. Prints the table of docs/history.md.
"""

import argparse

import numpy as np
import pandas as pd
from joblib import Parallel, delayed
from scipy import optimize, special

from dialexp.history.days import Days
from dialexp.stats.changes import find_changes
from dialexp.stats.trends import find_trend

COLUMNS = ["any change", "a trend", "each within two days", "a date's interval covers it", "more than there are"]
DAYS, PER_DAY, SUCCESS, DRIFT = 60, 70, 0.7, 0.35
# The falls, each with its first day and its size; the drift's autocorrelation; and the weekend's fall in log-odds.
SETTINGS = {
    "no change": ([], 0.3, 0),
    "no change, autocorrelation 0": ([], 0, 0),
    "no change, autocorrelation 0.6": ([], 0.6, 0),
    "no change, autocorrelation 0.7": ([], 0.7, 0),
    "no change, weekends 18 points worse": ([], 0.3, 0.8),
    "a fall of 15 points in mid-log": ([(30, 0.15)], 0.3, 0),
    "a fall of 25 points in mid-log": ([(30, 0.25)], 0.3, 0),
    "a fall of 25 points, and worse weekends": ([(30, 0.25)], 0.3, 0.8),
    "two falls of 20 points": ([(20, 0.2), (40, 0.2)], 0.3, 0),
    "five days that are 35 points worse": ([(30, 0.35), (35, -0.35)], 0.3, 0),
    "a fall of 35 points three days before the end": ([(57, 0.35)], 0.3, 0),
    "a slide of 30 points over all days": ([(day, 0.005) for day in range(DAYS)], 0.3, 0),
}


def log_odds(share):
    """Those that give this share of successes, on average over the drift."""
    drifts = DRIFT * special.ndtri(np.linspace(0.005, 0.995, 100))
    return optimize.brentq(lambda odds: special.expit(odds + drifts).mean() - share, -9, 9)


def simulate(falls, resemblance, weekend, rng):
    drift = DRIFT * rng.normal(size=DAYS)
    for day in range(1, DAYS):
        drift[day] = resemblance * drift[day - 1] + np.sqrt(1 - resemblance**2) * drift[day]
    dates = pd.date_range("2026-03-02", periods=DAYS)
    shares = SUCCESS - sum((size * (np.arange(DAYS) >= day) for day, size in falls), np.zeros(DAYS))
    odds = (
        pd.Series(shares).map({share: log_odds(share) for share in set(shares)})
        + drift
        - weekend * (dates.day_of_week > 4)
    )
    success = rng.random(DAYS * PER_DAY) < special.expit(odds.to_numpy()).repeat(PER_DAY)
    return pd.DataFrame({"date": dates.repeat(PER_DAY), "success": success.astype(float)})


def measure(name, seed):
    falls = SETTINGS[name][0]
    log = simulate(*SETTINGS[name], np.random.default_rng([9, seed]))
    series = Days.of(log["date"], log["success"]).series()
    changes = find_changes(series, 0.05, seed).changes
    trend = find_trend(series, changes, 0.05, seed)
    changes = [change for change in changes if not trend or change.day <= trend.start]
    row = {"any change": bool(changes or trend), "a trend": bool(trend)}
    if len(falls) == DAYS:
        return row
    row["more than there are"] = len(changes) + bool(trend) > len(falls)
    if falls:
        row["each within two days"] = all(any(abs(change.day - day) <= 2 for change in changes) for day, _ in falls)
    if falls and len(changes) == len(falls):
        pairs = zip(changes, falls, strict=True)
        row["a date's interval covers it"] = np.mean([c.interval[0] <= day <= c.interval[1] for c, (day, _) in pairs])
    return row


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=200)
    parser.add_argument("--first-seed", type=int, default=0)
    options = parser.parse_args()
    seeds = range(options.first_seed, options.first_seed + options.runs)
    runs = {
        name: pd.DataFrame(Parallel(-1)(delayed(measure)(name, seed) for seed in seeds)).mean() for name in SETTINGS
    }
    table = pd.DataFrame(runs).T[COLUMNS]
    print("| simulated log |", " | ".join(table), "|\n|" + "---|" * (len(table.columns) + 1))
    for name, row in table.iterrows():
        print(f"| {name} |", " | ".join("" if pd.isna(share) else f"{share:.1%}" for share in row), "|")


if __name__ == "__main__":
    main()
