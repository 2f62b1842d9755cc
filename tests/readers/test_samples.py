"""Files as real tools save them, each with its right reading or its question."""

import json
from pathlib import Path

import pytest

import quantlab as ql

FILES = Path(__file__).parent / "files"
MATRICES, PREDICTIONS = (
    json.loads((FILES / kind / "expected.json").read_bytes()) for kind in ("matrices", "predictions")
)
USUAL = ql.ConfusionMatrix(tp=135, fp=15, fn=30, tn=70)


def matrix(cells):
    return ql.ConfusionMatrix(**{name: cells[name] for name in ("tp", "fp", "fn", "tn")})


def answered(read, path, questions):
    """Each question comes in turn, and names its cause."""
    answers = {}
    for argument, cause, answer in questions:
        with pytest.raises(ql.AmbiguousInput, match=cause) as asked:
            read(path, **answers)
        assert asked.value.argument == argument
        assert answer in asked.value.choices or not asked.value.choices
        answers[argument] = answer
    return read(path, **answers)


@pytest.mark.parametrize("name", [name for name, expected in MATRICES.items() if "ask" not in expected])
def test_matrices(name):
    expected = MATRICES[name].get("matrices", {"": MATRICES[name]})
    found = ql.read_confusion_matrices(FILES / "matrices" / name)
    assert {str(key): each for key, each in found.items()} == {
        key: matrix(each) for key, each in expected.items()
    }


MATRIX_QUESTIONS = {
    "sklearn_print.txt": (
        [("truth", "no labels", "rows"), ("positive", "Which class is positive", "1")],
        USUAL,
    ),
    "dataframe_default_index.csv": ([("truth", "not named", "rows")], USUAL),
    "r_table_write.csv": ([("truth", "not named", "columns")], USUAL),
    "caret_default_positive_0.txt": ([("positive", "caret's default", "1")], USUAL),
    "multiclass.csv": ([("positive", "3 classes", "climate")], USUAL),
    "classification_report_large.txt": (
        [("true_positives", "no counts", 5400), ("false_positives", "do not fix them", 600)],
        ql.ConfusionMatrix(tp=5400, fp=600, fn=1200, tn=2800),
    ),
    "normalised_rates.csv": (
        [("positives", "rates, not counts", 1000), ("negatives", "truly negative", 500)],
        ql.ConfusionMatrix(tp=818, fp=88, fn=182, tn=412),
    ),
    "sklearn_one_class.txt": (
        [("single_class", "only one cell", "negative")],
        ql.ConfusionMatrix(tp=0, fp=0, fn=0, tn=70),
    ),
}


@pytest.mark.parametrize("name", [name for name, expected in MATRICES.items() if "ask" in expected])
def test_matrices_that_ask(name):
    questions, expected = MATRIX_QUESTIONS[name]
    found = answered(ql.read_confusion_matrix, FILES / "matrices" / name, questions)
    assert vars(found) == pytest.approx(vars(expected))


@pytest.mark.parametrize("name", [name for name, expected in PREDICTIONS.items() if "ask" not in expected])
def test_predictions(name):
    expected, found = PREDICTIONS[name], ql.read_predictions(FILES / "predictions" / name)
    assert (found.total, found.labels, found.matrix()) == (
        expected["rows"],
        expected["labelled"],
        matrix(expected),
    )
    assert found.counts().flagged == expected.get("flagged", expected["tp"] + expected["fp"])
    assert "Read 40 rows" in found.notes[0]


@pytest.mark.parametrize(("group", "key"), [("month", "by_month"), ("company", "by_company")])
def test_groups_keep_their_names(group, key):
    found = ql.read_predictions(FILES / "predictions/dates_companies.csv", group=group)
    cells = vars(found.matrix(by="group")) | {"rows": found.counts(by="group").total}
    by_group = {name: {cell: cells[cell][at] for cell in cells} for at, name in enumerate(found.groups)}
    assert by_group == PREDICTIONS["dates_companies.csv"][key]


def test_errors_are_asked_about_and_reported():
    path = FILES / "predictions/judge_errors.csv"
    found = answered(ql.read_predictions, path, [("unclear", "3 values.*NOT_PARSABLE.*ERROR", "leave out")])
    assert (found.total, found.with_output.total, found.left_out) == (40, 37, {})
    as_negative = ql.read_predictions(path, unclear="negative")
    assert (as_negative.total, as_negative.counts().flagged) == (40, found.counts().flagged)


def test_unnamed_classes_take_the_score_of_the_right_class():
    path = FILES / "predictions/unnamed_classes.csv"
    politics = answered(
        ql.read_predictions, path, [("positive", "Which class is positive.*score", "politics")]
    )
    assert politics.matrix() == ql.ConfusionMatrix(tp=14, fp=4, fn=6, tn=16)
    sports = ql.read_predictions(path, positive="Sports", score_of="politics")
    assert sports.matrix() == ql.ConfusionMatrix(tp=16, fp=6, fn=4, tn=14)


def test_two_models_are_not_mixed_up():
    found = answered(
        ql.read_predictions, FILES / "predictions/two_models.csv", [("score", "2 columns", "score_a")]
    )
    assert found.matrix() == ql.ConfusionMatrix(tp=14, fp=4, fn=6, tn=16)
