"""Error rates for a topic or group that has too few labels of its own."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import scipy
from scipy.special import betaln

from quantlab.arrays import FloatArray
from quantlab.counts import ConfusionMatrix
from quantlab.engine.carried import inverted
from quantlab.engine.carried.by_true_class import by_verdicts
from quantlab.engine.carried.rates import rates_and_sizes
from quantlab.intervals import t_value, z_value
from quantlab.study import DRIFT, Study

FEWEST_LABELS = 30
"""With fewer, a topic or group goes by error rates that are not all its own."""
FEWEST_LENDERS = 3


def measured(study: Study) -> FloatArray:
    """The flagged and unflagged labels (across) of positives and negatives (down), as many as they are worth."""
    judged = study.with_output
    rates, sizes = rates_and_sizes(inverted(judged, by_verdicts(judged)))
    return np.column_stack([rates * sizes, (1 - rates) * sizes])


def as_matrix(counts: FloatArray) -> ConfusionMatrix:
    (tp, fn), (fp, tn) = counts
    return ConfusionMatrix(tp=tp, fp=fp, fn=fn, tn=tn)


def carried_over(options: Mapping[str, Any], cut: float) -> dict[str, Any]:
    """The options of `rollup`, for a matrix of borrowed error rates at `cut` in place of the labels."""
    return {**options, "sampling": "separate", "bands": None, "labelled": None, "threshold": cut}


def drifted(counts: FloatArray) -> FloatArray:
    """The fewer labels that leave each rate as uncertain as these do after the usual drift.

    The log odds from a hits and b misses have a variance of about 1/a + 1/b.
    """
    variance = (1 / (counts + 0.5)).sum(1, keepdims=True)
    return np.asarray(counts * variance / (variance + DRIFT**2))


def borrowed(lenders: Sequence[FloatArray]) -> FloatArray:
    """The labels that say as much about one more topic's rates as the spread of these topics' rates does.

    That is the beta-binomial of greatest likelihood, with Student's allowance for having seen few topics.
    """
    topics = len(lenders)
    allowance = (t_value(topics - 1, 0.95) / z_value(0.95)) ** 2 * (1 + 1 / topics)
    return drifted(np.array([_beta(counts) for counts in np.swapaxes(lenders, 0, 1)])) / allowance


def _beta(counts: FloatArray) -> FloatArray:
    def loss(logs: FloatArray) -> float:
        shape = np.exp(logs)
        return float((betaln(*shape) - betaln(*(counts + shape).T)).sum())

    most = np.log(counts.sum(0) + 0.5)
    shape = np.exp(
        scipy.optimize.minimize(loss, np.log(counts.mean(0) + 0.5), bounds=[(-3, top) for top in most]).x
    )
    return np.asarray(shape)
