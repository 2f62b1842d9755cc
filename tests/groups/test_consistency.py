"""Groups agree with the whole and with each other, and a negligible change makes a negligible difference."""

import numpy as np
import pandas as pd
import pytest

import quantlab as ql
from benchmarks.groups import covers
from benchmarks.simulated_groups import Groups

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")
NUMBERS = ["value", "low", "high", "standard_error"]
DESIGNS = ["random", "by-prediction", "by-stratum", "by-probability", "separate"]
SEEDS = range(4)


def study(sampling, seed):
    """About 5,000 rows in 3 to 40 uneven groups, with the function that hands them to an analysis."""
    rng = np.random.default_rng([seed, DESIGNS.index(sampling)])
    count = [3, 12, 20, 40][seed % 4]
    groups = Groups.draw(count, rng, variation=0.2)
    rows = groups.rows(rng.integers(2000, 8000, count) // count, rng)
    rows = rows.assign(weight=1.0, kind=rng.integers(2, size=len(rows)))
    output = {"score": "score"} if seed % 2 else {"flagged": "flagged"}
    rows["flagged"] = rows["score"] > 0.5
    favoured = {"by-prediction": rows["flagged"], "by-stratum": rows["kind"], "by-probability": rows["score"]}
    rows["chance"] = 0.05 + 0.1 * favoured.get(sampling, 0.3)
    rows["label"] = rows["label"].where((rng.random(len(rows)) < rows["chance"]) & (sampling != "separate"))
    roles = {"by-stratum": {"stratum": "kind"}, "by-probability": {"probability": "chance"}}.get(sampling, {})
    apart = groups.rows(600 // count, rng).eval("flagged = score > 0.5")
    options = {"sampling": sampling, "bands": [0.5] if sampling == "by-prediction" and seed % 2 else None}

    def run(analysis, rows, **more):
        both = ql.tally(rows, label="label", group="group", weight="weight", **output, **roles)
        if sampling != "separate":
            return analysis(both, **options, **more)
        return analysis(ql.tally(apart, label="label", group="group", **output), both, **options, **more)

    return rows, run


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("sampling", DESIGNS)
def test_a_weight_of_1_001_or_one_more_row_moves_no_group(sampling, seed):
    rows, run = study(sampling, seed)
    before = run(ql.estimate_groups, rows)
    for at in (0, rows["label"].notna().argmax()):
        after = run(ql.estimate_groups, rows.assign(weight=np.where(rows.index == at, 1.001, 1)))
        np.testing.assert_allclose(after[NUMBERS], before[NUMBERS], atol=1e-4)
        assert after.attrs["scope"] == before.attrs["scope"] == "population"
    after = run(ql.estimate_groups, pd.concat([rows, rows[:1].assign(label=np.nan)]))
    np.testing.assert_allclose(after[NUMBERS][1:], before[NUMBERS][1:], atol=2e-3)
    np.testing.assert_allclose(after[NUMBERS][:1], before[NUMBERS][:1], atol=2 / before["total"][0])


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("sampling", DESIGNS)
def test_the_groups_weighted_mean_is_the_overall_value(sampling, seed):
    rows, run = study(sampling, seed)
    for weights in (1.0, np.random.default_rng(seed).uniform(0.5, 2, len(rows))):
        rows = rows.assign(weight=weights)
        for scope in ("population", "rows")[: 1 if sampling == "separate" else 2]:
            table, whole = (run(each, rows, scope=scope) for each in (ql.estimate_groups, ql.estimate))
            mean = np.average(table["value"], weights=rows.groupby("group")["weight"].sum())
            assert mean == pytest.approx(whole.value, abs=1e-8)


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("sampling", DESIGNS)
def test_rank_difference_and_covariance_come_from_the_same_table(sampling, seed):
    rows, run = study(sampling, seed)
    table, ranks = run(ql.estimate_groups, rows), run(ql.rank, rows)
    np.testing.assert_allclose(ranks.sort_values("group")[NUMBERS], table[NUMBERS])
    gap, covariance = (
        run(ql.difference, rows, groups=list(table["group"][:2])),
        ql.covariance(table).to_numpy(),
    )
    assert gap.value == pytest.approx(table["value"][0] - table["value"][1])
    assert gap.standard_error**2 == pytest.approx([1, -1] @ covariance[:2, :2] @ [1, -1])
    assert np.linalg.eigvalsh(covariance).min() > -1e-12


def test_forum_posts_labelled_by_prediction_add_up_to_the_truth(real_data):
    rows = pd.read_csv(real_data / "forum_posts_rollup.csv")
    rng, options, means = np.random.default_rng(0), {"sampling": "by-prediction", "bands": [0.3]}, []
    for _ in range(6):
        drawn = rng.random(len(rows)) < np.where(rows["score"] > 0.3, 0.5, 0.04)
        both = ql.tally(
            rows.assign(label=rows["label"].where(drawn)), score="score", label="label", group="group"
        )
        table = ql.estimate_groups(both, **options)
        means.append(np.average(table["value"], weights=table["total"]))
        assert means[-1] == pytest.approx(ql.estimate(both, **options).value)
        assert covers(table.assign(truth=rows.groupby("group")["label"].mean().to_numpy())).mean() > 0.95
        assert not table.attrs["warnings"]
    assert np.mean(means) == pytest.approx(0.111, abs=0.012)


def test_groups_with_as_many_labels_as_each_other_are_not_bent_to_a_whole_that_takes_them_as_random():
    """The large group has a tenth of the share, and the output tells nothing."""
    counts = [[20, 380, 19_600], [200, 200, 600], [200, 200, 600]]
    cells = {"label": [1, 0, None] * 3, "group": np.repeat(list("abc"), 3), "count": np.ravel(counts)}
    table = ql.estimate_groups(ql.tally(flagged=[0] * 9, **cells), sampling="random")
    assert table["value"].tolist() == pytest.approx([0.05, 0.5, 0.5])
    assert "The groups average 9.1%" in " ".join(table.attrs["warnings"] + table.attrs["notes"])
