"""Costs, and floors on precision and recall, under each design."""

import re

import numpy as np
import pytest
from scipy.special import expit
from scipy.stats import beta

import quantlab as ql
from benchmarks import floors as simulated

MATRIX = ql.ConfusionMatrix(tp=160, fp=40, fn=40, tn=760)


def choose(validation, **options):
    return ql.choose_threshold(validation, **{"prevalence": 0.2, "n": 1000} | options)


def rows(labels, seed=0, **roles):
    label, score = simulated.scored(labels, np.random.default_rng(seed))
    return ql.tally(score=score, label=label, **roles)


@pytest.mark.parametrize("costs", [(1, 1), (1, 9), (3, 1)])
def test_with_calibrated_scores_the_least_cost_is_at_the_ratio_of_the_costs(costs):
    rng = np.random.default_rng(0)
    score = expit(rng.normal(-1, 2, 400_000))
    label = rng.random(len(score)) < score
    point = choose(ql.tally(score=score, label=label), prevalence=label.mean(), objective="cost", costs=costs)
    assert point.threshold == pytest.approx(costs[0] / sum(costs), abs=0.025)
    flagged = score > point.threshold
    assert point.cost == pytest.approx(np.mean(costs[0] * (flagged & ~label) + costs[1] * (~flagged & label)))


@pytest.mark.parametrize("design", simulated.DESIGNS)
def test_a_floor_holds_on_new_rows_and_is_not_far_above_what_was_asked(design):
    rng = np.random.default_rng(1)
    studies = [simulated.labelled(design, 2000, rng) for _ in range(12)]
    for name, floor in simulated.FLOORS.items():
        thresholds = np.array([simulated.chosen(*study, name).threshold for study in studies])
        found = simulated.truth(thresholds, design)[name]
        assert (found >= floor).sum() >= 10 and np.median(found) < floor + 0.08


def test_the_recalls_limit_is_a_one_sided_binomial_one():
    labelled = rows(1000)
    point = choose(labelled, objective="cost", costs=(1, 0), min_recall=0.8)
    matrix = labelled.matrix(point.sweep["threshold"].to_numpy())
    expected = beta.ppf(0.05, matrix.tp + 0.25, matrix.fn + 0.75) >= 0.8
    assert point.sweep["meets_floors"].tolist() == expected.tolist()


def test_a_floor_holds_at_the_lowest_share_and_says_what_it_costs():
    one, wide = (choose(rows(5000), prevalence=p, min_precision=0.85) for p in (0.2, (0.1, 0.2)))
    assert wide.threshold > one.threshold > choose(rows(5000)).threshold
    assert wide.precision == pytest.approx(0.1 * wide.tpr / (0.1 * wide.tpr + 0.9 * wide.fpr))
    assert "new rows get at least a precision of 85%. With that, the raw count is typically off by" in str(
        one
    )
    assert "That costs nothing" in str(choose(rows(5000), min_precision=0.5))


def test_too_few_labels_give_no_advice_and_the_number_that_would():
    point = choose(MATRIX, min_precision=0.78, min_recall=0.78)
    more = float(re.search(r"About ([\d,]+) more labels", point.warnings[0])[1].replace(",", ""))
    assert not point.has_advice
    for part, enough in ((1.1, True), (0.7, False)):
        times = 1 + part * more / MATRIX.total
        larger = ql.ConfusionMatrix(
            **{cell: getattr(MATRIX, cell) * times for cell in ("tp", "fp", "fn", "tn")}
        )
        assert choose(larger, min_precision=0.78, min_recall=0.78).has_advice == enough
    assert "unlikely to help" in choose(MATRIX, min_precision=0.95, min_recall=0.95).warnings[0]


def test_a_lone_matrix_names_its_curve():
    point = choose(MATRIX, min_precision=0.9)
    assert point.precision > 0.9 and "if the assumed curve is right" in str(point)


def test_copies_in_a_cluster_add_nothing():
    label, score = simulated.scored(400, np.random.default_rng(2))
    copied = ql.tally(score=score.repeat(10), label=label.repeat(10), cluster=np.arange(4000) // 10)
    once, tenfold = (choose(each).sweep.iloc[60] for each in (ql.tally(score=score, label=label), copied))
    assert tenfold["recall_low"] == pytest.approx(once["recall_low"], abs=0.01)


def test_weights_count_as_repeated_rows_do():
    label, score = simulated.scored(500, np.random.default_rng(3))
    weight = 1 + 3 * (np.arange(500) % 2)
    weighted = choose(ql.tally(score=score, label=label, weight=weight)).sweep
    repeated = choose(ql.tally(score=score.repeat(weight), label=label.repeat(weight))).sweep
    np.testing.assert_allclose(weighted[["tpr", "fpr", "precision"]], repeated[["tpr", "fpr", "precision"]])
    assert weighted["recall_low"].mean() < repeated["recall_low"].mean() - 0.01


def test_a_floor_holds_whatever_the_unsure_rows_are():
    label, score = simulated.scored(3000, np.random.default_rng(4))
    unsure = np.arange(3000) < 40
    marked = np.where(unsure, "unsure", label.astype(int).astype(str))
    threshold = choose(ql.tally(score=score, label=marked), min_precision=0.85).threshold
    flagged = score > threshold
    worst = ql.tally(flagged=flagged, label=np.where(unsure, ~flagged, label)).matrix()
    assert 0.2 * worst.tpr / (0.2 * worst.tpr + 0.8 * worst.fpr) > 0.86


def test_strata_are_asked_about():
    with pytest.raises(ql.AmbiguousInput, match="strata"):
        choose(rows(200, stratum=np.arange(200) % 2))


@pytest.mark.parametrize(
    "options",
    [{"objective": "cost"}, {"costs": (0, 0)}, {"costs": 3}, {"min_recall": 90}, {"confidence_level": 95}],
)
def test_bad_options_are_named(options):
    with pytest.raises(ql.InputError, match=r"costs|min_recall|confidence_level"):
        choose(MATRIX, **options)


def test_counting_error_takes_the_class_to_count():
    truth, said = ["spam", "spam", "ham", "news"], ["spam", "ham", "spam", "news"]
    found = ql.counting_error(truth, said, prevalence=0.1, n=50, pos_label="spam")
    assert found == ql.counting_error([1, 1, 0, 0], [1, 0, 1, 0], prevalence=0.1, n=50)
