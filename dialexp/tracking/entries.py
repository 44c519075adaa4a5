"""An MLflow run as plain values, and the names that MLflow accepts. It loads no heavy library."""

import hashlib
import json
import re
import sys
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from dialexp.settings import dotted
from dialexp.sweep.job_records import as_pairs

if TYPE_CHECKING:
    from dialexp.results.records import Run
    from dialexp.results.stored import StoredResult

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
    report: str = ""  # report.html without its links, since a click on one empties MLflow's pane
    with_transcripts: bool = False
    status: str = "FINISHED"
    started: float | None = None
    ended: float | None = None
    children: list["Entry"] = field(default_factory=list)
    dataset: tuple[str, str] | None = None  # name and digest


def key(*parts: str) -> str:
    """A key that MLflow accepts. A part that loses any sign gets a digest, so that two names never merge."""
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
    """The name of a sweep's job. What tells it from the others comes first, since MLflow's list cuts long names."""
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
    if result["kind"] != "comparison":
        return " · ".join(filter(None, [" ".join(words), result.name]))
    fixed = [result["run"]["choices"][group] for group in ("dataset", "selector") if group not in swept]
    return " · ".join(filter(None, [" ".join(words), *fixed])) + " (simulated)" * bool(result["data"]["simulated"])


def params_of(run: "Run") -> dict[str, str]:
    """The chosen options and the settings of a run."""
    settings = run.choices | dotted(run.config)
    return {
        key(name): (value if isinstance(value, str) else json.dumps(value))[:6000] for name, value in settings.items()
    }
