"""Scores for labelled rows drawn from the target: a fitted chance for each row, corrected by the labels.

In each band the share is the target's mean fitted chance plus the labelled rows' mean error. The second
term cancels whatever the fit gets wrong, so a poor fit costs width and not coverage.
"""

from dataclasses import dataclass

import numpy as np
from scipy.special import expit

from quantlab.arrays import FloatArray, IntArray, ratio
from quantlab.engine.levels import Levels, logistic_fit
from quantlab.engine.strata import Errors, Strata, combined, pooled_margins, standard_error, target_margins
from quantlab.results.joint import Limits


@dataclass(frozen=True)
class Calibrated:
    """The target as the fit and the labels together see it."""

    strata: Strata
    """With the positives that each band's labels would hold if their scores were spread like the target's."""
    errors: Errors
    expected: FloatArray
    """The chance of a positive at each level."""
    rows: FloatArray

    def interval(self, confidence_level: float, *, label_effect: float, target_effect: float) -> Limits:
        """Like `stratified_interval`."""
        return combined(
            self.strata,
            pooled_margins(self.strata, self.errors, confidence_level, label_effect),
            target_margins(self.expected, self.rows / target_effect, confidence_level),
            standard_error(
                self.strata, self.errors.squares, self.expected, self.rows, (label_effect, target_effect)
            ),
        )


def calibrate(levels: Levels, band: IntArray, rows: FloatArray) -> Calibrated:
    """Fit and correct, given each level's band and the `rows` that show how the scores are spread."""
    inside = band == np.arange(band.max() + 1)[:, None]
    labels, sizes = inside @ levels.labels, inside @ rows

    def labelled_mean(if_positive: FloatArray, if_negative: FloatArray) -> FloatArray:
        sums = inside @ (levels.positives * if_positive + levels.negatives * if_negative)
        return ratio(sums, labels, empty=0.0)

    fit = logistic_fit(levels.rank, levels.positives, levels.labels)
    chance = expit(fit.log_odds)
    expected = chance + labelled_mean(1 - chance, -chance)[band]
    shares = np.clip(ratio(inside @ (rows * expected), sizes, empty=0.0), 0, 1)

    # A fit is closer to the rows that it was made from than to others, so errors are measured held out.
    over, under = 1 - fit.held_out(1), -fit.held_out(0)
    centre = labelled_mean(over, under)[band]
    squares, cubes = (labelled_mean((over - centre) ** k, (under - centre) ** k) for k in (2, 3))
    expected = np.clip(expected, 0, 1)
    errors = Errors(squares, cubes, np.where(inside, expected, 1).min(-1), (inside * expected).max(-1))
    return Calibrated(Strata(np.round(shares, 15) * labels, labels, sizes), errors, expected, rows)
