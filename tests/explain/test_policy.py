"""The policy follows from the logs or from its setting, and the result says which it was."""

import numpy as np
import pandas as pd
import pytest
from helpers import QUICK, planted

import dialexp
from dialexp.explain import explain
from dialexp.explain.policy import PLAIN
from dialexp.features import FeatureSet
from dialexp.verdict import measure

CHATS = pd.DataFrame(
    {
        "system": "old" if k < 20 else "new",
        "success": k % 3 > 0,
        "messages": [{"role": "user", "content": "Hello " * (k % 4 + 1)}, {"role": "assistant", "content": "Hi."}],
    }
    for k in range(40)
)


@pytest.mark.parametrize(
    ("frame", "overrides", "policy"),
    [
        (planted(rows=60), [], "plain"),
        (planted(rows=60), ["policy=agent"], "agent"),
        (CHATS, [], "agent"),
        (CHATS, ["features=paper"], "agent"),
        (CHATS, ["policy=plain"], "plain"),
    ],
)
@pytest.mark.slow
def test_the_result_and_the_signature_state_the_policy(frame, overrides, policy):
    result = dialexp.compare(frame, overrides=[*QUICK, *overrides])
    assert result["policy"] == policy
    assert f"|policy:{policy}|" in result["data"]["signature"]


def test_an_unknown_policy_is_refused():
    with pytest.raises(dialexp.DialexpError, match="agent or plain"):
        dialexp.compare(planted(), overrides=["policy=strict"])


@pytest.mark.parametrize(("failures", "kinds"), [(21, ["finding"]), (15, ["lead"]), (13, ["change"])])
def test_a_lead_is_what_would_be_a_finding_at_a_rate_of_one_fifth(failures, kinds):
    """Slow dialogues rise from 10 to 40. The more of those fail, the clearer their association."""
    cells = [("old", 1, 10, 3), ("old", 0, 90, 9), ("new", 1, 40, failures), ("new", 0, 60, 18)]
    frame = pd.concat(
        pd.DataFrame({"system": system, "slow": slow, "success": np.arange(size) >= failed})
        for system, slow, size, failed in cells
    )
    contrast = dialexp.make_corpus(frame.reset_index(drop=True))
    found = explain(contrast, FeatureSet().extract(contrast), measure(contrast).gaps, PLAIN)
    assert [named.kind for named in found.answer] == kinds
