"""The score levels of a tally: a fixed grid of cuts, so that tallies of parts add up.

Every cut is the double nearest to a short decimal, which is what a typed threshold is too.
"""

from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from quantlab.arrays import FloatArray, IntArray, checked
from quantlab.counts.cells import BLOCK
from quantlab.errors import InputError


def _decimals(digits: Iterable[int], exponents: Iterable[int]) -> list[float]:
    digits = list(digits)
    return [float(f"{m}e{e}") for e in exponents for m in digits]


def _grid() -> FloatArray:
    small = _decimals(range(1, 10), range(-12, -3)) + _decimals(range(10, 100), (-4, -3))
    unit = [*small, *_decimals(range(10, 91), (-2,)), *(round(1 - x, 12) for x in small)]
    large = _decimals(range(10, 100), range(-1, 8))
    negative = [-x for x in _decimals(range(1, 100), (-2,)) + large]
    cuts = np.unique([0.0, *unit, *large, *negative])
    cuts.setflags(write=False)
    return cuts


GRID = _grid()
"""Steps of 0.01 between −1 and 1, finer toward 0 and 1 from inside; two significant digits beyond."""


def cuts_with(thresholds: ArrayLike | None) -> FloatArray:
    """The grid, plus the thresholds asked for."""
    if thresholds is None:
        return GRID
    largest = float(np.finfo(np.float64).max)
    return np.union1d(GRID, checked("thresholds", thresholds, low=-largest, high=largest))


def cut_positions(cuts: FloatArray | None, thresholds: ArrayLike) -> IntArray:
    """Where `thresholds` stand among the cuts, or an `InputError` that names the neighbours."""
    wanted = checked("threshold", thresholds, low=-np.inf, high=np.inf)
    if cuts is None:
        return np.zeros(wanted.shape, dtype=np.int64)
    # Arithmetic such as np.linspace misses a decimal by a few units in the last place.
    at = np.searchsorted(cuts, wanted)
    before, after = np.maximum(at - 1, 0), np.minimum(at, len(cuts) - 1)
    nearest = np.where(wanted - cuts[before] < cuts[after] - wanted, before, after)
    off = ~np.isclose(cuts[nearest], wanted, rtol=1e-15, atol=0)
    if off.any():
        asked = float(wanted[off][0])
        near = " and ".join(dict.fromkeys(repr(float(cuts[i[off][0]])) for i in (before, after)))
        raise InputError(
            f"The rows were not counted at threshold {asked!r}. The nearest counted: {near}. "
            f"Use that, or count them again with thresholds=[{asked!r}]."
        )
    return np.asarray(nearest, dtype=np.int64)


_BUCKETS = 2**14


def levels(scores: NDArray[np.floating], cuts: FloatArray) -> IntArray:
    """How many of `cuts` each finite score exceeds.

    Single-precision scores meet single-precision cuts, as in NumPy's `scores > 0.3`. So a score stored as
    0.3 is not above 0.3, whichever precision holds it.

    >>> levels(np.array([0.1, 0.3, 0.4], dtype=np.float32), np.array([0.1, 0.3]))
    array([0, 1, 2])
    """
    with np.errstate(over="ignore"):
        cuts = cuts.astype(scores.dtype)
    if len(scores) < _BUCKETS:
        return np.searchsorted(cuts, scores)
    # A search is slow. Most of these equal buckets of [0, 1) hold no cut, so a table gives their level.
    starts = np.searchsorted(cuts, np.arange(_BUCKETS + 1) / _BUCKETS)
    table = np.append(np.where(starts[:-1] == starts[1:], starts[:-1], -1), -1).astype(np.int32)
    table[0] = -1
    level: NDArray[Any] = np.empty(len(scores), dtype=np.int32)  # Narrow, since every later pass reads it.
    for start in range(0, len(scores), BLOCK):
        block = scores[start : start + BLOCK]
        found = table.take((np.clip(block, 0, 1) * _BUCKETS).astype(np.intp))
        unsure = np.flatnonzero(found < 0)
        found[unsure] = np.searchsorted(cuts, block[unsure])
        level[start : start + BLOCK] = found
    return level
