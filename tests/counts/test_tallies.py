"""A tally against counting its rows one by one."""

import pickle

import numpy as np
import pandas as pd
import pytest

from quantlab import AmbiguousInput, ConfusionMatrix, Counts, InputError, tally
from quantlab.analyses.rollups.many_topics import named_entities
from quantlab.counts import as_tally
from quantlab.counts.cells import row_cells
from quantlab.counts.parts import Part

ROLES = {role: role for role in ("score", "label", "group", "fold", "count")}


def random_rows(seed, size=150):
    rng = np.random.default_rng(seed)
    return pd.DataFrame(
        {
            "score": np.where(rng.random(size) < 0.05, np.nan, rng.beta(0.5, 0.5, size).round(seed % 4 + 1)),
            "label": rng.choice([0, 1, np.nan], size),
            "group": rng.choice(["a", "b", "NA", "007", None], size),
            "fold": rng.choice([1, 2, 3, np.nan], size),
            "count": rng.integers(0, 4, size),
        }
    )


def literal(rows, threshold, **only):
    cells = dict.fromkeys([(label, flagged) for label in (1, 0, None) for flagged in (True, False)], 0)
    for row in rows.to_dict("records"):
        if pd.notna(row["score"]) and pd.notna(row["group"]) and all(row[k] == v for k, v in only.items()):
            cells[None if pd.isna(row["label"]) else row["label"], row["score"] > threshold] += row["count"]
    matrix = ConfusionMatrix(tp=cells[1, True], fp=cells[0, True], fn=cells[1, False], tn=cells[0, False])
    return matrix, Counts(flagged=matrix.flagged + cells[None, True], total=sum(cells.values()))


@pytest.mark.parametrize("seed", range(4))
def test_matrices_and_counts_at_one_threshold_and_at_many(seed):
    rows = random_rows(seed)
    counted = tally(rows, **ROLES)
    thresholds = [-1, 0, 0.29, 0.5, 0.57, 1, 5, *counted.thresholds[::7]]
    matrices, counts = counted.matrix(thresholds), counted.counts(thresholds)
    for at, threshold in enumerate(thresholds):
        matrix, count = literal(rows, threshold)
        assert (counted.matrix(threshold), counted.counts(threshold)) == (matrix, count)
        assert (matrices.tp[at], matrices.tn[at], counts.flagged[at]) == (matrix.tp, matrix.tn, count.flagged)


@pytest.mark.parametrize("by", ["group", "fold"])
def test_by_group_and_by_fold(by):
    rows = random_rows(1)
    counted = tally(rows, **ROLES)
    expected = [literal(rows, 0.3, **{by: name}) for name in getattr(counted, f"{by}s")]
    assert len(expected) == rows[by].nunique()
    assert counted.matrix(0.3, by=by).fp.tolist() == [matrix.fp for matrix, _ in expected]
    assert counted.counts(0.3, by=by).total.tolist() == [count.total for _, count in expected]


@pytest.mark.parametrize("seed", range(4))
def test_parts_add_up_to_the_whole(seed):
    rows = random_rows(seed).sort_values(["group", "fold"])
    parts = [rows[:3], rows[3:3], rows[3:70], rows[70:-4], rows[-4:]]
    whole = tally(rows, **ROLES)
    added = sum(tally(part, **ROLES, thresholds=[0.1234 * (at + 1)]) for at, part in enumerate(parts))
    assert (added, added.left_out) == (whole, whole.left_out)
    assert whole.total + sum(whole.left_out.values()) == rows["count"].sum()


@pytest.mark.parametrize("options", [2, 10, 10**4, 2**25, 2**40])
def test_cells_are_numbered_as_numpy_numbers_them(options):
    keys = np.random.default_rng(0).integers(-2, options, size=(3, 255))[:, np.arange(300) % 255]
    expected, cell = np.unique(keys, axis=1, return_inverse=True)
    combinations, found = row_cells([keys[0], keys[1], 7, (keys[2] + 2) / 4])
    used, found = np.unique(found, return_inverse=True)
    assert np.array_equal(found, cell.ravel())
    assert np.array_equal(
        np.array(combinations)[[0, 1, 3]][:, used] * [[1], [1], [4]], np.add(expected, [[0], [0], [2]])
    )


def test_sparse_keys_with_long_unbroken_runs_are_numbered_as_numpy_numbers_them():
    rng = np.random.default_rng(0)
    key = rng.permutation(np.r_[np.arange(1000), rng.integers(10**6, size=50_000)])
    (values,), cell = row_cells([key])
    assert all(map(np.array_equal, (values, cell), np.unique(key, return_inverse=True)))


def test_crossed_groups_add_up_whatever_their_order_and_spelling():
    first = tally(flagged=[1, 0], group={"outlet": ["b", "a"], "year": [2020, 2021]})
    second = tally(flagged=[1, 1], group={"year": ["2021", "2022"], "outlet": ["a", "a"]})
    assert (first + second).counts(by="group") == Counts(flagged=[1, 1, 1], total=[2, 1, 1])
    assert first.group_positions(second.groups).tolist() == [0, -1]
    assert first.group_positions(pd.Index([("b", 2020)])).tolist() == [1]
    with pytest.raises(InputError, match="by 'outlet', 'year', and the other by one column"):
        first + tally(flagged=[1], group=["a"])


def test_arrays_become_groups_and_empty_ones_stay():
    matrix = ConfusionMatrix(tp=[1, 0, 2.5], fp=[2, 0, 0], fn=[3, 0, 1], tn=[4, 0, 1])
    assert as_tally(matrix).matrix(by="group") == matrix
    assert as_tally(Counts(flagged=2, total=3)) == tally(flagged=[1, 0, 1])


def test_rates_need_their_sizes_or_to_be_called_exact():
    with pytest.raises(AmbiguousInput, match="exact=") as asked:
        ConfusionMatrix.from_rates(tpr=0.9, fpr=0.1)
    assert asked.value.argument == "exact"
    assert as_tally(ConfusionMatrix.from_rates(tpr=0.9, fpr=0.1, exact=True)).exact
    with pytest.raises(InputError, match="Give both positives and negatives"):
        ConfusionMatrix.from_rates(tpr=0.9, fpr=0.1, exact=False)


def test_tallies_of_different_kinds_do_not_add():
    rows = random_rows(0)
    for other in (tally(rows, flagged="label"), tally(rows, score="score", group="group")):
        with pytest.raises(InputError, match="only one of them"):
            tally(rows, score="score") + other


def test_views_equal_the_tallies_of_the_same_rows():
    rows = random_rows(2).dropna(subset="group")
    counted = tally(rows, **ROLES)
    assert counted.labelled == tally(rows.dropna(subset="label"), **ROLES)
    assert counted.unlabelled == tally(rows, **ROLES | {"label": None})
    assert counted.pooled == tally(rows, **ROLES | {"group": None})
    assert counted.score_sum.sum() == pytest.approx((rows["score"] * rows["count"]).sum())
    assert pickle.loads(pickle.dumps(counted)) == counted


def test_the_thresholds_offered_part_the_rows_in_every_possible_way():
    scores = np.array([0.02, 0.02, 0.31, 0.5, 0.9995, 1.0])
    offered = tally(pd.DataFrame({"s": scores}), score="s").thresholds
    assert [(scores > threshold).sum() for threshold in offered] == [4, 3, 2, 1]


def test_a_threshold_off_the_grid_names_its_neighbours():
    rows = pd.DataFrame({"s": [0.333, 0.334]})
    with pytest.raises(InputError, match=r"0\.33 and 0\.34"):
        tally(rows, score="s").counts(1 / 3)
    assert tally(rows, score="s", thresholds=1 / 3).counts(1 / 3).flagged == 1


@pytest.mark.parametrize("other", [["7", "8"], [7.0, 8.0], ["7.0", "8.0"]])
@pytest.mark.parametrize("one", [[7, 9], ["7", "9"]])
def test_a_group_is_the_same_as_a_number_and_as_text(one, other):
    first, second = (tally(pd.DataFrame({"g": g, "f": 1}), flagged="f", group="g") for g in (one, other))
    assert (first + second).counts(by="group").total.tolist() == [2, 1, 1]
    assert first.group_positions(second.groups).tolist() == [0, -1]
    assert named_entities({"a": Part(target=first), "b": Part(target=second)}) == 3
