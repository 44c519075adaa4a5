import pandas as pd
import pytest
from helpers import EXAMPLES, TABLE_2, quick, sides

from dialexp import DialexpError
from dialexp.features import FeatureSet
from dialexp.readers import Turns


@pytest.mark.slow
def test_the_example_of_turns_has_all_of_table_2_in_any_row_order_and_under_any_names():
    corpus = sides(Turns(path=str(EXAMPLES / "calls.csv")))
    assert {feature.measure for feature in FeatureSet().extract(corpus).about} >= TABLE_2
    assert corpus.system_first

    frame = pd.read_csv(EXAMPLES / "calls.csv").sort_values(["dialogue_id", "start"], ascending=[True, False])
    frame = frame.rename(columns={"dialogue_id": "Anruf", "speaker": "Wer", "parse_errors": "nomatch"})
    frame.replace({"user": "Kunde"}).to_excel("calls.xlsx", index=False)
    mapped = [
        "dataset.id=Anruf",
        "dataset.columns.speaker=wer",
        "dataset.columns.parse_errors=nomatch",
        "dataset.user_labels=kunde",
    ]
    assert quick("dataset=turns", "dataset.path=calls.xlsx", *mapped)["data"]["fingerprint"] == corpus.fingerprint()


def test_a_dialogue_with_two_outcomes_is_refused():
    frame = pd.read_csv(EXAMPLES / "calls.csv")
    frame.loc[1, "success"] = "maybe"
    frame.to_csv("calls.csv", index=False)
    with pytest.raises(DialexpError, match="several values of 'success'"):
        sides(Turns(path="calls.csv"))
