"""Asks each family for its features, and keeps those that the settings want."""

from dataclasses import dataclass, replace
from itertools import chain

from dialexp.errors import DialexpError, suggestion
from dialexp.features.families import Family, families
from dialexp.features.material import Material
from dialexp.features.matrix import Block, Features, Terms, without_rare_terms
from dialexp.model.columns import give_back_memory
from dialexp.model.contrast import Contrast
from dialexp.model.feature import Feature
from dialexp.model.notices import Notice, left_out, note, separate, warning
from dialexp.parallel import in_threads
from dialexp.progress import counting
from dialexp.settings import FeatureSettings, as_list


@dataclass(kw_only=True)
class FeatureSet(FeatureSettings):
    def extract(self, corpus: Contrast) -> Features:
        if self.early_only and corpus.turns.empty:
            raise DialexpError("features=early needs turns, and this data has a row per dialogue. Use features=all.")
        material = Material(corpus, self)
        chosen, _ = self._families(), material.words  # counted before two threads would both begin to

        def extracted(family: Family) -> list[Block | Notice]:
            entries = [
                without_rare_terms(entry, self.min_dialogues) if isinstance(entry, Terms) else entry
                for entry in family.extract(material)
            ]
            if material.is_large:
                give_back_memory()
            return entries

        per_family = in_threads(extracted, chosen, allowed=material.is_large)
        blocks, notices = separate(chain.from_iterable(counting(per_family, len(chosen), "families")))
        del material.words
        give_back_memory()
        place = {window.scope: number for number, window in enumerate(material.windows, 1)}
        wanted = [block for block in blocks if self._wants(block.feature, corpus)]
        wanted.sort(key=lambda block: place.get(block.feature.scope, 0) if block.feature.scope else 0)
        lacking = self._lacking(blocks) if len(corpus.turns) else []
        for kind, side in material.unlogged.items():
            said = f"{corpus.versions[side]} logs no {kind} at all, so the versions are not compared on them."
            notices.append(warning("unlogged", said))
        if self.early_only and (size := material.windows[0].scope.window) < self.window:
            said = f"Most dialogues end within {self.window} steps, so only their first {size} count as early."
            notices.append(note("shorter_window", said))
        return replace(Features.of(wanted, len(corpus), self.min_dialogues), notices=(*lacking, *notices))

    def _families(self) -> list[Family]:
        known, wanted = families(), [str(name) for name in as_list(self.families)]
        for name in wanted:
            if name not in known:
                raise DialexpError(f"features.families: there is no family '{name}'. {suggestion(name, known)}")
        return [family for name, family in known.items() if name in wanted or self.families is None]

    def _wants(self, feature: Feature, corpus: Contrast) -> bool:
        if feature.behaviour and feature.name in corpus.properties:
            return False  # the log's own column has that name
        return (feature.paper or not self.paper_only) and (feature.early or not self.early_only)

    def _lacking(self, blocks: list[Block]) -> list[Notice]:
        present = {block.feature.family for block in blocks}
        measures = [measure for family in self._families() for measure in family.MEASURES]
        names = [m.family for m in measures if m.family not in present and (m.paper or not self.paper_only)]
        return left_out("not_logged", len(names), f"of the properties, which the logs lack: {', '.join(names)}")
