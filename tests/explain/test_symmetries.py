"""What must not matter: a copy, which side is first, and the order of rows."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import dialexp
from dialexp.comparison import Comparison
from dialexp.results.records import as_json
from dialexp.selection import Folds, RelativeGrid
from dialexp.selection.experiment import Experiment

UNITS = st.sampled_from([{}, {"task": "task"}, {"group": "caller"}, {"task": "task", "group": "caller"}])


def logs(seed, rows=240):
    rng, new, task = np.random.default_rng(seed), np.arange(rows) >= rows // 2, np.arange(rows) % (rows // 4)
    frame = pd.DataFrame({"system": np.where(new, "new", "old"), "task": task, "caller": rng.integers(40, size=rows)})
    frame["cause"], frame["size"] = rng.normal(1.5 * new), 0.1 * task + 1e6
    frame["language"] = np.where(rng.random(rows) < 0.3 + 0.3 * new, "de", "en")
    frame["request"] = [f"please find me item {number % 7} now" for number in task]
    return frame.assign(success=rng.logistic(size=rows) > 2 * frame["cause"] - 1.5 + task % 2)


def compared(frame, **keys):
    corpus = dialexp.make_corpus(frame.reset_index(drop=True), **keys)
    experiment = Experiment(grid=RelativeGrid(steps=8), folds=Folds(folds=2))
    return as_json(Comparison(experiment=experiment).run(corpus).result)


@settings(max_examples=4)
@given(st.integers(0, 999), UNITS)
@pytest.mark.slow
def test_a_corpus_against_its_copy_has_nothing_to_report(seed, units):
    frame = logs(seed)
    result = compared(
        pd.concat([frame.assign(system="a"), frame.assign(system="b").sample(frac=1, random_state=seed)]), **units
    )
    assert (result["gaps"][0]["difference"], result["gaps"][0]["p"], result["gaps"][0]["same_mix"]) == (0, 1, None)
    assert result["findings"] == result["changed_only"] == []
    assert {row["shift_p"] for row in result["outcome_only"]} == {row["q"] for row in result["segments"]} == {1}


def figures(result, sign=1):
    rows = [*result["gaps"], *result["findings"], *result["segments"], *filter(None, [result["gaps"][0]["same_mix"]])]
    sizes = [sign * row.get("difference", row.get("contribution")) for row in rows]
    return (
        sizes
        + [end for row in rows for end in sorted(sign * np.array(row["interval"]))]
        + [row.get("p", row.get("q")) for row in rows]
    )


@settings(max_examples=3)
@given(st.integers(0, 999), UNITS)
@pytest.mark.slow
def test_swapping_the_sides_flips_the_signs(seed, units):
    forth, back = (compared(logs(seed), baseline=baseline, **units) for baseline in ("old", "new"))
    assert (
        [finding["feature"] for finding in forth["findings"]]
        == [finding["feature"] for finding in back["findings"]]
        != []
    )
    assert figures(forth) == pytest.approx(figures(back, -1), abs=1e-6)


@settings(max_examples=3)
@given(st.integers(0, 999), UNITS)
@pytest.mark.slow
def test_the_order_of_rows_changes_nothing(seed, units):
    ordered, shuffled = (
        compared(frame, **units) for frame in (logs(seed), logs(seed).sample(frac=1, random_state=seed))
    )
    assert figures(ordered) == pytest.approx(figures(shuffled), abs=1e-6)
    assert ordered["selection"]["accuracy"] == pytest.approx(shuffled["selection"]["accuracy"])
    assert ordered["selection"]["features"] == shuffled["selection"]["features"]
