"""Shares for many groups, each borrowing strength from the others."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from quantlab.arrays import FloatArray
from quantlab.engine.carried_rates import carried_rates
from quantlab.engine.groups.small_area.anchoring import Anchored
from quantlab.engine.groups.small_area.chunks import Chunk
from quantlab.engine.groups.small_area.model import METHOD, GroupModel, fit_group_model
from quantlab.intervals import Interval
from quantlab.results.joint import Fit, Joint, Limits
from quantlab.study import Study


def small_area(study: Study, rng: np.random.Generator) -> Fit:
    """Fit the model, with enough draws for two to fall in each tail."""
    replicates = max(study.replicates, round(4 / (1 - study.confidence_level)))
    model = fit_group_model(replace(study, replicates=replicates), rng)
    joint: Joint = GroupDraws(model, study.confidence_level)
    if not study.design.from_target:
        joint = Anchored(joint, study.totals, carried_rates(replace(study, by_group=False)).interval)
    return Fit(joint, METHOD, model.assumption, model.diagnostics)


@dataclass(frozen=True)
class GroupDraws:
    """A joint fit as draws. Each draw has the same parameters for all groups, which are drawn on demand."""

    model: GroupModel
    confidence_level: float

    @cached_property
    def limits(self) -> Limits:
        value, low, high, error = np.hstack([self._limits(part) for part in self.model.chunks()])
        return _ordered(value, low, high, error)

    def _limits(self, part: Chunk) -> FloatArray:
        (least, most), tail = part.limits(Chunk.counts), (1 - self.confidence_level) / 2
        counts = [part.means.mean(1), least.quantile(tail), most.quantile(1 - tail), most.sd]
        return np.array(counts) / part.by_group(part.rows)

    def difference(self, first: int, second: int) -> Limits:
        rng = np.random.default_rng([self.model.seed, 1])
        one, other = (_shares(part, rng) for part in self.model.chunks(only=[first, second]))
        least, most = np.sort(one[1] - other[2]), np.sort(one[2] - other[1])
        # Of n sorted draws, the kth leaves k/(n + 1) of the distribution below it.
        skipped = max(int((len(least) + 1) * (1 - self.confidence_level) / 2 + 1e-9) - 1, 0)
        return _ordered(np.mean(one[0] - other[0]), least[skipped], most[-1 - skipped], most.std())


def _ordered(value: FloatArray, low: FloatArray, high: FloatArray, error: FloatArray) -> Limits:
    return Limits(Interval(*np.clip([value, np.minimum(low, value), np.maximum(high, value)], -1, 1)), error)


def _shares(part: Chunk, rng: np.random.Generator) -> FloatArray:
    """One group's draws: its expected share, and its share if no unseen row is positive and if all are."""
    return np.vstack([part.means, *part.limits(lambda chunk: chunk.positives(rng))]) / part.rows.sum()
