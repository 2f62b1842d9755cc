"""Rows of which nothing is known widen the interval: labels that were unsure, and rows that were left out."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial

import numpy as np

from quantlab.arrays import Numbers
from quantlab.counts import UNSURE, Tally
from quantlab.intervals import Interval
from quantlab.results.joint import Fit, Widened
from quantlab.study import Study


def allowing_for_unknowns(fit_of: Callable[[Study], Fit], study: Study, *, of_metrics: bool = False) -> Fit:
    """The value from the rows that are known, with limits that hold whatever the others are."""
    fit = fit_of(study)
    left_out = sum(study.target.left_out.values()) * (not of_metrics)
    others = [fit_of(each).interval for each in _completions(study, of_metrics)]
    if not (others or left_out):
        return fit
    value, low, high = fit.interval
    if others:
        low, high = (
            np.min([each.low for each in others], axis=0),
            np.max([each.high for each in others], axis=0),
        )
    unknown = left_out / (left_out + study.target.total)
    low, high = (end + unknown * (bound - end) for end, bound in zip((low, high), study.bounds, strict=True))
    missing = np.isnan(value)
    low, high = np.where(missing, study.bounds[0], low), np.where(missing, study.bounds[1], high)
    interval = Interval(value, np.fmin(low, value), np.fmax(high, value))
    return replace(fit, joint=Widened(fit.joint, interval, 1 - unknown))


def _completions(study: Study, of_metrics: bool) -> Iterator[Study]:
    """The study with all its unsure labels taken as each class in turn, or as each end of the scale.

    A classifier's metrics are also at their best and worst where those labels agree with it, and where they do not.
    """
    if not (study.validation.label == UNSURE).any():
        return
    for value in study.bounds if study.outcome == "rating" else range(len(study.classes)):
        yield study.changed(partial(_completed, label=value))
    for step in (0, 1) if of_metrics else ():
        yield study.changed(partial(_completed_by_verdict, study=study, step=step))


def _completed_by_verdict(rows: Tally, study: Study, step: int) -> Tally:
    """With each unsure label taken as the row's verdict, or as the class that many steps after it."""
    verdict = rows.level if study.outcome == "classes" else rows.is_flagged(study.cut)
    return _completed(rows, (verdict + step) % len(study.classes))


def _completed(rows: Tally, label: Numbers) -> Tally:
    unsure = rows.label == UNSURE
    if not unsure.any():
        return rows
    given = {"label": label} if rows.bounds is None else {"label": 0, "rating": label}
    keys = {
        key: np.where(unsure, value, rows.keys[key]).astype(rows.keys[key].dtype)
        for key, value in given.items()
    }
    # Cell for cell, so no group loses its place.
    return replace(rows, keys={**rows.keys, **keys}, all_classes=None)
