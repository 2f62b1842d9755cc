"""A rollup covers, says that it is only a range, or gives no estimate."""

import json
from itertools import product

import numpy as np
import pandas as pd
import pytest
from scipy.stats import binom

import quantlab as ql
from benchmarks import rollup as benchmark
from benchmarks.rollup import tallied
from quantlab.analyses.rollups import likelihood
from quantlab.analyses.rollups.from_rows import ask
from quantlab.analyses.rollups.patterns import chance_of_enough
from quantlab.counts import UNLABELLED

MATRIX = ql.ConfusionMatrix(tp=85, fp=18, fn=15, tn=882)
ROWS = benchmark.rows("zero-inflated", 0.1, 500, np.random.default_rng(0), "shifted").astype({"label": float})
TRUTH = ROWS.groupby("group")["label"].max().mean()
DRAWN = {
    "rows": pd.Series(np.random.default_rng(1).random(len(ROWS)) < 0.2),
    "entities": ROWS["group"] % 3 == 0,
}


def rolled(rows, labelled, **options):
    both = tallied(rows.assign(label=rows["label"].where(DRAWN[labelled])), label="label")
    return ql.rollup(both, sampling="random", labelled=labelled, **options)


def limits(result):
    return [result.value, result.low, result.high]


@pytest.mark.parametrize("errors", ["shifted", "boilerplate"])
@pytest.mark.parametrize(("source", "widest"), [("matrix", 0.33), ("single rows", 0.06)])
def test_clustered_false_positives_are_not_taken_for_true_ones(source, widest, errors):
    found = benchmark.cell(source, "zero-inflated", 0.1, errors, 6)
    assert found["covers"] > 0.8 and found["width"] < widest and not found["none"]


@pytest.mark.parametrize("kind", ["thinner when long", "denser when long"])
@pytest.mark.parametrize(("source", "widest"), [("matrix", 0.25), ("single rows", 0.06)])
def test_the_share_of_positive_rows_may_go_with_an_entitys_length(source, widest, kind):
    found = benchmark.cell(source, kind, 0.4, "even", 6)
    assert found["covers"] > 0.8 and found["width"] < widest


def test_labels_drawn_by_score_on_real_posts(real_data):
    result = benchmark.by_prediction(
        pd.read_csv(real_data / "forum_posts_rollup.csv"), np.random.default_rng(0)
    )
    assert result.low < 0.202 < result.high < result.low + 0.09 and abs(result.value - 0.202) < 0.025


def test_it_does_not_matter_how_many_labels_each_band_got():
    chance = np.array([0.04, 0.3, 0.9])[np.searchsorted([0.2, 0.6], ROWS["score"])]
    drawn = np.random.default_rng(0).random(len(ROWS)) < chance
    both = tallied(ROWS.assign(label=ROWS["label"].where(drawn)), label="label")
    result = ql.rollup(both, sampling="by-prediction", bands=[0.2, 0.6], labelled="rows")
    assert result.low <= TRUTH <= result.high < result.low + 0.08


def test_labels_chosen_by_true_class_do_not_stand_for_the_rows_left_unlabelled():
    rows = benchmark.rows("independent", 0.1, 1500, np.random.default_rng(0)).astype({"label": float})
    drawn = np.random.default_rng(1).random(len(rows)) < np.where(rows["label"], 0.8, 0.1)
    both = tallied(rows.assign(label=rows["label"].where(drawn)), label="label")
    result = ql.rollup(both, sampling="separate", labelled="rows", method="independent")
    assert result.low <= rows.groupby("group")["label"].max().mean() <= result.high
    every = ql.rollup(tallied(ROWS, label="label"), sampling="separate", labelled="rows")
    assert limits(every) == pytest.approx([TRUTH] * 3)


def test_a_matrix_gives_a_range_and_shows_no_point(cli, tmp_path):
    counts = tallied(ROWS).counts(by="group")
    auto, one, other = (
        ql.rollup(MATRIX, counts, sampling="separate", method=m) for m in ("auto", "independent", "clustered")
    )
    assert (auto.low, auto.high) == (min(one.low, other.low), max(one.high, other.high))
    assert (auto.is_range, other.is_range, one.is_range) == (True, True, False)
    assert f"between {auto.low:.1%} and {auto.high:.1%}" in str(auto)
    for shown in (str(auto), auto._repr_html_(), ql.plot(auto).to_json()):
        assert f"{auto.value:.1%}" not in shown
    rows = pd.concat([ROWS.drop(columns="label").assign(topic=topic) for topic in ("tax", "war")])
    rows.to_csv(tmp_path / "rows.csv", index=False)
    command = ["rollup", "tp=85,fp=18,fn=15,tn=882", tmp_path / "rows.csv", "--sampling", "separate"]
    printed = cli(*command, "--threshold", 0.5)[1]
    assert printed.count(" a range ") >= 2 and f"{auto.value:.1%}" not in printed
    assert json.loads(cli(*command, "--threshold", 0.5, "--only", "tax", "--json")[1])["is_range"]


@pytest.mark.parametrize("labelled", DRAWN)
def test_two_files_give_what_one_does(labelled):
    one = rolled(ROWS, labelled)
    two = ql.rollup(
        tallied(ROWS[DRAWN[labelled]], label="label"), tallied(ROWS), sampling="random", labelled=labelled
    )
    assert limits(two) == pytest.approx(limits(one), abs=1e-6)
    assert one.low <= TRUTH <= one.high and not one.is_range and one.scope == "rows"
    assert one.entities["probability"].mean() == pytest.approx(one.value)


@pytest.mark.parametrize("labelled", DRAWN)
def test_the_population_adds_the_noise_of_drawing_the_entities(labelled):
    rows, population = (rolled(ROWS, labelled, scope=scope) for scope in ("rows", "population"))
    assert population.low < rows.low and rows.high < population.high and population.value == rows.value
    assert population.high - population.low > 2 * 1.96 * np.sqrt(TRUTH * (1 - TRUTH) / 500)


@pytest.mark.parametrize("labelled", DRAWN)
@pytest.mark.parametrize("among_labels", [True, False])
def test_rows_with_no_output_are_not_dropped(labelled, among_labels):
    is_silent = (ROWS["label"] == 1) & (ROWS["group"] % 2 == 0)
    has_silent = is_silent.groupby(ROWS["group"]).any()
    left_unlabelled = ROWS["group"].map(has_silent) if labelled == "entities" else is_silent
    label = ROWS["label"].mask(left_unlabelled & (not among_labels))
    result = rolled(ROWS.assign(score=ROWS["score"].mask(is_silent), label=label), labelled)
    assert result.low <= TRUTH <= result.high < result.low + 0.1 + has_silent.mean() * (not among_labels)
    assert result.entities["total"].sum() == len(ROWS)
    assert any("no output" in warning for warning in result.warnings) or among_labels


@pytest.mark.parametrize("labelled", DRAWN)
def test_unsure_labels_count_both_ways(labelled):
    is_unsure = (ROWS["label"] == 1) & (ROWS["group"] % 2 == 0)
    result, negative, positive = (
        rolled(ROWS.assign(label=ROWS["label"].astype(object).mask(is_unsure, label)), labelled)
        for label in ("unsure", 0, 1)
    )
    assert (result.low, result.high) == pytest.approx((negative.low, positive.high))
    assert result.low <= TRUTH <= result.high and any("unsure" in warning for warning in result.warnings)


def test_with_only_flagged_rows_labelled_the_rest_may_all_be_positive():
    is_flagged = ROWS["score"] > 0.5
    both = tallied(ROWS.assign(label=ROWS["label"].where(is_flagged)), label="label")
    result = ql.rollup(both, sampling="by-prediction", bands=[0.5], labelled="rows")
    is_positive = ROWS["label"] == 1
    ends = [
        rows.groupby(ROWS["group"]).any().mean()
        for rows in (is_flagged & is_positive, ~is_flagged | is_positive)
    ]
    assert result.is_range and [result.low, result.high] == pytest.approx(ends)


@pytest.mark.parametrize("names", ["in one file", "the same", "others"])
def test_single_rows_called_whole_entities_get_no_estimate(names):
    labelled = ROWS[DRAWN["rows"]].assign(group=lambda rows: rows["group"] + 1000 * (names == "others"))
    result = (
        ql.rollup(
            tallied(ROWS.assign(label=labelled["label"]), label="label"),
            sampling="random",
            labelled="entities",
        )
        if names == "in one file"
        else ql.rollup(
            tallied(labelled, label="label"), tallied(ROWS), sampling="random", labelled="entities"
        )
    )
    assert np.isnan(result.value) and "labelled='rows'" in result.warnings[0]


def test_one_entity_with_a_row_left_out_stops_nothing():
    last = (
        ROWS[DRAWN["entities"]]
        .groupby("group")
        .filter(lambda rows: len(rows) > 1 and not rows["label"].any())
    )
    result = rolled(ROWS.assign(label=ROWS["label"].drop(last.index[-1])), "entities")
    assert limits(result) == pytest.approx(limits(rolled(ROWS, "entities")), abs=0.012)


@pytest.mark.parametrize("matrix", [(50, 50, 50, 50), (12, 85, 88, 15)])
def test_a_useless_classifier_gives_no_estimate(matrix):
    cells = dict(zip(("tp", "fp", "fn", "tn"), matrix, strict=True))
    result = ql.rollup(ql.ConfusionMatrix(**cells), tallied(ROWS).counts(by="group"), sampling="separate")
    assert np.isnan(result.value) and (result.low, result.high) == (0, 1) and not result.is_range
    assert "chance" in result.warnings[0]


@pytest.mark.parametrize("at_least", [1, 2, 4])
def test_the_chance_over_three_levels_is_the_sum_over_all_outcomes(at_least):
    rows, chances = np.zeros((1, 4, 4)), np.array([0.1, 0.4, 0.8])
    rows[0, UNLABELLED, 1:], rows[0, 1, 2] = (3, 0, 2), at_least > 1
    outcomes = [hits for hits in product(range(4), [0], range(3)) if sum(hits) + (at_least > 1) >= at_least]
    expected = sum(binom.pmf(hits, (3, 0, 2), chances).prod() for hits in outcomes)
    assert chance_of_enough(rows, chances, at_least) == pytest.approx([expected])


def test_a_search_on_a_sample_of_the_patterns_gives_about_the_same(monkeypatch):
    counts = tallied(benchmark.rows("beta", 0.1, 5000, np.random.default_rng(0))).counts(by="group")
    assert len(ask(MATRIX, counts, sampling="random").entities.patterns.count) > 400
    every = ql.rollup(MATRIX, counts, sampling="random", method="clustered")
    monkeypatch.setattr(likelihood, "MAX_PATTERNS", 300)
    some = ql.rollup(MATRIX, counts, sampling="random", method="clustered")
    assert (some.low, some.high) == pytest.approx((every.low, every.high), abs=0.02)
