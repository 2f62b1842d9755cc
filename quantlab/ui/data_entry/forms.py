"""The two forms, for the labels and for the rows to count, and the buttons that open them."""

from collections.abc import Mapping

import streamlit as st

from quantlab.examples import EXAMPLES
from quantlab.ui import fields, show, tab
from quantlab.ui.data import Data
from quantlab.ui.data_entry import drop_zones, typed_classes, typed_numbers
from quantlab.ui.strip import Strip
from quantlab.ui.workspace import PASTED, TYPED_MATRIX, UserData, Way

_WAYS: dict[Way, str] = {"upload": "Upload", "paste": "Paste", "type": "Type", "example": "Example"}
_FORMATS = "CSV, Excel, JSON, Parquet and other tables."


def open_at(way: Way | None) -> None:
    """Open the forms, or with None close them."""
    tab.workspace().way = way


def _usual_way(own: UserData | None) -> Way:
    """The way by which the labels came."""
    if own is None:
        return "upload"
    names = "".join(each.name for each in own.in_use("validation"))
    if names.startswith(TYPED_MATRIX) or own.typed.of("validation") or own.from_link:
        return "type"
    return "paste" if names.startswith(PASTED) or (own.pasted and not names) else "upload"


def back_to_my_data(bar: Strip) -> bool:
    """The way back from an example or a link. Returns whether the user has data to go back to."""
    space = tab.workspace()
    mine = space.own_set_aside
    if mine and (space.own is None or space.own.from_link):
        bar.buttons.button("Back to my data", on_click=space.show, args=(mine,), type="primary")
    return mine is not None


def buttons(bar: Strip, *, examples: bool = True) -> None:
    """Open or close the forms. A page with no list of `examples` gets a button for its only one."""
    space, mine = tab.workspace(), back_to_my_data(bar)
    own = space.own
    with bar.buttons:
        if space.is_open:
            st.button("Done", on_click=open_at, args=(None,), icon=":material/expand_less:")
        elif own:
            st.button("Change", on_click=open_at, args=(_usual_way(own),), icon=":material/edit:")
        elif not mine:
            st.button("Use my own data", on_click=open_at, args=("upload",), type="primary")
        if examples and not (own or space.is_open):
            st.button("Other examples", on_click=open_at, args=("example",))
        elif own and not examples:
            st.button("Example", on_click=_show_example, args=(None,))


def _show_example(name: str | None) -> None:
    space = tab.workspace()
    space.show(None)
    space.example, space.way = name, None


def labels_form(bar: Strip, examples: Mapping[str, str], example: str | None = None) -> None:
    """Where the labels come from. `example` is the one on show."""
    space = tab.workspace()
    way = space.way if space.is_open else _usual_way(space.own)
    with bar.labels:
        st.markdown("**True labels.** Give a confusion matrix, or rows that someone has checked.")
        fields.choice("Way in", "way", _WAYS, way, open_at, style="buttons", label_visibility="collapsed")
        with st.container(gap="xsmall"):
            if way == "upload":
                hint = f"{_FORMATS} Rows with a blank label are counted too, unless you give other rows to count."
                drop_zones.zone(
                    "A matrix, labelled rows, filled sheets or a tally file", "validation", hint=hint
                )
            elif way == "paste":
                drop_zones.paste_box()
            elif way == "type":
                typed_numbers.matrix_form()
            else:
                _examples(examples, example)


def _examples(titles: Mapping[str, str], shown: str | None) -> None:
    fields.choice("Example", "example", titles, shown, _show_example, label_visibility="collapsed")
    if shown and (csv := EXAMPLES[shown].csv):
        show.offer_file("This example as a file", csv, f"{shown}.csv")


def rows_form(data: Data) -> None:
    """Where the rows to count come from. It is drawn once, whoever asks for it."""
    bar = data.strip
    if bar.asks_for_rows or tab.workspace().way == "example":
        return
    bar.asks_for_rows = True
    rated = data.own is not None and "bounds" in data.read_as("validation")
    with bar.rows:
        st.markdown("**Rows to count,** if they are not in the labels' file. What did the classifier say?")
        drop_zones.zone("Rows with a score or verdict, or evaluation logs", "target", hint=_FORMATS)
        if not data.takes_counts:
            universe_zone()
        if not data.takes_counts or rated or (data.own and data.loaded.filled):
            return
        if data.own and data.classes:
            typed_classes.sizes_form(data.classes)
        if not (data.own and data.counts_every_class):
            st.caption("Or type two counts, such as 50 positive tests out of 3,330.")
            typed_numbers.counts_form()


def universe_zone() -> None:
    """For entities that a keyword search found no rows of."""
    hint = "A row for each, with any columns such as sector. It may hold true labels, in a column for each topic."
    drop_zones.zone("A list of all the entities, such as companies (optional)", "universe", hint=hint)


def systems_forms(bar: Strip) -> None:
    """The same two places, in the words of those who compare systems."""
    with bar.labels:
        drop_zones.zone(
            "**Answers:** logs of Inspect, promptfoo or lm-evaluation-harness, or tables",
            "target",
            hint="One file, or one for each system. A table has a row for each answer, with the system, the prompt "
            "and the judge's verdict. From the harness, give the results files too.",
        )
    with bar.rows:
        label = "**True labels:** a table with the prompt's id, the system and the label"
        drop_zones.zone(label, "labels", hint="A filled labelling sheet will do too.")
    bar.asks_for_rows = True
