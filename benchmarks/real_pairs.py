"""Whether the first thing that dialexp names marks the runs that have the known cause, on real pairs of runs.

    python benchmarks/real_pairs.py PAIRS_FOLDER [--only NAME,NAME]

A pair is a folder with old.jsonl.gz, new.jsonl.gz and truth.json. Prints the tables of docs/benchmarks.md.
"""

import argparse
import json
from pathlib import Path

import numpy as np
import pandas as pd
from joblib import Parallel, delayed

from dialexp.comparison import Comparison
from dialexp.dataset.roles import choose_sides
from dialexp.readers import Auto, read
from dialexp.selection import Serena
from dialexp.selection.experiment import Experiment

MARKS = 0.5  # the correlation with the runs that have the cause, over both sides, from which a feature marks them
METHODS = ["the answer", "JEDI alone", "SERENA"]


def score(folder):
    """The true cause, the answer's first entry, and each method's correlation with the runs that have the cause."""
    truth = json.loads((folder / "truth.json").read_text(encoding="utf-8"))
    settings = Auto(path=[str(folder / "old.jsonl.gz"), str(folder / "new.jsonl.gz")])
    contrast, comparison = choose_sides(read(settings), settings), Comparison()
    result = comparison.run(contrast).result
    first = next(iter(result.answer), None)
    row = {"pair": folder.name, "kind": truth["kind"], "cause": truth["cause"]}
    row["named"] = f"{first.description} ({first.kind})" if first else ""
    if truth["kind"] != "cause":
        return row
    features, marked = comparison.extract(contrast), contrast.dialogues["id"].isin(truth["marked"])
    by_serena, _ = Experiment(selector=Serena(), name="serena").run(contrast, features, 0)
    # A selector's first feature is the one that it keeps in most folds.
    firsts = [first and first.feature]
    for selection in (result.selection, by_serena and by_serena.selection):
        firsts.append(max(selection.features, key=selection.features.get, default=None) if selection else None)
    for method, name in zip(METHODS, firsts, strict=True):
        values = features.values([features.names.index(name)])[:, 0] if name else None
        row[method] = abs(np.corrcoef(np.nan_to_num(values), marked)[0, 1]) if name else 0.0
    return row


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pairs", type=Path)
    parser.add_argument("--only", type=lambda names: names.split(","))
    options = parser.parse_args()
    folders = [path.parent for path in sorted(options.pairs.glob("*/truth.json"))]
    folders = [folder for folder in folders if not options.only or folder.name in options.only]
    if not folders:
        parser.error(f"{options.pairs} has no such pair")
    rows = Parallel(-1)(delayed(score)(folder) for folder in folders)
    for row in rows:
        scores = ", ".join(f"{method} {row[method]:.2f}" for method in METHODS if method in row)
        print(f"{row['pair']}: {scores or row['kind']}\n  true:  {row['cause']}\n  named: {row['named'] or 'nothing'}")
    table = pd.DataFrame(rows).reindex(columns=["kind", "named", *METHODS])
    caused = table[table["kind"] == "cause"]
    print("\n| the first feature of | marks the cause in |\n|---|---|")
    for method in METHODS:
        print(f"| {method} | {(caused[method] >= MARKS).sum()} of {len(caused)} |")
    for kind, own in table[table["kind"] != "cause"].groupby("kind"):
        print(f"\n{kind}: something is named in {(own['named'] != '').sum()} of {len(own)}")


if __name__ == "__main__":
    main()
