"""Phrases, endings, shell commands and wrongly scored answers, in simulated runs."""

from collections import Counter

import numpy as np
import pandas as pd
import pytest
from agent_runs import call, record, reply, steps, user
from dialects import write_lines
from helpers import sides

from dialexp.features import FeatureSet
from dialexp.features.phrases import END, START, find_phrases, token_line
from dialexp.readers import Chat


def having(new, old=steps, tasks=10, **fields):
    """For each feature, how many of each side's runs have it. `new` and `old` give a task's steps."""
    runs = [record("old", task, True, old(task)) | fields for task in range(tasks)]
    runs += [record("new", task, False, new(task)) | fields for task in range(tasks)]
    contrast = sides(Chat(path=str(write_lines("runs.jsonl", runs))))
    features = FeatureSet().extract(contrast)
    values = features.values(list(range(len(features)))) > 0
    return {
        name: np.bincount(contrast.side[has], minlength=2).tolist()
        for name, has in zip(features.names, values.T, strict=True)
    }


@pytest.mark.parametrize("sampled_share", [1, 0.5])
def test_the_phrases_are_held_by_the_dialogues_whose_texts_have_them(sampled_share):
    rng, pieces = np.random.default_rng(0), ["a", "B,", "c.d", "7", "x9", "好的", "```"]
    texts = pd.Series([" ".join(rng.choice(pieces, rng.integers(0, 7))) for _ in range(400)], dtype="str")
    owner, sampled = np.arange(400) // 2, np.arange(200) < 200 * sampled_share
    phrases, held = find_phrases(texts, owner, np.arange(200), sampled)
    lines = texts.map(token_line)
    for phrase, column in zip(phrases, held.toarray().T, strict=True):
        assert set(np.flatnonzero(column)) == set(owner[lines.map(phrase.is_in)])
    assert set(Counter(len(phrase.tokens) for phrase in phrases)) == {1, 2, 3, 4}
    assert {START, END, "N", "好", "```"} <= {token for phrase in phrases for token in phrase.tokens}


def test_a_phrase_keeps_an_addresss_domain_but_not_its_person():
    found = having(
        lambda task: (
            steps(task) | {"mail": call("send", to=f"amy.lee{task}@example.com" if task else "bob@example.org")}
        )
    )
    assert any("@example" in name and counts[1] >= 9 for name, counts in found.items())
    assert not any("amy" in name for name in found if name.startswith("argument_"))


def shell(*commands, result="ok"):
    return lambda task: {
        "ask": user("Mend it."),
        "run": [step for text in commands for step in call("bash", result, command=text)],
    }


def test_a_commands_programs_and_exit_code_are_features():
    failing = shell("cd src && X=1 /usr/bin/pytest -k 'a|b' | tail", result="Exit code 2\nno tests")
    found = having(failing, shell("ls"))
    programs = {name for name, counts in found.items() if name.startswith("program:") and counts[1]}
    assert programs == {"program:cd", "program:pytest", "program:tail"}
    assert found["exit_code:2"] == [0, 10]


@pytest.mark.parametrize(
    ("command", "edits"),
    [
        ("sed -i 's/a/b/' x.py", True),
        ("cat > x.py <<EOF\nprint(1)\nEOF", True),
        ("edit 3:4\nx = 1\nend_of_edit", True),
        ("sed -n 1,5p x.py", False),
        ("pytest 2>&1 >/dev/null", False),
        ("python -c 'print(1 > x)'", False),
    ],
)
def test_an_edit_is_told_from_a_command_that_only_looks(command, edits):
    assert having(shell(command), shell("ls"))["no_edit"] == [10, 0 if edits else 10]


def test_runs_that_stop_at_the_same_largest_number_of_steps_reached_a_limit():
    found = having(lambda task: shell(*["ls"] * min(task + 1, 5))(task), lambda task: shell(*["ls"] * (task + 1))(task))
    assert found["step_limit"] == [0, 6]


def test_a_side_that_logs_no_replies_is_not_compared_on_them():
    found = having(
        lambda task: {name: part for name, part in steps(task).items() if name not in ("question", "answer")}
    )
    assert not [name for name in found if name.startswith(("reply_phrase", "shorter_", "no_last_reply", "empty_reply"))]


def test_a_side_that_logs_no_results_has_not_mended_its_errors():
    def failing(task):
        return steps(task) | {"look_up": call("get_order", "Error: timed out")}

    found = having(lambda task: {name: part[:1] for name, part in failing(task).items()}, failing)
    assert not [name for name, counts in found.items() if "error" in name and counts[0] != counts[1]]


def test_a_call_that_was_also_made_is_not_written_as_text():
    def echoed(task):
        parts = steps(task)
        parts["look_up"][0]["content"] = '{"action": "get_order", "action_input": {}}'
        return parts

    assert having(echoed)["call_as_text"] == [0, 0]


@pytest.mark.parametrize(
    ("text", "expected", "is_right"),
    [
        ("It is **$1,200.00**.", "1200", True),
        ("Paris, of course.", "paris", True),
        ("It is 12.5.", "12", False),
        ("It is -12.", "12", False),
        ("First 12 apples. " + "Then we count on and on. " * 8 + "So it is 14.", "12", False),
        ("Then we count on and on. " * 8 + "So it is 12 apples.", "12", True),
    ],
)
def test_a_right_answer_that_was_scored_wrong(text, expected, is_right):
    def answering(task):
        return {"ask": user("How many?"), "answer": reply(text)}

    assert having(answering, answering, expected=expected)["scored_wrong"] == [0, 10 * is_right]
