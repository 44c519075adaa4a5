"""What either kind of history hands on."""

from dataclasses import field

from dialexp.model.feature import Feature
from dialexp.model.notices import Notice
from dialexp.results.comparison import Compared
from dialexp.results.history import Changes


class Findings(Changes):
    """The changes, and what a history's results.json does not hold itself."""

    comparisons: dict[str, Compared] = field(default_factory=dict)  # by their folder
    notices: list[Notice] = field(default_factory=list)
    spoken: list[Feature] = field(default_factory=list)  # the features whose names hold what somebody said
