"""The parts of the Over time page."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
import streamlit as st

from quantlab import words
from quantlab.analyses.groups import group_table
from quantlab.analyses.time import monitor
from quantlab.analyses.time.series import dated_rows, raw_table, series_of
from quantlab.analyses.time.trend import FEWEST_PERIODS, Trend, trend_of
from quantlab.arrays import generator
from quantlab.counts.parts import Part
from quantlab.plots import group_figures, style, time_figures
from quantlab.results.value_types import shown
from quantlab.simulation.experiments.reference import correlation, matched
from quantlab.ui import controls, fields, show
from quantlab.ui.cache import remembered
from quantlab.ui.data import Data
from quantlab.ui.data_entry import cards, questions
from quantlab.ui.design_questions import ask_drift, design_panel, say_allowances
from quantlab.ui.estimate.change_view import show_difference
from quantlab.ui.estimate.groups_view import error_rates_by_group
from quantlab.ui.reference_upload import reference_series
from quantlab.ui.workspace import SIDES

_MOST_CORRECTED = 400
"""With more periods, the picture has the curve and no dot for each."""
_SHARES = ("raw", "value", "low", "high", "so_far", "so_far_low", "so_far_high")
_NO_MARK = "none"


def has_periods(part: Part) -> bool:
    return getattr(part.named_target, "periods", None) is not None


def ask_for_periods(data: Data) -> None:
    """Wait for the column with the dates, and offer longer periods."""
    rows, upload, reading = data.part.named_target, data.table_of("target"), data.reading("target")
    if getattr(rows, "groups", None) is None:
        questions.for_a_column(data, "target", "group", "Which column holds the dates?")
    periods = dated_rows(rows).periods
    data.strip.say("Periods", words.rows(len(periods.steps), periods.unit))  # type: ignore[union-attr]
    if (own := data.own) and upload and reading and "period" in reading.choices:
        titles = {
            name: "As in the file" if name == "day" else f"By {name}" for name in reading.choices["period"]
        }
        tables = [data.table_of(side) for side in SIDES if "period" in data.read_as(side)]

        def keep(period: str) -> None:
            for table in filter(None, tables):
                cards.change(own, table, {"period": period})

        with st.sidebar:
            fields.choice("Periods", "period", titles, reading.answers["period"], keep, style="select")


def uncorrected(data: Data) -> None:
    """The raw series, for rows that have no labels yet."""
    table = raw_table(dated_rows(data.part.named_target))
    show.answer(
        "**Uncorrected:** this is the share that the classifier flagged. With no labels it has no interval."
    )
    _picture(st.container(), data, table, None, {})


def corrected(data: Data) -> str:
    """The answer, the picture and the tables. Returns their Python."""
    inputs = design_panel(data)
    inputs = replace(inputs, target=dated_rows(data.part.named_target))
    with st.sidebar:
        drifting = {"drift": ask_drift()}

    def work() -> tuple[Trend | None, pd.DataFrame, pd.DataFrame | None]:
        series = series_of(inputs.validation, inputs.target, **inputs.options, **drifting)
        size = len(series.order)
        each = group_table("auto", series.study, generator(None)) if 1 < size <= _MOST_CORRECTED else None
        return trend_of(series) if size >= FEWEST_PERIODS else None, monitor.monitor_table(series), each

    result, watched, each = remembered(("time", inputs.key, *drifting.values()), work, "Following the share")
    about = vars(result) if result else watched.attrs
    alarm = show.text(monitor.headline(watched))
    show.answer(_headline(result) if result else alarm)
    if result:
        show.remark(
            f":material/{'check' if watched.attrs['status'] == 'no change' else 'notifications_active'}: {alarm}"
        )
    show.warnings(about["warnings"], about["notes"])
    say_allowances(data, inputs.study, about["drift"])

    place, marks = st.container(), time_figures.alarm_marks(watched)
    code = inputs.loading + ("\ntarget = part.named_target" if data.part.entities else "")
    if result:
        code += f"\nresult = {inputs.call('trend', **drifting)}\nprint(result)"
        if (period := _marked(result)) is not None:
            marks["Marked"] = period, style.GUIDE
            code += f"\nprint(result.around({period!r}))"
    _picture(place, data, result.curve if result else watched, each, marks)
    error_rates_by_group(inputs)
    show.basis(about["method"], about["assumption"])
    with show.folded("Tables"):
        for title, table in (
            ("Smooth curve", result.curve if result else None),
            ("Alarms", watched),
            ("Each period", each),
        ):
            if table is not None:
                shares = _SHARES if table.attrs["bounds"] is None else ()
                show.table(group_figures.in_time_order(table, table.attrs["periods"]), title, shares=shares)
    return f"{code}\nprint({inputs.call('monitor', **drifting)})"


def _headline(result: Trend) -> str:
    what, span = "share" if result.bounds is None else "mean rating", show.text(result.span)
    value, low, high, raw = (
        shown(result, each) for each in (result.value, result.low, result.high, result.raw)
    )
    if np.isnan(result.value):
        return f"**The trend cannot be estimated** from this. The raw {what} changed by {raw} {span}."
    return (
        f"The true {what} **{result.direction}** {span}: **{value}** along a straight line "
        f"({words.level(result.confidence_level)} interval {low} to {high}). The raw one changed by {raw}."
    )


def _marked(result: Trend) -> str | None:
    """The period that the user marks, with the difference before and after it."""
    titles = dict(list(result.curve.attrs["periods"].titles.items())[1:])
    label = "Mark a date, to compare before and after"
    period = controls.choice(
        label, "my_mark", {_NO_MARK: "No date", **titles}, _NO_MARK, style="select", width=320
    )
    if period == _NO_MARK:
        return None
    show_difference(result.around(period), f"the periods from {titles[period]} on", "those before")
    st.caption(
        "That interval holds for a date that you knew beforehand, and not for one picked from the picture."
    )
    return period


def _picture(
    place: Any, data: Data, table: pd.DataFrame, each: pd.DataFrame | None, marks: dict[str, Any]
) -> None:
    with st.expander("Lay a reference series over it"):
        reference = reference_series(data)
    values = None if reference is None else matched(reference, pd.Index(table["group"]))[0]
    with place:
        caption = "The band holds each period's true value about as often as the confidence level says."
        drawn = time_figures.series(table, each, marks, values)
        show.figure(drawn, "Over time", caption=caption if "value" in table else "")
        if values is not None:
            series = {"raw share": table["raw"]} | ({} if each is None else {"corrected one": each["value"]})
            found = {
                name: correlation(column.to_numpy(), values).get("correlation")
                for name, column in series.items()
            }
            said = " and ".join(f"{r:.2f} with the {name}" for name, r in found.items() if r is not None)
            show.remark(
                f"The reference has a correlation of {said}." if said else "There is no correlation to give."
            )
