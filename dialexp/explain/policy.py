"""The rules by which features become findings and the answer names them. All their thresholds stand here."""

from dataclasses import dataclass

from dialexp.model.corpus import Corpus
from dialexp.model.feature import Tier


@dataclass(frozen=True, kw_only=True)
class Policy:
    """The fields without a default are those in which the named policies differ."""

    name: str
    # Each tier's share of alpha, so that thousands of words cannot drown thirty behaviours. None tests all together.
    tiers: dict[Tier, float] | None
    # The z-score that a finding's association needs among the runs of one task, and the one that a wording's needs.
    finding_z: float
    wording_z: float
    # Whether a cause is named, and given its share of the gap, before a symptom. Otherwise the largest comes first.
    causes_first: bool

    # Leads and faults
    lead_rate: float = 0.2  # the false discovery rate of leads
    lead_z: float = 1.645  # like finding_z
    association_p: float = 0.1  # the p-value up to which a fault counts as going with the outcome
    new_ratio: float = 0.1  # a message is new if the other side has it at most this often, relative to its own
    new_message_share: float = 0.2  # of alpha, for all new messages together, under Bonferroni's correction
    particular_share: float = 0.5  # of a fault's rise that one message or tool must make up to be named in its place

    # A feature joins an earlier finding by these correlations within the sides.
    near_duplicate: float = 0.7  # with that finding's representative
    redundant: float = 0.95  # with all features so far
    echo: float = 0.5  # the same, for a feature that adds nothing to their fit
    own_z: float = 2.6  # the z-score from which it adds something

    # The answer
    most_named: int = 3
    same_runs: float = 0.6  # the correlation from which two features mark the same runs, so that only one is named
    assumed_association: float = 0.15  # by which a fault that shows none is ranked among the rest
    large_gap: float = 0.6  # standard deviations, from which a new sentence or tool is named without any association
    small_share: float = 0.2  # of the largest part of the gap, below which a cause is named after the others


# An agent's one action shows in several features, each with its own chance to pass, and its wording changes with
# every edit of a prompt. So both need more evidence than the measures of a voice line or the columns of a table.
AGENT = Policy(
    name="agent",
    tiers={"general": 0.4, "specific": 0.4, "text": 0.2},
    finding_z=1.96,
    wording_z=2.58,
    causes_first=True,
)
PLAIN = Policy(name="plain", tiers=None, finding_z=1.645, wording_z=1.645, causes_first=False)
POLICIES = {policy.name: policy for policy in (AGENT, PLAIN)}


def policy_for(corpus: Corpus, name: str | None = None) -> Policy:
    """The policy of this name. Without a name, `agent` if the logs show what an agent did, and else `plain`."""
    return POLICIES[name] if name else AGENT if corpus.shows_an_agent else PLAIN
