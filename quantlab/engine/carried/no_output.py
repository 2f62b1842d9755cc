"""The rows on which the classifier gave no output, where only its behaviour in each class carries over.

Each class is taken to go without an output at least as often as it surely does among the labelled rows. Whatever
part of those rows that leaves unexplained, as when calls fail that never did before, may be of any class.
"""

import numpy as np

from quantlab.arrays import FloatArray, ratio
from quantlab.counts import NO_OUTPUT
from quantlab.engine.carried.by_true_class import sides_of
from quantlab.engine.carried.fieller import ClassShare
from quantlab.intervals import Interval
from quantlab.results.joint import Widened
from quantlab.study import Study


def with_silent_rows(study: Study, share: ClassShare) -> Widened:
    """One class's share of all the rows, from its `share` of the rows that have an output."""
    shares, position, of_others = share.inversion.shares, share.position, share.limits.interval
    sides = study.validation.labelled, study.target
    labelled, target = sides_of(study, *(np.eye(2)[(rows.level == NO_OUTPUT) * 1] for rows in sides))
    silent = target.means[:, 1]
    rate = labelled.moments(np.eye(2)[[1]]).limits(study.confidence_level)
    usual, least = (
        ratio(each, 1 - each, empty=0.0).reshape(-1, shares.shape[1]) for each in (rate.value, rate.low)
    )

    def explained(odds: FloatArray) -> FloatArray:
        """How many silent rows go with each row of a class that has an output, as far as the target has them."""
        expected = (1 - silent) * (shares * odds).sum(1)
        return odds * np.minimum(ratio(silent, expected, empty=0.0), 1)[:, None]

    usual, least = explained(usual), explained(least)
    unexplained = silent - (1 - silent) * (shares * usual).sum(1)
    value = of_others.value * ((1 - silent) * (1 + usual[:, position]) + unexplained)
    low = (1 - silent) * of_others.low * (1 + least[:, position])
    high = 1 - (1 - silent) * (1 - of_others.high) * (1 + np.delete(least, position, axis=1).min(1))
    return Widened(share, Interval(value, np.fmin(low, value), np.fmax(high, value)), 1 - silent)
