"""A matrix with one more column, or row, that holds the size of each predicted class: a map's error matrix."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from quantlab import words
from quantlab.counts import Tally, tally
from quantlab.counts.classes import is_whole, of_sizes
from quantlab.errors import InputError
from quantlab.readers.answers import AXES, EVERY_CLASS, Options
from quantlab.readers.matrices.found import Found
from quantlab.readers.reading import Reading
from quantlab.readers.values import column_of, read_numbers
from quantlab.readers.vocabulary import AREA, class_key, has

_COUNTS = {"pixels", "pixel", "population", "size"}
_WEIGHTS = {"weight", "weights", "wi", "wh"}


@dataclass(frozen=True)
class Sizes:
    """How much of the target is predicted as each class."""

    heading: str
    amounts: dict[str, float]
    truth: str
    """The axis that holds the truth, if these are indeed the predicted classes'."""

    @property
    def total(self) -> float:
        return sum(self.amounts.values())

    @property
    def are_rows(self) -> bool:
        """A count of rows has its own noise. An area or a share is exact."""
        whole = not any(amount % 1 for amount in self.amounts.values())
        return whole and has(self.heading, _COUNTS) and not has(self.heading, AREA)

    @property
    def are_shares(self) -> bool:
        return not self.are_rows and is_whole(self.total)


def names_sizes(heading: str) -> bool:
    """Whether a heading is that of the classes' sizes in the target, and not in the sample."""
    return has(heading, _COUNTS | AREA | _WEIGHTS) and not has(heading, {"sample", "samples"})


def sizes_beside(found: Found, options: Options) -> tuple[Found, Sizes] | None:
    """The matrix alone, and the sizes in its last column or row."""
    turned = replace(
        found,
        cells=list(zip(*found.cells, strict=True)),
        rows=found.columns,
        columns=found.rows,
        row_totals=found.column_totals,
        column_totals=found.row_totals,
    )
    for side, truth in ((found, AXES[1]), (turned, AXES[0])):
        *classes, last = side.columns
        square = set(map(class_key, classes)) == set(map(class_key, side.rows))
        if found.kind != "labelled" or not square or not names_sizes(last):
            continue
        sizes = read_numbers(column_of((row[-1] for row in side.cells), last), options.decimal, counts=True)
        size = len(classes)
        matrix = replace(
            found,
            cells=[row[:size] for row in found.cells[:size]],
            **{
                name: getattr(found, name)[:size]
                for name in ("rows", "columns", "row_totals", "column_totals")
            },
        )
        _refuse_sample_sizes(last, sizes, [row[:size] for row in side.cells], options)
        return matrix, Sizes(last, dict(zip(side.rows, sizes.tolist(), strict=True)), truth)
    return None


def _refuse_sample_sizes(
    heading: str, sizes: np.ndarray, rows: Sequence[Sequence[str]], options: Options
) -> None:
    cells = read_numbers(column_of((cell for row in rows for cell in row), ""), options.decimal, counts=True)
    if np.array_equal(sizes, cells.reshape(len(rows), -1).sum(1)):
        raise InputError(
            f"{heading!r} only adds up the labelled rows. Call it 'Total', or give in its place how much of all "
            "the rows being counted has each prediction."
        )


def with_sizes(reading: Reading, sizes: Sizes) -> Reading:
    """The matrix's reading, with the sizes as the rows to count."""
    if reading.answers["truth"] != sizes.truth:
        raise InputError(
            "The sizes beside the matrix are those of the true classes, and a correction needs those of the "
            "predicted classes. Check which axis holds the truth, or take the sizes out."
        )
    if has(sizes.heading, _WEIGHTS) and not sizes.are_shares:
        raise InputError(
            f"{sizes.heading!r} adds up to {sizes.total:g}, so it is not each predicted class's share of the whole. "
            "Give those shares, or each class's area or size."
        )
    rows, names = of_sizes(sizes.amounts), list(sizes.amounts)
    note = f"{sizes.heading!r} holds the size of each predicted class, which is taken as exact."
    if sizes.are_rows:
        rows = tally(flagged=names, count=list(sizes.amounts.values()), classes=names)
        note = f"{sizes.heading!r} holds the rows to count: {words.number(rows.total)} in all."
    keys = np.array([class_key(name) for name in rows.classes or ()])[rows.level]

    def target(part: str) -> Tally:
        if classes := reading.answers.get("classes"):
            named = {class_key(name): name for name in classes}
            return tally(flagged=pd.Series(keys).map(named), count=rows.count, classes=classes)
        positive = reading.answers["positive"]
        return tally(
            flagged=keys == class_key(part if positive == EVERY_CLASS else positive), count=rows.count
        )

    parts = {name: replace(part, target=target(name)) for name, part in reading.parts.items()}
    return replace(
        reading, parts=parts, notes=(*reading.notes, note), size=None if sizes.are_shares else sizes.total
    )
