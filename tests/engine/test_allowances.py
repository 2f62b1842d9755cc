"""Each allowance that an interval makes beyond ± 1.96 standard errors, in a case where it alone matters."""

import numpy as np
import pytest
from scipy import stats

import quantlab as ql

HUGE = 10**12


def labels_alone(positives, labels):
    """The classifier flags nothing, so the labels are all that there is to go by."""
    matrix = ql.ConfusionMatrix(tp=0, fp=0, fn=positives, tn=labels - positives)
    return ql.estimate(matrix, ql.Counts(flagged=0, total=HUGE), sampling="random")


def test_skew_moves_both_limits_of_a_rare_share_up():
    result, exact = labels_alone(10, 1000), stats.beta.ppf([0.025, 0.975], [10.25, 10.75], [990.75, 990.25])
    assert [result.low, result.high] == pytest.approx(exact, rel=0.02)


def test_skew_counts_under_weights_classes_and_ranks_too():
    rng = np.random.default_rng(0)
    label = np.tile(np.arange(1000) < 15, 2) * 1
    rows = {"flagged": 0 * label, "label": label, "weight": rng.uniform(0.5, 1.5, 2000)}
    weighted = ql.estimate(ql.tally(**rows), sampling="random")
    classes = ql.estimate_classes(ql.tally(**rows, classes=[0, 1]), sampling="random").iloc[1]
    ranked = ql.rank(ql.tally(**rows, group=np.arange(2000) // 1000), sampling="random").iloc[0]
    for found in (weighted, classes, ranked):
        assert found.high - found.value > 1.15 * (found.value - found.low)


def test_errors_that_no_label_showed_may_still_exist():
    assert labels_alone(0, 100).high == pytest.approx(stats.beta.ppf(0.975, 0.75, 100.25), rel=1e-3)


def test_a_small_target_may_lack_a_rare_kind_of_row():
    matrix = ql.ConfusionMatrix(tp=10_000, fp=0, fn=0, tn=990_000)
    result = ql.estimate(matrix, ql.Counts(flagged=0, total=50), sampling="by-prediction")
    assert result.high == pytest.approx(stats.beta.ppf(0.975, 0.75, 50.25), rel=0.01)


def test_few_clusters_get_students_interval_on_their_means():
    """It takes both the leverage, which gives n − 1 for n, and the degrees of freedom."""
    positives = np.array([380, 440, 500, 500, 560, 620])
    rows = ql.tally(
        flagged=[0] * 12,
        label=[1] * 6 + [0] * 6,
        count=np.append(positives, 1000 - positives),
        cluster=np.tile(np.arange(6), 2),
    )
    result, student = ql.estimate(rows, sampling="random"), stats.ttest_1samp(positives / 1000, 0)
    assert [result.low, result.high] == pytest.approx(student.confidence_interval(), abs=2e-4)


def test_heavy_rows_that_the_labels_missed_count_in_the_variance():
    weight = np.where(np.arange(20_000) >= 19_800, 50, 1) * np.tile([0.5, 0.5, 1.5, 1.5], 5000)
    label = np.where(np.arange(20_000) < 400, np.arange(20_000) % 2, np.nan)
    result = ql.estimate(ql.tally(flagged=np.zeros(20_000), label=label, weight=weight), sampling="random")
    effective = 400 * weight.mean() ** 2 / np.mean(weight**2)
    assert result.high - result.low == pytest.approx(2 * 1.96 * np.sqrt(0.25 / effective), rel=0.05)


def test_a_batch_given_apart_has_the_variance_of_its_own_labels():
    coin = ql.ConfusionMatrix(tp=25_000, fp=25_000, fn=25_000, tn=25_000)
    result = ql.estimate(coin, ql.Counts(flagged=50, total=100), sampling="random")
    assert result.high - result.low == pytest.approx(2 * 1.96 * np.sqrt(0.25 / 100), rel=0.02)


def test_a_row_does_not_vouch_for_the_curve_that_it_helped_to_fit():
    """With scores that say nothing, residuals from the fit itself would beat the labels' own variance."""
    rng, ratios = np.random.default_rng(0), []
    target = ql.tally(score=rng.random(1000), count=np.full(1000, 1000))
    for _ in range(60):
        label = rng.permutation(np.arange(16) % 2)
        scored = ql.estimate(ql.tally(score=rng.random(16), label=label), target, sampling="random")
        alone = labels_alone(8, 16)
        ratios.append((scored.high - scored.low) / (alone.high - alone.low))
    assert np.mean(ratios) > 1.02


def test_drift_moves_the_limits_by_its_shift_of_the_log_odds():
    """With no positives to speak of, only β matters, and its log odds have the variance drift² + (drift/2)²."""
    rates = ql.ConfusionMatrix.from_rates(tpr=0.9, fpr=0.1, exact=True)
    result = ql.estimate(rates, ql.Counts(flagged=0.108 * HUGE, total=HUGE), sampling="separate", drift=0.01)
    margin = 1.96 * 0.01 * np.sqrt(1.25) * 0.1 * 0.9 / 0.8
    assert [result.low, result.high] == pytest.approx([0.01 - margin, 0.01 + margin], abs=3e-5)
