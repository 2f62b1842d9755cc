"""Labelled rows that were drawn with unequal chances, and are their own target."""

import pytest

import quantlab as ql

# 40 rows from a stratum of 100 in which 30 are positive, and 40 from one of 1,000 in which 4 are.
LABEL = [1] * 30 + [0] * 10 + [1] * 4 + [0] * 36
ROWS = {"label": LABEL, "flagged": [1] * 40 + [0] * 40}
STRATUM, CHANCE = ["a"] * 40 + ["b"] * 40, [0.4] * 40 + [0.04] * 40
MATRIX = ql.ConfusionMatrix(tp=30, fp=10, fn=4, tn=36)


def test_strata_of_unknown_size_are_asked_for():
    for analysis, rows, sampling in (
        (ql.estimate, MATRIX, "by-prediction"),
        (ql.estimate, ql.tally(**ROWS, stratum=STRATUM), "by-stratum"),
        (ql.evaluate, MATRIX, "by-prediction"),
    ):
        with pytest.raises(ql.AmbiguousInput, match="Which rows were they drawn from"):
            analysis(rows, sampling=sampling)


def test_a_target_or_weights_or_chances_give_the_sizes():
    weight = [1 / chance for chance in CHANCE]
    for result in (
        ql.estimate(MATRIX, ql.Counts(flagged=100, total=1100), sampling="by-prediction"),
        ql.estimate(ql.tally(**ROWS, stratum=STRATUM, weight=weight), sampling="by-stratum"),
        ql.estimate(ql.tally(**ROWS, stratum=STRATUM, probability=CHANCE), sampling="by-probability"),
    ):
        assert result.value == pytest.approx(175 / 1100)


def test_rows_that_all_have_labels_have_their_own_share_whatever_their_chances():
    result = ql.estimate(ql.tally(**ROWS, probability=CHANCE), sampling="by-probability", scope="rows")
    assert (result.low, result.value, result.high) == pytest.approx((34 / 80,) * 3)


@pytest.mark.parametrize(
    ("flagged", "total", "what"), [(25, 50, "rows"), (30, 80, "flagged rows"), (50, 80, "unflagged rows")]
)
def test_exactly_these_rows_cannot_have_more_labels_than_rows(flagged, total, what):
    with pytest.raises(ql.InputError, match=f"more {what} are labelled"):
        ql.estimate(MATRIX, ql.Counts(flagged=flagged, total=total), sampling="random", scope="rows")


def test_nor_can_any_group_of_them():
    target = ql.tally(flagged=[1, 0] * 100, group=["a"] * 30 + ["b"] * 170)
    with pytest.raises(ql.InputError, match="more rows in a group are labelled"):
        ql.rank(ql.tally(**ROWS, group=STRATUM), target, sampling="random", scope="rows")
