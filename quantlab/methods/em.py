"""Saerens, Latinne and Decaestecker's (2002) expectation-maximisation, on scores calibrated on the labelled rows.

Its fixed point is the likeliest share, which is found here by halving an interval, for all groups at once.
"""

from collections.abc import Callable

import numpy as np
from scipy.special import logit

from quantlab.arrays import FloatArray, ratio
from quantlab.counts import Tally
from quantlab.diagnostics import Code, Diagnostic, found
from quantlab.engine.logistic import fit_logistic
from quantlab.engine.representative import scored_sides
from quantlab.intervals import Interval, z_value
from quantlab.methods.bootstrap import ignored_bands
from quantlab.results.joint import Fit, Limits
from quantlab.study import Study

METHOD = "em"
ASSUMPTION = (
    "Each class scores in the target as it does in the labelled rows, and a row's log odds of being positive "
    "are a straight line in its score's."
)
_HALVINGS = 26
_RIDGE = 0.1
"""Pulls the slope toward 0, just enough to keep it finite where the scores part the classes perfectly."""


def em(study: Study, rng: np.random.Generator) -> Fit:
    """The interval adds the target's likelihood-ratio limits and the calibration's noise, in quadrature."""
    labelled, target = scored_sides(study)
    sizes, nothing = np.bincount(labelled.label, labelled.count, 2), Limits.unknown(study.shape)
    if not sizes.all():
        return Fit(
            nothing,
            METHOD,
            ASSUMPTION,
            found(True, Code.CLASS_MISSING, kind=["negative", "positive"][sizes.argmin()]),
        )
    ours, theirs = _terms(labelled, target)
    # Half a row of each class is spread over the labelled rows, as in every calibration here.
    positives = labelled.count * (labelled.total * labelled.label + 0.5) / (labelled.total + 1)
    fit = fit_logistic(ours, positives, labelled.count, np.array([0, _RIDGE]))
    if fit.coefficients[1] <= 0:
        return Fit(nothing, METHOD, ASSUMPTION, (Diagnostic(Code.NOT_ABOVE_CHANCE),))
    # Taking out the labelled rows' own odds takes their noise out of the intercept too.
    line = fit.coefficients - [np.log(sizes[1] / sizes[0]), 0]
    spread, axes = np.linalg.eigh(np.linalg.inv(fit.precision) - np.diag([(1 / sizes).sum(), 0]))
    z, group = z_value(study.confidence_level), target.group * study.by_group

    def likelihood(coefficients: FloatArray) -> Likelihood:
        return Likelihood(np.exp(np.clip(theirs @ coefficients, -30, 30)), target.count, group)

    best = likelihood(line)
    value = best.likeliest()
    steps = (axes * z * np.sqrt(np.maximum(spread, 0))).T
    moved = np.array(
        [[likelihood(line + side * step).likeliest() - value for side in (-1, 1)] for step in steps]
    )
    of_labels = np.linalg.norm([np.maximum(side * moved, 0).max(1) for side in (-1, 1)], axis=1)
    of_target = np.abs(np.array(best.limits(value, z)) - value)
    below, above = np.hypot(of_labels, of_target)
    ends = np.clip([value, value - below, value + above], 0, 1)
    limits = Limits(Interval(*ends), (below + above) / (2 * z))
    return Fit(limits, METHOD, ASSUMPTION, (*ignored_bands(study), Diagnostic(Code.CALIBRATION_TRUSTED)))


def _terms(labelled: Tally, target: Tally) -> list[FloatArray]:
    """For each side's cells, 1 and the score: as log odds if it is a probability, in standard deviations."""
    scores = [labelled.score, target.score]
    if labelled.has_probabilities and target.has_probabilities:
        scores = [logit(np.clip(each, 1e-6, 1 - 1e-6)) for each in scores]
    centre = np.average(scores[0], weights=labelled.count)
    scale = np.sqrt(np.average((scores[0] - centre) ** 2, weights=labelled.count))
    return [np.column_stack([np.ones_like(each), ratio(each - centre, scale, empty=0.0)]) for each in scores]


class Likelihood:
    """Of each group's share, given how many times likelier each cell's score is for a positive row."""

    def __init__(self, ratios: FloatArray, count: FloatArray, group: np.ndarray) -> None:
        self.excess, self.count, self.group = ratios - 1, count, group

    def _summed(self, values: FloatArray) -> FloatArray:
        return np.asarray(np.bincount(self.group, self.count * values), dtype=np.float64)

    def log(self, shares: FloatArray) -> FloatArray:
        return self._summed(np.log1p(shares[self.group] * self.excess))

    def likeliest(self) -> FloatArray:
        zeros = np.zeros(self.group.max() + 1)
        return _last(lambda p: self._summed(self.excess / (1 + p[self.group] * self.excess)) > 0, zeros, 1.0)

    def limits(self, likeliest: FloatArray, z: float) -> list[FloatArray]:
        least = self.log(likeliest) - z**2 / 2
        return [_last(lambda p: self.log(p) >= least, likeliest, end) for end in (0.0, 1.0)]


def _last(holds: Callable[[FloatArray], np.ndarray], start: FloatArray, end: float) -> FloatArray:
    """On the way from `start` to `end`, the last point at which a condition holds."""
    inner, outer = start, np.full_like(start, end)
    for _ in range(_HALVINGS):
        middle = (inner + outer) / 2
        inside = holds(middle)
        inner, outer = np.where(inside, middle, inner), np.where(inside, outer, middle)
    return np.where(outer == end, end, inner)
