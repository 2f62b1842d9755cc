"""The paper's experiments, on any labelled data."""

from typing import Any

import streamlit as st

from quantlab.methods.registry import COMPARED, METHODS
from quantlab.simulation.experiments.compare import PAPER_REPLICATES
from quantlab.simulation.experiments.scoring import verdict
from quantlab.ui import controls, show
from quantlab.ui.compare_methods import experiments
from quantlab.ui.compare_methods.labelled_data import labelled_inputs
from quantlab.ui.frame import page
from quantlab.ui.reference_upload import reference_series

RIVALS = {name: METHODS[name].title for name in COMPARED if name != "auto"}
USUAL = ["count", "error-adjusted", "error-adjusted-extended", "adjusted-count", "scaled-probability-average"]

with page("compare_methods"):
    inputs = labelled_inputs()
    answer = st.container()
    with st.sidebar:
        chosen = controls.choices("Methods to set against the default", "methods", RIVALS, USUAL)
        replicates = controls.size("Bootstrap replicates", "replicates", PAPER_REPLICATES, low=100, high=2000)
    names = {key: view.name for key, view in experiments.VIEWS.items()}
    view = experiments.VIEWS[controls.choice("Experiment", "experiment", names, "threshold", style="buttons")]
    reference = reference_series(inputs.data) if view.experiment == "correlation" else None
    options: dict[str, Any] = {
        "experiment": view.experiment,
        "methods": [name for name in METHODS if name in ("auto", *chosen, *view.needs)],
        "replicates": replicates,
    }
    table = experiments.compared(inputs, reference=reference, **options)

    best, why = verdict(table)
    with answer:
        show.answer(show.text(best))
        show.remark(show.text(why))
    show.warnings(table.attrs["warnings"])
    experiments.figures(table, view)
    experiments.gaps(table)
    show.method("Figure numbers are those of Daughton and Paul's paper on estimating class proportions.")
    experiments.tables(table)
    by_period = None if reference is None else reference.dropna().to_dict()
    show.python(inputs.code("compare_methods", reference=by_period, **options))
    show.report("Compare methods")
