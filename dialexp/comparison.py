"""Two sides compared by three calls, for the verdict, the explanation and the paper's experiment."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from itertools import repeat

import pandas as pd
from threadpoolctl import threadpool_limits

from dialexp.dataset.excerpt import Excerpt
from dialexp.explain import Explained, explain
from dialexp.explain.accounting import crashes
from dialexp.explain.policy import Policy, policy_for
from dialexp.explain.sampling import order_of_interest, take_sample
from dialexp.explain.setup import setup_changes
from dialexp.explain.variance import variance_explained
from dialexp.features import Features, FeatureSet
from dialexp.features.screen import screen
from dialexp.model.columns import give_back_memory
from dialexp.model.contrast import Contrast
from dialexp.model.notices import quotes_in, skip_counts, texts
from dialexp.progress import step
from dialexp.results.comparison import Compared, ComparisonResult, Data, Side, of_outcome
from dialexp.results.dialogue_table import dialogue_table
from dialexp.results.gaps import Gap
from dialexp.results.sample import Sample
from dialexp.results.selection import ChosenFeature, JediChoice
from dialexp.results.statements import Finding
from dialexp.selection.experiment import Experiment, Selected
from dialexp.selection.held_out import HeldOut
from dialexp.selection.stability import Choice
from dialexp.settings import as_list
from dialexp.verdict import measure
from dialexp.verdict.costs import costs_per_solved
from dialexp.verdict.gate import Margins
from dialexp.verdict.measuring import Measured
from dialexp.version import __version__

MOST_MARKED = 40  # features whose evidence is marked in the transcripts


@dataclass(frozen=True)
class Comparison:
    """The settings of a comparison."""

    features: FeatureSet = field(default_factory=FeatureSet)
    experiment: Experiment = field(default_factory=Experiment)
    seed: int = 0
    alpha: float = 0.05
    gate: Margins = None
    policy: str | None = None

    def run(
        self,
        whole: Contrast,
        keep: Callable[[HeldOut], None] | None = None,
        answered: Callable[[Compared], None] | None = None,
    ) -> Compared:
        """Compare the two sides.

        `answered` gets the result as soon as it has its answer, which is before the paper's experiment.
        `keep` gets what is needed to test this selector against another run's.
        """
        excerpt = Excerpt.of(whole, self.seed)
        contrast, policy = excerpt.contrast, policy_for(excerpt.contrast, self.policy)
        # One thread gives the same sums on every machine, and leaves the other cores to a sweep's jobs.
        with threadpool_limits(1):
            measured = measure(whole, self.alpha, self.gate)
            with step("Extracting features"):
                features = self.extract(contrast)
            preferred = [] if policy.causes_first else self.experiment.choice(contrast, features, self.seed)
            with step("Explaining the gap"):
                found = explain(
                    contrast,
                    features,
                    # A sample cannot say in how many of all lost tasks something shows.
                    [replace(gap, tasks=None) for gap in measured.gaps] if excerpt.sampled else measured.gaps,
                    policy,
                    alpha=self.alpha,
                    seed=self.seed,
                    early_only=getattr(self.features, "early_only", False),
                    preferred=preferred,
                )
            if excerpt.sampled:
                found.gaps = list(map(_with_parts, measured.gaps, found.gaps, repeat(found)))
            unions = [feature._replace(marker=None) for feature, *_ in found.marked.values() if feature.union]
            with step("Collecting transcripts"):
                result = self._answer(whole, excerpt, features, policy, measured, found)
                compared = Compared(
                    result, *self._dialogues(whole, excerpt, found), features.spoken + unions, found.behaviours
                )
            if answered:
                answered(compared)
            selected, notices = self.experiment.run(contrast, features, self.seed)
        result = replace(
            result, warnings=result.warnings + texts(notices, "warning"), notes=result.notes + texts(notices, "note")
        )
        if keep and selected:
            keep(selected.held_out)
        return replace(compared, result=_with_selection(result, selected, features, found) if selected else result)

    def _answer(
        self,
        whole: Contrast,
        excerpt: Excerpt,
        features: Features,
        policy: Policy,
        measured: Measured,
        found: Explained,
    ) -> ComparisonResult:
        """The result without the paper's experiment."""
        contrast = excerpt.contrast
        notices = [*contrast.notices, *features.notices, *found.notices]
        return ComparisonResult(
            data=replace(_data(whole, features, policy), sampled=excerpt.sampled),
            alpha=self.alpha,
            policy=policy.name,
            gaps=found.gaps,
            segments=measured.segments,
            gate=measured.gate,
            answer=found.answer,
            findings=found.findings,
            faults=found.faults,
            leads=found.leads,
            changed_most=found.changed_most,
            setup=setup_changes(contrast),
            costs=costs_per_solved(whole),
            variance=variance_explained(contrast, found.findings, found.marked),
            defined=found.defined,
            crashes=crashes(whole),
            changed_only=found.changed_only,
            outcome_only=found.outcome_only,
            unlisted=found.unlisted,
            selection=None,
            jedi=None,
            significance=[],
            features={},
            warnings=texts(notices, "warning"),
            notes=texts(notices, "note"),
            quotes=quotes_in(notices),
        )

    def distance(self, contrast: Contrast) -> float | None:
        """How well JEDI tells the two sides apart, without the rest of a comparison. None with too little data."""
        unproposed = replace(self, features=replace(self.defines, propose=0)) if self.defines else self
        contrast = Excerpt.of(contrast, self.seed).contrast
        with threadpool_limits(1):
            return self.experiment.distance(contrast, unproposed.extract(contrast), self.seed)

    @property
    def defines(self) -> FeatureSet | None:
        """The features that the user defined, which a dataset may name as outcomes. A class of their own has none."""
        return self.features if isinstance(self.features, FeatureSet) else None

    def extract(self, contrast: Contrast) -> Features:
        """The features of both sides, without those that cannot tell anything."""
        give_back_memory()
        features = self.features.extract(contrast)
        give_back_memory()
        features = screen(features, contrast)
        give_back_memory()
        return features

    def _dialogues(self, whole: Contrast, excerpt: Excerpt, found: Explained) -> tuple[pd.DataFrame, Sample]:
        """The table of all dialogues, and the transcripts in which the evidence is marked."""
        statements, marked = [*found.faults, *found.leads, *found.findings, *found.changed_most], found.marked
        order = order_of_interest(excerpt.contrast, found.gaps, statements, self.seed)
        sample = take_sample(excerpt.contrast, order, list(marked.values())[:MOST_MARKED])
        values = {name: excerpt.spread(own.values) for name, own in marked.items()}
        return dialogue_table(whole, values), excerpt.placed(sample)


def _with_parts(gap: Gap, in_sample: Gap, found: Explained) -> Gap:
    """The gap of all dialogues, less the parts that the sample gives its findings."""
    parts = [row.contribution for row in of_outcome(found.findings, gap) if row.contribution]
    if not parts:
        return gap
    rest = gap.difference - sum(parts)
    # The sample's interval is the wider, and so errs on the safe side.
    return gap.leaving(rest, [end + rest - in_sample.unexplained for end in in_sample.unexplained_interval])


def _with_selection(
    result: ComparisonResult, selected: Selected, features: Features, found: Explained
) -> ComparisonResult:
    return replace(
        result,
        findings=[_with_stability(row, selected.choice) for row in result.findings],
        selection=selected.selection,
        jedi=_jedi(selected.choice, features, found),
        significance=selected.significance,
        features=selected.features,
    )


def _with_stability(finding: Finding, choice: Choice) -> Finding:
    stability = choice.stability([finding.feature, *finding.related])
    return replace(finding, selected_by_jedi=finding.feature in choice.features, stability=stability)


def _jedi(choice: Choice, features: Features, found: Explained) -> JediChoice:
    chosen = [
        ChosenFeature(
            feature=features.names[j],
            description=features.about[j].description,
            stability=choice.stability([features.names[j]]),
            kind={outcome: kinds[j] for outcome, kinds in found.kinds.items()},
        )
        for j in map(features.names.index, choice.features)
    ]
    return JediChoice(resamples=len(choice.resampled), features=chosen)


def _data(contrast: Contrast, features: Features, policy: Policy) -> Data:
    return Data(
        simulated=contrast.simulated,
        fingerprint=contrast.fingerprint(),
        read_as=dict(contrast.read_as),
        signature=signature(contrast, policy),
        features=len(features),
        groups=None if contrast.groups is None else int(contrast.groups.max()) + 1,
        design=contrast.design.kind,
        skipped=skip_counts(contrast.notices),
        baseline=Side.of(contrast, 0),
        alternate=Side.of(contrast, 1),
    )


def signature(contrast: Contrast, policy: Policy) -> str:
    """How the logs were read and tested: `format:chat|system:path|outcome:reward|missing:skip|policy:agent|v:0.2.0`."""
    parts = {**contrast.read_as, "system": contrast.read_as.get("system") or ("time" if contrast.by_time else "path")}
    parts |= {"segments": list(contrast.segments), "broken": sum(contrast.broken.values())}
    parts |= {"policy": policy.name, "v": __version__}
    return "|".join(f"{key}:{'+'.join(map(str, as_list(value)))}" for key, value in parts.items() if value)
