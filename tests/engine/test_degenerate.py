"""Simulated rows that hold next to no information get a refusal or a reason, and never a crash."""

import numpy as np
import pandas as pd
import pytest

import quantlab as ql

DAYS = np.repeat(pd.date_range("2026-01-01", periods=4), 10)
FLAGGED = np.tile([1, 0], 20)


@pytest.mark.parametrize("analysis", [ql.trend, ql.monitor])
def test_a_period_with_no_weight_is_named(analysis):
    rows = ql.tally(flagged=FLAGGED, label=FLAGGED, group=DAYS, weight=1.0 * (DAYS[-1] != DAYS))
    with pytest.raises(ql.InputError, match="'2026-01-04' has a weight of 0"):
        analysis(rows, sampling="random")


def test_a_monitor_with_no_value_at_all_warns():
    rows = ql.tally(flagged=FLAGGED, label=np.where(np.arange(40) == 35, 0, np.nan), group=DAYS)
    with pytest.warns(UserWarning, match="cannot be corrected"):
        assert ql.monitor(rows, sampling="random")["value"].isna().all()


def test_a_classifier_with_no_output_has_no_metrics():
    with pytest.raises(ql.InputError, match="no output"):
        ql.evaluate(ql.tally(flagged=FLAGGED * np.nan, label=FLAGGED), sampling="random")


def test_positives_from_one_cluster_leave_the_recall_wide_open():
    label = np.arange(40) < 4
    rows = ql.tally(flagged=label ^ (np.arange(40) % 10 == 0), label=label, cluster=np.arange(40) // 4)
    point = ql.choose_threshold(rows, prevalence=0.1, n=1000, sampling="random")
    today = point.sweep.loc[point.sweep["shift"].abs().idxmin()]
    assert today["recall_high"] - today["recall_low"] > 0.9


def test_a_group_with_no_weight_cannot_be_planned_for():
    rows = ql.tally(flagged=FLAGGED, group=np.arange(40) // 10, weight=1.0 * (np.arange(40) < 30))
    with pytest.raises(ql.InputError, match="'3' has a weight of 0"):
        ql.plan_labels(target=rows, tpr=0.8, fpr=0.1, budget=20, question="groups")


def test_a_group_with_no_output_keeps_its_place_beside_unsure_labels():
    label, group = np.where(np.arange(40) == 15, "unsure", FLAGGED.astype(object)), np.arange(40) // 10
    rows = ql.tally(flagged=np.where(group == 0, np.nan, FLAGGED), label=label, group=group)
    with pytest.warns(UserWarning):
        table = ql.evaluate(rows, sampling="random", by="group").query("metric == 'accuracy'")
    assert table["value"].fillna(-1).tolist() == [-1, 1, 1, 1]
