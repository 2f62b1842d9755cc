"""A tally: rows that agree on every key share a cell, which keeps only their sums."""

import hashlib
from collections import Counter
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, fields, replace
from functools import cached_property
from itertools import pairwise
from typing import Any, Literal, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from quantlab import words
from quantlab.arrays import FloatArray, IntArray, checked, ratio
from quantlab.counts.cells import added, sorted_cells
from quantlab.counts.matrix import ConfusionMatrix, Counts
from quantlab.counts.names import positions, united
from quantlab.errors import InputError

UNLABELLED = -1
UNSURE = -2
"""The label of a row that was drawn for labelling, and then skipped or marked "unsure"."""
NO_OUTPUT = -1
"""The level of a rated row on which the judge gave no output."""
By = Literal["group", "fold"] | None
Outcome = Literal["share", "classes", "rating"]

NAMED_KEYS = {"group": "groups", "fold": "folds", "cluster": "clusters", "stratum": "strata"}
"""Keys that are positions in a list of names, and the field that holds each list."""
OWN_KEYS = ("rating", "row_weight", "probability")
"""Keys that only labelled rows have. They are 0 in other cells."""
KEYS = ("group", "fold", "cluster", "stratum", "level", "confidence", "label", *OWN_KEYS)
"""Cells are sorted by these, in this order."""
SUMS = (
    "count",
    "score_sum",
    "class_scores",
    "weight",
    "weight_square",
    "exposure",
    "rater_pairs",
    "rater_gaps",
)
_OF_LABELS = ("rater_pairs", "rater_gaps")
_ROLES = {
    "cuts": "scores",
    "groups": "groups",
    "clusters": "clusters",
    "strata": "strata",
    "weight": "weights",
    "probability": "chances of being drawn",
    "class_scores": "a probability for each class",
}


class Among(NamedTuple):
    """For one class counted against the rest: the same rows with all their classes, and that class's name.

    `rows` is None where they could not be kept. Results then warn wherever pooling the rest misleads.
    """

    rows: "Tally | None"
    name: str


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Tally:
    """Rows, counted once. Make one with `tally` or `read_predictions`.

    Tallies of parts add up with `+`, and the methods `matrix` and `counts` count at any threshold.

    Attributes
    ----------
    thresholds
        The thresholds that part these rows in different ways.
    notes
        What a reader made of the file, in sentences.
    left_out
        How many rows were not counted, by reason.

    Examples
    --------
    >>> from quantlab import tally
    >>> rows = tally(score=[0.9, 0.6, 0.2], label=[1, 0, None])
    >>> (rows + rows).counts(0.5)
    Counts(flagged=4, total=6)

    Notes
    -----
    The other fields are internal. The arrays hold one entry for each cell that has rows, and are None for a
    role that was not given. The keys are:

    - `level`: how many of `cuts` lie below the cell's scores, so the cell is flagged at `cuts[i]` when
      `level > i`. Bare verdicts have no `cuts`, and level 1 for flagged or 0 for not. With `classes` it is
      the predicted class, and with `bounds` it may be `NO_OUTPUT`.
    - `confidence`: with a probability for each class, the twentieth of [0, 1] that holds the highest.
    - `label`: 1, 0 or `UNLABELLED`; with `classes`, the true class; with `bounds`, 0 for any rated row.
    - `group`, `fold`, `cluster`, `stratum`: positions in `groups`, `folds`, `clusters` and `strata`. The
      first two are 0 where there are no names. A row with no fold has −1.
    - `rating`, `row_weight`, `probability`: a labelled row's own rating, weight and chance of being drawn.

    The sums are:

    - `count`, `score_sum`, `class_scores`: the rows, their scores (or verdicts), and a column for each
      class's probabilities. None of these is weighted.
    - `weight`, `weight_square`, `exposure`: Σw, Σw² and Σw²/π, for weights w and known chances π.
    - `rater_pairs`, `rater_gaps`: the pairs of labels that one row got from several raters, and their
      squared differences (1 for two different classes).
    """

    level: IntArray
    label: IntArray
    group: IntArray
    fold: IntArray
    count: FloatArray
    score_sum: FloatArray
    cuts: FloatArray | None
    groups: pd.Index | None = None
    folds: pd.Index | None = None
    cluster: IntArray | None = None
    clusters: pd.Index | None = None
    stratum: IntArray | None = None
    strata: pd.Index | None = None
    confidence: IntArray | None = None
    rating: FloatArray | None = None
    row_weight: FloatArray | None = None
    probability: FloatArray | None = None
    class_scores: FloatArray | None = None
    weight: FloatArray | None = None
    weight_square: FloatArray | None = None
    exposure: FloatArray | None = None
    rater_pairs: FloatArray | None = None
    rater_gaps: FloatArray | None = None
    classes: tuple[str, ...] | None = None
    bounds: tuple[float, float] | None = None
    columns: Mapping[str, str] = field(default_factory=dict)
    """The names of the columns behind `weight`, `cluster`, `stratum` and `probability`, for messages."""
    unused: Mapping[str, str] = field(default_factory=dict)
    """By role, a column that looks like a weight or a cluster and was not given that role."""
    left_out: Mapping[str, float] = field(default_factory=dict)
    """How many rows were not counted, by reason ("with no score")."""
    notes: tuple[str, ...] = ()
    """What a reader made of the file, in sentences."""
    among: Among | None = None
    """Where a reader pooled several classes into "the rest". Changing the cells drops it."""

    warnings: tuple[str, ...] = ()
    """Doubts about the labels, which every analysis repeats."""
    exact: bool = False
    """Whether the cells stand for rates that are taken as exact."""

    @classmethod
    def of_cells(cls, *, level: IntArray, count: FloatArray, **more: Any) -> "Tally":
        """From keys, sums and other fields by name. Without more, the rows are unlabelled verdicts."""
        zeros = np.zeros_like(level)
        usual = {"label": zeros + UNLABELLED, "group": zeros, "fold": zeros, "cuts": None}
        usual["score_sum"] = count * np.maximum(level, 0)
        return cls(level=level, count=count, **(usual | more)).with_cells()

    @property
    def has_label(self) -> NDArray[np.bool_]:
        """Which cells have a label that says what the rows are."""
        return self.label >= 0

    @cached_property
    def with_output(self) -> "Tally":
        """The rows on which the classifier gave an output."""
        if (self.level != NO_OUTPUT).all():
            return self
        return self.changed(lambda rows: rows.weighted(rows.level != NO_OUTPUT))

    @property
    def positive(self) -> str | None:
        """The name of the class counted."""
        return None if self.among is None else self.among.name

    @property
    def all_classes(self) -> "Tally | None":
        """The same rows with all their classes, where there are more than two and they are known."""
        rows = None if self.among is None else self.among.rows
        return rows if rows is not None and len(rows.classes or ()) > 2 else None

    @property
    def pools_classes(self) -> bool:
        """Whether the rest is several classes, known or not."""
        return self.among is not None and (self.among.rows is None or self.all_classes is not None)

    def counting(self, name: str) -> "Tally":
        """The yes/no tally for one class."""
        if name == self.positive:
            return self
        rows = self.all_classes or self
        if name not in (rows.classes or ()):
            raise InputError(f"These rows have no class {name!r}.")
        at = (rows.classes or ()).index(name)
        level, label = (np.where(key < 0, key, key == at) for key in (rows.level, rows.label))
        return rows.with_cells(
            level=level,
            label=label,
            score_sum=rows.count * (level == 1),
            **dict.fromkeys(("classes", "class_scores", "confidence")),
            among=Among(rows, name),
        )

    def group_columns(self) -> pd.DataFrame:
        """A row for each group, with the column `group` or one for each of several."""
        if isinstance(self.groups, pd.MultiIndex):
            return self.groups.to_frame(index=False)
        return pd.DataFrame({"group": self.groups if self.groups is not None else []})

    def __post_init__(self) -> None:
        for array in self.arrays(*KEYS, *SUMS).values():
            array.setflags(write=False)

    def arrays(self, *names: str) -> dict[str, NDArray[Any]]:
        """Those of the named keys and sums that this tally has."""
        return {name: array for name in names if (array := getattr(self, name)) is not None}

    @property
    def outcome(self) -> Outcome:
        """What a label is: yes or no, one of several classes, or a number."""
        if self.classes is not None:
            return "classes"
        return "share" if self.bounds is None else "rating"

    @property
    def mass(self) -> FloatArray:
        """Each cell's weight, which without weights is its rows."""
        return self.count if self.weight is None else self.weight

    @property
    def mass_square(self) -> FloatArray:
        """Each cell's sum of squared weights."""
        return self.count if self.weight_square is None else self.weight_square

    @cached_property
    def score(self) -> FloatArray:
        """Each cell's mean score."""
        return ratio(self.score_sum, self.count, empty=0.0)

    @cached_property
    def total(self) -> float:
        """How many rows there are."""
        return float(self.count.sum())

    @cached_property
    def labels(self) -> float:
        """How many rows have a label."""
        return float(self.count[self.has_label].sum())

    @property
    def true_share(self) -> float:
        """The share of the labelled rows that are positive."""
        return float(ratio(self.count[self.label == 1].sum(), self.labels))

    @cached_property
    def has_scores(self) -> bool:
        """Whether the threshold matters. Scores that are all exactly 0 or 1 are verdicts."""
        return self.cuts is not None and bool(((self.score != 0) & (self.score != 1)).any())

    @cached_property
    def has_probabilities(self) -> bool:
        """Whether every score lies in [0, 1]."""
        return self.cuts is None or bool((self.score >= 0).all() and not self.is_flagged(1.0).any())

    @cached_property
    def thresholds(self) -> FloatArray:
        """The cuts that part these rows in different ways: for each gap between scores, the shortest."""
        if self.cuts is None:
            return np.empty(0)
        levels = np.unique(self.level)
        gaps = (self.cuts[low:high] for low, high in pairwise(levels))
        return np.array([min(gap.tolist(), key=lambda cut: (len(repr(cut)), abs(cut - 0.5))) for gap in gaps])

    def group_positions(self, names: pd.Index) -> IntArray:
        """Where `names` stand among the groups, or −1. A number or date matches its text from a file."""
        assert self.groups is not None
        return positions(self.groups, names)

    def cut_positions(self, thresholds: ArrayLike) -> IntArray:
        """Where `thresholds` stand among the cuts, or an `InputError` that names the neighbours."""
        wanted = checked("threshold", thresholds, low=-np.inf, high=np.inf)
        if self.cuts is None:
            return np.zeros(wanted.shape, dtype=np.int64)
        # Arithmetic such as np.linspace misses a decimal by a few units in the last place.
        at = np.searchsorted(self.cuts, wanted)
        before, after = np.maximum(at - 1, 0), np.minimum(at, len(self.cuts) - 1)
        nearest = np.where(wanted - self.cuts[before] < self.cuts[after] - wanted, before, after)
        off = ~np.isclose(self.cuts[nearest], wanted, rtol=1e-15, atol=0)
        if off.any():
            asked = float(wanted[off][0])
            near = " and ".join(dict.fromkeys(repr(float(self.cuts[i[off][0]])) for i in (before, after)))
            raise InputError(
                f"The rows were not counted at threshold {asked!r}. The nearest counted: {near}. "
                f"Use that, or count them again with thresholds=[{asked!r}]."
            )
        return np.asarray(nearest, dtype=np.int64)

    def is_flagged(self, threshold: float) -> NDArray[np.bool_]:
        """Which cells have `score > threshold`."""
        return self.level > self.cut_positions(threshold)

    def band(self, edges: ArrayLike) -> IntArray:
        """Each cell's score band: how many of the sorted `edges` its scores exceed."""
        return np.searchsorted(np.atleast_1d(self.cut_positions(edges)), self.level).astype(np.int64)

    def add_up(self, values: ArrayLike, by: By = None) -> FloatArray:
        """Add up one value a cell: over all cells, or for each group or fold."""
        values = np.asarray(values, dtype=np.float64)
        if by is None:
            return np.asarray(values.sum())
        codes, names = (self.group, self.groups) if by == "group" else (self.fold, self.folds)
        size = 1 if names is None else len(names)
        return np.bincount(codes + 1, values, minlength=size + 1)[1:].astype(np.float64)

    def require_yes_or_no(self, what: str) -> None:
        """Raise if the labels are classes or ratings, which `what` cannot use."""
        if self.classes is not None:
            raise InputError(
                f"{what} needs a yes/no label, and these rows keep {len(self.classes)} classes. Use "
                "estimate_classes, or count the rows again with one class against the rest."
            )
        if self.bounds is not None:
            raise InputError(
                f"{what} needs a yes/no label, and these rows have ratings. Use estimate, estimate_groups or "
                "difference for their mean, or count the rows again without bounds."
            )

    def _split(self, rows: FloatArray, threshold: ArrayLike, by: By) -> tuple[FloatArray, FloatArray]:
        """How many of `rows` (one number a cell) lie above the threshold, and how many do not."""
        self.require_yes_or_no("Counting flagged rows")
        rows = rows * (self.level != NO_OUTPUT)
        at = self.cut_positions(threshold)
        if at.ndim == 0:
            flagged = self.level > at
            return self.add_up(rows * flagged, by), self.add_up(rows * ~flagged, by)
        if by is not None:
            raise InputError(f"Counts by {by} take one threshold at a time.")
        at_level = np.bincount(self.level.clip(0), rows, minlength=int(at.max(initial=0)) + 2).astype(float)
        return np.cumsum(at_level[::-1])[::-1][at + 1], np.cumsum(at_level)[at]

    def matrix(self, threshold: ArrayLike = 0.5, *, by: By = None) -> ConfusionMatrix:
        """The labelled rows' confusion matrix. It counts rows, and takes no notice of weights.

        Parameters
        ----------
        threshold
            Rows with a score above it count as flagged. A list gives an entry for each.
        by
            `"group"` or `"fold"` gives an entry for each of those.

        Returns
        -------
        ConfusionMatrix
            Of numbers, or of arrays over the thresholds, groups or folds.

        Examples
        --------
        >>> from quantlab import tally
        >>> tally(score=[0.9, 0.6, 0.2], label=[1, 0, 0]).matrix(0.7)
        ConfusionMatrix(tp=1, fp=0, fn=0, tn=2)
        """
        tp, fn = self._split(self.count * (self.label == 1), threshold, by)
        fp, tn = self._split(self.count * (self.label == 0), threshold, by)
        matrix = ConfusionMatrix(tp=tp, fp=fp, fn=fn, tn=tn)
        return matrix.within(self.among) if self.among and not np.ndim(tp) and self.cuts is None else matrix

    def counts(self, threshold: ArrayLike = 0.5, *, by: By = None) -> Counts:
        """How many of all the rows are flagged. It counts rows, and takes no notice of weights.

        Parameters
        ----------
        threshold
            Rows with a score above it count as flagged. A list gives an entry for each.
        by
            `"group"` or `"fold"` gives an entry for each of those.

        Returns
        -------
        Counts
            Of numbers, or of arrays over the thresholds, groups or folds.

        Examples
        --------
        >>> from quantlab import tally
        >>> tally(score=[0.9, 0.6, 0.2]).counts(0.5)
        Counts(flagged=2, total=3)
        """
        flagged, unflagged = self._split(self.count, threshold, by)
        return Counts(flagged=flagged, total=flagged + unflagged)

    def with_cells(self, **changes: Any) -> "Tally":
        """This tally with some fields replaced. Equal cells merge; empty cells and unused names go."""
        changes.setdefault("among", None)
        return replace(
            self, **merged({each.name: getattr(self, each.name) for each in fields(self)} | changes)
        )

    def with_classes(self, classes: tuple[str, ...], at: IntArray) -> "Tally":
        """The same rows under another list of classes, in which its own stand `at` these positions."""
        scores = None
        if self.class_scores is not None:
            scores = np.zeros((len(self.count), len(classes)))
            scores[:, at] = self.class_scores
        level, label = at[self.level], np.where(self.label == UNLABELLED, UNLABELLED, at[self.label])
        return self.with_cells(
            classes=classes, level=level, label=label, score_sum=level * self.count, class_scores=scores
        )

    def within(self, among: Among | None) -> "Tally":
        """The same rows, as one class of several."""
        return replace(self, among=among)

    def changed(self, change: Callable[["Tally"], "Tally"]) -> "Tally":
        """After a `change` that holds for the same rows with all their classes too."""
        among = self.among
        if among is not None and among.rows is not None:
            among = Among(change(among.rows), among.name)
        return change(self).within(among)

    def cells_at(self, cells: IntArray) -> "Tally":
        """Some of the cells. Every name is kept, so that positions mean the same as here."""
        arrays: dict[str, Any] = {name: array[cells] for name, array in self.arrays(*KEYS, *SUMS).items()}
        return replace(self, among=None, **arrays)

    def weighted(self, weights: ArrayLike) -> "Tally":
        """Each cell's rows multiplied by a number. A boolean mask selects cells."""
        if np.ndim(weights) and np.asarray(weights).dtype == bool:
            return self.cells_at(np.flatnonzero(weights)).with_cells()
        weights = np.asarray(weights, dtype=np.float64)
        return self.with_cells(**{name: (array.T * weights).T for name, array in self.arrays(*SUMS).items()})

    def without(self, *roles: str) -> "Tally":
        """The same rows without some of the roles weight, cluster, stratum and probability."""
        of_role = {
            "weight": ("row_weight", "weight", "weight_square"),
            "cluster": ("cluster", "clusters"),
            "stratum": ("stratum", "strata"),
            "probability": ("probability", "exposure"),
        }
        gone = {name: None for role in roles for name in of_role[role] if getattr(self, name) is not None}
        return self.changed(lambda rows: rows.with_cells(**gone)) if gone else self

    @cached_property
    def labelled(self) -> "Tally":
        """The rows that have a label."""
        return self.weighted(self.has_label)

    @cached_property
    def unlabelled(self) -> "Tally":
        """The same rows with their labels hidden."""

        def hide(rows: Tally) -> Tally:
            own = {name: np.zeros_like(array) for name, array in rows.arrays(*OWN_KEYS, *_OF_LABELS).items()}
            return rows.with_cells(label=np.full_like(rows.label, UNLABELLED), **own)

        return self.changed(hide)

    @cached_property
    def pooled(self) -> "Tally":
        """The same rows without their groups."""
        return self.changed(lambda rows: rows.with_cells(group=np.zeros_like(rows.group), groups=None))

    def __add__(self, other: "Tally") -> "Tally":
        """The tally of both sets of rows, at the thresholds that both were counted at."""
        if not isinstance(other, Tally):
            return NotImplemented
        for name, what in _ROLES.items():
            if (getattr(self, name) is None) != (getattr(other, name) is None):
                raise InputError(f"These tallies cannot be added: only one of them has {what}.")
        for name in ("classes", "bounds"):
            if getattr(self, name) != getattr(other, name):
                raise InputError(f"These tallies cannot be added: their {name} differ.")
        both = (self, other)
        cells: dict[str, Any] = {
            name: np.concatenate([part.arrays(name).get(name, 0 * part.count) for part in both])
            for name in self.arrays(*KEYS, *SUMS) | other.arrays(*KEYS, *SUMS)
        }
        for key in NAMED_KEYS.keys() & cells.keys():
            names = NAMED_KEYS[key]
            cells[names], cells[key] = united([(getattr(part, names), getattr(part, key)) for part in both])
        if self.cuts is not None and other.cuts is not None:
            cells["cuts"] = np.intersect1d(self.cuts, other.cuts)
            levels = np.concatenate([part.band(cells["cuts"]) for part in both])
            cells["level"] = np.where(cells["level"] == NO_OUTPUT, NO_OUTPUT, levels)
        return self.with_cells(
            **cells,
            left_out=dict(Counter(self.left_out) + Counter(other.left_out)),
            unused={**other.unused, **self.unused},
            notes=(),
            warnings=tuple(dict.fromkeys(self.warnings + other.warnings)),
            among=_added_among(self.among, other.among),
        )

    def __radd__(self, other: int) -> "Tally":
        """Lets `sum` start from 0."""
        return self if other == 0 else NotImplemented

    @cached_property
    def fingerprint(self) -> str:
        """Equal for tallies with the same rows in each cell; a key for caches."""
        digest = hashlib.blake2b(digest_size=16)
        for array in (*self.arrays(*KEYS, "count").values(), self.cuts):
            digest.update(b"" if array is None else array.tobytes())
        for names in (self.groups, self.folds):
            digest.update(b"|" if names is None else repr([str(name) for name in names]).encode())
        for names in (self.clusters, self.strata, self.classes, self.bounds):
            digest.update(b"" if names is None else repr([str(name) for name in names]).encode())
        if self.weight is not None:
            # Engines add in different orders, so the last digits of a sum are left out.
            digest.update(self.weight.astype(np.float32).tobytes())
        return digest.hexdigest()

    def __eq__(self, other: object) -> bool:
        if self is other:
            return True
        if not isinstance(other, Tally) or self.fingerprint != other.fingerprint:
            return False
        ours, theirs = self.arrays(*SUMS), other.arrays(*SUMS)
        return ours.keys() == theirs.keys() and all(
            np.allclose(ours[name], theirs[name], rtol=1e-9, atol=1e-12) for name in ours
        )

    def __hash__(self) -> int:
        return hash(self.fingerprint)

    def __repr__(self) -> str:
        parts = [
            f"{words.rows(self.total)} with {'scores' if self.has_scores else 'verdicts'}",
            f"{words.number(self.labels)} labelled",
            *([] if self.groups is None else [words.rows(len(self.groups), "group")]),
            *([] if self.classes is None else [f"{len(self.classes)} classes"]),
            *([] if self.bounds is None else ["rated from {:g} to {:g}".format(*self.bounds)]),
            *([] if self.weight is None else ["weighted"]),
            *([] if self.clusters is None else [words.rows(len(self.clusters), "cluster")]),
            *([] if self.strata is None else [f"{len(self.strata):,} strata"]),
            *(f"{words.rows(count)} {reason} left out" for reason, count in self.left_out.items()),
        ]
        return f"<Tally: {', '.join(parts)}>"


def merged(tally: dict[str, Any]) -> dict[str, Any]:
    """A tally's fields with equal cells merged, and without empty cells and unused names.

    The arrays in `tally` are replaced one by one, so that a caller who holds no others never has two sets.
    """
    keys, sums = ([name for name in names if tally.get(name) is not None] for names in (KEYS, SUMS))
    if not (has_rows := tally["count"] > 0).all():
        kept = np.flatnonzero(has_rows)
        for name in keys + sums:
            tally[name] = tally[name][kept]
    first, cell = sorted_cells([tally[name] for name in keys])
    for name in keys:
        # New zeros take no memory until they are written to, and most tallies have no folds.
        tally[name] = tally[name][first] if tally[name].any() else np.zeros(len(first), tally[name].dtype)
    for name in sums:
        tally[name] = added(cell, tally[name], len(first))
    for key in ("group", "cluster", "stratum"):
        if (names := tally.get(NAMED_KEYS[key])) is not None:
            used = np.bincount(tally[key], minlength=len(names)) > 0
            tally[key], tally[NAMED_KEYS[key]] = (np.cumsum(used) - 1)[tally[key]], names[used]
    return tally


def _added_among(first: Among | None, second: Among | None) -> Among | None:
    """A part may lack a class. Where one does not know its other classes, the sum does not either."""
    if first is None or second is None or first.rows is None or second.rows is None:
        either = first or second
        return None if either is None else Among(None, either.name)
    ours, theirs = first.rows.classes or (), second.rows.classes or ()
    if first.name != second.name and first.name in theirs:
        raise InputError(
            f"These tallies cannot be added: one counts the class {first.name!r}, and the other {second.name!r}."
        )
    if first.name != second.name or (first.rows.class_scores is None) != (second.rows.class_scores is None):
        return Among(None, first.name)
    classes = tuple(dict.fromkeys(ours + theirs))
    one, other = (
        rows.with_classes(classes, np.array([classes.index(name) for name in own]))
        for rows, own in ((first.rows, ours), (second.rows, theirs))
    )
    return Among(one + other, first.name)
