"""What each family sees in one changed run among ordinary ones."""

import json

import pandas as pd
import pytest
from agent_runs import call, compared, record, records, reply, steps, user
from dialects import write_lines
from helpers import sides

from dialexp import DialexpError
from dialexp.features import FeatureSet
from dialexp.features.templates import templates_of
from dialexp.readers import Chat

DAY = "2026-05-01"


def contrast_with(change, changed=1, **settings):
    runs = [record("old", task, task % 2, steps(task)) for task in range(16)]
    runs += [record("new", task, task % 2, steps(task) | (change if task < changed else {})) for task in range(16)]
    return sides(Chat(path=write_lines("runs.jsonl", runs), **settings))


def behaviours(contrast, **settings):
    """Of the first run of each side."""
    features = FeatureSet(min_dialogues=1, **settings).extract(contrast)
    chosen = [j for j, feature in enumerate(features.about) if feature.behaviour]
    table = pd.DataFrame(features.values(chosen), columns=[features.names[j] for j in chosen])
    return [set(table.columns[table.iloc[row] == 1]) for row in (0, 16)]


CHANGES = {
    "error:Error: order … is locked by '…'": {"look_up": call("get_order", "Error: order W1000 is locked by 'x y'")},
    "error:KeyError: '…'": {"look_up": call("get_order", "Traceback (most recent call last):\n  f()\nKeyError: 'id'")},
    "result:Nothing on file": {"look_up": call("get_order", "Nothing on file.")},
    "result:this copy is out of date": {"look_up": call("get_order", '{"cache": "this copy is out of date"}')},
    "empty_result:get_order": {"look_up": call("get_order", "[]")},
    "cut_result:get_order": {"look_up": call("get_order", '{"order": "W1000", "sta')},
    "result_without:get_order.state": {"look_up": call("get_order", '{"order": "W1000", "other": 1}')},
    "result_with:get_order.stale": {"look_up": call("get_order", '{"stale": true}')},
    "ungrounded:cancel_order.order": {
        "write": call("cancel_order", order="W100", day=DAY) + call("cancel_order", order="W10001")
    },
    "ungrounded_reply": {"answer": reply("Your ticket is TK48213.")},
    "swapped:order": {"write": call("cancel_order", order="W9999", day=DAY)},
    "without:cancel_order.day": {"write": call("cancel_order", order="W1000")},
    "argument_form:cancel_order.day as text like 9/9/9": {"write": call("cancel_order", order="W1000", day="1/5/2026")},
    "argument:cancel_order.day=today": {"write": call("cancel_order", order="W1000", day="today")},
    "omitted:get_order": {"look_up": []},
    "added:refund": {"answer": call("refund")},
    "fewer_writes": {"write": call("cancel_order", "Error: no", order="W1000", day=DAY)},
    "unsupported_claim": {"write": []},
    "unconfirmed_write": {"assent": user("What would that cost?")},
    "repeated_call": {"look_up": steps(0)["look_up"] * 2},
    "call_as_text": {"answer": reply('get_order(order="W1000")')},
    "code_fence": {"answer": reply("```json\n{}\n```")},
    "json_reply": {"answer": reply('{"done": true}')},
    "tagged_reply": {"answer": reply("<answer>Done</answer>")},
    "cut_off_reply": {"answer": reply("That is done. You will get the money within the")},
    "empty_reply": {"answer": reply("") + user("Hello?")},
    "other_script": {"answer": reply("Ваш заказ отменён.")},
    "value_as_text": {
        "write": call("cancel_order", order="W1000", day=7) + call("cancel_order", order="W1000", day="7")
    },
    "non_latin_argument": {"write": call("cancel_order", order="W1000", day=["明天"])},
    "refusal": {"answer": reply("I can't do that.")},
}


@pytest.mark.parametrize("feature", CHANGES)
@pytest.mark.slow
def test_a_change_shows_in_its_feature(feature):
    ordinary, changed = behaviours(contrast_with(CHANGES[feature]))
    assert feature in changed - ordinary


@pytest.mark.parametrize("text", ["(B). Somewhat optimistic", "2. Cancel the order", "I pick option (C). Not at all"])
def test_a_label_before_a_phrase_is_not_cut_off(text):
    assert "cut_off_reply" not in behaviours(contrast_with({"answer": reply(text)}))[1]


def test_digits_that_are_always_text_and_accents_are_ordinary():
    change = {"write": call("cancel_order", order="01234", day="mañana"), "answer": reply("Già annullato, 5 µg.")}
    assert not behaviours(contrast_with(change))[1] & {"value_as_text", "non_latin_argument", "other_script"}


def stopping_before(role, changed):
    """The first runs of the new side stop before their first message of this role."""
    runs = [record(side, task, task % 2, steps(task)) for side in ("old", "new") for task in range(16)]
    for run in runs[16 : 16 + changed]:
        roles = [message["role"] for message in run["messages"]]
        run["messages"] = run["messages"][: roles.index(role)]
    return behaviours(sides(Chat(path=write_lines("runs.jsonl", runs))))


@pytest.mark.parametrize(("role", "feature"), [("assistant", "no_output"), ("tool", "ends_on_call")])
def test_a_run_that_stops_early_unless_its_side_never_logs_more(role, feature):
    ordinary, stopped = stopping_before(role, changed=3)
    assert (stopped - ordinary) & {"no_output", "ends_on_call"} == {feature}
    assert feature not in stopping_before(role, changed=16)[1]


def test_an_ordinary_run_has_no_fault():
    features = FeatureSet(min_dialogues=1).extract(contrast_with({}))
    faults = [j for j, feature in enumerate(features.about) if feature.fault]
    assert len(faults) >= 10
    assert not features.values(faults).any()


def test_a_list_that_the_logger_printed_is_still_a_list():
    printed = contrast_with({"write": call("cancel_order", order="['W1000']") + call("cancel_order", order=["W1000"])})
    forms = {name for name in behaviours(printed)[1] if name.startswith("argument_form:cancel_order.order")}
    assert forms == {"argument_form:cancel_order.order as a list"}


def test_words_that_one_side_never_uses_make_a_sentence_new():
    contrast = contrast_with({"answer": reply("It has been cancelled. Enjoy a free voucher!")}, changed=3)
    assert behaviours(contrast, families="new_wording") == [set(), {"new_wording:Enjoy a free voucher"}]


def test_messages_that_differ_in_their_particulars_are_one():
    messages = ["No order #W17 for a@b.org", "No order #W2214 for someone@example.com."]
    assert templates_of(pd.Series(messages, dtype="str")).tolist() == ["No order … for …"] * 2


def test_writes_are_guessed_aloud_and_can_be_named():
    guessed = contrast_with({})
    assert guessed.writes == {"cancel_order"}
    assert any("cancel_order" in notice.text and "dataset.writes" in notice.text for notice in guessed.notices)
    assert contrast_with({}, writes=["get_*"]).writes == {"get_order"}
    assert "no_write" not in FeatureSet().extract(contrast_with({}, writes=[])).names
    with pytest.raises(DialexpError, match=r"no tool is called 'cancel_ordr'.*cancel_order"):
        contrast_with({}, writes="cancel_ordr")


def test_families_can_be_chosen_and_the_papers_set_has_none_of_them():
    contrast = contrast_with(CHANGES["code_fence"] | CHANGES["omitted:get_order"])
    assert behaviours(contrast, families=["reply_forms"]) == [set(), {"code_fence"}]
    assert behaviours(contrast, paper_only=True) == [set(), set()]
    with pytest.raises(DialexpError, match=r"no family 'groundng'.*grounding"):
        behaviours(contrast, families="groundng")


def test_a_long_first_field_hides_no_later_message():
    result = json.dumps({"detail": "word " * 70, "error": "timed out"})
    names = compared(records(lambda task: {"look_up": call("get_order", result, order=1)}))["answer"][0]["description"]
    assert "timed out" in names
