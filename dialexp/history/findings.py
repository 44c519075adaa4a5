"""What either kind of history hands on."""

from dataclasses import dataclass, field

from dialexp.model.feature import Feature
from dialexp.model.history import Change, Neighbours, NewBehaviour, Outcome, Version
from dialexp.model.notices import Notice
from dialexp.model.results import Compared


@dataclass
class Findings:
    outcomes: list[Outcome] = field(default_factory=list)
    changes: list[Change] = field(default_factory=list)
    mix_changes: list[Change] = field(default_factory=list)
    behaviour: list[NewBehaviour] = field(default_factory=list)
    versions: list[Version] = field(default_factory=list)
    neighbours: list[Neighbours] = field(default_factory=list)
    undecided: list[dict[str, str]] = field(default_factory=list)  # each outcome that the gate cannot tell of, and why
    comparisons: dict[str, Compared] = field(default_factory=dict)  # by their folder
    notices: list[Notice] = field(default_factory=list)
    spoken: list[Feature] = field(default_factory=list)  # the features whose names hold what somebody said
