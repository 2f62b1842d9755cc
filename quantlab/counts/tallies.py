"""A tally: rows that agree on every key share a cell, which keeps only their sums."""

import hashlib
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import pairwise
from typing import Any, Generic, Literal, TypeVar

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from quantlab import words
from quantlab.arrays import FloatArray, IntArray, ratio
from quantlab.counts import adding, grid, recoding
from quantlab.counts.cells import merged, with_used_names
from quantlab.counts.matrix import ConfusionMatrix, Counts
from quantlab.counts.names import positions
from quantlab.counts.periods import Periods, periods_of
from quantlab.counts.spec import (
    JUDGES,
    LABEL_SUMS,
    NAMED_KEYS,
    NO_CLASSIFIER,
    NO_OUTPUT,
    OWN_KEYS,
    ROW_KEYS,
    SUMS,
    UNLABELLED,
    UNSURE,
    in_key_order,
)
from quantlab.errors import InputError

By = Literal["group", "fold"] | None
Outcome = Literal["share", "classes", "rating"]
Held = TypeVar("Held")

_OF_ROLE = {
    "weight": ("row_weight", "weight", "weight_square"),
    "cluster": ("cluster", "clusters"),
    "stratum": ("stratum", "strata"),
    "probability": ("probability", "exposure"),
}
_PLACES = (
    {key: ("keys", key) for key in (*NAMED_KEYS, *ROW_KEYS)}
    | {name: ("sums", name) for name in SUMS}
    | {name: ("names", key) for key, name in NAMED_KEYS.items()}
)
"""For each attribute that reads one of a tally's mappings: that mapping, and the entry."""


class _Entry(Generic[Held]):
    """An entry of `keys`, `sums` or `names` as an attribute, which is None where the tally has none."""

    def __set_name__(self, owner: type, name: str) -> None:
        self.mapping, self.entry = _PLACES[name]

    def __get__(self, rows: "Tally | None", owner: type) -> Held:
        return self if rows is None else getattr(rows, self.mapping).get(self.entry)  # type: ignore[return-value]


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
    positive
        The name of the class counted, where it has one.

    Examples
    --------
    >>> from quantlab import tally
    >>> rows = tally(score=[0.9, 0.6, 0.2], label=[1, 0, None])
    >>> (rows + rows).counts(0.5)
    Counts(flagged=4, total=6)

    Notes
    -----
    The other fields are internal. `keys` and `sums` hold an array each, with an entry for each cell that has
    rows. Each is also an attribute, which is None for a role that was not given. The keys are:

    - `level`: how many of `cuts` lie below the cell's scores, so the cell is flagged at `cuts[i]` when
      `level > i`. Bare verdicts have no `cuts`, and level 1 for flagged or 0 for not. With `classes` it is
      the predicted class, and it is `NO_OUTPUT` for rows that have none.
    - `confidence`: with a probability for each class, the twentieth of [0, 1] that holds the highest.
    - `label`: 1 or 0; with `classes`, the true class; with `bounds`, 0; or `UNLABELLED` or `UNSURE`.
    - `group`, `fold`, `cluster`, `stratum` and any further key: positions in `names[key]`. The first
      two are 0 where there are no names. A row with no fold has −1.
    - `rating`, `row_weight`, `probability`: a labelled row's own rating, weight and chance of being drawn.

    The sums are:

    - `count`, `score_sum`, `class_scores`: the rows, their scores (or verdicts), and a column for each
      class's probabilities. Only the last is weighted.
    - `weight`, `weight_square`, `exposure`: Σw, Σw² and Σw²/π, for weights w and known chances π.
    - `rater_pairs`, `rater_gaps`, `rater_totals`: the pairs of labels that one row got from several raters,
      their squared differences (1 for two different classes), and their means.
    """

    keys: Mapping[str, NDArray[Any]]
    sums: Mapping[str, FloatArray]
    names: Mapping[str, pd.Index]
    cuts: FloatArray | None = None
    classes: tuple[str, ...] | None = None
    bounds: tuple[float, float] | None = None
    positive: str | None = None
    rest: tuple[str, ...] = ()
    """The other classes of a yes/no tally, as far as their names are known."""
    pools_classes: bool = False
    """Whether the rest is several classes, known or not."""
    all_classes: "Tally | None" = None
    """The same rows with those classes told apart, where they can be. `changed` keeps it."""
    turned: bool = False
    """Whether a yes or a high score in the column `columns["output"]` speaks against the class counted."""
    exact: bool = False
    """Whether the cells stand for rates that are taken as exact."""
    columns: Mapping[str, str] = field(default_factory=dict)
    """By role, the names of the columns behind the design and the groups, and of a file's output."""
    left_out: Mapping[str, float] = field(default_factory=dict)
    notes: tuple[str, ...] = ()
    warnings: tuple[str, ...] = ()
    """Doubts about the labels, which every analysis repeats."""
    unread_date: str = ""
    """Where most groups are dates and one is not, a sentence that names it and its row."""

    level = _Entry[IntArray]()
    label = _Entry[IntArray]()
    group = _Entry[IntArray]()
    fold = _Entry[IntArray]()
    cluster = _Entry[IntArray | None]()
    stratum = _Entry[IntArray | None]()
    confidence = _Entry[IntArray | None]()
    rating = _Entry[FloatArray | None]()
    row_weight = _Entry[FloatArray | None]()
    probability = _Entry[FloatArray | None]()
    count = _Entry[FloatArray]()
    score_sum = _Entry[FloatArray]()
    class_scores = _Entry[FloatArray | None]()
    weight = _Entry[FloatArray | None]()
    weight_square = _Entry[FloatArray | None]()
    exposure = _Entry[FloatArray | None]()
    rater_pairs = _Entry[FloatArray | None]()
    rater_gaps = _Entry[FloatArray | None]()
    rater_totals = _Entry[FloatArray | None]()
    groups = _Entry[pd.Index | None]()
    folds = _Entry[pd.Index | None]()
    clusters = _Entry[pd.Index | None]()
    strata = _Entry[pd.Index | None]()

    def __post_init__(self) -> None:
        for array in (*self.keys.values(), *self.sums.values()):
            array.setflags(write=False)

    @classmethod
    def of_cells(cls, *, level: IntArray, count: FloatArray, **more: Any) -> "Tally":
        """From keys, sums and other fields, as `with_cells` takes them. Without more, they are unlabelled verdicts."""
        usual = {"label": UNLABELLED, "group": 0, "fold": 0, "score_sum": count * np.maximum(level, 0)}
        return cls(keys={}, sums={}, names={}).with_cells(level=level, count=count, **(usual | more))

    @property
    def negative(self) -> str | None:
        """The name of the other class of two."""
        return self.rest[0] if self.rest and not self.pools_classes else None

    @property
    def judges(self) -> tuple[str, ...]:
        """The names of the outputs that are used together. Empty for a single one."""
        return tuple(self.names[JUDGES].names) if JUDGES in self.names else ()

    @property
    def has_classifier(self) -> bool:
        """False for rows that were read with no output at all."""
        return self.columns.get("output") != NO_CLASSIFIER

    @property
    def has_label(self) -> NDArray[np.bool_]:
        """Which cells have a label that says what the rows are."""
        return self.label >= 0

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

    @cached_property
    def unsure(self) -> float:
        """How many rows were drawn for labelling, and then skipped or marked unsure."""
        return float(self.count[self.label == UNSURE].sum())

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
        levels = np.flatnonzero(np.bincount(self.level + 1)[1:])
        gaps = (self.cuts[low:high] for low, high in pairwise(levels))
        return np.array([min(gap.tolist(), key=lambda cut: (len(repr(cut)), abs(cut - 0.5))) for gap in gaps])

    @cached_property
    def periods(self) -> Periods | None:
        """The groups in time order, if they are dates or other periods."""
        return None if self.groups is None else periods_of(self.groups, self.columns.get("group", ""))

    def group_positions(self, names: pd.Index) -> IntArray:
        """Where `names` stand among the groups, or −1. A number or date matches its text from a file."""
        assert self.groups is not None
        return positions(self.groups, names)

    def group_columns(self) -> pd.DataFrame:
        """A row for each group, with the column `group` or one for each of several."""
        if isinstance(self.groups, pd.MultiIndex):
            return self.groups.to_frame(index=False)
        return pd.DataFrame({"group": [] if self.groups is None else self.groups})

    def cut_positions(self, thresholds: ArrayLike) -> IntArray:
        """Where `thresholds` stand among the cuts, or an `InputError` that names the neighbours."""
        return grid.cut_positions(self.cuts, thresholds)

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
        """The confusion matrix of the rows with a label and an output. It takes no notice of weights.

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
        return ConfusionMatrix(tp=tp, fp=fp, fn=fn, tn=tn).counted_from(self)

    def counts(self, threshold: ArrayLike = 0.5, *, by: By = None) -> Counts:
        """How many of the rows with an output are flagged. It takes no notice of weights.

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
        return Counts(flagged=flagged, total=flagged + unflagged).counted_from(self)

    def with_cells(self, **changes: Any) -> "Tally":
        """This tally with some fields replaced. Equal cells merge; empty cells and unused names go.

        A key, a sum or a list of names is given as its attribute, or in `keys`, `sums` or `names`. None removes it.
        """
        held = {name: dict(getattr(self, name)) for name in ("keys", "sums", "names")}
        for name in changes.keys() & _PLACES.keys():
            mapping, entry = _PLACES[name]
            held[mapping][entry] = changes.pop(name)
        for mapping in held:
            held[mapping] |= changes.pop(mapping, {})
        keys, sums, names = ({k: v for k, v in each.items() if v is not None} for each in held.values())
        cells = merged({key: keys[key] for key in in_key_order(keys)}, sums, names)
        changes.setdefault("all_classes", None)
        return replace(self, **cells, **changes)

    def changed(self, change: Callable[["Tally"], "Tally"]) -> "Tally":
        """After a `change` that holds for the same rows with all their classes too."""
        if self.all_classes is None:
            return change(self)
        return replace(change(self), all_classes=change(self.all_classes))

    def counting(self, name: str) -> "Tally":
        """The yes/no tally for one of the classes. Of two classes, the other one turns the scores round.

        Parameters
        ----------
        name
            The class to count.

        Returns
        -------
        Tally
            Of several classes, it has the verdicts.

        Examples
        --------
        >>> from quantlab import tally
        >>> tally(flagged=["a", "b", "c"], classes=["a", "b", "c"]).counting("b").counts()
        Counts(flagged=1, total=3)
        """
        return recoding.counting(self, str(name))

    def cells_at(self, cells: IntArray) -> "Tally":
        """Some of the cells. Every name is kept, so that positions mean the same as here."""
        keys, sums = ({name: array[cells] for name, array in each.items()} for each in (self.keys, self.sums))
        return replace(self, keys=keys, sums=sums, all_classes=None)

    def weighted(self, weights: ArrayLike) -> "Tally":
        """Each cell's rows multiplied by a number. A boolean mask selects cells."""
        if np.ndim(weights) and np.asarray(weights).dtype == bool:
            some = self.cells_at(np.flatnonzero(weights))
            return replace(some, **with_used_names(some.keys, some.sums, some.names)) if some.names else some
        weights = np.asarray(weights, dtype=np.float64)
        return self.with_cells(sums={name: (array.T * weights).T for name, array in self.sums.items()})

    def without(self, *roles: str) -> "Tally":
        """The same rows without some of the roles weight, cluster, stratum and probability."""
        gone = {name: None for role in roles for name in _OF_ROLE[role] if getattr(self, name) is not None}
        return self.changed(lambda rows: rows.with_cells(**gone)) if gone else self

    @cached_property
    def with_output(self) -> "Tally":
        """The rows on which the classifier gave an output."""
        if (self.level != NO_OUTPUT).all():
            return self
        return self.changed(lambda rows: rows.weighted(rows.level != NO_OUTPUT))

    @cached_property
    def labelled(self) -> "Tally":
        """The rows that have a label."""
        return self.changed(lambda rows: rows.weighted(rows.has_label))

    @cached_property
    def unlabelled(self) -> "Tally":
        """The same rows with their labels hidden."""

        def hide(rows: Tally) -> Tally:
            own = [name for name in (*OWN_KEYS, *LABEL_SUMS) if getattr(rows, name) is not None]
            return rows.with_cells(label=UNLABELLED, warnings=(), **dict.fromkeys(own, 0 * rows.count))

        return self.changed(hide)

    @cached_property
    def pooled(self) -> "Tally":
        """The same rows without their groups."""
        if self.groups is None:
            return self
        return self.changed(lambda rows: rows.with_cells(group=0, groups=None))

    def __add__(self, other: "Tally") -> "Tally":
        """The tally of both sets of rows."""
        return adding.total_of(self, other) if isinstance(other, Tally) else NotImplemented

    def __radd__(self, other: int) -> "Tally":
        """Lets `sum` start from 0."""
        return self if other == 0 else NotImplemented

    @cached_property
    def fingerprint(self) -> str:
        """Equal for tallies with the same rows in each cell; a key for caches."""
        digest = hashlib.blake2b(digest_size=16)
        for array in (*self.keys.values(), self.count, self.cuts):
            digest.update(b"" if array is None else array.tobytes())
        for names in (*map(self.names.get, self.keys), self.classes, self.bounds):
            digest.update(b"|" if names is None else repr([str(name) for name in names]).encode())
        if self.weight is not None:
            # Engines add in different orders, so the last digits of a sum are left out.
            digest.update(self.weight.astype(np.float32).tobytes())
        return digest.hexdigest()

    def __eq__(self, other: object) -> bool:
        if self is other:
            return True
        if not isinstance(other, Tally) or self.fingerprint != other.fingerprint:
            return False
        ours, theirs = self.sums, other.sums
        return ours.keys() == theirs.keys() and all(
            np.allclose(ours[name], theirs[name], rtol=1e-9, atol=1e-12) for name in ours
        )

    def __hash__(self) -> int:
        return hash(self.fingerprint)

    def __repr__(self) -> str:
        silent, unsure = self.count[self.level == NO_OUTPUT].sum(), self.unsure
        parts = [
            f"{words.rows(self.total)} with {'scores' if self.has_scores else 'verdicts'}",
            *([f"{len(self.judges)} judges"] if self.judges else []),
            f"{words.number(self.labels)} labelled",
            *([f"{words.number(unsure)} unsure"] if unsure else []),
            *([f"{words.number(silent)} with no output"] if silent else []),
            *([] if self.groups is None else [words.rows(len(self.groups), "group")]),
            *([] if self.classes is None else [f"{len(self.classes)} classes"]),
            *([] if self.bounds is None else ["rated from {:g} to {:g}".format(*self.bounds)]),
            *([] if self.weight is None else ["weighted"]),
            *([] if self.clusters is None else [words.rows(len(self.clusters), "cluster")]),
            *([] if self.strata is None else [f"{len(self.strata):,} strata"]),
            *(f"{words.rows(count)} {reason} left out" for reason, count in self.left_out.items()),
        ]
        return f"<Tally: {', '.join(parts)}>"
