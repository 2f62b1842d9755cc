"""The differences between many pairs of values, without a row of influences for each pair."""

from dataclasses import dataclass, fields, replace
from math import comb
from typing import Any

import numpy as np
from scipy import sparse

from quantlab.arrays import FloatArray, Numbers
from quantlab.results.influences import Influences
from quantlab.results.joint import Joint, Limits, Widened

_CELLS_AT_A_TIME = 2**20
_MATRICES = ("linearised", "adjusted", "unit_weights")


def for_many_pairs(joint: Joint) -> Joint:
    """The same fit, with a `difference` that takes thousands of pairs at once."""
    if isinstance(joint, Widened):
        return replace(joint, inner=for_many_pairs(joint.inner))
    return _ManyPairs(**_fields(joint)) if isinstance(joint, Influences) else joint


def _fields(fit: Influences) -> dict[str, Any]:
    return {each.name: getattr(fit, each.name) for each in fields(Influences)}


class _ManyPairs(Influences):
    def difference(self, first: Numbers, second: Numbers) -> Limits:
        if np.size(first) <= len(self.values):
            return super().difference(first, second)
        empty: dict[str, Any] = dict.fromkeys(_MATRICES, sparse.csr_array(self.adjusted.shape))
        pairs = _fields(replace(self, **empty).contrasts(first, second))
        matrices = {name: getattr(self, name) for name in _MATRICES}
        return _PairedInfluences(**pairs | matrices, first=first, second=second).limits


@dataclass(frozen=True, kw_only=True)
class _PairedInfluences(Influences):
    """Differences whose matrices still have a row for each of the values, and not for each pair."""

    first: Numbers
    second: Numbers

    def power_sums(self, matrix: sparse.csr_array, power: int) -> FloatArray:
        """Σ (zᵢ − zⱼ)ᵖᵒʷᵉʳ, by the binomial theorem, so that 50 systems cost 50 rows and not 1,225."""
        sign, size = 1 if matrix is self.unit_weights else -1, matrix.shape[0]
        columns, sums = matrix.tocsc(), []
        for stratum in range(len(self.units.sizes)):
            units, terms = np.flatnonzero(self.units.stratum == stratum), np.zeros((power + 1, size, size))
            for part in np.array_split(units, len(units) * size // _CELLS_AT_A_TIME + 1):
                block = columns[:, part].toarray()
                powers = [np.ones_like(block)]
                while len(powers) <= power:
                    powers.append(powers[-1] * block)
                for r in range(power + 1):
                    terms[r] += (
                        comb(power, r) * sign**r * (powers[power - r] * self.units.copies[part]) @ powers[r].T
                    )
            # Two rows that are the same leave only rounding.
            total = terms.sum(0)
            sums.append(np.where(abs(total) > 1e-13 * abs(terms).sum(0), total, 0.0)[self.first, self.second])
        return np.column_stack(sums)
