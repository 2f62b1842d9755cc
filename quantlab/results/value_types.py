"""What the user gets: one value with its interval, or the difference between two."""

from dataclasses import dataclass, field

import numpy as np

from quantlab import words
from quantlab.arrays import Numbers, plain
from quantlab.diagnostics import Diagnostic, notes, sentences
from quantlab.results.joint import Fit
from quantlab.results.notebook_cards import Card
from quantlab.study import DRIFT, MAX_DRIFT, Scope, Study


@dataclass(frozen=True, kw_only=True)
class Estimate(Card):
    """A corrected share or mean rating with its interval. The numbers are arrays where the counts were.

    Print it for a summary in words. A notebook shows it as a card, and `plot` and `report` take it.

    Attributes
    ----------
    value, low, high
        The corrected value and its interval. The value is NaN where there is none, and a warning says why.
    raw, threshold
        What the classifier alone says, and the score above which it flags a row.
    standard_error, width_from_labels
        The usual standard error, and the part of the squared width that is owed to the labelled rows.
    amount, amount_low, amount_high
        The value and its limits times `size`, if that was given.
    method, assumption
        The method's name, and what it takes for granted.
    warnings, notes
        Why there is no estimate or why the interval is wide, and smaller things, as sentences.
    drift
        How far the interval allows the error rates to stray from those measured.
    sampling, confidence_level, scope, bounds
        The question that was asked. `bounds` is the range of the ratings, and None for a share.

    Examples
    --------
    >>> from quantlab import ConfusionMatrix, Counts, estimate
    >>> matrix = ConfusionMatrix(tp=135, fp=15, fn=30, tn=70)
    >>> result = estimate(matrix, Counts(flagged=400, total=1000), sampling="separate")
    >>> result.raw, round(result.value, 3), result.warnings
    (0.4, 0.348, ())
    """

    value: Numbers
    """The corrected share. NaN where there is none; `warnings` then says why."""
    low: Numbers
    high: Numbers
    raw: Numbers
    """The share that the classifier flagged; with ratings, the mean of the judge's output."""
    method: str
    warnings: tuple[str, ...]
    assumption: str
    sampling: str
    confidence_level: float
    threshold: float | None
    """The cut behind `raw`. None where neither side has scores."""
    width_from_labels: Numbers | None = None
    """The part of the squared width owed to the labelled rows; the rest is owed to the target's size."""
    standard_error: Numbers = np.nan
    """The usual one, for tables and meta-analyses. The interval also allows for skew and for few labels."""
    scope: Scope = "population"
    bounds: tuple[float, float] | None = None
    """The range of the ratings, if the value is their mean."""
    amount: Numbers | None = None
    """The value times the target's `size`, if that was given."""
    amount_low: Numbers | None = None
    amount_high: Numbers | None = None
    notes: tuple[str, ...] = ()
    drift: float = 0.0
    diagnostics: tuple[Diagnostic, ...] = field(default=(), repr=False, compare=False)

    def _repr_html_(self) -> str | None:
        return None if np.ndim(self.value) else super()._repr_html_()

    def __str__(self) -> str:
        if np.ndim(self.value):
            return repr(self)
        what, level = "share" if self.bounds is None else "mean", words.level(self.confidence_level)
        lines = [
            f"Corrected {what}: {shown(self, self.value)} ({level} interval {shown(self, self.low)} to "
            f"{shown(self, self.high)})"
        ]
        if np.isnan(self.value):
            lines = [f"Corrected {what}: no estimate"]
        elif self.amount is not None:
            amount, low, high = map(words.amount, (self.amount, self.amount_low, self.amount_high))  # type: ignore[arg-type]
            lines.append(f"Amount: {amount} ({level} interval {low} to {high})")
        at = "" if self.threshold is None else f" at threshold {self.threshold:.12g}"
        lines += [] if np.isnan(self.raw) else [f"Raw {what}: {shown(self, self.raw)}{at}"]
        return "\n".join([*lines, *closing_lines(self)])


@dataclass(frozen=True, kw_only=True)
class Difference(Card):
    """The first true share, or mean rating, less the second."""

    value: float
    """NaN where there is none; `warnings` then says why."""
    low: float
    high: float
    raw: float
    method: str
    warnings: tuple[str, ...]
    assumption: str
    sampling: str
    confidence_level: float
    standard_error: float = np.nan
    scope: Scope = "population"
    bounds: tuple[float, float] | None = None
    """The range of the ratings, if the value is a difference of their means."""
    groups: tuple[str, str] | None = None
    """The names of the first and the second, if they are groups."""
    notes: tuple[str, ...] = ()
    drift: float = 0.0
    """How far the interval allows the error rates to stray from those measured."""
    tipping_drift: float | None = None
    """For a clear difference that rests on shared error rates: the drift at which its sign would be in doubt."""
    diagnostics: tuple[Diagnostic, ...] = field(default=(), repr=False, compare=False)

    @property
    def verdict(self) -> str:
        """What the interval allows one to say of the first share."""
        return "higher" if self.low > 0 else "lower" if self.high < 0 else "neither clearly higher nor lower"

    @property
    def tipping_sentence(self) -> str:
        if self.tipping_drift is None:
            return ""
        if self.tipping_drift >= MAX_DRIFT:
            return "No likely drift of the error rates between the two would put its sign in doubt."
        return (
            f"Its sign would be in doubt if the error rates drifted by {self.tipping_drift:.2g} between the two. "
            f"Those of real groups often drift by {DRIFT:g}."
        )

    def __str__(self) -> str:
        if np.isnan(self.value):
            return "\n".join(
                ["Difference: no estimate", f"Raw difference: {shown(self, self.raw)}", *closing_lines(self)]
            )
        value, low, high, raw = (shown(self, x) for x in (self.value, self.low, self.high, self.raw))
        return "\n".join(
            [
                f"Difference: {value} ({words.level(self.confidence_level)} interval {low} to {high}), so the "
                f"first is {self.verdict}",
                *([] if self.groups is None else ["First: {!r}. Second: {!r}.".format(*self.groups)]),
                f"Raw difference: {raw}",
                *([] if self.tipping_drift is None else [self.tipping_sentence]),
                *closing_lines(self),
            ]
        )


def shown(result: Estimate | Difference, value: float) -> str:
    """One of a result's numbers, in its own unit: percent, points or the scale of the ratings."""
    signed = isinstance(result, Difference)
    if result.bounds is not None:
        return words.rating(value, result.bounds, signed=signed)
    return words.points(value, signed=True) if signed else words.percent(value)


def closing_lines(result: Estimate | Difference) -> list[str]:
    scope = ", for exactly the rows given" if result.scope == "rows" else ""
    return [
        f"Method: {result.method}, with sampling {result.sampling}{scope}",
        f"Assumes: {result.assumption}",
        *(f"Warning: {warning}" for warning in result.warnings),
        *(f"Note: {note}" for note in result.notes),
    ]


def no_estimate_reason(result: Estimate | Difference) -> str:
    """The warning that says why a value is NaN."""
    return next((str(each) for each in result.diagnostics if each.prevents_estimate), "No estimate.")


def as_estimate(fit: Fit, study: Study, raw: Numbers) -> Estimate:
    """A method's answer, with the question that it answers."""
    limits, diagnostics = fit.joint.limits, (*fit.diagnostics, *study.diagnostics)
    value, low, high, error, raw = map(
        plain, np.broadcast_arrays(*limits.interval, limits.standard_error, raw)
    )
    return Estimate(
        value=value,
        low=low,
        high=high,
        raw=raw,
        method=fit.method,
        warnings=sentences(diagnostics),
        assumption=fit.assumption,
        sampling=study.sampling,
        confidence_level=study.confidence_level,
        threshold=study.cut if study.has_cut else None,
        width_from_labels=None if limits.width_from_labels is None else plain(limits.width_from_labels),
        standard_error=error,
        scope=study.scope,
        bounds=study.bounds if study.outcome == "rating" else None,
        notes=notes(diagnostics),
        drift=fit.drift,
        diagnostics=diagnostics,
    )
