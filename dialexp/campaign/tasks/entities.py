"""Named entities and other spans: CoNLL columns, or tables of BIO tags."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from dialexp.campaign.inputs import ITEM_NAMES, Checking, ItemTable, cells_of, is_table, parts_of
from dialexp.campaign.measure import Measure
from dialexp.campaign.tasks.base import Answers, ControlTask, Key
from dialexp.campaign.tasks.columns import Sentence, check_all_words, is_harmless, key_of, places_of, read_sentences
from dialexp.campaign.tasks.overlap import Tagged, by_type, types_in
from dialexp.campaign.tasks.spans import OUTSIDE, TAG, Span, are_span_tags, spans_of
from dialexp.errors import DialexpError
from dialexp.io import cells
from dialexp.io.names import first_of
from dialexp.settings import require

TAG_NAMES = ("tag", "tags", "label", "labels", "ner", "ner_tag", "ner_tags", "bio", "entity")
SENTENCE_NAMES = ("sentence_id", "sent_id", "sentence #", "sentence", "sent")


@dataclass(kw_only=True)
class Entities(ControlTask):
    """An item is a sentence; or, where each token has an id of its own, a token with the span that begins at it."""

    EMPTY, ENDING = Tagged(frozenset()), "conll"
    READS_LISTS = True
    DAMAGES = ("giving wrong types", "dropping entities", "moving their ends")
    layout: tuple[int, int] = field(default=(0, 0), init=False)  # the key's number of columns, and that of its tags

    def read_key(self, path: Path, checking: Checking) -> Key:
        if not is_table(path):
            sentences = read_sentences(path, checking, _is_comment, self.listed)
            self.layout = _width(sentences), _tag_column(path, sentences, self.answer)
            answers = {item: _tagged(sentence, checking, self.layout[1]) for item, sentence in sentences.items()}
            check_all_words(places_of(sentences), answers, self.listed, checking)
            return key_of(sentences, answers)
        table, sentence = self._table(path, checking)
        column = table.key_column(self.answer, TAG_NAMES)
        tags, fields = _tags_by_item(table, column, checking), table.fields(column)
        key = Key({}, fields, rows=table.table.values.set_axis(table.ids), spellings=table.spellings())
        if any(len(of_item) > 1 for of_item in tags.values()):
            key.answers = {item: Tagged(spans_of(of_item), ("",) * len(of_item)) for item, of_item in tags.items()}
            return key
        key.group = first_of(filter(None, [self.group, sentence]), fields)
        if key.group is None:
            checking.note("no_sentences", "The key has no column 'sentence', so its tokens are read as one text.")
        key.answers = _by_token(tags, list(tags), key)
        return key

    def read_response(self, path: Path, key: Key, checking: Checking) -> Answers:
        if is_table(path):
            table, _ = self._table(path, checking)
            tags = _tags_by_item(table, self.response_column(table, key, TAG_NAMES, checking), checking)
            if all(len(of_item) == 1 for of_item in tags.values()) and not _has_sentences(key):
                return dict.fromkeys(tags, self.EMPTY) | _by_token(tags, list(key.answers), key)
            answers = {item: Tagged(spans_of(of_item), ("",) * len(of_item)) for item, of_item in tags.items()}
            places = dict(zip(table.ids[::-1], table.table.origin["place"][::-1], strict=True))
        else:
            sentences = read_sentences(path, checking, _is_comment, key)
            width, column = self.layout
            column = _numbered(self.response, sentences, "task.response") or (
                column if _width(sentences) == width else 0
            )
            answers = {item: _tagged(sentence, checking, column) for item, sentence in sentences.items()}
            places = places_of(sentences)
        check_all_words(places, answers, key, checking)
        self.doubt_spelling(
            path, set(types_in(answers.values())), set(types_in(key.answers.values())), "types", checking
        )
        return answers

    def read_inputs(self, path: Path, checking: Checking) -> Key:
        if is_table(path):
            table, _ = self._table(path, checking)
            return Key(dict.fromkeys(table.ids.tolist()), _joined_rows(table), spellings=table.spellings())
        sentences = read_sentences(path, checking, _is_comment)
        for sentence in sentences.values():
            sentence.tokens = [(place, _with_a_tag(line)) for place, line in sentence.tokens]
        return key_of(sentences, {item: _tagged(sentence, checking) for item, sentence in sentences.items()})

    def by_part(self, answers: Sequence[Any]) -> Iterator[tuple[str, str, int, dict[str, Measure]]]:
        return by_type("entity type", answers, self.scoring())

    def trivial(self, known: Sequence[Any], wanted: Sequence[Any], rng: np.random.Generator) -> dict[str, list[Any]]:
        usual = max(sorted(counts := types_in(known)), key=counts.__getitem__, default="")
        every = [Tagged(frozenset((usual, k, k) for k in range(len(answer.words)))) for answer in wanted]
        return {"every token an entity of the most common type": every}

    def damaged(self, answers: Sequence[Any], kind: str, share: float, rng: np.random.Generator) -> list[Any]:
        def hit(name: str, first: int, last: int) -> list[Span]:
            return [[("wrong type ", first, last)], [], [(name, first, last + 1)]][self.DAMAGES.index(kind)]

        return [
            Tagged(
                frozenset(
                    new for span in sorted(answer.spans) for new in (hit(*span) if rng.random() < share else [span])
                )
            )
            for answer in answers
        ]

    def blind(self, written: str) -> str:
        """Without any column of tags, since nested entities have several."""
        lines = [line for line in written.split("\n") if is_harmless(line) or not _is_comment(line)]
        return "\n".join(
            line if _is_comment(line) else re.sub(r"(?<=\s)(?:[BIMESLU][-_]\S+|\S+(?=\s*$))", OUTSIDE, line)
            for line in lines
        )

    def is_told_by(self, texts: Sequence[str], answers: Sequence[Any]) -> bool:
        given = [parts_of(text) for text in texts]
        if not all(TAG.fullmatch(tag) for tags in given for tag in tags):
            return False
        pairs = [(spans_of(tags), answer.spans) for tags, answer in zip(given, answers, strict=True) if answer.spans]
        return (
            sum(bool({span[:2] for span in told} & {span[:2] for span in true}) for told, true in pairs)
            > len(pairs) / 2
        )

    def _table(self, path: Path, checking: Checking) -> tuple[ItemTable, str | None]:
        """And its column that names the sentence. That is the item, unless each row has an id of its own."""
        table = cells_of(path, checking, [self.id or "id", *SENTENCE_NAMES, *TAG_NAMES])
        own, sentence = first_of(ITEM_NAMES, table.values), first_of(SENTENCE_NAMES, table.values)
        if sentence:  # spreadsheets name it at its first token only
            table.values[sentence] = cells.text(table.values[sentence]).ffill()
        by_sentence = own is None or (
            sentence and table.values[own].duplicated().any() and not table.values.duplicated([own, sentence]).any()
        )
        return ItemTable.of(path, table, checking, self.id or (sentence if by_sentence else own)), sentence


def _is_comment(line: str) -> bool:
    """A token may be a #, too."""
    return line.startswith("#") and (
        bool(re.match(r"# \S+ = ", line)) or (len(line.split()) > 1 and not TAG.fullmatch(line.split()[-1]))
    )


def _with_a_tag(line: str) -> str:
    return line if len(line.split()) > 1 and TAG.fullmatch(line.split()[-1]) else f"{line}\t{OUTSIDE}"


def _checked(tag: str, place: str, checking: Checking) -> str:
    if TAG.fullmatch(tag):
        return tag
    advice = (
        "; replace the numbers by their names, which a Hugging Face dataset lists in its features" * tag.isdecimal()
    )
    checking.broken(place, f"'{tag[:30]}' is no tag like O, B-PER or I-PER{advice}")
    return OUTSIDE


def _tagged(sentence: Sentence, checking: Checking, column: int = 0) -> Tagged:
    """The tags' `column` counts from 1, and 0 is the last. The word is in the first, unless that numbers the words."""
    rows = [(place, line.split()) for place, line in sentence.tokens]
    tags = [_checked(columns[min(column, len(columns)) - 1], place, checking) for place, columns in rows]
    is_numbered = all(columns[0] == str(k) and len(columns) > 2 for k, (_, columns) in enumerate(rows, 1))
    return Tagged(spans_of(tags), tuple(columns[is_numbered] if len(columns) > 1 else "" for _, columns in rows))


def _width(sentences: dict[str, Sentence]) -> int:
    return min((len(line.split()) for sentence in sentences.values() for _, line in sentence.tokens), default=0)


def _numbered(given: str | None, sentences: dict[str, Sentence], key: str) -> int:
    """The column that a setting gives by its number; 0 if it gives none, as when it is a table's name."""
    if given and given.isdecimal():
        require(1 <= int(given) <= _width(sentences), key, given, f"a column from 1 to {_width(sentences)}")
        return int(given)
    return 0


def _tag_column(path: Path, sentences: dict[str, Sentence], given: str | None) -> int:
    """The last, unless the key has several of entities, as for nested ones. CoNLL's own also has one of phrases."""
    if column := _numbered(given, sentences, "task.answer"):
        return column
    rows = [line.split() for sentence in sentences.values() for _, line in sentence.tokens]
    width = _width(sentences)
    labels = {k: {row[k - width - 1] for row in rows} for k in range(2, width)}
    if others := [k for k, own in labels.items() if are_span_tags(own) and not own & {"B-NP", "I-NP"}]:
        raise DialexpError(
            f"{path} has tags in the columns {', '.join(map(str, others))} and {width}. "
            f"Say which to score, as in task.answer={others[0]}."
        )
    return 0


def _tags_by_item(table: ItemTable, column: str, checking: Checking) -> dict[str, list[str]]:
    """A row holds one tag, or a whole sentence's."""
    tags: dict[str, list[str]] = {}
    for place, item, text in zip(table.table.origin["place"], table.ids, table.texts(column), strict=True):
        tags.setdefault(item, []).extend(_checked(tag, place, checking) for tag in parts_of(text) or [""])
    return tags


def _has_sentences(key: Key) -> bool:
    return key.written is not None or any(answer and len(answer.words) > 1 for answer in key.answers.values())


def _by_token(tags: dict[str, list[str]], tokens: list[str], key: Key) -> Answers:
    """Each of the `tokens` that has a tag, with the span that begins at it."""
    names = cells.text(key.fields[key.group]).fillna("") if key.group else pd.Series("", tokens)
    answers = {token: Tagged(frozenset(), ("",)) for token in tokens if token in tags}
    for _, members in pd.Series(tokens, tokens).groupby(names.reindex(tokens), sort=False):
        for kind, first, last in spans_of([tags.get(token, [OUTSIDE])[0] for token in members]):
            answers[members.iloc[first]] = Tagged(frozenset([(kind, 0, last - first)]), ("",))
    return answers


def _joined_rows(table: ItemTable) -> pd.DataFrame:
    """A row per item. Where it had a row per token, a column that varies holds them with spaces between."""
    if table.ids.is_unique:
        return table.fields()
    grouped = pd.DataFrame({name: table.texts(name) for name in table.fields()}).groupby(table.ids, sort=False)
    fields, varying = grouped.first(), (grouped.nunique() > 1).any()
    return fields.assign(**{name: grouped[name].agg(" ".join) for name in varying.index[varying]})
