import dialects
import pandas as pd
import pytest
from dialects import conversations, fields, write_lines
from helpers import sides, warnings_of

from dialexp import DialexpError
from dialexp.readers import Chat


def test_a_joined_table_gives_outcomes_systems_and_features():
    corpus = conversations(0)
    write_lines("bare.jsonl", [{"id": d["id"], "messages": dialects.openai_messages(d["turns"])} for d in corpus])
    labels = pd.DataFrame([fields(d) | {"judge": k / 2} for k, d in enumerate(corpus)])
    labels.replace("d00", "stray").iloc[::-1].to_excel("labels.xlsx", index=False)
    joined = sides(Chat(path="bare.jsonl", join="labels.xlsx"))
    assert joined.properties["judge"].tolist() == labels["judge"][1:].tolist()
    assert joined.outcomes["success"].tolist() == labels["success"][1:].tolist()
    assert "(d00)" in warnings_of(joined)[0]
    assert "(stray)" in warnings_of(joined)[1]


def test_a_join_never_guesses_between_two_systems_with_the_same_ids():
    records = [{"id": k, "messages": dialects.openai_messages(d["turns"])} for k, d in enumerate(conversations(0, 4))]
    paths = [write_lines(name, records) for name in ("old.jsonl", "new.jsonl")]
    labels = pd.DataFrame(
        {"id": [0, 1, 2, 3] * 2, "system": ["new"] * 4 + ["old"] * 4, "success": [1, 1, 1, 0, 1, 0, 0, 0]}
    )
    labels.to_csv("labels.csv", index=False)
    corpus = sides(Chat(path=paths, join="labels.csv"))
    assert corpus.outcomes["success"].groupby(corpus.side).sum().tolist() == [1, 3]
    labels.head(4).drop(columns="system").to_csv("labels.csv", index=False)
    with pytest.raises(DialexpError, match="belongs to several dialogues"):
        sides(Chat(path=paths, join="labels.csv"))
