"""What holds for a dialogue as a whole: its length, when it began, and whether it crashed."""

from collections.abc import Iterator
from functools import partial

import pandas as pd

from dialexp.features.material import SECONDS, Material
from dialexp.features.matrix import Block, Column
from dialexp.model.feature import SHARE_OF_DIALOGUES, Feature, Stage

ORDER = 10
_whole = partial(Feature, source="dialogues", paper=True)
_when = partial(_whole, traffic=True)
MEASURES = (
    TURNS := _whole("turns", "the number of turns", "turns"),
    DURATION := _whole("duration", "the length of the dialogue", SECONDS),
    HOUR := _when("hour", "the hour of the day", "hour (0-23)"),
    EVENING := _when("evening", "dialogues in the evening (18:00 to midnight)", SHARE_OF_DIALOGUES),
    WEEKEND := _when("weekend", "dialogues at the weekend", SHARE_OF_DIALOGUES),
    NIGHT := _when("weekend_night", "dialogues on Friday or Saturday night (21:00 to 05:00)", SHARE_OF_DIALOGUES),
)
CRASHED = Feature("crashed", "crashed dialogues", SHARE_OF_DIALOGUES, "dialogues", stage=Stage.MESSAGE)


def extract(material: Material) -> Iterator[Block]:
    """A dialogue without turns has no length: the emptiness of a crash is `crashed` alone."""
    contrast, values = material.contrast, dict[Feature, pd.Series]()
    if len(material.turns):
        measures = contrast.own_measures()
        values |= {TURNS: measures["turns"], DURATION: measures["duration"]}
    # Two runs of an evaluation, one after the other, differ in their hours, but that is no change in traffic.
    spans = contrast.dialogues["time"].groupby(contrast.side).agg(["min", "max"])
    in_turn = material.is_alone or spans["min"].max() >= spans["max"].min()
    if not (in_turn and (spans["max"] - spans["min"]).max() < pd.Timedelta(days=1)):
        values |= _calendar(contrast.dialogues["time"].dropna())
    if contrast.dialogues["crashed"].any():
        values[CRASHED] = contrast.dialogues["crashed"]
    for feature, column in values.items():
        if column.notna().any() and feature.name not in contrast.properties:  # else the log's own column has that name
            yield Column(feature, column.astype(float).reindex(range(len(contrast))).to_numpy())


def _calendar(time: pd.Series) -> dict[Feature, pd.Series]:
    friday_or_saturday = (time - pd.Timedelta(hours=5)).dt.day_of_week.isin([4, 5])
    return {
        HOUR: time.dt.hour,
        EVENING: time.dt.hour >= 18,
        WEEKEND: time.dt.day_of_week >= 5,
        NIGHT: friday_or_saturday & ~time.dt.hour.between(5, 20),
    }
