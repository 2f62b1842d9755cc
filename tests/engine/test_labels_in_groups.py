"""Labelled rows that come in groups."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import quantlab as ql
from benchmarks import coverage
from quantlab.engine.clusters import design_effects

SAMPLINGS = ("separate", "random", "by-prediction")


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def width(result):
    return result.high - result.low


def test_equal_groups_give_the_t_interval_on_their_means(rng):
    labels = rng.random((12, 40)) < rng.beta(2, 3, (12, 1))
    group, errors = np.repeat(np.arange(12), 40), labels.ravel() - labels.mean()
    ordinary = np.array([labels.var() / labels.size])
    (effect,) = design_effects(0 * group, group, np.full(480, 1 / 480), errors, ordinary, 0.95)
    ours = 2 * stats.norm.ppf(0.975) * np.sqrt(effect * labels.var() / labels.size)
    assert ours == pytest.approx(np.ptp(stats.ttest_1samp(labels.mean(1), 0).confidence_interval()))


@pytest.mark.parametrize("sampling", SAMPLINGS)
def test_whole_groups_cover_only_when_they_are_allowed_for(sampling, rng):
    pairs, truths = [], []
    for _ in range(80):
        target = coverage.grouped_rows(60, 100, 0.5, rng, first=100)
        labelled = coverage.thinned(coverage.grouped_rows(10, 400, 0.5, rng), sampling, rng)
        pairs.append(coverage.with_and_without_groups(labelled, target, sampling))
        truths.append(target["label"].mean() if sampling == "separate" else coverage.population_share(0.5))
    ours, plain = (pd.DataFrame(map(vars, results)) for results in zip(*pairs, strict=True))
    assert coverage.covered(ours, truths) >= 0.91
    assert coverage.covered(plain, truths) <= 0.75
    assert ours["warnings"].map(bool).mean() <= 0.1


@pytest.mark.parametrize("sampling", SAMPLINGS)
def test_rows_drawn_from_the_targets_own_groups_are_not_widened(sampling, rng):
    rows = coverage.grouped_rows(4, 2000, 0.3, rng)
    chosen = rng.random(len(rows)) < 0.1
    ours, plain = coverage.with_and_without_groups(rows[chosen], rows[~chosen], sampling)
    assert (ours.low, ours.high) == pytest.approx((plain.low, plain.high))


@pytest.mark.parametrize("sampling", SAMPLINGS)
def test_bare_verdicts_and_typed_counts_are_widened_too(sampling, rng):
    rows = coverage.grouped_rows(20, 100, 0.7, rng).eval("flagged = score > 0.5")
    validation = ql.tally(rows, flagged="flagged", label="label", group="group")
    target = ql.Counts(flagged=2800, total=10_000)
    ours, plain = (ql.estimate(side, target, sampling=sampling) for side in (validation, validation.pooled))
    assert ours.value == pytest.approx(plain.value)
    assert width(ours) > 1.3 * width(plain)
    assert "bunch in 20 groups" in ours.notes[0]


def test_groups_of_one_row_change_nothing(rng):
    labelled, target = (coverage.grouped_rows(300, 0.01, 0.5, rng, first=first) for first in (0, 1000))
    ours, plain = coverage.with_and_without_groups(labelled, target, "random")
    assert width(ours) == pytest.approx(width(plain))


@pytest.mark.parametrize(("groups", "said"), [(1, "one group"), (3, "bunch in 3 groups")])
def test_very_few_groups_get_a_warning(groups, said, rng):
    labelled, target = coverage.grouped_rows(groups, 300, 0, rng), coverage.grouped_rows(30, 30, 0, rng, 10)
    ours, _ = coverage.with_and_without_groups(labelled, target, "random")
    assert said in ours.warnings[-1]


@pytest.mark.parametrize(
    ("name", "widened"),
    [("econ_headlines_weekly", False), ("llm_judge_relevance", False), ("semeval_topics", True)],
)
def test_real_sets(real_data, name, widened):
    rows = pd.read_csv(real_data / f"{name}.csv")
    labelled, target = (rows[rows["split"] == split] for split in ("validation", "target"))
    ours, plain = coverage.with_and_without_groups(labelled, target, "random")
    truth = target["label"].mean()
    assert ours.low < truth < ours.high
    assert (width(ours) > 1.001 * width(plain)) == widened == (not plain.low < truth < plain.high)
    assert not ours.warnings


@pytest.mark.parametrize("cluster", [False, "prompt"])
def test_labels_from_one_system_are_no_sample_of_two(cluster, rng):
    system, prompt = np.divmod(np.arange(4000), 2000)
    truth = rng.random(4000) < np.where(system, 0.2, 0.9)
    flagged, label = truth ^ (rng.random(4000) < 0.1), np.where((system == 0) & (prompt < 400), truth, np.nan)
    rows = pd.DataFrame({"system": system, "prompt": prompt, "flagged": flagged, "label": label})
    counted = ql.tally(rows, flagged="flagged", label="label", group="system", cluster=cluster)
    result = ql.estimate(counted, sampling="random")
    assert result.low < 0.55 < result.high
