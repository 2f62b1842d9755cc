"""Simulated groups to compare methods on."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from quantlab.simulation.classifier import Classifier

FOLDS = 5


@dataclass(frozen=True, kw_only=True)
class EqualGroups:
    """Groups of equal size, and labelled rows drawn at random from the same groups."""

    tpr: float = 0.8
    fpr: float = 0.15
    prevalence: float = 0.3
    labels: int = 1000
    groups: int = 100
    rows: int = 100
    correlation: float = 0.0
    """Between the labels of two rows of a group. At 0, every group has the same prevalence."""
    drift: float = 0.0
    """The spread of a shift in each group's scores, in standard deviations. At 0, α and β never vary."""

    def draw(self, rng: np.random.Generator) -> pd.DataFrame:
        """Rows with a `group`, `split`, `fold`, `label` and `score`."""
        p = np.full(self.groups, self.prevalence)
        if self.correlation:
            size = 1 / self.correlation - 1
            p = rng.beta(p * size, (1 - p) * size)
        shift = rng.normal(0, self.drift, self.groups)
        counted = np.repeat(np.arange(self.groups), self.rows)
        group = np.concatenate([rng.integers(self.groups, size=self.labels), counted])
        label, row = rng.random(len(group)) < p[group], np.arange(len(group))
        return pd.DataFrame(
            {
                "group": np.array([f"g{i + 1:03}" for i in range(self.groups)])[group],
                "split": np.where(row < self.labels, "validation", "target"),
                "fold": np.where(row < self.labels, row % FOLDS, 0),
                "label": label.astype(np.int64),
                "score": Classifier(self.tpr, self.fpr).scores(label, rng, shift[group]).round(4),
            }
        )
