"""Large simulated logs, for speed.py."""

import json

import numpy as np
import pandas as pd

RARE = "Sorry, your account is locked."


def write_chats(file, dialogues, more_errors=0.1):
    """Simulated: ten turns each, of 10 and 25 words out of 20,000 (Zipf), and a tool call in every other.

    The new version has `more_errors`; and one in a hundred of its dialogues ends with RARE, and fails.
    """
    rng, words = np.random.default_rng(0), np.array([f"w{k}" for k in range(20_000)], object)
    chances = np.cumsum(1 / np.arange(1, 20_001))
    with file.open("w") as out:
        for number in range(dialogues):
            new, messages, errors = number % 2, [], 0
            for turn, said in enumerate(words[np.searchsorted(chances, rng.random((10, 35)) * chances[-1])]):
                messages.append({"role": "user", "content": " ".join(said[:10])})
                if turn % 2:
                    failed = rng.random() < 0.1 + more_errors * new
                    function = {"name": f"tool{rng.integers(12)}", "arguments": json.dumps({"query": said[0]})}
                    messages.append({"role": "assistant", "tool_calls": [{"id": "c", "function": function}]})
                    messages.append({"role": "tool", "tool_call_id": "c", "content": "Error: no" if failed else "ok"})
                    errors += failed
                usage = {"prompt_tokens": int(rng.integers(200, 900)), "completion_tokens": 30}
                messages.append({"role": "assistant", "content": " ".join(said[10:]), "usage": usage})
            fields = {"id": number, "system": ["old", "new"][new], "success": bool(rng.logistic() < 2 - errors)}
            if number % 200 == 1:
                messages[-1]["content"], fields["success"] = RARE, False
            out.write(json.dumps(fields | {"simulated": True, "messages": messages}) + "\n")


def agent_runs(runs):
    """Simulated: each task once per version, with 30 calls whose results are 2 KB of JSON or of prose."""
    rng, words = np.random.default_rng(0), np.array([f"w{k}" for k in range(20_000)], object)
    words[:2000] = ["".join(rng.choice(list("etaoinshrdlu"), rng.integers(2, 9))) for _ in range(2000)]
    chances = np.cumsum(1 / np.arange(1, 20_001))
    for number in range(runs):
        new, errors = number % 2, 0
        said = words[np.searchsorted(chances, rng.random((31, 360)) * chances[-1])]
        order = f"#W{rng.integers(10**6, 10**7)}"
        messages = [{"role": "user", "content": f"{' '.join(said[30, :30])} {order}"}]
        for step, (tool, ids) in enumerate(
            zip(rng.integers(12, size=30), rng.integers(10**8, size=(30, 16)), strict=True)
        ):
            rows = [
                {"id": str(k), "price": k % 9973 / 10, "name": " ".join(said[step, 14 * n : 14 * n + 14])}
                for n, k in enumerate(ids.tolist())
            ]
            result = json.dumps({"order": order, "items": rows}) if tool % 2 else " ".join(said[step])
            if rng.random() < 0.02 + 0.02 * new:
                result, errors = f"Error: order {order} is locked", errors + 1
            function = {
                "name": f"{['get', 'update'][int(tool > 9)]}_thing{tool}",
                "arguments": json.dumps({"order": order, "query": said[step, 0]}),
            }
            messages.append({"role": "assistant", "tool_calls": [{"id": f"c{step}", "function": function}]})
            messages.append({"role": "tool", "tool_call_id": f"c{step}", "content": result})
        messages.append({"role": "assistant", "content": " ".join(said[30, 30:90])})
        fields = {"task_id": number // 2, "system": ["old", "new"][new], "success": bool(rng.logistic() < 2 - errors)}
        yield json.dumps(fields | {"simulated": True, "messages": messages})


def write_runs(file, runs):
    """As lines, or in a .json file as one array."""
    before, between, after = ("[", ",", "]") if file.suffix == ".json" else ("", "\n", "\n")
    with file.open("w") as out:
        for number, run in enumerate(agent_runs(runs)):
            out.write((between if number else before) + run)
        out.write(after)


def table(rows, columns):
    """Simulated: numeric columns, of which the first shifts and harms."""
    rng = np.random.default_rng(0)
    new, numbers = np.arange(rows) % 2, rng.normal(size=(rows, columns))
    numbers[:, 0] += new
    roles = {"id": range(rows), "system": np.where(new, "new", "old"), "simulated": "yes"}
    roles["success"] = (rng.logistic(size=rows) < 1 - numbers[:, 0]).astype(int)
    return pd.concat([pd.DataFrame(roles), pd.DataFrame(numbers.round(4)).add_prefix("x")], axis=1)


def write_small_files(folder, files):
    """Five rows each. The folder's name says whether they are csv or json."""
    folder.mkdir()
    for number, part in table(5 * files, 10).groupby(np.arange(5 * files) // 5):
        text = part.to_csv(index=False) if folder.name == "csv" else part.to_json(orient="records")
        (folder / f"{number}.{folder.name}").write_text(text)


def write_year(file, dialogues):
    """Simulated chats of three turns over a year, in which a tool's errors rise twice."""
    rng, words = np.random.default_rng(0), np.array([f"w{k}" for k in range(5000)], object)
    chances = np.cumsum(1 / np.arange(1, 5001))
    with file.open("w") as out:
        for number, moment in enumerate(pd.date_range("2025-01-01", "2025-12-31 23:59", dialogues)):
            failed, messages = rng.random() < 0.05 + 0.1 * (moment.month > 4) + 0.1 * (moment.month > 9), []
            for said in words[np.searchsorted(chances, rng.random((3, 30)) * chances[-1])]:
                messages += [
                    {"role": "user", "content": " ".join(said[:10])},
                    {"role": "assistant", "content": " ".join(said[10:])},
                ]
            call = {"id": "c", "function": {"name": "find_order", "arguments": "{}"}}
            result = {"role": "tool", "tool_call_id": "c", "content": "Error: timed out" if failed else "ok"}
            messages[1:1] = [{"role": "assistant", "tool_calls": [call]}, result]
            fields = {
                "id": number,
                "time": f"{moment:%Y-%m-%d %H:%M:%S}",
                "success": bool(rng.logistic() < 2 - 3 * failed),
            }
            out.write(json.dumps(fields | {"simulated": True, "messages": messages}) + "\n")
