"""The causes that are named on real pairs of runs. benchmarks/real_pairs.py prints the scores of all."""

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
# With words that the first entry's description or quote must hold.
MARKED = {
    "bbh_cut_off": "cut off",
    "bfcl_chinese_args": "not in Latin script",
    "bfcl_needless_tool": "no tool call",
    "bfcl_string_args": "as text",
    "drift_code_fence": "code fence",
    "drift_no_reasoning": "99% shorter",
    "drift_refusal": "subjective",
    "gsm_two_answers": "scored as wrong",
    "intercode_bash_blocked": "blocked",
    "intercode_bash_loops": "repeat a call",
    "ja_ko_wrong_language": "another language",
    "workbench_call_as_text": "written as text",
    "workbench_context_overflow": "neither a reply nor a call",
    "workbench_made_up_address": "example.com",
}


def explained(data, pair):
    contrast = sides(Auto(path=[str(Path(data, "pairs", pair, f"{side}.jsonl.gz")) for side in ("old", "new")]))
    return contrast, explain(contrast, Comparison().extract(contrast), measure(contrast).gaps, AGENT)


@pytest.mark.parametrize("pair", MARKED)
def test_the_first_thing_named_marks_the_runs_with_the_cause(data, pair):
    contrast, found = explained(data, pair)
    marked = contrast.dialogues["id"].isin(json.loads(Path(data, "pairs", pair, "truth.json").read_bytes())["marked"])
    first, (gap,) = found.answer[0], found.gaps
    assert abs(np.corrcoef(np.nan_to_num(found.marked[first.feature].values), marked)[0, 1]) >= 0.5
    assert MARKED[pair] in f"{first.description} {first.quote}"
    assert sum(row.contribution for row in found.findings) + gap.unexplained == pytest.approx(gap.difference)
    assert all(abs(row.contribution) <= abs(row.alternate - row.baseline) + 1e-9 for row in found.findings if row.runs)


@pytest.mark.parametrize("pair", ["gsm_rerun_two_hosts", "mbpp_rerun", "rag_rerun_scored"])
def test_a_rerun_gives_nothing(data, pair):
    assert explained(data, pair)[1].answer == []


@pytest.mark.parametrize("pair", ["crux_finetune", "humaneval_blank", "trivia_wrong_answers"])
def test_no_share_is_claimed_without_a_visible_cause(data, pair):
    assert not any(row.contribution for row in explained(data, pair)[1].findings)
