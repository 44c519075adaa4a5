"""The harness's failures are not the agent's. The inputs in cases/ are simulated."""

import json
from pathlib import Path

import pytest
from helpers import CASES, quick

import dialexp

ENDINGS = CASES / "endings"


def endings(path):
    """A letter per dialogue: finished, crashed or void."""
    corpus = dialexp.load(path)
    void = corpus.details["void"].notna()
    assert corpus.outcomes[void].isna().all(axis=None)
    return "".join(
        "v" if is_void else "c" if crashed else "f"
        for is_void, crashed in zip(void, corpus.dialogues["crashed"], strict=True)
    )


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("promptfoo_not_provider", "ffvv"),
        ("harbor_reward_valid", "ffvvvvcv"),
        ("harbor_step_error/old/../new", "ffffffcccccc"),
        ("harbor_model_name", "ffffc"),
        ("langfuse_judge_traces", "ff"),
        ("langsmith_cancelled", "ffvc"),
        ("retell_endings", "ffvvv"),
        ("vapi_endings", "ffccccvv"),
        ("otel_memory_operation", "f"),
    ],
)
def test_each_makers_endings(name, expected):
    assert endings(ENDINGS / name) == expected


def test_a_trial_without_a_trajectory_counts_for_its_model():
    assert dialexp.load(ENDINGS / "harbor_model_name").dialogues["version"].tolist().count("m2") == 3


@pytest.mark.parametrize(
    ("name", "reason"), [("promptfoo_grader_error", "the grader failed"), ("inspect_invalidated", "invalidated")]
)
def test_void_runs_are_counted_by_their_reason_and_the_data_cannot_tell(name, reason):
    result = quick("dataset=auto", f"dataset.path=[{ENDINGS / name}/old.json,{ENDINGS / name}/new.json]", "gate=0.02")
    gap = result["gaps"][0]
    assert (gap["verdict"], gap["difference"], gap["missing"]["void"]) == ("cannot_tell", 0, {reason: [0, 12]})
    assert f"12 of new ({reason})" in result.to_markdown()
    assert result.tripped


def test_a_retry_replaces_the_log_that_failed():
    gap = quick("dataset=auto", f"dataset.path=[{ENDINGS}/inspect_retry/old,{ENDINGS}/inspect_retry/new]")["gaps"][0]
    assert (gap["dialogues"], gap["verdict"]) == ([30, 30], "no_gap")


def test_an_error_in_inspect_is_the_agents_only_while_it_solves():
    log = json.loads((ENDINGS / "inspect_retry/old/sums_T0.json").read_text("utf-8"))
    errors = [
        ("ValueError('x')", ["init", "solvers"]),
        ("ValueError('x')", ["init", "solvers", "scorers"]),
        ("RuntimeError('no image')", ["init"]),
        ("CancelledError('Cancelled via cancel scope')", ["init", "solvers"]),
        ("RateLimitError('insufficient_quota')", ["init", "solvers"]),
    ]
    log["samples"] = [
        sample
        | {
            "scores": {},
            "error": {"message": said},
            "events": [{"event": "span_begin", "name": name} for name in spans],
        }
        for sample, (said, spans) in zip(log["samples"], errors, strict=False)
    ] + log["samples"][-1:]
    Path("log.json").write_text(json.dumps(log))
    assert endings("log.json") == "cvvvvf"


def test_an_unknown_ending_is_void_only_without_a_score():
    scored, *_, unscored = json.loads((ENDINGS / "retell_endings/calls.json").read_text("utf-8"))
    calls = [call | {"disconnection_reason": "error_of_a_new_kind"} for call in (scored, unscored)]
    Path("calls.json").write_text(json.dumps(calls))
    assert endings("calls.json") == "cv"
