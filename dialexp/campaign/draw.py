"""What a release fixes for the rest of a campaign, and the organiser keeps private until the end."""

import json
from collections.abc import Collection
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

import pandas as pd

from dialexp.campaign.phases import HIDDEN, Phases, hidden_subset
from dialexp.errors import DialexpError
from dialexp.results.campaign import Released
from dialexp.results.stored import StoredResult

PRIVATE, PUBLICATION, DRAW = "private", "publication", "draw.json"


@dataclass
class Draw:
    items: list[str]  # in the organiser's order, which files without ids follow
    phases: Phases
    secret: str  # orders each phase's groups, of which the first are scored
    groups: dict[str, str] = field(default_factory=dict)  # of the items that share one
    settings: dict[str, Any] = field(default_factory=dict)  # those that gave the phases
    share_of: str = "groups"  # what splits.scored counts; a stored draw keeps the rule that it was made with

    @classmethod
    def kept_in(cls, folder: Path) -> "Draw | None":
        for file in (folder / PRIVATE / DRAW, folder / PUBLICATION / DRAW, folder / DRAW):
            if file.is_file():
                try:
                    return cls(**json.loads(file.read_bytes()))
                except (ValueError, TypeError):
                    raise DialexpError(f"{file} is damaged. Restore it from a backup.") from None
        return None

    def as_json(self) -> str:
        return json.dumps(asdict(self), ensure_ascii=False, indent=1)

    def scored(self, phase: str, share: float, keyed: Collection[str]) -> list[str]:
        members = self.phases[phase]
        if phase not in HIDDEN:
            return [item for item in members if item in keyed]
        units = pd.Series([self.groups.get(item, item) for item in members], members, dtype="str")
        return hidden_subset(units, share, self.secret, keyed, self.share_of)


def read_release(path: str) -> Draw | Released:
    """Its draw. The first release of dialexp kept none, so for a folder of that time, its result."""
    folder = Path(path).expanduser()
    if draw := Draw.kept_in(folder.parent if folder.is_file() else folder):
        return draw
    result = StoredResult.load(folder) if folder.is_file() or (folder / "results.json").is_file() else None
    if result is None or not isinstance(result.record, Released):
        raise DialexpError(f"released: {folder} is no release. Give the folder of step=release, which holds release/.")
    if result.record.private:
        raise DialexpError(
            f"released: {result.folder} has lost {PRIVATE}/{DRAW}, which says what is scored. Restore it."
        )
    return result.record
