"""The roles of a sampling design, classes, ratings and raters, as a file gives them to `tally`."""

import numpy as np
import pandas as pd
import pytest

import quantlab as ql
from quantlab.loading import load
from quantlab.readers import read_file
from quantlab.readers.tally_file import tally_file
from tests.readers.test_faults import FAULTS
from tests.readers.test_predictions import CSV, FLAG, LABEL, SCORE
from tests.readers.test_samples import answered
from tests.readers.test_streams import in_small_batches

RNG = np.random.default_rng(3)
SOME = np.arange(300) % 3 == 0
KINDS = np.array(["wood", "crop", "lake"])
CHANCES = RNG.dirichlet([1, 1, 1], 300)
ROWS = pd.DataFrame(
    {
        "label": np.where(SOME, LABEL, np.nan),
        "score": SCORE.round(1),
        "w": RNG.gamma(2, 50, 300).round(2) + 1,
        "place": [f"v{at % 4}" for at in range(300)],
        "region": RNG.choice(["n", "s"], 300),
        "pi": np.where(FLAG, 0.5, 0.25),
    }
)
CLASSES = pd.DataFrame(
    {"truth": np.where(SOME, RNG.choice(KINDS, 300), None), "pred": KINDS[CHANCES.argmax(1)]}
)
RATED = pd.DataFrame(
    {f"expert{at}": np.where(SOME, RNG.integers(1, 6, 300), np.nan) for at in (1, 2, 3)}
    | {"id": np.arange(300), "judge": np.where(np.arange(300) % 40, RNG.integers(0, 11, 300), np.nan)}
)
RATERS = ["expert1", "expert2", "expert3"]
BY_CLASS = {name: f"p_{name}" for name in KINDS}
CASES = {
    "weights": (ROWS, {"weight": "w"}, {"score": "score", "label": "label"}),
    "all four": (ROWS, {"weight": "w", "cluster": "place", "stratum": "region", "probability": "pi"}, {"score": "score", "label": "label"}),
    "groups as clusters": (ROWS, {"group": "place", "cluster": "place"}, {"score": "score", "label": "label"}),
    "classes": (CLASSES, {"classes": list(KINDS)}, {"flagged": "pred", "label": "truth"}),
    "class scores": (CLASSES.assign(**dict(zip(BY_CLASS.values(), CHANCES.T, strict=True))), {"classes": list(KINDS)}, {"score": BY_CLASS, "label": "truth"}),
    "weighted class scores": (CLASSES.assign(w=ROWS["w"], **dict(zip(BY_CLASS.values(), CHANCES.T, strict=True))), {"classes": list(KINDS), "weight": "w"}, {"score": BY_CLASS, "label": "truth"}),
    "ratings": (RATED[["id", "expert1", "judge"]], {"bounds": (1, 5), "label": "expert1"}, {"score": "judge"}),
    "mean rating": (RATED, {"bounds": (1, 5), "label": RATERS, "combine": "mean"}, {"score": "judge"}),
    "majority": ((RATED[RATERS] // 3).assign(score=SCORE), {"label": RATERS, "combine": "majority"}, {"score": "score"}),
}  # fmt: skip


@pytest.mark.parametrize("long", [False, True])
@pytest.mark.parametrize("name", CASES)
def test_a_file_gives_the_tally_of_its_frame(name, long, monkeypatch):
    rows, named, found = CASES[name]
    if long:
        in_small_batches(monkeypatch, rows=50, characters=4000)
    read, expected = ql.read_predictions(rows.to_csv(index=False), **named), ql.tally(rows, **named, **found)
    assert read == expected
    assert (read.classes, read.bounds) == (expected.classes, expected.bounds)
    assert expected.columns.items() <= read.columns.items()


@pytest.mark.parametrize("long", [False, True])
@pytest.mark.parametrize(
    ("role", "column", "value"),
    [("weight", "w", "-2"), ("weight", "w", ""), ("weight", "w", "inf"), ("weight", "w", "heavy"), ("probability", "pi", "1.5"), ("probability", "pi", "0"), ("cluster", "place", "")],
)  # fmt: skip
def test_a_bad_value_is_named_by_column_and_row(role, column, value, long, monkeypatch):
    if long:
        in_small_batches(monkeypatch, rows=50, characters=4000)
    rows = ROWS.astype({column: object}).assign(topic=np.arange(300) % 2)
    rows.loc[250, column] = value
    with pytest.raises(ql.InputError, match=f"'{column}'.* row 251"):
        read_file(rows.to_csv(index=False), **{role: column})


def test_weights_beside_n_and_k():
    found = answered(
        ql.read_predictions, FAULTS / "strata_with_weights.csv", [("weight", "0.1, 0.2", "weight")]
    )
    assert found.mass @ found.level / found.mass.sum() == pytest.approx(0.245)
    for answer, share in (("each row", (6 + 30) / (10 + 300)), ("the whole line", (0.6 + 0.3) / 4)):
        found = answered(
            lambda text, **more: ql.read_predictions(text, weight="w", **more),
            "K,N,w\n6,10,1\n10,100,3",
            [("weight_of", "each of its rows", answer)],
        )
        assert found.mass @ found.level / found.mass.sum() == pytest.approx(share)


def test_all_classes_and_a_whole_matrix():
    matrix = pd.crosstab(CLASSES["truth"], CLASSES["pred"]).to_csv()
    expected = ql.tally(CLASSES, flagged="pred", label="truth", classes=sorted(KINDS))
    assert ql.read_predictions(CLASSES, classes="all") == expected
    assert ql.read_predictions(matrix, classes="all") == expected.labelled
    target = load(matrix, target="pred,count\nWood,70\ncrop,30", classes="all").target
    assert (target.classes, target.level.tolist(), target.count.tolist()) == (
        expected.classes,
        [0, 2],
        [30, 70],
    )
    with pytest.raises(ql.InputError, match="'urban'; first in data row 2"):
        load(matrix, target="pred,count\nwood,70\nurban,30", classes="all")


def test_a_rating_outside_its_bounds():
    with pytest.raises(ql.InputError, match="'human' must hold ratings from 1 to 5, but row 2"):
        ql.read_predictions("human,judge\n4,3\n6,5", bounds=(1, 5))


def test_a_target_keeps_its_labels():
    assert load("tp=9 fp=1 fn=1 tn=9", target=CSV).target.labels == 300


def test_billions_of_entities_stay_two_lines():
    reading = read_file(FAULTS / "nk_count.csv", total="N", flagged="K", count="count")
    counts, matrix = reading.parts[""].target, ql.ConfusionMatrix(tp=45, fp=1, fn=5, tn=149)
    assert (counts.total.size, counts.pooled) == (2, ql.Counts(flagged=2e9, total=5e10))
    assert read_file(tally_file(reading)).parts[""].target == counts
    listed = ql.Counts(flagged=np.repeat([1, 0], [2000, 3000]), total=10)
    found, expected = (
        ql.rollup(matrix, each, sampling="separate", method="independent") for each in (counts, listed)
    )
    assert (found.universe, found.raw, found.value) == (5e9, 0.4, pytest.approx(expected.value))
