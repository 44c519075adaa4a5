"""The rules by which features become findings and the answer names them. All their thresholds stand here."""

from dataclasses import dataclass

from dialexp.model.contrast import Contrast
from dialexp.model.feature import Tier


@dataclass(frozen=True, kw_only=True)
class Policy:
    """The fields without a default are those in which the named policies differ."""

    name: str
    # Each tier's share of alpha, so that thousands of words cannot drown thirty behaviours. None tests all together.
    tiers: dict[Tier, float] | None
    # The z-score that an association needs among the runs of one task, or what marks hard tasks gets the blame.
    within_z: float
    # Whether the runs are found first and then described by their likeliest cause. Otherwise the largest part leads.
    causes_first: bool

    # Leads and faults
    lead_rate: float = 0.2  # the false discovery rate of leads
    association_p: float = 0.1  # up to which a fault, whose rise is already shown, counts as going with the outcome
    new_ratio: float = 0.1  # a message is new if the other side has it at most this often, relative to its own
    new_message_share: float = 0.2  # of alpha, for all single messages together, under Bonferroni's correction
    decisive: float = 1 / 3  # how well runs with some wording do at most, relative to others, for it to be a finding
    reworded: float = 0.9  # the share of their runs that a message and an unchanged fault have in common, to be one

    # A feature joins an earlier finding by these correlations within the sides, so that one change is told once.
    near_duplicate: float = 0.7  # with that finding's representative
    echo: float = 0.5  # with all features so far, if it adds nothing to their fit
    own_z: float = 2.6  # the z-score from which it adds something

    # The answer
    most_named: int = 3
    same_runs: float = 0.5  # the correlation over both sides from which the more legible feature speaks for two
    symptom_weight: float = 0.5  # see `ranking.size_of`
    any_failure: float = 0.75  # a symptom is at least this common in one side's failures, relative to the other's
    assumed_association: float = 0.15  # by which a fault is ranked if it shows less, as where every run fails
    small_share: float = 0.25  # of the largest thing named, below which another is left to the details
    total_change: float = 0.9  # the correlation with the side from which a change is in nearly all runs


# An agent's one action shows in several features, each with its own chance to pass, and its wording changes with
# every edit of a prompt. So both need more evidence than the measures of a voice line or the columns of a table.
AGENT = Policy(
    name="agent",
    tiers={"general": 0.4, "specific": 0.4, "text": 0.2},
    within_z=1.96,
    causes_first=True,
)
PLAIN = Policy(name="plain", tiers=None, within_z=1.645, causes_first=False)
POLICIES = {policy.name: policy for policy in (AGENT, PLAIN)}


def policy_for(contrast: Contrast, name: str | None = None) -> Policy:
    """The policy of this name. Without a name, `agent` if the logs show what a model did or wrote, and else `plain`."""
    has_answers = contrast.by_task and not contrast.properties.select_dtypes("str").empty
    return POLICIES[name] if name else AGENT if contrast.shows_an_agent or has_answers else PLAIN
