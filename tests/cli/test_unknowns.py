"""What a file leaves unknown widens the interval or is asked about, alike in Python and on the command line.

All the rows are simulated.
"""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import quantlab as ql

SIZE = 6000
RNG = np.random.default_rng(0)
TRUTH = RNG.random(SIZE) < 0.1
SHARE = TRUTH.mean()
FLAG = RNG.random(SIZE) < np.where(TRUTH, 0.9, 0.03)
DRAWN = np.arange(SIZE) % 6 == 0
ROWS = pd.DataFrame({"judge": FLAG.astype(int), "human": np.where(DRAWN, TRUTH.astype(int).astype(str), "")})
MATRIX = "tp=180,fp=12,fn=20,tn=388"


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def saved(rows, name="rows.csv"):
    rows.to_csv(name, index=False)
    return name


def in_python(first, target=None, sampling="random", **answers):
    found = ql.load(first, target=target, **answers)
    return ql.estimate(found.validation, found.target, sampling=sampling)


@pytest.fixture
def both(cli):
    """The estimate, once the library and the command have given the same."""

    def run(first, target=None, sampling="random", flags=None, **answers):
        result = in_python(first, target, sampling, **answers)
        if flags is None:
            flags = [word for name in answers for word in ("--" + name.replace("_", "-"), answers[name])]
        status, out, err = cli(
            "estimate", first, *filter(None, [target]), "--sampling", sampling, *flags, "--json"
        )
        assert status == 0, err
        numbers = ("value", "low", "high", "standard_error")
        assert [json.loads(out)[name] for name in numbers] == [getattr(result, name) for name in numbers]
        return result

    return run


@pytest.fixture
def asked(cli):
    """The argument that the library asks for, and the end of the command's one line."""

    def run(first, target=None, sampling="random"):
        with pytest.raises(ql.AmbiguousInput) as question:
            in_python(first, target, sampling)
        status, out, err = cli("estimate", first, *filter(None, [target]), "--sampling", sampling)
        assert (status, out, err.count("\n")) == (2, "", 1)
        return question.value.argument, err.strip().rpartition("Answer with ")[2]

    return run


def covers(result, truth=SHARE):
    return result.low <= truth <= result.high


def test_a_judge_that_is_silent_on_harmful_rows(both):
    silent = TRUTH & (np.arange(SIZE) % 5 < 2)
    found = both(saved(ROWS.assign(judge=np.where(silent, "", ROWS["judge"].astype(str)))))
    assert covers(found) and found.high - found.low < 0.04
    assert not covers(both(saved(ROWS[~silent])))


def test_a_model_whose_calls_error_out_does_not_pass_the_gate(cli):
    old = pd.DataFrame({"judge": ["pass"] * 800 + ["fail"] * 200})
    new = pd.DataFrame({"judge": ["pass"] * 700 + ["fail"] * 100 + ["ERROR"] * 200})
    command = (
        "estimate",
        "tp=490,fp=10,fn=10,tn=490",
        saved(new, "new.csv"),
        "--against",
        saved(old, "old.csv"),
    )
    status, out, _ = cli(
        *command, "--sampling", "separate", "--unclear", "leave out", "--fail-under", 0, "--json"
    )
    assert status == 3 and json.loads(out)["low"] < -0.1


def test_unsure_labels_may_be_of_either_class(both):
    unsure = DRAWN & ~FLAG & (TRUTH | (np.arange(SIZE) % 300 == 0)) | DRAWN & TRUTH & (
        np.arange(SIZE) % 4 == 0
    )
    found = both(saved(ROWS.assign(human=ROWS["human"].mask(unsure, "unsure"))))
    ends = [both(saved(ROWS.assign(human=ROWS["human"].mask(unsure, label)))) for label in "01"]
    assert covers(found) and not covers(ends[0])
    assert (found.low, found.high) == pytest.approx((ends[0].low, ends[1].high), abs=0.003)


def test_a_weight_is_asked_about(both, asked):
    weight = np.where(TRUTH, 1.0, 2.5)
    file = saved(ROWS.assign(survey_weight=weight))
    assert asked(file) == ("weight", "--weight survey_weight | --no-weight")
    assert covers(both(file, weight="survey_weight"), np.average(TRUTH, weights=weight))
    assert both(file, flags=["--no-weight"], weight=False) == both(saved(ROWS, "plain.csv"))


def test_a_repeated_id_is_no_new_evidence(both, asked):
    once = ROWS[DRAWN].assign(patient_id=range(DRAWN.sum()))
    file = saved(pd.concat([once] * 4))
    assert asked(file) == ("cluster", "--cluster patient_id | --no-cluster")
    alone = both(saved(once, "once.csv")).standard_error
    assert both(file, cluster="patient_id").standard_error == pytest.approx(alone, rel=0.05)
    assert both(file, flags=["--no-cluster"], cluster=False).standard_error == pytest.approx(
        alone / 2, rel=0.05
    )


def test_clusters_of_the_target_alone(both, asked):
    target = saved(pd.DataFrame({"judge": np.sort(ROWS["judge"]), "village": np.arange(SIZE) // 300}))
    assert asked(MATRIX, target, "separate") == (
        "target_cluster",
        "--target-cluster village | --no-target-cluster",
    )
    plain = both(MATRIX, target, "separate", ["--no-target-cluster"], target_cluster=False)
    assert (
        both(MATRIX, target, "separate", target_cluster="village").standard_error > 3 * plain.standard_error
    )


def test_a_stratum_is_asked_about(both, asked):
    high = TRUTH | (np.arange(SIZE) % 7 == 0)
    labels = np.where(high | (np.arange(SIZE) % 30 == 0), TRUTH.astype(int).astype(str), "")
    file = saved(ROWS.assign(human=labels, stratum=np.where(high, "urban", "rural")))
    assert asked(file) == ("stratum", "--stratum stratum | --no-stratum")
    assert covers(both(file, sampling="by-stratum", stratum="stratum"))


def test_only_the_positives_are_marked(both, asked):
    file = saved(ROWS.assign(human=np.where(TRUTH, "1", "")))
    assert asked(file) == ("blank", "--blank no | unlabelled")
    assert both(file, blank="no").value == pytest.approx(SHARE)


def test_labels_and_a_saved_tally_of_opposite_classes(both, cli):
    words = ROWS.replace({"judge": {1: "fail", 0: "pass"}, "human": {"1": "fail", "0": "pass"}})
    labels, target = saved(words[DRAWN], "labels.csv"), saved(words[["judge"]])
    right = both(labels, target, "separate", positive="fail")
    assert covers(right) and right.high < 0.15
    assert cli("tally", target, "-o", "passes.json")[0] == 0
    assert both(labels, "passes.json", "separate", positive="fail").value == pytest.approx(right.value)
    apart = ql.read_predictions(labels, positive="fail"), ql.read_predictions(target)
    assert ql.estimate(*apart, sampling="separate").value == pytest.approx(right.value)


def test_a_draw_by_prediction_needs_the_sizes(both, asked):
    labels = saved(
        pd.DataFrame({"judge": FLAG, "human": TRUTH})[FLAG | (np.arange(SIZE) % 10 == 0)], "labels.csv"
    )
    argument, said = asked(labels, sampling="by-prediction")
    assert argument == "target" and said.endswith("Give them as TARGET.")
    assert covers(both(labels, saved(ROWS[["judge"]]), "by-prediction"))


def test_rates_need_their_sizes_or_to_be_exact(both, asked):
    rates, target = "sensitivity=0.9, specificity=0.97", saved(ROWS[["judge"]])
    assert asked(rates, target, "separate") == ("positives", "--positives NUMBER | --exact")
    exact = both(rates, target, "separate", ["--exact"], exact=True)
    measured = both(rates, target, "separate", positives=100, negatives=100)
    assert exact.value == pytest.approx((FLAG.mean() - 0.03) / 0.87)
    assert measured.high - measured.low > 2 * (exact.high - exact.low)


def test_one_count_is_not_every_class(cli):
    Path("matrix.csv").write_text("actual,a,b,c\na,8,1,1\nb,2,6,1\nc,1,1,9")
    with pytest.raises(ql.AmbiguousInput, match="the count is of one"):
        ql.load("matrix.csv", target=ql.Counts(flagged=40, total=100), positive="every class")
    status, _, err = cli(
        "estimate", "matrix.csv", "40/100", "--sampling", "separate", "--positive", "every class"
    )
    assert status == 2 and "--only a | b | c" in err


def test_a_target_with_labels_of_its_own(both, asked, cli):
    file = saved(ROWS)
    assert asked(MATRIX, file, "separate") == ("validation", "--whose-labels validation | target")
    hidden = both(MATRIX, file, "separate", ["--whose-labels", "validation"], target_label=False)
    assert hidden.value == pytest.approx((FLAG.mean() - 0.03) / 0.87)
    own = "estimate", MATRIX, file, "--whose-labels", "target", "--json", "--sampling"
    assert json.loads(cli(*own, "random")[1])["value"] == both(file).value
    assert cli(*own, "separate")[0] == 2


def test_two_raters_who_tie_give_an_unsure_label(both):
    ties = DRAWN & TRUTH & (np.arange(SIZE) % 4 == 0)
    tied = both(
        saved(ROWS.assign(second=ROWS["human"].mask(ties, "0"))), label="human,second", combine="majority"
    )
    unsure = both(saved(ROWS.assign(human=ROWS["human"].mask(ties, "unsure"))))
    assert covers(tied) and (tied.low, tied.high) == pytest.approx((unsure.low, unsure.high))
