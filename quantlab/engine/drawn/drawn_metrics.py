"""Metrics from labels that were drawn from the target.

The shares of the target that are true and false positives and negatives are each a mean label. A metric's limits
follow from those of its two cells and their correlation (Fieller's idea, with MOVER limits after Donner and Zou).
So a recall allows for misses that no label happened to show.
"""

from dataclasses import replace

import numpy as np
from scipy import sparse

from quantlab.arrays import FloatArray, ratio
from quantlab.engine.drawn import METHOD, assumption_of, sample_diagnostics
from quantlab.engine.drawn.estimator import DifferenceEstimator
from quantlab.engine.drawn.sample import TwoPhaseSample, sample_of
from quantlab.engine.drawn.working_model import by_verdict
from quantlab.engine.metrics import RATIOS, Asked, cells_of
from quantlab.intervals import Interval, lowest_share
from quantlab.results.influences import Influences, stacked
from quantlab.results.joint import Correlated, Fit, Limits, joined
from quantlab.study import Study


def drawn_metrics(study: Study, asked: Asked) -> Fit:
    """Each labelled row counts for what it stands for. Every row must have an output."""
    sample, level = sample_of(study), study.confidence_level
    verdict, label = sample.profiles.level, sample.labels.value
    found = []
    for at in asked.classes:
        flagged = (verdict == at) * 1.0
        observed = cells_of(
            label if study.outcome == "share" else label == at, flagged[sample.labels.profile]
        )
        most = [cells_of(np.full(len(flagged), true), flagged) for true in (0.0, 1.0)]
        cells = {
            name: _cell_share(sample, observed[name], np.maximum(most[0][name], most[1][name]), level)
            for name in observed
        }
        found += [_good_share(cells[good], cells[bad]) for good, bad in RATIOS.values()]
    own_verdict = verdict[sample.labels.profile]
    if study.outcome == "share":
        right = 1 - abs(label - own_verdict)
    else:
        right = asked.right[label.astype(np.int64), own_verdict].astype(np.float64)
    accuracy = DifferenceEstimator(sample, right, by_verdict(sample, right), (0, 1), level).influences()
    limits, linearised = zip(*found, (accuracy.limits, accuracy), strict=True)
    joint = Correlated(joined(limits), stacked(linearised).covariance)
    return Fit(joint, METHOD, assumption_of(study), sample_diagnostics(sample, study))


def _cell_share(sample: TwoPhaseSample, counted: FloatArray, most: FloatArray, level: float) -> Influences:
    """The mean of `counted`, which is at most `most` in each profile: a true positive cannot be unflagged."""
    top = float(most.max(initial=0)) or 1.0
    fitted = by_verdict(sample, counted / top)
    fitted = replace(fitted, value=np.minimum(fitted.value, most / top))
    estimator = DifferenceEstimator(sample, counted / top, fitted, (0, 1), level, possible=(0.0, most / top))
    found = estimator.influences()
    return found if top == 1 else found.combined(top * sparse.eye_array(sample.domains))


def _good_share(good: Influences, bad: Influences) -> tuple[Limits, Influences]:
    """good / (good + bad) with its limits, and its linearisation."""
    total = good.values + bad.values
    per_total = ratio(1, total * (total > 1e-15))
    by_good, by_bad = (
        sparse.diags_array(np.nan_to_num(slope * per_total**2)) for slope in (bad.values, -good.values)
    )
    value = good.values * per_total
    linearised = replace(good, values=value, linearised=by_good @ good.linearised + by_bad @ bad.linearised)
    together = replace(good, adjusted=good.adjusted + bad.adjusted).sample_variance
    covariance = (together - good.sample_variance - bad.sample_variance) / 2
    correlation = np.clip(ratio(covariance, np.sqrt(good.variance * bad.variance), empty=0.0), -1, 1)
    low, high = _lowest_share(good, bad, correlation), 1 - _lowest_share(bad, good, correlation)
    known = ~np.isnan(value)
    interval = Interval(
        value, np.where(known, np.minimum(low, value), 0), np.where(known, np.maximum(high, value), 1)
    )
    return Limits(interval, linearised.standard_error), linearised


def _lowest_share(good: Influences, bad: Influences, correlation: FloatArray) -> FloatArray:
    a, b = good.limits.interval, bad.limits.interval
    # A row of a kind that went unseen would be taken from one cell and given to the other.
    unseen = np.fmin(ratio(good.rare_errors[0] * bad.rare_errors[1], a.below * b.above, empty=0.0), 1) ** 2
    return lowest_share(a, b, correlation * (1 - unseen) - unseen)
