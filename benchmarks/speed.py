"""Wall time and peak memory of whole commands, warm.

    python benchmarks/speed.py [--only start,dstc2,scale,campaign] [--dstc2 dstc2.tar.gz]

Memory is the largest single process's; logging to MLflow runs in a second one beside it.
"""

import argparse
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

DIALEXP = [sys.executable, "-m", "dialexp"]
ONE_METRIC = "import mlflow; mlflow.set_tracking_uri('sqlite:///plain.db'); mlflow.log_metric('a', 1); mlflow.end_run()"


def measure(command, folder, **environment):
    """Seconds and gigabytes."""
    start, settings = time.perf_counter(), os.environ | {"MLFLOW_DISABLE_TELEMETRY": "true"} | environment
    process = subprocess.Popen(command, cwd=folder, env=settings, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise RuntimeError(f"failed: {command}")
    return time.perf_counter() - start, usage.ru_maxrss / 2**20


def report(name, runs):
    seconds = statistics.median(run[0] for run in runs)
    print(f"| {name} | {seconds:.1f} s | {max(run[1] for run in runs):.2f} GB |", flush=True)
    return seconds


def start(folder, options):
    plain = [sys.executable, "-c", ONE_METRIC]
    measure(plain, folder)
    pairs = [(measure(DIALEXP, folder), measure(plain, folder)) for _ in range(5)]
    ours = report("the default run", [pair[0] for pair in pairs])
    print(f"| ratio | {ours / report('importing MLflow and logging one metric', [pair[1] for pair in pairs]):.2f}x | |")
    report("--help", [measure([*DIALEXP, "--help"], folder) for _ in range(3)])
    compiling = [sys.executable, "-c", "from dialexp.solver.path import warm_up; warm_up()"]
    report("compiling the solver, once", [measure(compiling, folder, NUMBA_CACHE_DIR=f"{folder}/numba")])


def dstc2(folder, options):
    if options.dstc2:
        command = [*DIALEXP, "dataset=dstc2_acoustic", f"dataset.path={options.dstc2.resolve()}"]
        report("dstc2_acoustic", [measure(command, folder) for _ in range(3)])


def write_chats(file, dialogues):
    """Simulated: ten turns each, of 10 and 25 words out of 20,000 (Zipf), and a tool call in every other."""
    rng, words = np.random.default_rng(0), np.array([f"w{k}" for k in range(20_000)], object)
    chances = np.cumsum(1 / np.arange(1, 20_001))
    with file.open("w") as out:
        for number in range(dialogues):
            new, messages, errors = number % 2, [], 0
            for turn, said in enumerate(words[np.searchsorted(chances, rng.random((10, 35)) * chances[-1])]):
                messages.append({"role": "user", "content": " ".join(said[:10])})
                if turn % 2:
                    failed = rng.random() < 0.1 + 0.1 * new
                    function = {"name": f"tool{rng.integers(12)}", "arguments": json.dumps({"query": said[0]})}
                    messages.append({"role": "assistant", "tool_calls": [{"id": "c", "function": function}]})
                    messages.append({"role": "tool", "tool_call_id": "c", "content": "Error: no" if failed else "ok"})
                    errors += failed
                usage = {"prompt_tokens": int(rng.integers(200, 900)), "completion_tokens": 30}
                messages.append({"role": "assistant", "content": " ".join(said[10:]), "usage": usage})
            fields = {"id": number, "system": ["old", "new"][new], "success": bool(rng.logistic() < 2 - errors)}
            out.write(json.dumps(fields | {"simulated": True, "messages": messages}) + "\n")


def scale(folder, options):
    runs = []
    for dialogues in (10_000, 100_000):
        write_chats(Path(folder, "chats.jsonl"), dialogues)
        runs.append(measure([*DIALEXP, "dataset=chat", "dataset.path=chats.jsonl"], folder))
        report(f"{dialogues:,} simulated chats, {10 * dialogues:,} turns", runs[-1:])
    print(f"| ratio | {runs[1][0] / runs[0][0]:.1f}x | {runs[1][1] / runs[0][1]:.1f}x |")


def campaign(folder, options):
    rng, ids = np.random.default_rng(0), [f"item{k}" for k in range(100_000)]
    key = rng.integers(40, size=len(ids))
    Path(folder, "runs").mkdir()
    for name, wrong in [("key", 0), *((f"runs/team{k}", 0.05 + k / 200) for k in range(20))]:
        labels = np.where(rng.random(len(ids)) < wrong, rng.integers(40, size=len(ids)), key)
        rows = (f"{item},tag{label},yes\n" for item, label in zip(ids, labels, strict=True))
        Path(folder, f"{name}.csv").write_text("id,label,simulated\n" + "".join(rows))
    command = [*DIALEXP, "--config-name", "campaign", "task=labelling", "task.gold=key.csv", "task.submissions=runs"]
    report("a simulated campaign: 20 participants, 100,000 labelled items", [measure(command, folder)])


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", default="start,dstc2,scale,campaign")
    parser.add_argument("--dstc2", type=Path)
    options = parser.parse_args()
    print("| work | time | memory |\n|---|---|---|")
    with tempfile.TemporaryDirectory() as folder:
        measure(DIALEXP, folder)
        for part in options.only.split(","):
            {"start": start, "dstc2": dstc2, "scale": scale, "campaign": campaign}[part](folder, options)


if __name__ == "__main__":
    main()
