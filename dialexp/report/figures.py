"""Figures and tables for a paper: accuracy, the path along λ, the gap's parts, and the selected features."""

import warnings
from collections.abc import Callable, Mapping
from io import BytesIO
from textwrap import fill, shorten
from typing import Any

import matplotlib
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from dialexp.errors import printable
from dialexp.io.folder import Files
from dialexp.report import answer, charts, latex, paper
from dialexp.report.numbers import Units
from dialexp.results.comparison import ComparisonResult
from dialexp.results.selection import Selection
from dialexp.results.sweep import SweepResult

Results = Mapping[str, ComparisonResult]  # by the name of their setting
STYLE: Any = {
    "font.size": 8,
    "axes.titlesize": 8.5,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "text.parse_math": False,  # a $ from a log is no formula
    "pdf.fonttype": 42,  # publishers refuse the default, Type 3
    "svg.fonttype": "none",
}
PANEL = (3.3, 2.3)  # inches: a column of a paper
BETTER, WORSE, NEUTRAL, GAP = "#12805c", "#c8402f", "#7d8ba1", "#3563d8"


def for_run(result: ComparisonResult) -> Files:
    """One comparison's figures and tables, by the names of their files."""
    name = result.data.name(result.run)
    if not (selection := result.selection):
        return _files([], {name: result}, [])
    scores = [
        [name, selector, task, measure, scored.accuracy[task], *scored.accuracy_interval[task]]
        for selector, scored in selection.selectors.items()
        for task, measure in selection.measure.items()
    ]
    return _files(scores, {name: result}, [_table(name, selection.all_folds, paper.counts_of_run(selection))])


def for_sweep(summary: SweepResult, first_results: Results) -> Files:
    """The same for a sweep, given the result of each setting's first job."""
    settings = [setting for setting in summary.settings if setting.folds]
    scores = [
        [setting.name, row.selector, row.task, row.measure, row.accuracy, row.low, row.high]
        for setting in settings
        for row in setting.accuracy
    ]
    tables = [_table(setting.name, setting.folds, paper.counts_of_setting(setting)) for setting in settings]
    return _files(scores, first_results, tables)


def _table(name: str, folds: int, counts: paper.Table) -> str:
    return latex.table(f"{name}: in how many of {folds} folds each feature was selected.", counts)


def _files(scores: list[list[Any]], results: Results, tables: list[str]) -> Files:
    files: dict[str, str | bytes] = {"selected_features.tex": "\n".join(tables)} if tables else {}
    drawings: dict[str, Callable[[], Figure]] = {"waterfall": lambda: _waterfalls(results)}
    if selections := {name: result.selection for name, result in results.items() if result.selection}:
        columns = ["setting", "selector", "task", "measure", "accuracy", "low", "high"]
        drawings |= {
            "accuracy": lambda: _accuracy(pd.DataFrame(scores, columns=columns)),
            "path": lambda: _paths(selections),
        }
    with matplotlib.rc_context(STYLE), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")  # the SVG keeps such text, for the viewer's fonts
        for name, draw in drawings.items():
            figure = draw()
            for kind in ("svg", "pdf"):
                figure.savefig(drawn := BytesIO(), format=kind)
                files[f"{name}.{kind}"] = drawn.getvalue()
    return files


def _grid(rows: int, columns: int, panel: tuple[float, float] = PANEL) -> tuple[Figure, Any]:
    figure = Figure(figsize=(panel[0] * columns, panel[1] * rows), layout="constrained")
    return figure, figure.subplots(rows, columns, squeeze=False)


def _label(text: object, width: int = 48) -> str:
    return fill(shorten(printable(text), 3 * width, placeholder=" …"), width)


def _axis_of(axes: Axes, measure: str) -> float:
    """Returns the factor from a score to the axis."""
    axes.set_ylabel("accuracy (%)" if measure == "accuracy" else "R²")
    return 100 if measure == "accuracy" else 1


def _accuracy(scores: pd.DataFrame) -> Figure:
    """The paper's Figure 2: a row per setting, and a panel per task."""
    settings = scores.groupby("setting", sort=False)
    figure, panels = _grid(settings.ngroups, settings["task"].nunique().max())
    colours = charts.colours(scores["selector"])
    for row, (setting, of_setting) in zip(panels, settings, strict=True):
        for axes, (task, bars) in zip(row, of_setting.groupby("task", sort=False), strict=False):
            factor = _axis_of(axes, bars["measure"].iloc[0])
            mean, low, high = (factor * bars[column].clip(upper=1) for column in ("accuracy", "low", "high"))
            names = [_label(paper.NAMES.get(name, name.replace("_", " ")), 12) for name in bars["selector"]]
            reach = [(mean - low).clip(lower=0), (high - mean).clip(lower=0)]
            axes.bar(
                range(len(bars)), mean, color=bars["selector"].map(colours), yerr=reach, capsize=3, tick_label=names
            )
            axes.set(title=_label(f"{setting}: {task}"), ylim=(0, 100) if factor > 1 else None)
    return figure


def _paths(selections: Mapping[str, Selection]) -> Figure:
    figure, panels = _grid(len(selections), max(len(selection.measure) for selection in selections.values()))
    for row, (setting, selection) in zip(panels, selections.items(), strict=True):
        colours = charts.colours(selection.selectors)
        for axes, (task, measure) in zip(row, selection.measure.items(), strict=False):
            factor = _axis_of(axes, measure)
            for name, points in charts.lambda_lines(selection.path, task).items():
                places, accuracies = [place for place, _ in points], [factor * accuracy for _, accuracy in points]
                axes.plot(places, accuracies, color=colours[name], label=paper.NAMES.get(name, name.replace("_", " ")))
            axes.axhline(factor * selection.majority[task], color=colours["majority"], ls="--", label="majority")
            ticks = charts.lambda_ticks(charts.Axis(*axes.get_xlim()))
            axes.set_xticks([place for place, _ in ticks], [f"{value:g}" for _, value in ticks])
            axes.set(title=_label(f"{setting}: {task}"), xlabel="λ (more features to the right)")
        row[0].legend(frameon=False)
    return figure


def _waterfalls(results: Results) -> Figure:
    gaps = [(setting, result, gap) for setting, result in results.items() for gap in result.gaps]
    figure, panels = _grid(len(gaps), 1, (2 * PANEL[0], 3.2))
    for axes, (setting, result, gap) in zip(panels[:, 0], gaps, strict=True):
        factor, units = 100 if gap.binary else 1, Units(gap)
        _, bars = charts.waterfall(answer.shares(result, gap, 6), gap)
        bars.append(charts.Bar(answer.Share("the gap", gap.difference), 0, list(gap.interval)))
        for place, (share, start, whisker) in enumerate(bars):
            tone = {"better": BETTER, "worse": WORSE}.get(units.tone(share.contribution), NEUTRAL)
            colour = tone if share.row else GAP if place == len(bars) - 1 else NEUTRAL
            axes.barh(place, factor * share.contribution, 0.6, factor * start, color=colour)
            axes.plot([factor * end for end in whisker], [place] * len(whisker), "k|-", lw=0.8, ms=5)
        names = [share.row.description if share.row else share.name for share, _, _ in bars]
        axes.set_yticks(range(len(bars)), list(map(_label, names)))
        axes.axvline(0, color="black", lw=0.6)
        axes.invert_yaxis()
        axes.set(title=_label(setting), xlabel=_label(f"part of the gap in {gap.outcome}{' (points)' * gap.binary}"))
    return figure
