"""The correction for rows that cluster: `Mixture`, fitted to the (N, K) counts and the matrix together."""

from collections.abc import Callable
from functools import cache, partial

import numpy as np
from scipy.optimize import minimize

from quantlab.analyses.rollups.entities import Entities
from quantlab.analyses.rollups.mixture import Mixture
from quantlab.analyses.rollups.result import EntityFit, no_estimate
from quantlab.analyses.rollups.rows import row_diagnostics
from quantlab.arrays import FloatArray
from quantlab.counts import ConfusionMatrix, Counts
from quantlab.diagnostics import Diagnostic, found
from quantlab.diagnostics.rollups import RollupCode
from quantlab.engine.representative import effective_matrix
from quantlab.intervals import z_value
from quantlab.results.joint import Limits
from quantlab.study import Study

ASSUMPTION = (
    "Entities differ in how often their rows are positive, but the classifier errs at the same rates in all "
    "of them."
)
EDGE = 1e-9
Model = Callable[[FloatArray], Mixture]


def clustered(study: Study, entities: Entities, rng: np.random.Generator) -> EntityFit:
    """The count at the greatest likelihood. The interval is its profile, plus the entities' own chance."""
    matrix, doubts = effective_matrix(study), row_diagnostics(study, rng)
    separate = not study.design.from_target
    if not (matrix.tpr > matrix.fpr if separate else matrix.total):
        return no_estimate(entities, "clustered", ASSUMPTION, doubts)
    if matrix.tpr <= matrix.fpr:
        return no_estimate(
            entities, "clustered", ASSUMPTION, (*doubts, Diagnostic(RollupCode.FLAGS_TELL_NOTHING))
        )
    model, z = partial(Mixture, entities, matrix, separate), z_value(study.confidence_level)
    best = most_likely(model, first_guesses(matrix, study.counts.pooled, separate))
    fitted, patterns = model(best), entities.patterns
    value, noise = float(fitted.positives), z * np.sqrt(fitted.chance * (1 - fitted.chance) @ patterns.count)
    low, high = (value + side * np.hypot(extreme(model, best, side, z) - value, noise) for side in (-1, 1))
    doubts += found(entities.longest == 1, RollupCode.NOTHING_CLUSTERS)
    interval, probability = entities.share(value, low, high), fitted.chance[patterns.of_entity]
    return EntityFit(Limits(interval), "clustered", ASSUMPTION, doubts, probability=probability)


def clustered_share(study: Study, entities: Entities) -> float:
    """The value of `clustered` alone, which is much quicker than its interval."""
    matrix, separate = effective_matrix(study), not study.design.from_target
    if not matrix.tpr > matrix.fpr:
        return np.nan
    model = partial(Mixture, entities, matrix, separate)
    return float(
        model(most_likely(model, first_guesses(matrix, study.counts.pooled, separate))).positives
        / entities.universe
    )


def first_guesses(m: ConfusionMatrix, rows: Counts, separate: bool) -> FloatArray:
    """The observed rates, padded away from 0 and 1, at a few kinds of clustering."""
    q = (rows.flagged + 0.5) / (rows.total + 1)
    if separate:
        errors = (m.fp + 0.5) / (m.negatives + 1) / q, (m.fn + 0.5) / (m.positives + 1) / (1 - q)
    else:
        ppv, missed = (m.tp + 0.5) / (m.flagged + 1), (m.fn + 0.5) / (m.fn + m.tn + 1)
        p = q * ppv + (1 - q) * missed
        errors = (1 - ppv) / (1 - p), missed / p
    inside = np.minimum(errors, [0.9, 0.999])
    return np.array([[q, *inside, r, z] for r in (0.001, 0.01, 0.1, 0.4) for z in (0.2, 0.8)])


def most_likely(model: Model, guesses: FloatArray) -> FloatArray:
    """The parameters of greatest likelihood, searched from the best of `guesses`."""
    start = guesses[model(guesses).log_likelihood.argmax()]
    return _minimum(lambda x: -model(x).log_likelihood[..., None], start, _scale(model, start))


def extreme(model: Model, best: FloatArray, side: int, z: float) -> float:
    """The fewest (`side` −1) or most (1) positive entities within z²/2 of the greatest likelihood."""
    # With no sign of any positive the likelihood is flat in r, and a search would not find its way to 0.
    unclustered = np.where(np.arange(5) == 3, EDGE, best)
    top, without = model(np.stack([best, unclustered])).log_likelihood
    floor = top - z**2 / 2
    start = unclustered if side > 0 and without > floor else best
    scale = _scale(model, start)
    unit = np.linalg.norm(_with_slopes(lambda x: model(x).positives, start, scale)[1]) + 1e-9

    def goals(x: FloatArray) -> FloatArray:
        at = model(x)
        return np.stack([-side * at.positives / unit, at.log_likelihood - floor], -1)

    reached = model(np.stack([_minimum(goals, start, scale), start, best])).positives
    return float(reached.max() if side > 0 else reached.min())


def _scale(model: Model, x: FloatArray) -> FloatArray:
    """Roughly each parameter's standard error, were the others known."""
    rough = np.sqrt(x * (1 - x) + EDGE) / 100
    scores = _with_slopes(lambda x: model(x).observations[0], x, rough)[1] / rough[:, None]
    return 1 / np.sqrt(scores**2 @ model(x).observations[1] + 10)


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
    found = minimize(
        **goal(0),
        x0=origin,
        method="SLSQP",
        bounds=np.stack([EDGE - start, 1 - EDGE - start], -1) / scale[:, None],
        constraints=[{"type": "ineq", **goal(1)}] if len(at(*origin)[0]) > 1 else [],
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
