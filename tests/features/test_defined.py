"""Features that the user defines, on simulated runs."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from agent_runs import call, compared, record, records, reply, steps, user
from dialects import write_lines
from helpers import QUICK, planted, sides

import dialexp
from dialexp import DialexpError
from dialexp.features import FeatureSet
from dialexp.readers import Chat

RUNS = [
    steps(0),
    {
        "ask": user("My ZIP is 10115."),
        "write": call("cancel_order", order="W1"),
        "look": call("get_order"),
        "end": reply("Sorry, SORRY."),
    },
    {
        "ask": user("Hello"),
        "look": call("get_order", "Error: no"),
        "write": call("cancel_trip", "Error: card"),
        "end": reply("sorry"),
    },
    {"ask": user("Hello"), "end": reply("Shall I?"), "yes": user("Yes"), "last": reply("Done")},
]


def values_of(entry):
    runs = [record(version, task, True, parts) for version in ("old", "new") for task, parts in enumerate(RUNS)]
    contrast = sides(Chat(path=write_lines("runs.jsonl", runs)))
    return FeatureSet(define={"mine": entry}).values_of(contrast, ["mine"])["mine"][:4].tolist()


@pytest.mark.parametrize(
    ("entry", "expected"),
    [
        ({"user": r"\b\d{5}\b"}, [0, 1, 0, 0]),
        ({"reply": "sorry"}, [0, 1, 1, 0]),
        ({"reply": "sorry", "count": True}, [0, 2, 1, 0]),
        ({"arguments": '"order": "w1"'}, [0, 1, 0, 0]),
        ({"tool": "cancel*", "failed": True}, [0, 0, 1, 0]),
        ({"tool": "get_order", "result": "card"}, [0, 0, 0, 0]),
        ({"tool": ["get_order", "cancel_trip"], "count": True}, [1, 1, 2, 0]),
        ({"tool": "cancel*", "not_after": {"tool": "get_order"}}, [0, 1, 0, 0]),
        ({"tool": "cancel*", "not_after": {"tool": "get_order", "failed": False}}, [0, 1, 1, 0]),
        ({"tool": "cancel*", "after": {"user": "^yes", "after": {"reply": "shall"}}}, [1, 0, 0, 0]),
        ({"reply": "sorry", "after": {"failed": True}}, [0, 0, 1, 0]),
        ({"tool": "get_order", "after": {"tool": "get_order"}}, [0, 0, 0, 0]),
        ({"reply": ["done", "shall"]}, [1, 0, 0, 1]),
        ({"user": "hello", "tool": "*"}, [0, 0, 1, 0]),
        ({"sql": "select dialogue, count(*) as value from calls group by 1"}, [2, 2, 2, np.nan]),
        ({"sql": "select dialogue, true as value from turns where turn = 1"}, [1, 0, 0, 1]),
        ({"function": lambda corpus: corpus.calls.groupby("dialogue")["failed"].any()}, [0, 0, 1, 0]),
    ],
)
def test_each_kind_of_definition(entry, expected):
    assert values_of(entry) == pytest.approx(expected, nan_ok=True)


@pytest.mark.parametrize(
    ("entry", "said"),
    [
        ({"reply": "(open"}, "mine.reply is no regular expression"),
        ({"reply": "(?<=a)b"}, "look-around"),
        ({"reply": False}, "Put it in quotes"),
        ({"replies": "x"}, "no setting features.define.mine.replies"),
        ({"count": True}, "nothing to look for"),
        ({"tool": "a", "after": "b"}, "must be a condition"),
        ({"sql": "select 1", "reply": "x"}, "reply cannot stand beside sql"),
        ({"sql": "selec 1"}, "mine.sql failed"),
        ({"sql": "select 1; copy calls to 'x.csv'"}, "must be one SELECT"),
        ({"ask": "Is it rude?"}, "needs a language model"),
    ],
)
def test_a_bad_definition_stops_before_any_log_is_read(entry, said):
    with pytest.raises(DialexpError, match=said):
        FeatureSet(define={"mine": entry})


@pytest.mark.parametrize(
    ("query", "said"),
    [
        ("select dialogue, value from 'secret.csv'", "mine.sql failed"),
        ("select 0 as dialogue, length(content) as value from read_text('secret.csv')", "disabled"),
        ("select dialogue, step as value from calls", "at most one row"),
        ("select dialogue, tool from calls", "must give dialogue and value"),
        ("select dialogue, success as value from dialogues", "mine.sql failed"),
    ],
)
def test_a_query_reads_no_file_and_no_outcome(query, said):
    Path("secret.csv").write_text("dialogue,value\n0,1\n")
    with pytest.raises(DialexpError, match=said):
        values_of({"sql": query})


def refusing(task):
    return {"write": [], "answer": reply(f"The notes do not {'contain' if task % 2 else 'provide'} that.")}


@pytest.mark.slow
def test_a_file_of_definitions_reaches_every_output(cli):
    Path("mine/features").mkdir(parents=True)
    Path("mine/my_functions.py").write_text(
        "def long(corpus, least):\n    return corpus.own_measures()['turns'] >= least\n"
    )
    define = {
        "lacks": {"reply": "do not (contain|provide)"},
        "never": {"user": "zebra"},
        "long": {"_target_": "my_functions.long", "least": 2},
    }
    Path("mine/features/support.yaml").write_text(json.dumps({"defaults": ["all", "_self_"], "define": define}))
    settings = ["dataset=chat", f"dataset.path={write_lines('runs.jsonl', records(refusing))}", "hydra.run.dir=out"]
    own = ["--config-dir", "mine", "features=support", "+features.define.asks.reply=(shall|may) I, or\\?|\\?$"]
    status, printed, _ = cli(*settings, *QUICK, *own)
    result = dialexp.Result.load("out")
    assert (status, result["answer"][0]["feature"]) == (0, "lacks")
    means = {row["feature"]: [row["baseline"], row["alternate"]] for row in result["defined"]}
    assert means == {"lacks": [0, pytest.approx(1 / 3)], "never": [0, 0], "long": [1, 1], "asks": [1, 1]}
    assert result["warnings"] == ["features.define.never matches nothing in these logs."]
    assert "lacks" in result["selection"]["features"]
    assert len(result.find(has="lacks")) == result.dialogues["lacks"].sum() == 30
    assert all("never" in text for text in (printed, result.to_markdown(), result.to_html()))
    number = [feature["name"] for feature in result.sample.features].index("lacks")
    steps_shown = [step for shown in result.sample.transcripts for step in shown["steps"]]
    marked = [step["text"] for step in steps_shown if [number, None] in step["marks"]]
    assert len(marked) == 30
    assert all(text.startswith("The notes") for text in marked)


def test_a_defined_feature_is_not_drowned_among_many():
    frame = planted(rows=300).pipe(lambda own: own[["system", "success"]].assign(hint=0.0))
    rng = np.random.default_rng(0)
    frame["hint"] = 0.25 * (frame["system"] != frame["system"].iloc[0]) - 0.45 * frame["success"] + rng.normal(size=300)
    shifted = rng.normal(size=(300, 300)) + (frame["system"] != frame["system"].iloc[0]).to_numpy()[:, None]
    frame = pd.concat([frame, pd.DataFrame(shifted).add_prefix("other")], axis=1)
    define = "+features.define.mine.sql=select dialogue, hint as value from dialogues"
    (row,) = dialexp.compare(frame, overrides=[*QUICK, "cv.folds=2", define])["defined"]
    assert row["q"] == pytest.approx(2 * max(row["shift_p"], row["tie_p"]))


def test_a_log_without_scores_is_compared_on_a_behaviour_which_a_gate_can_watch():
    def failing(task):
        return refusing(task) | {"look_up": call("get_order", "Error: index is empty")}

    runs = [{key: value for key, value in run.items() if key != "success"} for run in records(failing)]
    define = "+features.define.lacks.reply=do not (contain|provide)"
    result = compared(runs, define, "dataset.outcome=lacks", "dataset.lower_is_better=lacks", "gate=0")
    assert (result["gaps"][0]["verdict"], result.tripped) == ("worse", ["lacks"])
    assert result["answer"][0]["feature"] == "error:Error: index is empty"
    said = [name for row in result["findings"] for name in [row["feature"], *row["related"]]]
    assert not [name for name in said if name.startswith(("lacks", "reply_", "sentence", "system_word"))]


@pytest.mark.parametrize(("outcome", "gap"), [("turns", 1), ("tool_calls", 1)])
def test_a_dialogues_own_measures_are_outcomes(outcome, gap):
    def retrying(task):
        retries = [*call("ping", "Error: busy"), *reply("Again?"), *user("Go on")] * 3
        return {"request": steps(task)["request"] + retries}

    result = compared(records(retrying), f"dataset.outcome={outcome}")
    assert (result["gaps"][0]["verdict"], result["gaps"][0]["difference"]) == ("rose", pytest.approx(gap))
    assert result["answer"][0]["feature"] == "error:Error: busy"


def test_the_papers_features_keep_an_included_field():
    runs = [run | {"meta": {"retries": k % 3 + (k >= 90)}} for k, run in enumerate(records(refusing))]
    result = compared(runs, "features=paper", "dataset.include=[meta.retries]")
    assert [row["feature"] for row in result["answer"]] == ["meta.retries"]


@pytest.mark.slow
def test_a_history_tells_when_a_defined_behaviour_began():
    days = pd.date_range("2026-03-01", periods=20).repeat(20)
    runs = [
        record("one", k, k % 3 > 0, {"ask": user("Hi"), "end": reply(f"w{k} {'oops' if day.day > 12 else 'fine'}")})
        | {"time": str(day), "task_id": None}
        for k, day in enumerate(days)
    ]
    log = ["dataset=auto", f"dataset.path={write_lines('runs.jsonl', runs)}", "dataset.time=time"]
    result = dialexp.run(["--config-name", "history", *log, "tracking=none", "+features.define.oops.reply=oops"])
    assert [(row["feature"], row["at"]) for row in result["behaviour"]] == [("oops", "2026-03-13")]


def test_what_was_said_before_a_call_counts_as_before_it():
    announced = {"ask": user("Hi"), "say": reply("Let me check."), "look": call("get_order"), "end": reply("Found it.")}
    contrast = sides(
        Chat(path=write_lines("runs.jsonl", [record(v, k, True, announced) for v in ("old", "new") for k in range(3)]))
    )
    define = {
        "announced": {"tool": "get_order", "after": {"reply": "let me"}},
        "late": {"reply": "let me", "after": {"tool": "get_order"}},
        "told": {"reply": "found", "after": {"tool": "get_order"}},
        "mistyped": {"tool": "get_order", "not_after": {"tool": "get_ordr"}},
    }
    features = FeatureSet(define=define)
    assert [values.mean() for values in features.values_of(contrast, list(define)).values()] == [1, 0, 1, 1]
    assert features.doubts(contrast)[-1].text.endswith("mistyped: nothing in these logs is a call of get_ordr.")


def test_a_series_by_id_is_refused():
    with pytest.raises(DialexpError, match="index must be the dialogues' numbers"):
        values_of({"function": lambda corpus: corpus.dialogues.set_index("id")["crashed"]})


def test_a_crash_has_no_behaviour_and_fails_the_gate():
    runs = records(refusing)
    runs[120:] = [run | {"messages": [], "error": "Timed out"} for run in runs[120:]]
    result = compared(
        runs, "+features.define.done.reply=cancelled", "dataset.outcome=done", "dataset.lower_is_better=[]", "gate=0.9"
    )
    assert result["gaps"][0]["alternate"] == result["defined"][0]["alternate"] == pytest.approx(2 / 3)
    assert result.tripped == ["done"]
