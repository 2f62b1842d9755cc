"""The one entry for any file: a matrix, rows, a log or a tally file."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from functools import cache
from typing import Any, TypeVar

import numpy as np
import pandas as pd

from quantlab import words
from quantlab.counts.design_columns import ask_about_design, candidates, role_named
from quantlab.errors import AmbiguousInput, InputError
from quantlab.readers.answers import ALL, ANSWERS, Options, checked_answers
from quantlab.readers.assembled import Assembled
from quantlab.readers.condensing import Progress, understand_table
from quantlab.readers.counting import has_several_classes, reading_of, with_all_classes
from quantlab.readers.logs.answer_table import table_of
from quantlab.readers.logs.opening import log_in
from quantlab.readers.matrices import find_matrices, is_small
from quantlab.readers.reading import Reading, by_title
from quantlab.readers.reshaping import reshaped
from quantlab.readers.roles import find_roles, roles_of
from quantlab.readers.roles.amounts import columns_by_topic
from quantlab.readers.roles.finder import Finder, MissingColumn
from quantlab.readers.roles.truth import are_wins
from quantlab.readers.rows import Rows, understand
from quantlab.readers.sources import Sheet, Source, content, sheets_of
from quantlab.readers.tables import SAMPLE, Table
from quantlab.readers.tally_file import read_tally_file
from quantlab.readers.values import filled
from quantlab.readers.vocabulary import has, names_output

Result = TypeVar("Result")

SHEET_MARK = "quantlab_design"
"""The column that makes a table a labelling sheet."""
_PROSE = {"text", "sentence", "input", "instruction"}
"""Such a column with gaps is a remark, and not what tells the items apart."""
_TRIALS = 30
"""How many readings are tried to see where the choices of one question lead."""


class LabellingSheet(InputError):
    """The file is a labelling sheet, which is read together with its target."""


def _opened(
    source: Source, given: Mapping[str, Any], *, texts: bool = True
) -> tuple[list[Sheet], Assembled | None]:
    """The sheets of a source, which may have been assembled already."""
    source = content(source) if hasattr(source, "read") else source
    if log := log_in(source, texts=texts):
        source = table_of([log], Options.of(given))
        source.notes += source.warnings
    if isinstance(source, Assembled):
        return sheets_of(source.table), source
    return sheets_of(source), None


def read_file(
    source: Source, *, matrices: bool = True, progress: Progress | None = None, **given: Any
) -> Reading:
    """Whatever the file holds. `given` are the fields of `Options`. With `matrices=False`, it is taken as rows."""
    sheets, assembled = _opened(source, given, texts=False)
    if sheets[0].tally_file is not None:
        return read_tally_file(sheets[0].tally_file, **checked_answers(given))
    given = assembled.settled(given) if assembled else given
    found = cache(find_matrices if matrices and not assembled else lambda sheet: None)

    def read(sheet: Sheet, options: Options) -> Reading:
        named = roles_of_rows(options)
        table = Table(sheet.container, options)
        if not named and (read_matrices := found(sheet)) and not columns_by_topic(head_of(table)):
            return read_matrices(options)
        if named and head_of(table).empty and found(sheet):
            raise MissingColumn(f"The file is a confusion matrix, with no column for {named[0]}.", named[0])
        return _read_rows(table, options, assembled, progress)

    def with_classes(sheet: Sheet, options: Options) -> Reading:
        reading, whole = read(sheet, options), None
        if not has_several_classes(reading):
            return reading
        with suppress(InputError):  # Such as a report, which holds no full matrix.
            whole = read(sheet, replace(options, classes=ALL, positive=None))
        return with_all_classes(reading, whole)

    def attempt(answers: Mapping[str, Any], read: Callable[[Sheet, Options], Reading] = read) -> Reading:
        return _of_sheets(sheets, Options.of(answers), read, found)

    try:
        return attempt(given, with_classes)
    except AmbiguousInput as asked:
        if not all(map(is_small, sheets)):
            raise
        raise _pruned(asked, given, attempt, iter(range(_TRIALS))) from None


def roles_of_rows(options: Options) -> list[str]:
    """The roles that were named and that no matrix has."""
    named = [
        role for role, name in options.given("score", "flagged", "judges", "total", "weight").items() if name
    ]
    return [*named, "label"] if options.combine or isinstance(options.label, tuple) else named


def _of_sheets(
    sheets: list[Sheet],
    options: Options,
    read: Callable[[Sheet, Options], Reading],
    found: Callable[[Sheet], object],
) -> Reading:
    """The one sheet that is meant, or with the answer "all" a topic for each that holds a matrix."""
    if len(sheets) == 1:
        return _one_sheet(sheets, options, read)[1]
    names, tabs = [sheet.name for sheet in sheets], [sheet for sheet in sheets[:200] if _holds(found, sheet)]
    every = [ALL] if len(tabs) > 1 and ALL not in map(str.casefold, names) else []
    if options.sheet in every:
        name, reading = ALL, by_title({tab.name: read(tab, options) for tab in tabs})
    else:
        try:
            name, reading = _one_sheet(sheets, options, read)
        except AmbiguousInput as asked:
            if asked.argument != "sheet" or not every:
                raise
            question = f"{asked.question} With all, each matrix is a topic."
            raise AmbiguousInput(question, "sheet", (*asked.choices, ALL)) from None
        reading = replace(reading, notes=(*reading.notes, f"This is the sheet {name!r}."))
    return replace(
        reading,
        answers={**reading.answers, "sheet": name},
        choices={**reading.choices, "sheet": (*names, *every)},
    )


def _holds(found: Callable[[Sheet], object], sheet: Sheet) -> bool:
    try:
        return bool(found(sheet))
    except InputError:
        return False


def _for_outcome(head: pd.DataFrame, options: Options) -> Options:
    """Wins, ties and losses are ratings from 0 to 1."""
    return replace(options, bounds=(0.0, 1.0)) if are_wins(head, options) else options


def _read_rows(
    table: Table, options: Options, assembled: Assembled | None, progress: Progress | None
) -> Reading:
    if SHEET_MARK in table.head:
        raise LabellingSheet(
            "This is a labelling sheet. Give it to the Plan labels page, to `quantlab estimate` or to read_sheet."
        )
    table, options = reshaped(table, _for_outcome(table.head, options))
    rows = understand_table(table, options, progress)
    rows.answers |= table.scan.answers
    _ask_about_design(table, rows, options)
    if assembled:
        rows.answers, rows.choices = assembled.answers | rows.answers, rows.choices | assembled.choices
        # The first note names the columns, which for logs the user has not seen.
        rows.notes[: int(assembled.from_logs)] = assembled.notes
    return replace(reading_of(rows, options), columns=tuple(table.head.columns))


def _ask_about_design(table: Table, rows: Rows, options: Options) -> None:
    """A long file is read again for its labelled rows, but only for a column whose first values repeat."""
    open_roles = [role for role in ("weight", "stratum", "cluster") if getattr(options, role) is None]
    head, roles, is_long = table.head, rows.roles, rows.sums is not None
    names = [name for name in candidates(head) if name not in roles.names and role_named(name) in open_roles]
    names = [name for name in names if not (has(name, _PROSE) and head[name].hasnans)]
    if not (names := [name for name in names if role_named(name) == "weight" or not head[name].is_unique]):
        return
    again = is_long and roles.raters and any(role_named(name) != "weight" for name in names)
    labelled = []
    for batch in table.batches([*names, *roles.raters]) if again else [head]:
        has_label = np.any([np.zeros(len(batch)), *(filled(batch[name]) for name in roles.raters)], axis=0)
        labelled.append(batch.loc[has_label, names])
        if sum(map(len, labelled)) > SAMPLE:
            break
    ask_about_design(head[names], pd.concat(labelled), open_roles)


def head_of(table: Table) -> pd.DataFrame:
    """The first rows, or none if they cannot be read."""
    try:
        return table.head
    except InputError:
        return pd.DataFrame()


def roles_so_far(head: pd.DataFrame, given: Mapping[str, Any]) -> Finder:
    """The roles that are settled before the first question or error, for showing a table that may not be read yet."""
    finder = Finder(head, Options())
    with suppress(InputError):
        finder = Finder(head, _for_outcome(head, Options.of(given)))
        find_roles(finder)
    return finder


def _pruned(
    asked: AmbiguousInput,
    given: Mapping[str, Any],
    read: Callable[[Mapping[str, Any]], object],
    trials: Iterator[int],
    most: float = np.inf,
) -> InputError:
    """The question without the choices that lead nowhere, as long as two are left. If none leads on, what stops them.

    Once `most` choices have led on, the rest are not tried.
    """
    kept: list[object] = []
    stops: list[InputError] = []
    for choice in asked.choices if asked.argument in ANSWERS else ():
        answered = {**given, asked.argument: choice}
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
    if stops and not kept:
        return stops[0]
    if not stops or len(kept) > 1:
        return AmbiguousInput(asked.question, asked.argument, kept) if stops else asked
    if kept == [""]:  # The user should learn what is wrong with the column that was meant.
        return InputError(f"{stops[0]} Mend it, or say that there is no {asked.argument}.")
    other = "" if "" in asked.choices else next(each for each in asked.choices if each != kept[0])
    return AmbiguousInput(asked.question, asked.argument, [c for c in asked.choices if c in (*kept, other)])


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
    sheets, assembled = _opened(source, given)

    def read(sheet: Sheet, options: Options) -> Rows:
        table = Table(sheet.container, options)
        table, options = reshaped(table, _for_outcome(table.head, options))
        whole = table.first(np.inf)
        rows = understand(whole, roles_of(whole, options), options)
        _ask_about_design(table, rows, options)
        return rows

    return _one_sheet(sheets, Options.of(assembled.settled(given) if assembled else given), read)[1]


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
    head = head_of(Table(sheet.container, Options(last_row="data")))
    return len(head) > 1 and names_output(head.columns)
