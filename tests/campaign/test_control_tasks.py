"""Scores against the official scorers' results and other libraries."""

import json
import re

import jiwer
import krippendorff
import numpy as np
import pandas as pd
import pytest
import sacrebleu
from helpers import EXAMPLES, campaign, write
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from sklearn.metrics import cohen_kappa_score, log_loss
from statsmodels.stats.proportion import proportion_confint

from dialexp import DialexpError
from dialexp.campaign import Coreference, CoreferenceMeasure, ErrorRate, Measure
from dialexp.campaign.annotation import agreement
from dialexp.campaign.tasks.transcription import Reference
from dialexp.stats.estimates import ScoreEstimate


def counterexamples(result):
    return {(check["measure"], check["criterion"]): check["counterexample"] for check in result["coherence"]["checks"]}


@pytest.mark.parametrize(("run", "official"), [("results.test", "out.test.aq"), ("results.trunc", "out.test.aqc")])
def test_trec_eval_per_topic_and_overall(data, run, official):
    folder = data / "trec_eval"
    result = campaign("task=retrieval", f"task.gold={folder}/qrels.test", f"task.submissions=[{folder}/{run}]")
    expected = {tuple(line.split()[:2]): line.split()[2] for line in (folder / official).read_text().splitlines()}
    names = {
        "map": "map",
        "precision": "set_P",
        "recall": "set_recall",
        "f_measure": "set_F",
        "p_at_10": "P_10",
        "ndcg": "ndcg",
    }
    topics = {row["item"]: row for row in result["per_item"] if row["participant"] == "results"}
    assert len(topics) == 3
    for topic, scores in (topics | {"all": result["scores"]["results"]}).items():
        assert {ours: f"{scores[ours]:.4f}" for ours in names} == {
            ours: expected[name, topic] for ours, name in names.items()
        }


def test_tied_documents_take_trec_evals_order_and_recall_rewards_everything():
    write("qrels", "1 0 a 1", "1 0 b 0", *(f"2 0 d{k} {int(k < 2)}" for k in range(20)))
    result = campaign(
        "task=retrieval", "task.gold=qrels", "task.submissions=" + write("run", "1 Q0 a 1 5 x", "1 Q0 b 2 5 x")
    )
    assert result["scores"]["run"]["map"] == (0.5 + 0) / 2
    found = counterexamples(result)
    assert "returning everything" in found["recall", "upper limit"]
    assert found["f_measure", "upper limit"] is found["f_measure", "regularity"] is None
    assert "none found in" in result.to_html()


def test_sclite_overall_and_per_utterance(data):
    folder = data / "sclite"
    result = campaign(f"task.gold={folder}/csrnab.ref", f"task.submissions={folder}/csrnab.hyp")
    (row,) = (row for row in result["estimates"] if (row["participant"], row["measure"]) == ("csrnab", "wer"))
    assert row["details"] == {"length": 1406, "substitutions": 131, "deletions": 12, "insertions": 26}
    official = re.findall(
        r"id: \((\w+)\)\nScores: \(#C #S #D #I\) (\d+) (\d+) (\d+) (\d+)", (folder / "test1.pra").read_text()
    )
    expected = {item: (int(s) + int(d) + int(i)) / (int(c) + int(s) + int(d)) for item, c, s, d, i in official}
    assert {row["item"]: row["wer"] for row in result["per_item"] if row["participant"] == "csrnab"} == pytest.approx(
        expected
    )


@given(*[st.lists(st.text("abc", min_size=1, max_size=3), min_size=size, max_size=6).map(" ".join) for size in (1, 0)])
def test_the_character_error_rate_is_jiwers(reference, hypothesis):
    errors, length, *_ = ErrorRate("character").statistics(Reference.parse(reference), hypothesis)
    assert errors / length == pytest.approx(jiwer.cer(reference, hypothesis))


@pytest.mark.slow
def test_empty_references_alternatives_and_phonemes():
    write("key.trn", "a b (1)", " (2)")
    assert (
        campaign("task.gold=key.trn", "task.submissions=" + write("x.trn", "A b (1)", "uh (2)"))["scores"]["x"]["wer"]
        == 0.5
    )
    assert campaign("task=phonemes", "task.gold=key.trn", "task.submissions=x.trn")["scores"]["x"] == {"per": 1}
    write("key.csv", "id;text", "1;{ it is / it's } { @ / a } cat", "2;okay", "2;ok then")
    assert campaign("task.gold=key.csv", "task.submissions=" + write("y.trn", "it's cat (1)", "ok then (2)"))["scores"][
        "y"
    ] == {"wer": 0, "cer": 0}


def test_all_cases_of_the_reference_coreference_scorer(data):
    cases, task = json.loads((data / "coreference/expected.json").read_text()), Coreference()
    assert len(cases) == 36
    for case in cases:
        reading = task.checking()
        key = task.read_key(data / "coreference" / case["key"], reading)
        response = task.read_response(data / "coreference" / case["response"], key, reading)
        reading.conclude()
        for kind, name in [("muc", "muc"), ("b_cubed", "bcub"), ("ceaf_m", "ceafm"), ("ceaf_e", "ceafe")]:
            if expected := case["expected_recall_precision_f1"].get(name):
                measure = CoreferenceMeasure(kind)
                totals = measure.table(list(key.answers.values()), [response[item] for item in key.answers]).sum(axis=0)
                assert [*measure.details(totals).values(), measure.value(totals)] == pytest.approx(
                    expected, abs=1e-4
                ), case["id"]


def test_muc_rewards_merging_all_mentions_and_a_release_hides_the_entities():
    lines = [
        line
        for n in range(5)
        for line in (f"#begin document (d{n})", *(f"w{k} ({k % 4})" for k in range(16)), "#end document")
    ]
    files = ["task=coreference", "task.gold=" + write("key.conll", *lines)]
    result = campaign(*files, "task.submissions=key.conll")
    assert counterexamples(result)["muc", "lower limit"].startswith("merging all mentions scores 0.889")
    assert result["scores"]["key"] == {"muc": 1, "b_cubed": 1, "ceaf_m": 1, "ceaf_e": 1}
    blind = (campaign(*files, "step=release").folder / "release/test_input.conll").read_text()
    assert "w3 -" in blind
    assert not re.search(r"\(\d", blind)


def test_grace_and_cross_entropy():
    write("key.csv", "id,label", "1,N", "2,V|A", "3,N", "4,NA")
    write("tags.csv", "id,label", "1,N", "2,A", "3,N|V")
    write("wide.csv", "id,p:N,p:V,p:A,p:NA", "1,.7,.3,0,0", "2,.4,.3,.3,0", "3,.5,.5,0,0", "4,.1,0,0,.9")
    scores = campaign("task=labelling", "task.gold=key.csv", "task.submissions=[tags.csv,wide.csv]")["scores"]
    assert scores["tags"] == {"accuracy": 0.5, "decision": 0.5, "precision": 1, "cross_entropy": None}
    bits = log_loss([1] * 4, [0.7, 0.6, 0.5, 0.9], labels=[0, 1]) / np.log(2)
    assert scores["wide"] == pytest.approx(
        {"accuracy": 0.5, "decision": 0.75, "precision": 2 / 3, "cross_entropy": bits}
    )
    assert scores["baseline"]["accuracy"] == 0.5


def test_ratings_on_several_criteria():
    rng = np.random.default_rng(0)
    rows = pd.MultiIndex.from_product([["x", "y"], range(30), list("abc")], names=["system", "item", "rater"]).to_frame(
        index=False
    )
    rows = rows.assign(
        naturalness=rng.integers(1, 4, 180) + 2 * (rows["system"] == "y"), effort=rng.integers(1, 6, 180)
    )
    rows.to_csv("ratings.csv", index=False)
    result = campaign("task=ratings", "task.submissions=ratings.csv", "task.lower_is_better=effort")
    assert result["scores"]["y"] == pytest.approx(
        rows[rows["system"] == "y"][["naturalness", "effort"]].mean().to_dict()
    )
    assert (result["ranks"]["y"]["naturalness"], result["scores"]["baseline"]["effort"]) == ([1, 1], 3)
    assert {row["about"] for row in result["agreement"]["coefficients"]} == {"naturalness", "effort"}


def test_bleu_as_a_measure_of_ones_own():
    references = ["the cat sat on the mat today", "a bus leaves from here at five", "where is the next stop please"]
    outputs = ["the cat sat on a mat today", "a bus leaves here at five", "where is the next stop"]
    for name, texts in [("key.trn", references), ("mt.trn", outputs)]:
        write(name, *(f"{text} ({k})" for k, text in enumerate(texts)))
    folder = EXAMPLES / "own_parts"
    result = campaign("--config-dir", str(folder), "task=translation", "task.gold=key.trn", "task.submissions=mt.trn")
    assert result["scores"]["mt"]["bleu"] == pytest.approx(sacrebleu.corpus_bleu(outputs, [references]).score)
    assert ("bleu", "regularity") in counterexamples(result)
    assert "Took your task/translation.yaml" in result["notes"][-1]


def test_intervals_and_tests_of_a_mean():
    def estimate(values):
        return ScoreEstimate.of(np.column_stack([values, np.ones(len(values))]), Measure().value)

    old, new = np.arange(100) < 50, np.arange(100) < 58
    assert estimate(new).against(estimate(old)) == pytest.approx(stats.binomtest(8, 8).pvalue)
    assert estimate(new).against(estimate(new)) == 1
    for right in (new, np.ones(100)):
        assert estimate(right).interval(0.05, (0, 1)) == pytest.approx(
            proportion_confint(right.sum(), 100, method="wilson"), abs=0.003
        )
    first, second = np.random.default_rng(0).random((2, 30))
    assert estimate(first).against(estimate(second)) == pytest.approx(stats.ttest_rel(first, second).pvalue)


def coefficients(ratings):
    return {
        (row.coefficient, row.raters): vars(row) for row in agreement(pd.DataFrame(ratings), "label", None, 0.05, 0)
    }


def test_agreement_matches_other_libraries():
    rng = np.random.default_rng(0)
    ratings = np.clip(rng.integers(1, 6, (200, 1)) + rng.integers(-1, 2, (200, 3)), 1, 5).astype(float)
    ratings[rng.random((200, 3)) < 0.2] = np.nan
    found, both = coefficients(ratings), ratings[~np.isnan(ratings[:, :2]).any(axis=1), :2]
    for name, weights in [("kappa", None), ("kappa, linear", "linear"), ("kappa, quadratic", "quadratic")]:
        assert found[name, "0 and 1"]["value"] == pytest.approx(cohen_kappa_score(*both.T, weights=weights))
    for name, level in [("alpha", "nominal"), ("alpha, interval", "interval")]:
        row = found[name, "all"]
        assert row["value"] == pytest.approx(krippendorff.alpha(ratings.T, level_of_measurement=level))
        assert row["value"] - 0.1 < row["interval"][0] < row["value"] < row["interval"][1] < row["value"] + 0.1


def test_degenerate_agreement():
    kappa = coefficients([["success", "success"]] * 10)["kappa", "0 and 1"]
    assert (kappa["agreement"], kappa["value"]) == (1, None)
    assert "all ratings are the same" in kappa["reason"]
    assert (
        coefficients([["a", "a", None], ["b", None, "b"], ["a", "a", "a"], [None, None, "b"]])["alpha", "all"]["value"]
        == 1
    )


@pytest.mark.parametrize(
    ("key", "response", "rate"),
    [
        ([";; references (version 2)", "a b (1)"], "a b (1)", 0),
        (["a @ b (1)"], "a b (1)", 0),
        (["{laugh} a (1)"], "{laugh} a (1)", 0),
        (["{ @ / a b } c (1)"], "a c (1)", 1 / 3),
    ],
)
@pytest.mark.slow
def test_trn_files_mean_what_they_do_to_sclite(key, response, rate):
    result = campaign("task.gold=" + write("key.trn", *key), "task.submissions=" + write("x.trn", response))
    assert result["scores"]["x"]["wer"] == pytest.approx(rate)


def test_only_the_key_has_alternatives_and_sampa_has_no_syntax():
    write("key.trn", "{ b @ t (1)")
    files = ["task.gold=key.trn", f"task.submissions=[{write('x.trn', '{ b t (1)')},{write('y.trn', '{ a / b } (1)')}]"]
    result = campaign("task=phonemes", *files)
    assert result["scores"]["x"]["per"] == 0.25
    assert "y.trn line 1: only the key" in result["participants"][1]["errors"][0]


def test_a_topic_without_relevant_documents_scores_zero_and_blames_no_measure():
    write("qrels", "1 0 a 1", "1 0 c 1", "1 0 d 1", "1 0 e 1", "2 0 b -2")
    runs = [write(f"input.{name}", "1 Q0 a 1 5 x", "2 Q0 b 1 5 x") for name in "pq"]
    result = campaign("task=retrieval", "task.gold=qrels", f"task.submissions=[{','.join(runs)}]")
    assert result["scores"]["input.p"]["precision"] == 0.5
    found = counterexamples(result)
    assert "perfect response" not in (found["map", "upper limit"] or "")
    assert "dropping right documents at 50% gets the best score" in found["precision", "upper limit"]


def test_labels_are_the_same_with_probabilities_and_from_annotators():
    write("marks.csv", "id,first,second,batch", "1,1.0,1,1", "2,0.0,0,1", "3,0|1,,0")
    write("x.csv", "id,label,probability", "1,1.0,0.9", "2,0.0,0.8", "3,1.0,0.6")
    write("y.csv", "id,label", "1,1", "2,0", "3,0")
    files = ["task.annotations=marks.csv", "task.annotators=[first,second]", "task.submissions=[x.csv,y.csv]"]
    result = campaign("task=labelling", *files, "summary=minimum")
    assert (result["scores"]["x"]["accuracy"], result["scores"]["y"]["accuracy"]) == (1, 1)
    assert result["assessment"]["y"]["summary"] == 1


def test_tags_that_hold_the_separator_or_a_quotation_mark():
    rows = ['1\t"\tA=1|B=2', "2\tgo\tA=1|B=3", '3\t"\tA=2|B=2', "4\tstop\tA=2"]
    files = [f"task.{key}=" + write(f"{key}.tsv", "id\tword\ttag", *rows) for key in ("gold", "submissions")]
    assert "task.separator=null" in campaign("task=labelling", *files)["warnings"][0]
    result = campaign("task=labelling", *files, "task.separator=null")
    assert (result["data"]["items"], result["scores"]["submissions"]["accuracy"], result["warnings"]) == (4, 1, [])


def test_rating_sheets_of_one_listener_each_with_items_of_each_systems_own():
    for listener in "pq":
        rows = (
            f"{who}_{k},{who},{['en', 'fr'][k % 2]},{low + k % 2}"
            for k in range(8)
            for who, low in [("x", 1), ("shy", 4)]
        )
        write(f"sheets/{listener}.csv", "item,system,language,quality", *rows)
    result = campaign("task=ratings", "task.submissions=sheets", "anonymous=shy")
    assert (result["scores"]["x"]["quality"], result["scores"]["anonymous-1"]["quality"]) == (1.5, 4.5)
    assert result["agreement"]["coefficients"][0]["value"] == 1
    assert {row["group"]: row["value"] for row in result["breakdowns"] if row["participant"] == "x"} == {
        "en": 1,
        "fr": 2,
    }
    assert "shy" not in json.dumps(result.to_dict())
    assert not any(counterexamples(result).values())


def test_listeners_are_not_taken_for_systems():
    write(
        "lab.csv", "participant,condition,item,quality", *(f"L{r},{c},{k},3" for r in "01" for c in "xy" for k in "01")
    )
    with pytest.raises(DialexpError, match="task\\.system"):
        campaign("task=ratings", "task.submissions=lab.csv")
    scores = campaign("task=ratings", "task.submissions=lab.csv", "task.system=condition")["scores"]
    assert set(scores) == {"x", "y", "baseline"}


def test_an_error_rates_interval_covers_and_keeps_a_width_at_zero():
    def interval(errors):
        return ScoreEstimate.of(np.column_stack([errors, np.full(len(errors), 8)]), Measure().value).interval_of_rate(
            0.05, 1
        )

    drawn = np.random.default_rng(0).negative_binomial(0.5, 1 / 3, (400, 20))  # a mean of 1, and skewed
    assert np.mean([low <= 1 / 8 <= high for low, high in map(interval, drawn)]) > 0.92
    assert interval(np.zeros(5))[1] > 0.5
