import numpy as np
import pytest
from scipy import stats

import quantlab as ql
from quantlab.analyses.rollups.expected_shares import (
    chance_flagged,
    chance_positive,
    raw_bias,
    raw_mse,
    raw_share,
    true_share,
)


def test_known_chances():
    assert chance_flagged(0.85, 0.10, 0.10, 10) == pytest.approx(1 - 0.825**10)
    assert chance_flagged(0.85, 0.02, 0, 30, at_least=2) == pytest.approx(0.1205, abs=5e-5)


@pytest.mark.parametrize("rows", [0, 1, 2, 7, 50, 400, 5000])
@pytest.mark.parametrize(("p", "rho"), [(0.0001, 0.3), (0.05, 0.001), (0.3, 0.5), (0.66, 0.95)])
@pytest.mark.parametrize("at_least", [1, 3])
def test_correlated_rows_are_beta_binomial(rows, p, rho, at_least):
    expected = stats.betabinom.sf(at_least - 1, rows, p * (1 / rho - 1), (1 - p) * (1 / rho - 1))
    found = chance_positive(p, rows, at_least=at_least, correlation=rho)
    assert found == pytest.approx(expected, rel=1e-4, abs=1e-10)


def test_fully_correlated_rows_act_as_one():
    assert chance_positive(0.2, 30, correlation=1) == pytest.approx(0.2)


def test_one_row_each_is_the_row_level_theory():
    tpr, fpr = np.array([[0.6], [0.9]]), np.array([0.0, 0.1, 0.3])
    assert raw_bias(tpr, fpr, 0.2, np.ones(40)) == pytest.approx(ql.bias(tpr, fpr, 0.2))
    assert raw_mse(tpr, fpr, 0.2, [1], entities=[40]) == pytest.approx(ql.mse(tpr, fpr, 0.2, 40))


def test_shares_and_error_match_a_simulation():
    rng = np.random.default_rng(0)
    lengths = rng.integers(0, 30, 50)
    positives = rng.binomial(lengths, rng.beta(0.1 * 4, 0.9 * 4, (8000, 50)))
    raw = (rng.binomial(positives, 0.8) + rng.binomial(lengths - positives, 0.05) >= 2).mean(1)
    options = {"at_least": 2, "correlation": 0.2}
    truth = true_share(0.1, lengths, **options)
    assert truth == pytest.approx((positives >= 2).mean(), abs=0.002)
    assert raw_share(0.8, 0.05, 0.1, lengths, **options) == pytest.approx(raw.mean(), abs=0.002)
    assert raw_mse(0.8, 0.05, 0.1, lengths, **options) == pytest.approx(((raw - truth) ** 2).mean(), rel=0.04)
