"""The explanation of every outcome's gap."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field

from dialexp.explain.evidence import known_values
from dialexp.explain.explanation import Explanation
from dialexp.explain.policy import Policy
from dialexp.explain.sampling import Marked
from dialexp.features.matrix import Features
from dialexp.model.contrast import Contrast
from dialexp.model.notices import Notice, warning
from dialexp.results.gaps import Gap
from dialexp.results.statements import Defined, Difference, Finding, Named, Statement


@dataclass
class Explained:
    """All outcomes' explanations. `ComparisonResult` describes the fields that it shares with this."""

    gaps: list[Gap] = field(default_factory=list)
    answer: list[Named] = field(default_factory=list)
    findings: list[Finding] = field(default_factory=list)
    faults: list[Statement] = field(default_factory=list)
    leads: list[Statement] = field(default_factory=list)
    changed_most: list[Statement] = field(default_factory=list)
    defined: list[Defined] = field(default_factory=list)
    changed_only: list[Difference] = field(default_factory=list)
    outcome_only: list[Difference] = field(default_factory=list)
    unlisted: dict[str, dict[str, int]] = field(default_factory=dict)
    behaviours: list[Difference] = field(default_factory=list)
    kinds: dict[str, Sequence[str]] = field(default_factory=dict)  # by outcome, what each feature turned out to be
    marked: dict[str, Marked] = field(default_factory=dict)  # by name, the features of all statements
    notices: list[Notice] = field(default_factory=list)


def explain(
    contrast: Contrast,
    features: Features,
    gaps: Sequence[Gap],
    policy: Policy,
    *,
    alpha: float = 0.05,
    seed: int = 0,
    early_only: bool = False,
    preferred: Collection[str] = (),
) -> Explained:
    """Find what changed and goes with each outcome, and split its measured gap among those things.

    An outcome that never varies can only have faults. The last two arguments are those of `Explanation`.
    """
    found = Explained(marked={own.feature.name: Marked(own.feature, own.values, own.quotes) for own in features.own})
    for gap in gaps:
        if (values := contrast.outcomes[gap.outcome]).nunique() == 1:
            said = (
                f"{gap.outcome} is {values.max():g} in all {values.count():,} dialogues, so there is nothing to "
                "explain. If that is a surprise, check dataset.outcome and dataset.success_labels."
            )
            found.notices.append(warning("constant_outcome", said))
        one = Explanation(contrast, features, gap, policy, alpha, seed, early_only, preferred)
        found.gaps.append(one.gap)
        found.answer += one.answer
        found.findings += one.findings
        found.faults += one.faults
        found.leads += one.leads
        found.changed_most += one.changed_most
        for name in (row.feature for row in [*one.answer, *one.faults, *one.leads, *one.findings]):
            j = one.features.names.index(name)
            found.marked.setdefault(name, Marked(one.features.about[j], known_values(one.features, j, contrast)))
        found.defined += one.defined()
        found.changed_only += one.others("changed_only")
        found.outcome_only += one.others("outcome_only")
        found.behaviours += one.behaviours()
        found.unlisted[gap.outcome], found.kinds[gap.outcome] = one.unlisted, one.kinds
        found.notices += one.notices()
    return found
