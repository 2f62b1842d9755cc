"""Several judges in one tally. Its key `judges` tells apart every combination of their outputs.

The names of that key have a column for each judge. The first judge whose outputs are on the label's scale also gives
each cell its level, so that it serves wherever one classifier is meant: for the raw share, precision and recall, and
a draw by prediction.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from quantlab.arrays import FloatArray, IntArray
from quantlab.counts.grid import cuts_with, levels
from quantlab.counts.names import positions
from quantlab.counts.spec import JUDGES, NO_OUTPUT
from quantlab.counts.tallies import Tally


def combinations(outputs: pd.DataFrame) -> tuple[IntArray, pd.MultiIndex]:
    """Each row's place among the combinations of outputs, and those. A missing number is NaN, and missing text ""."""
    plain = pd.DataFrame({str(name): _numbers_or_text(column) for name, column in outputs.items()})
    place = plain.groupby(list(plain), dropna=False).ngroup().to_numpy()
    return place, pd.MultiIndex.from_frame(plain.iloc[np.unique(place, return_index=True)[1]])


def _numbers_or_text(column: pd.Series) -> np.ndarray:
    column = column.astype(object) if column.dtype.kind not in "biuf" else column
    numbers = pd.to_numeric(column, errors="coerce").to_numpy(dtype=np.float64, na_value=np.nan)
    if np.isnan(numbers).sum() == column.isna().sum():
        return np.where(np.isfinite(numbers), numbers, np.nan)
    return np.asarray(column.fillna("").astype(str).to_numpy(dtype=object))


def outputs_of(rows: Tally) -> pd.DataFrame | None:
    """A row for each combination and a column for each judge, if the tally has several."""
    return rows.names[JUDGES].to_frame(index=False) if JUDGES in rows.names else None


def only_judges(rows: Tally, judges: Sequence[str]) -> Tally:
    """The same rows, as if they had been counted with these judges alone."""
    place, names = combinations(rows.names[JUDGES].to_frame(index=False)[list(judges)])
    return led_by_first_judge(rows.with_cells(keys={JUDGES: place[rows.keys[JUDGES]]}, names={JUDGES: names}))


def led_by_first_judge(rows: Tally, thresholds: ArrayLike | None = None) -> Tally:
    """With the levels of the first judge that can give them. If that is the only judge, the key goes."""
    outputs, cell = rows.names[JUDGES].to_frame(index=False), rows.keys[JUDGES]
    readable = ((name, _on_label_scale(column, rows)) for name, column in outputs.items())
    name, output = next(((name, each) for name, each in readable if each is not None), (None, None))
    if output is None:
        return rows.with_cells(level=NO_OUTPUT, cuts=None, score_sum=0 * rows.count)
    missing, output = np.isnan(output), np.nan_to_num(output)
    are_verdicts = rows.classes is not None or (rows.bounds is None and np.isin(output, (0, 1)).all())
    cuts = None if are_verdicts else cuts_with(thresholds)
    level = np.where(missing, NO_OUTPUT, output.astype(np.int64) if cuts is None else levels(output, cuts))
    alone = {"keys": {JUDGES: None}, "names": {JUDGES: None}} if outputs.shape[1] == 1 else {}
    counted = rows.with_cells(level=level[cell], cuts=cuts, score_sum=rows.count * output[cell], **alone)
    return replace(counted, columns={**rows.columns, "output": str(name)})


def _on_label_scale(column: pd.Series, rows: Tally) -> FloatArray | None:
    """A judge's outputs as positions among the classes, as chances of a yes, or as ratings. NaN where it has none."""
    given = (column.notna() & (column != "")).to_numpy()
    if not given.any():
        return None
    if rows.classes is not None:
        code, values = pd.factorize(column[given])
        at, output = positions(pd.Index(rows.classes), pd.Index(values)), np.full(len(column), np.nan)
        output[given] = at[code]
        return output if (at >= 0).all() else None
    if column.dtype.kind != "f" or not (rows.bounds or column[given].between(0, 1).all()):
        return None
    return np.asarray(column.to_numpy())
