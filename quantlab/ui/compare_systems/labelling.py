"""A blind sheet of the same prompts for every system, and the place to bring it back."""

import streamlit as st

from quantlab import words
from quantlab.errors import InputError
from quantlab.loading import rows_of
from quantlab.sheets import instruction_for
from quantlab.ui import controls, frame, sheet_files, show
from quantlab.ui.cache import remembered
from quantlab.ui.compare_systems.rank_arguments import RankArguments
from quantlab.ui.data_entry import drop_zones

USUAL_PROMPTS = 100


def offer(question: RankArguments) -> None:
    """The first sheet while there are no labels, and the next one after a filled sheet."""
    data = question.source.data
    loaded, rows = data.loaded, rows_of(data.part)
    if loaded.filled:
        sheet_files.about_filled(data, loaded.filled)
    elif rows.labels:
        frame.go("plan_labels", "Add to these labels", {"question": None})
        return
    if rows.clusters is None:
        st.info("For a sheet to label, press Change and pick the column with the prompt.")
        return
    left = len(rows.clusters) - (len(rows.labelled.clusters) if rows.labels else 0)  # type: ignore[arg-type]
    if not left:
        return
    st.markdown(f"#### Label {'more' if rows.labels else 'some'} prompts", anchors=False)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        prompts = min(
            controls.number("Prompts to label", "draw", min(USUAL_PROMPTS, left), low=1, width=160), left
        )
        threshold = question.options["threshold"]
        try:
            sheet = remembered(
                ("sheet", rows, *data.files, prompts, threshold),
                lambda: loaded.blind_sheet(prompts, data.topic or None, threshold=threshold),
                "Drawing",
            )
        except InputError as error:
            st.info(show.text(error))
            return
        number = len(loaded.filled.rounds) + 1 if loaded.filled else 1
        sheet_files.offer(
            f"Blind sheet: {words.rows(len(sheet), 'answer')}", sheet, f"answers-to-label-{number}"
        )
    what = f"It has every system's answers to {words.rows(prompts, 'prompt')}, without the system or the verdict."
    st.caption(show.text(f"{what} {instruction_for(sheet)}"))
    if not data.is_example:
        drop_zones.zone("The filled sheet, or labels of your own", "labels", name="filled")
