"""The answers on show, the example's or the user's, and the strip that names them."""

from dataclasses import dataclass, replace
from functools import cache
from typing import Any

import pandas as pd
import streamlit as st

from quantlab import words
from quantlab.errors import AmbiguousInput, InputError
from quantlab.examples import refusals
from quantlab.loading.systems import Compared, read_compared
from quantlab.readers.logs.gathering import Given
from quantlab.ui import controls, show, snippets, strip, tab, uploads
from quantlab.ui.cache import remembered
from quantlab.ui.compare_systems import way_in
from quantlab.ui.data import Data
from quantlab.ui.files import File, Upload
from quantlab.ui.model import Systems
from quantlab.ui.panel import pick_topic
from quantlab.ui.shelf import SHELF
from quantlab.ui.strip import Strip
from quantlab.ui.way_in import open_at

_EXAMPLE_FILE = "xstest.csv"
_LABELLED = {"0": "None", "30": "30", "60": "60", "100": "100", str(refusals.PROMPTS): "All"}


@dataclass(frozen=True)
class Source:
    """Answers that have been read. `data.code` defines `rows`."""

    compared: Compared
    data: Data
    truth: pd.Series | None = None
    """Each system's value by all the labels, where the example hides some."""


def source_panel() -> Source:
    """Draw the strip and the way in. The page waits until the files can be read."""
    bar = strip.draw()
    if controls.setting(way_in.SOURCE, "", str) == way_in.FILES:
        return _own(bar, tab.workspace().systems)
    return _example(bar)


@cache
def _read_example(labelled: int) -> tuple[bytes, Compared]:
    csv = refusals.csv(labelled)
    return csv, read_compared(csv, texts=True, **refusals.ANSWERS)


def _example(bar: Strip) -> Source:
    with st.sidebar:
        st.subheader("Example", anchor=False)
        options: dict[str, Any] = {"style": "buttons", "width": "stretch"}
        labelled = int(controls.choice("Prompts with true labels", "prompts", _LABELLED, "100", **options))
        csv, compared = _read_example(labelled)
        options = {"on_click": "ignore", "type": "tertiary", "icon": ":material/download:"}
        st.download_button("This example as a file", csv, _EXAMPLE_FILE, **options)
    mine = "Back to my data" if tab.workspace().systems.logs else "Use my own data"
    bar.buttons.button(mine, on_click=way_in.open_it, type="primary")
    bar.say("Example", refusals.TITLE)
    bar.say("Counting", "refusals")
    bar.note(f"{refusals.ABOUT} The labels of {labelled} prompts are in use here.")
    data = Data(
        parts=compared.parts,
        design={"sampling": "random"},
        is_example=True,
        code=_loading(repr(_EXAMPLE_FILE), refusals.ANSWERS),
        strip=bar,
    )
    return Source(compared, data, refusals.true_shares() if 0 < labelled < refusals.PROMPTS else None)


def _own(bar: Strip, systems: Systems) -> Source:
    space = tab.workspace()
    bar.say("Your data", _names(systems.logs) or "nothing yet")
    if systems.labels:
        bar.say("Labels", _names(systems.labels))
    with bar.notes.container():
        compared = _read(systems) if systems.logs else None
        if not systems.logs and not space.is_open:
            st.info(f"This link is for files that this tab does not have. {SHELF}")
    if not isinstance(compared, Compared):
        space.way = "upload"
    with bar.buttons:
        if not space.is_open:
            st.button("Change", on_click=way_in.open_it, icon=":material/edit:")
        elif isinstance(compared, Compared):
            st.button("Done", on_click=open_at, args=(None,), icon=":material/expand_less:")
        controls.preset("Example", {way_in.SOURCE: None})
    if space.is_open:
        with bar.way_in:
            way_in.zones(systems)
            if isinstance(compared, Compared):
                way_in.pickers(systems, compared)
    if not isinstance(compared, Compared):
        _wait(bar, systems, compared)
        raise show.Waiting("" if systems.logs else "Give the logs above. The labels can follow later.")
    return Source(compared, _described(bar, systems, compared))


def _read(systems: Systems) -> Compared | InputError:
    def read() -> Compared | InputError:
        logs, labels = (
            [Given(f.data, f.name, f.system) for f in files] for files in (systems.logs, systems.labels)
        )
        try:
            return read_compared(logs, labels or None, **systems.reading)
        except InputError as problem:
            return problem.with_traceback(None)

    return remembered((systems.logs, systems.labels, *systems.reading.items()), read, "Reading the files")


def _wait(bar: Strip, systems: Systems, problem: InputError | None) -> None:
    with bar.questions:
        if isinstance(problem, AmbiguousInput):
            if problem.argument == "bounds":
                scales = [str(scale).replace(" ", " to ") for scale in problem.choices]
                problem = AmbiguousInput(problem.question, "bounds", scales)
            uploads.ask("these files", problem, systems.answer)
        elif problem:
            st.error(show.text(problem), icon=":material/error:")
        way_in.ask_again(systems)


def _described(bar: Strip, systems: Systems, compared: Compared) -> Data:
    data = Data(
        parts=compared.parts,
        design=compared.design,
        answers=systems.answers,
        target_file=File(systems.logs[0].name, systems.logs[0].data, compared.reading),
        strip=bar,
    )
    if data.positive:
        bar.say("Counting", f"the class {data.positive!r}")
    with bar.facts:
        topic = pick_topic(data)
    bar.note(" ".join(compared.notes))
    files = _listed(systems.logs) + (f", {_listed(systems.labels)}" if systems.labels else "")
    only = {"only": topic} if len(compared.parts) > 1 else {}
    return replace(data, topic=topic, code=_loading(files, systems.reading | only))


def _names(files: tuple[Upload, ...]) -> str:
    return ", ".join(file.name for file in files) if len(files) <= 4 else words.rows(len(files), "file")


def _listed(files: tuple[Upload, ...]) -> str:
    return repr([{file.system: file.name} if file.system else file.name for file in files])


def _loading(files: str, answers: dict[str, Any]) -> str:
    return f"import quantlab as ql\n\nrows = {snippets.call('read_systems', files, **answers)}"
