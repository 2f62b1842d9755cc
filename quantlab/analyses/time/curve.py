"""The smooth curve of a trend, as a table by period."""

import numpy as np
import pandas as pd
import scipy

from quantlab.analyses.time.series import Series
from quantlab.arrays import FloatArray, IntArray, ratio
from quantlab.engine.indexing import totals
from quantlab.engine.smoothing import smooth
from quantlab.intervals import Interval, z_value
from quantlab.results.joint import Correlated, Fit, Limits
from quantlab.results.result_tables import fitted_columns, label_counts, result_table
from quantlab.results.value_types import Difference

_FEWEST_LABELS = 20
_MOST_RUNS = 120
_NEIGHBOURS = 5
"""A run's variance is averaged over so many, since its own goes with its value, and would favour low ones."""


def curve_table(series: Series, drift: float, change: Difference) -> pd.DataFrame:
    """Each run of periods is estimated by itself, and the curve goes through those estimates."""
    study, z = series.study, z_value(series.study.confidence_level)
    steps = np.array(series.periods.steps, dtype=np.float64)
    run, means, variances, lasting = _runs(series, drift)
    joint: Limits | Correlated = Limits.unknown(steps.shape, study.bounds)
    if len(means) > 1 and not np.isnan(change.value):
        curve = smooth(steps, run, means, variances)
        error = np.sqrt((curve.loadings**2).sum(1) + curve.own_variance)
        below, above = np.hypot(z * error, lasting)
        interval = Interval(*np.clip([curve.value, curve.value - below, curve.value + above], *study.bounds))
        own = curve.own_variance * np.ones(len(steps))
        joint = Correlated(Limits(interval, error), lambda: curve.loadings @ curve.loadings.T + np.diag(own))
    fit = Fit(joint, change.method, change.assumption, change.diagnostics, change.drift)
    columns = {"group": study.groups[series.order], "raw": series.raw}
    frame = pd.DataFrame({**columns, **fitted_columns(fit), "labels": label_counts(study)[series.order]})
    return result_table(frame, kind="groups", fit=fit, study=study)


def _runs(series: Series, drift: float) -> tuple[IntArray, FloatArray, FloatArray, FloatArray]:
    """Each period's run; each run's estimate and variance; and each period's margins that no smoothing narrows."""
    gap, z, ones = series.in_long_gap, z_value(series.study.confidence_level), np.ones(len(series.order))
    run, means, variances, lasting = np.full(len(gap), -1), [], [], np.zeros((2, len(gap)))
    if not gap.all():
        block = series.blocks(max(_FEWEST_LABELS, series.labels.sum() / _MOST_RUNS))
        run[~gap] = np.unique(block[~gap], return_inverse=True)[1]
        own, labels = series.own_fit(run, ones, run).interval, totals(run[~gap], series.labels[~gap])
        of_one_label = scipy.ndimage.uniform_filter1d(
            (own.width / (2 * z)) ** 2 * labels, _NEIGHBOURS, mode="reflect"
        )
        means.append(own.value)
        variances.append(ratio(of_one_label, labels, empty=np.inf))
    if gap.any():
        group = np.full(len(gap), -1)
        group[gap] = np.unique(np.flatnonzero(gap) * _MOST_RUNS // len(gap), return_inverse=True)[1]
        exact, drifting = (series.carried_fit(group, ones, each).joint.limits for each in (0.0, drift))
        of_target = 1 - (0 if exact.width_from_labels is None else exact.width_from_labels)
        value = np.where(np.isnan(exact.interval.value), drifting.interval.value, exact.interval.value)
        means.append(value)
        variances.append(
            scipy.ndimage.uniform_filter1d(of_target * (exact.interval.width / (2 * z)) ** 2, _NEIGHBOURS)
            + 1e-12
        )
        margins = np.nan_to_num(
            [drifting.interval.below, drifting.interval.above], nan=np.ptp(series.study.bounds)
        )
        lasting[:, gap], run[gap] = margins[:, group[gap]], run.max() + 1 + group[gap]
    mean, variance = np.concatenate(means), np.concatenate(variances)
    usable = np.isfinite(mean + variance)
    return (
        np.append(np.where(usable, usable.cumsum() - 1, -1), -1)[run],
        mean[usable],
        variance[usable],
        lasting,
    )
