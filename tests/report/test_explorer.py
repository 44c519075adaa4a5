"""explore.html in a browser, and the same lists and transcripts in Python."""

import json
import re
from pathlib import Path

import pandas as pd
import pytest
from agent_runs import call, compared, record, records, reply, steps, user
from helpers import planted, quick

import dialexp
from dialexp.explain import sampling

HOSTILE = "</script><img src=x onerror=alert(1)> <!-- =1+1"
LONG = "row " * 400 + "needle"


def regression(task):
    """Of the tasks that are hit, half meet an error and give up, and half cancel the wrong order."""
    if task % 2:
        failing = call("get_order", f"Error: the order is locked {HOSTILE}", order=f"W{1000 + task}")
        return {"look_up": reply("Let me look.") + failing, "write": []}
    return {"write": call("cancel_order", LONG, day="2026-05-01", order="W9999")}


@pytest.fixture(scope="module")
def result(tmp_path_factory):
    runs = [run | {"language": ["en", "de"][run["task_id"] % 4 == 0]} for run in records(regression)]
    runs[-1] |= {"messages": [], "success": False}
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(tmp_path_factory.mktemp("explored"))
        return compared(runs)


@pytest.fixture
def page(browser):
    page, errors = browser.new_page(viewport={"width": 1400, "height": 900}), []
    page.on("pageerror", lambda error: errors.append(error))
    yield page
    page.close()
    assert not errors


def explore(page, result, narrowed=""):
    page.goto("about:blank")
    page.goto(f"{(result.folder / 'explore.html').as_uri()}#{narrowed}")


def test_each_count_in_the_report_leads_to_a_list_of_that_length(result, page):
    page.goto((result.folder / "report.html").as_uri())
    links = page.locator("a.list:not([href*='task='])").evaluate_all(
        "links => links.map(link => [link.textContent, link.href])"
    )
    counts = [(count[1], text, link) for text, link in links if (count := re.match(r"(\d+) ", text))]
    for key in ("side", "tasks", "account", "segment", "has", "lacks", "crash"):
        assert any(f"&{key}=" in link for *_, link in counts), key
    for count, text, link in counts:
        explore(page, result, link.partition("#")[2])
        dialogues, tasks = re.match(r"(\d+) dialogues?(?: of (\d+))?", page.inner_text("#count")).groups("0")
        assert count == (tasks if re.search("&(tasks|account)=", link) else dialogues), text


def test_filters_combine_as_in_python(result, page):
    explore(page, result)
    for title, value in {"Version": "alternate", "Task": "lost", "Segment": "language=de", "Outcome": "bad"}.items():
        page.get_by_label(title, exact=True).select_option(value)
    page.get_by_label("Text").fill("NEEDLE")
    found = result.find(side="new", tasks="lost", segment="language=de", outcome="bad", text="NEEDLE")
    assert found["task"].tolist() == [task for task in result["gaps"][0]["tasks"]["lost"] if int(task) % 12 == 0]
    assert page.locator(".entry b").all_inner_texts() == [f"Task {task}" for task in found["task"]]
    assert "needle" in page.locator("mark").all_inner_texts()  # although it stands at the end of a long result
    page.reload()
    assert page.locator(".entry").count() == len(found) > 0
    page.get_by_text("Show all", exact=True).click()
    assert page.inner_text("#count") == "180 dialogues of 90 tasks."


def test_a_task_is_shown_side_by_side_with_what_differs(result, page):
    explore(page, result, "open=alternate:new-6")
    assert page.inner_text(".flag") == "Main difference: the calls of cancel_order differ in order"
    assert [text.split() for text in page.locator(".differs").all_inner_texts()] == [
        ["order", "W1006"],
        ["order", "W9999"],
    ]
    assert "needle" not in page.inner_text("#reading")
    page.get_by_text(f"Show all {len(LONG):,} characters").click()
    assert LONG in page.inner_text("#reading")


def test_evidence_is_marked_and_text_stays_text(result, page):
    requests = []
    page.on("request", lambda request: requests.append(request.url))
    explore(page, result, "open=alternate:new-3")
    assert page.inner_text(".flag") == "Main difference: new lacks a write that old makes: cancel_order"
    assert HOSTILE in page.inner_text(".step.marked .failed")
    assert (page.locator("img").count(), len(requests)) == (0, 1)
    calls = [row.locator(".cell").all_inner_texts() for row in page.locator(".pair:has(.call)").all()]
    assert [["cancel_order" in cell for cell in row] for row in calls] == [[False, False], [True, False]]


def test_it_works_by_keyboard_and_on_a_phone(result, page):
    explore(page, result, "side=alternate")
    page.get_by_label("Text").focus()
    for key in ("Tab", "Tab", "ArrowDown", "ArrowDown"):
        page.keyboard.press(key)
    assert page.inner_text("h2") == "Task 2"
    page.set_viewport_size({"width": 390, "height": 800})
    explore(page, result, "side=alternate")
    assert page.locator("#reading").is_hidden()
    page.locator(".entry").nth(3).press("Enter")
    assert page.locator("#list").is_hidden()
    assert page.locator(".first").is_visible()
    assert page.evaluate("document.documentElement.scrollWidth") <= 390
    page.keyboard.press("Escape")
    assert page.locator(".entry:focus b").inner_text() == "Task 3"


def test_keys_work_inside_a_transcript(result, page):
    page.set_viewport_size({"width": 1000, "height": 400})
    explore(page, result, "task=6")
    page.locator(".entry[aria-current]").press("ArrowRight")
    page.evaluate("window.cancelled = []; addEventListener('keydown', event => cancelled.push(event.defaultPrevented))")
    for key in ("Control+c", "Control+f", "PageDown"):
        page.keyboard.press(key)
    page.locator("#reading").evaluate("pane => pane.scrollTop || new Promise(done => pane.onscroll = done)")
    page.keyboard.press("Tab")
    assert page.locator("#reading :focus").count() == 1
    assert set(page.evaluate("cancelled")) == {False}


def test_back_undoes_one_step_and_a_phone_opens_a_dialogue_at_its_top(result, page):
    page.set_viewport_size({"width": 390, "height": 700})
    explore(page, result)
    page.get_by_label("Task", exact=True).select_option("lost")
    lost = page.inner_text("#count")
    page.locator(".entry").nth(20).click()
    title = page.inner_text("h2")
    assert page.evaluate("scrollY") == 0
    page.go_back()
    assert (page.locator(".entry:focus b").inner_text(), page.inner_text("#count")) == (title, lost)
    page.go_back()
    page.get_by_text("180 dialogues of 90 tasks.").wait_for()
    assert page.locator(".entry").count() == 90


@pytest.mark.parametrize(
    "link", ["task=900", "open=baseline:none", "has=nothing", "colour=red", "of=cost", "constructor=1"]
)
def test_a_link_to_something_unknown_says_so(result, page, link):
    explore(page, result, link)
    assert link.partition("=")[2] in page.inner_text("#unknown")


def test_a_task_is_found_by_its_name_and_from_the_report(result, page):
    explore(page, result)
    page.get_by_label("Text").fill("task 7")
    assert page.inner_text("h2") == "Task 7"
    assert result.find(text="Task 7")["task"].iloc[0] == "7"
    for place in (".answer", ".chip"):
        page.goto((result.folder / "report.html").as_uri())
        link = page.locator(f"{place} a").first
        task = link.text_content()
        page.goto(link.evaluate("link => link.href"))
        assert (page.inner_text("h2"), page.inner_text("#unknown")) == (f"Task {task}", "")


def test_with_several_runs_a_link_restores_both_and_equal_arguments_are_alike(page):
    def run(version, task, trial):
        is_lost = version == "new" and task < 4 and trial > 0
        thought = call("think", thought=f"{version} thinks") + call(
            "get_order", items={"old": ["1"], "new": "['1']"}[version], sum=21.0 if version == "new" else 21
        )
        changed = {"look_up": thought, "answer": reply("It\u2019s done.")} | ({"write": []} if is_lost else {})
        return record(version, task, not is_lost, steps(task) | changed) | {"id": f"{version}-{task}-{trial}"}

    result = compared(
        [run(version, task, trial) for version in ("old", "new") for task in range(12) for trial in range(3)]
    )
    page.set_viewport_size({"width": 1000, "height": 400})
    explore(page, result, "task=1")
    assert page.locator(".entry").count() == 12
    assert "lacks a write" in page.inner_text(".lead")
    assert all(text.startswith("thought") for text in page.locator(".differs").all_inner_texts())
    page.get_by_label("Run of old").select_option("baseline:old-1-2")
    page.get_by_label("Run of new").select_option("alternate:new-1-0")
    page.reload()
    assert [menu.input_value() for menu in page.locator(".heading select").all()] == [
        "baseline:old-1-2",
        "alternate:new-1-0",
    ]
    page.get_by_label("Text").fill("it's done")
    assert 0 < page.locator("mark").first.bounding_box()["y"] < 400
    assert len(result.find(text="it's done")) == 72


def test_ids_that_differ_in_their_last_digit_differ(page):
    def order(number):
        return {"write": call("cancel_order", order=number)}

    runs = records(lambda task: order(2**60 + 1), tasks=12)
    runs[0]["messages"] = [*runs[12]["messages"][:-3], *order(2**60)["write"], *reply("It has been cancelled.")]
    explore(page, compared(runs), "open=baseline:old-0")
    assert [text.split()[1] for text in page.locator(".differs").all_inner_texts()] == [str(2**60), str(2**60 + 1)]


def test_a_notebook_shows_a_dialogue_or_a_task(result, page):
    said = repr(result.show("new-3")).splitlines()
    assert said[1:3] == ["  user: Please cancel order W1003.", "  system: Let me look."]
    assert said[3].startswith('  call: get_order {"order": "W1003"} → failed: Error')
    page.set_content(result.show(task=6)._repr_html_())
    assert "differ in order" in page.frame_locator("iframe").locator(".flag").inner_text()
    assert "explore.html" not in result._repr_html_()


def test_a_loaded_result_gives_the_same(result):
    loaded = dialexp.Result.load(result.folder)
    pd.testing.assert_frame_equal(loaded.dialogues, result.dialogues)
    for entry in result["answer"]:
        assert len(loaded.find(has=entry["feature"])) == len(result.find(has=entry["feature"])) > 0
    assert repr(loaded.show(task="3")) == repr(result.show(task="3"))


@pytest.mark.parametrize(
    ("ask", "said"),
    [
        (lambda result: result.find(task="lost"), "Did you mean tasks"),
        (lambda result: result.find(tasks="lots"), "Did you mean lost"),
        (lambda result: result.find(of="cost"), "no outcome 'cost'"),
        (lambda result: result.show("new-333"), "No dialogue has the id"),
        (lambda result: result.show(), "id or a task"),
    ],
)
def test_a_mistaken_request_names_the_choices(result, ask, said):
    with pytest.raises(dialexp.DialexpError, match=said):
        ask(result)


def test_a_findings_examples_are_one_task(result):
    for statement in [*result["findings"], *result["faults"]]:
        old, new = statement["transcripts"]
        assert (old["side"], new["side"], old["task"]) == ("baseline", "alternate", new["task"])
        assert (new["value"] > old["value"]) == statement["rose"]


@pytest.mark.parametrize(("limit", "size"), [("MOST_DIALOGUES", 100), ("MOST_BYTES", 130_000)])
@pytest.mark.slow
def test_a_large_log_is_sampled_with_its_lost_tasks_first(monkeypatch, page, limit, size):
    monkeypatch.setattr(sampling, limit, size)
    result = compared(records(regression))
    sample, table = result.sample, pd.read_csv(result.folder / "dialogues.csv")
    assert len(sample.rows) < len(table) == 180
    assert len(sample.rows if limit == "MOST_DIALOGUES" else json.dumps(sample.transcripts, separators=",:")) <= size
    assert set(result.find(tasks="lost").index) <= set(sample.rows)
    left_out = table.drop(sample.rows).iloc[0]
    explore(page, result, f"open={left_out['side']}:{left_out['id']}")
    assert f"holds {len(sample.rows)} of 180" in page.inner_text("header")
    assert "This sample does not hold" in page.inner_text("#unknown")
    with pytest.warns(UserWarning, match="only those were searched"):
        result.find(text="cancel")
    with pytest.raises(dialexp.DialexpError, match="not among the"):
        result.show(table.drop(sample.rows)["id"].iloc[0])


def test_without_transcripts_there_is_only_the_list(page):
    result = compared(records(lambda task: {"request": user("My secret"), "write": []}), "report.transcripts=false")
    assert not re.search("secret|W10", (result.folder / "explore.html").read_text())
    explore(page, result, "tasks=lost")
    assert page.locator(".entry").count() == len(result["gaps"][0]["tasks"]["lost"])
    assert "report.transcripts is false" in page.inner_text("#reading")


def test_a_table_with_two_outcomes_and_a_column_named_side(page):
    frame = planted().rename(columns={"cause": "side"}).assign(cost=lambda frame: 5 + frame["loud"])
    frame.to_csv("calls.csv", index=False)
    result = quick("dataset=table", "dataset.path=calls.csv", "dataset.outcome=[success,cost]")
    assert len(result.find(has="side")) == (frame["side"] > frame["side"].median()).sum()
    explore(page, result, "of=cost&outcome=good")
    assert page.inner_text("#count") == f"{(frame['cost'] > frame['cost'].median()).sum()} dialogues."


def test_a_released_result_says_that_it_holds_no_dialogues():
    with pytest.raises(dialexp.DialexpError, match="run the comparison again"):
        dialexp.Result.load(Path(__file__).parents[1] / "release/74a5e04/comparison").find()
