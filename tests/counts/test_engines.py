"""Every engine gives the counts that `score > threshold` gives on the raw rows."""

from decimal import Decimal

import duckdb
import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from scipy.special import expit

from quantlab import AmbiguousInput, ConfusionMatrix, Counts, InputError, tally
from quantlab.counts import NO_OUTPUT, UNSURE, tally_by
from quantlab.counts.columns import Columns
from quantlab.counts.engines import condense
from quantlab.counts.grid import GRID, cuts_with

NAN, INF = float("nan"), float("inf")
OFF_GRID = [1 / 3, 0.123456, 0.1234561, 0.1 + 0.2, 1e-30, -2.345, 5e12, 1e300]
without_spark = pytest.mark.parametrize("engine", ["pandas", "polars", "duckdb"], indirect=True)
"""For what happens after the engine has answered. Each Spark query takes a second."""


def hard_scores(dtype):
    """Each cut, the numbers next to it, halfway points, and scores crowded near 0 and 1."""
    rng = np.random.default_rng(0)
    cuts = cuts_with(OFF_GRID[:-1]).astype(dtype)
    sides = [np.nextafter(cuts, dtype(end)) for end in (-INF, INF)]
    spread = [expit(rng.normal(0, 15, 3000)), rng.random(1000), np.sinh(rng.normal(0, 12, 2000))]
    ends = [-0.0, -1e30, 1e30, 2e9, -2e9]
    return np.concatenate([cuts, *sides, (cuts[1:] + cuts[:-1]) / 2, *spread, ends]).astype(dtype)


@pytest.mark.parametrize(("dtype", "thresholds"), [(np.float64, OFF_GRID), (np.float32, OFF_GRID[:-1])])
def test_every_cut_gives_the_raw_count(engine, dtype, thresholds):
    scores = hard_scores(dtype)
    counted = tally(engine(pa.table({"s": scores})), score="s", thresholds=thresholds)
    cuts = cuts_with(thresholds)
    assert counted.counts(cuts).flagged.tolist() == [(scores > cut).sum() for cut in cuts.tolist()]
    assert counted == tally(pd.DataFrame({"s": scores}), score="s", thresholds=thresholds)


def test_decimal_scores_are_read_as_written(engine):
    scores = [Decimal(n) / 100 for n in range(-300, 301)]
    counted = tally(engine(pa.table({"s": pa.array([*scores, None], pa.decimal128(38, 18))})), score="s")
    cuts = GRID[abs(GRID) < 4].tolist()
    expected = [sum(map(Decimal(repr(cut)).__lt__, scores)) for cut in cuts]
    assert counted.counts(cuts).flagged.tolist() == expected
    assert counted.total - counted.with_output.total == 1


def test_gaps_of_every_kind_are_reported_and_never_flagged(engine):
    rows = [
        (0.9, 1.0, 7.0, 1, 2),
        (0.8, NAN, 7.0, None, 3),
        (0.2, None, 8.0, 2, 5),
        (0.1, 0.0, 8.0, 2, 7),
        (0.7, 0.0, 9.0, 2, 0),
        *[(score, 1.0, 7.0, 1, 10) for score in (NAN, None, INF, -INF)],
        (NAN, 1.0, None, 1, 100),
        (0.9, 1.0, None, 1, 1000),
        (0.9, 1.0, NAN, 1, 1000),
    ]
    roles = ("score", "label", "group", "fold", "count")
    table = pa.table(dict(zip(roles, zip(*rows, strict=True), strict=True)))
    counted = tally(engine(table), **{role: role for role in roles})
    assert counted.left_out == {"with no group": 2100}
    assert counted.count[(counted.level == NO_OUTPUT) & (counted.label == 1)].sum() == 40
    assert counted.counts(by="group") == Counts(flagged=[5, 0], total=[5, 12])
    assert counted.matrix() == ConfusionMatrix(tp=2, fp=0, fn=0, tn=7)
    assert counted.counts(by="fold").total.tolist() == [2, 12]
    assert [str(name) for name in (*counted.groups, *counted.folds)] == ["7", "8", "1", "2"]
    assert counted.score_sum.sum() == pytest.approx(0.9 * 2 + 0.8 * 3 + 0.2 * 5 + 0.1 * 7)


def test_booleans_topics_and_odd_names(engine):
    names = ["a.b", "*", "q\"'`; --", "^c.*$", "c0"]
    columns = [
        [True, False, None, True, True],
        [True, None, False, False, True],
        pa.array(["NA", "007", "NA", "007", ""]).dictionary_encode(),
        ["x", "x", "x", "x", None],
        [9, 9, 9, 9, 9],
    ]
    frame = engine(pa.table(columns, names=names))
    parts = tally_by(frame, [names[3]], flagged=names[0], label=names[1], group=names[2])
    assert set(parts) == {("x",), (None,)}
    assert list(parts["x",].groups) == ["007", "NA"]
    assert parts["x",].counts(by="group") == Counts(flagged=[1, 1], total=[2, 1])
    assert parts["x",].matrix() == ConfusionMatrix(tp=1, fp=1, fn=0, tn=0)
    assert (parts["x",].total, parts["x",].labels) == (4, 3)
    assert list(parts[None,].groups) == [""]


@without_spark
def test_whole_number_scores_and_a_column_of_nulls(engine):
    table = pa.table({"s": pa.array([1, 3, 5, None], pa.int8()), "y": pa.array([None] * 4, pa.float64())})
    counted = tally(engine(table), score="s", label="y")
    assert (counted.counts(3), counted.labels) == (Counts(flagged=1, total=3), 0)


@without_spark
def test_no_rows(engine):
    table = pa.table({"s": [0.5], "g": ["a"], "n": [1]}).slice(0, 0)
    assert tally(engine(table), score="s", group="g", count="n").total == 0


@without_spark
def test_bad_columns_are_named(engine):
    table = pa.table(
        {"s": [0.1, 0.2], "text": ["0.1", "0.2"], "y": [-1, 1], "gap": [1.0, NAN], "null": [1, None]}
    )
    frame = engine(table)
    for options, message in [
        ({"score": "S"}, "no column 'S'"),
        ({"score": "text"}, "'text' must hold numbers"),
        ({"score": "s", "label": "y"}, "'y' must hold 0 or 1, but has -1"),
        ({"flagged": "s"}, "'s' must hold 0 or 1"),
        *[({"score": "s", "count": name}, f"Column '{name}' must") for name in ("y", "gap", "null")],
    ]:
        with pytest.raises(InputError, match=message):
            tally(frame, **options)


def test_crossed_groups_unsure_labels_and_a_further_key(engine):
    rows = pd.DataFrame(
        {
            "f": [1, 0, 1, 1, 0, 1],
            "y": ["1", "Unsure", None, "0", "unsure", "1"],
            "outlet": ["b", "a", "b", None, "a", "b"],
            "year": [2021, 2020, 2020, 2020, 2020, 2021],
            "age": [30, 30, 40, 40, 40, 30],
        }
    )
    frame = engine(pa.Table.from_pandas(rows))
    counted = tally_by(frame, [], flagged="f", label="y", group=["outlet", "year"], keys={"age": "age"})[()]
    assert counted.group_columns().to_dict("list") == {"outlet": ["a", "b", "b"], "year": [2020, 2020, 2021]}
    assert counted.counts(by="group") == Counts(flagged=[0, 1, 2], total=[2, 1, 2])
    assert (counted.labels, counted.count[counted.label == UNSURE].sum()) == (2, 2)
    assert counted.left_out == {"with no group": 1}
    assert counted.count @ counted.names["age"].to_numpy()[counted.keys["age"]] == 170


def test_a_column_that_looks_like_a_weight_is_asked_about(engine):
    frame = engine(pa.table({"f": [1, 0, 1], "y": [1, NAN, None], "Survey weight": [1.0, 2.0, 9.0]}))
    with pytest.raises(AmbiguousInput) as asked:
        tally(frame, flagged="f", label="y")
    assert (asked.value.argument, asked.value.choices) == ("weight", ("Survey weight", ""))


@pytest.mark.xdist_group("spark")
@pytest.mark.filterwarnings("ignore")
def test_a_spark_timestamp_keeps_its_day(spark):
    session = spark.newSession()
    session.conf.set("spark.sql.session.timeZone", "America/New_York")
    rows = session.sql("SELECT 1 AS f, timestamp'2025-01-31 23:30:00' AS moment")
    assert list(tally(rows, flagged="f", group="moment").groups) == [pd.Timestamp("2025-01-31 23:30")]


def test_only_counts_leave_the_engine():
    rows = duckdb.connect().sql("SELECT i / 2e5 AS s FROM range(200000) t(i)")
    _, cells = condense(rows, Columns(score="s"), GRID)
    assert cells["count"].sum() == 200_000
    assert len(cells) < 500
