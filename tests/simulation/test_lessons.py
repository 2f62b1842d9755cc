"""What the lessons compute, against SciPy and against rows drawn one by one."""

import numpy as np
import pytest
from scipy import stats

from quantlab.simulation import lessons
from quantlab.simulation.classifier import Classifier
from quantlab.simulation.companies import Scenario
from quantlab.simulation.rollup_studies import expected_shares


@pytest.mark.parametrize("n", [10, 1000, 10**6])
@pytest.mark.parametrize("share", [0, 0.001, 0.3, 1])
def test_typical_samples_are_within_a_row_of_the_binomials(n, share):
    quantiles = (np.arange(20) + 0.5) / 20
    ours = n * lessons.share_quantiles(share, n, quantiles)
    assert np.abs(ours - stats.binom.ppf(quantiles, n, share)).max() <= 1 + 1e-6


def test_the_start_pages_scores_have_the_classifiers_rates():
    matrix = lessons.expected_tally(Classifier(tpr=0.9, fpr=0.15)).matrix(0.5)
    assert (matrix.tpr, matrix.fpr) == pytest.approx((0.9, 0.15))


def test_corrected_intervals_miss_about_five_in_a_hundred():
    runs = [lessons.repeat_study(0.85, 0.08, 0.2, n=1000, labels=200, seed=seed) for seed in range(30)]
    assert 2 <= np.mean([run.missed(run.corrected).sum() for run in runs]) <= 6
    assert 70 <= np.mean([run.missed(run.naive).sum() for run in runs]) <= 80


def test_company_shares_match_paragraphs_drawn_one_by_one():
    scenario = Scenario(exponent=0, longest=30, tpr=0.85, fpr=0.02, prevalence=0.05, correlation=0.25)
    rng = np.random.default_rng(0)
    total = rng.choice(scenario.lengths, 200_000, p=scenario.length_chances)
    positives = rng.binomial(total, rng.beta(0.05 * 3, 0.95 * 3, len(total)))
    flagged = rng.binomial(positives, 0.85) + rng.binomial(total - positives, 0.02)
    ppv = 0.85 * 0.05 / (0.85 * 0.05 + 0.02 * 0.95)
    npv = 0.98 * 0.95 / (0.98 * 0.95 + 0.15 * 0.05)
    formula = 1 - np.mean((1 - ppv) ** flagged * npv ** (total - flagged))
    expected = np.mean(positives > 0), np.mean(flagged > 0), formula
    assert expected_shares(scenario) == pytest.approx(expected, abs=0.005)


def test_clean_companies_are_counted_as_often_as_the_binomial_says():
    companies = lessons.clean_companies(0.02, 50, 1000)
    assert np.bincount(companies.fp.astype(int))[:4] / 1000 == pytest.approx(
        stats.binom.pmf(range(4), 50, 0.02), abs=0.0011
    )
