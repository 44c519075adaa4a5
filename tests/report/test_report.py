import csv
import json
import re
from pathlib import Path
from xml.etree import ElementTree

import pytest
from helpers import planted, quick
from markdown_it import MarkdownIt

import dialexp
from dialexp.report import markdown, views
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
    assert page.locator(".answer").inner_text().startswith("new is worse than old: success fell by")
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
    views.Screen().show(hostile.record)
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
    assert "new is better than old" in printed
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


@pytest.mark.parametrize("linked", ["GH-7", "gh-7", "JIRA-12", ":tada:", "#12", "a/b#12", "@team", "1f3a9c07be"])
def test_a_forge_finds_nothing_to_link_in_the_summary(linked):
    shown = MarkdownIt().render(markdown.text(f"see {linked} now"))
    assert linked not in shown
    assert linked in shown.replace("\u200b", "")


# For each number in the page that stands on more than one line, its text.
BROKEN_NUMBERS = r"""() => {
  const broken = [], walker = document.createTreeWalker(document.body, NodeFilter.SHOW_TEXT), range = new Range();
  while (walker.nextNode()) {
    if (walker.currentNode.parentElement.closest("code, pre")) continue;
    for (const found of walker.currentNode.data.matchAll(/(?<![\w-])[+−]?\d[\d,.]*\d%?/g)) {
      range.setStart(walker.currentNode, found.index);
      range.setEnd(walker.currentNode, found.index + found[0].length);
      if (new Set([...range.getClientRects()].map((box) => box.top)).size > 1) broken.push(found[0]);
    }
  }
  return broken;
}"""


def test_no_number_breaks_on_a_phone(browser, cli):
    cli("-m", "selector=jedi,serena", "tracking=none", "significance=paper", "hydra.sweep.dir=sweep")
    page = browser.new_page(viewport={"width": 390, "height": 800})
    page.goto(Path("sweep/report.html").resolve().as_uri())
    selectors, answer = page.locator(".answer").all_inner_texts()
    assert re.search(r"JEDI is ahead of SERENA by \d+ to \d+ points, which chance could explain", selectors)
    assert answer.startswith("setB (simulated). new is worse")
    assert "They disagree on" in page.inner_text("main")
    for link in ("Job 1", None):
        page.evaluate("document.querySelectorAll('details').forEach(card => card.open = true)")
        assert page.evaluate(BROKEN_NUMBERS) == []
        assert page.evaluate("document.documentElement.scrollWidth") <= 390
        if link:
            page.get_by_text(link).click()
            page.wait_for_url("**/1/report.html")
    assert "What SERENA selected" in page.inner_text("main")
    page.close()


@pytest.mark.slow
def test_a_selector_keeps_its_colour():
    def colour_of_serena(*settings):
        return re.search(r">serena</span>.*?background:(#\w+)", quick(*settings).to_html(), re.DOTALL)[1]

    assert colour_of_serena() == colour_of_serena("selector=serena")


def test_a_list_that_was_cut_says_so():
    frame = planted(noise=20)
    frame.loc[frame["system"] == "new", frame.columns.str.startswith("noise")] += 1
    result = dialexp.compare(frame, overrides=["significance=none"])
    assert len(result["changed_only"]) + result["unlisted"]["success"]["changed_only"] >= 20
    assert f"{result['unlisted']['success']['changed_only']} more are not listed" in result.to_html()


@pytest.mark.slow
def test_figures_for_a_paper(cli):
    planted().rename(columns={"cause": "$cost_% & [more]$"}).to_csv("calls.csv", index=False)
    settings = ["dataset=table", "dataset.path=calls.csv", "tracking=none", "significance=none", "report.figures=true"]
    assert cli("-m", "seed=0,1", *settings, "hydra.sweep.dir=sweep")[0] == 0
    for folder in (Path("sweep"), Path("sweep/0")):
        for name, said in {"accuracy": "SERENA", "path": "λ (more", "waterfall": "$cost_% & [more]$"}.items():
            assert (folder / f"{name}.pdf").read_bytes().startswith(b"%PDF")
            assert said in "".join(ElementTree.parse(folder / f"{name}.svg").getroot().itertext())
    assert r"\$cost\_\% \& [more]\$ & 10 & 10 & 10 \\" in Path("sweep/selected_features.tex").read_text()
