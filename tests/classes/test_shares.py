"""estimate_classes, against published figures, literal formulas and simulation."""

import numpy as np
import pandas as pd
import pytest
from scipy.special import softmax

import quantlab as ql

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")
MATRIX = np.array([[80, 15, 5], [10, 70, 20], [4, 6, 90]])
LIMITS = ["value", "low", "high"]


def warnings_of(table):
    return " ".join(table.attrs["warnings"])


def test_the_areas_are_those_of_olofsson_and_others(olofsson):
    table = ql.estimate_classes(*olofsson, sampling="by-prediction", size=900_000)
    assert table["amount"].round().tolist() == [21_158, 11_686, 285_770, 581_386]
    assert table["raw"].tolist() == [0.02, 0.015, 0.32, 0.645]
    margins = np.array([6_158, 3_756, 15_510, 16_282])
    assert (table["amount_high"] - table["amount_low"]).to_numpy()[2:] == pytest.approx(
        2 * margins[2:], rel=0.1
    )
    assert (table["amount_high"] - table["amount"] > margins)[:2].all()
    assert table.attrs["warnings"] == ()


def test_sizes_are_exact_in_any_unit_and_order(olofsson):
    shares = {"non-forest": 0.645, "forest": 0.32, "gain": 0.015, "deforestation": 0.02}
    by_pixels, by_shares = (
        ql.estimate_classes(olofsson[0], each, sampling="by-prediction") for each in (olofsson[1], shares)
    )
    assert by_shares[LIMITS].to_numpy() == pytest.approx(by_pixels[LIMITS].to_numpy(), abs=1e-5)


def test_separate_labels_undo_a_known_mixture(counted):
    shares = np.array([0.02, 0.28, 0.7])
    table = ql.estimate_classes(counted(MATRIX), counted(1000 * shares @ MATRIX), sampling="separate")
    assert table["value"].to_numpy() == pytest.approx(shares)
    assert table.columns.tolist() == ["class", "raw", *LIMITS, "standard_error"]


@pytest.mark.parametrize("flagged", [30, 200, 450])
def test_two_classes_get_the_interval_of_a_yes_or_no_label(counted, flagged):
    table = ql.estimate_classes(
        counted([[44, 6], [4, 46]]), counted([500 - flagged, flagged]), sampling="separate"
    )
    matrix = ql.ConfusionMatrix(tp=46, fp=6, fn=4, tn=44)
    one = ql.estimate(matrix, ql.Counts(flagged=flagged, total=500), sampling="separate")
    assert table.loc[1, LIMITS].tolist() == pytest.approx(
        [one.value, one.low, one.high], abs=0.02 * (flagged == 30) + 1e-6
    )


@pytest.mark.parametrize("sampling", ["separate", "random", "by-prediction"])
def test_shares_lie_in_the_simplex_and_in_their_intervals(counted, sampling):
    rng = np.random.default_rng(1)
    for _ in range(40):
        size = rng.integers(2, 7)
        matrix = rng.poisson(rng.choice([0.5, 5, 1e6]), (size, size)) + np.diag(rng.integers(0, 30, size))
        matrix[:, 0] += 1
        target = rng.poisson(rng.choice([2, 1e9]) * rng.random(size)) + np.eye(size)[0]
        table = ql.estimate_classes(counted(matrix), counted(target), sampling=sampling)
        value, low, high = table[LIMITS].to_numpy().T
        if np.isnan(value).any():
            assert np.isnan(value).all() and warnings_of(table).startswith("No estimate")
            continue
        assert value.sum() == pytest.approx(1)
        assert (np.diff([0 * low, low, value, high, 0 * low + 1], axis=0) >= -1e-12).all()


def test_classes_that_look_alike_are_named_and_spoil_no_other(counted):
    matrix = np.array([[90, 90, 20], [90, 90, 20], [10, 10, 180]])
    table = ql.estimate_classes(counted(matrix), counted([0.1, 0.3, 0.6] @ matrix * 50), sampling="separate")
    assert "'a', 'b' apart" in warnings_of(table)
    assert table["low"].tolist()[:2] == [0, 0]
    assert table["high"][:2].between(0.4, 0.55).all()
    assert table.loc[2, LIMITS].tolist() == pytest.approx([0.6, 0.55, 0.65], abs=0.02)


def test_a_class_that_is_never_predicted(counted):
    matrix, shares = np.array([[90, 10, 0], [10, 90, 0], [50, 50, 0]]), np.array([0.6, 0.3, 0.1])
    sides = counted(matrix), counted(100 * shares @ matrix)
    table = ql.estimate_classes(*sides, sampling="separate")
    assert "never predicts 'c'" in warnings_of(table)
    assert ((table["low"] <= shares) & (shares <= table["high"])).all()
    drawn = ql.estimate_classes(*sides, sampling="by-prediction")
    assert drawn["value"][2] == pytest.approx(1 / 3)


def test_a_predicted_class_without_labels(counted):
    sides = counted([[40, 5, 0], [5, 40, 0], [0, 0, 0]]), counted([400, 400, 200])
    drawn = ql.estimate_classes(*sides, sampling="by-prediction")
    assert "20.0% of the target, in 'predicted c'" in warnings_of(drawn)
    assert drawn["high"][2] >= 0.2
    carried = ql.estimate_classes(*sides, sampling="separate")
    assert carried["value"].isna().all()
    assert "no labelled row is truly 'c'" in warnings_of(carried)


def test_a_class_with_no_labels_could_hide_in_any_other(counted):
    table = ql.estimate_classes(
        counted([[45, 5, 0], [5, 45, 0], [0, 0, 0]]), counted([260, 740, 0]), sampling="separate"
    )
    assert table["value"].isna().all()
    assert "truly 'c'" in warnings_of(table)


def test_a_target_that_no_mixture_gives_gets_no_estimate(counted):
    with pytest.warns(UserWarning, match="no mixture"):
        table = ql.estimate_classes(counted(10 * MATRIX), counted([0, 5000, 5000]), sampling="separate")
    assert table["value"].isna().all()


def test_labels_drawn_by_class_do_not_pass_for_random(olofsson):
    with pytest.warns(UserWarning, match="do not look like a random sample"):
        ql.estimate_classes(*olofsson, sampling="random")


@pytest.mark.parametrize(
    ("target", "options", "message"),
    [
        ({"a": 1, "bee": 2}, {}, "class 'bee'"),
        ({"a": -1, "b": 2}, {}, "size of 'a'"),
        (ql.Counts(flagged=1, total=2), {}, "predicted class of each"),
        (None, {"by": "month"}, "by must be"),
        (None, {"by": "group"}, "no groups"),
        (None, {"method": "median-sweep"}, "one class against the rest"),
        (None, {"method": "em"}, "a probability for each class"),
        (None, {"size": -3}, "size"),
    ],
)
def test_bad_input_is_named(counted, target, options, message):
    with pytest.raises(ql.InputError, match=message):
        ql.estimate_classes(counted(MATRIX), target, sampling="random", **options)


def scored_rows(shares, size, rng):
    label = rng.choice(3, size, p=shares)
    chances = softmax(1.5 * (1.5 * np.eye(3)[label] + rng.normal(size=(size, 3))), axis=1)
    return pd.DataFrame(chances, columns=list("abc")).assign(label=label, said=chances.argmax(1))


def test_probabilities_cover_and_beat_verdicts():
    rng, shares, found = np.random.default_rng(2), np.array([0.1, 0.2, 0.7]), []
    scores = {"score": dict(enumerate("abc"))}
    for _ in range(40):
        labelled, target = scored_rows([1 / 3] * 3, 300, rng), scored_rows(shares, 2000, rng)
        for roles, method in (
            (scores, "auto"),
            (scores, "em"),
            ({"flagged": "said", "classes": range(3)}, "auto"),
        ):
            sides = ql.tally(labelled, label="label", **roles), ql.tally(target, **roles)
            found.append(ql.estimate_classes(*sides, sampling="separate", method=method)[LIMITS])
    value, low, high = np.reshape(found, (-1, 3, 3, 3)).transpose(3, 1, 0, 2)
    assert ((low <= shares) & (shares <= high)).mean((1, 2)).min() > 0.92
    errors = np.abs(value - shares).mean((1, 2))
    assert errors[:2].max() < 0.9 * errors[2]


@pytest.mark.parametrize("sampling", ["separate", "by-prediction"])
def test_each_group_gets_what_it_would_alone(counted, sampling):
    groups = {"east": [500, 300, 200], "west": [300, 900, 1800]}

    def in_group(name, counts):
        return counted(counts, group=np.full(np.size(counts), name))

    target = sum(in_group(name, counts) for name, counts in groups.items())
    labelled = counted(MATRIX) if sampling == "separate" else sum(in_group(name, MATRIX) for name in groups)
    table = ql.estimate_classes(labelled, target, sampling=sampling, by="group", size=80, drift=0)
    assert table.groupby("group")["amount"].sum().tolist() == pytest.approx([20, 60])
    for name, counts in groups.items():
        alone = ql.estimate_classes(counted(MATRIX), counted(counts), sampling=sampling)
        assert table.loc[table["group"] == name, LIMITS].to_numpy() == pytest.approx(
            alone[LIMITS].to_numpy(), abs=3e-3
        )


@pytest.mark.parametrize("sampling", ["separate", "random"])
def test_copies_within_a_cluster_add_no_evidence(sampling):
    rows = scored_rows([0.3, 0.3, 0.4], 400, np.random.default_rng(3)).assign(item=range(400), copies=9)
    roles = {"flagged": "said", "label": "label", "classes": range(3)}
    once, often = (
        ql.estimate_classes(ql.tally(rows, **roles, **more), sampling=sampling)
        for more in ({}, {"count": "copies", "cluster": "item"})
    )
    assert often[LIMITS].to_numpy() == pytest.approx(once[LIMITS].to_numpy(), abs=0.01)


def test_weights_and_chances_count_as_in_the_weighted_mean():
    rng = np.random.default_rng(4)
    rows = scored_rows([0.3, 0.3, 0.4], 500, rng)
    rows = rows.assign(views=1.0 + 4 * rows["label"], chance=rng.uniform(0.1, 0.9, 500))
    labelled = ql.tally(
        rows, flagged="said", label="label", classes=range(3), weight="views", probability="chance"
    )
    mass = (rows["views"] / rows["chance"]).groupby(rows["label"]).sum()
    table = ql.estimate_classes(labelled, sampling="by-probability")
    assert table["value"].to_numpy() == pytest.approx(mass / mass.sum())


@pytest.mark.filterwarnings("ignore::UserWarning")
def test_a_table_of_areas_is_exact_and_its_lines_alone_are_too_few():
    labelled = ql.tally(flagged=list("aabb"), label=list("abab"), count=[40, 10, 5, 45], classes=list("ab"))

    def table(areas, **roles):
        frame = pd.DataFrame({"prediction": list("ab"), "area": areas})
        return ql.estimate_classes(
            labelled, ql.read_predictions(frame, classes="all", **roles), sampling="by-prediction"
        )

    exact = ql.estimate_classes(labelled, {"a": 1, "b": 3}, sampling="by-prediction")
    for areas in ([0.5, 1.5], [20, 60]):
        pd.testing.assert_frame_equal(table(areas, count="area"), exact)
    with pytest.raises(ql.AmbiguousInput, match="each line stands for"):
        table([0.5, 1.5])
    assert "only 2 rows, fewer than the 100 labelled" in table([0.5, 1.5], count=False).attrs["warnings"][-1]
