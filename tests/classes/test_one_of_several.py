"""One class counted against the rest gets its row in the table of all classes, wherever pooling misleads."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import quantlab as ql

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")
MATRIX, MAPPED = (Path(__file__).parent / "files" / f"map_three_strata{end}.csv" for end in ("", "_target"))
LIMITS = ["value", "low", "high"]


def limits(result):
    return pytest.approx([getattr(result, name) for name in LIMITS], nan_ok=True)


def one_class(name):
    return ql.read_confusion_matrix(MATRIX, positive=name), ql.read_predictions(MAPPED, positive=name)


@pytest.mark.parametrize("sampling", ["by-prediction", "separate"])
def test_each_class_of_a_matrix_gets_its_row(sampling):
    sides = [ql.read_predictions(file, classes="all") for file in (MATRIX, MAPPED)]
    table = ql.estimate_classes(*sides, sampling=sampling).set_index("class")
    metrics = ql.evaluate(*sides, sampling=sampling).set_index("class")
    for name in table.index:
        assert table.loc[name, LIMITS].tolist() == limits(ql.estimate(*one_class(name), sampling=sampling))
        own = ql.evaluate(*one_class(name), sampling=sampling)
        assert own[LIMITS][:4].to_numpy() == pytest.approx(metrics.loc[name, LIMITS].to_numpy(), nan_ok=True)


def test_the_map_of_three_strata(cli):
    right = 0.01 * 0.3 + 0.3 * 0.92 + 0.69 * 0.03
    assert ql.estimate(*one_class("grass"), sampling="by-prediction").value == pytest.approx(right)
    accuracy = ql.evaluate(*one_class("grass"), sampling="by-prediction")["value"].iloc[-1]
    assert accuracy == pytest.approx(0.01 * 0.7 + 0.3 * 0.92 + 0.69 * 0.97)
    for which in (["--positive", "grass"], ["--positive", "every class", "--only", "grass"]):
        _, out, _ = cli("estimate", MATRIX, MAPPED, "--sampling", "by-prediction", "--json", *which)
        assert json.loads(out)["value"] == pytest.approx(right)


def test_two_counts_can_only_be_pooled_so_that_is_asked_or_stated():
    sides = one_class("grass")[0], ql.Counts(flagged=300, total=1000)
    with pytest.raises(ql.AmbiguousInput, match="whether they are predicted as 'grass'"):
        ql.estimate(*sides, sampling="by-prediction")
    assert (
        "The other classes are mixed in the target as" in ql.estimate(*sides, sampling="separate").assumption
    )


def rows(shares, size, rng):
    label = rng.choice(3, size, p=shares)
    chances = np.exp(2 * np.array([[1, 0.6, 0], [0.6, 1, 0], [0, 0, 1]])[label] + rng.normal(size=(size, 3)))
    table = pd.DataFrame(chances / chances.sum(1, keepdims=True), columns=["p_ash", "p_elm", "p_oak"])
    names = np.array(["ash", "elm", "oak"])
    return table.assign(label=names[label], pred=names[chances.argmax(1)], group=rng.choice(["x", "y"], size))


@pytest.mark.parametrize("dropped", [["pred"], ["p_ash", "p_elm", "p_oak"]])
def test_rows_groups_and_differences_agree_with_the_table(dropped):
    rng = np.random.default_rng(0)
    labelled = rows([0.3, 0.3, 0.4], 900, rng).drop(columns=[*dropped, "group"])
    target = rows([0.2, 0.7, 0.1], 9000, rng).drop(columns=[*dropped, "label"])
    halves = [part.drop(columns="group") for _, part in target.groupby("group")]
    whole = [ql.read_predictions(each, classes="all") for each in (labelled, target)]
    ash = [ql.read_predictions(each, positive="ash") for each in (labelled, target, *halves)]
    table = ql.estimate_classes(*whole, sampling="separate")
    assert table.loc[0, LIMITS].tolist() == limits(ql.estimate(*ash[:2], sampling="separate"))
    groups = ql.estimate_classes(*whole, sampling="separate", by="group").query("`class` == 'ash'")
    own = ql.estimate_groups(*ash[:2], sampling="separate")
    assert own[LIMITS].to_numpy() == pytest.approx(groups[LIMITS].to_numpy())
    gap = ql.difference(*ash[:2], groups=("x", "y"), sampling="separate")
    assert gap.value == pytest.approx(own["value"][0] - own["value"][1])
    assert gap.low < 0 < gap.high
    apart = ql.difference(ash[0], *ash[2:], sampling="separate", drift=gap.drift)
    assert [gap.value, gap.low, gap.high] == limits(apart)


KEPT = Path(__file__).parent / "files"
BY_CLASS = {"sampling": "by-prediction"}
RIGHT = 0.1 * 0.9 + 0.1 * 0.4 + 0.8 * 0.01


def drawn_by_class(flags=("cat", "dog", "eel")):
    """A hundred labels from each predicted class, which hold a tenth, a tenth and eight tenths of the rows."""
    lines = []
    for flag, other, cats, size in zip(
        flags, ("dog", "dog", "eel"), (90, 40, 1), (1000, 1000, 8000), strict=True
    ):
        lines += [("cat", flag)] * cats + [(other, flag)] * (100 - cats) + [(None, flag)] * (size - 100)
    return pd.DataFrame(lines, columns=["label", "pred"])


def cats(table, **answers):
    return ql.read_predictions(table, positive="cat", **answers)


def test_a_saved_tally_keeps_the_other_classes(tmp_path):
    ql.write_tally(cats(drawn_by_class()), tmp_path / "cats.json")
    for file in (tmp_path / "cats.json", KEPT / "version_3.tally.json"):
        result = ql.estimate(ql.read_predictions(file), **BY_CLASS)
        assert (result.value, result.warnings) == (pytest.approx(RIGHT), ())


@pytest.mark.parametrize("version", [1, 2])
def test_an_earlier_tally_file_of_one_class_asks_how_its_rows_were_drawn(version):
    counted = ql.read_predictions(KEPT / f"version_{version}.tally.json")
    assert counted == cats(drawn_by_class())
    with pytest.raises(ql.AmbiguousInput, match="whether they are predicted as 'cat'"):
        ql.estimate(counted, **BY_CLASS)


def test_parts_with_different_classes_add_up():
    table = drawn_by_class()
    extra = pd.DataFrame({"label": ["cat", "eel", "fox"], "pred": ["cat", "eel", "fox"]})
    added, whole = cats(table) + cats(extra), cats(pd.concat([table, extra], ignore_index=True))
    assert [getattr(ql.estimate(added, **BY_CLASS), name) for name in LIMITS] == limits(
        ql.estimate(whole, **BY_CLASS)
    )
    assert cats(table) + ql.read_predictions(table, positive="dog") == cats(table) + cats(table)


def test_whatever_must_pool_asks():
    table = drawn_by_class()
    counted, entities = cats(table), cats(table.assign(entity=table.index // 2))
    for call in (
        lambda: ql.estimate(cats(drawn_by_class("CDE"), flagged_as="C"), **BY_CLASS),
        lambda: ql.estimate(counted + ql.tally(flagged=[1], label=[1]), **BY_CLASS),
        lambda: ql.choose_threshold(counted, prevalence=0.1, n=100, target=counted, **BY_CLASS),
        lambda: ql.rollup(entities, labelled="rows", method="independent", **BY_CLASS),
    ):
        with pytest.raises(ql.AmbiguousInput, match="whether they are predicted as"):
            call()


def test_agreement_keeps_the_classes_apart():
    assert ql.agreement(cats(drawn_by_class()), **BY_CLASS)["tpr"][0] == pytest.approx(0.1 * 0.9 / RIGHT)
