"""Asks each family for its features, and keeps those that the settings want."""

from dataclasses import dataclass, replace
from itertools import chain, count

import numpy as np

from dialexp.arrays import Floats
from dialexp.errors import DialexpError, listing, suggestion
from dialexp.features.defined.computing import computed
from dialexp.features.defined.definitions import parse
from dialexp.features.defined.proposals import proposed
from dialexp.features.defined.restating import restates
from dialexp.features.families import Family, families
from dialexp.features.material import Material
from dialexp.features.matrix import Block, Column, Features, OwnColumn, Terms, without_rare_terms
from dialexp.judge import Judge
from dialexp.model.columns import give_back_memory
from dialexp.model.contrast import Contrast
from dialexp.model.corpus import OWN_MEASURES, Corpus
from dialexp.model.feature import Feature
from dialexp.model.notices import Notice, left_out, note, separate, warning
from dialexp.parallel import in_threads
from dialexp.progress import counting
from dialexp.settings import FeatureSettings, as_list


@dataclass(kw_only=True)
class FeatureSet(FeatureSettings):
    """The built-in features that the settings choose, and the user's own. Those that `ask` need the `judge`."""

    judge: Judge | None = None
    seed: int = 0  # of the tasks that the judge reads to propose

    def __post_init__(self) -> None:
        super().__post_init__()
        self.definitions = {
            str(name): parse(str(name), entry) for name, entry in self.define.items() if entry is not None
        }
        asking = [own.key for own in self.definitions.values() if own.ask] + ["features.propose"] * bool(self.propose)
        if asking and self.judge is None:
            raise DialexpError(
                f"{asking[0]} needs a language model. Add judge=openai judge.base_url=URL judge.model=NAME."
            )

    @property
    def true_labels(self) -> dict[str, str | None]:
        """By the name of each defined feature, the field with its true labels, if it has any."""
        return {name: own.labels for name, own in self.definitions.items()}

    def values_of(self, corpus: Corpus, names: list[str]) -> dict[str, Floats]:
        """These defined features' values in every dialogue."""
        columns, _ = separate(computed(corpus, [self.definitions[name] for name in names], self.judge))
        return {column.feature.name: column.values for column in columns}

    def doubts(self, corpus: Corpus) -> list[Notice]:
        """Warnings of the definitions that match nothing. Neither the judge nor a shelf is asked for this."""
        unasked = [own for own in self.definitions.values() if not own.ask]
        return separate(computed(corpus, unasked, None))[1] if not corpus.shelf else []

    def extract(self, corpus: Contrast) -> Features:
        if self.early_only and corpus.turns.empty:
            raise DialexpError("features=early needs turns, and this data has a row per dialogue. Use features=all.")
        own, own_notices = self._own(corpus)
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
        if self.early_only and corpus.included:
            said = f"features=early leaves out {listing(corpus.included)}: nothing says when a field's value was known."
            notices.append(warning("not_early", said))
        wanted.sort(key=lambda block: place.get(block.feature.scope, 0) if block.feature.scope else 0)
        lacking = self._lacking(blocks) if len(corpus.turns) else []
        for kind, side in material.unlogged.items():
            said = f"{corpus.versions[side]} logs no {kind} at all, so the versions are not compared on them."
            notices.append(warning("unlogged", said))
        if self.early_only and (size := material.windows[0].scope.window) < self.window:
            said = f"Most dialogues end within {self.window} steps, so only their first {size} count as early."
            notices.append(note("shorter_window", said))
        features = Features.of([*(Column(*column[:2]) for column in own), *wanted], len(corpus), self.min_dialogues)
        return replace(
            self._without_restating(features, corpus), notices=(*own_notices, *lacking, *notices), own=tuple(own)
        )

    def _own(self, contrast: Contrast) -> tuple[list[OwnColumn], list[Notice]]:
        definitions, notices = list(self.definitions.values()), []
        if self.propose and self.judge:
            if not (found := proposed(contrast, self.judge, self.propose, self.seed)):
                said = (
                    "The judge proposed nothing. That needs three lost tasks, and a reply with a sentence on each line."
                )
                notices.append(warning("no_proposal", said))
            free = (name for number in count(1) if (name := f"proposed_{number}") not in self.definitions)
            definitions += [replace(own, name=name) for own, name in zip(found, free, strict=False)]
        columns, more = separate(computed(contrast, definitions, self.judge))
        return columns, notices + more

    def _without_restating(self, features: Features, contrast: Contrast) -> Features:
        """Each feature knows the outcomes that it only says again. If that is all of them, it goes."""
        names = [name for name in contrast.outcomes if name in self.definitions or name in OWN_MEASURES]
        if not names:
            return features
        about = [
            feature._replace(
                restates=tuple(name for name in names if restates(feature, name, self.definitions.get(name)))
            )
            for feature in features.about
        ]
        stays = [len(f.restates) < len(contrast.outcomes.columns) and f.name not in names for f in about]
        return replace(features, about=about).keep(np.array(stays, bool))

    def _families(self) -> list[Family]:
        known, wanted = families(), [str(name) for name in as_list(self.families)]
        for name in wanted:
            if name not in known:
                raise DialexpError(f"features.families: there is no family '{name}'. {suggestion(name, known)}")
        return [family for name, family in known.items() if name in wanted or self.families is None]

    def _wants(self, feature: Feature, corpus: Contrast) -> bool:
        if feature.behaviour and feature.name in corpus.properties:
            return False  # the log's own column has that name
        if feature.name in self.definitions:
            return False
        return (feature.paper or not self.paper_only or feature.column in corpus.included) and (
            feature.early or not self.early_only
        )

    def _lacking(self, blocks: list[Block]) -> list[Notice]:
        present = {block.feature.family for block in blocks}
        measures = [measure for family in self._families() for measure in family.MEASURES]
        names = [m.family for m in measures if m.family not in present and (m.paper or not self.paper_only)]
        return left_out("not_logged", len(names), f"of the properties, which the logs lack: {', '.join(names)}")
