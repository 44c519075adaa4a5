"""Each rule of the explanation, on a few made-up candidates on either side of its threshold."""

from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest
from scipy import linalg

from dialexp.explain import candidates
from dialexp.explain.categories import value_to_name
from dialexp.explain.clusters import find_clusters
from dialexp.explain.evidence import Evidence
from dialexp.explain.faults import find_faults
from dialexp.explain.headline import Candidate, headline
from dialexp.explain.policy import AGENT, PLAIN
from dialexp.features.matrix import Column, Features
from dialexp.model.feature import Feature, Stage
from dialexp.results.statements import Finding
from dialexp.stats.dependence import StudyDesign

ROWS = 256
SIDE = np.repeat([0, 1], ROWS // 2)
# Columns of ±1 that are uncorrelated with each other and with the side, so that correlations can be set exactly.
WAVES = linalg.hadamard(ROWS)[1 : ROWS // 2].astype(float)
USUAL = {"shift": 0.3, "shift_p": 1e-6, "association": -0.3, "association_p": 1e-6, "observed": 1.0, "tailed": False}


def made_up(*things, policy=AGENT, y=WAVES[0], tasks=None):
    """Each thing is a dictionary of a feature's attributes, its `values` and the results of its tests."""
    columns = [
        Column(
            Feature(f"f{j}", "", "")._replace(**{key: thing[key] for key in thing if key in Feature._fields}),
            thing.get("values", WAVES[j + 1]),
        )
        for j, thing in enumerate(things)
    ]
    return Evidence(
        features=Features.of(columns, ROWS),
        policy=policy,
        better=1,
        rows=np.arange(ROWS),
        y=y,
        side=SIDE,
        design=StudyDesign.of(SIDE, np.arange(ROWS) if tasks is None else tasks, tasks),
        crashed=np.zeros(ROWS, bool),
        **{key: np.array([thing.get(key, usual) for thing in things]) for key, usual in USUAL.items()},
    )


def like(wave, correlation, other):
    return correlation * wave + np.sqrt(1 - correlation**2) * other


def in_runs(*ranges):
    return np.isin(np.arange(ROWS), np.concatenate([np.arange(*ends) for ends in ranges])).astype(float)


# Which features pass


@pytest.mark.parametrize(("policy", "factors"), [(AGENT, [2.5, 2.5, 5]), (PLAIN, [3, 3, 3])])
def test_tiers_share_alpha(policy, factors):
    things = [{"tier": tier, "association_p": 0.001} for tier in ("general", "specific", "text")]
    q = candidates.q_values(made_up(*things, policy=policy))
    # Together, three discoveries of three keep their p-value.
    assert q == pytest.approx(0.001 * np.array(factors) / (1 if policy.tiers else 3))


@pytest.mark.parametrize(
    ("policy", "tier", "z", "finding", "lead"),
    [
        (AGENT, "general", 2.0, True, True),
        (AGENT, "general", 1.9, False, True),
        (AGENT, "general", 1.7, False, True),
        (AGENT, "general", 1.6, False, False),
        (AGENT, "text", 2.6, True, True),
        (AGENT, "text", 2.5, False, False),
        (PLAIN, "general", 1.7, True, True),
        (PLAIN, "general", 1.6, False, False),
        (PLAIN, "text", 1.7, True, True),
        (PLAIN, "text", 1.6, False, False),
    ],
)
def test_an_association_must_hold_among_the_runs_of_one_task(monkeypatch, policy, tier, z, finding, lead):
    monkeypatch.setattr(candidates, "association_within_tasks", lambda *_: -z)
    evidence = made_up({"tier": tier}, policy=policy, tasks=np.tile(np.arange(ROWS // 2), 2))
    assert candidates.holds_within_tasks(evidence, 0, policy.finding_z) == finding
    assert candidates.is_associated(evidence, 0) == lead


def test_a_fault_is_associated_up_to_a_p_of_one_tenth():
    evidence = made_up({"association_p": 0.09}, {"association_p": 0.11})
    assert [candidates.is_associated(evidence, j) for j in (0, 1)] == [True, False]


def test_the_absence_of_something_good_ranks_as_a_symptom_and_a_new_sentence_as_a_reply():
    evidence = made_up(
        {"stage": Stage.MESSAGE, "association": 0.5},
        {"stage": Stage.SENTENCE, "values": in_runs((0, 5), (128, 168))},
        {"stage": Stage.SENTENCE, "values": in_runs((0, 3), (128, 168))},
        {"stage": Stage.ACTION, "association": -0.2},
        {"stage": Stage.ACTION},
    )
    assert candidates.ranked(evidence, [0, 1, 2, 3, 4], ["f0"]) == [2, 4, 3, 1, 0]


def test_without_stages_the_preferred_and_then_the_surest_come_first():
    evidence = made_up(*({"shift_p": p} for p in (0.01, 0.001, 0.02)), policy=PLAIN)
    assert candidates.ranked(evidence, [0, 1, 2], ["f2"]) == [2, 1, 0]


@pytest.mark.parametrize(("share", "p", "named"), [(24, 0.04, 1), (16, 0.04, 0), (24, 0.06, 0)])
def test_the_value_that_rose_is_named_in_place_of_the_usual_one_that_fell(share, p, named):
    value = {"wording": "{term}", "column": "ending"}
    usual = value | {"term": "ok", "values": 1 - in_runs((128, 168)), "association": 0.3}
    timeout = value | {"term": "timeout", "values": in_runs((128, 128 + share)), "association_p": p}
    assert value_to_name(made_up(usual, timeout), 0) == named


# Which features are one finding


def groups_of(y, *columns):
    evidence = made_up(*({"values": values, "association": 0.3} for values in columns), y=y)
    groups, _ = find_clusters(evidence, range(len(columns)), np.zeros(len(columns)), 0.05)
    return [(group.members, group.fitted) for group in groups]


@pytest.mark.parametrize(
    ("correlation", "effect", "groups"),
    [
        (0.68, 1, [([0], [0]), ([1], [1])]),  # a cause of its own
        (0.72, 1, [([0, 1], [0, 1])]),  # a near duplicate, which still improves the fit
        (0.94, 1, [([0, 1], [0, 1])]),
        (0.96, 1, [([0, 1], [0])]),  # redundant
        (0.52, 0.155, [([0, 1], [0])]),  # an echo, whose own z-score is 2.45
        (0.52, 0.175, [([0], [0]), ([1], [1])]),  # here it is 2.76
        (0.48, 0.155, [([0], [0]), ([1], [1])]),  # too little alike for an echo
    ],
)
def test_a_feature_joins_an_earlier_finding_by_how_alike_they_are(correlation, effect, groups):
    y = 0.2 * WAVES[1] + effect * WAVES[2] + WAVES[3]
    assert groups_of(y, WAVES[1], like(WAVES[1], correlation, WAVES[2])) == groups


def test_copies_of_a_true_finding_do_not_carry_a_weak_one():
    copies = [{"values": WAVES[1]}] * 5
    only_shifted = [{"association_p": 0.9}] * 5
    evidence = made_up(*copies, {"association_p": 0.02}, *only_shifted, y=-WAVES[1] - WAVES[6])
    groups, _ = find_clusters(evidence, range(6), np.zeros(11), 0.05)
    assert [group.members for group in groups] == [[0, 1, 2, 3, 4]]


# Faults


def fault(name, *runs, **more):
    return {"fault": name, "behaviour": True, "values": in_runs(*runs), **more}


def test_faults_are_merged_on_their_runs_and_not_on_their_counts():
    loop, error = fault("loop", (128, 148)), fault("error", (148, 168))
    assert list(find_faults(made_up(loop, error, fault("retry", (128, 148))), 0.05, 1)) == [0, 1]


@pytest.mark.parametrize(("runs", "named"), [(21, 1), (19, 0)])
def test_a_message_is_named_in_place_of_the_fault_whose_rise_is_mostly_its_own(runs, named):
    message = fault("error", (0, 10), (128, 138 + runs), term="timeout")
    assert list(find_faults(made_up(fault("error", (0, 10), (128, 178)), message), 0.05, 1)) == [named]


@pytest.mark.parametrize(("before", "p", "listed"), [(3, 0.019, True), (3, 0.021, False), (5, 0.001, False)])
def test_a_message_is_listed_if_it_is_new_at_a_fifth_of_alpha(before, p, listed):
    message = {"fixed": True, "values": in_runs((0, before), (128, 168)), "shift_p": p}
    assert bool(find_faults(made_up(message), 0.05, 1)) == listed


# What the answer names


def named(*things, gap=-0.2, policy=AGENT):
    """Each thing may also give its `kind`, its `phrase`, and its `contribution` with a `margin`."""
    entries = []
    for j, thing in enumerate(things):
        row, part, margin = Finding.__new__(Finding), thing.get("contribution", -0.1), thing.get("margin", 0.01)
        row.phrase, row.contribution, row.interval = thing.get("phrase"), part, (part - margin, part + margin)
        entries.append(Candidate(thing.get("kind", "finding"), j, row))
    return [
        entry.j for entry in headline(made_up(*things, policy=policy), SimpleNamespace(clear_difference=gap), entries)
    ]


ACTION, SYMPTOM = {"stage": Stage.ACTION}, {"stage": Stage.SYMPTOM}
UNASSOCIATED = {"kind": "fault", "association_p": 0.5}


def test_at_most_three_are_named_causes_first_and_then_the_larger():
    assert named(SYMPTOM | {"shift": 0.5}, ACTION, ACTION | {"shift": 0.4}, {"stage": Stage.MESSAGE}) == [3, 2, 1]


@pytest.mark.parametrize(("shift", "order"), [(0.105, [0, 1]), (0.095, [1, 0])])
def test_a_small_cause_comes_after_a_large_symptom(shift, order):
    assert named(ACTION | {"shift": shift}, SYMPTOM | {"shift": 0.5}) == order


def test_what_offsets_the_gap_comes_last():
    assert named({"stage": Stage.MESSAGE, "shift": -0.5}, SYMPTOM) == [1, 0]


@pytest.mark.parametrize(("correlation", "order"), [(0.58, [0, 1]), (0.62, [0])])
def test_a_fault_that_marks_the_same_runs_as_a_finding_is_skipped(correlation, order):
    assert named(ACTION, SYMPTOM | {"kind": "fault", "values": like(WAVES[1], correlation, WAVES[2])}) == order


@pytest.mark.parametrize(("association", "order"), [(-0.16, [0, 1]), (-0.14, [1, 0])])
def test_a_fault_without_an_association_ranks_as_if_it_had_a_weak_one(association, order):
    assert named(ACTION | {"association": association}, ACTION | UNASSOCIATED) == order


def test_a_new_error_that_goes_with_nothing_follows_the_best_cause():
    assert named({"stage": Stage.MESSAGE, "term": "timed out"} | UNASSOCIATED, ACTION) == [1, 0]


def test_a_fault_that_no_rewording_could_give_keeps_its_place():
    assert named({"stage": Stage.MESSAGE} | UNASSOCIATED, ACTION) == [0, 1]


@pytest.mark.parametrize(
    ("fixed", "gap", "order"), [(False, -0.1, [0]), (False, 0, []), (True, -0.58, []), (True, -0.62, [0])]
)
def test_a_fault_without_an_association_needs_a_gap_and_a_new_sentence_a_large_one(fixed, gap, order):
    assert named({"stage": Stage.SENTENCE, "fixed": fixed} | UNASSOCIATED, gap=gap) == order


def test_a_word_is_named_only_with_its_phrase():
    assert named({"stage": Stage.WORD}, {"stage": Stage.WORD, "phrase": "please hold on"}) == [1]


def test_the_plain_policy_names_the_largest_clear_parts_and_what_offsets_them():
    parts = [{"contribution": -0.3, "margin": 0.4}, {}, {}, {"stage": Stage.MESSAGE}, {"contribution": 0.05}]
    assert named(*parts, policy=PLAIN) == [1, 2, 4]
    assert named(parts[0], {"kind": "lead"}, policy=PLAIN) == [0]
    assert named({"kind": "fault"}, {"kind": "lead"}, policy=PLAIN) == [1]


def test_the_answers_length_is_the_policys():
    assert named(ACTION, ACTION, policy=replace(AGENT, most_named=1)) == [0]
