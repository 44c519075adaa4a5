"""How the runs of a task differ, worked out for explore.html. Things that are the same get the same number."""

from collections import defaultdict
from collections.abc import Hashable, Sequence
from itertools import permutations
from typing import Any

from dialexp.errors import listing
from dialexp.explain.writes import ComparedCall, Writes, differing, kind_of, unmatched
from dialexp.results.sample import Sample

MOST_WAYS = 20  # of writing, among a task's runs; the rarer ones lead with their first difference

Sentence = list[str | int]  # 0 and 1 stand for the two runs' names


def differences(sample: Sample, tasks: Sequence[str | None]) -> dict[str, Any]:
    """For each transcript, the number of its `writes`, and of its `calls` each one's number and its arguments'.

    `main` holds the main difference for two runs' `writes`: what is `said`, and the `calls` that show it.
    """
    numbers: dict[Hashable, int] = defaultdict(lambda: len(numbers))
    runs, crashed = [], set(sample.crashed)
    ways: dict[str | None, dict[Writes, int]] = defaultdict(lambda: defaultdict(int))
    for transcript, task in zip(sample.transcripts, tasks, strict=True):
        steps = [step for step in transcript.get("steps", []) if step["kind"] == "call"]
        calls = [ComparedCall.of(step["tool"], step["arguments"]) for step in steps]
        made = (
            call for call, step in zip(calls, steps, strict=True) if call.tool in sample.writes and not step["failed"]
        )
        writes = None if transcript["row"] in crashed else tuple(sorted(made))
        ways[task][writes] += 1
        numbered = [[numbers[call], {name: numbers[value] for name, value in call.arguments}] for call in calls]
        runs.append({"writes": numbers[writes], "calls": numbered})
    main = {}
    for counts in (counts for task, counts in ways.items() if task is not None):
        for old, new in permutations(sorted(counts, key=lambda writes: -counts[writes])[:MOST_WAYS], 2):
            said, calls = _main_difference(old, new)
            main[f"{numbers[old]} {numbers[new]}"] = {"said": said, "calls": [numbers[call] for call in calls]}
    return {"runs": runs, "main": main}


def _main_difference(old: Writes, new: Writes) -> tuple[Sentence, list[ComparedCall]]:
    if old is None or new is None:
        return [int(new is None), " crashed"], []
    gone, come = unmatched(old, new), unmatched(new, old)
    if kind_of(old, new) == "other_arguments":
        tools = listing(dict.fromkeys(call.tool for call in gone))
        return [f"the calls of {tools} differ in {listing(differing(old, new)) or 'their arguments'}"], gone + come
    lacking, added = differing(old, new), differing(new, old)
    shown = [call for call in gone if call.tool in lacking] + [call for call in come if call.tool in added]
    if lacking and added:
        return [0, f" writes with {listing(lacking)}, and ", 1, f" with {listing(added)}"], shown
    fewer, extra = new if lacking else old, lacking or added
    if {call.tool for call in fewer} >= set(extra):
        return [int(not lacking), f" writes with {listing(extra)} more often than ", int(bool(lacking))], shown
    return [int(bool(lacking)), " lacks a write that ", int(not lacking), f" makes: {listing(lacking or added)}"], shown
