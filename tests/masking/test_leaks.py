"""Secrets, contacts and messages are planted in logs, and searched for in all that runs write, print and upload."""

import json
import re
import shutil
from pathlib import Path

import pandas as pd
import pytest
from dialects import write_lines
from helpers import CASES, QUICK, process, quick, runs_in, write
from made_up_secrets import MadeUp

import dialexp
from dialexp.io.mlflow_store import Store
from dialexp.tracking.ui import free_port, server

PLACES = ("message", "reply", "argument", "result", "crash", "id", "task", "field", "field_name", "prompt")
ADDRESS, PHONE = "jane.quill@example.com", "+1 415 555 0134"


def everything_in(*folders):
    """In lower case, and without the escapes and the spaces of no width that would hide a match."""
    files = [file for folder in folders for file in Path(folder).rglob("*") if file.is_file()]
    return plainly(b"\n".join(bytes(file) + file.read_bytes() for file in files).decode(errors="replace"))


def plainly(text):
    return text.replace("\\", "").replace("\u200b", "").lower()


def planted_log(name):
    """Three versions; the last two often use a stale key. Gives the secrets, and the messages said only once."""
    made_up, records, messages = MadeUp(0), [], []
    planted = {place: made_up.each() for place in PLACES}
    (fresh, _), (stale, _) = keys = made_up.key(), made_up.key()
    unnamed = made_up.letters(10)  # only an argument's name says that this is a password
    for version in range(3):
        for k in range(48):
            at = {place: secrets[k % len(secrets)][0] for place, secrets in planted.items()}
            fails = k % 12 == 5 or (version > 0 and k % 3 > 0)
            key = stale if fails and k % 12 != 5 else fresh
            messages.append(f"my neighbour {made_up.letters(8, 'bcdfgh')[:-1]} took parcel {k}")
            arguments = {"api_key": key, "password": unnamed, "note": at["argument"], "to": ADDRESS if fails else PHONE}
            call = {"id": "c", "type": "function", "function": {"name": "find", "arguments": json.dumps(arguments)}}
            said = [
                {"role": "system", "content": f"Use {at['prompt']}"},
                {"role": "user", "content": f"{messages[-1]}, {at['message']} and try {unnamed}"},
                {"role": "assistant", "content": None, "tool_calls": [call]},
                {
                    "role": "tool",
                    "tool_call_id": "c",
                    "content": f"{'Error: denied' if fails else 'ok'} {at['result']}",
                },
                {"role": "assistant", "content": f"I have noted {at['reply']}" + f" Ask {ADDRESS}, {PHONE}" * fails},
            ]
            record = {
                "id": f"{version}-{k} {at['id']}",
                "task": f"{messages[k]} {at['task']}",
                "version": f"v{version}",
            }
            record |= {"success": not fails, "messages": said, "extra": at["field"], at["field_name"]: k % 2}
            crash = {"error": f"no line to {PHONE} for '{messages[-1]}' with {at['crash']}"}
            records.append(record | (crash if version and k >= 40 else {}))
    write_lines(name, records)
    secrets = [secret for pairs in [*planted.values(), keys] for _, secret in pairs]
    return [secret.lower() for secret in [*secrets, unnamed]], [
        message[: message.index(" took")] for message in messages
    ]


def test_nothing_leaks_from_a_comparison_a_history_and_a_sweep(cli, store):
    secrets, messages = planted_log("log.jsonl")
    logs = ["dataset=chat", "dataset.path=log.jsonl", "dataset.system=version", "dataset.task=task"]
    logs += ["dataset.include=[extra]", "significance=none", "cv.folds=2"]
    pair = [*logs, "dataset.baseline=v0", "dataset.alternate=v1"]
    commands = {
        "run": [*pair, "gate=0.02", "report.figures=true", "hydra.run.dir=out/run"],
        "history": ["--config-name", "history", *logs, "hydra.run.dir=out/history"],
        "sweep": ["-m", *pair, "dataset.outcome=success,nothing", "hydra.sweep.dir=out/sweep"],
    }
    printed, port = [cli("describe", "log.jsonl")], free_port(0)
    with server(Store.at(None).uri, port, "--artifacts-destination", str(Path("served").resolve())):
        uri = f"tracking.uri=http://127.0.0.1:{port}"
        printed += [cli(*command, uri) for command in commands.values()]
        assert [status for status, _, _ in printed] == [0, 3, 0, 1]
        uploaded = everything_in("served", "mlruns")
        assert cli(*commands["run"], uri, "tracking.upload_explorer=true")[0] == 3
    assert {run.info.status for run in runs_in(store)} == {"FINISHED", "FAILED"}
    written, shown = everything_in("out"), plainly("".join(out + err for _, out, err in printed))
    assert not [secret for secret in secrets if secret in written + shown + everything_in("served", "mlruns")]
    assert re.search(r"find\.api_key=redacted_[0-9a-f]{12}", written)

    assert not re.search("word:(jane|quill|0134)", written)
    assert "report.html" in uploaded
    assert messages[0] in written
    assert not [message for message in messages if message in uploaded]
    assert messages[0] in everything_in("served")
    summaries = plainly("".join(file.read_text() for file in Path("out").rglob("summary.md")))
    for contact in ("jane.quill", "555 0134"):
        assert (contact in written, contact in summaries + uploaded) == (True, False)


@pytest.mark.slow
def test_a_sweeps_cache_and_saved_settings_hold_no_credential(cli, monkeypatch):
    key, secret = MadeUp(0).key()
    write("log.csv", "system,success,key", *(f"{'ab'[k % 2]},{k % 3 > 0},{key if k < 30 else 'x'}" for k in range(40)))
    cached, remove = [], shutil.rmtree
    monkeypatch.setattr(shutil, "rmtree", lambda path, **how: cached.append(everything_in(path)) or remove(path, **how))
    settings = ["dataset=table", "dataset.path=log.csv", f"dataset.where={{key: {key}}}", "hydra.sweep.dir=out"]
    status, printed, errors = cli("-m", *QUICK, *settings, "seed=0,1")
    assert (status, dialexp.Result.load("out/0")["data"]["baseline"]["dialogues"]) == (0, 15)
    assert "redacted_" in "".join(cached)
    assert secret.lower() not in "".join(cached) + everything_in("out") + plainly(printed + errors)


@pytest.mark.slow
def test_errors_and_tracebacks_quote_no_credential():
    key, secret = MadeUp(0).key()
    write("log.jsonl", json.dumps({"messages": [{"role": key, "content": "hi"}]}))
    with pytest.raises(dialexp.DialexpError, match="unknown role 'REDACTED_"):
        dialexp.load("log.jsonl", "chat")
    write("mine/broken.py", "class Broken:", "    def extract(self, corpus):", "        {}[open('key').read()]")
    write("mine/features/broken.yaml", "_target_: broken.Broken")
    write("key", key)
    done = process("--config-dir", "mine", "features=broken", "tracking=none")
    assert ("KeyError" in done.stderr, secret.lower() in plainly(done.stderr) + everything_in("outputs")) == (
        True,
        False,
    )


def test_addresses_stay_out_of_what_is_shared(store):
    logs = ["dataset=auto", f"dataset.path=[{CASES}/leaks/private_ids/old.csv,{CASES}/leaks/private_ids/new.csv]"]
    usual = dialexp.run([*logs, "significance=none"])
    (run,) = runs_in(store)
    assert "jane.doe@example.com" in usual.to_html()
    assert "]@example.com" in plainly(usual.to_markdown())
    assert "jane" not in plainly((usual.folder / "summary.md").read_text() + str(run.data.to_dictionary()))
    private = quick(*logs, "report.transcripts=false")
    assert not re.search(r"\w@example|person(old|new)", everything_in(private.folder))
    assert private.dialogues["id"].is_unique
    assert [row["contribution"] for row in private["findings"]] == [row["contribution"] for row in usual["findings"]]


def test_phone_numbers_are_in_no_private_file_as_ids_segments_or_measures():
    numbers = [f"+1415555{k:04}" for k in range(200)]
    frame = pd.DataFrame({"id": numbers, "system": ["old", "new"] * 100, "caller": numbers[::-1]})
    frame["line"] = ["+44 20 7946 0958"] * 100 + ["+44 20 7946 0959"] * 100
    frame.assign(success=[k % 7 < 3 + 3 * (k > 100) for k in range(200)]).to_csv("calls.csv", index=False)
    result = quick("dataset=table", "dataset.path=calls.csv", "dataset.segments=line", "report.transcripts=false")
    assert not re.search("1,?4,?1,?5,?5,?5,?5|7946 095", everything_in(result.folder))
    assert len({row["value"] for row in result["segments"]}) == 2
    assert len(result.find(segment=f"line={result['segments'][0]['value']}"))


def test_no_control_character_reaches_a_page():
    rows = [f"\x1b[2J{'ab'[k % 2]},{k % 4 < 1 + 2 * (k % 2)},\x1b[1m{k % 4},\x9b\u202e{k}" for k in range(80)]
    result = quick("dataset=table", f"dataset.path={write('log.csv', 'system,success,kind,id', *rows)}")
    for name in ("report.html", "explore.html", "summary.md"):
        assert not re.search("[\x1b\x9b\u202e]", (result.folder / name).read_text())
