"""Logistic regression with a random intercept for each group, and draws from its posterior.

    logit P(label = 1) = design · coefficients + u,   u ~ Normal(0, (σ · the group's scale)²)

u is integrated out by adaptive Gauss-Hermite quadrature. σ runs over a grid, because with few groups its
posterior is far from normal; at each σ the coefficients get a Laplace approximation.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.special import expit, log_expit, logsumexp, softmax

from quantlab.arrays import FloatArray, IntArray
from quantlab.engine.logistic import Moments, fit_logistic

_NODES, _WEIGHTS = np.polynomial.hermite_e.hermegauss(15)
_LOG_WEIGHTS = np.log(_WEIGHTS / _WEIGHTS.sum()) + _NODES**2 / 2
_SIGMAS = np.geomspace(0.04, 8, 12)
_OF_EFFECTS = ("effect", "effect_sd", "effect_slope")
_STEPS = 50
_TOLERANCE = 0.005


@dataclass(frozen=True, kw_only=True)
class Problem:
    """Labelled cells, sorted by `group`, in which every group from 0 up occurs."""

    design: FloatArray
    group: IntArray
    positives: FloatArray
    rows: FloatArray
    scale: FloatArray
    """One for each group."""
    prior_mean: FloatArray
    prior_sd: FloatArray

    @cached_property
    def _starts(self) -> IntArray:
        return np.flatnonzero(np.diff(self.group, prepend=-1))

    def by_group(self, values: FloatArray) -> FloatArray:
        return np.add.reduceat(values, self._starts, axis=0)


@dataclass(frozen=True, kw_only=True)
class _Conditional:
    """The posterior at one σ."""

    sigma: float
    log_posterior: float
    """Of log σ, up to a constant."""
    coefficients: FloatArray
    precision: FloatArray
    effect: FloatArray
    effect_sd: FloatArray
    effect_slope: FloatArray
    """How each group's u moves with the coefficients."""
    converged: bool


@dataclass(frozen=True, kw_only=True)
class Posterior:
    """Draws of the parameters, along the first axis."""

    coefficients: FloatArray
    sigma: FloatArray
    converged: bool
    _fits: list[_Conditional]
    _fit_of_draw: IntArray
    _departures: FloatArray
    """Of each draw's coefficients from those of its fit."""

    def effects(self, groups: IntArray, sd: FloatArray, noise: FloatArray) -> FloatArray:
        """u for each of `groups` and each draw, from standard normal `noise`. Group −1 has no labels, and `sd`."""
        effects = noise * sd
        seen = np.flatnonzero(groups >= 0)
        at, fit_of = groups[seen], self._fit_of_draw
        effect, effect_sd, slope = (
            np.array([getattr(fit, name)[at] for fit in self._fits]) for name in _OF_EFFECTS
        )
        moved = np.einsum("dgp,dp->dg", slope[fit_of], self._departures)
        effects[seen] = (effect[fit_of] + moved).T + effect_sd[fit_of].T * noise[seen]
        return effects


def posterior(problem: Problem, draws: int, rng: np.random.Generator) -> Posterior:
    """Fit, on a grid of σ that closes in on where the posterior lies."""
    fits = _scan(problem, _SIGMAS, np.zeros_like(problem.prior_mean))
    for _ in range(4):
        weights = softmax([fit.log_posterior for fit in fits])
        if weights.max() < 0.4:
            break
        held = np.flatnonzero(weights > 1e-3)
        first, last = fits[max(held[0] - 1, 0)], fits[min(held[-1] + 1, len(fits) - 1)]
        fits = _scan(problem, np.geomspace(first.sigma, last.sigma, len(_SIGMAS)), first.coefficients)
    weights = softmax([fit.log_posterior for fit in fits])
    chosen = rng.choice(len(fits), draws, p=weights)
    roots = np.linalg.cholesky(np.linalg.inv([fit.precision for fit in fits]))
    noise = np.einsum("dij,dj->di", roots[chosen], rng.standard_normal((draws, roots.shape[-1])))
    return Posterior(
        coefficients=np.array([fit.coefficients for fit in fits])[chosen] + noise,
        sigma=np.array([fit.sigma for fit in fits])[chosen],
        converged=weights @ [fit.converged for fit in fits] > 0.95,
        _fits=fits,
        _fit_of_draw=chosen,
        _departures=noise,
    )


def _scan(problem: Problem, sigmas: FloatArray, start: FloatArray) -> list[_Conditional]:
    """Fits at rising σ, until the posterior has died away."""
    fits = [_fit_at(problem, sigmas[0], start)]
    for sigma in sigmas[1:]:
        fits.append(_fit_at(problem, sigma, fits[-1].coefficients))
        if fits[-1].log_posterior < max(fit.log_posterior for fit in fits) - 7:
            break
    return fits


class _Effects:
    """The groups' effects at one σ. Each call of `moments` integrates them out at new log odds."""

    def __init__(self, problem: Problem, sigma: float) -> None:
        self.problem, self.sd = problem, sigma * problem.scale
        self.mean = np.zeros_like(problem.scale)

    def moments(self, logits: FloatArray) -> Moments:
        """With Louis' formula for the information that the unobserved effects take away."""
        problem, group = self.problem, self.problem.group
        nodes, weights, self.log_likelihood = _quadrature(problem, logits, self.sd, self.mean)
        self.mean = (weights * nodes).sum(1)
        self.spread = np.sqrt(weights) * (nodes - self.mean[:, None])
        chance = expit(logits[:, None] + nodes[group])
        mean_chance = (weights[group] * chance).sum(1)
        swing = np.sqrt(weights)[group] * (chance - mean_chance[:, None]) * problem.rows[:, None]
        self.lost = np.stack(
            [problem.by_group(swing * column[:, None]) for column in problem.design.T], axis=-1
        )
        variance = np.maximum((weights[group] * chance * (1 - chance)).sum(1), 1e-16)
        return Moments(mean_chance, variance, np.tensordot(self.lost, self.lost, axes=([0, 1], [0, 1])))


def _fit_at(problem: Problem, sigma: float, start: FloatArray) -> _Conditional:
    effects = _Effects(problem, sigma)
    fit = fit_logistic(
        problem.design,
        problem.positives,
        problem.rows,
        problem.prior_sd**-2.0,
        prior_mean=problem.prior_mean,
        start=start,
        moments=effects.moments,
        tolerance=_TOLERANCE,
    )
    off_prior = (fit.coefficients - problem.prior_mean) / problem.prior_sd
    # σ has a gamma prior of shape 2 and mean 1, which keeps it off zero.
    log_prior = 2 * np.log(sigma) - 2 * sigma - off_prior @ off_prior / 2
    return _Conditional(
        sigma=sigma,
        log_posterior=effects.log_likelihood + log_prior - np.linalg.slogdet(fit.precision)[1] / 2,
        coefficients=fit.coefficients,
        precision=fit.precision,
        effect=effects.mean,
        effect_sd=np.linalg.norm(effects.spread, axis=1),
        effect_slope=-np.einsum("gn,gnp->gp", effects.spread, effects.lost),
        converged=fit.converged,
    )


def _quadrature(
    problem: Problem, logits: FloatArray, sd: FloatArray, mode: FloatArray
) -> tuple[FloatArray, FloatArray, float]:
    """Nodes for each group's u, their posterior weights, and the log likelihood with u integrated out."""
    group, rows, positives = problem.group, problem.rows, problem.positives
    for done in range(_STEPS):
        chance = expit(logits + mode[group])
        curvature = problem.by_group(rows * chance * (1 - chance)) + sd**-2
        step = (problem.by_group(positives - rows * chance) - mode / sd**2) / curvature
        limit = 2 * 0.9**done  # A shrinking limit stops Newton's steps from cycling.
        mode = mode + np.clip(step, -limit, limit)
        if (step**2 * curvature).max() < 0.01:
            break
    width = curvature**-0.5
    nodes = mode[:, None] + width[:, None] * _NODES
    at_nodes = logits[:, None] + nodes[group]
    terms = (
        problem.by_group(rows[:, None] * log_expit(at_nodes) - (rows - positives)[:, None] * at_nodes)
        + (_LOG_WEIGHTS - (nodes / sd[:, None]) ** 2 / 2)
        + np.log(width / sd)[:, None]
    )
    totals = logsumexp(terms, axis=1, keepdims=True)
    return nodes, np.exp(terms - totals), float(totals.sum())
