"""The paper's experiments, against sums worked out row by row and against what theory says."""

import numpy as np
import pandas as pd
import pytest

import quantlab as ql
from quantlab.gathering import gather
from quantlab.intervals import share_interval
from quantlab.methods.registry import METHODS, Method
from quantlab.results.joint import Fit, Limits
from quantlab.simulation.experiments import resampling
from quantlab.simulation.experiments.compare import EXPERIMENTS, compare_methods
from quantlab.simulation.experiments.equal_groups import EqualGroups
from quantlab.simulation.experiments.scoring import Trial, verdict

COLUMNS = {name: name for name in ("score", "label", "group", "fold")}


def split(rows):
    return [rows[rows.split == name] for name in ("validation", "target")]


def compared(rows, **options):
    return compare_methods(*(ql.tally(side, **COLUMNS) for side in split(rows)), sampling="random", **options)


@pytest.fixture(scope="module")
def rows():
    return EqualGroups(groups=60, rows=50, labels=3000).draw(np.random.default_rng(1))


@pytest.fixture(scope="module")
def uneven():
    return EqualGroups(groups=30, rows=200, correlation=0.3).draw(np.random.default_rng(2))


def test_the_sweep_matches_a_count_of_the_rows(rows):
    table = compared(rows, methods=["count"], thresholds=[0.3, 0.7]).set_index(["method", "threshold"])
    target = split(rows)[1]
    for cut in (0.3, 0.5, 0.7):
        error = ((target.score > cut) - target.label).groupby(target.group).mean()
        assert table.loc[("raw", cut), "bias"] == pytest.approx(error.mean())
        assert table.loc[("raw", cut), "mse"] == pytest.approx((error**2).mean())
        assert table.loc[("count", cut), "mse"] == pytest.approx((error**2).mean(), rel=0.1)
    assert table.loc[("theory", 0.3), "mse"] == pytest.approx(table.loc[("raw", 0.3), "mse"], rel=0.2)


def test_the_papers_claim_holds_where_groups_resemble_the_labels(rows):
    table = compared(rows, methods=["count", "error-adjusted"], thresholds=[0.3], replicates=500)
    coverage = table[table.threshold == 0.3].set_index("method").coverage
    assert coverage["error-adjusted"] >= 0.9
    assert coverage["count"] <= 0.2


def test_algorithm_1_stops_working_when_the_prevalence_moves(rows):
    table = compared(rows, methods=["auto", "error-adjusted"], experiment="prevalence")
    coverage = table.pivot_table("coverage", "prevalence", "method")
    assert coverage.loc[table.attrs["validation_prevalence"], "error-adjusted"] >= 0.9
    assert coverage.loc[0.9, "error-adjusted"] == 0
    assert coverage["auto"].min() >= 0.9


def test_groups_are_resampled_to_each_size_and_share(rows):
    sizes = compared(rows, methods=["count"], experiment="size")
    assert sizes["size"].tolist() == [10, 20, 30, 40]
    assert sizes.width.is_monotonic_decreasing
    shares = compared(rows, methods=["count"], experiment="share")
    matrix = ql.tally(split(rows)[1], **COLUMNS).matrix()
    assert shares.bias.to_numpy() == pytest.approx(ql.bias(matrix.tpr, matrix.fpr, shares.share), abs=0.025)


@pytest.mark.parametrize(
    ("sampling", "threshold", "gap"),
    [("random", None, 1e-3), ("separate", 0.5, 1e-9), ("separate", None, 0.02)],
)
def test_the_default_gets_each_replicate_as_it_would_alone(rows, sampling, threshold, gap):
    """Where error rates carry over, an array of studies picks one weighting of the scores for all of them."""
    validation, target = (ql.tally(side, score="score", label="label") for side in split(rows))
    design = {"sampling": sampling, "threshold": threshold}
    study = resampling.with_groups(gather(validation, target, **design), np.random.default_rng(0))[0]
    together, drawn = Trial(study).answers("auto", 0), study.target.unlabelled
    for at in range(0, resampling.SAMPLES, 40):
        alone = ql.estimate(validation, drawn.weighted(drawn.group == at).pooled, **design)
        for name in ("value", "low", "high"):
            assert together[name][at] == pytest.approx(getattr(alone, name), abs=gap)


@pytest.mark.parametrize("experiment", ["prevalence", "share"])
def test_the_default_does_not_learn_that_the_groups_were_given_one_share(rows, experiment):
    """By borrowing across them it would halve the error of a method that uses the same scores."""
    table = compared(rows, methods=["auto", "em"], experiment=experiment)
    mse = table[table[experiment] == 0.5].set_index("method")["mse"]
    assert 0.7 < mse["auto"] / mse["em"] < 1.4


def test_methods_never_see_the_targets_labels(uneven):
    flipped = uneven.assign(label=uneven.label.where(uneven.split == "validation", 1 - uneven.label))
    first, second = (compared(each, experiment="groups") for each in (uneven, flipped))
    assert first.value.tolist() == second.value.tolist()
    assert first.truth.to_numpy() == pytest.approx(1 - second.truth.to_numpy())


def test_the_correlation_is_pearsons_and_lists_what_it_leaves_out(uneven):
    target = split(uneven)[1]
    reference = target.groupby("group").label.mean().iloc[2:] ** 2
    table = compared(
        uneven, methods=["count"], experiment="correlation", reference={**reference, "elsewhere": 1}
    )
    raw = table[(table.method == "raw") & (table.threshold == 0.5)].iloc[0]
    assert raw.correlation == pytest.approx((target.score > 0.5).groupby(target.group).mean().corr(reference))
    assert table.attrs["unmatched"] == {
        "with no reference value": ("g001", "g002"),
        "only in the reference": ("elsewhere",),
    }


def test_the_verdict_prefers_coverage_to_narrowness(uneven):
    table = compared(uneven, methods=["auto", "count", "error-adjusted"], experiment="groups")
    assert verdict(table)[0].startswith("quantlab's default did best")
    table = compared(uneven, methods=["error-adjusted"], experiment="groups")
    assert verdict(table)[0].startswith("No method kept its promise")


def test_one_labelled_file_is_split_and_says_so(rows):
    whole = ql.tally(rows, score="score", label="label")
    table = compare_methods(whole, whole, sampling="random", methods=["count"], experiment="groups")
    assert "split at random" in table.attrs["warnings"][0]
    assert "has no groups" in table.attrs["warnings"][1]


@pytest.mark.parametrize("experiment", EXPERIMENTS)
def test_a_method_that_lacks_scores_says_so_and_stops_no_other(rows, experiment):
    validation, target = (
        ql.tally(side.assign(hit=side.score > 0.5), flagged="hit", label="label", group="group")
        for side in split(rows)
    )
    done, methods = [], ["count", "probability-average"]
    table = compare_methods(
        validation, target, sampling="random", methods=methods, experiment=experiment, progress=done.append
    )
    assert table.note[table.method == "probability-average"].str.contains("scores").all()
    assert not table.note[table.method == "count"].any()
    assert done == sorted(done) and done[-1] == 1


def test_one_line_adds_a_method_everywhere(rows, monkeypatch, cli):
    def halved(evidence, rng):
        return Fit(
            Limits(share_interval(evidence.counts.flagged / 2, evidence.counts.total, 0.95)),
            "halved",
            "None.",
        )

    monkeypatch.setitem(METHODS, "halved", Method("Halved", halved))
    assert "halved" in set(compared(rows, experiment="size").method)
    arguments = "estimate", "tp=1,fp=1,fn=1,tn=1", "40/100", "--sampling", "random", "--method", "halved"
    assert "Corrected share: 20.0%" in cli(*arguments)[1]


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"experiment": "figure 9"}, "experiment must be"),
        ({"methods": []}, "empty"),
        ({"reference": {"a": 1}}, "only to experiment 'correlation'"),
        ({"experiment": "correlation", "reference": {"a": 1}}, "at least 3 periods"),
        ({"experiment": "correlation", "reference": pd.Series([1, 2], ["g001"] * 2)}, "more than one value"),
    ],
)
def test_bad_arguments_name_their_cause(rows, options, cause):
    with pytest.raises(ql.InputError, match=cause):
        compared(rows, **{"methods": ["count"]} | options)
