"""A result as results.json holds it, whichever release wrote it."""

import json
import math
from collections.abc import Iterator, Mapping
from copy import deepcopy
from dataclasses import fields, is_dataclass
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd

from dialexp.errors import DialexpError
from dialexp.model.dialogue_table import read_dialogue_table
from dialexp.model.flat import campaign_tables, comparison_tables, history_tables
from dialexp.model.results import Compared
from dialexp.model.sample import Sample

FORMAT = 1


class StoredResult(Mapping[str, Any]):
    """Read it like the dictionary that `to_dict` gives. `folder` holds its files, if it has any."""

    # Unlike other mappings, a result can be a dictionary's key.
    __hash__, __eq__ = object.__hash__, object.__eq__

    def __init__(self, content: Mapping[str, Any], folder: Path | None = None) -> None:
        self._content: dict[str, Any] = strict({"format": FORMAT, **content})
        self.folder = folder
        self._dialogues: pd.DataFrame | None = None
        self._sample: Sample | None = None

    @classmethod
    def load(cls, path: str | Path) -> Self:
        """From a results.json, or the folder that holds one."""
        file = Path(path) / "results.json" if Path(path).is_dir() else Path(path)
        try:
            content = json.loads(file.read_bytes())
            newer = content["format"] > FORMAT
        except (OSError, ValueError, KeyError, TypeError):
            raise DialexpError(f"{file} is not the result of a finished run. Give a folder under outputs/.") from None
        if newer:
            raise DialexpError(f"{file} has format {content['format']}, from a later release. Upgrade dialexp.")
        return cls(content, file.parent.resolve())

    @classmethod
    def of(cls, compared: Compared, run: Mapping[str, Any], folder: Path | None = None) -> Self:
        result = cls(compared.content() | {"run": run}, folder)
        result._dialogues, result._sample = compared.dialogues, compared.sample
        return result

    def again(self, run: Mapping[str, Any], folder: Path) -> Self:
        """The same result as that of another run."""
        result = self.changed(self._content | {"run": run}, self.dialogues, sample_of(self))
        result.folder = folder
        return result

    def changed(self, content: Mapping[str, Any], dialogues: pd.DataFrame | None, sample: Sample | None) -> Self:
        """A result with these parts only: it has no folder, from which it could load others."""
        result = type(self)(content)
        result._dialogues, result._sample = dialogues, sample
        return result

    @property
    def dialogues(self) -> pd.DataFrame | None:
        """A row per dialogue, with a column per finding, fault and lead. The first release stored none."""
        if self._dialogues is None and self.folder and (file := self.folder / "dialogues.csv").is_file():
            self._dialogues = read_dialogue_table(file)
        return self._dialogues

    def to_dict(self) -> dict[str, Any]:
        """What results.json holds."""
        return deepcopy(self._content)

    def __getitem__(self, key: str) -> Any:
        return self._content[key]

    def __iter__(self) -> Iterator[str]:
        return iter(self._content)

    def __len__(self) -> int:
        return len(self._content)

    @property
    def name(self) -> str:
        """Such as `setB (simulated) · jedi`."""
        if is_history(self):
            return f"history of {data_name(self)}"
        return data_name(self) if is_campaign(self) else f"{data_name(self)} · {self['selection']['selector']}"

    def tables(self) -> dict[str, pd.DataFrame]:
        """The tables that are written as CSV files, by name."""
        flatten = campaign_tables if is_campaign(self) else history_tables if is_history(self) else comparison_tables
        tables = flatten(self._content)
        return {
            name: table.assign(data="simulated") if self["data"]["simulated"] else table
            for name, table in tables.items()
        }

    @property
    def tripped(self) -> list[str]:
        """The outcomes that tripped the gate."""
        return list((self.get("gate") or {}).get("tripped", []))

    @property
    def gaps(self) -> pd.DataFrame:
        return self.tables()["gaps"]

    @property
    def findings(self) -> pd.DataFrame:
        return self.tables()["findings"]


def sample_of(result: StoredResult) -> Sample | None:
    """Its transcripts, if it has any. The first release stored none."""
    if result._sample is None and result.folder and (file := result.folder / "explore.html").is_file():
        result._sample = Sample.from_page(file.read_text("utf-8"))
    return result._sample


def is_campaign(result: StoredResult) -> bool:
    return "scores" in result


def is_history(result: StoredResult) -> bool:
    return "changes" in result


def data_name(result: StoredResult) -> str:
    """The dataset or the campaign, marked if it is simulated."""
    choices = result["run"]["choices"]
    name = f"{choices['task']} campaign" if is_campaign(result) else choices["dataset"]
    name = result["data"].get("read_as", {}).get("format", name) if name == "auto" else name
    return f"{name} (simulated)" if result["data"]["simulated"] else str(name)


def strict(value: Any) -> Any:
    """Plain Python values that strict JSON can hold: a record is a dictionary, NaN is None, and infinity is text."""
    if isinstance(value, np.generic | np.ndarray):
        value = value.tolist()
    if isinstance(value, float):
        return value if math.isfinite(value) else None if math.isnan(value) else str(value)
    if value is None or isinstance(value, str | int):
        return value
    if isinstance(value, list | tuple):
        return [strict(item) for item in value]
    if isinstance(value, Mapping):
        return {str(key): strict(item) for key, item in value.items()}
    if is_dataclass(value) and not isinstance(value, type):
        return {attribute.name: strict(getattr(value, attribute.name)) for attribute in fields(value)}
    return str(value)
