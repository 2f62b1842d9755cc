"""evaluate, against published figures, literal formulas and simulation."""

import numpy as np
import pytest
from scipy.stats import binomtest

import quantlab as ql
from benchmarks import classes as study

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")
LIMITS = ["value", "low", "high"]


def values(table, metric):
    return table.loc[table["metric"] == metric, "value"].round(3).tolist()


def test_the_accuracies_are_those_of_olofsson_and_others(olofsson):
    table = ql.evaluate(*olofsson, sampling="by-prediction")
    assert values(table, "precision") == [0.880, 0.733, 0.927, 0.963]
    assert values(table, "recall") == [0.749, 0.847, 0.935, 0.962]
    assert values(table, "accuracy") == [0.947]
    assert table.columns.tolist() == ["class", "metric", *LIMITS, "standard_error"]
    assert table["class"].isna().tolist() == [False] * 16 + [True]


@pytest.mark.parametrize("sampling", ["random", "separate"])
def test_a_test_set_alone_gets_its_own_rates(sampling):
    table = ql.evaluate(ql.ConfusionMatrix(tp=135, fp=15, fn=30, tn=70), sampling=sampling).set_index(
        "metric"
    )
    assert table["value"].tolist() == pytest.approx([0.9, 135 / 165, 70 / 85, 270 / 315, 205 / 250])
    for metric, hits, size in (("recall", 135, 165), ("specificity", 70, 85), ("accuracy", 205, 250)):
        assert table.loc[metric, LIMITS[1:]].tolist() == pytest.approx(
            binomtest(hits, size).proportion_ci(), abs=0.012
        )


def test_separate_labels_give_the_metrics_at_the_targets_own_mix(counted):
    matrix, shares = np.array([[80, 15, 5], [10, 70, 20], [4, 6, 90]]), np.array([0.02, 0.28, 0.7])
    table = ql.evaluate(counted(matrix), counted(1000 * shares @ matrix), sampling="separate")
    assert table["value"].to_numpy() == pytest.approx(study.truth_of(shares[:, None] * matrix / 100)[3:])


def test_scores_are_cut_at_the_threshold():
    rows = ql.tally(score=[0.1, 0.4, 0.4, 0.9], label=[0, 0, 1, 1], count=[50, 10, 20, 20])
    for sampling in ("random", "separate"):
        assert values(ql.evaluate(rows, sampling=sampling), "recall") == [0.5]
        assert values(ql.evaluate(rows, sampling=sampling, threshold=0.3), "precision") == [0.8]


def test_recall_allows_for_misses_that_no_label_showed():
    matrix, counts = ql.ConfusionMatrix(tp=90, fp=10, fn=0, tn=100), ql.Counts(flagged=200, total=10_000)
    recall = ql.evaluate(matrix, counts, sampling="by-prediction").set_index("metric").loc["recall"]
    assert recall["value"] == 1
    assert recall["low"] == pytest.approx(180 / (180 + 9800 * 0.03), abs=0.05)


def test_rows_that_all_have_labels_leave_no_doubt_about_themselves(counted):
    table = ql.evaluate(counted([[8, 1, 1], [2, 7, 1], [0, 3, 9]]), sampling="random", scope="rows")
    assert (table["high"] - table["low"]).max() < 1e-9


def test_a_class_that_is_never_predicted_has_no_precision(counted):
    table = ql.evaluate(counted([[40, 5, 0], [5, 40, 0], [5, 5, 0]]), sampling="random")
    assert table.loc[8:9, "value"].tolist() == pytest.approx([np.nan, 0], nan_ok=True)
    assert "no precision for 'c'" in table.attrs["warnings"][0]


@pytest.mark.parametrize("sampling", ["separate", "random", "by-prediction"])
def test_any_matrix_gives_ordered_limits(counted, sampling):
    rng = np.random.default_rng(5)
    for _ in range(25):
        size = rng.integers(2, 5)
        matrix = rng.poisson(rng.choice([0.3, 5, 1e6]), (size, size))
        matrix[0, 0] += 1
        target = rng.poisson(rng.choice([1, 1e9]) * rng.random(size)) + np.eye(size)[0]
        value, low, high = (
            ql.evaluate(counted(matrix), counted(target), sampling=sampling)[LIMITS].to_numpy().T
        )
        assert (
            np.diff([0 * low, low, np.where(np.isnan(value), low, value), high, 0 * low + 1], axis=0) >= -1e-9
        ).all()


@pytest.mark.parametrize("sampling", study.DESIGNS)
def test_shares_and_metrics_are_covered(sampling):
    rng = np.random.default_rng(6)
    cells = study.population(3, rng)
    low, high = np.array(
        [study.limits(*study.drawn(cells, sampling, 240, rng), sampling) for _ in range(25)]
    ).T
    truth = study.truth_of(cells.sum(0))[:, None]
    assert ((low <= truth) & (truth <= high)).mean() > 0.93
    assert np.median(high - low) < 0.25


def test_ratings_are_refused():
    with pytest.raises(ql.InputError, match="ratings"):
        ql.evaluate(ql.tally(score=[1, 2], label=[1, 3], bounds=(1, 5)), sampling="random")
