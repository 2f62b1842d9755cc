"""Periods, `trend` and its curve. All streams are simulated."""

import numpy as np
import pandas as pd
import pytest

import quantlab as ql
from benchmarks.over_time import counted, line_change, stream

TIME = np.linspace(0, 1, 24)
RISING = 0.1 + 0.2 * TIME
pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")


def streams(shares, runs, **options):
    rng = np.random.default_rng(0)
    return [counted(stream(shares, rng, **options)) for _ in range(runs)]


@pytest.mark.parametrize(
    ("names", "unit", "steps"),
    [
        (["2024-10-01", "2024-01-01", "2024-04-01"], "quarter", [0, 1, 3]),
        (pd.to_datetime(["2024-01-01", "2024-01-02", "2024-01-09"]), "day", [0, 1, 8]),
        (pd.period_range("2024-11", periods=3, freq="M"), "month", [0, 1, 2]),
        (pd.period_range("2024-12-23", periods=3, freq="W"), "week", [0, 1, 2]),
        (["Q1 2025", "Q2 2024", "Q4 2024"], "quarter", [0, 2, 3]),
        (["2020-W53", "2021-W1", "2020-W9"], "week", [0, 44, 45]),
    ],
)
def test_periods_keep_their_order_and_spacing_in_a_file_too(names, unit, steps, tmp_path):
    rows = ql.tally(flagged=[1, 0, 1], group=names)
    ql.write_tally(rows, tmp_path / "counts.json")
    for each in (rows, ql.read_predictions(tmp_path / "counts.json")):
        assert (each.periods.unit, each.periods.steps) == (unit, steps)


def test_with_every_label_the_trend_is_the_least_squares_line_over_irregular_dates():
    rng, days = np.random.default_rng(0), np.array([0, 1, 2, 10, 11, 40])
    day = np.repeat(days, rng.integers(50, 300, len(days)))
    rows = pd.DataFrame(
        {"date": pd.Timestamp("2025-01-01") + pd.to_timedelta(day, "D"), "y": rng.random(len(day)) < 0.3}
    )
    result, shares = (
        ql.trend(ql.tally(rows, flagged="y", label="y", group="date"), sampling="random"),
        rows.groupby("date")["y"].mean(),
    )
    assert result.value == pytest.approx(40 * np.polyfit(days, shares, 1)[0])
    assert result.around("2025-01-11").value == pytest.approx(shares[3:].mean() - shares[:3].mean())
    assert np.isnan(ql.plot(result).data[1].y).any()  # The long gap breaks the line.


@pytest.mark.parametrize(
    "options",
    [{"tpr": 0.9 - 0.45 * TIME}, {"labels": 2}, {"labels": 50 * (TIME < 0.5), "tpr": 0.9 - 0.2 * TIME}],
    ids=["recall halves", "sparse labels", "labels stop"],
)
def test_the_trend_and_its_band_cover(options):
    results = [ql.trend(rows, sampling="random") for rows in streams(RISING, 60, **options)]
    assert np.mean([each.low <= 0.2 <= each.high for each in results]) >= 0.9
    assert (
        np.mean([pd.Series(RISING).between(each.curve["low"], each.curve["high"]) for each in results]) > 0.92
    )


def test_one_matrix_allows_for_drift():
    matrix = ql.ConfusionMatrix(tp=850, fn=150, fp=50, tn=950)
    (rows,) = streams(0.2 + 0 * TIME, 1, tpr=0.85 - 0.3 * TIME, labels=0, rows=20_000)
    allowing, trusting = (ql.trend(matrix, rows, sampling="separate", drift=each) for each in (None, 0))
    assert trusting.high < 0 < allowing.high and "drift" in allowing.warnings[0]


def test_labels_drawn_by_verdict_at_changing_rates_with_weights():
    rng, found = np.random.default_rng(0), []
    for _ in range(30):
        month = np.repeat(np.arange(12), 600)
        weight = rng.choice([1.0, 3.0], len(month))
        truth = rng.random(len(month)) < 0.1 + month / 11 * np.where(weight > 1, 0.2, 0)
        flagged = rng.random(len(month)) < np.where(truth, 0.8, 0.1)
        drawn = rng.random(len(month)) < np.where(flagged, 0.1 + 0.03 * month, 0.06)
        rows = pd.DataFrame(
            {"month": month, "flagged": flagged, "label": np.where(drawn, truth, np.nan), "w": weight}
        )
        rows = ql.tally(rows, flagged="flagged", label="label", group="month", weight="w")
        found.append(ql.trend(rows, sampling="by-prediction"))
    assert np.mean([each.value for each in found]) == pytest.approx(0.15, abs=0.025)
    assert np.mean([each.low <= 0.15 <= each.high for each in found]) >= 0.9


def test_periods_borrow_from_the_trend_and_the_curve_beats_their_own_labels():
    shares = 0.05 + 0.1 * np.linspace(0, 1, 40)
    runs = streams(shares, 12, tpr=0.9 * 0.05 / shares, fpr=0.01, labels=25)  # The raw share does not move.
    rises = [line_change(ql.estimate_groups(rows, sampling="random")["value"]) for rows in runs]
    assert np.mean(rises) > 0.085
    own = [ql.estimate_groups(rows, sampling="random", method="direct")["value"] for rows in runs]
    curves = [ql.trend(rows, sampling="random").curve["value"] for rows in runs]
    assert np.std(curves - shares) < np.std(own - shares) / 2


def test_bad_input_gets_one_sentence():
    dates = ["2025-01-01", "2025-01-02", "2025-01-03", "2025-13-04"]
    rows = pd.DataFrame({"date": dates * 5, "flagged": [1, 0] * 10, "label": [1, 0] * 10})
    for part, roles, said in [
        (rows, {"label": "label"}, "'2025-13-04' in data row 4 is no date"),
        (rows[rows["date"] < dates[2]], {"label": "label"}, "at least 3 periods"),
        (rows[rows["date"] < dates[3]], {}, "No row has a label, and there is no confusion matrix"),
    ]:
        with pytest.raises(ql.InputError, match=said):
            ql.trend(ql.tally(part, flagged="flagged", group="date", **roles), sampling="random")
