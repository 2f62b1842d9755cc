"""Sheets with labels that are unsure, skipped or deleted, and targets with rows that have no output. All simulated."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import quantlab as ql
from quantlab.counts import NO_OUTPUT, UNSURE
from quantlab.simulation.classifier import Classifier
from quantlab.spreadsheets import to_csv

FILES = Path(__file__).parent / "files"
RNG = np.random.default_rng(0)
ROWS = Classifier(0.85, 0.1).rows(4000, 0.2, RNG).astype({"label": int}).assign(item=range(4000))
ROWS["shop"] = ROWS["item"] % 3
TARGET, SHARE = ROWS.drop(columns="label"), ROWS["label"].mean()
SILENT = TARGET.assign(score=TARGET["score"].mask(RNG.random(4000) < 0.01 + 0.4 * ROWS["label"]))


def filled(sheet):
    return sheet.assign(label=ROWS["label"].to_numpy(object)[sheet["item"].astype(int)])


def limits(result):
    return result.value, result.low, result.high


SHEET = filled(ql.draw_sheet(TARGET, 400, group="shop"))


@pytest.mark.parametrize("mark", ["unsure", "?", None])
def test_hard_positives_that_get_no_label_stay_within_the_interval(mark):
    hard = (SHEET["label"] == 1) & (SHEET["item"] % 2 == 0) & (SHEET["quantlab_order"] < 400)
    sheet = SHEET.assign(label=SHEET["label"].mask(hard, mark))
    read = ql.read_sheet(to_csv(sheet), TARGET)
    assert read.rows.count @ (read.rows.label == UNSURE) == hard.sum()
    result, whole = read.estimate(), ql.read_sheet(SHEET, TARGET).estimate()
    assert result.low < SHARE < result.high and result.high == pytest.approx(whole.high, abs=0.01)
    assert limits(ql.read_sheet(sheet).estimate()) == pytest.approx(limits(result))
    (doubt,) = read.warnings
    assert f"{hard.sum()} rows" in doubt and result.warnings.count(doubt) == 1
    assert doubt in ql.estimate_groups(read.rows, **read.design).attrs["warnings"]
    assert doubt in ql.choose_threshold(read.rows, prevalence=0.2, n=1000).warnings
    assert doubt in ql.plan_labels(earlier=[read], budget=50).warnings


def test_rows_after_the_last_filled_one_are_unlabelled_and_one_skipped_row_is_a_note():
    half = ql.read_sheet(SHEET.assign(label=SHEET["label"].head(200)), TARGET)
    assert half.rows == ql.read_sheet(SHEET.head(200), TARGET).rows and UNSURE not in half.rows.label
    for sheet in (SHEET.assign(label=SHEET["label"].drop(7)), SHEET.drop(7)):
        read = ql.read_sheet(sheet, TARGET)
        assert read.rows.labels == 399 and not read.warnings and "1 row" in read.notes[0]


def test_rows_that_nobody_looked_at_are_unlabelled_once_the_user_says_so():
    lower = SHEET.assign(label=SHEET["label"].tail(200))
    with pytest.raises(ql.AmbiguousInput, match="200 rows above the last filled one have been deleted"):
        ql.read_sheet(SHEET.tail(200), TARGET)
    one, other = (ql.read_sheet(sheet, TARGET, blank="unlabelled") for sheet in (lower, SHEET.tail(200)))
    assert one.rows == other.rows and UNSURE not in one.rows.label


@pytest.mark.parametrize("lost", [[], ["quantlab_order"]])
def test_a_sheet_with_only_its_positives_left_is_asked_about(lost):
    positives = SHEET[SHEET["label"] == 1].drop(columns=lost)
    with pytest.raises(ql.AmbiguousInput, match="have been deleted") as asked:
        ql.read_sheet(positives, TARGET)
    assert asked.value.choices == ("no", "unlabelled")
    with pytest.raises(ql.InputError, match="as it was downloaded"):
        ql.read_sheet(positives, TARGET, blank="no")
    mended = ql.read_sheet([SHEET.assign(label=None), positives], TARGET, blank="no", down_to=400)
    assert mended.rows == ql.read_sheet(SHEET, TARGET).rows


def test_labels_that_are_all_negative_by_chance_keep_their_interval():
    rare = pd.DataFrame({"item": range(5000), "flagged": np.arange(5000) < 20})
    result = ql.read_sheet(ql.draw_sheet(rare, 200).head(60).assign(label=0), rare).estimate()
    assert result.low == 0 and 0.03 < result.high < 0.08


@pytest.mark.parametrize("reading", [{}, {"weight": "views"}, {"group": "shop"}])
def test_rows_with_no_output_are_planned_for_drawn_and_kept(reading):
    target = SILENT.assign(views=1 + SILENT["item"] % 5) if "weight" in reading else SILENT
    question = "groups" if "group" in reading else None
    rows = ql.read_predictions(target, **reading)
    plan = ql.plan_labels(target=rows, tpr=0.85, fpr=0.1, budget=300, question=question)
    first = filled(ql.draw_sheet(target, plan, **reading))
    more = ql.plan_labels(earlier=[ql.read_sheet(first, target)], budget=300)
    sheets = [first, filled(ql.draw_sheet(target, more))]
    read = ql.read_sheet(sheets, target)
    assert (read.rows.total, read.rows.labels) == (4000, 600) and NO_OUTPUT in read.rows.labelled.level
    result = read.estimate()
    assert result.low < SHARE < result.high < result.low + 0.06
    resaved = target.round(3).sort_values("score")
    for other in [resaved] if reading else [resaved, None]:
        assert limits(ql.read_sheet(sheets, other).estimate()) == pytest.approx(limits(result), rel=1e-3)


def test_rows_with_no_predicted_class_are_drawn_too():
    kinds = np.array(["crop", "forest", "water"])[ROWS["shop"]]
    target = pd.DataFrame({"item": ROWS["item"], "prediction": np.where(ROWS["item"] % 30, kinds, None)})
    plan = ql.plan_labels(target=ql.read_predictions(target, classes="all"), budget=200)
    sheet = ql.draw_sheet(target, plan, classes="all")
    assert plan.division.endswith(f"{(sheet['item'] % 30 == 0).sum()} with no output")
    read = ql.read_sheet(sheet.assign(label=kinds[sheet["item"].astype(int)]))
    assert ql.estimate_classes(read.rows, **read.design)["value"].tolist() == pytest.approx(
        [1 / 3] * 3, abs=1e-3
    )


@pytest.mark.parametrize(("version", "drawn"), [(2, 0), (3, 2)])
def test_kept_sheets_from_a_target_with_no_outputs_open_whole_and_can_be_continued(version, drawn):
    """The files are simulated, and never regenerated. Version 2 could not draw a row with no output."""
    sheet, target = FILES / f"no_output.version_{version}.sheet.csv", FILES / "no_output.target.csv"
    rows = pd.read_csv(target).merge(pd.read_csv(sheet)[["item", "label"]], how="left")
    read = ql.read_sheet(sheet, target)
    assert read.rows == ql.tally(rows, score="score", label="label")
    assert read.rows.labels - read.rows.with_output.labels == drawn
    assert ql.read_sheet(sheet).rows.total == (200 if drawn else 175)
    second = ql.draw_sheet(target, 100, earlier=[sheet]).assign(label=[0, 1] * 50)
    both = ql.read_sheet([sheet, second], target).rows
    assert both.labels == 130 and both.with_output.labels < 125


@pytest.mark.parametrize("mark", ["not sure", "Don't know", "can't tell", "skip"])
def test_other_words_for_unsure(mark):
    assert ql.read_sheet(SHEET.assign(label=SHEET["label"].mask(SHEET.index < 5, mark))).rows.unsure == 5


@pytest.mark.parametrize("empty", [SHEET.index.isin(range(100, 200)), SHEET.index % 2 == 0])
def test_empty_rows_that_nobody_can_have_skipped_for_being_hard_are_asked_about(empty):
    sheet = SHEET.assign(label=SHEET["label"].mask(empty))
    with pytest.raises(ql.AmbiguousInput, match=f"{empty.sum()} rows above the last filled one are empty"):
        ql.read_sheet(sheet)
    unsure, unlabelled = (ql.read_sheet(sheet, blank=blank).rows for blank in ("unsure", "unlabelled"))
    assert (unsure.unsure, unlabelled.unsure) == (empty.sum(), 0)


def test_positives_that_were_picked_out_are_not_taken_for_a_sample():
    with pytest.raises(ql.InputError, match="must count too"):
        ql.read_sheet(SHEET[SHEET["label"] == 1], TARGET, blank="unlabelled")


def test_the_lower_half_of_a_sheet_by_weight_is_no_sample():
    target = TARGET.assign(views=1 + TARGET["item"] % 50 * 100)
    plan = ql.plan_labels(target=ql.read_predictions(target, weight="views"), tpr=0.85, fpr=0.1, budget=100)
    sheet = filled(ql.draw_sheet(target, plan, weight="views"))
    with pytest.raises(ql.InputError, match="heaviest rows"):
        ql.read_sheet(sheet.tail(50), target, blank="unlabelled")
    assert ql.read_sheet([sheet.tail(50), sheet.head(50)], target).rows.labels == 100


def test_doubts_about_a_sheet_reach_every_analysis():
    read = ql.read_sheet(SHEET.assign(Bo=SHEET["label"].head(30), comment="fine"), TARGET)
    (doubt,), rows, design = read.warnings, read.rows, read.design
    assert doubt.count("not the labels in 'Bo'.")
    results = [
        ql.estimate(rows.matrix(), rows.counts(), sampling="random"),
        ql.difference(rows, groups=(0, 1), **design),
        ql.rollup(rows, labelled="rows", **design),
        ql.choose_threshold(rows.matrix(), prevalence=0.2, n=100),
        ql.plan_labels(rows, budget=10, **design),
    ]
    assert all(doubt in result.warnings for result in results)
    for analysis in (ql.estimate_groups, ql.evaluate, ql.rank):
        with pytest.warns(UserWarning) as said:
            analysis(rows, **design)
        assert doubt in [str(each.message) for each in said]


@pytest.mark.parametrize("raters", [1, 2])
def test_a_pilot_keeps_its_unsure_labels_and_its_ties(raters):
    truth = ROWS["label"].head(200)
    if raters == 1:
        target, reading = TARGET.assign(label=truth.astype(object).mask(truth.index < 8, "unsure")), {}
    else:
        target = TARGET.assign(ann=truth, bo=truth.mask(truth.index < 8, 1 - truth))
        reading = {"label": ["ann", "bo"], "combine": "majority"}
    plan = ql.plan_labels(ql.read_predictions(target, **reading), sampling="random", budget=3000)
    sheet = filled(ql.draw_sheet(target, plan, **reading))
    rows = ql.read_sheet(sheet, target).rows
    assert (rows.labels, rows.unsure) == (3192, 8) and sheet["item"].min() >= 200
    with pytest.raises(ql.InputError, match="does not open alone"):
        ql.read_sheet(sheet)


def test_a_plan_expects_labels_to_stay_unsure_as_often():
    def with_doubts(sheet):
        return filled(sheet).pipe(
            lambda rows: rows.assign(label=rows["label"].mask(rows["item"] % 10 == 0, "?"))
        )

    first = ql.read_sheet(with_doubts(SHEET), TARGET)
    plan = ql.plan_labels(earlier=[first], budget=1000)
    result = ql.read_sheet([first, with_doubts(ql.draw_sheet(TARGET, plan))], TARGET).estimate()
    assert (result.high - result.low) / 2 == pytest.approx(plan.margin, rel=0.15)
    assert "Settle them" in ql.plan_labels(earlier=[first], margin=0.03).warnings[1]


def test_no_round_is_added_to_labels_that_contradict_their_design():
    balanced = ql.read_predictions(TARGET.assign(label=ROWS.groupby("label").head(200)["label"]))
    with pytest.raises(ql.InputError, match="No sheet can add to these labels"):
        ql.plan_labels(balanced, sampling="random", margin=0.02)


def test_rows_with_no_group_widen_the_interval_of_a_sheet_that_is_read_alone():
    target = TARGET.assign(shop=TARGET["shop"].mask(TARGET["item"] < 400))
    sheet = filled(ql.draw_sheet(target, 300, group="shop"))
    assert limits(ql.read_sheet(sheet).estimate()) == pytest.approx(
        limits(ql.read_sheet(sheet, target).estimate())
    )
