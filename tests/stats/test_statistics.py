from itertools import islice, product

import numpy as np
import pytest
import statsmodels.api as sm
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse, stats
from statsmodels.stats.proportion import power_proportions_2indep

from dialexp.stats import gaps
from dialexp.stats.contributions import split_gap
from dialexp.stats.dependence import StudyDesign
from dialexp.stats.gaps import sign_flip_test
from dialexp.stats.means import corrected_t_test
from dialexp.stats.multiplicity import adafilter, benjamini_hochberg
from dialexp.stats.shuffles import shuffles
from dialexp.stats.slopes import slopes

SEEDS = st.integers(0, 10**6)


def gap(y, side, groups, is_binary, alpha):
    return gaps.gap(y, side, StudyDesign.of(side, groups), is_binary, alpha)


def binary(old, new):
    """From (successes, dialogues) on each side."""
    y = np.concatenate([np.arange(size) < successes for successes, size in (old, new)])
    return y.astype(float), np.repeat([0, 1], [old[1], new[1]])


@pytest.mark.parametrize(("old", "new"), [((50, 100), (58, 100)), ((27, 40), (74, 80)), ((3, 30), (20, 25))])
def test_a_binary_gap_has_the_score_interval(old, new):
    found = gap(*binary(old, new), None, True, 0.05)
    sizes = np.array([old[1], new[1]])
    for end in found.interval:
        rates = np.linspace(max(0, -end), min(1, 1 - end), 20_001)[:, None] + [0, end]
        likeliest = rates[np.nanargmax(stats.binom.logpmf([old[0], new[0]], sizes, rates).sum(axis=1))]
        variance = (likeliest * (1 - likeliest) / sizes).sum() * sizes.sum() / (sizes.sum() - 1)
        assert abs(found.difference - end) / variance**0.5 == pytest.approx(1.96, abs=1e-3)
    table = [[successes, size - successes] for successes, size in (old, new)]
    assert found.p == pytest.approx(stats.chi2_contingency(table, correction=False).pvalue, abs=3e-3)


def test_three_dialogues_a_side_show_no_gap():
    assert gap(*binary((3, 3), (0, 3)), None, True, 0.05).p == pytest.approx(0.1)


def test_a_numeric_gap_is_welchs():
    rng, side = np.random.default_rng(0), np.repeat([0, 1], [15, 40])
    y = rng.normal(side, 3 - 2 * side)
    found, expected = gap(y, side, None, False, 0.1), stats.ttest_ind(y[15:], y[:15], equal_var=False)
    assert (found.p, *found.interval) == pytest.approx((expected.pvalue, *expected.confidence_interval(0.9)))


def test_the_same_tasks_on_both_sides_gain_power():
    y, side = binary((50, 100), (58, 100))
    tasks = np.tile(np.arange(100), 2)
    paired = gap(y, side, tasks, True, 0.05)
    assert paired.p == pytest.approx(stats.binomtest(8, 8).pvalue)
    assert paired.interval[0] > 0
    assert gap(y, side, None, True, 0.05).p == pytest.approx(0.25, abs=0.01)
    rating = y + np.random.default_rng(0).normal(0, 0.3, 200)
    assert gap(rating, side, tasks, False, 0.05).p == pytest.approx(stats.ttest_rel(rating[:100], rating[100:]).pvalue)


def test_repeating_each_callers_dialogue_adds_no_evidence():
    y, side = binary((10, 20), (14, 20))
    assert gap(np.repeat(y, 10), np.repeat(side, 10), None, True, 0.05).p < 0.001
    assert gap(np.repeat(y, 10), np.repeat(side, 10), np.repeat(np.arange(40), 10), True, 0.05).p > 0.19


@given(seed=SEEDS, is_binary=st.booleans(), design=st.sampled_from(["none", "pairs", "callers"]), rate=st.floats(0, 1))
def test_the_interval_and_the_p_value_agree(seed, is_binary, design, rate):
    rng, side = np.random.default_rng(seed), np.repeat([0, 1], 12)
    y = (rng.random(24) < np.where(side, rate, 0.5)).astype(float)
    groups = {"none": None, "pairs": np.arange(24) % 12, "callers": np.arange(24) // 3}[design]
    found = gap(y, side, groups, is_binary, 0.05)
    assert found.interval[0] <= found.difference <= found.interval[1]
    assert (found.p < 0.05) == (found.interval[0] > 0 or found.interval[1] < 0)


@pytest.mark.parametrize("is_binary", [True, False])
def test_identical_results_are_no_gap(is_binary):
    found = gap(*binary((7, 10), (7, 10)), np.arange(20) % 10, is_binary, 0.05)
    assert (found.difference, found.p, found.dialogues_needed) == (0, 1, None)


def test_the_needed_size_has_the_stated_power():
    needed = gap(*binary((50, 100), (58, 100)), None, True, 0.05).dialogues_needed
    assert power_proportions_2indep(0.08, 0.5, needed / 2).power == pytest.approx(0.8, abs=0.01)


@pytest.mark.parametrize("layout", [np.asarray, sparse.csc_array])
def test_slopes_match_a_regression_with_robust_errors(layout):
    rng = np.random.default_rng(0)
    X, target, strata = rng.poisson(0.5, (600, 3)).astype(float), rng.normal(size=600), rng.integers(2, size=600)
    groups, design = np.arange(600) // 3, np.column_stack([target, strata, 1 - strata])
    alone, grouped = slopes(layout(X), target, strata, None), slopes(layout(X), target, strata, groups)
    for j in range(3):
        model = sm.OLS(X[:, j], design)
        assert alone.estimate[j] == pytest.approx(model.fit().params[0])
        assert alone.robust_variance[j] == pytest.approx(model.fit(cov_type="HC2").bse[0] ** 2)
        clustered = model.fit(cov_type="cluster", cov_kwds={"groups": groups}).bse[0] ** 2
        assert grouped.robust_variance[j] == pytest.approx(clustered, rel=0.03)
        assert alone.textbook_variance[j] == pytest.approx(model.fit().bse[0] ** 2, rel=0.03)


def test_a_rare_word_and_rare_failures_prove_nothing():
    failed, rows = np.arange(400) < 12, np.arange(400)
    words = np.column_stack([np.isin(rows, [0, 1, 99]), rows > 370]).astype(float)
    assert stats.pearsonr(words[:, 0], failed).pvalue < 1e-6
    assert (slopes(words, failed.astype(float), None, None).p_values() > 0.1).all()


@given(SEEDS)
def test_corrections_follow_their_definitions(seed):
    first, second = np.random.default_rng(seed).random((2, 30)) ** 5
    larger, smaller = np.maximum(first, second), np.minimum(first, second)
    np.testing.assert_allclose(benjamini_hochberg(first), stats.false_discovery_control(first))
    threshold = max((t for t in larger if t * (smaller <= t).sum() <= 0.1 * (larger <= t).sum()), default=-1)
    np.testing.assert_array_equal(adafilter(first, second) <= 0.1, larger <= threshold)


def test_contributions_are_slopes_times_shifts_and_the_rest_is_the_systems_own():
    rng, side = np.random.default_rng(0), np.repeat([0, 1], 100)
    X = rng.normal(size=(200, 2)) @ [[1, 0.5], [0, 10]] + side[:, None] * [1, -8]
    y = X @ [1, 0.1] + 0.5 * side + rng.normal(size=200)
    split, fitted = (
        split_gap(X, np.arange(2), y, side, StudyDesign(), 0.05, 0),
        sm.OLS(y, np.column_stack([X, side, np.ones(200)])).fit(),
    )
    np.testing.assert_allclose(split.contributions, fitted.params[:2] * (X[100:].mean(0) - X[:100].mean(0)))
    assert split.unexplained == pytest.approx(fitted.params[2])
    np.testing.assert_allclose(split.unexplained_interval, fitted.conf_int()[2], atol=0.05)


@given(seed=SEEDS, one_label=st.booleans())
def test_shuffles_keep_folds_and_groups(seed, one_label):
    rng = np.random.default_rng(seed)
    groups = rng.integers(24, size=60)
    fold, y = groups % 2, rng.integers(3, size=24)[groups] if one_label else rng.random(60)

    def contents(labels):
        kinds = [(g % 2, sorted(set(labels[groups == g]))) for g in np.unique(groups)]
        return sorted(kinds)

    drawn = list(islice(shuffles(y.astype(float), fold, groups, rng), 5))
    assert all(contents(labels) == contents(y) for labels in drawn)
    assert any((labels != y).any() for labels in drawn)


def test_the_corrected_t_test_is_more_cautious_than_a_plain_one():
    differences, fold = np.random.default_rng(0).normal(0.4, 1, 500), np.arange(500) % 5
    assert stats.ttest_1samp(differences, 0).pvalue < corrected_t_test(differences, fold, np.arange(500)) < 0.05
    assert corrected_t_test(np.zeros(500), fold, np.arange(500)) == 1


def test_a_small_side_without_the_tail_is_no_gap():
    rng, side = np.random.default_rng(0), np.repeat([0, 1], [1000, 30])
    refunds = (rng.random((200, 1030)) < 0.05) * rng.lognormal(3, 1, (200, 1030))
    assert np.mean(stats.ttest_ind(refunds[:, :1000], refunds[:, 1000:], axis=1, equal_var=False).pvalue < 0.05) > 0.25
    assert np.mean([gap(y, side, None, False, 0.05).p < 0.05 for y in refunds]) <= 0.05


def test_a_small_steady_side_towards_the_tail_is_a_gap():
    rng = np.random.default_rng(0)
    y = np.concatenate([rng.lognormal(0, 1.4, 2000), rng.normal(3.9, 0.3, 40)])
    assert gap(y, np.repeat([0, 1], [2000, 40]), None, False, 0.05).p < 0.001


def test_five_pairs_promise_no_power():
    found = gap(np.array([1, 2, 3, 4, 5, 6, 7, 8, 9, 10.1]), np.repeat([0, 1], 5), np.arange(10) % 5, False, 0.05)
    assert (found.p, found.detectable, found.dialogues_needed) == (1 / 16, None, None)


def test_repeating_each_tasks_result_adds_no_evidence():
    columns = [*binary((20, 30), (24, 30)), np.tile(np.arange(30), 2)]
    for copies in (1, 3):
        found = gap(*(np.repeat(column, copies) for column in columns), True, 0.05)
        assert (found.p, found.interval[0] < 0) == (pytest.approx(0.125), True)


@given(st.lists(st.integers(-3, 3), min_size=2, max_size=8).map(np.array))
def test_the_sign_flip_test_counts_all_flips(differences):
    sums = np.array(list(product((-1, 1), repeat=len(differences)))) @ differences
    assert sign_flip_test(differences) == pytest.approx(np.mean(abs(sums) >= abs(differences.sum())))


@pytest.mark.slow
def test_the_detectable_gap_has_the_stated_power_when_failures_are_rare():
    y, side = binary((95, 100), (95, 100))
    chances = 0.95 - gap(y, side, None, True, 0.05).detectable * side
    drawn = np.random.default_rng(0).random((300, 200)) < chances
    assert np.mean([gap(y * 1.0, side, None, True, 0.05).p < 0.05 for y in drawn]) == pytest.approx(0.8, abs=0.06)
    assert gap(*binary((2, 3), (1, 3)), None, True, 0.05).detectable is None


@pytest.mark.parametrize("sizes", [(20_000, 2000), (2000, 20_000)])
def test_contributions_do_not_follow_the_larger_side(sizes):
    rng, side = np.random.default_rng(0), np.repeat([0, 1], sizes)
    x = rng.normal(size=len(side)) + 1.5 * side
    y = (rng.logistic(size=len(side)) < 3.5 - 1.2 * x) * 1.0
    split = split_gap(x[:, None], np.arange(1), y, side, StudyDesign(), 0.05, 0)
    assert split.contributions[0] == pytest.approx(y[side == 1].mean() - y[side == 0].mean(), rel=0.15)
