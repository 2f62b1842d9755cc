"""The one table that every container turns into: named columns of text or numbers, in batches of rows."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property

import pandas as pd

from quantlab import words
from quantlab.errors import InputError
from quantlab.readers.answers import Options
from quantlab.readers.limits import MAX_CELLS, MAX_COLUMNS, STREAM_IT, at_most
from quantlab.readers.values import text_of
from quantlab.texts import TEXT

SAMPLE = 20_000
"""Columns are told apart by so many of their first rows."""


@dataclass
class Scan:
    """One pass over a container: what is asked of it, and what it has to report."""

    options: Options
    names: Sequence[str] | None = None
    """The columns that are needed, if not all. A container may give more."""
    done: float = 0.0
    """The share that has been read."""
    skipped: Counter[tuple[str, str]] = field(default_factory=Counter)
    """The lines that are no rows, by what they are: ("line", "above the header")."""
    said: list[str] = field(default_factory=list)
    answers: dict[str, str] = field(default_factory=dict)

    @property
    def notes(self) -> list[str]:
        skipped = (+self.skipped).items()
        return [*self.said, *(f"Skipped {words.rows(size, noun)} {why}." for (noun, why), size in skipped)]


Container = Callable[[Scan], Iterator[pd.DataFrame]]
"""Gives at least one batch, with the same columns in each. It may be called more than once."""


class Table:
    """A container's rows. Their index is the data row's number, from 0."""

    def __init__(self, container: Container, options: Options) -> None:
        self.container, self.scan = container, Scan(options)

    def batches(self, names: Sequence[str] | None = None) -> Iterator[pd.DataFrame]:
        """Read from the start. `scan` then tells of this pass."""
        self.scan, start = Scan(self.scan.options, names), 0
        for batch in self.container(self.scan):
            at_most(len(batch.columns), MAX_COLUMNS, "columns")
            wanted = batch if names is None else batch.reindex(columns=names)
            yield wanted.set_axis(pd.RangeIndex(start, start + len(batch)))
            start += len(batch)

    @cached_property
    def head(self) -> pd.DataFrame:
        """The whole table, or else more than `SAMPLE` of its first rows."""
        return self.first(SAMPLE + 1).head(SAMPLE + 1)

    def first(self, rows: float) -> pd.DataFrame:
        """At least so many rows, if there are."""
        held: list[pd.DataFrame] = []
        for batch in self.batches():
            held.append(batch)
            at_most(batch.index.stop * len(batch.columns), MAX_CELLS, "cells", STREAM_IT)
            if batch.index.stop >= rows:
                break
        table = pd.concat([batch for batch in held if len(batch)] or held[:1])
        # A separator at the end of each line makes a column with no name and no values.
        return table.drop(columns=[n for n in table.filter(regex=r"^column \d+$") if table[n].isna().all()])


def typed(frame: pd.DataFrame) -> pd.DataFrame:
    """A frame with text for its names, and for cells of no one type. A named index becomes a column."""
    at_most(len(frame.columns), MAX_COLUMNS, "columns")
    named = any(name is not None and name not in frame.columns for name in frame.index.names)
    frame = frame.reset_index(drop=not named, allow_duplicates=True)
    names = [text_of(name) for name in frame.columns]
    if len(set(names)) < len(names):
        raise InputError(f"Some columns share a name: {words.listed(names)}. Rename them.")
    table = frame.set_axis(names, axis=1)
    for name in table.columns[table.dtypes == "object"]:
        table[name] = table[name].map(text_of).replace("", None).astype(TEXT)
    return table
