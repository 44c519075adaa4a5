"""What each kind of result looks like in MLflow: params, metrics, tags and tables.

Everyone who uses the store sees those, so they quote no dialogue.
"""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

from dialexp.model.corpus import ROLES
from dialexp.report import sweep_answers
from dialexp.report.gap_sentences import VERDICTS
from dialexp.report.views import as_html
from dialexp.results.campaign import CampaignResult, Participant, Scored
from dialexp.results.comparison import ComparisonResult
from dialexp.results.explanation import ExplanationResult
from dialexp.results.gaps import Reliability
from dialexp.results.history import HistoryResult
from dialexp.results.records import as_json
from dialexp.results.selection import Selection
from dialexp.results.sharing import WithoutExamples
from dialexp.results.standings import ExplainedPair, StandingsResult
from dialexp.results.stored import StoredResult
from dialexp.results.sweep import SweepResult
from dialexp.results.tables import Tables, calibrated_first, short, tables_of
from dialexp.tracking.description import accuracies, describe, verdict
from dialexp.tracking.entries import FOLDER, Entry, Metric, key, params_of, readable_keys


def entry_of(stored: StoredResult) -> Entry:
    """The MLflow run for any result but a sweep's."""
    result = WithoutExamples()(stored.record)
    assert not isinstance(result, SweepResult)
    tags = {
        "data": "simulated" if result.data.simulated else "logged",
        "data.fingerprint": result.data.fingerprint,
        "code.version": result.run.version,
        "mlflow.note.content": describe(result),
        "command": result.run.command or "",
    }
    entry = Entry(result.name, params_of(result.run), tags=tags)
    match result:
        case ComparisonResult():
            _add_comparison(entry, result)
        case ExplanationResult():
            _add_explanation(entry, result)
        case StandingsResult():
            _add_standings(entry, result, stored.folder)
        case HistoryResult():
            _add_history(entry, result, stored.folder)
        case CampaignResult():
            _add_campaign(entry, result)
    return _with_files(entry, stored, result.run.config.get("tracking") or {})


def sweep_entry(whole: SweepResult, folder: Path) -> Entry:
    """The parent run of a sweep's jobs."""
    summary, _ = sweep_answers.without_examples(whole, folder)
    failed = sum(job.status != "finished" for job in summary.jobs)
    metrics: list[Metric] = [("jobs", len(summary.jobs), 0), ("failed_jobs", failed, 0)]
    scores = {
        (setting.name, row.selector, row.task): row.accuracy for setting in summary.settings for row in setting.accuracy
    }
    readable = readable_keys(name for names in scores for name in names)
    metrics += [(key("accuracy", *(readable[name] for name in names)), score, 0) for names, score in scores.items()]
    metrics += [("objective", job.objective, job.number) for job in summary.jobs]
    params = {key(name): values[:6000] for name, values in summary.swept.items()}
    tags = {
        "mlflow.note.content": describe(summary),
        "command": summary.command,
        "code.version": summary.version,
    }
    entry = Entry(summary.name, params, metrics, tags, status="FAILED" if failed else "FINISHED")
    return _with_files(entry, StoredResult(whole, folder), whole.tracking)


def _with_files(entry: Entry, stored: StoredResult, tracking: dict[str, Any]) -> Entry:
    # MLflow shows a source as a file's name, and so only the part of a command after its last slash.
    return replace(
        entry,
        tags=entry.tags | {FOLDER: str(stored.folder), "mlflow.source.name": "dialexp"},
        folder=str(stored.folder) if stored.folder else None,
        report=as_html(stored, in_folder=False),
        with_transcripts=tracking.get("upload_explorer", False),
    )


def _add_explanation(entry: Entry, result: ExplanationResult) -> None:
    entry.dataset = result.data.name(result.run), result.data.fingerprint
    for level in result.outcomes:
        figures = {"mean": level.mean, "low": level.interval[0], "high": level.interval[1]}
        figures |= {"failures": level.failures, "uncovered": level.uncovered}
        entry.metrics += [(key(name, level.outcome), value, 0) for name, value in figures.items()]
        entry.metrics += _reliability(level.repeats, level.outcome)
    entry.metrics += [(key("covers", row.outcome, row.feature), row.covers, 0) for row in result.patterns]
    for outcome, model in result.models.items():
        entry.metrics.append((key("r2", outcome), model.r2, 0))
        entry.metrics += [(key("weight", outcome, name), weight, 0) for name, weight in model.weights.items()]
    entry.tables = _shown({"patterns": tables_of(result)["patterns"]})


def _reliability(own: Reliability | None, *names: str) -> Iterator[Metric]:
    """With k as the step."""
    for kind, rates in {"pass_all": own.pass_all, "pass_any": own.pass_any}.items() if own else ():
        yield from ((key(kind, *names), rate, k) for k, rate in enumerate(rates, 1))


def _shown(tables: Tables) -> dict[str, dict[str, Any]]:
    return {name: as_json(table.to_dict("split", index=False)) for name, table in tables.items()}


def _child(folder: Path | None) -> Entry:
    """The comparison in this folder, or an empty run."""
    return entry_of(StoredResult.load(folder)) if folder and folder.is_dir() else Entry("")


def _add_standings(entry: Entry, result: StandingsResult, home: Path | None) -> None:
    """Adds a child per version, which is its comparison with the reference if it has one."""
    pages = {pair.participant: pair.report for pair in result.explanations if isinstance(pair, ExplainedPair)}
    for row in result.standings:
        child = _child((home / pages[row.name]).parent if home and row.name in pages else None)
        child.name = result.data.marked(row.name)
        for outcome, mean in row.outcomes.items():
            names = ("mean", "low", "high", "best_rank", "worst_rank")
            figures = zip(names, (mean, *row.intervals[outcome], *row.ranks[outcome]), strict=True)
            child.metrics += [(key(name, outcome), value, 0) for name, value in figures]
            entry.metrics.append((key("mean", outcome, row.name), mean, 0))
        entry.children.append(child)
    entry.tables = _shown({"standings": tables_of(result)["standings"]})


def _add_history(entry: Entry, result: HistoryResult, home: Path | None) -> None:
    """Adds the levels, and a child per change, which is its comparison if it has one."""
    for change in result.changes:
        child = _child(home / change.comparison if home and change.comparison else None)
        child.name = result.data.marked(f"{change.at} {change.outcome}")
        child.metrics += [
            ("change/before", change.before, 0),
            ("change/after", change.after, 0),
            ("change/p", change.p, 0),
        ]
        child.tags |= {"change.at": change.at, "change.kind": change.kind}
        entry.children.append(child)
    entry.metrics.append(("changes", len(result.changes), 0))
    for outcome in result.outcomes:
        name = outcome.name
        entry.metrics += [(key("by_day", name), day.mean, step) for step, day in enumerate(outcome.days)]
        entry.metrics += [
            (key("by_version", name), row.outcomes[name], step) for step, row in enumerate(result.versions)
        ]


def _add_campaign(entry: Entry, result: CampaignResult) -> None:
    """Adds a child per participant, and one for the baseline."""
    facts = {participant.name: participant for participant in result.participants}
    entry.children = [_participant(result, who, facts.get(who)) for who in dict.fromkeys([*result.scores, *facts])]
    entry.params["checksum.key"] = str(result.checksums.key)
    entry.metrics = [("participants", len(facts), 0), ("items", result.data.items, 0)]


def _participant(result: CampaignResult, who: str, facts: Participant | None) -> Entry:
    entry = Entry(result.data.marked(who), {"participant": who})
    if facts:
        entry.params |= {"checksum": str(facts.checksum), "late": str(facts.late), "missing": str(facts.missing)}
    if facts and facts.errors:
        entry.status, entry.tags = "FAILED", {"error": facts.errors[0]}
    if isinstance(result, Scored):
        for row in (row for row in result.estimates if row.participant == who):
            ends = zip(("low", "high"), row.interval or (), strict=False)
            ranks = zip(("best_rank", "worst_rank"), result.ranks[who][row.measure], strict=True)
            entry.metrics.append((key(row.measure), row.value, 0))
            entry.metrics += [(key(kind, row.measure), value, 0) for kind, value in (*ends, *ranks)]
    return entry


def _add_comparison(entry: Entry, result: ComparisonResult) -> None:
    """Verdicts are tags, which MLflow neither rounds nor cuts."""
    tables = tables_of(result)
    shown = {"findings": tables["findings"].assign(q=tables["findings"]["q"].map(short))}
    entry.dataset = result.data.name(result.run), result.data.fingerprint
    entry.tags["data.signature"] = result.data.signature
    if selection := result.selection:
        shown["selected_features"] = tables["selected_features"].query("selector == @selection.selector")
        shown |= {name: tables[name] for name in ("coefficients", "significance")}
        entry.params["selected_features"] = ", ".join(selection.features)[:6000]
        entry.metrics += _selection_metrics(selection)  # first, since the page that compares runs plots the first
        for task in selection.measure:
            entry.tags[key("mean_accuracy", task)] = ", ".join(map(" ".join, accuracies(selection, task).items()))
    for gap in result.gaps:
        entry.tags[key("verdict", "gap", gap.outcome)] = VERDICTS[gap.verdict]
        entry.metrics += [(key("gap", gap.outcome), gap.difference, 0), (key("gap_p", gap.outcome), gap.p, 0)]
        entry.metrics += [(key("gap_same_mix", gap.outcome), gap.same_mix.difference, 0)] if gap.same_mix else []
        for role in ROLES if gap.repeats else ():
            entry.metrics += _reliability(getattr(gap.repeats, role), gap.outcome, role)
    for row in {row.feature: row for row in result.defined}.values():
        means = {"baseline": row.baseline, "alternate": row.alternate}
        entry.metrics += [
            (key("defined", row.feature, side), mean, 0) for side, mean in means.items() if mean is not None
        ]
    for test in calibrated_first(result.significance):
        names, suffix = (
            (test["task"], f"vs_{test['against']}", test["test"]),
            "" if test["calibrated"] else "_uncalibrated",
        )
        entry.tags[key(f"verdict{suffix}", *names)] = verdict(test, result.alpha)
        entry.metrics.append((key(f"p{suffix}", *names), test["p"], 0))
    entry.metrics.append(("findings", len(result.findings), 0))
    entry.metrics += [(key("variance_explained", row.outcome), row.explained, 0) for row in result.variance]
    entry.tables = _shown(shown)


def _selection_metrics(selection: Selection) -> Iterator[Metric]:
    for task, accuracy in selection.accuracy.items():
        yield key("accuracy", task), accuracy, 0
        yield key("balanced_accuracy", task), selection.balanced_accuracy[task], 0
        yield key("auc", task), selection.auc[task], 0
        yield key("majority", task), selection.majority[task], 0
    yield "distance", selection.distance, 0
    for model in selection.models:
        if model.selector == selection.selector and model.headline:
            yield key("fold_accuracy", model.task), model.accuracy, model.repeat * selection.folds + model.fold
    for point in selection.path:
        if point.selector == selection.selector:
            for name, value in (("accuracy", point.accuracy), ("lambda", point.lambda_), ("size", point.size)):
                yield key(f"path_{name}", point.task), value, point.step
    for task, weights in selection.coefficients.items():
        yield from ((key("coefficient", task, name), weight, 0) for name, weight in weights.items())
    yield from ((key("selected", name), folds, 0) for name, folds in selection.features.items())
