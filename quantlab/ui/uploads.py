"""Drop zones, the questions that reading a file raises, and a card for each file in use.

A drop zone hands its files to the model and is empty again, so a file is listed in one place only: its card.
"""

from collections.abc import Callable
from functools import partial
from typing import Any

import streamlit as st
from streamlit.runtime.memory_uploaded_file_manager import MemoryUploadedFileManager
from streamlit.runtime.scriptrunner import get_script_run_ctx

from quantlab.errors import AmbiguousInput
from quantlab.readers import ANSWERS, ROLES
from quantlab.readers.ratings import MayBeRatings
from quantlab.ui import fields, intake, several, show, tab
from quantlab.ui.files import PASTED, Draft, File, Place
from quantlab.ui.model import Own

PICKERS = {
    "positive": "Class to count",
    "score": "Score",
    "flagged": "Verdict, or flagged rows (K)",
    "label": "True label",
    "group": "Group, entity or date",
    "weight": "Weight",
    "cluster": "Cluster (rows drawn together)",
    "stratum": "Stratum (rows were labelled by it)",
    "probability": "Chance of being labelled",
    "split": "Validation or target",
    "topic": "Topic",
    "fold": "Fold",
    "count": "Rows that each line stands for",
    "total": "Rows in each entity (N)",
}
_RESCALE = "Change the scale of the ratings"
_UNUSED = {
    "label": (
        "is filled in for some rows. Does it hold their true class?",
        {True: "Yes, those are the true labels", False: "No, it is something else"},
        ("What a person, or a reference test, found on checking the row.", ""),
    ),
    "weight": (
        "looks like a weight. Should each row count by it?",
        {True: "Yes, weight the rows", False: "No, every row counts the same"},
        ("A survey weight, views or area: a row with 900 matters 900 times as much as a row with 1.", ""),
    ),
    "cluster": (
        "looks like it marks rows that belong together. Were they drawn together?",
        {True: "Yes, they were drawn together", False: "No, each row was drawn on its own"},
        ("Whole villages, households or conversations were picked. That widens the interval.", ""),
    ),
}


def offer(drafts: list[Draft]) -> None:
    """New files take the place of those that were stuck in the same zone."""
    space = tab.workspace()
    own = space.mine()
    kept = [
        each for each in own.drafts if each.needs_rows or (each.question and each.place != drafts[0].place)
    ]
    own.drafts = kept + drafts
    space.way = None


def uploader(label: str, name: str, keep: Callable[[list[tuple[str, bytes]]], None], **options: Any) -> None:
    """A drop zone that hands each file's name and bytes to `keep`."""
    taken: dict[str, int] = st.session_state.setdefault("_taken", {})
    key = f"upload_{name}_{taken.setdefault(name, 0)}"

    def take() -> None:
        uploaded = st.session_state[key]
        uploaded = uploaded if isinstance(uploaded, list) else [uploaded] if uploaded else []
        if uploaded:
            keep([(each.name, each.getvalue()) for each in uploaded])
            taken[name] += 1  # A new key is the only way to empty an uploader.
        context = get_script_run_ctx()
        if context and isinstance(context.uploaded_file_mgr, MemoryUploadedFileManager):
            for each in uploaded:  # Streamlit would hold its copy until the session ends.
                context.uploaded_file_mgr.remove_file(context.session_id, each.file_id)

    st.file_uploader(label, key=key, on_change=take, **options)


def drop_zone(label: str, place: Place = "anywhere", *, name: str = "", **options: Any) -> None:
    """An uploader for the user's data. `name` tells it from another for the same place on one page."""

    def keep(files: list[tuple[str, bytes]]) -> None:
        offer([Draft(*file, place) for file in files])

    uploader(label, place + name, keep, accept_multiple_files=place == "anywhere", **options)


def single_file(label: str, name: str, keep: Callable[[str, bytes], None], **options: Any) -> None:
    """An uploader for something else, which hands a file's name and bytes to `keep`."""
    uploader(label, name, lambda files: keep(*files[0]), **options)


def paste_box() -> None:
    """A place to paste a matrix or rows. The text stays, to be mended if it cannot be read."""
    own = tab.workspace().own

    def take(text: str) -> None:
        tab.workspace().mine().pasted = text
        if text.strip():
            offer([Draft(PASTED, text.encode())])

    fields.text(
        "Paste a matrix or rows",
        "paste",
        own.pasted if own else "",
        take,
        lines=True,
        height=130,
        max_chars=10**6,
        placeholder="[[70 15]\n [30 135]]\n\nor: sensitivity 103/122, specificity 399/401",
    )
    st.button("Read it", type="primary")  # Leaving the box is what sends its text.


def read_waiting(*, every_class: bool = False) -> None:
    """Read the files that have just arrived. Call it before looking at the model."""
    own = tab.workspace().own
    if own and intake.waiting(own):
        with st.spinner("Counting the rows"):
            intake.take_in(own, every_class=every_class)


def problems(own: Own) -> None:
    """Say which files could not be read, and ask the first open question. The page waits for its answer."""

    def drop(draft: Draft) -> None:
        own.drafts = [each for each in own.drafts if each is not draft]

    for at, draft in enumerate(sorted(own.drafts, key=lambda draft: draft.place == "rows")):
        if draft.question:
            _ask(draft, draft.question)
            st.button("Cancel", key="cancel_draft", on_click=drop, args=(draft,))
            raise show.Waiting
        if draft.needs_rows:
            st.info(show.text(f"{draft.name}: {draft.problem}"))
            st.button("Cancel", key=f"dismiss_{at}", on_click=drop, args=(draft,))
        elif draft.problem:
            kept = "The data from before is still in use." if own.has_labels or own.rows_file else ""
            st.error(show.text(f"{draft.name} could not be read. {draft.problem} {kept}"))
            if "bounds" in draft.answers:
                st.button(_RESCALE, key=f"rescale_{at}", on_click=_rescale, args=(own, draft))
            st.button("Dismiss", key=f"dismiss_{at}", on_click=drop, args=(draft,))


def _ask(draft: Draft, asked: AmbiguousInput) -> None:
    if isinstance(asked, MayBeRatings):
        st.markdown(f"**One question about {show.text(draft.name)}**")
        several.ask_about_ratings(draft, asked)
    else:
        ask(draft.name, asked, draft.answer, draft.data if draft.name == PASTED else b"")


def ask(
    about: str, asked: AmbiguousInput, answer: Callable[[str, object], None], pasted: bytes = b""
) -> None:
    """A reader's question. `answer` gets the argument and its value."""
    name, keep = f"question_{hash((about, asked.question))}", partial(answer, asked.argument)
    st.markdown(f"**One question about {show.text(about)}**")
    question = show.text(asked.question)
    if pasted:
        st.code(pasted[:1000].decode(errors="ignore"), language=None)
    if not asked.choices:
        fields.number(question, name, None, keep, min_value=0, step=1)
        if asked.argument in ("positives", "negatives"):
            st.caption("If you do not know, press Cancel. Under Type, the rates can be taken as exact.")
    elif len(asked.choices) <= 8:
        fields.choice(
            question, name, {each: show.text(each) or "(none)" for each in asked.choices}, None, keep
        )
    else:
        titles = {each: str(each) or "(none)" for each in asked.choices}
        fields.choice(question, name, titles, None, keep, style="select")


def amend(own: Own, file: File, argument: str, value: object) -> None:
    """Read a file in use again, with one more answer."""
    is_rows = file is own.rows_file and own.has_labels
    draft = Draft(file.name, file.data, "rows" if is_rows else "anywhere", dict(file.answers))
    draft.answer(argument, value)
    own.drafts = [each for each in own.drafts if each.data is not file.data] + [draft]


def _rescale(own: Own, file: File | Draft) -> None:
    """Read a file of ratings again, so that their scale is asked for."""
    answers = {name: value for name, value in file.answers.items() if name != "bounds"}
    own.drafts = [each for each in own.drafts if each is not file] + [
        Draft(file.name, file.data, answers=answers)
    ]


def ask_about_unused_columns(own: Own) -> None:
    """A column that looks like a label, weight or cluster changes the answer, so the page asks what it is."""
    for file in filter(None, (own.labels_file, own.target_file)):
        for role, column in file.reading.unused.items():
            question, titles, examples = _UNUSED[role]
            st.markdown(f"**One question about {show.text(file.name)}**")
            fields.choice(
                show.text(f"Column {column!r} {question}"),
                f"unused_{role}_{id(file)}",
                titles,
                None,
                partial(_use, own, file, role),
                captions=examples,
            )
            raise show.Waiting


def ask_for_column(file: File, role: str, question: str) -> None:
    """Wait to hear which column has a role that the page needs."""
    own = tab.workspace().mine()
    titles = {column: column for column in file.reading.columns}
    name = f"column_{role}_{id(file)}"
    fields.choice(
        f"**{question}**", name, titles, None, partial(amend, own, file, role), style="select", width=400
    )
    raise show.Waiting


def _use(own: Own, file: File, role: str, wanted: bool) -> None:
    amend(own, file, role, file.reading.unused[role] if wanted else "")


def heading(name: str, key: str, remove: Callable[[], None]) -> None:
    """A file's name, and the button that removes it."""
    with st.container(horizontal=True, vertical_alignment="center"):
        st.markdown(f":material/description: **{show.text(name)}**", width="content")
        st.button("Remove", key=f"remove_{key}", on_click=remove, type="tertiary", icon=":material/close:")


def sheet_cards(own: Own) -> None:
    """The filled sheets in use."""
    for at, sheet in enumerate(own.sheets):
        others = tuple(each for each in own.sheets if each is not sheet)
        heading(sheet.name, f"sheet_{at}", partial(own.set_sheets, others))


def card(own: Own, file: File) -> None:
    """A file in use: its name, the way to remove it, and how it is read."""
    is_rows, reading = file is own.rows_file, file.reading
    key = "rows" if is_rows else "labels"
    heading(file.name, key, partial(own.set_rows if is_rows else own.set_labels, None))

    def picker(argument: str, options: tuple[object, ...], label: str = "") -> None:
        titles = {str(option): str(option) or "(none)" for option in options}
        fields.choice(
            label or PICKERS.get(argument, ANSWERS[argument].help),
            f"pick_{key}_{argument}",
            titles,
            str(reading.answers.get(argument, "")),
            partial(amend, own, file, argument),
            style="select",
            width=260,
        )

    choices = dict(reading.choices)
    classes = choices.pop("positive", None)
    # The labels set the class for the whole study. The rows' file can only say what it calls that class.
    if classes and not is_rows:
        picker("positive", classes)
    elif classes and not own.sheets and (not file.beside or "positive" in file.answers):
        picker("positive", classes, "The class counted, as this file names it")
    if reading.columns:
        choices = dict.fromkeys(ROLES, ("", *reading.columns)) | {
            name: options for name, options in choices.items() if name not in ROLES
        }
    if "bounds" in file.answers and not is_rows:
        st.button(_RESCALE, on_click=_rescale, args=(own, file))
    if choices:
        with st.expander("Change how it is read"), st.container(horizontal=True):
            for argument, options in choices.items():
                picker(argument, options)
