"""Understand a table of any length in bounded memory.

Lines that agree in every column used, and in their score's level, are condensed into the first of them and a
number. The rules for a short table then run on those few lines.
"""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np
import pandas as pd

from quantlab import words
from quantlab.arrays import FloatArray, IntArray
from quantlab.counts import spec
from quantlab.counts.cells import added, row_cells
from quantlab.counts.grid import cuts_with, levels
from quantlab.errors import InputError
from quantlab.readers.answers import Options
from quantlab.readers.dates import are_dates, without_times
from quantlab.readers.judge_columns import other_judges
from quantlab.readers.roles import Roles, roles_of
from quantlab.readers.rows import Rows, understand, whole_numbers
from quantlab.readers.scores import Scoring
from quantlab.readers.tables import SAMPLE, Table
from quantlab.readers.values import filled, not_numbers, read_numbers

Progress = Callable[[float], object]
Lines = tuple[pd.DataFrame, pd.DataFrame]
"""Lines, and what the file's lines behind each add up to."""


def understand_table(table: Table, options: Options, progress: Progress | None = None) -> Rows:
    """Find the roles in the first rows, and what the values mean in all. `progress` is told the share read."""
    roles = roles_of(table.head, options)
    if len(table.head) <= SAMPLE:
        rows = understand(table.head, roles, options)
    elif "total" in roles.columns:  # Each line is an entity of its own.
        rows = understand(pd.concat(table.batches(roles.names)), roles, options)
    else:
        rows = _understand_long(table, roles, options, progress)
    rows.notes[1:1] = table.scan.notes
    if options.judges is None and not roles.judges and (others := other_judges(table.head, roles)):
        rows.notes.append(f"Not used, though it may be a further judge: {words.listed(others)}.")
    return rows


def _understand_long(table: Table, roles: Roles, options: Options, progress: Progress | None) -> Rows:
    scorings = _first_guess(table.head, roles, options)
    group = roles.columns.get("group")
    dated = group if group and are_dates(table.head[group], options.period) else None
    for _ in range(4):  # Later rows can show that the groups or scores are not what the first ones suggested.
        lines, sums = _condense(table, roles, scorings, dated, options, progress)
        rows = understand(lines, roles, options, sums["lines"].to_numpy())
        if dated and "period" not in rows.answers:
            dated = None
        elif rows.scorings and rows.scorings != scorings:
            scorings = rows.scorings
        else:
            return replace(rows, sums=sums.assign(count=rows.weights))
    raise InputError(
        "The scores can be read in more than one way. Say what they are with scale and score_of."
    )


def _first_guess(head: pd.DataFrame, roles: Roles, options: Options) -> dict[str, Scoring]:
    """Questions wait for the whole file, which may answer them."""
    if "score" not in roles.columns:
        return {}
    try:
        found = understand(head, roles, options).scorings
    except InputError:
        found = {}
    return found or {"?": Scoring(roles.columns["score"], scale="probabilities")}


def _keys_and_sums(
    lines: pd.DataFrame, roles: Roles, scorings: dict[str, Scoring], options: Options
) -> tuple[list[np.ndarray], dict[str, np.ndarray]]:
    """What parts lines besides their names and classes, and what one row of each line adds to a tally."""
    given = {role: roles.columns[role] for role in ("weight", "probability") if role in roles.columns}
    values = {role: read_numbers(lines[name], options.decimal).astype(float) for role, name in given.items()}
    labelled = bool(values) and np.any([filled(lines[name]) for name in roles.raters], axis=0)
    parting = list(spec.parting_keys(values, labelled).values())
    scores, by_level, sums = {name: scoring(lines) for name, scoring in scorings.items()}, [], {}
    if options.classes is not None and len(scorings) > 1:
        values |= {f"class{at}": each for at, each in enumerate(scores.values())}
        chances = np.array(list(scores.values()))
        odd = [not_numbers(lines[scorings[name].column], each) for name, each in scores.items()]
        # Scores beyond 0 and 1 may yet show that the scale is another than the first rows suggested.
        parting += [
            *spec.class_keys(values).values(),
            (chances < 0).any(0),
            (chances > 1).any(0),
            np.any(odd, 0),
        ]
    else:
        cuts = cuts_with(options.thresholds)
        by_level = [_level(lines[scorings[name].column], each, cuts) for name, each in scores.items()]
        sums = {f"score {name}": each for name, each in scores.items()}
    with np.errstate(over="ignore", invalid="ignore"):  # The tally refuses such weights, by their row.
        return [*by_level, *(pd.factorize(each)[0] for each in parting)], sums | spec.row_sums(values)


def _condense(
    table: Table,
    roles: Roles,
    scorings: dict[str, Scoring],
    dated: str | None,
    options: Options,
    progress: Progress | None,
) -> Lines:
    """In the column `dated`, the moments of one day count as equal."""
    numeric = [*map(roles.columns.get, ("score", "weight", "probability")), *roles.per_class.values()]
    held: list[Lines] = []

    def condensed(lines: pd.DataFrame, sums: pd.DataFrame | None = None) -> Lines:
        keys, each = _keys_and_sums(lines, roles, scorings, options)
        for name in (name for name in roles.names if name not in numeric):
            keys.append(_codes(without_times(lines[name]) if name == dated else lines[name]))
        if sums is None and "count" in roles.columns:
            count = whole_numbers(lines[roles.columns["count"]], options)
            each = {name: values * count for name, values in each.items()}
        _, cell = row_cells([keys[0].astype(np.int64, copy=False), *keys[1:]])
        first = np.full(cell.max() + 1, len(cell), dtype=np.int32)
        first[cell[::-1]] = np.arange(len(cell) - 1, -1, -1, dtype=np.int32)
        first = np.sort(first[first < len(cell)])
        adding = {"lines": None, **each} if sums is None else sums
        totals = {name: added(cell, values, 0)[cell[first]] for name, values in adding.items()}
        return lines.iloc[first], pd.DataFrame(totals, index=lines.index[first]).replace(
            [np.inf, -np.inf], np.nan
        )

    def merged() -> Lines:
        return condensed(pd.concat([lines for lines, _ in held]), pd.concat([sums for _, sums in held]))

    def add(batch: pd.DataFrame) -> None:
        held.append(condensed(batch))
        if sum(len(lines) for lines, _ in held[1:]) > max(len(held[0][0]), 400_000):
            held[:] = [merged()]

    with ThreadPoolExecutor(1) as worker:  # One batch is condensed while the next is read.
        adding = worker.submit(held.clear)
        for batch in filter(len, table.batches(roles.names)):
            adding.result()
            adding = worker.submit(add, batch)
            if progress:
                progress(min(table.scan.done, 1.0))
        adding.result()
    return merged()


def _codes(column: pd.Series) -> np.ndarray:
    """Whole numbers that are equal only where the cells are."""
    return np.asarray(column.cat.codes if column.dtype == "category" else pd.factorize(column)[0])


def _level(column: pd.Series, values: np.ndarray, cuts: FloatArray) -> IntArray:
    """From 0 up for a score, −1 for a blank, and past the last level for text."""
    finite = np.isfinite(values)
    if finite.all():
        return levels(values, cuts)
    others = np.where(not_numbers(column, values), len(cuts) + 1, -1)
    return np.where(finite, levels(np.where(finite, values, 0), cuts), others)
