"""What the Start page and the lessons compute."""

from dataclasses import asdict, dataclass
from functools import cache

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import ndtri

from quantlab import theory
from quantlab.analyses.rollups.expected_shares import binomial_tail
from quantlab.analyses.share import estimate
from quantlab.analyses.thresholds.objectives import Task
from quantlab.arrays import FloatArray, IntArray, generator
from quantlab.counts import ConfusionMatrix, Counts, Tally
from quantlab.designs.design import Design
from quantlab.intervals import Interval, share_interval
from quantlab.results.value_types import Estimate
from quantlab.simulation.classifier import Classifier, tally_of_curve

STUDIES = 100
LARGEST = 10**6


@cache
def expected_tally(classifier: Classifier) -> Tally:
    """The classifier's scores in steps of 0.01, for one row of each class: the shares, free of noise."""
    cuts = np.arange(101) / 100
    return tally_of_curve(cuts, *classifier.rates(cuts))


def share_quantiles(flagged: ArrayLike, n: ArrayLike, quantiles: ArrayLike) -> FloatArray:
    """Quantiles of the share flagged among `n` rows, along a new last axis.

    By Cornish and Fisher's expansion, which is within one row of the binomial's and costs the same at any n.

    >>> share_quantiles(0.5, 100, [0.025, 0.975]).tolist()
    [0.4, 0.6]
    """
    rows, q, z = np.expand_dims(n, -1), np.expand_dims(flagged, -1), ndtri(quantiles)
    spread = np.sqrt(rows * q * (1 - q))
    skew = (1 - 2 * q) * (z**2 - 1) / 6 * np.minimum(2 * spread, 1)
    return np.asarray(np.clip(np.round(rows * q + spread * z + skew) / rows, 0, 1))


def whole_matrix(tpr: float, fpr: float, positives: int, negatives: int) -> ConfusionMatrix:
    """The average matrix, rounded to whole rows.

    >>> whole_matrix(0.95, 0.05, positives=12, negatives=988)
    ConfusionMatrix(tp=11, fp=49, fn=1, tn=939)
    """
    tp, fp = round(tpr * positives), round(fpr * negatives)
    return ConfusionMatrix(tp=tp, fp=fp, fn=positives - tp, tn=negatives - fp)


def running_shares(flagged: float, n: int, studies: int = 12) -> tuple[IntArray, FloatArray]:
    """Sizes from 10 to `n`, and each study's flagged share so far. A larger `n` carries the same studies on."""
    sizes = np.union1d(np.geomspace(10, LARGEST, 101).round().astype(np.int64), n)
    sizes = sizes[sizes <= n]
    more = generator(None).binomial(np.diff(sizes, prepend=0)[:, None], flagged, (len(sizes), studies))
    return sizes, (more.cumsum(axis=0) / sizes[:, None]).T


@dataclass(frozen=True)
class Tuning:
    """F1 and the raw count's error at each threshold, for one prevalence."""

    prevalence: float
    thresholds: FloatArray
    flagged: FloatArray
    f1: FloatArray
    error: FloatArray
    """The root of the MSE."""

    @property
    def for_f1(self) -> int:
        return int(self.f1.argmax())

    @property
    def for_counting(self) -> int:
        return int(self.error.argmin())


def tuning(classifier: Classifier, prevalence: float, n: int) -> Tuning:
    """Judge every threshold as `choose_threshold` does."""
    thresholds = np.arange(1, 1000) / 1000
    rates = classifier.rates(thresholds)
    task = Task(np.array([prevalence]), n, positives=0, negatives=0, sampling="separate")
    flagged = theory.flagged_share(*rates, prevalence)
    return Tuning(prevalence, thresholds, flagged, task.f1(*rates)[:, 0], np.sqrt(task.mse(*rates)[:, 0]))


@dataclass(frozen=True)
class Studies:
    """One entry a study: its own labels, its own rows to count, and both intervals."""

    truth: float
    validation: ConfusionMatrix
    target: Counts
    naive: Interval
    corrected: Interval

    def missed(self, interval: Interval) -> np.ndarray:
        """Which of these intervals leave out the truth."""
        return (interval.low > self.truth) | (interval.high < self.truth)

    @property
    def first(self) -> dict[str, int]:
        """The first study's six counts."""
        return {name: int(cell[0]) for name, cell in (asdict(self.validation) | asdict(self.target)).items()}


def repeat_study(tpr: float, fpr: float, prevalence: float, *, n: int, labels: int, seed: int) -> Studies:
    """Studies that each count `n` rows, and test the classifier on `labels` rows of each class."""
    rng = generator(seed)
    tp, fp = rng.binomial(labels, tpr, STUDIES), rng.binomial(labels, fpr, STUDIES)
    validation = ConfusionMatrix(tp=tp, fp=fp, fn=labels - tp, tn=labels - fp)
    target = Counts(flagged=rng.binomial(n, theory.flagged_share(tpr, fpr, prevalence), STUDIES), total=n)
    result = estimate(validation, target, sampling="separate")
    naive = share_interval(target.flagged, n, result.confidence_level)
    return Studies(prevalence, validation, target, naive, Interval(result.value, result.low, result.high))


def labelled_rows(population: ConfusionMatrix, design: Design, labels: int) -> ConfusionMatrix:
    """The whole rows that a design picks on average: at random, half by true class, or half by verdict."""
    if design.uses_bands:
        half = labels // 2
        tp, tn = round(half * population.ppv), round(half * population.npv)
        return ConfusionMatrix(tp=tp, fp=half - tp, fn=half - tn, tn=tn)
    positives = round(labels * (population.prevalence if design.mirrors_target else 0.5))
    return whole_matrix(population.tpr, population.fpr, positives, labels - positives)


def both_formulas(labelled: ConfusionMatrix, population: ConfusionMatrix) -> tuple[Estimate, Estimate]:
    """The estimates from error rates and from predictive values, whether or not they suit the labels."""
    target = Counts(flagged=population.flagged, total=population.total)
    # The default method would see that the labels do not suit it, and give no estimate.
    by_rates = estimate(labelled, target, sampling="separate", method="lang-reiczigel")
    return by_rates, estimate(labelled, target, sampling="by-prediction")


def clean_companies(fpr: float, length: int, companies: int) -> ConfusionMatrix:
    """Companies with no positive paragraph, whose false alarms are spread as evenly as chance spreads them."""
    places = (generator(None).permutation(companies) + 0.5) / companies
    fp = (binomial_tail(length, fpr, np.arange(1, length + 1)) > places[:, None]).sum(axis=1)
    return ConfusionMatrix(tp=0 * fp, fp=fp, fn=0 * fp, tn=length - fp)


def a_drifting_year(
    january: ConfusionMatrix, last_fpr: float, prevalence: float, *, rows: int, labels: int
) -> tuple[Counts, Estimate, Estimate]:
    """Twelve months' expected counts as β moves evenly; and their shares by January's rates, and by fresh labels."""
    fpr = np.linspace(january.fpr, last_fpr, 12)
    counts = Counts(flagged=rows * theory.flagged_share(january.tpr, fpr, prevalence), total=rows)
    fresh = theory.expected_matrix(january.tpr, fpr, prevalence, labels)
    return counts, estimate(january, counts, sampling="separate"), estimate(fresh, counts, sampling="random")
