"""A probability for each class as the output.

The probabilities are first tilted toward the mix of classes that matters for the target, since the chances under
that mix tell the classes apart with least noise.
"""

from dataclasses import dataclass, replace

import numpy as np

from quantlab.arrays import FloatArray, ratio
from quantlab.counts import Tally
from quantlab.engine.carried.by_true_class import Sides, has_own_labels, sides_of
from quantlab.engine.carried.inversion import EVENED, Inversion
from quantlab.engine.carried.outputs import Outputs
from quantlab.engine.indexing import numbered
from quantlab.study import Study

_LEAST_CHANCE = 1e-6
_TILTS = 50


def has_probabilities(study: Study) -> bool:
    """Whether both sides have a probability for each class, and one set of labels to tilt them by."""
    both = study.validation.class_scores is not None and study.target.class_scores is not None
    return both and not has_own_labels(study)


def mean_chances(rows: Tally) -> FloatArray:
    """Each cell's mean probabilities, scaled to sum to 1."""
    assert rows.class_scores is not None
    chances = ratio(rows.class_scores, rows.class_scores.sum(1, keepdims=True), empty=0.0) + _LEAST_CHANCE
    return np.asarray(chances / chances.sum(1, keepdims=True))


def by_probabilities(study: Study) -> Sides:
    rows = study.validation.labelled, study.target
    labelled, target = sides_of(study, *map(mean_chances, rows))
    whole = replace(target, part=0 * target.part, parts=1)
    first = Inversion(labelled, whole, study.confidence_level).shares[0]
    first = (1 - EVENED) * first + EVENED / len(first)
    # A class matters by the noise that it adds: through its own labels, and through its rows in the target.
    noise = first**2 / labelled.kish_size + first / whole.kish_size
    mix = noise / noise.sum()
    tilt = np.ones_like(mix)
    for _ in range(_TILTS):
        tilt = mix / ((labelled.share * mix[labelled.part] / (labelled.values @ tilt)) @ labelled.values)
    values, scatters = zip(*_tilted((labelled.values, target.values), rows, tilt), strict=True)
    labelled, target = sides_of(study, *values)
    return replace(labelled, scatter=scatters[0]), replace(target, scatter=scatters[1])


@dataclass(frozen=True, kw_only=True)
class ProbabilityScatter:
    """How the probabilities differ within a cell, of which a tally keeps only the mean.

    The highest is known to a twentieth. The rest varies most if each row gives all of it to one class, and
    `extent` is the part of that variance which the cells show.
    """

    rest: FloatArray
    """Each cell's mean probabilities, with 0 for the highest."""
    slope: FloatArray
    """How far each probability moves its own output."""
    centre: FloatArray
    """The outputs around which the tilt was made linear."""
    extent: float

    def variance(self, weights: FloatArray) -> FloatArray:
        """Of a weighted sum of the outputs, in each cell."""
        moves = self.slope * (weights - (self.centre @ weights)[:, None])
        mean, square = (self.rest * moves).sum(1), (self.rest * moves**2).sum(1)
        return np.asarray(self.extent * np.maximum(self.rest.sum(1) * square - mean**2, 0))


def _tilted(
    chances: tuple[FloatArray, FloatArray], rows: tuple[Tally, Tally], tilt: FloatArray
) -> list[tuple[FloatArray, ProbabilityScatter]]:
    """The labelled rows' and the target's probabilities, multiplied by `tilt` and scaled to sum to 1.

    That is no linear function, and only means are known. So it is made linear within each step of confidence,
    around a point that both sides share: they then get the same function of a row, whatever the tilt.
    """
    step, (found, _) = numbered(
        *(np.concatenate([side.keys[key] for side in rows]) for key in ("level", "confidence"))
    )
    count = np.concatenate([side.count for side in rows])
    both = Outputs(values=np.vstack(chances), part=step, parts=len(found), weight=count, weight_square=count)
    steps = np.split(step, [len(rows[0].count)])
    rests = [
        own * (np.arange(len(tilt)) != side.level[:, None]) for own, side in zip(chances, rows, strict=True)
    ]
    extent = _extent(rests[0], both.means[steps[0]], rows[0].count, both.kish_size[steps[0]])
    tilted = []
    for own, anchor, rest in zip(chances, (both.means[each] for each in steps), rests, strict=True):
        slope = tilt / (anchor @ tilt)[:, None]
        centre, moved = anchor * slope, own * slope
        values = centre + moved - centre * moved.sum(1, keepdims=True)
        tilted.append((values, ProbabilityScatter(rest=rest, slope=slope, centre=centre, extent=extent)))
    return tilted


def _extent(rest: FloatArray, anchor: FloatArray, count: FloatArray, in_step: FloatArray) -> float:
    """From how far the labelled cells' means lie from their steps'. Real differences only make it larger."""
    anchor = anchor * (rest > 0)
    most = anchor.sum(1) ** 2 - (anchor**2).sum(1)
    expected = most @ (1 / np.maximum(count, 1) - 1 / np.maximum(in_step, 1))
    return float(np.clip(ratio(((rest - anchor) ** 2).sum(), max(expected, 0), empty=1.0), 0, 1))
