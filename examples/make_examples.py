"""Writes the example logs in this folder. All of them are simulated."""

import json
from pathlib import Path

import numpy as np
import pandas as pd

from dialexp.dataset.roles import choose_sides
from dialexp.readers import Simulated, read

HERE = Path(__file__).parent
REQUESTS = ["Where is my parcel?", "I want a refund.", "Please change my address.", "Cancel my order."]


def chat(task, version, rng):
    """The new version's order lookup times out more often, which harms. It is also more polite, which does not."""
    order = f"W{41000 + 37 * task}"
    messages = [{"role": "user", "content": f"{REQUESTS[task % len(REQUESTS)]} It is order {order}."}]

    def call(tool, result):
        function = {"name": tool, "arguments": json.dumps({"order": order})}
        messages.append({"role": "assistant", "tool_calls": [{"function": function}]})
        messages.append({"role": "tool", "content": result})

    def exchange(reply, answers):
        manners = "Happy to help! " if rng.random() < (0.9 if version == "new" else 0.1) else ""
        messages.append({"role": "assistant", "content": manners + reply})
        messages.append({"role": "user", "content": str(rng.choice(answers))})

    failures = int(rng.random() < (0.5 if version == "new" else 0.08))
    found = not failures or rng.random() < 0.25
    if failures:
        call("find_order", f"Error: timed out after {rng.integers(20, 40)}s")
    if found:
        call("find_order", json.dumps({"order": order, "state": "open"}))
        exchange("Found it. Shall I go ahead?", ["Okay.", "Yes.", "Yes, please."])
        call("update_order", json.dumps({"order": order, "state": "changed"}))
    exchange("That is done." if found else "Please try again later.", ["Okay.", "Bye.", "Fine, thanks."])
    solved = bool(found and rng.random() < 0.92)
    cost = round(np.random.default_rng([task, len(version), failures]).uniform(0.02, 0.05) + 0.002 * failures, 3)
    return {"simulated": True, "task": task, "solved": solved, "cost": cost, "messages": messages}


def utterances():
    settings = Simulated(change="recogniser", size=40)
    corpus, rows = choose_sides(read(settings), settings), []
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


def usage(rng):
    """Six systems that label 30 requests ever worse, and what three users each think of them."""
    folder, intents = HERE / "usage", rng.choice(["book", "cancel", "ask"], 30)
    (folder / "intents").mkdir(parents=True, exist_ok=True)
    pd.DataFrame({"label": intents, "simulated": "yes"}).to_csv(folder / "key.csv", index_label="id")
    ratings = []
    for place, system in enumerate("abcdef"):
        labels = np.where(rng.permutation(30) < 3 * place, "other", intents)
        pd.DataFrame({"label": labels}).to_csv(folder / "intents" / f"{system}.csv", index_label="id")
        ease = np.clip(rng.normal(4.6 - 0.5 * place, 0.5, 3).round(), 1, 5).astype(int)
        ratings += [{"id": k, "system": system, "ease": own, "simulated": "yes"} for k, own in enumerate(ease)]
    pd.DataFrame(ratings).to_csv(folder / "ratings.csv", index=False)


if __name__ == "__main__":
    rng = np.random.default_rng(0)
    for version in ("old", "new"):
        (HERE / f"{version}.jsonl").write_text(
            "".join(json.dumps(chat(task, version, rng)) + "\n" for task in range(60))
        )
    utterances().to_csv(HERE / "calls.csv", index=False, float_format="%g")
    usage(rng)
