"""The library's questions, each with a control that answers it. The page waits for the answer."""

from collections.abc import Callable, Iterable
from functools import partial
from typing import Any, NoReturn

import streamlit as st

from quantlab import words
from quantlab.designs import DESIGNS
from quantlab.errors import AmbiguousInput
from quantlab.loading import FileReport
from quantlab.readers import ANSWERS
from quantlab.readers.values import text_of
from quantlab.ui import fields, number_text, page_words, show
from quantlab.ui.data import Data
from quantlab.ui.data_entry import cards, forms
from quantlab.ui.workspace import Upload, UserData

_NONE = {
    "weight": "No, every row counts the same",
    "cluster": "No, each row was drawn on its own",
    "stratum": "No, the labelled rows were not picked by it",
    "bounds": "They are classes, not ratings",
    "validation": "Keep the rows together",
}
_MOST_RADIOS = 8


def about_new_files(own: UserData) -> NoReturn:
    """Whether files that were put beside others replace them."""
    new = [each for each in own.new if each.side == own.new[0].side]
    names, held = (", ".join(each.name for each in files) for files in (new, own.rivals(new)))
    st.markdown(f"**One question about {show.text(names)}**")
    st.markdown(show.text(f"Does it take the place of {held}, or are they used together?"))
    with st.container(horizontal=True):
        st.button("Use it instead", on_click=partial(own.use, new, instead=True), type="primary")
        st.button("Use them together", on_click=partial(own.use, new, instead=False))
        st.button("Cancel", on_click=own.remove, args=tuple(new), type="tertiary")
    together = (
        "copies of one sheet count as two people's labels"
        if new[0].kind == "sheet"
        else "tables are stacked and each matrix is one topic"
    )
    st.caption(f"What is replaced is only set aside. Together, {together}.")
    raise show.Waiting


def about_a_file(own: UserData, upload: Upload, asked: AmbiguousInput, report: FileReport | None) -> NoReturn:
    """A question whose answer is a reading option."""
    st.markdown(f"**One question about {show.text(upload.name)}**")
    head = {} if report is None or report.head is None else report.head
    columns = [name for name in asked.choices if name in head]
    samples = {name: _some_of(head[name]) for name in columns} if len(columns) > 1 else {}
    _control(asked, partial(_answer, upload, asked.argument), samples)
    if asked.argument == "label" and upload.purpose == "validation":
        offer_to_count(own, upload)
    if asked.argument in ("positives", "negatives"):
        st.button("I do not know: take the rates as exact", on_click=_answer, args=(upload, "exact", True))
    raise show.Waiting


def offer_to_count(own: UserData, upload: Upload) -> None:
    """For a file that was put where the labels go."""
    st.button("It has no true labels: count its rows", on_click=own.move, args=(upload, "target"))


def _some_of(cells: Iterable[object]) -> str:
    values = dict.fromkeys(filter(None, (text_of(cell)[:30] for cell in cells)))
    return f"Such as {words.listed(list(values)[:4])}" if values else ""


def _answer(upload: Upload, argument: str, value: object) -> None:
    upload.answer({argument: value})


def _control(asked: AmbiguousInput, keep: Callable[[Any], None], samples: dict[Any, str]) -> None:
    name, question = (
        f"question_{hash((asked.argument, asked.question))}",
        show.text(page_words.sentence(asked.question)),
    )
    titles = {choice: _title(asked, choice) for choice in asked.choices}
    if len(titles) > _MOST_RADIOS:
        fields.choice(question, name, titles, None, keep, style="select")
    elif titles:
        captions = [show.text(samples.get(choice, "")) for choice in titles] if samples else None
        safe = {choice: show.text(title) for choice, title in titles.items()}
        fields.choice(question, name, safe, None, keep, captions=captions)
    if asked.argument == "bounds":
        label = "Or type the lowest and the highest rating" if titles else question
        fields.parsed(label, f"{name}_typed", "", number_text.scale, keep, placeholder="1 5", width=320)
    elif not titles:
        kind = ANSWERS[asked.argument].type if asked.argument in ANSWERS else float
        parsers: dict[object, Any] = {"bands": number_text.several, "threshold": number_text.number, str: str}
        fields.parsed(
            question, name, "", parsers.get(asked.argument) or parsers.get(kind, number_text.amount), keep
        )


def _title(asked: AmbiguousInput, choice: object) -> str:
    is_yes_or_no = True in asked.choices or asked.question.startswith("Does column")
    if choice is False or choice == "":
        return _NONE.get(asked.argument, "No" if is_yes_or_no else "None of these")
    if choice is True or asked.question.startswith("Does column"):
        return "Yes"
    if asked.argument == "sampling":
        return DESIGNS[str(choice)].label
    if asked.argument == "bounds":
        return f"Ratings from {str(choice).replace(' ', ' to ')}"
    if asked.argument == "label" and "," in str(choice):
        return f"Several raters: {str(choice).replace(',', ', ')}"
    if asked.argument in ("score", "flagged") and set(str(choice).split(",")) <= set(asked.choices) - {
        choice
    }:
        return "All of them, together"
    return f"Yes, by {choice}" if asked.argument in _NONE else str(choice)


def for_the_flagged_share(data: Data) -> NoReturn:
    """Wait for the rows to count, on a page that otherwise needs none."""
    forms.rows_form(data)
    raise show.Waiting(
        "Of all the rows, how many were flagged? Labels that were picked by verdict are weighted by that."
    )


def for_a_column(data: Data, side: Any, role: str, question: str) -> None:
    """Wait to hear which column has a role that the page needs. Returns only if that side has no table."""
    if data.own and (upload := data.table_of(side)):
        titles = {name: name for name in data.columns(upload)}
        keep = partial(_answer, upload, role)
        with data.strip.questions:
            fields.choice(f"**{question}**", f"column_{role}", titles, None, keep, style="select", width=400)
        raise show.Waiting


def about_the_study(data: Data | None, asked: AmbiguousInput) -> None:
    """A question that an analysis raised about the two sides together."""
    if data is None or data.own is None:
        st.info(show.text(asked.question))
        return
    own, argument = data.own, asked.argument
    labels, rows = data.table_of("validation"), data.table_of("target")
    with data.strip.questions:
        st.markdown("**One question about your data**")
        if argument in ("sampling", "bands", "threshold", "labelled"):
            _control(asked, partial(_set, data.answers, argument), {})
        elif argument == "cluster" and rows:
            columns = (*(data.columns(labels) if labels else ()), "")
            keep = partial(_answer_about_clusters, labels, rows)
            _control(AmbiguousInput(asked.question, argument, columns), keep, {})
        else:
            st.markdown(show.text(asked.question))
        if argument == "target":
            forms.rows_form(data)
            at_random = data.answers, "sampling", "random"
            st.button("These are all the rows, or a random sample of them", on_click=_set, args=at_random)
        if argument == "sampling" and labels:
            st.button(_NONE["stratum"], on_click=_answer, args=(labels, "stratum", ""))
        if argument == "validation" and rows:
            with st.container(horizontal=True):
                st.button("Use its own labels instead", on_click=partial(_use_alone, own), type="primary")
                st.button("Ignore its labels", on_click=cards.change, args=(own, rows, {"label": ""}))


def _set(answers: object, name: str, value: object) -> None:
    setattr(answers, name, (value,) if name == "bands" and isinstance(value, float) else value)


def _answer_about_clusters(labels: Upload | None, rows: Upload, column: str) -> None:
    """A column gives the labelled rows their clusters, and none takes away those of the rows to count."""
    (labels if column and labels else rows).answer({"cluster": column})


def _use_alone(own: UserData) -> None:
    own.remove_numbers("validation")
    if labels := own.in_use("validation"):
        own.remove(*labels)
