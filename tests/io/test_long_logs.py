"""Logs whose transcripts wait on disk, and that are explained on a sample. The limit is lowered to a few hundred."""

import pickle
import re
import secrets
from pathlib import Path

import pandas as pd
import pytest
from chat_logs import chats_with_errors
from dialects import write_lines
from helpers import QUICK, sides

import dialexp
from dialexp.dataset import excerpt
from dialexp.model import shelf
from dialexp.readers import Chat, read

LIMIT = 400


@pytest.fixture
def shorten(monkeypatch):
    monkeypatch.setattr(excerpt, "FEWEST_UNITS", 10)
    return lambda: monkeypatch.setattr(shelf, "MOST_TRANSCRIPTS", LIMIT)


def run(*overrides):
    return dialexp.run([*overrides, "dataset=chat", "dataset.path=chats.jsonl", "tracking=none"])


def test_a_shelved_log_loads_as_any_other(shorten):
    write_lines("chats.jsonl", chats_with_errors(1000))
    plain = dialexp.load("chats.jsonl")
    shorten()
    assert read(Chat(path="chats.jsonl")).shelf
    shelved = dialexp.load("chats.jsonl")
    for table in ("dialogues", "outcomes", "properties", "turns", "calls"):
        pd.testing.assert_frame_equal(getattr(shelved, table), getattr(plain, table))
    assert (shelved.details["prompt"].tolist(), shelved.writes) == (plain.details["prompt"].tolist(), plain.writes)


def test_the_verdict_is_on_all_dialogues_and_the_explanation_on_a_stated_sample(shorten):
    write_lines("chats.jsonl", chats_with_errors(1200, language=lambda number: ["en", "de"][number % 3 == 0]))
    settings = [
        *QUICK[1:],
        "gate=0",
        "dataset.outcome=[success,turns,duration]",
        "dataset.lower_is_better=[turns,duration]",
    ]
    whole = run(*settings)
    shorten()
    result = run(*settings)
    for part in ("segments", "gate", "setup"):
        assert result[part] == whole[part]
    assert result["data"]["alternate"] == whole["data"]["alternate"]
    assert [(gap["difference"], gap["interval"]) for gap in result["gaps"]] == [
        (gap["difference"], gap["interval"]) for gap in whole["gaps"]
    ]
    gap, cause = result["gaps"][0], result["answer"][0]["feature"]
    parts = [row["contribution"] for row in result["findings"] if row["outcome"] == "success"]
    assert (cause, sum(parts) + gap["unexplained"]) == (whole["answer"][0]["feature"], pytest.approx(gap["difference"]))
    summary = (result.folder / "summary.md").read_text()
    assert "all 1,200 dialogues; the explanation is on a sample of 400" in summary
    assert re.search(r"rose from \d+ to \d+ in the sample", summary)
    to_read = re.search(r"Read first the runs of new with it, such as (.*?)\. ", summary)[1].split(", ")
    assert result.dialogues.set_index("id").loc[to_read, cause].eq(1).all()
    assert (len(result.dialogues), result.dialogues[cause].count()) == (1200, LIMIT)
    for transcript in result.sample.transcripts:
        assert transcript["steps"][0]["text"].split()[2] == result.dialogues["id"][transcript["row"]][1:]


def test_a_history_and_one_version_count_every_dialogue(shorten):
    write_lines("chats.jsonl", chats_with_errors(1200))
    shorten()
    history = run("--config-name", "history", "by=time", *QUICK[1:])
    assert (history["data"]["dialogues"], len(history["changes"]), len(history["setup"])) == (1200, 1, 2)
    assert "locked" in history["changes"][0]["causes"][0]
    alone = run("--config-name", "explain")
    assert (alone["outcomes"][0]["dialogues"], alone["data"]["sampled"]) == (1200, LIMIT)
    assert "A sample of 400 runs has" in (alone.folder / "summary.md").read_text()


def test_a_sample_keeps_whole_tasks_and_callers(shorten):
    units = {"task_id": lambda number: number % 300, "user_id": lambda number: f"u{number % 150}"}
    write_lines("chats.jsonl", chats_with_errors(1200, **units))
    shorten()
    part = excerpt.Excerpt.of(sides(Chat(path="chats.jsonl", group="user_id")), 0).contrast.dialogues
    assert (len(part), {*part["task"].value_counts()}, {*part["group"].value_counts()}) == (LIMIT, {4}, {8})


def test_a_small_side_is_not_thinned(shorten):
    write_lines("chats.jsonl", list(chats_with_errors(2000))[:1050])
    shorten()
    part = excerpt.Excerpt.of(sides(Chat(path="chats.jsonl")), 0).contrast
    assert part.dialogues["version"].value_counts().to_dict() == {"old": 350, "new": 50}


def test_a_shelf_holds_no_credential_even_in_a_sweeps_cache(shorten):
    secret, chats = secrets.token_hex(12), list(chats_with_errors(1000))
    chats[900]["messages"][2]["tool_calls"][0]["function"]["arguments"] = f'{{"api_key": "{secret}"}}'
    chats[3]["messages"][4]["content"] = f"I used {secret} for that"
    write_lines("chats.jsonl", chats)
    shorten()
    cached = pickle.loads(pickle.dumps(read(Chat(path="chats.jsonl"))))
    turns, calls, _ = cached.shelf.take([3, 900])
    assert secret not in turns.to_csv() + calls.to_csv()
    assert (turns.to_csv() + calls.to_csv()).count("REDACTED") == 2
    assert [file.name for file in Path().iterdir()] == ["chats.jsonl"]
