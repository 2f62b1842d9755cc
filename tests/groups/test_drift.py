"""Groups that have no labels of their own, and take their error rates from elsewhere."""

import numpy as np
import pandas as pd
import pytest

import quantlab as ql
from benchmarks import groups as benchmark
from benchmarks.groups import ONE_MATRIX, covers, judged

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")


def width(table):
    return (table["high"] - table["low"]).mean()


def test_one_matrix_covers_the_real_groups(real_data):
    sets = (pd.read_csv(real_data / f"{name}.csv") for name in benchmark.PROTOTYPE_WIDTHS)
    tables = [judged(*benchmark.halves(rows, rows["split"] == "validation"), **ONE_MATRIX) for rows in sets]
    together = pd.concat(tables)
    assert covers(together).mean() >= 0.92 and width(together) <= 0.75
    assert min(covers(table).mean() for table in tables) >= 0.85
    assert together["value"].isna().mean() < 0.005


def test_with_no_drift_each_group_gets_the_interval_of_a_whole_target():
    matrix, counts = (
        ql.ConfusionMatrix(tp=135, fp=15, fn=30, tn=70),
        ql.Counts(flagged=[40, 300], total=[100, 500]),
    )
    each = ql.estimate(matrix, counts, sampling="separate")
    default, none = (
        ql.estimate_groups(matrix, counts, sampling="separate", drift=drift) for drift in (None, 0)
    )
    np.testing.assert_allclose(none[["value", "low", "high"]].T, [each.value, each.low, each.high])
    np.testing.assert_allclose(default["value"], each.value)
    assert (default["low"] < none["low"]).all() and (default["high"] > none["high"]).all()
    assert "a drift of 0.3" in default.attrs["warnings"][0] and not none.attrs["warnings"]


@pytest.mark.parametrize("sampling", ["random", "separate"])
def test_the_spread_that_many_labelled_groups_show_replaces_the_default(sampling):
    def widths(variation):
        sides = benchmark.other_groups(np.random.default_rng(0), variation, labelled=60, size=150)
        measured = [judged(*sides, sampling=sampling, drift=drift) for drift in (None, 0)]
        return *map(width, measured), width(judged(*sides, **ONE_MATRIX))

    for variation, least, most in ((0, 0, 0.6), (0.6, 1.3, 3)):
        default, without, one_matrix = widths(variation)
        assert default == pytest.approx(without, rel=0.15)
        assert least < default / one_matrix < most


@pytest.mark.parametrize("sampling", ["random", "separate"])
def test_labels_that_all_come_from_one_group_cover_the_others(sampling):
    rng = np.random.default_rng(0)
    cases = [benchmark.other_groups(rng, 0.25, labelled=1, size=400) for _ in range(25)]
    default, none = (
        pd.concat(judged(*sides, scores=False, sampling=sampling, drift=drift) for sides in cases)
        for drift in (None, 0)
    )
    assert covers(default).mean() >= 0.93 > covers(none).mean()
    assert width(default) < 0.85
