"""A result together with its folder, as a record and as the JSON that it is stored in."""

import json
from collections.abc import Iterator, Mapping
from copy import deepcopy
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Any, Self, TypeVar

import pandas as pd

from dialexp.errors import DialexpError
from dialexp.results.campaign import CampaignResult, Published, Released, Scored, Validated
from dialexp.results.comparison import Analysed, ComparisonResult
from dialexp.results.dialogue_table import read_dialogue_table
from dialexp.results.explanation import ExplanationResult
from dialexp.results.history import HistoryResult
from dialexp.results.records import FORMAT, Record, Run, as_json
from dialexp.results.sample import Sample
from dialexp.results.standings import StandingsResult
from dialexp.results.sweep import SweepResult
from dialexp.results.tables import tables_of
from dialexp.results.upgrade import upgrade

Explorable = ComparisonResult | ExplanationResult | StandingsResult  # those that have their dialogues beside them
AnyResult = Explorable | HistoryResult | CampaignResult | SweepResult
Expected = TypeVar("Expected", bound=AnyResult)
KINDS: dict[str, type[AnyResult]] = {
    kind.kind: kind for kind in (ComparisonResult, ExplanationResult, StandingsResult, HistoryResult, SweepResult)
}
STEPS: dict[str, type[AnyResult]] = {"release": Released, "validate": Validated, "score": Scored, "publish": Published}


class StoredResult(Mapping[str, Any]):
    """Read it like the dictionary that `to_dict` gives. `folder` holds its files, if it has any."""

    # Unlike other mappings, a result can be a dictionary's key.
    __hash__, __eq__ = object.__hash__, object.__eq__

    def __init__(self, content: Mapping[str, Any] | Record, folder: Path | None = None) -> None:
        self._content = upgrade({"format": FORMAT} | as_json(content))
        self.folder = folder

    @classmethod
    def load(cls, path: str | Path) -> Self:
        """The result in a results.json or a sweep's summary.json, or in the folder that holds one."""
        file = Path(path)
        if file.is_dir():
            file /= "results.json" if (file / "results.json").exists() else "summary.json"
        try:
            content = json.loads(file.read_bytes())
            if content["format"] <= FORMAT:
                result = cls(content, file.parent.resolve())
                _ = result.record
                return result
        except (OSError, ValueError, LookupError, TypeError):
            raise DialexpError(f"{path} is not the result of a finished run. Give a folder under outputs/.") from None
        raise DialexpError(f"{file} has format {content['format']}, from a later release. Upgrade dialexp.")

    @classmethod
    def of(cls, analysed: Analysed[Any], run: Run, folder: Path | None = None) -> Self:
        """The result of an analysis that has just been made."""
        return cls.with_parts(replace(analysed.result, run=run), folder, analysed.dialogues, analysed.sample)

    @classmethod
    def with_parts(
        cls, record: Record, folder: Path | None, dialogues: pd.DataFrame | None, sample: Sample | None
    ) -> Self:
        """A result that has these dialogues and transcripts, and loads no others from its folder."""
        result = cls(record, folder)
        result.dialogues, result.sample = dialogues, sample
        return result

    @cached_property
    def record(self) -> AnyResult:
        """The same content with typed fields."""
        return (STEPS[self["step"]] if self["kind"] == "campaign" else KINDS[self["kind"]]).from_json(self)

    def expect(self, kind: type[Expected]) -> Expected:
        """The record, which must be of this kind."""
        if not isinstance(self.record, kind):
            raise DialexpError(f"This is the result of a {self['kind']}, but that of a {kind.kind} is needed.")
        return self.record

    @cached_property
    def dialogues(self) -> pd.DataFrame | None:
        """A row per dialogue, with a column per finding, fault and lead; None without dialogues.csv."""
        file = self.folder and self.folder / "dialogues.csv"
        return read_dialogue_table(file) if file and file.is_file() else None

    @cached_property
    def sample(self) -> Sample | None:
        """The transcripts; None without explore.html."""
        file = self.folder and self.folder / "explore.html"
        return Sample.from_page(file.read_text("utf-8")) if file and file.is_file() else None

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
        """Such as `calls.csv: march → april · jedi`."""
        return self.record.name

    def tables(self) -> dict[str, pd.DataFrame]:
        """The tables that are written as CSV files, by name."""
        return tables_of(self.record)

    @property
    def tripped(self) -> list[str]:
        """The outcomes that tripped the gate; for a sweep, the jobs."""
        match self.record:
            case ComparisonResult(gate=gate) | HistoryResult(gate=gate) | StandingsResult(gate=gate) if gate:
                return list(gate.tripped)
            case SweepResult(tripped=jobs):
                return list(jobs)
        return []

    @property
    def gaps(self) -> pd.DataFrame:
        """A comparison's gaps, a row per outcome."""
        return tables_of(self.expect(ComparisonResult))["gaps"]

    @property
    def findings(self) -> pd.DataFrame:
        """A comparison's findings."""
        return tables_of(self.expect(ComparisonResult))["findings"]
