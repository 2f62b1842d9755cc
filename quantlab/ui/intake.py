"""Read the files that are waiting, and put each where it belongs. Data is replaced only by what could be read."""

from collections.abc import Sequence
from typing import Any

from quantlab.counts import Tally
from quantlab.errors import AmbiguousInput, InputError
from quantlab.planning.filled import GROUPING, FilledSheet, read_sheet, target_answers
from quantlab.planning.matching import WrongTarget
from quantlab.planning.rounds import is_sheet
from quantlab.readers import Reading, read_beside, read_file
from quantlab.readers.answers import EVERY_CLASS, OTHER_CLASS
from quantlab.readers.pairing import has_target, has_validation
from quantlab.readers.ratings import ratings_question
from quantlab.ui.files import OF_BOTH_FILES, OF_THE_CLASS, Draft, File, Sheet
from quantlab.ui.model import Own


def waiting(own: Own) -> Draft | None:
    """The next file to try. Labels go before rows, and no file passes one that has a question open."""
    in_order = sorted(own.drafts, key=lambda draft: draft.place == "rows")
    first = next((draft for draft in in_order if draft.problem is None or draft.question), None)
    return first if first and first.problem is None else None


def take_in(own: Own, *, every_class: bool = False) -> None:
    """Try each waiting file. One that cannot be read stays a draft, with its question or error.

    With `every_class`, a file of several classes is not asked which of them is counted.
    """
    labelled: list[str] = []
    while draft := waiting(own):
        try:
            _take(own, draft, labelled)
        except InputError as problem:
            draft.problem = problem.with_traceback(None)
            if (
                every_class
                and draft.question
                and EVERY_CLASS in draft.question.choices
                and "positive" not in draft.answers
            ):
                draft.answer("positive", EVERY_CLASS)
            continue
        own.drafts = [each for each in own.drafts if each is not draft]
        for sheet in (each for each in own.drafts if each.needs_rows):
            sheet.problem = None


def _take(own: Own, draft: Draft, labelled: list[str]) -> None:
    """`labelled` names the files of labels that came in the same drop."""
    if not draft.is_sheet:
        try:
            if labels := _as_labels(own, draft):
                _take_labels(own, labels, labelled)
            else:
                _take_rows(own, draft)
            return
        except InputError:
            if not is_sheet(draft.data):
                raise
        draft.is_sheet, draft.answers = True, {}
    _take_sheet(own, draft)


def _as_labels(own: Own, draft: Draft) -> File | None:
    """The file, unless it is the rows to count."""
    sheet_waits = any(each.needs_rows for each in own.drafts) or (own.sheets and own.rows_file is None)
    if draft.place == "rows" or sheet_waits:
        return None
    if (
        not draft.not_ratings
        and (rated := ratings_question(draft.data, draft.answers))
        and not is_sheet(draft.data)
    ):
        raise rated
    try:
        reading = read_file(draft.data, **draft.answers)
    except AmbiguousInput as asked:
        # Rows take their class from the labels, so they are not asked about it on their own.
        if own.labels_file and asked.argument in OF_THE_CLASS and _has_no_labels(draft, asked):
            return None
        raise
    return File(draft.name, draft.data, reading, draft.answers) if has_validation(reading.parts) else None


def _has_no_labels(draft: Draft, asked: AmbiguousInput) -> bool:
    """Which class is counted makes no difference to that, so any answer will do to find out."""
    answers = dict(draft.answers)
    while asked.argument in OF_THE_CLASS and asked.argument not in answers and asked.choices:
        answers[asked.argument] = asked.choices[0]
        try:
            return not has_validation(read_file(draft.data, **answers).parts)
        except AmbiguousInput as again:
            asked = again
        except InputError:
            break
    return False


def _take_labels(own: Own, file: File, labelled: list[str]) -> None:
    if labelled:
        raise InputError(
            f"It has labels, and so has {labelled[0]}, which came with it. To count its rows, put it under “Rows to "
            "count”. To use its labels, upload it alone."
        )
    labelled.append(file.name)
    replaces = own.has_labels and (own.labels_file is None or own.labels_file.data != file.data)
    was_the_rows = own.rows_file is not None and own.rows_file.data == file.data
    if was_the_rows or (replaces and _has_unlabelled_rows(file.reading)):
        own.rows_file, own.rows_from = None, None
        own.drafts = [each for each in own.drafts if each.place != "rows" or each.problem is None]
    own.set_labels(file)


def _take_rows(own: Own, draft: Draft) -> None:
    if draft.place != "rows" and own.labels_file:
        if own.labels_file.data == draft.data:
            own.set_labels(None)
        else:
            draft.forget_the_class()
    draft.place = "rows"
    file = _as_rows(own, draft)
    if own.sheets:
        try:
            filled_sheets(own.sheets, file)
        except AmbiguousInput as asked:
            raise InputError(
                f"{asked.question} If so, remove the sheet, and give it again after this file."
            ) from None
    own.set_rows(file)


def _as_rows(own: Own, draft: Draft) -> File:
    """Read beside the labels, so that both count one class, and share the design's columns."""
    labels = own.labels_file
    said = labels.answers if labels else {}
    design = {role: said[role] for role in OF_BOTH_FILES if said.get(role)}
    reading = read_beside(
        labels.reading if labels else None, draft.data, design, **_as_drawn(own) | draft.answers
    )
    if not has_target(reading.parts):
        raise InputError(
            "It holds a confusion matrix, not rows to count. Upload the classifier's predictions."
        )
    classes = reading.choices.get("positive")
    if labels and labels.positive == OTHER_CLASS and classes and "positive" not in draft.answers:
        raise AmbiguousInput(
            "The class that is counted is the one that the matrix calls negative. Which is that in this file?",
            "positive",
            classes,
        )
    return File(draft.name, draft.data, reading, draft.answers, beside=labels is not None)


def _as_drawn(own: Own) -> dict[str, Any]:
    """A sheet knows how its rows were read, so they raise no question."""
    if own.sheets:
        return target_answers(own.sheets[-1].filled)
    sheet = next((each for each in own.drafts if each.needs_rows), None)
    return target_answers(sheet.data, sheet.answers.get("tab")) if sheet else {}


def _has_unlabelled_rows(reading: Reading) -> bool:
    targets = (part.target for part in reading.parts.values())
    return any(isinstance(target, Tally) and target.labels < target.total for target in targets)


def _take_sheet(own: Own, draft: Draft) -> None:
    """A sheet joins those of earlier rounds, and replaces one of the same name."""
    rows = own.target_file
    try:
        filled = read_sheet(draft.data, rows.data if rows else None, **draft.answers)
    except WrongTarget as wrong:
        raise InputError(
            f"It does not go with the rows in use. {wrong} To start afresh with the sheet, press Change, remove "
            "those rows, and give it again."
        ) from None
    others = (each for each in own.sheets if each.name != draft.name and each.data != draft.data)
    sheets = (*others, Sheet(draft.name, draft.data, filled, draft.answers))
    filled_sheets(sheets, rows)
    own.set_sheets(sheets)


def pooling(sheets: Sequence[Sheet], rows: File | None) -> dict[str, Any]:
    """The answers that `read_sheet` takes for all the sheets together."""
    answers = {name: value for name, value in (rows.answers if rows else {}).items() if name in GROUPING}
    return answers | (
        {"same_target": True} if any(each.answers.get("same_target") for each in sheets) else {}
    )


def filled_sheets(sheets: Sequence[Sheet], rows: File | None) -> FilledSheet:
    """The labels of all the sheets, in their place among the rows."""
    read: list[Any] = [sheet.filled for sheet in sheets]
    return read_sheet(read, rows.data if rows else None, **pooling(sheets, rows))
