"""Plans and sheets for weights, classes, ratings, every group, and differences. All the rows are simulated."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import quantlab as ql
from benchmarks import questions
from quantlab.sheets.chances import chances, first_arrivals, rates
from quantlab.sheets.format import SheetDesign
from quantlab.simulation.classifier import Classifier
from quantlab.spreadsheets import to_csv

RNG, SIZE = np.random.default_rng(0), 12_000
ROWS = Classifier(0.85, 0.1).rows(SIZE, 0.25, RNG).astype({"label": int})
ROWS = ROWS.assign(item=range(SIZE), views=np.ceil(RNG.lognormal(2, 1.5, SIZE)))
ROWS["shop"] = RNG.choice(["north", "south", "east"], SIZE, p=[0.7, 0.2, 0.1])
KINDS = np.array(["crop", "forest", "water"])
TRUE = RNG.choice(3, SIZE, p=[0.6, 0.3, 0.1])
LAND = pd.DataFrame({"item": range(SIZE), "label": KINDS[TRUE]})
LAND["prediction"] = KINDS[np.where(RNG.random(SIZE) < 0.8, TRUE, RNG.integers(0, 3, SIZE))]
JUDGED = RNG.integers(1, 6, SIZE)
RATED = pd.DataFrame({"item": range(SIZE), "label": np.clip(JUDGED + RNG.integers(-2, 2, SIZE), 1, 5)})
RATED["score"] = np.where(RNG.random(SIZE) < 0.02, np.nan, JUDGED)
SYSTEMS = ROWS[["item", "score", "label"]].assign(system=np.repeat(["a", "b", "c"], SIZE // 3))
SYSTEMS["prompt"] = [f"p{at % (SIZE // 3)}" for at in range(SIZE)]
GUESS = {"tpr": 0.95, "fpr": 0.03}


def widest(result):
    return np.max(result.high - result.low) / 2


def groups(read):
    return ql.estimate_groups(read.rows, read.rows, method="direct", **read.design)


def differences(read):
    results = (
        ql.difference(read.rows, groups=pair, **read.design) for pair in map(tuple, ("ab", "ac", "bc"))
    )
    return pd.DataFrame({"low": each.low, "high": each.high} for each in results)


CASES = {
    "weighted": (
        ROWS,
        {"weight": "views"},
        GUESS | {"margin": 0.04},
        lambda read: read.estimate(),
        np.average(ROWS["label"], weights=ROWS["views"]),
    ),
    "classes": (
        LAND,
        {"classes": "all"},
        {"margin": 0.03},
        lambda read: ql.estimate_classes(read.rows, **read.design),
        np.bincount(TRUE) / SIZE,
    ),
    "rating": (
        RATED,
        {"bounds": (1, 5)},
        {"margin": 0.1},
        lambda read: read.estimate(),
        RATED["label"].mean(),
    ),
    "groups": (
        ROWS,
        {"group": "shop"},
        GUESS | {"margin": 0.05, "question": "groups"},
        groups,
        ROWS.groupby("shop")["label"].mean().to_numpy(),
    ),
    "difference": (
        SYSTEMS,
        {"group": "system", "cluster": "prompt"},
        GUESS | {"margin": 0.06, "question": "difference"},
        differences,
        np.array([1, 1, 0, -1, 0, 1, 0, -1, -1]).reshape(3, 3).T
        @ SYSTEMS.groupby("system")["label"].mean().to_numpy(),
    ),
}


def filled(sheet, rows, size=None):
    labels = pd.Series(rows["label"][sheet["item"].astype(int)].to_numpy(object))
    return to_csv(sheet.assign(label=labels.head(size)))


@pytest.mark.parametrize("case", CASES)
def test_two_rounds_reach_the_margin_and_reading_asks_nothing(case):
    rows, reading, options, answer, truth = CASES[case]
    target = to_csv(rows.drop(columns="label"))
    plan = ql.plan_labels(target=ql.read_predictions(target, **reading), **options)
    first = ql.draw_sheet(target, plan, **reading)
    assert len(first) == plan.labels
    read = ql.read_sheet(sheet := filled(first, rows, 90), target)
    more = ql.plan_labels(earlier=[read])
    assert more.margin_so_far == pytest.approx(widest(answer(read))) and "from 90 labels" in str(more)
    second = ql.draw_sheet(target, more)
    assert len(second) == more.labels and not set(first["item"]) & set(second["item"])
    both = [sheet, filled(second, rows)]
    result = answer(ql.read_sheet(both, target))
    assert widest(result) == pytest.approx(options["margin"], rel=0.25)
    assert np.all(np.abs((result.low + result.high) / 2 - truth) < 1.5 * widest(result))
    resaved = rows.drop(columns="label").sample(frac=1, random_state=0).round(3)
    assert widest(answer(ql.read_sheet(both, resaved))) == pytest.approx(widest(result), rel=0.02)
    if case in ("classes", "rating"):
        assert widest(answer(ql.read_sheet(both))) == pytest.approx(widest(result), rel=1e-3)
    else:
        with pytest.raises(ql.InputError, match="does not open alone"):
            ql.read_sheet(both)


def test_the_chances_are_those_of_many_draws():
    """A random pilot, a sheet that is half filled, and a second sheet with other doubts."""
    rng = np.random.default_rng(0)
    rows = pd.DataFrame({"flagged": np.arange(200) % 2.0, "weight": rng.lognormal(0, 1.5, 200)})
    common = {"sampling": "by-probability", "labelled": "rows", "rows": 200, "target": ""}
    rounds = [
        (SheetDesign(size=40, doubts=(0.1, 0.5), **common), 20),
        (SheetDesign(size=30, doubts=(0.4, 0.2), **common), 30),
    ]
    speeds, seen = [rates(rows, design) for design, _ in rounds], np.zeros(200)
    for _ in range(4000):
        pilot, left = np.split(rng.permutation(200), [10])
        seen[pilot] += 1
        for (design, labelled), speed in zip(rounds, speeds, strict=True):
            drawn = first_arrivals(speed[left], design.size, rng)
            seen[left[drawn[:labelled]]] += 1
            left = np.delete(left, drawn)
    assert chances(rows, 10, rounds).to_numpy() == pytest.approx(seen / 4000, abs=0.03)


def test_a_draw_by_weight_beats_a_random_one():
    target = ROWS.drop(columns="label")
    plan = ql.plan_labels(target=ql.read_predictions(target, weight="views"), tpr=0.85, fpr=0.1, budget=400)
    by_weight, random = (
        ql.read_sheet(filled(ql.draw_sheet(target, labels, weight="views"), ROWS), target)
        for labels in (plan, 400)
    )
    assert widest(by_weight.estimate()) < 0.7 * widest(random.estimate())
    with pytest.raises(ql.InputError, match="other weights, classes or bounds"):
        ql.draw_sheet(target, plan)
    with pytest.raises(ql.InputError, match="other weights"):
        ql.read_sheet(by_weight, target.assign(views=target["views"] + 1))


def test_labels_for_the_overall_share_go_on_to_serve_every_group():
    target = ROWS.drop(columns="label")
    first = filled(
        ql.draw_sheet(target, ql.plan_labels(target=ql.read_predictions(target), budget=200, **GUESS)), ROWS
    )
    plan = ql.plan_labels(earlier=[ql.read_sheet(first, target, group="shop")], question="groups", budget=500)
    second = ql.draw_sheet(target, plan)
    assert second["shop"].value_counts().idxmin() == "north"
    read = ql.read_sheet([first, filled(second, ROWS)], target)
    assert read.rows.labels == 700 and widest(groups(read)) == pytest.approx(plan.margin, rel=0.3)
    assert read.estimate().low < ROWS["label"].mean() < read.estimate().high
    assert ql.plan_labels(earlier=[read], question="overall", budget=100).labels == 100


def test_a_sheet_for_systems_has_the_same_prompts_for_each_and_hides_which_is_which():
    sheet = ql.draw_sheet(SYSTEMS, 30, labelled="clusters", group="system", cluster="prompt")
    assert sheet["prompt"].value_counts().tolist() == [3] * 30 and not {"system", "score"} & set(sheet)
    assert SYSTEMS["system"][sheet["item"][::3]].nunique() == 3
    numbers = sheet["quantlab_id"].str.extract(r"row(\d+)")[0].astype(int)
    assert abs(np.corrcoef(numbers, sheet["item"])[0, 1]) < 0.3


def test_a_group_too_small_for_the_margin_is_named_and_labelled_whole():
    target = ROWS.assign(shop=ROWS["shop"].mask(ROWS["item"] < 30, "kiosk")).drop(columns="label")
    plan = ql.plan_labels(
        target=ql.read_predictions(target, group="shop"), question="groups", margin=0.05, **GUESS
    )
    assert "cannot be reached for 'kiosk'" in plan.warnings[0] and plan.labels < 1000
    assert "30 of 'kiosk'" in plan.division


@pytest.mark.parametrize(
    ("rows", "reading", "options", "message"),
    [
        (ROWS, {}, {"question": "groups"}, "needs two or more groups"),
        (ROWS, {"group": "shop"}, {"question": "difference"}, "Name that column with cluster"),
        (ROWS.head(3000), {"group": "item"}, {"question": "groups"}, "up to 500 groups"),
        (ROWS.head(100), {"group": "item"}, {"question": "groups"}, "budget of at least 100"),
        (
            ROWS,
            {"weight": "views", "group": "shop"},
            {"labelled": "entities"},
            "whole entities cannot allow for weights",
        ),
        (ROWS, {}, {"question": "ranks"}, "question must be"),
    ],
)
def test_a_question_that_cannot_be_planned_is_named(rows, reading, options, message):
    with pytest.raises(ql.InputError, match=message):
        ql.plan_labels(
            target=ql.read_predictions(rows.drop(columns="label"), **reading), budget=50, **GUESS, **options
        )


def test_marks_off_the_scale_or_among_no_class_are_refused():
    for rows, reading, mark, message in [
        (RATED, {"bounds": (1, 5)}, "6", r"on its scale: '6' \(first at quantlab_order 1\). .* 1 to 5"),
        (LAND, {"classes": "all"}, "town", "name no class: 'town'"),
    ]:
        with pytest.raises(ql.InputError, match=message):
            ql.read_sheet(ql.draw_sheet(rows, 10, **reading).assign(label=mark))


def test_a_later_sheet_by_weight_is_read_apart_and_used_only_with_the_first():
    target = ROWS.drop(columns="label").head(3000)
    plan = ql.plan_labels(target=ql.read_predictions(target, weight="views"), budget=80, **GUESS)
    first = ql.read_sheet(filled(ql.draw_sheet(target, plan, weight="views"), ROWS), target)
    sheet = ql.draw_sheet(target, ql.plan_labels(earlier=[first], budget=60))
    second = ql.read_sheet(filled(sheet, ROWS), target)
    assert ql.plan_labels(earlier=[second, first], budget=10).labels_so_far == 140
    with pytest.raises(ql.InputError, match="cannot be used without them"):
        second.estimate()


def test_the_floor_of_clustered_rows_is_that_of_their_clusters():
    """The classifier is perfect, so all the noise is that of a mean over 30 villages."""
    shares = np.random.default_rng(0).beta(2, 4, 30).round(2)
    flagged = (np.arange(100) < 100 * shares[:, None] - 0.5).ravel()
    rows = ql.tally(flagged=flagged, label=flagged, cluster=np.repeat(range(30), 100))
    plan = ql.plan_labels(target=rows.unlabelled, tpr=1, fpr=0, margin=0.02)
    assert plan.floor == pytest.approx(widest(ql.estimate(rows, sampling="random")))
    # The engine's interval is Student's, and a little longer for skew.
    assert 1 <= plan.floor / (stats.t.ppf(0.975, 29) * stats.sem(shares)) < 1.03
    assert "cannot be reached" in plan.warnings[0] and "differ by cluster" in plan.warnings[-1]


def test_a_pilot_that_no_sheet_can_continue_is_named():
    rows = ROWS.head(3000).assign(label=ROWS["label"].head(200))
    pilot = ql.tally(rows, score="score", label="label", stratum="shop")
    plan = ql.plan_labels(pilot, sampling="by-stratum", budget=100)
    assert (
        plan.labels_so_far == 0
        and "cannot add to labels that were drawn with sampling 'by-stratum'" in str(plan)
    )


@pytest.mark.parametrize("case", questions.CASES)
def test_the_planned_margin_is_what_the_analysis_then_gives(case):
    rng = np.random.default_rng(0)
    ratios = [questions.found_over_planned(case, 500, rng) for _ in range(4)]
    assert np.mean(ratios, axis=0).max() == pytest.approx(1, rel=0.12)


def test_groups_of_several_columns_are_planned_for_drawn_and_read():
    rows, crossed = ROWS.head(3000).assign(year=ROWS["item"] % 2 + 2020), {"group": ["shop", "year"]}
    target = rows.drop(columns="label")
    plan = ql.plan_labels(
        target=ql.read_predictions(target, **crossed), question="groups", budget=300, **GUESS
    )
    sheet = ql.draw_sheet(target, plan, **crossed)
    assert (
        tuple(sheet.groupby(["shop", "year"]).size()) == plan.allocation and "'east, 2020'" in plan.division
    )
    read = ql.read_sheet(filled(sheet, rows), target.sort_values("score"))
    table = groups(read)
    assert tuple(table["labels"]) == plan.allocation and {"shop", "year"} < set(table)
    assert ql.plan_labels(earlier=[read], budget=60).labels == 60


@pytest.mark.parametrize("kinds", [["pass", "fail"], ["pass", "fail", "partial"]])
def test_a_sheet_knows_the_class_that_it_counts(kinds):
    other = np.resize([kind for kind in kinds if kind != "fail"], SIZE)
    rows = ROWS[["item"]].assign(prediction=np.where(ROWS["score"] > 0.5, "fail", other))
    plan = ql.plan_labels(target=ql.read_predictions(rows, positive="fail"), budget=300, **GUESS)
    read = ql.read_sheet(filled(ql.draw_sheet(rows, plan, positive="fail"), ROWS))
    for target in (read.rows, ql.read_predictions(rows, positive="pass")):
        assert ql.estimate(read.rows.labelled, target, **read.design).value == pytest.approx(0.25, abs=0.05)
    assert len(ql.draw_sheet(rows, ql.plan_labels(earlier=[read], budget=20))) == 20
