"""The labels that the target's rows are expected to get, and the tallies that labelling them would give."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from quantlab.arrays import FloatArray, Numbers, generator, ratio
from quantlab.counts import UNLABELLED, UNSURE, Tally


def by_level(rows: Tally, by_group: bool = False) -> Tally:
    """The rows without their labels, in one cell for each score level, or for each level of each group."""
    fields: dict[str, Any] = {"group": rows.group, "groups": rows.groups} if by_group else {}
    if rows.weight is not None:
        fields |= {"weight": rows.mass, "weight_square": rows.mass_square, "row_weight": 0 * rows.count}
    if rows.bounds is not None:
        fields |= {"bounds": rows.bounds, "rating": 0 * rows.count}
    return Tally.of_cells(
        level=rows.level,
        count=rows.count,
        score_sum=rows.score_sum,
        cuts=rows.cuts,
        classes=rows.classes,
        **fields,
    )


@dataclass(frozen=True)
class Expected:
    """For each score level of the target, the chance of each label that a row there may get."""

    cells: Tally
    """The target `by_level`."""
    chances: FloatArray
    """A row for each cell, and a column for no and yes, for each class, or for each of `ratings`."""
    ratings: FloatArray | None = None
    warnings: tuple[str, ...] = ()
    """What had to be assumed."""

    @property
    def prevalence(self) -> float:
        """The share of positives. NaN for classes and ratings."""
        is_share = self.cells.outcome == "share"
        return float(np.average(self.chances[:, 1], weights=self.cells.mass)) if is_share else np.nan

    def means(self, rows: Tally) -> FloatArray:
        """The mean label in each cell of `rows`, scaled to run from 0 to 1. Each class has a row of its own."""
        at = np.searchsorted(self.cells.level, rows.level)
        if self.ratings is not None and rows.bounds is not None:
            return np.interp((self.chances * self.ratings).sum(-1), rows.bounds, (0, 1))[None, at]
        return self.chances[at].T if rows.outcome == "classes" else self.chances[None, at, 1]

    def sample(self, rows: Tally, drawn: Numbers, unsure: float = 0.0, **design: Any) -> Tally:
        """`rows`, with the labels to expect if each has the chance `drawn`, and a part of them is `unsure`.

        `drawn` has a row for each cell, and may have a column for each label. `design` is the tally's
        `stratum` and `strata`, or its `probability`, for each cell.
        """
        parts = self.chances[np.searchsorted(self.cells.level, rows.level)] * drawn
        seen = parts.sum(-1)
        unseen = np.where(seen < 1 - 1e-9, 1 - seen, 0)
        return self._split(rows, np.column_stack([parts * (1 - unsure), seen * unsure, unseen]), design)

    def simulated(self, rows: Tally) -> Tally:
        """`rows` in their clusters, each with a label drawn by chance. Expected counts would hide that noise."""
        count = np.ceil(rows.count).astype(np.int64)
        chances = self.chances[np.searchsorted(self.cells.level, rows.level)]
        if rows.outcome == "share":
            chance = _by_cluster(chances[:, 1], rows)
            chances = np.column_stack([1 - chance, chance])
        labels = generator(None).multinomial(count, chances)
        parts = np.pad(labels / count[:, None], ((0, 0), (0, 2)))
        return self._split(rows, parts, {"cluster": rows.cluster, "clusters": rows.clusters})

    def _split(self, rows: Tally, parts: FloatArray, design: dict[str, Any]) -> Tally:
        """Each cell split into `parts`: one for each label, then the unsure rows and the unlabelled ones.

        A weighted cell stands as Kish's number of rows of equal weight, which have its Σw and Σw².
        """
        cell, column = np.nonzero(parts * rows.mass[:, None])
        part, size = parts[cell, column], self.chances.shape[1]
        weight = rows.mass_square[cell] / rows.mass[cell]
        count = part * rows.mass[cell] / weight
        labels = np.arange(size) if self.ratings is None else np.zeros(size, dtype=np.int64)
        label = np.append(labels, [UNSURE, UNLABELLED])[column]
        fields = {name: each[cell] if isinstance(each, np.ndarray) else each for name, each in design.items()}
        if rows.weight is not None:
            fields |= {"weight": count * weight, "weight_square": count * weight**2}
            fields["row_weight"] = weight * (label != UNLABELLED)
        if "probability" in fields:
            fields["exposure"] = count * weight**2 / fields["probability"]
            fields["probability"] *= label != UNLABELLED
        if self.ratings is not None:
            at = np.searchsorted(self.cells.level, rows.level[cell])
            fields["rating"] = np.pad(self.ratings, ((0, 0), (0, 2)))[at, column]
        return Tally.of_cells(
            level=rows.level[cell],
            label=label,
            group=rows.group[cell],
            count=count,
            score_sum=count * rows.score[cell],
            **{name: getattr(rows, name) for name in ("groups", "cuts", "classes", "bounds")},
            **fields,
        )


def _by_cluster(chance: FloatArray, rows: Tally) -> FloatArray:
    """Each cell's chance, moved so that the clusters' true shares differ as far as their outputs imply.

    With the same error rates everywhere, a cluster's mean chance shows only the part R² of its true share's
    distance from the overall one, where R² is the part of a label's variance that the output explains.
    """
    assert rows.cluster is not None
    size, share = np.bincount(rows.cluster, rows.count), np.average(chance, weights=rows.count)
    mean = np.bincount(rows.cluster, rows.count * chance) / size
    explained = np.average((chance - share) ** 2, weights=rows.count)
    noise = explained / size
    between = np.average((mean - share) ** 2 - noise, weights=size)
    if not between > 2 * explained * np.sqrt(2 * len(size)) / size.sum() > 0:  # Two standard errors.
        return chance
    r_square = explained / (share * (1 - share))
    stretch = np.sqrt((between / r_square**2 + noise) / (between + noise))
    wanted = np.clip(share + stretch * (mean - share), 0, 1)
    lower, higher = ratio(wanted, mean, empty=1.0), ratio(1 - wanted, 1 - mean, empty=1.0)
    at = rows.cluster
    return np.where((wanted < mean)[at], chance * lower[at], 1 - (1 - chance) * higher[at])
