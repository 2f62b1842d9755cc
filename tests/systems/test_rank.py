"""Ranks, the pairs behind them, and a system with no labels."""

import itertools
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import quantlab as ql
from benchmarks.common import DATA
from benchmarks.systems import counted, drawn, ranks_hold, simulated, xstest_table
from quantlab.analyses.ranks import rank_sentences
from quantlab.analyses.ranks.possible_ranks import level_for_each, pair_positions
from quantlab.analyses.ranks.ranking import ranking
from quantlab.analyses.ranks.settling import needed
from quantlab.intervals import z_value
from quantlab.results.pairs import for_many_pairs

NUMBERS = ["raw", "value", "low", "high"]


def systems(shares=(0.75, 0.7, 0.4, 0.2), labelled=80, prompts=400, seed=0):
    rng = np.random.default_rng(seed)
    rates = rng.uniform(0.8, 0.95, len(shares)), rng.uniform(0.05, 0.2, len(shares))
    label, judge = simulated(shares, *rates, prompts, rng)
    label[labelled:] = np.nan
    return label, judge


def frame(label, judge):
    prompt, system = np.indices(label.shape).reshape(2, -1)
    return pd.DataFrame({"system": system, "prompt": prompt, "label": label.ravel(), "judge": judge.ravel()})


def tally_of(rows, **roles):
    return ql.tally(
        rows, **{"flagged": "judge", "label": "label", "group": "system", "cluster": "prompt"} | roles
    )


def kinds_of_data():
    label, judge = systems()
    rows, rng = frame(label, judge), np.random.default_rng(1)
    lacking = rows.assign(label=rows["label"].where(rows["system"] != 1))
    rated = rows.assign(label=1 + 3 * rows["label"] + rng.random(len(rows)), judge=60 * rows["judge"] + 20)
    by_verdict = rows.assign(label=rows["label"].where((rows["judge"] == 1) | (rows["prompt"] % 2 == 0)))
    return {
        "paired": (tally_of(rows), "random"),
        "missing prompts": (tally_of(rows.sample(frac=0.8, random_state=0)), "random"),
        "weights": (tally_of(rows.assign(w=1 + rows["prompt"] % 5), weight="w"), "random"),
        "by verdict": (tally_of(by_verdict), "by-prediction"),
        "ratings": (tally_of(rated, flagged=None, score="judge", bounds=(1, 5)), "random"),
        "one borrows": (tally_of(lacking), "random"),
        "all borrow": (tally_of(rows.assign(label=rows["label"].where(rows["prompt"] < 8))), "random"),
        "no clusters": (tally_of(rows, cluster=False), "random"),
    }


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize("kind", kinds_of_data())
@pytest.mark.parametrize("scope", ["population", "rows"])
def test_ranks_groups_and_differences_say_the_same(kind, scope):
    rows, sampling = kinds_of_data()[kind]
    options = {"sampling": sampling, "scope": scope}
    found, groups = ranking(rows, **options), ql.estimate_groups(rows, **options)
    table = ql.rank(rows, **options)
    assert list(table) == ["group", *NUMBERS, "best_rank", "worst_rank", "standard_error", "labels"]
    assert table["value"].is_monotonic_decreasing
    np.testing.assert_allclose(table.sort_values("group")[NUMBERS], groups[NUMBERS])
    for pair in found.pairs.itertuples():
        alone = ql.difference(rows, groups=(pair.first, pair.second), **options)
        expected = [getattr(alone, name) for name in NUMBERS]
        assert [getattr(pair, name) for name in NUMBERS] == pytest.approx(expected, abs=1e-7)
        assert alone.value == pytest.approx(groups["value"][pair.first] - groups["value"][pair.second])
        assert alone.verdict == "higher" or not pair.clear
    clear = found.pairs.query("clear")
    assert table["best_rank"].tolist() == [1 + (clear["second"] == name).sum() for name in table["group"]]
    assert table["worst_rank"].tolist() == [4 - (clear["first"] == name).sum() for name in table["group"]]


@pytest.mark.parametrize("kind", ["missing prompts", "by verdict", "ratings"])
def test_all_pairs_at_once_are_the_contrasts_one_by_one(kind):
    rows, sampling = kinds_of_data()[kind]
    fit = ranking(rows, sampling=sampling, method="direct").fit.joint
    quick, literal = (each.difference(*pair_positions(4)) for each in (for_many_pairs(fit), fit))
    np.testing.assert_allclose(quick.interval, literal.interval, atol=1e-9)
    np.testing.assert_allclose(quick.standard_error, literal.standard_error)


@pytest.mark.parametrize("size", [3, 5, 20])
def test_equal_independent_systems_get_tukeys_critical_value(size):
    level = level_for_each(np.full(size * (size - 1) // 2, 0.02), size, 0.95)
    tukey = stats.studentized_range.ppf(0.95, size, np.inf) / np.sqrt(2)
    assert z_value(level) == pytest.approx(tukey, abs=0.03)


def test_with_every_label_a_difference_has_the_paired_standard_error():
    label, judge = systems(labelled=400)
    gaps = label[:, 0] - label[:, 1]
    found = ql.difference(counted(label, judge), groups=(0, 1), sampling="random")
    assert (found.value, found.standard_error) == pytest.approx((gaps.mean(), stats.sem(gaps)))


def test_epochs_that_repeat_an_answer_add_no_certainty():
    rows = frame(*systems())
    once, thrice = (ranking(tally_of(pd.concat([rows] * n)), sampling="random").pairs for n in (1, 3))
    np.testing.assert_allclose(thrice["value"], once["value"], atol=1e-3)
    np.testing.assert_allclose(thrice["high"] - thrice["low"], once["high"] - once["low"], rtol=0.05)


def test_identical_systems_share_their_ranks_and_keep_some_doubt():
    label, judge = (array[:, [0, 0, 0, 3]] for array in systems())
    found = ranking(counted(label, judge), sampling="random")
    assert found.table[["best_rank", "worst_rank"]].to_numpy().tolist() == [[1, 3]] * 3 + [[4, 4]]
    assert found.pairs["low"].iloc[0] < -0.01
    assert "they look level" in rank_sentences.headline(found)


def test_equal_systems_that_the_judge_treats_differently_are_seldom_parted():
    rng, parted = np.random.default_rng(0), 0
    for _ in range(150):
        label, judge = simulated([0.5] * 3, [0.97, 0.75, 0.9], [0.2, 0.03, 0.1], 300, rng)
        label[60:] = np.nan
        parted += ranking(counted(label, judge), sampling="random").pairs["clear"].any()
    assert parted <= 13


@pytest.mark.skipif(not DATA.is_dir(), reason="the real data sets are absent")
def test_on_xstest_pairs_and_ranks_hold_and_the_gap_is_found():
    (truth, judge), rng = xstest_table(), np.random.default_rng(0)
    means = truth.mean(0)
    gaps = np.array([a - b for a, b in itertools.combinations(means, 2)])
    each = [ranking(counted(*drawn(truth, judge, 100, rng)), sampling="random") for _ in range(100)]
    _, low, high = np.transpose([found.compared.alone for found in each], (1, 0, 2))
    assert ((low <= gaps) & (gaps <= high)).mean() > 0.92
    assert (high[:, 0] < 0).mean() > 0.85
    assert np.mean([ranks_hold(found, means) for found in each]) > 0.93


def test_a_system_with_no_labels_borrows_and_says_so():
    label, judge = systems()
    own = ql.rank(counted(label, judge), sampling="random").set_index("group")
    label[:, 1] = np.nan
    with pytest.warns(UserWarning, match="no labels for '1'.*borrowed from the 3 labelled groups"):
        table = ql.rank(counted(label, judge), sampling="random").set_index("group")
    assert "no labels" in table.attrs["assumption"]
    assert table["low"][1] < own["low"][1] < own["high"][1] < table["high"][1]
    np.testing.assert_allclose(*(each[["low", "high"]].drop(1).sort_index() for each in (table, own)))
    with pytest.warns(UserWarning, match="No estimate for '1'"):
        last = ql.rank(counted(label, judge), sampling="random", method="direct").iloc[-1]
    assert (last["group"], last["best_rank"], last["worst_rank"]) == (1, 1, 4)
    assert np.isnan(last["value"])


def test_borrowing_finds_a_system_far_from_the_others_where_the_rates_are_shared():
    label, judge = simulated([0.3, 0.35, 0.4, 0.9], 0.8, 0.1, 8000, np.random.default_rng(0))
    label[4000:], label[:, 3] = np.nan, np.nan
    default, shared = (
        ranking(counted(label, judge), sampling="random", drift=drift).table.iloc[0] for drift in (None, 0)
    )
    assert default["value"] == pytest.approx(0.9, abs=0.03)
    assert default["low"] < shared["raw"] < 0.75 < shared["low"] < 0.9 < shared["high"]


def test_lenders_that_differ_widen_the_borrowed_interval():
    def width(tpr):
        label, judge = simulated([0.5] * 5, tpr, 0.1, 2000, np.random.default_rng(0))
        label[1000:], label[:, 0] = np.nan, np.nan
        found = ranking(counted(label, judge), sampling="random").estimate
        return found.high[0] - found.low[0]

    assert width([0.8, 0.6, 0.7, 0.9, 1.0]) > 2.5 * width(0.8)


def test_one_lender_leaves_room_for_a_judge_that_treats_the_other_system_differently():
    label, judge = simulated([0.5, 0.5], [0.9, 0.75], [0.2, 0.08], 2000, np.random.default_rng(0))
    label[1000:], label[:, 1] = np.nan, np.nan
    found = ranking(counted(label, judge), sampling="random")
    assert found.estimate.value[1] < 0.4 and found.estimate.high[1] > 0.5
    assert not found.pairs["clear"].any()
    assert "one labelled group" in found.estimate.warnings[0]


def test_through_a_judge_that_knows_nothing_a_system_may_be_like_any_of_the_others():
    label, _ = systems()
    label[:, 1] = np.nan
    judge = np.random.default_rng(0).integers(2, size=label.shape)
    found = ranking(counted(label, judge), sampling="random").estimate
    assert found.low[1] < 0.2 and found.high[1] > 0.75


def test_separate_labels_give_each_system_its_own_error_rates():
    sizes = {"kind": [95, 5, 30, 70], "strict": [70, 30, 5, 95]}
    cells = {"label": [1, 1, 0, 0] * 2, "flagged": [1, 0] * 4, "group": np.repeat(list(sizes), 4)}
    validation = ql.tally(count=10 * np.ravel(list(sizes.values())), **cells)
    target = ql.tally(flagged=[1, 0] * 2, count=[560, 440, 505, 495], group=np.repeat(list(sizes), 2))
    table = ql.rank(validation, target, sampling="separate")
    assert table["group"].tolist() == ["strict", "kind"]
    assert table["value"].tolist() == pytest.approx([(0.505 - 0.05) / 0.65, (0.56 - 0.3) / 0.65])
    assert table["worst_rank"].tolist() == [1, 2]


def test_one_matrix_for_all_systems_parts_only_those_far_apart():
    judge, target = (
        ql.ConfusionMatrix(tp=90, fp=10, fn=10, tn=90),
        ql.Counts(flagged=[300, 700, 620], total=1000),
    )
    with pytest.warns(UserWarning, match="a drift of 0.3"):
        table = ql.rank(judge, target, sampling="separate")
    assert table[["group", "best_rank", "worst_rank"]].to_numpy().tolist() == [
        [1, 1, 2],
        [2, 1, 2],
        [0, 3, 3],
    ]
    assert ql.rank(judge, target, sampling="separate", drift=0)["worst_rank"].tolist() == [1, 2, 3]


def test_wins_ties_and_losses_count_as_one_a_half_and_nothing():
    rows = frame(*(a / 2 + b / 2 for a, b in zip(systems(), systems(seed=1), strict=True)))
    named = rows.assign(**{c: rows[c].map({1: "Win", 0.5: "tie", 0: "loss"}) for c in ("label", "judge")})
    table = ql.rank(tally_of(named, classes=["loss", "Win", "tie"]), sampling="random")
    expected = ql.rank(tally_of(rows, flagged=None, score="judge", bounds=(0, 1)), sampling="random")
    pd.testing.assert_frame_equal(table, expected)


def test_without_labels_the_order_is_marked_as_uncorrected():
    label, judge = systems()
    with pytest.warns(UserWarning, match="uncorrected"):
        table = ql.rank(counted(label * np.nan, judge), sampling="random")
    assert table["raw"].tolist() == pytest.approx(sorted(judge.mean(0), reverse=True))
    assert table["value"].isna().all()
    assert table[["best_rank", "worst_rank"]].to_numpy().tolist() == [[1, 4]] * 4


@pytest.mark.parametrize(
    ("roles", "message"),
    [
        ({}, "no groups"),
        ({"group": [1] * 400}, "only one system"),
        ({"group": range(400)}, "at most 300"),
        ({"group": [1, 1, 2, 2] * 100, "classes": [0, 1]}, "no order"),
    ],
)
def test_what_cannot_be_ranked_is_refused(roles, message):
    with pytest.raises(ql.InputError, match=message):
        ql.rank(ql.tally(flagged=[0, 1] * 200, label=[0, 1] * 200, **roles), sampling="random")


def test_the_labels_asked_for_match_the_textbook_size_for_a_paired_test():
    label, judge = systems((0.6, 0.55), labelled=400)
    gaps = label[:, 0] - label[:, 1]
    found = ranking(counted(label, judge), sampling="random")
    textbook = ((1.96 + 0.8416) * gaps.std(ddof=1) / gaps.mean()) ** 2
    need = needed(found, 0, 1)
    assert 400 + need.labels == pytest.approx(textbook, rel=0.02)
    assert need.prompts == pytest.approx(need.labels)
    assert needed(replace(found, compared=replace(found.compared, level=0.99)), 0, 1).labels > need.labels


def test_the_headline_names_who_is_ahead_and_what_would_settle_the_rest():
    rows = frame(*systems((0.75, 0.65, 0.3), prompts=2000))
    found = ranking(
        tally_of(rows.assign(system=rows["system"].map(dict(enumerate("ABC"))))), sampling="random"
    )
    said = rank_sentences.headline(found)
    assert said.startswith("A is ahead of C; A and B cannot be told apart, and about ")
    assert " more labelled prompts would settle a gap of this size" in said


def test_a_place_is_not_called_settled_while_a_system_further_down_could_take_it():
    label, judge = systems((0.9, 0.6, 0.45, 0.2), labelled=300, prompts=300)
    label[:, 3] = np.nan
    found = ranking(counted(label, judge), sampling="random")
    clear, order = found.pairs["clear"], found.order
    first, second = next(pair for pair in itertools.combinations(order, 2) if not clear[pair])
    assert list(order).index(second) > list(order).index(first) + 1
    assert f"{first} and {second} cannot be told apart" in rank_sentences.headline(found)
