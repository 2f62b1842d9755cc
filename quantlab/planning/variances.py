"""The margins to expect for questions beyond one plain share, from the variance that each stratum's labels have.

A question has one or more answers: each class's share, each group's mean, each difference between two systems.
Its margin is the widest of theirs. Ratings are scaled to run from 0 to 1.
"""

from dataclasses import dataclass, replace

import numpy as np

from quantlab.arrays import FloatArray, IntArray, ratio
from quantlab.counts import UNLABELLED, Tally
from quantlab.engine.strata import Errors, Strata, pooled_margins
from quantlab.intervals import t_value, z_value
from quantlab.planning.allocation import Room, spread, whole
from quantlab.planning.expectations import Expected

LEAST_DOUBT = 0.003
"""Added to a variance, so that rows which seem certain still get some labels."""
TRUSTED_FROM = 20
"""With so many labels, an answer's own margin so far counts as much as that of all the answers."""


@dataclass(frozen=True, kw_only=True)
class Variances:
    """Arrays have a row for each answer, and a column for each stratum that it rests on."""

    room: Room
    """For each stratum, in the units that are drawn."""
    stratum: IntArray
    weight: FloatArray
    variance: FloatArray
    """Of one unit's label around what the classifier's output says of it."""
    unseen: tuple[FloatArray, FloatArray]
    """How far below and above that a label could fall, times its weight beside a usual unit's."""
    floor: FloatArray
    """For each answer, the variance that comes from the target's size."""
    confidence_level: float
    factor: FloatArray | float = 1.0
    """On the part of each margin that comes from the labels."""

    @property
    def needed(self) -> FloatArray:
        """The new labels without which a stratum would have fewer than two."""
        return np.asarray(np.clip(2 - self.room.labels, 0, self.room.free))

    def margins(self, new: FloatArray | IntArray) -> FloatArray:
        """Each answer's margin with so many new labels in each stratum."""
        strata = self._strata(new)
        return np.asarray(
            np.hypot(self.factor * self._of_labels(strata), self._of_target) + strata.unlabelled / 2
        )

    def _strata(self, new: FloatArray | IntArray | int) -> Strata:
        labels = (self.room.labels + new)[self.stratum]
        return Strata(0 * labels, labels, self.weight)

    def _of_labels(self, strata: Strata) -> FloatArray:
        errors = Errors(self.variance, 0 * self.variance, lowest=1 - self.unseen[1], highest=self.unseen[0])
        return np.asarray(np.mean(pooled_margins(strata, errors, self.confidence_level, 1.0), axis=0))

    @property
    def _of_target(self) -> FloatArray:
        return np.asarray(z_value(self.confidence_level) * np.sqrt(self.floor))

    def divide(self, budget: int, wanted: FloatArray | float) -> IntArray:
        """Neyman's rule for a weighted sum of the answers' variances, with weights that even out their margins."""
        room = self.room._replace(labels=self.room.labels + self.needed, free=self.room.free - self.needed)
        pull, parts = np.ones(len(self.floor)), self.weight**2 * (self.variance + LEAST_DOUBT)
        for _ in range(1 if len(pull) == 1 else 25):
            need = np.bincount(self.stratum.ravel(), (pull[:, None] * parts).ravel(), len(self.room.rows))
            new = np.maximum(spread(np.sqrt(need), room, budget - self.needed.sum()) - self.room.labels, 0)
            excess = self.margins(new) / wanted
            pull *= np.clip(excess / np.median(excess), 0.7, 1.4) ** 3
        return whole(new)

    def matched(self, now: FloatArray) -> "Variances":
        """Scaled to the margins that the labels so far really give, as far as those can be trusted."""
        labels = self.room.labels[self.stratum]
        usable = np.isfinite(now) & (now > 0) & ((labels >= 2) | (self.weight == 0)).all(-1)
        if not usable.any():
            return self
        foretold = self._of_labels(self._strata(0))
        seen = np.sqrt(np.maximum(now**2 - self._of_target**2, (foretold / 2) ** 2))
        gap = np.log(np.where(usable, ratio(seen, foretold, empty=1.0), 1))
        # The room for unseen errors shrinks faster than the noise, so a gap in it says little of later margins.
        noise = replace(self, unseen=(0 * self.variance,) * 2)._of_labels(self._strata(0))
        gap = gap * ratio(noise, foretold, empty=0.0) ** 4
        trust = usable * labels.sum(-1) / (labels.sum(-1) + TRUSTED_FROM)
        return replace(self, factor=np.exp(trust * gap + (1 - trust) * gap[usable].mean()))


def of_strata(
    expected: Expected, stratum: IntArray, waiting: FloatArray, each: bool, level: float
) -> Variances:
    """Rows drawn at random within strata. With `each`, every group is an answer, and has as many strata in a row."""
    rows, size = expected.rows, len(waiting)

    def sums(values: FloatArray) -> FloatArray:
        return np.stack([np.bincount(stratum, column, size) for column in np.atleast_2d(values)])

    count, labels, mass, squares = (
        sums(values)[0]
        for values in (rows.count, rows.count * (rows.label != UNLABELLED), rows.mass, rows.mass_square)
    )
    lowest, highest = np.ones((len(expected.value), size)), np.zeros((len(expected.value), size))
    for least, most, value in zip(lowest, highest, expected.value, strict=True):
        np.minimum.at(least, stratum, value)
        np.maximum.at(most, stratum, value)
    uneven = ratio(count * squares, mass**2, empty=1.0)
    # Uneven weights make a random row count for less.
    variance = ratio(count * sums(rows.mass_square * expected.variance), mass**2, empty=0.0)
    shape = (rows.group.max() + 1, -1) if each else (-1, size)
    places = np.tile(np.arange(size), len(variance)).reshape(shape)
    floor = _floor(expected, rows.group if each else 0 * rows.group, level)
    return Variances(
        room=Room(count, labels, np.maximum(count - labels - waiting, 0)),
        stratum=places,
        weight=ratio(mass[places], mass[places].sum(-1, keepdims=True), empty=0.0),
        variance=variance.reshape(shape),
        unseen=((uneven * highest).reshape(shape), (uneven * (1 - lowest)).reshape(shape)),
        floor=floor.ravel(),
        confidence_level=level,
    )


def doubts(expected: Expected, band: IntArray, size: int) -> FloatArray:
    """For each band, the standard deviation of a label, over all the answers."""
    mass = expected.rows.mass
    variance = ratio(
        np.bincount(band, mass * expected.variance.mean(0), size), np.bincount(band, mass, size), empty=0.0
    )
    return np.asarray(np.round(np.sqrt(variance + LEAST_DOUBT), 3))


def of_weights(expected: Expected, doubt: FloatArray, waiting: float, level: float) -> Variances:
    """Rows drawn with chances in proportion to their weight and each cell's `doubt`."""
    rows = expected.rows
    part = rows.mass / rows.mass.sum()
    # No row can be drawn twice, so the heaviest ones keep a variance that more labels do not lower.
    heavy = np.maximum(expected.variance @ (rows.mass_square / rows.mass.sum() ** 2 - part / rows.total), 0)
    uneven = (part @ doubt) * (part @ (1 / doubt))
    return _of_one_stratum(
        Room(*np.array([[rows.total], [rows.labels], [rows.total - rows.labels - waiting]])),
        unseen=(uneven * expected.value.max(-1), uneven * (1 - expected.value.min(-1))),
        variance=(part @ doubt) * (expected.variance @ (part / doubt)),
        floor=_floor(expected, 0 * rows.group, level)[:, 0] + heavy,
        level=level,
    )


def of_pairs(expected: Expected, waiting: float, level: float) -> Variances:
    """Whole clusters drawn at random, for the difference between every two groups."""
    rows = expected.rows
    assert rows.clusters is not None and rows.groups is not None and rows.cluster is not None
    clusters, groups = len(rows.clusters), len(rows.groups)
    mass = rows.add_up(rows.mass, "group")[rows.group]
    value, part = expected.value[0], ratio(rows.mass, mass, empty=0.0)
    pulls = np.zeros((clusters, groups))
    np.add.at(
        pulls, (rows.cluster, rows.group), part * (value - rows.add_up(part * value, "group")[rows.group])
    )
    together = pulls.T @ pulls
    own = clusters * rows.add_up(ratio(rows.mass_square, mass**2, empty=0.0) * expected.variance[0], "group")
    a, b = np.triu_indices(groups, 1)
    labelled, furthest = labelled_clusters(rows), max(value.max(), 1 - value.min())
    return _of_one_stratum(
        Room(*np.array([[clusters], [labelled], [clusters - labelled - waiting]], dtype=np.float64)),
        unseen=(np.full(len(a), furthest),) * 2,
        variance=own[a] + own[b],
        floor=np.maximum(together[a, a] + together[b, b] - 2 * together[a, b], 0),
        level=level,
    )


def labelled_clusters(rows: Tally) -> int:
    """How many clusters have a label."""
    return 0 if rows.cluster is None else len(np.unique(rows.cluster[rows.label != UNLABELLED]))


def _of_one_stratum(
    room: Room, unseen: tuple[FloatArray, FloatArray], variance: FloatArray, floor: FloatArray, level: float
) -> Variances:
    return Variances(
        room=room,
        stratum=np.zeros((len(variance), 1), dtype=np.int64),
        weight=np.ones((len(variance), 1)),
        variance=variance[:, None],
        unseen=(unseen[0][:, None], unseen[1][:, None]),
        floor=floor,
        confidence_level=level,
    )


def _floor(expected: Expected, domain: IntArray, level: float) -> FloatArray:
    """The variance of the mean expected value in each domain, had the target's rows or clusters been drawn again."""
    rows, mass = expected.rows, np.bincount(domain, expected.rows.mass)
    means = ratio(
        np.stack([np.bincount(domain, rows.mass * value) for value in expected.value]), mass, empty=0.0
    )
    pulls = ratio(expected.value - means[:, domain], mass[domain], empty=0.0)
    if rows.cluster is None:
        return np.stack([np.bincount(domain, rows.mass_square * pull**2) for pull in pulls])
    _, first, unit = np.unique(rows.cluster * len(mass) + domain, return_index=True, return_inverse=True)
    floors = np.stack(
        [np.bincount(domain[first], np.bincount(unit, rows.mass * pull) ** 2) for pull in pulls]
    )
    freedom = np.maximum(np.bincount(domain[first]) - 1, 1)
    return np.asarray(floors * (1 + 1 / freedom) * (t_value(freedom, level) / z_value(level)) ** 2)
