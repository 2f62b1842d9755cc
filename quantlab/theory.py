"""What each way of counting does on average. The raw count is Daughton and Paul's section 4. All broadcast."""

from typing import Any, Literal, get_args

import numpy as np
from numpy.typing import ArrayLike, NDArray

from quantlab import words
from quantlab.arrays import FloatArray, Numbers, checked, checked_number, common_shape, ratio
from quantlab.counts import ConfusionMatrix
from quantlab.errors import InputError

Estimator = Literal["raw", "labels", "predictive-values", "error-rates"]
ESTIMATORS: tuple[Estimator, ...] = get_args(Estimator)


def flagged_share(tpr: ArrayLike, fpr: ArrayLike, prevalence: ArrayLike) -> FloatArray:
    """The share of rows that the classifier flags, q = αp + β(1 − p)."""
    common_shape(tpr=tpr, fpr=fpr, prevalence=prevalence)
    p = checked("prevalence", prevalence, high=1)
    return np.minimum(checked("tpr", tpr, high=1) * p + checked("fpr", fpr, high=1) * (1 - p), 1.0)


def expected_matrix(tpr: ArrayLike, fpr: ArrayLike, prevalence: ArrayLike, n: ArrayLike) -> ConfusionMatrix:
    """The average matrix of `n` rows."""
    positives = np.multiply(n, prevalence)
    return ConfusionMatrix.from_rates(tpr=tpr, fpr=fpr, positives=positives, negatives=n - positives)


def bias(
    tpr: ArrayLike,
    fpr: ArrayLike,
    prevalence: ArrayLike,
    *,
    estimator: Estimator = "raw",
    labels: ArrayLike | None = None,
    labelled_prevalence: ArrayLike | None = None,
) -> FloatArray:
    """How far a way of counting lies from the true share, on average. For the raw count that is q − p.

    Parameters
    ----------
    tpr, fpr : array_like
        The classifier's true and false positive rates, α and β.
    prevalence : array_like
        The true share p of the rows to count.
    estimator : {"raw", "labels", "predictive-values", "error-rates"}
        The share flagged; the labelled rows' own share; or the share flagged, corrected with the labelled
        rows' PPV and NPV, or with their α and β. The two corrections' formulas hold to first order, so they
        need enough labels of each kind.
    labels : array_like, optional
        How many rows are labelled. No bias depends on it.
    labelled_prevalence : array_like, optional
        The true share of the rows from which the labelled ones are drawn. It is `prevalence` unless given.

    Returns
    -------
    ndarray
        The bias, as a share. It is NaN where a predictive value that is needed does not exist.

    Examples
    --------
    >>> float(bias(tpr=0.75, fpr=0.25, prevalence=0.25))
    0.125
    >>> float(bias(0.75, 0.25, 0.25, estimator="predictive-values", labelled_prevalence=0.5))
    0.1875
    """
    alpha, beta, p, _, _, v = _case(estimator, tpr, fpr, prevalence, 1, labels, labelled_prevalence)
    q = flagged_share(alpha, beta, p)
    if estimator == "raw":
        return q - p
    if estimator == "labels":
        return v - p
    if estimator == "predictive-values":
        ppv, npv = predictive_values(alpha, beta, v)
        return np.where(v == p, 0.0, _weighted(q, ppv) + _weighted(1 - q, 1 - npv) - p)[()]
    return 0 * p


def variance(
    tpr: ArrayLike,
    fpr: ArrayLike,
    prevalence: ArrayLike,
    n: ArrayLike,
    *,
    estimator: Estimator = "raw",
    labels: ArrayLike | None = None,
    labelled_prevalence: ArrayLike | None = None,
) -> FloatArray:
    """How much a way of counting varies from sample to sample. For the raw count that is q(1 − q) / n.

    Parameters
    ----------
    tpr, fpr, prevalence, estimator, labelled_prevalence
        As for `bias`.
    n : array_like
        How many rows are counted.
    labels : array_like, optional
        How many other rows are labelled. Every estimator but "raw" needs it.

    Returns
    -------
    ndarray
        The variance. For "error-rates" it is infinite where α = β, or where the labels lack a class.

    Examples
    --------
    >>> float(variance(tpr=0.75, fpr=0.25, prevalence=0.5, n=100))
    0.0025
    >>> float(variance(0.75, 0.25, 0.5, 100, estimator="error-rates", labels=50))
    0.025
    """
    alpha, beta, p, n, m, v = _case(estimator, tpr, fpr, prevalence, n, labels, labelled_prevalence)
    q = flagged_share(alpha, beta, p)
    counting = _share_variance(q, n)
    if estimator == "raw":
        return counting[()]
    if labels is None:
        raise InputError(f"The estimator {estimator!r} needs labels, the number of labelled rows.")
    if estimator == "labels":
        return _share_variance(v, m)[()]
    if estimator == "predictive-values":
        (ppv, npv), flagged = predictive_values(alpha, beta, v), flagged_share(alpha, beta, v)
        return (
            _weighted(q**2, _share_variance(ppv, m * flagged))
            + _weighted((1 - q) ** 2, _share_variance(npv, m * (1 - flagged)))
            + _weighted(counting, (ppv + npv - 1) ** 2)
        )
    positives = _weighted(p**2, _share_variance(alpha, m * v))
    negatives = _weighted((1 - p) ** 2, _share_variance(beta, m * (1 - v)))
    return ratio(counting + positives + negatives, (alpha - beta) ** 2, empty=np.inf)[()]


def mse(
    tpr: ArrayLike,
    fpr: ArrayLike,
    prevalence: ArrayLike,
    n: ArrayLike,
    *,
    estimator: Estimator = "raw",
    labels: ArrayLike | None = None,
    labelled_prevalence: ArrayLike | None = None,
) -> FloatArray:
    """The mean squared error of a way of counting: bias² + variance.

    Parameters
    ----------
    tpr, fpr, prevalence, n, estimator, labels, labelled_prevalence
        As for `bias` and `variance`.

    Returns
    -------
    ndarray
        The MSE. Its square root is the typical error, as a share.

    Examples
    --------
    >>> float(mse(tpr=0.75, fpr=0.25, prevalence=0.25, n=15))
    0.03125
    >>> round(float(mse(0.8, 0.08, 0.1, 1000, estimator="predictive-values", labels=200)) ** 0.5, 5)
    0.01788
    """
    way: dict[str, Any] = {"estimator": estimator, "labelled_prevalence": labelled_prevalence}
    return bias(tpr, fpr, prevalence, **way) ** 2 + variance(tpr, fpr, prevalence, n, labels=labels, **way)


def _case(
    estimator: str,
    tpr: ArrayLike,
    fpr: ArrayLike,
    prevalence: ArrayLike,
    n: ArrayLike,
    labels: ArrayLike | None,
    labelled_prevalence: ArrayLike | None,
) -> tuple[FloatArray, ...]:
    """α, β, p, n, the number of labels and their true share, checked and of one shape."""
    if estimator not in ESTIMATORS:
        raise InputError(f"estimator must be one of {words.listed(ESTIMATORS)}, not {estimator!r:.60}.")
    given = {
        "tpr": checked("tpr", tpr, high=1),
        "fpr": checked("fpr", fpr, high=1),
        "prevalence": checked("prevalence", prevalence, high=1),
        "n": checked("n", n, low=1),
    }
    if labels is not None:
        given["labels"] = checked("labels", labels, low=1)
    if labelled_prevalence is not None:
        given["labelled_prevalence"] = checked("labelled_prevalence", labelled_prevalence, high=1)
    common_shape(**given)
    m, v = given.pop("labels", np.nan), given.pop("labelled_prevalence", given["prevalence"])
    return np.broadcast_arrays(*given.values(), m, v)


def _share_variance(share: FloatArray, rows: ArrayLike) -> FloatArray:
    return ratio(share * (1 - share), rows, empty=np.inf)


def _weighted(weight: FloatArray, term: FloatArray) -> FloatArray:
    """Their product, in which a term that has no weight need not exist."""
    return weight * np.where(weight == 0, 0.0, term)


def expected_cost(tpr: Numbers, fpr: Numbers, prevalence: Numbers, costs: tuple[float, float]) -> FloatArray:
    """The mean cost of a row's verdict, given the `costs` of a false alarm and of a miss."""
    false_alarm, miss = costs
    return np.asarray(false_alarm * fpr * (1 - prevalence) + miss * (1 - tpr) * prevalence)


def counting_error(
    y_true: ArrayLike, y_pred: ArrayLike, *, prevalence: float, n: float, pos_label: object = None
) -> float:
    """The raw count's MSE for a classifier with these verdicts, shaped for scikit-learn's `make_scorer`.

    The rows give only α and β, so their own share of positives need not be the one that you will count.
    `make_scorer(counting_error, greater_is_better=False, prevalence=0.1, n=1000)` is a scorer with which
    `TunedThresholdClassifierCV` finds the threshold that counts best.

    Parameters
    ----------
    y_true, y_pred : array_like
        Each row's true label and verdict: 1 or True if positive, and 0, −1 or False if not.
    prevalence : float
        The true share that you expect in the rows to count.
    n : float
        How many rows you will count.
    pos_label : optional
        The class to count, such as "spam". Every other class is then negative.

    Returns
    -------
    float
        The mean squared error. Lower is better.

    Examples
    --------
    >>> counting_error([1, 1, 1, 1, 0, 0, 0, 0], [1, 1, 1, 0, 1, 0, 0, 0], prevalence=0.25, n=15)
    0.03125
    """
    positive, flagged = _is_positive("y_true", y_true, pos_label), _is_positive("y_pred", y_pred, pos_label)
    if len(positive) != len(flagged):
        raise InputError(f"y_true has {words.rows(len(positive))}, but y_pred has {len(flagged):,}.")
    if pos_label is not None and not positive.any():
        raise InputError(f"pos_label is {pos_label!r}, and y_true has no such row.")
    if positive.all() or not positive.any():
        raise InputError("y_true needs both positive and negative rows, to measure both error rates.")
    p, size = checked_number("prevalence", prevalence, high=1), checked_number("n", n, low=1)
    return float(mse(flagged[positive].mean(), flagged[~positive].mean(), p, size))


def _is_positive(name: str, classes: ArrayLike, pos_label: object) -> NDArray[np.bool_]:
    column = np.asarray(classes)
    if column.ndim not in (1, 2) or column.size != len(column):
        raise InputError(f"{name} must have one value a row, but has the shape {column.shape}.")
    if pos_label is not None:
        return np.asarray(column.ravel().astype(object) == pos_label)
    found = dict.fromkeys(column.ravel().tolist())
    if not (found.keys() <= {0, 1} or found.keys() <= {-1, 1}):
        raise InputError(
            f"{name} must hold 1 for a positive row and 0 for a negative one, but has {words.listed(found)}. "
            "Name the class to count with pos_label, or pass a comparison such as score > 0.5."
        )
    return np.asarray(column.ravel() == 1)


def corrected_share(tpr: ArrayLike, fpr: ArrayLike, flagged: ArrayLike) -> FloatArray:
    """The prevalence at which the share `flagged` is expected: (q − β)/(α − β), kept within [0, 1].

    NaN where α = β.

    >>> round(float(corrected_share(tpr=0.96, fpr=0.11, flagged=0.3)), 6)
    0.223529
    """
    return np.clip(ratio(np.subtract(flagged, fpr), np.subtract(tpr, fpr)), 0, 1)


def fpr_for_share(tpr: Numbers, flagged: Numbers, prevalence: Numbers) -> FloatArray:
    """The β at which the share `flagged` stands for this true share. It may lie outside [0, 1]."""
    return ratio(flagged - tpr * prevalence, 1 - prevalence)


def tpr_for_share(fpr: Numbers, flagged: Numbers, prevalence: Numbers) -> FloatArray:
    """The same for α."""
    return ratio(flagged - fpr * (1 - prevalence), prevalence)


def predictive_values(tpr: ArrayLike, fpr: ArrayLike, prevalence: ArrayLike) -> tuple[FloatArray, FloatArray]:
    """PPV and NPV at a prevalence, by Bayes' rule. Each is NaN where no row gets its verdict."""
    q = flagged_share(tpr, fpr, prevalence)
    ppv = ratio(np.multiply(tpr, prevalence), q)
    npv = ratio(np.subtract(1, fpr) * np.subtract(1, prevalence), 1 - q)
    return np.minimum(ppv, 1), np.minimum(npv, 1)


def fpr_from_precision(precision: ArrayLike, tpr: ArrayLike, prevalence: ArrayLike) -> FloatArray:
    """The β that gives this precision. Above 1, no classifier has it.

    >>> round(float(fpr_from_precision(0.9, tpr=135 / 165, prevalence=0.66)) * 85)
    15
    """
    odds = ratio(prevalence, np.subtract(1, prevalence))
    return np.asarray(np.multiply(tpr, odds) * ratio(np.subtract(1, precision), precision))


def break_even_n(tpr: ArrayLike, fpr: ArrayLike, prevalence: ArrayLike) -> FloatArray:
    """The n at which variance falls to bias². Past it, no amount of data can even halve the MSE.

    >>> float(break_even_n(tpr=0.75, fpr=0.25, prevalence=0.25))
    15.0
    """
    squared = np.round(bias(tpr, fpr, prevalence), 14) ** 2
    return ratio(variance(tpr, fpr, prevalence, 1), squared, empty=np.inf)


def drift_of_flagged_share(tpr: Numbers, fpr: Numbers, prevalence: Numbers, drift: float) -> FloatArray:
    """The standard deviation of the share flagged, to first order, when the error rates drift by so much."""
    by_tpr, by_fpr = prevalence * tpr * (1 - tpr), (1 - prevalence) * fpr * (1 - fpr)
    return np.asarray(drift * np.hypot(by_tpr + by_fpr, (by_tpr - by_fpr) / 2))
