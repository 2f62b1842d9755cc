"""Sheets and targets as they come back from a spreadsheet."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy.special import logit

import quantlab as ql
from quantlab.simulation.classifier import Classifier

FILES = Path(__file__).parent / "files"
RNG = np.random.default_rng(1)
ROWS = Classifier(0.85, 0.1).rows(3000, 0.2, RNG)
ROWS = ROWS.assign(item=[f"{number:05}" for number in RNG.permutation(3000)], group=np.arange(3000) % 7)
TARGET = ROWS.drop(columns="label")
TRUTH = ROWS.set_index("item")["label"].astype(int)
PLAN = ql.plan_labels(target=ql.tally(TARGET, score="score"), tpr=0.85, fpr=0.1, budget=200)


def filled(sheet):
    return sheet.assign(label=TRUTH[sheet["item"]].to_numpy())


def answer(read):
    result = read.estimate()
    return pytest.approx((result.value, result.low, result.high)), (result.value, result.low, result.high)


def same_answer(one, other):
    return answer(one)[0] == answer(other)[1]


SHEET = filled(ql.draw_sheet(TARGET, PLAN))
READ = ql.read_sheet(SHEET, TARGET)


@pytest.mark.parametrize(
    "saved",
    [
        TARGET.sort_values("score"),
        TARGET.round(2),
        TARGET.round(1).sample(frac=1, random_state=0),
        TARGET.assign(score=TARGET["score"].map("{:.3g}".format), item=TARGET["item"].astype(int))[::-1],
        TARGET.astype({"score": np.float32}).sort_values("group"),
        TARGET.round(3).sort_values("item").to_csv(sep=";", decimal=",", index=False),
    ],
)
def test_a_target_that_was_saved_again_gives_the_same_answer(saved):
    read = ql.read_sheet(SHEET, saved)
    assert same_answer(read, READ)
    assert read.rows.labelled.counts(0.5, by="group") == READ.rows.labelled.counts(0.5, by="group")


def test_rounded_logits_are_allowed_for():
    target = TARGET.assign(logit=logit(TARGET["score"])).drop(columns="score")
    sheet = filled(ql.draw_sheet(target, PLAN))
    assert same_answer(ql.read_sheet(sheet, target.round(1)), ql.read_sheet(sheet, target))


@pytest.mark.parametrize("columns", [["score"], ["score", "group"]])
def test_a_target_with_no_id_may_be_sorted_too(columns):
    sheet = ql.draw_sheet(TARGET[columns], PLAN).assign(label=SHEET["label"])
    read = ql.read_sheet(sheet, TARGET[columns].round(2).sort_values("score"))
    assert same_answer(read, ql.read_sheet(sheet, TARGET[columns]))


def test_a_round_can_be_drawn_from_the_rounded_target():
    saved = TARGET.round(2).sort_values("score")
    second = filled(ql.draw_sheet(saved, ql.plan_labels(earlier=[ql.read_sheet(SHEET, saved)], budget=300)))
    assert not set(second["item"]) & set(SHEET["item"])
    reads = [ql.read_sheet([SHEET, second], target) for target in (saved, TARGET, None)]
    assert [read.rows.labels for read in reads] == [500] * 3 and same_answer(reads[0], reads[2])
    assert reads[0].estimate().value == pytest.approx(reads[1].estimate().value, abs=0.003)


OFF_SHEET = ~TARGET["item"].isin(SHEET["item"])


@pytest.mark.parametrize(
    ("other", "cause"),
    [
        (TARGET.head(2999), "this one has 2,999"),
        (TARGET.assign(score=TARGET["score"] ** 1.01), "other scores"),
        (
            TARGET.assign(score=TARGET["score"].mask(OFF_SHEET, TARGET["score"] * 0.9)).round(2),
            "other scores",
        ),
        (TARGET.assign(score=np.roll(TARGET["score"], 1)), "other scores"),
        (TARGET.assign(item="x" + TARGET["item"]).sort_values("score"), "'item' lacks"),
        (TARGET.assign(group=TARGET["group"].mask(OFF_SHEET, 0)), "other groups"),
    ],
)
def test_a_target_that_really_differs_is_refused(other, cause):
    with pytest.raises(ql.InputError, match=f"not the target.*{cause}"):
        ql.read_sheet(SHEET, other)


def test_version_1_checks_a_sorted_target_and_asks_about_a_rounded_one():
    sheet, target = FILES / "version_1.sheet.csv", pd.read_csv(FILES / "version_1.target.csv")
    read = ql.read_sheet(sheet, target.sort_values("score"))
    assert same_answer(read, ql.read_sheet(sheet, target)) and not read.warnings
    with pytest.raises(ql.AmbiguousInput, match="same_target"):
        ql.read_sheet(sheet, target.round(2))
    assert (
        "could not be checked"
        in ql.read_sheet(sheet, target.round(2), same_target=True).estimate().warnings[0]
    )
    with pytest.raises(ql.InputError, match="version 1 does not open alone"):
        ql.read_sheet(sheet)


def test_a_sheet_that_lost_its_last_columns_needs_the_target():
    bare = SHEET.drop(columns=["quantlab_key", "quantlab_target"])
    assert same_answer(ql.read_sheet(bare, TARGET), READ)
    for damaged in (bare, SHEET.assign(quantlab_target=SHEET["quantlab_target"].str[:255])):
        with pytest.raises(ql.InputError, match="does not open alone"):
            ql.read_sheet(damaged)


@pytest.mark.parametrize(("marked", "blank"), [(1, "no"), (0, "yes")])
def test_a_sheet_with_one_class_marked_asks_what_a_blank_means(marked, blank):
    top = SHEET["quantlab_order"] <= 150
    sheet = SHEET.assign(label=SHEET["label"].where(top & (SHEET["label"] == marked)))
    with pytest.raises(ql.AmbiguousInput, match=f"Does a blank mean {blank}") as asked:
        ql.read_sheet(sheet, TARGET)
    assert asked.value.choices == (blank, "unlabelled")
    with pytest.raises(ql.AmbiguousInput, match="Down to which row"):
        ql.read_sheet(sheet, TARGET, blank=blank)
    with pytest.raises(ql.InputError, match="down_to must be at least"):
        ql.read_sheet(sheet, TARGET, blank=blank, down_to=20)
    read = ql.read_sheet(sheet, TARGET, blank=blank, down_to=150)
    assert read.rows == ql.read_sheet(SHEET[top], TARGET).rows and not read.warnings
    unknown = ql.read_sheet(sheet, TARGET, blank="unlabelled").estimate()
    assert unknown.low < TRUTH.mean() < unknown.high
    assert ql.plan_labels(earlier=[read], budget=20).labels_so_far == 150


def test_the_answer_on_blanks_leaves_a_plain_sheet_alone():
    second = filled(ql.draw_sheet(TARGET, 100, earlier=[SHEET]))
    half = SHEET.assign(label=SHEET["label"].head(50))
    sheets = [half, second.assign(label=second["label"].replace(0, np.nan))]
    assert ql.read_sheet(sheets, blank="no", down_to=100).rows.labels == 150


def test_a_dash_is_no_label_unless_a_plus_is_beside_it():
    dashed = SHEET.assign(label=SHEET["label"].astype(object).where(SHEET["quantlab_order"] <= 100, "-"))
    assert ql.read_sheet(dashed).rows.labels == 100
    assert same_answer(ql.read_sheet(SHEET.assign(label=np.where(SHEET["label"], "+", "-"))), READ)


def test_a_workbook_with_two_sheets_asks_which(tmp_path):
    with pd.ExcelWriter(book := tmp_path / "both.xlsx") as writer:
        for name, rows in (("Ann", 50), ("Bo", 80)):
            SHEET.head(rows).to_excel(writer, sheet_name=name, index=False)
    with pytest.raises(ql.AmbiguousInput, match="'Ann', 'Bo'"):
        ql.read_sheet(book, TARGET)
    assert ql.read_sheet(book, TARGET, tab="Bo").rows.labels == 80
