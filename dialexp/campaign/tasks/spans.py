"""From tags on tokens to spans, by the rules of CoNLL's conlleval."""

import re
from collections.abc import Collection, Sequence

Span = tuple[str, int, int]  # its type, and its first and last token
OUTSIDE = "O"
TAG = re.compile(r"O|[BIMESLU](?:[-_].+)?")
BEGINS, ENDS = "BSU", "ESLU"  # in BIO, IOBES, BMES and BILOU


def are_span_tags(labels: Collection[str]) -> bool:
    """Whether the labels mark spans, as B-PER and I-PER do."""
    return all(map(TAG.fullmatch, labels)) and any(re.match("[BI][-_].", label) for label in labels)


def spans_of(tags: Sequence[str]) -> frozenset[Span]:
    """An `I` that continues nothing begins a span."""
    spans: list[Span] = []
    for place, tag in enumerate(tags):
        if tag == OUTSIDE:
            continue
        before = tags[place - 1] if place else OUTSIDE
        if before != OUTSIDE and before[0] not in ENDS and tag[0] not in BEGINS and before[2:] == tag[2:]:
            spans[-1] = (*spans[-1][:2], place)
        else:
            spans.append((tag[2:], place, place))
    return frozenset(spans)
