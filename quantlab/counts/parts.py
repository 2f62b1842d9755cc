"""The counts on one topic or class, and the two sides of an analysis among them."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from typing import Any

import pandas as pd

from quantlab import words
from quantlab.counts.matrix import ConfusionMatrix, Counts
from quantlab.counts.sides import as_tally
from quantlab.counts.tallies import Tally
from quantlab.errors import AmbiguousInput, InputError


@dataclass(frozen=True, kw_only=True)
class Part:
    """What a file says about one topic or class.

    - A matrix is `validation` alone, and a table of them by threshold is `by_threshold` alone.
    - Rows with no labels are `target` alone. So is one row an entity with N and K, as `Counts` of arrays.
    - Rows with some or all labels are one tally that is both `validation` and `target`.
    - Rows split by a column are `validation`, a `target` whose labels are hidden, and `truth`.
    """

    validation: ConfusionMatrix | Tally | None = None
    target: Counts | Tally | None = None
    truth: Tally | None = None
    """The target with its labels, if every target row has one. Only for scoring methods."""
    by_threshold: Mapping[float, ConfusionMatrix] | None = None
    entities: tuple[str, ...] | None = None
    """The names that go with `Counts` of arrays."""

    def changed(self, change: Callable[[str, Any], Any], *kinds: type) -> "Part":
        """With `change(role, side)` for each side of these `kinds`. A tally that is both sides stays one object."""
        sides = {role: side for role, side in vars(self).items() if isinstance(side, kinds)}
        made = {id(side): change(role, side) for role, side in sides.items()}
        return replace(self, **{role: made[id(side)] for role, side in sides.items()})

    @property
    def named_target(self) -> Counts | Tally | None:
        """The target, as a tally with named groups if it is one line for each with N and K."""
        if self.entities is None or self.target is None:
            return self.target
        return replace(as_tally(self.target), names={"group": pd.Index(self.entities)})

    @property
    def pooled_counts(self) -> "Part":
        """With N and K added up over the entities, for a share of rows."""
        if not isinstance(self.target, Counts):
            return self
        return replace(self, target=self.target.pooled, entities=None)


def single(parts: Mapping[str, Part], only: str | None = None) -> tuple[str, Part]:
    """The topic that `only` names, or the only one."""
    if only is None and len(parts) > 1:
        raise AmbiguousInput("There are several topics or classes. Which one?", "only", list(parts)[:20])
    if only is not None and only not in parts:
        raise InputError(f"There is no topic or class {only!r}. There are {words.listed(parts, most=20)}.")
    topic = next(iter(parts)) if only is None else only
    return topic, parts[topic]


def sides(
    part: Part, topic: str = "", threshold: float | None = None
) -> tuple[ConfusionMatrix | Tally, Counts | Tally]:
    """A part's validation and target. `threshold` picks from a table of matrices."""
    where = f" for topic {topic!r}" if topic else ""
    if part.target is None:
        raise InputError(f"There are no rows to count{where}. Give a file of predictions, or two counts.")
    if part.by_threshold:
        if threshold is None:
            raise AmbiguousInput("At which threshold were the rows flagged?", "threshold", part.by_threshold)
        if threshold not in part.by_threshold:
            known = words.listed(part.by_threshold, most=20)
            raise InputError(f"The table has no matrix at threshold {threshold:g}. It has {known}.")
        return part.by_threshold[threshold], part.target
    if part.validation is None:
        raise InputError(f"There is no validation{where}. Give a confusion matrix or labelled rows for it.")
    return part.validation, part.target
