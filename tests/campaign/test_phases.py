"""An organiser's way from a release to its publication, and chains of campaigns. The data is simulated."""

import shutil
import subprocess
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from helpers import campaign, runs_in, write

from dialexp import DialexpError

pytestmark = pytest.mark.slow

ITEMS = ["task=labelling", "task.items=items.csv", "coherence.tries=1"]
KEYED = [*ITEMS, "task.gold=key.csv"]
SCORING = [*KEYED, "task.submissions=runs", "released=handout", "phase=test"]


@pytest.fixture
def truth():
    """120 items, of which every third has a key."""
    rng = np.random.default_rng(0)
    truth = pd.DataFrame({"id": [f"Call{k}" for k in range(120)], "label": rng.choice(list("pqrst"), 120)})
    truth[["id"]].assign(audio=truth["id"] + ".wav").to_csv("items.csv", index=False)
    truth[::3].to_csv("key.csv", index=False)
    Path("runs").mkdir()
    for name in ("one", "two", "three"):
        truth.assign(label=truth["label"].where(rng.random(120) < 0.9, name)).to_csv(f"runs/{name}.csv", index=False)
    return truth


def release(*more):
    return campaign(*more, "step=release", "hydra.run.dir=handout")


def ids_in(file):
    return set(pd.read_csv(file)["id"].str.lower())


def scored(*more):
    return {row["item"] for row in campaign(*more)["per_item"]}


def test_all_items_go_out_before_any_key_and_only_keyed_ones_count(truth):
    release(*ITEMS)
    before = {file.name: file.read_text() for file in Path("handout/release").iterdir()}
    assert sorted(text.count("wav") for text in before.values()) == [24, 24, 72]
    result = campaign(*SCORING)
    assert {row["item"] for row in result["per_item"]} == ids_in("handout/release/test_items.csv") & ids_in("key.csv")
    assert (result["warnings"], result["data"]["skipped"]["items without a key"]) == ([], 80)
    release(*KEYED)
    assert before.items() < {file.name: file.read_text() for file in Path("handout/release").iterdir()}.items()


def test_a_corrected_key_keeps_the_scored_items_and_the_secret_stays_private(truth, cli, store):
    truth.to_csv("key.csv", index=False)
    release(*KEYED)
    first = scored(*SCORING)
    assert first == ids_in("handout/private/to_annotate.csv") & ids_in("handout/release/test_items.csv")
    truth.assign(label="p").to_csv("key.csv", index=False)
    release(*KEYED)
    assert (len(first), scored(*SCORING)) == (12, first)
    truth[truth["id"].str.lower() != min(first)].to_csv("key.csv", index=False)
    assert first - scored(*SCORING) == {min(first)}
    assert cli("--config-name", "campaign", *SCORING, "hydra.run.dir=final")[0] == 0 < len(runs_in(store))
    secret = pd.read_json("handout/private/draw.json", typ="series")["secret"].encode()
    assert [str(file) for file in Path().rglob("*") if file.is_file() and secret in file.read_bytes()] == [
        "handout/private/draw.json"
    ]
    shutil.rmtree("handout/private")
    with pytest.raises(DialexpError, match="has lost private/draw"):
        campaign(*SCORING)
    release(*KEYED)
    assert len(first - scored(*SCORING)) > 1


@pytest.mark.parametrize(("column", "setting"), [("stage", ["task.phase=stage"]), ("phase", [])])
def test_the_organisers_own_phases(truth, column, setting):
    items = pd.read_csv("items.csv").assign(**{column: ["Train"] * 30 + ["dry run"] * 30 + ["test"] * 60})
    items.to_csv("items.csv", index=False)
    result = release(*KEYED, *setting)
    assert ids_in("handout/release/test_items.csv") == {f"call{k}" for k in range(60, 120)}
    assert any("Took each item's phase" in note for note in result["notes"]) == (not setting)
    assert scored(*SCORING, *setting) == {f"call{k}" for k in range(60, 120, 3)}
    assert "those for training too" in campaign(*KEYED, *setting, "task.submissions=runs")["warnings"][0]
    items.replace("Train", "test").to_csv("items.csv", index=False)
    with pytest.raises(DialexpError, match="back in their phase: call0"):
        campaign(*SCORING, f"task.phase={column}")
    items.replace("Train", "pilot").to_csv("items.csv", index=False)
    with pytest.raises(DialexpError, match="call0 has 'pilot'"):
        release(*KEYED, *setting)


@pytest.mark.skipif(not shutil.which("7zz"), reason="needs 7-Zip's 7zz")
def test_7zip_opens_a_sealed_phase_with_its_password_only(truth):
    release(*KEYED)
    plain = Path("handout/release/test_items.csv").read_bytes()
    release(*KEYED, "sealed=true")
    names = {file.name for file in Path("handout/release").iterdir()}
    assert names == {"training_items.csv", "training_key.csv", "dry_run.zip", "test.zip"}
    passwords = {phase: Path(f"handout/private/{phase}.password").read_text().strip() for phase in ("dry_run", "test")}
    release(*KEYED, "sealed=true")

    def opened(password):
        return subprocess.run(["7zz", "x", "-so", f"-p{password}", "handout/release/test.zip"], capture_output=True)

    assert (opened(passwords["test"]).stdout, opened(passwords["dry_run"]).stdout) == (plain, b"")


def test_anyone_gets_the_same_scores_from_the_publication(truth):
    release(*KEYED)
    official = campaign(*SCORING, "splits.scored=0.2")
    folder = campaign(*SCORING, "splits.scored=0.2", "step=publish").folder / "publication"
    shutil.rmtree("handout")
    public = [f"task.gold={folder}/key.csv", f"task.items={folder}/items.csv", f"released={folder}"]
    assert campaign(*SCORING, "splits.scored=0.2", *public)["estimates"] == official["estimates"]
    listed = pd.read_csv(folder / "scored_items.csv").query("phase == 'test'")["id"].str.lower()
    assert set(listed) == {row["item"] for row in official["per_item"]}
    assert len(pd.read_csv(folder / "vote.csv")) == 120
    assert subprocess.run(["sha256sum", "--check", "--quiet", "SHA256SUMS"], cwd=folder).returncode == 0


def test_validation_says_what_it_knows_of_completeness(truth):
    release(*KEYED)
    pd.read_csv("handout/release/test_items.csv")[["id"]].assign(label="p")[:3].to_csv("few.csv", index=False)
    checking = ["task=labelling", "step=validate", "task.submissions=few.csv"]
    assert "unknown whether they are complete" in repr(campaign(*checking))
    for told in (["task.items=handout/release/test_items.csv"], [*KEYED, "released=handout"]):
        assert "Incomplete: few (3 of 24 items)" in repr(campaign(*checking, *told, "phase=test"))


def test_a_text_that_only_keyed_items_have_is_not_released():
    write("key.conll", *(line for k in range(10) for line in (f"# sent_id = {k}", "Oslo B-LOC B-CITY", "")))
    write("items.csv", "id,language", *(f"{k},no" for k in range(30)))
    files = ["task=entities", "task.gold=key.conll", "task.answer=3"]
    with pytest.raises(DialexpError, match="would show participants what is scored"):
        release(*files, "task.items=items.csv")
    write("all.conll", *(line for k in range(30) for line in (f"# sent_id = {k}", "Oslo", "")))
    release(*files, "task.items=[items.csv,all.conll]")
    assert Path("handout/release/test_input.conll").read_text().count("Oslo\tO\n") == 6
    release(*files)
    assert "B-" not in Path("handout/release/test_input.conll").read_text()


def test_a_chain_shows_the_loss_that_falls_on_misheard_items():
    write("words.trn", *(f"to the station (c{k})" for k in range(20)))
    write("labels.csv", "id,label", *(f"c{k},{'ab'[k % 2]}" for k in range(20)))
    for who, misheard, mislabelled in [("amber", range(5), [0, 1, 2, 9]), ("shy", [], [3])]:
        write(f"heard/{who}.trn", *(f"to the {'nation' if k in misheard else 'station'} (c{k})" for k in range(20)))
        write(f"meant/{who}.csv", "id,label", *(f"c{k},{'ab'[(k + (k in mislabelled)) % 2]}" for k in range(20)))
    first = campaign("task.gold=words.trn", "task.submissions=heard")
    second = ["task=labelling", "task.gold=labels.csv", "task.submissions=meant", f"upstream={first.folder}"]
    result = campaign(*second)
    amber, shy = result["chain"]["participants"]
    expected = {"upstream_score": 5 / 60, "score": 0.8, "score_where_wrong": 0.4, "score_where_right": 14 / 15}
    assert {key: amber[key] for key in expected} == pytest.approx(expected)
    assert (amber["share_of_loss"], shy["share_of_loss"]) == pytest.approx((0.75, 0))
    assert all(
        "75% for amber (25% of the items)" in shown
        for shown in (result.to_html(), result.to_markdown().replace("\\", ""))
    )
    (first.folder / ".wrong.parquet").unlink()  # as in a folder of the first release
    assert campaign(*second, "anonymous=shy")["chain"]["participants"] == [amber]


@pytest.mark.parametrize(
    ("names", "by_path", "reference"),
    [
        (["new", "old"], False, "old"),
        (["v10", "v9"], False, "v9"),
        (["zeta", "alpha"], False, "zeta"),
        (["zeta", "alpha"], True, "zeta"),
    ],
)
def test_a_dialogue_campaigns_reference_and_its_comparisons_warnings(names, by_path, reference):
    runs = pd.DataFrame({"system": np.repeat(names, 60), "x": np.arange(120) % 7, "success": np.arange(120) % 3 > 0})
    runs = runs.assign(success=runs["success"].astype(float).mask(np.arange(120) >= 95))
    runs.to_csv("runs.csv", index=False)
    for name, rows in runs.groupby("system"):
        rows.drop(columns="system").to_csv(f"{name}.csv", index=False)
    path = f"[{names[0]}.csv,{names[1]}.csv]" if by_path else "runs.csv"
    result = campaign("task=dialogue", "dataset=table", f"dataset.path={path}")
    (row,) = result["explanations"]
    assert (row["reference"], row["gaps"][0]["undecided"]) == (reference, "lost_outcomes")
    assert row["warnings"][0][:40] in result.to_markdown()


def test_lines_without_ids_stay_in_step_from_the_release_to_the_publication():
    lines = [f"the bus number {k} leaves at {k} past five" for k in range(10)]
    write("items.csv", "id,source,split", *(f"S{9 - k},le bus,{'train' if k % 2 else 'test'}" for k in range(10)))
    files = [
        "task=translation",
        "task.items=items.csv",
        "coherence.tries=1",
        "task.submissions=" + write("x.txt", *lines),
    ]
    with pytest.raises(DialexpError, match="5 lines without ids, for 10 items"):
        release(*files, "task.gold=" + write("test.txt", *lines[::2][::-1]))
    release(*files)
    scoring = [*files, "released=handout", "phase=test"]
    assert campaign(*scoring, "task.gold=test.txt")["scores"]["x"]["chrf"] == 100
    folder = campaign(*scoring, "task.gold=x.txt", "step=publish").folder / "publication"
    public = [f"task.gold={folder}/key.csv", f"task.items={folder}/items.csv", f"released={folder}"]
    assert campaign(*scoring, *public)["scores"]["x"]["chrf"] == 100


def test_a_column_that_spells_the_labels_in_another_way_is_left_out(truth):
    pd.read_csv("items.csv").assign(kind=truth["label"].map(ord)).to_csv("items.csv", index=False)
    assert "give the answers away: kind." in release(*KEYED)["warnings"][0]
    assert "kind" not in pd.read_csv("handout/release/test_items.csv")
    release(*KEYED, "task.public=kind")
    assert "kind" in pd.read_csv("handout/release/test_items.csv")


@pytest.mark.parametrize(
    ("column", "released"),
    [
        (lambda k, label: ["track", "cancel", "refund"][label], False),
        (lambda k, label: ["track", "cancel", "refund"][label if k % 50 else 0], False),  # with a few errors
        (lambda k, label: f"{['track', 'cancel', 'refund'][label]}_{'ab'[k % 2]}", False),  # finer than the key
        (lambda k, label: f"clips/{['track', 'cancel', 'refund'][label]}/{k}.wav", False),
        (lambda k, label: ["web", "phone"][(k // 3) % 2], True),
        (lambda k, label: ["web", "phone"][label == 0], False),  # one of several columns that spell the key
        (lambda k, label: ["web", "phone"][label == 0 and k % 2], True),  # a clue, but no answer
        (lambda k, label: label + k / 200, False),
        (lambda k, label: f"please {['track', 'cancel', 'refund'][label]} my order number {k}", True),
    ],
)
def test_only_columns_that_do_not_mirror_the_key_are_released(column, released):
    write("key.csv", "id,label", *(f"u{k},{k % 3}" for k in range(150)))
    write("items.csv", "id,extra", *(f"u{k},{column(k, k % 3)}" for k in range(150)))
    release("task=labelling", "task.gold=key.csv", "task.items=items.csv")
    assert ("extra" in pd.read_csv("handout/release/test_items.csv")) == released


def test_columns_that_hold_the_answer_among_other_words_are_left_out():
    labels = [["track", "cancel"][k % 2] for k in range(40)]
    write("key.csv", "id,label", *(f"u{k},{label}" for k, label in enumerate(labels)))
    write("items.csv", "id,text,why", *(f"u{k},about my order {k},rater {k} chose {labels[k]}" for k in range(40)))
    release("task=labelling", "task.gold=key.csv", "task.items=items.csv")
    assert list(pd.read_csv("handout/release/test_items.csv")) == ["id", "text"]
    write("key.trn", *(f"bus {k} leaves now (u{k})" for k in range(40)))
    write("items.csv", "id,audio,file", *(f"u{k},{k}.wav,bus_{k}_leaves_now.wav" for k in range(40)))
    release("task.gold=key.trn", "task.items=items.csv")
    assert list(pd.read_csv("handout/release/test_items.csv")) == ["id", "audio"]


def test_ids_and_lists_of_documents_that_tell_the_answers_are_refused():
    write("key.csv", "id,label", *(f"{'ab'[k % 2]}_{k},{k % 2}" for k in range(40)))
    with pytest.raises(DialexpError, match="ids give the answers away"):
        release("task=labelling", "task.gold=key.csv")
    write("qrels", *(f"q{k} 0 doc{k} 1" for k in range(10)))
    write("items.csv", "id,query,source", *(f"q{k},buses,doc{k}" for k in range(10)))
    with pytest.raises(DialexpError, match="answers in 'source'"):
        release("task=retrieval", "task.gold=qrels", "task.items=items.csv")
