"""Trees, links, segments, trials, slots and terms, on simulated files against other scorers."""

import numpy as np
import pytest
import segeval
from dialects import write_lines
from helpers import campaign, write
from nltk.translate import Alignment, alignment_error_rate
from PYEVALB import parser, scorer
from scipy.optimize import brentq
from sklearn.metrics import f1_score, roc_curve
from sklearn.preprocessing import MultiLabelBinarizer

from dialexp import DialexpError


def scores(task, key, response):
    files = [
        write(name, *lines) if isinstance(lines, list) else lines
        for name, lines in (("key.txt", key), ("a.txt", response))
    ]
    result = campaign(f"task={task}", f"task.gold={files[0]}", f"task.submissions={files[1]}", "coherence.tries=1")
    assert not [
        check
        for check in result["coherence"]["checks"]
        if check["criterion"] == "upper limit" and "perfect" in str(check)
    ]
    return result["scores"]["a"]


def tree(rng, start, end):
    if end - start == 1:
        return f"(NN w{start})"
    middle = rng.integers(start + 1, end)
    return f"({rng.choice(['NP', 'VP'])} {tree(rng, start, middle)} {tree(rng, middle, end)})"


def test_parseval_is_evalbs():
    rng = np.random.default_rng(0)
    pairs = [(tree(rng, 0, length), tree(rng, 0, length)) for length in rng.integers(2, 9, 40)]
    theirs = [scorer.Scorer().score_trees(*map(parser.create_from_bracket_string, pair)) for pair in pairs]
    recall = sum(own.matched_brackets for own in theirs) / sum(own.gold_brackets for own in theirs)
    key, response = map(list, zip(*pairs, strict=True))
    assert scores("constituency", key, response)["bracket_recall"] == pytest.approx(recall)


def test_punctuation_traces_functions_and_the_top_do_not_count():
    key = ["( (S (NP-SBJ-1 (PRP I))", "  (VP (VB give) (PRT (RP up)) (NP (-NONE- *)))", "  (. .)) )"]
    assert (
        scores("constituency", key, ["(ROOT (S (NP (PRP I)) (VP (VB give) (ADVP (RB up)) (NN .))))"])["bracket_f1"] == 1
    )
    assert scores("constituency", key, ["(S (NP (NP (PRP I))) (VB give) (RB up) (. .))"]) == pytest.approx(
        {"bracket_f1": 4 / 7, "bracket_precision": 2 / 3, "bracket_recall": 2 / 4}
    )
    with pytest.raises(DialexpError, match="2 words, but its item has 4"):
        scores("constituency", key, ["(S (PRP I) (VB quit))"])


def test_the_alignment_error_rate_is_nltks():
    rng = np.random.default_rng(0)
    sure, maybe, given = ([set(map(tuple, rng.integers(5, size=(5, 2)).tolist())) for _ in range(30)] for _ in range(3))
    given = [own | set(sorted(true)[:2]) for own, true in zip(given, sure, strict=True)]

    def spelt(links, sign="-", shift=0):
        return " ".join(f"{i + shift}{sign}{j + shift}" for i, j in links)

    def whole(sentences):
        return Alignment({(10 * k + i, j) for k, links in enumerate(sentences) for i, j in links})

    key = [f"{spelt(own)} {spelt(more - own, '?')}" for own, more in zip(sure, maybe, strict=True)]
    theirs = alignment_error_rate(whole(sure), whole(given), Alignment(whole(sure) | whole(maybe)))
    assert scores("word_alignment", key, list(map(spelt, given)))["aer"] == pytest.approx(theirs)
    with pytest.raises(DialexpError, match="counts words from 1"):
        scores("word_alignment", key, [spelt(own, shift=1) for own in sure])


def test_pk_and_window_diff_are_segevals():
    rng = np.random.default_rng(0)

    def lengths(units):
        return tuple(
            np.diff([0, *sorted(rng.choice(np.arange(1, units), rng.integers(1, 6), replace=False)), units]).tolist()
        )

    pairs = [(lengths(units), lengths(units)) for units in rng.integers(15, 50, 30)]
    key, response = ([" ".join(map(str, own)) for own in side] for side in zip(*pairs, strict=True))
    theirs = {
        name: np.mean([float(getattr(segeval, name)(given, true)) for true, given in pairs])
        for name in ("pk", "window_diff")
    }
    assert scores("segmentation", key, response) == pytest.approx(theirs)
    with pytest.raises(DialexpError, match="add up to 9"):
        scores("segmentation", ["5 5"], ["4 5"])


@pytest.mark.parametrize("digits", [1, 6])
def test_detection_follows_scikit_learns_curve(digits):
    rng = np.random.default_rng(0)
    is_target = rng.random(600) < 0.3
    given = (rng.normal(size=600) + 2.5 * is_target - 1.5).round(digits)
    key = [f"{int(true)} speaker{k % 7} test{k}" for k, true in enumerate(is_target)]
    response = [f"speaker{k % 7} test{k} {score}" for k, score in enumerate(given)][::-1]
    alarms, hits, _ = roc_curve(is_target, given, drop_intermediate=False)
    eer = brentq(lambda alarm: 1 - alarm - np.interp(alarm, alarms + np.arange(len(alarms)) * 1e-13, hits), 0, 1)
    assert scores("speaker_verification", key, response) == pytest.approx(
        {"eer": eer, "min_dcf": (1 - hits + 99 * alarms).min()}
    )
    cost = (given[is_target] <= 0).mean() + 4.9 * (given[~is_target] > 0).mean()
    assert scores("topic_detection", key, response)["detection_cost"] == pytest.approx(cost)


def test_leaving_out_a_trial_is_an_error():
    key = [f"topic story{k} {'yes' if k < 4 else 'no'}" for k in range(8)]
    assert scores("speaker_verification", key, key[2:])["min_dcf"] == 0.5


def test_slot_and_term_f1_are_scikit_learns():
    rng = np.random.default_rng(0)
    key, given = (
        [{slot: f"value {rng.integers(3)}" for slot in ("city", "day") if rng.random() < 0.8} for _ in range(40)]
        for _ in range(2)
    )
    flags = MultiLabelBinarizer().fit_transform([own.items() for own in key + given])
    records = write_lines("key.jsonl", [{"id": k, "slots": own} for k, own in enumerate(key)])
    rows = write(
        "a.csv",
        "id,slot,value",
        *(f"{k},{slot},{value.upper()}" for k, own in enumerate(given) for slot, value in own.items()),
    )
    assert scores("template_filling", records, rows)["slot_f1"] == pytest.approx(
        f1_score(flags[:40], flags[40:], average="micro")
    )
    assert scores("terminology", ["heart failure", "stent", "artery"], ["Heart  failure", "patient"])[
        "term_f1"
    ] == pytest.approx(0.4)


def test_nists_tables_name_a_trial_in_several_columns():
    trials = [(f"m{model}\tseg{k}\ta", k == model) for model in range(3) for k in range(4)]
    key = [
        "modelid\tsegmentid\tside\ttargettype\tgender",
        *(f"{t}\t{'non' * (not true)}target\tf" for t, true in trials),
    ]
    response = ["modelid\tsegmentid\tside\tLLR", *(f"{t}\t{4 * true - 2}" for t, true in trials[::-1])]
    assert scores("speaker_verification", write("key.tsv", *key), write("a.tsv", *response))["eer"] == 0


@pytest.mark.parametrize(("value", "said"), [("YES 0.9", "both a decision and a score"), ("0.3", "probabilities")])
def test_a_detection_that_would_be_misread_is_refused(value, said):
    key = [f"topic story{k} {'yes' if k < 4 else 'no'}" for k in range(8)]
    with pytest.raises(DialexpError, match=said):
        scores("topic_detection", key, [f"topic story{k} {value}" for k in range(8)])


def test_a_list_of_trials_is_released_unless_it_has_the_answers():
    trials = [f"speaker{k % 7}/a.wav speaker{k}/B.wav" for k in range(40)]
    key = write("key.txt", *(f"{k % 2} {trial}" for k, trial in enumerate(trials)))
    release = ["task=speaker_verification", f"task.gold={key}", "step=release"]
    result = campaign(*release, f"task.items={write('trials.txt', *trials)}")
    assert set((result.folder / "release/test_items.csv").read_text().splitlines()[1:]) < set(trials)
    with pytest.raises(DialexpError, match="has the answers"):
        campaign(*release, f"task.items={key}")


def test_a_column_with_the_slots_marked_is_not_released():
    cities = [f"town{k}" for k in range(30)]
    write_lines("key.jsonl", [{"id": city, "slots": {"to_city": city}} for city in cities])
    rows = [{"id": city, "text": f"fly to {city}", "marked": f"fly to [to_city : {city}]"} for city in cities]
    write_lines("items.jsonl", rows)
    result = campaign("task=template_filling", "task.gold=key.jsonl", "task.items=items.jsonl", "step=release")
    assert (result.folder / "release/test_items.csv").read_text().startswith("id,text\n")
