"""The one entry for any file: a matrix, rows, or a tally file."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import cache
from typing import Any, TypeVar

import numpy as np
import pandas as pd

from quantlab import words
from quantlab.errors import AmbiguousInput, InputError
from quantlab.readers.among import among, has_several_classes
from quantlab.readers.answers import ALL, ANSWERS, Options, checked_answers
from quantlab.readers.condensing import Progress, understand_table
from quantlab.readers.counting import reading_of
from quantlab.readers.matrices import find_matrices, is_small
from quantlab.readers.reading import Reading
from quantlab.readers.roles import roles_of
from quantlab.readers.roles.finder import MissingColumn
from quantlab.readers.rows import Rows, understand
from quantlab.readers.sources import Sheet, Source, sheets_of
from quantlab.readers.tables import Table
from quantlab.readers.tally_file import read_tally_file
from quantlab.readers.vocabulary import names_output

Result = TypeVar("Result")

SHEET_MARK = "quantlab_design"
"""The column that makes a table a labelling sheet."""
_TRIALS = 30
"""How many readings are tried to see where the choices of one question lead."""


class LabellingSheet(InputError):
    """The file is a labelling sheet, which is read together with its target."""


def read_file(
    source: Source, *, matrices: bool = True, progress: Progress | None = None, **given: Any
) -> Reading:
    """Whatever the file holds. `given` are the fields of `Options`. With `matrices=False`, it is taken as rows."""
    options, sheets = Options.of(given), sheets_of(source)
    if sheets[0].tally_file is not None:
        return read_tally_file(sheets[0].tally_file, **checked_answers(given))

    found = cache(find_matrices)

    def read(sheet: Sheet, options: Options) -> Reading:
        named = [role for role, name in options.given("score", "flagged", "total", "weight").items() if name]
        if matrices and not named and (read_matrices := found(sheet)):
            return read_matrices(options)
        table = Table(sheet.container, options)
        if matrices and named and _head(table).empty and found(sheet):
            raise MissingColumn(f"The file is a confusion matrix, with no column for {named[0]}.", named[0])
        if SHEET_MARK in table.head:
            raise LabellingSheet(
                "This is a labelling sheet. Give it to the Plan labels page, to `quantlab estimate` or to read_sheet."
            )
        reading = reading_of(understand_table(table, options, progress), options)
        return replace(
            reading, columns=tuple(table.head.columns), answers={**reading.answers, **table.scan.answers}
        )

    try:
        name, reading = _one_sheet(sheets, options, read)
    except AmbiguousInput as asked:
        if not all(map(is_small, sheets)):
            raise
        trials = iter(range(_TRIALS))
        raise _pruned(asked, options, lambda options: _one_sheet(sheets, options, read), trials) from None
    if has_several_classes(reading):
        sheet = next(each for each in sheets if each.name == name)
        try:
            whole = read(sheet, replace(options, classes=ALL, positive=None))
        except InputError:  # Such as a report, which holds no full matrix.
            whole = None
        reading = among(reading, whole)
    if len(sheets) == 1:
        return reading
    return replace(
        reading,
        notes=(*reading.notes, f"This is the sheet {name!r}."),
        answers={**reading.answers, "sheet": name},
        choices={**reading.choices, "sheet": tuple(sheet.name for sheet in sheets)},
    )


def _head(table: Table) -> pd.DataFrame:
    """The first rows, or none if they cannot be read."""
    try:
        return table.head
    except InputError:
        return pd.DataFrame()


def _pruned(
    asked: AmbiguousInput,
    options: Options,
    read: Callable[[Options], object],
    trials: Iterator[int],
    most: float = np.inf,
) -> InputError:
    """The question with at `most` so many choices, and only those that lead on. If none does, what stops them."""
    kept: list[object] = []
    stops: list[InputError] = []
    for choice in asked.choices if asked.argument in ANSWERS else ():
        answered = replace(options, **checked_answers({asked.argument: choice}))
        try:
            if len(kept) < most and next(trials, None) is not None:
                read(answered)
        except InputError as error:
            if isinstance(error, AmbiguousInput) and error.argument != asked.argument:
                error = _pruned(error, answered, read, trials, most=1)
            if not isinstance(error, AmbiguousInput) or error.argument == asked.argument:
                stops.append(InputError(error.question) if isinstance(error, AmbiguousInput) else error)
                continue
        kept.append(choice)
    if not stops:
        return asked
    # Left with "none" alone, the user should learn what is wrong with the column that was meant.
    question = (
        f"{asked.question} It cannot be used as it stands. {stops[0]}" if kept == [""] else asked.question
    )
    return AmbiguousInput(question, asked.argument, kept) if kept else stops[0]


def read_table(source: Source, *, having: str | None = None, **given: Any) -> pd.DataFrame:
    """The file's rows under their header, uninterpreted. `having` is a column that marks the right sheet."""

    def read(sheet: Sheet, options: Options) -> pd.DataFrame:
        if having is not None and having not in Table(sheet.container, options).first(1):
            raise InputError(f"The file has no column {having!r}.")
        table = Table(sheet.container, options).first(np.inf)
        if table.empty:
            raise InputError("The file has no rows under its header.")
        return table

    return _one_sheet(sheets_of(source), Options.of(given), read, by_header=having is None)[1]


def open_rows(source: Source, **given: Any) -> Rows:
    """Every row of the file, understood but not counted."""

    def read(sheet: Sheet, options: Options) -> Rows:
        rows = Table(sheet.container, options).first(np.inf)
        return understand(rows, roles_of(rows, options), options)

    return _one_sheet(sheets_of(source), Options.of(given), read)[1]


def _one_sheet(
    sheets: list[Sheet], options: Options, read: Callable[[Sheet, Options], Result], *, by_header: bool = True
) -> tuple[str, Result]:
    """Read the sheet that is asked for, or the only one that could be meant."""
    if options.sheet is not None and sheets[0].name:
        names = [sheet.name for sheet in sheets]
        sheets = [sheet for sheet in sheets if sheet.name.casefold() == options.sheet.casefold()][:1]
        if not sheets:
            raise InputError(
                f"The file has no sheet {options.sheet!r}. It has {words.listed(names, most=20)}."
            )
    if len(sheets) == 1:
        return sheets[0].name, read(sheets[0], options)
    results: dict[str, Result | InputError] = {}
    failures: dict[str, InputError] = {}
    for sheet in sheets[:200]:
        try:
            results[sheet.name] = read(sheet, options)
        except LabellingSheet:
            raise
        except InputError as error:
            failures[sheet.name] = error
            asks = isinstance(error, AmbiguousInput) and error.argument not in ("score", "flagged")
            if asks or (by_header and _names_output(sheet)):
                results[sheet.name] = error
    results = results or {
        name: error for name, error in failures.items() if isinstance(error, AmbiguousInput)
    }
    if len(results) > 1:
        raise AmbiguousInput("The file has several sheets. Which one?", "sheet", results)
    name, result = next(iter((results or failures).items()))
    if isinstance(result, InputError):
        raise result
    return name, result


def _names_output(sheet: Sheet) -> bool:
    head = _head(Table(sheet.container, Options(last_row="data")))
    return len(head) > 1 and names_output(head.columns)
