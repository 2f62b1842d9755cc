import tracemalloc

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import quantlab as ql
from benchmarks import literal
from quantlab.analyses.share import run_method
from quantlab.gathering import gather
from quantlab.methods.error_adjusted import fitted_beta
from quantlab.methods.probability_average import POINTS, gauss_points
from quantlab.simulation.classifier import Classifier

PAPER = list(literal.STATISTICS)
FROM_COUNTS = PAPER[:4]
CLASSIFIER = Classifier(tpr=0.8, fpr=0.15)
MATRIX = ql.ConfusionMatrix(tp=135, fp=15, fn=30, tn=70)


def rows(size, prevalence, seed):
    return CLASSIFIER.rows(size, prevalence, np.random.default_rng(seed)).assign(fold=np.arange(size) % 5)


def labelled(frame, **columns):
    return ql.tally(frame, score="score", label="label", **columns)


def said(result, text):
    return any(text in warning for warning in result.warnings)


@pytest.mark.parametrize("size", [12, 90])
@pytest.mark.parametrize(("method", "folds"), [*((m, 5) for m in PAPER), ("error-adjusted-extended", 1)])
def test_replicates_follow_the_row_by_row_algorithm(method, folds, size):
    validation, target = rows(150, 0.4, 1), rows(size, 0.35, 2)
    validation["fold"] %= folds
    triples = list(validation[["score", "label", "fold"]].itertuples(index=False))
    slow = np.array(literal.replicates(method, triples, [target.score.tolist()], 0.45, 6000)[0])
    sides = labelled(validation, fold="fold" if folds > 1 else None), ql.tally(target, score="score")
    for level in (0.5, 0.7, 0.85, 0.95, 0.99):
        fast = ql.estimate(
            *sides,
            sampling="random",
            method=method,
            threshold=0.45,
            confidence_level=level,
            replicates=20_000,
        )
        assert fast.value == pytest.approx(slow.mean(), abs=4.5 * slow.std() / np.sqrt(len(slow)))
        for limit, rank in ((fast.low, (1 - level) / 2), (fast.high, (1 + level) / 2)):
            slack = 4.5 * np.sqrt(rank * (1 - rank) / len(slow))
            assert np.mean(slow < limit - 1e-9) - slack <= rank <= np.mean(slow <= limit + 1e-9) + slack


@pytest.mark.parametrize(("method", "share"), [("count", 0.4), ("error-adjusted", 0.4 * 0.9 + 0.6 * 0.3)])
def test_limits_are_binomial_quantiles(method, share):
    counts = ql.Counts(flagged=400, total=1000)
    result = ql.estimate(MATRIX, counts, sampling="random", method=method, replicates=100_000)
    assert [result.low, result.high] == pytest.approx(
        stats.binom.interval(0.95, 1000, share) / np.array(1000), abs=0.0011
    )
    assert result.value == pytest.approx(share, abs=3e-4)


def test_adjusted_count_matches_epir():
    # R epiR 2.0.91: epi.prev(pos = 45, tested = 150, se = 0.96, sp = 0.89)
    matrix = ql.ConfusionMatrix.from_rates(tpr=0.96, fpr=0.11, positives=200, negatives=300)
    counts = ql.Counts(flagged=45, total=150)
    result = ql.estimate(matrix, counts, sampling="separate", method="adjusted-count", replicates=100_000)
    assert result.value == pytest.approx(0.223529, abs=5e-4)


@pytest.mark.parametrize("shapes", [(1, 1), (0.02, 5), (0.1, 0.1), (400, 400)])
def test_gauss_points_keep_nine_moments(shapes):
    rng = np.random.default_rng(3)
    group = np.repeat(np.arange(8), [1, 2, 3, 5, 6, 20, 50, 400])
    scores, count = rng.beta(*shapes, len(group)), rng.integers(1, 1000, len(group)).astype(float)
    points, weights = gauss_points(scores, count, group)
    for power in range(2 * POINTS):
        wanted = np.bincount(group, count * scores**power) / np.bincount(group, count)
        assert (weights * points**power).sum(-1) == pytest.approx(wanted, abs=1e-12)


def extended(cells):
    """The extended method on folds given as (tp, fp, fn, tn), and on the same rows without folds."""
    frame = pd.DataFrame(
        [
            (fold, f, y, n)
            for fold, cell in enumerate(cells)
            for f, y, n in zip((1, 1, 0, 0), (1, 0, 1, 0), cell, strict=True)
        ],
        columns=["fold", "flagged", "label", "n"],
    )
    return [
        ql.estimate(
            ql.tally(frame, flagged="flagged", label="label", count="n", fold=fold),
            ql.Counts(flagged=4000, total=10_000),
            sampling="random",
            method="error-adjusted-extended",
        )
        for fold in ("fold", None)
    ]


@pytest.mark.parametrize(
    "cells",
    [[(8, 2, 3, 12)] * 3, [(8, 2, 3, 12), (0, 0, 1, 4)], [(5, 0, 3, 12), (0, 5, 3, 12)]],
    ids=["folds agree", "one fold has flagged rows", "folds too far apart"],
)
def test_folds_that_fit_no_beta_give_way_to_jeffreys(cells):
    with_folds, without = extended(cells)
    assert (with_folds.low, with_folds.high) == (without.low, without.high)
    assert said(with_folds, "No beta fits the folds' PPV")


def test_a_fold_with_no_flagged_row_is_left_out_and_reported():
    result, _ = extended([(7, 3, 2, 8), (9, 1, 1, 9), (0, 0, 3, 7)])
    assert result.value == pytest.approx(0.4 * 0.8 + 0.6 * 0.2, abs=0.006)
    assert said(result, "fitted to 2 of 3 folds")


def test_fitted_beta_has_the_folds_mean_and_variance():
    values = np.array([0.62, 0.7, 0.91, 0.75])
    assert stats.beta(*fitted_beta(values)).stats() == pytest.approx((values.mean(), values.var(ddof=1)))


@pytest.mark.parametrize("method", PAPER)
def test_groups_get_the_answer_they_would_get_alone(method):
    parts = [rows(200, p, 5).assign(group=name) for name, p in (("a", 0.2), ("b", 0.7))]
    validation = labelled(rows(400, 0.4, 4))
    target = ql.tally(pd.concat(parts), score="score", group="group")
    together = run_method(
        method, gather(validation, target, sampling="random", by_group=True), np.random.default_rng(0)
    )
    for i, part in enumerate(parts):
        alone = ql.estimate(validation, ql.tally(part, score="score"), sampling="random", method=method)
        assert [together.value[i], together.low[i], together.high[i]] == pytest.approx(
            [alone.value, alone.low, alone.high], abs=0.016
        )
    assert said(together, "leaves")


@pytest.mark.parametrize(
    "method", ["error-adjusted", "error-adjusted-extended", "adjusted-count", "scaled-probability-average"]
)
def test_rows_drawn_by_score_band_are_reweighted(method):
    target = rows(200_000, 0.1, 6)
    drawn = target.groupby(np.searchsorted([0.3, 0.7], target.score)).head(15_000)
    result = ql.estimate(
        labelled(drawn),
        ql.tally(target, score="score"),
        sampling="by-prediction",
        bands=[0.3, 0.7],
        method=method,
    )
    assert drawn.label.mean() > 0.2
    assert result.value == pytest.approx(target.label.mean(), abs=0.008)


@pytest.mark.parametrize("method", ["error-adjusted", "adjusted-count", "scaled-probability-average"])
def test_a_band_without_labels_is_reported(method):
    target = rows(2000, 0.3, 7)
    result = ql.estimate(
        labelled(target[target.score > 0.3]),
        ql.tally(target, score="score"),
        sampling="by-prediction",
        bands=[0.3],
        method=method,
    )
    assert said(result, "No labelled row has the verdict or score band")


@pytest.mark.parametrize("method", ["error-adjusted", "error-adjusted-extended"])
def test_predictive_values_warn_when_they_cannot_carry_over(method):
    counts = ql.Counts(flagged=200, total=1000)
    assert said(ql.estimate(MATRIX, counts, sampling="separate", method=method), "Do not rely")
    assert said(ql.estimate(MATRIX, counts, sampling="random", method=method), "random sample")


@pytest.mark.parametrize("method", ["probability-average", "scaled-probability-average"])
def test_methods_that_need_scores_say_so(method):
    with pytest.raises(ql.InputError, match="needs a score for each of the rows being counted"):
        ql.estimate(MATRIX, ql.Counts(flagged=4, total=10), sampling="random", method=method)
    logits = labelled(rows(50, 0.5, 8).eval("score = 8 * score - 4"))
    with pytest.raises(ql.InputError, match="from 0 to 1"):
        ql.estimate(logits, logits, sampling="random", method=method, threshold=0)


@pytest.mark.parametrize("sampling", ["separate", "random", "by-prediction"])
@pytest.mark.parametrize("method", FROM_COUNTS)
def test_any_counts_give_an_ordered_interval_and_a_reason_for_none(method, sampling):
    rng = np.random.default_rng(9)
    for _ in range(60):
        cells = dict(zip(("tp", "fp", "fn", "tn"), rng.choice([0, 0, 0.5, 1, 7, 1e9], 4), strict=True))
        total = rng.choice([0.4, 1, 50, 1e12])
        counts = ql.Counts(flagged=total * rng.choice([0, 0.001, 0.5, 1]), total=total)
        result = ql.estimate(
            ql.ConfusionMatrix(**cells), counts, sampling=sampling, method=method, replicates=200
        )
        if np.isnan(result.value):
            assert (result.low, result.high) == (0, 1)
            assert said(result, "No estimate")
        else:
            assert 0 <= result.low <= result.value <= result.high <= 1
            assert result.low < result.high or said(result, "not certainty")


def test_many_groups_take_bounded_memory():
    counts = ql.Counts(flagged=np.arange(5000), total=10_000)
    tracemalloc.start()
    result = ql.estimate(MATRIX, counts, sampling="random", method="count")
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert result.value == pytest.approx(counts.share, abs=0.001)
    assert peak < 5000 * 2000 * 8 / 4


def test_too_many_replicates_are_refused_at_once():
    counts = ql.Counts(flagged=np.arange(1000), total=1000)
    with pytest.raises(ql.InputError, match="at most 500,000 replicates"):
        ql.estimate(MATRIX, counts, sampling="random", method="count", replicates=1_000_000)
