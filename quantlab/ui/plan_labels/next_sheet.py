"""The next labelling sheet to download, and the places for the rows and the filled sheets."""

import streamlit as st

from quantlab import words
from quantlab.errors import InputError
from quantlab.planning.result import Plan
from quantlab.sheets import instruction_for
from quantlab.spreadsheets import to_csv
from quantlab.ui import controls, show
from quantlab.ui.cache import remembered
from quantlab.ui.data import Data
from quantlab.ui.data_entry import drop_zones
from quantlab.ui.plan_labels.answer import onward
from quantlab.ui.plan_labels.question import Request


def zones(data: Data | None) -> None:
    """Where the filled sheets go in, and the rows while there are none."""
    with st.container(border=True, horizontal=True):
        if data is None or data.table_of("target") is None:
            drop_zones.zone("Your rows, with a score or verdict", "target", name="to plan")
        drop_zones.zone("Filled sheets, whole or in part", "validation", name="sheets")


def download(plan: Plan, request: Request) -> None:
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


def _button(plan: Plan, data: Data) -> str:
    """Draws the button, and returns what the labeller needs to know."""
    place, number = st.container(width="content"), len(plan.rounds) + 1
    blind = not controls.toggle(
        "Show the classifier's output in the sheet", "sighted", help="It can sway the labeller."
    )
    sheet = remembered(
        (plan, *data.files, blind), lambda: data.loaded.draw(plan, blind=blind, only=data.topic), "Drawing"
    )
    place.download_button(
        "Rows to label (CSV)" if number == 1 else f"Next sheet: {words.rows(len(sheet))} (CSV)",
        lambda: to_csv(sheet),
        "rows-to-label.csv" if number == 1 else f"rows-to-label-{number}.csv",
        "text/csv",
        on_click="ignore",
        type="primary",
        icon=":material/download:",
    )
    columns = data.loaded.counted.columns if data.loaded.counted else ()
    hidden = [name for name in columns if name not in sheet and f"{name} (target)" not in sheet]
    return (
        f"{instruction_for(sheet)} Use the column 'label', and work from the top down: then you can stop at any "
        f"point. Keep the file of rows and every sheet, for the next round."
        + (f" Left out of the sheet: {words.listed(hidden)}." if hidden else "")
    )
