"""Condense a Polars, DuckDB or Spark frame where it lives, so that only counts come back.

Engines round, cast and divide in different ways, and some put NaN above every number. So arithmetic here
only finds the nearest cut. A comparison with that cut, built to be the very same double, picks the side.
"""

from typing import Any

import narwhals as nw
import numpy as np
import pandas as pd

from quantlab.arrays import FloatArray
from quantlab.counts import spec
from quantlab.counts.columns import Columns, must_hold_numbers
from quantlab.counts.grid import GRID
from quantlab.errors import InputError
from quantlab.texts import from_arrow

_OPERATIONS = spec.Operations(
    within=lambda x, low, high: (x.is_finite() & x.is_between(low, high)).fill_null(False),
    where=lambda holds, x: nw.when(holds).then(x),
    floor=lambda x: x.floor(),
    lowest=lambda values: nw.min_horizontal(*values),
)


def _stretches() -> tuple[FloatArray, FloatArray]:
    """Where the grid's spacing changes, and for each stretch a scale at which its cuts are whole numbers.

    A whole number divided by the scale is the cut itself, to the last bit. That fails for 1e-5 alone, whose
    double is too far from it, so that stretch takes the next finer scale. Beyond the grid, all is one step.
    """
    digits = np.round(-np.log10(np.diff(GRID))).astype(int)
    scales = np.array([1e-300, *(float(f"1e{-4 if n == -5 else n}") for n in digits), 1e-300])
    changes = np.flatnonzero(np.diff(scales))
    return GRID[changes], scales[np.r_[0, changes + 1]]


def column_names(native: Any) -> list[str]:
    """The names of a frame's columns."""
    return _numbered(native)[1]


def in_pandas(native: Any) -> pd.DataFrame:
    """All of a frame's rows."""
    frame, names = _numbered(native)
    return collect(frame).set_axis(names, axis=1)


def samples(native: Any, wanted: list[str], raters: list[str], size: int) -> list[pd.DataFrame]:
    """The `wanted` columns of the first rows, and of the first labelled ones."""
    frame, names = _numbered(native)
    schema, code = frame.collect_schema(), {name: f"c{names.index(name)}" for name in (*wanted, *raters)}
    given = [~nw.col(code[name]).is_null() for name in raters] or [nw.lit(False)]
    for at, name in enumerate(raters):
        given[at] &= ~nw.col(code[name]).is_nan() if schema[code[name]].is_float() else nw.lit(True)
    labelled = frame.with_columns(labelled=nw.any_horizontal(*given, ignore_nulls=True)).filter(
        nw.col("labelled")
    )
    found = (collect(each.select(*map(code.__getitem__, wanted)).head(size)) for each in (frame, labelled))
    return [rows.set_axis(wanted, axis=1) for rows in found]


def condense(native: Any, columns: Columns, cuts: FloatArray | None) -> tuple[pd.DataFrame, pd.DataFrame]:
    """A few pandas rows, each of which stands for rows of `native` that share a cell; and their sums.

    The first frame has the columns' own names, and holds values that fall in that cell. A value that is
    not allowed always comes back, so that the one check, on pandas rows, sees it.
    """
    frame, names = _numbered(native)
    schema = frame.collect_schema()
    code = {name: f"c{names.index(name)}" for name in columns.names}

    def numbers(name: str) -> nw.Expr:
        return _numbers(nw.col(code[name]), schema[code[name]], name)

    exact = {code[name]: nw.col(code[name]) for name in (*columns.naming, *columns.raters)}
    if columns.flagged is not None:
        is_name = columns.classes is not None or columns.flagged in columns.naming
        exact[code[columns.flagged]] = nw.col(code[columns.flagged]) if is_name else numbers(columns.flagged)
    values = {role: numbers(name).cast(nw.Float64) for role, name in columns.numeric.items()}
    has_label = [~nw.col(code[name]).is_null() for name in columns.raters] or [nw.lit(False)]
    keys = spec.parting_keys(values, nw.any_horizontal(*has_label, ignore_nulls=True), _OPERATIONS)
    sums = spec.row_sums(values, _OPERATIONS) | {"count": values.get("count", nw.lit(1.0, nw.Float64))}
    shown = {name: f"shown{i}" for i, name in enumerate(code) if code[name] not in exact}
    score = {} if columns.one_score is None else {"score": numbers(columns.one_score)}
    frame = frame.select(**exact, **keys, **sums, **score, **{shown[name]: numbers(name) for name in shown})
    levels: list[str] = []
    if cuts is not None:
        frame, levels = with_levels(frame, cuts)
    cells = collect(
        frame.group_by([*exact, *keys, *levels]).agg(
            *(nw.col(name).sum() for name in sums), *(nw.col(name).max() for name in shown.values())
        )
    )
    rows = pd.DataFrame({name: cells[shown.get(name, code[name])] for name in code})
    rows.index = pd.Index(np.full(len(rows), -1))  # An engine's rows have no order to name them by.
    return rows, cells[[*sums, *(name for name in ("top", "confidence") if name in keys)]]


def with_levels(frame: nw.LazyFrame[Any], cuts: FloatArray) -> tuple[nw.LazyFrame[Any], list[str]]:
    """Add columns, and name them, whose values are equal only for rows with `score` at the same level.

    Scores that are not finite become null. The column `wide` holds the score as a double.
    """
    precision = frame.collect_schema()["score"]
    score, wide, scale, nearest = map(nw.col, ("score", "wide", "scale", "nearest"))
    above = score > (nearest / scale).cast(precision)
    frame = (
        frame.with_columns(score=nw.when(score.is_finite()).then(score))
        .with_columns(wide=score.cast(nw.Float64))
        .with_columns(scale=_lookup(wide, *_stretches(), usual=0.5))
        .with_columns(nearest=(wide * scale + 0.5).floor().cast(nw.Float64))
        .with_columns(level=(nearest + above.cast(nw.Float64) - 0.5) / scale)
    )
    extra = np.setdiff1d(cuts, GRID)
    if not extra.size:
        return frame, ["level"]
    with np.errstate(over="ignore"):
        extra = extra.astype(np.float32) if precision == nw.Float32 else extra
    return frame.with_columns(extra=_lookup(wide, extra, np.arange(extra.size + 1.0))), ["level", "extra"]


def collect(frame: nw.LazyFrame[Any]) -> pd.DataFrame:
    """Run the query. Whole numbers stay whole beside nulls, and single precision stays single."""
    return from_arrow(frame.collect(backend="pyarrow").to_native(), integer_object_nulls=True)


def _numbered(native: Any) -> tuple[nw.LazyFrame[Any], list[str]]:
    """The frame with columns c0, c1, ... and their old names, in which engines would read dots and stars."""
    frame = nw.from_native(native, pass_through=True)
    if not isinstance(frame, nw.DataFrame | nw.LazyFrame):
        raise InputError(
            f"tally takes a pandas, Polars, DuckDB or PySpark frame, not {type(native).__name__}. "
            "read_predictions reads files."
        )
    names = frame.collect_schema().names()
    plain = [f"c{i}" for i in range(len(names))]
    if frame.implementation.is_spark_like():
        # Arrow would give a timestamp in UTC, where a late evening in the session's time zone is the next day.
        renamed = frame.to_native().toDF(*plain)
        local = (f"CAST({c} AS timestamp_ntz)" if kind == "timestamp" else c for c, kind in renamed.dtypes)
        frame = nw.from_native(renamed.selectExpr(*local).toDF(*plain))
    elif frame.implementation.is_duckdb():
        by_position = ", ".join(f"#{i + 1} AS {name}" for i, name in enumerate(plain))
        frame = nw.from_native(frame.to_native().project(by_position))
    else:
        frame = frame.rename(dict(zip(names, plain, strict=True)))
    return frame.lazy(), names


def _numbers(column: nw.Expr, dtype: nw.dtypes.DType, name: str) -> nw.Expr:
    """The column as floats. Single precision stays single."""
    if dtype == nw.Float32:
        return column
    if dtype.is_decimal():
        # A direct cast can land one double away from the nearest.
        return column.cast(nw.String).cast(nw.Float64)
    if dtype.is_numeric() or dtype in (nw.Boolean, nw.Unknown):
        return column.cast(nw.Float64)
    raise must_hold_numbers(name)


def _lookup(x: nw.Expr, edges: FloatArray, values: FloatArray, usual: float | None = None) -> nw.Expr:
    """`values[searchsorted(edges, x)]` as a tree of comparisons: balanced, or shortest near `usual`."""
    if not len(edges):
        return nw.lit(float(values[0]))
    at = len(edges) // 2 if usual is None else int(np.argmin(abs(edges - usual)))
    return (
        nw.when(x > float(edges[at]))
        .then(_lookup(x, edges[at + 1 :], values[at + 1 :], usual))
        .otherwise(_lookup(x, edges[:at], values[: at + 1], usual))
    )
