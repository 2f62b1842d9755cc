"""Rows with no output and unsure labels, by group and in a ranking."""

import numpy as np
import pytest

import quantlab as ql
from benchmarks.systems import counted, simulated
from quantlab.analyses.ranks.ranking import ranking

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")


def failing_calls(rng):
    """System 1 is 10 points worse, and its calls fail on most of the prompts that it gets wrong.

    The other systems' calls fail too, at random.
    """
    label, judge = simulated([0.7, 0.6, 0.7], 0.9, 0.1, 2000, rng)
    judge[(label[:, 1] == 0) & (rng.random(2000) < 0.7), 1] = np.nan
    judge[:, [0, 2]] = np.where(rng.random((2000, 2)) < 0.2, np.nan, judge[:, [0, 2]])
    return label, judge


@pytest.mark.parametrize(
    ("labels", "of_failures"), [(0, False), (8, True), (100, False), (100, True)], ids=str
)
def test_a_system_whose_calls_fail_does_not_come_out_better(labels, of_failures):
    rng, covered, values = np.random.default_rng(0), [], []
    for _ in range(20):
        label, judge = failing_calls(rng)
        label[500:], label[labels:, 1] = np.nan, np.nan
        if not of_failures:
            label[np.isnan(judge[:, 1]), 1] = np.nan
        found = ranking(counted(label, judge), sampling="random")
        value, low, high = found.compared.alone.at(0)
        assert found.estimate.raw[1] > found.estimate.raw[0]
        assert high > 0
        covered.append(low <= 0.1 <= high and found.estimate.low[1] <= 0.6 <= found.estimate.high[1])
        values.append(value)
    assert np.mean(covered) >= 0.9
    if of_failures:
        assert np.mean(values) == pytest.approx(0.1, abs=0.02 if labels == 100 else 0.1)


@pytest.mark.parametrize("sampling", ["random", "separate"])
def test_a_system_with_no_output_at_all_has_no_estimate_and_any_rank(sampling):
    label, judge = simulated([0.7, 0.6, 0.3], 0.9, 0.1, 400, np.random.default_rng(0))
    label[200:], label[:, 1], judge[:, 1] = np.nan, np.nan, np.nan
    rows = counted(label, judge)
    table = ql.rank(rows.labelled, rows.unlabelled, sampling=sampling)
    assert table["group"].tolist() == [0, 2, 1] and np.isnan(table["value"][2])
    assert table.loc[2, ["low", "high", "best_rank", "worst_rank"]].tolist() == [0, 1, 1, 3]
    assert table.attrs["warnings"][0].startswith("No estimate for '1'")


@pytest.mark.parametrize("labels", [9, 200])
def test_unsure_labels_may_all_be_of_either_class(labels):
    """Two equal systems, and the rater is unsure of half of the second's positives."""
    rng = np.random.default_rng(0)
    truth, judge = simulated([0.5, 0.5], 0.7, 0.3, 1000, rng)
    unsure = (truth == 1) & (rng.random(truth.shape) < [0, 0.5])

    def analysed(mark):
        label = np.where(unsure, mark, truth.astype(int).astype(object))
        label[labels:] = None
        return ranking(counted(label, judge), sampling="random")

    found, as_no, as_yes, left_out = map(analysed, ("unsure", 0, 1, None))
    assert found.estimate.value == pytest.approx(left_out.estimate.value)
    assert (found.estimate.low <= as_no.estimate.low).all()
    assert (found.estimate.high >= as_yes.estimate.high).all()
    assert found.compared.alone.low[0] < 0 < found.compared.alone.high[0]
    assert left_out.pairs["clear"].any() or labels < 200
