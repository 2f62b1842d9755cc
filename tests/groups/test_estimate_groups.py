"""Groups that borrow from each other."""

import numpy as np
import pandas as pd
import pytest

import quantlab as ql
from benchmarks import groups as benchmark
from benchmarks.groups import tallied
from benchmarks.simulated_groups import Groups
from quantlab.analyses.spread import error_rates

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")


@pytest.fixture
def rng():
    return np.random.default_rng(0)


@pytest.mark.parametrize(
    "title", ["varying error rates", "varying, other groups labelled", "balanced labels", "drawn by verdict"]
)
@pytest.mark.parametrize("scores", [True, False])
def test_groups_are_covered_where_error_rates_vary(title, scores):
    tables = [
        benchmark.judged(*sides, scores=scores, **options) for sides, options in benchmark.scene(title, 12)
    ]
    assert benchmark.covers(pd.concat(tables)).mean() >= 0.9


@pytest.mark.parametrize(("name", "width"), benchmark.PROTOTYPE_WIDTHS.items())
def test_real_groups(real_data, name, width):
    rows = pd.read_csv(real_data / f"{name}.csv")
    table = benchmark.judged(*benchmark.halves(rows, rows["split"] == "validation"), sampling="random")
    assert benchmark.covers(table).mean() >= 0.88
    assert (table["high"] - table["low"]).mean() <= 1.15 * width


def test_for_these_rows_their_labels_count_as_known(rng):
    rows = Groups.draw(12, rng).rows(40, rng)
    shown = rows["label"].where((rows["group"] == "g00") | (rows.index % 5 == 0))
    both = tallied(rows.assign(label=shown))
    table = ql.estimate_groups(both, sampling="random", scope="rows").set_index("group")
    assert table.loc["g00", ["low", "value", "high"]].tolist() == pytest.approx(
        [rows["label"][:40].mean()] * 3
    )
    known = shown.groupby(rows["group"])
    assert (table["low"] >= known.sum() / 40 - 1e-9).all()
    assert (table["high"] <= 1 - (known.count() - known.sum()) / 40 + 1e-9).all()


@pytest.mark.parametrize(
    ("make", "said"),
    [(benchmark.five_groups, "from the 5 labelled groups"), (benchmark.outside, "far outside")],
)
def test_thin_evidence_is_named(make, said, rng):
    assert said in " ".join(benchmark.judged(*make(rng, 0.2), sampling="random").attrs["warnings"])


@pytest.mark.parametrize("sampling", ["random", "separate", "by-prediction"])
def test_any_small_data_gives_ordered_limits(sampling, rng):
    for _ in range(15):
        groups = Groups.draw(rng.integers(1, 5), rng, prevalence=rng.choice([0.01, 0.5, 0.99]), variation=1)
        labelled, scores = groups.rows(rng.integers(1, 6), rng), rng.random() < 0.5
        options = {
            "sampling": sampling,
            "threshold": 0.5,
            "bands": [0.5] if sampling == "by-prediction" else None,
        }
        table = benchmark.judged(labelled, groups.rows(3, rng), scores=scores, least=0, **options)
        assert ((table["low"] >= 0) & (table["low"] <= table["high"]) & (table["high"] <= 1)).all()
        assert table["value"].between(table["low"], table["high"]).all() or "No estimate" in " ".join(
            table.attrs["warnings"]
        )


def test_error_rates_are_said_to_differ_only_where_they_do(rng):
    def alarms(variation):
        rows = (tallied(Groups.draw(20, rng, variation=variation).rows(60, rng)) for _ in range(40))
        return np.mean([error_rates(each, 0.5, 0.95).p_value < 0.05 for each in rows])

    assert alarms(0) <= 0.15
    assert alarms(0.6) >= 0.9


def test_groups_that_are_numbers_match_their_text_from_a_file(rng):
    rows = Groups.draw(12, rng).rows(40, rng)
    rows["group"] = rows["group"].str[1:].astype(int)
    labelled, target = rows[::2], ql.read_predictions(rows[1::2].drop(columns="label").to_csv(index=False))
    as_numbers, as_text = (
        ql.estimate_groups(side, target, sampling="random")
        for side in (tallied(labelled), ql.read_predictions(labelled.to_csv(index=False)))
    )
    assert as_numbers["high"].tolist() == pytest.approx(as_text["high"].tolist(), abs=1e-6)
    assert tallied(labelled).group_positions(target.groups).tolist() == list(map(int, target.groups))


def test_labels_drawn_by_score_band_do_not_pull_the_groups_toward_the_favoured_band():
    """Only the side of 0.5 tells anything here, which a smooth curve misses."""
    errors = []
    for seed in range(4):
        rng = np.random.default_rng(seed)
        group, truth = np.arange(9000) % 12, rng.random(9000) < 0.27
        score = 0.5 * (truth ^ (rng.random(9000) < 0.1)) + rng.choice([0.1, 0.25, 0.4], 9000)
        label = np.where(rng.random(9000) < np.where(score > 0.5, 0.4, 0.08), truth, np.nan)
        rows = ql.tally(score=score, label=label, group=group)
        table = ql.estimate_groups(rows, sampling="by-prediction", bands=[0.5])
        errors.append(table["value"].mean() - truth.mean())
    assert abs(np.mean(errors)) < 0.012


@pytest.mark.parametrize("share", [0.01, 0.99])
def test_under_separate_labels_the_groups_add_up_to_the_whole(share, rng):
    rows = pd.read_csv(benchmark.ROOT / "quantlab/examples/editorials.csv")
    target = benchmark.alike(rows, share, rng)
    sides = tallied(rows), tallied(target, labels=False)
    table, whole = (each(*sides, sampling="separate") for each in (ql.estimate_groups, ql.estimate))
    assert table["value"].mean() == pytest.approx(whole.value, abs=1e-6)
    assert benchmark.covers(table.assign(truth=target.groupby("group")["label"].mean())).mean() > 0.9
    gap = ql.difference(*sides, groups=(0, 1), sampling="separate")
    assert gap.value == pytest.approx(table["value"][0] - table["value"][1])


def test_few_separate_labels_and_a_weak_classifier_leave_room_for_a_share_near_the_end(rng):
    rows = pd.read_csv(benchmark.ROOT / "quantlab/examples/editorials.csv")
    labelled, rest = benchmark.halves(rows, rows["split"] == "validation")
    table = benchmark.judged(labelled, benchmark.alike(rest, 0.99, rng), sampling="separate")
    assert table["high"].median() >= 0.99


def test_an_odd_month_is_not_pulled_to_the_others(rng):
    tables = [ql.estimate_groups(benchmark.months(rng), sampling="random") for _ in range(150)]
    odd = pd.DataFrame([table.loc[5] for table in tables]).assign(truth=0.2)
    assert odd["value"].mean() == pytest.approx(0.2, abs=0.015)
    assert benchmark.covers(odd).mean() >= 0.9


def with_one_more_group(positives, labels, **options):
    """Forty groups at 20%, with 20 labels each and an output that tells nothing. The last group is as given."""
    sizes = np.array([[4, 16, 980]] * 40 + [[positives, labels - positives, 49 * labels]])
    cells = {"label": [1, 0, None] * 41, "group": np.arange(41).repeat(3), "count": sizes.ravel()}
    rows = ql.tally(flagged=[0] * 123, **cells)
    return ql.estimate_groups(rows, sampling="random", **options).iloc[-1]


def test_borrowing_fades_as_a_groups_own_labels_grow_or_disagree():
    def trust(share, labels):
        """How far the value goes from the others' share to that of its own labels."""
        return (with_one_more_group(share * labels, labels)["value"] - 0.2) / (share - 0.2)

    assert trust(0.4, 5) < 0.2 < trust(0.4, 100) < 0.95 < trust(0.4, 400)
    assert trust(0.3, 40) < 0.4 < 0.95 < trust(0.9, 40)


def test_a_group_that_is_pulled_from_its_own_labels_keeps_their_limit_on_that_side():
    for positives, kept, narrowed in ((15, "high", "low"), (6, "low", "high")):
        borrowed, own = (with_one_more_group(positives, 50, method=each) for each in ("auto", "direct"))
        assert abs(borrowed["value"] - 0.2) < abs(own["value"] - 0.2) / 2
        assert borrowed[kept] == pytest.approx(own[kept])
        assert borrowed[narrowed] != pytest.approx(own[narrowed], abs=0.005)
    borrowed, own = (with_one_more_group(10, 50, method=each) for each in ("auto", "direct"))
    assert borrowed["high"] - borrowed["low"] < 0.6 * (own["high"] - own["low"])


@pytest.mark.parametrize(("tpr", "fpr"), [(0.6, 0.3), (0.99, 0.01)])
def test_by_default_a_small_groups_interval_holds_its_own_share_and_its_populations(tpr, fpr, rng):
    """A weak classifier leaves the rows' own share in most doubt, and a strong one the population's."""
    share = rng.uniform(0.3, 0.5, 300)
    group = np.arange(300).repeat(15)
    truth = rng.random(len(group)) < share[group]
    flagged = rng.random(len(group)) < np.where(truth, tpr, fpr)
    rows = ql.tally(flagged=flagged, label=np.where(rng.random(len(group)) < 0.3, truth, np.nan), group=group)
    default, of_rows = (
        ql.estimate_groups(rows, sampling="random", scope=each) for each in ("population", "rows")
    )
    own = truth.reshape(300, 15).mean(1)
    for table, wanted in ((default, share), (default, own), (of_rows, own)):
        assert benchmark.covers(table.assign(truth=wanted)).mean() >= 0.92
    assert (of_rows["high"] - of_rows["low"]).mean() < (default["high"] - default["low"]).mean()


@pytest.mark.parametrize("labelled", [12, 100])
def test_groups_that_share_clusters_stay_paired_whether_they_borrow_or_not(labelled, rng):
    """Both groups get the same prompts right, so their difference is known far better than either."""
    truth = rng.random(300) < 0.5
    columns = {
        "flagged": np.tile(truth ^ (rng.random(300) < 0.2), 2),
        "label": np.tile(np.where(np.arange(300) < labelled, truth, np.nan), 2),
        "group": np.repeat(["a", "b"], 300),
    }
    paired, apart = (
        ql.difference(ql.tally(cluster=cluster, **columns), groups=("a", "b"), sampling="random")
        for cluster in (np.arange(600) % 300, None)
    )
    assert paired.standard_error < 0.8 * apart.standard_error
    assert paired.high - paired.low < 0.9 * (apart.high - apart.low)
