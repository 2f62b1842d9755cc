"""The top of a page that works on data: the strip, the way in, and the example until the user gives their own."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

import streamlit as st

from quantlab import words
from quantlab.counts import Tally
from quantlab.counts.classes import in_order
from quantlab.counts.parts import Part
from quantlab.examples import EXAMPLES
from quantlab.readers.answers import AS_NAMED, EVERY_CLASS, OTHER_CLASS
from quantlab.readers.pairing import paired, shared_count
from quantlab.ui import (
    fields,
    links,
    settings,
    show,
    snippets,
    strip,
    tab,
    uploads,
    way_in,
)
from quantlab.ui.data import Data
from quantlab.ui.files import File
from quantlab.ui.given import own_data
from quantlab.ui.model import Answers, Own
from quantlab.ui.shelf import SHELF
from quantlab.ui.strip import Strip

Suits = Callable[[Part], bool]
_DESIGN_COLUMNS = {
    "weight": "Weighted by",
    "cluster": "Clusters",
    "stratum": "Strata",
    "probability": "Chances of being labelled",
}


def data_panel(
    *,
    target: bool = True,
    two_counts: bool = True,
    suits: Suits = lambda part: True,
    example: str = "editorials",
    classes: bool = False,
) -> Data:
    """Draw the strip and the way in. The page waits until the data is whole.

    `suits` picks the examples on offer, and `example` the first on show. `target=False` asks for no rows to count,
    and `two_counts=False` takes them from a file only. With `classes`, a file of several opens on all of them at once.
    """
    space, bar = tab.workspace(), strip.draw()
    with bar.notes.container():
        uploads.read_waiting(every_class=classes)
    examples = {
        name: each.title for name, each in EXAMPLES.items() if _on_offer(name, suits, space.way == "example")
    }
    strip.buttons(bar)
    if own := space.own:
        settings.visit().example = ""
        settings.visit().shown.update(links.own_query(own))
        _about_the_link(bar, own)
        try:
            data = own_data(bar, own, examples, wants_rows=target, two_counts=two_counts, classes=classes)
        except show.Waiting:
            if target:  # An empty sidebar closes, which would move the form that is being filled in.
                st.sidebar.caption("The settings appear once you have given the data.")
            raise
        name_the_class(data)
    else:
        chosen = (
            space.example if space.example in EXAMPLES and _on_offer(space.example, suits, True) else None
        )
        data = _example(bar, chosen or example, chosen=chosen is not None)
        _about_the_link(bar, None)
        if space.is_open:
            with bar.way_in:
                way_in.labels_step(space, examples, chosen or example)
                way_in.set_aside(space)
    if classes:
        data = _with_all_classes(data)
    with bar.facts:
        data = replace(data, topic=pick_topic(data))
    _name_the_design_columns(data)
    show.warnings(data.warnings)
    code = data.code or snippets.loading(data.part, data.topic, data.validation_file, data.target_file)
    if data.is_example and data.validation_file:
        code = f"# To download the file, press “Other examples” and then “This example as a file”.\n{code}"
    return replace(data, code=code)


def _with_all_classes(data: Data) -> Data:
    """Where every class is counted and both files tell them all apart: a part for each topic, not each class."""
    labels, rows = data.validation_file, data.target_file
    if (
        not (labels and rows and labels.reading.whole and rows.reading.whole)
        or labels.positive != EVERY_CLASS
    ):
        return data
    ours, theirs = labels.reading.whole, rows.reading.whole
    parts = ours.parts if rows is labels else paired(ours.parts, theirs.parts)
    parts = {
        topic: replace(part, target=in_order(part.target, ours.answers["classes"]), truth=None)
        for topic, part in parts.items()
        if isinstance(part.target, Tally)
    }
    return replace(data, parts=parts, warnings=shared_count(ours.parts, theirs.parts))


def _on_offer(name: str, suits: Suits, wanted: bool) -> bool:
    """An example is read only when it is `wanted`, since that takes a moment."""
    return wanted and all(map(suits, EXAMPLES[name].reading.parts.values()))


def _about_the_link(bar: Strip, own: Own | None) -> None:
    arrival, browser = settings.visit().arrival, tab.current()
    if own and own.uploads:
        arrival.file_is_missing = browser.lost_files = False
    with bar.notes.container():
        for sentence in arrival.ignored:
            st.warning(show.text(sentence))
        if own and own.has_labels and own.has_rows:
            return
        if browser.lost_files:
            st.warning(f"Your files are no longer kept, so please give them again. {SHELF}")
        elif arrival.file_is_missing:
            st.info(f"This link is for a file that this tab does not have. {SHELF}")


def name_the_class(data: Data) -> None:
    """Say in the strip what is counted in the user's data."""
    own, side = tab.workspace().own, next(iter(data.parts.values())).validation
    if isinstance(side, Tally) and side.outcome != "share":
        data.strip.say(
            "Counting",
            EVERY_CLASS if side.bounds is None else "ratings from {:g} to {:g}".format(*side.bounds),
        )
        return
    if own and own.sheets and data.target_file is None:
        named = data.sheet_class
        data.strip.say("Counting", f"the class {named!r}" if named else "the class that the sheet asks for")
        return
    files = [file for file in (data.validation_file, data.target_file) if file and file.positive]
    names = {
        AS_NAMED: "the positive class",
        OTHER_CLASS: "the matrix's negative class",
        EVERY_CLASS: EVERY_CLASS,
    }
    said = [names.get(file.positive, f"the class {file.positive!r}") for file in files] or [names[AS_NAMED]]
    differs = said[-1].casefold() != said[0].casefold()
    data.strip.say(
        "Counting", f"{said[0]} ({files[-1].positive!r} in {files[-1].name})" if differs else said[0]
    )


def _name_the_design_columns(data: Data) -> None:
    sides = [side for side in (data.part.validation, data.part.target) if isinstance(side, Tally)]
    for role, title in _DESIGN_COLUMNS.items():
        having = (side for side in sides if getattr(side, role) is not None)
        if columns := dict.fromkeys(side.columns.get(role, role) for side in having):
            data.strip.say(title, words.listed(columns))


def pick_topic(data: Data) -> str:
    """The part to show."""
    names = list(data.parts)
    if len(names) == 1:
        return names[0]
    answers = settings.answers()
    topic = answers.topic if answers.topic in names else names[0]
    keep = partial(setattr, answers, "topic")
    titles = {name: name for name in names}
    options: dict[str, Any] = {"style": "select", "width": 220, "label_visibility": "collapsed"}
    fields.choice("Topic or class", "topic", titles, topic, keep, **options)
    show.record("setting", f"Topic or class: {topic}")
    return topic


def example_answers(name: str, *, chosen: bool = False) -> Answers:
    """What has been said about a built-in set of data. It goes into the URL."""
    answers = settings.show_example(name)
    query = links.answers_query(answers)
    if name in EXAMPLES and (chosen or query):
        query = {"example": name} | query
    settings.visit().shown.update(query)
    return answers


def _example(bar: Strip, name: str, *, chosen: bool) -> Data:
    example = EXAMPLES[name]
    file = None if example.csv is None else File(f"{name}.csv", example.csv, example.reading, example.answers)
    bar.say("Example", example.title)
    bar.say("Counting", example.counted)
    bar.note(example.about if file else f"{example.about} {example.reading.parts[''].validation}")
    return Data(
        parts=example.reading.parts,
        design={"sampling": example.sampling, "labelled": example.labelled, "size": example.size},
        answers=example_answers(name, chosen=chosen),
        validation_file=file,
        target_file=file,
        is_example=True,
        strip=bar,
    )
