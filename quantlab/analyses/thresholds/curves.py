"""The operating points that a classifier offers, from rows, a table of matrices or a lone matrix."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from scipy.special import ndtr, ndtri

from quantlab import words
from quantlab.arrays import FloatArray, checked, ratio
from quantlab.counts import ConfusionMatrix, Tally
from quantlab.errors import InputError
from quantlab.intervals import Interval, difference_interval, share_interval

_REACH = 5.0
"""How many standard deviations the binormal curve is followed past each class's centre."""
_FINER = "Scores are counted to about two digits: rescale them, or ask for finer cuts with thresholds."


class Measured(NamedTuple):
    """What the labels show of α (first row) and β, at each point that they measure."""

    least: FloatArray
    most: FloatArray
    """The two differ where some labels are unsure."""
    sizes: FloatArray
    """How many independent labels of equal weight would measure each as well."""

    @classmethod
    def of(cls, matrix: ConfusionMatrix) -> "Measured":
        """From a matrix of independent rows."""
        rates, sizes = [matrix.tpr, matrix.fpr], [matrix.positives, matrix.negatives]
        return cls(*(np.reshape(each, (2, -1)) for each in (rates, rates, sizes)))


@dataclass(frozen=True)
class Curve:
    """Points on a ROC curve, from lenient to strict."""

    position: FloatArray
    """Thresholds; on an assumed curve, the shift from today's threshold in standard deviations."""
    tpr: FloatArray
    fpr: FloatArray
    measured: Measured
    origin: ConfusionMatrix | None = None
    """The lone matrix through which the curve is assumed."""
    warnings: tuple[str, ...] = ()
    refusal: str = ""
    """Why no point on it can be advised."""

    @property
    def positives(self) -> float:
        """How many labels typically stand behind α."""
        return float(np.median(self.measured.sizes[0]))

    @property
    def negatives(self) -> float:
        return float(np.median(self.measured.sizes[1]))

    def limits(self, confidence_level: float) -> tuple[Interval, Interval]:
        """Intervals for α (first row) and β at each point: at their least, and at their most."""
        sizes = self.measured.sizes
        least, most = (share_interval(rates * sizes, sizes, confidence_level) for rates in self.measured[:2])
        if self.origin is None:
            return least, most
        least, most = (Interval(*(_shifted(end, self.position) for end in each)) for each in (least, most))
        return least, most

    def with_labels_times(self, factor: float) -> "Curve":
        """As if so many times the labels had shown the same rates."""
        return replace(self, measured=self.measured._replace(sizes=factor * self.measured.sizes))

    def resampled(self, replicates: int, rng: np.random.Generator) -> tuple[FloatArray, FloatArray]:
        """α and β as other labels might have given them (the Bayesian bootstrap), one row a replicate."""
        if (m := self.origin) is not None:
            tpr, fpr = (
                _shifted(rng.beta(rate * size, (1 - rate) * size, (replicates, 1)), self.position)
                for rate, size in ((m.tpr, self.positives), (m.fpr, self.negatives))
            )
            return tpr, fpr

        def draw(rates: FloatArray, size: float) -> FloatArray:
            between = np.maximum(-np.diff(rates, prepend=1, append=0), 0) * size
            # Half a row, spread thin, keeps a rate of zero from looking certain.
            shares = rng.dirichlet(between + 0.5 / len(between), replicates)
            return np.clip(1 - shares.cumsum(-1)[:, :-1], 0, 1)

        return draw(self.tpr, self.positives), draw(self.fpr, self.negatives)

    def moved_to(self, shifts: FloatArray) -> "Curve":
        """An assumed curve at other positions."""
        assert self.origin is not None
        tpr, fpr = (_shifted(rate, shifts) for rate in (self.origin.tpr, self.origin.fpr))
        return replace(self, position=shifts, tpr=tpr, fpr=fpr)


def _shifted(rate: FloatArray, shifts: FloatArray) -> FloatArray:
    """The share of normal scores above a threshold that is moved by so many standard deviations."""
    return np.asarray(ndtr(ndtri(rate) - shifts))


def binormal_curve(matrix: ConfusionMatrix, measured: Measured | None = None) -> Curve:
    """The curve of two normal score distributions with equal spread that passes through the matrix."""
    _check(matrix)
    cells = {name: getattr(matrix, name) for name in ("tp", "fp", "fn", "tn")}
    padded = 0 in cells.values()
    origin = ConfusionMatrix(**{name: count + padded / 2 for name, count in cells.items()})
    centres = ndtri([origin.tpr, origin.fpr])
    shifts = np.arange(np.floor(20 * (centres.min() - _REACH)), np.ceil(20 * (centres.max() + _REACH))) / 20
    said = "A cell of the matrix is empty, so ½ was added to every cell to draw the curve."
    warnings = (said,) if padded else ()
    refusal = _no_better_than_chance(matrix)
    if not 0 < matrix.flagged < matrix.total:
        refusal = (
            f"{'Every' if matrix.flagged else 'No'} labelled row is flagged, so the matrix cannot show how well the "
            f"classifier parts the classes. {'Raise' if matrix.flagged else 'Lower'} the threshold until some are and "
            "some are not, or give the labelled rows with their scores."
        )
    measured, empty = measured or Measured.of(matrix), np.empty(0)
    padding = Measured.of(origin).least - Measured.of(matrix).least
    measured = measured._replace(
        least=(measured.least + padding).clip(0, 1), most=(measured.most + padding).clip(0, 1)
    )
    return Curve(empty, empty, empty, measured, origin, warnings, refusal).moved_to(shifts)


def table_curve(table: Mapping[float, ConfusionMatrix]) -> Curve:
    """One point for each matrix of a table by threshold."""
    if not table or not all(isinstance(matrix, ConfusionMatrix) for matrix in table.values()):
        raise InputError("A table must map each threshold to a ConfusionMatrix.")
    try:
        thresholds = checked("threshold", list(table), low=-np.inf, high=np.inf)
    except InputError:
        raise InputError(
            f"These matrices are by {words.listed(table)}, not by threshold. Pass one."
        ) from None
    for matrix in table.values():
        _check(matrix)
    cells = np.array([(m.tp, m.fp, m.fn, m.tn) for m in table.values()], dtype=np.float64)[
        np.argsort(thresholds)
    ]
    matrix = ConfusionMatrix(tp=cells[:, 0], fp=cells[:, 1], fn=cells[:, 2], tn=cells[:, 3])
    same_rows = np.ptp(matrix.positives) <= 0.5 and np.ptp(matrix.negatives) <= 0.5
    refusal, warnings = _no_better_than_chance(matrix), []
    if not same_rows and np.ptp(matrix.flagged) <= 0.5 and np.ptp(matrix.total) <= 0.5:
        refusal = (
            "Every threshold flags as many rows, while the number of truly positive rows changes. False positives "
            "and false negatives seem to have changed places: swap them."
        )
    elif same_rows and (np.diff(cells[:, :2], axis=0) > 0.5).any():
        refusal = "A higher threshold flags more of the same rows somewhere in the table. Check its classes."
    elif not same_rows:
        warnings.append(
            "The matrices are not all of the same rows, so the curve is uneven. "
            "Count the same rows at every threshold for a surer choice."
        )
    return Curve(
        np.sort(thresholds), matrix.tpr, matrix.fpr, Measured.of(matrix), None, tuple(warnings), refusal
    )


def thresholds_of(rows: Tally) -> FloatArray:
    """One for each way of parting the labelled rows' scores."""
    if not len(rows.thresholds):
        raise InputError(
            f"No threshold on offer parts the labelled rows: their scores are the same, or close. {_FINER}"
        )
    _check(rows.matrix(rows.thresholds[0]))
    return np.union1d(rows.thresholds, [0.5] if rows.has_probabilities else [])


def tally_curve(rows: Tally, measured: Measured) -> Curve:
    """One point for each of the thresholds of `rows`, which are weighted as their design demands."""
    thresholds = thresholds_of(rows)
    matrix = rows.matrix(thresholds)
    crowded = f"Many unequal scores lie between the same two thresholds, so the best may be missed. {_FINER}"
    warnings = (crowded,) if _crowded(rows) else ()
    return Curve(thresholds, matrix.tpr, matrix.fpr, measured, None, warnings, _no_better_than_chance(matrix))


def _no_better_than_chance(matrix: ConfusionMatrix) -> str:
    """The refusal, unless some threshold flags more positives than negatives by over a standard error."""
    tpr, fpr = (
        share_interval(matrix.tp, matrix.positives, 0.68),
        share_interval(matrix.fp, matrix.negatives, 0.68),
    )
    gap = difference_interval(tpr, fpr)
    if gap.low.max() > 0 and gap.value.max() > -gap.value.min():
        return ""
    return (
        "On these labels the classifier is no better than chance, so its count need not follow the true share at "
        "any threshold. Check that the classes are not swapped and that the score is for the class counted, or "
        "label more rows."
    )


def _crowded(rows: Tally) -> bool:
    """Whether a fifth of the rows share a level, in which the classes' mean scores still differ."""
    count, total = (
        np.array(
            [np.bincount(rows.level, x * (rows.label == label), rows.level.max() + 1) for label in (0, 1)]
        )
        for x in (rows.count, rows.score_sum)
    )
    negative, positive = ratio(total, count)
    differ = (count.min(0) >= 5) & ~np.isclose(negative, positive, rtol=1e-6, atol=1e-9)
    return bool((differ & (count.sum(0) > rows.total / 5)).any())


def _check(matrix: ConfusionMatrix) -> None:
    if np.ndim(matrix.tp):
        raise InputError("A matrix of arrays has no one curve. Pass {threshold: ConfusionMatrix} instead.")
    for size, kind in ((matrix.positives, "positive"), (matrix.negatives, "negative")):
        if not size:
            raise InputError(f"No labelled row is truly {kind}, so its rate is unknown. Label some {kind}s.")
