"""Working models: what the classifier's output says of a row's label, fitted within the row's own domain.

The estimator corrects whatever a working model gets wrong, so a poor one costs width and not coverage.
"""

from dataclasses import dataclass

import numpy as np
from scipy.special import expit

from quantlab.arrays import FloatArray, ratio
from quantlab.engine.drawn.ridge import as_predictors, fit_ridge
from quantlab.engine.drawn.sample import TwoPhaseSample
from quantlab.engine.indexing import numbered, own_total, totals
from quantlab.engine.score_curve import MOST_LEVERAGE, fit_curves, mid_ranks

_FEWEST_FOR_A_LINE = 4
_PENALTY_FOR_FALLING = 4
"""A falling line, as from a judge that counts faults, is used only beyond two standard errors."""


@dataclass(frozen=True)
class Fitted:
    """A working model's fitted values."""

    value: FloatArray
    """For each profile."""
    held_out: FloatArray
    """For each labelled cell, the value had one of its rows been left out of the fit."""
    by_level: bool = False
    """Whether the value is just the mean label at each level, so that the levels can serve as post-strata."""
    variance: FloatArray | None = None
    """For each profile, of a rating around the value. None for a yes/no label, whose chance gives it."""


def by_verdict(sample: TwoPhaseSample, label: FloatArray) -> Fitted:
    """The weighted mean label of each verdict. Where all rows have labels, the verdicts add nothing."""
    profiles = sample.profiles
    verdict = np.zeros_like(profiles.level) if sample.is_census else profiles.level + 1
    value, held_out = _class_means(sample, label, numbered(profiles.domain, verdict)[0])
    return Fitted(value, held_out, by_level=not sample.is_census)


def _class_means(
    sample: TwoPhaseSample, label: FloatArray, part: np.ndarray
) -> tuple[FloatArray, FloatArray]:
    """The weighted mean label in each profile's `part`, or else in its domain; and the same held out."""
    weight, labelled = sample.weight, sample.labels.profile
    sums, sizes = sample.by_profile(weight * label), sample.by_profile(weight)
    overall = ratio(sample.by_domain(sums), sample.by_domain(sizes), empty=0.0)[sample.profiles.domain]
    sums, sizes = own_total(part, sums), own_total(part, sizes)
    others = sizes[labelled] - weight
    others *= others > 1e-9 * sizes[labelled]
    held_out = ratio(sums[labelled] - weight * label, others, empty=overall[labelled])
    return ratio(sums, sizes, empty=overall), np.clip(held_out, label.min(initial=0), label.max(initial=0))


def _output_means(sample: TwoPhaseSample, label: FloatArray) -> tuple[np.ndarray, FloatArray, FloatArray]:
    """Each domain parted into rows with an output and rows without, and the means of those parts."""
    part = numbered(sample.profiles.domain, sample.profiles.has_output)[0]
    return part, *_class_means(sample, label, part)


def by_scores(sample: TwoPhaseSample, label: FloatArray) -> Fitted:
    """A logistic curve on the ranks of the scores. Rows with no output get their own mean."""
    profiles, labelled = sample.profiles, sample.labels.profile
    scored = profiles.has_output
    step, (domain, _) = numbered(profiles.domain, profiles.level + 1)
    labels, positives, rows = (
        totals(step, scored * each)
        for each in (sample.by_profile(np.ones_like(label)), sample.by_profile(label), profiles.rows)
    )
    curve = fit_curves(domain, mid_ranks(domain, labels, rows), positives, labels)
    value, held_out = expit(curve.log_odds)[step], curve.held_out(step[labelled], label)
    if scored.all():
        return Fitted(value, held_out)
    _, mean, mean_held_out = _output_means(sample, label)
    return Fitted(np.where(scored, value, mean), np.where(scored[labelled], held_out, mean_held_out))


def by_line(sample: TwoPhaseSample, rating: FloatArray) -> Fitted:
    """A least squares line from the judge's output to the rating. Rows with no output get their own mean.

    The slope is shrunk by the factor 1 − 1/t², for its own t statistic, so that a useless judge costs no width.
    """
    profiles, labelled = sample.profiles, sample.labels.profile
    if sample.is_census:
        value, leverage = by_verdict(sample, rating).value, np.zeros(len(profiles.level))
    else:
        part, mean, _ = _output_means(sample, rating)
        line, leverage = _shrunk_line(sample, rating, part)
        weight = sample.by_profile(sample.weight)
        value = mean + line - ratio(own_total(part, weight * line), own_total(part, weight), empty=0.0)
    # The estimator allows for the mean's own leverage, so only the slope's is taken here.
    residual = (rating - value[labelled]) / (1 - leverage[labelled])
    return Fitted(value, rating - residual, variance=_residual_variance(sample, residual))


def _residual_variance(sample: TwoPhaseSample, residual: FloatArray) -> FloatArray:
    """For each profile, that of its domain."""
    squares, labels = (sample.by_domain(sample.by_profile(each)) for each in (residual**2, 1.0))
    return ratio(squares, labels, empty=0.0)[sample.profiles.domain]


def by_judges(sample: TwoPhaseSample, label: FloatArray, *, are_ratings: bool) -> Fitted:
    """A ridge regression on all the judges. Every domain has its own level, and they share the slopes."""
    assert sample.judges is not None
    profiles, labelled, rows = sample.profiles, sample.labels.profile, sample.labels.count
    part, labels = numbered(profiles.domain, profiles.has_output)[0], sample.by_profile(1.0)
    size = own_total(part, labels)
    x = as_predictors(sample.judges, profiles.level[labelled])[profiles.level] * profiles.has_output[:, None]
    for column in x.T:
        column -= ratio(own_total(part, labels * column), size, empty=column)
    mean = ratio(own_total(part, sample.by_profile(label)), size, empty=0.0)
    ridge = fit_ridge(x[labelled], label - mean[labelled], rows)
    value, held_out = mean + x @ ridge.coefficients, mean[labelled] + ridge.held_out
    if are_ratings:
        return Fitted(value, held_out, variance=_residual_variance(sample, label - held_out))
    return Fitted(value.clip(0, 1), held_out.clip(0, 1))


def _shrunk_line(
    sample: TwoPhaseSample, rating: FloatArray, part: np.ndarray
) -> tuple[FloatArray, FloatArray]:
    """For each profile, the line's distance from the mean rating of its `part`, and the slope's leverage."""
    score, labels = sample.profiles.score, sample.by_profile(np.ones_like(rating))
    n = own_total(part, labels)
    x = score - ratio(own_total(part, labels * score), n, empty=0.0)
    y = rating - ratio(own_total(part, sample.by_profile(rating)), n, empty=0.0)[sample.labels.profile]
    sxx = own_total(part, labels * x**2)
    sxy = own_total(part, x * sample.by_profile(y))
    syy = own_total(part, sample.by_profile(y**2))
    sxx *= (n >= _FEWEST_FOR_A_LINE) & (sxx > 1e-12 * own_total(part, labels * score**2))
    explained = ratio(sxy**2, sxx, empty=0.0)
    residual_variance = np.maximum(syy - explained, 0) / np.maximum(n - 2, 1)
    penalty = np.where(sxy < 0, _PENALTY_FOR_FALLING, 1)
    shrinkage = np.maximum(1 - ratio(penalty * residual_variance, explained, empty=1.0), 0)
    leverage = np.sqrt(shrinkage) * ratio(x**2, sxx, empty=0.0)
    return shrinkage * ratio(sxy, sxx, empty=0.0) * x, np.minimum(leverage, MOST_LEVERAGE)
