"""What the rollup objective must know of the entities: their lengths, and how alike their rows are."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from quantlab.analyses.thresholds.curves import Curve
from quantlab.arrays import FloatArray, ratio
from quantlab.counts import Counts, Tally
from quantlab.errors import InputError
from quantlab.study import Target
from quantlab.theory import corrected_share

MAX_CORRELATION = 0.95


@dataclass(frozen=True)
class EntityLengths:
    """How many entities have each length, and the correlation between the labels of two rows of one."""

    lengths: FloatArray
    count: FloatArray
    correlation: float
    measured: bool = True
    """False where the data cannot show the correlation, and it is taken as 0."""

    @property
    def options(self) -> dict[str, Any]:
        return {"lengths": self.lengths, "entities": self.count, "correlation": self.correlation}

    def coarse(self, classes: int) -> "EntityLengths":
        """Similar lengths merged, which bounds the work."""
        if len(self.lengths) <= classes:
            return self
        size = np.log1p(self.lengths)
        _, which = np.unique(np.ceil(size / size.max() * (classes - 1)), return_inverse=True)
        count = np.bincount(which, self.count).astype(np.float64)
        return replace(
            self, lengths=np.round(np.bincount(which, self.count * self.lengths) / count), count=count
        )


def entities_of(validation: object, target: Target | None, curve: Curve) -> EntityLengths:
    """The target's entities. The correlation comes from labelled rows that share an entity, else from flags."""
    best = int(np.argmax(curve.tpr - curve.fpr))
    if isinstance(target, Tally) and target.groups is not None:
        counts = target.counts(0.5 if curve.origin else curve.position[best], by="group")
    elif isinstance(target, Counts) and np.ndim(target.total):
        counts = target
    else:
        raise InputError(
            "The rollup objective needs a target with entities: rows with a group, or N and K for each."
        )
    lengths, which = np.unique(counts.total, return_inverse=True)
    count = np.bincount(which, counts.entities)
    correlation = None
    if isinstance(validation, Tally) and validation.groups is not None:
        rows = validation.labelled
        positives, sizes = rows.add_up(rows.count * rows.label, "group"), rows.add_up(rows.count, "group")
        if (sizes > 1).any():
            correlation = _correlation(_covariance(positives, sizes), positives.sum() / sizes.sum())
    if correlation is None and curve.origin is not None:
        correlation = _from_flags(counts, curve.origin.tpr, curve.origin.fpr)
    elif correlation is None and isinstance(target, Tally) and target.has_scores:
        correlation = _from_flags(counts, curve.tpr[best], curve.fpr[best])
    return EntityLengths(lengths, count.astype(np.float64), correlation or 0.0, correlation is not None)


def _covariance(hits: FloatArray, sizes: FloatArray, each: FloatArray | float = 1) -> float:
    """Between two rows of one entity; zero unless it is two standard errors above that."""
    share = (each * hits).sum() / (each * sizes).sum()
    products = (hits - share * sizes) ** 2 - (hits * (1 - share) ** 2 + (sizes - hits) * share**2)
    # Dividing by the length keeps a few long entities from deciding alone.
    products, pairs = each * ratio(products, sizes, empty=0.0), (each * np.maximum(sizes - 1, 0)).sum()
    error = share * (1 - share) * np.sqrt(2 * (each * ratio(sizes - 1, sizes, empty=0.0)).sum())
    return float(products.sum() / pairs) if products.sum() > 2 * error else 0.0


def _correlation(covariance: float, prevalence: float) -> float:
    return min(float(ratio(covariance, prevalence * (1 - prevalence), empty=0.0)), MAX_CORRELATION)


def _from_flags(counts: Counts, tpr: float, fpr: float) -> float:
    """Independent errors scale the labels' covariance by (α − β)²."""
    if tpr <= fpr:
        return 0.0
    prevalence = float(corrected_share(tpr, fpr, counts.pooled.share))
    return _correlation(
        _covariance(counts.flagged, counts.total, counts.entities) / (tpr - fpr) ** 2, prevalence
    )
