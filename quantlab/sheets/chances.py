"""Drawing by weight and doubt together, and the chance that this gave each row over all the rounds.

Each row waits an exponential time to be drawn, at a rate of its weight times its band's doubt. A sheet is the
first rows to arrive, in order. So any first part of it is such a sample too, and a later round simply goes on
among the rows that are left. A row has arrived by time t with chance 1 − exp(−rate × t).
"""

from collections.abc import Iterable

import numpy as np
import pandas as pd
import scipy

from quantlab.arrays import FloatArray, IntArray, ratio
from quantlab.counts import Tally
from quantlab.sheets.format import SheetDesign, bands_of

EVEN_PART = 0.02
"""Of the mean weight, added to each row's, so that none has no chance."""


def rates(rows: pd.DataFrame, design: SheetDesign) -> FloatArray:
    """How fast each row arrives. Under a design with no doubts, all arrive alike."""
    if not design.doubts:
        return np.ones(len(rows))
    weight = rows["weight"].to_numpy(np.float64)
    doubt = np.array(design.doubts)[bands_of(rows, design) if len(design.doubts) > 1 else 0]
    return np.asarray((weight / weight.mean() + EVEN_PART) * doubt)


def first_arrivals(rate: FloatArray, size: int, rng: np.random.Generator) -> IntArray:
    """The places of the rows that are drawn, in order."""
    return np.argsort(rng.exponential(size=len(rate)) / rate)[:size]


def chances(rows: pd.DataFrame, pilot: int, rounds: Iterable[tuple[SheetDesign, int]]) -> pd.Series:
    """Each row's chance of having a label, after a random `pilot` and sheets with so many labels each."""
    chance = np.full(len(rows), pilot / len(rows))
    left = 1 - chance
    for design, labels in rounds:
        rate = rates(rows, design)
        chance += left * _arrived(rate, left, labels)
        left *= 1 - _arrived(rate, left, design.size)
    return pd.Series(np.clip(chance, 1e-9, 1), rows.index)


def weighted_chances(cells: Tally, doubt: FloatArray, size: float) -> FloatArray:
    """For a forecast, the chance that one sheet gives a row in each cell, at the weight Σw²/Σw of that cell."""
    unit = cells.mass.sum() / cells.total
    mean, heavy = cells.mass / cells.count, ratio(cells.mass_square, cells.mass, empty=0.0)
    usual_rate, rate = ((weight / unit + EVEN_PART) * doubt for weight in (mean, heavy))
    return np.clip(1 - (1 - _arrived(usual_rate, cells.count, size)) ** (rate / usual_rate), 1e-9, 1)


def _arrived(rate: FloatArray, left: FloatArray, size: float) -> FloatArray:
    """The chance of being among the first `size`, for rows that are still there with chance `left`."""
    if not 0 < size < left.sum() - 0.5:
        return np.full(len(rate), float(size > 0))

    def by(log_time: float) -> FloatArray:
        return np.asarray(-np.expm1(-rate * np.exp(log_time)))

    start = np.log(size / (left @ rate))
    return by(
        scipy.optimize.brentq(lambda log_time: left @ by(log_time) - size, start - 1, start + 60, xtol=1e-9)
    )
