"""Benchmarking: the groups' values are moved until their weighted mean is the whole target's."""

from dataclasses import replace

import numpy as np
from scipy.optimize import brentq

from quantlab import words
from quantlab.arrays import FloatArray, ratio
from quantlab.diagnostics import Diagnostic, found
from quantlab.diagnostics.groups import GroupCode
from quantlab.engine.equations import fit_whole
from quantlab.engine.groups.cells import Binned
from quantlab.engine.groups.model import prior_drift
from quantlab.errors import InputError
from quantlab.intervals import Interval
from quantlab.results.joint import Fit, Limits
from quantlab.study import Study


def whole_fit(study: Study) -> Fit:
    """What `estimate` gives. Error rates that do not fit the whole target get the drift that groups may have."""
    try:
        fit = fit_whole(study)
    except InputError:  # With ratings or scope "rows", one labelled group tells nothing of the whole.
        return Fit(Limits.unknown(()), "", "")
    return fit_whole(replace(study, drift=prior_drift(study))) if np.isnan(fit.interval.value) else fit


def benchmarked(
    groups: Interval, whole: Fit, study: Study, data: Binned, alone: FloatArray
) -> tuple[Interval, tuple[Diagnostic, ...]]:
    """No value leaves its own interval. `alone` says how far each group goes by its own labels."""
    sizes, goal = data.mass.sum(1), float(whole.interval.value)
    if np.isnan(goal + groups.value.sum()):
        return groups, ()
    # Labels that bunch in some groups tell less about the whole target than the groups do.
    doubt = np.interp(_bunching(data), [3, 6], [0, 1])
    if not study.design.from_target:
        groups, doubt = _reaching(groups, sizes, whole.interval, 1 - alone), doubt * alone
    gap = goal - np.average(groups.value, weights=sizes)
    margin = groups.above if gap > 0 else groups.below

    def moves(log_step: float) -> FloatArray:
        """In proportion to each squared margin, as least squares has it."""
        return np.asarray(np.minimum(np.exp(log_step) * margin**2, (1 - 0.75 * doubt) * margin))

    def excess(log_step: float) -> float:
        return float(np.average(moves(log_step), weights=sizes) - abs(gap))

    log_step = brentq(excess, -100, 100) if excess(-100) < 0 < excess(100) else np.copysign(100, -excess(0))
    value = np.clip(groups.value + np.sign(gap) * moves(log_step), groups.low, groups.high)
    mean = np.average(value, weights=sizes)
    shown = [
        words.percent(x) if study.outcome == "share" else words.rating(x, study.bounds) for x in (mean, goal)
    ]
    said = found(shown[0] != shown[1], GroupCode.SUM_DIFFERS, mean=shown[0], whole=shown[1])
    return groups._replace(value=value), said


def _reaching(groups: Interval, sizes: FloatArray, whole: Interval, borrowed: FloatArray) -> Interval:
    """With limits whose means reach the whole's, as far as the groups borrow the same uncertain error rates."""
    part = borrowed * ratio(groups.width, np.average(groups.width, weights=sizes), empty=0.0)
    low = groups.low - part * np.maximum(np.average(groups.low, weights=sizes) - whole.low, 0)
    high = groups.high + part * np.maximum(whole.high - np.average(groups.high, weights=sizes), 0)
    return Interval(groups.value, np.maximum(low, 0), np.minimum(high, 1))


def _bunching(data: Binned) -> float:
    """By how many standard errors the labels' spread over the groups departs from that of a draw row by row."""
    count, target = data.labelled.rows.count, data.target.rows
    sizes = data.target.by_group(target.mass) / target.mass.sum()
    gaps = data.labelled.by_group(count * data.weight) / count.sum() - sizes
    by_chance = count @ data.weight**2 / count.sum() ** 2 + 1 / target.total
    return float((gaps @ gaps / by_chance - 1) / np.sqrt(2 * sizes @ sizes))
