"""Tallies of opposite or different classes, against the same rows read for the class that is wanted."""

import pickle

import numpy as np
import pandas as pd
import pytest

import quantlab as ql
from quantlab.counts import aligned, as_tally
from quantlab.counts.recoding import opposite

ANIMALS = pd.DataFrame({"label": [*"aabbcc", None], "pred": [*"abbcca", "c"]})


def judged(size=400, seed=0):
    """Simulated scores for passing, in steps of 0.05, so that many equal a threshold."""
    rng = np.random.default_rng(seed)
    passes = rng.random(size) < 0.9
    score = (rng.normal(0.3 + 0.4 * passes, 0.15).clip(0, 1) * 20).round() / 20
    words = np.array(["fail", "pass"])
    rows = pd.DataFrame({"label": words[passes * 1], "verdict": words[(score > 0.5) * 1], "score": score})
    return rows.assign(verdict=rows["verdict"].mask(rows.index < 3), score=rows["score"].mask(rows.index < 3))


@pytest.mark.parametrize("output", ["verdict", "score"])
@pytest.mark.parametrize("labelled", [[], ["label"]])
def test_a_target_read_by_default_is_turned_to_the_class_of_the_labels(output, labelled, tmp_path):
    labels = ql.read_predictions(judged()[["label", output]], positive="fail")
    table = judged(seed=1)[[output, *labelled]]
    whose = {"score_of": "pass"} if output == "score" else {}
    wanted, target = ql.read_predictions(table, positive="fail", **whose), ql.read_predictions(table)
    assert wanted.counts().share < 0.3 < target.counts().share
    ql.write_tally(target, tmp_path / "t.json")
    assert aligned(target, labels) == aligned(ql.read_predictions(tmp_path / "t.json"), labels) == wanted
    assert aligned(wanted, labels) is wanted
    assert labels + target == labels + wanted
    assert aligned(as_tally(target.counts()), as_tally(labels.matrix())).counts().share < 0.3


@pytest.mark.parametrize("scale", ["probabilities", "other"])
def test_the_opposite_class_is_counted_exactly_at_every_threshold(scale):
    scores = np.random.default_rng(0).random(500)
    scores = scores if scale == "probabilities" else 40 * scores - 20
    rows = ql.read_predictions(pd.DataFrame({"score": scores}), positive="pass", scale=scale)
    turned = opposite(rows)
    expected = 1 - scores if scale == "probabilities" else -scores
    assert turned.counts(turned.cuts).flagged.tolist() == [(expected > cut).sum() for cut in turned.cuts]
    assert turned.score_sum.sum() == pytest.approx(expected.sum())


def test_a_saved_tally_counts_the_class_that_is_asked_for(tmp_path):
    for table, saved, asked in ((judged()[["label", "verdict"]], "pass", "fail"), (ANIMALS, "a", "b")):
        ql.write_tally(ql.read_predictions(table, positive=saved), tmp_path / "t.json")
        found = ql.read_predictions(tmp_path / "t.json", positive=asked)
        assert (found, found.positive) == (ql.read_predictions(table, positive=asked), asked)


@pytest.mark.parametrize("options", [{"positive": "a"}, {"positive": "b"}, {"classes": "all"}])
@pytest.mark.parametrize("answer", [{"positive": "a"}, {"positive": "c"}, {"classes": "all"}])
def test_a_part_with_two_classes_adds_to_one_with_three(options, answer):
    two = pd.DataFrame({"label": [*"aac"], "pred": [*"acc"]})
    added = ql.read_predictions(ANIMALS, **options) + ql.read_predictions(two, **answer)
    both = pd.concat([ANIMALS, two], ignore_index=True)
    whole = ql.read_predictions(both, **(answer if "classes" in answer else options))
    assert (added, added.all_classes, added.positive) == (whole, whole.all_classes, whole.positive)


def test_classes_that_cannot_be_told_apart_are_refused():
    labels = ql.read_predictions(ANIMALS, positive="a")
    scores = pd.DataFrame({"label": [*"abc"], "score": [0.1, 0.9, 0.2]})
    with pytest.raises(ql.InputError, match="One tally counts the class 'a', and the other 'b'"):
        aligned(ql.read_predictions(scores, positive="b", score_of="b"), labels)
    with pytest.raises(ql.InputError, match="their classes differ"):
        ql.tally(flagged=["a"], classes=["a", "b"]) + ql.tally(flagged=["x"], classes=["x", "y"])


def test_a_matrix_carries_its_classes():
    rows = ql.read_predictions(ANIMALS, positive="b")
    back = as_tally(pickle.loads(pickle.dumps(rows.matrix())))
    assert (back.positive, back.all_classes) == ("b", rows.all_classes.labelled)
    assert back.counting("c") == ql.read_predictions(ANIMALS.dropna(), positive="c")


@pytest.mark.parametrize("output", ["verdict", "score"])
@pytest.mark.parametrize("sampling", ["random", "separate"])
def test_opposite_classes_give_the_share_of_the_labels_class(output, sampling, tmp_path):
    labels = ql.read_predictions(judged()[["label", output]], positive="fail")
    target = ql.read_predictions(judged(4000, seed=1)[[output]])
    ql.write_tally(target, tmp_path / "t.json")
    for each in (target, ql.read_predictions(tmp_path / "t.json")):
        result = ql.estimate(labels, each, sampling=sampling)
        assert result.low < 0.1 < result.high < 0.2
    result = ql.estimate(labels + target, sampling="random")
    assert result.low < 0.1 < result.high < 0.2
