import csv
import json
from pathlib import Path

import pytest
from helpers import planted, quick
from markdown_it import MarkdownIt

import dialexp
from dialexp.report import terminal
from dialexp.report.files import write_files

HOSTILE = '=1+1;@x [red]<script>alert(1)</script> \x1b[2J [a](http://b.example) |"'


@pytest.fixture
def hostile():
    frame = planted().rename(columns={"cause": HOSTILE})
    frame["system"] = frame["system"].replace("new", f"{HOSTILE} new")
    frame["comment"] = f"well this is {HOSTILE}"
    result = dialexp.compare(frame, overrides=["significance=paper"])
    result.folder = Path.cwd()
    write_files(result)
    return result


def test_the_report_needs_no_network_and_fits_a_phone(browser):
    result, page, requests = quick("significance=paper"), browser.new_page(viewport={"width": 420, "height": 800}), []
    page.on("request", lambda request: requests.append(request.url))
    page.goto((result.folder / "report.html").as_uri())
    assert len(requests) == 1
    assert page.evaluate("document.documentElement.scrollWidth") <= 420
    assert page.locator(".answer").inner_text().startswith("The alternate is worse: success fell by")
    assert page.locator(".turn.marked").count()
    headings = " ".join(page.locator("h2").all_inner_texts())
    assert all(part in headings for part in ("made of", "findings", "Figure 2", "Tables 3 and 4", "λ", "skipped"))
    assert page.locator("pre").inner_text() == "python -m dialexp tracking=none significance=none significance=paper"
    page.close()


def test_text_from_logs_stays_text_in_a_browser(hostile, browser):
    page = browser.new_page()
    page.goto(Path("report.html").resolve().as_uri())
    assert page.locator("script").count() == 0
    assert all(
        "<script>alert(1)</script>" in page.locator(part).first.inner_text() for part in ("h1", ".answer", ".turn")
    )
    page.close()


def test_text_from_logs_stays_text_in_a_terminal_a_spreadsheet_and_markdown(hostile, capsys):
    terminal.show(hostile)
    printed = capsys.readouterr().out
    assert "[red]" in printed
    assert "\x1b" not in printed
    for delimiter in ",;":
        cells = [
            cell
            for row in csv.reader(Path("findings.csv").read_text().splitlines(), delimiter=delimiter)
            for cell in row
        ]
        assert any("1+1" in cell for cell in cells)
        assert not [cell for cell in cells if cell.startswith(("=", "@"))]
    rendered = MarkdownIt().enable("table").render(Path("summary.md").read_text())
    assert "<table>" in rendered
    assert "<script" not in rendered
    assert "<a " not in rendered


def test_the_terminal_answers_in_one_screen(cli):
    printed = cli("tracking=none", "dataset=setA", "significance=none")[1]
    assert "The alternate is better" in printed
    assert len(printed.splitlines()) <= 24


def test_transcripts_can_be_left_out_of_files_and_mlflow(store):
    settings = ["dataset=setA", "dataset.size=200", "significance=none"]
    private = dialexp.run([*settings, "report.transcripts=false"])
    stored = b"".join(file.read_bytes() for file in Path().rglob("*") if file.is_file()).lower()
    usual = quick(*settings)
    for said in ("sorry", "didn't", "are you leaving"):
        assert said in json.dumps(usual.to_dict()).lower()
        assert said.encode() not in stored
    assert [f["contribution"] for f in private["findings"]] == [f["contribution"] for f in usual["findings"]]
