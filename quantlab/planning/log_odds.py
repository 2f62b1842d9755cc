"""The chance that a row is truly positive at each of the target's score levels, from a guess or a pilot.

An odds ratio is the same however the labelled rows were chosen. So a pilot or a guess gives the shape of the
log odds over the scores, and the prevalence fixes their height. `cells` has one cell for each level.
"""

import numpy as np
import scipy
from numpy.typing import ArrayLike
from scipy.special import expit, logit

from quantlab.arrays import FloatArray, ratio
from quantlab.counts import Tally
from quantlab.engine.logistic import fit_logistic

NEVER_SURE = 1e-7
"""Shares are kept this far from 0 and 1, so that their log odds are finite."""
STEEPEST = 50.0
"""In log odds for one standard deviation of the scores: as good as a step."""


def rates_at(cells: Tally, chance: FloatArray, threshold: float) -> tuple[float, float]:
    """The true and false positive rates that these chances give."""
    flagged = cells.is_flagged(threshold)
    tpr, fpr = (ratio(part @ flagged, part.sum()) for part in cells.mass * [chance, 1 - chance])
    return float(tpr), float(fpr)


def from_rates(cells: Tally, tpr: float, fpr: float, prevalence: float, threshold: float) -> FloatArray:
    """Log odds that are straight in the score, and as steep as gives these rates' odds ratio."""
    wanted = _log_odds(tpr) - _log_odds(fpr)
    flagged = cells.is_flagged(threshold)
    if not cells.has_scores:
        return _anchored(cells, wanted * flagged, prevalence)
    x = _standardised(_scale(cells, cells.has_probabilities), cells.mass)
    if flagged.all() or not flagged.any():
        # The cut shows nothing here. With normal scores, the slope is about half the log odds ratio.
        return _anchored(cells, wanted / 2 * x, prevalence)

    def excess(slope: float) -> float:
        tpr, fpr = rates_at(cells, _anchored(cells, slope * x, prevalence), threshold)
        return float(_log_odds(tpr) - _log_odds(fpr) - wanted)

    steepest = float(np.copysign(STEEPEST, wanted))
    slope = (
        scipy.optimize.brentq(excess, 0, steepest, xtol=1e-4)
        if excess(0) * excess(steepest) < 0
        else steepest
    )
    return _anchored(cells, (slope if abs(wanted) > 1e-9 else 0) * x, prevalence)


def from_scores(cells: Tally, pilot: Tally, prevalence: float) -> FloatArray:
    """A logistic fit to the pilot, which may bend where the pilot shows that it should."""
    probabilities = cells.has_probabilities and pilot.has_probabilities
    balanced = pilot.count / np.bincount(pilot.label, pilot.count)[pilot.label]
    scores = _scale(pilot, probabilities)
    both = np.concatenate([scores, np.clip(_scale(cells, probabilities), scores.min(), scores.max())])
    x = _standardised(both, np.pad(balanced, (0, len(cells.count))))
    knots = np.quantile(x[: len(scores)], [0.1, 0.3, 0.5, 0.7, 0.9], weights=balanced, method="inverted_cdf")
    terms = np.column_stack([np.ones_like(x), x, np.abs(x[:, None] - knots)])
    known, new = np.split(terms, [len(scores)])
    penalty = np.array([1e-3, 0.1, *[4.0] * len(knots)])
    slopes = fit_logistic(known, pilot.count * pilot.label, pilot.count, penalty).coefficients
    return _anchored(cells, new @ slopes, prevalence)


def _anchored(cells: Tally, log_odds: FloatArray, prevalence: float) -> FloatArray:
    """The chances from these log odds, moved up or down until they give the prevalence."""
    wanted, part = _log_odds(prevalence), cells.mass / cells.mass.sum()
    shift = scipy.optimize.brentq(
        lambda shift: part @ expit(log_odds + shift) - expit(wanted),
        wanted - log_odds.max() - 1,
        wanted - log_odds.min() + 1,
    )
    return np.asarray(expit(log_odds + shift))


def _log_odds(share: ArrayLike) -> FloatArray:
    return np.asarray(logit(np.clip(share, NEVER_SURE, 1 - NEVER_SURE)))


def _scale(cells: Tally, probabilities: bool) -> FloatArray:
    return _log_odds(cells.score) if probabilities else cells.score


def _standardised(x: FloatArray, weights: FloatArray) -> FloatArray:
    centred = x - np.average(x, weights=weights)
    return ratio(centred, np.sqrt(np.average(centred**2, weights=weights)), empty=0.0)
