"""What a rollup method returns, and what the user gets."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
import pandas as pd

from quantlab import words
from quantlab.analyses.rollups.entities import Entities
from quantlab.arrays import FloatArray
from quantlab.diagnostics import Diagnostic
from quantlab.results.joint import Fit, Limits
from quantlab.results.share import Estimate

SPAN = "independent-to-clustered"
"""The method that "auto" reports where it spans both formulas."""


@dataclass(frozen=True, kw_only=True)
class EntityFit(Fit):
    """A method's answer, with each entity's chance of being positive."""

    probability: FloatArray
    is_range: bool = False


def no_estimate(
    entities: Entities, method: str, assumption: str, reasons: tuple[Diagnostic, ...]
) -> EntityFit:
    """No value, and every share that the entities allow. `reasons` must say why."""
    interval = entities.share(np.nan, 0, entities.universe)
    return EntityFit(
        Limits(interval), method, assumption, reasons, probability=np.full(len(entities.total), np.nan)
    )


@dataclass(frozen=True, kw_only=True)
class Rollup(Estimate):
    """The share of entities that have `at_least` truly positive rows."""

    _answer_lines = 2

    at_least: int
    universe: int
    """How many entities the shares are out of."""
    is_range: bool = False
    """Whether the data gives only a range. `value` then lies within it: fit for sorting, and not for reporting."""
    _entities: Entities = field(repr=False, compare=False)
    _probability: FloatArray = field(repr=False, compare=False)

    @cached_property
    def entities(self) -> pd.DataFrame:
        """One row an entity: its `total` and `flagged` rows, and its `probability` of being positive."""
        return pd.DataFrame(
            {
                "entity": self._entities.names,
                "total": self._entities.total.astype(np.int64),
                "flagged": self._entities.flagged.astype(np.int64),
                "probability": self._probability,
            }
        )

    @cached_property
    def by_length(self) -> pd.DataFrame:
        """The `raw` share and the corrected `value` among entities of 0, 1, 2–3, 4–7, … rows."""
        each = self._entities.count
        table = self.entities.assign(
            raw=each * (self._entities.flagged >= self.at_least),
            probability=each * self._probability,
            entities=each.astype(np.int64),
        )
        if absent := self.universe - int(each.sum()):
            rowless = pd.DataFrame([{"total": 0, "raw": 0.0, "probability": 0.0, "entities": absent}])
            table = pd.concat([rowless, table])
        bands = table.groupby(np.frexp(table["total"].to_numpy())[1])
        count = bands["entities"].sum()
        return pd.DataFrame(
            {
                "shortest": bands["total"].min(),
                "longest": bands["total"].max(),
                "entities": count,
                "raw": bands["raw"].sum() / count,
                "value": bands["probability"].agg(pd.Series.sum, skipna=False) / count,
                "is_range": self.is_range,
            }
        ).reset_index(drop=True)

    def __str__(self) -> str:
        rule = words.rows(self.at_least, "positive row")
        lead = f"Entities with at least {rule}, out of {words.number(self.universe)}"
        answer, *details = super().__str__().splitlines()
        if self.is_range:
            limits = f"{words.percent(self.low)} and {words.percent(self.high)}"
            answer = (
                f"Corrected share: between {limits} (only a range, at {words.level(self.confidence_level)})"
            )
        return "\n".join([lead, answer, *details])
