"""What must hold of any survey."""

import warnings

import numpy as np
import pandas as pd
import pytest

import quantlab as ql
from benchmarks import designs
from benchmarks.surveys import Survey
from quantlab.methods.registry import METHODS

SURVEYS = [
    Survey(rows=400, labels=120, **shape)
    for shape in (
        {"spread": 1},
        {"spread": 2, "clusters": 20, "scores": True},
        {"spread": 1, "clusters": 40, "whole": 12, "scope": "rows"},
        {"spread": 1, "sampling": "by-prediction", "scores": True},
        {"spread": 1, "sampling": "by-stratum", "strata": True, "clusters": 40},
        {"spread": 1, "sampling": "by-probability", "scores": True},
    )
]
NO_DESIGN = dict.fromkeys(("weight", "cluster", "stratum"), False)
every_survey = pytest.mark.parametrize("survey", SURVEYS, ids=designs.described)


def drawn(survey, seed=0):
    return pd.DataFrame(survey.draw(np.random.default_rng(seed)))


def tally(survey, rows, **more):
    return ql.tally(rows, **NO_DESIGN | {role: role for role in survey.roles} | more)


def numbers(result):
    return [result.value, result.low, result.high, result.standard_error]


def answer(survey, rows, **more):
    return ql.estimate(tally(survey, rows, **more), **designs.options(survey))


@every_survey
@pytest.mark.parametrize("factor", [1e-6, 900])
def test_scaling_the_weights_changes_nothing(survey, factor):
    rows = drawn(survey)
    scaled = answer(survey, rows.assign(weight=rows["weight"] * factor))
    assert numbers(scaled) == pytest.approx(numbers(answer(survey, rows)), abs=1e-9)


@every_survey
def test_the_order_of_the_rows_and_the_names_of_the_clusters_change_nothing(survey):
    rows = drawn(survey)
    shuffled = rows.sample(frac=1, random_state=1).assign(cluster=lambda d: "c" + (-d["cluster"]).astype(str))
    assert numbers(answer(survey, shuffled)) == pytest.approx(numbers(answer(survey, rows)), abs=1e-9)


@every_survey
def test_counting_the_other_class_mirrors_the_answer(survey):
    rows = drawn(survey)
    rows["score"] = np.floor(rows["score"] * 20) / 20 + 0.025
    opposite = rows.assign(label=1 - rows["label"], flagged=~rows["flagged"], score=1 - rows["score"])
    ours, theirs = answer(survey, rows), answer(survey, opposite)
    assert [1 - theirs.value, 1 - theirs.high, 1 - theirs.low] == pytest.approx(
        [ours.value, ours.low, ours.high], abs=1e-6
    )


@pytest.mark.parametrize("scores", [False, True])
@pytest.mark.parametrize(
    ("role", "values", "sampling"),
    [
        ("weight", 900.0, "random"),
        ("weight", 900.0, "separate"),
        ("cluster", range(400), "random"),
        ("cluster", range(400), "separate"),
        ("stratum", "all", "by-stratum"),
        ("probability", 0.3, "by-probability"),
    ],
)
def test_a_role_that_says_nothing_gives_the_plain_answer(role, values, sampling, scores):
    survey = Survey(rows=400, labels=120, scores=scores)
    rows = drawn(survey).assign(**{role: values})
    plain = ql.estimate(tally(survey, rows), sampling="separate" if sampling == "separate" else "random")
    result = ql.estimate(tally(survey, rows, **{role: role}), sampling=sampling)
    assert numbers(result) == pytest.approx(numbers(plain), abs=1e-9)


def assert_difference_matches_table(validation, target, **options):
    with warnings.catch_warnings(action="ignore"):
        table = ql.estimate_groups(validation, target, rng=3, **options).set_index("group")
    found = ql.difference(validation, target, groups=(2, 0), rng=3, **options)
    assert found.value == pytest.approx(table["value"][2] - table["value"][0], abs=1e-12)
    assert found.low <= found.value <= found.high


@every_survey
def test_a_difference_is_that_of_the_table(survey):
    rows = tally(survey, drawn(survey).assign(group=np.arange(survey.rows) % 3), group="group")
    assert_difference_matches_table(rows, rows, **designs.options(survey))


@pytest.mark.parametrize("grouped_labels", [False, True])
@pytest.mark.parametrize("sampling", ["separate", "random"])
@pytest.mark.parametrize("method", METHODS)
def test_a_difference_is_that_of_the_table_by_every_method(method, sampling, grouped_labels):
    """Group 0 has fewer flagged rows than false positives alone would give, so its value is clipped."""
    survey = Survey(rows=600, labels=300, scores=True)
    rows = drawn(survey).assign(group=np.arange(600) % 3)
    rows.loc[rows["group"] == 0, ["score", "label"]] *= [0.5, 0]
    target = tally(survey, rows, group="group", label="label" if grouped_labels else None)
    validation = target if grouped_labels else tally(survey, rows)
    if method == "direct" and (sampling == "separate" or not grouped_labels):
        with pytest.raises(ql.InputError, match=r"drawn from the target|Name that column with group"):
            ql.difference(validation, target, groups=(2, 0), sampling=sampling, method=method)
    else:
        assert_difference_matches_table(validation, target, sampling=sampling, method=method, replicates=100)


def test_two_unlabelled_targets_keep_the_ratio_of_gaps():
    judge = ql.ConfusionMatrix(tp=80, fn=20, fp=10, tn=90)
    first, second = ql.Counts(flagged=300, total=1000), ql.Counts(flagged=150, total=1000)
    assert ql.difference(judge, first, second, sampling="separate").value == pytest.approx(0.15 / 0.7)


@every_survey
def test_the_benchmark_gives_what_one_call_for_each_survey_gives(survey):
    rng = np.random.default_rng(0)
    pairs = [designs.draw_pair(survey, rng) for _ in range(3)]
    shares, gaps = designs.together(survey, pairs)
    first, second = (tally(survey, pd.DataFrame(rows)) for rows in pairs[1])
    options = designs.options(survey)
    for ours, result in (
        (shares, ql.estimate(first, **options)),
        (gaps, ql.difference(first, first, second, **options)),
    ):
        assert np.array(ours)[:3, 1] == pytest.approx([result.value, result.low, result.high], abs=1e-9)


@pytest.mark.parametrize("roles", [[], ["weight"], ["weight", "cluster"]])
def test_labelling_every_row_leaves_no_doubt_about_those_rows(roles):
    rows = drawn(Survey(rows=200, spread=1, clusters=10))
    counted = ql.tally(rows, flagged="flagged", label="truth", **NO_DESIGN | {role: role for role in roles})
    result = ql.estimate(counted, sampling="random", scope="rows")
    truth = np.average(rows["truth"], weights=rows["weight"] if roles else None)
    assert [result.low, result.value, result.high] == pytest.approx([truth] * 3)


def test_exact_rates_give_the_corrected_limits_of_the_raw_share():
    rates = ql.ConfusionMatrix.from_rates(tpr=0.96, fpr=0.11, exact=True)
    result = ql.estimate(rates, ql.Counts(flagged=3000, total=10_000), sampling="separate")
    margin = 1.96 * np.sqrt(0.3 * 0.7 / 10_000) / 0.85
    assert [result.low, result.high] == pytest.approx(0.19 / 0.85 + np.array([-margin, margin]), abs=2e-4)
    assert "exact" in result.assumption


def test_between_villages_more_labels_do_not_help():
    def owed(**shape):
        survey = Survey(rows=4000, labels=2000, spread=0.3, **shape)
        return answer(survey, drawn(survey)).width_from_labels

    assert owed(clusters=20) < 0.3 < owed(clusters=200, whole=20)


@pytest.mark.parametrize("sampling", ["by-stratum", "by-probability"])
def test_groups_that_the_design_favoured_are_not_taken_for_clusters(sampling):
    """A region is often both the stratum and the group. Its many labels were still drawn one by one."""
    survey = Survey(sampling=sampling, strata=True, spread=1)
    rows = drawn(survey)
    plain, grouped = (
        ql.estimate(tally(survey, rows, **group), sampling=sampling) for group in ({}, {"group": "stratum"})
    )
    assert numbers(grouped) == pytest.approx(numbers(plain), rel=1e-9)
