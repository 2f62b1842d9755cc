"""What Compare methods works on: data whose target has labels."""

from dataclasses import replace
from functools import lru_cache

import streamlit as st

from quantlab.arrays import generator
from quantlab.counts import Tally
from quantlab.loading import File, Loaded, load
from quantlab.simulation.experiments.equal_groups import EqualGroups
from quantlab.ui import controls, show
from quantlab.ui.data import Data
from quantlab.ui.design_questions import Inputs, design_panel
from quantlab.ui.panel import data_panel, example_data


def labelled_inputs() -> Inputs:
    """The sidebar's data, with the target's labels left in."""
    simulate = controls.toggle("Simulate a classifier", "simulate")
    data = _simulated() if simulate else data_panel(suits=lambda part: part.truth is not None)
    rows = data.part.truth or data.part.target
    if not isinstance(rows, Tally):
        raise show.Waiting(
            "Methods are scored against the true labels of the rows being counted, and two counts have "
            "none. Press Change to upload labelled rows or pick an example, or simulate a classifier."
        )
    inputs = design_panel(data)
    code = data.code.replace("part.target", "part.truth") if data.part.truth else data.code
    return replace(inputs, target=rows, data=replace(data, code=code))


def _simulated() -> Data:
    usual = EqualGroups()
    with st.sidebar:
        groups = EqualGroups(
            tpr=controls.share(f"{controls.TPR} at threshold 0.5", "tpr", usual.tpr, low=0.01, high=0.999),
            fpr=controls.share(controls.FPR, "fpr", usual.fpr, low=0.001, high=0.99),
            prevalence=controls.share(
                controls.PREVALENCE, "prevalence", usual.prevalence, low=0.01, high=0.99
            ),
            correlation=controls.slider(
                "How much the groups' true shares differ (ρ)",
                "correlation",
                usual.correlation,
                0.0,
                0.6,
                0.02,
                help="The correlation between two labels in a group. At 0, every group resembles the labelled rows.",
            ),
            drift=controls.slider(
                "How much the classifier's errors differ by group",
                "drift",
                usual.drift,
                0.0,
                1.0,
                0.1,
                help="The spread of a shift in each group's scores, in standard deviations.",
            ),
            labels=controls.size("Labelled rows", "labels", usual.labels, low=50, high=20_000),
            groups=controls.size("Groups", "groups", usual.groups, low=10, high=200),
            rows=controls.size("Rows in each group (n)", "size", usual.rows, low=10, high=1000),
        )
        file = _drawn(groups).files[0].file
        show.offer_file("These rows as a file", file.source, file.name)
    data = example_data(
        "simulated", "simulated rows, set in the sidebar", "the positive class", _drawn(groups)
    )
    return replace(data, design={"sampling": "random"})


@lru_cache(maxsize=4)
def _drawn(groups: EqualGroups) -> Loaded:
    return load(File(groups.draw(generator(None)).to_csv(index=False).encode(), name="simulated.csv"))
