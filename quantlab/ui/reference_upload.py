"""A series from elsewhere, such as official figures, to set beside the estimates."""

from functools import partial

import pandas as pd
import streamlit as st

from quantlab import words
from quantlab.errors import InputError
from quantlab.readers import read_table
from quantlab.readers.dates import read_dates
from quantlab.readers.values import read_numbers
from quantlab.ui import fields, show, tab, tab_store
from quantlab.ui.data import Data
from quantlab.ui.data_entry import drop_zones
from quantlab.ui.workspace import Reference


def reference_series(data: Data) -> pd.Series | None:
    """The uploaded reference by period. It stays, with its columns, while other pages are on show."""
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
