"""Counts made at one threshold: a confusion matrix, and how many rows were flagged."""

import copy
from dataclasses import dataclass, fields
from typing import TYPE_CHECKING, Any, Self

import numpy as np
from numpy.typing import ArrayLike

from quantlab import words
from quantlab.arrays import Numbers, checked, common_shape, plain, position, ratio
from quantlab.errors import AmbiguousInput, InputError

if TYPE_CHECKING:
    from quantlab.counts.tallies import Tally

_NO_ROWS = 1e-12
"""A smaller part of a row is what rounding leaves of none, and would overflow a division."""
ENDLESS = 1e14
"""So many rows that a rate measured on them has no noise worth a digit."""


@dataclass(frozen=True, eq=False)
class _NamedCounts:
    """Named counts that are checked, broadcast against each other and compared by value."""

    __slots__ = ("__dict__", "_about")  # Apart from the cells, so that `vars` of a matrix is those alone.

    def __post_init__(self) -> None:
        cells = {name: checked(name, value) for name, value in self._cells().items()}
        shape = common_shape(**cells)
        for name, array in cells.items():
            array[array < _NO_ROWS] = 0
            whole = not shape and float(array).is_integer()
            object.__setattr__(self, name, int(array) if whole else plain(np.broadcast_to(array, shape)))

    def _cells(self) -> dict[str, Numbers]:
        return {field.name: getattr(self, field.name) for field in fields(self)}

    @property
    def about(self) -> dict[str, Any]:
        """The fields of a tally that say what was counted. `as_tally` gives them back."""
        return dict(getattr(self, "_about", {}))

    def described(self, **about: Any) -> Self:
        """The same counts, with more in `about`."""
        counts = copy.copy(self)
        object.__setattr__(counts, "_about", self.about | about)
        return counts

    def counted_from(self, rows: "Tally") -> Self:
        """These counts of `rows`, with what the rows know of their classes and labels."""
        if rows.positive is None and not rows.warnings and "output" not in rows.columns:
            return self
        about = ("positive", "rest", "pools_classes", "turned", "columns", "warnings")
        # The other classes' verdicts say nothing of the rows above a threshold, nor of one entry of an array.
        whole = None if rows.has_scores or np.ndim(next(iter(vars(self).values()))) else rows.all_classes
        return self.described(**{name: getattr(rows, name) for name in about}, all_classes=whole)

    def __getstate__(self) -> dict[str, object]:
        return vars(self) | {"_about": self.about}

    def __setstate__(self, state: dict[str, object]) -> None:
        for name, value in state.items():
            object.__setattr__(self, name, value)

    def __eq__(self, other: object) -> bool:
        return (
            isinstance(other, type(self))
            and np.array_equal(list(self._cells().values()), list(other._cells().values()))
        )  # fmt: skip

    def __hash__(self) -> int:
        return hash(tuple(np.ravel(list(self._cells().values()))))


@dataclass(frozen=True, kw_only=True, eq=False)
class ConfusionMatrix(_NamedCounts):
    """Labelled rows by truth and verdict. Cells may be fractional, and arrays broadcast.

    It gives the rates `tpr`, `fpr`, `ppv`, `npv` and `prevalence`. A rate with no rows behind it is NaN. If you
    have rates and no counts, use `from_rates`.

    Parameters
    ----------
    tp, fn
        The truly positive rows that were flagged, and those that were not.
    fp, tn
        The truly negative rows that were flagged, and those that were not.

    Examples
    --------
    >>> matrix = ConfusionMatrix(tp=135, fp=15, fn=30, tn=70)
    >>> matrix.ppv, matrix.npv
    (0.9, 0.7)
    >>> print(matrix)
    Of 165 truly positive, 135 were flagged (81.8%). Of 85 truly negative, 15 were flagged (17.6%).
    """

    tp: Numbers
    fp: Numbers
    fn: Numbers
    tn: Numbers

    @classmethod
    def from_rates(
        cls,
        *,
        tpr: ArrayLike,
        fpr: ArrayLike,
        positives: ArrayLike | None = None,
        negatives: ArrayLike | None = None,
        exact: bool | None = None,
    ) -> "ConfusionMatrix":
        """The matrix with these rates, measured on so many truly positive and truly negative rows.

        Parameters
        ----------
        tpr, fpr
            The shares of positive and of negative rows that are flagged: sensitivity, and 1 − specificity.
        positives, negatives
            How many rows each rate was measured on.
        exact
            Take the rates as known without error, in place of those sizes. Results say so.

        Returns
        -------
        ConfusionMatrix
            Its cells may be fractional.

        Examples
        --------
        >>> print(ConfusionMatrix.from_rates(tpr=0.96, fpr=0.11, exact=True))
        The classifier flags 96.0% of positives and 11.0% of negatives. These rates are taken as exact.
        """
        if exact and (positives is not None or negatives is not None):
            raise InputError("Give positives and negatives, or exact=True, but not both.")
        if exact:
            return ExactRates.from_rates(tpr=tpr, fpr=fpr, positives=ENDLESS, negatives=ENDLESS)
        if exact is None and positives is None and negatives is None:
            raise AmbiguousInput(
                "An interval needs the numbers of rows that the rates were measured on: give them as positives "
                "and negatives. Or are the rates known without error?",
                "exact",
                (True, False),
            )
        if positives is None or negatives is None:
            raise InputError("Give both positives and negatives, or exact=True to take the rates as exact.")
        common_shape(tpr=tpr, fpr=fpr, positives=positives, negatives=negatives)
        positives, negatives = checked("positives", positives), checked("negatives", negatives)
        tp, fp = checked("tpr", tpr, high=1) * positives, checked("fpr", fpr, high=1) * negatives
        return cls(tp=tp, fp=fp, fn=positives - tp, tn=negatives - fp)

    @property
    def positives(self) -> Numbers:
        return self.tp + self.fn

    @property
    def negatives(self) -> Numbers:
        return self.fp + self.tn

    @property
    def flagged(self) -> Numbers:
        return self.tp + self.fp

    @property
    def total(self) -> Numbers:
        return self.flagged + (self.fn + self.tn)

    @property
    def tpr(self) -> Numbers:
        """α, recall or sensitivity: the share of truly positive rows that are flagged."""
        return plain(ratio(self.tp, self.positives))

    @property
    def fpr(self) -> Numbers:
        """β, or 1 − specificity: the share of truly negative rows that are flagged."""
        return plain(ratio(self.fp, self.negatives))

    @property
    def ppv(self) -> Numbers:
        """Precision: the share of flagged rows that are truly positive."""
        return plain(ratio(self.tp, self.flagged))

    @property
    def npv(self) -> Numbers:
        """The share of unflagged rows that are truly negative."""
        return plain(ratio(self.tn, self.fn + self.tn))

    @property
    def prevalence(self) -> Numbers:
        """The share of these rows that are truly positive."""
        return plain(ratio(self.positives, self.total))

    def __str__(self) -> str:
        if np.ndim(self.tp):
            return repr(self)
        return " ".join(
            f"Of {words.number(size)} truly {kind}, {words.number(hits)} {'was' if hits == 1 else 'were'} "
            f"flagged ({words.percent(rate)})."
            if size
            else f"No row is truly {kind}."
            for kind, hits, size, rate in (
                ("positive", self.tp, self.positives, self.tpr),
                ("negative", self.fp, self.negatives, self.fpr),
            )
        )


class ExactRates(ConfusionMatrix):
    """Rates with no sample behind them. They stand as a matrix of endless rows, which every formula takes."""

    def __repr__(self) -> str:
        return f"ConfusionMatrix.from_rates(tpr={self.tpr!r}, fpr={self.fpr!r}, exact=True)"

    def __str__(self) -> str:
        if np.ndim(self.tp):
            return repr(self)
        return (
            f"The classifier flags {words.percent(self.tpr)} of positives and {words.percent(self.fpr)} of "
            "negatives. These rates are taken as exact."
        )


@dataclass(frozen=True, kw_only=True, eq=False)
class Counts(_NamedCounts):
    """How many rows were flagged, of how many. Give arrays to have one entry for each group or entity.

    Parameters
    ----------
    flagged
        The rows that the classifier called positive.
    total
        All the rows that it was run on.

    Examples
    --------
    >>> Counts(flagged=400, total=1000).share
    0.4
    """

    flagged: Numbers
    total: Numbers

    def __post_init__(self) -> None:
        super().__post_init__()
        over = np.asarray(self.flagged > self.total)
        if over.any():
            flagged, total = (words.number(np.asarray(x)[over][0]) for x in (self.flagged, self.total))
            raise InputError(f"flagged ({flagged}) is more than total ({total}){position(over)}.")

    @property
    def share(self) -> Numbers:
        """The raw share. NaN with no rows."""
        return plain(ratio(self.flagged, self.total))

    @property
    def entities(self) -> Numbers:
        """How many entities each entry stands for."""
        return plain(np.ones_like(self.total))

    @property
    def pooled(self) -> "Counts":
        """The rows of all the entities together."""
        return Counts(flagged=np.sum(self.flagged * self.entities), total=np.sum(self.total * self.entities))


@dataclass(frozen=True, kw_only=True, eq=False)
class RepeatedCounts(Counts):
    """Entities' counts where each entry stands for `repeats` entities, too many to list one by one."""

    repeats: Numbers

    @property
    def entities(self) -> Numbers:
        return self.repeats
