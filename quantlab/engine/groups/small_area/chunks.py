"""Some groups' chances in each draw of the model, and what follows for their numbers of positive rows."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from scipy.special import betainc, ndtr, ndtri

from quantlab.arrays import FloatArray, IntArray, ratio

Found = TypeVar("Found")
_SLICES = ndtr(np.linspace(-3.0, 3.0, 17))
"""A group's sorted draws are cut at these points, which lie closer together in the tails."""
_DRAWS_FOR_A_MEAN = 100


@dataclass(frozen=True, kw_only=True)
class Chunk:
    """Some whole groups of the target. Cells are sorted by group, and each group has at least one."""

    starts: IntArray
    """Each group's first cell."""
    rows: FloatArray
    """Each cell's rows."""
    chance: FloatArray
    """For each cell and draw, a row's chance of being positive."""
    known: NDArray[np.bool_]
    """The cells whose chance is 0 or 1, since they have a label."""
    unseen: NDArray[np.bool_]
    """The cells of a verdict or score band that has no labels, whose chance is a mere extrapolation."""

    def limits(self, find: Callable[["Chunk"], Found]) -> tuple[Found, Found]:
        """What `find` gives if no unseen row is positive, and if all are."""
        if not self.unseen.any():
            return (found := find(self)), found
        known, unseen = self.known | self.unseen, self.unseen[:, None]
        least, most = (
            find(replace(self, known=known, chance=np.where(unseen, x, self.chance))) for x in (0, 1)
        )
        return least, most

    def by_group(self, values: FloatArray | IntArray, weights: FloatArray | None = None) -> FloatArray:
        """Add up the cells of each group."""
        cells = np.arange(len(self.rows))
        weights = np.ones(len(cells)) if weights is None else weights
        return np.asarray(sparse.csr_array((weights, cells, np.append(self.starts, len(cells)))) @ values)

    @cached_property
    def means(self) -> FloatArray:
        """For each group and draw, the expected number of positive rows."""
        return self.by_group(self.chance, self.rows)

    def positives(self, rng: np.random.Generator) -> FloatArray:
        """For each group and draw, a simulated number of positive rows."""
        trials = np.ceil(self.rows)
        return self.by_group(rng.binomial(trials[:, None].astype(np.int64), self.chance), self.rows / trials)

    def counts(self) -> "Positives":
        """The distribution of `positives`, which is much quicker to work out than to simulate."""
        certain, rows = (
            self.by_group(self.chance[:, 0], self.rows * self.known),
            self.by_group(self.rows * ~self.known),
        )
        shares = np.clip(
            (self.means - certain[:, None]) * ratio(1, rows, empty=0.0)[:, None], 1e-12, 1 - 1e-12
        )
        # Rows with unequal chances vary less than rows that all have the mean chance.
        chance, share = self.chance[:, :_DRAWS_FOR_A_MEAN], shares[:, :_DRAWS_FOR_A_MEAN]
        steadier = ratio(
            self.by_group((chance * (1 - chance)).mean(1), self.rows),
            rows * (share * (1 - share)).mean(1),
            empty=1.0,
        )
        shares.sort()
        starts = np.unique(np.append(0, _SLICES * shares.shape[1]).astype(np.int64))
        sizes = np.diff(starts, append=shares.shape[1])
        mean, square = (np.add.reduceat(x, starts, axis=1) / sizes for x in (shares, shares**2))
        within = np.maximum(square - mean**2, 0) / (mean * (1 - mean))
        trials = 1 / ((steadier / np.maximum(np.ceil(rows), 1))[:, None] + within + 1e-12)
        return Positives(certain, rows, mean, trials, sizes / sizes.sum())


@dataclass(frozen=True)
class Positives:
    """Each group's positive rows: those that are `certain`, and a share of its other `rows`.

    That share is a mixture of binomials, one for each slice of the draws, with the slice's mean and variance.
    """

    certain: FloatArray
    rows: FloatArray
    mean: FloatArray
    trials: FloatArray
    weights: FloatArray

    @cached_property
    def sd(self) -> FloatArray:
        second = (self.mean**2 + self.mean * (1 - self.mean) / self.trials) @ self.weights
        return np.asarray(self.rows * np.sqrt(np.maximum(second - (self.mean @ self.weights) ** 2, 0)))

    def quantile(self, level: float) -> FloatArray:
        """By bisection on whole rows, which starts out from where a normal would put it."""
        whole = np.maximum(np.ceil(self.rows), 1)
        low, high = np.zeros_like(whole), whole.copy()
        guess = whole * (self.mean @ self.weights + ndtri(level) * ratio(self.sd, self.rows, empty=0.0))
        guess, reach = np.clip(np.floor(guess), 0, whole - 1), 0
        while len(at := np.flatnonzero(low < high)):
            middle = np.clip((low[at] + high[at]) // 2, guess[at] - reach, guess[at] + reach)
            trials, reach = self.trials[at], 2 * reach + 1
            hits = np.clip(((middle + 0.5) / whole[at])[:, None] * trials - 0.5, -0.999, trials - 0.001)
            enough = betainc(trials - hits, hits + 1, 1 - self.mean[at]) @ self.weights >= level
            low[at], high[at] = np.where(enough, low[at], middle + 1), np.where(enough, middle, high[at])
        return np.asarray(self.certain + low * self.rows / whole)
