"""Where the labels cannot carry a group, it gets wide limits or no estimate."""

import numpy as np
import pytest
from scipy.special import expit, logit

import quantlab as ql
from benchmarks.groups import tallied
from benchmarks.simulated_groups import Groups

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")
BY_SCORE = {"sampling": "by-prediction", "bands": [0.5]}


def drawn(seed, size=60, **options):
    rng = np.random.default_rng(seed)
    return Groups.draw(30, rng, **options).rows(size, rng)


@pytest.mark.parametrize("grouped", [True, False])
def test_scores_that_have_shifted_far_give_no_estimate(grouped):
    validation, rows = tallied(drawn(0, prevalence=0.5, prefix="v")), drawn(1, 300, prevalence=0.1)
    validation = validation if grouped else validation.pooled
    shifted, unshifted = (
        ql.estimate_groups(validation, tallied(each, labels=False), sampling="separate")
        for each in (rows.assign(score=expit(logit(rows["score"]) - 2)), rows)
    )
    assert shifted["value"].isna().mean() > 0.8 and "No estimate" in shifted.attrs["warnings"][0]
    assert unshifted["value"].notna().all()


@pytest.mark.parametrize("rates", [(0.5, 0.5), (0.12, 0.85)])
def test_a_useless_or_inverted_classifier_gives_no_confident_answer(rates):
    options = {"tpr": rates[0], "fpr": rates[1], "prevalence": 0.2}
    sides = tallied(drawn(0, prefix="v", **options)), tallied(drawn(1, 5, **options), labels=False)
    table = ql.estimate_groups(*sides, sampling="separate")
    assert (table["high"] - table["low"]).min() > 0.9
    assert "chance" in " ".join(table.attrs["warnings"])


def test_with_only_flagged_rows_labelled_the_rest_may_have_any_share():
    rows = drawn(2, 20, prevalence=0.05)
    both = tallied(rows.assign(label=rows["label"].where(rows["score"] > 0.5)))
    known = rows.eval("label == 1 and score > 0.5").groupby(rows["group"]).mean().to_numpy()
    unflagged = rows.eval("score <= 0.5").groupby(rows["group"]).mean().to_numpy()
    table = ql.estimate_groups(both, scope="rows", **BY_SCORE)
    assert table["low"].to_numpy() == pytest.approx(known)
    assert table["high"].to_numpy() == pytest.approx(known + unflagged)
    assert "No labelled row stands for" in table.attrs["warnings"][0]
    gap = ql.difference(both, groups=("g00", "g01"), scope="rows", **BY_SCORE)
    assert (gap.low, gap.high) == pytest.approx(known[0] - known[1] + np.array([-unflagged[1], unflagged[0]]))


def test_without_groups_an_unlabelled_band_leaves_the_rates_unknown():
    rows, options = drawn(2), BY_SCORE | {"bands": [0.2, 0.5]}
    validation, target = tallied(rows[rows["score"] > 0.2]).pooled, tallied(rows, labels=False)
    table = ql.estimate_groups(validation, target, **options)
    assert table["value"].isna().all() and "rates are unknown" in table.attrs["warnings"][0]
    gap = ql.difference(validation, target, target, **options)
    assert np.isnan(gap.value) and (gap.low, gap.high) == (-1, 1)


def test_a_group_whose_own_separate_labels_show_a_useless_judge_does_not_borrow_a_good_one():
    cells = {"label": [1, 1, 0, 0] * 4, "flagged": [1, 0] * 8, "group": np.repeat(list("abcd"), 4)}
    validation = ql.tally(count=[90, 10, 10, 90] * 3 + [48, 52, 50, 50], **cells)
    target = ql.tally(flagged=[1, 0] * 4, count=[500] * 8, group=np.repeat(list("abcd"), 2))
    table = ql.estimate_groups(validation, target, sampling="separate")
    assert table["value"].tolist() == pytest.approx([0.5, 0.5, 0.5, np.nan], nan_ok=True)
    assert table.loc[3, ["low", "high"]].tolist() == [0, 1]
    assert table.attrs["warnings"][0].startswith("No estimate for 'd'")


def test_labels_only_of_a_verdict_that_the_target_lacks_give_no_estimate():
    validation = ql.tally(flagged=[1] * 8, label=[0, 1] * 4, group=list("aabb") * 2)
    target = ql.tally(flagged=[0] * 8, group=list("aabb") * 2)
    table = ql.estimate_groups(validation, target, sampling="by-prediction")
    assert table["value"].isna().all() and table.attrs["warnings"][0].startswith("No estimate")
