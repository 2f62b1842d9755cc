"""Is correcting worth it? The four ways to count, in closed form and in simulation."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from quantlab import theory
from quantlab.arrays import FloatArray, Numbers, generator, ratio
from quantlab.surfaces import RAREST
from quantlab.theory import ESTIMATORS, Estimator

STRETCHED = ("fpr", "prevalence")
GAP = 0.1
"""A formula counts as rough where the true root MSE may differ from it by more than this share."""
_FEWEST_OF_A_VERDICT = 7
_FEWEST_OF_A_CLASS = 15
_LOOSEST_SEPARATION = 0.12
"""The standard error of α − β, as a share of α − β."""


@dataclass(frozen=True, kw_only=True)
class Case:
    """A classifier, the rows to count and the labelled rows. The fields broadcast."""

    tpr: Numbers
    fpr: Numbers
    prevalence: Numbers
    n: Numbers
    labels: Numbers
    labelled_prevalence: Numbers = None
    """None for a random sample, whose true share is `prevalence`."""

    @property
    def labelled_share(self) -> Numbers:
        return self.prevalence if self.labelled_prevalence is None else self.labelled_prevalence

    def bias(self, way: Estimator) -> FloatArray:
        return theory.bias(
            **{name: value for name, value in vars(self).items() if name != "n"}, estimator=way
        )

    def variance(self, way: Estimator) -> FloatArray:
        return theory.variance(**vars(self), estimator=way)

    def error(self, way: Estimator) -> FloatArray:
        """The root of the MSE. It is infinite where the way gives no answer."""
        error = np.sqrt(theory.mse(**vars(self), estimator=way))
        return np.where(np.isnan(error), np.inf, error)


def span(case: Case, name: str) -> tuple[float, float]:
    """The ends of an axis for one of the case's fields. One for a number of rows takes in the case's own."""
    if name in ("labels", "n"):
        own = getattr(case, name)
        return min(10, own), max(10**4 if name == "labels" else 10**6, own)
    return RAREST if "prevalence" in name else 0, 1 - RAREST if name == "labelled_prevalence" else 1


def steps(case: Case, name: str, size: int) -> FloatArray:
    """The middles of `size` cells along that axis: by ratio for numbers of rows, and closer near 0 for β and p."""
    places = (np.arange(size) + 0.5) / size
    if name in ("labels", "n"):
        low, high = span(case, name)
        return low * (high / low) ** places
    return places**2 if name in STRETCHED else places


def winner(case: Case, among: Sequence[Estimator] = ESTIMATORS) -> Numbers:
    """The place in `among` of the way with the least error. The simpler way wins a tie."""
    return np.argmin([case.error(way).round(12) for way in among], axis=0)


def labels_to_pay(case: Case, way: Estimator) -> float:
    """The fewest labels with which `way` has less error than the raw count. Infinite if no number will do.

    >>> labels_to_pay(Case(tpr=0.8, fpr=0.08, prevalence=0.1, n=1000, labels=200), "error-rates")
    62.0
    """
    # Each way's MSE is floor + slope / labels, so two sizes fix both.
    one, two = replace(case, labels=np.array([1, 2])).error(way) ** 2
    if np.isinf(one):
        return np.inf
    slope, room = 2 * (one - two), case.error("raw") ** 2 - (2 * two - one)
    return float(np.floor(slope / room) + 1) if room > 1e-14 else np.inf


def is_rough(case: Case, way: Estimator) -> Numbers:
    """Whether the formula may miss the true root MSE by more than `GAP`.

    The limits are measured by `python -m benchmarks.correcting`.
    """
    error, m, v = case.error(way), case.labels, case.labelled_share
    if way in ("raw", "labels"):
        return np.zeros(error.shape, dtype=bool)
    if way == "predictive-values":
        flagged = theory.flagged_share(case.tpr, case.fpr, v)
        return np.isinf(error) | (m * np.minimum(flagged, 1 - flagged) < _FEWEST_OF_A_VERDICT)
    doubt = sum(
        ratio(rate * (1 - rate), m * share, empty=np.inf)
        for rate, share in ((case.tpr, v), (case.fpr, 1 - v))
    )
    few = m * np.minimum(v, 1 - v) < _FEWEST_OF_A_CLASS
    weak = np.sqrt(doubt) > _LOOSEST_SEPARATION * np.abs(case.tpr - case.fpr)
    # With under three false alarms to expect, β is skewed, and the estimate reaches 0 from further away.
    reach = np.where(m * (1 - v) * case.fpr < 3, 2.5, 1.4) * error
    clipped = np.minimum(case.prevalence, 1 - case.prevalence) < reach
    return few | weak | clipped


def blend(case: Case, way: Estimator, weight: Numbers) -> tuple[FloatArray, FloatArray]:
    """The bias and variance of weight × a correction + (1 − weight) × the raw count."""
    if way == "error-rates":
        slope = ratio(1, case.tpr - case.fpr)
    else:
        slope = np.add(*theory.predictive_values(case.tpr, case.fpr, case.labelled_share)) - 1
    raw, rest = case.variance("raw"), 1 - weight
    variance = weight**2 * case.variance(way) + rest**2 * raw + 2 * weight * rest * slope * raw
    return weight * case.bias(way) + rest * case.bias("raw"), np.maximum(variance, 0)


def blend_error(case: Case, way: Estimator, weight: float) -> float:
    """The root MSE of a blend."""
    bias, variance = blend(case, way, weight)
    return float(np.sqrt(bias**2 + variance))


def best_blend(case: Case, way: Estimator) -> float:
    """The weight from 0 to 1 with the least MSE. It needs the true share, so it is no method."""
    raw, half, corrected = (blend_error(case, way, weight) ** 2 for weight in (0, 0.5, 1))
    curvature = 2 * (raw - 2 * half + corrected)  # The MSE is a parabola in the weight.
    return float(np.clip(ratio(raw - corrected + curvature, 2 * curvature, empty=0.0), 0, 1))


def simulate(case: Case, runs: int, seed: int = 0) -> dict[Estimator, FloatArray]:
    """Each way's estimate in so many studies, along a new first axis. Each study draws its own rows and labels.

    Estimates are kept within [0, 1]. Where the labels lack a verdict, their own share stands in for its
    predictive value. Where they lack a class, or show α = β, the error rates leave the raw count as it is.
    """
    rng, shape = generator(seed), (runs, *np.shape(case.error("raw")))
    n, m = (np.round(size).astype(np.int64) for size in (case.n, case.labels))
    raw = rng.binomial(n, theory.flagged_share(case.tpr, case.fpr, case.prevalence), shape) / n
    positives = rng.binomial(m, case.labelled_share, shape)
    tp, fp = rng.binomial(positives, case.tpr), rng.binomial(m - positives, case.fpr)
    own = positives / m
    if_flagged, if_not = ratio(tp, tp + fp, empty=own), ratio(positives - tp, m - tp - fp, empty=own)
    by_rates = theory.corrected_share(ratio(tp, positives), ratio(fp, m - positives), raw)
    return {
        "raw": raw,
        "labels": own,
        "predictive-values": raw * if_flagged + (1 - raw) * if_not,
        "error-rates": np.where(np.isnan(by_rates), raw, by_rates),
    }


def simulated_by_labels(case: Case, runs: int) -> tuple[FloatArray, dict[Estimator, FloatArray]]:
    """A few numbers of labels, and each way's simulated error with each."""
    sizes = steps(case, "labels", 12).round()
    estimates = simulate(replace(case, labels=sizes), runs)
    return sizes, {way: typical_error(each, case.prevalence) for way, each in estimates.items()}


def simulated_winners(case: Case, x: str, y: str, runs: int) -> tuple[FloatArray, FloatArray, Numbers]:
    """The points of a grid over two of the case's fields, and the place in `ESTIMATORS` of each one's winner."""
    xs, ys = (each.ravel() for each in np.meshgrid(steps(case, x, 15), steps(case, y, 10)))
    tried = replace(case, **{x: xs, y: ys})
    errors = [typical_error(each, tried.prevalence) for each in simulate(tried, runs).values()]
    return xs, ys, np.argmin(errors, axis=0)


def simulated_blends(case: Case, way: Estimator, runs: int) -> tuple[FloatArray, FloatArray]:
    """A few weights, and the simulated error of each one's blend."""
    estimates, weights = simulate(case, runs), np.linspace(0, 1, 11)
    blended = np.outer(estimates[way], weights) + np.outer(estimates["raw"], 1 - weights)
    return weights, typical_error(blended, case.prevalence)


def errors(case: Case, runs: int = 0) -> dict[Estimator, float]:
    """Each way's root MSE. With `runs`, those whose formula is rough are simulated."""
    found = {way: float(case.error(way)) for way in ESTIMATORS}
    for way, estimates in (simulate(case, runs) if runs else {}).items():
        if is_rough(case, way) and np.isfinite(found[way]):
            found[way] = float(typical_error(estimates, case.prevalence))
    return found


def simulated_labels_to_pay(case: Case, way: Estimator, runs: int) -> float:
    """`labels_to_pay` by simulation, to two digits. Infinite if a thousand times the formula's number will not do."""
    low, high = 1.0, min(1000 * labels_to_pay(case, way), 1e15)
    for narrowed in range(3):
        sizes = np.unique(np.geomspace(low, high, 7).round())
        estimates = simulate(replace(case, labels=sizes), runs)[way]
        losing = np.flatnonzero(typical_error(estimates, case.prevalence) >= case.error("raw"))
        if not len(losing):
            return float(f"{sizes[0]:.2g}")
        if losing[-1] == len(sizes) - 1:
            return float(f"{high:.2g}") if narrowed else np.inf
        low, high = sizes[losing[-1]], sizes[losing[-1] + 1]
    return float(f"{high:.2g}")


def typical_error(estimates: FloatArray, truth: Numbers) -> FloatArray:
    """The root MSE of simulated estimates, over their first axis."""
    return np.sqrt(((estimates - truth) ** 2).mean(axis=0))
