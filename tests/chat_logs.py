"""For comparing what different formats of the same conversations give."""

import dialects
import pandas as pd
from dialects import fields, write_lines
from helpers import sides

from dialexp.features import FeatureSet
from dialexp.features.screen import screen

TIMING = "^(?!duration|hour|evening|weekend|latency|turn_length|barge|machine_user)"


def values(dataset):
    """Without the timing that only some formats have."""
    corpus = sides(dataset)
    features = screen(FeatureSet().extract(corpus), corpus)
    table = pd.DataFrame(features.values(range(len(features))), columns=features.names).filter(regex=TIMING)
    return pd.concat([corpus.dialogues[["id", "version"]], corpus.outcomes, table], axis=1)


def openai(dialogues, name="openai.jsonl"):
    return write_lines(name, [fields(d) | {"messages": dialects.openai_messages(d["turns"])} for d in dialogues])
