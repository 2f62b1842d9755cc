import numpy as np
import pytest
from scipy.special import expit

import quantlab as ql
from benchmarks import coverage
from benchmarks import groups as benchmark
from benchmarks.groups import tallied

JUDGE = ql.ConfusionMatrix(tp=46, fp=6, fn=4, tn=44)
NEW, OLD = ql.Counts(flagged=400, total=500), ql.Counts(flagged=360, total=500)


@pytest.mark.parametrize("sampling", ["separate", "random", "by-prediction"])
def test_two_targets_are_covered(sampling):
    """Their true shares are close, so that few runs have a tipping drift to search for."""
    rng, hits = np.random.default_rng(0), []
    for _ in range(150):
        drawn = coverage.draw_matrix(sampling, 0.85, 0.1, 0.6, 200, 1, rng)
        matrix = ql.ConfusionMatrix(**{cell: getattr(drawn, cell)[0] for cell in ("tp", "fp", "fn", "tn")})
        targets = (ql.Counts(flagged=rng.binomial(2000, 0.1 + 0.75 * p), total=2000) for p in (0.6, 0.58))
        result = ql.difference(matrix, *targets, sampling=sampling, drift=0)
        hits.append(result.low <= 0.02 <= result.high)
    assert np.mean(hits) >= 0.92


def test_the_sign_is_in_doubt_at_the_tipping_drift():
    tipping = ql.difference(JUDGE, NEW, OLD, sampling="separate").tipping_drift
    assert ql.difference(JUDGE, NEW, OLD, sampling="separate", drift=tipping).low == pytest.approx(
        0, abs=1e-3
    )


def test_shared_labels_make_it_narrower_than_two_intervals():
    result = ql.difference(JUDGE, NEW, OLD, sampling="separate")
    new, old = (ql.estimate(JUDGE, each, sampling="separate") for each in (NEW, OLD))
    assert result.value == pytest.approx(new.value - old.value)
    assert new.low < old.high and result.low > 0
    turned = ql.difference(JUDGE, OLD, NEW, sampling="separate")
    assert (turned.low, turned.high, turned.verdict) == (
        pytest.approx(-result.high),
        pytest.approx(-result.low),
        "lower",
    )


def test_two_groups_agree_with_their_table_and_are_covered():
    hits = []
    for (labelled, target), options in benchmark.scene("varying error rates", 25):
        sides = tallied(labelled), tallied(target, labels=False)
        result = ql.difference(*sides, groups=("g00", "g01"), **options)
        hits.append(result.low <= np.subtract(*target.groupby("group")["label"].mean()[:2]) <= result.high)
    assert np.mean(hits) >= 0.85
    assert result.value == pytest.approx(np.subtract(*ql.estimate_groups(*sides, **options)["value"][:2]))


def test_a_coin_shows_no_difference():
    result = ql.difference(ql.ConfusionMatrix(tp=5, fp=5, fn=5, tn=5), NEW, OLD, sampling="separate")
    assert np.isnan(result.value) and (result.low, result.high) == (-1, 1) and result.warnings


@pytest.mark.parametrize(
    ("options", "cause"),
    [({}, "either"), ({"groups": (0, 0)}, "two different"), ({"groups": (0, 7)}, "no group '7'")],
)
def test_refusals(options, cause):
    with pytest.raises(ql.InputError, match=cause):
        ql.difference(JUDGE, ql.Counts(flagged=[1, 2], total=[5, 5]), sampling="separate", **options)


def test_rows_drawn_by_verdict_are_weighted_to_the_first_target():
    """The expected counts for α 0.7, β 0.02 and true shares of 50% and 10%."""
    matrix = ql.ConfusionMatrix(tp=486, fp=14, fn=117, tn=383)
    first, second = (ql.Counts(flagged=flagged, total=20_000) for flagged in (7200, 1760))
    assert ql.difference(matrix, first, second, sampling="by-prediction").value == pytest.approx(
        0.4, abs=1e-3
    )


def test_a_target_with_no_labels_may_drift_from_the_one_that_has_them():
    rng = np.random.default_rng(0)
    label = rng.random(6000) < 0.3
    first = ql.tally(
        score=expit(rng.normal(3 * label - 1.5)), label=np.where(np.arange(6000) < 900, label, np.nan)
    )
    other = ql.tally(score=expit(rng.normal(3 * label - 1.5 + 0.4)))
    default, none = (ql.difference(first, first, other, sampling="random", drift=each) for each in (None, 0))
    assert none.high < 0 < default.high
    assert "No labels were drawn from the other target" in default.warnings[0]


def judged_unevenly(size, shares, rng):
    """Two groups, of which the classifier favours the first."""
    second = np.arange(size) >= size // 2
    label = rng.random(size) < np.take(shares, second)
    flagged = rng.random(size) < np.where(label, np.where(second, 0.65, 0.95), np.where(second, 0.03, 0.15))
    return {"group": second * 1, "label": label * 1, "flagged": flagged * 1}


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize("role", ["weight", "cluster", "classes"])
def test_under_separate_each_group_uses_its_own_labels_whatever_the_roles(role):
    rng = np.random.default_rng(1)
    labelled, rows = judged_unevenly(4000, [0.5, 0.5], rng), judged_unevenly(40_000, [0.3, 0.4], rng)

    def counted(side, **changes):
        size = len(side["group"])
        roles = {"weight": rng.uniform(0.9, 1.1, size), "cluster": np.arange(size) // 2, "classes": [1, 0]}
        return ql.tally(**side | changes, **{role: roles[role]})

    def table(validation):
        sides = validation, counted(rows, label=None)
        if role == "classes":
            return ql.estimate_classes(*sides, sampling="separate", by="group")[::2]
        return ql.estimate_groups(*sides, sampling="separate")

    assert table(counted(labelled))["value"].tolist() == pytest.approx([0.3, 0.4], abs=0.03)
    one_sided = np.where(labelled["group"] & labelled["label"], np.nan, labelled["label"])
    second = table(counted(labelled, label=one_sided)).iloc[1]
    assert second["low"] < 0.4 < second["high"]
