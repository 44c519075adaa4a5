"""Coding agents' runs, SWE-bench's reports, and sessions."""

import json
from pathlib import Path

import exports
import pandas as pd
import pytest
from chat_logs import openai
from dialects import conversations, write_json
from helpers import QUICK

import dialexp
from dialexp import DialexpError

PATCH = "diff --git a/app.py b/app.py\n--- a/app.py\n+++ b/app.py\n-a\n+b\ndiff --git a/t.py b/t.py\nnew file mode 1\n"


def mini_run(folder, task, *, lacks_pytest):
    code, output = (127, "pytest: Befehl nicht gefunden") if lacks_pytest else (0, "Error: handled as expected")
    messages = [
        {"role": "user", "content": f"Fix bug {task}."},
        {"role": "assistant", "content": "I test it.\n```bash\npytest -q\n```"},
        {"role": "user", "content": f"<returncode>{code}</returncode>\n<output>\n{output}</output>"},
    ]
    info = {"exit_status": "Submitted", "submission": PATCH, "model_stats": {"instance_cost": 0.5}}
    Path(folder, task).mkdir(parents=True)
    write_json(f"{folder}/{task}/{task}.traj.json", {"info": info, "messages": messages})


def test_two_folders_and_their_reports_are_one_command(cli):
    tasks = [f"shop__shop-{k}" for k in range(40)]
    for folder, broken in (("old", tasks[:2]), ("new", tasks[:20])):
        for task in tasks:
            mini_run(folder, task, lacks_pytest=task in broken)
        resolved = [task for task in tasks[:-5] if task not in broken]
        write_json(f"{folder}/preds.json", {task: {"model_patch": PATCH} for task in tasks})
        write_json(
            f"{folder}.json", {"submitted_ids": tasks, "resolved_ids": resolved, "infra_failure_ids": tasks[-1:]}
        )
    status, printed, errors = cli(
        "compare", "old", "new", "dataset.join=[old.json,new.json]", *QUICK, "hydra.run.dir=out"
    )
    assert status == 0, errors
    (gap,) = dialexp.Result.load("out")["gaps"]
    assert (gap["outcome"], gap["verdict"], len(gap["tasks"]["lost"]), gap["dialogues"]) == (
        "resolved",
        "worse",
        18,
        [39, 39],
    )
    assert "pytest" in printed
    corpus = dialexp.load("new", join="new.json")
    assert (corpus.calls["failed"].sum(), corpus.calls["result"][0].endswith("[exit code 127]")) == (20, True)
    patch = corpus.properties.filter(like="patch").iloc[0].tolist()
    assert (patch, corpus.turns["system_text"][0]) == (["app.py, t.py", 2, 1, 2], "I test it.")
    with pytest.raises(DialexpError, match="one per path"):
        dialexp.load(["old", "new"], join="new.json")


@pytest.mark.parametrize(
    ("status", "crashed", "has_outcome"),
    [("submitted (exit_cost)", False, True), ("exit_context", True, True), ("exit_environment_error", False, False)],
)
def test_how_a_run_ended(status, crashed, has_outcome):
    steps = [{"action": "ls", "observation": "a", "thought": "Look."}]
    corpus = dialexp.load(
        write_json("a.traj", {"trajectory": steps, "history": [], "info": {"exit_status": status}, "resolved": False})
    )
    assert (corpus.dialogues["crashed"][0], corpus.outcomes.notna().all(axis=None)) == (crashed, has_outcome)


@pytest.mark.parametrize("writer", [exports.claude_code, exports.codex, exports.openhands])
def test_a_session_holds_only_what_was_said(writer):
    dialogues = [dialogue for dialogue in conversations(0) if dialogue["turns"]]
    read, expected = dialexp.load(writer(dialogues, "log")), dialexp.load(openai(dialogues))
    assert read.read_as["format"] == writer.__name__
    assert read.turns["text"].tolist() == expected.turns["text"].tolist()
    columns = ["dialogue", "turn", "tool", "arguments", "result"]
    pd.testing.assert_frame_equal(read.calls[columns], expected.calls[columns])


def test_sessions_are_explained_by_a_measure_of_their_own(cli):
    log = exports.claude_code(conversations(0), "log")
    assert "tool_calls" in cli("explain", log, "tracking=none")[2]
    assert cli("explain", log, "tracking=none", "dataset.outcome=tool_calls")[0] == 0


@pytest.mark.parametrize(
    ("path", "calls", "failed"),
    [
        ("swe_agent/pydicom__pydicom-1458.traj", [12], 4),  # three rejected edits, and a traceback
        ("swe_agent/marshmallow-code__marshmallow-1867.traj", [11], 1),
        ("mini_swe_agent", [18, 17], 0),
        ("openhands/output.jsonl", [3, 21], 0),
        ("openhands/basic.json", [1], 0),
        ("claude_code/tool_call_conversation.jsonl", [1], 0),
        ("claude_code/edge_cases.jsonl", [2, 1], 1),
        ("codex", [1, 3], 0),
    ],
)
def test_the_makers_samples(data, path, calls, failed):
    corpus = dialexp.load(data / "formats" / path)
    assert corpus.read_as["format"] == path.removeprefix("mini_").partition("/")[0]
    assert (corpus.calls.groupby("dialogue").size().tolist(), corpus.calls["failed"].sum()) == (calls, failed)


def test_real_reports_and_samples(data):
    assert dialexp.load(data / "formats/mini_swe_agent").outcomes["resolved"].tolist() == [0, 1]
    for report, tasks, resolved in (("claude*.json", "submitted_ids", 25), ("result.json", "generated", 80)):
        (file,) = (data / "formats/swe_bench").glob(report)
        pd.DataFrame({"instance_id": json.loads(file.read_bytes())[tasks]}).to_csv("runs.csv", index=False)
        assert dialexp.load("runs.csv", join=str(file)).outcomes["resolved"].sum() == resolved
    for format in ("auto", "lm_eval"):
        samples = dialexp.load(next((data / "formats/lm_eval").glob("*.jsonl")), format)
        assert (len(samples.turns), samples.outcomes["exact_match"].sum(), samples.details["expected"][0]) == (
            10,
            0,
            "3",
        )
        assert samples.turns["system_text"][0].startswith("1. The graph")
