"""`dialexp rerun`: a run or a sweep again, from the settings that its folder holds."""

import json
import re
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import yaml

from dialexp.errors import DialexpError, listing
from dialexp.io.paths import expand
from dialexp.runner import hydra_internals
from dialexp.runner.checks import FILE_KEYS
from dialexp.runner.command import RERUN, Command
from dialexp.runner.kinds import kind_of
from dialexp.settings import as_list

USAGE = "dialexp rerun FOLDER [KEY=VALUE ...]"
PATH_KEYS = (*FILE_KEYS, "events", "released", "earlier", "upstream", "usage")
JOB = "job"  # the group whose options are the saved configs

Json = dict[str, Any]


@dataclass
class Saved:
    """What a run left of its settings."""

    folder: Path
    config: Json
    choices: Json
    hydra: Json  # Hydra's account of the run; empty if the folder was copied without .hydra/
    result: Json  # empty if it failed

    @classmethod
    def read(cls, folder: Path) -> "Saved":
        result, hydra = _content(folder / "results.json"), _content(folder / ".hydra/hydra.yaml").get("hydra", {})
        run, unresolved = result.get("run", {}), _content(folder / ".hydra/config.yaml")
        # Unresolved, a new seed reaches all that refer to it. A campaign's result also has its publication's settings.
        config = run.get("config") if run and (not unresolved or kind_of(unresolved) == "campaign") else unresolved
        if not config or (run and not run["command"]):
            raise DialexpError(f"{folder} holds no settings to run again. Give the folder of a run under outputs/.")
        if config.get("anonymous"):
            raise DialexpError(f"{folder} withholds the settings that name its participants. Type its command again.")
        choices = run.get("choices") or hydra["runtime"]["choices"]
        return cls(folder, config, {key: name for key, name in choices.items() if "hydra" not in key}, hydra, result)

    def option(self, groups: Sequence[str]) -> Json:
        """The config for today, without the `groups` that are chosen anew. Its paths lead to the same files."""
        config = {key: value for key, value in self.config.items() if key not in groups}
        home = Path(self.hydra.get("runtime", {}).get("cwd", "."))
        for key in PATH_KEYS if home.resolve() != Path.cwd() else ():
            group, _, name = key.rpartition(".")
            if (owner := config.get(group) if group else config) and (paths := owner.get(name)):
                moved = [_within(home, path) for path in as_list(paths)]
                owner[name] = moved if isinstance(paths, list) else moved[0]
        if config.get("step") == "release" and not config.get("released"):
            config["released"] = str(self.folder)  # or it would draw another secret
        sys.path += [str(home)] * (home.is_dir() and str(home) not in sys.path)
        return config | {"hydra": {"runtime": {"choices": self.choices}}}


def command_for(arguments: Sequence[str]) -> tuple[Command, list[Saved]]:
    """The command that runs a folder again, and what each of its jobs left."""
    if not arguments or arguments[0].startswith("-") or not Path(arguments[0]).expanduser().is_dir():
        raise DialexpError(f"Write: {USAGE}. The folder is that of an earlier run, under outputs/.")
    folder, rest = Path(arguments[0]).expanduser(), list(arguments[1:])
    jobs = _content(folder / "summary.json").get("jobs", [])
    if unstarted := [job["number"] for job in jobs if not job["folder"]]:
        raise DialexpError(f"That sweep never began the jobs {listing(unstarted)}. Type its command with resume=true.")
    saved = [Saved.read(folder / job["folder"]) for job in jobs] or [Saved.read(folder)]
    given = [word.lstrip("+~").partition("=")[0] for word in rest if not word.startswith("-")]
    if swept := set(given) & set(_content(folder / "summary.json").get("swept", ())):
        raise DialexpError(f"That sweep varies {listing(swept)}. To change it, run one job's folder again.")
    sources = saved[0].hydra.get("runtime", {}).get("config_sources", [])
    own = [
        source["path"] for source in sources if source["provider"] == "command-line" and Path(source["path"]).is_dir()
    ]
    is_sweep = bool(jobs) and JOB not in given
    sweep = ["-m", f"{JOB}={','.join(f'n{number}' for number in range(len(jobs)))}"] * is_sweep
    rest = [re.sub(rf"^{JOB}=(?=\d)", f"{JOB}=n", word) for word in rest]  # Hydra takes no number for an option
    command = Command.parse([*(word for path in own for word in ("--config-dir", path)), "-cn", RERUN, *sweep, *rest])
    groups = [
        key for key in given if key != JOB and "hydra" not in key and command.hydra.config_loader.get_group_options(key)
    ]
    for number, one in enumerate(saved):
        hydra_internals.store(f"n{number}", one.option(groups), group=JOB)
    defaults = [f"{kind_of(saved[0].config)}_settings", "shared/runs@_global_", "_self_", {JOB: "n0"}]
    quiet = [{f"override hydra/{name}_logging": "none"} for name in ("job", "hydra")]
    hydra_internals.store(RERUN, {"defaults": [*defaults, *({group: None} for group in groups), *quiet]})
    command.again, command.labels = str(folder), [job["overrides"] for job in jobs] * is_sweep
    return command, saved


def differences(saved: Sequence[Saved], folder: Path, overrides: Sequence[str]) -> tuple[str, bool]:
    """A sentence on how the run in this folder differs from the saved one, and whether its data or code do."""
    jobs = _content(folder / "summary.json").get("jobs")
    results = [_content(folder / str(job["folder"]) / "results.json") for job in jobs or [{"folder": "."}]]
    pairs = [(old.result, new) for old, new in zip(saved, results, strict=False) if old.result and new]
    if not pairs or len(saved) != len(results):
        return "there is no earlier result to compare this one with.", False
    said = []
    if any(_inputs(old) != _inputs(new) for old, new in pairs):
        said.append("the data differ from the earlier run's, as they were read")
    if (versions := [result["run"]["version"] for result in pairs[0]]) != versions[::-1]:
        said.append("the code differs ({} then, {} now)".format(*versions))
    is_same = all(_numbers(old).items() <= _numbers(new).items() for old, new in pairs)
    numbers = f"the numbers are {'the same' if is_same else 'not the same'}"
    changes = [word for word in overrides if "=" in word and not re.match(rf"\W*(hydra|tracking|{JOB})\b", word)]
    changed = f", with {listing(changes)}" if changes and not is_same else ""
    return f"{'; '.join(said) or 'the data and the code are the same'}; {numbers}{changed}.", bool(said)


def _inputs(result: Json) -> list[str]:
    """The checksums of the logs, or of a campaign's key and submissions."""
    return [result["data"]["fingerprint"], *sorted(str(row["checksum"]) for row in result.get("participants", []))]


def _numbers(content: Any, path: tuple[Any, ...] = ()) -> dict[tuple[Any, ...], Any]:
    """A result's numbers, by where they stand."""
    if not isinstance(content, dict | list):
        return {path: f"{content:.9g}"} if isinstance(content, int | float) else {}
    parts = content.items() if isinstance(content, dict) else enumerate(content)
    return {key: value for name, part in parts if name != "run" for key, value in _numbers(part, (*path, name)).items()}


def _within(home: Path, path: Any) -> Any:
    """The path as seen from where the run began, if that still leads to files."""
    try:
        return str(home / path) if "://" not in path and expand(str(home / path), "") else path
    except (DialexpError, TypeError):
        return path


def _content(file: Path) -> Json:
    try:
        text = file.read_text("utf-8") if file.is_file() else "{}"
        return dict(json.loads(text) if file.suffix == ".json" else yaml.safe_load(text))
    except (ValueError, TypeError, yaml.YAMLError):
        raise DialexpError(f"{file} is damaged, so the run cannot be repeated. Type its command again.") from None
