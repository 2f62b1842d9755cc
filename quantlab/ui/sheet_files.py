"""Labelling sheets to download, and what else filled ones offer."""

from functools import partial
from pathlib import PurePath

import pandas as pd
import streamlit as st

from quantlab import words
from quantlab.sheets import FilledSheet, sheet_file
from quantlab.ui import fields, show
from quantlab.ui.data import Data

_COMBINED = {"majority": "The majority, with a tie as unsure", "mean": "Their mean"}


def offer(title: str, sheet: pd.DataFrame, stem: str, *, is_main: bool = True) -> None:
    """Two buttons: the workbook, and the same as CSV."""
    for name, ending in (("Excel", ".xlsx"), ("CSV", ".csv")):
        st.download_button(
            f"{title} ({name})",
            partial(sheet_file, sheet, PurePath(stem + ending)),
            stem + ending,
            on_click="ignore",
            type="tertiary" if name == "CSV" else "primary" if is_main else "secondary",
            icon=":material/download:",
        )


def about_filled(data: Data, filled: FilledSheet) -> None:
    """The labelled rows; and where people differ, how their labels are combined and the sheet that settles them."""
    with st.container(horizontal=True, vertical_alignment="bottom"):
        if disputed := len(filled.disagreements):
            offer(
                f"{words.rows(disputed, 'disagreement')} to settle",
                filled.disagreements,
                "to-settle",
                is_main=False,
            )
        show.download(filled.table, "The labelled rows", type="tertiary")
    if disputed and data.own and filled.latest.outcome != "classes" and not data.loaded.entity_keys:

        def keep(combine: str) -> None:
            for upload in data.own.in_use("validation") if data.own else ():
                upload.answer({"combine": combine})

        fields.choice(
            "Where people differ, take", "combine", _COMBINED, filled.combine, keep, horizontal=True
        )
