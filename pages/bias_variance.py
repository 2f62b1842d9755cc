"""The raw count's bias, variance and MSE over α, β and p, and whether correcting is worth it."""

import streamlit as st

from quantlab.ui import controls, show
from quantlab.ui.bias_variance import case as sliders
from quantlab.ui.bias_variance import correcting_view, surface
from quantlab.ui.frame import page

VIEWS = {
    "bias": "Bias",
    "variance": "Variance",
    "mse": "MSE",
    "both": "Side by side",
    "n": "More rows",
    "correcting": "Is correcting worth it?",
}
PICTURE_KEYS = ("view", "axes", "x", "y", "log", "show", "simulate", "across", "up", "blend")

with page("bias_variance"):
    start = sliders.from_data() if sliders.wants_data() else sliders.from_example()
    stage = st.container(key="stage")
    answer = stage.container(gap="xsmall")
    with stage:
        view = controls.choice(
            "Picture", "view", VIEWS, "bias", style="buttons", label_visibility="collapsed"
        )
    picture = stage.container(gap="xsmall")
    with stage.container(horizontal=True, key="sliders"):
        case = sliders.ask(start)
    if view == "correcting":
        with stage.container(horizontal=True, key="sliders_of_labels"):
            case = sliders.ask_labels(case)
    notes = st.container()
    options = st.container(horizontal=True, vertical_alignment="bottom")

    parts = correcting_view if view == "correcting" else surface
    with answer:
        parts.sentences(case)
        sliders.say_if_moved(start, case)
    if case.tpr < case.fpr:
        show.warnings(
            ["This classifier is worse than chance (α < β): it flags negatives more often than positives."]
        )
    if view == "correcting":
        with picture:
            correcting_view.picture(case, notes)
    elif view == "n":
        with picture:
            surface.against_n(case)
    else:
        with options:
            planes = surface.ask_axes(case)
        with picture:
            surface.heatmaps(case, planes, view)
        surface.caption(planes, view)
    with options:
        surface.presets()
        if start is sliders.EXAMPLE:
            sliders.data_button()
        controls.preset("Reset", dict.fromkeys(sliders.KEYS + PICTURE_KEYS))
    parts.formulas(case)
    show.report("Bias and variance")
