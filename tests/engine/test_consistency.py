"""Answers to the same question agree, and a negligible change of the input makes a negligible change in them."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from scipy.special import expit

import quantlab as ql

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")
LIMITS = ["value", "low", "high"]
SAMPLINGS = ("separate", "random", "by-prediction")


def simulated(seed, size=3000):
    rng = np.random.default_rng(seed)
    truth = rng.random(size) < rng.choice([0.03, 0.2, 0.5])
    score = expit(rng.normal(rng.uniform(1.5, 3.5) * (truth - 0.5)))
    label = np.where(rng.random(size) < rng.choice([0.05, 0.2]), truth, np.nan)
    return pd.DataFrame(
        {"score": score, "flagged": 1 * (score > 0.5), "label": label, "g": rng.choice(3, size)}
    )


def limits(result):
    return [getattr(result, name) for name in LIMITS]


@pytest.mark.parametrize("output", ["flagged", "score"])
@pytest.mark.parametrize("sampling", SAMPLINGS)
def test_a_negligible_change_moves_no_answer(sampling, output):
    options = {"sampling": sampling, "bands": [0.5] if sampling == "by-prediction" else None}

    def answers(rows, **more):
        counted = ql.tally(rows, label="label", **{output: output}, **more)
        return np.vstack([limits(ql.estimate(counted, **options)), ql.evaluate(counted, **options)[LIMITS]])

    for rows in map(simulated, range(5)):
        before, longer = answers(rows), pd.concat([rows, rows[:1].assign(label=np.nan)])
        weighted = rows.assign(w=np.where(rows.index == rows["label"].idxmax(), 1.001, 1))
        assert answers(weighted, weight="w") == pytest.approx(before, abs=1e-3, nan_ok=True)
        assert answers(longer) == pytest.approx(before, abs=5e-3, nan_ok=True)


@pytest.mark.parametrize("sampling", SAMPLINGS)
def test_two_classes_are_a_yes_or_no_label(sampling):
    for rows in map(simulated, range(5)):
        roles = {"flagged": "flagged", "label": "label"}
        table = ql.estimate_classes(ql.tally(rows, **roles, classes=[0, 1]), sampling=sampling)
        one = ql.estimate(ql.tally(rows, **roles), sampling=sampling)
        assert table.loc[1, LIMITS].tolist() == pytest.approx(limits(one), abs=1e-9)


@pytest.mark.parametrize("spread", [0, 0.1])
def test_a_small_target_beside_many_labels_is_covered_with_or_without_weights(spread):
    rng, hits = np.random.default_rng(0), []

    def rows(size):
        truth = rng.random(size) < 0.01
        flagged = rng.random(size) < np.where(truth, 0.85, 0.02)
        return {"flagged": flagged, "label": truth, "weight": rng.uniform(1 - spread, 1 + spread, size)}

    for _ in range(100):
        result = ql.estimate(
            ql.tally(**rows(2000)), ql.tally(**rows(50) | {"label": None}), sampling="random"
        )
        hits.append(result.low <= 0.01 <= result.high)
    assert np.mean(hits) >= 0.95


@pytest.mark.parametrize("sampling", SAMPLINGS)
def test_evaluate_and_agreement_give_one_recall(sampling):
    rows = ql.tally(simulated(1), flagged="flagged", label="label", group="g")
    recall = ql.evaluate(rows, sampling=sampling, by="group").query("metric == 'recall'")
    rates = ql.agreement(rows, sampling=sampling)
    assert rates[["tpr", "tpr_low", "tpr_high"]].to_numpy() == pytest.approx(recall[LIMITS].to_numpy())


@pytest.mark.parametrize("sampling", ["separate", "random"])
def test_a_specificity_of_four_in_five(sampling):
    table = ql.evaluate(ql.ConfusionMatrix(tp=90, fp=1, fn=5, tn=4), sampling=sampling).set_index("metric")
    exact = stats.binomtest(4, 5).proportion_ci()
    assert table["value"]["specificity"] == pytest.approx(0.8)
    assert table["low"]["specificity"] == pytest.approx(exact.low, abs=0.1)


@pytest.mark.parametrize("combine", ["mean", "majority"])
def test_the_raters_kappa_is_fleiss(combine):
    """All three say yes on 2 rows, one does on 12, and none on 86."""
    first, others = [1] * 14 + [0] * 86, [1] * 2 + [0] * 98
    rows = ql.tally(flagged=first, label=[first, others, others], combine=combine)
    assert ql.agreement(rows, sampling="random")["rater_kappa"][0] == pytest.approx(0.29, abs=0.005)


def test_the_covariance_of_class_shares_is_the_multinomials():
    label = np.repeat([0, 1, 2], [20, 30, 50])
    table = ql.estimate_classes(ql.tally(flagged=label, label=label, classes=range(3)), sampling="random")
    assert ql.covariance(table).to_numpy() == pytest.approx(np.cov(np.eye(3)[label].T) / 100)


@pytest.mark.parametrize("sampling", SAMPLINGS)
def test_every_table_has_a_covariance_that_gives_its_standard_errors(sampling):
    roles = {"flagged": "flagged", "label": "label", "group": "g"}
    rows, classes = ql.tally(simulated(1), **roles), ql.tally(simulated(1), **roles, classes=[0, 1])
    for table in (
        ql.estimate_groups(rows, sampling=sampling),
        ql.rank(rows, sampling=sampling),
        ql.evaluate(rows, sampling=sampling, by="group"),
        ql.estimate_classes(classes, sampling=sampling, by="group"),
    ):
        covariance = ql.covariance(table[::-1]).to_numpy()
        assert np.sqrt(np.diag(covariance)) == pytest.approx(table["standard_error"][::-1].to_numpy())
        assert np.linalg.eigvalsh(covariance).min() > -1e-12


def test_shared_labels_make_groups_covary_as_simulation_says():
    rng, sizes = np.random.default_rng(0), np.array([5000, 5000])
    tpr, fpr = rng.binomial(200, [[0.8], [0.1]], (2, 20_000)) / 200
    flagged = rng.binomial(sizes, [0.24, 0.52], (20_000, 2)).T / 5000
    matrix = ql.ConfusionMatrix(tp=160, fn=40, fp=20, tn=180)
    table = ql.estimate_groups(
        matrix, ql.Counts(flagged=[1200, 2600], total=sizes), sampling="separate", drift=0
    )
    assert ql.covariance(table).to_numpy() == pytest.approx(np.cov((flagged - fpr) / (tpr - fpr)), rel=0.06)


def test_groups_that_the_rates_do_not_fit_show_drift_and_are_not_refused():
    matrix = ql.ConfusionMatrix(tp=800, fn=200, fp=200, tn=800)
    flagged = [600, 700, 3000, 4000, 5000, 6000]
    table = ql.estimate_groups(matrix, ql.Counts(flagged=flagged, total=10_000), sampling="separate")
    assert table["value"].notna().all()
    assert table.attrs["drift"] > 0.5
    whole_misfit = ql.estimate_groups(
        matrix, ql.Counts(flagged=[200, 300], total=10_000), sampling="separate"
    )
    assert whole_misfit["value"].isna().all()
