"""What if the error rates in the target are not those of the labelled rows?"""

from dataclasses import dataclass, replace

import numpy as np

from quantlab import theory, words
from quantlab.arrays import FloatArray, generator
from quantlab.engine.carried import inverted
from quantlab.engine.carried.by_true_class import by_verdicts
from quantlab.engine.carried.rates import rates_and_sizes
from quantlab.intervals import Interval, share_interval
from quantlab.methods.registry import fit_study
from quantlab.study import Study

REAL_DRIFTS = {"weeks": 0.1, "years": 0.2, "decades": 0.3, "chatbots": 0.6, "search queries": 1.2}
"""How far real classifiers' error rates stray between the parts of a data set: `python -m benchmarks.drift spread`."""


@dataclass(frozen=True)
class Carried:
    """All that a share under `"separate"` rests on, at one threshold."""

    tpr: Interval
    fpr: Interval
    flagged: float

    @classmethod
    def of(cls, study: Study) -> "Carried":
        judged = study.with_output
        inversion = inverted(judged, by_verdicts(judged))
        rates, sizes = rates_and_sizes(inversion)
        found = share_interval(rates * sizes, sizes, study.confidence_level)
        return cls(found.at(0), found.at(1), float(inversion.target.means[0, 1]))

    def share(self, flagged: float | None = None) -> float:
        """The true share behind the target's count, or another, if the measured rates hold."""
        flagged = self.flagged if flagged is None else flagged
        return float(theory.corrected_share(self.tpr.value, self.fpr.value, flagged))

    def tipping_sentence(self, share: float, named: str) -> str:
        """How far off one rate would have to be, were the other right, for the true share to cross `share`."""
        above = self.share() > share
        fpr = theory.fpr_for_share(self.tpr.value, self.flagged, share)
        tpr = theory.tpr_for_share(self.fpr.value, self.flagged, share)
        side = "above" if above else "below"
        ways = [
            f"the {name} positive rate is really {side} **{words.percent(float(rate))}** "
            f"(you measured {words.percent(float(measured.value))})"
            for name, rate, measured in (("false", fpr, self.fpr), ("true", tpr, self.tpr))
            if 0 < rate < 1
        ]
        if not ways:
            return f"The share stays **{side} {named}** however far off either error rate is, if the other is right."
        return f"The share stays **{side} {named}** unless {', or '.join(ways)}."


def by_drift(study: Study, drifts: FloatArray) -> Interval:
    """The share, or that of the first of two targets less the other's, with its limits at each drift."""
    joints = (
        fit_study("auto", replace(study, drift=drift), generator(None)).joint for drift in drifts.tolist()
    )
    found = [(joint.difference(0, 1) if study.by_group else joint.limits).interval for joint in joints]
    return Interval(*np.reshape(found, (-1, 3)).T)
