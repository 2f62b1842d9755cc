"""Bootstraps of the mean score: Bella et al.'s (2010) probability average and its scaled form."""

import numpy as np

from quantlab.arrays import FloatArray, IntArray, ratio
from quantlab.counts import Tally
from quantlab.diagnostics import Code, Diagnostic, found
from quantlab.engine.representative import representative
from quantlab.errors import InputError
from quantlab.methods.bootstrap import bootstrap, ignored_bands, ignored_noise, whole_rows
from quantlab.results.joint import Fit, Limits
from quantlab.study import Study
from quantlab.theory import corrected_share

POINTS = 5
"""A group's scores are resampled from this many points, which share their first nine moments."""


def probability_average(study: Study, rng: np.random.Generator) -> Fit:
    """Each replicate is the mean of the resampled scores."""
    target = _with_probabilities(study.target, "the rows being counted")
    limits, doubts = _mean_scores(study, target, 1.0, 0.0, rng)
    return Fit(
        limits,
        method="probability-average",
        assumption="The scores are calibrated probabilities for the rows being counted.",
        diagnostics=(
            Diagnostic(Code.USES_NO_LABELS),
            *doubts,
        ),
    )


def scaled_probability_average(study: Study, rng: np.random.Generator) -> Fit:
    """The mean score, on a scale from the labelled negatives' mean (0) to the labelled positives' (1)."""
    target = _with_probabilities(study.target, "the rows being counted")
    _with_probabilities(study.validation, "the labelled rows")
    rows = _with_probabilities(representative(study), "the labelled rows")
    positive, negative = (
        float(ratio(rows.score_sum[rows.label == label].sum(), rows.count[rows.label == label].sum()))
        for label in (1, 0)
    )
    apart = positive - negative > 1e-12
    limits, doubts = _mean_scores(study, target, positive if apart else np.nan, negative, rng)
    means = {"positive_share": positive, "negative_share": negative}
    return Fit(
        limits,
        method="scaled-probability-average",
        assumption="Each class has the same mean score in the rows being counted as in the labelled rows.",
        diagnostics=(
            *ignored_bands(study),
            *found(np.isnan(positive), Code.CLASS_MISSING, kind="positive"),
            *found(np.isnan(negative), Code.CLASS_MISSING, kind="negative"),
            *found(positive - negative <= 1e-12, Code.SCORES_AT_CHANCE, **means),
            *doubts,
            *ignored_noise("the two classes' mean scores", study),
        ),
    )


def _with_probabilities(side: Tally, name: str) -> Tally:
    if side.cuts is None:
        raise InputError(
            f"This method needs a score for each of {name}, and they have only counts or verdicts. Give "
            "their scores, or use another method."
        )
    if not side.has_probabilities:
        raise InputError(
            f"This method needs scores from 0 to 1, and {name} have others. Turn them into probabilities, "
            "or use another method."
        )
    return side


def _mean_scores(
    study: Study, target: Tally, positive: float, negative: float, rng: np.random.Generator
) -> tuple[Limits, tuple[Diagnostic, ...]]:
    """The bootstrap of the mean score, scaled so that `negative` becomes 0 and `positive` becomes 1."""
    group = target.group if study.by_group else np.zeros_like(target.group)
    points, weights = gauss_points(target.score, target.count, group)
    if not study.by_group:
        points, weights = points[0], weights[0]

    def draw(rows: FloatArray, top: FloatArray, bottom: FloatArray, *rule: FloatArray) -> FloatArray:
        drawn = rng.multinomial(rows.astype(np.int64), np.stack(rule[POINTS:], axis=-1))
        return corrected_share(top, bottom, (drawn * np.stack(rule[:POINTS], axis=-1)).sum(-1) / rows)

    return bootstrap(draw, study, whole_rows(study.counts.total), positive, negative, *points.T, *weights.T)


def gauss_points(scores: FloatArray, rows: FloatArray, group: IntArray) -> tuple[FloatArray, FloatArray]:
    """For each group, the points and weights of its scores' Gauss rule (Golub and Welsch).

    A resampled mean then has the same first 2·POINTS − 1 moments as if the rows had been resampled, at a
    cost that does not depend on how many different scores there are. Up to POINTS scores are kept exactly.
    """
    totals = np.bincount(group, rows)
    jacobi = np.zeros((len(totals), POINTS, POINTS))
    vector, carried = np.sqrt(rows / totals[group]), np.zeros(len(rows))
    for k in range(POINTS):
        jacobi[:, k, k] = centre = np.bincount(group, scores * vector**2)
        if k + 1 < POINTS:
            rest = (scores - centre[group]) * vector - carried
            jacobi[:, k + 1, k] = spread = np.sqrt(np.bincount(group, rest**2))
            vector, carried = ratio(rest, spread[group], empty=0.0), spread[group] * vector
    points, vectors = np.linalg.eigh(jacobi)
    weights = vectors[:, 0, :] ** 2
    return np.clip(points, 0, 1), weights / weights.sum(-1, keepdims=True)
