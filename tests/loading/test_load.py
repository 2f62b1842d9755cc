"""Any mix of files becomes two sides or a question, and each file is in use or set aside with the reason."""

import io
import json

import numpy as np
import pandas as pd
import pytest

import quantlab as ql
from quantlab.loading import File, kind_of, load, try_load
from tests.readers.test_faults import workbook
from tests.readers.test_predictions import CLEAN, CSV, FLAG, LABEL, SCORE, said, same_counts, table
from tests.readers.test_samples import answered
from tests.systems.labels import PAIR, is_right, sheet_of_labels

MATRIX, OTHER = "tp=90 fp=10 fn=10 tn=90", "tp=40 fp=5 fn=10 tn=45"
SOME = np.arange(300) % 3 == 0
ROWS = table(ticket=np.arange(300) + 1000, score=SCORE)
MARKS = table(Ticket=np.flatnonzero(SOME)[::-1] + 1000, human=LABEL[SOME][::-1])
PARTLY = ql.tally(score=SCORE, label=np.where(SOME, LABEL, np.nan))
TOPICS = table(topic=said(SOME, "tone", "facts"), pred=FLAG)


@pytest.mark.parametrize("name", ["pcr", "lab_test"])
def test_labelled_rows_with_an_unknown_label_column_ask_for_it(name):
    survey = table(test=FLAG.astype(int), **{name: LABEL})
    asking = try_load([File(survey, "validation", "wave 2"), File(ROWS, "target")])
    assert (asking.problem.argument, asking.problem.choices) == ("label", (name, ""))
    card = asking.files[0]
    assert (card.problem, card.roles, card.candidates["label"]) == (
        asking.problem,
        {"test": "flagged"},
        (name,),
    )
    assert list(card.head) == ["test", name] and asking.files[1].problem is None
    found = load([File(survey, "validation", answers={"label": name}), File(ROWS, "target")])
    assert (found.validation.matrix(), found.target.labels) == (CLEAN.matrix(), 0)


def test_blank_labels_do_not_displace_the_target():
    found = load(table(label=[*LABEL[3:], None, None, None], score=SCORE), target=table(score=SCORE[:50]))
    assert (found.validation.labels, found.target.total) == (297, 50)


@pytest.mark.parametrize(
    "files",
    [
        {"files": ROWS, "labels": MARKS},
        {"target": ROWS, "labels": MARKS},
        {"files": ROWS.replace("ticket", "id"), "labels": MARKS.replace("Ticket", "item_id")},
        {"files": MARKS.replace("Ticket", "id"), "target": ROWS.replace("ticket", "id")},
        {
            "files": ROWS,
            "labels": [
                part.to_csv(index=False) for _, part in pd.read_csv(io.StringIO(MARKS)).groupby("human")
            ],
        },
    ],
)
def test_labels_join_any_table_by_id(files):
    found = load(**files)
    assert found.validation == found.target == PARTLY
    assert all(each.in_use for each in found.files)


def test_labels_need_rows_with_ids():
    with pytest.raises(ql.InputError, match="no rows to join"):
        load(MATRIX, labels=MARKS)
    with pytest.raises(ql.InputError, match="need an id"):
        load(table(score=SCORE), labels=MARKS)


def test_three_raters_are_averaged():
    ratings = np.random.default_rng(0).integers(1, 6, (3, 40))
    text = table(**{f"expert{at}": each for at, each in enumerate(ratings, 1)}, judge_score=ratings[0])
    questions = [
        ("label", "each rater", "expert1,expert2,expert3"),
        ("bounds", "ratings", "1 5"),
        ("combine", "majority", "mean"),
    ]
    found = answered(load, text, questions)
    assert ql.estimate(found.validation, sampling="random").value == pytest.approx(ratings.mean())
    assert list(found.files[0].roles.values()).count("label") == 3


def test_matrices_as_files_or_tabs_are_topics():
    book = workbook(
        [["Notes"]],
        tone=[["tp", "fp", "fn", "tn"], [90, 10, 10, 90]],
        facts=[["tp", "fp", "fn", "tn"], [40, 5, 10, 45]],
    )
    for found in (
        load({"tone": MATRIX, "facts": OTHER}, target=TOPICS),
        load([File(MATRIX, name="tone.txt"), File(OTHER, name="facts.txt"), TOPICS]),
        answered(
            lambda source, **said: load(source, target=TOPICS, **said), book, [("sheet", "topic", "all")]
        ),
    ):
        assert {topic: (part.validation.tp, part.target.total) for topic, part in found.parts.items()} == {
            "tone": (90, 100),
            "facts": (40, 200),
        }


def test_one_count_is_of_one_class():
    kinds = np.array(["cat", "dog", "fox"])
    labelled, count = (
        table(truth=kinds[np.arange(90) % 3], pred=kinds[np.arange(90) % 3]),
        ql.Counts(flagged=400, total=1000),
    )
    read = lambda source, **said: load(source, target=count, positive="every class", **said)  # noqa: E731
    assert list(answered(read, labelled, [("only", "several classes", "dog")]).parts) == ["dog"]


def test_the_target_counts_the_labels_class():
    labelled = File(
        table(truth=said(LABEL, "pass", "fail"), pred=said(FLAG, "pass", "fail")),
        answers={"positive": "fail"},
    )
    found = load(labelled, target=table(pred=["pass"] * 9 + ["fail"]), against=table(pred=["fail"] * 4))
    assert (
        found.target.positive,
        found.target.counts().flagged,
        found.against[""].target.counts().flagged,
    ) == ("fail", 1, 4)


def test_tables_and_tally_files_add_up(tmp_path):
    halves = [table(label=LABEL[part], score=SCORE[part]) for part in (SOME, ~SOME)]
    for at, half in enumerate(halves):
        ql.write_tally(ql.read_predictions(half), tmp_path / f"{at}.json")
    assert same_counts(load(halves).validation) and same_counts(load(sorted(tmp_path.iterdir())).validation)
    with pytest.raises(ql.InputError, match="columns differ"):
        load([halves[0], ROWS])


def test_two_peoples_files_of_the_same_rows_are_not_new_evidence():
    with pytest.raises(ql.AmbiguousInput, match="'id'"):
        load([table(id=range(300), label=labels, score=SCORE) for labels in (LABEL, LABEL | SOME)])


def test_sheets_of_one_name_are_all_kept():
    sheet = ql.draw_sheet(ROWS, 90, rng=0)
    labels = LABEL[sheet["ticket"].astype(int) - 1000]
    shared = [sheet.assign(label=np.where(np.arange(90) % 2 == at, labels, np.nan)) for at in (0, 1)]
    found = load([ROWS, *(File(each.to_csv(index=False), name="sheet.csv") for each in shared)])
    assert (found.validation.labels, found.validation.total, found.design["sampling"]) == (90, 300, "random")


def test_every_file_is_in_use_or_set_aside_or_the_problem_is_on_one():
    pool = [
        MATRIX,
        OTHER,
        CSV,
        ROWS,
        MARKS,
        TOPICS,
        PAIR[1],
        ql.Counts(flagged=3, total=10),
        b"\x00\x01",
        "a,b\n",
    ]
    rng = np.random.default_rng(0)
    for _ in range(60):
        purposes = rng.choice(
            np.array([None, "validation", "target", "target", "labels"]), rng.integers(1, 4)
        )
        files = [File(pool[rng.integers(len(pool))], purpose) for purpose in purposes]
        found = try_load(files)
        assert [each.file.source for each in found.files] == [each.source for each in files]
        if found.problem is None:
            assert all(each.in_use != bool(each.set_aside) for each in found.files)
            assert all(
                each.set_aside or each.answers or each.roles or each.kind == "counts" for each in found.files
            )
        else:
            assert found.problem in [each.problem for each in found.files]


def test_the_kinds():
    kinds = [kind_of(File(source)) for source in (MATRIX, CSV, PAIR[0], ql.draw_sheet(ROWS, 20), b"\x00")]
    assert kinds == ["matrix", "table", "log", "sheet", ""]
    assert try_load([]).parts == {}


# The commands


@pytest.fixture
def labels(tmp_path):
    sheet_of_labels().to_csv(tmp_path / "labels.csv", index=False)
    return ("--labels", tmp_path / "labels.csv")


def test_every_command_takes_logs_and_labels(cli, labels, tmp_path):
    rows, flags = ql.read_systems(PAIR, sheet_of_labels()), (*labels, "--sampling", "random", "--json")
    assert json.loads(cli("estimate", *PAIR, *flags)[1])["low"] == ql.estimate(rows, sampling="random").low
    groups = json.loads(cli("groups", *PAIR, *flags)[1])
    assert [row["value"] for row in groups] == ql.estimate_groups(rows, sampling="random")["value"].tolist()
    assert cli("accuracy", *PAIR, *flags)[0] == 0
    assert cli("tally", *PAIR, *labels, "-o", tmp_path / "counts.json")[0] == 0
    assert ql.read_predictions(tmp_path / "counts.json") == rows


def test_a_labelled_log_corrects_another(cli, labels):
    found = json.loads(cli("estimate", *PAIR, *labels, "--sampling", "separate", "--json")[1])
    assert found["raw"] == ql.read_predictions(PAIR[1]).counts().flagged / 60


def test_a_sheet_from_a_log_comes_back_to_estimate(cli, tmp_path):
    path = tmp_path / "sheet.csv"
    assert cli("plan", PAIR[1], "--budget", 30, "--tpr", 0.9, "--fpr", 0.1, "-o", path)[0] == 0
    sheet = pd.read_csv(path)
    sheet.assign(label=is_right(sheet)).to_csv(path, index=False)
    assert "Corrected share" in cli("estimate", PAIR[1], "--labels", path)[1]


@pytest.mark.parametrize(
    "flags",
    [("--group", "outlet", "year"), ("--group", "outlet,year"), ("--group", "outlet", "--group", "year")],
)
def test_several_group_columns(cli, tmp_path, flags):
    path = tmp_path / "rows.csv"
    path.write_text(
        table(outlet=said(SOME, "a", "b"), year=2020 + np.arange(300) % 2, label=LABEL, score=SCORE)
    )
    rows = json.loads(cli("groups", *flags, path, "--sampling", "random", "--json")[1])
    assert [(row["outlet"], row["year"]) for row in rows] == [(a, b) for a in "ab" for b in ("2020", "2021")]


JUDGED = pd.DataFrame({"id": [f"q{at}" for at in range(60)], "judge": ["PASS", "FAIL", "PASS"] * 20})
REVIEWED = pd.DataFrame({"ID": JUDGED["id"][:30], "Reviewer verdict": ["pass", "fail"] * 15})


def test_labels_that_come_before_their_rows_are_told_what_is_missing():
    with pytest.raises(
        ql.InputError, match=r"true labels in 'Reviewer verdict'.* joined to them by id"
    ) as raised:
        ql.load(REVIEWED)
    assert not isinstance(raised.value, ql.AmbiguousInput)


def test_what_was_said_of_a_label_files_own_columns_is_not_said_of_the_rows():
    rows = ql.load(ql.File(REVIEWED, answers={"flagged": "", "score": ""}), target=JUDGED).target
    assert (rows.labels, rows.counts().flagged) == (30, 40)


def test_a_mistyped_label_is_traced_to_its_sheet_and_row():
    rows = pd.DataFrame({"item": range(200), "score": [0.1, 0.2, 0.6, 0.9] * 50})
    first = ql.draw_sheet(rows, 20).assign(label=["no", "yes", "yse", "no"] + ["no", "yes"] * 8)
    second = ql.draw_sheet(rows, 10, earlier=[first]).assign(label=["no", "yes"] * 5)
    with pytest.raises(ql.InputError, match=r"^ann.csv: .*'yse' \(first at quantlab_order 3\)"):
        ql.load([ql.File(first, name="ann.csv"), ql.File(second, name="bob.csv")], target=rows)


def test_a_question_keeps_decimal_commas_apart():
    with pytest.raises(ql.AmbiguousInput, match=r"'Risk' \(8,7; 26,3; 35,4\)"):
        ql.load("Risk;truth\n8,7;no\n26,3;yes\n35,4;no\n")


def test_a_sheet_alone_is_set_against_other_scored_rows():
    rows = pd.DataFrame({"item": range(200), "score": [0.1, 0.2, 0.6, 0.9] * 50})
    sheet = ql.draw_sheet(rows, 20).assign(label=[0, 1] * 10)
    other = ql.load(sheet, against=rows[:102]).against[""].target
    assert other.counts() == ql.Counts(flagged=50, total=102)
