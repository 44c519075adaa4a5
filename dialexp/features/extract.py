"""Asks each family for its features, and keeps those that the settings want."""

from dataclasses import dataclass, replace

from dialexp.errors import DialexpError
from dialexp.features.families import families
from dialexp.features.material import Material
from dialexp.features.matrix import Block, Features
from dialexp.model.contrast import Contrast
from dialexp.model.feature import Feature
from dialexp.model.notices import Notice, left_out, note, separate
from dialexp.settings import FeatureSettings


@dataclass(kw_only=True)
class FeatureSet(FeatureSettings):
    def extract(self, corpus: Contrast) -> Features:
        if self.early_only and corpus.turns.empty:
            raise DialexpError("features=early needs turns, and this data has a row per dialogue. Use features=all.")
        material = Material(corpus, self)
        blocks, notices = separate(entry for family in families().values() for entry in family.extract(material))
        place = {window.scope: number for number, window in enumerate(material.windows, 1)}
        wanted = [block for block in blocks if self._wants(block.feature)]
        wanted.sort(key=lambda block: place.get(block.feature.scope, 0) if block.feature.scope else 0)
        lacking = self._lacking(blocks) if len(corpus.turns) else []
        if self.early_only and (size := material.windows[0].scope.window) < self.window:
            said = f"Most dialogues end within {self.window} steps, so only their first {size} count as early."
            notices.append(note("shorter_window", said))
        return replace(Features.of(wanted, len(corpus), self.min_dialogues), notices=(*lacking, *notices))

    def _wants(self, feature: Feature) -> bool:
        return (feature.paper or not self.paper_only) and (feature.early or not self.early_only)

    def _lacking(self, blocks: list[Block]) -> list[Notice]:
        present = {block.feature.family for block in blocks}
        measures = [measure for family in families().values() for measure in family.MEASURES]
        names = [m.family for m in measures if m.family not in present and (m.paper or not self.paper_only)]
        return left_out("not_logged", len(names), f"of the properties, which the logs lack: {', '.join(names)}")
