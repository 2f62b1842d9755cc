"""`trend`: the change over the whole span, and a smooth curve."""

from collections.abc import Hashable
from dataclasses import dataclass, field, fields
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from quantlab import words
from quantlab.analyses.time.curve import curve_table
from quantlab.analyses.time.series import Series, series_of
from quantlab.arrays import FloatArray
from quantlab.counts.names import positions
from quantlab.designs import Sampling
from quantlab.diagnostics import Diagnostic, found, notes, sentences
from quantlab.diagnostics.period_warnings import PeriodCode
from quantlab.engine.equations import DRIFT_BETWEEN_TWO
from quantlab.errors import InputError
from quantlab.intervals import Interval
from quantlab.results.joint import Fit, Limits
from quantlab.results.value_types import Difference, closing_lines, shown
from quantlab.study import Target, Validation

METHOD = "over-time"
FEWEST_PERIODS = 3
LABELS_IN_A_BLOCK = 10


@dataclass(frozen=True, kw_only=True)
class Trend(Difference):
    """How far the least squares line through the periods' true shares rises, from the first period to the last."""

    curve: pd.DataFrame = field(repr=False, compare=False)
    """A smooth table by period."""
    _series: Series = field(repr=False, compare=False)

    def around(self, period: Hashable) -> Difference:
        """The mean share from this period on, less the mean before it."""
        series = self._series
        (at,) = positions(series.study.groups[series.order], pd.Index([period], dtype=object))
        if at < 1:
            raise InputError(f"{str(period)!r} is not one of the periods after the first.")
        after = np.arange(len(series.order)) >= at
        return contrast(series, np.where(after, 1 / after.sum(), -1 / at))

    @property
    def span(self) -> str:
        """Such as "from Jan 2024 to Dec 2025"."""
        first, *_, last = self._series.periods.titles.values()
        return f"from {first} to {last}"

    @property
    def direction(self) -> str:
        """What the interval allows one to say."""
        return "rose" if self.low > 0 else "fell" if self.high < 0 else "neither clearly rose nor fell"

    def __str__(self) -> str:
        value, low, high, raw = (shown(self, each) for each in (self.value, self.low, self.high, self.raw))
        change = (
            f"{value} ({words.level(self.confidence_level)} interval {low} to {high}), so it {self.direction}"
        )
        answer = f"Change {self.span}: {'no estimate' if np.isnan(self.value) else change}"
        return "\n".join([answer, f"Raw change: {raw}", *closing_lines(self)])


def trend(
    validation: Validation,
    target: Target | None = None,
    *,
    sampling: Sampling,
    threshold: float | None = None,
    bands: ArrayLike | None = None,
    confidence_level: float = 0.95,
    drift: float | None = None,
) -> Trend:
    """How the true share, or mean rating, changed over time.

    Parameters
    ----------
    validation
        The labelled rows, or a confusion matrix. Give the rows their dates as `group`, so that the classifier's
        errors may change over time.
    target
        A tally whose groups are dates or periods. Left out, it is the validation's own rows.
    sampling, threshold, bands, confidence_level
        As in `estimate`.
    drift
        How far the error rates may stray from those measured, in stretches of time that have no labels.

    Returns
    -------
    Trend
        `.value`, `.low` and `.high` are the straight line's change from the first period to the last, with every
        period counting alike. `.curve` is a smooth table of group, raw, value, low and high. `.around(period)`
        gives the difference between the periods from that one on and those before it.

    Examples
    --------
    >>> from quantlab import tally
    >>> months = ["2025-01-01"] * 100 + ["2025-02-01"] * 100 + ["2025-03-01"] * 100
    >>> truth = [at % 10 <= at // 100 for at in range(300)]
    >>> round(trend(tally(flagged=truth, label=truth, group=months), sampling="random").value, 3)
    0.2
    """
    options: dict[str, Any] = {"threshold": threshold, "bands": bands, "confidence_level": confidence_level}
    return trend_of(series_of(validation, target, sampling=sampling, drift=drift, **options))


def trend_of(series: Series) -> Trend:
    steps = np.array(series.periods.steps, dtype=np.float64)
    if len(steps) < FEWEST_PERIODS:
        raise InputError(
            f"A trend needs at least {FEWEST_PERIODS} periods, and the rows have {len(steps)}. To compare two, use "
            "difference."
        )
    centred = steps - steps.mean()
    change = contrast(series, steps[-1] * centred / (centred @ centred))
    curve = curve_table(series, drift_allowed(series), change)
    return Trend(
        **{each.name: getattr(change, each.name) for each in fields(change)}, curve=curve, _series=series
    )


def drift_allowed(series: Series) -> float:
    """In periods that have no labels. With no dated labels at all, the early and the late ones each have their own."""
    if series.study.drift is not None:
        return series.study.drift
    return DRIFT_BETWEEN_TWO if series.labels.any() else round(DRIFT_BETWEEN_TWO / np.sqrt(2), 1)


def contrast(series: Series, weights: FloatArray) -> Difference:
    """Σ weight × share over the periods, for weights that sum to 0."""
    study, gap, drift = series.study, series.in_long_gap, drift_allowed(series)
    weights, terms = weights.round(12), []
    said = series.doubts + about_gaps(series, drift)
    for part in (~gap, gap):
        signs = [sign for sign in (1, -1) if (part & (sign * weights > 0)).any()]
        if not signs:
            continue
        group = np.select([part & (sign * weights > 0) for sign in signs], list(range(len(signs))), -1)
        if part is gap:
            fit = series.carried_fit(group, abs(weights), drift)
        else:
            fit = series.own_fit(group, abs(weights), series.blocks(LABELS_IN_A_BLOCK))
        terms += _terms(fit, [weights[group == at].sum() for at in range(len(signs))])
        said += tuple(each for each in fit.diagnostics if each.prevents_estimate)
    span = study.bounds[1] - study.bounds[0]
    value = np.nan if series.doubts else sum(float(each.interval.value) for each in terms)
    below, above = np.linalg.norm([[each.interval.below, each.interval.above] for each in terms], axis=0)
    most = span * weights[weights > 0].sum()
    said += found(
        np.isnan(value) and not any(each.prevents_estimate for each in said), PeriodCode.TOO_FEW_LABELS
    )
    said += study.diagnostics
    return Difference(
        value=value,
        low=float(np.fmax(value - below, -most)),
        high=float(np.fmin(value + above, most)),
        raw=float(weights @ series.raw),
        method=METHOD,
        warnings=sentences(said),
        assumption=assumption_of(series),
        sampling=study.sampling,
        confidence_level=study.confidence_level,
        standard_error=float(np.linalg.norm([each.standard_error for each in terms])),
        bounds=study.validation.bounds,
        notes=notes(said),
        drift=drift * bool(gap.any()),
        diagnostics=said,
    )


def _terms(fit: Fit, factors: list[float]) -> list[Limits]:
    """Σ factor × value, as terms. Two values enter by their difference as far as they can, in which much cancels."""
    shared = min(map(abs, factors)) if len(factors) == 2 else 0.0
    rest = [(fit.joint.limits.at(at), each - np.sign(each) * shared) for at, each in enumerate(factors)]
    parts = [(fit.joint.difference(0, 1), shared), *rest] if shared else rest
    return [_times(limits, factor) for limits, factor in parts if abs(factor) > 1e-9]


def _times(limits: Limits, factor: float) -> Limits:
    value, *ends = factor * np.array(limits.interval, dtype=np.float64)
    return Limits(Interval(value, min(ends), max(ends)), abs(factor) * limits.standard_error)


def about_gaps(series: Series, drift: float) -> tuple[Diagnostic, ...]:
    gap = series.in_long_gap
    if not (gap.any() and drift):
        return ()
    if gap.all():
        return (Diagnostic(PeriodCode.NO_DATED_LABELS, {"drift": f"{drift:.2g}"}),)
    titles = np.array(list(series.periods.titles.values()))
    details = {"periods": words.listed(titles[gap], most=3), "drift": f"{drift:.2g}"}
    return (Diagnostic(PeriodCode.LONG_GAP, details, is_note=gap.mean() < 0.05),)


def assumption_of(series: Series) -> str:
    if not series.labels.any():
        return "The classifier's error rates stay near those of the labelled rows."
    if series.study.design.from_target:
        return f"{series.study.design.assumption} That holds within each period."
    return "In each period, the classifier errs on the target as it does on that period's labelled rows."
