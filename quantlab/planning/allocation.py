"""Where to cut the scores into bands, and how many labels each band gets."""

from typing import NamedTuple

import numpy as np

from quantlab.arrays import FloatArray, IntArray, ratio
from quantlab.engine.strata import Strata, stratified_interval
from quantlab.intervals import share_interval
from quantlab.planning.outlook import Outlook

MOST_BANDS = 6
MOST_BANDS_LATER = 10
"""Later rounds keep the earlier cuts, and may add their own."""
FEWEST_LABELS = 5
"""In a band, so that a wrong guess about it still shows."""
WORTH_A_BAND = 0.99
"""A further band must narrow the interval to this part of its width."""


class Room(NamedTuple):
    """For each cell or band, along the last axis: its rows, its labels so far, and the rows not yet drawn."""

    rows: FloatArray
    labels: FloatArray
    free: FloatArray


def best_bands(
    outlook: Outlook, room: Room, kept: tuple[float, ...], budget: int, confidence_level: float
) -> tuple[float, ...]:
    """The cuts `kept`, and more added one at a time while they narrow the interval, each moved to its best place."""
    cells = outlook.target
    positives, *sums = (np.append(0, np.cumsum(part)) for part in (cells.count * outlook.chance, *room))
    fixed = (np.flatnonzero(np.diff(cells.band(kept))) + 1).tolist() if kept else []
    places = [place for place in _places(outlook) if place not in fixed]

    def narrowest(choices: list[list[int]]) -> tuple[float, list[int]]:
        trials = np.sort([[0, *fixed, *edges, len(cells.count)] for edges in choices])
        bands = Room(*(np.diff(part[trials]) for part in sums))
        shares = np.clip(ratio(np.diff(positives[trials]), bands.rows, empty=0.0), 0, 1)
        labels = _divide(bands, shares, budget, confidence_level)
        widths = stratified_interval(
            Strata(shares * labels, labels, bands.rows), confidence_level
        ).interval.width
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


def divide(room: Room, shares: FloatArray, budget: int, confidence_level: float) -> IntArray:
    """Whole new labels for bands with such true shares.

    >>> rows = np.array([9000.0, 1000.0])
    >>> divide(Room(rows, np.zeros(2), rows), np.array([0.01, 0.5]), 500, 0.95).tolist()
    [330, 170]
    >>> divide(Room(rows, np.array([50, 200]), rows - [50, 200]), np.array([0.01, 0.5]), 250, 0.95).tolist()
    [250, 0]
    """
    return whole(np.maximum(_divide(room, shares, budget, confidence_level) - room.labels, 0))


def whole(parts: FloatArray) -> IntArray:
    """Whole numbers with the same sum, by largest remainder."""
    floors = np.floor(parts).astype(np.int64)
    floors[np.argsort(floors - parts, kind="stable")[: round(parts.sum()) - floors.sum()]] += 1
    return floors


def _divide(room: Room, shares: FloatArray, budget: int, confidence_level: float) -> FloatArray:
    """Old and new labels together by Neyman's rule, with each band's spread read from its own interval.

    That gives more labels than √(share × (1 − share)) to a band in which few positives will be seen.
    """
    labels = spread(room.rows, room, budget)
    for _ in range(3):
        deviation = share_interval(shares * labels, labels, confidence_level).width * np.sqrt(labels + 1e-9)
        labels = spread(room.rows * deviation, room, budget)
    return labels


def spread(weights: FloatArray, room: Room, budget: int) -> FloatArray:
    """Old and new labels together: the fewest for each band and the rest by weight, as far as there is room.

    The total rises in straight pieces with the labels given for a unit of weight, so it is solved exactly.
    """
    weights = np.maximum(weights / weights.max(-1, keepdims=True), 1e-12)
    base, least, most = np.minimum(room.rows, FEWEST_LABELS), room.labels, room.labels + room.free
    bends = np.sort(np.concatenate([(least - base) / weights, (most - base) / weights], axis=-1))
    at_bends = base[..., None, :] + bends[..., None] * weights[..., None, :]
    at_bends = np.clip(at_bends, least[..., None, :], most[..., None, :])
    short = least.sum(-1, keepdims=True) + budget - at_bends.sum(-1)
    steps = np.diff(at_bends, axis=-2)
    taken = np.clip(ratio(short[..., :-1], steps.sum(-1), empty=0.0), 0, 1)
    return np.asarray(least + (taken[..., None] * steps).sum(-2))


def _places(outlook: Outlook) -> list[int]:
    """Where a band might start: at even steps through the rows, the positives and the negatives."""
    count, chance = outlook.target.count, outlook.chance
    mass = sum(np.cumsum(part) / part.sum() for part in (count * chance, count * (1 - chance)))
    after = np.searchsorted(mass, np.linspace(0, 2, 22)[1:-1])
    return np.unique(np.clip(after + 1, 1, len(count) - 1)).tolist()
