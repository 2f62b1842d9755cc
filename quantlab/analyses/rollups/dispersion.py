"""Do the flags cluster within entities? A beta-binomial against a binomial, by likelihood ratio."""

from dataclasses import dataclass

import numpy as np
import scipy
from scipy.special import betaln, expit, ndtr

from quantlab import words
from quantlab.analyses.rollups.entities import Entities
from quantlab.analyses.rollups.expected_shares import raw_share
from quantlab.analyses.rollups.patterns import Patterns, logs

SIGNIFICANCE = 0.01


@dataclass(frozen=True)
class Dispersion:
    """How the flags are spread over entities. It needs no labels."""

    correlation: float
    """Between the verdicts on two rows of one entity."""
    p_value: float
    flagged: float
    """The share of entities with any flag."""
    scattered: float
    """What that share would be, were the same flags scattered over the rows at random."""

    @property
    def clustered(self) -> bool:
        return self.p_value < SIGNIFICANCE

    def __str__(self) -> str:
        shares = (
            f"{words.percent(self.flagged)} of entities have a flag, against {words.percent(self.scattered)} "
            "if the same flags fell at random."
        )
        if self.clustered:
            found = f"The flags look clustered (correlation {self.correlation:.2g} within an entity)"
            return f"{found}: {shares}" if self.flagged < self.scattered else f"{found}."
        return f"The flags show no clear clustering: {shares} Positives that go unflagged may still cluster."


def dispersion(entities: Entities) -> Dispersion:
    """Test the (N, K) counts."""
    pairs = Patterns.of(
        np.column_stack([entities.flagged, entities.total - entities.flagged]), entities.count
    )
    (flagged, unflagged), share = (
        pairs.rows.T,
        entities.count @ entities.flagged / (entities.count @ entities.total),
    )
    lengths = np.append(flagged + unflagged, 0)
    count = np.append(pairs.count, entities.universe - entities.count.sum())
    shares = (
        float(entities.count @ (entities.flagged > 0) / entities.universe),
        float(raw_share(1, 0, share, lengths, entities=count)),
    )
    if not 0 < share < 1 or lengths.max() < 2:
        return Dispersion(0.0, 1.0, *shares)

    def loss(log_odds: float) -> float:
        a, b = np.exp(-log_odds) * share, np.exp(-log_odds) * (1 - share)
        return float(pairs.count @ (betaln(a, b) - betaln(a + flagged, b + unflagged)))

    best = scipy.optimize.minimize_scalar(loss, bounds=(-12, 8), method="bounded", options={"xatol": 0.01})
    gain = max(-best.fun - pairs.count @ (logs(share) @ [flagged, unflagged]), 0)
    return Dispersion(float(expit(best.x)) if gain else 0.0, float(ndtr(-np.sqrt(2 * gain))), *shares)
