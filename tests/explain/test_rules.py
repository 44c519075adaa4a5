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
from dialexp.explain.headline import causes_first, largest_first
from dialexp.explain.policy import AGENT, PLAIN
from dialexp.explain.ranking import same_runs, size_of, stage_of
from dialexp.explain.search import Search
from dialexp.features.matrix import Column, Features
from dialexp.model.feature import Feature, Stage
from dialexp.stats.dependence import StudyDesign

ROWS = 256
SIDE = np.repeat([0, 1], ROWS // 2)
# Columns of ±1 that are uncorrelated with each other and with the side, so that correlations can be set exactly.
WAVES = linalg.hadamard(ROWS)[1 : ROWS // 2].astype(float)
USUAL = {"shift": 0.3, "shift_p": 1e-6, "association": -0.3, "association_p": 1e-6, "observed": 1.0, "tailed": False}


def made_up(*things, policy=AGENT, y=SIDE * -1.0, tasks=None):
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


def gap_of(difference):
    return SimpleNamespace(clear_difference=difference, verdict="worse" if difference else "no_gap")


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


TASKS = np.tile(np.arange(ROWS // 2), 2)


@pytest.mark.parametrize(
    ("policy", "z", "holds"), [(AGENT, 2.0, True), (AGENT, 1.9, False), (PLAIN, 1.7, True), (PLAIN, 1.6, False)]
)
def test_an_association_must_hold_among_the_runs_of_one_task(monkeypatch, policy, z, holds):
    monkeypatch.setattr(candidates, "association_within_tasks", lambda *_: -z)
    assert candidates.holds_within_tasks(made_up({}, policy=policy, tasks=TASKS), 0) == holds


@pytest.mark.parametrize(("correlation", "passed"), [(0.68, [0]), (0.72, [])])
def test_one_of_many_near_duplicates_cannot_pass_by_luck(monkeypatch, correlation, passed):
    monkeypatch.setattr(candidates, "holds_within_tasks", lambda _, j: j == 0)
    alike = [{"values": like(WAVES[1], correlation, wave)} for wave in WAVES[2:4]]
    assert candidates.within_tasks(made_up({}, *alike), [0, 1, 2]) == passed


def test_a_fault_is_harmful_up_to_a_p_of_one_tenth():
    evidence = made_up({"association_p": 0.09}, {"association_p": 0.11}, {"association": 0.3})
    assert [candidates.is_harmful(evidence, j) for j in range(3)] == [True, False, False]


@pytest.mark.parametrize(("before", "shared", "reworded"), [(40, 37, {1}), (40, 35, set()), (20, 40, set())])
def test_a_message_is_a_rewording_if_its_runs_have_a_fault_that_did_not_rise(before, shared, reworded):
    message = {"tier": "specific", "behaviour": True, "values": in_runs((128, 128 + shared))}
    assert candidates.rewordings(made_up(fault("error", (0, before), (128, 168)), message), [1]) == reworded


def test_without_stages_the_preferred_and_then_the_surest_come_first():
    evidence = made_up(*({"shift_p": p} for p in (0.001, 0.0001, 0.002)), policy=PLAIN)
    assert [group.representative for group in Search(evidence, gap_of(-0.2), 0.05, preferred=["f2"]).clusters] == [
        2,
        1,
        0,
    ]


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
        (1, 1, [([0, 1], [0])]),  # a copy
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


@pytest.mark.parametrize(("before", "p", "listed"), [(3, 0.019, True), (3, 0.021, False), (5, 0.001, False)])
def test_a_message_is_listed_if_it_is_new_at_a_fifth_of_alpha(before, p, listed):
    message = {"fixed": True, "values": in_runs((0, before), (128, 168)), "shift_p": p}
    assert bool(find_faults(made_up(message), 0.05, 1)) == listed


# What the answer names


def named(*things, gap=-0.2, kinds=False, **more):
    """The features that the answer names. Each thing is a finding unless its tests say otherwise."""
    entries = causes_first(Search(made_up(*things, **more), gap_of(gap), 0.05), lambda _: True)
    return [entry.kind if kinds else entry.j for entry in entries]


ACTION, FORM, MESSAGE = ({"stage": stage, "behaviour": True} for stage in (Stage.ACTION, Stage.REPLY, Stage.MESSAGE))
PHRASE = {"stage": Stage.PHRASE, "tier": "text", "behaviour": True, "topic": "style", "term": "does not say"}
UNASSOCIATED = {"association_p": 0.9, "association": -0.01}


def test_at_most_three_are_named_and_the_larger_first():
    assert named(*(ACTION | {"shift": shift} for shift in (0.2, 0.4, 0.3, 0.5))) == [3, 1, 2]
    assert named(ACTION, ACTION, policy=replace(AGENT, most_named=1)) == [0]


@pytest.mark.parametrize(
    ("thing", "factor"),
    [
        ({}, 2),
        (ACTION | {"lack": True}, 2),
        (ACTION | {"shift": -0.3, "association": 0.3}, 2),
        (PHRASE, 2),
        (PHRASE | {"term": "however"}, 4),
        ({"topic": "length"}, 4),
    ],
    ids=["a count", "a lack", "something good", "a phrase", "a lone word", "a length"],
)
def test_what_follows_from_any_failure_counts_for_less(thing, factor):
    evidence = made_up(ACTION, thing)
    assert size_of(evidence, 0) == pytest.approx(factor * size_of(evidence, 1))


@pytest.mark.parametrize(("correlation", "order"), [(0.48, [0, 1]), (0.52, [1])])
def test_a_cause_speaks_for_a_larger_symptom_in_the_same_runs(correlation, order):
    cause = MESSAGE | {"shift": 0.2, "values": like(WAVES[1], correlation, WAVES[2])}
    assert named(ACTION | {"shift": 0.5}, cause) == order


def test_the_absence_of_something_good_ranks_as_a_symptom_and_a_new_sentence_as_a_reply():
    evidence = made_up(
        MESSAGE | {"association": 0.5},
        PHRASE | {"association": 0.5},
        {"stage": Stage.SENTENCE, "values": in_runs((0, 5), (128, 168))},
        {"stage": Stage.SENTENCE, "values": in_runs((0, 3), (128, 168))},
    )
    assert [stage_of(evidence, j) for j in range(4)] == [Stage.SYMPTOM, Stage.WORD, Stage.SENTENCE, Stage.REPLY]


def test_a_long_phrase_speaks_before_a_short_one_and_either_before_a_word():
    terms = ["sorry", "cannot help", "cannot help with that"]
    evidence = made_up(*(PHRASE | {"term": term, "values": WAVES[1]} for term in terms))
    assert list(same_runs(evidence, {0: 9, 1: 1.2, 2: 1})) == [[2, 1, 0]]


@pytest.mark.parametrize(("shift", "order"), [(0.13, [0, 1]), (0.12, [0])])
def test_what_is_small_beside_the_first_is_left_to_the_details(shift, order):
    assert named(ACTION | {"shift": 0.5}, ACTION | {"shift": shift}) == order


def test_what_offsets_the_gap_comes_last():
    assert named(MESSAGE | {"shift": -0.5}, ACTION) == [1, 0]


def wording(runs, solved):
    """A phrase in some of the alternate's runs, and an outcome that is 1 in `solved` of those and in all others."""
    return PHRASE | {"values": in_runs((128, 128 + runs))}, 1 - in_runs((128 + solved, 128 + runs))


@pytest.mark.parametrize(
    ("runs", "solved", "gap", "kind"), [(30, 9, -0.2, "finding"), (30, 11, -0.2, "lead"), (30, 0, -0.96, "lead")]
)
def test_wording_is_a_finding_only_if_it_decides_a_run_and_is_not_rare(runs, solved, gap, kind):
    phrase, y = wording(runs, solved)
    assert named(phrase, y=y, gap=gap, kinds=True) == [kind]


def test_two_causes_with_one_symptom_are_both_named():
    error, form = (thing | {"values": in_runs(ends)} for thing, ends in ((MESSAGE, (128, 158)), (FORM, (158, 188))))
    symptom = ACTION | {"shift": 0.6, "values": in_runs((128, 188))}
    assert sorted(named(symptom, error, form, y=-symptom["values"])) == [1, 2]


@pytest.mark.parametrize(("runs", "speaker"), [(31, 1), (29, 0)])
def test_a_new_sentence_speaks_for_an_action_only_if_it_covers_most_of_it(runs, speaker):
    sentence = {"stage": Stage.SENTENCE, "spoken": True, "values": in_runs((128, 128 + runs))}
    assert next(same_runs(made_up(ACTION | {"values": in_runs((128, 168))}, sentence), {0: 2, 1: 1}))[0] == speaker


@pytest.mark.parametrize(("before", "is_symptom"), [(16, True), (14, False)])
def test_what_both_sides_failures_have_alike_is_a_symptom(before, is_symptom):
    message = MESSAGE | {"term": "tests failed", "values": in_runs((0, before), (128, 188))}
    evidence = made_up(message, y=1 - in_runs((0, 20), (128, 188)))
    assert size_of(evidence, 0) == pytest.approx(0.045 if is_symptom else 0.09)


@pytest.mark.parametrize(("association", "order"), [(-0.16, [0, 1]), (-0.14, [1, 0])])
def test_a_fault_without_an_association_ranks_as_if_it_had_a_weak_one(association, order):
    assert named(ACTION | {"association": association}, ACTION | fault("loop", (128, 168)) | UNASSOCIATED) == order


def test_a_fault_without_an_association_needs_a_gap():
    assert named(ACTION | fault("loop", (128, 168)) | UNASSOCIATED, gap=0) == []


def test_without_a_cause_the_largest_change_is_named_and_a_phrase_must_be_far_larger():
    things = [PHRASE | {"shift": 0.7}, ACTION | {"shift": 0.2}, ACTION | {"shift": 0.5}]
    changed = [thing | UNASSOCIATED for thing in things]
    assert (named(*changed), named(*changed, kinds=True), named(*changed, gap=0)) == ([2], ["change"], [])


@pytest.mark.parametrize(("shift", "kinds"), [(0.92, ["change"]), (0.88, ["lead", "change"])])
def test_a_change_in_nearly_all_runs_comes_before_wording_but_not_before_an_action(shift, kinds):
    change = ACTION | UNASSOCIATED | {"shift": shift}
    assert named(PHRASE | {"association": -0.6}, change, kinds=True) == kinds
    assert named(ACTION, change, kinds=True) == ["finding"]


def test_the_plain_policy_names_the_largest_clear_parts_and_what_offsets_them():
    def largest(*parts):
        rows = {j: SimpleNamespace(contribution=part, is_clear=is_clear) for j, (part, is_clear) in enumerate(parts)}
        search = Search(
            made_up(*({"shift": -row.contribution} for row in rows.values()), policy=PLAIN), gap_of(-0.2), 0.05
        )
        return [entry.j for entry in largest_first(search, rows, lambda _: True)]

    assert largest((-0.3, False), (-0.1, True), (-0.1, True), (-0.1, True), (0.05, True)) == [1, 2, 4]
    assert largest((-0.3, False), (-0.1, False)) == [0]
