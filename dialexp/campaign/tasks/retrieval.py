"""Document retrieval: TREC's qrels and runs, scored by trec_eval's own code."""

import math
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pytrec_eval

from dialexp.arrays import Floats
from dialexp.campaign.inputs import Checking, lines_of
from dialexp.campaign.measure import Measure
from dialexp.campaign.tasks.base import Answers, ControlTask, Key
from dialexp.errors import DialexpError, listing

MAX_RETURNED = 1_000_000  # by a trivial response, over all topics
TITLES = {
    "map": "mean average precision",
    "set_F": "harmonic mean of precision and recall",
    "P_10": "precision of the first 10 documents",
    "ndcg": "normalised discounted cumulative gain",
}


@dataclass
class TrecMeasure(Measure):
    """The mean over topics of one of trec_eval's measures, such as `map` or `P_10`."""

    name: str

    def __post_init__(self) -> None:
        if self.name.startswith(("gm_", "num_", "runid", "utility")):
            raise DialexpError(
                f"trec_eval's {self.name} is no mean of scores from 0 to 1, so it cannot be a measure. Remove it."
            )
        try:
            self.table([{"document": 1}], [{"document": 1.0}])
        except (ValueError, KeyError):
            raise DialexpError(
                f"trec_eval has no measure '{self.name}'. Use a name that it prints, such as P_5."
            ) from None

    def title(self) -> str | None:
        return TITLES.get(self.name)

    def table(self, keys: Sequence[Any], responses: Sequence[Any]) -> Floats:
        # trec_eval crashes on a topic whose judgements are all below -1. Such a topic scores 0.
        answered = [str(k) for k, response in enumerate(responses) if response and max(keys[k].values()) >= 0]
        judge = pytrec_eval.RelevanceEvaluator({k: keys[int(k)] for k in answered}, {self.name})
        scores = judge.evaluate({k: _as_places(responses[int(k)]) for k in answered}) if answered else {}
        return np.array(
            [(scores[str(k)][self.name] if str(k) in scores else 0, 1) for k in range(len(keys))], dtype=float
        )


def _as_places(scores: dict[str, float]) -> dict[str, float]:
    """The same order in whole numbers. trec_eval 10 compares doubles, but the code in pytrec_eval rounds to floats."""
    places = {score: float(place) for place, score in enumerate(sorted(set(scores.values())))}
    return {document: places[score] for document, score in scores.items()}


def _records(path: Path, checking: Checking) -> Iterator[tuple[str, str]]:
    return ((place, line) for place, line in lines_of(path, checking) if not line.lstrip().startswith("#"))


@dataclass(kw_only=True)
class Retrieval(ControlTask):
    EMPTY, ENDING = None, "qrels"
    DAMAGES = ("swapping in wrong documents", "dropping right documents", "putting wrong documents first")

    def read_key(self, path: Path, checking: Checking) -> Key:
        answers: Answers = {}
        written: dict[str, list[str]] = {}
        for place, line in _records(path, checking):
            parts = line.split()
            if len(parts) != 4 or not parts[3].removeprefix("-").isdecimal() or len(parts[3]) > 4:
                checking.broken(place, "it is not 'topic 0 document relevance', with a whole number last")
            elif answers.setdefault(parts[0].lower(), {}).setdefault(parts[2], int(parts[3])) != int(parts[3]):
                checking.broken(place, f"{parts[2]} already has another relevance for topic {parts[0]}; keep one")
            written.setdefault(parts[0].lower(), []).append(f"{line}\n")
        if empty := [topic for topic, relevance in answers.items() if max(relevance.values()) < 1]:
            checking.note("empty_topics", f"These topics have no relevant document, and score 0: {listing(empty)}.")
        return Key(
            answers,
            written={item: "".join(lines) for item, lines in written.items()},
            spellings={item: lines[0].split()[0] for item, lines in written.items()},
        )

    def read_response(self, path: Path, key: Key, checking: Checking) -> Answers:
        answers: Answers = {}
        for place, line in _records(path, checking):
            try:
                topic, _, document, _, written, *_ = line.split()
                score = float(written)
            except ValueError:
                score = math.nan
            if math.isnan(score):
                checking.broken(place, "it is not 'topic Q0 document rank score name', with a number as the score")
            elif document in answers.setdefault(topic.lower(), {}):
                checking.broken(place, f"{document} stands twice for topic {topic}; keep one")
            else:
                answers[topic.lower()][document] = score
        judged = set().union(*filter(None, key.answers.values()))
        self.doubt_spelling(path, set().union(*answers.values()), judged, "documents", checking)
        return answers

    def trivial(self, known: Sequence[Any], wanted: Sequence[Any], rng: np.random.Generator) -> dict[str, list[Any]]:
        """The key's documents stand in for the collection."""
        documents = sorted({document for answer in [*known, *wanted] for document in answer})
        order = rng.permutation(len(documents))[: MAX_RETURNED // len(wanted)]
        everything = {documents[k]: -float(rank) for rank, k in enumerate(order)}
        name = "returning everything" if len(order) == len(documents) else f"returning {len(order):,} random documents"
        drawn = [{documents[k]: rng.random() for k in rng.integers(len(documents), size=10)} for _ in wanted]
        return {name: [everything] * len(wanted), "ten random documents": drawn}

    def damaged(self, answers: Sequence[Any], kind: str, share: float, rng: np.random.Generator) -> list[Any]:
        responses = []
        for answer in answers:
            right = sorted((document for document in answer if answer[document] > 0), key=answer.get, reverse=True)
            response = {document: -float(rank) for rank, document in enumerate(right)}
            for rank in np.flatnonzero(rng.random(len(right)) < share):
                score = 1.0 if kind == self.DAMAGES[2] else response.pop(right[rank])
                if kind != self.DAMAGES[1]:
                    response[f"wrong {rank}"] = score
            responses.append(response)
        return responses

    def is_told_by(self, texts: Sequence[str], answers: Sequence[Any]) -> bool:
        """Whether most of them list relevant documents and nothing else."""
        listed = [re.findall(r"[^\s,;|\[\]\"']+", text) for text in texts]
        told = [
            all(answer.get(name, 0) > 0 for name in names)
            for names, answer in zip(listed, answers, strict=True)
            if names
        ]
        return sum(told) > len(texts) / 2

    def size(self, answer: Any) -> int:
        return 1 + len(answer) // 8
