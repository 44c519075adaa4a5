"""`dialexp compare` and `dialexp describe`."""

import json
import shlex
import shutil
from pathlib import Path

import pandas as pd
import pytest
from helpers import CASES, EXAMPLES, QUICK, planted, quick, write

import dialexp

PAIR = EXAMPLES / "old.jsonl", EXAMPLES / "new.jsonl"


def command_in(printed):
    return shlex.split(next(line for line in printed.splitlines() if line.startswith("Command: ")))[1:]


def stored(folder):
    return dialexp.Result.load(folder)


@pytest.mark.slow
def test_compare_says_what_it_took_and_its_full_command_gives_the_same(cli):
    status, printed, _ = cli("compare", *PAIR, *QUICK, "hydra.run.dir=first")
    assert status == 0
    assert all(
        said in printed for said in ("as chat", "solved as the outcome", "task as the task", "old as the baseline")
    )
    assert cli(*command_in(printed)[3:], "hydra.run.dir=second")[0] == 0
    assert "dataset=chat" in stored("second")["run"]["command"]
    assert all(stored("first")[key] == stored("second")[key] for key in ("data", "gaps", "findings"))
    assert stored("first")["data"]["signature"].startswith("format:chat|system:path|outcome:solved|task:task|")


@pytest.mark.parametrize("names", [("1.10", "1.1"), ("a,b (1)", "x=[1]"), ("null", "é $HOME it's")])
@pytest.mark.slow
def test_paths_are_taken_as_typed(cli, names):
    for name, file in zip(names, PAIR, strict=True):
        Path(name).mkdir()
        shutil.copy(file, name)
    status, _, errors = cli("compare", *names, *QUICK, "hydra.run.dir=out")
    assert status == 0, errors
    assert tuple(stored("out")["data"][role]["name"] for role in ("baseline", "alternate")) == names


@pytest.mark.slow
def test_names_in_overrides_are_taken_as_typed():
    frame = planted()
    frame["system"] = frame["system"].map({"old": "1.10", "new": "1.1"})
    for name, part in frame.groupby("system"):
        write(f"{name}/calls.csv", part.drop(columns="system").to_csv(index=False))
    frame.to_csv("calls.csv", index=False)
    for settings in (
        ["dataset.path=[1.10,1.1]"],
        ["dataset.path=calls.csv", "dataset.baseline=1.10", "dataset.alternate=1.1"],
    ):
        assert quick("dataset=table", *settings)["data"]["baseline"]["name"] == "1.10"


@pytest.mark.parametrize(
    ("columns", "said"),
    [
        ({"success": "solved", "luck": "score"}, ["dataset.outcome=solved", "dataset.outcome=score"]),
        ({"system": "variant", "other": "model"}, ["dataset.system=variant (old, new)", "dataset.system=model"]),
        ({"success": "thumbs"}, ["Add dataset.outcome", "thumbs"]),
    ],
)
@pytest.mark.slow
def test_where_it_is_ambiguous_it_lists_the_candidates(cli, columns, said):
    planted().assign(other=["a", "b"] * 300).rename(columns=columns).to_csv("calls.csv", index=False)
    status, _, errors = cli("compare", "calls.csv", *QUICK)
    assert status == 1
    assert all(part in errors for part in said), errors


@pytest.mark.slow
def test_describe_shows_the_fields_and_a_command_that_runs(cli):
    printed = cli("describe", EXAMPLES / "calls.csv")[1]
    assert all(said in printed for said in ("Format: turns (simulated)", "dialogues", "success", "old"))
    assert cli(*command_in(printed)[1:], *QUICK)[0] == 0
    assert command_in(cli("describe", PAIR[0])[1])[3:] == ["NEW", "dataset.outcome=solved", "dataset.task=task"]


@pytest.mark.parametrize(
    ("reader", "path", "said"),
    [
        ("chat", CASES / "logs/otel_cut_messages", "dataset=otel"),
        ("otel", PAIR[0], "dataset=chat"),
        ("langfuse", CASES / "inspect.eval", "dataset=inspect"),
        ("chat", EXAMPLES / "calls.csv", "dataset=turns"),
        ("table", EXAMPLES / "calls.csv", "dataset=turns"),
        ("table", CASES / "logs/nested_results", "dataset.records to one of: results.prompts, results.results"),
    ],
)
@pytest.mark.slow
def test_the_wrong_reader_names_the_right_one(cli, reader, path, said):
    assert said in cli(f"dataset={reader}", f"dataset.path={path}", *QUICK)[2]


def test_a_table_does_not_lose_messages_in_silence():
    result = quick("dataset=table", f"dataset.path=[{PAIR[0]},{PAIR[1]}]", "dataset.outcome=solved")
    assert any("dataset=chat" in said for said in result["warnings"])


@pytest.mark.parametrize("form", ["lists", "text", "parquet"])
@pytest.mark.slow
def test_a_frame_with_messages_is_read_as_chats(form):
    frame = pd.concat([pd.read_json(file, lines=True).assign(system=file.stem) for file in PAIR], ignore_index=True)
    expected = quick("dataset=auto", f"dataset.path=[{PAIR[0]},{PAIR[1]}]")
    if form == "text":
        frame["messages"] = frame["messages"].map(json.dumps)
    if form == "parquet":
        frame.to_parquet("runs.parquet")
        frame = pd.read_parquet("runs.parquet")
        assert len(dialexp.load("runs.parquet").calls) == 219
    result = dialexp.compare(frame, outcome="solved", overrides=["dataset.task=task", "significance=none"])
    assert (result["answer"], result["data"]["simulated"]) == (expected["answer"], True)


def test_an_option_of_the_users_wins_over_a_later_built_in_one():
    Path("mine").mkdir()
    write("mine/dataset/inspect.yaml", "defaults: [setC, _self_]", "size: 40")
    result = quick("--config-dir", "mine", "dataset=inspect")
    assert result["data"]["baseline"]["dialogues"] == 20
    assert any("your dataset/inspect.yaml" in said for said in result["notes"])


@pytest.mark.parametrize(("name", "content"), [("a.csv", ""), ("a.csv", "system,success\n"), ("a.json", "[]")])
@pytest.mark.parametrize("command", [["describe", "{}"], ["compare", "{}"], ["dataset=table", "dataset.path={}"]])
@pytest.mark.slow
def test_a_log_without_records_is_called_empty(cli, name, content, command):
    Path(name).write_text(content)
    status, _, errors = cli(*(word.format(name) for word in command), *["tracking=none"] * (command[0] != "describe"))
    assert status == 1
    assert f"{name}: it is empty" in errors
