"""The top of a page that works on data: the strip, the forms, and the example until the user gives their own."""

from collections.abc import Callable
from dataclasses import replace
from functools import cache, partial
from typing import Any

import streamlit as st

from quantlab import words
from quantlab.counts import Tally
from quantlab.counts.parts import Part
from quantlab.counts.spec import NO_CLASSIFIER
from quantlab.errors import AmbiguousInput, InputError
from quantlab.examples import EXAMPLES
from quantlab.loading import File, Loaded, load, try_load
from quantlab.loading.loader import NoLabels
from quantlab.readers.answers import AS_NAMED, EVERY_CLASS, OTHER_CLASS
from quantlab.readers.roles.verdicts import NoOutput
from quantlab.ui import fields, frame, links, settings, show, snippets, strip, tab, tab_store
from quantlab.ui.data import Data
from quantlab.ui.data_entry import cards, forms, loader_calls, questions
from quantlab.ui.workspace import SIDES, Answers, Side, Upload, UserData

Suits = Callable[[Part], bool]
_DESIGN_COLUMNS = {
    "weight": "Weighted by",
    "cluster": "Clusters",
    "stratum": "Strata",
    "probability": "Chances of being labelled",
}
_MISSING = {
    "validation": "Give a confusion matrix or some rows with true labels above, and the answer follows.",
    "target": "Give the rows to count above, and the answer follows.",
}
_HALF_TYPED = "Fill in the empty boxes above, and the answer follows."
_MOST_NAMED = 8


def data_panel(
    *,
    target: bool = True,
    two_counts: bool = True,
    suits: Suits = lambda part: True,
    example: str = "editorials",
    classes: bool = False,
) -> Data:
    """Draw the strip and the forms. The page waits until the data is whole.

    `suits` picks the examples on offer, and `example` the first on show. `target=False` asks for no rows to count,
    and `two_counts=False` takes them from a file only. With `classes`, a file of several opens on all of them at once.
    """
    space = tab.workspace()
    if space.own:
        needs = SIDES if target else SIDES[:1]
        return own_data(space.own, needs, two_counts=two_counts, suits=suits, classes=classes)
    chosen = space.example if space.example in EXAMPLES and _suits(space.example, suits) else None
    name = chosen or example
    shown = EXAMPLES[name]
    data = example_data(
        name, shown.title, shown.counted, _loaded_example(name), chosen=bool(chosen), classes=classes
    )
    forms.buttons(data.strip)
    data.strip.note(shown.about if shown.csv else f"{shown.about} {data.part.validation}")
    if space.is_open:
        forms.labels_form(data.strip, _examples(suits), name)
        forms.rows_form(replace(data, takes_counts=two_counts))
        cards.draw(data)
    hint = (
        "# To download the file, press “Other examples” and then “This example as a file”.\n"
        if shown.csv
        else ""
    )
    design: dict[str, Any] = {
        "sampling": shown.sampling,
        "labelled": shown.labelled,
        "size": shown.size,
        "unit": shown.unit,
    }
    design["covariates"] = shown.covariates
    return replace(data, design=design, code=hint + data.code)


@cache
def _loaded_example(name: str) -> Loaded:
    example = EXAMPLES[name]
    if isinstance(example.source, Part):
        return load([File(getattr(example.source, side), side) for side in SIDES])
    return load(File(example.csv, name=f"{name}.csv", answers=example.answers))


def _suits(name: str, suits: Suits) -> bool:
    return all(map(suits, _loaded_example(name).parts.values()))


def _examples(suits: Suits) -> dict[str, str]:
    """They are read only when the list is on show, since that takes a moment."""
    wanted = tab.workspace().way == "example"
    return {name: each.title for name, each in EXAMPLES.items() if wanted and _suits(name, suits)}


def example_data(
    name: str, title: str, counted: str, loaded: Loaded, *, chosen: bool = False, **reading: bool
) -> Data:
    """Draw the strip of a built-in set of data. What is said about it goes into the URL."""
    answers = settings.show_example(name)
    query = links.answers_query(answers)
    if name in EXAMPLES and (chosen or query):
        query = {"example": name} | query
    settings.visit().shown.update(query)
    bar = strip.draw()
    bar.say("Example", title)
    bar.say("Counting", counted)
    _about_the_link(bar, None)
    return _on_show(Data(loaded=loaded, strip=bar, answers=answers), **reading)


def own_data(
    own: UserData,
    needs: tuple[Side, ...],
    *,
    two_counts: bool = True,
    suits: Suits = lambda part: True,
    classes: bool = False,
    systems: bool = False,
) -> Data:
    """Draw the strip of the user's data. The page waits until it can be read, and has the sides that it `needs`."""
    space, bar = tab.workspace(), strip.draw()
    with bar.notes.container():
        loaded, problem = _read(own, systems, classes)
    data = Data(loaded=loaded, strip=bar, own=own, answers=own.answers, takes_counts=two_counts)
    settings.visit().example, settings.visit().data = "", data
    settings.visit().shown.update(links.own_query(own))
    forms.buttons(bar, examples=not systems)
    _name_the_files(data, own)
    _about_the_link(bar, own)
    asks = bool(own.new) or isinstance(problem, AmbiguousInput)
    missing = [] if problem else _missing(own, needs, two_counts)
    opened = space.is_open or (problem is not None and not asks)
    if systems and (opened or (missing and not asks)):
        forms.systems_forms(bar)
    elif not systems:
        if opened or ("validation" in missing and not asks):
            forms.labels_form(bar, _examples(suits))
        if opened or space.way == "counts" or (not asks and (missing or _may_lack_rows(data, own, needs))):
            forms.rows_form(data)
    unanswered = len(needs) > 1 and own.answers.sampling is None and not loaded.design and own.in_use()
    if opened or asks or missing or unanswered:
        cards.draw(data)
    if problem or asks or missing:
        if len(needs) > 1:  # An empty sidebar closes, which would move the form that is being filled in.
            st.sidebar.caption("The settings appear once you have given the data.")
        with bar.questions:
            _wait(data, own, problem)
        if loaded.entities and missing == ["validation"] and not problem:
            frame.go(
                "plan_labels", "No labels yet? Plan which entities to label", {}, type="primary", icon=None
            )
        if problem or own.is_empty:
            raise show.Waiting
        raise show.Waiting(_HALF_TYPED if own.typed.of(missing[0]) else _MISSING[missing[0]])
    design = dict(loaded.design) | ({"labelled": loaded.filled.labelled} if loaded.filled else {})
    data = _on_show(replace(data, design=design), classes=classes, systems=systems)
    _name_the_class(data)
    return data


def with_both_sides(data: Data) -> Data:
    """For a page that turns out to need labels and rows to count. It waits until they are given."""
    missing = [side for side in SIDES if data.own and side not in data.own.sides]
    if "validation" in missing and not tab.workspace().is_open:
        forms.labels_form(data.strip, {})
    if missing:
        forms.rows_form(data)
        raise show.Waiting(_MISSING[missing[0]])
    return data


def _read(own: UserData, systems: bool, every_class: bool) -> tuple[Loaded, InputError | None]:
    loader_calls.take_in(own)
    try:
        if lost := ", ".join(each.name for each in loader_calls.lost(own)):
            raise InputError(f"{lost}: no longer kept, so please give it again. {tab_store.LIMITS}")
        loaded = loader_calls.read(own, systems=systems, every_class=every_class)
    except InputError as problem:
        return try_load([]), problem
    return loaded, loaded.problem


def _missing(own: UserData, needs: tuple[Side, ...], two_counts: bool) -> list[Side]:
    """The sides that the page needs and does not have, and those that are only half typed."""
    has = own.sides - (set() if two_counts or not own.typed.of("target") else {"target"})
    half_typed = [side for side in SIDES if own.typed.of(side) and not own.typed.is_whole(side)]
    return [side for side in SIDES if side in half_typed or (side in needs and side not in has)]


def _may_lack_rows(data: Data, own: UserData, needs: tuple[Side, ...]) -> bool:
    """Whether every row has a label, so that the rows to count are probably still to come."""
    rows = [part.target for part in data.loaded.parts.values()]
    all_labelled = all(isinstance(each, Tally) and each.labels == each.total for each in rows)
    return "target" in needs and all_labelled and own.answers.sampling is None and not own.in_use("target")


def _wait(data: Data, own: UserData, problem: InputError | None) -> None:
    """Ask the first open question, or say what is wrong."""
    if own.new and not loader_calls.lost(own):
        questions.about_new_files(own)
    upload = next((each for each, report in data.reports.items() if report.problem), None)
    if isinstance(problem, AmbiguousInput) and (upload := upload or next(iter(own.in_use()), None)):
        questions.about_a_file(own, upload, problem, data.reports.get(upload))
    if problem:
        name = f"{upload.name}: " if upload and upload.name not in str(problem) else ""
        show.error(f"{name}{problem}")
    if upload and isinstance(problem, NoOutput):
        st.button(
            "There is no classifier yet: go by labels alone",
            on_click=upload.answer,
            args=({"flagged": NO_CLASSIFIER},),
        )
    if upload and isinstance(problem, NoLabels):
        questions.offer_to_count(own, upload)


def _on_show(data: Data, *, classes: bool = False, systems: bool = False) -> Data:
    """With the topic that is picked, and the Python for it."""
    loaded, whole = data.loaded, classes and data.loaded.whole
    data = replace(data, parts=whole or loaded.parts or {"": Part()})
    with data.strip.facts:
        data = replace(data, topic=_pick_topic(list(data.parts), data.answers))
    sides = [side for side in (data.part.validation, data.part.target) if isinstance(side, Tally)]
    for role, title in _DESIGN_COLUMNS.items():
        having = (side for side in sides if getattr(side, role) is not None)
        if columns := dict.fromkeys(side.columns.get(role, role) for side in having):
            data.strip.say(title, words.listed(columns))
    if data.own:
        data.strip.note(" ".join(loaded.notes))
    show.warnings(loaded.warnings)
    place = f"data.{'whole' if whole else 'parts'}[{data.topic!r}]"
    settings.visit().data = data = replace(
        data, code=snippets.sides(data.files, data.part, place, systems=systems)
    )
    return data


def _pick_topic(names: list[str], answers: Answers) -> str:
    if len(names) == 1:
        return names[0]
    topic = answers.topic if answers.topic in names else names[0]
    options: dict[str, Any] = {"style": "select", "width": 220, "label_visibility": "collapsed"}
    keep = partial(setattr, answers, "topic")
    fields.choice("Topic or class", "topic", {name: name for name in names}, topic, keep, **options)
    show.record("setting", f"Topic or class: {topic}")
    return topic


def _name_the_files(data: Data, own: UserData) -> None:
    """Everything that the user gave is named here: as in use, or as set aside."""
    idle = [each.name for each, report in data.reports.items() if report.set_aside]
    labels, rows = ([name for name in cards.in_use(own, side) if name not in idle] for side in SIDES)
    whose = "Numbers from the link" if own.from_link else "Your data"
    data.strip.say(whose, _listed(labels or rows) or "nothing yet")
    if labels and rows:
        data.strip.say("Rows to count", _listed(rows))
    if listed := cards.in_use(own, "universe"):
        data.strip.say("All entities", _listed(listed))
    if aside := idle + cards.set_aside(own):
        data.strip.say("Set aside", _listed(aside))
    for upload in (each for each in own.files if each.problem):
        with data.strip.notes.container():
            show.error(f"{upload.name} could not be read, and is set aside. {upload.problem}")
            st.button("Dismiss", key=f"dismiss_{own.files.index(upload)}", on_click=_dismiss, args=(upload,))


def _dismiss(upload: Upload) -> None:
    upload.problem = ""


def _listed(names: list[str]) -> str:
    return (
        ", ".join(names)
        if len(names) <= _MOST_NAMED
        else f"{', '.join(names[-3:])} and {len(names) - 3} more"
    )


def _about_the_link(bar: strip.Strip, own: UserData | None) -> None:
    arrival, browser = settings.visit().arrival, tab.current()
    if own and own.files:
        arrival.file_is_missing = browser.lost_files = False
    with bar.notes.container():
        for sentence in arrival.ignored:
            st.warning(show.text(sentence))
        if own and len(own.sides) == len(SIDES):
            return
        if browser.lost_files:
            st.warning(f"Your files are no longer kept, so please give them again. {tab_store.LIMITS}")
        elif arrival.file_is_missing:
            st.info(f"This link is for a file that this tab does not have. {tab_store.LIMITS}")


def _name_the_class(data: Data) -> None:
    """Say in the strip what is counted in the user's data."""
    side = data.part.validation or data.part.target
    if isinstance(side, Tally) and side.outcome != "share":
        data.strip.say(
            "Counting",
            EVERY_CLASS if side.bounds is None else "ratings from {:g} to {:g}".format(*side.bounds),
        )
        return
    ours, theirs = (str(data.read_as(each).get("positive", "")) for each in SIDES)
    names = {
        "": "the positive class",
        AS_NAMED: "the positive class",
        OTHER_CLASS: "the matrix's negative class",
    }
    name = data.positive or ours or theirs
    said = name if name == EVERY_CLASS else names.get(name, f"the class {name!r}")
    differs = theirs not in names and theirs.casefold() != name.casefold()
    data.strip.say("Counting", f"{said} ({theirs!r} in the rows to count)" if differs else said)
