"""The default interval on counts: against literal versions, in simulation, and on any input."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import quantlab as ql
from benchmarks import coverage
from quantlab.analyses.share import run_method
from quantlab.gathering import gather
from quantlab.intervals import mean_interval

SAMPLINGS = ("separate", "random", "by-prediction")
MANY = np.full(20, 10**6)


def limits(x, n):
    low = stats.beta.ppf(0.025, x + 0.25, n - x + 0.75) if x > 0 else 0
    high = stats.beta.ppf(0.975, x + 0.75, n - x + 0.25) if x < n else 1
    return x / n, low, high


def kept(flagged, total, m):
    p = np.linspace(0, 1, 20_001)
    (q, l_q, u_q), (a, l_a, u_a) = limits(flagged, total), limits(m.tp, m.positives)
    b, l_b, u_b = limits(m.fp, m.negatives)
    d = q - p * a - (1 - p) * b
    upper = np.sqrt((q - l_q) ** 2 + p**2 * (u_a - a) ** 2 + (1 - p) ** 2 * (u_b - b) ** 2)
    lower = np.sqrt((u_q - q) ** 2 + p**2 * (a - l_a) ** 2 + (1 - p) ** 2 * (b - l_b) ** 2)
    return p[(d <= upper) & (d >= -lower)]


def small_cases(count):
    rng = np.random.default_rng(0)
    for _ in range(count):
        tp, fp, fn, tn, flagged, unflagged = rng.integers(0, rng.choice([3, 20, 400], 6))
        if min(tp + fn, fp + tn, tp + fp, fn + tn, flagged + unflagged):
            matrix = ql.ConfusionMatrix(tp=tp, fp=fp, fn=fn, tn=tn)
            yield matrix, ql.Counts(flagged=flagged, total=flagged + unflagged)


def test_separate_is_the_hull_of_the_prevalences_kept():
    for m, counts in small_cases(250):
        result = ql.estimate(m, counts, sampling="separate")
        if m.tpr <= m.fpr:
            assert np.isnan(result.value)
        elif np.isnan(result.value) or result.drift:
            assert float(counts.share > m.tpr) not in kept(counts.flagged, counts.total, m)
        else:
            hull = kept(np.clip(counts.share, m.fpr, m.tpr) * counts.total, counts.total, m)
            assert (result.low, result.high) == pytest.approx((hull.min(), hull.max()), abs=1e-4)


def test_none_of_a_billion_keeps_its_upper_limit():
    perfect = ql.ConfusionMatrix(tp=10**6, fp=0, fn=0, tn=10**6)
    result = ql.estimate(perfect, ql.Counts(flagged=0, total=10**9), sampling="separate")
    assert result.high == pytest.approx(limits(0, 10**9)[2], rel=1e-3)


def test_labels_from_the_target_give_the_post_stratified_mean_and_its_standard_error():
    for m, counts in small_cases(100):
        if min(m.flagged, m.fn + m.tn) >= 5:
            q, ppv, missed = counts.share, m.tp / m.flagged, m.fn / (m.fn + m.tn)
            variance = q**2 * ppv * (1 - ppv) / (m.flagged - 1)
            variance += (1 - q) ** 2 * missed * (1 - missed) / (m.fn + m.tn - 1)
            variance += (ppv - missed) ** 2 * q * (1 - q) / max(counts.total - 1, 1)
            result = ql.estimate(m, counts, sampling="by-prediction")
            assert result.value == pytest.approx(q * ppv + (1 - q) * missed)
            assert result.standard_error == pytest.approx(np.sqrt(variance))


def test_limits_for_weights_match_the_bayesian_bootstrap():
    rng = np.random.default_rng(0)
    weights = rng.beta(1, 3, 40)
    ours = mean_interval(weights.sum(), weights @ weights, 40, 0.95)
    for limit, ones, quantile in ((ours.low, 0.25, 0.025), (ours.high, 0.75, 0.975)):
        means = rng.dirichlet([*np.ones(40), ones, 1 - ones], 20_000) @ [*weights, 1, 0]
        assert limit == pytest.approx(np.quantile(means, quantile), abs=0.004)


@pytest.mark.parametrize("sampling", SAMPLINGS)
def test_a_small_stress_grid(sampling):
    cells = coverage.stress_grid(sampling, repeats=1500, every=11)
    assert cells["coverage"].min() >= 0.935


def test_separate_is_no_wider_than_lang_and_reiczigel():
    cells = coverage.stress_grid("separate", repeats=100)
    assert coverage.geometric_mean(cells["width"] / cells["theirs"]) <= 1


@pytest.mark.parametrize("positives", [3, 30])
def test_many_bands_with_few_positives_cover(positives):
    """Exactly, over every likely number of positive labels, spread evenly over the bands."""
    share, found = positives / 500, np.arange(60)
    ends = pd.DataFrame(
        coverage.banded(np.bincount(np.arange(x) * 7 % 20, minlength=20), MANY, 25) for x in found
    )
    holds = (ends["low"] <= share) & (share <= ends["high"])
    assert stats.binom.pmf(found, 500, share) @ holds >= coverage.FLOOR


def test_many_empty_bands_cost_no_more_than_one():
    found = coverage.banded(np.zeros(20), MANY, 25)
    assert found["high"] == pytest.approx(limits(0, 500)[2], rel=0.1)


def assert_sound(result):
    value, low, high = np.broadcast_arrays(result.value, result.low, result.high)
    assert ((low >= 0) & (low <= high) & (high <= 1)).all()
    missing = np.isnan(value)
    assert ((low <= value) & (value <= high))[~missing].all()
    assert ((low == 0) & (high == 1))[missing].all()
    assert not missing.any() or any("No estimate" in warning for warning in result.warnings)
    assert (low < high).all()
    if result.width_from_labels is not None:
        assert np.all((result.width_from_labels >= 0) & (result.width_from_labels <= 1))


@pytest.mark.parametrize("level", [0.5, 0.95, 0.9999])
@pytest.mark.parametrize(
    ("sampling", "method"), [*((sampling, "auto") for sampling in SAMPLINGS), ("separate", "lang-reiczigel")]
)
def test_any_counts_give_a_sound_interval(sampling, method, level):
    sizes = [0, 0, 0, 1e-300, 1e-9, 0.3, 1, 1, 2, 7, 1000, 1e9, 4e14]
    tp, fp, fn, tn, flagged, unflagged = np.random.default_rng(0).choice(sizes, (6, 1500))
    matrix = ql.ConfusionMatrix(tp=tp, fp=fp, fn=fn, tn=tn)
    counts = ql.Counts(flagged=flagged, total=flagged + unflagged)
    assert_sound(ql.estimate(matrix, counts, sampling=sampling, method=method, confidence_level=level))


def odd_rows(rng):
    size = rng.choice([1, 2, 3, 8, 60])
    scores = [rng.random(size), rng.choice([0, 0.3, 1], size), np.full(size, 0.7), rng.random(size) ** 40]
    score = scores[rng.integers(4)]
    labels = [rng.random(size) < score, score > 0.5, score < 0.5, score > 2, score > -1]
    return pd.DataFrame(
        {
            "score": score,
            "label": labels[rng.integers(5)],
            "group": rng.integers(0, rng.choice([1, 2, 30]), size) + rng.choice([0, 100]),
            "count": rng.choice([[1, 1], [1, 1], [0.01, 0.5], [1, 1e12]][rng.integers(4)], size),
        }
    )


@pytest.mark.parametrize("sampling", SAMPLINGS)
def test_any_rows_give_a_sound_interval(sampling, repeats=120):
    rng = np.random.default_rng(0)
    for _ in range(repeats):
        validation, target = (
            ql.tally(odd_rows(rng), score="score", label=label, group="group", count="count")
            for label in ("label", None)
        )
        if validation.has_scores and target.has_scores:
            evidence = gather(
                labelled := validation if rng.random() < 0.7 else validation.pooled,
                target if rng.random() < 0.9 or sampling == "by-prediction" else labelled,
                sampling=sampling,
                threshold=[None, None, 0.2][rng.integers(3)],
                bands=[0.1, 0.5, 0.9][: rng.integers(1, 4)] if sampling == "by-prediction" else None,
                confidence_level=rng.choice([0.5, 0.95, 0.9999]),
                by_group=rng.random() < 0.2 and labelled is validation,
            )
            assert_sound(run_method("auto", evidence, rng))


@pytest.mark.parametrize("sampling", SAMPLINGS)
def test_arrays_answer_like_single_counts(sampling):
    matrix, flagged = ql.ConfusionMatrix(tp=40, fp=9, fn=8, tn=70), [0, 7, 12, 30]
    together = ql.estimate(matrix, ql.Counts(flagged=flagged, total=30), sampling=sampling)
    for i, count in enumerate(flagged):
        alone = ql.estimate(matrix, ql.Counts(flagged=count, total=30), sampling=sampling)
        assert (together.low[i], together.high[i]) == pytest.approx((alone.low, alone.high))
