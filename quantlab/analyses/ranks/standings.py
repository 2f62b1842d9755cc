"""A ranking as a result: its table, and that of its pairs."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from quantlab.analyses.groups import group_frame
from quantlab.analyses.ranks.possible_ranks import Pairs, pair_positions, rank_limits
from quantlab.counts import Tally
from quantlab.designs import find_design
from quantlab.results.joint import Fit
from quantlab.results.result_tables import fitted_columns, result_table
from quantlab.results.value_types import Estimate
from quantlab.study import Study

MAX_SYSTEMS = 300
UNCORRECTED = "uncorrected"


@dataclass(frozen=True)
class Ranking:
    """All that is known of the systems' order. Arrays follow the target's groups."""

    study: Study
    method: str
    """As `estimate_groups` and `difference` take it to give the same numbers."""
    fit: Fit
    estimate: Estimate
    compared: Pairs

    @property
    def names(self) -> pd.Index:
        return self.study.groups

    @property
    def is_corrected(self) -> bool:
        return self.method != UNCORRECTED

    @property
    def order(self) -> np.ndarray:
        """The systems' positions, from the highest value down. Those with no value follow by their raw one."""
        return np.lexsort((-self.estimate.raw, -self.estimate.value))

    def frame(self, columns: dict[str, Any]) -> pd.DataFrame:
        """`columns`, between the systems' names and their numbers of labels."""
        return group_frame(self.study, columns)

    @property
    def about(self) -> dict[str, Any]:
        """Further arguments for `result_table`."""
        return {}

    @cached_property
    def table(self) -> pd.DataFrame:
        """What `rank` returns."""
        best, worst = rank_limits(self.compared.together, len(self.names))
        columns = {"raw": self.estimate.raw, **fitted_columns(self.fit)}
        error = columns.pop("standard_error")
        columns |= {"best_rank": best, "worst_rank": worst, "standard_error": error}
        frame = self.frame(columns).iloc[self.order].reset_index(drop=True)
        return result_table(
            frame, kind="ranks", fit=self.fit, study=self.study, positions=self.order, **self.about
        )

    @cached_property
    def pairs(self) -> pd.DataFrame:
        """Each pair's difference, with the higher system first. The index holds the two positions.

        `low` and `high` are those of `difference`. `clear` says that the first is still ahead when all pairs
        are tested at once, as they are for the ranks.
        """
        first, second = pair_positions(len(self.names))
        place, (alone, together) = np.argsort(self.order), (self.compared.alone, self.compared.together)
        turn = place[first] > place[second]
        first, second = np.where(turn, second, first), np.where(turn, first, second)
        table = pd.DataFrame(
            {
                "first": self.names.to_flat_index()[first],
                "second": self.names.to_flat_index()[second],
                "raw": self.estimate.raw[first] - self.estimate.raw[second],
                "value": np.where(turn, 0 - alone.value, alone.value),
                "low": np.where(turn, 0 - alone.high, alone.low),
                "high": np.where(turn, 0 - alone.low, alone.high),
                "clear": np.where(turn, together.high < 0, together.low > 0),
            },
            index=pd.MultiIndex.from_arrays([first, second]),
        )
        table.attrs = {"kind": "pairs", "by": (), "bounds": self.estimate.bounds}
        return table.iloc[np.lexsort((place[second], place[first]))]


def unlabelled_study(rows: Tally, options: dict[str, Any]) -> Study:
    """By group, of rows that only the judge has seen."""
    return Study(
        validation=rows,
        target=rows,
        sampling=options["sampling"],
        design=find_design(options["sampling"]),
        threshold=options.get("threshold"),
        bands=None,
        confidence_level=options.get("confidence_level", 0.95),
        by_group=True,
    )
