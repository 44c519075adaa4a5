"""What differs in how the sides were set up. All logs are simulated."""

import numpy as np
import pytest
from agent_runs import compared, record, records, steps
from dialects import write_lines
from helpers import sides

import dialexp
from dialexp.explain.setup import setup_changes
from dialexp.history.setup import setup_by_day
from dialexp.readers import Auto, Chat
from dialexp.report import setup
from dialexp.results.sharing import WithoutExamples

RULES = "You work for a shop. Be brief.\nAlways confirm before you cancel. Never guess an id."
LAX = RULES.replace("Always confirm before you cancel.", "Cancel at once.")


def tool(name, description):
    return {
        "type": "function",
        "function": {"name": name, "description": description, "parameters": {"type": "object"}},
    }


def with_setup(run, prompt=None, **fields):
    return run | fields | {"messages": [{"role": "system", "content": prompt}] * bool(prompt) + run["messages"]}


def set_up(old, new, tasks=30):
    """`old` and `new` give a task's prompt and fields."""
    runs = records(lambda task: {"question": [], "assent": []}, tasks)
    return [with_setup(run, **(old if run["system"] == "old" else new)(run["task_id"])) for run in runs]


def changes(old, new):
    contrast = sides(Chat(path=write_lines("runs.jsonl", set_up(old, new))))
    return [(row.what, row.name, row.kind, row.baseline, row.alternate) for row in setup_changes(contrast)]


def test_the_answer_names_each_difference_in_one_line_and_the_report_has_the_diff():
    old = {"prompt": RULES, "model": "m-1", "temperature": 0, "region": "eu", "began": "2026-03-01T10:00:00"}
    new = {
        "prompt": LAX,
        "model": "m-2",
        "temperature": 0.7,
        "region": "eu",
        "began": "2026-03-02T10:00:00",
        "top_p": 1,
    }
    old["tools"] = [tool("look", "Finds an order."), tool("pay", "Pays."), tool("stop", "Ends the chat.")]
    new["tools"] = [tool("find", "Finds an order."), tool("pay", "Pays by card."), tool("wait", "Waits.")]
    result = compared(set_up(lambda task: old, lambda task: new))
    assert [(row["what"], row["name"], row["kind"]) for row in result["setup"]] == [
        ("prompt", "system prompt", "changed"),
        ("tool", "find", "renamed"),
        ("tool", "pay", "changed"),
        ("tool", "wait", "added"),
        ("tool", "stop", "removed"),
        ("model", "model", "changed"),
        ("setting", "temperature", "changed"),
        ("setting", "top_p", "one_sided"),
    ]
    summary, report = ((result.folder / name).read_text() for name in ("summary.md", "report.html"))
    (line,) = (line for line in summary.splitlines() if "set-up" in line)
    assert all(
        said in line for said in ("the system prompt changed", "model went from m-1 to m-2", "Only new logs top")
    )
    assert '"gone">Always confirm before you cancel. <' in report
    assert '"come">Cancel at once. <' in report
    shared = WithoutExamples()(result.record)
    assert "at once" not in str(shared) + summary
    assert setup.line(shared) == setup.line(result.record)


def test_a_template_is_compared_without_what_it_is_filled_with():
    def filled(rules, start):
        return lambda task: {"prompt": f"{rules} The customer is number {start + task}."}

    assert changes(filled(RULES, 0), filled(RULES, 100)) == []
    assert changes(filled(RULES, 0), filled(LAX, 100)) == [
        ("prompt", "system prompt", "changed", f"{RULES} […]", f"{LAX} […]")
    ]


@pytest.mark.parametrize(
    ("old", "new", "differs"),
    [
        ("You help {} and may refund 500 dollars", "You help {} and may refund 50 dollars", True),
        ("ग्राहक {} है। पहले पुष्टि करें।", "ग्राहक {} है। तुरंत पैसे लौटाएँ।", True),
        ("Be brief. Today is Monday, 2 March 2026.", "Be brief. Today is Tuesday, 10 March 2026.", False),
        ("It is 2026-03-02T10:00:00 for {}.", "It is 2026-04-09T11:30:00 for {}.", False),
    ],
)
def test_a_prompt_differs_by_its_words_and_not_by_its_date(old, new, differs):
    assert bool(changes(*(lambda task, own=own: {"prompt": own.format(f"no{task}")} for own in (old, new)))) == differs


def test_what_varies_within_a_side_is_no_set_up():
    def own(start):
        return lambda task: {
            "tools": [tool(f"tool{start + task}", "Works.")],
            "colour": "ab"[task % 2],
            "cost": start + task,
        }

    assert changes(own(0), own(100)) == []
    assert changes(lambda task: {}, lambda task: {"error": "timeout"} if task < 5 else {}) == []


def test_a_prompt_that_one_side_logs_is_not_called_changed():
    assert changes(lambda task: {}, lambda task: {"prompt": RULES}) == [
        ("prompt", "system prompt", "one_sided", None, RULES)
    ]


def test_the_settings_of_a_traced_request_count():
    def trace(side, number):
        asked = {
            "model": "m",
            "max_tokens": {"old": 900, "new": 90}[side],
            "messages": [{"role": "user", "content": "Hi"}],
        }
        ids = dict.fromkeys(["id", "trace_id"], f"{side}{number}") | {"start_time": "2026-03-01T10:00:00"}
        answer = {"choices": [{"message": {"role": "assistant", "content": "Hello"}}]}
        return ids | {
            "run_type": "llm",
            "inputs": asked,
            "outputs": answer,
            "feedback_stats": {"ok": {"avg": number % 2}},
        }

    paths = [write_lines(f"{side}.jsonl", [trace(side, k) for k in range(6)]) for side in ("old", "new")]
    (row,) = setup_changes(sides(Auto(path=paths)))
    assert setup.phrase(row) == "request.max_tokens went from 900 to 90"


def daily(fields, days=30, each=12):
    rng, runs = np.random.default_rng(0), []
    for day, number in np.ndindex(days, each):
        run = record("live", day * each + number, bool(rng.random() < (0.9 if day < 20 else 0.3)), steps(number))
        runs.append(with_setup(run, **fields(day, rng.random()), time=f"2026-03-{day + 1:02}T10:{number:02}:00"))
    return write_lines("days.jsonl", runs)


def test_a_history_dates_each_change_of_the_set_up(browser):
    def fields(day, lot):
        model = "m-2" if day + lot * 3 > 10 else "m-1"  # rolled out from the ninth day on
        return {"prompt": f"Today is day {day}. {RULES if day < 20 else LAX}", "model": model, "arm": "ab"[lot < 0.5]}

    settings = ["dataset=chat", f"dataset.path={daily(fields)}", "dataset.time=time", "tracking=none", "cv.folds=2"]
    result = dialexp.run(["--config-name", "history", *settings])
    assert [(row["at"], row["name"]) for row in result["setup"]] == [
        ("2026-03-09", "model"),
        ("2026-03-21", "system prompt"),
    ]
    assert "In the set-up, the system prompt changed." in (result.folder / "summary.md").read_text()
    page = browser.new_page()
    page.goto((result.folder / "report.html").as_uri())
    assert page.locator(".timeline .setup").count() == 2
    page.close()


@pytest.mark.parametrize("each", [1, 2, 12])
def test_two_models_side_by_side_are_no_change(each):
    corpus = dialexp.load(daily(lambda day, lot: {"model": "ab"[lot < 0.5]}, each=each), time="time")
    assert setup_by_day(corpus, corpus.dialogues["time"].dt.normalize()) == []
