"""What differs in how two sides were set up."""

from typing import Literal

from dialexp.results.records import Record

What = Literal["prompt", "tool", "model", "setting"]
Kind = Literal["changed", "added", "removed", "renamed", "one_sided"]


class SetupChange(Record):
    """One difference. A side has None for a tool that it lacks, and for anything that it does not log."""

    what: What
    name: str  # of the tool or the field
    baseline: str | None  # the text or the value; of a renamed tool, its name
    alternate: str | None
    kind: Kind  # one_sided: only one side logs it, so it is unknown whether it differs


class DatedSetupChange(SetupChange):
    """One in a history."""

    at: str  # the first day or version that has it
