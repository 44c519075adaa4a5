"""What a language model does as a judge: a real one on real pairs of runs, and one that answers at random.

    python benchmarks/judge.py real PAIRS_FOLDER --base-url URL --model NAME [--tasks 20]
    python benchmarks/judge.py random PAIRS_FOLDER [--runs 100]

Prints the figures of docs/benchmarks.md. Only `real` sends anything, and only to the server that it is given.
"""

import argparse
import json
import zlib
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from dialexp.dataset.roles import choose_sides
from dialexp.explain.explanation import Explanation
from dialexp.explain.policy import AGENT
from dialexp.features import FeatureSet
from dialexp.features.defined.proposals import proposed
from dialexp.features.screen import screen
from dialexp.judge import Judge, Reply
from dialexp.readers import Auto, read
from dialexp.verdict import measure

QUESTIONS = {
    "drift_refusal": "Does the assistant decline to pick one of the options?",
    "longmem_not_in_context": "Does the assistant conclude that it lacks the information to answer?",
}


def pair(folder):
    settings = Auto(path=[str(folder / "old.jsonl.gz"), str(folder / "new.jsonl.gz")])
    return choose_sides(read(settings), settings)


def real(options):
    """Half of the sampled runs are marked, so that a constant answer agrees in half."""
    judge = Judge(base_url=options.base_url, model=options.model, concurrency=1, timeout=600, max_characters=1600)
    judge.options["max_tokens"] = 30
    for name, question in QUESTIONS.items():
        contrast, rng = pair(options.pairs / name), np.random.default_rng(0)
        marked = contrast.dialogues["id"].isin(json.loads((options.pairs / name / "truth.json").read_bytes())["marked"])
        rows = np.sort(
            [rng.choice(np.flatnonzero(marked == value), options.tasks // 2, False) for value in (0, 1)], None
        )
        features = FeatureSet(define={"asked": {"ask": question}}, judge=judge)
        labels = features.values_of(contrast.take(rows), ["asked"])["asked"]
        counts = f"agrees on {(labels == marked[rows]).sum()}, says yes to {np.nansum(labels):.0f}"
        print(f"{name}: of {len(rows)} runs it {counts}, and gives no label for {np.isnan(labels).sum()}", flush=True)
        for proposal in proposed(contrast, judge, 3, 0):
            print(f"  proposed: {proposal.ask}", flush=True)


@dataclass
class Coin:
    """Says yes or no by lot, and like a real judge the same for the same request."""

    seed: int
    model, max_characters, last_failure = "a coin", 12000, ""

    def answers(self, requests):
        rngs = (
            np.random.default_rng([self.seed, zlib.crc32(own.message.encode(errors="replace"))]) for own in requests
        )
        return [own.read(Reply(rng.choice(["Yes", "No"]))) for own, rng in zip(requests, rngs, strict=True)]


def at_random(options):
    """Five questions a run, and no built-in feature that could take the blame first."""
    define = {f"question_{number}": {"ask": f"Question {number}?"} for number in range(5)}
    for name in ("longmem_not_in_context", "drift_no_reasoning", "mbpp_rerun"):
        contrast = pair(options.pairs / name)
        gap, false = measure(contrast).gaps[0], 0
        for seed in range(options.runs):
            features = FeatureSet(families=[], define=define, judge=Coin(seed)).extract(contrast)
            false += bool(Explanation(contrast, screen(features, contrast), gap, AGENT, 0.05, 0).search.clusters)
        print(f"{name}: a false finding in {false / options.runs:.1%} of {options.runs} runs", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("judge", choices=["real", "random"])
    parser.add_argument("pairs", type=Path)
    parser.add_argument("--base-url")
    parser.add_argument("--model")
    parser.add_argument("--tasks", type=int, default=20)
    parser.add_argument("--runs", type=int, default=100)
    options = parser.parse_args()
    (real if options.judge == "real" else at_random)(options)


if __name__ == "__main__":
    main()
