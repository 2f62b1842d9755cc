"""Simulated groups whose prevalences, and perhaps error rates, differ."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.special import expit, logit, ndtri

from quantlab.arrays import FloatArray


@dataclass(frozen=True, kw_only=True)
class Groups:
    """Groups in which the scores' logits are normal with unit variance in each class."""

    names: pd.Index
    prevalence: FloatArray
    centres: FloatArray
    """A row for each group: the mean logit of its negatives, and of its positives."""

    @classmethod
    def draw(
        cls,
        count: int,
        rng: np.random.Generator,
        *,
        prevalence: float = 0.3,
        spread: float = 1.0,
        tpr: float = 0.85,
        fpr: float = 0.12,
        variation: float = 0.0,
        prefix: str = "g",
    ) -> "Groups":
        """Logit prevalences have standard deviation `spread`, and each class's mean logit `variation`.

        Half of that variance moves both classes' scores together, and half moves each by itself.
        """
        shifts = rng.normal(size=(count, 1)) + rng.normal(size=(count, 2))
        return cls(
            names=pd.Index([f"{prefix}{i:0{len(str(count))}}" for i in range(count)]),
            prevalence=expit(rng.normal(logit(prevalence), spread, count)),
            centres=ndtri([fpr, tpr]) + variation * shifts / np.sqrt(2),
        )

    def rows(self, size: ArrayLike, rng: np.random.Generator) -> pd.DataFrame:
        """`size` rows from each group, with a `group`, a `label` and a `score`."""
        group = np.repeat(np.arange(len(self.names)), np.asarray(size, dtype=np.int64))
        label = (rng.random(len(group)) < self.prevalence[group]).astype(np.int64)
        score = expit(rng.normal(self.centres[group, label]))
        return pd.DataFrame({"group": self.names[group], "label": label, "score": score})
