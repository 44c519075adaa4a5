"""A result's content as flat tables."""

import re
from typing import Any

import pandas as pd

from dialexp.errors import printable

Content = dict[str, Any]
# A spreadsheet runs text that starts like a formula, also after a semicolon where that splits cells.
FORMULA = r'([\s"]*[=+\-@＝＋－＠])'
SMALL_P = 1e-4  # from here on, a float is written with an exponent


def as_cell(value: Any) -> Any:
    if isinstance(value, list):
        value = " | ".join(map(str, value))
    return re.sub(f"(^|;){FORMULA}", r"\1'\2", printable(value)) if isinstance(value, str) else value


def from_cell(text: str) -> str:
    return re.sub(f"(^|;)'{FORMULA}", r"\1\2", text)


def as_csv(table: pd.DataFrame) -> str:
    def cell(value: Any) -> Any:
        return value if isinstance(value, str) and value.isalnum() else as_cell(value)

    return str(
        table.apply(lambda column: column if column.dtype.kind in "fiub" else column.map(cell))
        .rename(columns=as_cell)
        .to_csv(index=False, lineterminator="\n")
    )


def campaign_tables(content: Content) -> dict[str, pd.DataFrame]:
    tables = {"participants": pd.DataFrame(content["participants"])}
    if content["scores"]:
        ranks = [
            row
            | dict(zip(("best_rank", "worst_rank"), content["ranks"][row["participant"]][row["measure"]], strict=True))
            for row in content["estimates"]
        ]
        details = " ".join(dict.fromkeys(name for row in ranks for name in row["details"]))
        judged = [
            {"participant": who, "capacity": name, **verdict, "summary": assessment["summary"]}
            for who, assessment in content["assessment"].items()
            for name, verdict in assessment["capacities"].items()
        ]
        tables |= {
            "scores": _frame(
                [row["details"] | row for row in ranks],
                f"participant measure value low high best_rank worst_rank {details}",
            ),
            "paired_tests": pd.DataFrame(content["tests"]),
            "assessment": pd.DataFrame(judged),
            "breakdowns": _frame(content["breakdowns"], "field group items participant measure value low high"),
            "coherence": pd.DataFrame(content["coherence"]["checks"]),
            "per_item": pd.DataFrame(content["per_item"]),
            "vote": votes_table(content["vote"] or []),
            "disagreements": votes_table([row for row in content["vote"] or [] if len(row["votes"]) > 1]),
        }
    if agreement := content["agreement"]:
        tables["agreement"] = _frame(
            agreement["coefficients"], "about raters items agreement coefficient value low high reason"
        )
        tables |= {"disputed": votes_table(agreement["disputed"]), "key": pd.DataFrame(content.get("key"))}
    if "chain" in content:
        tables["chain"] = pd.DataFrame(content["chain"]["participants"])
    if "impact" in content:
        tables["impact"] = _frame(content["impact"]["changes"], "participant measure before now change low high")
    return {name: table for name, table in tables.items() if len(table)}


def votes_table(rows: list[Content]) -> pd.DataFrame:
    return pd.DataFrame(
        [row | {"votes": [f"{label}: {count}" for label, count in row["votes"].items()]} for row in rows]
    )


def comparison_tables(content: dict[str, Any]) -> dict[str, pd.DataFrame]:
    selection, scores, chosen = content["selection"], [], []
    for selector, scored in selection["selectors"].items():
        for task, counts in scored["features_by_task"].items():
            named = {"selector": selector, "task": task}
            scores.append(named | {key: scored[key][task] for key in ("accuracy", "balanced_accuracy", "auc")})
            chosen += [named | {"feature": name, "folds": n, **content["features"][name]} for name, n in counts.items()]
    others = [{"kind": kind} | row for kind in ("changed_only", "outcome_only") for row in content[kind]]
    facts = "outcome feature description unit baseline alternate"
    return {
        "gaps": _frame(content["gaps"], "outcome baseline alternate difference low high p test unexplained detectable"),
        "findings": _frame(
            content["findings"], f"{facts} contribution low high q early traffic stability related examples"
        ),
        **{kind: _frame(content.get(kind, []), f"{facts} q examples") for kind in ("faults", "leads")},
        "accounting": _frame(
            [
                account | {"outcome": gap["outcome"]}
                for gap in content["gaps"]
                for account in gap.get("accounting") or []
            ],
            "outcome kind lost won contribution lost_tasks won_tasks",
        ),
        "segments": _frame(
            content.get("segments", []), "outcome field value baseline alternate difference low high q stands_out"
        ),
        "other_differences": _frame(others, f"kind {facts} shift_p tie tie_p"),
        "accuracy": pd.DataFrame(scores),
        "selected_features": _frame(chosen, "selector task feature folds description unit"),
        "significance": _frame(
            with_verdicts(content["significance"], content["alpha"]),
            "test task against difference p calibrated verdict",
        ),
        "path": pd.DataFrame(selection["path"]),
        "models": pd.DataFrame(selection["models"]),
    }


def history_tables(content: Content) -> dict[str, pd.DataFrame]:
    steps = [pair | gap for pair in content["neighbours"] for gap in pair["gaps"]]
    versions = [
        {
            "version": row["name"],
            "dialogues": row["dialogues"],
            "outcome": name,
            "mean": mean,
            "interval": row["intervals"][name],
        }
        for row in content["versions"]
        for name, mean in row["outcomes"].items()
    ]
    tasks = [
        {"outcome": step["outcome"], "task": task, "version": step["alternate"], "change": said}
        for step in steps
        for way, said in (("lost", "broke"), ("won", "mended"))
        for task in step[way] or []
    ]
    tables = {
        "behaviour": _frame(content["behaviour"], "at feature description before after events"),
        "days": pd.DataFrame(
            {"outcome": outcome["name"]} | day for outcome in content["outcomes"] for day in outcome["days"]
        ),
        "versions": _frame(versions, "version dialogues outcome mean low high"),
        "steps": _frame(steps, "baseline alternate outcome difference low high p adjusted_p distance comparison"),
        "tasks": pd.DataFrame(tasks),
    }
    changes = _frame(
        content["changes"] + content["mix_changes"], "outcome at low high kind before after p causes events comparison"
    )
    return {"changes": changes} | {name: table for name, table in tables.items() if len(table)}


def verdict_of(test: Content, alpha: float) -> str:
    """What a test of accuracy says of the run's selector."""
    if test["p"] is None or test["p"] > alpha:
        return "no clear difference"
    way = "differs" if not test.get("difference") else "better" if test["difference"] > 0 else "worse"
    return way if test["calibrated"] else f"{way}? (not calibrated)"


def with_verdicts(tests: list[Content], alpha: float) -> list[Content]:
    """The calibrated ones first."""
    ordered = sorted(tests, key=lambda test: not test["calibrated"])
    return [test | {"p": short(test["p"]), "verdict": verdict_of(test, alpha)} for test in ordered]


def short(p: float | None) -> float | None:
    """MLflow's tables cut a long number before its exponent, so a small one keeps three digits."""
    return float(f"{p:.3g}") if p is not None and p < SMALL_P else p


def _frame(rows: list[dict[str, Any]], columns: str) -> pd.DataFrame:
    """`low` and `high` are the ends of a row's interval."""
    ends = [dict(zip(("low", "high"), row.get("interval") or (), strict=False)) | row for row in rows]
    return pd.DataFrame(ends, columns=columns.split())
