"""Turns what the user has given into a page's data, and asks for what is missing."""

from collections.abc import Mapping

import streamlit as st

from quantlab.counts import Counts, Tally
from quantlab.counts.parts import Part
from quantlab.planning.filled import FilledSheet
from quantlab.readers.pairing import paired, shared_count
from quantlab.ui import (
    intake,
    several,
    show,
    snippets,
    strip,
    tab,
    typed,
    uploads,
    way_in,
)
from quantlab.ui.cache import remembered
from quantlab.ui.data import Data
from quantlab.ui.model import Own
from quantlab.ui.strip import Strip

_ONE_MATRIX = (
    "The labels have no topics, so the same error rates are assumed for every topic. If the classifier does better "
    "on some topics than on others, their shares are off by more than their intervals show. To avoid that, give "
    "labels or a matrix for each topic."
)


def own_data(
    bar: Strip, own: Own, examples: Mapping[str, str], *, wants_rows: bool, two_counts: bool, classes: bool
) -> Data:
    space = tab.workspace()
    with_counts = wants_rows and two_counts
    has_rows = own.has_rows if with_counts else own.target_file is not None
    lacks_rows = wants_rows and not has_rows and not own.sheets
    strip.name_own(bar, own, with_counts=with_counts)
    if not any(draft.question for draft in own.drafts):
        with bar.way_in:
            if space.is_open or not own.has_labels:
                way_in.labels_step(space, examples, None)
                way_in.set_aside(space)
        with bar.questions.container():
            changing = space.way not in (None, "example") and (wants_rows or own.rows_source == "file")
            # The form for several classes takes their sizes itself.
            changing = changing and (own.has_labels or not (space.way == "type" and own.types_classes))
            if changing or (lacks_rows and own.has_labels):
                way_in.rows_step(own, two_counts=two_counts)
            elif own.rows_file and not own.has_labels:
                uploads.card(own, own.rows_file)
    with bar.questions.container():
        uploads.problems(own)
    if filled := filled_sheets(own):
        return _from_sheets(bar, own, filled)
    with bar.questions.container():
        uploads.ask_about_unused_columns(own)
    for file in (own.labels_file, own.rows_file if own.rows_source == "file" else None):
        if file:
            whole = file.reading.whole if classes and several.counts_every_class(own) else None
            bar.note(f"{file.name}: {' '.join((whole or file.reading).notes)}")
    if not own.has_labels:
        raise show.Waiting(_no_labels(own))
    labelled = own.labels_file.reading.parts if own.labels_file else {"": Part(validation=own.typed.matrix())}
    if not own.labels_file:
        bar.note(str(labelled[""].validation))
    if lacks_rows:
        raise show.Waiting("Give the rows to count above, and the answer follows.")
    return _paired(bar, own, labelled, with_counts=with_counts)


def _no_labels(own: Own) -> str:
    if own.rows_file is None:
        return "Fill in every number above, and the answer follows." if own.typed.numbers else ""
    return (
        f"No true labels were found in {own.rows_file.name}, so its rows are the ones to count. To correct that "
        "count, give a confusion matrix or labelled rows above. If the file does have labels, name their column "
        "under “Change how it is read”."
    )


def _paired(bar: Strip, own: Own, labelled: Mapping[str, Part], *, with_counts: bool) -> Data:
    counted: Mapping[str, Part] = own.target_file.reading.parts if own.target_file else {}
    if with_counts and own.rows_source == "counts":
        counted = {"": Part(target=own.typed.counts())}
    if with_counts and own.rows_source == "same" and all(map(_all_labelled, counted.values())):
        bar.note("Every row has a label. To correct a count of other rows, press Change and give those.")
    one_matrix = list(labelled) == [""] and len(counted) > 1
    if one_matrix:
        bar.note(_ONE_MATRIX)
    return Data(
        parts=labelled if not counted or counted is labelled else paired(labelled, counted),
        answers=own.answers,
        validation_file=own.labels_file,
        target_file=own.target_file,
        warnings=shared_count(labelled, counted),
        across_topics=_ONE_MATRIX if one_matrix else "",
        strip=bar,
    )


def _all_labelled(part: Part) -> bool:
    return isinstance(part.target, Tally) and part.target.labels == part.target.total


def filled_sheets(own: Own) -> FilledSheet | None:
    """The labels of all the filled sheets, pooled. None if there is no sheet."""
    if not own.sheets:
        return None
    rows = own.rows_file
    key = own.sheets, rows and rows.data, *intake.pooling(own.sheets, rows).items()
    return remembered(key, lambda: intake.filled_sheets(own.sheets, rows), "Reading the sheet")


def sheets_code(own: Own) -> str:
    """Python for `filled_sheets`."""
    target = [repr(own.rows_file.name)] if own.rows_file else []
    each = [
        snippets.call("read_sheet", repr(sheet.name), *target, **sheet.answers)
        if sheet.answers
        else repr(sheet.name)
        for sheet in own.sheets
    ]
    return snippets.call(
        "read_sheet", f"[{', '.join(each)}]", *target, **intake.pooling(own.sheets, own.rows_file)
    )


def _from_sheets(bar: Strip, own: Own, filled: FilledSheet) -> Data:
    bar.note(" ".join(filled.notes))
    return Data(
        parts={"": Part(validation=filled.rows, target=filled.rows)},
        design=filled.design | {"labelled": filled.labelled},
        answers=own.answers,
        target_file=own.rows_file,
        warnings=filled.warnings,
        sheet_class=filled._latest.positive,
        code=f"import quantlab as ql\n\nvalidation = target = {sheets_code(own)}.rows",
        strip=bar,
    )


def ask_counts(data: Data, why: str) -> Counts:
    """Two typed counts, for a page that turns out to need them. It waits until they are given."""
    own = tab.workspace().mine()
    if own.rows_source != "counts":
        own.rows_from = "counts"
    strip.name_counts(data.strip, own)
    if tab.workspace().way or not own.has_rows:
        with data.strip.questions.container():
            st.markdown(why)
            typed.counts_form()
    counts = own.typed.counts()
    if counts is None:
        raise show.Waiting("Give both counts above, and the answer follows.")
    return counts
