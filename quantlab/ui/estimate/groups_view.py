"""The Estimate page's views of groups and of differences."""

from typing import Any

import pandas as pd
import streamlit as st

from quantlab import words
from quantlab.analyses.differences import difference
from quantlab.analyses.groups import group_table
from quantlab.analyses.spread import error_rates
from quantlab.arrays import generator
from quantlab.counts import Tally
from quantlab.gathering import gather
from quantlab.plots import group_figures as plots
from quantlab.study import REPLICATES, beyond_plain
from quantlab.ui import controls, fields, settings, show
from quantlab.ui.cache import remembered
from quantlab.ui.data_entry import cards
from quantlab.ui.design_questions import Inputs, say_drift
from quantlab.ui.estimate.change_view import show_difference
from quantlab.ui.estimate.view import EstimateSettings, EstimateView

MANY_GROUPS, FEWER_REPLICATES = 1000, 400
_OVER_GROUPS = (
    "About {level} of the groups have their true value inside their interval. One that is picked out for being high or "
    "low is less likely to."
)


def group_view(question: EstimateSettings) -> str:
    """Each group's share, two groups compared, and the error rates. Returns the Python for it."""
    inputs, method, replicates = question.inputs, question.method, question.replicates
    target, truth = inputs.target, inputs.truth
    assert isinstance(target, Tally) and target.groups is not None
    replicates = replicates or (FEWER_REPLICATES if len(target.groups) > MANY_GROUPS else None)

    def work() -> pd.DataFrame:
        options: dict[str, Any] = (
            inputs.options | {"replicates": replicates or REPLICATES} | question.drifting
        )
        return group_table(
            method, gather(inputs.validation, target, by_group=True, **options), generator(None)
        )

    table = remembered((inputs.key, method, replicates, question.drift), work, "Estimating each group")
    about = table.attrs
    show.warnings(about["warnings"], about["notes"])
    say_drift(inputs.data, "in each group", about["drift"])
    rated = about["bounds"] is not None
    periods = about["periods"]
    if truth is not None and not rated:
        at = truth.group_positions(pd.Index(table["group"])) if periods else slice(None)
        table = table.assign(truth=truth.matrix(by="group").prevalence[at])
    show.figure(
        plots.shares(table),
        "Mean rating by group" if rated else "Share by group",
        caption=_OVER_GROUPS.format(level=words.level(inputs.confidence_level)),
    )
    show.basis(about["method"], about["assumption"], "Method for groups")
    show.table(
        plots.in_time_order(table, periods) if periods else table,
        "Groups",
        shares=() if rated else ("raw", "value", "low", "high", "truth"),
        height=min(250, 38 + 35 * len(table)),
    )
    how = {"method": method} | ({"replicates": replicates} if replicates else {}) | question.drifting
    code = inputs.code("estimate_groups", **how)
    if len(table) > 1:
        titles = periods.titles if periods else {name: name for name in map(str, table["group"])}
        code += _two_groups(inputs, titles, how)
    error_rates_by_group(inputs)
    return code


def offer_column(inputs: Inputs) -> None:
    """Where the user's rows have no groups yet, a list of the columns that could name them."""
    own, upload = inputs.data.own, inputs.data.table_of("target")
    if own is None or upload is None or not isinstance(inputs.target, Tally) or _has_groups(inputs):
        return

    def pick(column: str) -> None:
        cards.change(own, upload, {"group": column})
        settings.put("view", "groups")

    if spare := {column: column for column in inputs.data.columns(upload)}:
        label = "For a share by month, product or query, pick its column"
        fields.choice(label, "group_column", spare, None, pick, style="select", width=400)


def _two_groups(inputs: Inputs, titles: dict[str, str], how: dict[str, Any]) -> str:
    """`how` is the table's method, replicates and drift, so that the two cannot disagree."""
    st.markdown("#### Compare two groups", anchors=False)
    names = list(titles)
    with st.container(horizontal=True):
        first, second = (
            controls.choice(label, key, titles, names[at], style="select")
            for label, key, at in (("This group", "first", -1), ("Against", "second", -2))
        )
    if first == second:
        st.info("Pick two different groups.")
        return ""
    options: dict[str, Any] = how | {"groups": (first, second)}
    result = remembered(
        (inputs.key, *options.items()),
        lambda: difference(inputs.validation, inputs.target, **inputs.options, **options),
        "Comparing the two",
    )
    show_difference(result, titles[first], titles[second])
    return f"\nprint({inputs.call('difference', **options)})"


def error_rates_by_group(inputs: Inputs) -> None:
    """Their test and intervals hold for plain rows that were drawn with equal chances."""
    validation, study = inputs.validation, inputs.study
    if not isinstance(validation, Tally) or validation.groups is None:
        return
    if study.design.reweights or beyond_plain(study.validation):
        return
    cut = 0.5 if inputs.threshold is None else inputs.threshold
    rates = remembered(
        (validation, cut, inputs.confidence_level),
        lambda: error_rates(validation, cut, inputs.confidence_level),
    )
    show.figure(
        plots.error_rates(rates, validation.periods),
        "Error rates by group",
        caption=f"{rates} The lines are the rates of all groups together.",
    )
    show.download(rates.table, "Error rates by group")


def _has_groups(inputs: Inputs) -> bool:
    return getattr(inputs.target, "groups", None) is not None and inputs.study.outcome != "classes"


VIEWS = [EstimateView(key="groups", title="By group", order=20, draw=group_view, applies=_has_groups)]
