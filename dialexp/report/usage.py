"""What a campaign's scores say of its users' ratings."""

from dialexp.report.numbers import p_value, percent, plain
from dialexp.results.campaign import Prediction, Scored


def sentences(result: Scored) -> list[str]:
    """For each criterion, its best predictor; and the score from which a system is usable."""
    best = {row.criterion: row for row in reversed(result.usage or [])}
    return [said for row in reversed(best.values()) for said in (_predictor(result, row), _threshold(row)) if said]


def _predictor(result: Scored, row: Prediction) -> str:
    if row.adjusted_p >= result.alpha or (row.correlation or 0) <= 0:
        return f"Over {row.systems} systems, no measure is shown to predict the users' {row.criterion}."
    return f"Over {row.systems} systems, {row.measure} goes most closely with the users' {row.criterion} ({_fit(row)})."


def _threshold(row: Prediction) -> str:
    if row.usable is None:
        return ""
    usable = f"usable ({row.criterion} of {row.usable:g} or better)"
    if row.usable_systems in (0, row.systems):
        return f"{'All are' if row.usable_systems else 'None is'} {usable}."
    if row.usable_from is None or row.unusable_at is None:
        return f"{row.usable_systems} are {usable}, but no score tells which."
    return (
        f"Each whose {row.measure} is {plain(row.usable_from)} or better is {usable}, "
        f"and one with {plain(row.unusable_at)} is not."
    )


def _fit(row: Prediction) -> str:
    if row.correlation is None or not row.interval:
        return "not defined"
    return f"r = {row.correlation:.2f}, {row.interval[0]:.2f} to {row.interval[1]:.2f}"


def table(result: Scored) -> tuple[list[str], list[list[str]]]:
    """Each measure against each criterion."""
    rows = [
        [
            row.criterion,
            row.measure,
            _fit(row),
            p_value(row.adjusted_p).removeprefix("= "),
            percent(row.same_order),
            "–" if row.usable_from is None else plain(row.usable_from),
        ]
        for row in result.usage or []
    ]
    return ["Users' criterion", "Measure", "Correlation", "Adjusted p", "Pairs in the same order", "Usable from"], rows
