"""What a result looks like in MLflow: params, metrics, tags and tables."""

import hashlib
import json
import re
import sys
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from dialexp.settings import dotted
from dialexp.sweep.job_records import as_pairs

if TYPE_CHECKING:
    from dialexp.model.stored import StoredResult

PARENT, FOLDER = "mlflow.parentRunId", "dialexp.folder"
Metric = tuple[str, float | None, int]  # key, value, step


@dataclass
class Entry:
    """One MLflow run. Its artifacts come from `folder`; a server gets their transcripts only `with_transcripts`.

    `tables` are in pandas' "split" layout. Times are seconds since the Unix epoch; without one, it is that of logging.
    """

    name: str
    params: dict[str, str] = field(default_factory=dict)
    metrics: list[Metric] = field(default_factory=list)
    tags: dict[str, str] = field(default_factory=dict)
    tables: dict[str, dict[str, Any]] = field(default_factory=dict)
    folder: str | None = None
    with_transcripts: bool = False
    status: str = "FINISHED"
    started: float | None = None
    ended: float | None = None
    children: list["Entry"] = field(default_factory=list)
    dataset: tuple[str, str] | None = None  # name and digest


def key(*parts: str) -> str:
    """MLflow refuses most signs. A part that loses any gets a digest, so that two names never merge."""
    safe, allowed = [], "" if sys.platform == "win32" else ":"
    for part in parts:
        plain = re.sub(rf"[^\w\-. /{allowed}]|\.(?=[./]|$)|^[./]|/(?=[./]|$)", "_", part)[:70]
        safe.append(plain if plain == part and part else f"{plain}_{hashlib.sha256(part.encode()).hexdigest()[:4]}")
    return "/".join(safe)


def readable_keys(names: Iterable[str]) -> dict[str, str]:
    """For each name, such as `setA (simulated) cv.folds=3`, a part of a key that is valid on any system."""
    plain = {name: re.sub(r"[^\w.-]+|\.\.+", "_", name).strip("_.") for name in names}
    taken = Counter(plain.values())
    return {name: part if taken[part] == 1 else f"{part}_{k}" for k, (name, part) in enumerate(plain.items(), 1)}


def job_name(overrides: list[str], swept: dict[str, str], result: "StoredResult | None" = None) -> str:
    """What tells a sweep's job from the others comes first, since MLflow's list cuts a name after a few words."""
    words = []
    for name, value in as_pairs(overrides).items():
        if name in swept:
            values = swept[name].split(",")
            folders = [value[: slash.end()] for slash in re.finditer("/", value)]
            shared = max(
                (folder for folder in folders if all(other.startswith(folder) for other in values)), default=""
            )
            label = "" if name in ("dataset", "selector") else f"{name.rpartition('.')[2]}="
            words.append(label + value.removeprefix(shared))
    if result is None:
        return " ".join(words) or "job"
    fixed = [result["run"]["choices"][group] for group in ("dataset", "selector") if group not in swept]
    return " · ".join(filter(None, [" ".join(words), *fixed])) + (" (simulated)" if result["data"]["simulated"] else "")


def params_of(run: dict[str, Any]) -> dict[str, str]:
    settings = run["choices"] | dotted(run["config"])
    return {
        key(name): (value if isinstance(value, str) else json.dumps(value))[:6000] for name, value in settings.items()
    }


def entry_of(result: "StoredResult") -> Entry:
    """Names, params, tags and tables are shown to everyone who uses the store, so they quote no dialogue."""
    from dialexp.model.sharing import WithoutExamples
    from dialexp.model.stored import is_campaign, is_history

    shared = WithoutExamples().overview(result)
    if is_history(result):
        entry = _history_entry(shared, result.folder)
    else:
        entry = _campaign_entry(shared) if is_campaign(result) else _comparison_entry(shared)
    return _with_files(entry, result.folder, result["run"]["config"].get("tracking") or {})


def _with_files(entry: Entry, folder: Path | None, tracking: dict[str, Any]) -> Entry:
    return replace(
        entry,
        tags=entry.tags | {FOLDER: str(folder)},
        folder=str(folder) if folder else None,
        with_transcripts=tracking.get("upload_explorer", False),
    )


def _tags(result: "StoredResult") -> dict[str, str]:
    from dialexp.tracking.description import describe

    return {
        "data": "simulated" if result["data"]["simulated"] else "logged",
        "data.fingerprint": result["data"]["fingerprint"],
        **({"data.signature": result["data"]["signature"]} if "signature" in result["data"] else {}),
        "code.version": result["run"]["version"],
        "mlflow.note.content": describe(result),
        "mlflow.source.name": result["run"]["command"] or "dialexp",
    }


def _history_entry(result: "StoredResult", home: Path | None) -> Entry:
    """A child per change, which is its comparison if it has one."""
    from dialexp.model.stored import StoredResult

    children = []
    for change in result["changes"]:
        folder = home / change["comparison"] if home and change["comparison"] else None
        child = entry_of(StoredResult.load(folder)) if folder and folder.is_dir() else Entry("")
        child.name = f"{change['at']} {change['outcome']}{' (simulated)' * result['data']['simulated']}"
        child.metrics += [(key("change", name), change[name], 0) for name in ("before", "after", "p")]
        child.tags |= {"change.at": change["at"], "change.kind": change["kind"]}
        children.append(child)
    metrics: list[Metric] = [("changes", len(result["changes"]), 0)]
    for outcome in result["outcomes"]:
        name = outcome["name"]
        metrics += [(key("by_day", name), day["mean"], step) for step, day in enumerate(outcome["days"])]
        metrics += [
            (key("by_version", name), row["outcomes"][name], step) for step, row in enumerate(result["versions"])
        ]
    return Entry(result.name, params_of(result["run"]), metrics, _tags(result), children=children)


def _campaign_entry(result: "StoredResult") -> Entry:
    """A child per participant, and one for the baseline."""
    facts = {participant["name"]: participant for participant in result["participants"]}
    children = [_participant(result, who, facts.get(who, {})) for who in dict.fromkeys([*result["scores"], *facts])]
    params = params_of(result["run"]) | {"checksum.key": result["checksums"]["key"]}
    counts: list[Metric] = [("participants", len(facts), 0), ("items", result["data"]["items"], 0)]
    return Entry(result.name, params, counts, _tags(result), children=children)


def _participant(result: "StoredResult", who: str, facts: dict[str, Any]) -> Entry:
    entry = Entry(f"{who} (simulated)" if result["data"]["simulated"] else who, {"participant": who})
    entry.params |= {name: str(facts[name]) for name in ("checksum", "late", "missing") if name in facts}
    if facts.get("errors"):
        entry.status, entry.tags = "FAILED", {"error": facts["errors"][0]}
    if who in result["scores"]:
        for row in result["estimates"]:
            if row["participant"] == who:
                name = row["measure"]
                ends = zip(("low", "high"), row["interval"] or (), strict=False)
                ranks = zip(("best_rank", "worst_rank"), result["ranks"][who][name], strict=True)
                entry.metrics.append((key(name), row["value"], 0))
                entry.metrics += [(key(kind, name), value, 0) for kind, value in (*ends, *ranks)]
    return entry


def _comparison_entry(result: "StoredResult") -> Entry:
    from dialexp.model.flat import short
    from dialexp.model.stored import data_name, strict

    data = result["data"]
    run = result["run"]
    selection = result["selection"]
    tables = result.tables()
    selected = tables["selected_features"].query("selector == @selection['selector']")
    tables["findings"]["q"] = tables["findings"]["q"].map(short)
    return Entry(
        name=result.name,
        params=params_of(run) | {"selected_features": ", ".join(selection["features"])[:6000]},
        metrics=list(_metrics(result)),
        tags=_tags(result) | dict(_verdicts(result)),
        tables={
            name: strict(table.to_dict("split", index=False))
            for name, table in {
                "selected_features": selected,
                **{name: tables[name] for name in ("significance", "findings")},
            }.items()
        },
        dataset=(data_name(result), data["fingerprint"]),
    )


def _verdicts(result: "StoredResult") -> Iterator[tuple[str, str]]:
    """As tags, which MLflow neither rounds nor cuts."""
    from dialexp.model.flat import with_verdicts
    from dialexp.report import gap_sentences
    from dialexp.tracking.description import accuracies, verdict

    for gap in result["gaps"]:
        yield key("verdict", "gap", gap["outcome"]), gap_sentences.verdict(gap)
    for task in result["selection"]["measure"]:
        yield key("mean_accuracy", task), ", ".join(map(" ".join, accuracies(result, task).items()))
    for test in with_verdicts(result["significance"], result["alpha"]):
        kind = "verdict" if test["calibrated"] else "verdict_uncalibrated"
        yield key(kind, test["task"], f"vs_{test['against']}", test["test"]), verdict(test)


def sweep_entry(whole: dict[str, Any], folder: Path) -> Entry:
    from dialexp.report import sweep
    from dialexp.tracking.description import fitted

    summary, _ = sweep.without_examples(whole, folder)
    failed = sum(job["status"] != "finished" for job in summary["jobs"])
    metrics: list[Metric] = [("jobs", len(summary["jobs"]), 0), ("failed_jobs", failed, 0)]
    scores = {
        (setting["name"], row["selector"], row["task"]): row["accuracy"]
        for setting in summary["settings"]
        for row in setting["accuracy"]
    }
    readable = readable_keys(name for names in scores for name in names)
    metrics += [(key("accuracy", *(readable[name] for name in names)), score, 0) for names, score in scores.items()]
    entry = Entry(
        name=summary["name"],
        params={key(name): values[:6000] for name, values in summary["swept"].items()},
        metrics=metrics,
        tags={
            "mlflow.note.content": fitted(sweep.as_markdown(summary)),
            "mlflow.source.name": summary["command"],
            "code.version": summary["version"],
        },
        status="FAILED" if failed else "FINISHED",
    )
    return _with_files(entry, folder, whole["tracking"])


def _metrics(result: "StoredResult") -> Iterator[Metric]:
    selection = result["selection"]
    # First, because the page that compares runs plots the first metric.
    for score in ("accuracy", "balanced_accuracy", "auc", "majority"):
        yield from ((key(score, task), value, 0) for task, value in selection[score].items())
    for gap in result["gaps"]:
        yield key("gap", gap["outcome"]), gap["difference"], 0
        yield key("gap_p", gap["outcome"]), gap["p"], 0
    yield "findings", len(result["findings"]), 0
    yield "distance", selection["distance"], 0
    for model in selection["models"]:
        if model["selector"] == selection["selector"] and model["headline"]:
            yield (
                key("fold_accuracy", model["task"]),
                model["accuracy"],
                model["repeat"] * selection["folds"] + model["fold"],
            )
    # MLflow shows a stepped metric's last value as its result, so the mean comes after the folds.
    for task, mean in selection["accuracy"].items():
        yield key("fold_accuracy", task), mean, selection["folds"] * selection["repeats"]
    for point in selection["path"]:
        if point["selector"] == selection["selector"]:
            for column in ("accuracy", "lambda", "size"):
                yield key(f"path_{column}", point["task"]), point[column], point["step"]
    yield from ((key("selected", name), folds, 0) for name, folds in selection["features"].items())
    for test in result["significance"]:
        kind = "p" if test["calibrated"] else "p_uncalibrated"
        yield key(kind, test["task"], f"vs_{test['against']}", test["test"]), test["p"], 0
