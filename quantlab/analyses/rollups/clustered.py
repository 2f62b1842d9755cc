"""The correction for rows that cluster: `EntityLikelihood`, fitted to the target's outputs and the labels together."""

from collections.abc import Callable
from dataclasses import replace
from functools import cache, partial
from itertools import product

import numpy as np
import scipy

from quantlab.analyses.rollups.entities import Entities
from quantlab.analyses.rollups.independent import predictive_draws
from quantlab.analyses.rollups.likelihood import (
    CORRELATION,
    ZERO_PART,
    EntityLikelihood,
    observations,
    onward_shares,
)
from quantlab.analyses.rollups.rollup_result import EntityFit
from quantlab.arrays import FloatArray
from quantlab.intervals import z_value
from quantlab.results.joint import Limits
from quantlab.study import Study

ASSUMPTION = (
    "Entities differ in how often their rows are positive, and in how readily their rows are flagged."
)
EDGE = 1e-9
Model = Callable[[FloatArray], EntityLikelihood]


def clustered(study: Study, entities: Entities) -> EntityFit:
    """The count at the greatest likelihood. The limits are its profile's, plus the entities' own chance.

    The limits are from a fit that also allows for what the data can hardly show: positives that are spread
    thinly over all entities, and a few entities that are full of false flags.
    """
    seen, z = observations(entities, study.design.from_target), z_value(study.confidence_level)
    model = partial(EntityLikelihood, seen)
    best = most_likely(model, first_guesses(study, entities))
    extras = product((EDGE, 0.1, 0.3, 0.9), (EDGE, 0.03), (0.3, 0.6))
    fuller = most_likely(model, np.array([[*best, *each] for each in extras]))
    patterns = entities.patterns
    chunks = np.array_split(patterns.rows, len(patterns.rows) // 10_000 + 1)
    chance = np.concatenate(
        [EntityLikelihood(replace(seen, rows=rows, of_any_length=0), best).chance for rows in chunks]
    )
    value = float(chance @ patterns.count)
    off = value - float(model(best).positives)  # The search may have had only a sample of the patterns.
    low, high = limit(model, fuller, -1, z), limit(model, fuller, 1, z)
    interval = entities.share(value, low + off, high + off)
    return EntityFit(Limits(interval), "clustered", ASSUMPTION, probability=chance[patterns.of_entity])


def clustered_share(study: Study, entities: Entities) -> float:
    """The value of `clustered` alone, which is much quicker than its interval."""
    model = partial(EntityLikelihood, observations(entities, study.design.from_target))
    return float(model(most_likely(model, first_guesses(study, entities))).positives / entities.universe)


def first_guesses(study: Study, entities: Entities) -> FloatArray:
    """The observed shares, kept away from 0 and 1, at a few kinds of clustering.

    Fewer flags in long entities may mean fewer positives or a lower shift, and the likelihood can have a peak for
    each. So the guesses span the slope g.
    """
    predictive = np.nanmean(predictive_draws(study, entities, 200, np.random.default_rng(0)), 0)
    onward = onward_shares(entities.count @ entities.rows.sum(1)[:, 1:] + 0.5)
    shares = np.clip([*predictive, *onward], 1e-6, 1 - 1e-6)
    kinds = product((0.01, 0.1, 0.4), (0.3, 0.9), [0.02], (0.3, 0.4, 0.5, 0.6, 0.7), [0.5])  # r, z, s, g, h
    return np.array([[*kind, *shares] for kind in kinds])


def most_likely(model: Model, guesses: FloatArray) -> FloatArray:
    """The parameters of greatest likelihood, searched from the best of `guesses`."""
    start = guesses[model(guesses).log_likelihood.argmax()]
    return _minimum(lambda x: -model(x).log_likelihood[..., None], start, _scale(model, start))


def limit(model: Model, best: FloatArray, side: int, z: float) -> float:
    """The fewest (`side` −1) or most (1) positive entities within z²/2 of the greatest likelihood, with noise."""
    # Where the likelihood is flat in r or z, a search would not find its way to their far ends.
    far = best.copy()
    far[CORRELATION if side > 0 else ZERO_PART] = EDGE if side > 0 else 1 - EDGE
    top, at_far = model(np.stack([best, far])).log_likelihood
    floor = top - z**2 / 2
    start = far if at_far > floor else best
    scale = _scale(model, start)
    unit = np.linalg.norm(_with_slopes(lambda x: model(x).positives, start, scale)[1]) + 1e-9

    def goals(x: FloatArray) -> FloatArray:
        at = model(x)
        return np.stack([-side * at.positives / unit, at.log_likelihood - floor], -1)

    reached = model(np.stack([best, start, _minimum(goals, start, scale)]))
    distance = (side * (reached.positives - reached.positives[0])).max()
    variance = (reached.chance * (1 - reached.chance) @ reached.seen.entities).max()
    return float(reached.positives[0] + side * np.sqrt(distance**2 + z**2 * variance))


def _scale(model: Model, x: FloatArray) -> FloatArray:
    """Roughly each parameter's standard error, were the others known."""
    rough = np.sqrt(x * (1 - x) + EDGE) / 100
    scores = _with_slopes(lambda x: model(x).log_chances, x, rough)[1] / rough[:, None]
    return 1 / np.sqrt(np.abs(scores**2 @ model(x).seen.weight) + 10)


def _minimum(goals: Callable[[FloatArray], FloatArray], start: FloatArray, scale: FloatArray) -> FloatArray:
    """Where the first of `goals` is least, while the second, if there is one, is not negative."""

    def point(steps: FloatArray) -> FloatArray:
        return np.clip(start + steps * scale, EDGE, 1 - EDGE)

    @cache
    def at(*steps: float) -> tuple[FloatArray, FloatArray]:
        return _with_slopes(goals, point(np.array(steps)), scale)

    def goal(i: int) -> dict[str, Callable[[FloatArray], FloatArray]]:
        return {"fun": lambda y: at(*y)[0][i], "jac": lambda y: at(*y)[1][:, i].copy()}

    origin = np.zeros_like(start)
    # Given as `bounds`, these make SciPy 1.13 warn whenever a step passes one by a rounding error.
    box = scipy.optimize.LinearConstraint(
        np.eye(len(start)), (EDGE - start) / scale, (1 - EDGE - start) / scale
    )
    further = [{"type": "ineq", **goal(1)}] if len(at(*origin)[0]) > 1 else []
    found = scipy.optimize.minimize(
        **goal(0),
        x0=origin,
        method="SLSQP",
        constraints=[box, *further],
        options={"ftol": 1e-3},
    )
    return point(found.x)


def _with_slopes(
    f: Callable[[FloatArray], FloatArray], x: FloatArray, scale: FloatArray
) -> tuple[FloatArray, FloatArray]:
    """`f(x)`, and its change for one `scale` of each parameter, by a small step toward the middle."""
    step = np.where(x < 0.5, 1e-4, -1e-4)
    values = f(np.vstack([x, x + np.diag(step * scale)]))
    return values[0], ((values[1:] - values[0]).T / step).T
