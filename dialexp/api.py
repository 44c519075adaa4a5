"""dialexp from Python."""

from collections.abc import Sequence
from dataclasses import asdict, replace
from os import PathLike
from typing import Any

import pandas as pd
from hydra.utils import get_class
from omegaconf import DictConfig, OmegaConf, open_dict

from dialexp.dataset.roles import choose_sides, resolve_roles
from dialexp.errors import DialexpError, suggestion
from dialexp.io.names import find
from dialexp.masking.secrets import Masker
from dialexp.model.corpus import Corpus
from dialexp.readers import read
from dialexp.readers.auto import advising
from dialexp.readers.chat.reader import messages_column, read_chat_frame
from dialexp.readers.frames import read_frames
from dialexp.result import Result
from dialexp.results.records import as_json
from dialexp.runner.checks import check, plain
from dialexp.runner.command import Command, importable
from dialexp.runner.folders import noting_mistakes
from dialexp.runner.job import compare_sides, describe
from dialexp.runner.parts import build_comparison
from dialexp.runner.presets import with_preset
from dialexp.runner.single import run_single
from dialexp.settings import DatasetSettings, as_list

Paths = str | PathLike[str] | Sequence[str | PathLike[str]]


class _Default(str):
    """An argument that was not given, and so yields to an override."""


SYSTEM, SUCCESS = _Default("system"), _Default("success")


def run(overrides: Sequence[str] = ()) -> Result:
    """One run of the command line, such as `run(["dataset=setB", "tracking=none"])`, without its printing."""
    with noting_mistakes(as_list(overrides)):
        command, config = _composed("run", overrides)
    return run_single(command, config)


def compare(
    frame: pd.DataFrame,
    system: str = SYSTEM,
    outcome: str | Sequence[str] = SUCCESS,
    baseline: Any = None,
    group: str | None = None,
    overrides: Sequence[str] = (),
) -> Result:
    """What `dataset=table` gives for a DataFrame with a row per dialogue. Writes nothing.

    A column that holds each dialogue's messages is read as `dataset=chat` reads them.
    `overrides` are settings as on the command line, such as `["alpha=0.01", "dataset.exclude=[rating]"]`.
    An argument that is given wins over them.
    """
    command, config = _composed("compare", ["dataset=table", "tracking=none", *as_list(overrides)])
    command.check_single()
    importable(config.hydra)
    choices = dict(config.hydra.runtime.choices)
    arguments = {"system": system, "outcome": outcome, "baseline": baseline, "group": group}
    keys = {key: plain(OmegaConf.select(config.dataset, key)) for key in asdict(DatasetSettings()) if key != "_target_"}
    keys |= {key: as_json(value) for key, value in arguments.items() if not isinstance(value, _Default | None)}
    with open_dict(config):
        del config["hydra"]
        config.dataset = None
    check(config)
    about = describe(config, choices, None)
    about.config["dataset"] = Masker().data(keys)
    messages = messages_column(frame) if isinstance(frame, pd.DataFrame) else None
    roles = DatasetSettings(**keys)
    logs = read_chat_frame(frame, messages, roles) if messages else read_frames(frame, None, None, roles)
    comparison = build_comparison(config, choices["selector"])
    return compare_sides(choose_sides(logs, roles, comparison.defines), comparison, roles, about, None)


def load(path: Paths, format: str = "auto", **keys: Any) -> Corpus:
    """All dialogues of these logs, with their turns and tool calls. It needs no version and no outcome.

    `format` is an option of `dataset`, such as `chat`, and `keys` are that option's settings.
    """
    paths = [str(entry) for entry in as_list(path)]
    defaults = plain(_composed("load", [f"dataset={format}"])[1].dataset)
    kind = get_class(defaults.pop("_target_"))
    for key in ["path", *keys]:
        if key not in defaults:
            raise DialexpError(f"The format {format} has no setting '{key}'. {suggestion(key, defaults)}")
    settings = defaults | as_json(keys) | {"path": paths[0] if len(paths) == 1 else paths}
    if "columns" in keys:
        settings["columns"] = defaults["columns"] | keys["columns"]
    dataset = with_preset(kind(**settings))
    with advising(dataset):
        logs = read(dataset)
        has_outcome = "outcome" in keys or find(dataset.outcome, logs.fields)
        return resolve_roles(logs, dataset if has_outcome else replace(dataset, outcome=None)).transcribed()


def _composed(function: str, overrides: Sequence[str]) -> tuple[Command, DictConfig]:
    command = Command.parse(as_list(overrides))
    config = command.compose()
    if command.is_sweep(config):
        raise DialexpError(f"{function}() gives one result. Call it once per job, or sweep from the command line.")
    return command, config
