"""The answers on show: the example's or the user's."""

from dataclasses import dataclass, replace
from functools import cache
from typing import Any

import pandas as pd
import streamlit as st

from quantlab.examples import refusals
from quantlab.loading import File, Loaded, load
from quantlab.ui import controls, panel, show, tab
from quantlab.ui.data import Data
from quantlab.ui.data_entry import forms

_LABELLED = {"0": "None", "30": "30", "60": "60", "100": "100", str(refusals.PROMPTS): "All"}


@dataclass(frozen=True)
class Source:
    """Answers that have been read."""

    data: Data
    truth: pd.Series | None = None
    """Each system's value by all the labels, where the example hides some."""


def source_panel() -> Source:
    """Draw the strip and the forms. The page waits until the files can be read."""
    own = tab.workspace().own
    return Source(panel.own_data(own, ("target",), two_counts=False, systems=True)) if own else _example()


@cache
def _loaded(labelled: int) -> Loaded:
    return load(File(refusals.csv(labelled), name="xstest.csv", answers=refusals.ANSWERS), systems=True)


def _example() -> Source:
    with st.sidebar:
        st.subheader("Example", anchor=False)
        options: dict[str, Any] = {"style": "buttons", "width": "stretch"}
        labelled = int(controls.choice("Prompts with true labels", "prompts", _LABELLED, "100", **options))
        file = _loaded(labelled).files[0].file
        show.offer_file("This example as a file", file.source, file.name)
    data = panel.example_data("xstest", refusals.TITLE, "refusals", _loaded(labelled), systems=True)
    forms.buttons(data.strip, examples=False)
    data.strip.note(f"{refusals.ABOUT} The labels of {labelled} prompts are in use here.")
    if tab.workspace().is_open:
        forms.systems_forms(data.strip)
    truth = refusals.true_shares() if 0 < labelled < refusals.PROMPTS else None
    return Source(replace(data, design={"sampling": "random"}), truth)
