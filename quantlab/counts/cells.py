"""Number the combinations of some keys, so that rows or cells that agree on all of them can be added up."""

import math
from collections.abc import Mapping
from functools import reduce
from itertools import compress
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from quantlab.arrays import FloatArray, IntArray

BLOCK = 2**15
"""Rows at a time: few enough to stay in the processor's cache."""
_BITS = 62


def row_cells(keys: list[Any]) -> tuple[list[NDArray[Any]], IntArray]:
    """The combinations of `keys`, and which one each row has. Some combinations may have no row.

    A key is an array, or one whole number for all the rows. Combinations are sorted by the keys of whole numbers,
    and then by those of floats, which should be 0 in most rows.

    >>> row_cells([np.array([5, 0, 5]), 7])
    ([array([0, 5]), array([7, 7])], array([1, 0, 1]))
    """
    are_floats = [np.asarray(key).dtype.kind == "f" for key in keys]
    floats = list(compress(keys, are_floats))
    whole = [np.asarray(key) for key, is_float in zip(keys, are_floats, strict=True) if not is_float]
    found, cell = _whole_cells(whole or [np.array(0)], np.broadcast(*keys).size)
    if not floats:
        return found, cell
    # The rows with a float leave their cell for new ones, which follow it.
    apart = np.flatnonzero(reduce(np.logical_or, (key != 0 for key in floats)))
    values, codes = zip(*(np.unique(key[apart], return_inverse=True) for key in floats), strict=True)
    (parent, *codes), child = _whole_cells([cell[apart], *codes], len(apart))
    size, places = len(found[0]), parent + 1 + np.arange(len(parent))
    children = np.bincount(parent, minlength=size)
    cell = (np.arange(size) + children.cumsum() - children)[cell]
    cell[apart] = places[child]
    of_floats = np.zeros((len(floats), size + len(parent)))
    of_floats[:, places] = [each[code] for each, code in zip(values, codes, strict=True)]
    kinds = (iter(np.repeat(key, children + 1) for key in found), iter(of_floats))
    return [next(kinds[is_float]) for is_float in are_floats], cell


def _whole_cells(keys: list[NDArray[Any]], rows: int) -> tuple[list[NDArray[Any]], IntArray]:
    if not rows:
        return [np.zeros(0, dtype=np.int64) for _ in keys], np.zeros(0, dtype=np.int64)
    lows = [int(key.min()) for key in keys]
    shape = [int(key.max()) - low + 1 for key, low in zip(keys, lows, strict=True)]
    size = math.prod(shape)
    if size.bit_length() > _BITS:
        found, cell = np.unique(np.broadcast_arrays(*keys), axis=1, return_inverse=True)
        return list(found.astype(np.int64)), cell.ravel()
    combined = np.zeros(rows, dtype=np.int64)
    for start in range(0, rows, BLOCK):
        block = combined[start : start + BLOCK]
        for key, low, options in zip(keys, lows, shape, strict=True):
            if options > 1:
                block *= options
                block += key[start : start + BLOCK]
                block -= low
    left, cell = (np.arange(size), combined) if size <= rows else _sorted(combined, size)
    combinations = []
    for low, options in zip(lows[::-1], shape[::-1], strict=True):
        # New zeros take no memory until they are written to, and most tallies have no folds.
        place = np.zeros(len(left), dtype=np.int64)
        if options > 1:
            place, left = left, left // options
            place -= left * options
        combinations.append(place + low if low else place)
    return combinations[::-1], cell


def _sorted(combined: IntArray, size: int) -> tuple[IntArray, IntArray]:
    """The different values of `combined`, which are below `size`, in order; and each row's place among them."""
    if size <= 32 * len(combined):
        # A byte for each possible value beats a sort. It holds the value's place within its run of 256.
        table = np.zeros(size, dtype=np.uint8)
        table[combined] = 1
        values = np.flatnonzero(table.view(bool))
        starts = np.searchsorted(values, np.arange(0, size, 256))
        table[values] = np.arange(len(values)) - starts[values >> 8]
        for start in range(0, len(combined), BLOCK):
            block = combined[start : start + BLOCK]
            block[:] = starts[block >> 8] + table[block]
        return values, combined
    shift = len(combined).bit_length()
    if size.bit_length() + shift > _BITS:
        return np.unique(combined, return_inverse=True)
    # Sorting values that carry their row's number is several times faster than the argsort in np.unique.
    combined <<= shift
    combined |= np.arange(len(combined))
    combined.sort()
    order = combined & (2**shift - 1)
    combined >>= shift
    is_new = np.ones(len(order), dtype=bool)
    np.not_equal(combined[1:], combined[:-1], out=is_new[1:])
    values, cell = combined[is_new], combined
    cell[order] = is_new.cumsum() - 1
    return values, cell


def added(cell: IntArray, values: NDArray[Any] | None, size: int) -> FloatArray:
    """The sum of `values` (ones, if None) in each of `size` cells. Columns are added up one by one."""
    if values is not None and values.ndim == 2:
        return np.stack([added(cell, column, size) for column in values.T], axis=-1)
    return np.bincount(cell, values, minlength=size).astype(np.float64, copy=False)


def merged(keys: dict[str, Any], sums: dict[str, Any], names: dict[str, pd.Index]) -> dict[str, Any]:
    """A tally's `keys`, `sums` and `names` from those of rows or cells, without empty cells and unused names."""
    combinations, cell = row_cells(list(keys.values()))
    keys = dict(zip(keys, combinations, strict=True))
    sums = {name: added(cell, values, len(combinations[0])) for name, values in sums.items()}
    if not (has_rows := sums["count"] > 0).all():
        keys, sums = ({name: array[has_rows] for name, array in each.items()} for each in (keys, sums))
    return with_used_names(keys, sums, names)


def with_used_names(
    keys: Mapping[str, Any], sums: Mapping[str, Any], names: Mapping[str, pd.Index]
) -> dict[str, Any]:
    """The three mappings without the names that no cell has. Folds keep theirs, to mean the same in any selection."""
    keys, names = dict(keys), dict(names)
    for key in names.keys() - {"fold"}:
        used = np.zeros(len(names[key]), dtype=bool)
        used[keys[key]] = True
        if not used.all():
            keys[key], names[key] = (np.cumsum(used) - 1)[keys[key]], names[key][used]
    return {"keys": keys, "sums": sums, "names": names}
