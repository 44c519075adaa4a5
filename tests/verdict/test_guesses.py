"""No guess turns a verdict round, or lets a regression pass the gate. The inputs in cases/ are simulated."""

import numpy as np
import pandas as pd
import pytest
from helpers import CASES, QUICK, quick
from hypothesis import given, settings
from hypothesis import strategies as st

import dialexp
from dialexp.dataset.direction import by_name
from dialexp.dataset.order import order_of
from dialexp.verdict import measure


def case(name, files, *overrides):
    paths = ",".join(str(CASES / "verdicts" / name / file) for file in files.split())
    return quick("dataset=auto", f"dataset.path=[{paths}]", *overrides)


def measured(columns, **keys):
    contrast = dialexp.make_corpus(pd.DataFrame(columns), **keys)
    return contrast, measure(contrast).gaps[0]


def sides(size, names=("old", "new")):
    return np.repeat(names, size)


# Direction


@pytest.mark.parametrize(
    ("direction", "names"),
    [
        (1, "success is_resolved task_success pass@1 exact_match f1 score metadata.reward analysis.successEvaluation"),
        (-1, "cost latency_ms error_rate failed total_cost_usd"),
        (
            0,
            "hallucination attack_success toxicity_score not_resolved error_free unsolved cost_score attack.success",
        ),
    ],
)
def test_a_name_gives_a_direction_only_if_all_its_words_agree(direction, names):
    assert {name: by_name(name) for name in names.split()} == dict.fromkeys(names.split(), direction)


def test_an_outcome_of_unknown_direction_rose_and_a_gate_asks():
    result = case("lower_is_better", "old.csv new.csv", "dataset.outcome=hallucination")
    assert result["gaps"][0]["verdict"] == "rose"
    assert not any(f"is {word}:" in result.to_html() for word in ("better", "worse"))
    with pytest.raises(dialexp.DialexpError, match=r"dataset\.lower_is_better=hallucination"):
        case("lower_is_better", "old.csv new.csv", "dataset.outcome=hallucination", "gate=0.02")


@pytest.mark.parametrize(
    ("keys", "tripped"),
    [
        ("outcome=hallucination lower_is_better=hallucination", ["hallucination"]),
        ("outcome=hallucination lower_is_better=[]", []),
        ("outcome=latency", ["latency"]),
        ("outcome=[status,cost] success_labels=[resolved]", ["cost"]),
    ],
)
def test_a_known_direction_is_gated(keys, tripped):
    overrides = [f"dataset.{setting}" for setting in keys.split()]
    assert case("lower_is_better", "old.csv new.csv", "gate=0.02", *overrides).tripped == tripped


def test_pass_and_fail_say_which_is_good_whatever_the_name():
    labels = np.repeat(["PASS", "fail"] * 2, [90, 10, 60, 40])
    assert measured({"system": sides(100), "check": labels}, outcome="check")[1].verdict == "worse"


def test_two_possible_outcomes_that_move_apart_are_asked_about():
    with pytest.raises(dialexp.DialexpError, match=r"dataset\.outcome=success.*dataset\.outcome=resolved"):
        case("outcome_guess", "old.csv new.csv", "gate=0.02")


# Order


@pytest.mark.parametrize(
    "names",
    [
        "old new",
        "control gpt-5",
        "A B",
        "cache_off cache_on",
        "main feature",
        "v9 v10",
        "v2-rc1 v2",
        "1.9 1.10",
        "bot-1.2.3 bot-1.10.0",
        "2026-03-09 2026-11-01",
        "28.11.2025 02.12.2025",
    ],
)
def test_usual_pairs_and_version_numbers_give_the_order(names):
    for listed in (names.split(), names.split()[::-1]):
        assert order_of(listed, pd.Series(listed), None).names == names.split()


@pytest.mark.parametrize(
    "names",
    [
        "alpha zulu",
        "llama-8b llama-70b",
        "gpt-4 gpt-3.5",
        "c41d9e2 3be9a70",
        "1234567 7654321",
        "bert-base bert-large",
        "new newer",
        "0.85 0.9",
        "build-1215 build-0108",
    ],
)
def test_other_names_give_none(names):
    assert order_of(names.split(), pd.Series(names.split()), None) is None


def test_without_an_order_one_is_ahead_and_a_gate_asks():
    frame = pd.read_csv(CASES / "verdicts/baseline_by_alphabet/log.csv").replace({"main": "zebra", "feature": "ant"})
    assert dialexp.compare(frame, "version", overrides=[*QUICK, "gate=0.02"]).tripped == ["success"]
    result = dialexp.compare(frame.drop(columns="started"), "version", overrides=QUICK)
    assert "zebra is ahead of ant in success, with 85.0% against 55.0%" in result.to_markdown()
    assert result["gaps"][0]["verdict"] == "rose"
    with pytest.raises(dialexp.DialexpError, match=r"dataset\.baseline"):
        dialexp.compare(frame.drop(columns="started"), "version", overrides=[*QUICK, "gate=0.02"])


def test_who_happens_to_come_first_in_a_shared_period_is_no_baseline():
    versions = pd.Series(["x", "x", "y"] * 50)
    assert order_of(["x", "y"], versions, pd.Series(pd.date_range("2026-01-01", periods=150, freq="h"))) is None


# Design


@pytest.mark.parametrize(
    ("name", "files", "overrides", "design", "verdict"),
    [
        ("baseline_by_alphabet", "log.csv", [], ("independent", None, None), "worse"),
        ("shared_ids", "old.csv new.csv", [], ("paired", "id", None), "worse"),
        ("shared_ids", "whole.csv died.csv", [], ("paired", "id", None), "cannot_tell"),
        (
            "lmeval_filters",
            "old.jsonl new.jsonl",
            ["dataset.outcome=exact_match"],
            ("paired", "doc_id", None),
            "no_gap",
        ),
        ("repeated_trials", "log.csv", [], ("paired", "question", None), "no_gap"),
        ("users_in_both_arms", "t.csv", [], ("clustered", None, "user_id"), "no_gap"),
        ("versions_in_turn", "log.csv.gz", [], ("independent", None, None), "no_gap"),
        ("mix_gate", "log.csv", [], ("independent", None, None), "no_gap"),
        ("scale_changed", "old.csv new.csv", [], ("paired", "task", None), "cannot_tell"),
        ("sample_ratio", "log.csv", [], ("independent", None, None), "cannot_tell"),
        ("sample_ratio", "log.csv", ["dataset.allocation=0.47"], ("independent", None, None), "better"),
    ],
)
def test_the_design_and_the_verdict_need_no_setting(name, files, overrides, design, verdict):
    result = case(name, files, "gate=0.02", *overrides)
    data = result["data"]
    assert (data["design"], data["read_as"]["task"], data["read_as"]["group"]) == design
    assert (result["gaps"][0]["verdict"], bool(result.tripped)) == (verdict, verdict in ("worse", "cannot_tell"))
    assert ("15 of the 100 values of user\\_id saw both" in result.to_markdown()) == (name == "users_in_both_arms")


@pytest.mark.parametrize("spelt", [str, lambda name: 7 * int(name[1:]) % 151 + 1000 * (name[0] == "n")])
def test_callers_are_clusters_whatever_their_field_is_called(spelt):
    frame = pd.read_csv(CASES / "verdicts/callers/log.csv").rename(columns={"user_id": "kunde"})
    frame["kunde"] = frame["kunde"].map(spelt)
    found, stated, without = (measured(frame, system="version", group=group)[1] for group in (None, "kunde", "none"))
    assert found.p == stated.p > 100 * without.p


def test_exact_copies_count_once_but_trials_that_end_alike_do_not():
    result = case("overlapping_exports", "log.csv", "gate=0.02")
    assert (result["gaps"][0]["dialogues"], result["data"]["skipped"], result.tripped) == (
        [300, 300],
        {"exact copies": 480},
        [],
    )
    trials = pd.read_csv(CASES / "verdicts/repeated_trials/log.csv").drop(columns="trial")
    assert measured(trials, system="version")[1].dialogues == [240, 240]


def test_row_numbers_pair_only_if_another_field_agrees():
    rng = np.random.default_rng(0)
    table = {"system": sides(100), "id": [*range(100)] * 2, "success": rng.random(200) < 0.7}
    assert measured(table)[0].design.kind == "independent"
    assert measured(table | {"success": np.tile(np.arange(100) < 70, 2)})[0].design.kind == "independent"
    assert measured(table | {"length": np.tile(rng.integers(9, size=100), 2)})[0].read_as["task"] == "id"


def test_measurements_and_answers_neither_pair_nor_hide_a_loss():
    rng, broken = np.random.default_rng(0), np.arange(400) >= 370
    answers = [f"wrong {k}" if broken[k] else f"right {k % 200}" for k in range(400)]
    contrast, gap = measured(
        {"system": sides(200), "turns": rng.integers(3, 40, 400), "said": answers, "success": ~broken}
    )
    assert (contrast.read_as["task"], gap.verdict) == (None, "worse")


def test_chats_without_ids_are_paired_by_their_first_message():
    chats = pd.DataFrame(
        {
            "system": system,
            "success": k % 5 > (system == "new"),
            "messages": [{"role": "user", "content": f"What is {k} squared?"}],
        }
        for system in ("old", "new")
        for k in range(40)
    )
    result = dialexp.compare(chats, overrides=QUICK)
    assert (result["data"]["read_as"]["task"], len(result["gaps"][0]["tasks"]["lost"])) == ("first_message", 8)


def test_a_field_with_few_values_is_a_segment_unless_it_may_be_what_changed():
    even = {"system": sides(200), "queue": ["north", "south"] * 200, "success": np.arange(400) % 5 > 0}
    assert list(measured(even)[0].segments) == ["queue"]
    endings = np.repeat(["quick", "slow"] * 2, [180, 20, 100, 100])
    contrast, gap = measured(
        even | {"queue": endings, "success": np.arange(400) % 10 < np.where(endings == "slow", 3, 9)}
    )
    assert (list(contrast.segments), gap.verdict) == ([], "worse")


# When it cannot tell


def test_another_judge_cannot_be_compared_unless_the_user_says_so():
    table = {
        "system": sides(50),
        "judge_model": sides(50, ("small", "large")),
        "success": np.arange(100) % 50 < sides(50, (20, 45)),
    }
    assert measured(table)[1].undecided == "other_judge"
    assert measured(table, comparable=True)[1].verdict == "better"


def test_unequal_sides_that_are_no_experiment_are_compared():
    frame = pd.read_csv(CASES / "verdicts/sample_ratio/log.csv").set_axis(["system", "success"], axis=1)
    assert measured(frame.replace({"control": "old", "treatment": "new"}))[1].verdict == "better"


def test_the_gate_holds_its_error_rate_over_all_outcomes():
    names = [f"m{k}" for k in range(10)]
    contrast, _ = measured(
        pd.read_csv(CASES / "verdicts/many_outcomes/log.csv"), system="version", outcome=names, lower_is_better=[]
    )
    gaps, _, gate = measure(contrast, gate=0)
    (worse,) = (gap.outcome for gap in gaps if gap.verdict == "worse")
    assert (gate.tripped, measure(contrast, gate={worse: 0}).gate.tripped) == ([], [worse])


# Any names

WORDS = st.text("abcdefghijklmnopqrstuvwxyz", min_size=7, max_size=9)
TIMES = pd.date_range("2026-03-02", periods=1000, freq="min")


def regressions():
    """Tables in which `new` is worse than `old`: plainly, in its errors, on shared items, and at the same mix."""
    rows, easy = np.arange(1000), np.repeat([True, False] * 2, [100, 400, 400, 100])
    base = {"system": sides(500), "started": TIMES}
    solved = np.random.default_rng(0).random(500) < 0.7
    yield base | {"success": rows % 20 < sides(500, (17, 11))}, "success"
    yield base | {"error": rows % 20 < sides(500, (1, 5))}, "error"
    yield (
        base | {"task": np.tile([f"t{k}" for k in range(500)], 2), "success": [*solved, *(solved & (rows[:500] > 30))]},
        "success",
    )
    yield (
        base
        | {"language": np.where(easy, "en", "de"), "success": rows % 20 < np.where(easy, 18, 10) - sides(500, (0, 3))},
        "success",
    )


@pytest.mark.parametrize(("columns", "outcome"), list(regressions()))
@given(
    names=st.lists(WORDS, min_size=7, max_size=7, unique=True), renamed=st.lists(st.booleans(), min_size=6, max_size=6)
)
@settings(max_examples=6)
def test_renaming_fields_and_versions_never_lets_a_regression_pass(columns, outcome, names, renamed):
    assert measured(columns, outcome=outcome)[1].verdict == "worse"
    fields = {old: new if chosen else old for old, new, chosen in zip(columns, names, renamed, strict=False)}
    frame = pd.DataFrame(columns).replace({"old": names[5], "new": names[6]}).rename(columns=fields)
    frame = frame.drop(columns=[fields["started"]] * renamed[5])
    contrast, gap = measured(frame, system=fields["system"], outcome=fields[outcome])
    assert gap.verdict in ("worse", "rose", "fell", "cannot_tell")
    try:
        assert measure(contrast, gate=0).gate.tripped
    except dialexp.DialexpError as error:
        assert "The gate needs to know" in str(error)


def test_a_count_of_passed_cases_has_no_direction():
    calls = np.r_[200:220, 600:620]
    assert (
        measured({"system": sides(20), "resolved": (calls * sides(20, (0.8, 0.55))).round()}, outcome="resolved")[
            1
        ].verdict
        == "rose"
    )


def test_rates_of_very_unequal_rows_cannot_tell():
    rates = [0.9, *np.linspace(0.5, 0.7, 11), 0.5, *np.linspace(0.6, 0.8, 11)]
    table = {"system": sides(12), "calls": [5000, *range(20, 31), 4800, *range(31, 42)], "success_rate": rates}
    assert measured(table, outcome="success_rate")[1].undecided == "unequal_rows"


def test_a_few_heavy_users_are_clusters_too():
    users = np.repeat(np.arange(10), 100 // np.arange(1, 11))
    table = {
        "system": sides(len(users)),
        "firm": [f"{side}{user}" for side in "xy" for user in users],
        "success": np.tile(users % 2, 2),
    }
    assert measured(table)[0].read_as["group"] == "firm"


def test_the_time_is_the_field_that_follows_the_log_and_not_a_customers_date():
    rng, started = np.random.default_rng(0), pd.date_range("2026-03-02", periods=200, freq="3h", tz="UTC")
    signed = pd.Timestamp("2025-01-01") + pd.to_timedelta(rng.integers(900, size=200), "D")
    table = {
        "system": sides(100),
        "created_at": signed,
        "zeit": [int(time.timestamp()) for time in started],
        "success": rng.random(200) < 0.7,
    }
    contrast, _ = measured(table)
    assert (contrast.dialogues["time"].tolist(), contrast.by_time) == (started.tolist(), True)


def test_answers_that_are_scored_in_two_ways_say_so_until_one_is_chosen():
    for overrides, count in (([], 1), (["dataset.where={filter: strict-match}"], 0)):
        result = case("lmeval_filters", "old.jsonl new.jsonl", "dataset.outcome=exact_match", *overrides)
        assert sum("once for each filter" in said for said in result["warnings"]) == count
