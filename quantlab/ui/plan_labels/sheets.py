"""The labelling sheets: the files that come in, and the next one to download."""

from typing import Any

import streamlit as st

from quantlab import words
from quantlab.errors import InputError
from quantlab.planning.result import Plan
from quantlab.sheets import draw_sheet, instruction_for
from quantlab.spreadsheets import to_csv
from quantlab.ui import controls, show, tab, uploads
from quantlab.ui.cache import remembered
from quantlab.ui.files import File
from quantlab.ui.plan_labels.answer import onward
from quantlab.ui.plan_labels.question import Request


def zones(*, with_rows: bool) -> None:
    """Where the rows and the filled sheets go in. Beside a data strip, that takes the rows and asks the questions."""
    own = tab.workspace().own
    left, right = st.columns(2) if with_rows else (None, st.container())
    if left:
        with left:
            uploads.drop_zone("Your rows, with a score or verdict", "rows", name="alone")
            if own and own.target_file:
                uploads.card(own, own.target_file)
    with right:
        uploads.drop_zone("Filled sheets, whole or in part", name="sheets")
        if own:
            uploads.sheet_cards(own)
    if own and with_rows:
        uploads.problems(own)
        if any(draft.needs_rows for draft in own.drafts):
            raise show.Waiting
        if own.target_file and not own.sheets:
            uploads.ask_about_unused_columns(own)
            st.caption(show.text(" ".join(own.target_file.reading.notes)))


def download(plan: Plan, request: Request) -> None:
    """The rows that the plan asks for, and the way on to the estimate."""
    buttons, file = st.container(horizontal=True, vertical_alignment="center"), request.file
    if plan.labels and file is None:
        what = "the rows that the sheets were drawn from, to get the next one"
        st.caption(
            f"Upload {what if request.filled else 'your rows, and the plan becomes a sheet to fill in'}."
        )
    elif plan.labels and file:
        try:
            with buttons:
                said = _button(plan, file, request.topic)
            st.caption(show.text(said))
        except InputError as error:
            st.info(show.text(error))
    if request.filled:
        with buttons:
            onward(request.filled)


def _button(plan: Plan, file: File, topic: str) -> str:
    """Draws the button, and returns what the labeller needs to know."""
    place, number = st.container(width="content"), len(plan.rounds) + 1
    blind = not controls.toggle(
        "Show the classifier's output in the sheet", "sighted", help="It can sway the labeller."
    )
    answers: dict[str, Any] = file.reading.settled
    if plan.rounds:  # The earlier sheets say how to read the file, and were checked against it.
        answers = {"same_target": True, "decimal": answers.get("decimal")}
    sheet = remembered(
        (plan, file.data, blind),
        lambda: draw_sheet(file.data, plan, blind=blind, only=topic, **answers),
        "Drawing",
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
    hidden = [name for name in file.reading.columns if name not in sheet and f"{name} (target)" not in sheet]
    return (
        f"{instruction_for(sheet)} Use the column 'label', and work from the top down: then you can stop at any "
        f"point. Keep {file.name} and every sheet, for the next round."
        + (f" Left out of the sheet: {words.listed(hidden)}." if hidden else "")
    )
