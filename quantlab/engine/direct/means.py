"""Each domain's mean label, and every unit's influence on it."""

import numpy as np
from scipy import sparse

from quantlab.arrays import FloatArray, IntArray, ratio
from quantlab.engine.direct.predictions import Predicted
from quantlab.engine.direct.sample import Sample, calibrated, numbered, total
from quantlab.intervals import share_interval
from quantlab.results.influences import Influences

FEWEST_IN_A_KIND = 5
"""A stratum is split by verdict only where each verdict has so many independent units with labels."""
OFTEN_SEEN = 3
"""The variance and skew speak for a rating's error once so many rows show one as large."""


def mean_fit(
    sample: Sample,
    label: FloatArray,
    predicted: Predicted,
    bounds: tuple[float, float],
    confidence_level: float,
) -> Influences:
    """The mean of `label` (one value a cell) in each domain of the target."""
    s = sample
    block, own_mean = _blocks(s, predicted)
    weight, whole = calibrated(s, block), s.by_domain(s.mass)
    scale, stands_for = ratio(1, whole, empty=0.0)[s.domain], s.labels * weight
    size = total(block, stands_for)

    def block_mean(values: FloatArray) -> FloatArray:
        return ratio(total(block, stands_for * values), size, empty=0.0)

    expected = predicted.value + block_mean(label - predicted.value)
    values = ratio(s.by_domain(s.mass * expected), whole)
    undrawn = _undrawn(s, block)
    of_labels = np.sqrt(undrawn) * weight * s.per_unit * scale * (s.labels > 0)
    of_target = ratio(s.mass * s.per_unit, s.copies, empty=0.0) * scale * (not s.of_rows)
    departure = expected - np.nan_to_num(values)[s.domain]

    # A unit pulls its block's mean toward itself. One that is alone there is held against the wider fit.
    room = 1 - _unit_share(s, block, ratio(weight * s.per_unit * (s.labels > 0), size, empty=0.0))
    held_out, alone = label - predicted.held_out, room < 1e-9
    error = np.where(own_mean, label - expected, held_out - block_mean(held_out))
    error = np.where(alone, held_out, error / np.sqrt(np.where(alone, 1, room)))
    target_room = np.maximum(
        1 - _unit_share(s, s.block if s.units.fixed else s.domain, of_target, whole=True), 0.1
    )

    def matrix(entries: FloatArray) -> sparse.csr_array:
        # Narrow positions make a narrow matrix.
        places = s.domain.astype(np.int32), s.unit.astype(np.int32)
        return sparse.csr_array((entries, places), shape=(len(s.names), len(s.units.copies)))

    chance = np.clip(expected, *bounds)
    spread = _spread(s, chance, error) if predicted.spread is None else predicted.spread
    from_target = s.by_domain(s.mass_square * (scale * departure) ** 2) * (not (s.of_rows or s.units.fixed))
    measured, foretold = s.labelled_units > 0, _foretold(s, block, weight, spread * scale**2, undrawn)
    adjusted = matrix(of_labels * error + of_target * departure / np.sqrt(target_room))
    furthest = np.array([chance - bounds[0], bounds[1] - chance])
    if predicted.spread is not None:
        furthest -= [_often_seen(s, block, side * (label - expected)) for side in (-1, 1)]
    return Influences(
        values=np.where(measured, np.clip(values, *bounds), np.nan),
        units=s.units,
        plain=matrix(of_labels * (label - expected) + of_target * departure),
        adjusted=adjusted,
        shares=matrix(np.where(s.units.stratum[s.unit] < len(s.strata), of_labels, of_target)),
        floor=foretold + from_target,
        unseen=_unseen(s, block, weight * scale * undrawn, furthest, confidence_level),
        unknown=_unknown(s, chance, scale, bounds),
        from_target=_beyond_labels(s, adjusted, matrix(of_target * departure), foretold),
        bounds=np.repeat(np.array(bounds, dtype=np.float64)[:, None], len(s.names), axis=1),
        confidence_level=confidence_level,
    )


def _blocks(s: Sample, predicted: Predicted) -> tuple[IntArray, np.ndarray]:
    """The parts that each get their own mean error, and which cells' parts are a single kind of row."""
    if predicted.kind is None:
        return s.block, np.zeros(len(s.block), dtype=bool)
    finer = numbered(s.block, predicted.kind)
    thin = (s.count_units(finer) < FEWEST_IN_A_KIND)[finer] & (s.mass > 0)
    split = (total(s.block, thin) == 0) | s.census
    return numbered(s.block, np.where(split, predicted.kind + 1, 0)), split


def _unit_share(s: Sample, part: IntArray, weights: FloatArray, whole: bool = False) -> FloatArray:
    """For each cell, the `weights` of its unit within its `part`; with `whole`, as a share of that part."""
    held = np.where(s.cluster < 0, weights, total(numbered(part, s.cluster + 1), weights))
    return ratio(held, total(part, weights * s.units.copies[s.unit]), empty=0.0) if whole else held


def _undrawn(s: Sample, block: IntArray) -> FloatArray:
    """For exactly these rows, the chance that a row was not drawn: a known label adds no noise. Otherwise 1."""
    if not s.of_rows:
        return np.ones(len(block))
    if s.chance is not None and not s.census:
        return 1 - s.chance
    return np.maximum(1 - ratio(total(block, s.labels), total(block, s.rows), empty=1.0), 0).round(12)


def _spread(s: Sample, chance: FloatArray, error: FloatArray) -> FloatArray:
    """A yes/no label's variance. A stratum whose labels err less than the fit foretells gets less."""
    spread = chance * (1 - chance)
    seen, foretold = (total(s.block, s.labels * values) + 1 for values in (error**2, spread))
    return np.asarray(spread * np.minimum(seen / foretold, 1))


def _foretold(
    s: Sample, block: IntArray, weight: FloatArray, spread: FloatArray, undrawn: FloatArray
) -> FloatArray:
    """The labels' variance if rows erred independently and as the fit says.

    It goes by the weights of the labelled rows or of the whole target, whichever gives more: with very
    uneven weights, the heavy rows that cause most of the variance are usually not among the labelled ones.
    """
    exposure = s.exposure
    if exposure is None:
        exposure = s.mass_square * ratio(total(block, s.rows), total(block, s.labels), empty=0.0)
    if s.of_rows:
        exposure = np.maximum(exposure - s.mass_square, 0) * (not s.census)
    return np.maximum(s.by_domain(s.labels * weight**2 * spread * undrawn), s.by_domain(exposure * spread))


def _beyond_labels(
    s: Sample, whole: sparse.csr_array, of_target: sparse.csr_array, foretold: FloatArray
) -> FloatArray:
    """The variance that more labels would not remove: the target's own, and what rows of one cluster share.

    The shared part would stay as far as the labels have reached the target's clusters already.
    """
    variance, own = (influence.power(2) @ s.units.copies for influence in (whole, of_target))
    reached = ratio(s.by_domain(s.mass * (total(s.unit, s.labels) > 0)), s.by_domain(s.mass), empty=0.0)
    return np.asarray(variance if s.census else own + reached * np.maximum(variance - own - foretold, 0))


def _often_seen(s: Sample, block: IntArray, error: FloatArray) -> FloatArray:
    """For each cell, the largest `error` that `OFTEN_SEEN` labelled rows of its block reach, or else 0."""
    cells = np.flatnonzero(s.labels * s.drawn)
    cells = cells[np.lexsort((-error[cells], block[cells]))]
    part, reached = block[cells], np.cumsum(s.labels[cells])
    often = reached - (reached - s.labels[cells])[np.searchsorted(part, part)] >= OFTEN_SEEN
    largest = np.zeros(block.max() + 1)
    np.maximum.at(largest, part[often], error[cells[often]])
    return largest[block]


def _unseen(s: Sample, block: IntArray, share: FloatArray, furthest: FloatArray, level: float) -> FloatArray:
    """Room for the `furthest` errors (below, above) to have gone unseen, in the block where they would weigh most."""
    first, second = (np.bincount(block, s.labels * share**power) for power in (1, 2))
    reach = (first * share_interval(0, ratio(first**2, second, empty=0.0), level).high)[block]
    unseen = np.zeros((2, len(s.names)))
    for side, error in zip(unseen, furthest, strict=True):
        np.maximum.at(side, s.domain, reach * error)
    return unseen


def _unknown(s: Sample, chance: FloatArray, scale: FloatArray, bounds: tuple[float, float]) -> FloatArray:
    """Rows that no label stands for may have any value, and so may a population seen through one unit."""
    share = s.mass * scale * s.unrepresented
    unknown = np.array([s.by_domain(share * (chance - bounds[0])), s.by_domain(share * (bounds[1] - chance))])
    return np.where(s.labelled_units < (1 if s.of_rows else 1.5), bounds[1] - bounds[0], unknown)
