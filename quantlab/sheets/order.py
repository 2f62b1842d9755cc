"""What a new sheet is to hold."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Any

import pandas as pd

from quantlab import words
from quantlab.sheets.rounds import Round

NO_OUTPUT_BAND = "with no output"


@dataclass(frozen=True, kw_only=True, eq=False)
class SheetOrder:
    """The part of a plan that `draw_sheet` follows."""

    labels: int
    """The labels to add to any earlier ones. 0 once the margin is reached."""
    sampling: str = "random"
    """The design to draw by, which is one of those that draw from the target."""
    bands: tuple[float, ...] | None = None
    """The score cuts to draw by. None for a random sample, and for a target of bare verdicts."""
    allocation: tuple[int, ...]
    """The labels for each band, verdict, predicted class or group, in order. Otherwise one number."""
    labelled: str
    """What a label is for: `"rows"`, whole `"entities"`, or the rows of whole `"clusters"`."""
    threshold: float | None
    """None unless the scores are not probabilities: otherwise the new labels use the scores in full."""
    confidence_level: float = 0.95
    wanted_margin: float | None = None
    """The margin that was asked for."""
    warnings: tuple[str, ...] = ()
    labels_so_far: int = 0
    question: str = "overall"
    outcome: str = "share"
    """What a label is: `"share"` for yes or no, `"classes"` or `"rating"`."""
    band_names: tuple[str, ...] = field(default=(), repr=False)
    """The bands that `allocation` is for, within each group. Empty where the classifier's output plays no part."""
    band_factors: tuple[float, ...] = field(default=(), repr=False)
    """For a draw by weight, the factor on the weights in each band."""
    groups: pd.Index | None = field(default=None, repr=False)
    """The groups that `allocation` is for."""
    answers: Mapping[str, Any] = field(default_factory=dict, repr=False)
    """How the target's groups were read, where that differs from the earlier sheets."""
    rounds: tuple[Round, ...] = field(default=(), repr=False)
    """The earlier sheets."""
    pilot_design: Mapping[str, Any] = field(default_factory=dict, repr=False)
    """The `sampling` and `bands` of labels in the target file itself, if the sheet adds to those."""


def band_names(bands: tuple[float, ...] | None, classes: tuple[str, ...] | None = None) -> tuple[str, ...]:
    """What to call each predicted class, each band, or each verdict where there are no bands.

    >>> band_names((0.2, 0.6))
    ('scored up to 0.2', 'scored 0.2 to 0.6', 'scored above 0.6')
    """
    if classes:
        return tuple(f"predicted {name!r}" for name in classes)
    if bands is None:
        return "unflagged", "flagged"
    middle = [f"scored {low:.12g} to {high:.12g}" for low, high in pairwise(bands)]
    return f"scored up to {bands[0]:.12g}", *middle, f"scored above {bands[-1]:.12g}"


def group_name(group: object) -> str:
    """What to call a group, which may be crossed from several columns."""
    return words.listed([", ".join(map(str, group)) if isinstance(group, tuple) else group])
