"""A result as flat tables."""

from collections.abc import Iterable, Sequence
from itertools import combinations
from typing import Any

import pandas as pd

from dialexp.results.campaign import CampaignResult, Scored, Vote
from dialexp.results.comparison import ComparisonResult
from dialexp.results.explanation import ExplanationResult
from dialexp.results.history import HistoryResult
from dialexp.results.records import as_json
from dialexp.results.selection import AccuracyTest, Selection
from dialexp.results.standings import StandingsResult
from dialexp.results.sweep import JobsTest, SweepResult

Tables = dict[str, pd.DataFrame]
SMALL_P = 1e-4  # from here on, a float is written with an exponent
MEANS = "outcome feature description unit baseline alternate"


def tables_of(
    result: ComparisonResult | ExplanationResult | StandingsResult | HistoryResult | CampaignResult | SweepResult,
) -> Tables:
    """The result's tables by name. Those of simulated data have a column that says so."""
    match result:
        case ComparisonResult():
            tables = _comparison(result) | (_selection(result, result.selection) if result.selection else {})
        case ExplanationResult():
            tables = _explanation(result)
        case StandingsResult():
            tables = _standings(result)
        case HistoryResult():
            tables = _history(result)
        case CampaignResult():
            tables = {name: table for name, table in _campaign(result).items() if len(table)}
        case SweepResult():
            return _sweep(result)  # its settings' names say which are simulated
    return {name: table.assign(data="simulated") if result.data.simulated else table for name, table in tables.items()}


def _row(record: object, prefix: str = "", **more: object) -> dict[str, Any]:
    """A record's fields and `more`, with the ends of its interval as `low` and `high`."""
    row: dict[str, Any] = (as_json(record) or {}) | more
    ends = dict(zip(("low", "high"), row.get("interval") or (), strict=False))
    return {prefix + name: value for name, value in (ends | row).items()}


def _frame(rows: Iterable[object], columns: str | None = None) -> pd.DataFrame:
    return pd.DataFrame(list(map(_row, rows)), columns=columns.split()) if columns else pd.DataFrame(as_json([*rows]))


def _comparison(result: ComparisonResult) -> Tables:
    others = [_row(row, kind="changed_only") for row in result.changed_only]
    others += [_row(row, kind="outcome_only") for row in result.outcome_only]
    return {
        "gaps": _frame(
            (_row(gap) | _row(gap.same_mix, "same_mix_") for gap in result.gaps),
            "outcome baseline alternate difference low high p test unexplained detectable verdict "
            "same_mix_difference same_mix_low same_mix_high same_mix_p same_mix_unexplained",
        ),
        "findings": _frame(
            result.findings, f"{MEANS} contribution low high q early traffic stability related examples"
        ),
        "faults": _frame(result.faults, f"{MEANS} q examples"),
        "leads": _frame(result.leads, f"{MEANS} q examples"),
        "accounting": _frame(
            (_row(account, outcome=gap.outcome) for gap in result.gaps for account in gap.accounting or []),
            "outcome kind lost won contribution lost_tasks won_tasks",
        ),
        "segments": _frame(result.segments, "outcome field value baseline alternate difference low high q stands_out"),
        "other_differences": _frame(others, f"kind {MEANS} shift_p tie tie_p"),
    } | ({"defined": _frame(result.defined, f"kind {MEANS} shift_p tie tie_p q")} if result.defined else {})


def _selection(result: ComparisonResult, selection: Selection) -> Tables:
    scores, chosen = [], []
    for selector, scored in selection.selectors.items():
        for task, counts in scored.features_by_task.items():
            scores.append([selector, task, scored.accuracy[task], scored.balanced_accuracy[task], scored.auc[task]])
            chosen += [
                _row(result.features[name], selector=selector, task=task, feature=name, folds=folds)
                for name, folds in counts.items()
            ]
    tests = _with_verdicts(result.significance, result.alpha)
    return {
        "accuracy": pd.DataFrame(scores, columns=["selector", "task", "accuracy", "balanced_accuracy", "auc"]),
        "selected_features": _frame(chosen, "selector task feature folds description unit"),
        "coefficients": _frame(
            (
                _row(result.features[name], task=task, feature=name, weight=weight)
                for task, weights in selection.coefficients.items()
                for name, weight in weights.items()
            ),
            "task feature weight description unit",
        ),
        "significance": _frame(tests, "test task against difference p calibrated verdict"),
        "path": _frame(selection.path),
        "models": _frame(
            selection.models,
            "selector task repeat fold step lambda headline size accuracy balanced_accuracy auc features",
        ),
    }


def _explanation(result: ExplanationResult) -> Tables:
    columns = "outcome feature description threshold above runs failures further covers"
    columns += " mean mean_of_others q within_tasks quote"
    weights = [
        {"outcome": outcome, "feature": name, "weight": weight, "r2": model.r2}
        | {"interval": model.intervals[name], "description": model.descriptions[name]}
        for outcome, model in result.models.items()
        for name, weight in model.weights.items()
    ]
    further = {
        "leads": _frame(result.leads, columns),
        "defined": _frame(result.defined, columns),
        "segments": _frame(result.segments, "outcome field value dialogues mean low high rest q weak"),
        "weights": _frame(weights, "outcome feature description weight low high r2"),
    }
    return {
        "outcomes": _frame(result.outcomes, "outcome mean low high dialogues failures uncovered"),
        "patterns": _frame(result.patterns, f"{columns} examples"),
    } | {name: table for name, table in further.items() if len(table)}


def _standings(result: StandingsResult) -> Tables:
    places = [
        {"version": row.name, "outcome": name, "mean": mean, "interval": row.intervals[name]}
        | {"best_rank": row.ranks[name][0], "worst_rank": row.ranks[name][1], "beaten_by": row.beaten_by}
        for row in result.standings
        for name, mean in row.outcomes.items()
    ]
    tasks = [
        {"outcome": own.outcome, "task": task, "solved_only_by": name}
        for own in result.solved
        for name, tasks in [(None, own.by_none), *own.by_one.items()]
        for task in tasks
    ]
    distances = [
        {"first": one, "second": other, "distance": result.distances[one][other]}
        for one, other in combinations(result.distances, 2)
    ]
    return {
        "standings": _frame(places, "version outcome mean low high best_rank worst_rank beaten_by"),
        "paired_tests": _frame(result.tests),
        "distances": _frame(distances),
    } | ({"tasks": _frame(tasks)} if tasks else {})


def _history(result: HistoryResult) -> Tables:
    steps = [(pair, step) for pair in result.neighbours for step in pair.gaps]
    versions = [
        {
            "version": row.name,
            "dialogues": row.dialogues,
            "outcome": name,
            "mean": mean,
            "interval": row.intervals[name],
        }
        for row in result.versions
        for name, mean in row.outcomes.items()
    ]
    tables = {
        "behaviour": _frame(result.behaviour, "at feature description before after events"),
        "days": _frame({"outcome": outcome.name} | _row(day) for outcome in result.outcomes for day in outcome.days),
        "versions": _frame(versions, "version dialogues outcome mean low high"),
        "steps": _frame(
            (_row(pair) | _row(step) for pair, step in steps),
            "baseline alternate outcome difference low high p adjusted_p distance comparison verdict",
        ),
        "tasks": _frame(
            {"outcome": step.outcome, "task": task, "version": pair.alternate, "change": change}
            for pair, step in steps
            for change, tasks in (("broke", step.lost), ("mended", step.won))
            for task in tasks or []
        ),
    }
    changes = _frame(
        result.changes + result.mix_changes, "outcome at low high kind before after p causes events comparison verdict"
    )
    return {"changes": changes} | {name: table for name, table in tables.items() if len(table)}


def _campaign(result: CampaignResult) -> Tables:
    tables = {"participants": _frame(result.participants), "key": _frame(result.key or [])}
    if agreement := result.agreement:
        columns = "about raters items agreement coefficient value low high reason"
        tables |= {"agreement": _frame(agreement.coefficients, columns), "disputed": votes_table(agreement.disputed)}
    if not isinstance(result, Scored):
        return tables
    scores = [
        row.details | _row(row, best_rank=best, worst_rank=worst)
        for row in result.estimates
        for best, worst in [result.ranks[row.participant][row.measure]]
    ]
    details = " ".join(dict.fromkeys(name for row in result.estimates for name in row.details))
    return tables | {
        "scores": _frame(scores, f"participant measure value low high best_rank worst_rank {details}"),
        "paired_tests": _frame(result.tests),
        "assessment": _frame(
            {"participant": who, "capacity": name} | _row(rating, summary=assessment.summary)
            for who, assessment in result.assessment.items()
            for name, rating in assessment.capacities.items()
        ),
        "breakdowns": _frame(result.breakdowns, "field group items participant measure value low high"),
        "coherence": _frame(result.coherence.checks),
        "per_item": pd.DataFrame(result.per_item),
        "vote": votes_table(result.vote or []),
        "disagreements": votes_table([row for row in result.vote or [] if len(row.votes) > 1]),
        "chain": _frame(result.chain.participants if result.chain else []),
        "usage": _frame(result.usage or []),
        "impact": _frame(
            result.impact.changes if result.impact else [], "participant measure before now change low high"
        ),
    }


def votes_table(rows: Sequence[Vote]) -> pd.DataFrame:
    """A row per item, with its votes written like `cat: 2`."""
    return pd.DataFrame(as_json(row) | {"votes": [f"{label}: {n}" for label, n in row.votes.items()]} for row in rows)


def _sweep(result: SweepResult) -> Tables:
    chosen = [
        {"setting": setting.name, "selector": selector, "feature": name, "folds": folds, "of": setting.folds}
        for setting in result.settings
        for selector, counts in [
            *((f"same_task on {task}", counts) for task, counts in setting.same_task.items()),
            ("jedi", setting.jedi),
            *setting.other_selectors.items(),
        ]
        for name, folds in counts.items()
    ]
    return {
        "jobs": _frame(result.jobs),
        "accuracy": _frame({"setting": row.name} | _row(score) for row in result.settings for score in row.accuracy),
        "figures": _frame({"setting": row.name} | row.figures for row in result.settings if row.figures),
        "selected_features": _frame(chosen),
        "paired_tests": _frame(
            _row(test, p=short(test.p), adjusted_p=short(test.adjusted_p), verdict=winner_of(test, result.alpha))
            for test in result.tests
        ),
        "significance": _frame(_with_verdicts(result.significance, result.alpha)),
    }


def winner_of(test: JobsTest, alpha: float) -> str:
    """What a test between two jobs says."""
    winner = test.first if test.difference > 0 else test.second
    return f"{winner} is better" if test.adjusted_p < alpha else "no clear difference"


def selector_verdict(test: AccuracyTest, alpha: float) -> str:
    """What a test of accuracy says of the run's selector."""
    if test["p"] is None or test["p"] > alpha:
        return "no clear difference"
    way = "differs" if not test.get("difference") else "better" if test["difference"] > 0 else "worse"
    return way if test["calibrated"] else f"{way}? (not calibrated)"


def calibrated_first(tests: Sequence[AccuracyTest]) -> list[AccuracyTest]:
    """The tests, with those first that can be trusted."""
    return sorted(tests, key=lambda test: not test["calibrated"])


def _with_verdicts(tests: Sequence[AccuracyTest], alpha: float) -> list[dict[str, Any]]:
    return [_row(test, p=short(test["p"]), verdict=selector_verdict(test, alpha)) for test in calibrated_first(tests)]


def short(p: float | None) -> float | None:
    """A small p-value with three digits, since MLflow's tables cut a long number before its exponent."""
    return float(f"{p:.3g}") if p is not None and p < SMALL_P else p
