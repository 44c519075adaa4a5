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
from dialexp.explain.evidence import weigh
from dialexp.explain.policy import AGENT
from dialexp.explain.search import Search
from dialexp.readers import Auto, read
from dialexp.report.answer import answer
from dialexp.results.dialogue_table import column_of
from dialexp.selection import Jedi, Serena
from dialexp.selection.experiment import Experiment

MARKS = 0.5  # the correlation with the runs that have the cause, over both sides, from which a feature marks them
NAMED = ["anything is named", "a cause with a share is named"]
METHODS = ["the answer", "JEDI among the candidates", "JEDI alone", "SERENA"]


def score(folder):
    """The true cause, the opening sentences, and each method's correlation with the runs that have the cause."""
    truth = json.loads((folder / "truth.json").read_text(encoding="utf-8"))
    settings = Auto(path=[str(folder / "old.jsonl.gz"), str(folder / "new.jsonl.gz")])
    contrast, comparison = choose_sides(read(settings), settings), Comparison()
    compared = comparison.run(contrast)
    result, table = compared.result, compared.dialogues
    row = {"pair": folder.name, "kind": truth["kind"], "cause": truth["cause"], "said": " ".join(answer(result))}
    row |= dict(zip(NAMED, [bool(result.answer), is_confident(result)], strict=True))
    if truth["kind"] != "cause":
        return row
    features, marked = comparison.extract(contrast), contrast.dialogues["id"].isin(truth["marked"])
    passed = Search(weigh(contrast, features, result.gaps[0].outcome, AGENT), result.gaps[0], 0.05).passed
    columns = [
        table[column_of(result.answer[0].feature)] if result.answer else None,
        first_selected(Jedi(), contrast, features.keep(np.isin(np.arange(len(features)), passed))),
        first_selected(Jedi(), contrast, features),
        first_selected(Serena(), contrast, features),
    ]
    for method, values in zip(METHODS, columns, strict=True):
        row[method] = 0.0 if values is None else abs(np.corrcoef(np.nan_to_num(values), marked)[0, 1])
    return row


def is_confident(result):
    return any(entry.kind == "finding" and not row.giveaway for entry, row in result.named(result.gaps[0]))


def first_selected(selector, contrast, features):
    """The values of the feature that the selector keeps in most folds."""
    selected, _ = Experiment(selector=selector, name="tried").run(contrast, features, 0)
    kept = selected.selection.features if selected else {}
    return features.values([features.names.index(max(kept, key=kept.get))])[:, 0] if kept else None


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
        print(f"{row['pair']}: {scores or row['kind']}\n  true:  {row['cause']}\n  said:  {row['said']}")
    table = pd.DataFrame(rows).reindex(columns=["kind", *NAMED, *METHODS])
    caused = table[table["kind"] == "cause"]
    print("\n| the first feature of | marks the cause in |\n|---|---|")
    for method in METHODS:
        print(f"| {method} | {(caused[method] >= MARKS).sum()} of {len(caused)} |")
    for kind, own in table[table["kind"] != "cause"].groupby("kind"):
        print(f"\n{kind}:", "; ".join(f"{what} in {own[what].sum()} of {len(own)}" for what in NAMED))


if __name__ == "__main__":
    main()
