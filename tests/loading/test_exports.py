"""Made-up rows in the layouts of published files, and other files of each kind."""

import json
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import quantlab as ql
from quantlab.counts import UNSURE
from quantlab.loading import load
from tests.readers.test_predictions import CLEAN, FLAG, LABEL, SCORE, said, same_counts, table
from tests.readers.test_samples import answered
from tests.readers.test_streams import in_small_batches

FILES = Path(__file__).parent / "files"
NINE_IN_TEN = ql.ConfusionMatrix(tp=90, fp=10, fn=10, tn=90)
SOME = np.arange(300) % 3 == 0


def corrected(rows, **options):
    return ql.estimate(NINE_IN_TEN, rows, sampling="separate", **options).value


def test_a_failure_code_is_no_low_score():
    rows = answered(ql.read_predictions, FILES / "failure_code.jsonl", [("no_score", "value -1", "-1")])
    assert corrected(rows, threshold=7) == pytest.approx(0.75, abs=0.01)
    assert ql.read_predictions(FILES / "failure_code.jsonl", no_score="").with_output.total == 60


@pytest.mark.parametrize("long", [False, True])
@pytest.mark.parametrize("code", [-1, -999, 99])
def test_failure_codes_among_probabilities(code, long, monkeypatch):
    if long:
        in_small_batches(monkeypatch, rows=50, characters=1000)
    text = table(label=[*LABEL, 1, 1], score=[*SCORE, code, code])
    rows = answered(ql.read_predictions, text, [("no_score", "failed", str(code))])
    assert same_counts(rows.with_output) and rows.labels == 302


@pytest.mark.parametrize("name", ["Mapped class", "cover_class"])
def test_a_review_flag_has_a_rival(name):
    text = (FILES / "review_flag.csv").read_text().replace("Mapped class", name)
    rows = answered(ql.read_predictions, text, [("flagged", "2 columns", name)])
    found = ql.estimate(rows, ql.Counts(flagged=100_000, total=1_000_000), sampling="by-prediction")
    assert found.value == pytest.approx(0.125, abs=0.01)


def test_any_reader_knows_a_log():
    named = {"flagged": "success", "score": "", "label": "", "count": ""}
    for answers in ({}, named):
        assert corrected(ql.read_predictions(FILES / "log_errors.json", **answers)) == pytest.approx(0.75)
    rows = ql.read_predictions(FILES / "single_log.jsonl")
    assert (rows.labels, corrected(rows)) == (0, pytest.approx(0.6875))


def test_a_repeated_id_is_a_cluster():
    rows = answered(ql.read_predictions, FILES / "repeats.json", [("cluster", "repeat", "task_id")])
    assert ql.estimate(rows, sampling="random").low == pytest.approx(0.3648, abs=0.06)


def test_paragraphs_are_no_labels():
    rows = ql.read_predictions(FILES / "prose_label.csv", score="faithfulness")
    assert (rows.labels, corrected(rows, threshold=0.8)) == (0, pytest.approx(0.625))


def test_an_accent_in_two_encodings_is_one_name():
    assert len(ql.read_predictions(FILES / "nfd_groups.csv", group="shop").groups) == 3


def test_an_empty_column_of_systems_is_named(cli):
    status, _, err = cli("rank", FILES / "rank_empty_system.csv")
    assert (status, err.count("\n"), "'model' is empty" in err) == (2, 1, True)


def test_a_pipeline_with_one_output_has_no_labels():
    lines = "\n".join(json.dumps({"label": "LABEL_0", "score": score}) for score in SCORE)
    rows = ql.read_predictions(lines)
    assert (rows.labels, rows.counts()) == (0, CLEAN.counts())


@pytest.mark.parametrize(
    "output", [{".pred_class": said(FLAG, "yes", "no")}, {".pred_yes": SCORE, ".pred_no": 1 - SCORE}]
)
def test_a_row_number_is_no_count(output):
    numbers = np.random.default_rng(0).choice(1000, 300, replace=False)
    text = table(**output, **{".row": numbers}, truth=said(LABEL, "yes", "no"))
    assert ql.read_predictions(text).matrix() == CLEAN.matrix()


@pytest.mark.parametrize(
    "values",
    [
        ["refused", "complied"],
        ["refused", "complied", "partial"],
        ["full_refusal", "full_compliance", "partial_refusal"],
    ],
)
def test_a_refusal_is_a_class_without_labels_too(values):
    size = len(values)
    text = table(model=np.repeat(["a", "b"], 30), id=np.arange(60) % 30, judge_verdict=values * (60 // size))
    rows = answered(ql.read_systems, text, [("positive", "class", values[0])])
    assert rows.counts() == ql.Counts(flagged=60 // size, total=60)


# Rows with no output, and labels that are no class


def test_a_judge_that_is_silent_on_one_class_keeps_those_labels():
    rows = ql.read_predictions(
        table(label=said(LABEL, "harmful", "safe"), verdict=said(LABEL, "", said(FLAG, "harmful", "safe"))),
        positive="harmful",
    )
    assert (rows.total, rows.labels, rows.count[rows.label == 1].sum()) == (300, 300, LABEL.sum())


@pytest.mark.parametrize(
    ("answer", "flagged", "total"), [("leave out", 0, 300), ("positive", 1, 301), ("negative", 0, 301)]
)
def test_text_in_place_of_a_score(answer, flagged, total):
    text = table(label=[*LABEL, 1], score=[*SCORE, "timeout"])
    rows = answered(ql.read_predictions, text, [("unclear", "timeout", answer)])
    assert (rows.total, rows.counts()) == (301, ql.Counts(flagged=FLAG.sum() + flagged, total=total))


@pytest.mark.parametrize(
    ("mark", "answers", "unsure"),
    [
        ("Unsure", {}, 200),
        ("can't tell", {"unclear": "leave out"}, 200),
        ("partly", {"unclear": "leave out"}, 200),
        ("?", {"unclear": "unlabelled"}, 0),
        ("TODO", {}, 0),
        ("-1", {"unclear": "leave out"}, 0),
        ("", {}, 0),
    ],
)
def test_an_unsure_label_is_not_an_unlabelled_row(mark, answers, unsure):
    rows = ql.read_predictions(table(label=np.where(SOME, LABEL.astype(str), mark), score=SCORE), **answers)
    assert (rows.total, rows.labels, rows.count[rows.label == UNSURE].sum()) == (300, 100, unsure)


@pytest.mark.parametrize("answers", [{"bounds": (0, 2)}, {"classes": "all"}])
def test_unsure_ratings_and_classes(answers):
    rows = ql.read_predictions(table(human=[0, 1, 2, "unsure"] * 5, pred=[0, 1, 2, 2] * 5), **answers)
    assert (rows.labels, rows.count[rows.label == UNSURE].sum()) == (15, 5)


def test_two_raters_who_disagree_have_no_majority():
    rows = ql.read_predictions(
        table(a=LABEL, b=np.where(SOME, 1 - LABEL, LABEL), score=SCORE), label="a,b", combine="majority"
    )
    assert "Labelled: 200 rows, besides 100 with an unsure label, or raters who tie." in rows.notes


@pytest.mark.parametrize(("mark", "blank"), [(1, "no"), (0, "yes")])
def test_a_file_in_which_one_class_is_marked(mark, blank):
    text = table(label=said(mark == LABEL, str(mark), ""), score=SCORE)
    assert same_counts(answered(ql.read_predictions, text, [("blank", "empty label", blank)]))
    assert ql.read_predictions(text, blank="unlabelled").labels == (mark == LABEL).sum()


def test_labels_of_one_class_by_chance_raise_no_question():
    rng = np.random.default_rng(1)
    for rate in (0.002, 0.02, 0.3) * 10:
        rows = pd.DataFrame(
            {"pred": rng.random(2000) < rate, "label": np.where(np.arange(2000) < 50, 0, np.nan)}
        )
        assert ql.read_predictions(rows).labels == 50


def test_a_list_of_the_positives_alone_is_asked_about_too():
    rows, marks = table(id=range(300), score=SCORE), table(id=np.flatnonzero(LABEL), label=1)
    found = answered(
        lambda source, **said: load(source, labels=marks, **said), rows, [("blank", "Every label", "no")]
    )
    assert same_counts(found.validation)


# Columns of the design

RNG = np.random.default_rng(4)
IN_FIVES = np.arange(300) // 5


@pytest.mark.parametrize("long", [False, True])
@pytest.mark.parametrize(
    ("role", "name", "values"),
    [
        ("weight", "survey_weight", RNG.gamma(2, 50, 300).round(2)),
        ("weight", "WTMEC2YR", RNG.integers(1, 900, 300)),
        ("stratum", "stratum", said(FLAG, "high", "low")),
        ("cluster", "village", IN_FIVES % 4),
        ("cluster", "patientId", IN_FIVES),
        ("cluster", "ticket_id", IN_FIVES),
    ],
)
def test_a_column_that_would_move_the_answer_is_asked_about(role, name, values, long, monkeypatch):
    if long:
        in_small_batches(monkeypatch, rows=50, characters=1000)
    text = table(label=np.where(FLAG | SOME, LABEL, np.nan), score=SCORE, **{name: values})
    assert answered(ql.read_predictions, text, [(role, name, name)]).columns[role] == name
    assert role not in ql.read_predictions(text, **{role: False}).columns


@pytest.mark.parametrize(
    "columns",
    [
        {"weight": 2.5},
        {"weight_kg": RNG.normal(70, 9, 300)},
        {"prompt_id": np.arange(300)},
        {"prompt_id": np.arange(300) // 3},
        {"model_id": np.arange(300) % 20},
        {"region_id": np.arange(300) % 4},
        {"date": np.repeat(pd.date_range("2025-01-01", periods=30), 10)},
        {"stratum": np.arange(300) // 150},
    ],
)
def test_a_column_that_would_not_raises_no_question(columns):
    assert (
        ql.read_predictions(table(label=np.where(SOME, LABEL, np.nan), score=SCORE, **columns)).labels == 100
    )


def test_clusters_of_a_target_with_no_labels_are_asked_about():
    with pytest.raises(ql.AmbiguousInput, match="Pass target_cluster= as one of 'village'"):
        load(NINE_IN_TEN, target=table(village=IN_FIVES, pred=FLAG))


# Exports whose columns come from nested records

CONTAINERS = Path(__file__).parents[1] / "readers/files/containers"


def test_an_annotation_tools_constant_flag_is_not_the_label():
    steps = [
        ("label", "Abusive", "annotations.result.value.choices"),
        ("flagged", "Abusive", "predictions.result.value.choices"),
    ]
    rows = answered(partial(ql.read_predictions, positive="Abusive"), CONTAINERS / "label_studio.json", steps)
    assert ql.estimate(rows, sampling="random").value == pytest.approx(1 / 3, abs=0.015)


def test_a_case_with_several_metrics_is_one_row():
    steps = [("score", "3 columns", ""), ("flagged", "success", "success")]
    assert corrected(
        answered(ql.read_predictions, CONTAINERS / "pooled_metrics.json", steps)
    ) == pytest.approx(0.5)


def test_a_small_matrix_has_a_useful_lower_limit():
    table = ql.evaluate(ql.read_confusion_matrix(FILES / "metric_interval.txt"), sampling="random")
    assert table.set_index("metric")["low"]["specificity"] == pytest.approx(0.2836, abs=0.08)


def test_the_names_of_systems_are_no_verdicts():
    with pytest.raises(ql.AmbiguousInput, match="verdict"):
        load(NINE_IN_TEN, target=table(id=range(300), system=said(SOME, "a", "b")))
