"""The small-area model: each row's expected label, given its output and its group.

    logit E[label] = a + f(x) + c·m + u

x is the row's verdict or score, m the logit share that its group's outputs suggest, and u the group's own
effect. With error rates that all groups share, c is 1; with predictive values that they share, c is 0.
Periods have a smooth curve over time in place of a, so they borrow from their neighbours and from the trend.
"""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit

from quantlab.arrays import FloatArray, IntArray, ratio
from quantlab.engine.groups import mixed
from quantlab.engine.groups.covariates import Correction, Covariates, covariates
from quantlab.engine.groups.effective_labels import EffectiveLabels
from quantlab.engine.groups.group_tables import Binned
from quantlab.engine.groups.mixed import GRID, STEP
from quantlab.engine.smoothing import cosines
from quantlab.intervals import z_value
from quantlab.study import DRIFT, Study

_MOST_GROUPS = 2000
"""The parameters are fitted to at most this many labelled groups, and so many are predicted at a time."""
_FAR = 1.0
"""A group is far from the labelled ones when its odds lie beyond theirs by a factor of e to this power."""
_EFFECT_OF_DRIFT = 2.5
"""About how far u moves, for a middling classifier, when the log odds of α and β move by 1."""
_SCALE_OF_SD = 0.85
"""Student's scale for an effect whose standard deviation is thought to be 1. Its 95% limits are then ±2.2."""
_LINE_SD, _WAVE_SD = 3.0, 0.5
"""In log odds. The line over the whole span is left to the labels, and the k-th wave has 1/k of its figure."""
_PERIODS_FOR_A_WAVE, _MOST_WAVES = 3, 12
_SEPARATE_SPREAD = 1.1
"""Separate labels understate σ by about this factor, since their groups' m comes from the labelled rows themselves."""


class Effects(NamedTuple):
    """The posterior of each target group's intercept t = a + c·m + u, and what follows from it."""

    chance: FloatArray
    """For each group and bin, the expected label p."""
    label_variance: FloatArray
    """The expected p(1 − p)."""
    lowest: FloatArray
    """p at t's lower limit."""
    highest: FloatArray
    variance: FloatArray
    """Of the group's mean p, given the parameters."""
    loadings: FloatArray
    """The parameters' noise in that mean. Two groups' rows multiply to their covariance."""
    shrinkage: FloatArray
    """How far t follows the centre of its prior: 1 with no labels, and 0 or less where they overrule it."""
    far: NDArray[np.bool_]
    """Whether the group's outputs lie far outside those of every labelled group."""


def prior_drift(study: Study) -> float:
    """How far error rates are expected to stray between groups, until enough labelled groups have measured it."""
    return DRIFT if study.drift is None else study.drift


def group_effects(
    study: Study, data: Binned, labels: EffectiveLabels, correction: Correction
) -> Effects | None:
    """Fit the model to the labelled groups, and apply it to the target's. None if it does not converge."""
    size, separate = len(data.mass), not study.design.from_target
    labels = labels._replace(positives=labels.positives * data.has_output, rows=labels.rows * data.has_output)
    groups = np.flatnonzero(labels.size)
    # Separate labels say nothing of the share in a target group of the same name, so they count as another group.
    places = groups + size if separate else groups
    outputs = _output_table(data, separate)
    known = covariates(correction, outputs, size, np.isin(np.arange(len(outputs)), places), separate)

    time, time_sd = _time_terms(study, len(outputs), separate)
    known = replace(known, terms=np.hstack([known.terms, time - time[places].mean(0)]))

    some = slice(None, None, len(groups) // _MOST_GROUPS + 1)
    prior_mean, prior_sd = _coefficient_prior(study, data)
    problem = mixed.MixedModelData(
        positives=labels.positives[groups[some]],
        rows=labels.rows[groups[some]],
        row_terms=data.terms,
        group_terms=known.terms[places[some]],
        scale=known.scale[places[some]],
        prior_mean=np.append(prior_mean, 0 * time_sd),
        prior_sd=np.append(prior_sd, time_sd),
        mean_sigma=np.hypot(_EFFECT_OF_DRIFT * prior_drift(study), known.m_sd[places].mean() / 2),
    )
    if (mode := mixed.posterior_mode(problem)) is None:
        return None
    b, c, _ = problem.split(mode.parameters)
    model = _SmallAreaModel(study, data, labels, correction, known, mode, data.terms @ b, known.terms @ c)
    blocks = np.split(np.arange(size), range(_MOST_GROUPS, size, _MOST_GROUPS))
    return Effects(*map(np.concatenate, zip(*map(model.effects, blocks), strict=True)))


def _output_table(data: Binned, separate: bool) -> FloatArray:
    """The effective rows in each bin: of the target's groups, and then of the labelled groups that are not its."""
    target, size = data.target.rows, len(data.mass)
    rows = data.target.effective_size(target.mass, target.mass_square, 0)[:size]
    of_target = data.mass * ratio(rows, data.mass.sum(1), empty=0.0)[:, None]
    of_labels = data.labelled.table(data.labelled.rows.count * data.weight)
    return np.asarray(np.vstack([of_target, of_labels if separate else of_labels[size:]]) * data.has_output)


def _time_terms(study: Study, groups: int, separate: bool) -> tuple[FloatArray, FloatArray]:
    """Where the groups are periods, a straight line and slow waves; and the prior standard deviation of each."""
    periods = study.target.periods
    if periods is None or len(periods.steps) < 3:
        return np.zeros((groups, 0)), np.zeros(0)
    time = np.array(periods.steps)[periods.places(study.groups)] / max(periods.steps[-1], 1)
    waves = min(len(time) // _PERIODS_FOR_A_WAVE, _MOST_WAVES)
    terms = np.tile(np.column_stack([time - 0.5, cosines(time, waves)]), (1 + separate, 1))
    return np.pad(terms, ((0, groups - len(terms)), (0, 0))), np.append(
        _LINE_SD, _WAVE_SD / np.arange(1, waves + 1)
    )


def _coefficient_prior(study: Study, data: Binned) -> FloatArray:
    """The means and standard deviations for f's terms, and then for those of `Covariates`.

    c is near 1 where error rates are said to carry over, and otherwise left to the labels.
    """
    bends = [(0, 2)] * (data.terms.shape[1] - 1)
    slope = (0, 12 if bends else 4)
    c = (1, np.interp(prior_drift(study), [0, DRIFT], [0.1, 0.5]) if study.design.from_target else 0.1)
    rate_error, intercept = (0, 1), (0, 3)
    return np.array([slope, *bends, c, c, rate_error, rate_error, intercept], dtype=np.float64).T


@dataclass(frozen=True)
class _SmallAreaModel:
    study: Study
    data: Binned
    labels: EffectiveLabels
    correction: Correction
    known: Covariates
    mode: mixed.Mode
    log_odds: FloatArray
    """f(x) for each bin."""
    centre: FloatArray
    """a + c·m for each group."""

    def effects(self, at: IntArray) -> Effects:
        """For the groups `at`. The parameters' noise is added by the delta method (Kass and Steffey)."""
        level, chance = self.study.confidence_level, self.chance
        weights, by_centre = self._posterior(at)
        mix = self._mix(at)
        mean, label_variance = weights @ chance.T, weights @ (chance * (1 - chance)).T
        departure = mix @ chance - (mix * mean).sum(1, keepdims=True)

        # A posterior mean moves with a parameter by its covariance with that parameter's score.
        by_bin = mix * label_variance
        if self.study.design.from_target:
            by_bin -= self.labels.rows[at] * ((weights * departure) @ chance.T)
        by_group = (weights * departure * by_centre).sum(1, keepdims=True)
        gradient = np.hstack([by_bin @ self.data.terms, by_group * self.known.terms[at]])
        loadings = gradient @ np.linalg.cholesky(self.mode.covariance[:-1, :-1])
        parameter_sd = ratio(np.linalg.norm(loadings, axis=1), (mix * label_variance).sum(1), empty=0.0)

        low, median, high = (_quantile(weights, each / 2) for each in (1 - level, 1, 1 + level))
        below, above = np.hypot([median - low, high - median], z_value(level) * parameter_sd)
        return Effects(
            chance=mean,
            label_variance=label_variance,
            lowest=expit(self.log_odds + (median - below)[:, None]),
            highest=expit(self.log_odds + (median + above)[:, None]),
            variance=(weights * departure**2).sum(1),
            loadings=loadings,
            shrinkage=(weights * (GRID - (weights @ GRID)[:, None]) * by_centre).sum(1),
            far=self._is_far(at),
        )

    @cached_property
    def chance(self) -> FloatArray:
        """P(label = 1) for each bin and each t of the grid."""
        return np.asarray(expit(self.log_odds[:, None] + GRID))

    def _mix(self, at: IntArray) -> FloatArray:
        """How each group's rows with an output are spread over the bins."""
        mass = self.data.mass[at] * self.data.has_output
        return ratio(mass, mass.sum(1, keepdims=True), empty=0.0)

    def _is_far(self, at: IntArray) -> NDArray[np.bool_]:
        return np.asarray(abs(self.known.terms[at, 1]) > _FAR)

    def _posterior(self, at: IntArray) -> tuple[FloatArray, FloatArray]:
        """Each group's weights for t on the grid, and the derivative of its log prior by the prior's centre."""
        from_target = self.study.design.from_target
        # Where no labelled group vouches for m, the effect is at least as uncertain as m is.
        least = _SCALE_OF_SD * self.known.m_sd[at] * (self._is_far(at) | (not from_target))
        scale = self.known.scale[at] * (1 if from_target else _SEPARATE_SPREAD)
        prior, by_centre = np.zeros((2, len(at), len(GRID)))
        for sigma, weight in zip(self.mode.sigmas, self.mode.sigma_weights, strict=True):
            student = mixed.student(self.centre[at], np.maximum(sigma * scale, least))
            prior += weight * student.density
            by_centre += weight * student.density * student.by_centre
        if from_target:
            logs = mixed.log_likelihood(self.labels.positives[at], self.labels.rows[at], self.log_odds)
        else:
            logs = self._separate_log_likelihood(at)
        weights = prior * np.exp(logs - logs.max(1, keepdims=True))
        return weights / weights.sum(1, keepdims=True), by_centre / prior

    def _separate_log_likelihood(self, at: IntArray) -> FloatArray:
        """What a group's separate labels say of t: q − pα − (1 − p)β is normal around 0, for its own α and β."""
        mix, flag, rows = self._mix(at), self.correction.flag, np.maximum(self.study.totals[at, None], 1)
        positives, share = self.labels.positives[at], mix @ self.chance
        classes = (1 - share, share), (self.labels.rows[at] - positives, positives), self.correction.rates
        gap, variance = (mix @ flag)[:, None], np.full(share.shape, 1e-12)
        for class_share, table, pooled_rate in zip(*classes, strict=True):
            labels, flagged = table.sum(1, keepdims=True), (table @ flag)[:, None]
            gap = gap - class_share * ratio(flagged, labels, empty=pooled_rate)
            rate = (flagged + 2 * pooled_rate) / (labels + 2)
            of_a_row = self.correction.class_variance * np.maximum(
                rate * (1 - rate), pooled_rate * (1 - pooled_rate)
            )
            variance += of_a_row * (class_share**2 / (labels + 1e-9) + class_share / rows)
        return -(gap**2) / (2 * variance)


def _quantile(weights: FloatArray, level: float) -> FloatArray:
    """Of each row's distribution on the grid, with a point's weight spread over its step."""
    below = np.cumsum(weights, axis=1) - weights
    return np.asarray(GRID[0] + STEP * (np.clip((level - below) / (weights + 1e-300), 0, 1).sum(1) - 0.5))
