"""A few cells of benchmarks/designs.py, and designs that give confident wrong answers if they are ignored."""

import json

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit, logit

import quantlab as ql
from benchmarks import designs
from benchmarks.surveys import Survey


@pytest.mark.parametrize(
    "survey",
    [
        Survey(rows=600, spread=2),
        Survey(rows=300, clusters=10, labels=100, share=0.1),
        Survey(rows=600, sampling="by-stratum", strata=True, spread=1, clusters=60),
        Survey(rows=600, sampling="by-probability", spread=1),
        Survey(rows=400, scope="rows", clusters=20, whole=10),
    ],
    ids=designs.described,
)
def test_shares_and_differences_are_covered(survey):
    for coverage, _, _ in designs.measure(survey, 400).values():
        assert coverage >= 0.92


def test_a_large_sample_is_hardly_wider_than_wald():
    for _, wald, width in designs.measure(
        Survey(rows=1500, labels=500, spread=0.3, clusters=150), 200
    ).values():
        assert wald > 0.9
        assert width < 1.06


def test_a_target_of_36_villages():
    survey, rng = Survey(rows=1440, clusters=36), np.random.default_rng(0)
    test, covered = ql.ConfusionMatrix.from_rates(tpr=0.84, fpr=0.11, exact=True), {True: 0, False: 0}
    for rows in (survey.draw(rng) for _ in range(150)):
        for named in covered:
            target = ql.tally(flagged=rows["flagged"], cluster=rows["cluster"] if named else None)
            result = ql.estimate(test, target, sampling="separate")
            covered[named] += (result.low <= survey.share <= result.high) / 150
    assert covered[False] < 0.8 < 0.91 < covered[True]


def test_a_difference_from_twelve_labelled_groups_whose_error_rates_vary():
    rng, covered = np.random.default_rng(0), []
    group, label = np.repeat(np.arange(12), 200), np.tile([0, 1], 1200)
    sharpness = logit(0.8) + 0.8 * rng.normal(size=100_000)
    gap = 2 * expit(sharpness).mean() - 1
    first, second = (ql.Counts(flagged=1e5 * (0.5 + gap * (p - 0.5)), total=1e5) for p in (0.6, 0.2))
    for _ in range(100):
        right = rng.random(2400) < expit(rng.choice(sharpness, 12))[group]
        validation = ql.tally(flagged=label == right, label=label, group=group)
        result = ql.difference(validation, first, second, sampling="separate")
        covered.append(result.low <= 0.4 <= result.high)
    assert np.mean(covered) >= 0.92


def test_two_files_are_each_corrected_from_their_own_labels(real_data, cli, tmp_path):
    rows = pd.read_csv(real_data / "xstest_refusals.csv")
    rows = rows.assign(
        label=1 * (rows["label"] != "complied"), flagged=1 * (rows["gpt4_judge"] != "complied")
    )
    chosen = rows["prompt"].isin(np.random.default_rng(0).choice(rows["prompt"].unique(), 120, replace=False))
    systems = {"a": rows["system"] == "gpt4", "b": rows["system"] == "mistralguard"}
    for name, system in systems.items():
        partly = rows.assign(label=rows["label"].where(chosen))
        partly.loc[system, ["flagged", "label"]].to_csv(tmp_path / f"{name}.csv", index=False)
    rows.loc[systems["a"] & chosen, ["flagged", "label"]].to_csv(tmp_path / "labels.csv", index=False)
    files = [tmp_path / "labels.csv", tmp_path / "a.csv", "--against", tmp_path / "b.csv"]
    result = json.loads(cli("estimate", *files, "--sampling", "random", "--json")[1])
    assert (
        result["low"]
        < rows["label"][systems["a"]].mean() - rows["label"][systems["b"]].mean()
        < result["high"]
    )
    assert "its own labels" in result["assumption"]
