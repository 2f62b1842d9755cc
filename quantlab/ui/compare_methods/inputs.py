"""What Compare methods works on: data whose target has labels, and a reference series."""

from dataclasses import replace
from functools import lru_cache, partial

import pandas as pd
import streamlit as st

from quantlab import words
from quantlab.arrays import generator
from quantlab.counts import Tally
from quantlab.errors import InputError
from quantlab.loading import File, Loaded, load
from quantlab.readers import read_dates, read_numbers, read_table
from quantlab.simulation.experiments.data import Groups
from quantlab.ui import controls, fields, show, tab, tab_store
from quantlab.ui.data import Data
from quantlab.ui.data_entry import drop_zones
from quantlab.ui.design import Inputs, design_panel
from quantlab.ui.panel import data_panel, example_data
from quantlab.ui.workspace import Reference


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
    usual = Groups()
    with st.sidebar:
        groups = Groups(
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
def _drawn(groups: Groups) -> Loaded:
    return load(File(groups.draw(generator(None)).to_csv(index=False).encode(), name="simulated.csv"))


def reference_series(data: Data) -> pd.Series | None:
    """The uploaded reference by period. It stays, with its columns, while other experiments are on show."""
    space = tab.workspace()

    def take(name: str, digest: str) -> None:
        space.reference = Reference(name, digest)

    drop_zones.uploader(
        "Reference series",
        "reference",
        take,
        help="A table with a column of periods and a column of numbers, such as official monthly figures.",
    )
    reference = space.reference
    content = reference and tab_store.content(reference.digest)
    if reference is None or content is None:
        return None
    name = reference.name
    with st.container(horizontal=True, vertical_alignment="bottom"):
        st.button(f"Stop using {show.text(name)}", on_click=setattr, args=(space, "reference", None))
        table = read_table(content)
        if len(table.columns) < 2:
            raise InputError(f"{name} has one column. It needs one for the period and one for the value.")
        period = _column("Column of periods", reference, "period", list(table.columns))
        value = _column(
            "Column of values", reference, "value", [each for each in table.columns if each != period]
        )
    said = f"Reference: {value!r} by {period!r}, from the {words.rows(len(table))} of {name}."
    st.caption(show.text(said))
    show.record("input", said)
    dates = read_dates(table[period], period=data.read_as("target").get("period"))
    return pd.Series(read_numbers(table[value]), index=table[period] if dates is None else dates)


def _column(label: str, reference: Reference, role: str, columns: list[str]) -> str:
    chosen: str = getattr(reference, role)
    chosen = chosen if chosen in columns else columns[0]
    keep = partial(setattr, reference, role)
    fields.choice(label, f"reference_{role}", {each: each for each in columns}, chosen, keep, style="select")
    return chosen
