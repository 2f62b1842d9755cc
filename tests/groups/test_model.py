"""The parts of the groups model, against brute force and simulation."""

import numpy as np
import pytest
from scipy import stats
from scipy.special import expit, log_expit, logsumexp

import quantlab as ql
from quantlab.engine.groups import mixed
from quantlab.engine.groups.effective_labels import effective_labels
from quantlab.engine.groups.group_tables import binned
from quantlab.engine.groups.shares import _count_limits
from quantlab.gathering import gather


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def problem(rng, groups=30):
    """Two bins, with 10 labels in each."""
    rows, x = np.full((groups, 2), 10.0), np.array([[-0.5], [0.5]])
    positives = rng.binomial(10, expit(rng.normal(-0.5, 1, (groups, 1)) + 2 * x.T)).astype(float)
    return mixed.MixedModelData(
        positives=positives,
        rows=rows,
        row_terms=x,
        group_terms=np.ones((groups, 1)),
        scale=np.ones(groups),
        prior_mean=np.zeros(2),
        prior_sd=np.full(2, 3.0),
        mean_sigma=1.0,
    )


def test_the_posterior_matches_brute_force_on_a_grid(rng):
    data = problem(rng)
    slopes, centres, sigmas = np.linspace(1, 3.4, 17), np.linspace(-1.5, 0.5, 21), np.linspace(0.05, 2, 27)
    t = np.linspace(-8, 8, 321)
    logits = slopes[:, None, None] * data.row_terms + t
    likelihood = np.exp(
        data.positives @ log_expit(logits) + (data.rows - data.positives) @ log_expit(-logits)
    )
    prior = stats.t.pdf(t, mixed.FREEDOM, centres[:, None, None], np.hypot(sigmas, mixed.STEP)[:, None])
    b, c, sigma = np.ix_(slopes, centres, sigmas)
    logs = np.log(np.einsum("bgt,cst->bcsg", likelihood, prior)).sum(-1)
    logs += np.log(sigma) - 2 * sigma - (b**2 + c**2) / 18
    weights = np.exp(logs - logsumexp(logs))
    means = [(weights * each).sum() for each in (b, c, sigma)]
    errors = [
        np.sqrt((weights * (each - mean) ** 2).sum()) for each, mean in zip((b, c), means, strict=False)
    ]

    mode = mixed.posterior_mode(data)
    assert [*mode.parameters[:2], mode.sigmas @ mode.sigma_weights] == pytest.approx(means, abs=0.03)
    assert np.sqrt(np.diag(mode.covariance))[:2] == pytest.approx(errors, rel=0.06)


def labels_of(**columns):
    return effective_labels(binned(gather(ql.tally(**columns), sampling="random", by_group=True)))


def test_labels_count_by_kishs_effective_number(rng):
    weight, group = rng.lognormal(size=400), np.arange(400) % 4
    found = labels_of(flagged=0 * group, label=rng.integers(2, size=400), group=group, weight=weight)
    assert found.size == pytest.approx(np.bincount(group, weight) ** 2 / np.bincount(group, weight**2))


@pytest.mark.parametrize(("alike", "units"), [(True, 50), (False, 200)])
def test_rows_of_one_cluster_count_once_only_if_they_err_alike(alike, units, rng):
    cluster = np.arange(2000) // 4
    label = rng.integers(2, size=2000)[cluster if alike else slice(None)]
    found = labels_of(flagged=0 * label, label=label, group=cluster % 10, cluster=cluster)
    assert found.size == pytest.approx(units, rel=0.15)


@pytest.mark.parametrize("rows", [6, 40, 400])
@pytest.mark.parametrize("chance", [0.02, 0.5])
def test_the_limits_of_a_count_leave_the_binomials_tails_outside(rows, chance):
    moments = (np.array([each]) for each in (chance, chance * (1 - chance) / rows, rows))
    _, low, high = rows * np.ravel(_count_limits(*moments, 0.95))
    exact = stats.binom(rows, chance)
    assert (low, high) == pytest.approx(exact.interval(0.95), abs=0.75)
    assert exact.cdf(np.floor(high)) - exact.cdf(np.ceil(low) - 1) > 0.88
