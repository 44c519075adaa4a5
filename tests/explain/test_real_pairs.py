"""The causes that are named on real pairs of runs. benchmarks/real_pairs.py scores all pairs."""

import json
from pathlib import Path

import numpy as np
import pytest
from helpers import sides

from dialexp.comparison import Comparison
from dialexp.explain.explaining import explain
from dialexp.explain.policy import AGENT
from dialexp.readers import Auto
from dialexp.verdict import measure

pytestmark = pytest.mark.slow
MARKED = [
    "bbh_cut_off", "bfcl_chinese_args", "bfcl_needless_tool", "bfcl_string_args", "drift_code_fence",
    "drift_no_reasoning", "drift_refusal", "intercode_bash_blocked", "intercode_bash_loops", "ja_ko_wrong_language",
    "workbench_context_overflow",
]  # fmt: skip
NOTHING_TO_NAME = ["gsm_rerun_two_hosts", "mbpp_rerun", "rag_rerun_scored", "crux_finetune", "trivia_wrong_answers"]


def explained(folder):
    contrast = sides(Auto(path=[str(folder / "old.jsonl.gz"), str(folder / "new.jsonl.gz")]))
    features = Comparison().extract(contrast)
    return contrast, features, explain(contrast, features, measure(contrast).gaps, AGENT).answer


@pytest.mark.parametrize("pair", MARKED)
def test_the_first_thing_named_marks_the_runs_with_the_cause(data, pair):
    folder = Path(data, "pairs", pair)
    contrast, features, answer = explained(folder)
    marked = contrast.dialogues["id"].isin(json.loads((folder / "truth.json").read_bytes())["marked"])
    values = np.nan_to_num(features.values([features.names.index(answer[0].feature)])[:, 0])
    assert abs(np.corrcoef(values, marked)[0, 1]) >= 0.5


@pytest.mark.parametrize("pair", NOTHING_TO_NAME)
def test_nothing_is_named_without_a_visible_cause(data, pair):
    assert explained(Path(data, "pairs", pair))[2] == []
