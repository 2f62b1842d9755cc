"""The likelihood where each entity has its own share of positives, and its own shift of the classifier.

The share θ is from a zero-inflated beta, above an even floor. The shift is normal, and moves the probits of α
and β together, so that false positives can cluster. Both may go with the entity's length. Each
parameter runs over [0, 1]:

    r           the correlation between the truths of two rows of one entity
    z           the part of r that comes from entities with no positives at all
    s           the shift's variance, as a part of `MAX_SHIFT`²
    g           the slope of θ's log odds on the log of the entity's length, from −`MAX_SLOPE` to `MAX_SLOPE`
    h           the same for the shift, from −1 to 1
    predictive  for each level, the share of its rows that are positive
    onward      for each level but the last, the share of the rows at it or above that are above it

The fit for the limits has three more, which are 0 where they are left out:

    f           the part of the positives that is spread evenly over all entities
    b           the share of entities that have only those positives, and text that misleads the classifier
    d           how far that text raises the probit of β, as a part of `MAX_RAISE`
"""

from dataclasses import dataclass
from functools import cache, cached_property
from typing import NamedTuple

import numpy as np
from scipy.special import ndtr, ndtri, roots_hermitenorm

from quantlab.analyses.rollups.entities import Entities, without_labels
from quantlab.analyses.rollups.expected_shares import entity_rates
from quantlab.analyses.rollups.patterns import Patterns, chance_of_enough
from quantlab.arrays import FloatArray, IntArray
from quantlab.counts import UNLABELLED

CORRELATION, ZERO_PART = 0, 1
"""The places of r and z among the parameters."""
MAX_SHIFT = 1.0
"""At this standard deviation, half the variance of a class's probit scores lies between entities."""
MAX_RAISE = 3.0
"""This takes a β of 1% to 75%."""
MAX_SLOPE = 2.0
"""At −1, an entity has about as many positives whatever its length."""
MAX_EVIDENCE = 1000
"""The target counts as at most so many flagged entities. More would test the model's shape, which is a guess."""
MAX_PATTERNS = 1000
"""Of each side, in the search."""


class Lengths(NamedTuple):
    """The lengths of entities, as multiples of the typical one, and the places of the patterns that have each."""

    relative: FloatArray
    patterns: list[IntArray]


@dataclass(frozen=True)
class Observations:
    """Patterns of rows. The log likelihood is the sum of `weight` times each one's log chance."""

    rows: FloatArray
    weight: FloatArray
    entities: FloatArray
    """The number of the target's entities with each pattern."""
    at_least: int
    longest: float
    typical_length: float
    """The geometric mean, over the target's rows, of their entity's length."""
    of_any_length: int = 0
    """How many of the last patterns are labels that do not show how long their entity is."""

    @cached_property
    def by_length(self) -> Lengths:
        """The other patterns, by their length in steps of √2."""
        length = np.maximum(self.rows[: len(self.rows) - self.of_any_length].sum((1, 2)), 1)
        steps, step = np.unique(np.round(2 * np.log2(length)), return_inverse=True)
        return Lengths(
            2 ** (steps / 2) / self.typical_length, [np.flatnonzero(step == at) for at in range(len(steps))]
        )

    @cached_property
    def places(self) -> IntArray:
        """Where each pattern stands when they are listed by length, with those of any length last."""
        of_any_length = np.arange(len(self.rows) - self.of_any_length, len(self.rows))
        return np.concatenate([*self.by_length.patterns, of_any_length]).argsort()

    @cached_property
    def row_shares(self) -> FloatArray:
        """The share of the target's rows at each length."""
        rows = np.array([self.entities[at] @ self.rows[at].sum((1, 2)) for at in self.by_length.patterns])
        return np.asarray(rows / rows.sum())


def observations(entities: Entities, from_target: bool) -> Observations:
    """The target's outputs, and the labels given their outputs or, from other data, the reverse.

    So it does not matter how many rows of each level, or of each class, were drawn. A conditional chance is a
    ratio, which is one pattern with a positive weight and one with a negative weight.
    """
    labelled = entities.labelled[entities.labelled[:, :2].any((1, 2))]
    if not (from_target and entities.grouped):
        labelled[:, UNLABELLED] = 0
    drawn = np.ones(len(labelled))
    if not entities.grouped:
        labelled, drawn = np.eye(labelled.size).reshape(-1, *labelled.shape[1:]), labelled.ravel()
    labelled, drawn, step = Patterns.of(labelled, drawn).thinned(MAX_PATTERNS)
    outputs_hidden = np.zeros_like(labelled)
    outputs_hidden[..., 0] = labelled.sum(-1)
    given = without_labels(labelled) if from_target else outputs_hidden
    target, count, _ = entities.patterns.thinned(MAX_PATTERNS)
    evidence = MAX_EVIDENCE / max(float(entities.count @ (entities.flagged > 0)), MAX_EVIDENCE)
    of_target = _merged([target, without_labels(target)], [0 * count, evidence * count], count)
    of_labels = _merged([labelled, given], [drawn / step, -drawn / step], np.zeros(0))
    rows, weight, count = map(np.concatenate, zip(of_target, of_labels, strict=True))
    typical = np.exp(
        np.average(np.log(np.maximum(entities.total, 1)), weights=entities.count * entities.total)
    )
    of_any_length = 0 if from_target and entities.grouped else len(of_labels[0])
    return Observations(
        rows, weight, count, entities.at_least, rows.sum((1, 2)).max(), typical, of_any_length
    )


def _merged(rows: list[FloatArray], weights: list[FloatArray], entities: FloatArray) -> list[FloatArray]:
    """The distinct patterns, their weights, and their entities, which are those of the first `rows`."""
    every = np.concatenate(rows)
    merged = Patterns.of(every, np.pad(entities, (0, len(every) - len(entities))))
    return [
        merged.rows,
        np.bincount(merged.of_entity, np.concatenate(weights)).astype(np.float64),
        merged.count,
    ]


class EntityLikelihood:
    """The model at the parameters along the last axis of `x`, with nodes that stand in for θ and the shift."""

    def __init__(self, seen: Observations, x: FloatArray) -> None:
        self.seen = seen
        levels = seen.rows.shape[-1] - 1
        r, z, s, g, h, predictive, onward, rest = np.split(x, [1, 2, 3, 4, 5, 5 + levels, 4 + 2 * levels], -1)
        f, b, d = np.split(rest, 3, -1) if rest.size else [0 * r] * 3
        joint = np.stack([1 - predictive, predictive], -2) * _level_shares(onward)[..., None, :]
        p = joint[..., 1, :].sum(-1, keepdims=True)
        rates, normal, weights = _nodes((1 - f) * p / (1 - f * p), r, z, seen.longest)
        spread = MAX_SHIFT * np.sqrt(s)
        rates = f * p + (1 - f * p) * np.concatenate([rates, 0 * b], -1)
        weights = np.concatenate([(1 - b) * weights, b], -1)
        length = seen.by_length.relative.reshape(-1, *[1] * x.ndim)  # A new first axis.
        odds_ratio = length ** (MAX_SLOPE * (2 * g - 1))
        rates = rates * odds_ratio / (1 - rates + rates * odds_ratio)
        shifts = np.concatenate([spread * normal, MAX_RAISE * d], -1) + (2 * h - 1) * np.log(length)
        given_class = _shifted(joint, spread, shifts)
        no_level = np.ones_like(given_class[..., :1])
        at_nodes = np.stack([1 - rates, rates], -1)[..., None] * np.concatenate([no_level, given_class], -1)
        self._mixtures = [
            _Mixture(seen.rows[patterns], each, weights)
            for each, patterns in zip(at_nodes, seen.by_length.patterns, strict=True)
        ]
        if seen.of_any_length:
            # A row drawn at random is from each length as often as the target's rows are.
            mixed = np.concatenate([share * weights for share in seen.row_shares], -1)
            self._mixtures.append(
                _Mixture(seen.rows[-seen.of_any_length :], np.concatenate(at_nodes, -3), mixed)
            )

    def _in_order(self, parts: list[FloatArray]) -> FloatArray:
        return np.concatenate(parts, -1)[..., self.seen.places]

    @property
    def log_chances(self) -> FloatArray:
        return self._in_order([each.posterior[1] for each in self._mixtures])

    @property
    def log_likelihood(self) -> FloatArray:
        return self.log_chances @ self.seen.weight

    @cached_property
    def chance(self) -> FloatArray:
        """Each pattern's chance of being positive."""
        return self._in_order([each.chance(self.seen.at_least) for each in self._mixtures])

    @property
    def positives(self) -> FloatArray:
        """The expected number of positive entities."""
        return self.chance @ self.seen.entities


@dataclass(frozen=True)
class _Mixture:
    """Patterns whose entities are drawn from the same nodes."""

    rows: FloatArray
    joint: FloatArray
    """A row's chance of each label and level, at each node."""
    weights: FloatArray

    @cached_property
    def posterior(self) -> tuple[FloatArray, FloatArray]:
        """The chance of each node given each pattern, and each pattern's log chance."""
        rows, (negative, positive) = self.rows, np.moveaxis(self.joint, -2, 0)
        factors = np.concatenate([negative, positive, negative + positive, self.weights[..., None]], -1)
        powers = np.column_stack([rows[:, 0], rows[:, 1], rows[:, UNLABELLED], np.ones(len(rows))])
        terms = np.log(np.maximum(factors, 1e-100)) @ powers.T
        scale = terms.max(-2, keepdims=True)
        terms -= scale
        total = np.exp(np.maximum(terms, -200, out=terms), out=terms).sum(-2, keepdims=True)
        terms /= total
        return terms, (scale + np.log(total))[..., 0, :]

    def chance(self, at_least: int) -> FloatArray:
        """The independent formula, averaged over each pattern's nodes."""
        predictive = self.joint[..., 1, 1:] / np.maximum(self.joint[..., 1:].sum(-2), 1e-300)
        chance = chance_of_enough(self.rows, predictive, at_least)
        return np.minimum(np.einsum("...np,...np->...p", self.posterior[0], chance), 1)


def onward_shares(rows: FloatArray) -> FloatArray:
    """From the rows at each level: of those at a level or above, the share that are above it."""
    at_or_above = np.cumsum(rows[..., ::-1], -1)[..., ::-1]
    return np.asarray(at_or_above[..., 1:] / at_or_above[..., :-1])


def _level_shares(onward: FloatArray) -> FloatArray:
    one = np.ones((*onward.shape[:-1], 1))
    return np.asarray(np.concatenate([one, onward], -1).cumprod(-1) * np.concatenate([1 - onward, one], -1))


def _shifted(joint: FloatArray, spread: FloatArray, shifts: FloatArray) -> FloatArray:
    """Each level's chance in each class at each of `shifts`. With two levels, α and β stay the means."""
    spread = spread[..., None, None]
    probits = ndtri(onward_shares(joint))[..., None, :, :] * np.sqrt(1 + spread**2)
    return _level_shares(ndtr(probits + shifts[..., None, None]))


def _nodes(p: FloatArray, r: FloatArray, z: FloatArray, longest: float) -> tuple[FloatArray, ...]:
    """θ, the shift in standard deviations, and their weight, at the share of rows `p`.

    Where θ is least the shift alone must explain how an entity's flags differ from the others', so it has more nodes.
    """
    mean, correlation = p + z * r * (1 - p), r * (1 - z) / (1 - z * r)
    rates, weights = entity_rates(mean[..., 0], correlation[..., 0], longest / 4 + 4)
    (fine, fine_weights), (coarse, coarse_weights) = _normal(min(int(np.sqrt(longest)) + 6, 100)), _normal(3)
    with_positives = (weights * p / mean)[..., None] * coarse_weights
    return (
        np.concatenate([p * 0 * fine, np.repeat(rates, 3, -1)], -1),
        np.concatenate([fine, np.tile(coarse, rates.shape[-1])]),
        np.concatenate([(1 - p / mean) * fine_weights, with_positives.reshape(*p.shape[:-1], -1)], -1),
    )


@cache
def _normal(size: int) -> tuple[FloatArray, FloatArray]:
    """Nodes and weights for the standard normal: Gauss and Hermite's if few, and otherwise evenly spaced."""
    nodes = np.linspace(-4, 4, size)
    nodes, weights = roots_hermitenorm(size) if size < 12 else (nodes, np.exp(-(nodes**2) / 2))
    return nodes, weights / weights.sum()
