from dataclasses import replace
from itertools import product

import numpy as np
import pytest

import quantlab as ql
from quantlab.analyses.rollups.from_rows import ask
from quantlab.simulation import rollup_studies as studies
from quantlab.simulation.companies import MAX_COMPANIES, MAX_LONGEST, POST_MATRIX, Scenario

MATRIX = ql.ConfusionMatrix(tp=85, fp=18, fn=15, tn=882)


def test_the_posts_example():
    sample = Scenario().draw()
    result = ql.rollup(POST_MATRIX, sample.counts, sampling="random", method="independent")
    assert sample.total[:10].tolist() == [2, 6, 0, 2, 20, 21, 0, 0, 0, 1]
    assert (sample.truth, result.raw, round(result.value, 6)) == (0.608, 0.592, 0.606341)
    assert result.low < sample.truth < result.high


@pytest.mark.parametrize("at_least", [1, 2, 3])
def test_each_entitys_chance_is_the_sum_over_all_its_possible_truths(at_least):
    flagged, total = [0, 1, 2, 3, 0], [4, 4, 5, 3, 0]
    result = ql.rollup(
        MATRIX,
        ql.Counts(flagged=flagged, total=total),
        sampling="random",
        method="independent",
        at_least=at_least,
    )
    for k, n, found in zip(flagged, total, result.entities["probability"], strict=True):
        chances = np.array([MATRIX.ppv] * k + [1 - MATRIX.npv] * (n - k))
        truths = (truth for truth in product([0, 1], repeat=n) if sum(truth) >= at_least)
        assert found == pytest.approx(sum(np.where(truth, chances, 1 - chances).prod() for truth in truths))


def test_separate_labels_do_not_lend_their_own_predictive_values():
    sample = Scenario(companies=20_000, tpr=0.85, fpr=0.02, prevalence=0.01).draw()
    balanced = ql.ConfusionMatrix.from_rates(tpr=0.85, fpr=0.02, positives=5000, negatives=5000)
    result = ql.rollup(balanced, sample.counts, sampling="separate", method="independent")
    assert result.value == pytest.approx(sample.truth, abs=0.01)


def test_flags_are_called_clustered_only_where_they_are():
    def said(correlation):
        samples = map(Scenario(tpr=0.85, fpr=0.02, prevalence=0.1, correlation=correlation).draw, range(20))
        return sum(ask(MATRIX, sample.counts, sampling="random").dispersion.clustered for sample in samples)

    assert (said(0) <= 1, said(0.1)) == (True, 20)


@pytest.mark.parametrize("method", ["auto", "independent", "clustered"])
def test_thousands_of_rows_do_not_underflow(method):
    counts = ql.Counts(flagged=[0, 100, 900, 5000, 0], total=[5000, 5000, 9000, 5000, 1])
    result = ql.rollup(MATRIX, counts, sampling="separate", method=method)
    assert 0 <= result.low <= result.value <= result.high <= 1
    assert result.entities["probability"][3] == pytest.approx(1)


def test_any_small_input_gives_ordered_limits_or_a_reason():
    rng = np.random.default_rng(0)
    for _ in range(25):
        matrix = ql.ConfusionMatrix(**dict(zip(vars(MATRIX), rng.choice([0, 1, 7, 400], 4), strict=True)))
        total = np.append(rng.choice([0, 1, 3, 60], rng.integers(6)), 2)
        counts = ql.Counts(flagged=rng.binomial(total, rng.choice([0, 0.3, 1])), total=total)
        result = ql.rollup(
            matrix, counts, sampling=rng.choice(["random", "separate"]), at_least=rng.integers(1, 3)
        )
        assert 0 <= result.low <= result.high <= 1
        assert result.low <= result.value <= result.high or "No estimate" in " ".join(result.warnings)


def test_entities_without_rows_stay_in_the_denominator():
    counts = ql.Counts(flagged=[1, 0], total=[2, 3])
    alone, among = (
        ql.rollup(MATRIX, counts, sampling="random", method="independent", universe=n) for n in (None, 10)
    )
    assert among.value == pytest.approx(alone.value / 5)
    assert among.by_length["entities"].tolist() == [8, 2]


def test_a_topic_that_fails_stops_no_other():
    counts = Scenario().draw().counts
    table = ql.rollup_topics(
        {"tax": POST_MATRIX}, {"tax": counts, "war": counts}, sampling="random"
    ).set_index("topic")
    assert table.loc["tax", "value"] == ql.rollup(POST_MATRIX, counts, sampling="random").value
    assert "no validation for topic 'war'" in table.loc["war", "error"]


def test_the_studies_closed_forms_match_their_simulations():
    scenario = Scenario(tpr=0.85, fpr=0.02, prevalence=0.05, correlation=0.3)
    assert studies.repeated(scenario, 0).mean().tolist() == pytest.approx(
        studies.expected_shares(scenario), abs=0.004
    )
    skew = studies.by_skew(scenario, 0.85, 0).dropna()
    assert skew["simulated"].tolist() == pytest.approx(skew["bias"].tolist(), abs=0.015)
    table = studies.by_correlation(scenario, 500, 0)
    closed = table.dropna()
    assert closed["simulated"].tolist() == pytest.approx(closed["expected"].tolist(), abs=0.015)
    worst = table.groupby("method")["simulated"].max()
    assert worst["independent"] > 0.05 > 0.02 > worst["clustered"]


@pytest.mark.parametrize("companies", [10, 100_000])
@pytest.mark.parametrize(("longest", "exponent"), [(1, 3), (50, 1.3), (1000, 0), (1000, 3)])
def test_the_fitted_simulation_has_a_bounded_size(companies, longest, exponent):
    scenario = Scenario(companies=companies, longest=longest, exponent=exponent)
    runs, size = studies.fitted_universes(scenario)
    assert 10 <= size <= min(companies, 1000) and 1 <= runs <= 8
    assert runs * size * (scenario.lengths @ scenario.length_chances) <= 40_000


def test_no_study_of_the_largest_scenario_draws_a_million_companies(monkeypatch):
    drawn, draw = [], Scenario.draw
    monkeypatch.setattr(Scenario, "draw", lambda self, seed: drawn.append(self.companies) or draw(self, seed))
    largest = Scenario(companies=MAX_COMPANIES, longest=MAX_LONGEST, exponent=0)
    for study, settings in (
        (studies.repeated, ()),
        (studies.by_skew, (0.85,)),
        (studies.by_correlation, (250,)),
    ):
        drawn.clear()
        study(largest, *settings, 0)
        assert 0 < sum(drawn) < 10**6
    for name in ("companies", "longest"):
        with pytest.raises(ql.InputError, match=name):
            replace(largest, **{name: getattr(largest, name) + 1})
