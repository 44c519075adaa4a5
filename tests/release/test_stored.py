"""What users stored with a release opens whole. Each release wrote the files in its folder, on simulated data."""

import json
import shutil
from pathlib import Path

import pytest
from helpers import campaign, runs_in

import dialexp
from dialexp.results.records import as_json
from dialexp.tracking.tracker import Tracker

RELEASES = sorted(file.parent for file in Path(__file__).parent.glob("*/surface.json"))


@pytest.fixture(params=RELEASES, ids=lambda folder: folder.name, autouse=True)
def project(request, in_scratch_folder):
    shutil.copytree(request.param, ".", dirs_exist_ok=True)


def assert_holds(whole, part):
    """Every value of `part` stands in the same place in `whole`, which may have more keys."""
    if isinstance(part, dict | list):
        assert len(whole) == len(part) or isinstance(part, dict)
        for key in part if isinstance(part, dict) else range(len(part)):
            assert_holds(whole[key], part[key])
    else:
        assert whole == part


@pytest.mark.parametrize(
    ("folder", "said", "table"),
    [
        ("comparison", "solved fell by 31.7 points", "findings"),
        ("sweep/1", " is better than ", "accuracy"),
        ("campaign", "amber", "scores"),
        ("handout", "training", None),
        ("sweep", "jobs finished", "accuracy"),
        ("history", "had 1 lasting step", "changes"),
        ("history/change-1", " than ", "gaps"),
    ],
)
def test_a_result_opens_whole(folder, said, table):
    if not Path(folder).exists():
        pytest.skip("this release had no histories")
    result = dialexp.Result.load(folder)
    assert_holds(result.to_dict(), json.loads(next(Path(folder).glob("[rs]*.json")).read_text("utf-8")))
    assert_holds(as_json(result.record), result.to_dict())
    assert dialexp.Result(result.to_dict()).to_dict() == result.to_dict()
    assert all(said in shown for shown in (result.to_html(), result.to_markdown(), repr(result)))
    assert table is None or len(result.tables()[table])


def test_an_earlier_result_gains_its_kind_and_its_verdict():
    comparison = dialexp.Result.load("comparison")
    assert (comparison["kind"], comparison.gaps["verdict"].tolist()) == ("comparison", ["worse"])
    assert [dialexp.Result.load(folder)["kind"] for folder in ("sweep", "campaign")] == ["sweep", "campaign"]


def test_a_comparisons_transcripts_are_still_shown():
    page = dialexp.Result.load("comparison").to_html()
    assert "Found it. Shall I go ahead?" in page
    assert page.count("find_order") > 1


@pytest.mark.slow
def test_a_saved_config_runs_again():
    for name in ("old.jsonl", "new.jsonl"):
        shutil.copy(Path("logs", name), name)
    again = dialexp.run(["--config-path", "comparison/.hydra", "tracking.enabled=false"])
    assert again["gaps"][0]["p"] == pytest.approx(dialexp.Result.load("comparison")["gaps"][0]["p"])


def test_an_earlier_campaign_can_be_compared_with():
    files = ["task.gold=example/key.trn", "task.items=example/items.csv", "task.submissions=example/submissions"]
    impact = campaign(*files, "released=handout", "phase=test", "earlier=campaign", "coherence.tries=1")["impact"]
    assert impact["same_items"]
    assert {row["change"] for row in impact["changes"]} == {0}


@pytest.mark.slow
def test_a_store_shows_its_runs_and_takes_those_that_were_only_on_disk(cli):
    shutil.unpack_archive("mlruns.tar.xz")
    client, _ = Tracker(None, "dialexp").opened
    before = runs_in(client)
    downloaded = client.download_artifacts(before[0].info.run_id, "results.json")
    assert dialexp.Result.load(downloaded).to_dict() == dialexp.Result.load("comparison").to_dict()
    assert cli("log", "comparison", "sweep", "campaign", *Path().glob("history"))[0] == 0
    assert [run.info.status for run in runs_in(client)] == ["FINISHED"] * 2 * len(before)
