"""From the model's chances to each group's share: that of its own rows, and that of their population."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np
from scipy.special import betaincinv

from quantlab.arrays import FloatArray, ratio
from quantlab.engine.groups.effective_labels import EffectiveLabels
from quantlab.engine.groups.group_tables import Binned
from quantlab.engine.groups.model import Effects
from quantlab.intervals import Interval, bounded_mean, share_interval
from quantlab.results.joint import Limits
from quantlab.study import Study


class Shares(NamedTuple):
    """Each group's share or mean rating under the model. `loadings` and `shrinkage` are as in `Effects`."""

    limits: Limits
    loadings: FloatArray
    shrinkage: FloatArray

    @classmethod
    def unknown(cls, study: Study) -> Self:
        return cls(
            Limits.unknown(study.shape, study.bounds), np.zeros((*study.shape, 0)), np.ones(study.shape)
        )


def modelled_shares(study: Study, data: Binned, labels: EffectiveLabels, effects: Effects) -> Shares:
    """The value is the expected share of the group's own rows. For a population, the limits hold both."""
    predictor = _Predictor(study, data, labels, effects)
    interval, variance, modelled = predictor.own_rows()
    if study.scope == "population":
        population = predictor.population()
        interval, modelled = interval.spanning(population.interval), population.modelled
        variance = np.maximum(variance, population.variance)
    loadings = modelled[:, None] * effects.loadings
    error = np.sqrt(variance + (loadings**2).sum(1))
    low, span = data.label_range[0], np.ptp(data.label_range)
    limits = Limits(Interval(*(low + span * np.array(interval))), span * error)
    return Shares(limits, span * loadings, effects.shrinkage)


class _GroupPrediction(NamedTuple):
    interval: Interval
    variance: FloatArray
    """Given the model's parameters."""
    modelled: FloatArray
    """The part of each group that rests on the model."""


@dataclass(frozen=True)
class _Predictor:
    """Rows with no output borrow nothing, since one system's calls may fail for a reason of its own.

    They go by the labels among them in their own group. With none, they may have any share.
    """

    study: Study
    data: Binned
    labels: EffectiveLabels
    effects: Effects

    def own_rows(self) -> _GroupPrediction:
        """Labels on the target's rows count as known, and the other rows add the noise of theirs."""
        data, groups = self.data, slice(len(self.data.mass))
        known_mass = data.labelled.rows.mass * (self.study.labels_known or self.study.scope == "rows")
        labelled = data.labelled.table(known_mass)[groups]
        known = np.minimum(ratio(labelled.sum(1), data.mass.sum(1), empty=0.0), 1)
        known_share = ratio(
            data.labelled.by_group(known_mass * data.label)[groups], labelled.sum(1), empty=0.0
        )

        mix, unidentified = self._mix(np.maximum(data.mass - labelled, 0))
        rows = self._rows(self.labels.correlation) * (1 - known) * (1 - unidentified)
        trials = np.maximum(rows, 1) / self.labels.dispersion
        variance = (mix * self._label_variance).sum(1) / trials
        count = _count_limits((mix * self._chance).sum(1), variance, trials, self.study.confidence_level)
        others = self._with_model_noise(count, variance, mix, unidentified)
        return _GroupPrediction(
            Interval(*(known * known_share + (1 - known) * np.array(others.interval))),
            (1 - known) ** 2 * others.variance,
            (1 - known) * others.modelled,
        )

    def population(self) -> _GroupPrediction:
        """The group's rows are a sample, so their outputs add noise."""
        target, chance = self.data.target, self._chance
        mix, unidentified = self._mix(self.data.mass)
        rows = np.maximum(self._rows(target.intraclass_correlation(chance.mean(0)[target.bin])), 1)
        mean = (mix * chance).sum(1)
        variance = (mix * (chance - mean[:, None]) ** 2).sum(1)
        bounds = chance.min(1), chance.max(1)
        sample = bounded_mean(mean, variance, rows, bounds, self.study.confidence_level)
        return self._with_model_noise(sample, variance / rows, mix, unidentified)

    def _rows(self, correlation: float) -> FloatArray:
        """Each group's effective number of rows."""
        target = self.study.target
        return self.data.target.effective_size(target.mass, target.mass_square, correlation)[
            : len(self.data.mass)
        ]

    def _mix(self, mass: FloatArray) -> tuple[FloatArray, FloatArray]:
        """How the rows that labels stand for are spread over the bins, and the part that the others make up."""
        has_output = self.data.has_output
        represented = ~self.data.unrepresented & (has_output | (self._silent_labels > 0)[:, None])
        kept = mass * represented
        mix = ratio(kept, kept.sum(1, keepdims=True), empty=has_output / max(has_output.sum(), 1))
        return mix, ratio((mass - kept).sum(1), mass.sum(1), empty=0.0)

    def _with_model_noise(
        self, rows: Interval, variance: FloatArray, mix: FloatArray, unidentified: FloatArray
    ) -> _GroupPrediction:
        """The margins of the `rows`, of the model and of the rows with no output, in quadrature (MOVER)."""
        effects, modelled, silent = self.effects, mix * self.data.has_output, mix @ ~self.data.has_output
        model_below = np.maximum((modelled * (effects.chance - effects.lowest)).sum(1), 0)
        model_above = np.maximum((modelled * (effects.highest - effects.chance)).sum(1), 0)
        below = np.linalg.norm([rows.below, model_below, silent * self._silent_share.below], axis=0)
        above = np.linalg.norm([rows.above, model_above, silent * self._silent_share.above], axis=0)
        silent_variance = ratio(self._silent_variance, self._silent_labels, empty=0.0)
        variance = variance + (1 - silent) ** 2 * effects.variance + silent**2 * silent_variance

        identified = 1 - unidentified
        low, high = identified * np.clip([rows.value - below, rows.value + above], 0, 1)
        interval = Interval(rows.value, low, high + unidentified)
        return _GroupPrediction(interval, identified**2 * variance, identified * (1 - silent))

    def _silent(self, table: FloatArray) -> FloatArray:
        """Each group's sum over its rows with no output. Separate labels say nothing of those."""
        return np.asarray(
            table[: len(self.data.mass)] @ ~self.data.has_output * self.study.design.from_target
        )

    @cached_property
    def _silent_labels(self) -> FloatArray:
        return self._silent(self.labels.rows)

    @cached_property
    def _silent_share(self) -> Interval:
        positives, level = self._silent(self.labels.positives), self.study.confidence_level
        return Interval(*np.nan_to_num(share_interval(positives, self._silent_labels, level)))

    @cached_property
    def _silent_variance(self) -> FloatArray:
        chance = (self._silent(self.labels.positives) + 0.5) / (self._silent_labels + 1)
        return chance * (1 - chance)

    @cached_property
    def _chance(self) -> FloatArray:
        return np.where(self.data.has_output, self.effects.chance, self._silent_share.value[:, None])

    @cached_property
    def _label_variance(self) -> FloatArray:
        return np.where(self.data.has_output, self.effects.label_variance, self._silent_variance[:, None])


def _count_limits(mean: FloatArray, variance: FloatArray, trials: FloatArray, level: float) -> Interval:
    """Mid-p limits for a share of `trials`, from the beta that matches its count plus a uniform part of a row."""
    centre = (trials * mean + 0.5) / (trials + 1)
    spread = (trials**2 * variance + 1 / 12) / (trials + 1) ** 2
    size = np.maximum(centre * (1 - centre) / spread - 1, 1e-3)
    ends = betaincinv(size * centre, size * (1 - centre), np.array([[1 - level], [1 + level]]) / 2)
    return Interval(mean, *((ends * (trials + 1) - 0.5) / trials))
