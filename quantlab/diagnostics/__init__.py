"""What speaks against a result: a code with its numbers. Code tests the code, and people read the sentence."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from enum import Enum

import numpy as np
from numpy.typing import ArrayLike

from quantlab import words
from quantlab.diagnostics.wording import Code

__all__ = ["NOTE_SHARE", "Code", "Diagnostic", "found", "notes", "sentences"]

NOTE_SHARE = 0.005
"""Rows that are a smaller part of their side than this hardly move an answer, so what concerns them is a note."""


@dataclass(frozen=True)
class Diagnostic:
    """One finding. A detail whose name ends in `_share` is shown in percent.

    >>> print(Diagnostic(Code.NONE_FLAGGED, {"positives": 1200}))
    No estimate: none of the 1,200 true positives is flagged. Try a lower threshold.
    """

    code: Enum
    details: Mapping[str, float | str] = field(default_factory=dict)
    cases: tuple[int, int] = (1, 1)
    """Where the counts were arrays: in how many entries this was found, and how many there are."""
    remark: Enum | None = None
    """A sentence to add, about the place where this was found."""
    is_note: bool = False
    """Whether its effect is too slight for a warning."""

    @property
    def prevents_estimate(self) -> bool:
        """Whether this is the reason for a value of NaN."""
        return bool(self.code.value.startswith("No estimate"))

    def about(self, **details: float | str) -> "Diagnostic":
        """The same finding with some details replaced, such as the `target` that it concerns."""
        return replace(self, details={**self.details, **details})

    def __str__(self) -> str:
        shown = {name: _shown(name, value) for name, value in {"target": "target", **self.details}.items()}
        parts = [self.code.value.format(**shown)]
        if self.cases[1] > 1:
            parts.insert(0, "In {:,} of {:,} cases (numbers from the first):".format(*self.cases))
        if self.remark is not None:
            parts.append(self.remark.value)
        return " ".join(parts)


def _shown(name: str, value: float | str) -> str:
    if isinstance(value, str):
        return value
    return words.percent(value) if name.endswith("_share") else words.number(value)


def found(where: ArrayLike, code: Enum, **details: ArrayLike) -> tuple[Diagnostic, ...]:
    """One diagnostic, with the details of the first entry `where` it holds; or none."""
    if not np.any(where):
        return ()
    mask, *arrays = np.broadcast_arrays(np.asarray(where, dtype=bool), *details.values())
    first = {name: array[mask].item(0) for name, array in zip(details, arrays, strict=True)}
    return (Diagnostic(code, first, (int(mask.sum()), mask.size)),)


def sentences(diagnostics: Iterable[Diagnostic]) -> tuple[str, ...]:
    """The warnings among the diagnostics, each said once. Reasons for no estimate come first."""
    warnings = sorted(
        (each for each in diagnostics if not each.is_note), key=lambda each: not each.prevents_estimate
    )
    return tuple(dict.fromkeys(map(str, warnings)))


def notes(diagnostics: Iterable[Diagnostic]) -> tuple[str, ...]:
    """The notes among them."""
    return tuple(dict.fromkeys(str(each) for each in diagnostics if each.is_note))
