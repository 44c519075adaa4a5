"""Entities, translation, summaries, parses and language models, on simulated files against their own scorers."""

import json
import math
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import sacrebleu
from helpers import CASES, campaign, write
from rouge_score.rouge_scorer import RougeScorer
from seqeval.metrics import classification_report
from udtools import udeval

from dialexp.campaign.tasks.word_vote import aligned_vote

TEXT = "The the bus leaves at five , when does it arrive in town ? Next stop is 3.50 running runs ."
VOCABULARY = TEXT.split()
TAGS = ["O"] * 6 + [f"{edge}-{kind}" for edge in "BIES" for kind in ("PER", "LOC")]


def scored(task, key, response, *more):
    return campaign(f"task={task}", f"task.gold={key}", f"task.submissions={response}", "coherence.tries=1", *more)


def sentences(rng, count=25):
    return [list(rng.choice(VOCABULARY, rng.integers(2, 14))) for _ in range(count)]


def garbled(rng, rows, options, share=0.3):
    return [[rng.choice(options) if rng.random() < share else entry for entry in row] for row in rows]


def texts(rows):
    return [" ".join(row) for row in rows]


def conll(name, words, tags):
    lines = [
        line for pair in zip(words, tags, strict=True) for line in (*map(" NN ".join, zip(*pair, strict=True)), "")
    ]
    return write(name, "-DOCSTART- -X- O", "", *lines)


def by_token(name, tags, **ids):
    rows = pd.DataFrame([(f"s{n}", k, tag) for n, row in enumerate(tags) for k, tag in enumerate(row)])
    made = {"sentence": rows[0], "place": rows[1], "unique": rows[0] + "-" + rows[1].astype(str)}
    pd.DataFrame({column: made[kind] for column, kind in ids.items()} | {"tag": rows[2]}).to_csv(name, index=False)
    return name


def records(name, rows, field):
    return write(name, *(json.dumps({"id": number, field: row}) for number, row in enumerate(rows, 1)))


@pytest.mark.parametrize("layout", ["conll", "lists", "spaced", "repeated id", "sentence and place", "token ids"])
@pytest.mark.slow
def test_entities_are_seqevals_in_every_layout(layout):
    rng = np.random.default_rng(len(layout))
    words = sentences(rng)
    words[0][0] = "#"
    true = garbled(rng, words, TAGS, 1)
    given = garbled(rng, true, TAGS)
    save = {
        "conll": lambda name, tags: conll(f"{name}.txt", words, tags),
        "lists": lambda name, tags: records(f"{name}.jsonl", tags, "ner_tags"),
        "spaced": lambda name, tags: write(
            f"{name}.csv", "id,tags", *(f"{k},{row}" for k, row in enumerate(texts(tags)))
        ),
        "repeated id": lambda name, tags: by_token(f"{name}.csv", tags, id="sentence"),
        "sentence and place": lambda name, tags: by_token(f"{name}.csv", tags, sentence="sentence", id="place"),
        "token ids": lambda name, tags: by_token(f"{name}.csv", tags, id="unique", sentence="sentence"),
    }[layout]
    result = scored("entities", save("key", true), save("x", given))
    names = {"entity_f1": "f1-score", "entity_precision": "precision", "entity_recall": "recall"}
    expected = classification_report(true, given, output_dict=True)
    assert result["scores"]["x"] == pytest.approx({ours: expected["micro avg"][name] for ours, name in names.items()})
    by_type = {
        (row["group"], row["measure"]): row["value"] for row in result["breakdowns"] if row["participant"] == "x"
    }
    assert by_type == pytest.approx(
        {(kind, ours): expected[kind][names[ours]] for kind in ("LOC", "PER") for ours in names}
    )
    assert result["warnings"] == []


@pytest.mark.slow
def test_finding_no_entity_wins_at_labelling_which_points_to_entities():
    true = [["O"] * 8 + ["B-PER", "I-PER"]] * 12
    by_token("key.csv", true, id="unique")
    by_token("idle.csv", [["O"] * 10] * 12, id="unique")
    by_token("eager.csv", [["B-PER", "O", "B-PER", "O", "B-PER", "O", "O", "O", "B-PER", "I-PER"]] * 12, id="unique")
    labelled, spans = (scored(task, "key.csv", "[idle.csv,eager.csv]") for task in ("labelling", "entities"))
    assert "task=entities" in labelled["warnings"][0]
    assert "fails a check of coherence" in labelled.to_markdown()
    assert "Even the baseline is marked good on accuracy" in repr(labelled)
    assert [spans["scores"][who]["entity_f1"] for who in ("idle", "eager")] == [0, 0.4]
    assert "coherence" not in repr(spans)
    assert "Unsound when read alone: entity" in spans.to_markdown()


def test_a_sentence_too_few_or_a_token_too_many_is_not_scored():
    words, tags = [["a", "b"], ["c"], ["d", "e", "f"]], [["B-X", "O"], ["O"], ["O", "B-X", "I-X"]]
    conll("runs/short.txt", words[1:], tags[1:])
    conll("runs/long.txt", [["a", "b", "!"], *words[1:]], [["O"] * 3, *tags[1:]])
    conll("runs/whole.txt", words, tags)
    errors = {
        row["name"]: row["errors"] for row in scored("entities", conll("key.txt", words, tags), "runs")["participants"]
    }
    assert "2 sentences without ids, for 3 items" in errors["short"][0]
    assert ("line 3: this sentence has 3 tokens" in errors["long"][0], errors["whole"]) == (True, [])


@pytest.mark.parametrize(("seed", "share"), [(0, 0.2), (1, 0.85)])
def test_bleu_and_chrf_are_sacrebleus_with_its_signature(seed, share):
    rng = np.random.default_rng(seed)
    first = sentences(rng)
    references = [texts(first), texts(garbled(rng, first, VOCABULARY))]
    outputs = texts(garbled(rng, first, [*VOCABULARY, "", "", ""], share))
    outputs[3] = outputs[-1] = ""
    files = [write(f"ref{number}.txt", *lines) for number, lines in enumerate(references)]
    result = scored("translation", f"[{','.join(files)}]", write("x.txt", *outputs))
    for name, scorer in [("bleu", sacrebleu.BLEU()), ("chrf", sacrebleu.CHRF())]:
        assert result["scores"]["x"][name] == pytest.approx(scorer.corpus_score(outputs, references).score)
        assert result["measures"][name]["signature"] == str(scorer.get_signature())
        assert str(scorer.get_signature()) in result.to_html()


def test_bleus_interval_is_as_wide_as_a_bootstraps_and_copying_is_the_baseline():
    rng = np.random.default_rng(0)
    true = sentences(rng, 150)
    references, outputs = texts(true), texts(garbled(rng, true, VOCABULARY))
    pd.DataFrame({"id": range(150), "source": "le bus", "reference": references}).to_csv("key.csv", index=False)
    result = scored("translation", "key.csv", write("x.txt", *outputs), "task.measures.chrf=null")
    (row,) = (row for row in result["estimates"] if row["participant"] == "x")
    resampled = sacrebleu.BLEU().corpus_score(outputs, [references], n_bootstrap=400)
    assert (row["interval"][1] - row["interval"][0]) / 2 == pytest.approx(resampled._ci, rel=0.2)
    assert (result["baseline"]["description"], result["ranks"]["x"]["bleu"]) == ("copying the source", [1, 1])


@pytest.mark.slow
def test_text_without_spaces_is_not_scored_by_words_in_silence():
    lines = ["今天的天气非常好", "下一班车五点出发", "请问车站在哪里"]
    files = write("key.txt", *lines), write("x.txt", *lines)
    assert "tokenize=null" in scored("translation", *files, "task.measures.bleu.tokenize=13a")["warnings"][0]
    assert scored("translation", *files)["scores"]["x"]["bleu"] == pytest.approx(100)
    summaries = scored("summarisation", *files)
    assert (summaries["scores"]["x"]["rouge_l"], "any script" in summaries["notes"][0]) == (1, True)


@pytest.mark.parametrize("stem", [False, True])
@pytest.mark.slow
def test_rouge_is_rouge_scores(stem):
    rng = np.random.default_rng(0)
    first = sentences(rng)
    references = list(zip(texts(first), texts(garbled(rng, first, VOCABULARY)), strict=True))
    outputs = texts(garbled(rng, first, VOCABULARY))
    files = records("key.jsonl", references, "summary"), records("x.jsonl", outputs, "prediction")
    names = {"rouge_l": "rougeL", "rouge_1": "rouge1", "rouge_2": "rouge2"}
    each = list(map(RougeScorer(list(names.values()), use_stemmer=stem).score_multi, references, outputs))
    assert scored("summarisation", *files, f"task.stem={stem}")["scores"]["x"] == pytest.approx(
        {ours: np.mean([scores[name].fmeasure for scores in each]) for ours, name in names.items()}
    )


def treebank(name, words, rng):
    lines = []
    for number, sentence in enumerate(words):
        lines += [f"# sent_id = S{number}", "\t".join(["1-2", "".join(sentence[:2]), *"_" * 8])]
        for k, word in enumerate(sentence):
            relation = rng.choice(["obj", "obl", "obl:tmod", "punct"]) if k else "root"
            head = rng.integers(max(k - 1, 1), k + 1) if k else 0
            lines.append(f"{k + 1}\t{word}\t_\tX\t_\t_\t{head}\t{relation}\t_\t_")
        lines += ["\t".join([f"{len(sentence)}.1", "gone", *"_" * 8]), ""]
    return write(name, *lines)


@pytest.mark.parametrize("seed", range(2))
def test_las_and_uas_are_those_of_the_conll_scorer(seed):
    rng = np.random.default_rng(seed)
    words = sentences(rng)
    files = treebank("key.conllu", words, rng), treebank("x.conllu", words, rng)
    expected = udeval.evaluate(*map(udeval.load_conllu_file, files))
    result = scored("dependencies", *files)
    assert result["scores"]["x"] == pytest.approx({"las": expected["LAS"].f1, "uas": expected["UAS"].f1})
    assert result["warnings"] == []


def test_a_treebank_with_a_partial_key_goes_out_whole_and_blind():
    words = sentences(np.random.default_rng(0))
    files = [
        f"task.{name}=" + treebank(f"{name}.conllu", rows, np.random.default_rng(0))
        for name, rows in [("items", words), ("gold", words[:12])]
    ]
    folder = campaign("task=dependencies", *files, "step=release").folder
    blind = "".join(file.read_text() for file in folder.glob("release/*_input.conllu"))
    assert (blind.count("sent_id"), "obl" in blind, "gone" in blind) == (25, False, False)
    answers = [f"task.submissions={folder}/release/test_input.conllu", "step=validate", "task=dependencies"]
    assert "its head, '_', is no number" in campaign(*answers)["participants"][0]["errors"][0]


@pytest.mark.parametrize("layout", ["sums", "lists", "rows", "base 2"])
@pytest.mark.slow
def test_perplexity_is_that_of_the_words_probabilities(layout):
    rng = np.random.default_rng(0)
    words = sentences(rng)
    chances = [rng.uniform(0.05, 0.9, len(row)) for row in words]
    logs = [np.log(row).tolist() for row in chances]
    response = {
        "sums": lambda: records("x.jsonl", map(sum, logs), "logprob"),
        "lists": lambda: records("x.jsonl", logs, "token_logprobs"),
        "rows": lambda: write(
            "x.csv", "id,token,logprob", *(f"{k},w,{log}" for k, row in enumerate(logs, 1) for log in row)
        ),
        "base 2": lambda: records("x.jsonl", [np.log2(row).sum() for row in chances], "log2prob"),
    }[layout]()
    result = scored("language_model", records("key.jsonl", texts(words), "text"), response)
    assert result["scores"]["x"]["perplexity"] == pytest.approx(
        math.prod(np.concatenate(chances)) ** (-1 / sum(map(len, words)))
    )
    assert (result["ranks"]["x"]["perplexity"], result["warnings"]) == ([1, 1], [])
    assert not any(check["counterexample"] for check in result["coherence"]["checks"])


def test_a_language_model_gains_nothing_by_leaving_out_texts_or_by_finer_tokens():
    write("key.txt", *["a b c d", "b c a a"] * 10)
    records("runs/words.jsonl", [[-1] * 4] * 20, "logprobs")
    records("runs/letters.jsonl", [[-0.5] * 8] * 20, "logprobs")
    records("runs/picky.jsonl", [-0.1] * 10, "logprob")
    records("runs/loss.jsonl", [2.5] * 20, "logprob")
    result = scored("language_model", "key.txt", "runs")
    found = {who: scores["perplexity"] for who, scores in result["scores"].items()}
    assert found["words"] == found["letters"] == pytest.approx(math.e)
    assert (result["ranks"]["picky"]["perplexity"], "loss" in found) == ([4, 4], False)


def test_the_vote_on_words_is_right_where_no_transcript_is():
    heard = ["the bus leaves at nine", "a bus leaves at five", "the bus uh leaves five"]
    assert aligned_vote(heard) == aligned_vote(heard[::-1]) == "the bus leaves at five"
    for number, text in enumerate(heard):
        write(f"runs/{number}.trn", f"{text} (1)", "yes (2)")
    folder = scored("transcription", write("key.trn", "the bus leaves at five (1)", "yes (2)"), "runs").folder
    assert pd.read_csv(folder / "vote.csv")["labels"].tolist() == ["the bus leaves at five", "yes"]
    assert pd.read_csv(folder / "disagreements.csv")["item"].tolist() == [1]


@pytest.mark.parametrize(
    ("case", "task", "measure", "expected"),
    [
        ("trec_comment", "retrieval", "map", 1),
        ("trec_close_scores", "retrieval", "map", 1),
        ("sclite_stars", "transcription", "wer", 0),
        ("sclite_nested", "transcription", "wer", 0),
        ("conll_key_twice", "coreference", "muc", 0),  # the shared mention belongs to the key's last entity
    ],
)
@pytest.mark.slow
def test_the_scorers_edge_cases(case, task, measure, expected):
    result = scored(task, *(CASES / "scoring" / f"{case}.{part}" for part in ("key", "response")))
    assert (result["scores"][case][measure], result["data"]["items"]) == (expected, 1)


@pytest.mark.parametrize(
    ("key", "response", "rate"),
    [("a { b / { c / d } e / @ } f", "a d e f", 0), ("a { {laugh} / @ } b", "a b", 0), ("a { b / } c", "a c", 1 / 3)],
)
@pytest.mark.slow
def test_more_of_sclites_alternatives(key, response, rate):
    result = scored("transcription", write("key.trn", f"{key} (1)"), write("x.trn", f"{response} (1)"))
    assert result["scores"]["x"]["wer"] == pytest.approx(rate)


def test_more_of_the_coreference_scorers_syntax():
    write("key.conll", "# made in May", "# begin document d", "a (1)", "b (1)|(1+2)", "c (2", "d 2)", "# end document")
    Path("x.conll").write_text("#begin document d\na (7)\nb (7)\nc (8\nd 8)\n#end document\n")
    assert set(scored("coreference", "key.conll", "x.conll")["scores"]["x"].values()) == {1}
