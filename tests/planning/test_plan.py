import itertools

import numpy as np
import pandas as pd
import pytest

import quantlab as ql
from quantlab.planning.allocation import Room, spread, whole
from quantlab.planning.expected import by_level
from quantlab.planning.goals import BUDGETS
from quantlab.planning.log_odds import from_rates, from_scores, rates_at
from quantlab.planning.plan import plan_labels
from quantlab.simulation.classifier import Classifier

GUESS = {"tpr": 0.85, "fpr": 0.1, "prevalence": 0.1, "n": 100_000}
CLASSIFIER = Classifier(tpr=0.85, fpr=0.1)


def margins(plan):
    return plan.designs.set_index("design")["margin"]


def test_large_budgets_agree_with_the_textbook():
    p, q, m, n = 0.1, 0.175, 20_000, 10**9
    spreads = np.array([np.sqrt(x * (1 - x)) for x in (0.015 / (1 - q), 0.085 / q)])
    weights = np.array([1 - q, q])
    separate = (p * np.sqrt(0.85 * 0.15) + (1 - p) * np.sqrt(0.1 * 0.9)) / 0.75
    expected = [weights @ spreads, np.sqrt(weights @ spreads**2), separate, np.sqrt(p * (1 - p))]
    plan = plan_labels(**GUESS | {"n": n}, budget=m)
    assert margins(plan).to_numpy() == pytest.approx(1.96 * np.array(expected) / np.sqrt(m), rel=0.01)
    assert plan.allocation == pytest.approx(m * weights * spreads / (weights @ spreads), rel=0.01)


def test_the_floor_is_the_targets_own_noise():
    assert plan_labels(**GUESS, budget=100).floor == pytest.approx(1.96 * np.sqrt(0.09 / 1e5), rel=0.01)


def test_a_margin_gets_the_smallest_budget_that_reaches_it():
    plan = plan_labels(**GUESS, margin=0.02)
    fewer = plan_labels(**GUESS, budget=BUDGETS[BUDGETS.index(plan.labels) - 1])
    assert plan.margin <= 0.02 < fewer.margin
    assert not plan.warnings


def test_the_division_is_close_to_the_best_of_all():
    plan = plan_labels(**GUESS, budget=200)
    flagged = np.arange(1, 200)
    ppv, missed = 0.085 / 0.175, 0.015 / 0.825
    matrices = ql.ConfusionMatrix(
        tp=flagged * ppv,
        fp=flagged * (1 - ppv),
        fn=(200 - flagged) * missed,
        tn=(200 - flagged) * (1 - missed),
    )
    every = ql.estimate(matrices, ql.Counts(flagged=17_500, total=100_000), sampling="by-prediction")
    assert 2 * plan.margin == pytest.approx((every.high - every.low).min(), rel=0.01)


@pytest.mark.parametrize("prevalence", [0.02, 0.3])
def test_the_predicted_margin_is_what_labelling_real_rows_gives(prevalence):
    rng = np.random.default_rng(0)
    rows = CLASSIFIER.rows(50_000, prevalence, rng)
    target = ql.tally(rows, score="score")
    plan = plan_labels(target=target, tpr=0.85, fpr=0.1, budget=400)
    band = np.searchsorted(plan.bands, rows["score"])
    found = []
    for _ in range(40):
        picks = [
            rng.choice(np.flatnonzero(band == b), k, replace=False) for b, k in enumerate(plan.allocation)
        ]
        labels = ql.tally(rows.iloc[np.concatenate(picks)], score="score", label="label")
        result = ql.estimate(labels, target, sampling=plan.sampling, bands=plan.bands)
        found.append((result.high - result.low) / 2)
    assert plan.margin == pytest.approx(np.mean(found), rel=0.1)


def test_a_guess_is_met_on_a_scored_target():
    target = CLASSIFIER.tally(2000, 18_000, np.random.default_rng(0), labelled=False)
    cells = by_level(target)
    chance = from_rates(cells, 0.85, 0.1, (target.counts().share - 0.1) / 0.75, 0.5)
    assert rates_at(cells, chance, 0.5) == pytest.approx((0.85, 0.1), abs=1e-4)


def test_a_balanced_pilot_recovers_the_targets_predictive_values():
    rng = np.random.default_rng(0)
    truth = CLASSIFIER.tally(10_000, 90_000, rng)
    cells = by_level(truth)
    chance = from_scores(cells, CLASSIFIER.tally(3000, 3000, rng), 0.1)
    for cut in (0.3, 0.5, 0.7):
        missed, right = (
            np.average(chance, weights=cells.count * (cells.is_flagged(cut) == x)) for x in (0, 1)
        )
        assert right == pytest.approx(truth.matrix(cut).ppv, abs=0.04)
        assert 1 - missed == pytest.approx(truth.matrix(cut).npv, abs=0.004)


def test_a_pilot_with_no_miss_still_sends_labels_to_the_unflagged():
    pilot = ql.ConfusionMatrix(tp=5, fp=5, fn=0, tn=40)
    plan = plan_labels(pilot, ql.Counts(flagged=20_000, total=100_000), sampling="random", budget=1000)
    assert plan.allocation[0] > 300
    assert "only 5 true positives" in plan.warnings[0]


def test_a_coin_does_not_help():
    plan = plan_labels(tpr=0.5, fpr=0.5, prevalence=0.3, n=100_000, margin=0.03)
    assert plan.sampling == "random"
    assert "does not help" in plan.warnings[0]
    assert "From other data, by true class: out of reach" in str(plan)


def test_a_margin_under_the_floor_cannot_be_reached():
    plan = plan_labels(**GUESS | {"n": 1000}, margin=0.01)
    assert plan.labels == 1000
    assert plan.designs["labels"].isna().all()
    assert "cannot be reached: even with all 1,000 rows labelled, it is ±1.9 points" in plan.warnings[0]


def test_a_budget_past_the_target_is_cut():
    plan = plan_labels(**GUESS | {"n": 300}, budget=500)
    assert plan.labels == 300
    assert "only 300 rows" in plan.warnings[0]


def test_a_guess_that_cannot_give_the_count_is_said_so():
    plan = plan_labels(target=ql.Counts(flagged=30, total=1000), tpr=0.85, fpr=0.1, budget=100)
    assert "do not fit the target: 3.0% of it is flagged" in plan.warnings[-1]


def test_scores_that_are_not_probabilities_need_a_threshold():
    scores = pd.DataFrame({"score": np.random.default_rng(0).normal(-3, 4, 5000)})
    options = {"target": ql.tally(scores, score="score"), "tpr": 0.85, "fpr": 0.1, "budget": 300}
    with pytest.raises(ql.AmbiguousInput, match="threshold"):
        plan_labels(**options)
    assert plan_labels(**options, threshold=0).sampling == "by-prediction"


@pytest.mark.parametrize(
    ("scores", "tpr", "fpr", "budget"),
    [
        (scores, *rates, budget)
        for scores, (rates, budget) in zip(
            itertools.cycle([[0.2], [0, 1], [0.1, 0.2, 0.3], [0, 0.4, 0.9, 1], [1]]),
            itertools.product([(1, 0), (0, 1), (0.5, 0.5), (0.9, 0.2)], [10, 37, 5000]),
        )
    ],
)
def test_odd_targets_get_a_plan_that_can_be_drawn(scores, tpr, fpr, budget):
    column = np.resize(scores, 120)
    plan = plan_labels(
        target=ql.tally(pd.DataFrame({"s": column}), score="s"), tpr=tpr, fpr=fpr, budget=budget
    )
    assert sum(plan.allocation) == plan.labels == min(budget, 120)
    assert 0 <= plan.low < plan.high <= 1
    assert plan.curve["margin"].between(0, 0.5).all()


def test_no_band_gets_more_labels_than_it_has_rows():
    rng = np.random.default_rng(0)
    for _ in range(30):
        rows = np.round(10 ** rng.uniform(0, 3, 4)) + np.array([0, 0, 0, 20])
        budget = int(rng.integers(20, rows.sum() + 1))
        labels = whole(spread(rng.random(4) ** 4, Room(rows, 0 * rows, rows), budget))
        assert labels.sum() == budget
        assert (labels <= rows).all() and (labels >= np.minimum(rows, 5)).all()
    assert whole(np.array([1.6, 1.7, 1.7])).tolist() == [1, 2, 2]


PILOT = {
    "validation": ql.ConfusionMatrix(tp=40, fp=5, fn=10, tn=45),
    "target": ql.Counts(flagged=40, total=100),
}


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (GUESS, "Give one of margin"),
        (GUESS | {"margin": 0.02, "budget": 100}, "Give one of margin"),
        (GUESS | {"margin": 2}, "margin must be at most 0.5"),
        (GUESS | {"budget": 3}, "budget must be at least 10"),
        (GUESS | {"budget": 50, "n": None}, "both prevalence and n"),
        (GUESS | {"budget": 50, "n": 4}, "Label them all"),
        (GUESS | {"budget": 50, "tpr": 85}, "tpr must be at most 1"),
        (GUESS | {"budget": 50, "labelled": "posts"}, "labelled must be"),
        (PILOT | {"budget": 50}, "How were the pilot's labelled rows chosen"),
        (PILOT | {"budget": 50, "tpr": 0.8, "fpr": 0.1}, "either a pilot"),
        (
            PILOT
            | {"budget": 50, "sampling": "random", "validation": ql.ConfusionMatrix(tp=0, fp=1, fn=0, tn=9)},
            "Nothing in the pilot is truly positive",
        ),
        (
            PILOT | {"budget": 50, "sampling": "random", "target": ql.Counts(flagged=[1, 2], total=50)},
            "arrays",
        ),
    ],
)
def test_bad_input_is_named(options, message):
    with pytest.raises(ql.InputError, match=message):
        plan_labels(**options)
