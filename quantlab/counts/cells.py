"""Number the combinations of some keys, so that rows or cells that agree on all of them can be added up."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from quantlab.arrays import FloatArray, IntArray

BLOCK = 2**15
"""Rows at a time: few enough to stay in the processor's cache."""
_BITS = 62


def row_cells(keys: list[Any]) -> tuple[list[NDArray[Any]], IntArray]:
    """The combinations of `keys` in sorted order, and which one each row has.

    A key is an array, or one whole number for all the rows. Some combinations may have no row.

    >>> row_cells([np.array([1, 0, 1]), np.array([0.5, 0.0, 0.5])])
    ([array([0, 1]), array([0. , 0.5])], array([1, 0, 1]))
    """
    rows = np.broadcast(*keys).size
    codes, options = zip(*map(_coded, keys), strict=True)
    combined, size = np.zeros(rows, dtype=np.int64), 1
    for code, values in zip(codes, options, strict=True):
        if len(values) > 1:
            if (size * len(values)).bit_length() > _BITS:
                combined, size = pd.factorize(combined, sort=True)[0], rows
            combined *= len(values)
            combined += code
            size *= len(values)
    if size <= rows:
        places = np.unravel_index(np.arange(size), [len(values) for values in options])
        return [np.asarray(values)[at] for values, at in zip(options, places, strict=True)], combined
    one_row, cell = _sorted(combined, size)
    return [_taken(key, values, one_row) for key, values in zip(keys, options, strict=True)], cell


def sorted_cells(keys: list[Any]) -> Any:
    return np.unique(row_cells(keys)[1], return_index=True, return_inverse=True)[1:]


def _coded(key: Any) -> tuple[Any, Any]:
    """Each entry's position among some sorted values, and those values."""
    key = np.asarray(key)
    if key.dtype.kind != "f":
        low, high = (int(key.min()), int(key.max())) if key.size else (0, 0)
        return key - np.int64(low) if low else key, range(low, high + 1)
    # Most of a key of floats is zero, which need not be sorted.
    others = np.flatnonzero(key != 0)
    values, at = np.unique(np.append(key[others], 0.0), return_inverse=True)
    codes = np.full(len(key), at[-1])
    codes[others] = at[:-1]
    return codes, values


def _sorted(combined: IntArray, size: int) -> tuple[IntArray, IntArray]:
    """A row with each value of `combined`, in sorted order; and each row's place in that order."""
    shift = len(combined).bit_length()
    if size.bit_length() + shift > _BITS:
        order = combined.argsort()
        combined = combined[order]
    else:
        # Sorting values that carry their row's number is several times faster than argsort.
        combined <<= shift
        combined |= np.arange(len(combined))
        combined.sort()
        order = combined & (2**shift - 1)
        combined >>= shift
    is_new = np.ones(len(order), dtype=bool)
    np.not_equal(combined[1:], combined[:-1], out=is_new[1:])
    cell = combined
    cell[order] = is_new.cumsum()
    cell -= 1
    return order[is_new], cell


def _taken(key: Any, values: Any, rows: IntArray) -> NDArray[Any]:
    if isinstance(values, range) and len(values) == 1:
        # New zeros take no memory until they are written to, and most tallies have no folds.
        return np.full(len(rows), values[0]) if values[0] else np.zeros(len(rows), dtype=np.int64)
    return np.asarray(key[rows], dtype=np.int64 if isinstance(values, range) else np.float64)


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
