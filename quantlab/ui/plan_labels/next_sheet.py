"""The next labelling sheet to download, and the places for the rows and the filled sheets."""

import streamlit as st

from quantlab import words
from quantlab.errors import InputError
from quantlab.planning.plan_result import Plan
from quantlab.sheets import instruction_for
from quantlab.ui import controls, sheet_files, show
from quantlab.ui.cache import remembered
from quantlab.ui.data import Data
from quantlab.ui.data_entry import drop_zones, forms
from quantlab.ui.plan_labels.answer import onward
from quantlab.ui.plan_labels.plan_arguments import PlanArguments


def zones(data: Data | None) -> None:
    """Where the filled sheets go in, and the rows while there are none."""
    with st.container(border=True, horizontal=True):
        if data is None or data.table_of("target") is None:
            drop_zones.zone("Your rows, with a score or verdict", "target", name="to plan")
        hint = "If it was labelled in another tool, give the sheet as it was drawn, and that tool's export."
        drop_zones.zone(
            "Filled sheets, whole or in part, from one person or several",
            "validation",
            name="sheets",
            hint=hint,
        )
        if data and not (data.loaded.filled or data.loaded.entity_keys or data.is_example):
            forms.universe_zone()


def download(plan: Plan, request: PlanArguments) -> None:
    """The rows that the plan asks for, and the way on to the estimate."""
    buttons, data = st.container(horizontal=True, vertical_alignment="center"), request.data
    if plan.labels and data and (data.is_example or data.table_of("target")):
        try:
            with buttons:
                said = _button(plan, data)
            st.caption(show.text(said))
        except InputError as error:
            st.info(show.text(error))
    elif plan.labels:
        what = "the rows that the sheets were drawn from, to get the next one"
        st.caption(
            f"Upload {what if request.filled else 'your rows, and the plan becomes a sheet to fill in'}."
        )
    if request.filled:
        with buttons:
            onward(request.filled)
        assert data is not None
        sheet_files.about_filled(data, request.filled)


def _button(plan: Plan, data: Data) -> str:
    """Draws the button, and returns what the labeller needs to know."""
    place, number = st.container(width="content", horizontal=True), len(plan.rounds) + 1
    blind = not controls.toggle(
        "Show the classifier's output in the sheet", "sighted", help="It can sway the labeller."
    )
    sheet = remembered(
        (plan, *data.files, blind), lambda: data.loaded.draw(plan, blind=blind, only=data.topic), "Drawing"
    )
    with place:
        title = "Rows to label" if number == 1 else f"Next sheet: {words.rows(len(sheet))}"
        sheet_files.offer(title, sheet, "rows-to-label" if number == 1 else f"rows-to-label-{number}")
    columns = data.loaded.counted.columns if data.loaded.counted else ()
    hidden = [name for name in columns if name not in sheet and f"{name} (target)" not in sheet]
    return (
        f"{instruction_for(sheet)} Use the column 'label', and work from the top down: then you can stop at any "
        f"point. Keep the file of rows and every sheet, for the next round."
        + (f" Left out of the sheet: {words.listed(hidden)}." if hidden else "")
    )
