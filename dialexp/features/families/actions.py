"""Which tools a run calls, and what it omits or adds against the other side's runs of the same task.

The reference is all of the other side's runs. Its successful ones alone would make failure itself look like a change.
"""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from scipy import sparse

from dialexp.arrays import Ints
from dialexp.features.behaviour import behaviour, by_term, of_dialogues
from dialexp.features.material import Material
from dialexp.features.matrix import Block, Terms
from dialexp.model.feature import TERM, Marks, Stage
from dialexp.model.notices import Notice, note

ORDER = 55
MEASURES = ()
OTHERS = "the other side's runs of the task"
NO_CALL = behaviour("no_call", "with no tool call", Stage.ACTION, fixed=True)
NO_WRITE = behaviour("no_write", "with no successful write", Stage.ACTION, topic="writes", fixed=True)
CALLED = behaviour("called", f"that call {TERM}", Stage.ACTION, "specific", topic="tool")
PER_TOOL = {
    "omitted": f"that never call {TERM}, unlike {OTHERS}",
    "added": f"that call {TERM}, unlike {OTHERS}",
    "fewer": f"that call {TERM} less often than {OTHERS}",
    "more": f"that call {TERM} more often than {OTHERS}",
}
UNPAIRED = "Without shared tasks (dataset.task) there is no accounting, and a finding may only mark the harder tasks."
MAX_TOOLS = 200  # the most used ones are compared with the other side's runs


def extract(material: Material) -> Iterator[Block | Notice]:
    """Which tools a run called, and which it omitted or added beside the other side's runs of its task."""
    if not material.shows_behaviour or material.calls.empty:
        return
    contrast, calls = material.contrast, material.calls
    is_write = calls["tool"].isin(contrast.writes).to_numpy()
    totals = {"reads": material.count(calls, ~is_write)}
    totals["turns"] = material.count(material.turns, np.ones(len(material.turns), bool))
    yield of_dialogues(material, NO_CALL, totals["reads"] + material.count(calls, is_write) == 0)
    yield by_term(material, CALLED, calls["tool"])
    if is_write.any():
        totals["writes"] = material.count(calls, is_write & ~calls["failed"].to_numpy())
        yield of_dialogues(material, NO_WRITE, totals["writes"] == 0)
    if contrast.by_task:
        yield from _totals(material, totals if is_write.any() else {"calls": totals["reads"], "turns": totals["turns"]})
        yield from _per_tool(material)
    elif not material.is_alone:
        yield note("no_tasks", UNPAIRED)


def _totals(material: Material, totals: dict[str, Ints]) -> Iterator[Block]:
    for name, usual in zip(totals, material.usual_on_the_other_side(pd.DataFrame(totals)).T, strict=True):
        stage, what = (Stage.ACTION, "successful writes") if name == "writes" else (Stage.SYMPTOM, name)
        for way, holds in (("fewer", totals[name] < np.floor(usual)), ("more", totals[name] > np.ceil(usual))):
            feature = behaviour(
                f"{way}_{name}", f"with {way} {what} than {OTHERS}", stage, topic=name, lack=way == "fewer"
            )
            yield of_dialogues(material, feature, holds, ~np.isnan(usual))


def _per_tool(material: Material) -> Iterator[Block]:
    calls = material.calls
    tools = sorted(calls["tool"].value_counts().sort_index().nlargest(MAX_TOOLS).index)
    table = calls.groupby(["dialogue", "tool"]).size().unstack(fill_value=0)
    table = table.reindex(index=range(len(material.contrast)), columns=tools, fill_value=0)
    counts, usual = table.to_numpy(), material.usual_on_the_other_side(table)
    holds = {
        "omitted": (counts == 0) & (usual >= 1),
        "added": (counts > 0) & (usual == 0),
        "fewer": counts < np.floor(usual),
        "more": counts > np.ceil(usual),
    }
    known, is_write = material.has_turns & ~np.isnan(usual[:, 0]), table.columns.isin(material.contrast.writes)

    def mark(tool: str, _: Ints, call_rows: Ints) -> Marks:
        return Marks(calls=(calls["tool"].iloc[call_rows] == tool).to_numpy())

    # A look-up that is left out comes before whatever the agent then has to make up.
    for way, wording in PER_TOOL.items():
        pattern = behaviour(
            way, wording, Stage.ACTION, "specific", topic="tool", marker=mark, fixed=way in ("omitted", "added")
        )
        for chosen, stage in (
            (is_write, Stage.ACTION),
            (~is_write, Stage.LOOK_UP if way == "omitted" else Stage.ACTION),
        ):
            values = sparse.csr_array(holds[way][:, chosen] & known[:, None], dtype=np.float32)
            yield Terms(
                pattern._replace(stage=stage, lack=way in ("omitted", "fewer")),
                table.columns[chosen].tolist(),
                values,
                known,
            )
