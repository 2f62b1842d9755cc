"""A matrix with one more column, or row, that holds the size of each predicted class: a map's error matrix."""

from dataclasses import replace

import numpy as np

from quantlab import words
from quantlab.arrays import FloatArray
from quantlab.counts import Tally, tally
from quantlab.counts.class_tallies import is_whole, of_sizes
from quantlab.errors import InputError
from quantlab.readers.answers import EVERY_CLASS, Options
from quantlab.readers.matrices.found import Sizes
from quantlab.readers.reading import Reading
from quantlab.readers.values import column_of, read_numbers
from quantlab.readers.vocabulary import AREA, class_key, has

_COUNTS = {"pixels", "pixel", "population", "size"}
_WEIGHTS = {"weight", "weights", "wi", "wh"}


def names_sizes(heading: str) -> bool:
    """Whether a heading is that of the classes' sizes in the target, and not in the sample."""
    return has(heading, _COUNTS | AREA | _WEIGHTS) and not has(heading, {"sample", "samples"})


def with_sizes(reading: Reading, sizes: Sizes, block: FloatArray, options: Options) -> Reading:
    """The reading of the matrix `block`, with the sizes as the rows to count."""
    heading, names = sizes.heading, list(sizes.cells)
    amounts = read_numbers(column_of(sizes.cells.values(), heading), options.decimal, counts=True)
    # A count of rows has its own noise. An area or a share is exact.
    are_rows = not (amounts % 1).any() and has(heading, _COUNTS) and not has(heading, AREA)
    are_shares = not are_rows and is_whole(amounts.sum())
    if np.array_equal(amounts, block.sum(axis=int(sizes.truth == "columns"))):
        raise InputError(
            f"{heading!r} only adds up the labelled rows. Call it 'Total', or give in its place how much of all "
            "the rows being counted has each prediction."
        )
    if reading.answers["truth"] != sizes.truth:
        raise InputError(
            "The sizes beside the matrix are those of the true classes, and a correction needs those of the "
            "predicted classes. Check which axis holds the truth, or take the sizes out."
        )
    if has(heading, _WEIGHTS) and not are_shares:
        raise InputError(
            f"{heading!r} adds up to {amounts.sum():g}, so it is not each predicted class's share of the whole. "
            "Give those shares, or each class's area or size."
        )
    rows = of_sizes(dict(zip(names, amounts, strict=True)))
    note = f"{heading!r} holds the size of each predicted class, which is taken as exact."
    if are_rows:
        rows = tally(flagged=names, count=amounts, classes=names)
        note = f"{heading!r} holds the rows to count: {words.number(rows.total)} in all."
    keys = np.array([class_key(name) for name in rows.classes or ()])[rows.level]

    def target(part: str) -> Tally:
        if classes := reading.answers.get("classes"):
            named = {class_key(name): name for name in classes}
            flagged = np.array([named.get(key) for key in keys], dtype=object)
            return tally(flagged=flagged, count=rows.count, classes=classes)
        positive = reading.answers["positive"]
        return tally(
            flagged=keys == class_key(part if positive == EVERY_CLASS else positive), count=rows.count
        )

    parts = {name: replace(part, target=target(name)) for name, part in reading.parts.items()}
    size = None if are_shares else float(amounts.sum())
    return replace(reading, parts=parts, notes=(*reading.notes, note), size=size)
