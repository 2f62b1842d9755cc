from decimal import Decimal

import numpy as np
import pandas as pd
import pytest

from quantlab import ConfusionMatrix, Counts, InputError, tally
from quantlab.counts.grid import GRID


def test_the_grid_holds_the_thresholds_that_people_type():
    typed = [float(f"0.{n:02}") for n in range(100)] + [1, 0.001, 0.025, 0.995, 0.9999, 1e-9, -0.5, 2.5, 50]
    assert np.isin(typed, GRID).all()
    assert (np.diff(GRID) > 0).all()


@pytest.mark.parametrize(
    "scores",
    [
        pd.array([0.3, 0.75, None], dtype="Float64"),
        pd.array([0.3, 0.75, None], dtype="Float32"),
        np.array([0.25, 0.75, np.nan], dtype=np.float16),
        np.array([Decimal("0.3"), 0.75, pd.NA], dtype=object),
        pd.Categorical([0.3, 0.75, None]),
        pd.array([False, True, None], dtype="boolean"),
    ],
)
@pytest.mark.parametrize("labels", [pd.array([0, None, 1], dtype="Int8"), [False, None, True]])
def test_pandas_types(scores, labels):
    counted = tally(pd.DataFrame({"s": scores, "y": labels}, index=[5, 5, 2]), score="s", label="y")
    assert counted.counts(0.3) == Counts(flagged=1, total=2)
    assert counted.matrix(0.3) == ConfusionMatrix(tp=0, fp=0, fn=0, tn=1)
    assert (counted.total, counted.labels, counted.left_out) == (3, 2, {})


def test_groups_are_the_same_however_they_are_held():
    held = [["b", "a"], pd.Categorical(["b", "a"], categories=["z", "b", "a"]), np.array(["b", "a"], object)]
    assert len({tally(pd.DataFrame({"f": [1, 0], "g": g}), flagged="f", group="g") for g in held}) == 1


def test_the_frame_is_left_as_it_was():
    frame = pd.DataFrame({"s": [0.2, np.inf], "y": [1, 0], "g": [3, 4], "n": [2.0, 3.0]})
    before = frame.copy(deep=True)
    tally(frame, score="s", label="y", group="g", fold="g", count="n")
    pd.testing.assert_frame_equal(frame, before)


@pytest.mark.parametrize(
    ("frame", "options", "message"),
    [
        ({"s": [0.5]}, {"score": "s"}, "not dict"),
        ("rows.csv", {"score": "s"}, "read_predictions reads files"),
        (pd.DataFrame({"s": [0.5]}), {}, "either score or flagged"),
        (pd.DataFrame({"s": [0.5]}), {"score": np.array([0.5])}, "column's name"),
        (pd.DataFrame([[0.1, 0.9]], columns=["s", "s"]), {"score": "s"}, "More than one column"),
        (pd.DataFrame({"s": pd.to_datetime(["2025-01-01"])}), {"score": "s"}, "must hold numbers"),
        (pd.DataFrame({"s": [0.5], "g": [["a"]]}), {"score": "s", "group": "g"}, "names, numbers or dates"),
        (pd.DataFrame({"s": [0.5]}), {"score": "s", "thresholds": [np.nan]}, "finite"),
    ],
)
def test_refusals(frame, options, message):
    with pytest.raises(InputError, match=message):
        tally(frame, **options)
