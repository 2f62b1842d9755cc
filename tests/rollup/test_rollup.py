from itertools import product

import numpy as np
import pandas as pd
import pytest

import quantlab as ql
from benchmarks import rollup as benchmark
from quantlab.analyses.rollups.overall import ask
from quantlab.simulation import rollup_studies as studies
from quantlab.simulation.rollup import POST_MATRIX, Scenario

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


@pytest.mark.parametrize("kind", ["beta", "zero-inflated"])
def test_with_correlation_clustered_beats_independent_and_auto_covers(kind):
    found = benchmark.cell(kind, 0.05, "random", 12)
    assert found["clustered error"] < found["independent error"] / 2
    assert min(found["auto covers"], found["entity covers"]) >= 0.9


def test_auto_from_a_matrix_is_the_hull_of_both_formulas():
    counts = Scenario(tpr=0.85, fpr=0.02, prevalence=0.1, correlation=0.3).draw().counts
    auto, one, other = (
        ql.rollup(MATRIX, counts, sampling="random", method=m) for m in ("auto", "independent", "clustered")
    )
    assert (auto.low, auto.high) == (min(one.low, other.low), max(one.high, other.high))
    assert auto.value == pytest.approx((one.value + other.value) / 2)
    assert "whole entities" in auto.warnings[-1] and "clustered" in one.warnings[-1]


def test_flags_are_called_clustered_only_where_they_are():
    def said(correlation):
        samples = map(Scenario(tpr=0.85, fpr=0.02, prevalence=0.1, correlation=correlation).draw, range(20))
        return sum(ask(MATRIX, sample.counts, sampling="random").dispersion.clustered for sample in samples)

    assert (said(0) <= 1, said(0.1)) == (True, 20)


def test_real_posts(real_data):
    validation, target = (
        ql.read_predictions(real_data / "forum_posts_rollup.csv", part=p) for p in ("validation", "target")
    )
    for labelled, method in (("entities", "entity"), ("rows", "small-area")):
        result = ql.rollup(validation, target, sampling="random", labelled=labelled)
        assert (result.method, round(result.raw, 3)) == (method, 0.102)
        assert result.low < 0.21 < result.high and abs(result.value - 0.21) < 0.02
    with pytest.raises(ql.AmbiguousInput, match="whole entities"):
        ql.rollup(validation, target, sampling="random")


@pytest.mark.parametrize("method", ["auto", "independent", "clustered"])
def test_thousands_of_rows_do_not_underflow(method):
    counts = ql.Counts(flagged=[0, 100, 900, 5000, 0], total=[5000, 5000, 9000, 5000, 1])
    result = ql.rollup(MATRIX, counts, sampling="separate", method=method)
    assert 0 <= result.low <= result.value <= result.high <= 1
    assert result.entities["probability"][2:4].tolist() == pytest.approx([1, 1])


def test_any_small_input_gives_ordered_limits_or_a_reason():
    rng = np.random.default_rng(0)
    for _ in range(60):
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


def test_partly_labelled_entities_are_not_whole():
    rows = pd.DataFrame({"group": list("aabb"), "flagged": [1, 0, 0, 0], "label": [1, 0, 0, None]})
    both = ql.tally(rows, flagged="flagged", label="label", group="group")
    with pytest.raises(ql.InputError, match=r"partly labelled \('b'\)"):
        ql.rollup(both, both, sampling="random", labelled="entities")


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


def test_single_labelled_rows_cover_where_most_entities_have_no_positive():
    covers, _ = benchmark.from_single_rows("zero-inflated", 0.1, drift=0, repeats=4)
    assert covers == 1
