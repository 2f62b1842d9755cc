import numpy as np
import pandas as pd
import pytest
from scipy.stats import norm

import quantlab as ql
from quantlab.analyses.thresholds.objectives import OBJECTIVES
from quantlab.simulation.classifier import Classifier

POST = ql.ConfusionMatrix(tp=135, fp=15, fn=30, tn=70)
CLASSIFIER = Classifier(tpr=0.85, fpr=0.1)
ROW_OBJECTIVES = [name for name in OBJECTIVES if name != "rollup"]


def scored(rows, **columns):
    return ql.tally(rows, score="score", label="label", **columns)


@pytest.fixture(scope="module")
def rows():
    return CLASSIFIER.rows(2000, 0.4, np.random.default_rng(1)).round(2)


@pytest.mark.parametrize("prevalence", [(0.2, 0.2), (0.05, 0.3)])
@pytest.mark.parametrize("objective", ["mse", "bias", "f1", "youden", "equal-error", "half-tpr"])
def test_no_threshold_beats_the_choice_on_the_raw_rows(rows, objective, prevalence):
    def loss(threshold):
        a, b = ((rows.score[rows.label == label] > threshold).mean() for label in (1, 0))
        p = np.linspace(*prevalence, 101)
        q = a * p + b * (1 - p)
        return {
            "mse": max((q - p) ** 2 + q * (1 - q) / 500),
            "bias": max(abs(q - p)),
            "f1": -min(2 * a * p / (2 * a * p + b * (1 - p) + (1 - a) * p)),
            "youden": b - a,
            "equal-error": abs((1 - a) - b),
            "half-tpr": abs(a - 0.5),
        }[objective]

    point = ql.choose_threshold(scored(rows), prevalence=prevalence, n=500, objective=objective)
    assert loss(point.threshold) == pytest.approx(min(map(loss, rows.score.unique())))
    if objective == "mse":
        assert point.mse == pytest.approx(loss(point.threshold))


@pytest.mark.parametrize("sampling", ["separate", "random"])
def test_the_width_is_that_of_the_estimate(rows, sampling):
    labelled = scored(rows)
    point = ql.choose_threshold(
        labelled, prevalence=rows.label.mean(), n=2000, objective="width", sampling=sampling
    )
    result = ql.estimate(
        labelled.matrix(point.threshold), labelled.counts(point.threshold), sampling=sampling
    )
    assert point.sweep["width"].min() == pytest.approx(result.high - result.low)


def test_a_lone_matrix_follows_the_binormal_curve():
    point = ql.choose_threshold(POST, prevalence=0.1, n=1000, objective="bias")
    assert point.threshold is None
    assert point.bias == pytest.approx(0, abs=1e-5)
    assert norm.ppf(point.tpr) - norm.ppf(point.fpr) == pytest.approx(norm.ppf(135 / 165) - norm.ppf(15 / 85))
    assert str(point).startswith("Raise the threshold")
    assert "assumed" in point.assumption


def test_an_empty_cell_adds_a_half_to_every_cell():
    point = ql.choose_threshold(ql.ConfusionMatrix(tp=49, fp=0, fn=116, tn=85), prevalence=0.5, n=100)
    assert norm.ppf(point.tpr) - norm.ppf(point.fpr) == pytest.approx(
        norm.ppf(49.5 / 166) - norm.ppf(0.5 / 86)
    )
    assert "½" in point.warnings[0]


def test_a_table_gives_what_its_rows_give(rows):
    labelled = scored(rows)
    table = {t: labelled.matrix(t) for t in labelled.thresholds[::-1]}
    from_table, from_rows = (ql.choose_threshold(v, prevalence=(0.1, 0.2), n=300) for v in (table, labelled))
    assert (from_table.threshold, from_table.mse) == (from_rows.threshold, from_rows.mse)
    assert from_table.warnings == ()


def test_a_transposed_table_is_noticed(rows):
    table = {
        t: (m := scored(rows).matrix(t)) and ql.ConfusionMatrix(tp=m.tp, fp=m.fn, fn=m.fp, tn=m.tn)
        for t in (0.3, 0.5, 0.7)
    }
    assert "changed places" in ql.choose_threshold(table, prevalence=0.3, n=100).warnings[0]


def test_rows_drawn_by_prediction_are_reweighted():
    everything = CLASSIFIER.rows(200_000, 0.05, np.random.default_rng(2))
    drawn = everything.groupby(everything.score > 0.5).head(10_000)
    point = ql.choose_threshold(
        scored(drawn), prevalence=0.05, n=1000, target=scored(everything), bands=[0.5]
    )
    assert (point.tpr, point.fpr) == pytest.approx(CLASSIFIER.rates(point.threshold), rel=0.08)
    with pytest.raises(ql.InputError, match="need the target"):
        ql.choose_threshold(scored(drawn), prevalence=0.05, n=1000, bands=[0.5])


def test_the_band_usually_holds_the_truly_best_threshold():
    rng = np.random.default_rng(3)
    grid = np.arange(1, 100) / 100
    truly_best = grid[ql.mse(*CLASSIFIER.rates(grid), 0.2, 1000).argmin()]
    bands = []
    for _ in range(100):
        sweep = ql.choose_threshold(CLASSIFIER.tally(200, 200, rng), prevalence=0.2, n=1000).sweep
        bands.append(sweep["threshold"][sweep["near_best"]].agg(["min", "max"]))
    low, high = np.transpose(bands)
    assert np.mean((low <= truly_best) & (truly_best <= high)) >= 0.88
    assert np.mean(high - low) < 0.25


@pytest.mark.parametrize("labels_carry_entities", [True, False])
def test_entities_need_a_stricter_threshold_than_rows(labels_carry_entities):
    rng = np.random.default_rng(4)
    group = np.repeat(np.arange(4000), rng.integers(1, 30, 4000))
    rows = CLASSIFIER.rows(len(group), rng.beta(0.1, 1.9, 4000)[group], rng).assign(group=group)
    validation = scored(rows, group="group" if labels_carry_entities else None)
    truth, top = rows.groupby("group").label.max().mean(), rows.groupby("group").score.max()
    errors = {}
    for objective in ("mse", "rollup"):
        point = ql.choose_threshold(
            validation, prevalence=0.05, n=len(rows), objective=objective, target=scored(rows, group="group")
        )
        errors[objective] = abs((top > point.threshold).mean() - truth)
    assert errors["rollup"] < 0.03 < 0.1 < errors["mse"]


def test_a_rare_class_with_few_negatives_gets_a_warning():
    point = ql.choose_threshold(
        CLASSIFIER.tally(100, 100, np.random.default_rng(5)), prevalence=0.001, n=10**5
    )
    assert any("Label more negatives" in warning for warning in point.warnings)


@pytest.mark.parametrize(
    ("validation", "options", "cause"),
    [
        (POST, {"prevalence": 1.2}, "prevalence"),
        (POST, {"prevalence": (0.4, 0.2)}, "lower first"),
        (POST, {"n": 0}, "n must"),
        (POST, {"objective": "best"}, "objective"),
        (POST, {"objective": "rollup"}, "entities"),
        (ql.ConfusionMatrix(tp=0, fp=0, fn=0, tn=5), {}, "Label some positives"),
        ({"cyber": POST}, {}, "not by threshold"),
        ([135, 15, 30, 70], {}, "list"),
        (ql.tally(pd.DataFrame({"s": [0.3, 0.3], "y": [0, 1]}), score="s", label="y"), {}, "are the same"),
    ],
)
def test_bad_input_names_its_cause(validation, options, cause):
    with pytest.raises(ql.InputError, match=cause):
        ql.choose_threshold(validation, **{"prevalence": 0.1, "n": 100} | options)


def test_any_matrix_gives_finite_answers():
    rng = np.random.default_rng(6)
    for objective in ROW_OBJECTIVES * 8:
        tp, fp, fn, tn = rng.choice([0, 1, 7, 10**6], 4) + np.array([0, 0, 1, 1])
        point = ql.choose_threshold(
            ql.ConfusionMatrix(tp=tp, fp=fp, fn=fn, tn=tn),
            prevalence=np.sort(rng.choice([0, 1e-4, 0.3, 1], 2)),
            n=rng.choice([1, 10**9]),
            objective=objective,
            costs=(1, 5),
            sampling=rng.choice(["separate", "random"]),
        )
        assert np.isfinite(point.sweep.drop(columns=["threshold", "precision"]).to_numpy(float)).all()
        assert point.sweep["best"].sum() == 1
        assert "nan" not in str(point)


@pytest.mark.parametrize(
    ("labels", "cause"),
    [
        (ql.ConfusionMatrix(tp=0, fp=0, fn=20, tn=80), "No labelled row is flagged"),
        (ql.ConfusionMatrix(tp=20, fp=80, fn=0, tn=0), "Every labelled row is flagged"),
        (ql.ConfusionMatrix(tp=11, fp=40, fn=9, tn=40), "no better than chance"),
        (ql.tally(score=np.arange(100) / 100, label=np.arange(100) < 40), "not swapped"),
    ],
)
def test_labels_that_show_nothing_give_no_advice(labels, cause):
    point = ql.choose_threshold(labels, prevalence=0.2, n=1000)
    assert np.isnan([point.tpr, point.fpr, point.bias, point.mse]).all() and cause in point.warnings[0]
    assert str(point).startswith("No threshold can be advised")


@pytest.mark.parametrize("prevalence", [0.001, 0.2, 0.9])
@pytest.mark.parametrize("objective", ["mse", "bias", "width", "f1"])
def test_a_matrix_with_no_errors_keeps_its_threshold(objective, prevalence):
    perfect = ql.ConfusionMatrix(tp=50, fp=0, fn=0, tn=50)
    point = ql.choose_threshold(perfect, prevalence=prevalence, n=1000, objective=objective)
    assert str(point).startswith("Keep the threshold")


@pytest.mark.parametrize("prevalence", [0.005, 0.2])
def test_the_limits_of_the_bias_hold_the_true_one(prevalence):
    rng, held = np.random.default_rng(7), []
    for _ in range(40):
        point = ql.choose_threshold(CLASSIFIER.tally(100, 100, rng), prevalence=prevalence, n=10_000)
        low, high = point.bias_limits
        held.append(low <= ql.bias(*CLASSIFIER.rates(point.threshold), prevalence) <= high)
    assert np.mean(held) >= 0.9


@pytest.mark.parametrize("design", [{}, {"bands": [0.5]}, {"objective": "rollup"}])
def test_rows_with_no_score_play_no_part_in_the_rates(rows, design):
    rows = rows.assign(group=rows.index // 5)
    holed = rows.assign(score=rows["score"].mask(rows.index % 10 == 0))
    with_them, without = (
        ql.choose_threshold(
            scored(each.loc[:999]), prevalence=0.2, n=1000, target=scored(each, group="group"), **design
        )
        for each in (holed, holed.dropna())
    )
    assert (with_them.threshold, with_them.tpr) == pytest.approx((without.threshold, without.tpr))
    assert "leave out 100 rows with no output" in with_them.assumption


def test_a_correlation_that_counts_cannot_show_is_called_a_guess(rows):
    target = ql.Counts(flagged=[0, 9, 0, 8], total=[9, 9, 9, 9])
    point = ql.choose_threshold(scored(rows), prevalence=0.2, n=36, objective="rollup", target=target)
    assert "0.00, as a guess" in point.assumption
    assert any("taken as independent" in warning for warning in point.warnings)


def test_scores_too_close_for_the_grid_are_a_warning(rows):
    def warned(scores, **options):
        point = ql.choose_threshold(scored(rows.assign(score=scores), **options), prevalence=0.2, n=1000)
        return any("finer cuts" in warning for warning in point.warnings)

    assert warned(100 + 30 * rows["score"])
    assert not warned(100 + 30 * rows["score"], thresholds=np.arange(100, 130))
    assert not warned(rows["score"]) and not warned((3 * rows["score"]).round() / 3)


@pytest.fixture(scope="module")
def drawn_by_score():
    every = CLASSIFIER.rows(50_000, 0.05, np.random.default_rng(2))
    return scored(every.assign(label=every["label"].groupby(every["score"] > 0.5).head(2000)))


def test_a_partly_labelled_file_is_its_own_target(drawn_by_score):
    point = ql.choose_threshold(drawn_by_score, prevalence=0.05, n=1000, bands=[0.5])
    assert (point.tpr, point.fpr) == pytest.approx(CLASSIFIER.rates(point.threshold), rel=0.15)


def test_rows_that_were_plainly_selected_are_asked_about_or_give_no_advice(drawn_by_score, rows):
    with pytest.raises(ql.AmbiguousInput, match="no random sample") as asked:
        ql.choose_threshold(drawn_by_score, prevalence=0.05, n=1000)
    assert asked.value.argument == "sampling"
    point = ql.choose_threshold(drawn_by_score, prevalence=0.05, n=1000, sampling="random")
    assert not point.has_advice and "random sample" in point.warnings[0]
    at_random = scored(rows.assign(label=rows["label"].head(400)))
    for sampling, labels in ((None, "labels from other data"), ("random", "random labels")):
        assert labels in str(ql.choose_threshold(at_random, prevalence=0.4, n=1000, sampling=sampling))


@pytest.mark.parametrize("output", ["score", "flagged"])
def test_the_limits_of_the_bias_allow_for_unsure_labels(output):
    """The raters cannot decide the positives that the classifier misses, so the others flatter it."""
    rows = CLASSIFIER.rows(4000, 0.5, np.random.default_rng(8))
    hard = (rows["label"] == 1) & (rows["score"] <= 0.5)
    outputs = {output: rows["score"] if output == "score" else rows["score"] > 0.5}
    labels = ql.tally(**outputs, label=rows["label"].astype(object).mask(hard, "unsure"))
    point = ql.choose_threshold(labels, prevalence=0.5, n=1000, objective="youden")
    if output == "score":
        truth = ql.bias(*CLASSIFIER.rates(point.threshold), 0.5)
    else:
        shift = point.sweep["shift"][point.sweep["best"]].item()
        truth = ql.bias(*norm.cdf(norm.ppf([0.85, 0.1]) - shift), 0.5)
    assert point.bias_limits[0] < truth < point.bias - 0.04
    assert any(f"{hard.sum()} labels" in warning for warning in point.warnings)
