"""What every design knows. The defaults are those of rows drawn from the target with equal chances."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np
import pandas as pd

from quantlab.arrays import FloatArray, IntArray
from quantlab.counts import UNLABELLED, ConfusionMatrix, Tally
from quantlab.errors import AmbiguousInput, InputError

Edges = tuple[float, ...]
_ONE_STRATUM = pd.RangeIndex(1)


@dataclass(frozen=True)
class Design:
    """One way to choose the labelled rows."""

    key: ClassVar[str]
    """The value of `sampling`."""
    label: ClassVar[str]
    """The answer to "How were the labelled rows chosen?"."""
    example: ClassVar[str]
    chosen: ClassVar[str]
    """Ends the phrase "200 labelled rows ..."."""
    assumption: ClassVar[str]
    from_target: ClassVar[bool] = True
    """Whether the labelled rows are a sample of the target. If not, only α and β carry over."""
    reweights: ClassVar[bool] = False
    """Whether some rows were likelier to be drawn, so that the labelled rows need weights."""
    uses_bands: ClassVar[bool] = False
    role: ClassVar[str | None] = None
    """The role that the labelled rows must have."""

    @property
    def mirrors_target(self) -> bool:
        """Whether the labelled rows, as they are, should look like the target."""
        return self.from_target and not self.reweights

    @property
    def needs_sizes(self) -> bool:
        """Whether only the target can say how many rows a labelled row stands for."""
        return self.reweights

    def fits(self, validation: ConfusionMatrix | Tally) -> bool:
        """Whether the labelled rows have what this design needs."""
        return self.role is None or getattr(validation, self.role, None) is not None

    def strata(self, rows: Tally, edges: Edges) -> tuple[pd.Index, IntArray]:
        """The names of the parts within which rows were drawn, and each cell's part."""
        return _ONE_STRATUM, np.zeros_like(rows.level)

    def chances(self, rows: Tally) -> FloatArray | None:
        """Each labelled cell's chance of being drawn. None where all rows of a stratum had the same."""
        return None

    def check(self, validation: Tally, target: Tally, edges: Edges) -> None:
        """Raise if the data contradicts the design, or lacks what it needs."""
        if not self.fits(validation):
            raise InputError(
                f"Sampling {self.key!r} needs each labelled row's {self.role}. Name that column with {self.role}."
            )
        if not self.from_target:
            return
        if (validation.weight is None) != (target.weight is None):
            have, lack = (
                ("target has", "labelled rows")
                if validation.weight is None
                else ("labelled rows have", "target")
            )
            raise InputError(
                f"The {have} weights. With sampling {self.key!r} the labelled rows are rows of the target, so "
                f"give the {lack} the same weight column."
            )
        if validation.cluster is None and target.cluster is not None:
            raise AmbiguousInput(
                f"The target has clusters (column {column(target, 'cluster')}), and the labelled rows do not. Which "
                "cluster is each labelled row from? Give them that column too. If the rows were not drawn in "
                "clusters, read the target with none.",
                "cluster",
                (target.columns.get("cluster", "cluster"), False),
            )
        if validation.probability is not None:
            rows = validation.labelled
            if self.chances(rows) is None and _differ_within(self.strata(rows, edges)[1], rows.probability):
                raise InputError(
                    f"The labelled rows had unequal chances of being drawn, which sampling {self.key!r} cannot "
                    "use. Use sampling 'by-probability'."
                )

    def check_sizes(self, rows: Tally) -> None:
        """Ask for the target, if `rows` stand in for it and cannot say how large each stratum is."""
        if self.needs_sizes and rows.weight is None and (rows.label != UNLABELLED).all():
            raise AmbiguousInput(
                "Every row has a label, so nothing says how common each verdict, score band or stratum is. Which "
                "rows were they drawn from? Give those rows, or their counts, as the rows to count. If these are "
                "all the rows, say that the labels were drawn at random.",
                "target",
            )

    def simplified(self, validation: Tally, target: Tally) -> "Design":
        """The plainest design that means the same on this data."""
        return self

    def as_target(self, rows: Tally) -> Tally:
        """What rows stand for when all of them are labelled, and there is no other target."""
        return rows


def column(rows: Tally, role: str) -> str:
    """The quoted name of the column that has a role."""
    return repr(rows.columns.get(role, role))


def _differ_within(stratum: IntArray, values: FloatArray | None) -> bool:
    spread = pd.Series(values).groupby(stratum).agg(["min", "max"])
    return not np.allclose(spread["min"], spread["max"], rtol=1e-6, atol=0)
