"""dialexp from Python."""

from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

import pandas as pd
from omegaconf import OmegaConf, open_dict

from dialexp.errors import DialexpError
from dialexp.readers.frames import make_corpus
from dialexp.result import Result, strict
from dialexp.runner.checks import check, plain
from dialexp.runner.command import Command, importable
from dialexp.runner.job import build_comparison, describe
from dialexp.runner.single import run_single
from dialexp.settings import DatasetSettings, as_list


def run(overrides: Sequence[str] = ()) -> Result:
    """One run of the command line, such as `run(["dataset=setB", "tracking=none"])`, without its printing."""
    command = Command.parse(as_list(overrides))
    config = command.compose()
    if command.is_sweep(config):
        raise DialexpError("run() gives one result. Call it once per job, or sweep from the command line.")
    return run_single(command, config)


def compare(
    frame: pd.DataFrame,
    system: str = "system",
    outcome: str | Sequence[str] = "success",
    baseline: Any = None,
    group: str | None = None,
    overrides: Sequence[str] = (),
) -> Result:
    """What `dataset=table` gives for a DataFrame with a row per dialogue. Writes nothing.

    `overrides` are settings as on the command line, such as `["alpha=0.01", "dataset.exclude=[rating]"]`.
    """
    command = Command.parse(["dataset=table", "tracking=none", *as_list(overrides)])
    config = command.compose()
    if command.is_sweep(config):
        raise DialexpError("compare() gives one result. Call it once per job, or sweep from the command line.")
    command.check_single()
    importable(config.hydra)
    choices = dict(config.hydra.runtime.choices)
    given = {"system": system, "outcome": outcome, "baseline": baseline, "group": group}
    keys = {key: OmegaConf.select(config.dataset, key) for key in asdict(DatasetSettings()) if key != "_target_"}
    keys |= {key: value for key, value in strict(given).items() if value != getattr(DatasetSettings, key)}
    with open_dict(config):
        del config["hydra"]
        config.dataset = None
    check(config)
    keys = {key: plain(value) for key, value in keys.items()}
    run = describe(config, choices, None)
    run["config"]["dataset"] = keys
    return Result(build_comparison(config, choices["selector"]).run(make_corpus(frame, **keys)) | {"run": run})
