"""What a system wrote: its replies, or the text columns of a table. The same features are computed for both."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import pandas as pd

from dialexp.arrays import Bools, Ints
from dialexp.features.behaviour import anywhere, behaviour
from dialexp.features.material import Material
from dialexp.features.matrix import Column
from dialexp.model.feature import Feature, Scope, Stage, Tier


class Output(NamedTuple):
    """Texts, with the dialogue of each. `column` is None for replies, which have a row per turn."""

    texts: pd.Series
    owner: Ints
    column: str | None = None

    def feature(self, family: str, wording: str, stage: Stage, tier: Tier = "general", **more: object) -> Feature:
        """A behaviour in these texts. In `wording`, `{text}` stands for "a reply" or for the column."""
        feature = behaviour(family, wording.replace("{text}", self.name), stage, tier, source="turns", **more)
        if self.column is None:
            return feature
        return feature._replace(source="properties", column=self.column, scope=Scope(self.column))

    @property
    def name(self) -> str:
        return "a reply" if self.column is None else f"a text in {self.column}"

    def anywhere(self, material: Material, feature: Feature, chosen: pd.Series | Bools) -> Column:
        """Whether any of a dialogue's texts is chosen."""
        if self.column is None:
            return anywhere(material, feature, chosen)
        return Column(feature, np.where(self.texts.notna(), chosen, np.nan))


def outputs(material: Material) -> Iterator[Output]:
    """The replies, and each text column but those that belong to the task, as a question does."""
    if material.settings.paper_only or material.settings.early_only:
        return
    contrast, turns = material.contrast, material.turns
    if material.shows_behaviour and "system_text" in turns:
        yield Output(turns["system_text"], turns["dialogue"].to_numpy())
    for name, column in contrast.properties.items():
        is_text = isinstance(column.dtype, pd.StringDtype)
        if is_text and not (contrast.by_task and column.groupby(contrast.dialogues["task"]).nunique().max() <= 1):
            yield Output(column, np.arange(len(column)), name)
