"""The Start page: the problem on one screen, then a door to each job."""

import streamlit as st

from quantlab.simulation.classifier import Classifier
from quantlab.simulation.lessons import expected_tally
from quantlab.ui import controls
from quantlab.ui.drag import threshold_control
from quantlab.ui.frame import link, page

CLASSIFIERS = {
    "weak": Classifier(tpr=0.75, fpr=0.3),
    "good": Classifier(tpr=0.9, fpr=0.15),
    "excellent": Classifier(tpr=0.98, fpr=0.03),
}
DOORS = {
    "operating_point": (
        "Pick a threshold",
        "Bring a confusion matrix or scored rows. Leave with the threshold that counts best, and why.",
    ),
    "estimate": (
        "Report a corrected share",
        "Bring a few true labels and many verdicts. Leave with an interval, overall or by month or product.",
    ),
    "compare_systems": (
        "Compare systems",
        "Bring evaluation logs and a few labels. Leave with a ranking that allows for the judge's errors.",
    ),
    "rollup": (
        "Count companies",
        "Bring scored paragraphs. Leave with the share of companies that have any positive one.",
    ),
    "learn": (
        "Learn it, or teach it",
        "Eight short lessons. Each starts with a guess, and has a link for a class.",
    ),
}

with page("start", title="Your classifier flagged this many. How many are really there?"):
    stage = st.container(key="stage")
    picture = stage.container(gap="xsmall")
    with stage.container(horizontal=True, key="sliders"):
        prevalence = controls.share(controls.PREVALENCE, "prevalence", 0.2, low=0.001, high=0.999)
        n = controls.size(controls.SIZE, "n", 1000, low=10, high=10**6)
        titles = {name: name.capitalize() for name in CLASSIFIERS}
        quality = controls.choice(
            "Simulated classifier", "classifier", titles, "good", style="buttons", width="stretch"
        )
    with picture:
        threshold_control(expected_tally(CLASSIFIERS[quality]), "cut", 0.5, prevalence=prevalence, n=n)
    st.markdown(
        "**Try it:** drag the threshold until the errors cancel. Then change the true share, and the "
        "bias is back. More rows only shrink the noise."
    )

    columns = st.columns(len(DOORS), border=True)
    for column, (name, (job, outcome)) in zip(columns, DOORS.items(), strict=True):
        with column:
            link(name, f"**{job}** →")
            st.markdown(outcome)
