"""A kept file of every stored version opens whole: it gives what the simulated rows behind it give.

The files in stored/ are never written again. These commits wrote them:

| files | commit |
| --- | --- |
| `*.v1.tally.json`, `*.v1.sheet.csv` | a0fafa9 |
| `survey.v2.tally.json` | 6145110 |
| `survey.v3.tally.json`, `*.v2.sheet.csv` | d1694d3 |

Files of the current versions are kept beside the tests of their writers.
"""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import quantlab as ql

STORED = Path(__file__).parent / "stored"
SCORED = pd.read_csv(STORED / "scored.rows.csv")
SURVEY = pd.read_csv(STORED / "survey.rows.csv")
CLASSES = ["crop", "forest", "water"]
SCORES = {"score": "score", "label": "label"}
SURVEY_PARTS = {
    "weighted": (SCORES | {"group": "region", "weight": "weight", "cluster": "village"}, "random"),
    "strata": (SCORES | {"stratum": "stratum"}, "by-stratum"),
    "chances": (SCORES | {"probability": "chance"}, "by-probability"),
    "classes": ({"flagged": "mapped", "label": "cover", "classes": CLASSES}, "random"),
    "ratings": ({"score": "judge", "label": "rating", "group": "region", "bounds": (1, 5)}, "random"),
}


def assert_holds(opened, rows, labelled, threshold=0.5):
    """The tally has these rows, and the labels of those in the mask `labelled`, as pandas counts them."""
    flagged, positive = rows["score"] > threshold, rows["label"] == 1
    matrix, counts = opened.matrix(threshold), opened.counts(threshold)
    cells = [flagged & positive, flagged & ~positive, ~flagged & positive, ~flagged & ~positive]
    assert [matrix.tp, matrix.fp, matrix.fn, matrix.tn] == [(cell & labelled).sum() for cell in cells]
    assert (counts.flagged, counts.total) == (flagged.sum(), len(rows))


def assert_same(analysis, opened, counted, **design):
    got, expected = analysis(opened, **design), analysis(counted, **design)
    assert np.isfinite(expected.value).all()
    for name in ("raw", "value", "low", "high"):
        np.testing.assert_allclose(getattr(got, name), getattr(expected, name), rtol=1e-6)


def test_a_tally_of_version_1_keeps_its_groups_and_labels():
    opened, labelled = ql.read_predictions(STORED / "partly.v1.tally.json"), SCORED["id"] < 400
    assert_holds(opened, SCORED, labelled)
    rows = SCORED.assign(flagged=SCORED["score"] > 0.5, label=SCORED["label"].where(labelled))
    counted = ql.tally(rows, flagged="flagged", label="label", group="group")
    assert list(opened.groups) == sorted(set(rows["group"]))
    assert_same(ql.estimate_groups, opened, counted, sampling="random")


@pytest.mark.parametrize(("topic", "parity"), [("tax", 1), ("trade", 0)])
@pytest.mark.parametrize("threshold", [0.2, 0.5, 0.83])
def test_a_tally_of_version_1_keeps_its_topics_and_scores(topic, parity, threshold):
    opened = ql.read_predictions(STORED / "topics.v1.tally.json", only=topic)
    assert_holds(opened, SCORED[SCORED["id"] % 2 == parity], True, threshold)


@pytest.mark.filterwarnings("ignore:Column .* looks like a")
@pytest.mark.parametrize("version", [2, 3])
@pytest.mark.parametrize("part", SURVEY_PARTS)
def test_later_tallies_keep_every_role(version, part):
    roles, sampling = SURVEY_PARTS[part]
    opened = ql.read_predictions(STORED / f"survey.v{version}.tally.json", only=part)
    counted = ql.tally(SURVEY, **{"weight": False, "cluster": False, "stratum": False} | roles)
    assert opened.total == len(SURVEY)
    assert_same(ql.estimate_classes if part == "classes" else ql.estimate, opened, counted, sampling=sampling)
    if "group" in roles:
        assert list(opened.groups) == sorted(set(SURVEY["region"]))
        assert_same(ql.estimate_groups, opened, counted, sampling=sampling)


def test_a_tally_of_version_3_keeps_the_classes_that_it_does_not_count():
    opened = ql.read_predictions(STORED / "survey.v3.tally.json", only="forest")
    rows = pd.DataFrame({"score": SURVEY["mapped"] == "forest", "label": SURVEY["cover"] == "forest"})
    assert_holds(opened, rows, SURVEY["cover"].notna())
    counted = ql.read_predictions(
        SURVEY[["mapped", "cover"]], flagged="mapped", label="cover", positive="forest"
    )
    assert_same(ql.estimate, opened, counted, sampling="by-prediction")


@pytest.mark.parametrize(
    ("names", "sampling"),
    [
        (["random.v1"], "random"),
        (["banded.v1"], "by-prediction"),
        (["first_round.v2"], "random"),
        (["first_round.v2", "second_round.v2"], "by-prediction"),
    ],
)
def test_a_sheet_keeps_its_labels_and_its_design(names, sampling, tmp_path):
    sheets = [STORED / f"{name}.sheet.csv" for name in names]
    SCORED.drop(columns="label").to_csv(tmp_path / "rows.csv", index=False)
    opened = ql.read_sheet(sheets, tmp_path / "rows.csv")
    labelled = SCORED["id"].isin(pd.concat(map(pd.read_csv, sheets))["id"])
    assert opened.design["sampling"] == sampling
    assert_holds(opened.rows, SCORED, labelled)
    counted = ql.tally(SCORED.assign(label=SCORED["label"].where(labelled)), group="group", **SCORES)
    assert_same(ql.estimate, opened.rows, counted, **opened.design)
    if names[0].endswith("v2"):
        alone = ql.read_sheet(sheets)
        assert_holds(alone.rows, SCORED, labelled)
        assert alone.estimate().value == pytest.approx(opened.estimate().value, abs=0.002)
