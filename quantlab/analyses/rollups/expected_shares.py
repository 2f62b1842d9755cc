"""What a rollup does on average. Rates and prevalence broadcast.

An entity counts when `at_least` of its rows do. With a `correlation` ρ between any two of its rows, each
entity has its own rate θ, from a beta with mean p and variance ρp(1 − p). Errors are independent.
"""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import betainc

from quantlab.arrays import FloatArray, checked, common_shape
from quantlab.errors import InputError
from quantlab.theory import flagged_share

MAX_NODES = 160


def binomial_tail(rows: ArrayLike, rate: ArrayLike, at_least: ArrayLike) -> FloatArray:
    """The chance of `at_least` hits in `rows` independent tries.

    >>> round(float(binomial_tail(30, 0.02, 2)), 4)
    0.1205
    """
    spare = np.subtract(rows, at_least) + 1
    tail = betainc(np.maximum(at_least, 1), np.maximum(spare, 1), rate)
    return np.where(np.less_equal(at_least, 0), 1.0, np.where(spare > 0, tail, 0.0))


def entity_rates(mean: ArrayLike, correlation: ArrayLike, longest: float) -> tuple[FloatArray, FloatArray]:
    """Rates and weights, along a new last axis, that stand in for the beta (Golub and Welsch's rule).

    Averages over them are exact for entities of up to 50 rows, and close up to `longest` rows.
    """
    size = int(min(longest // 2 + 1, 2 * np.sqrt(longest) + 12, MAX_NODES)) if np.any(correlation) else 1
    p, rho = (np.asarray(x, dtype=np.float64)[..., None] for x in np.broadcast_arrays(mean, correlation))
    rho = np.minimum(rho, 1 - 1e-12)
    a, b, n = p * (1 - rho), (1 - p) * (1 - rho), np.arange(1, size)
    # The beta's continued fraction, with each term multiplied by ρ so that ρ = 0 is an ordinary case.
    even = n * rho * (b + (n - 1) * rho) / ((1 + (2 * n - 3) * rho) * (1 + (2 * n - 2) * rho))
    odd = (a + n * rho) * (1 + (n - 2) * rho) / ((1 + (2 * n - 2) * rho) * (1 + (2 * n - 1) * rho))
    odd = np.concatenate([p, odd], axis=-1)
    jacobi = odd[..., None] * np.eye(size)
    jacobi[..., n, n] += even
    jacobi[..., n, n - 1] = np.sqrt(odd[..., :-1] * even)
    rates, vectors = np.linalg.eigh(jacobi)
    return np.clip(rates, 0, 1), vectors[..., 0, :] ** 2


def chance_flagged(
    tpr: ArrayLike,
    fpr: ArrayLike,
    prevalence: ArrayLike,
    rows: ArrayLike,
    *,
    at_least: int = 1,
    correlation: ArrayLike = 0.0,
) -> FloatArray:
    """The chance that an entity of so many `rows` has `at_least` flagged.

    >>> round(float(chance_flagged(tpr=0.85, fpr=0.1, prevalence=0.1, rows=10)), 4)
    0.8539
    """
    common_shape(tpr=tpr, fpr=fpr, prevalence=prevalence, rows=rows, correlation=correlation)
    rows = checked("rows", rows)
    rates, weights = entity_rates(
        checked("prevalence", prevalence, high=1), checked("correlation", correlation, high=1), rows.max()
    )
    q = flagged_share(np.expand_dims(tpr, -1), np.expand_dims(fpr, -1), rates)
    return np.minimum((weights * binomial_tail(rows[..., None], q, at_least)).sum(-1), 1)


def chance_positive(
    prevalence: ArrayLike, rows: ArrayLike, *, at_least: int = 1, correlation: ArrayLike = 0.0
) -> FloatArray:
    """The chance that an entity of so many `rows` has `at_least` that are truly positive."""
    return chance_flagged(1, 0, prevalence, rows, at_least=at_least, correlation=correlation)


def raw_share(
    tpr: ArrayLike, fpr: ArrayLike, prevalence: ArrayLike, lengths: ArrayLike, **options: Any
) -> FloatArray:
    """The expected share of entities that are flagged.

    The options are `at_least`, `correlation`, and `entities`, which says how many have each of `lengths`.
    """
    chance, count = _by_length(tpr, fpr, prevalence, lengths, **options)
    return chance @ count / count.sum()


def true_share(prevalence: ArrayLike, lengths: ArrayLike, **options: Any) -> FloatArray:
    """The expected share of entities that are truly positive. The options are those of `raw_share`."""
    return raw_share(1, 0, prevalence, lengths, **options)


def raw_bias(
    tpr: ArrayLike, fpr: ArrayLike, prevalence: ArrayLike, lengths: ArrayLike, **options: Any
) -> FloatArray:
    """The raw share less the true one. For independent rows and one hit, E[(1 − p)^N] − E[(1 − q)^N].

    >>> float(raw_bias(tpr=0.75, fpr=0.25, prevalence=0.25, lengths=[0, 1]))
    0.0625
    """
    return raw_share(tpr, fpr, prevalence, lengths, **options) - true_share(prevalence, lengths, **options)


def raw_mse(
    tpr: ArrayLike, fpr: ArrayLike, prevalence: ArrayLike, lengths: ArrayLike, **options: Any
) -> FloatArray:
    """The raw share's bias² + variance over these entities. With one row each, that is `quantlab.mse`."""
    chance, count = _by_length(tpr, fpr, prevalence, lengths, **options)
    bias = chance @ count / count.sum() - true_share(prevalence, lengths, **options)
    return bias**2 + (chance * (1 - chance)) @ count / count.sum() ** 2


def _by_length(
    tpr: ArrayLike,
    fpr: ArrayLike,
    prevalence: ArrayLike,
    lengths: ArrayLike,
    *,
    entities: ArrayLike = 1,
    at_least: int = 1,
    correlation: ArrayLike = 0.0,
) -> tuple[FloatArray, FloatArray]:
    """The chance of being flagged at each distinct length, along a last axis, and the entities there."""
    common_shape(lengths=lengths, entities=entities)
    lengths, entities = np.broadcast_arrays(checked("lengths", lengths), checked("entities", entities))
    if not entities.any():
        raise InputError("There are no entities: give at least one length.")
    rows, position = np.unique(lengths.ravel(), return_inverse=True)
    tpr, fpr, prevalence, correlation = (np.expand_dims(x, -1) for x in (tpr, fpr, prevalence, correlation))
    chance = chance_flagged(tpr, fpr, prevalence, rows, at_least=at_least, correlation=correlation)
    return chance, np.bincount(position, entities.ravel()).astype(np.float64)
