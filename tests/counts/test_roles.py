"""Weights, clusters, strata, chances, classes, ratings and raters, against sums made straight from the rows."""

from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

import quantlab as ql
from quantlab.counts import UNSURE
from quantlab.readers.tally_file import read_tally_file

SURVEY = {"label": "y", "weight": "w", "cluster": "c", "stratum": "h", "probability": "p", "count": "n"}
ROLES = {
    "survey": {"score": "s", "group": "g", **SURVEY},
    "classes": {"flagged": "mapped", "label": "truth", "classes": ["wood", "crop", "lake"], "weight": "w"},
    "chances": {"score": {"wood": "s", "crop": "p", "lake": "u"}, "label": "truth", "count": "n"},
    "ratings": {"score": "judge", "label": "stars", "bounds": (1, 5), "cluster": "c"},
    "majority": {"flagged": "y0", "label": ["y", "y2", "y3"], "combine": "majority", "weight": "w"},
    "mean": {"flagged": "y0", "label": ["y", "y2", "y3"], "combine": "mean", "count": "n"},
}


def rows(size=300, seed=0):
    rng = np.random.default_rng(seed)

    def partly(values, share=0.3):
        return pd.Series(values).where(rng.random(size) < share)

    kinds = ["wood", "crop", "lake"]
    return pd.DataFrame(
        {
            **{name: partly(rng.integers(2, size=size)) for name in ("y", "y2", "y3")},
            "y0": rng.integers(2, size=size),
            "s": partly(rng.random(size).round(1), 0.95),
            "u": rng.random(size).round(1),
            "w": rng.lognormal(size=size).round(2),
            "p": rng.choice([0.1, 0.5, 1], size),
            "n": rng.integers(1, 4, size),
            "c": rng.choice(list("abcd"), size),
            "h": rng.integers(2, size=size),
            "g": rng.choice(["x", "y"], size),
            "mapped": partly(rng.choice(kinds, size), 0.95),
            "truth": partly(rng.choice(kinds, size)),
            "judge": partly(rng.integers(11, size=size), 0.9),
            "stars": partly(rng.integers(2, 11, size) / 2),
        }
    )


def test_sums_are_those_of_the_rows():
    frame = rows().dropna(subset="s")
    counted = ql.tally(frame, **ROLES["survey"])
    mass = frame.n * frame.w
    assert np.bincount(counted.cluster, counted.weight) == pytest.approx(mass.groupby(frame.c).sum())
    assert np.bincount(counted.stratum, counted.weight_square) == pytest.approx(
        (mass * frame.w).groupby(frame.h).sum()
    )
    assert counted.exposure.sum() == pytest.approx((mass * frame.w / frame.p).sum())
    kept = counted.labelled
    assert (kept.count * kept.row_weight / kept.probability) @ kept.label == pytest.approx(
        (mass * frame.y / frame.p).sum()
    )


@pytest.mark.parametrize("name", ["survey", "chances"])
def test_engine_and_row_order_change_nothing(engine, name):
    shuffled = pa.Table.from_pandas(rows().sample(frac=1, random_state=1), preserve_index=False)
    assert ql.tally(engine(shuffled), **ROLES[name]) == ql.tally(rows(), **ROLES[name])


@pytest.mark.parametrize("engine", ["polars", "duckdb"], indirect=True)
@pytest.mark.parametrize("name", ROLES)
def test_engines_agree_on_every_role(engine, name):
    ours, theirs = (ql.tally(f, **ROLES[name]) for f in (rows(), engine(pa.Table.from_pandas(rows()))))
    assert ours == theirs and ours.left_out == theirs.left_out


@pytest.mark.parametrize("name", ROLES)
def test_parts_add_up_and_the_file_keeps_everything(name, tmp_path):
    whole = ql.tally(rows(), **ROLES[name])
    assert ql.tally(rows()[:100], **ROLES[name]) + ql.tally(rows()[100:], **ROLES[name]) == whole
    ql.write_tally(whole, tmp_path / "t.json")
    back = read_tally_file((tmp_path / "t.json").read_bytes()).parts[""].target
    assert back == whole and back.columns == whole.columns


def test_the_kept_file_of_version_2_opens():
    parts = read_tally_file((Path(__file__).parent / "version_2.tally.json").read_bytes()).parts
    frame = pd.read_csv(Path(__file__).parent / "version_2.rows.csv")
    # That version left out the rows with no output, and counted a tie of raters half for each side.
    for name, output in (
        ("survey", "s"),
        ("classes", "mapped"),
        ("chances", "s"),
        ("ratings", "c"),
        ("mean", "y0"),
    ):
        expected = ql.tally(frame.dropna(subset=output), **ROLES[name])
        assert parts[name].target == expected.with_cells(rater_totals=None)
    assert sum(parts["classes"].target.left_out.values()) == frame["mapped"].isna().sum() > 0
    votes = frame[["y", "y2", "y3"]].mean(axis=1).dropna()
    assert parts["majority"].target.matrix().positives == (votes > 0.5).sum() + (votes == 0.5).sum() / 2


def test_arrays_stand_in_for_a_frame():
    frame = rows()
    arrays = {role: frame[name].to_numpy() for role, name in ROLES["survey"].items()}
    assert ql.tally(**arrays) == ql.tally(frame, **ROLES["survey"])
    with pytest.raises(ql.InputError, match="same length, but have flagged 2, label 1"):
        ql.tally(flagged=[1, 0], label=[1])


def test_raters_give_one_label_and_a_tie_is_unsure():
    said = [[1, 1, None, 0, "unsure"], [1, 0, None, "unsure", None], [0, None, None, None, None]]
    majority = ql.tally(flagged=[1, 1, 0, 0, 0], label=said, combine="majority")
    assert majority.total == 5 and majority.matrix() == ql.ConfusionMatrix(tp=1, fp=0, fn=0, tn=1)
    assert majority.level[majority.label == UNSURE].tolist() == [0, 1]
    assert [majority.sums[f"rater_{name}"].sum() for name in ("pairs", "gaps", "totals")] == [4, 3, 2.5]
    mean = ql.tally(flagged=[1, 1, 0, 0, 0], label=said, combine="mean")
    assert mean.bounds == (0, 1) and sorted(mean.labelled.rating) == pytest.approx([0, 1 / 2, 2 / 3])


def test_a_rated_row_with_no_output_is_kept():
    counted = ql.tally(score=[7, None, 3], label=[4, 2, None], bounds=(1, 5))
    assert (counted.total, counted.labels, counted.left_out) == (3, 2, {})


@pytest.mark.parametrize("engine", ["pandas", "polars", "duckdb"], indirect=True)
@pytest.mark.parametrize(
    ("role", "bad"),
    [
        *(("weight", bad) for bad in (-1.0, None, np.nan, np.inf)),
        *(("probability", bad) for bad in (0.0, 1.5, None)),
        ("cluster", None),
        ("stratum", None),
    ],
)
def test_a_bad_value_is_named(engine, role, bad):
    table = pa.table({"f": [1, 1, 1], "y": [1, 1, 1], "x": [0.5, bad, 0.5]})
    frame = engine(table)
    row = "row 2" if isinstance(frame, pd.DataFrame) else "a row"
    with pytest.raises(ql.InputError, match=f"Column 'x' must hold .* but {row} has"):
        ql.tally(frame, flagged="f", label="y", **{role: "x"})


def test_a_rating_or_class_out_of_range_is_named():
    with pytest.raises(ql.InputError, match="ratings from 1 to 5, but row 2 has '7"):
        ql.tally(score=[1, 2], label=[3, 7], bounds=(1, 5))
    with pytest.raises(ql.InputError, match="row 1 has 'sea'"):
        ql.tally(flagged=["sea", "wood"], classes=["wood", "crop"])


def test_the_question_about_the_design_takes_each_of_its_answers():
    frame = pd.DataFrame({"f": [1, 0], "Survey weight": [1, 2]})
    assert ql.tally(frame, flagged="f", weight="Survey weight").weight.tolist() == [2, 1]
    assert ql.tally(frame, flagged="f", weight=False) == ql.tally(frame, flagged="f", weight="")


def test_ids_that_repeat_only_across_topics_raise_no_question():
    frame = pd.DataFrame({"topic": [*"ab"] * 30, "doc_id": np.arange(60) // 2, "f": 1, "y": 1})
    assert list(ql.tally_topics(frame, topic="topic", flagged="f", label="y")) == ["a", "b"]
    with pytest.raises(ql.AmbiguousInput, match="doc_id"):
        ql.tally(frame, flagged="f", label="y")


def test_a_frame_sorted_by_its_weight_is_asked_about():
    frame = pd.DataFrame({"f": 1, "weight": np.repeat([1, 5], 30_000)})
    with pytest.raises(ql.AmbiguousInput, match="looks like a weight"):
        ql.tally(frame, flagged="f")
