"""For comparing what different formats of the same conversations give."""

import json

import dialects
import numpy as np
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


def chats_with_errors(count, **fields):
    """Simulated chats of two turns over 40 days. In the second half, the new version, a tool fails more often.

    Each of `fields` is a function of the chat's number.
    """
    rng = np.random.default_rng(0)
    for number in range(count):
        is_new = number >= count / 2
        failed, start = rng.random() < 0.05 + 0.4 * is_new, 1_770_000_000 + number * 40 * 86_400 // count
        call = {"id": "c", "function": {"name": "update_order", "arguments": json.dumps({"order": number})}}
        messages = [
            {"role": "system", "content": "Help the customer." + " Be brief." * is_new},
            {"role": "user", "content": f"change order {number}" + " please" * 30 * (number % 2), "timestamp": start},
            {"role": "assistant", "tool_calls": [call]},
            {"role": "tool", "tool_call_id": "c", "content": "Error: locked" if failed else "done"},
            {"role": "assistant", "content": "Anything else?", "timestamp": start + 2},
            *[{"role": "user", "content": "no"}, {"role": "assistant", "content": "Bye.", "timestamp": start + 9}]
            * int(rng.integers(1, 3)),
        ]
        facts = {"id": f"c{number}", "system": ["old", "new"][is_new], "success": bool(rng.logistic() < 2 - 4 * failed)}
        yield facts | {name: of(number) for name, of in fields.items()} | {"simulated": True, "messages": messages}
