"""Benchmarking: the groups' values are moved until their weighted mean is the whole target's."""

from dataclasses import replace

import numpy as np
import scipy

from quantlab import words
from quantlab.arrays import FloatArray, ratio
from quantlab.diagnostics import Diagnostic
from quantlab.diagnostics.group_warnings import GroupCode
from quantlab.engine.contradictions import unless_not_random
from quantlab.engine.equations import fit_whole
from quantlab.engine.groups.group_tables import Binned
from quantlab.engine.groups.model import prior_drift
from quantlab.errors import InputError
from quantlab.intervals import Interval
from quantlab.results.joint import Fit, Limits
from quantlab.study import Study

_PART_IN_DOUBT = 0.25
"""Where the whole is known less well than the groups are, a value moves by at most this part of its margin."""


def whole_fit(study: Study) -> Fit:
    """What `estimate` gives. Error rates that do not fit the whole target get the drift that groups may have."""
    try:
        fit = fit_whole(study)
    except InputError:  # With ratings or scope "rows", one labelled group tells nothing of the whole.
        return Fit(Limits.unknown(()), "", "")
    if np.isnan(fit.interval.value):
        fit = fit_whole(replace(study, drift=prior_drift(study)))
    return unless_not_random(fit, replace(study, by_group=False))


def benchmarked(
    groups: Interval, whole: Fit, study: Study, data: Binned, direct_weight: FloatArray
) -> tuple[Interval, tuple[Diagnostic, ...]]:
    """The groups with their values moved, none beyond its own limits; and a diagnostic if that did not suffice."""
    sizes, goal = data.mass.sum(1), float(whole.interval.value)
    if np.isnan(goal + groups.value[sizes > 0].sum()):
        return groups, ()

    def mean(values: FloatArray) -> float:
        return float(np.nan_to_num(values) @ sizes / sizes.sum())

    # The whole is in doubt where the labels bunch in some groups, or where groups have error rates of their own.
    if study.design.from_target:
        doubt = np.full(len(sizes), np.interp(_bunching(data), [3, 6], [0, 1]))
    else:
        groups, doubt = _reaching(groups, sizes, whole.interval, 1 - direct_weight), direct_weight
    gap = goal - mean(groups.value)
    margin = np.nan_to_num(groups.above if gap > 0 else groups.below)
    longest = (1 - doubt + doubt * _PART_IN_DOUBT) * margin
    # A gap that cannot be closed is no mere noise. As it grows, direct estimates go back to where they were.
    excess_gap = np.interp(abs(gap), [mean(longest), 2 * mean(longest)], [0, 1])
    longest = longest * (1 - direct_weight * excess_gap)

    def moves(log_step: float) -> FloatArray:
        """In proportion to each squared margin, as least squares has it."""
        return np.asarray(np.minimum(np.exp(log_step) * margin**2, longest))

    def excess(log_step: float) -> float:
        return mean(moves(log_step)) - abs(gap)

    log_step = (
        scipy.optimize.brentq(excess, -100, 100)
        if excess(-100) < 0 < excess(100)
        else np.copysign(100, -excess(0))
    )
    value = np.clip(groups.value + np.sign(gap) * moves(log_step), groups.low, groups.high)
    return groups._replace(value=value), _gap_left(mean(value), whole.interval, study)


def _gap_left(mean: float, whole: Interval, study: Study) -> tuple[Diagnostic, ...]:
    """A note while the groups' mean lies within the whole's interval, and a warning beyond it."""
    ours, theirs = (
        words.percent(each) if study.outcome == "share" else words.rating(each, study.bounds)
        for each in (mean, float(whole.value))
    )
    if ours == theirs:
        return ()
    code = GroupCode.LABELS_BUNCH if study.design.from_target else GroupCode.OWN_RATES_DIFFER
    return (Diagnostic(code, {"mean": ours, "whole": theirs}, is_note=bool(whole.low <= mean <= whole.high)),)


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
