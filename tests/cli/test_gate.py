"""The gate passes or fails a build only on evidence."""

from argparse import Namespace

import numpy as np
import pandas as pd
import pytest
from scipy.stats import binomtest

import quantlab as ql
from quantlab.cli.gate import gate
from quantlab.intervals import Interval, share_interval
from quantlab.results.simultaneous import simultaneous


def status(table, under=None, over=None):
    args = Namespace(fail_under=under, fail_over=over, confidence_level=0.95)
    gate(args, table)
    return args.status


def shares(hits, size):
    return pd.DataFrame(share_interval(hits, size, 0.95)._asdict())


@pytest.mark.parametrize("bar", [["--fail-under", 0], ["--fail-over", 1], ["--fail-under", 0.5]])
def test_no_estimate_is_undecided_whatever_the_bar(cli, bar):
    found, _, said = cli("estimate", "tp=50,fp=50,fn=50,tn=50", "50/100", "--sampling", "separate", *bar)
    assert found == 3 and "without an estimate" in said


def test_a_row_without_an_estimate_stops_a_pass_and_not_a_failure():
    assert status(shares([90, 0], [100, 0]), under=0) == 3
    assert status(shares([10, 0], [100, 0]), under=0.5) == 1


def test_the_limits_are_wilsons_at_bonferronis_level():
    def wilson(level):
        return np.transpose(
            [binomtest(hits, 80).proportion_ci(level, "wilson") for hits in (0, 3, 40, 79, 80)]
        )

    alone = Interval(*(1 + 4 * each for each in (np.array([0, 3, 40, 79, 80]) / 80, *wilson(0.95))))
    np.testing.assert_allclose(simultaneous(alone, 0.95, (1, 5))[1:], 1 + 4 * wilson(0.99))


@pytest.mark.parametrize(("systems", "bar"), [(12, 0.8), (12, 0.05), (2000, 0.5)])
def test_many_systems_exactly_at_the_bar_seldom_fail(systems, bar):
    rng = np.random.default_rng(0)
    tables = [shares(rng.binomial(200, bar, systems), 200) for _ in range(200 if systems == 12 else 40)]
    assert np.mean([(table["high"] < bar).any() for table in tables]) > 0.1
    assert np.mean([status(table, under=bar) == 1 for table in tables]) <= 0.05


def test_a_pass_needs_no_correction_and_one_bad_system_still_fails():
    table = shares([172] * 12, 200)
    assert status(table, under=table["low"].min()) == 0
    assert status(shares([172] * 11 + [135], 200), under=0.8) == 1


def test_a_crash_is_no_failed_gate(cli, monkeypatch):
    monkeypatch.setattr(ql.Estimate, "__str__", lambda self: 1 / 0)
    found = cli("estimate", "tp=90,fp=5,fn=10,tn=95", "50/100", "--sampling", "separate", "--fail-under", 0.9)
    assert found[0] not in (0, 1, 3)
