"""A streamed file gets the reading of a small one."""

import numpy as np
import pandas as pd
import pytest

import quantlab as ql
from quantlab.readers import condensing, read_file, sources, tables
from quantlab.readers.containers import parquet
from quantlab.readers.tables import SAMPLE
from tests.readers.test_predictions import LABEL, ROWS, SCORE, SCORED, same_counts

SAVE = {
    "csv": lambda rows, path: rows.to_csv(path, index=False),
    "parquet": lambda rows, path: rows.to_parquet(path),
    "jsonl": lambda rows, path: rows.to_json(path, orient="records", lines=True),
}


def in_small_batches(monkeypatch, rows=20, characters=400):
    """Make a few rows take the way of a long file: many blocks, and condensed."""
    for module in (tables, condensing, parquet):
        monkeypatch.setattr(module, "SAMPLE", rows)
    monkeypatch.setattr(sources, "_BLOCK", characters)
    monkeypatch.setattr(parquet, "_BATCH", 64)


def streamed(rows, form, folder):
    SAVE[form](rows, folder / f"rows.{form}")
    return str(folder / f"*.{form}")


@pytest.mark.parametrize("name", SCORED)
def test_a_streamed_file_reads_as_a_small_one(name, tmp_path, monkeypatch):
    data = SCORED[name]
    (path := tmp_path / "it's [1].csv").write_bytes(data if isinstance(data, bytes) else data.encode())
    small = read_file(path.read_bytes())
    in_small_batches(monkeypatch, rows=100, characters=1000)
    streamed = read_file(path)
    assert streamed.parts[""].target == small.parts[""].target
    assert same_counts(streamed.parts[""].target)
    assert streamed.notes == small.notes


def test_later_rows_of_a_stream_settle_its_reading(tmp_path, monkeypatch):
    in_small_batches(monkeypatch)
    rows = pd.DataFrame({"truth": LABEL, "probability": (100 * SCORE).round(1), "day": "01/02/2025"})
    rows.loc[:40, "probability"], rows.loc[299, "day"] = 0.5, "13/02/2025"
    for at in range(3):
        rows[100 * at : 100 * at + 100].to_csv(tmp_path / f"part{at}.csv", index=False)
    found = ql.read_predictions(str(tmp_path / "part*.csv"), group="day")
    assert found == ql.read_predictions(rows, group="day")
    assert list(found.groups) == ["2025-02-01", "2025-02-13"]
    assert found.counts(0.004).flagged > found.counts(0.005).flagged


@pytest.mark.parametrize("form", SAVE)
@pytest.mark.parametrize(
    ("written", "groups", "left_out"),
    [
        (["a", " ", "b"], ["a", "b"], 100),
        (["007", "7", "NA"], ["007", "7", "NA"], 0),
        (["01:30", "02:30"], ["01:30", "02:30"], 0),
        (["ABCDEFAB-0000-0000-0000-000000000000"], ["ABCDEFAB-0000-0000-0000-000000000000"], 0),
        (pd.array([2**60, None, 2**60 + 1], "Int64"), [str(2**60), str(2**60 + 1)], 100),
        (["2025-02-28T23:30:00-05:00", "2025-03-01T00:30:00+01:00"], ["2025-02-28", "2025-03-01"], 0),
    ],
)
def test_groups_stay_as_written(form, written, groups, left_out, tmp_path, monkeypatch):
    in_small_batches(monkeypatch)
    rows = ROWS.assign(group=pd.Series(written).take(np.arange(300) % len(written)).array)
    found = ql.read_predictions(streamed(rows[["group", "label", "score"]], form, tmp_path))
    assert list(found.groups) == groups
    assert (found.total, sum(found.left_out.values())) == (300 - left_out, left_out)


def test_a_moment_keeps_the_day_of_its_own_zone(tmp_path):
    rows = ROWS.assign(group=pd.Timestamp("2025-03-01 00:30", tz="Asia/Tokyo"))
    assert list(ql.read_predictions(streamed(rows, "parquet", tmp_path)).groups) == ["2025-03-01"]


@pytest.mark.parametrize("form", SAVE)
def test_an_open_order_of_day_and_month_is_asked(form, tmp_path):
    with pytest.raises(ql.AmbiguousInput, match="day or the month"):
        ql.read_predictions(streamed(ROWS.assign(group="04-01-2025"), form, tmp_path))


@pytest.mark.parametrize("form", ["parquet", "jsonl"])
def test_nested_fields_are_columns(form, tmp_path):
    rows = pd.DataFrame({"label": LABEL, "output": [{"score": score, "tokens": 9} for score in SCORE]})
    assert same_counts(ql.read_predictions(streamed(rows, form, tmp_path)))


@pytest.mark.parametrize("form", ["parquet", "csv"])
def test_the_moments_of_a_day_are_held_as_one(form, tmp_path, monkeypatch):
    in_small_batches(monkeypatch)
    lines, understand = [], condensing.understand
    monkeypatch.setattr(
        condensing, "understand", lambda table, *more: lines.append(len(table)) or understand(table, *more)
    )
    rows = pd.DataFrame({"score": 0.7, "group": pd.date_range("2025-01-31", periods=288, freq="10min")})
    found = ql.read_predictions(streamed(rows, form, tmp_path), period="month")
    assert found.counts(by="group").total.tolist() == [144, 144]
    assert lines[-1] == 2


def test_names_that_begin_as_dates_keep_their_times(tmp_path, monkeypatch):
    in_small_batches(monkeypatch)
    names = ["2025-01-01 09:00", "2025-01-01 10:00"] * 149 + ["other", "other"]
    found = ql.read_predictions(streamed(ROWS.assign(group=names), "csv", tmp_path))
    assert found.counts(by="group").total.tolist() == [149, 149, 2]


def test_scores_that_begin_late_are_asked_about(tmp_path):
    path = streamed(pd.DataFrame({"label": 1, "score": [np.nan] * SAMPLE + [0.7]}), "parquet", tmp_path)
    with pytest.raises(ql.AmbiguousInput, match="first 20,000 rows have none"):
        ql.read_predictions(path)
    assert ql.read_predictions(path, score="score").with_output.total == 1


@pytest.mark.parametrize("form", SAVE)
def test_a_file_that_is_cut_short_or_empty_is_refused(form, tmp_path):
    pattern, path = streamed(ROWS, form, tmp_path), tmp_path / f"rows.{form}"
    for content in (path.read_bytes()[:9], b""):
        path.write_bytes(content)
        with pytest.raises(ql.InputError):
            ql.read_predictions(pattern)
