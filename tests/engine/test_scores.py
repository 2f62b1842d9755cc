"""The default interval with scores on both sides, and the mixture check."""

import numpy as np
import pytest
from scipy import optimize
from scipy.special import expit, logit, ndtri

import quantlab as ql
from benchmarks import scores as benchmark
from quantlab.analyses.label_summary import mixture_of
from quantlab.analyses.share import run_method
from quantlab.engine.score_curve import fit_curves, score_levels
from quantlab.gathering import gather
from quantlab.plots.mixture_figures import mixture_figure
from quantlab.simulation.classifier import Classifier

SAMPLINGS = ("separate", "random", "by-prediction")

CLASSIFIER = Classifier(0.85, 0.1)


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def tallied(rows, **options):
    return ql.tally(rows, score="score", label="label" if "label" in rows else None, **options)


def test_the_logistic_fit_maximises_its_likelihood(rng):
    levels = score_levels(*benchmark.draw(CLASSIFIER, "random", 200, 0.2, rng))
    x, padded = ndtri(levels.rank), (200 * levels.positives + levels.labels / 2) / 201

    def loss(line):
        log_odds = line[0] + line[1] * x
        return levels.labels @ np.logaddexp(0, log_odds) - padded @ log_odds + 0.005 * line[1] ** 2

    intercept, slope = optimize.minimize(loss, [0, 0]).x
    fit = fit_curves(0 * levels.place, levels.rank, levels.positives, levels.labels)
    assert fit.log_odds == pytest.approx(intercept + slope * x, abs=1e-3)


@pytest.mark.parametrize(
    ("sampling", "labels", "most"),
    [("separate", 250, 0.7), ("random", 300, 0.9), ("by-prediction", 100, 0.95)],
)
def test_scores_narrow_the_interval_and_it_still_covers(sampling, labels, most, rng):
    draws = [benchmark.draw(CLASSIFIER, sampling, labels, 0.1, rng) for _ in range(150)]
    coverage, width = benchmark.measured([benchmark.limits(*sides, sampling) for sides in draws], 0.1)
    assert coverage >= 0.92
    assert width < most * benchmark.measured(benchmark.at_half(sampling, draws), 0.1)[1]


def test_weights_are_hardly_ever_wider_than_the_cut(rng):
    for _ in range(40):
        sides = benchmark.draw(benchmark.Shaped(0.6, 0.002, "heavy-tailed"), "separate", 30, 0.01, rng)
        full, cut = (np.ptp(benchmark.limits(*sides, "separate", threshold)) for threshold in (None, 0.5))
        assert full <= 1.02 * cut


@pytest.mark.parametrize("sampling", SAMPLINGS)
def test_a_threshold_is_used_as_the_cut(sampling, rng):
    validation, target = benchmark.draw(CLASSIFIER, sampling, 100, 0.2, rng)
    assert benchmark.limits(validation, target, sampling, 0.5) == pytest.approx(
        benchmark.limits(validation.matrix(), target.counts(), sampling)
    )


@pytest.mark.parametrize("sampling", ["separate", "random"])
def test_calibration_and_extra_thresholds_hardly_matter(sampling, rng):
    sides = CLASSIFIER.rows(500, 0.2, rng), CLASSIFIER.rows(5000, 0.2, rng).drop(columns="label")
    expected = benchmark.limits(*map(tallied, sides), sampling)
    bent = [tallied(rows.assign(score=expit(2 * logit(rows["score"]) - 3))) for rows in sides]
    assert benchmark.limits(*bent, sampling) == pytest.approx(expected, abs=0.002)
    extra = tallied(sides[0], thresholds=[0.123, 0.456]), tallied(sides[1], thresholds=[0.789])
    assert benchmark.limits(*extra, sampling) == pytest.approx(expected)


def test_swapped_labels_get_no_estimate(rng):
    rows = CLASSIFIER.rows(500, 0.5, rng)
    swapped, target = rows.assign(label=1 - rows["label"]), rows.drop(columns="label")
    result = ql.estimate(tallied(swapped), tallied(target), sampling="separate")
    assert np.isnan(result.value)
    assert "swapped" in result.warnings[0]


def test_no_positive_label_gives_the_limit_of_the_labels_alone(rng):
    result = ql.estimate(*benchmark.draw(CLASSIFIER, "random", 100, 0, rng), sampling="random")
    assert (result.value, result.low) == (0, 0)
    assert result.high == pytest.approx(0.031, abs=0.001)


@pytest.mark.parametrize("sampling", SAMPLINGS)
def test_each_group_gets_its_own_interval(sampling, rng):
    validation, _ = benchmark.draw(CLASSIFIER, sampling, 1000, 0.3, rng)
    group = np.repeat([0, 1, 2], 2000)
    rows = CLASSIFIER.rows(6000, 0.1 + 0.2 * group, rng).drop(columns="label")
    target = tallied(rows.assign(group=group), group="group")
    bands = [0.5] if sampling == "by-prediction" else None
    result = run_method(
        "auto", gather(validation, target, sampling=sampling, bands=bands, by_group=True), rng
    )
    assert result.value == pytest.approx([0.1, 0.3, 0.5], abs=0.05)


@pytest.mark.parametrize("p", [0, 0.2])
def test_the_mixture_check_seldom_raises_a_false_alarm(p, rng):
    assert benchmark.alarm_rate(CLASSIFIER, 250, p, 0, 200, rng) <= 0.005


def test_the_mixture_check_finds_shifted_negatives(rng):
    assert benchmark.alarm_rate(CLASSIFIER, 250, 0.1, 0.5, 50, rng) >= 0.8
    validation = CLASSIFIER.tally(250, 250, rng)
    target = Classifier(0.85, 0.3).tally(1000, 9000, rng, labelled=False)
    for threshold in (None, 0.5):
        result = ql.estimate(validation, target, sampling="separate", threshold=threshold)
        assert np.isnan(result.value)
        assert "not a mixture" in result.warnings[0]


def test_an_exact_mixture_is_found_and_drawn(rng):
    validation = CLASSIFIER.tally(250, 250, rng)
    target = validation.weighted(np.where(validation.label, 3, 7)).unlabelled
    mixture = mixture_of(gather(validation, target, sampling="separate"))
    assert (mixture.prevalence, mixture.p_value) == pytest.approx((0.3, 1), abs=1e-4)
    negatives, positives, _, target = mixture_figure(mixture).data
    assert np.add(negatives.y, positives.y) == pytest.approx(np.array(target.y), abs=1e-4)
    assert mixture.target.value[0] == pytest.approx(
        1 - 0.3 * validation.matrix(mixture.edges[0]).tpr - 0.7 * validation.matrix(mixture.edges[0]).fpr
    )
