from collections import Counter

import numpy as np
import pandas as pd
import pytest
from helpers import TABLE_2, notes_of, sides, warnings_of
from hypothesis import given
from hypothesis import strategies as st

from dialexp import make_corpus
from dialexp.features import FeatureSet
from dialexp.features.screen import screen
from dialexp.features.tokens import count_words, tokenise
from dialexp.readers import Simulated
from dialexp.selection.scaling import standardise

DIALOGUES = pd.DataFrame({"id": list("abcd"), "system": ["old", "old", "new", "new"], "success": [1, 0, 1, 0]})
COLUMNS = ["dialogue", "state", "system_text", "text", "system_start", "system_end", "user_start", "user_end"]
TURNS = pd.DataFrame(
    [
        ["a", "from", "From where?", "Forbes forbes avenue", 0, 2, 3, 5],
        ["a", "from", "From where?", "", 6, 8, 7.5, 8.5],
        ["a", "to", "To where?", "downtown", 11.5, 13, 13, 14],
        *[[name, "from", "From where?", "Murray", 0, 2, 2, 3] for name in "bcd"],
    ],
    columns=COLUMNS,
)


def table(corpus, **settings):
    features = FeatureSet(min_dialogues=1, **settings).extract(corpus)
    return pd.DataFrame(features.values(range(len(features))), columns=features.names)


def test_values_worked_out_by_hand():
    dialogues = DIALOGUES.assign(at=["2026-03-07 01:30", "2026-03-09 19:00", "2026-03-08 22:00", None])
    values = table(make_corpus(dialogues, TURNS, system_first=True, time="at"), window=2)
    expected = {
        "turns": 3,
        "duration": 14,
        "reprompts": 1,
        "words/all": 4 / 3,
        "unique_words/first2": 1,
        "repeated_words/first2": 0.5,
        "word:forbes/all": 2 / 3,
        "word:forbes/state:from": 1,
        "turn_length/all": (5 + 2.5 + 2.5) / 3,
        "utterance_length/first2": 1.5,
        "words_per_minute/all": (90 + 0 + 60) / 3,
        "failed_prompts/all": 1,
        "failed_prompt_rate/all": 1 / 3,
        "barge_ins/all": 1 / 3,
        "barge_in_seconds/first2": 0.25,
        "machine_user_pause/all": 1 / 3,
        "user_machine_pause/all": 2,
        "in_state:from/all": 2,
        "questions/all": 1,
    }
    assert values.loc[0, list(expected)].to_dict() == pytest.approx(expected)
    assert values.loc[:2, ["hour", "evening", "weekend", "weekend_night"]].to_numpy().tolist() == [
        [1, 0, 1, 1],
        [19, 1, 0, 0],
        [22, 1, 1, 0],
    ]
    assert values.loc[3, ["hour", "weekend", "user_machine_pause/all"]].isna().all()
    assert not values.columns.str.endswith("state:to").any()  # it lies outside the window


def test_what_a_log_lacks_is_left_out_and_reported():
    corpus = make_corpus(DIALOGUES, TURNS[["dialogue", "text"]])
    assert not table(corpus).columns.str.contains("power|pause|parse|hour|duration").any()
    assert "power_mean" in notes_of(FeatureSet().extract(corpus))[0]


def test_a_property_of_one_side_is_left_out_with_a_warning():
    corpus = make_corpus(DIALOGUES, TURNS[["dialogue", "text"]].assign(power_mean=[1, 2, 3, 4, None, None]))
    features = screen(FeatureSet().extract(corpus), corpus)
    assert not [name for name in features.names if "power" in name]
    assert warnings_of(features) == ["Logged on one side only (old), and so left out: power_mean."]


def test_simulated_calls_give_all_of_table_2_and_nothing_else():
    features = FeatureSet(paper_only=True).extract(sides(Simulated()))
    assert {feature.family for feature in features.about} == TABLE_2 | {"word"}
    assert all(feature.description and feature.unit for feature in features.about)
    assert {"parse_errors/all", "parse_errors/first5", "parse_errors/state:origin"} <= set(features.names)


def test_early_features_do_not_depend_on_later_turns():
    turns = pd.concat([TURNS, TURNS[3:], TURNS[3:]])
    whole = make_corpus(DIALOGUES, turns, system_first=True)
    changed = make_corpus(DIALOGUES, pd.concat([turns, TURNS.iloc[[2, 2]].assign(text="thanks")]), system_first=True)
    pd.testing.assert_frame_equal(table(whole, early_only=True, window=2), table(changed, early_only=True, window=2))


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("That’s the 61C, isn't it?", ["that's", "the", "61c", "isn't", "it"]),
        ("Cafe\u0301 STRASSE Straße", ["café", "strasse", "strasse"]),
        ("Привет, мир", ["привет", "мир"]),
        ("नमस्ते दुनिया", ["नमस्ते", "दुनिया"]),
        ("مرحبا بك", ["مرحبا", "بك"]),
        ("我要退款。ok", ["我", "要", "退", "款", "ok"]),
        ("バスは", ["バス", "は"]),
        ("ไม่ดี", ["ไ", "ม่", "ดี"]),
        ("fine👍🏽", ["fine", "👍🏽"]),
    ],
)
def test_words_in_any_script(text, words):
    assert tokenise(text) == words


@given(st.lists(st.none() | st.text("ab É退'.\n\u2028", max_size=20), max_size=8))
def test_vectorised_counts_equal_counting_text_by_text(texts):
    counts = count_words(pd.Series(texts, dtype="str"))
    for text, row in zip(texts, counts.matrix.toarray(), strict=True):
        assert {term: n for term, n in zip(counts.terms, row, strict=True) if n} == Counter(tokenise(text or ""))


def test_a_sparse_copy_of_a_dense_column_is_left_out_in_any_order_of_the_rows():
    features, rows = FeatureSet().extract(sides(Simulated())), np.random.default_rng(0).permutation(86)[:60]
    word = features.dense.shape[1] + int(abs(np.diff(features.counts.indptr) - 43).argmin())  # half of them say it
    features.dense[:, 0] = features.values([word])[:, 0]
    kept = standardise(features, rows)[1].kept
    assert 0 in kept
    assert word not in kept
    assert kept.tolist() == standardise(features, np.sort(rows))[1].kept.tolist()


@pytest.mark.parametrize("rows", [np.arange(0, 86, 2), np.arange(84, -1, -2)])
def test_the_design_is_z_scored_on_its_own_rows_without_copies_or_rare_words(rows):
    features = FeatureSet().extract(sides(Simulated()))
    design, scaling = standardise(features, rows)
    everything = np.arange(design.shape[1])
    Z = design.columns(everything)
    np.testing.assert_allclose(Z.mean(axis=1), 0, atol=1e-6)
    np.testing.assert_allclose(Z.std(axis=1), 1, atol=1e-6)
    np.testing.assert_allclose(Z, scaling.columns(everything, rows), atol=1e-6)
    assert (abs(np.corrcoef(Z) - np.eye(len(Z))) < 1 - 1e-12).all()
    words = features.values([j for j in scaling.kept if features.names[j].startswith("word:")])[rows]
    assert (words > 0).sum(axis=0).min() == 3
