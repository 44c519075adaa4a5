"""Writes the example logs in this folder. All of them are simulated."""

import json
from pathlib import Path

import numpy as np
import pandas as pd

from dialexp.readers import Simulated

HERE = Path(__file__).parent
REQUESTS = ["Where is my parcel?", "I want a refund.", "Please change my address.", "Cancel my order."]


def chat(task, version, rng):
    """The new version's order lookup fails more often, which harms. It is also more polite, which does not."""
    messages, failures = [{"role": "user", "content": REQUESTS[task % len(REQUESTS)]}], 0
    for tool, done in [("find_order", "Found it. Shall I go ahead?"), ("update_order", "That is done.")]:
        for attempt in range(3):
            failed = rng.random() < (0.55 if (version, tool) == ("new", "find_order") else 0.1)
            call = {"function": {"name": tool, "arguments": json.dumps({"order": 100 + task, "page": attempt})}}
            messages.append({"role": "assistant", "tool_calls": [call]})
            messages.append({"role": "tool", "content": "Error: timed out" if failed else "ok"})
            failures += failed
            if not failed:
                break
        manners = "Happy to help! " if rng.random() < (0.9 if version == "new" else 0.1) else ""
        messages.append({"role": "assistant", "content": manners + done})
        messages.append({"role": "user", "content": str(rng.choice(["Okay.", "Yes.", "Fine, thanks."]))})
    solved = bool(rng.logistic() < 3 - 2.2 * failures)
    cost = round(np.random.default_rng([task, len(version), failures]).uniform(0.02, 0.05) + 0.002 * failures, 3)
    return {"simulated": True, "task": task, "solved": solved, "cost": cost, "messages": messages}


def utterances():
    corpus, rows = Simulated(change="recogniser", size=40).load(), []
    for turn in corpus.turns.round(2).itertuples():
        call = corpus.dialogues.iloc[turn.dialogue]
        success = "yes" if corpus.outcomes["success"][turn.dialogue] else "no"
        shared = {
            "dialogue_id": f"call-{turn.dialogue:02}",
            "system": call["version"],
            "success": success,
        }

        def said(speaker, text, start, end, began=call["time"]):
            start, end = (
                (began + pd.Timedelta(seconds=at)).strftime("%Y-%m-%d %H:%M:%S.%f")[:-4] for at in (start, end)
            )
            return {"speaker": speaker, "text": text, "start": start, "end": end}

        prompt = said("system", turn.system_text, turn.system_start, turn.system_end)
        rows.append(shared | prompt | {"state": turn.state, "reprompts": turn.reprompts})
        measures = ["parse_errors", "unrecognized_words", "power_mean", "power_max", "power_sd"]
        answer = said("user", turn.text, turn.user_start, turn.user_end)
        rows.append(shared | answer | {name: getattr(turn, name) for name in measures})
    return pd.DataFrame(rows).assign(simulated="yes")


if __name__ == "__main__":
    rng = np.random.default_rng(0)
    for version in ("old", "new"):
        (HERE / f"{version}.jsonl").write_text(
            "".join(json.dumps(chat(task, version, rng)) + "\n" for task in range(60))
        )
    utterances().to_csv(HERE / "calls.csv", index=False, float_format="%g")
