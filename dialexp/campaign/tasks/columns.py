"""CoNLL's layout: a line per token, and a blank line after each sentence."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from dialexp.campaign.inputs import Checking, lines_of
from dialexp.campaign.tasks.base import Key

ID_COMMENT = re.compile(r"#\s*(?:sent_id|id)\s*[=\s]\s*([^\t]*?)\s*(?:\t.*)?")


@dataclass
class Sentence:
    place: str
    id: str | None = None
    comments: list[str] = field(default_factory=list)
    tokens: list[tuple[str, str]] = field(default_factory=list)  # each one's place and line

    def is_called(self, item: str) -> bool:
        return self.id is not None and self.id.lower() == item

    def written(self, item: str) -> str:
        """With an id, since it may be released apart from its neighbours."""
        comments = self.comments
        if not self.is_called(item):
            comments = [f"# sent_id = {item}", *(line for line in comments if not ID_COMMENT.fullmatch(line))]
        return "\n".join([*comments, *(line for _, line in self.tokens)]) + "\n\n"


def is_harmless(comment: str) -> bool:
    """Other comments may tell the annotation."""
    return bool(re.match(r"#\s*(sent_id|id|text|newdoc|newpar)\b", comment))


def read_sentences(
    path: Path, checking: Checking, is_comment: Callable[[str], bool], key: Key | None = None
) -> dict[str, Sentence]:
    """By item. Sentences without ids follow the order of the `key`'s items, or else are numbered."""
    drafts: list[Sentence] = []
    ended = True
    for place, line in lines_of(path, checking, blank=True):
        if not line.strip() or line.startswith("-DOCSTART-") or place.endswith(" line 1"):
            ended = ended or bool(drafts[-1].tokens)
        if not line.strip() or line.startswith("-DOCSTART-"):
            continue
        if ended:
            drafts.append(Sentence(place))
            ended = False
        if not is_comment(line):
            drafts[-1].tokens.append((place, line.rstrip("\r")))
            continue
        drafts[-1].comments.append(line)
        if named := ID_COMMENT.fullmatch(line):
            drafts[-1].id = named[1]
    sentences = [sentence for sentence in drafts if sentence.tokens]
    ids = [(sentence.id or str(number)).lower() for number, sentence in enumerate(sentences, 1)]
    # Parsers drop the ids that they are given, or number the sentences anew.
    orders = key.orders or [list(key.answers)] if key else []
    known = set[str]().union(*orders)
    is_counted = any(ids == [str(start + k) for k in range(len(ids))] for start in (0, 1))
    is_shifted = is_counted and not known.issuperset(ids) and len(ids) in map(len, orders)
    is_unknown = not any(sentence.id for sentence in sentences) or (known and known.isdisjoint(ids))
    if key and sentences and (is_unknown or is_shifted):
        ids = key.in_order(path, len(sentences), "sentence")
    by_item: dict[str, Sentence] = {}
    for item, sentence in zip(ids, sentences, strict=True):
        if by_item.setdefault(item, sentence) is not sentence:
            checking.broken(sentence.place, f"the id '{item}' stands twice; keep one")
    return by_item


def key_of(sentences: dict[str, Sentence], answers: dict[str, Any]) -> Key:
    """The key with these answers, which keeps each sentence as it was written."""
    return Key(
        answers,
        written={item: sentence.written(item) for item, sentence in sentences.items()},
        spellings={item: str(sentence.id) for item, sentence in sentences.items() if sentence.is_called(item)},
    )


def check_all_words(places: dict[str, str], answers: dict[str, Any], known: Key, checking: Checking) -> None:
    """Report each response whose words are not those of the key."""
    for item, answer in answers.items():
        _check_words(places[item], answer.words, getattr(known.answers.get(item), "words", None), checking)


def places_of(sentences: dict[str, Sentence]) -> dict[str, str]:
    """Each item's file and line."""
    return {item: sentence.place for item, sentence in sentences.items()}


def _check_words(place: str, given: tuple[str, ...], expected: tuple[str, ...] | None, checking: Checking) -> None:
    """A token may be spelled in another way, such as [UNK], but a sentence must be the key's."""
    if expected is None:
        return
    if len(given) != len(expected):
        cause = f"this sentence has {len(given)} tokens, but its item has {len(expected)}; keep the tokens as given"
        checking.broken(place, cause)
    elif len(given) > 2 and all(given + expected):
        others = [(word, known) for word, known in zip(given, expected, strict=True) if word.lower() != known.lower()]
        # A model's stand-in for unknown words is the same each time.
        if 2 * len({word for word, _ in others}) > len(given):
            checking.broken(place, "this sentence has '{}' where its item has '{}'".format(*others[0]))
