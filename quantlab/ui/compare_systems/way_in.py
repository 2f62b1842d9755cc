"""Where logs and labels go in, and the pickers for how they are read."""

from dataclasses import replace
from functools import partial
from pathlib import PurePath
from typing import Any

import streamlit as st

from quantlab.loading.systems import Compared
from quantlab.readers import ANSWERS
from quantlab.readers.logs.joining import raters_in
from quantlab.ui import fields, settings, show, tab, uploads
from quantlab.ui.files import File, Upload
from quantlab.ui.model import Systems
from quantlab.ui.shelf import SHELF

SOURCE, FILES = "systems", "files"
"""The page's setting, and its value, that put the user's files on show in place of the example."""
_MOST_CARDS = 12
_TITLES = uploads.PICKERS | {
    "scorer": "Scorer that is the judge",
    "task": "Task",
    "unscored": "Errored and unscored samples",
    "epoch": "Epoch that was labelled",
    "doubled": "Answers labelled twice",
    "combine": "Several raters' labels",
    "group": "System",
    "cluster": "Prompt",
    "flagged": "Judge's verdict",
    "score": "Judge's score",
}
_COLUMNS = ("group", "cluster", "flagged", "score", "weight", "stratum", "probability", "topic")


def open_it() -> None:
    """Put the user's files on show, with the way in open."""
    settings.put(SOURCE, FILES)
    tab.workspace().way = "upload"


def zones(systems: Systems) -> None:
    """The two drop zones, each with its files."""
    left, right = st.columns(2)
    with left:
        uploads.uploader(
            "**Logs** of Inspect, promptfoo or lm-evaluation-harness, or tables of answers",
            "logs",
            partial(_add_logs, systems),
            accept_multiple_files=True,
            help="One file, or one for each system. A table has a row for each answer, with the system, the "
            f"prompt and the judge's verdict. From the harness, give the results files too. {SHELF}",
        )
        _log_cards(systems)
        _from_other_pages(systems)
    with right:
        labels_zone(systems, "**True labels:** a table with the prompt's id, the system and the label")
        for at, file in enumerate(systems.labels):
            others = systems.labels[:at] + systems.labels[at + 1 :]
            uploads.heading(file.name, f"labels_{at}", partial(systems.set_labels, others))


def labels_zone(systems: Systems, label: str, name: str = "labels") -> None:
    """A file of labels replaces one of the same name, as when more of it has been filled in."""

    def keep(files: list[tuple[str, bytes]]) -> None:
        new = dict(files)
        kept = [file for file in systems.labels if file.name not in new and file.data not in new.values()]
        systems.set_labels(_with(tuple(kept), files))

    uploads.uploader(
        label, name, keep, accept_multiple_files=True, help="A filled labelling sheet will do too."
    )


def _add_logs(systems: Systems, files: list[tuple[str, bytes]]) -> None:
    if (logs := _with(systems.logs, files)) != systems.logs:
        systems.set_logs(logs)


def _with(held: tuple[Upload, ...], files: list[tuple[str, bytes]]) -> tuple[Upload, ...]:
    """Tools give every run's file the same name, so such files are numbered. The very same file counts once."""
    for name, data in files:
        if Upload(name, data) in (replace(file, system="") for file in held):
            continue
        path, taken = PurePath(name), {file.name for file in held}
        numbered = (f"{path.stem} ({number}){path.suffix}" for number in range(2, len(held) + 3))
        held += (Upload(next(each for each in (name, *numbered) if each not in taken), data),)
    return held


def _log_cards(systems: Systems) -> None:
    logs = systems.logs

    def rename(at: int, system: str) -> None:
        systems.logs = (*logs[:at], replace(logs[at], system=system.strip()), *logs[at + 1 :])

    with st.expander(f"{len(logs):,} files") if len(logs) > _MOST_CARDS else st.container(gap="xsmall"):
        for at, file in enumerate(logs):
            with st.container(horizontal=True, vertical_alignment="center"):
                uploads.heading(file.name, f"log_{at}", partial(systems.set_logs, logs[:at] + logs[at + 1 :]))
                if len(logs) > 1:
                    options: dict[str, Any] = {
                        "placeholder": "Rename its system",
                        "label_visibility": "collapsed",
                        "width": 170,
                    }
                    label = f"System of {show.text(file.name)}"
                    fields.text(label, f"system_{at}", file.system, partial(rename, at), **options)
    if len(logs) > 2:
        st.button("Remove all", on_click=systems.set_logs, args=((),), type="tertiary")


def _from_other_pages(systems: Systems) -> None:
    def use(file: File) -> None:
        systems.set_logs((Upload(file.name, file.data),))
        systems.reading = dict(file.answers)

    own = tab.workspace().own
    if not systems.logs and own and (file := own.target_file) and file.reading.columns:
        st.button(f"Use {show.text(file.name)}, from the other pages", on_click=use, args=(file,))


def pickers(systems: Systems, compared: Compared) -> None:
    """Every answer that the reading rests on can be changed."""
    reading = compared.reading
    in_use = {"unscored": "leave out", **reading.answers, **systems.reading}

    def picker(argument: str, options: tuple[object, ...]) -> None:
        fields.choice(
            _TITLES.get(argument) or ANSWERS[argument].help,
            f"pick_{argument}",
            {str(option): str(option) or "(none)" for option in options},
            str(in_use.get(argument, "")),
            partial(systems.answer, argument),
            style="select",
            width=240,
        )

    choices = {**compared.choices, **reading.choices}
    if compared.sheets:  # A sheet's labels are about the class that it was drawn for.
        choices.pop("positive", None)
    if in_use.get("combine"):
        choices["combine"] = ANSWERS["combine"].allowed
    with st.container(horizontal=True, vertical_alignment="bottom"):
        for argument in (name for name in choices if name not in _COLUMNS):
            picker(argument, choices[argument])
        ask_again(systems)
    if reading.columns and not compared.from_logs:
        with st.expander("Change how it is read"), st.container(horizontal=True):
            for role in _COLUMNS:
                picker(role, ("", *reading.columns))
            if not systems.labels:
                _raters_picker(systems, compared)


def _raters_picker(systems: Systems, compared: Compared) -> None:
    def keep(names: list[str]) -> None:
        systems.reading = {name: value for name, value in systems.reading.items() if name != "combine"}
        systems.answer("label", tuple(names) if len(names) > 1 else "".join(names))

    label = compared.reading.answers.get("label")
    in_use = list(raters_in(compared.table, label)) if label else []
    fields.several(
        "True label, or one for each rater", "pick_label", compared.reading.columns, in_use, keep, width=490
    )


def ask_again(systems: Systems) -> None:
    """A way back from an answer that was wrong."""
    if systems.reading:
        st.button("Ask me again", on_click=systems.set_logs, args=(systems.logs,), icon=":material/undo:")
