"""A program written against a release keeps working. Each folder here is named by a release's commit."""

import json
from pathlib import Path

import pytest
from helpers import EXAMPLES, campaign, quick, write
from surface import describe, fields_in

import dialexp

RELEASES = sorted(file.parent for file in Path(__file__).parent.glob("*/surface.json"))
NEW_DEFAULTS = {"dialexp.campaign.Bleu": ["tokenize"]}  # CHANGELOG.md has the upgrade step for each
POSITIONAL = "POSITIONAL_OR_KEYWORD"


@pytest.fixture(scope="module")
def today():
    return describe()


@pytest.fixture(params=RELEASES, ids=lambda folder: folder.name)
def released(request):
    return json.loads((request.param / "surface.json").read_text("utf-8"))


def test_every_call_that_was_valid_still_is(released, today):
    for name, parameters in released["signatures"].items():
        current = today["signatures"][name]
        parameters |= {key: current[key] for key in NEW_DEFAULTS.get(name, ())}
        assert {key: current.get(key) for key in parameters} == parameters, name
        in_order = [key for key, (kind, _) in parameters.items() if kind == POSITIONAL]
        assert list(current)[: len(in_order)] == in_order, name
        assert "required" not in [current[key][1] for key in current.keys() - parameters.keys()], name


@pytest.mark.parametrize("part", ["config_keys", "feature_names"])
def test_no_name_is_gone(released, today, part):
    for owner, names in released[part].items():
        assert not set(names.split()) - set(today[part][owner].split()), owner


@pytest.mark.parametrize("release", RELEASES, ids=lambda folder: folder.name)
@pytest.mark.slow
def test_no_field_of_a_result_is_gone(release):
    def stored(name):
        return json.loads((release / name / "results.json").read_text("utf-8"))

    logs = f"dataset.path=[{release}/logs/old.jsonl,{release}/logs/new.jsonl]"
    settings = ["dataset.outcome=solved", "dataset.group=task", "gate=0.02", "significance=paper"]
    comparison = quick("dataset=chat", logs, *settings).to_dict()
    assert not fields_in(stored("comparison")) - fields_in(comparison)
    assert comparison["gaps"][0]["interval"] == pytest.approx(stored("comparison")["gaps"][0]["interval"])

    files = [f"task.{key}={release}/example/{name}" for key, name in CAMPAIGN_FILES.items()]
    scored = campaign(*files, f"released={release}/handout", "phase=test", "coherence.tries=1").to_dict()
    assert not fields_in(stored("campaign")) - fields_in(scored)
    assert scored["scores"] == stored("campaign")["scores"]


CAMPAIGN_FILES = {"gold": "key.trn", "items": "items.csv", "submissions": "submissions"}


@pytest.mark.slow
def test_the_example_parts_work():
    parts = ["--config-dir", str(EXAMPLES / "own_parts")]
    result = quick(*parts, "dataset=helpdesk", "selector=correlation")
    assert (result["selection"]["selector"], result["findings"][0]["feature"]) == ("correlation", "wait")
    sentences = [f"the bus number {number} leaves at five (s{number})" for number in range(4)]
    files = [f"task.gold={write('key.trn', *sentences)}", f"task.submissions={write('copy.trn', *sentences)}"]
    assert campaign(*parts, "task=translation", *files)["scores"]["copy"]["bleu"] == pytest.approx(100)


def test_a_table_keeps_its_fingerprint():
    stored = dialexp.Result.load(RELEASES[0] / "sweep/0")
    assert quick("dataset=setA")["data"]["fingerprint"] == stored["data"]["fingerprint"]
