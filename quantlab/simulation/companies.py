"""Simulated companies, their paragraphs and a classifier's verdicts."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from quantlab.arrays import FloatArray, IntArray, checked_number
from quantlab.counts import ConfusionMatrix, Counts

POST_MATRIX = ConfusionMatrix(tp=135, fp=15, fn=30, tn=70)
POST_SEED = 3
MAX_COMPANIES, MAX_LONGEST = 200_000, 1000


@dataclass(frozen=True)
class SimulatedCompanies:
    """One entry a company."""

    total: IntArray
    positives: IntArray
    flagged: IntArray
    false_alarms: IntArray

    def matrix(self, companies: IntArray) -> ConfusionMatrix:
        """The paragraphs of the companies at these places."""
        total, positives, fp = self.total[companies], self.positives[companies], self.false_alarms[companies]
        tp = self.flagged[companies] - fp
        return ConfusionMatrix(tp=tp, fp=fp, fn=positives - tp, tn=total - positives - fp)

    @property
    def counts(self) -> Counts:
        """What an analyst gets to see."""
        return Counts(flagged=self.flagged, total=self.total)

    @property
    def truth(self) -> float:
        """The share of companies with a truly positive paragraph."""
        return float((self.positives > 0).mean())

    @property
    def raw(self) -> float:
        """The share of companies with a flagged paragraph."""
        return float((self.flagged > 0).mean())


@dataclass(frozen=True, kw_only=True)
class Scenario:
    """Companies with 0 to `longest` paragraphs, with chances in proportion to (N + 1)^−`exponent`.

    The defaults are the example of the post that posed the problem.

    >>> sample = Scenario().draw()
    >>> sample.truth, sample.raw
    (0.608, 0.592)
    """

    companies: int = 1000
    exponent: float = 1.3
    longest: int = 50
    tpr: float = POST_MATRIX.tpr
    fpr: float = POST_MATRIX.fpr
    prevalence: float = POST_MATRIX.prevalence
    correlation: float = 0.0
    """Between the truths of two paragraphs of one company, whose own rate is then drawn from a beta."""

    def __post_init__(self) -> None:
        checked_number("companies", self.companies, low=1, high=MAX_COMPANIES)
        checked_number("longest", self.longest, low=1, high=MAX_LONGEST)
        checked_number("exponent", self.exponent, high=10)
        for name in ("tpr", "fpr", "prevalence"):
            checked_number(name, getattr(self, name), high=1)
        checked_number("correlation", self.correlation, high=0.999)

    @cached_property
    def lengths(self) -> IntArray:
        """The lengths that a company can have."""
        return np.arange(self.longest + 1)

    @cached_property
    def length_chances(self) -> FloatArray:
        """The chance of each of `lengths`."""
        weights = (self.lengths + 1.0) ** -self.exponent
        return weights / weights.sum()

    def matrix(self, labels: float = POST_MATRIX.total) -> ConfusionMatrix:
        """The expected matrix of so many randomly drawn paragraphs."""
        positives = labels * self.prevalence
        return ConfusionMatrix.from_rates(
            tpr=self.tpr, fpr=self.fpr, positives=positives, negatives=labels - positives
        )

    def draw(self, seed: int = POST_SEED) -> SimulatedCompanies:
        """One universe. The generator and the order of draws are the post's, so its seed gives its numbers."""
        rng = np.random.RandomState(int(checked_number("seed", seed, high=2**32 - 1)))
        total = np.searchsorted(self.length_chances.cumsum()[:-1], rng.uniform(size=self.companies))
        rates: float | FloatArray = self.prevalence
        if self.correlation and 0 < self.prevalence < 1:
            size = 1 / self.correlation - 1
            rates = rng.beta(self.prevalence * size, (1 - self.prevalence) * size, self.companies)
        positives = rng.binomial(total, rates)
        found, false_alarms = rng.binomial(positives, self.tpr), rng.binomial(total - positives, self.fpr)
        return SimulatedCompanies(total, positives, found + false_alarms, false_alarms)
