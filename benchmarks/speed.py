"""Wall time and peak memory of whole commands, warm.

    python benchmarks/speed.py [--only start,public,pairs,chats,rare,runs,array,wide,files,history,campaign,masking]

Memory is that of all its processes together, looked at at least five times a second.
With `--release FOLDER`, a checkout of another commit, that takes turns on the retail pair and on 100,000 chats.
"""

import argparse
import os
import statistics
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from functools import partial
from pathlib import Path

import large_inputs as inputs
import numpy as np
import psutil

DIALEXP = [sys.executable, "-m", "dialexp"]
ONE_METRIC = "import mlflow; mlflow.set_tracking_uri('sqlite:///plain.db'); mlflow.log_metric('a', 1); mlflow.end_run()"


def measure(command, folder, **environment):
    """Seconds, gigabytes, and seconds of processor time."""
    start, settings = time.perf_counter(), os.environ | {"MLFLOW_DISABLE_TELEMETRY": "true"} | environment
    process = psutil.Popen(command, cwd=folder, env=settings, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    most = 0
    while not (ended := os.wait4(process.pid, os.WNOHANG))[0]:
        with suppress(psutil.Error):
            most = max(most, sum(own.memory_info().rss for own in [process, *process.children(recursive=True)]))
        time.sleep(0.2 if time.perf_counter() > start + 20 else 0.05)
    _, status, usage = ended
    if status:
        raise RuntimeError(f"failed: {command}")
    return time.perf_counter() - start, max(most, usage.ru_maxrss * 1024) / 1e9, usage.ru_utime + usage.ru_stime


def against_release(name, command, folder, options, times):
    """The runs of today's code. With a release, also prints the ratios to its runs."""
    turns = [{}, {"PYTHONPATH": str(options.release.resolve())}] if options.release else [{}]
    runs = np.array([[measure(command, folder, **turn) for turn in turns] for _ in range(times)])
    report(name, runs[:, 0])
    if options.release:
        wall, memory, processor = np.median(runs[:, 0] / runs[:, 1], axis=0)
        print(f"| against the release | {wall:.2f}x; {processor:.2f}x the processor time | {memory:.2f}x |", flush=True)
    return runs[:, 0]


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
    report("compiling the solver, once", [measure(compiling, folder, NUMBA_CACHE_DIR=tempfile.mkdtemp(dir=folder))])


def public(folder, options):
    if options.data:
        command = [*DIALEXP, "dataset=dstc2_acoustic", f"dataset.path={options.data.resolve()}/dstc2/dstc2.tar.gz"]
        report("dstc2_acoustic", [measure(command, folder) for _ in range(3)])
        pair = [f"{options.data.resolve()}/tau_bench/retail_{name}.json" for name in ("tool_calling", "assertions")]
        command = [*DIALEXP, "compare", *pair, "tracking=none"]
        against_release("the retail pair, without tracking", command, folder, options, 11)


def pairs(folder, options):
    """The three slowest of the real pairs, and the one that takes the most memory."""
    runs = {
        old.parent.name: measure([*DIALEXP, "compare", old, old.with_name("new.jsonl.gz"), "tracking=none"], folder)
        for old in (sorted(options.data.resolve().glob("pairs/*/old.jsonl.gz")) if options.data else ())
    }
    for name in sorted(runs, key=runs.get)[-3:] + sorted(runs, key=lambda name: runs[name][1])[-1:]:
        report(f"the pair {name}", [runs[name]])


def made(folder, name, write, size):
    """The file's name, once it is there."""
    if not Path(folder, name).exists():
        write(Path(folder, name), size)
    return name


def both(folder, commands, times=1):
    """Two commands by name, and the second's time and memory against the first's."""
    runs = [[measure([*DIALEXP, *command], folder) for command in commands.values()] for _ in range(times)]
    first, second = (report(name, [pair[k] for pair in runs]) for k, name in enumerate(commands))
    print(f"| ratio | {second / first:.1f}x | {runs[0][1][1] / runs[0][0][1]:.1f}x |", flush=True)


def chats(folder, options):
    commands = {
        size: [*DIALEXP, "compare", made(folder, f"chats{size}.jsonl", inputs.write_chats, size), "tracking=none"]
        for size in (100_000, 1_000_000)
    }
    small = against_release("100,000 simulated chats", commands[100_000], folder, options, 1)[0][0]
    large = report("1,000,000 simulated chats", [measure(commands[1_000_000], folder)])
    print(f"| ratio | {large / small:.1f}x | |", flush=True)


def rare(folder, options):
    """Prints the answer on a long log whose only cause is in one of a hundred dialogues of the new version."""
    path = made(folder, "rare.jsonl", partial(inputs.write_chats, more_errors=0), 100_000)
    measure([*DIALEXP, "compare", path, "tracking=none", "hydra.run.dir=rare"], folder)
    print(Path(folder, "rare/summary.md").read_text())


def runs(folder, options):
    files = {size: made(folder, f"runs{size}.jsonl", inputs.write_runs, size) for size in (1000, 10_000)}
    both(folder, {f"{size:,} simulated agent runs": ["compare", file] for size, file in files.items()})


def array(folder, options):
    files = [made(folder, name, inputs.write_runs, 7200) for name in ("lines.jsonl", "array.json")]
    both(folder, {f"{Path(folder, file).stat().st_size / 1e6:.0f} MB in {file}": ["compare", file] for file in files})


def wide(folder, options):
    def write(file, columns):
        inputs.table(1000, columns).to_csv(file, index=False)

    files = {columns: made(folder, f"wide{columns}.csv", write, columns) for columns in (200, 2000)}
    commands = {
        f"{columns:,} columns": ["dataset=table", f"dataset.path={file}", "tracking=none"]
        for columns, file in files.items()
    }
    both(folder, commands, 3)


def files(folder, options):
    kinds = [made(folder, kind, inputs.write_small_files, 1000) for kind in ("json", "csv")]
    both(
        folder, {f"1,000 {kind} files": ["dataset=table", f"dataset.path={kind}", "tracking=none"] for kind in kinds}, 3
    )


def history(folder, options):
    path = made(folder, "year.jsonl", inputs.write_year, 300_000)
    command = [*DIALEXP, "--config-name", "history", f"dataset.path={path}", "dataset.time=time"]
    report("a simulated year of 300,000 chats", [measure(command, folder)])


def campaign(folder, options):
    rng, ids = np.random.default_rng(0), [f"item{k}" for k in range(100_000)]
    key = rng.integers(40, size=len(ids))
    Path(folder, "runs").mkdir(exist_ok=True)
    for name, wrong in [("key", 0), *((f"runs/team{k}", 0.05 + k / 200) for k in range(20))]:
        labels = np.where(rng.random(len(ids)) < wrong, rng.integers(40, size=len(ids)), key)
        rows = (f"{item},tag{label},yes\n" for item, label in zip(ids, labels, strict=True))
        Path(folder, f"{name}.csv").write_text("id,label,simulated\n" + "".join(rows))
    command = [*DIALEXP, "--config-name", "campaign", "task=labelling", "task.gold=key.csv", "task.submissions=runs"]
    report("a simulated campaign: 20 participants, 100,000 labelled items", [measure(command, folder)])


TIMED_MASKING = """
import sys, time
from dialexp import cli
from dialexp.readers import reading
started, spent, mask = time.perf_counter(), [], reading.without_credentials
def timed(logs):
    start, masked = time.perf_counter(), mask(logs)
    spent.append(time.perf_counter() - start)
    return masked
reading.without_credentials = timed
assert cli.execute(sys.argv[1:]) == 0
print(sum(spent) / (time.perf_counter() - started))
"""


def masking(folder, options):
    """The part of a run's time that goes on finding credentials in its logs."""
    logs = {
        "10,000 simulated chats": [made(folder, "chats10000.jsonl", inputs.write_chats, 10_000)],
        "1,000 simulated agent runs": [made(folder, "runs1000.jsonl", inputs.write_runs, 1000)],
    }
    if data := options.data and options.data.resolve():
        logs["the retail pair"] = [data / f"tau_bench/retail_{name}.json" for name in ("tool_calling", "assertions")]
        logs["bfcl_multi_turn, which holds credentials"] = sorted(data.glob("pairs/bfcl_multi_turn/*.gz"), reverse=True)
    for name, paths in logs.items():
        command = [sys.executable, "-c", TIMED_MASKING, "compare", *paths, "tracking=none"]
        printed = [subprocess.check_output(command, cwd=folder, stderr=subprocess.DEVNULL) for _ in range(3)]
        print(
            f"| masking in {name} | {statistics.median(float(text.split()[-1]) for text in printed):.1%} | |",
            flush=True,
        )


def main():
    parts = {
        part.__name__: part
        for part in (start, public, pairs, chats, rare, runs, array, wide, files, history, campaign, masking)
    }
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", default=",".join(parts))
    parser.add_argument("--data", type=Path, default=os.environ.get("DIALEXP_DATA"), help="the public data's folder")
    parser.add_argument("--release", type=Path, help="a checkout of the commit to compare with")
    parser.add_argument("--folder", help="keeps the simulated files, about 7 GB, for another run")
    options = parser.parse_args()
    print("| work | time | memory |\n|---|---|---|")
    with tempfile.TemporaryDirectory() as scratch:
        measure(DIALEXP, options.folder or scratch)
        for name in options.only.split(","):
            parts[name](options.folder or scratch, options)


if __name__ == "__main__":
    main()
