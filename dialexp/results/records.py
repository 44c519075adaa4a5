"""Records, and their conversion to and from JSON. A record's fields are the keys of its JSON object.

Two rules go beyond that. A trailing underscore is dropped, so `lambda_` is stored as `lambda`. And a field whose
default is None is left out while it is None; every other field is always written.
"""

import math
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import MISSING, dataclass, field, fields, is_dataclass
from functools import cache
from itertools import takewhile
from pathlib import PurePath
from types import NoneType, UnionType
from typing import Any, Self, dataclass_transform, get_args, get_origin, get_type_hints

import numpy as np

from dialexp.settings import as_list
from dialexp.version import __version__

FORMAT = 1
Interval = Sequence[float]  # its lower and its upper end


@dataclass_transform(kw_only_default=True, field_specifiers=(field,))
class Record:
    """Each subclass is a dataclass whose fields are given by name."""

    def __init_subclass__(cls) -> None:
        dataclass(kw_only=True)(cls)

    @classmethod
    def from_json(cls, content: Mapping[str, Any]) -> Self:
        """The record that a JSON object holds. Keys that it has no field for are ignored."""
        return cls(**{name: read(content[key]) for name, key, read in _readers(cls) if key in content})  # type: ignore[arg-type]


class Run(Record):
    """How a result came about."""

    choices: dict[str, str]  # the option that was chosen in each config group
    command: str | None  # None if it came from `dialexp.compare`
    config: dict[str, Any]
    version: str  # with a digest of the code
    key: str | None = None  # of a sweep's job: a digest of its data, settings and code


class Input(Record):
    """The data that a run read."""

    simulated: bool
    fingerprint: str
    skipped: dict[str, int]  # how much was left out, by reason

    def marked(self, name: str) -> str:
        """The name, with a mark if the data is simulated."""
        return f"{name} (simulated)" if self.simulated else name


class Logged(Input):
    """Data that was read from logs."""

    read_as: dict[str, Any]  # the format, and the field that has each role
    sampled: int | None = None  # the dialogues behind the explanation, if that is on a sample

    def name(self, run: Run) -> str:
        """The dataset's name. One that only names a format goes by the file or the folder that holds its logs."""
        name, dataset = run.choices["dataset"], run.config.get("dataset") or {}
        if name in ("auto", self.read_as.get("format")):
            paths = [PurePath(str(path)).parts for path in as_list(dataset.get("path"))]
            common = takewhile(lambda parts: len(set(parts)) == 1, zip(*paths, strict=False))
            shared = [part for part, *_ in common if re.search(r"\w", part) and not re.search(r"[*?\[]", part)]
            name = shared[-1] if shared else self.read_as.get("format", name)
        return self.marked(name)


class RunResult(Record):
    """What the results.json of every kind of run holds."""

    format: int = FORMAT
    kind: str
    data: Input
    warnings: list[str]
    notes: list[str]
    quotes: list[str]  # the parts of the warnings that come from the logs
    run: Run = field(default_factory=lambda: Run(choices={}, command=None, config={}, version=__version__))


def as_json(value: Any) -> Any:
    """Plain values that strict JSON can hold: a record becomes a dictionary, NaN None, and infinity text."""
    if isinstance(value, np.generic | np.ndarray):
        value = value.tolist()
    if isinstance(value, float):
        return value if math.isfinite(value) else None if math.isnan(value) else str(value)
    if value is None or isinstance(value, str | int):
        return value
    if isinstance(value, list | tuple):
        return [as_json(item) for item in value]
    if isinstance(value, Mapping):
        return {str(key): as_json(item) for key, item in value.items()}
    if is_dataclass(value):
        stored = (f.name for f in fields(value) if f.default is not None or getattr(value, f.name) is not None)
        return {name.rstrip("_"): as_json(getattr(value, name)) for name in stored}
    return str(value)


@cache
def _readers(record: Any) -> list[tuple[str, str, Callable[[Any], Any]]]:
    """For each field, its name, its key in JSON, and the function that reads its value."""
    return [(name, name.rstrip("_"), _reader(kind)) for name, kind in get_type_hints(record).items()]


def _reader(kind: Any) -> Callable[[Any], Any]:
    origin, parts = get_origin(kind), get_args(kind)
    if origin is list and (item := _reader(parts[0])) is not _same:
        return lambda values: [item(value) for value in values]
    if origin is dict and (item := _reader(parts[1])) is not _same:
        return lambda values: {key: item(value) for key, value in values.items()}
    if origin is UnionType and NoneType in parts and (given := _reader(parts[0])) is not _same:
        return lambda value: None if value is None else given(value)
    if origin is UnionType and all(map(is_dataclass, parts)):
        return lambda value: next(part for part in parts if _required(part) <= value.keys()).from_json(value)
    return kind.from_json if isinstance(kind, type) and issubclass(kind, Record) else _same


def _required(record: Any) -> set[str]:
    return {f.name for f in fields(record) if f.default is MISSING and f.default_factory is MISSING}


def _same(value: Any) -> Any:
    return value
