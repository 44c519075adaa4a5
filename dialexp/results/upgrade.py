"""Stored results of earlier releases, brought to today's form. No other module knows an earlier form.

An upgrade adds keys and changes no value.
"""

import math
from collections.abc import Iterable
from copy import deepcopy
from typing import Any

from dialexp.results.gaps import verdict_of

Json = dict[str, Any]
MOST_NAMED = 3  # findings in the sentences of the first release


def upgrade(stored: Json) -> Json:
    """The content of a results.json or a summary.json, with every key that today's records have."""
    if "kind" in stored:
        return stored
    # Before version 0.2, only its keys told what a result was.
    content = deepcopy(stored)
    if "jobs" in content:
        return _sweep(content) | {"kind": "sweep"}
    content.setdefault("quotes", [])
    if "scores" in content:
        return _campaign(content) | {"kind": "campaign"}
    if "changes" in content:
        return _history(content) | {"kind": "history"}
    return _comparison(content) | {"kind": "comparison"}


def _fill(rows: Iterable[Json], **defaults: Any) -> None:
    for row in rows:
        row |= {key: deepcopy(value) for key, value in defaults.items() if key not in row}


def _comparison(content: Json) -> Json:
    _answer(content)
    _fill([content], policy=None, costs=[], variance=[], defined=[], crashes=[], unlisted={})
    _features([*content["changed_only"], *content["outcome_only"]])
    if gate := content["gate"]:
        _fill([gate], reasons=[{"outcome": outcome, "kind": "worse"} for outcome in gate["tripped"]])
    _fill([content["selection"], *content["selection"]["selectors"].values()], accuracy_interval={})
    _fill([content["selection"]], coefficients={})
    return content


def _answer(content: Json) -> None:
    data, findings = content["data"], content["findings"]
    _fill([data], read_as={}, signature="", design="clustered" if data["groups"] else "independent")
    _fill([data["baseline"], data["alternate"]], broken=0, unread=0)
    _fill([content], segments=[], faults=[], leads=[], changed_most=[], quotes=[], setup=[])
    _fill([content], answer=[named for gap in content["gaps"] for named in _largest(findings, gap["outcome"])])
    _fill(content["answer"], quote=None, quoted=None, lost=None, won=None, kept=None)
    for gap in content["gaps"]:
        _gap(gap)
    for finding in findings:
        _fill([finding], distribution=None, only_new=False, curve=None, in_any_failure=False)
        _fill([finding], threshold=finding["distribution"]["threshold"] if finding["distribution"] else 0)
    _features(statements := [*findings, *content["faults"], *content["leads"]])
    _fill(statements, transcripts=[])
    _fill(transcripts := [shown for statement in statements for shown in statement["transcripts"]], task=None)
    _fill((turn for shown in transcripts for turn in shown["turns"]), calls=[])


def _features(rows: list[Json]) -> None:
    for row in rows:
        _fill([row], family=row["feature"].partition("/")[0].partition(":")[0], phrase=None, runs=None)


def _largest(findings: list[Json], outcome: str) -> list[Json]:
    """The first release named the largest findings whose sign is clear, or else the largest."""
    causes = [row for row in findings if row["outcome"] == outcome and (row["contribution"] or not row["giveaway"])]
    named = [row for row in causes if math.prod(row["interval"]) > 0][:MOST_NAMED] or causes[:1]
    return [{"kind": "finding"} | {key: row[key] for key in ("outcome", "feature", "description")} for row in named]


def _gap(gap: Json) -> None:
    _fill([gap], tasks=None, same_mix=None, missing=None, undecided=None, accounting=None)
    _fill([gap], directed=True, ordered=True, obstacle=None, repeats=None)
    _fill(filter(None, [gap["missing"]]), void={})
    _fill(filter(None, [gap["tasks"]]), kept=None)
    for estimate in filter(None, [gap, gap["same_mix"], gap["missing"] and gap["missing"]["as_failures"]]):
        estimate["verdict"] = verdict_of(estimate["interval"], lower_is_better=gap["lower_is_better"])
    if same := gap["same_mix"]:
        of_mix = gap["difference"] - same["difference"]
        same["unexplained"] = gap["unexplained"] - of_mix
        same["unexplained_interval"] = [end - of_mix for end in gap["unexplained_interval"]]
    gap["verdict_overall"] = gap["verdict"]
    gap["verdict"] = "cannot_tell" if gap["undecided"] else (same or gap)["verdict"]


def _history(content: Json) -> Json:
    _fill([content], setup=[])
    lower_is_better = {outcome["name"]: outcome["lower_is_better"] for outcome in content["outcomes"]}
    for change in [*content["changes"], *content["mix_changes"]]:
        change |= {"verdict": "worse" if change["worse"] else "better", "same_mix": False}
    for step in (step for pair in content["neighbours"] for step in pair["gaps"]):
        found = verdict_of(step["interval"], lower_is_better=lower_is_better[step["outcome"]])
        is_significant = step["adjusted_p"] < content["alpha"]
        step["verdict"] = "cannot_tell" if step["undecided"] else found if is_significant else "no_gap"
    return content


def _campaign(content: Json) -> Json:
    by_step: dict[str, Json] = {"release": {"private": []}, "validate": {"completeness_checked": True}}
    _fill([content], **by_step.get(content["step"], {}))
    _fill(content["participants"], not_entered=[])
    for measure in content.get("measures", {}).values():
        _fill([measure], best=0 if measure["lower_is_better"] else 1, title=None, signature=None)
    for pair in (pair for pair in content.get("explanations") or [] if not pair["error"]):
        _answer(pair)
        _fill([pair], warnings=[], report="")
    return content


def _sweep(content: Json) -> Json:
    _fill([content["tracking"]], upload_explorer=False)
    _fill(content["settings"], jobs=[], other_selectors={}, answer=[], quotes=[])
    for setting in content["settings"]:
        _fill(setting["accuracy"], low=None, high=None)
        _fill(setting["gaps"], directed=True, ordered=True)
        for gap in setting["gaps"]:
            way = "rose" if gap["difference"] > 0 else "fell"  # over all dialogues, so it is no judgement
            seeds = {way: gap["significant"], "no_gap": setting["seeds"] - gap["significant"]}
            gap["verdicts"] = {verdict: count for verdict, count in seeds.items() if count}
    return content
