"""Lang and Reiczigel's (2014) interval, the usual one in epidemiology."""

import numpy as np

from quantlab.arrays import FloatArray, ratio
from quantlab.counts import ConfusionMatrix, Counts
from quantlab.designs.separate import Separate
from quantlab.diagnostics import Code, found
from quantlab.engine.carried import doubts_about_rates, share_from
from quantlab.engine.carried.by_true_class import by_verdicts
from quantlab.errors import InputError
from quantlab.intervals import Interval, z_value
from quantlab.results.joint import Fit, Limits
from quantlab.study import Study
from quantlab.theory import corrected_share


def lang_reiczigel(study: Study, rng: np.random.Generator) -> Fit:
    """Rogan and Gladen's estimate, with a shifted Wald interval on padded counts."""
    if study.design.reweights:
        raise InputError(
            "Method 'lang-reiczigel' needs α and β measured directly, which rows drawn by prediction do not "
            "give. Use method 'auto'."
        )
    matrix, counts = study.matrix, study.counts
    low, high, from_labels = published_limits(matrix, counts, study.confidence_level)
    usable = np.asarray(matrix.tpr > matrix.fpr) & (np.asarray(counts.total) > 0)
    value = np.where(usable, corrected_share(matrix.tpr, matrix.fpr, counts.share), np.nan)
    collapsed = usable & ~(low < high)
    known = usable & ~collapsed
    low, high = np.where(known, np.minimum(low, value), 0.0), np.where(known, np.maximum(high, value), 1.0)
    error = share_from(study, by_verdicts(study)).limits.standard_error.reshape(study.shape)
    return Fit(
        Limits(Interval(value, low, high), error, np.nan_to_num(from_labels, nan=1.0)),
        method="lang-reiczigel",
        assumption=Separate.assumption,
        diagnostics=doubts_about_rates(study) + found(collapsed, Code.FORMULA_COLLAPSED),
    )


def published_limits(
    matrix: ConfusionMatrix, counts: Counts, confidence_level: float
) -> tuple[FloatArray, FloatArray, FloatArray]:
    """The limits as published, which can collapse to one point, and the labels' part of the variance.

    The paper's equation 4 prints (1 + P)² for (1 − P)².
    """
    z = z_value(confidence_level)
    n, positives, negatives = counts.total + z**2, matrix.positives + 2, matrix.negatives + 2
    q, tpr, fpr = (counts.flagged + z**2 / 2) / n, (matrix.tp + 1) / positives, (matrix.fp + 1) / negatives
    gap = np.where(tpr > fpr, tpr - fpr, np.nan)
    p = (q - fpr) / gap
    tpr_variance, fpr_variance = tpr * (1 - tpr) / positives, fpr * (1 - fpr) / negatives
    from_labels = p**2 * tpr_variance + (1 - p) ** 2 * fpr_variance
    from_both = from_labels + q * (1 - q) / n
    centre = p + 2 * z**2 * (p * tpr_variance - (1 - p) * fpr_variance)
    margin = z * np.sqrt(from_both) / gap
    return np.clip(centre - margin, 0, 1), np.clip(centre + margin, 0, 1), ratio(from_labels, from_both)
