"""Campaigns that must not name the wrong winner, and users' ratings. All inputs are made up."""

import json
import shutil
import unicodedata
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import sacrebleu
from helpers import CASES, campaign, write
from scipy import stats

from dialexp import DialexpError
from dialexp.campaign.phases import hidden_subset

OWN = CASES / "campaigns"


def scored(task, key, response, *more):
    files = [f"task.gold={key}"] * bool(key) + [f"task.submissions={response}"]
    return campaign(f"task={task}", *files, "coherence.tries=1", *more)


def rated(rows, columns="id system rater quality", *more):
    pd.DataFrame(rows, columns=columns.split()).to_csv("ratings.csv", index=False)
    return scored("ratings", None, "ratings.csv", *more)


@pytest.mark.parametrize(
    ("task", "key", "response", "more", "scores"),
    [
        ("ratings", None, "ratings_sampled.csv", [], {"good": 5, "poor": 4}),
        ("ratings", None, "ratings_spaces.csv", ["task.id=SID"], {"a": 3}),
        ("translation", "bleu_list_response/key.jsonl", "bleu_list_response/listed.jsonl", [], {"listed": 100}),
        ("language_model", "lm_unspaced/key.txt", "lm_unspaced", [], {"good": np.exp(2), "bad": np.exp(6)}),
        ("dependencies", "conllu_from_zero/key.conllu", "conllu_from_zero/perfect.conllu", [], {"perfect": 1}),
        ("entities", "ner_bmes/key.conll", "ner_bmes/same.conll", [], {"same": 1}),
        ("entities", "ner_two_columns/key.conll", "ner_two_columns/wrong.conll", ["task.answer=3"], {"wrong": 0}),
    ],
)
def test_a_case_gets_its_right_score(task, key, response, more, scores):
    found = scored(task, key and OWN / key, OWN / response, *more)["scores"]
    assert {who: next(iter(found[who].values())) for who in scores} == pytest.approx(scores)


def test_a_key_with_two_columns_of_entities_asks_which():
    with pytest.raises(DialexpError, match=r"task\.answer=3"):
        scored("entities", OWN / "ner_two_columns/key.conll", OWN / "ner_two_columns/wrong.conll")
    key = write("key.conll", "EU NNP B-NP B-ORG", "rejects VBZ B-VP O")
    assert scored("entities", key, write("a.conll", "EU B-ORG", "rejects O"))["scores"]["a"]["entity_f1"] == 1


@pytest.mark.parametrize("with_languages", [True, False])
def test_each_language_has_its_own_tokeniser_and_one_that_is_not_entered_has_no_score(with_languages):
    shutil.copytree(OWN / "mixed_languages", "m")
    key, near = (pd.read_csv(f"m/{name}.csv") for name in ("key", "subs/near"))
    is_english = key["id"].str.startswith("en")
    key[is_english].to_csv("m/subs/english.csv", index=False)
    result = scored("translation", "m/key.csv", "m/subs", *["task.items=m/items.csv"] * with_languages)
    parts = [
        sacrebleu.corpus_bleu(list(near["text"][rows]), [list(key["text"][rows])], tokenize=tokeniser)
        for rows, tokeniser in ((is_english, "13a"), (~is_english, "zh"))
    ]
    counts = [
        np.sum([getattr(part, name) for part in parts], axis=0).tolist()
        for name in ("counts", "totals", "sys_len", "ref_len")
    ]
    assert result["scores"]["near"]["bleu"] == pytest.approx(sacrebleu.BLEU.compute_bleu(*counts).score)
    if with_languages:
        by_language = {
            (row["participant"], row["group"]): row["value"] for row in result["breakdowns"] if row["measure"] == "bleu"
        }
        assert by_language["near", "zh"] == pytest.approx(parts[1].score)
        assert (by_language["english", "en"], ("english", "zh") in by_language) == (pytest.approx(100), False)
        assert result["scores"]["english"]["bleu"] is None
        assert "not entered" in (result.folder / "report.html").read_text()


def test_accents_and_tags_do_not_count():
    text = "le café était fermé à côté de l'hôtel"
    assert scored("translation", write("key.txt", text), write("a.txt", unicodedata.normalize("NFD", text)))["scores"][
        "a"
    ]["bleu"] == pytest.approx(100)
    assert (
        scored("transcription", write("key.trn", "go;VERB home (1)"), write("a.trn", "go home (1)"))["scores"]["a"][
            "wer"
        ]
        == 0
    )


def test_at_most_half_of_the_items_are_scored_whatever_the_groups():
    groups = np.repeat(np.arange(8), [30, 20, 12, 5, 4, 3, 3, 3])
    units = pd.Series(groups, np.arange(80).astype(str)).astype("str")
    sizes = [len(hidden_subset(units, 0.5, str(secret), units.index, "items")) for secret in range(30)]
    assert 20 < min(sizes) <= max(sizes) <= 40


@pytest.fixture
def publication():
    rng, words = np.random.default_rng(0), ["The", "Bus", "Leaves", "At", "Five", "Today", "Now"]
    lines = [" ".join(rng.choice(words, 9)) for _ in range(60)]
    write("key.txt", *lines)
    write("subs/a.txt", *(line.lower()[:-3] for line in lines))
    own = ["task.measures.bleu.lowercase=true", "task.measures.chrf=null", "splits.scored=0.8", "seed=3"]
    campaign("task=translation", "task.gold=key.txt", "step=release", "hydra.run.dir=handout", *own)
    final = scored("translation", "key.txt", "subs", "released=handout", "phase=test", *own)
    scored("translation", "key.txt", "subs", "released=handout", "step=publish", "hydra.run.dir=public", *own)
    shutil.move("public/publication", "downloaded")
    return final, ["released=downloaded", "phase=test", "task.submissions=subs"]


def test_a_publication_alone_gives_the_same_scores(publication):
    final, settings = publication
    assert campaign(*settings)["scores"] == final["scores"]
    other = campaign(*settings, "task=translation", "task.measures.bleu.lowercase=false")
    assert other["scores"]["a"]["bleu"] < final["scores"]["a"]["bleu"]
    assert "lowercase is not as in the publication" in other["warnings"][-1]


def test_a_publication_brings_no_code(publication):
    file = Path("downloaded/scoring.json")
    content = json.loads(file.read_text())
    content["settings"]["task"]["measures"]["bleu"] = {"_target_": "os.mkdir", "path": "made"}
    file.write_text(json.dumps(content))
    with pytest.raises(DialexpError, match="code of its own"):
        campaign(*publication[1])
    assert not Path("made").exists()


def test_a_harsh_rater_does_not_decide_and_repeats_are_averaged():
    rng, rows = np.random.default_rng(0), []
    for item in range(80):
        for system, merit in (("good", 8), ("poor", 0)):
            is_harsh = rng.random() < (0.7 if system == "good" else 0.3)
            rows.append(
                [item, system, "harsh" if is_harsh else "kind", round(70 + merit - 40 * is_harsh + rng.normal(0, 4))]
            )
    rows += [[*row[:3], row[3] + 2] for row in rows[:20]]
    result = rated(rows, "id system rater quality", "task.scale=[0,100]")
    table = pd.DataFrame(rows, columns=["id", "system", "rater", "quality"])
    table["quality_z"] = table.groupby("rater")["quality"].transform(stats.zscore, ddof=1)
    means = table.groupby(["system", "id"])[["quality", "quality_z"]].mean().groupby("system").mean()
    assert next(iter(result["scores"])) == means["quality_z"].idxmax() == "good" != means["quality"].idxmax()
    assert result["scores"]["good"] == pytest.approx(means.loc["good"].to_dict())


def test_raters_who_each_heard_one_system_are_not_standardised():
    rows = [
        [item, system, f"{system}{item % 2}", merit + item % 2]
        for item in range(10)
        for system, merit in (("a", 4), ("b", 2))
    ]
    assert list(rated(rows)["measures"]) == ["quality"]


def test_being_rated_on_easy_items_only_wins_nothing():
    rows = [[item, "good", 5 if item < 20 else 2] for item in range(60)] + [[item, "poor", 4] for item in range(20)]
    result = rated(rows, "id system quality")
    assert result["ranks"]["good"]["quality"][0] == 1
    assert "good is clearly better" in result["warnings"][0]


def test_scores_are_related_to_users_ratings():
    rng, errors = np.random.default_rng(0), np.arange(7)
    write("key.trn", *(f"a b c d e f g h i j ({item})" for item in range(20)))
    for wrong in errors:
        write(
            f"subs/s{wrong}.trn",
            *(f"{'x ' * wrong}{'a b c d e f g h i j'[2 * wrong :]} ({item})" for item in range(20)),
        )
    rows = [
        [item, f"s{k}", 4.6 - 0.5 * k + rng.normal(0, 0.1), rng.integers(1, 6)] for item in range(20) for k in errors
    ]
    users = rated(rows, "id system ease voice")
    result = scored("transcription", "key.trn", "subs", f"usage={users.folder}", "usable={ease: 3.3}")
    found = {(row["measure"], row["criterion"]): row for row in result["usage"]}
    ease = [users["scores"][f"s{k}"]["ease"] for k in errors]
    assert found["wer", "ease"]["correlation"] == pytest.approx(-np.corrcoef(errors, ease)[0, 1])
    assert (found["wer", "ease"]["usable_from"], found["wer", "ease"]["unusable_at"]) == pytest.approx((0.2, 0.3))
    assert found["wer", "voice"]["usable_from"] is None
    assert "no measure is shown to predict the users' voice" in (result.folder / "summary.md").read_text()
    with pytest.raises(DialexpError, match="at least 4 systems"):
        scored("transcription", "key.trn", "subs/s1.trn", f"usage={users.folder}")


def test_wmts_ratings_that_test_the_rater_are_not_the_systems():
    shown = [
        ("good", "SYSTEM", 80),
        ("good", "BAD_REF", 5),
        ("poor", "SYSTEM", 60),
        ("poor", "REF", 99),
        ("human", "REF", 90),
    ]
    rows = [["w", 1, system, kind, item, score + item % 3, 300] for item in range(21) for system, kind, score in shown]
    result = rated(rows, "WorkerId hit sys_id type sid score time", "task.scale=[0,100]")
    assert {name: result["scores"][name] for name in ("human", "good", "poor")} == {
        "human": {"score": 91},
        "good": {"score": 81},
        "poor": {"score": 61},
    }


def test_a_harsh_rater_does_not_make_the_best_systems_unusable():
    write("key.trn", *(f"a b c d e f g h i j ({item})" for item in range(20)))
    rng, rows = np.random.default_rng(0), []
    for k in range(6):
        write(f"subs/s{k}.trn", *(f"{'x ' * k}{'a b c d e f g h i j'[2 * k :]} ({item})" for item in range(20)))
        for item, is_harsh in enumerate(rng.random(200) < (0.9 if k < 3 else 0.1)):
            rows.append([item, f"s{k}", "harsh" if is_harsh else "kind", 85 - 6 * k - 40 * is_harsh])
    users = rated(rows, "id system rater ease", "task.scale=[0,100]")
    found = scored("transcription", "key.trn", "subs", f"usage={users.folder}")["usage"]
    assert next(row["usable_from"] for row in found if row["measure"] == "wer") in (0.1, 0.2)
