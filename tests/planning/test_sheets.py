"""From a target to a sheet, through a spreadsheet, and back."""

import io
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import quantlab as ql
from quantlab.simulation.classifier import Classifier
from quantlab.spreadsheets import to_csv

FILES = Path(__file__).parent / "files"
RNG = np.random.default_rng(0)
ROWS = Classifier(0.85, 0.1).rows(3000, 0.2, RNG).assign(group=np.arange(3000) // 10, number=np.arange(3000))
TARGET = ROWS.drop(columns="label").assign(text="=cmd()").to_csv(index=False).encode()


def filled(sheet, rows=None):
    return sheet.assign(label=ROWS["label"][sheet["number"].astype(int)].to_numpy()).head(rows)


@pytest.fixture(scope="module")
def plan():
    return ql.plan_labels(target=ql.read_predictions(TARGET), tpr=0.85, fpr=0.1, budget=300)


@pytest.fixture(scope="module")
def sheet(plan):
    return ql.draw_sheet(TARGET, plan)


def test_the_sheet_follows_the_plan_and_hides_the_scores(plan, sheet):
    scores = ROWS["score"][sheet["number"].astype(int)]
    assert tuple(np.bincount(np.searchsorted(plan.bands, scores))) == plan.allocation
    assert "score" not in sheet and sheet["label"].isna().all() and sheet["quantlab_id"].is_unique
    assert set(sheet["text"]) == {"'=cmd()"}


def test_a_filled_sheet_gives_the_estimate_under_its_design(plan, sheet):
    rows = ROWS.assign(label=ROWS["label"].where(ROWS["number"].isin(sheet["number"].astype(int))))
    both = ql.tally(rows, score="score", label="label", group="group")
    expected = ql.estimate(both, both, sampling="by-prediction", bands=plan.bands)
    shuffled = filled(sheet).sample(frac=1, random_state=0)
    shuffled.to_excel(book := io.BytesIO(), index=False)
    worded = shuffled.assign(label=np.where(shuffled["label"], "Yes", " no")).to_csv(sep=";", index=False)
    for saved in (shuffled, to_csv(shuffled), book.getvalue(), worded):
        result = ql.read_sheet(saved, TARGET).estimate()
        assert (result.value, result.low, result.high) == pytest.approx(
            (expected.value, expected.low, expected.high)
        )
        assert result.warnings == ()


def test_half_done_sheets_cover(plan):
    results = [
        ql.read_sheet(filled(ql.draw_sheet(TARGET, plan, rng=seed), 150), TARGET).estimate()
        for seed in range(40)
    ]
    assert np.mean([result.low < ROWS["label"].mean() < result.high for result in results]) >= 0.9


def test_a_random_sheet_is_spread_over_the_groups():
    assert set(ql.draw_sheet(TARGET, 600)["group"].value_counts()) == {2}


def test_whole_entities_give_a_rollup():
    sheet = ql.draw_sheet(TARGET, 60, labelled="entities")
    assert sheet["group"].value_counts().tolist() == [10] * 60
    result = ql.read_sheet(filled(sheet), TARGET).estimate()
    assert result.method == "entity"
    assert result.low <= ROWS.groupby("group")["label"].any().mean() <= result.high


def test_bad_sheets_are_refused_by_name(sheet):
    done, first = filled(sheet), sheet["quantlab_id"][0]
    for bad, cause in [
        (pd.concat([done, done.head(1)]), f"Duplicate ids.*{first}"),
        (done.replace({first: "row12"}), "Unknown ids.*row12"),
        (done.assign(label="banana"), "banana"),
        (sheet, "no labels yet"),
        (
            done.assign(quantlab_design=done["quantlab_design"].str.replace("by-prediction", "random")),
            "changed",
        ),
    ]:
        with pytest.raises(ql.InputError, match=cause):
            ql.read_sheet(bad, TARGET)
    with pytest.raises(ql.InputError, match="not the target"):
        ql.read_sheet(done, ROWS.assign(score=ROWS["score"].to_numpy()[::-1]).to_csv(index=False))
    with pytest.raises(ql.InputError, match="labelling sheet"):
        ql.read_predictions(to_csv(done))


def test_a_sheet_of_version_1_still_opens():
    """Both files are simulated, and are never regenerated."""
    sheet = ql.read_sheet(FILES / "version_1.sheet.csv", FILES / "version_1.target.csv")
    labels, target = pd.read_csv(FILES / "version_1.sheet.csv"), pd.read_csv(FILES / "version_1.target.csv")
    expected = ql.tally(target.merge(labels[["item", "label"]], how="left"), score="score", label="label")
    assert sheet.design["sampling"] == "by-prediction"
    assert (sheet.rows.total, sheet.rows.labels) == (200, 30)
    assert sheet.rows.matrix([0.2, 0.5, 0.8]) == expected.matrix([0.2, 0.5, 0.8])


def test_unfinished_entities_widen_the_share_of_entities():
    target = ROWS.drop(columns="label").assign(group=ROWS["number"] // 6)
    sheet = filled(ql.draw_sheet(target, 60, labelled="entities")).astype({"label": float})
    negative = sheet[sheet.groupby("group")["label"].transform("sum") == 0].drop_duplicates("group")
    whole = ql.read_sheet(sheet, target).estimate()
    skipped = sheet.assign(label=sheet["label"].drop(negative.index[:3]))
    result = ql.read_sheet(skipped, target).estimate()
    assert result.method == "entity" and result.low <= whole.low + 0.01 and result.high > whole.high + 0.01
    stopped = ql.read_sheet(sheet.head(negative.index[-1] + 5), target)
    assert stopped.rows.labels == negative.index[-1] and "is not finished" in " ".join(stopped.notes)
    with pytest.raises(ql.InputError, match="drawn with group 'group'"):
        ql.read_sheet(sheet, target, group="number")
