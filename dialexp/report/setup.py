"""What differs in the set-up: in one line, and as a diff."""

from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher

from dialexp.errors import listing
from dialexp.explain.setup import sentences_of
from dialexp.report.blocks import joined
from dialexp.results.comparison import Answer
from dialexp.results.setup import SetupChange

MOST_TOLD = 7  # differences in the line
SHORT_VALUE = 40  # characters; a longer value is shown as a diff
AROUND = 1  # unchanged sentences that are shown on each side of a change
TOOL_CHANGES = {"added": "added", "removed": "removed", "changed": "described anew"}


def line(result: Answer) -> str:
    """Such as "The set-up differs: the system prompt changed; model went from a to b."; empty if it does not."""
    said = [f"The set-up differs: {told}."] if (told := in_brief(result.setup)) else []
    for role, side in result.data.sides.items():
        if names := [_name(row) for row in result.setup if row.kind == "one_sided" and getattr(row, role)]:
            said.append(f"Only {side.name} logs {joined(names[:3] + [f'{len(names) - 3} more'] * (len(names) > 3))}.")
    return " ".join(said)


def in_brief(changes: Sequence[SetupChange], *, logging: bool = False) -> str:
    """The differences among these in a few words each; with `logging`, also what began or ceased to be logged."""
    said = [phrase(row) for row in changes if row.what in ("prompt", "model") and row.kind == "changed"]
    for kind, done in TOOL_CHANGES.items():
        if names := [row.name for row in changes if row.what == "tool" and row.kind == kind]:
            said.append(f"the tool{'s' * (len(names) > 1)} {listing(names, 3)} {'were' if names[1:] else 'was'} {done}")
    rest = (row for row in changes if row.kind == "renamed" or row.what == "setting")
    said += [phrase(row) for row in rest if row.kind != "one_sided"]
    said += [phrase(row) for row in changes if logging and row.kind == "one_sided"]
    more = len(said) - MOST_TOLD
    return "; ".join(said[:MOST_TOLD] + [f"and {more} more, in the report"] * (more > 0))


def phrase(row: SetupChange, names: Sequence[str] = ()) -> str:
    """Such as "temperature went from 0 to 0.7". Without the sides' `names`, they follow each other in time."""
    if row.kind == "one_sided":
        if names:
            return f"only {names[row.baseline is None]} logs {_name(row)}"
        return f"the logs {'began' if row.baseline is None else 'ceased'} to hold {_name(row)}"
    if row.kind == "renamed":
        return f"the tool {row.baseline} was renamed {row.alternate}"
    if row.what == "tool":
        return f"the tool {row.name} was {TOOL_CHANGES[row.kind]}"
    return f"{_name(row)} changed" if is_text(row) else f"{row.name} went from {row.baseline} to {row.alternate}"


def is_text(row: SetupChange) -> bool:
    """Whether its values do not fit into a phrase."""
    is_long = any(len(text) > SHORT_VALUE or text.count(" ") > 1 for text in (row.baseline or "", row.alternate or ""))
    return row.kind != "renamed" and (row.what in ("prompt", "tool") or (is_long and row.what != "model"))


def diff(row: SetupChange) -> Iterator[tuple[str, str]]:
    """The passages of the two texts, each with its kind: gone, come or same."""
    old, new = (sentences_of(text or "") for text in (row.baseline, row.alternate))
    if row.kind == "one_sided":
        yield "same", "".join(old + new)
        return
    matcher = SequenceMatcher(None, list(map(str.strip, old)), list(map(str.strip, new)), autojunk=False)
    for number, group in enumerate(matcher.get_grouped_opcodes(AROUND)):
        yield from [("same", "⋯")] * bool(number or group[0][1])
        for kind, old_start, old_end, start, end in group:
            passages = {"gone": old[old_start:old_end], "come": new[start:end]}
            for mark, parts in ({"same": new[start:end]} if kind == "equal" else passages).items():
                yield from [(mark, "".join(parts).strip("\n"))] * bool(parts)


def _name(row: SetupChange) -> str:
    return f"the {row.name}" if row.what in ("prompt", "tool") else row.name
