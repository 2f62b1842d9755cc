"""Ordinary files that are easy to misread, each with its right value."""

import io
import json
import zipfile

import numpy as np
import openpyxl
import pandas as pd
import pytest

import quantlab as ql
from quantlab.readers import read_file
from tests.readers.test_predictions import CSV, FLAG, LABEL, ROWS, SCORE, WINNING, said, same_counts, table
from tests.readers.test_samples import FILES, PREDICTIONS, answered
from tests.readers.test_streams import in_small_batches

FAULTS = FILES / "faults"


def cells(tp, fp, fn, tn):
    return ql.ConfusionMatrix(tp=tp, fp=fp, fn=fn, tn=tn)


def workbook(rows, merged=(), **tabs):
    book = openpyxl.Workbook()
    for name, lines in {"Sheet": rows, **tabs}.items():
        tab = book[name] if name in book else book.create_sheet(name)
        for line in lines:
            tab.append(line)
    for cells in merged:
        book["Sheet"].merge_cells(cells)
    book.save(file := io.BytesIO())
    return file.getvalue()


def zipped(members):
    with zipfile.ZipFile(file := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return file.getvalue()


# Rows that vanish or multiply


@pytest.mark.parametrize("characters", [10**6, 300])
def test_a_stray_quote_between_tabs_is_text(characters, monkeypatch):
    clean = ql.read_predictions(FAULTS / "quote_clean.tsv")
    in_small_batches(monkeypatch, characters=characters)
    found = ql.read_predictions(FAULTS / "quote.tsv")
    assert found == clean
    assert (found.total, round(ql.estimate(found, found, sampling="random").value, 3)) == (200, 0.309)


@pytest.mark.parametrize("place", range(3))
@pytest.mark.parametrize(
    "stray", [{5: '"open'}, {5: '"a', 9: '"b', 250: '5" nail'}, {299: '"last'}, {0: '"', 1: '"'}]
)
def test_stray_quotes_anywhere(place, stray):
    lines = [["label", "score"], *ROWS.astype(str).to_numpy().tolist()]
    for at, line in enumerate(lines, start=-1):
        line.insert(place, stray.get(at, "text"))
    assert same_counts(ql.read_predictions("\n".join(map("\t".join, lines))))


def test_a_merged_cell_holds_for_each_of_its_rows():
    rows = [
        ["Spring"],
        ["group", "label", "score"],
        ["a", 1, 0.9],
        [None, None, 0.2],
        ["b", 0, 0.7],
        [None, 0, 0.1],
    ]
    found = ql.read_predictions(workbook(rows, ["A1:C1", "A3:A4", "B3:B4", "A5:A6"]))
    assert (found.matrix(), found.counts(by="group").total.tolist()) == (cells(1, 1, 1, 1), [2, 2])


def test_total_is_a_company_unless_it_adds_up():
    text = "company,N,K\nShell,40,3\nBP,30,0\nEni,25,2\n"
    assert read_file(text + "Total,35,4").parts[""].entities == ("Shell", "BP", "Eni", "Total")
    assert "Skipped the last row, 'Total', as a summary." in read_file(text + "Total,95,5").notes
    with pytest.raises(ql.AmbiguousInput, match="summary"):
        read_file(text + "Total,99,6")
    assert ql.read_predictions("group,label,score\nBP,1,0.9\nEni,0,0.2\nEni,0,0.4\nTotal,1,0.8").total == 4


def test_totals_in_any_place():
    lines = "topic,company,N,K\na,Total,20,3\na,x,10,1\na,y,10,2\nb,x,10,1\nb,Total,20,0\nb,y,10,0"
    parts = read_file(lines).parts
    assert (parts["a"].entities, parts["b"].entities) == (("x", "y"), ("x", "Total", "y"))
    dated = "company,year,N,K\nShell,FY24,40,3\nBP,FY24,30,0\nEni,FY24,25,2\nTotal,FY24,95,5"
    assert ql.read_predictions(dated).total.sum() == 95
    doubtful = "group,label,pred\nBP,1,1\nEni,0,0\nEni,0,0\nTotal,1,1"
    assert answered(ql.read_predictions, doubtful, [("last_row", "summary", "data")]).total == 4


@pytest.mark.parametrize(("answer", "rows"), [("one row", 3), ("a row each", 4)])
def test_lines_that_share_all_that_is_counted(answer, rows):
    lines = [["label", "pred", "note"], [1, 1, "a"], [None, None, "b"], [0, 0, "c"], [0, 1, "d"]]
    book = workbook(lines, ["A2:A3", "B2:B3"])
    assert answered(ql.read_predictions, book, [("merged", "Line 3", answer)]).total == rows


def test_a_merged_header():
    lines = [["human", "Model"], [None, "pred", "note"], [1, 1, "a"], [0, 0, "b"], [0, 1, "c"]]
    assert ql.read_predictions(workbook(lines, ["A1:A2", "B1:C1"])).matrix() == cells(1, 1, 0, 1)


def test_only_the_live_parts_of_a_folder_count(tmp_path):
    root = tmp_path / "topic=x" / "label=1" / "rows"
    for name in ("group=a/0.parquet", "group=b%20c/0.parquet", "_temporary/0/group=a/0.parquet"):
        (root / name).parent.mkdir(parents=True)
        ROWS.to_parquet(root / name)
    for source in (root, f"{root}/**/*.parquet"):
        reading = read_file(source)
        assert (list(reading.parts), list(reading.parts[""].target.groups)) == ([""], ["a", "b c"])
        assert (reading.parts[""].target.total, "Skipped 1 file" in " ".join(reading.notes)) == (600, True)
    assert same_counts(ql.read_predictions(root / "group=a/0.parquet"))


def test_every_line_is_counted_or_reported():
    notes = ql.read_predictions("My run\n" + CSV + "\n,\nlabel,score\n1,\n").notes
    assert {
        "Skipped 1 line above the header.",
        "Skipped 1 repeat of the header.",
    } <= set(notes)
    assert any(note.startswith("Kept with no output") for note in notes)


# Values taken for something else


@pytest.mark.parametrize(
    "mark",
    ["-", "—", "n/a", "?", ".", "undetermined", "ignore", "unknown", "Not sure", "#VALUE!", "can't tell"],
)
@pytest.mark.parametrize("classes", [("1", "0"), ("spam", "ham"), ("yes", None), ("spam", None)])
def test_no_answer_is_never_a_negative(mark, classes):
    yes, no = classes
    text = table(label=[yes, no or yes, mark] * 4, pred=[yes, no or yes, yes] * 4)
    try:
        found = ql.read_predictions(text, positive=yes)
    except ql.AmbiguousInput as asked:
        assert asked.argument == "unclear"
        found = ql.read_predictions(text, positive=yes, unclear="leave out")
    assert (found.total, found.labels) == (12, 8)


@pytest.mark.parametrize("mark", ["not run", "equivocal", "timed out"])
def test_no_answer_is_not_offered_as_the_other_class(mark):
    found = answered(
        ql.read_predictions, table(verdict=["pass", mark] * 4), [("unclear", "4 values", "leave out")]
    )
    assert found.counts() == ql.Counts(flagged=4, total=4)


def test_a_doubtful_label_does_not_hide_its_column():
    text = table(label=["1", "0", "1?"] * 4, pred=[1, 0, 1] * 4)
    assert answered(ql.read_predictions, text, [("unclear", "4 values", "leave out")]).labels == 8


def test_scores_that_are_mostly_misspelled_are_still_scores():
    logits = [f"({at}.5)" for at in range(15)] + [f"{at}.5" for at in range(10)]
    with pytest.raises(ql.AmbiguousInput, match=r"15 values with no number \(first: '\(0.5\)'"):
        ql.read_predictions(table(label=[0] * 15 + [1] * 10, logit=logits))


def test_a_dash_beside_a_plus_is_a_negative():
    assert same_counts(ql.read_predictions(table(label=said(LABEL, "+", "-"), score=SCORE)))


def test_undetermined_is_no_class():
    questions = [("unclear", "8 values.*undetermined", "leave out")]
    found = answered(ql.read_predictions, FAULTS / "judge_pass_undetermined.csv", questions)
    assert (found.counts(), found.total) == (ql.Counts(flagged=12, total=12), 20)


@pytest.mark.parametrize(("yes", "no", "separator"), [("1.00", ".00", ","), ("1,00", ",00", ";")])
def test_labels_from_spss(yes, no, separator):
    rows = pd.DataFrame({"label": said(LABEL, yes, no), "pred": said(FLAG, yes, no)})
    assert (
        ql.read_predictions(rows.to_csv(sep=separator, index=False)).matrix()
        == ql.read_predictions(CSV).matrix()
    )


def test_what_only_looks_like_a_date():
    months = ql.read_predictions(FAULTS / "months_as_numbers.csv", group="month", period="month")
    assert list(months.groups) == ["2024-11-01", "2024-12-01"]
    assert list(ql.read_predictions(FAULTS / "versions.csv").groups) == ["1.1.10", "1.2.10", "2.1.11"]
    assert list(ql.read_predictions("group,pred\n13.01.25,1\n14.01.25,0").groups) == [
        "2025-01-13",
        "2025-01-14",
    ]
    found = answered(
        ql.read_predictions, "group,pred\n25-01-13,1\n25-01-14,0", [("dates", "first", "year-first")]
    )
    assert list(found.groups) == ["2025-01-13", "2025-01-14"]


@pytest.mark.parametrize(("days", "period"), [("202401", "week"), ("2411", "month")])
def test_numbers_that_could_be_other_dates_are_refused(days, period):
    with pytest.raises(ql.InputError, match="is no date"):
        ql.read_predictions(f"group,pred\n{days},1\n{days},0", period=period)


def test_two_digit_years_and_releases():
    found = ql.read_predictions("group,pred\n13/02/65,1\n14/02/25,0")
    assert list(found.groups) == ["1965-02-13", "2025-02-14"]
    found = ql.read_predictions("release,pred\n2024.1.1,1\n2024.2.3,0", group="release")
    assert list(found.groups) == ["2024.1.1", "2024.2.3"]


def test_a_formula_with_no_saved_value_is_no_blank():
    rows = [["label", "score", "note"], [1, 0.9, "=1+1"], [0, 0.2], [0, 0.6]]
    assert ql.read_predictions(workbook(rows)).total == 3
    with pytest.raises(ql.InputError, match=r"'label' has a formula with no saved value in data row 4"):
        ql.read_predictions(workbook([*rows, ["=1-0", 0.7]]))
    with pytest.raises(ql.InputError, match="formula with no saved value"):
        ql.read_predictions(workbook([["label", "pred"], *[[at % 2, "=1"] for at in range(9)]]))
    with pytest.raises(ql.InputError, match="'K' has a formula with no saved value"):
        ql.read_predictions(workbook([["company", "N", "K"], ["a", 5, "=1+1"], ["b", 7, 2]]))


# Columns taken for something else


def test_a_constant_label_is_not_the_truth():
    questions = [
        ("label", r"'answer' \(ignore, reject, accept\)", "answer"),
        ("unclear", "5 values", "leave out"),
    ]
    found = answered(ql.read_predictions, FAULTS / "accept_reject_ignore.jsonl", questions)
    assert (found.total, found.matrix()) == (25, cells(6, 3, 2, 9))


def test_names_and_settings_are_neither_labels_nor_verdicts():
    truth, verdict, expected = (
        said(LABEL, "cat", "dog"),
        said(FLAG, "cat", "dog"),
        ql.read_predictions(CSV).matrix(),
    )
    for extra in (
        {"annotator": said(SCORE > 0.3, "Ann", "Bo")},
        {"grader": "v2"},
        {"top_p": 0.9},
        {"rater": np.arange(300) % 3 + 1},
    ):
        assert (
            ql.read_predictions(table(**extra, label=truth, pred=verdict), positive="cat").matrix()
            == expected
        )
    with pytest.raises(ql.AmbiguousInput, match=r"'annotator' \((Ann|Bo)"):
        ql.read_predictions(table(annotator=said(LABEL, "Ann", "Bo"), score=SCORE))


@pytest.mark.parametrize(
    "columns",
    [
        {"label": said(FLAG, "POSITIVE", "NEGATIVE")},
        {"label": said(FLAG, "positive", "negative"), "score": WINNING - 0.1},
        {"output.label": said(FLAG, "POSITIVE", "NEGATIVE"), "output.score": WINNING},
        {"label": [*said(FLAG, "POSITIVE", "NEGATIVE"), None], "score": [*WINNING, None]},
    ],
)
def test_a_pipelines_only_label_is_not_the_truth(columns):
    try:
        found = ql.read_predictions(table(**columns))
    except ql.AmbiguousInput as asked:
        assert (asked.argument, asked.choices[0]) == ("flagged", "label")
    else:
        assert (found.labels, found.counts().flagged) == (0, FLAG.sum())


@pytest.mark.parametrize(
    ("columns", "question"),
    [
        ({"label": 1, "answer": LABEL, "score": SCORE}, ("label", "'answer'", "answer")),
        ({"annotator": np.arange(300) % 2, "label": LABEL, "pred": FLAG}, ("label", "'label'", "label")),
        ({"auto": True, "label": LABEL, "result": FLAG}, ("flagged", "'result'", "result")),
        ({"grader": said(LABEL, "Al", "Bo"), "gold": LABEL, "grade": FLAG}, ("flagged", "'grade'", "grade")),
    ],
)
def test_a_setting_beside_a_likelier_column_is_asked_about(columns, question):
    found = answered(ql.read_predictions, table(**columns), [question])
    assert found.matrix() == ql.read_predictions(CSV).matrix()


@pytest.mark.parametrize("name", ["weight", "w", "population", "stratum_weight", "expansion factor"])
def test_weights_beside_n_and_k(name):
    text = f"stratum,tested,positive,{name}\na,100,10,7\nb,100,50,3"
    found = answered(ql.read_predictions, text, [("weight", "matters", name)])
    assert ql.estimate(cells(45, 5, 5, 45), found, sampling="separate").raw == pytest.approx(0.22)


def test_a_column_that_cannot_be_chosen_says_why():
    with pytest.raises(
        ql.InputError, match=r"has '#REF!', data row 2\. Mend it, or say that there is no weight"
    ):
        read_file("N,K,weight\n100,10,0.5\n100,50,#REF!\n100,5,0.2")


def test_numbered_raters_are_offered_as_the_label():
    text = table(expert1=LABEL, expert2=1 - LABEL, score=SCORE)
    assert same_counts(answered(ql.read_predictions, text, [("label", "'expert2'", "expert1")]))


def test_a_refusal_on_both_sides_is_a_class():
    text = table(label=["complied", "refused", "partial"] * 4, pred=["complied", "refused", "refused"] * 4)
    found = answered(ql.read_predictions, text, [("positive", "3 classes", "refused")])
    assert found.matrix() == cells(4, 4, 0, 4)


def test_k_is_found_once_n_and_the_count_are_named():
    text = "N,K,count\n10,1,2\n10,0,3"
    assert ql.read_predictions(text, total="N", count="count").flagged.tolist() == [1, 1, 0, 0, 0]
    with pytest.raises(ql.InputError, match="no ratings"):
        read_file(text, total="N", flagged="K", bounds=(0, 5))


def test_partly_labelled_rows_of_numbers_are_no_matrix():
    text = "pred,month,truth\n1,2,\n1,3,\n0,1,\n0,2,0\n1,3,1\n" + "0,2,\n" * 5
    assert read_file(text).parts[""].target.total == 10


def test_weights_do_not_make_rows_look_aggregated():
    text = table(pred=FLAG, month=np.arange(300) % 3 + 1, weight=1 + np.arange(300) / 301)
    assert ql.read_predictions(text, weight="weight").total == 300


def test_two_models_are_asked_about_by_column():
    questions = [("label", "old_human_ok", "new_human_ok"), ("flagged", "old_judge_ok", "new_judge_ok")]
    reading = answered(read_file, FAULTS / "two_models_partly_labelled.csv", questions)
    assert reading.parts[""].validation.matrix() == cells(2, 2, 3, 1)


# Matrices as tools print them

TOOLS = {
    "stata tabulate": "           |         truth\n    result |         0          1 |     Total\n-----------+----------------------+----------\n         0 |       140         10 |       150 \n           |     93.33       6.67 |    100.00 \n-----------+----------------------+----------\n         1 |        18         32 |        50 \n           |     36.00      64.00 |    100.00 \n-----------+----------------------+----------\n     Total |       158         42 |       200 \n           |     79.00      21.00 |    100.00 ",
    "sas": "Table of test by disease\n\ntest     disease\n\nFrequency|\nPercent  |\nRow Pct  |\nCol Pct  |       0|       1|  Total\n---------+--------+--------+\n       0 |    140 |     10 |    150\n         |  70.00 |   5.00 |  75.00\n         |  93.33 |   6.67 |\n         |  88.61 |  23.81 |\n---------+--------+--------+\n       1 |     18 |     32 |     50\n         |   9.00 |  16.00 |  25.00\n         |  36.00 |  64.00 |\n         |  11.39 |  76.19 |\n---------+--------+--------+\nTotal         158       42      200\n            79.00    21.00   100.00",
    "sas as csv": 'Table of result by status,,,\nresult,status,,\n,no,yes,Total\nno,"140\n70.00\n93.33","10\n5.00\n6.67","150\n75.00"\nyes,"18\n9.00\n36.00","32\n16.00\n64.00","50\n25.00"\nTotal,"158\n79.00","42\n21.00","200\n100.00"',
    "sas as csv by line": "Frequency,,,\nRow Pct,no,yes,Total\nno,140,10,150\n,93.33,6.67,\nyes,18,32,50\n,36,64,\nTotal,158,42,200",
    "sas as a list": "The FREQ Procedure\n          Cumulative  Cumulative\npredicted  actual  Frequency  Percent  Frequency  Percent\n-----\n0  0  140  70.00  140  70.00\n0  1  10  5.00  150  75.00\n1  0  18  9.00  168  84.00\n1  1  32  16.00  200  100.00",
    "spss": "result * status Crosstabulation\t\t\t\t\t\n\t\t\tstatus\t\tTotal\n\t\t\tno\tyes\t\nresult\tno\tCount\t140\t10\t150\n\t\tExpected Count\t118.5\t31.5\t150.0\n\t\t% within result\t93.3%\t6.7%\t100.0%\n\tyes\tCount\t18\t32\t50\n\t\tExpected Count\t39.5\t10.5\t50.0\n\t\t% within result\t36.0%\t64.0%\t100.0%\nTotal\t\tCount\t158\t42\t200\n\t\t% within result\t79.0%\t21.0%\t100.0%",
    "spss with numbers": "result * status Crosstabulation,,,,\nCount,,,,\n,,status,,Total\n,,.00,1.00,\nresult,.00,140,10,150\n,1.00,18,32,50\nTotal,,158,42,200",
    "spss in print": "result * status Crosstabulation\nCount\n                  status\n                no     yes    Total\nresult   no     140     10     150\n         yes     18     32      50\nTotal           158     42     200",
    "spss classification": "Classification Table\t\t\t\t\t\n\t\t\tstatus\t\tPercentage Correct\n\t\t\tno\tyes\t\nStep 1\tresult\tno\t140\t10\t93.3\n\t\tyes\t18\t32\t64.0\n\tOverall Percentage\t\t\t\t86.0",
    "h2o in r": "Confusion Matrix for max f1 @ threshold = 0.41:\n         0   1    Error     Rate\n0      140  10 0.066667  =10/150\n1       18  32 0.360000   =18/50\nTotals 158  42 0.140000  =28/200",
    "h2o as csv": ",0,1,Error,Rate\n0,140.0,10.0,0.0667, (10.0/150.0)\n1,18.0,32.0,0.36, (18.0/50.0)\nTotal,158.0,42.0,0.14, (28.0/200.0)",
    "h2o with three classes": "Confusion Matrix\n1    2    3    Error      Rate\n---  ---  ---  ---------  --------\n32   10   8    0.36       18 / 50\n4    60   6    0.142857   10 / 70\n6    4    70   0.125      10 / 80\n42   74   84   0.19       38 / 200",
    "pycm": "Predict   0         1\nActual\n0         140       10\n\n1         18        32\n\nClass Statistics :\n\nClasses                                 0     1\nACC(Accuracy)                           0.86  0.86\nFN(False negative/miss/type 2 error)    10    18\nFP(False positive/type 1 error/false alarm)   18    10\nTN(True negative/correct rejection)     32    140\nTP(True positive/hit)                   140   32",
    "orfeo, not square": "#Reference labels (rows):1,2\n#Produced labels (columns):1,2,3\n32,10,8\n10,100,40",
    "orfeo with a class never produced": "#Reference labels (rows):1,2,5\n#Produced labels (columns):1,2\n32,18\n4,100\n6,40",
}  # fmt: skip


@pytest.mark.parametrize("name", TOOLS)
def test_matrices_as_tools_print_them(name):
    assert ql.read_confusion_matrix(TOOLS[name], truth="columns", positive=1) == cells(32, 18, 10, 140)
    assert ql.read_confusion_matrix(TOOLS[name], truth="rows", positive=1) == cells(32, 10, 18, 140)


@pytest.mark.parametrize(
    ("name", "options", "expected"),
    [
        ("class_statistics.csv", {"positive": "elm"}, (20, 10, 10, 60)),
        ("comment_labels_square.csv", {"positive": 2}, (60, 16, 16, 155)),
        ("stata_classification.txt", {}, (48, 14, 17, 121)),
        ("stata_classification.txt", {"truth": "columns", "positive": "D"}, (48, 14, 17, 121)),
        ("sas_crosstab.txt", {"truth": "columns"}, (32, 18, 10, 140)),
        ("h2o_print.txt", {"truth": "rows"}, (75, 40, 25, 260)),
        ("roc_with_thresholds.csv", {"positives": 50, "negatives": 100, "only": 0.6}, (35, 10, 15, 90)),
    ],
)
def test_matrix_files(name, options, expected):
    assert ql.read_confusion_matrix(FAULTS / name, **options) == cells(*expected)


def test_a_doubtful_layout_is_shown():
    with pytest.raises(ql.AmbiguousInput, match="'no: 140 10', 'yes: 18 32'"):
        ql.read_confusion_matrix(FAULTS / "sas_crosstab.txt")


@pytest.mark.parametrize(
    "text",
    [
        "| **Predicted** \\\\ **Actual** | no | yes |\n|---|---|---|\n| **no** | 140 | 10 |\n| **yes** | 18 | 32 |",
        "| <b>Predicted</b> &#92; <b>Actual</b> | no | yes |\n| no | 140 | 10 |\n| yes | 18 | 32 |",
        "| Actual &rarr;<br>Predicted &darr; | no | yes |\n| no | 140 | 10 |\n| yes | 18 | 32 |",
        "| __Predicted__ | _no_ | _yes_ |\n|-|-|-|\n| __no__ | 140 | 10 |\n| __yes__ | 18 | 32 |",
        "| y\\_pred | no | yes |\n| no | 140 | 10 |\n| yes | 18 | 32 |",
        "\\diagbox{Predicted}{Actual} & no & yes \\\\\nno & 140 & 10 \\\\\nyes & 18 & 32 \\\\",
        "\\textbf{Predicted} & \\textbf{no} & \\textbf{yes} \\\\ \\hline\nno & 140 & 10 \\\\\nyes & 18 & 32 \\\\",
        "sensitivity 32/42, specificity 140 of 158",
    ],
)
def test_markup_and_fractions(text):
    assert ql.read_confusion_matrix(text) == cells(32, 18, 10, 140)


def test_a_roc_curve_asks_for_the_class_sizes():
    curve = {"fpr": [0, 0.1, 1], "tpr": [0, 0.7, 1], "thresholds": [np.inf, 0.6, 0.1]}
    questions = [("positives", "class sizes", 50), ("negatives", "class sizes", 100)]
    for source in (
        curve,
        json.dumps(curve),
        pd.DataFrame(curve),
        pd.DataFrame(curve).to_csv(),
        str(pd.DataFrame(curve)),
    ):
        found = answered(ql.read_confusion_matrices, source, questions)
        assert found == {0.1: cells(50, 100, 0, 0), 0.6: cells(35, 10, 15, 90)}


def test_a_roc_curve_needs_its_thresholds():
    with pytest.raises(ql.InputError, match="no thresholds"):
        read_file("fpr,tpr\n0,0\n0,0.5\n0.1,0.7\n1,1")


# Containers

RECORDS, LINES = ROWS.to_dict("records"), ROWS.to_json(orient="records", lines=True)
CONTAINERS = {
    "zip": zipped({"out/rows.csv": CSV, "README.txt": "Made in spring.", "__MACOSX/._rows.csv": "\0"}),
    "zip with settings": zipped({"rows.csv": CSV, "run.json": '{"model": "a"}'}),
    "workbook in a zip": zipped({"a.xlsx": workbook([list(ROWS), *ROWS.to_numpy().tolist()])}),
    "tab of notes": workbook([["Notes"], ["By Ann"]], data=[list(ROWS), *ROWS.to_numpy().tolist()]),
    "nested": json.dumps({"config": {"judge": "a"}, "run": {"prompts": [{"id": 1}], "rows": RECORDS}}),
    "nested columns": json.dumps({"name": "a", "data": ROWS.to_dict("list")}),
    "lists in a list": json.dumps([{"run": 1, "rows": RECORDS[:100]}, {"run": 2, "rows": RECORDS[100:]}]),
    "comments": f"# spring run\n{LINES}// end\n",
    "fence": f"Here are the results:\n\n```jsonl\n{LINES}```\nAsk if you need more.",
    "other comments": "/* spring */\nHere they are:\n" + LINES.replace("}\n", "} // checked\n", 5),
    "tildes": f"~~~\n{LINES}~~~",
    "records by id": json.dumps({"results": {f"q{at}": row for at, row in enumerate(RECORDS)}}),
    "columns and classes": json.dumps(ROWS.to_dict("list") | {"classes": [0, 1]}),
    "as Python prints it": str(RECORDS),
    "csv in a fence": f"```csv\n{CSV}```",
}


@pytest.mark.parametrize("name", CONTAINERS)
def test_containers(name, tmp_path):
    data = CONTAINERS[name]
    (tmp_path / "rows").write_bytes(data if isinstance(data, bytes) else data.encode())
    assert same_counts(ql.read_predictions(data))
    assert same_counts(ql.read_predictions(tmp_path / "rows"))


def test_several_tables_are_asked_about():
    document = json.dumps({"dev": {"rows": RECORDS[:9]}, "test": {"rows": RECORDS}})
    assert same_counts(answered(ql.read_predictions, document, [("records", "9 rows", "test.rows")]))
    archive = zipped({"a.csv": ROWS[:9].to_csv(), "b.csv": CSV})
    assert same_counts(answered(ql.read_predictions, archive, [("sheet", "several", "b.csv")]))


def test_broken_json_is_not_read_as_csv():
    with pytest.raises(ql.InputError, match="not valid"):
        ql.read_predictions(LINES.replace("}\n", "},\n"))


def test_nested_results():
    assert ql.read_predictions(FAULTS / "eval_nested_results.json").counts() == ql.Counts(flagged=6, total=8)


# Questions


def dead_ends(read, path, answers, depth=3):
    """The series of choices, each one offered, that end in a refusal, a question asked before or one with no choice.

    Saying that the only candidate is none may leave nothing to count.
    """
    try:
        read(path, **answers)
    except ql.AmbiguousInput as asked:
        if asked.argument in answers or len(asked.choices) == 1:
            yield answers
        for choice in asked.choices if depth and asked.argument not in answers else ():
            yield from dead_ends(read, path, answers | {asked.argument: choice}, depth - 1)
    except ql.InputError:
        yield from [answers] if answers and [*answers.values()][-1] != "" else []


@pytest.mark.parametrize(
    "path", [p for p in sorted(FILES.glob("*/*")) if p.stem != "expected"], ids=lambda p: p.name
)
def test_every_choice_leads_on(path):
    assert list(dead_ends(read_file, path, {})) == []
    if "ask" in PREDICTIONS.get(path.name, {}) or path.suffix in (".jsonl", ".xlsx"):
        assert list(dead_ends(ql.read_predictions, path, {})) == []
