"""Published numbers, and inputs that trip other tools."""

import re

import numpy as np
import pandas as pd
import pytest

import quantlab as ql


def estimate(cells, flagged, total, sampling="separate", **options):
    matrix = ql.ConfusionMatrix(**dict(zip(("tp", "fp", "fn", "tn"), cells, strict=True)))
    return ql.estimate(matrix, ql.Counts(flagged=flagged, total=total), sampling=sampling, **options)


@pytest.mark.parametrize(
    ("cells", "flagged", "total", "expected"),
    [
        ((178, 1, 1, 358), 4060, 11284, (0.360030, 0.348674, 0.372083)),
        ((32, 0, 1, 20), 51, 2971, (0.017702, 0, 0.053345)),
        ((180, 60, 20, 140), 400, 1000, (0.166667, 0.056351, 0.262733)),
        ((103, 2, 19, 399), 50, 3330, (0.011948, 0, 0.020951)),
    ],
)
def test_lang_reiczigel_matches_prevSeSp_of_R_asht(cells, flagged, total, expected):
    result = estimate(cells, flagged, total, method="lang-reiczigel")
    assert (result.value, result.low, result.high) == pytest.approx(expected, abs=1e-6)


def test_santa_clara_cannot_rule_out_zero():
    result = estimate((103, 2, 19, 399), 50, 3330)
    assert (result.value, result.low) == (pytest.approx(0.011948, abs=1e-6), 0)
    assert 0.018 < result.high < 0.022
    assert not result.warnings


@pytest.mark.parametrize("size", [25, 333, 10**6])
def test_rogan_gladen_matches_epi_prev_of_R_epiR(size):
    matrix = ql.ConfusionMatrix.from_rates(tpr=0.96, fpr=0.11, positives=size, negatives=2 * size)
    result = ql.estimate(matrix, ql.Counts(flagged=45, total=150), sampling="separate")
    assert result.value == pytest.approx(0.223529, abs=1e-6)


@pytest.mark.parametrize("sampling", ["separate", "random", "by-prediction"])
def test_nothing_flagged_still_allows_several_percent(sampling):
    result = estimate((1000, 0, 0, 100_000), 0, 50, sampling)
    assert result.value == result.low == 0
    assert 0.05 < result.high < 0.08


def test_a_small_target_widens_the_interval():
    small, large = estimate((46, 6, 4, 44), 8, 10), estimate((46, 6, 4, 44), 400, 500)
    assert small.value == pytest.approx(0.85) == large.value
    assert small.high - small.low > 2 * (large.high - large.low)
    assert small.width_from_labels < 0.5 < large.width_from_labels


@pytest.mark.parametrize("method", ["auto", "lang-reiczigel"])
def test_too_few_flagged_is_no_confident_zero(method):
    result = estimate((90, 100, 10, 900), 4, 150, method=method)
    assert result.warnings
    assert result.high > 0.05


def test_a_share_just_under_the_false_positive_rate_keeps_its_upper_limit():
    assert 0.018 < estimate((90, 100, 10, 900), 8250, 100_000).high < 0.025


def test_five_positives_say_almost_nothing():
    result = estimate((1, 10, 4, 190), 20, 1000)
    assert (result.low, result.value, result.high) == (0, 0, 1)
    assert "cannot tell the classifier from chance" in result.warnings[0]


def test_too_many_flagged():
    result = estimate((60, 10, 40, 90), 830, 1000)
    assert np.isnan(result.value)
    assert "only 60.0% would be flagged, but 83.0% were" in result.warnings[0]
    drift = float(re.search(r"drift of ([\d.]+)", result.warnings[0])[1])
    assert estimate((60, 10, 40, 90), 830, 1000, drift=drift).value == 1


@pytest.mark.parametrize("method", ["auto", "lang-reiczigel"])
@pytest.mark.parametrize(
    ("cells", "reason"),
    [
        ((50, 50, 50, 50), "no better than chance"),
        ((0, 0, 0, 5), "Label some positives"),
        ((5, 0, 0, 0), "Label some negatives"),
        ((10, 90, 90, 10), "classes swapped"),
        ((0, 1, 9, 90), "lower threshold"),
    ],
)
def test_no_estimate_comes_with_its_reason(cells, reason, method):
    result = estimate(cells, 30, 100, method=method)
    assert np.isnan(result.value)
    assert (result.low, result.high) == (0, 1)
    assert [reason in warning for warning in result.warnings] == [True]


def test_a_balanced_set_called_random_gets_no_estimate():
    result = estimate((85, 10, 15, 90), 1750, 10_000, "random")
    assert np.isnan(result.value)
    assert "do not look like a random" in result.warnings[0]
    assert not estimate((85, 10, 15, 90), 1750, 10_000, "by-prediction").warnings


def test_a_verdict_without_labels_may_have_any_share():
    result = estimate((40, 10, 0, 0), 1000, 10_000, "by-prediction")
    assert result.value == pytest.approx(0.8)
    assert result.low < 0.07 and result.high > 0.98
    assert "90.0% of the target" in result.warnings[0]


@pytest.mark.parametrize("sampling", ["separate", "random"])
@pytest.mark.parametrize("threshold", [0.5, None])
def test_a_topic_with_no_true_positive_flagged_is_covered(real_data, sampling, threshold):
    rows = pd.read_csv(real_data / "tos_clauses_rollup.csv").query("topic == 'pinc'")
    sides = [
        ql.tally(rows[rows["split"] == split], score="score", label=label, cluster=False)
        for split, label in (("validation", "label"), ("target", None))
    ]
    result = ql.estimate(*sides, sampling=sampling, threshold=threshold)
    assert not np.isnan(result.value) or result.warnings[0].startswith("No estimate")
    assert result.low < 20 / 9072 < result.high
