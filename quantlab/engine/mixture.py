"""Can the target's scores be a mixture of the labelled positives' and negatives'?

`separate` sampling assumes so. The scores are cut into bands, and the prevalence is found at which the
mixture comes closest to the target. What misfit is left is compared with χ².
"""

from dataclasses import dataclass

import numpy as np
from scipy.special import chdtrc

from quantlab.arrays import FloatArray
from quantlab.counts import Tally
from quantlab.diagnostics import Code, Diagnostic
from quantlab.engine.clusters import class_clustering
from quantlab.engine.levels import score_levels
from quantlab.intervals import Interval, share_interval, z_value

BANDS = 6
FALSE_ALARMS = 0.03
"""The test's nominal level. It fires somewhat more often at a prevalence of 0 or 1, and less on few rows."""
_LEVEL = 0.95


@dataclass(frozen=True)
class Mixture:
    """The closest mixture. Arrays hold shares of rows, one for each score band."""

    edges: FloatArray
    """The cuts between the bands."""
    target: Interval
    positives: Interval
    negatives: Interval
    prevalence: float
    p_value: float

    @property
    def fits(self) -> bool:
        return self.p_value >= FALSE_ALARMS

    @property
    def closest(self) -> Interval:
        """The mixture, with the range in which chance would leave the target."""
        return _mixed(self.prevalence, self.target, self.positives, self.negatives)

    @property
    def diagnostics(self) -> tuple[Diagnostic, ...]:
        return () if self.fits else (Diagnostic(Code.NOT_A_MIXTURE),)


def check_mixture(labelled: Tally, target: Tally) -> Mixture | None:
    """The test, for scored tallies. None with one class only, or with under three distinct score bands."""
    levels = score_levels(labelled, target)
    _, starts = np.unique(np.floor(levels.rank * BANDS), return_index=True)
    if len(starts) < 3 or not (levels.positives.any() and levels.negatives.any()):
        return None

    def fitted(effect: float) -> Mixture:
        sides = (levels.rows, levels.positives / effect, levels.negatives / effect)
        rows, *classes = (share_interval(np.add.reduceat(x, starts), x.sum(), _LEVEL) for x in sides)
        prevalence, misfit = _closest(rows, *classes)
        p_value = float(chdtrc(len(starts) - 2, misfit))
        return Mixture(levels.tops[starts[1:] - 1], rows, classes[0], classes[1], prevalence, p_value)

    mixture = fitted(1.0)
    ranks = levels.rank[levels.of_labelled]
    effect = class_clustering(labelled, ranks, mixture.prevalence, target, 1 - FALSE_ALARMS).effect
    return mixture if effect == 1 else fitted(effect)


def _mixed(p: float | FloatArray, target: Interval, positives: Interval, negatives: Interval) -> Interval:
    value = p * positives.value + (1 - p) * negatives.value
    below = np.sqrt((p * positives.below) ** 2 + ((1 - p) * negatives.below) ** 2 + target.above**2)
    above = np.sqrt((p * positives.above) ** 2 + ((1 - p) * negatives.above) ** 2 + target.below**2)
    return Interval(value, value - below, value + above)


def _closest(target: Interval, positives: Interval, negatives: Interval) -> tuple[float, float]:
    """The prevalence with the least χ², on a grid that narrows around it, and that χ²."""
    low, high = 0.0, 1.0
    for _ in range(3):
        grid = np.linspace(low, high, 51)
        mixed = _mixed(grid[:, None], target, positives, negatives)
        gap = target.value - mixed.value
        deviation = np.maximum(np.where(gap > 0, mixed.above, mixed.below), 1e-100) / z_value(_LEVEL)
        misfit = ((gap / deviation) ** 2 * (1 - mixed.value)).sum(-1)
        best = int(misfit.argmin())
        low, high = grid[max(best - 1, 0)], grid[min(best + 1, 50)]
    return float(grid[best]), float(misfit[best])
