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
from quantlab.results.value_types import Estimate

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

    answer_lines = 2

    at_least: int
    universe: int
    """How many entities the shares are out of."""
    is_range: bool = False
    """Whether the data gives only a range. `value` then lies within it: fit for sorting, and not for reporting."""
    only_found: bool = False
    """Whether some entities have no rows, and count as negative although a search may have missed theirs."""
    _entities: pd.DataFrame = field(repr=False, compare=False)
    """As `entities`, with the `count` of entities that each line stands for."""

    @cached_property
    def entities(self) -> pd.DataFrame:
        """One row an entity: its `total` and `flagged` rows, and its `probability` of being positive."""
        named = self._entities.dropna(subset="entity")
        return named[["entity", "total", "flagged", "probability"]].astype(
            {"total": np.int64, "flagged": np.int64}
        )

    @cached_property
    def by_length(self) -> pd.DataFrame:
        """The `raw` share and the corrected `value` among entities of 0, 1, 2–3, 4–7, … rows."""
        lines, each = self._entities, self._entities["count"]
        table = pd.DataFrame(
            {
                "total": lines["total"].astype(np.int64),
                "raw": each * (lines["flagged"] >= self.at_least),
                "probability": each * lines["probability"],
                "entities": each.astype(np.int64),
            }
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
        lead += ", counting only what the search found" if self.only_found else ""
        answer, *details = super().__str__().splitlines()
        if self.is_range:
            limits = f"{words.percent(self.low)} and {words.percent(self.high)}"
            answer = (
                f"Corrected share: between {limits} (only a range, at {words.level(self.confidence_level)})"
            )
        return "\n".join([lead, answer, *details])
