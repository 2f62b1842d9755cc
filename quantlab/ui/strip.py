"""The data strip: whose data this is, the class counted, how the labels were chosen, and the way to change them."""

from dataclasses import dataclass
from typing import Any

import streamlit as st

from quantlab.ui import show


@dataclass
class Strip:
    """The strip's places. They are made at once, so that what is drawn later moves nothing."""

    facts: Any
    buttons: Any
    notes: Any
    labels: Any
    rows: Any
    questions: Any
    cards: Any
    asks_for_rows: bool = False
    """Whether the form for the rows to count has been drawn."""

    def say(self, name: str, fact: str) -> None:
        """Add a fact, in plain text. It goes into the report too."""
        self.facts.markdown(f"**{name}:** {show.text(fact)}", width="content")
        show.record("input", f"{name}: {fact}")

    def note(self, text: str) -> None:
        """Add small print, in plain text."""
        if text:
            self.notes.caption(show.text(text))
            show.record("input", text)


def draw() -> Strip:
    """An empty strip."""
    with st.container(border=True, key="data", gap="xsmall"):
        with st.container(key="strip", gap="xsmall"):
            with st.container(horizontal=True, vertical_alignment="center", key="strip_top"):
                facts = st.container(horizontal=True, key="facts", vertical_alignment="center")
                buttons = st.container(horizontal=True, width="content", gap="xsmall")
            notes = st.container(gap=None)
        with st.container(horizontal=True, key="forms", gap="medium"):
            labels, rows = st.container(key="labels_form"), st.container(key="rows_form")
        return Strip(
            facts, buttons, notes, labels, rows, st.container(key="questions"), st.container(key="cards")
        )
