"""Matrices in every supported layout read back equal, and doubt becomes a question."""

import io
import json

import numpy as np
import pandas as pd
import pytest

import quantlab as ql
from quantlab.readers import read_file

USUAL = ql.ConfusionMatrix(tp=135, fp=15, fn=30, tn=70)

SETTLED = {
    "typed": "tp={tp},fp={fp},fn={fn},tn={tn}",
    "typed with spaces": "TP = {tp}; FN = {fn}; FP = {fp}; TN = {tn}",
    "lines": "True positives (TP): {tp:,}\nFalse positives (FP): {fp:,}\nTrue negatives (TN): {tn:,}\nFalse negatives (FN): {fn:,}",
    "prose": "We found {tp} true positives, {fp} false positives, {fn} false negatives and {tn} true negatives.",
    "two columns": "metric,value\naccuracy,0.8\nTP,{tp}\nFP,{fp}\nFN,{fn}\nTN,{tn}",
    "with shares": "cell\tn\t%\ntp\t{tp}\t54%\nfp\t{fp}\t6%\nfn\t{fn}\t12%\ntn\t{tn}\t28%",
    "ravel": "tn, fp, fn, tp = {tn}, {fp}, {fn}, {tp}",
    "python dict": "{{'tn': np.int64({tn}), 'fp': np.int64({fp}), 'fn': np.int64({fn}), 'tp': np.int64({tp})}}",
    "printed row": "    tp  fp  fn  tn\n0  {tp}  {fp}  {fn}  {tn}",
    "series": "tp    {tp}\nfp    {fp}\nfn    {fn}\ntn    {tn}\ndtype: int64",
    "names in cells": ",Predicted yes,Predicted no\nActual yes,TP = {tp},FN = {fn}\nActual no,FP = {fp},TN = {tn}",
    "names after cells": "\tFlagged\tClear\nSick\t{tp} (TP)\t{fn} (FN)\nWell\t{fp} (FP)\t{tn} (TN)",
    "json list": '[{{"model": "a", "truePositives": {tp}, "falsePositives": {fp}, "falseNegatives": {fn}, "trueNegatives": {tn}}}]',
    "json nested": '{{"actual_0": {{"pred_0": {tn}, "pred_1": {fp}}}, "actual_1": {{"pred_0": {fn}, "pred_1": {tp}}}}}',
    "crosstab by prediction": "predicted,0,1\n0,{tn},{fn}\n1,{fp},{tp}",
    "crosstab of booleans": "y_pred  False  True \ny_true\nFalse  {tn}  {fp}\nTrue  {fn}  {tp}",
    "crosstab the other way": "y_test  0  1\ny_pred\n0  {tn}  {fn}\n1  {fp}  {tp}",
    "jupyter": "Predicted\tno\tyes\nActual\t\t\nno\t{tn}\t{fp}\nyes\t{fn}\t{tp}",
    "yardstick": "          Truth\nPrediction yes no\n       yes {tp} {fp}\n       no  {fn} {tn}",
    "r without its indent": "truth\npred 0 1\n   0 {tn} {fn}\n   1 {fp} {tp}",
    "r margins": "      pred\nactual FALSE TRUE Sum\n  FALSE {tn} {fp} {neg}\n  TRUE {fn} {tp} {pos}\n  Sum {low} {high} {all}",
    "single spaces": "Pred 0 Pred 1\nActual 0 {tn} {fp}\nActual 1 {fn} {tp}",
    "long labels": "                 Predicted Positive  Predicted Negative\nActual Positive  {tp}  {fn}\nActual Negative  {fp}  {tn}",
    "columns in another order": ",pred_yes,pred_no\ntrue_no,{fp},{tn}\ntrue_yes,{tp},{fn}",
    "disease": ",Disease present,Disease absent,Total\nTest positive,{tp},{fp},{high}\nTest negative,{fn},{tn},{low}\nTotal,{pos},{neg},{all}",
    "no disease": "\tDisease\tNo disease\nTest +\t{tp}\t{fp}\nTest −\t{fn}\t{tn}",
    "cancer": ";Cancer;No cancer\nTest positive;{tp};{fp}\nTest negative;{fn};{tn}",
    "epiR": "          Outcome +    Outcome -      Total\nTest +  {tp}  {fp}  {high}\nTest -  {fn}  {tn}  {low}\nTotal  {pos}  {neg}  {all}",
    "backslash": "| Actual \\ Predicted | Spam | Not spam |\n|---|---|---|\n| Spam | {tp:,} | {fn:,} |\n| Not spam | {fp:,} | {tn:,} |",
    "merged cells": "My check,,,\n,,,\n,,Actual,\n,,Yes,No\nPredicted,Yes,{tp},{fp}\n,No,{fn},{tn}",
    "percent columns": ",Predicted 1,%,Predicted 0,%\nActual 1,{tp},54%,{fn},12%\nActual 0,{fp},6%,{tn},28%",
    "recall beside": "actual,no,yes,recall\nno,{tn},{fp},0.82\nyes,{fn},{tp},0.82\nprecision,0.7,0.9,",
    "rates below": "actual,0,1\n0,{tn},{fp}\n1,{fn},{tp}\n\nNormalised\nactual,0,1\n0,0.8,0.2\n1,0.1,0.9",
    "remark": "Rows: predicted, columns: actual\n,no,yes\nno,{tn},{fn}\nyes,{fp},{tp}",
    "grid": "+--------+------+------+\n| | Judge: PASS | Judge: FAIL |\n+===+===+===+\n| Human: PASS | {tp} | {fn} |\n| Human: FAIL | {fp} | {tn} |\n+---+---+---+",
    "latex": " & Pred. yes & Pred. no \\\\\n\\hline\nTrue yes & {tp} & {fn} \\\\\nTrue no & {fp} & {tn} \\\\",
    "long": "y_true,y_pred,count\n0,0,{tn}\n0,1,{fp}\n1,0,{fn}\n1,1,{tp}",
    "tibble": "# A tibble: 4 × 3\n  truth .pred_class     n\n  <fct> <fct>       <int>\n1 no no {tn}\n2 no yes {fp}\n3 yes no {fn}\n4 yes yes {tp}",
    "value_counts": "actual  predicted  count\nno  no  {tn}\n    yes  {fp}\nyes  no  {fn}\n    yes  {tp}",
    "arrow": "Predicted →,0,1\n0,{tn},{fp}\n1,{fn},{tp}",
    "two arrows": "Predicted ↓ Actual →,0,1\n0,{tn},{fn}\n1,{fp},{tp}",
    "reviewer": ",AI label: yes,AI label: no\nReviewer: yes,{tp},{fn}\nReviewer: no,{fp},{tn}",
    "index test": ",Reference test +,Reference test -\nIndex test +,{tp},{fp}\nIndex test -,{fn},{tn}",
    "empty totals": ",Pred no,Pred yes,Total\nActual no,{tn},{fp},\nActual yes,{fn},{tp},",
    "metrics to the right": ",Pred no,Pred yes,,Accuracy,0.82\nActual no,{tn},{fp},,Recall,0.8\nActual yes,{fn},{tp},,,",
    "share first": ",Pred no,Pred yes\nActual no,28.0% ({tn}),6.0% ({fp})\nActual yes,12.0% ({fn}),54.0% ({tp})",
    "no index": "pred_neg,pred_pos\n{tn},{fp}\n{fn},{tp}",
    "french": "VP={tp} FP={fp} FN={fn} VN={tn}",
    "polars": "y_true,y_pred,len\n0,0,{tn}\n0,1,{fp}\n1,0,{fn}\n1,1,{tp}",
    "psql": " actual | predicted | count\n--------+-----------+------\n t | t | {tp}\n f | t | {fp}\n t | f | {fn}\n f | f | {tn}\n(4 rows)",
    "not spam": ",Predicted spam,Predicted not spam\nActual spam,{tp},{fn}\nActual not spam,{fp},{tn}",
    "weka with numbers": "   a   b   <-- classified as\n {tn}  {fp} |   a = 0\n  {fn}  {tp} |   b = 1",
}  # fmt: skip
BARE = {
    "numpy": "array([[{tn}, {fp}],\n       [{fn}, {tp}]], dtype=int64)",
    "floats": "Confusion matrix:\n[[{tn}. {fp}.]\n [{fn}. {tp}.]]",
    "list": "[[{tn}, {fp}], [{fn}, {tp}]]",
    "tensor": "tensor([[{tn}, {fp}], [{fn}, {tp}]])",
    "savetxt": "{tn:.18e} {fp:.18e}\n{fn:.18e} {tp:.18e}",
    "csv": "{tn},{fp}\n{fn},{tp}",
    "matlab": "C = 2×2\n\n    {tn}    {fp}\n    {fn}   {tp}",
    "matlab typed": "C = [{tn} {fp}; {fn} {tp}]",
    "r": "     [,1] [,2]\n[1,]  {tn}  {fp}\n[2,]  {fn}  {tp}",
    "json": '{{"accuracy": 0.8, "confusion_matrix": [[{tn}, {fp}], [{fn}, {tp}]]}}',
    "pandas": "    0    1\n0  {tn}   {fp}\n1  {fn}  {tp}",
    "sums": "{tn}\t{fp}\t{neg}\n{fn}\t{tp}\t{pos}\n{low}\t{high}\t{all}",
}


def matrices():
    rng = np.random.default_rng(0)
    yield USUAL
    for largest in (2, 3, 30, 3000, 10**7):
        for _ in range(3):
            yield ql.ConfusionMatrix(
                **dict(zip(vars(USUAL), rng.integers(0, largest, 4).tolist(), strict=True))
            )


def written(layout, m):
    sums = {
        "pos": m.positives,
        "neg": m.negatives,
        "high": m.flagged,
        "low": m.total - m.flagged,
        "all": m.total,
    }
    return layout.format(**vars(m), **sums)


@pytest.mark.parametrize("name", SETTLED)
def test_any_matrix_reads_back_equal(name):
    for matrix in matrices():
        assert ql.read_confusion_matrix(written(SETTLED[name], matrix)) == matrix


@pytest.mark.parametrize("name", SETTLED)
def test_as_saved_on_windows_in_capitals_under_a_title(name):
    text = written(SETTLED[name], USUAL)
    if "json" not in name and "dict" not in name and name != "latex":
        text = f"Spring check\n\n{text.upper() if 'weka' not in name else text}\n\n"
    for encoding in ("utf-8-sig", "utf-16"):
        assert ql.read_confusion_matrix(text.replace("\n", "\r\n").encode(encoding)) == USUAL


@pytest.mark.parametrize("name", BARE)
def test_bare_numbers_ask_and_then_read_back_equal(name):
    for m in matrices():
        text = written(BARE[name], m)
        with pytest.raises(ql.AmbiguousInput, match="truth"):
            ql.read_confusion_matrix(text)
        assert ql.read_confusion_matrix(text, truth="rows", positive=1) == m
        turned = ql.ConfusionMatrix(tp=m.tn, fp=m.fp, fn=m.fn, tn=m.tp)
        assert ql.read_confusion_matrix(text, truth="columns", positive=0) == turned


@pytest.mark.parametrize(
    "text",
    [
        "predicted  0  1\n0  70  15\n1  30  135",
        "Actual/Predicted,0,1\n0,70,15\n1,30,135",
        "Predictions\n,0,1\n0,70,15\n1,30,135",
        "col_0   0    1\nrow_0\n0  70  15\n1  30  135",
        ",actual 0,actual 1\nactual 0,70,15\nactual 1,30,135",
        "label_prediction,0.0,1.0\n0.0,70,15\n1.0,30,135",
        "Count of id,Column Labels,,\nRow Labels,0,1,Grand Total\n0,70,15,85\n1,30,135,165\nGrand Total,100,150,250",
        ",PCR test negative,PCR test positive\nAntigen negative,70,15\nAntigen positive,30,135",
        "yes,no\n135,30\n15,70",
        "labels=[1, 0]\n[[135 30]\n [15 70]]",
        '{"target_names": ["1", "0"], "cm": [[135, 30], [15, 70]]}',
        "Var1,Var2,Freq\n0,0,70\n0,1,15\n1,0,30\n1,1,135",
        '{"labels": ["no", "yes"], "matrix": [[70, 15], [30, 135]]}',
    ],
)
def test_words_that_do_not_settle_the_axes(text):
    with pytest.raises(ql.AmbiguousInput) as asked:
        ql.read_confusion_matrix(text)
    assert (asked.value.argument, asked.value.choices) == ("truth", ("rows", "columns"))
    assert ql.read_confusion_matrix(text, truth="rows") == USUAL


def test_python_objects_and_workbooks():
    truth, verdict = np.repeat([[1, 0, 1, 0], [1, 1, 0, 0]], [135, 15, 30, 70], axis=1)
    table = pd.crosstab(verdict, truth, rownames=["predicted"], colnames=["actual"], margins=True)
    table.to_excel(book := io.BytesIO())
    rows = pd.DataFrame({"truth": truth, "verdict": verdict})
    for source in (
        table,
        str(table),
        table.T,
        table.to_csv(),
        book.getvalue(),
        vars(USUAL),
        rows,
        rows.value_counts(),
    ):
        assert ql.read_confusion_matrix(source) == USUAL
    assert ql.read_confusion_matrix(np.array([[70, 15], [30, 135]]), truth="rows", positive=1) == USUAL


@pytest.mark.parametrize(
    "text",
    [
        "Cut-off;TP;FP;FN;TN\n0,5;135;15;30;70\n\n0,25;150;40;15;45\n",
        "threshold,0.25,0.5\ntp,150,135\nfp,40,15\nfn,15,30\ntn,45,70",
        "threshold 0.25: TP=150 FP=40 FN=15 TN=45\nthreshold 0.5: TP=135 FP=15 FN=30 TN=70",
        "Threshold = 0.25\nactual,0,1\n0,45,40\n1,15,150\nThreshold = 0.5\nactual,0,1\n0,70,15\n1,30,135",
        '{"thresholds": [0.25, 0.5], "tp": [150, 135], "fp": [40, 15], "fn": [15, 30], "tn": [45, 70]}',
        '{"0.25": {"tp": 150, "fp": 40, "fn": 15, "tn": 45}, "0.5": {"tp": 135, "fp": 15, "fn": 30, "tn": 70}}',
        "\n".join(json.dumps({**m, "threshold": t}) for t, m in ((0.5, vars(USUAL)), (0.25, {"tp": 150, "fp": 40, "fn": 15, "tn": 45}))),
        "threshold,actual,predicted,n\n.5,1,1,135\n.5,0,1,15\n.5,1,0,30\n.5,0,0,70\n.25,1,1,150\n.25,0,1,40\n.25,1,0,15\n.25,0,0,45",
    ],
)  # fmt: skip
def test_one_matrix_for_each_threshold(text):
    assert ql.read_confusion_matrices(text) == {
        0.25: ql.ConfusionMatrix(tp=150, fp=40, fn=15, tn=45),
        0.5: USUAL,
    }
    assert ql.read_confusion_matrix(text, only=0.5) == USUAL


def test_every_class_against_the_rest():
    counts = np.random.default_rng(1).integers(0, 50, (4, 4))
    table = pd.DataFrame(counts, index=pd.Index(list("abcd"), name="actual"), columns=list("abcd"))
    found = ql.read_confusion_matrices(table.to_csv(), positive="every class")
    for at, name in enumerate("abcd"):
        assert (found[name].tp, found[name].positives) == (counts[at, at], counts[at].sum())
        assert (found[name].flagged, found[name].total) == (counts[:, at].sum(), counts.sum())


def test_reports_give_the_counts_behind_them_or_ask():
    rng, settled = np.random.default_rng(2), 0
    for _ in range(60):
        counts = rng.integers(1, 60, (size := rng.integers(2, 4), size))
        lines = [
            f"{name} {counts[at, at] / counts[:, at].sum():.2f} {counts[at, at] / counts[at].sum():.2f} 0.50 {counts[at].sum()}"
            for at, name in enumerate(range(size))
        ]
        try:
            found = ql.read_confusion_matrix(
                "\n".join(["precision recall f1-score support", *lines]), positive=1
            )
        except ql.AmbiguousInput:
            continue
        assert (found.tp, found.positives, found.flagged) == (
            counts[1, 1],
            counts[1].sum(),
            counts[:, 1].sum(),
        )
        settled += 1
    assert settled > 20


def test_averages_over_folds_are_asked_about():
    text = "tp,fp,fn,tn\n44.5,1.9,0.5,3.1"
    with pytest.raises(ql.AmbiguousInput, match="averages over folds"):
        ql.read_confusion_matrix(text)
    assert ql.read_confusion_matrix(text, averaged_over=10) == ql.ConfusionMatrix(tp=445, fp=19, fn=5, tn=31)


@pytest.mark.parametrize(
    "text",
    [
        "actual,0,1\n0,80%,20%\n1,10%,90%",
        "actual;0;1\n0;0,4;0,1\n1;0,05;0,45",
        "Sensitivity: 90%\nSpecificity: 0.8",
    ],
)
def test_rates_need_the_class_sizes(text):
    with pytest.raises(ql.AmbiguousInput, match="rates, not counts"):
        ql.read_confusion_matrix(text)
    found = ql.read_confusion_matrix(text, positives=10, negatives=100)
    assert vars(found) == pytest.approx({"tp": 9, "fp": 20, "fn": 1, "tn": 80})


@pytest.mark.parametrize("failed", ["ERROR", "<NA>"])
def test_a_column_of_failed_verdicts_is_no_class(failed):
    text = f"human,PASS,FAIL,{failed}\nPASS,135,30,4\nFAIL,15,70,5"
    with pytest.raises(ql.AmbiguousInput, match="9 values"):
        ql.read_confusion_matrix(text)
    assert ql.read_confusion_matrix(text, unclear="leave out") == USUAL


def test_what_is_easily_taken_for_something_else():
    pivot = "actual,no,yes,Grand Total\nno,70,,70\nyes,30,135,165"
    assert ql.read_confusion_matrix(pivot) == ql.ConfusionMatrix(tp=135, fp=0, fn=30, tn=70)
    income = "actual,predicted,n\n>50K,>50K,135\n<=50K,>50K,15\n>50K,<=50K,30\n<=50K,<=50K,70"
    assert ql.read_confusion_matrix(income, positive=">50K") == USUAL
    topics = "topic,tp,fp,fn,tn\nService,41,7,12,140\nOverall,4,5,6,70\nPrice,10,2,3,40"
    assert len(ql.read_confusion_matrices(topics)) == 3
    assert len(ql.read_confusion_matrices(topics.replace("4,5,6,70", "51,9,15,180"))) == 2
    with pytest.raises(ql.AmbiguousInput, match="no labels"):
        ql.read_confusion_matrix("[[135, 30], [15, 70]]", truth="rows", positive="yes")


def test_thousands():
    assert ql.read_confusion_matrix("TP: 1 041\nFP: 7\nFN: 12\nTN: 14 000").tn == 14_000
    assert ql.read_confusion_matrix('actual,0,1\n0,"7,000",15\n1,30,"1,350"').tp == 1350
    with pytest.raises(ql.AmbiguousInput, match="decimal mark"):
        ql.read_confusion_matrix("actual;0;1\n0;7.000;15\n1;30;1.350")
    assert ql.read_confusion_matrix("actual;0;1\n0;7.000;15\n1;30;1.350", decimal="comma").tp == 1350


def test_named_cells_ignore_answers_meant_for_another_file():
    text = "tp=135 fp=15 fn=30 tn=70"
    assert ql.read_confusion_matrix(text, truth="columns", positive="spam") == USUAL
    with pytest.raises(ql.AmbiguousInput, match="no class 0"):
        ql.read_confusion_matrix(text, positive=0)
    assert ql.read_confusion_matrix(text, truth="swapped") == ql.ConfusionMatrix(tp=135, fp=30, fn=15, tn=70)
    assert "Of 165 truly positive, 135 were flagged" in read_file(text).notes[0]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("tp=135 fp=-15 fn=30 tn=70", "fp must not be negative"),
        ("tp,fp,fn,tn\n135,,30,70", "fp must be a number"),
        ("tp: 135\nfp: 15\nfn: 30", "no number for tn"),
        ("TP: 41, FP: 7, FN: 12, TN: 14k", "no number for tn"),
        ("threshold,tp,fp,fn\n0.3,9,4,1\n0.5,8,2,2", "no column for tn"),
        ("tp=41 fp=7 fn=12 tn=14_000", "no number for tn"),
        ("actual,predicted,n\nyes,yes,41\nno,yes,<10\nyes,no,12\nno,no,140", "<10|count"),
        (
            ",Correct,Incorrect\nActual positive,41,12\nActual negative,140,7",
            "whether the classifier was right",
        ),
        ("70 15 30 135", "any order"),
        ("actual,0,1,All\n0,70,15,85\n1,30,135,156", "not the sums"),
        ("actual,0,1\n0,0.7,0.1\n1,0.3,0.9", "Give the counts"),
        ("threshold,tp,fp,fn,tn\n0.5,1,2,3,4\n0.5,2,2,2,4", "more than one row"),
        ("label,score\n1,0.9\n0,0.2\n1,0.3", "read_predictions"),
        ("absent.csv", "absent.csv"),
        ("", "empty"),
    ],
)
def test_refusals_name_the_cause(text, cause):
    with pytest.raises(ql.InputError, match=cause):
        ql.read_confusion_matrix(text)
