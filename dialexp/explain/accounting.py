"""Where the gap falls, without any test: each pair of runs of one task, by how their writes differ."""

import re
from collections import Counter

import numpy as np
import pandas as pd

from dialexp.explain.writes import ComparedCall, Writes, differing, kind_of
from dialexp.features.templates import templates_of
from dialexp.io.paths import natural
from dialexp.model.contrast import Contrast
from dialexp.model.corpus import ROLES
from dialexp.results.gaps import Account, Gap
from dialexp.results.statements import NO_MESSAGE, Crash
from dialexp.stats.dependence import same_mix_weights

LONGEST_MESSAGE = 160  # characters


def accounting(contrast: Contrast, gap: Gap) -> list[Account] | None:
    """The gap split by how each task's runs differ; None unless the sides share tasks and write or crash.

    The contributions add up to the gap. A task counts as lost or won in the class with most of its change.
    """
    if not contrast.by_task or not gap.tasks or not (contrast.writes or contrast.dialogues["crashed"].any()):
        return None
    pairs, better = _pairs(contrast, gap.outcome), -1 if gap.lower_is_better else 1
    parts = pairs.groupby(["task", "kind", "missing", "differing"], as_index=False)["part"].sum()
    parts["verdict"] = parts["task"].isin(gap.tasks.won).astype(int) - parts["task"].isin(gap.tasks.lost)
    main = parts.loc[(better * parts["part"] * parts["verdict"]).groupby(parts["task"]).idxmax()]
    place = {task: number for number, task in enumerate(gap.tasks.lost)}
    accounts = [
        Account(
            kind=kind,
            lost=len(lost := main[(main["kind"] == kind) & (main["verdict"] < 0)]),
            won=len(won := main[(main["kind"] == kind) & (main["verdict"] > 0)]),
            contribution=contribution,
            lost_tasks=sorted(lost["task"], key=place.__getitem__),
            won_tasks=sorted(won["task"], key=natural),
            lost_by_omission=sorted(lost["task"][lost["missing"]], key=place.__getitem__),
            lost_over=dict(Counter(sorted(name for names in lost["differing"] for name in names)).most_common()),
        )
        for kind, contribution in pairs.groupby("kind")["part"].sum().items()
    ]
    return sorted(accounts, key=lambda account: -round(abs(account.contribution), 12))


def _pairs(contrast: Contrast, outcome: str) -> pd.DataFrame:
    """Runs that wrote the same are taken together, so that many runs of a task make few pairs."""
    runs = pd.DataFrame({"task": contrast.dialogues["task"], "side": contrast.side, "y": contrast.outcomes[outcome]})
    numbers: dict[Writes, int] = {}
    runs = runs.assign(writes=[numbers.setdefault(writes, len(numbers)) for writes in _writes(contrast)]).dropna()
    runs["weight"] = abs(same_mix_weights(runs["side"].to_numpy(), pd.factorize(runs["task"])[0]))
    alike = runs.groupby(["task", "side", "writes"], as_index=False).agg({"y": "mean", "weight": "sum"})
    old, new = (alike[alike["side"] == side] for side in (0, 1))
    pairs = old.assign(share=old["weight"] / old.groupby("task")["weight"].transform("sum")).merge(new, on="task")
    written = list(numbers)
    compared = [
        (written[first], written[second]) for first, second in zip(pairs["writes_x"], pairs["writes_y"], strict=True)
    ]
    kinds = [kind_of(*pair) if contrast.writes or None in pair else "no_crash" for pair in compared]
    fewer = [len(second or ()) < len(first or ()) for first, second in compared]
    pairs = pairs.assign(kind=kinds, part=pairs["share"] * pairs["weight_y"] * (pairs["y_y"] - pairs["y_x"]))
    pairs["differing"] = pd.Series([differing(*pair) for pair in compared], pairs.index, object)
    return pairs.assign(missing=(pairs["kind"] == "write_missing_or_extra") & np.array(fewer, bool))


def _writes(contrast: Contrast) -> list[Writes]:
    calls = contrast.calls
    made: list[list[ComparedCall]] = [[] for _ in range(len(contrast))]
    successful = calls[["dialogue", "tool", "arguments"]][calls["tool"].isin(contrast.writes) & ~calls["failed"]]
    for dialogue, tool, arguments in zip(
        successful["dialogue"], successful["tool"], successful["arguments"].fillna(""), strict=True
    ):
        made[dialogue].append(ComparedCall.of(tool, arguments))
    return [
        None if crashed else tuple(sorted(writes))
        for writes, crashed in zip(made, contrast.dialogues["crashed"], strict=True)
    ]


def crashes(contrast: Contrast) -> list[Crash]:
    """The crashes by side and by the template of their message, the most common first."""
    crashed = contrast.dialogues[contrast.dialogues["crashed"]]
    logged = contrast.details.reindex(index=crashed.index, columns=["crash"])["crash"].astype("str").str.strip()
    kinds = pd.factorize(templates_of(logged), sort=True)[0]
    found = [
        Crash(
            side=ROLES[side],
            message=NO_MESSAGE if kind < 0 else _shortened(logged[ids.index[0]]),
            dialogues=len(ids),
            ids=ids.tolist(),
        )
        for (side, kind), ids in crashed["id"].groupby([contrast.side[crashed.index], kinds])
    ]
    return sorted(found, key=lambda crash: -crash.dialogues)


def _shortened(message: str) -> str:
    """Cut before a number or an address, since a part of one could not be recognised and masked."""
    if len(message) <= LONGEST_MESSAGE:
        return message
    return re.sub(r"(?:[\d ()+./-]*\d[ ()./-]*|[\w.@+-]+)$", "", message[:LONGEST_MESSAGE], flags=re.ASCII) + "…"
