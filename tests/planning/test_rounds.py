"""Plan, label, see where you stand, and label only what is still needed."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import quantlab as ql
from quantlab.planning.allocation import Room, spread
from quantlab.simulation.classifier import Classifier

FILES = Path(__file__).parent / "files"
ROWS = Classifier(0.84, 0.065).rows(20_000, 0.3, np.random.default_rng(0)).assign(item=np.arange(20_000))
TARGET = ROWS.drop(columns="label")
COUNTED = ql.tally(TARGET, score="score")


def filled(sheet, rows=None):
    return sheet.assign(label=ROWS["label"][sheet["item"]].astype(int).to_numpy()).mask(
        (sheet["quantlab_order"] > (rows or len(sheet))).to_numpy()[:, None] & (sheet.columns == "label")
    )


def limits(result):
    return pytest.approx((result.value, result.low, result.high))


@pytest.fixture(scope="module")
def guess():
    return ql.plan_labels(target=COUNTED, tpr=0.95, fpr=0.02, margin=0.02)


@pytest.fixture(scope="module")
def first(guess):
    return filled(ql.draw_sheet(TARGET, guess), 150)


@pytest.fixture(scope="module")
def more(first):
    return ql.plan_labels(earlier=[ql.read_sheet(first, TARGET)])


@pytest.fixture(scope="module")
def second(more):
    return filled(ql.draw_sheet(TARGET, more))


def test_a_guess_says_what_a_worse_classifier_needs(guess):
    worse = guess.worse
    fair = ql.plan_labels(target=COUNTED, tpr=worse.tpr, fpr=worse.fpr, margin=0.02)
    assert worse.tpr == pytest.approx(0.85) and worse.labels == pytest.approx(fair.labels, rel=0.03)
    assert worse.margin > 0.03 and guess.next_round == 100
    assert "if the guess is right" in str(guess) and "first round of 100" in str(guess)


def test_the_plan_says_where_the_labels_stand(first, more):
    now = ql.read_sheet(first, TARGET).estimate()
    assert more.standing == (
        f"±{50 * (now.high - now.low):.1f} points from 150 labels. About {more.labels} more would reach ±2."
    )
    assert "Still unlabelled on the earlier sheets" in str(more)


def test_rounds_share_no_row_and_pool_into_one_estimate(first, more, second):
    assert len(second) == more.labels and not set(first["item"]) & set(second["item"])
    labels = pd.concat([first, second]).set_index("item")["label"]
    rows = ql.tally(TARGET.assign(label=labels), score="score", label="label")
    expected = ql.estimate(rows, rows, sampling="by-prediction", bands=more.bands)
    for sheets in ([first, second], [second, first, first], pd.concat([first, second])):
        for target in (TARGET, None):
            result = ql.read_sheet(sheets, target).estimate()
            assert (expected.value, expected.low, expected.high) == limits(result)
            assert result.warnings == ()
    assert (expected.high - expected.low) / 2 == pytest.approx(0.02, rel=0.25)


def test_sheets_read_apart_plan_as_one(first, second):
    apart = [ql.read_sheet(sheet, TARGET) for sheet in (first, second)]
    assert "Missing: 1 earlier sheet" in apart[1].warnings[0]
    plans = [ql.plan_labels(earlier=read, budget=50) for read in (apart, [ql.read_sheet([first, second])])]
    assert plans[0].allocation == plans[1].allocation and plans[0].labels == 50
    assert plans[0].labels_so_far == 150 + len(second) and plans[0].warnings == ()


def test_a_draw_without_one_of_the_earlier_sheets_warns(second):
    with pytest.warns(UserWarning, match="Missing: 1 earlier sheet"):
        ql.draw_sheet(TARGET, 10, earlier=[second])


def test_a_sheet_in_the_place_of_the_target_is_named(first, second):
    with pytest.raises(ql.InputError, match="several sheets as one list"):
        ql.read_sheet(first, second)


def test_nothing_is_somewhat_worse_than_a_coin():
    assert ql.plan_labels(target=COUNTED, tpr=0.3, fpr=0.3, prevalence=0.3, budget=200).worse is None


def test_a_margin_that_is_reached_needs_no_more(first):
    plan = ql.plan_labels(earlier=[ql.read_sheet(first)], margin=0.2)
    assert plan.labels == 0 and str(plan).endswith("from 150 labels. That reaches ±20.")
    with pytest.raises(ql.InputError, match="nothing more to draw"):
        ql.draw_sheet(TARGET, plan)


def test_a_round_with_other_bands_pools_in_the_bands_of_both(guess, first):
    other = ql.plan_labels(target=COUNTED, tpr=0.9, fpr=0.1, prevalence=0.05, budget=200)
    second = filled(ql.draw_sheet(TARGET, other, earlier=[first]))
    assert other.bands != guess.bands
    assert ql.read_sheet([first, second], TARGET).design["bands"] == tuple(
        sorted({*guess.bands, *other.bands})
    )


def test_a_later_round_goes_where_the_errors_were_seen():
    """The guess says that flags are unreliable. In truth they never err, and the unflagged rows do."""
    rows = pd.DataFrame({"item": range(8000), "flagged": [1, 0] * 4000})
    plan = ql.plan_labels(target=ql.tally(rows, flagged="flagged"), tpr=0.99, fpr=0.3, budget=200)
    sheet = ql.draw_sheet(rows, plan).assign(label=lambda sheet: (sheet["item"] % 4 != 1).astype(int))
    later = ql.plan_labels(earlier=[ql.read_sheet(sheet, rows)], budget=200)
    assert plan.allocation[0] < 80 and later.allocation == (200, 0)


def test_a_random_pilot_in_the_targets_file_is_a_first_round():
    target = ROWS.assign(label=ROWS["label"].astype(float).where(ROWS["item"] % 100 == 0))
    pilot = ql.read_predictions(target)
    plan = ql.plan_labels(pilot, pilot, sampling="random", margin=0.02)
    assert plan.labels < ql.plan_labels(pilot, COUNTED, sampling="random", margin=0.02).labels - 100
    sheet = filled(ql.draw_sheet(target, plan))
    assert (sheet["item"] % 100 != 0).all()
    read = ql.read_sheet(sheet, target)
    assert read.rows.labels == 200 + plan.labels
    result = read.estimate()
    assert (result.value, result.low, result.high) == limits(ql.read_sheet(sheet).estimate())
    third = ql.draw_sheet(target, 5000, earlier=[sheet])
    assert (third["item"] % 100 != 0).all() and not set(third["item"]) & set(sheet["item"])
    with pytest.raises(ql.InputError, match="adds to 200 labels"):
        ql.read_sheet(sheet, ROWS)
    with pytest.warns(UserWarning, match="does not hold"):
        ql.draw_sheet(TARGET, plan)


def test_a_first_round_with_no_positive_can_be_continued():
    sheet = ql.draw_sheet(TARGET, 40).assign(label=0)
    plan = ql.plan_labels(earlier=[ql.read_sheet(sheet)], margin=0.01)
    assert plan.labels > 100 and "no true positive" in plan.warnings[0]


def test_rounds_can_use_up_the_target():
    small, sheets = TARGET.head(90), []
    sheets.append(
        filled(
            ql.draw_sheet(
                small, ql.plan_labels(target=ql.read_predictions(small), tpr=0.8, fpr=0.1, budget=50)
            )
        )
    )
    plan = ql.plan_labels(earlier=[ql.read_sheet(sheets, small)], budget=100)
    assert plan.labels == 40 and "not needed" in plan.warnings[0]
    read = ql.read_sheet([*sheets, filled(ql.draw_sheet(small, plan))], small)
    assert read.estimate().value == pytest.approx(ROWS["label"].head(90).mean())
    done = ql.plan_labels(earlier=[read], margin=0.01)
    assert done.labels == 0 and "cannot be reached" in done.warnings[0]


def test_whole_entities_in_rounds():
    target = TARGET.assign(group=ROWS["item"] // 4)
    first = filled(ql.draw_sheet(target, 60, labelled="entities"))
    plan = ql.plan_labels(earlier=[ql.read_sheet(first, target)], budget=90)
    second = filled(ql.draw_sheet(target, plan))
    assert "from 60 labelled entities" in plan.standing and not set(first["group"]) & set(second["group"])
    result = ql.read_sheet([first, second], target).estimate()
    assert (result.high - result.low) / 2 == pytest.approx(plan.margin, rel=0.3)


def test_rows_on_which_two_sheets_disagree_are_unsure_until_settled(first):
    other = first.assign(label=first["label"].where(first.index >= 5, 1 - first["label"]))
    both = ql.read_sheet([first, other], TARGET)
    assert both.rows.unsure == len(both.disagreements) == 5


def test_sheets_from_different_targets_are_refused(first):
    with pytest.raises(ql.InputError, match="different targets"):
        ql.read_sheet([first, ql.draw_sheet(TARGET.head(50), 5)])


def test_a_sheet_shared_by_two_people_is_one_round(first):
    halves = [first.iloc[::2], first.iloc[1::2]]
    assert ql.read_sheet(halves, TARGET) == ql.read_sheet(first, TARGET)


def test_a_sheet_of_version_1_can_be_continued():
    old, target = FILES / "version_1.sheet.csv", FILES / "version_1.target.csv"
    plan = ql.plan_labels(earlier=[ql.read_sheet(old, target)], budget=60)
    new = ql.draw_sheet(target, plan, earlier=[old]).assign(label=[0, 0, 1] * 20)
    assert not set(new["item"]) & set(pd.read_csv(old)["item"])
    assert ql.read_sheet([old, new], target).rows.labels == 90
    rounded = pd.read_csv(target).round(2).sort_values("score")
    assert ql.read_sheet([old, new], rounded).rows.labels == 90


def test_labels_are_spread_as_by_one_at_a_time():
    """Against the literal rule: each next label goes to the open band that is furthest behind its weight."""
    rng = np.random.default_rng(0)
    for _ in range(20):
        rows, weights = rng.integers(5, 200, 4).astype(float), rng.random(4)
        have = np.floor(rows * rng.random(4) ** 2)
        budget, slow = int(rng.integers(1, (rows - have).sum())), have.copy()
        for _ in range(budget * 10):
            slow[np.argmin(np.where(slow < rows - 0.01, (slow - 5) / weights, np.inf))] += 0.1
        assert spread(weights, Room(rows, have, rows - have), budget) == pytest.approx(slow, abs=0.5)


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_the_draw_puts_a_row_in_the_band_that_the_tally_does(dtype):
    target = TARGET.assign(score=TARGET["score"].round(1).astype(dtype))
    plan = ql.plan_labels(target=ql.tally(target, score="score"), tpr=0.85, fpr=0.1, budget=600)
    sheet = filled(ql.draw_sheet(target, plan))
    drawn = np.searchsorted(plan.bands, TARGET["score"].round(1)[sheet["item"]])
    assert tuple(np.bincount(drawn)) == plan.allocation
    assert ql.read_sheet(sheet).rows.matrix(plan.bands) == ql.read_sheet(sheet, target).rows.matrix(
        plan.bands
    )


def test_a_later_round_does_not_draw_the_neighbours_of_an_earlier_one():
    rows = pd.DataFrame(
        {"item": range(50_000), "flagged": [0, 1] * 25_000, "views": 1 + np.arange(50_000) % 3}
    )
    plan = ql.plan_labels(target=ql.read_predictions(rows, weight="views"), tpr=0.8, fpr=0.2, budget=50)
    first = ql.draw_sheet(rows, plan, weight="views")
    second = ql.draw_sheet(rows, plan, earlier=[first])
    nearest = np.abs(second["item"].to_numpy(int)[:, None] - first["item"].to_numpy(int)).min(1)
    assert np.median(nearest) > 100  # Independent draws lie about 350 rows apart.


def test_a_margin_that_needs_the_rows_still_on_a_sheet_says_so():
    rows = pd.DataFrame({"item": range(1000), "flagged": [0, 1] * 500})
    sheet = ql.draw_sheet(rows, 950)
    sheet["label"] = (sheet["item"] % 3 // 2).head(60)
    plan = ql.plan_labels(earlier=[ql.read_sheet(sheet, rows)], margin=0.04)
    assert "label on down the earlier sheets" in plan.warnings[0]
    assert "Label on down the earlier sheets" in plan.standing
