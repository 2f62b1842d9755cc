"""`monitor`: a row for each period, with limits and alarms that hold however often they are looked at."""

from dataclasses import replace
from typing import Any, Literal

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from quantlab import words
from quantlab.analyses.time.alarms import Alarms
from quantlab.analyses.time.series import Series, series_of, with_one_judge
from quantlab.analyses.time.trend import METHOD, assumption_of, drift_allowed
from quantlab.designs import Sampling
from quantlab.diagnostics import Diagnostic
from quantlab.diagnostics.period_warnings import PeriodCode
from quantlab.engine.sequential import level_spent
from quantlab.intervals import Interval, z_value
from quantlab.results.joint import Fit, Limits
from quantlab.results.result_tables import fitted_columns, label_counts, result_table, warned
from quantlab.study import DRIFT, Target, Validation

Status = Literal["no change", "change", "cannot tell"]


def monitor(
    validation: Validation,
    target: Target | None = None,
    *,
    sampling: Sampling,
    threshold: float | None = None,
    bands: ArrayLike | None = None,
    confidence_level: float = 0.95,
    drift: float | None = None,
) -> pd.DataFrame:
    """Period by period, whether the true share has changed, and whether the classifier's errors have.

    A row depends on no later period. The limits and the alarms hold over all the looks together, so the table may
    be made afresh every day. An alarm stays on; to watch for the next change, leave out the periods before it.

    Parameters
    ----------
    validation, target, sampling, threshold, bands, confidence_level, drift
        As in `trend`.

    Returns
    -------
    pandas.DataFrame
        A row for each period. Its own share is in raw, value, low and high. `changed` says that the true share has
        changed since the first period, `drifted` that the error rates have, and `moved` that the raw share has.
        Where only the last is on, `labels_needed` is how many more labels would tell why. With labels that were
        drawn from the rows, so_far, so_far_low and so_far_high are the running mean. `.attrs["status"]` is
        `"no change"`, `"change"` or `"cannot tell"`.

    Examples
    --------
    >>> from quantlab import tally
    >>> days = [f"2025-01-0{1 + at // 200}" for at in range(800)]
    >>> truth = [at % 10 < (1 if at < 600 else 5) for at in range(800)]
    >>> monitor(tally(flagged=truth, label=truth, group=days), sampling="random")["changed"].tolist()
    [False, False, False, True]
    """
    options: dict[str, Any] = {"threshold": threshold, "bands": bands, "confidence_level": confidence_level}
    return warned(monitor_table(series_of(validation, target, sampling=sampling, drift=drift, **options)))


def monitor_table(series: Series) -> pd.DataFrame:
    """`monitor`, with the warnings in `.attrs` only."""
    # Several judges would share one fit over all the periods, and so let a later period alter an earlier row.
    series = replace(series, study=series.study.changed(with_one_judge))
    study, trusted = series.study, not series.doubts
    drift = DRIFT if study.drift is None else study.drift
    alarms, limits = (
        Alarms(series, drift),
        _own_shares(series, drift_allowed(series) if series.labels.any() else drift),
    )
    titles, said = np.array(list(series.periods.titles.values())), series.doubts
    if trusted and (missing := np.isnan(limits.interval.value)).any():
        said += (
            Diagnostic(
                PeriodCode.NO_VALUE,
                {"periods": words.listed(titles[missing], most=3)},
                is_note=not missing.all(),
            ),
        )
    if drift and not series.labels.any():
        said += (Diagnostic(PeriodCode.NO_DATED_LABELS, {"drift": f"{drift:.2g}"}),)
    fit = Fit(limits, METHOD, assumption_of(series), said, drift * (not series.labels.any()))
    fit = fit.withheld(not trusted, study.bounds)

    columns = {"group": study.groups[series.order], "raw": series.raw}
    columns |= fitted_columns(fit)
    error = columns.pop("standard_error")
    changed, drifted, moved = alarms.changed & trusted, alarms.drifted & trusted, alarms.moved
    unexplained = moved & ~changed & ~drifted
    columns |= {"changed": changed, "drifted": drifted, "moved": moved}
    columns["labels_needed"] = np.where(unexplained, alarms.labels_needed, np.nan)
    if study.design.from_target and series.labels.any() and trusted:
        columns |= dict(zip(("so_far", "so_far_low", "so_far_high"), alarms.so_far(), strict=True))
    frame = pd.DataFrame(columns | {"standard_error": error, "labels": label_counts(study)[series.order]})
    status: Status = (
        "change" if changed[-1] else "cannot tell" if unexplained[-1] or not trusted else "no change"
    )
    return result_table(frame, kind="monitor", fit=fit, study=study, status=status)


def _own_shares(series: Series, drift: float) -> Limits:
    """Each period from its own labels, or without enough from the error rates of earlier ones.

    The periods are fitted in runs that double in length, each at the level of its last look. The standard
    error is read from the limits, since the usual one counts the units of the whole run.
    """
    size, study = len(series.order), series.study
    found, period = np.tile([[np.nan], *np.reshape(study.bounds, (2, 1)), [np.nan]], size), np.arange(size)
    for power in range(int(size - 1).bit_length() + 1):
        start, end = 2**power // 2, 2**power
        level = 1 - float(level_spent(end, study.confidence_level))
        at_level, inside = replace(study, confidence_level=level), (start <= period) & (period < end)
        by_verdict = replace(at_level, threshold=study.cut if study.has_cut else None)
        if (own := inside & (series.labels > 1)).any():
            fit = replace(series, study=at_level).own_fit(
                np.where(own, own.cumsum() - 1, -1), 1.0 * own, period
            )
            found[:, own] = *fit.interval, fit.interval.width / (2 * z_value(level))
        if (rest := inside & np.isnan(found[0])).any():
            fit = replace(series, study=by_verdict).carried_fit(
                np.where(rest, rest.cumsum() - 1, -1), 1.0 * rest, drift, start
            )
            found[:, rest] = *fit.interval, fit.interval.width / (2 * z_value(level))
    return Limits(Interval(*found[:3]), np.where(np.isnan(found[0]), np.nan, found[3]))


def headline(table: pd.DataFrame) -> str:
    """Where things stand after the last period, in plain text."""
    titles, last = list(table.attrs["periods"].titles.values()), table.iloc[-1]
    what = "share" if table.attrs["bounds"] is None else "mean rating"

    def since(alarm: str) -> str:
        return f"(first seen: {titles[table[alarm].argmax()]})"

    errors = f" The classifier's errors have changed {since('drifted')}." if last["drifted"] else ""
    if last["changed"]:
        return f"The true {what} has changed {since('changed')}.{errors}"
    if table.attrs["status"] == "no change":
        return f"Up to {titles[-1]}, the labels show no change in the true {what}.{errors}"
    if np.isnan(last["labels_needed"]):
        return f"Whether the true {what} has changed cannot be told from these labels."
    return (
        f"The raw {what} has moved {since('moved')}, and the labels cannot yet tell whether the truth or the "
        f"classifier has changed. About {words.rows(last['labels_needed'], 'more label')} with dates would tell."
    )
