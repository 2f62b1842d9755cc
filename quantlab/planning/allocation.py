"""Where to cut the scores into bands, and how many labels each stratum gets, by Neyman's rule.

These rules only propose a draw. The margin that it gives is the engine's.
"""

from typing import NamedTuple

import numpy as np

from quantlab.arrays import FloatArray, IntArray, ratio
from quantlab.counts import Tally
from quantlab.intervals import share_interval

MOST_BANDS = 6
MOST_BANDS_LATER = 10
"""Later rounds keep the earlier cuts, and may add their own."""
FEWEST_LABELS = 5
"""In a band, so that a wrong guess about it still shows."""
WORTH_A_BAND = 0.99
"""A further band must narrow the interval to this part of its width."""


class Room(NamedTuple):
    """For each cell or stratum, along the last axis: its rows, its labels so far, and the rows not yet drawn."""

    rows: FloatArray
    labels: FloatArray
    free: FloatArray

    @property
    def needed(self) -> FloatArray:
        """The new labels without which a stratum would have fewer than two."""
        return np.asarray(np.clip(2 - self.labels, 0, self.free))


def deviations(room: Room, weights: FloatArray, shares: FloatArray, budget: int, level: float) -> FloatArray:
    """Each stratum's weight times its standard deviation, for each row of `shares`, such as each class.

    The deviation is read from the stratum's own interval. That gives more labels than √(share × (1 − share))
    would to a stratum in which few positives will be seen.
    """
    found = weights[None]
    for _ in range(3):
        labels = spread(np.linalg.norm(found, axis=0), room, budget) + 1e-9
        found = weights * share_interval(shares * labels, labels, level).width / 2 * np.sqrt(labels)
    return found


def evened_out(
    room: Room, deviation: FloatArray, answer: IntArray, floors: FloatArray, wanted: FloatArray, budget: int
) -> tuple[FloatArray, FloatArray]:
    """Old and new labels that bring the margins of several answers equally near those `wanted`, and those margins.

    This is Neyman's rule for a weighted sum of the answers' variances. `answer` says which one each `deviation`
    is part of, and `floors` are the margins with every row labelled.
    """
    priority = np.ones(len(floors))
    for _ in range(1 if len(floors) == 1 else 25):
        labels = spread(np.sqrt((priority[answer] * deviation**2).sum(0)), room, budget)
        variances = deviation**2 * (1 / np.maximum(labels, 1) - 1 / np.maximum(room.rows, 1))
        margins = np.sqrt(np.bincount(answer.ravel(), variances.ravel(), len(floors)).clip(0) + floors**2)
        excess = margins / wanted
        priority *= np.clip(ratio(excess, np.median(excess), empty=1.0), 0.7, 1.4) ** 3
    return labels, margins


def spread(weights: FloatArray, room: Room, budget: int) -> FloatArray:
    """Old and new labels together: the fewest for each stratum and the rest by weight, as far as there is room.

    The total rises in straight pieces with the labels given for a unit of weight, so it is solved exactly.

    >>> rows = np.array([9000.0, 1000.0])
    >>> spread(np.array([3.0, 1.0]), Room(rows, np.zeros(2), rows), 410).tolist()
    [305.0, 105.0]
    """
    weights = np.maximum(weights / weights.max(-1, keepdims=True), 1e-6)
    base, most = np.minimum(room.rows, FEWEST_LABELS), room.labels + room.free
    least = room.labels + room.needed * (room.needed.sum(-1, keepdims=True) <= budget)
    bends = np.concatenate([(least - base) / weights, (most - base) / weights], axis=-1)
    order = np.argsort(bends)
    bends = np.take_along_axis(bends, order, -1)
    slopes = np.take_along_axis(np.concatenate([weights, -weights], axis=-1), order, -1).cumsum(-1)[..., :-1]
    rises = slopes * np.diff(bends)
    short = (room.labels - least).sum(-1, keepdims=True) + budget - (rises.cumsum(-1) - rises)
    unit = bends[..., :1] + np.clip(short / np.maximum(slopes, 1e-9), 0, np.diff(bends)).sum(
        -1, keepdims=True
    )
    return np.asarray(np.clip(base + unit * weights, least, most))


def whole(parts: FloatArray) -> IntArray:
    """Whole numbers with the same sum, by largest remainder."""
    floors = np.floor(parts).astype(np.int64)
    floors[np.argsort(floors - parts, kind="stable")[: round(parts.sum()) - floors.sum()]] += 1
    return floors


def best_bands(
    cells: Tally, chance: FloatArray, room: Room, kept: tuple[float, ...], budget: int, level: float
) -> tuple[float, ...]:
    """The cuts `kept`, and more added one at a time while they narrow the interval, each moved to its best place."""
    positives, *sums = (np.append(0, np.cumsum(part)) for part in (cells.count * chance, *room))
    fixed = (np.flatnonzero(np.diff(cells.band(kept))) + 1).tolist() if kept else []
    places = [place for place in _places(cells.count, chance) if place not in fixed]

    def narrowest(choices: list[list[int]]) -> tuple[float, list[int]]:
        trials = np.sort([[0, *fixed, *edges, len(cells.count)] for edges in choices])
        bands = Room(*(np.diff(part[trials]) for part in sums))
        shares = np.clip(ratio(np.diff(positives[trials]), bands.rows, empty=0.0), 0, 1)
        (deviation,) = deviations(bands, bands.rows, shares[None], budget, level)
        labels = spread(deviation, bands, budget)
        widths = np.sqrt((deviation**2 / (labels + 1e-9)).sum(-1))
        if choices[0] and room.labels.any():  # A new cut must not leave a band that cannot get its labels.
            widths[(labels < np.minimum(bands.rows, FEWEST_LABELS) - 0.5).any(-1)] = np.inf
        return float(widths.min()), choices[widths.argmin()]

    def with_one_more(edges: list[int]) -> tuple[float, list[int]]:
        return narrowest([sorted([*edges, new]) for new in places if new not in edges])

    width, edges = narrowest([[]]) if kept else with_one_more([])
    most = min(MOST_BANDS_LATER if kept else MOST_BANDS, (budget + room.labels.sum()) // FEWEST_LABELS)
    while len(edges) < min(most - 1 - len(fixed), len(places)):
        narrower, more = with_one_more(edges)
        for edge in edges:
            narrower, more = with_one_more([other for other in more if other != edge])
        if not narrower <= WORTH_A_BAND * width:
            break
        width, edges = narrower, more
    return tuple(sorted({*kept, *cells.thresholds[np.array(edges, dtype=np.int64) - 1].tolist()}))


def _places(count: FloatArray, chance: FloatArray) -> list[int]:
    """Where a band might start: at even steps through the positives and the negatives."""
    mass = sum(np.cumsum(part) / part.sum() for part in (count * chance, count * (1 - chance)))
    after = np.searchsorted(mass, np.linspace(0, 2, 22)[1:-1])
    return np.unique(np.clip(after + 1, 1, len(count) - 1)).tolist()
