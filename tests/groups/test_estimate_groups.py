import numpy as np
import pandas as pd
import pytest
from scipy.special import expit, log_expit, logsumexp

import quantlab as ql
from benchmarks import groups as benchmark
from benchmarks.groups import tallied
from quantlab.analyses.spread import error_rates
from quantlab.simulation.groups import Groups

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def test_the_posterior_matches_brute_force_on_a_grid(rng):
    rows = np.full(12, 20.0)
    positives = rng.binomial(20, expit(rng.normal(-0.5, 1, 12))).astype(float)
    problem = Problem(
        design=np.ones((12, 1)),
        group=np.arange(12),
        positives=positives,
        rows=rows,
        scale=np.ones(12),
        prior_mean=np.zeros(1),
        prior_sd=np.array([3.0]),
    )
    fitted = posterior(problem, 20_000, rng)
    a, sigma, z = np.ix_(np.linspace(-3, 3, 121), np.linspace(0.02, 5, 150), np.linspace(-6, 6, 121))
    logits = (a + sigma * z)[..., None]
    each = positives * log_expit(logits) + (rows - positives) * log_expit(-logits) - z[..., None] ** 2 / 2
    log_density = logsumexp(each, axis=2).sum(-1) + (-(a**2) / 18 + np.log(sigma) - 2 * sigma)[..., 0]
    weights = np.exp(log_density - logsumexp(log_density))
    assert fitted.coefficients.mean() == pytest.approx((weights * a[..., 0]).sum(), abs=0.04)
    assert fitted.sigma.mean() == pytest.approx((weights * sigma[..., 0]).sum(), rel=0.04)


@pytest.mark.parametrize(
    "title", ["varying error rates", "varying, other groups labelled", "balanced labels", "drawn by verdict"]
)
@pytest.mark.parametrize("scores", [True, False])
def test_groups_are_covered_where_error_rates_vary(title, scores):
    tables = [
        benchmark.judged(*sides, scores=scores, replicates=200, **options)
        for sides, options in benchmark.scene(title, 12)
    ]
    assert benchmark.covers(pd.concat(tables)).mean() >= 0.9


@pytest.mark.parametrize(("name", "width"), benchmark.PROTOTYPE_WIDTHS.items())
def test_real_groups(real_data, name, width):
    rows = pd.read_csv(real_data / f"{name}.csv")
    table = benchmark.judged(*benchmark.halves(rows, rows["split"] == "validation"), sampling="random")
    assert benchmark.covers(table).mean() >= 0.88
    assert (table["high"] - table["low"]).mean() <= 1.1 * width


@pytest.mark.parametrize("title", ["equal error rates", "drawn by verdict"])
def test_without_grouped_labels_equal_error_rates_are_assumed_and_said(title, rng):
    make, _, sampling = benchmark.SCENES[title]
    options = {"sampling": sampling, "bands": [0.5] if sampling == "by-prediction" else None}
    tables = [benchmark.judged(*make(rng, 0.0), grouped=False, **options) for _ in range(10)]
    assert benchmark.covers(pd.concat(tables)).mean() >= 0.94
    with pytest.warns(UserWarning, match="same true and false positive rates.*Label a random sample"):
        benchmark.judged(*make(rng, 0.0), grouped=False, **options)


def test_labels_in_a_partly_labelled_file_count_as_known(rng):
    rows = Groups.draw(12, rng).rows(40, rng)
    shown = rows["label"].where((rows["group"] == "g00") | (rows.index % 2 == 0))
    both = tallied(rows.assign(label=shown))
    table = ql.estimate_groups(both, both, sampling="random").set_index("group")
    assert table.loc["g00", ["low", "value", "high"]].tolist() == pytest.approx(
        [rows["label"][:40].mean()] * 3
    )
    known = shown.groupby(rows["group"])
    assert (table["low"] >= known.sum() / 40 - 1e-9).all()
    assert (table["high"] <= 1 - (known.count() - known.sum()) / 40 + 1e-9).all()


@pytest.mark.parametrize(
    ("make", "said"), [(benchmark.five_groups, "only 5 groups"), (benchmark.outside, "far outside")]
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
        table = benchmark.judged(
            labelled, groups.rows(3, rng), scores=scores, least=0, replicates=200, **options
        )
        assert ((table["low"] >= 0) & (table["low"] <= table["high"]) & (table["high"] <= 1)).all()
        assert table["value"].between(table["low"], table["high"]).all() or "No estimate" in " ".join(
            table.attrs["warnings"]
        )


def test_counts_of_arrays_give_each_its_default_interval():
    matrix, counts = (
        ql.ConfusionMatrix(tp=135, fp=15, fn=30, tn=70),
        ql.Counts(flagged=[40, 300], total=[100, 500]),
    )
    table, each = (
        ql.estimate_groups(matrix, counts, sampling="separate"),
        ql.estimate(matrix, counts, sampling="separate"),
    )
    assert list(table) == ["group", "total", "raw", "value", "low", "high"]
    assert (table["low"].tolist(), table["high"].tolist()) == (each.low.tolist(), each.high.tolist())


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
    assert as_numbers["high"].tolist() == pytest.approx(as_text["high"].tolist(), abs=0.051)
    assert tallied(labelled).group_positions(target.groups).tolist() == list(map(int, target.groups))


@pytest.mark.parametrize("rows", [1, 6, 400])
@pytest.mark.parametrize("middle", [-4, 0])
def test_the_worked_out_limits_of_a_count_are_those_of_a_simulation(rows, middle, rng):
    """Twenty groups of five cells, of which the first has a label."""
    known = np.arange(100) % 5 == 0
    chance = expit(rng.normal(middle, 1.5, (100, 1)) + rng.normal(0, 0.5, (20, 20_000)).repeat(5, axis=0))
    chunk = Chunk(
        starts=np.flatnonzero(known),
        rows=np.full(100, float(rows)),
        chance=np.where(known[:, None], 1.0, chance),
        known=known,
        unseen=np.zeros(100, dtype=bool),
    )
    simulated, worked_out = chunk.positives(rng), chunk.counts()
    assert worked_out.sd == pytest.approx(simulated.std(1), rel=0.05)
    low, high = (worked_out.quantile(level)[:, None] for level in (0.025, 0.975))
    assert max((simulated < low).mean(1).max(), (simulated > high).mean(1).max()) < 0.035
    assert min((simulated <= low).mean(1).min(), (simulated >= high).mean(1).min()) > 0.005


def test_labels_drawn_by_score_band_do_not_pull_the_groups_toward_the_favoured_band():
    """Only the side of 0.5 tells anything here, which a smooth curve misses."""
    errors = []
    for seed in range(4):
        rng = np.random.default_rng(seed)
        group, truth = np.arange(9000) % 12, rng.random(9000) < 0.27
        score = 0.5 * (truth ^ (rng.random(9000) < 0.1)) + rng.choice([0.1, 0.25, 0.4], 9000)
        label = np.where(rng.random(9000) < np.where(score > 0.5, 0.4, 0.08), truth, np.nan)
        rows = ql.tally(score=score, label=label, group=group)
        table = ql.estimate_groups(rows, sampling="by-prediction", bands=[0.5], replicates=200)
        errors.append(table["value"].mean() - truth.mean())
    assert abs(np.mean(errors)) < 0.012


@pytest.mark.parametrize("share", [0.01, 0.99])
def test_under_separate_labels_the_groups_add_up_to_the_whole(share, rng):
    rows = pd.read_csv(benchmark.ROOT / "quantlab/examples/editorials.csv")
    target = benchmark.alike(rows, share, rng)
    sides = tallied(rows), tallied(target, labels=False)
    table, whole = (each(*sides, sampling="separate") for each in (ql.estimate_groups, ql.estimate))
    assert whole.low - 1e-9 <= table["value"].mean() <= whole.high + 1e-9
    assert benchmark.covers(table.assign(truth=target.groupby("group")["label"].mean())).mean() > 0.9
    gap = ql.difference(*sides, groups=(0, 1), sampling="separate")
    assert gap.value == pytest.approx(table["value"][0] - table["value"][1])


def test_few_separate_labels_and_a_weak_classifier_leave_room_for_a_share_near_the_end(rng):
    rows = pd.read_csv(benchmark.ROOT / "quantlab/examples/editorials.csv")
    labelled, rest = benchmark.halves(rows, rows["split"] == "validation")
    table = benchmark.judged(labelled, benchmark.alike(rest, 0.99, rng), sampling="separate")
    assert table["high"].median() >= 0.99
