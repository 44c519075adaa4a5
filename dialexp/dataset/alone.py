"""All dialogues of a log as one version, which is compared with no other."""

from dataclasses import replace

import numpy as np

from dialexp.dataset.scoring import with_an_outcome, with_failures_filled_in, with_measurable_outcomes
from dialexp.dataset.segments import MAX_GUESSED_VALUES
from dialexp.dataset.tools import with_failed_writes
from dialexp.errors import DialexpError, listing
from dialexp.model.contrast import Contrast
from dialexp.model.corpus import Corpus
from dialexp.model.notices import note
from dialexp.settings import DatasetSettings

FEWEST_DIALOGUES = 5  # that a version has on average; a file per dialogue is no version


def alone(corpus: Corpus, settings: DatasetSettings) -> Contrast:
    """The log as a single side. Several versions become a segment, and all tests compare within each of them."""
    for key in ("baseline", "alternate", "split_at", "sample"):
        if getattr(settings, key) is not None:
            raise DialexpError(f"explain takes all dialogues as one. Remove dataset.{key}; dataset.where keeps some.")
    versions, dialogues = corpus.versions, corpus.dialogues
    if dialogues["id"].duplicated().any():
        corpus = replace(corpus, dialogues=dialogues.assign(id=dialogues["version"] + ":" + dialogues["id"]))
    field = corpus.read_as.get("system") or "path"
    if is_mixed := 1 < len(versions) <= min(MAX_GUESSED_VALUES, len(corpus) / FEWEST_DIALOGUES):
        narrowing = f"'dataset.where={{{field}: NAME}}' keeps one" if field != "path" else "one path keeps one"
        said = f"Took {listing(versions)} together, and looked for patterns within each; {narrowing}."
        corpus = replace(corpus, segments=corpus.segments.assign(**{field: dialogues["version"]}))
        corpus = corpus.noting([note("pooled_versions", said)])
    whole = corpus.regrouped({versions[0] if len(versions) == 1 else "the whole log": np.arange(len(corpus))})
    chosen = with_failed_writes(with_an_outcome(with_failures_filled_in(whole, settings.missing)))
    return with_measurable_outcomes(Contrast.of(chosen, uneven=(field,) * is_mixed))
