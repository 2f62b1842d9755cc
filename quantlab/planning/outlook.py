"""What the target's labels are expected to be, before anyone has labelled them.

An odds ratio is the same however the labelled rows were chosen. So a pilot or a guess gives the shape of the
log odds over the target's scores, and the prevalence fixes their height.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike
from scipy.optimize import brentq
from scipy.special import expit, logit

from quantlab.arrays import FloatArray, ratio
from quantlab.counts import UNLABELLED, ConfusionMatrix, Counts, Tally
from quantlab.engine.logistic import fit_logistic

NEVER_SURE = 1e-7
"""Shares are kept this far from 0 and 1, so that their log odds are finite."""
STEEPEST = 50.0
"""In log odds for one standard deviation of the scores: as good as a step."""


@dataclass(frozen=True)
class Outlook:
    """The target's cells in order of score, and the chance that a row in each is truly positive."""

    target: Tally
    chance: FloatArray

    @cached_property
    def prevalence(self) -> float:
        return float(np.average(self.chance, weights=self.target.count))

    def sample(self, positives: FloatArray | float, negatives: FloatArray | float) -> Tally:
        """The labels to expect if so large a part of each cell's positives and negatives is labelled."""
        cells = self.target
        parts = np.concatenate([self.chance * positives, (1 - self.chance) * negatives])
        zeros = np.zeros(len(parts), dtype=np.int64)
        return cells.with_cells(
            level=np.tile(cells.level, 2),
            label=np.repeat([1, 0], len(cells.level)),
            group=zeros,
            fold=zeros,
            count=np.tile(cells.count, 2) * parts,
            score_sum=np.tile(cells.score_sum, 2) * parts,
        )


def target_cells(target: Counts | Tally) -> Tally:
    """The target with one cell for each score level or verdict."""
    if isinstance(target, Tally):
        return target.pooled.unlabelled.with_cells(fold=0 * target.pooled.unlabelled.fold, folds=None)
    zeros = np.zeros(2, dtype=np.int64)
    return Tally(
        level=np.arange(2),
        label=zeros + UNLABELLED,
        group=zeros,
        fold=zeros,
        count=np.array([target.total - target.flagged, target.flagged], dtype=np.float64),
        score_sum=np.array([0, target.flagged], dtype=np.float64),
        cuts=None,
    ).with_cells()


def from_rates(cells: Tally, tpr: float, fpr: float, prevalence: float, threshold: float) -> Outlook:
    """Log odds that are straight in the score, and as steep as gives these rates' odds ratio."""
    wanted = _log_odds(tpr) - _log_odds(fpr)
    flagged = cells.is_flagged(threshold)
    if not cells.has_scores:
        return _anchored(cells, wanted * flagged, prevalence)
    x = _standardised(_scale(cells, cells.has_probabilities), cells.count)
    if flagged.all() or not flagged.any():
        # The cut shows nothing here. With normal scores, the slope is about half the log odds ratio.
        return _anchored(cells, wanted / 2 * x, prevalence)

    def excess(slope: float) -> float:
        matrix = _anchored(cells, slope * x, prevalence).sample(1, 1).matrix(threshold)
        return float(_log_odds(matrix.tpr) - _log_odds(matrix.fpr) - wanted)

    steepest = float(np.copysign(STEEPEST, wanted))
    slope = brentq(excess, 0, steepest, xtol=1e-4) if excess(0) * excess(steepest) < 0 else steepest
    return _anchored(cells, (slope if abs(wanted) > 1e-9 else 0) * x, prevalence)


def from_matrix(cells: Tally, pilot: ConfusionMatrix, prevalence: float, threshold: float) -> Outlook:
    """Half a row is added to each cell: a pilot with no miss does not show that there are none."""
    tpr, fpr = (pilot.tp + 0.5) / (pilot.positives + 1), (pilot.fp + 0.5) / (pilot.negatives + 1)
    return from_rates(cells, tpr, fpr, prevalence, threshold)


def from_scores(cells: Tally, pilot: Tally, prevalence: float) -> Outlook:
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


def _anchored(cells: Tally, log_odds: FloatArray, prevalence: float) -> Outlook:
    """These log odds, moved up or down until they give the prevalence."""
    wanted = _log_odds(prevalence)
    shift = brentq(
        lambda shift: cells.count @ expit(log_odds + shift) / cells.total - expit(wanted),
        wanted - log_odds.max() - 1,
        wanted - log_odds.min() + 1,
    )
    return Outlook(cells, expit(log_odds + shift))


def _log_odds(share: ArrayLike) -> FloatArray:
    return np.asarray(logit(np.clip(share, NEVER_SURE, 1 - NEVER_SURE)))


def _scale(cells: Tally, probabilities: bool) -> FloatArray:
    return _log_odds(cells.score) if probabilities else cells.score


def _standardised(x: FloatArray, weights: FloatArray) -> FloatArray:
    centred = x - np.average(x, weights=weights)
    return ratio(centred, np.sqrt(np.average(centred**2, weights=weights)), empty=0.0)
