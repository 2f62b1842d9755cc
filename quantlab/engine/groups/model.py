"""The small-area model: each row's expected label, given its output and its group.

    logit E[label] = a + f(x) + c·m + u

x is the row's verdict or score, m the logit share that its group's outputs suggest, and u the group's own
effect. With error rates that all groups share, c is 1; with predictive values that they share, c is 0.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.special import expit

from quantlab.arrays import FloatArray, ratio
from quantlab.engine.groups import mixed
from quantlab.engine.groups.cells import Binned, Labels
from quantlab.engine.groups.covariates import Correction, Covariates, covariates
from quantlab.engine.groups.mixed import GRID, STEP
from quantlab.intervals import z_value
from quantlab.study import DRIFT, Study

_MOST_GROUPS = 2000
"""The parameters are fitted to at most this many labelled groups, and so many are predicted at a time."""
_FAR = 1.0
"""A group is far from the labelled ones when its odds lie beyond theirs by a factor of e to this power."""
_EFFECT_OF_DRIFT = 2.5
"""About how far u moves, for an ordinary classifier, when the log odds of α and β move by 1."""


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
    far: np.ndarray
    """Whether the group's outputs lie far outside those of every labelled group."""


def prior_drift(study: Study) -> float:
    """How far error rates are expected to stray between groups, until enough labelled groups have measured it."""
    return DRIFT if study.drift is None else study.drift


def group_effects(study: Study, data: Binned, labels: Labels, correction: Correction) -> Effects | None:
    """Fit the model to the labelled groups, and apply it to the target's. None if it does not converge."""
    target, size, separate = study.target, len(data.mass), not study.design.from_target
    groups = np.flatnonzero(labels.units)
    units = data.target.effective_size(target.mass, target.mass_square, 0)[:size]
    rows = data.mass * ratio(units, data.mass.sum(1), empty=0.0)[:, None]
    # Separate labels say nothing of the share in a target group of the same name, so they count as another group.
    places, labelled = groups + size * separate, data.labelled.table(data.labelled.rows.count * data.weight)
    rows = np.vstack([rows, labelled if separate else labelled[size:]]) * data.has_output
    known = covariates(correction, rows, np.isin(np.arange(len(rows)), places), separate)

    some = slice(None, None, len(groups) // _MOST_GROUPS + 1)
    bends = [2] * (data.terms.shape[1] - 2)
    row_sd, slope_sd = [12 if bends else 4, 4, *bends], 0.1 if separate else 0.5
    problem = mixed.Problem(
        positives=labels.positives[groups[some]],
        rows=labels.rows[groups[some]],
        row_terms=data.terms,
        group_terms=known.terms[places[some]],
        scale=known.scale[places[some]],
        prior_mean=np.array([*np.zeros(len(row_sd)), 1, 1, 0, 0, 0]),
        prior_sd=np.array([*row_sd, slope_sd, slope_sd, 1, 1, 3]),
        mean_sigma=np.hypot(_EFFECT_OF_DRIFT * prior_drift(study), known.m_sd[places].mean()),
    )
    if (mode := mixed.posterior_mode(problem)) is None:
        return None
    b, c, _ = problem.split(mode.parameters)
    model = _Model(study, data, labels, correction, known, mode, data.terms @ b, known.terms @ c)
    blocks = np.split(np.arange(size), range(_MOST_GROUPS, size, _MOST_GROUPS))
    return Effects(*map(np.concatenate, zip(*map(model.effects, blocks), strict=True)))


@dataclass(frozen=True)
class _Model:
    study: Study
    data: Binned
    labels: Labels
    correction: Correction
    known: Covariates
    mode: mixed.Mode
    log_odds: FloatArray
    """f(x) for each bin."""
    centre: FloatArray
    """a + c·m for each group."""

    def effects(self, at: np.ndarray) -> Effects:
        """The parameters' noise is added by the delta method (Kass and Steffey)."""
        from_target, level = self.study.design.from_target, self.study.confidence_level
        far = abs(self.known.terms[at, 1]) > _FAR
        least_sd = self.known.m_sd[at] * (far | (not from_target))
        weights, by_centre = np.zeros((2, len(at), len(GRID)))
        for sigma, weight in zip(self.mode.sigmas, self.mode.sigma_weights, strict=True):
            prior = mixed.student(self.centre[at], np.maximum(sigma * self.known.scale[at], least_sd))
            weights += weight * prior.density
            by_centre += weight * prior.density * prior.by_centre
        by_centre /= weights
        chance, rows = expit(self.log_odds[:, None] + GRID), self.labels.rows[at]
        if from_target:
            logs = mixed.log_likelihood(self.labels.positives[at], rows, self.log_odds)
        else:
            logs = self._fieller(at, chance)
        weights *= np.exp(logs - logs.max(1, keepdims=True))
        weights /= weights.sum(1, keepdims=True)

        mix = ratio(self.data.mass[at], self.data.mass[at].sum(1, keepdims=True), empty=0.0)
        mean, label_variance = weights @ chance.T, weights @ (chance * (1 - chance)).T
        departure = mix @ chance - (mix * mean).sum(1, keepdims=True)
        # A posterior mean moves with a parameter by its covariance with that parameter's score.
        by_bin = mix * label_variance - from_target * rows * ((weights * departure) @ chance.T)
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
            far=far,
        )

    def _fieller(self, at: np.ndarray, chance: FloatArray) -> FloatArray:
        """What a group's separate labels say of t: q − pα − (1 − p)β is normal around 0, for its own α and β."""
        given, flag = self.data.has_output, self.correction.flag
        mix = ratio(self.data.mass[at] * given, (self.data.mass[at] @ given)[:, None], empty=0.0)
        positives, share = self.labels.positives[at], mix @ chance
        classes = (1 - share, share), (self.labels.rows[at] - positives, positives), self.correction.rates
        gap, variance = (mix @ flag)[:, None], 1e-12
        for part, table, pooled in zip(*classes, strict=True):
            size, flagged = (table @ given)[:, None], (table @ (given * flag))[:, None]
            smoothed = (flagged + 2 * pooled) / (size + 2)
            noise = self.correction.class_variance * np.maximum(
                smoothed * (1 - smoothed), pooled * (1 - pooled)
            )
            gap = gap - part * ratio(flagged, size, empty=pooled)
            variance = variance + part * noise * (part / (size + 1e-9) + 1 / self.study.totals[at, None])
        return -(gap**2) / (2 * variance)


def _quantile(weights: FloatArray, level: float) -> FloatArray:
    """Of each row's distribution on the grid, with a point's weight spread over its step."""
    below = np.cumsum(weights, axis=1) - weights
    return np.asarray(GRID[0] + STEP * (np.clip((level - below) / (weights + 1e-300), 0, 1).sum(1) - 0.5))
