"""Numbering the combinations of codes, and adding up within them."""

from math import prod

import numpy as np
from numpy.typing import ArrayLike, NDArray

from quantlab.arrays import FloatArray, IntArray

_TABLE_PER_ENTRY = 8


def numbered(*codes: IntArray | NDArray[np.bool_]) -> tuple[IntArray, tuple[IntArray, ...]]:
    """Which combination of `codes` (each from 0 up) every entry has; and the combinations, in sorted order.

    >>> numbered(np.array([1, 0, 1]), np.array([5, 2, 5]))
    (array([1, 0, 1]), (array([0, 1]), array([2, 5])))
    """
    shape = tuple(int(code.max(initial=0)) + 1 for code in codes)
    key = codes[-1].astype(np.int64)
    for at, code in enumerate(codes[:-1]):
        if shape[at] > 1:
            key += code * prod(shape[at + 1 :])
    if prod(shape) > _TABLE_PER_ENTRY * len(key):
        found, position = np.unique(key, return_inverse=True)
    else:
        present = np.zeros(prod(shape), dtype=bool)
        present[key] = True
        found, position = np.flatnonzero(present), (present.cumsum() - 1)[key]
    return position, np.unravel_index(found, shape)


def totals(part: IntArray, values: ArrayLike, parts: int = 0) -> FloatArray:
    """The sum of `values` in each part."""
    return np.bincount(part, np.asarray(values), parts).astype(np.float64, copy=False)


def own_total(part: IntArray, values: ArrayLike) -> FloatArray:
    """For each entry, the sum of `values` over the entries of its part."""
    return totals(part, values)[part]
