"""Can the target's scores be a mixture of the labelled positives' and negatives'?

Carrying error rates over assumes so. The scores are cut into bands, and the prevalence is found at which the
mixture comes closest to the target. What misfit is left is compared with χ².
"""

from dataclasses import dataclass, replace

import numpy as np
from scipy.special import chdtrc, logit

from quantlab.arrays import FloatArray, Numbers
from quantlab.engine.carried.by_true_class import sides_of
from quantlab.engine.carried.inversion import Inversion
from quantlab.engine.score_curve import score_levels
from quantlab.intervals import Interval, share_interval, z_value
from quantlab.study import Study

BANDS = 6
FALSE_ALARMS = 0.001
"""The test's nominal level. It fires somewhat more often at a prevalence of 0 or 1, and less on few rows."""
_LEVEL = 0.95


@dataclass(frozen=True)
class ScoreMixture:
    """The closest mixture. Intervals hold shares of rows, with the score bands along the last axis.

    For unrelated groups, the fields but `edges` have an entry for each along their first axis.
    """

    edges: FloatArray
    """The cuts between the bands."""
    target: Interval
    positives: Interval
    negatives: Interval
    prevalence: Numbers
    p_value: Numbers

    @property
    def fits(self) -> Numbers:
        return self.p_value >= FALSE_ALARMS

    @property
    def closest(self) -> Interval:
        """The mixture, with the range in which chance would leave the target."""
        return _mixed(np.expand_dims(self.prevalence, -1), self.target, self.positives, self.negatives)

    @property
    def shift(self) -> Numbers:
        """The largest gap, in log odds, between the target's share of rows below a cut and the mixture's."""
        ours, theirs = (np.cumsum(each.value, -1)[..., :-1] for each in (self.target, self.closest))
        return abs(logit(ours.clip(1e-3, 1 - 1e-3)) - logit(theirs.clip(1e-3, 1 - 1e-3))).max(-1)


def check_mixture(study: Study, unmatched: float = 1.0) -> ScoreMixture | None:
    """The test, for the whole target or for each unrelated group. Every row must have an output.

    None without scores, without labels of both classes, or with under three distinct score bands.
    """
    if (scores := study.scores) is None or study.outcome != "share":
        return None
    if not study.unrelated:
        study = replace(study, by_group=False)
    levels = score_levels(*scores)
    _, starts, band = np.unique(np.floor(levels.rank * BANDS), return_index=True, return_inverse=True)
    if len(starts) < 3 or not (levels.positives.any() and levels.negatives.any()):
        return None
    places = levels.of_labelled, levels.of_target
    labelled, target = sides_of(study, *(np.eye(len(starts))[band[each]] for each in places))
    # The rows are worth as many independent ones as they are for their mean rank.
    ranks = np.column_stack([1 - levels.rank, levels.rank])
    ranked = Inversion(*sides_of(study, *(ranks[each] for each in places)), 1 - FALSE_ALARMS, unmatched)
    sizes, rows = ranked.in_classes(np.eye(2)[[1]]).size, ranked.in_target(np.eye(2)[[1]]).size

    def limits(shares: FloatArray, size: FloatArray) -> Interval:
        found = share_interval(shares * size[:, None], size[:, None], _LEVEL)._replace(value=shares)
        return found if study.unrelated else found.at(0)

    positives, negatives = (limits(labelled.means[y::2], sizes[:, y]) for y in (1, 0))
    sides = limits(target.means, rows), positives, negatives
    prevalence, misfit = _closest(*sides)
    cuts = np.intersect1d(study.validation.cuts, study.target.cuts)  # type: ignore[arg-type]
    return ScoreMixture(
        cuts[levels.place[starts[1:] - 1]], *sides, prevalence, chdtrc(len(starts) - 2, misfit)
    )


def _mixed(p: FloatArray, target: Interval, positives: Interval, negatives: Interval) -> Interval:
    value = p * positives.value + (1 - p) * negatives.value
    below = np.sqrt((p * positives.below) ** 2 + ((1 - p) * negatives.below) ** 2 + target.above**2)
    above = np.sqrt((p * positives.above) ** 2 + ((1 - p) * negatives.above) ** 2 + target.below**2)
    return Interval(value, value - below, value + above)


def _closest(target: Interval, positives: Interval, negatives: Interval) -> tuple[Numbers, Numbers]:
    """The prevalence with the least χ², on a grid that narrows around it, and that χ²."""
    best, step = np.full(target.value.shape[:-1], 0.5), 0.5
    for _ in range(3):
        grid = np.linspace(best - step, best + step, 51).clip(0, 1)
        mixed = _mixed(grid[..., None], target, positives, negatives)
        gap = target.value - mixed.value
        deviation = np.maximum(np.where(gap > 0, mixed.above, mixed.below), 1e-100) / z_value(_LEVEL)
        misfit = ((gap / deviation) ** 2 * (1 - mixed.value)).sum(-1)
        best, step = np.take_along_axis(grid, misfit.argmin(0)[None], 0)[0], step / 25
    return best, misfit.min(0)
