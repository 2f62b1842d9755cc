"""A matrix is read only if every number in its block is accounted for. All the matrices are made up."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy.stats import binomtest

import quantlab as ql
from quantlab.readers import read_file
from quantlab.readers.matrices import find_matrices
from quantlab.readers.sources import sheets_of

PRINTS = Path(__file__).parent / "prints"
TRIALS = 25
NAMES = (["cat", "dog", "fox", "owl"], ["0", "1", "2", "3"], ["billing", "support", "sales", "legal"])
MARKS = (
    "",
    "-",
    "–",
    "n/a",
    "{}*",
    "{}†",
    "**{}**",
    "{} (a)",
    "{} (3)",
    "{} (12.5%)",
    "{}?",
    "~{}",
    "<{}9",
    "see note",
)
LAYOUTS = {
    "csv": lambda lines: "\n".join(map(",".join, lines)),
    "tsv": lambda lines: "\n".join(map("\t".join, lines)),
    "markdown": lambda lines: "\n".join(f"| {' | '.join(line)} |" for line in lines),
    "printed": lambda lines: "\n".join("".join(f"{cell:>18}" for cell in line) for line in lines),
    "single spaces": lambda lines: "\n".join(map(" ".join, lines)),
    "frame": lambda lines: (
        pd.DataFrame(lines[1:], columns=lines[0]).set_index(lines[0][0]).rename_axis("actual")
    ),
}


def spoiled(rng):
    """Counts, their classes, and their lines with some cells marked and some margins added."""
    size = rng.integers(2, 5)
    counts = rng.integers(1, 10 ** rng.integers(1, 4), (size, size)) * (rng.random((size, size)) < 0.8)
    counts += np.eye(size, dtype=int)
    names = NAMES[rng.integers(len(NAMES))][:size]
    table = pd.DataFrame(counts, index=names, columns=names).astype(str)
    for row, column in rng.integers(size, size=(rng.integers(3), 2)):
        table.iloc[row, column] = str(rng.choice(MARKS)).format(counts[row, column])
    margins = {
        "Total": counts.sum(axis=1),
        "Notes": rng.choice(["ok", "checked", ""], size),
        "Recall": [f"{rate:.2f}" for rate in rng.uniform(0.01, 0.99, size)],
        "Year": rng.integers(2020, 2025, size),
    }
    table = table.assign(
        **{name: list(map(str, cells)) for name, cells in margins.items() if rng.random() < 0.3}
    )
    lines = [["Actual\\Predicted", *table.columns], *table.reset_index().to_numpy().tolist()]
    if rng.random() < 0.3:
        lines.append(["Total", *map(str, counts.sum(axis=0)), *[""] * (len(table.columns) - size)])
    return counts, names, lines


def whole_matrix(source, names, **answers):
    rows = read_file(source, classes="all", truth="rows", **answers).parts[""].validation
    assert list(rows.classes) == names, source
    counts = np.zeros((len(names), len(names)))
    np.add.at(counts, (rows.label, rows.level), rows.count)
    return counts


@pytest.mark.parametrize("layout", LAYOUTS)
def test_blanks_dashes_and_remarks_are_read_right_or_asked_about(layout):
    rng, read = np.random.default_rng(len(layout)), 0
    for _ in range(TRIALS):
        counts, names, lines = spoiled(rng)
        source, answers = LAYOUTS[layout](lines), {}
        for _ in range(2):
            try:
                assert whole_matrix(source, names, **answers).tolist() == counts.tolist(), source
                read += 1
                break
            except ql.AmbiguousInput as asked:
                assert "its rows read" in str(asked), source
                if "under 'Year' are" not in str(asked):
                    break
                answers["extra"] = "leave out"
            except ql.InputError as refused:
                pytest.fail(f"{refused}\n{source}")
    assert read > TRIALS / 3


def corrected(source, positive, **answers):
    matrix = ql.read_confusion_matrix(source, positive=positive, **answers)
    return ql.estimate(matrix, ql.Counts(flagged=400, total=1000), sampling="separate").value


def test_a_blank_is_zero_if_the_user_or_the_totals_say_so():
    with pytest.raises(ql.AmbiguousInput, match=r"row 'fox', column 'cat'.*'fox: _ 50 70'") as asked:
        ql.read_confusion_matrix(PRINTS / "matrix_blank_zero.csv", positive="dog")
    assert asked.value.argument == "blanks"
    assert corrected(PRINTS / "matrix_blank_zero.csv", "dog", blanks="zero") == pytest.approx(
        0.343, abs=0.001
    )
    assert ql.read_confusion_matrix("actual,no,yes,Total\nno,70,-,70\nyes,30,135,165").fp == 0


def test_a_column_of_remarks_is_no_class():
    assert corrected(PRINTS / "matrix_notes_column.csv", "fox") == pytest.approx(0.642, abs=0.001)


@pytest.mark.parametrize("cell", ["<5", "3 or 4", ""])
def test_the_user_gives_the_counts_that_are_unclear(cell):
    text = f"actual,no,yes\nno,70,{cell}\nyes,n/a,135"
    for wrong in ({"blanks": "other"}, {"cells": "4"}, {"cells": "4 30 9"}):
        with pytest.raises(ql.AmbiguousInput) as asked:
            ql.read_confusion_matrix(text, **wrong)
        assert asked.value.argument == "cells"
    assert ql.read_confusion_matrix(text, cells="4 30") == ql.ConfusionMatrix(tp=135, fp=4, fn=30, tn=70)


def test_a_line_with_no_partner():
    text = "actual,cat,dog{}\ncat,8,1{}\ndog,2,6{}\nfox,3,4{}"
    with pytest.raises(ql.AmbiguousInput, match="numbers under 'fox'"):
        ql.read_confusion_matrix(text.format(*[""] * 4), positive="cat")
    for extra, fp in (("classes", 5), ("leave out", 2)):
        assert ql.read_confusion_matrix(text.format(*[""] * 4), positive="cat", extra=extra).fp == fp
    assert ql.read_confusion_matrix(text.format(*[""] * 4) + "\nTotal,13,11", positive="cat").fp == 5


def test_totals_under_any_name():
    text = "actual,no,yes,Summa\nno,70,15,85\nyes,30,135,165\nSumma,100,150,250"
    assert ql.read_confusion_matrix(text) == ql.ConfusionMatrix(tp=135, fp=15, fn=30, tn=70)


def test_a_remark_between_the_rows_hides_none():
    text = "actual,cat,dog,fox\ncat,8,1,1\ndog,2,6,1\nchecked twice\nfox,3,4,9"
    assert ql.read_confusion_matrix(text, positive="cat").fp == 5


def test_rows_with_no_verdict_stay():
    text = "human,PASS,FAIL,ERROR\nPASS,135,30,4\nFAIL,15,70,5"
    rows = read_file(text, unclear="leave out").parts[""].validation
    assert (rows.total, rows.with_output.total, rows.positive) == (259, 250, "PASS")


def test_codes_on_one_axis_and_names_on_the_other():
    given = {"classes": "all", "truth": "columns"}
    sides = (
        ql.read_predictions(PRINTS / "coded_headers.csv", part=part, **given)
        for part in ("validation", "target")
    )
    shares = ql.estimate_classes(*sides, sampling="by-prediction")["value"]
    assert shares.iloc[1] == pytest.approx(0.0405, abs=0.001)


def test_a_column_for_each_rater_is_no_matrix():
    rng = np.random.default_rng(0)
    for raters in (3, 8, 20):
        labels = rng.choice(["0", "1", ""], (300, raters), p=[0.1, 0.1, 0.8])
        rows = pd.DataFrame(labels).add_prefix("rater_").assign(score=rng.random(300).round(3))
        assert find_matrices(sheets_of(rows.rename(index="doc{}".format).to_csv(index_label="id"))[0]) is None


# Printed rates


@pytest.mark.parametrize(
    ("name", "sizes", "flagged", "right"),
    [
        ("rate_range.txt", (200, 400), 150, 0.0972),
        ("paper_rates.tsv", (150, 500), 140, 0.15),
        ("precision_recall.txt", (80, 320), 300, 0.28),
    ],
)
def test_rates_as_leaflets_and_papers_print_them(name, sizes, flagged, right):
    matrix = ql.read_confusion_matrix(PRINTS / name, positives=sizes[0], negatives=sizes[1])
    found = ql.estimate(matrix, ql.Counts(flagged=flagged, total=1000), sampling="separate")
    assert found.value == pytest.approx(right, abs=0.001)


@pytest.mark.parametrize(
    "layout",
    [
        "Sensitivity {0:.2%} ({1:.2%}–{2:.2%})\nSpecificity {3:.2%} ({4:.2%}–{5:.2%})",
        "Sensitivity was {0:.4f} (95% CI {1:.4f} to {2:.4f}) and specificity {3:.4f} (95% CI: {4:.4f}, {5:.4f}).",
        "Sensitivity, 95% CI: {0:.4f} [{1:.4f}, {2:.4f}]\nSpecificity, 95% CI: {3:.4f} [{4:.4f}, {5:.4f}]",
        "Test\tSensitivity (95% CI)\tSpecificity (95% CI)\nRapid\t{0:.4f} ({1:.4f}-{2:.4f})\t{3:.4f} ({4:.4f}-{5:.4f})",
        "Measure,Value,95% CI\nSensitivity,{0:.2%},{1:.2%} to {2:.2%}\nSpecificity,{3:.2%},{4:.2%} to {5:.2%}",
    ],
)
def test_an_interval_gives_back_its_size(layout):
    tests = binomtest(123, 150), binomtest(490, 500)
    text = layout.format(
        *(x for test in tests for x in (test.statistic, *test.proportion_ci(method="wilson")))
    )
    found = ql.read_confusion_matrix(text)
    assert (found.tpr, found.fpr) == pytest.approx((0.82, 0.02))
    assert (found.positives, found.negatives) == pytest.approx((150, 500), rel=0.02)


def test_a_range_is_never_surer_than_its_width():
    found = ql.read_confusion_matrix(PRINTS / "rate_range.txt", positives=10**5, negatives=10**5)
    interval = binomtest(round(found.tp), round(found.positives)).proportion_ci(method="wilson")
    assert interval.low == pytest.approx(0.7, abs=0.01)


def test_rates_with_no_sizes_are_asked_about_unless_exact():
    text = "Sensitivity: 90%\nSpecificity: 80%"
    with pytest.raises(ql.AmbiguousInput, match="exact"):
        ql.read_confusion_matrix(text)
    found = ql.read_confusion_matrix(text, exact=True)
    assert (found.tpr, found.fpr, "exact" in str(found)) == (pytest.approx(0.9), pytest.approx(0.2), True)


@pytest.mark.parametrize(
    "text",
    ["Sensitivity 0.9 0.7\nSpecificity 0.8 0.95", "Sensitivity 70-90% 80-85%\nSpecificity 86-98% 90-92%"],
)
def test_the_rates_of_two_classifiers_are_not_mixed(text):
    with pytest.raises(ql.InputError, match="several numbers"):
        ql.read_confusion_matrix(text, positives=10, negatives=10)


def test_a_table_of_ratings_by_numbered_raters_is_no_matrix():
    rows = pd.DataFrame(np.random.default_rng(0).integers(1, 4, (40, 2)), columns=["rater_1", "rater_2"])
    assert find_matrices(sheets_of(rows.rename_axis("doc").to_csv())[0]) is None


def test_a_matrix_far_down_a_log_is_found():
    log = "Training the model\n" + "".join(f"step {step} is done\n" for step in range(100))
    assert ql.read_confusion_matrix(log + "tp=135 fp=15 fn=30 tn=70").fn == 30


def test_the_labels_may_stand_in_the_last_column():
    text = "Total,predicted yes,predicted no,actual\n85,15,70,no\n165,135,30,yes"
    assert ql.load(text).validation == ql.ConfusionMatrix(tp=135, fp=15, fn=30, tn=70)


def test_rows_with_blank_labels_are_never_taken_for_a_matrix():
    rng = np.random.default_rng(0)
    for groups in [["a", "b"], ["v0", "v1"], ["2015-W10", "2015-W9"], ["0", "1"], ["1", "2", "3"]] * 12:
        size = rng.choice([20, 60])
        label = pd.array(np.where(rng.random(size) < 0.4, rng.integers(2, size=size), np.nan), "Int64")
        rows = pd.DataFrame(
            {"group": np.sort(rng.choice(groups, size)), "prediction": rng.integers(2, size=size)}
        )
        rows = rows.assign(label=label)[rng.permutation(["group", "prediction", "label"])]
        assert ql.load(rows.to_csv(index=False), blank="unlabelled").target.total == size
