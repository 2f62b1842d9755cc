"""Metrics from labels that were drawn from the target.

Three means settle all of a class's metrics: the share of rows predicted as that class, and its true share
among those rows and among the others. A value of a metric is kept when their limits, added in quadrature,
reach it (Fieller's idea with MOVER limits). So a recall allows for misses that no label happened to show.
"""

from dataclasses import replace

import numpy as np
import pandas as pd

from quantlab.arrays import FloatArray, ratio
from quantlab.engine.accuracy.metrics import BOTTOM, TOP, Metrics
from quantlab.engine.classes.drawn import assumption_of, drawn_diagnostics
from quantlab.engine.direct import METHOD
from quantlab.engine.direct.means import mean_fit
from quantlab.engine.direct.predictions import Predicted, by_verdict
from quantlab.engine.direct.sample import Sample, sample_of
from quantlab.intervals import Interval, share_interval, t_value, z_value
from quantlab.results.influences import Influences
from quantlab.study import Study

_HALVINGS = 40
_PAIRS = ([0, 0, 1], [1, 2, 2])


def drawn_metrics(study: Study, agree: np.ndarray) -> Metrics:
    """Each labelled row counts for what it stands for. `agree` says which verdicts are right for each class."""
    sample, level = sample_of(study), study.confidence_level
    means, correlations = zip(*(_three_means(sample, at, level) for at in range(len(agree))), strict=True)
    right = agree[sample.label.astype(np.int64), sample.verdict] * 1.0
    return Metrics(
        _metrics(Interval(*np.stack(means, axis=1)), np.array(correlations)),
        mean_fit(sample, right, by_verdict(sample, right), (0, 1), level).only.interval,
        METHOD,
        assumption_of(study),
        drawn_diagnostics(sample, study),
    )


def _three_means(sample: Sample, position: int, level: float) -> tuple[FloatArray, FloatArray]:
    """The true share among other and among predicted rows, and the predicted share; and their correlations."""
    flagged, label = sample.verdict == position, (sample.label == position) * 1.0
    halves = {"domain": flagged.astype(np.int64), "names": pd.RangeIndex(2)}
    parted = replace(sample, **halves)
    if (parted.unrepresented & ~sample.unrepresented).any() and not sample.unrepresented.any():
        sample = _without_strata(sample)
        parted = replace(sample, **halves)
    true = mean_fit(parted, label, by_verdict(parted, label), (0, 1), level)
    verdict = flagged * 1.0
    predicted = mean_fit(sample, verdict, Predicted(verdict, verdict), (0, 1), level)
    correlations = true.correlations(predicted)[_PAIRS]
    return np.column_stack([true.interval(level), _predicted_share(sample, predicted, level)]), correlations


def _without_strata(sample: Sample) -> Sample:
    """The same rows, weighted as their strata demand. A rare verdict has no labels in most strata."""
    exposure = sample.exposure
    if exposure is None:
        rows, labels = (np.bincount(sample.stratum, each) for each in (sample.rows, sample.labels))
        exposure = sample.mass_square * ratio(rows, labels, empty=0.0)[sample.stratum]
    chance = sample.chance
    if chance is None:
        chance = np.minimum(ratio(sample.drawn, sample.weight, empty=1.0), 1)
    return replace(
        sample,
        strata=pd.RangeIndex(1),
        stratum=0 * sample.stratum,
        drawn=sample.weight,
        exposure=exposure,
        chance=chance,
    )


def _predicted_share(sample: Sample, fit: Influences, level: float) -> FloatArray:
    """Its limits come from the number of independent rows that would measure it as well."""
    q = float(np.nan_to_num(fit.values[0]))
    if sample.of_rows:
        return np.full(3, q)
    size = sample.mass.sum() ** 2 / sample.mass_square.sum()
    if 1e-12 < q < 1 - 1e-12:
        student = (t_value(fit.freedom[0], level) / z_value(level)) ** 2
        size = np.fmin(size, ratio(q * (1 - q), fit.variance[0] * student))
    return np.array(share_interval(q * size, size, level))


def _cells(means: FloatArray) -> FloatArray:
    """tp, fp, fn and tn as shares of the target, along the last axis."""
    missed, precision, q = np.moveaxis(means, -1, 0)
    return np.stack([q * precision, q * (1 - precision), (1 - q) * missed, (1 - q) * (1 - missed)], axis=-1)


def _metrics(means: Interval, correlations: FloatArray) -> Interval:
    """From a row of three means for each class. A mean with no labels behind it may be anything."""
    unknown = np.isnan(means.value)
    centre = np.where(unknown, 0.5, means.value)
    cells = _cells(centre)
    top, bottom = cells @ TOP.T, cells @ BOTTOM.T
    # The cells are linear in each mean, so this is exactly how far each one's limits move them.
    moves = np.array(
        [
            _cells(centre[:, None] + np.eye(3) * (end - centre)[:, None]) - cells[:, None]
            for end in (means.low, means.high)
        ]
    )
    of_top, of_bottom, value = moves @ TOP.T, moves @ BOTTOM.T, ratio(top, bottom)

    def is_kept(trial: FloatArray, side: int) -> np.ndarray:
        shifts = side * (of_top - trial[:, None] * of_bottom)
        reach = np.maximum(shifts.max(0), 0) * np.sign(shifts[1] - shifts[0])
        noise, hard = reach * ~unknown[..., None], np.abs(reach * unknown[..., None]).sum(1)
        joint = 2 * (correlations[..., None] * noise[:, _PAIRS[0]] * noise[:, _PAIRS[1]]).sum(1)
        margin = hard + np.sqrt(np.maximum((noise**2).sum(1) + joint, 0))
        return np.asarray(side * (trial * bottom - top) <= margin)

    ends = []
    for side, end in ((-1, 0.0), (1, 1.0)):
        inner, outer = np.where(np.isnan(value), end, value), np.full_like(value, end)
        for _ in range(_HALVINGS):
            middle = (inner + outer) / 2
            kept = is_kept(middle, side)
            inner, outer = np.where(kept, middle, inner), np.where(kept, outer, middle)
        ends.append(outer)
    matters = (np.abs(of_top - np.nan_to_num(value)[:, None] * of_bottom).max(0) > 1e-12) & unknown[..., None]
    found = Interval(np.where(matters.any(1), np.nan, value), *ends)
    for part, of_precision in zip(found, means, strict=True):
        part[:, 0] = of_precision[:, 1]
    return found
