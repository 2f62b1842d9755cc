"""Logistic regression with a heavy-tailed intercept for each group.

    logit P(label = 1) = row terms · b + t,    t ~ Student(group terms · c, σ · the group's scale)

t is integrated out on a grid. The parameters (b, c, log σ) get a Laplace approximation.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.special import expit, log_expit, softmax

from quantlab.arrays import FloatArray

GRID = np.linspace(-12, 12, 241)
STEP = GRID[1] - GRID[0]
FREEDOM = 5
_ITERATIONS = 100
_NODES = np.linspace(-2.4, 2.4, 5)


class Student(NamedTuple):
    """Each group's prior for t on the grid, and its derivatives by the centre and by log σ."""

    density: FloatArray
    by_centre: FloatArray
    by_spread: FloatArray


def student(centre: FloatArray, sd: FloatArray) -> Student:
    """The grid's step is added to `sd` in quadrature, so that no prior falls between its points."""
    variance, gap = (sd**2 + STEP**2)[:, None], GRID - centre[:, None]
    inverse = 1 / (FREEDOM * variance + gap**2)
    by_centre = (FREEDOM + 1) * gap * inverse
    density = variance ** (FREEDOM / 2) * inverse ** ((FREEDOM + 1) / 2)
    return Student(density, by_centre, (by_centre * gap - 1) * sd[:, None] ** 2 / variance)


def log_likelihood(positives: FloatArray, rows: FloatArray, log_odds: FloatArray) -> FloatArray:
    """For each group of the tables, and each t. `log_odds` has an entry for each bin."""
    logits = log_odds[:, None] + GRID
    return np.asarray(rows @ log_expit(logits) - (rows - positives) @ logits)


@dataclass(frozen=True, kw_only=True)
class MixedModelData:
    """Tables of labels by group and bin, with a normal prior for (b, c) and a gamma prior of shape 2 for σ."""

    positives: FloatArray
    rows: FloatArray
    row_terms: FloatArray
    group_terms: FloatArray
    scale: FloatArray
    prior_mean: FloatArray
    prior_sd: FloatArray
    mean_sigma: float

    def split(self, parameters: FloatArray) -> tuple[FloatArray, FloatArray, float]:
        """b, c and σ."""
        b, c = np.split(parameters[:-1], [self.row_terms.shape[1]])
        return b, c, float(np.exp(parameters[-1]))


class Mode(NamedTuple):
    parameters: FloatArray
    covariance: FloatArray
    sigmas: FloatArray
    """A few values that span σ's posterior, which is far from normal where the groups are few."""
    sigma_weights: FloatArray


def posterior_mode(problem: MixedModelData) -> Mode | None:
    """By Newton's method, halving any step that goes downhill. None if it does not converge."""
    parameters = np.append(problem.prior_mean, np.log(problem.mean_sigma))
    here = _expansion(problem, parameters)
    for _ in range(_ITERATIONS):
        values, vectors = np.linalg.eigh(here.information)
        covariance = (vectors / np.maximum(abs(values), 1e-3)) @ vectors.T
        # Restricted maximum likelihood: σ gets back the degrees of freedom that c has used.
        used = np.trace(covariance @ here.shrinkage)
        gradient = here.gradient + used * (np.arange(len(parameters)) == len(parameters) - 1)
        step = covariance @ gradient
        if step @ gradient < 1e-5:
            sd = np.sqrt(covariance[-1, -1])
            moves = np.outer(_NODES * min(sd, 1), covariance[-1] / sd**2)
            logs = [_log_posterior(problem, parameters + move)[0] + used * move[-1] for move in moves]
            return Mode(parameters + step, covariance, np.exp(parameters[-1] + moves[:, -1]), softmax(logs))
        step /= max(abs(step[-1]), abs(step).max() / 4, 1)
        while (there := _expansion(problem, parameters + step)).value + used * step[-1] < here.value - 1e-9:
            step /= 2
        parameters, here = parameters + step, there
    return None


class _Expansion(NamedTuple):
    """The log posterior to second order."""

    value: float
    gradient: FloatArray
    information: FloatArray
    shrinkage: FloatArray
    """How much information on c is lost as log σ grows, over 2."""


def _log_posterior(problem: MixedModelData, parameters: FloatArray) -> tuple[float, Student, FloatArray]:
    """Its value, the groups' priors for t, and their posteriors."""
    b, c, sigma = problem.split(parameters)
    prior = student(problem.group_terms @ c, sigma * problem.scale)
    logs = log_likelihood(problem.positives, problem.rows, problem.row_terms @ b)
    weights = prior.density * np.exp(logs - logs.max(1, keepdims=True))
    off = (parameters[:-1] - problem.prior_mean) / problem.prior_sd
    log_prior = 2 * parameters[-1] - 2 * sigma / problem.mean_sigma - off @ off / 2
    return (
        log_prior + (np.log(weights.sum(1)) + logs.max(1)).sum(),
        prior,
        weights / weights.sum(1, keepdims=True),
    )


def _expansion(problem: MixedModelData, parameters: FloatArray) -> _Expansion:
    """By Louis' formula: the information if each t were known, less the variance of the score over t."""
    x, z, rows = problem.row_terms, problem.group_terms, problem.rows
    b, c, sigma = problem.split(parameters)
    sd = sigma * problem.scale
    value, prior, weights = _log_posterior(problem, parameters)

    # Scores by b, by the group's centre and by log σ; then the same three for the information.
    chance, size = expit((x @ b)[:, None] + GRID), len(b)
    of_rows = (problem.positives @ x)[:, :, None] - (rows[:, None, :] * x.T) @ chance
    scores = np.concatenate([of_rows, prior.by_centre[:, None], prior.by_spread[:, None]], axis=1)
    weighted = scores * weights[:, None]
    mean = weighted.sum(2)
    information = mean[:, :, None] * mean[:, None] - weighted @ scores.transpose(0, 2, 1)
    information[:, :size, :size] += (rows * (weights @ (chance * (1 - chance)).T))[:, None] * x.T @ x
    information[:, size:, size:] += _student_information(z @ c, sd, weights)

    # From each group's centre to c.
    chain = np.zeros((len(z), size + 2, len(parameters)))
    chain[:, :size, :size], chain[:, size, size:-1], chain[:, -1, -1] = np.eye(size), z, 1
    precision = problem.prior_sd**-2.0
    off, rate = parameters[:-1] - problem.prior_mean, 2 * sigma / problem.mean_sigma
    lost = chain[:, size] * (sd * np.clip(information[:, size, size], 0, None))[:, None]
    return _Expansion(
        value=value,
        gradient=np.tensordot(mean, chain, 2) + np.append(-precision * off, 2 - rate),
        information=np.tensordot(chain, information @ chain, ([0, 1], [0, 1])) + np.diag([*precision, rate]),
        shrinkage=lost.T @ lost,
    )


def _student_information(centre: FloatArray, sd: FloatArray, weights: FloatArray) -> FloatArray:
    """Minus the second derivatives of the log prior by its centre and log σ, averaged over t."""
    variance, gap = sd**2 + STEP**2, GRID - centre[:, None]
    inverse, part = 1 / (FREEDOM * variance[:, None] + gap**2), sd**2 / variance
    flat, odd, even = ((FREEDOM + 1) * (weights * inverse**2 * each).sum(1) for each in (1, gap, gap**2))
    stiffness = FREEDOM * variance
    both = 2 * stiffness * odd * part
    spread = 2 * stiffness * even * part**2 - 2 * part * (1 - part) * (
        (FREEDOM + 1) * (weights * inverse * gap**2).sum(1) - 1
    )
    return np.array([[stiffness * flat - even, both], [both, spread]]).transpose(2, 0, 1)
