"""Today's threshold: dragged across the scores or a linked picture, and carried to Estimate."""

from typing import Any

import streamlit as st

from quantlab.analyses.thresholds.operating_point import OperatingPoint
from quantlab.simulation.classifier import tally_of_curve
from quantlab.ui import controls, frame, settings, show
from quantlab.ui.data import Data
from quantlab.ui.drag import threshold_control
from quantlab.ui.operating_point.recommendation import ThresholdArguments

_TAIL = 0.002
"""The share of a class that may lie beyond either end of the assumed scores on show."""


def applies(question: ThresholdArguments, point: OperatingPoint) -> bool:
    """Whether there are scores, real or assumed, to drag a threshold across. A table of matrices has none."""
    return question.rows is not None or point.threshold is None


def today(data: Data, question: ThresholdArguments, point: OperatingPoint) -> float | None:
    """Draw the control for the threshold in use. Only probabilities have a usual one, so it may be unknown."""
    if cuts := {settings.encode(cut): cut for cut in data.part.by_threshold or ()}:
        with st.sidebar:
            titles = {name: name for name in cuts}
            usual: Any = "0.5" if "0.5" in cuts else None
            return cuts.get(controls.choice("Today's threshold", "today", titles, usual, style="select"))
    if question.rows is None or point.threshold is None:
        _assumed(point)
        return None
    with st.container(key="stage"):
        dragged = threshold_control(
            question.rows,
            "today",
            0.5 if question.rows.has_probabilities else point.threshold,
            prevalence=point.prevalence,
            n=int(point.n),
            point=point,
            rule=data.rule_if_needed,
        )
    st.caption(f"Drag today's threshold in any of the pictures, or use the arrow keys.{_shaded(point)}")
    if dragged != point.threshold:
        label = show.text(f"Get a corrected share {data.at(dragged)} instead")
        frame.go("estimate", label, {"threshold": dragged})
    return dragged if question.rows.has_probabilities or settings.get("today") is not None else None


def _assumed(point: OperatingPoint) -> None:
    """The same pictures for a lone matrix, on the curve that is assumed to pass through it."""
    sweep = point.sweep.assign(shift=point.sweep["shift"].round(3) + 0.0).drop_duplicates("shift")
    best = round(float(point.sweep.loc[point.sweep["best"], "shift"].iloc[0]), 3)
    first, last = sweep.loc[(sweep["fpr"] < 1 - _TAIL) & (sweep["tpr"] > _TAIL), "shift"].agg(["min", "max"])
    shown = sweep[sweep["shift"].between(min(0, best, first), max(0, best, last))]
    with st.container(key="stage"):
        threshold_control(
            tally_of_curve(*shown[["shift", "tpr", "fpr"]].to_numpy().T),
            "my_shift",
            0.0,
            prevalence=point.prevalence,
            n=int(point.n),
            point=point,
            rule=lambda shift: f"assumed score > {shift:g}",
            axis_title="Assumed score",
        )
    st.caption(
        "Drag the threshold in any of the pictures. A matrix has no scores, so these are assumed, in "
        f"standard deviations from today's threshold. To set your own threshold, go by α and β.{_shaded(point)}"
    )


def _shaded(point: OperatingPoint) -> str:
    return f" In the grey parts, the labels do not show {point.floors}." if point.floors.given else ""
