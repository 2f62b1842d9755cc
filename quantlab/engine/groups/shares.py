"""From the model's chances to each group's share: that of its own rows, and that of their population."""

from typing import NamedTuple

import numpy as np
from scipy.special import betaincinv

from quantlab.arrays import FloatArray, ratio
from quantlab.engine.groups.cells import Binned, Labels
from quantlab.engine.groups.model import Effects
from quantlab.intervals import Interval, mean_interval
from quantlab.results.joint import Limits
from quantlab.study import Study


class Shares(NamedTuple):
    """Each group's share or mean rating under the model."""

    limits: Limits
    loadings: FloatArray
    shrinkage: FloatArray
    """These two are as in `Effects`."""


def modelled_shares(study: Study, data: Binned, labels: Labels, effects: Effects) -> Shares:
    """The value is the expected share of the group's own rows. For a population, the limits hold both."""
    interval, variance, part = _own_rows(study, data, labels, effects)
    if study.scope == "population":
        population, other, part = _population(study, data, effects)
        interval, variance = interval.spanning(population), np.maximum(variance, other)
    low, span = data.label_range[0], np.ptp(data.label_range)
    loadings = part[:, None] * effects.loadings
    error = np.sqrt(variance + (loadings**2).sum(1))
    return Shares(
        Limits(Interval(*(low + span * np.array(interval))), span * error), span * loadings, effects.shrinkage
    )


def _own_rows(
    study: Study, data: Binned, labels: Labels, effects: Effects
) -> tuple[Interval, FloatArray, FloatArray]:
    """Labels on the target's rows count as known, and the other rows add the noise of theirs."""
    target, size, whole = study.target, len(data.mass), data.mass.sum(1)
    weight = data.labelled.rows.mass * (study.labels_known or study.scope == "rows")
    unlabelled = np.maximum(data.mass - data.labelled.table(weight)[:size], 0)
    labelled, positive = (data.labelled.by_group(each)[:size] for each in (weight, weight * data.label))
    known = np.minimum(ratio(labelled, whole, empty=0.0), 1)
    mix, hidden = _represented(data, unlabelled)
    units = data.target.effective_size(target.mass, target.mass_square, labels.correlation)[:size]
    trials = np.maximum(units * (1 - known) * (1 - hidden), 1) / labels.dispersion
    noise = (mix * effects.label_variance).sum(1) / trials
    rows = _count_limits((mix * effects.chance).sum(1), noise, trials, study.confidence_level)
    interval = known * ratio(positive, labelled, empty=0.0) + (1 - known) * _limits(
        rows, mix, hidden, effects
    )
    part = (1 - known) * (1 - hidden)
    return Interval(*interval), part**2 * (effects.variance + noise), part


def _population(study: Study, data: Binned, effects: Effects) -> tuple[Interval, FloatArray, FloatArray]:
    """The group's rows are a sample, so their outputs add noise."""
    target, (mix, hidden) = study.target, _represented(data, data.mass)
    correlation = data.target.intraclass_correlation(effects.chance.mean(0)[data.target.bin])
    units = data.target.effective_size(target.mass, target.mass_square, correlation)[: len(mix)]
    units, least, span = np.maximum(units, 1), effects.chance.min(1), np.ptp(effects.chance, axis=1)
    scaled = ratio(effects.chance - least[:, None], span[:, None], empty=0.0)
    mean, square = (mix * scaled).sum(1), (mix * scaled**2).sum(1)
    rows = least + span * np.array(mean_interval(units * mean, units * square, units, study.confidence_level))
    variance = effects.variance + span**2 * np.maximum(square - mean**2, 0) / units
    return Interval(*_limits(Interval(*rows), mix, hidden, effects)), (1 - hidden) ** 2 * variance, 1 - hidden


def _represented(data: Binned, mass: FloatArray) -> tuple[FloatArray, FloatArray]:
    """How the rows that labels stand for are spread over the bins, and the part that the others make up."""
    kept = mass * ~data.unrepresented
    mix = ratio(kept, kept.sum(1, keepdims=True), empty=1 / mass.shape[1])
    return mix, ratio(mass @ data.unrepresented, mass.sum(1), empty=0.0)


def _limits(rows: Interval, mix: FloatArray, hidden: FloatArray, effects: Effects) -> FloatArray:
    """The margins of the `rows` and of the model, in quadrature. The `hidden` part may have any share."""
    below = np.hypot(rows.below, np.maximum(rows.value - (mix * effects.lowest).sum(1), 0))
    above = np.hypot(rows.above, np.maximum((mix * effects.highest).sum(1) - rows.value, 0))
    low, high = (1 - hidden) * np.clip([rows.value - below, rows.value + above], 0, 1)
    return np.array([rows.value, low, high + hidden])


def _count_limits(mean: FloatArray, variance: FloatArray, trials: FloatArray, level: float) -> Interval:
    """Mid-p limits for a share of `trials`, from the beta that matches its count plus a uniform part of a row."""
    centre = (trials * mean + 0.5) / (trials + 1)
    size = np.maximum(centre * (1 - centre) * (trials + 1) ** 2 / (trials**2 * variance + 1 / 12) - 1, 1e-3)
    ends = betaincinv(size * centre, size * (1 - centre), np.array([[1 - level], [1 + level]]) / 2)
    return Interval(mean, *((ends * (trials + 1) - 0.5) / trials))
