import json
import tarfile
from pathlib import Path

import pytest
from helpers import quick, sides

from dialexp import DialexpError
from dialexp.model.notices import skip_counts
from dialexp.readers import Dstc, read


def write_call(number, condition, success):
    folder = Path("corpus/data") / f"Mar13_{condition}" / f"call-{number}"
    folder.mkdir(parents=True)
    turn = {
        "output": {"transcript": "Hello", "dialog-acts": [{"act": "welcomemsg"}], "aborted": True}
        | {"start-time": 0, "end-time": 3},
        "input": {"start-time": 2, "end-time": 4}
        | {"live": {"asr-hyps": [{"asr-hyp": "thai food", "score": -1}], "slu-hyps": [{"slu-hyp": [], "score": 0.4}]}},
    }
    log = {"session-id": f"call-{number}", "session-date": "2013-03-02", "session-time": "10:00:00", "turns": [turn]}
    feedback = {"success": success, "questionnaire": [["It understood me.", "slightly agree"]]}
    (folder / "log.json").write_text(json.dumps(log))
    (folder / "label.json").write_text(json.dumps({"task-information": {"feedback": feedback}, "turns": ["secret"]}))
    return folder


@pytest.fixture
def calls():
    return [write_call(number, ["S1A0", "S1A1"][number % 2], number < 3) for number in range(6)]


def test_a_folder_and_its_archive_give_the_same_corpus(calls):
    with tarfile.open("corpus.tar.gz", "w:gz") as archive:
        for file in sorted(Path("corpus").rglob("*.json"), key=lambda file: file.name):
            archive.add(file)
    corpus = sides(Dstc(path="corpus", outcome=["success"]))
    assert corpus.fingerprint() == sides(Dstc(path="corpus.tar.gz")).fingerprint()
    turn = corpus.turns.iloc[0]
    assert (turn["parse_errors"], turn["barge_ins"], turn["system_end"], turn["state"]) == (1, 1, 3, "welcomemsg")
    assert turn["asr_confidence"] == pytest.approx(0.36788, abs=1e-5)
    assert corpus.versions == ("S1A0", "S1A1")
    assert corpus.properties.columns.empty


def test_a_call_without_labels_is_counted_and_a_broken_one_is_named(calls):
    (calls[5] / "label.json").unlink()
    assert skip_counts(sides(Dstc(path="corpus")).notices) == {"dialogues of S1A1 without the outcome success": 1}
    (calls[5] / "log.json").write_text('{"session-id": "x"}')
    with pytest.raises(DialexpError, match=r"call-5/log\.json: the field 'turns' is missing"):
        sides(Dstc(path="corpus"))


@pytest.mark.parametrize(
    ("name", "calls", "turns"),
    [("acoustic", (1116, 1151), 19020), ("manager", (584, 575), 3803 + 4785), ("control", (287, 288), 4811)],
)
def test_the_three_comparisons(dstc2, name, calls, turns):
    data = dstc2(name)["data"]
    assert (data["baseline"]["dialogues"], data["alternate"]["dialogues"]) == calls
    assert data["baseline"]["turns"] + data["alternate"]["turns"] == turns
    assert data["groups"] > 100
    assert not data["simulated"]


def test_the_full_format_gives_the_same_turns_as_the_top_hypotheses(data):
    full, top = (read(Dstc(path=str(data / "dstc2" / name))) for name in ("full_format_sample.tar.gz", "dstc2.tar.gz"))

    def turns(logs):
        named = logs.turns.assign(dialogue=logs.index["id"].to_numpy()[logs.turns["dialogue"]])
        return named[named["dialogue"].isin(full.index["id"])].reset_index(drop=True)

    assert len(full.index) == 20
    assert turns(full).equals(turns(top))


def test_the_acoustic_model_helps_through_fewer_misunderstandings(dstc2):
    result = dstc2("acoustic")
    assert result["gaps"][0]["difference"] == pytest.approx(1081 / 1151 - 1010 / 1116)
    assert result["gaps"][0]["p"] < 0.01
    assert {"parse_errors", "asr_confidence"} & {f["feature"].split("/")[0] for f in result["findings"][:3]}


def test_the_manager_makes_no_gap_and_the_control_has_no_finding(dstc2):
    assert dstc2("manager")["gaps"][0]["p"] > 0.5
    assert dstc2("control")["findings"] == []
    assert [(row["feature"], row["traffic"]) for row in dstc2("control")["changed_only"]] == [("weekend", True)]


def test_the_questionnaire_is_a_numeric_outcome(data):
    path = f"dataset.path={data}/dstc2/dstc2.tar.gz"
    _, rating = quick("dataset=dstc2_acoustic", path, "dataset.outcome=[success,questionnaire]")["gaps"]
    assert 4 < rating["baseline"] < rating["alternate"] < 6


@pytest.fixture(scope="module")
def dstc2(data):
    results = {}

    def run(name):
        if name not in results:
            results[name] = quick(f"dataset=dstc2_{name}", f"dataset.path={data}/dstc2/dstc2.tar.gz")
        return results[name]

    return run
