"""What makes two sides incomparable, whatever their outcomes say: another scale, another judge, a skewed split."""

import re

import numpy as np
import pandas as pd
import scipy  # loads scipy.stats on first use, which the workers that read logs are spared

from dialexp.dataset.properties import LENGTH_NAME, SIZE_NAMES
from dialexp.errors import listing
from dialexp.io import cells
from dialexp.io.names import first_of
from dialexp.model.contrast import Contrast, Obstacle
from dialexp.readers.logs import Logs
from dialexp.settings import DatasetSettings

JUDGE_NAME = re.compile(
    r"(?i)(?:^|[\W_])(?:judged?|grade[rd]|evaluator|rater|annotator|scorer|rubric)"
    r"(?:[\W_]?(?:model|name|id|version|prompt|llm|by))*$"
)
MOST_JUDGES = 20
RATE_NAME = re.compile("(?i)rate(?![a-z])|share|ratio|percent|accuracy|mean|avg")
SCALE_TOPS = np.array([1, 5, 10, 100])
UNBOUNDED_NAME = re.compile(f"{LENGTH_NAME.pattern}|token|count|cost|turns|steps|calls|words|time|second|errors")
BEYOND_THE_SCALE = 0.25  # the share of one side's values that must lie above the top of the other's scale
OTHER_UNIT = 50  # the ratio of the medians from which two sides that do not overlap seem to have different units
ARM_NAME = re.compile(r"(?i)(?<![a-z])(control|treatment|variant|variation|arm|bucket|experiment|holdout)(?![a-z])")
USUAL_SPLITS = (0.5, 0.1, 0.9)
NEAR = 1.25  # the ratio of odds within which a split seems meant to be a usual one
CLEARLY_OFF = 0.001  # as a p-value
SET_COMPARABLE = "If they can be compared all the same, set dataset.comparable=true"


def read_judges(logs: Logs, taken: set[str | None]) -> pd.DataFrame:
    """The fields that say who or what scored each dialogue, as labels."""
    named = {
        name: cells.labels(column)
        for name, column in logs.fields.items()
        if name not in taken and JUDGE_NAME.search(name)
    }
    return pd.DataFrame(
        {name: labels for name, labels in named.items() if labels.nunique() <= MOST_JUDGES}, logs.index.index
    )


def obstacles(contrast: Contrast, settings: DatasetSettings) -> dict[str, Obstacle]:
    """By outcome, why the data cannot tell which side is better."""
    whole = contrast.unfiltered or contrast
    split = None if contrast.by_task or contrast.by_time else _off_split(whole, settings.allocation)
    judge = None if settings.comparable else _other_judge(contrast)
    found = {}
    for name in contrast.outcomes:
        is_judged = not UNBOUNDED_NAME.search(name)
        scale = None if settings.comparable else _other_scale(contrast, name)
        if obstacle := scale or (judge if is_judged else None) or split or _unequal_rows(contrast, name):
            found[name] = obstacle
    return found


def _other_scale(contrast: Contrast, outcome: str) -> Obstacle | None:
    sides = [contrast.outcomes[outcome][contrast.side == side].dropna() for side in (0, 1)]
    narrow, wide = sorted(sides, key=lambda values: values.max())
    top = SCALE_TOPS[np.searchsorted(SCALE_TOPS[:-1], narrow.max())]
    fills_a_scale = narrow.min() >= 0 and 0.8 * top <= narrow.max() <= top and not UNBOUNDED_NAME.search(outcome)
    is_beyond = fills_a_scale and (wide > top).mean() >= BEYOND_THE_SCALE and wide.max() > 1.5 * top
    has_other_unit = narrow.min() > 0 and wide.min() > narrow.max() and wide.median() >= OTHER_UNIT * narrow.median()
    if not is_beyond and not has_other_unit:
        return None
    ranges = (
        f"from {own.min():g} to {own.max():g} in {name}" for own, name in zip(sides, contrast.versions, strict=True)
    )
    return Obstacle("other_scale", f"{outcome} seems to be on two scales: {' and '.join(ranges)}. {SET_COMPARABLE}")


def _unequal_rows(contrast: Contrast, outcome: str) -> Obstacle | None:
    """Rows that sum up different numbers of dialogues, where counting each row once hides another gap."""
    size = first_of(SIZE_NAMES, contrast.properties.select_dtypes(float))
    if not size or contrast.is_binary(outcome) or not RATE_NAME.search(outcome):
        return None
    values, sizes = contrast.outcomes[outcome], contrast.properties[size].where(contrast.outcomes[outcome].notna())
    plain, weighted = (
        values.groupby(contrast.side),
        (values * sizes).groupby(contrast.side).sum() / sizes.groupby(contrast.side).sum(),
    )
    if not abs(np.diff(weighted - plain.mean())[0]) > 2 * np.hypot(*plain.sem()):
        return None
    return Obstacle(
        "unequal_rows",
        f"each row counts once, but weighted by {size}, {outcome} goes from {weighted[0]:.3g} to {weighted[1]:.3g}. "
        f"Give a row per dialogue; or, if rows should count alike, set dataset.exclude={size}",
    )


def _other_judge(contrast: Contrast) -> Obstacle | None:
    for name, labels in contrast.judges.items():
        sides = [labels[contrast.side == side].dropna() for side in (0, 1)]
        if all(map(len, sides)) and min(sides[0].isin(sides[1]).mean(), sides[1].isin(sides[0]).mean()) < 0.5:
            who = (f"{listing(own.unique(), 2)} in {side}" for own, side in zip(sides, contrast.versions, strict=True))
            return Obstacle(
                "other_judge", f"the sides were scored differently: {name} is {' and '.join(who)}. {SET_COMPARABLE}"
            )
    return None


def is_experiment(contrast: Contrast) -> bool:
    """Whether the sides look like arms among which traffic was divided: by their names, or by running side by side."""
    names = [*contrast.versions, str(contrast.read_as.get("system"))]
    if any(map(ARM_NAME.search, names)) or {name.casefold() for name in contrast.versions} == {"a", "b"}:
        return not contrast.by_time
    spans = contrast.dialogues["time"].groupby(contrast.side).agg(["min", "max"]).dropna()
    together = len(spans) == 2 and spans["max"].min() - spans["min"].max() > 0.9 * (
        spans["max"].max() - spans["min"].min()
    )
    return bool(together and contrast.read_as.get("system"))


def _off_split(contrast: Contrast, allocation: float | None) -> Obstacle | None:
    """A sample ratio mismatch: if one arm lost some users, those who are left are no random half."""
    units = contrast.labels("group").groupby(contrast.side).nunique().to_numpy()
    odds = units[1] / units[0]
    near = (split for split in USUAL_SPLITS if 1 / NEAR < odds * (1 - split) / split < NEAR)
    meant = allocation or (next(near, None) if is_experiment(contrast) else None)
    if meant is None or scipy.stats.binomtest(units[1], units.sum(), meant).pvalue >= CLEARLY_OFF:
        return None
    what = f"values of {contrast.read_as.get('group')}" if contrast.has("group") else "dialogues"
    return Obstacle(
        "sample_ratio",
        f"{contrast.versions[1]} has {units[1]:,} of the {units.sum():,} {what}, which is clearly not {meant:.0%}, "
        "so an arm may have lost users, and not at random. If another split was meant, set dataset.allocation",
    )
