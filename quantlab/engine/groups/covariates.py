"""What the classifier's output says about a whole group: m, the logit of its share after the α, β correction."""

from dataclasses import dataclass, replace
from functools import cache
from typing import Self

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit, logit, softmax

from quantlab.arrays import FloatArray, ratio
from quantlab.engine.groups.group_tables import Binned

_LOGITS = np.linspace(-10, 10, 161)
_BLOCK = 4000


@dataclass(frozen=True, kw_only=True)
class Correction:
    """The α, β correction of a group's share, trusted only as far as error rates agree between groups.

    A row counts as flagged by a weight from 0 to 1. Variances are relative to those of verdicts.
    """

    flag: FloatArray
    """Each bin's weight, from linear discriminant analysis."""
    rates: FloatArray
    """The mean weight of negatives and of positives: β and α."""
    rate_errors: FloatArray
    """On the logit scale."""
    class_variance: float
    """Of one row's weight, given its label."""
    row_variance: float
    group_variance: float
    """What no number of rows takes out of a group's mean weight."""

    @classmethod
    def of(cls, data: Binned) -> Self:
        cells, label = data.labelled, data.label
        count = cells.rows.count * data.weight * data.has_output[cells.bin]
        classes, total = np.stack([1 - label, label]), max(count.sum(), 1e-9)
        sizes, gram = classes @ count, (classes * count) @ classes.T + np.eye(2) / 2

        def class_means(values: FloatArray) -> FloatArray:
            return np.asarray(np.linalg.solve(gram, classes @ (count * values) + 0.25))

        x = data.output[cells.bin]
        means = class_means(x)
        slope = (means[1] - means[0]) * (total + 1) / (count @ (x - means @ classes) ** 2 + 0.25)
        slope = max(slope, 1.0) if cells.rows.rating is None else 1.0
        middle = np.clip(means.mean() - logit(np.clip(sizes[1] / total, 0.05, 0.95)) / slope, 0, 1)
        low, high = expit(slope * (np.array([0, 1]) - middle))
        flag = (expit(slope * (data.output - middle)) - low) / (high - low)

        weight = flag[cells.bin]
        rates = np.clip(class_means(weight), 0.25 / (total + 1), 1 - 0.25 / (total + 1))
        fitted, mean = rates @ classes, (count @ weight + 0.5) / (total + 1)
        residual = (weight - fitted) / np.sqrt(fitted * (1 - fitted))
        within, n = (count @ residual**2 + 1) / (total + 1), cells.by_group(count)
        squares = ratio(cells.by_group(count * residual) ** 2, n, empty=0.0).sum()
        between = max(squares - within * (np.count_nonzero(n) - 1), 0) / max(total - n @ n / total, 1)
        return cls(
            flag=flag,
            rates=rates,
            rate_errors=np.sqrt(
                (within / (sizes + 1) + between * (n @ n) / total**2) / (rates * (1 - rates))
            ),
            class_variance=within,
            row_variance=(count @ (weight - mean) ** 2 + 0.25) / (total + 1) / (mean * (1 - mean)),
            group_variance=between + within / total,
        )

    @property
    def evidence(self) -> float:
        """By how many standard errors α exceeds β."""
        return float(np.diff(logit(self.rates))[0] / np.hypot(*self.rate_errors))

    def improved(self, label: int, errors: float) -> Self:
        """With fewer mistakes in one class, by so many standard errors."""
        toward = np.array([label - 1, label])
        return replace(self, rates=expit(logit(self.rates) + toward * errors * self.rate_errors))

    def logit_shares(
        self, rows: FloatArray, like: FloatArray | None = None
    ) -> tuple[FloatArray, FloatArray, FloatArray]:
        """m's posterior mean and variance for each group of a table of `rows`, by empirical Bayes.

        The third result is the posterior over the distributions that the groups may come from. `like` holds it
        for other groups, which probably resemble these.
        """
        size, flagged = rows.sum(1), rows @ self.flag
        flags = (
            np.column_stack([flagged, size - flagged])
            / (self.row_variance + size * self.group_variance)[:, None]
        )
        chance = self.rates[0] + np.diff(self.rates) * expit(_LOGITS)
        logs, (shapes, prior) = np.log([chance, 1 - chance]), _populations()
        prior = prior if like is None else 0.1 * prior + 0.9 * like
        sample = softmax(flags[:: len(flags) // _BLOCK + 1] @ logs, axis=1)
        population = softmax(np.log(sample @ shapes).sum(0) + np.log(prior))
        log_prior, powers = np.log(shapes @ population), np.column_stack([_LOGITS, _LOGITS**2])
        blocks = np.split(flags, range(_BLOCK, len(flags), _BLOCK))
        mean, square = np.concatenate(
            [softmax(part @ logs + log_prior, axis=1) @ powers for part in blocks]
        ).T
        return mean, np.maximum(square - mean**2, 1e-3), population


@dataclass(frozen=True)
class Covariates:
    """An entry for each of the target's groups, and then for each labelled group as its labels show it."""

    terms: FloatArray
    """m within the labelled groups' range, m beyond it, m's errors from β and α, and 1."""
    scale: FloatArray
    """The standard deviation of a group's effect, relative to the usual one. It grows with m's."""
    m_sd: FloatArray


def covariates(
    correction: Correction, rows: FloatArray, size: int, labelled: NDArray[np.bool_], separate: bool
) -> Covariates:
    """From a table of `rows` that starts with the target's `size` groups. The model is fitted to the `labelled`."""
    # Where the labels lie in the target's own groups, all the groups are one population, with labels or without.
    alike = labelled | (labelled[:size].sum() > labelled[size:].sum())

    def logit_shares(by: Correction) -> FloatArray:
        found = np.empty((2, len(rows)))
        found[0, alike], found[1, alike], population = by.logit_shares(rows[alike])
        found[:, ~alike] = by.logit_shares(rows[~alike], None if separate else population)[:2]
        return found

    m, variance = logit_shares(correction)
    inside = np.clip(m, m[labelled].min(), m[labelled].max())
    errors = [
        (logit_shares(correction.improved(label, 2))[0] - m) / 2 if separate else 0 * m for label in (0, 1)
    ]
    terms = np.column_stack([inside, m - inside, *errors])
    terms -= terms[labelled].mean(0)
    terms[labelled, 2:] = 0
    scale = np.sqrt((1 + variance / variance[labelled].mean()) / 2)
    return Covariates(np.column_stack([terms, np.ones(len(m))]), scale, np.sqrt(variance))


@cache
def _populations() -> tuple[FloatArray, FloatArray]:
    """Student's distributions (4 degrees of freedom) of logit prevalence, as columns, and their prior."""
    centre, spread = (a.ravel() for a in np.meshgrid(np.linspace(-8, 8, 65), np.geomspace(0.2, 3, 8)))
    shapes = softmax(-2.5 * np.log1p(((_LOGITS[:, None] - centre) / spread) ** 2 / 4), axis=0)
    return shapes, softmax(-((centre / 3) ** 2 + np.log(spread) ** 2) / 2)
