"""Rows as people save them give the tally of the clean rows."""

import gzip
import io
import json

import numpy as np
import pandas as pd
import pytest
from scipy.special import logit

import quantlab as ql
from quantlab.loading import File, load
from quantlab.readers import read_file

RNG = np.random.default_rng(0)
LABEL = (RNG.random(300) < 0.4).astype(int)
SCORE = np.clip(RNG.normal(0.3 + 0.4 * LABEL, 0.2), 0.001, 0.999).round(3)
SCORE[SCORE == 0.5] = 0.51
ROWS = pd.DataFrame({"label": LABEL, "score": SCORE})
CLEAN = ql.tally(ROWS, score="score", label="label")
FLAG, CSV = SCORE > 0.5, ROWS.to_csv(index=False)
WINNING = np.maximum(SCORE, 1 - SCORE).round(3)


def table(**columns):
    return pd.DataFrame(columns).to_csv(index=False)


def said(values, yes, no):
    return np.where(values, yes, no)


def saved(frame, how, **options):
    getattr(frame, how)(file := io.BytesIO(), **options)
    return file.getvalue()


SCORED = {
    "clean": CSV,
    "semicolons and decimal commas": ROWS.to_csv(index=False, sep=";", decimal=","),
    "quoted decimal commas": ROWS.to_csv(index=False, decimal=","),
    "excel's hint": "sep=;\n" + CSV.replace(",", ";"),
    "utf-16 tabs": ROWS.to_csv(index=False, sep="\t").encode("utf-16"),
    "windows": table(Réel=said(LABEL, "oui", "non"), score=SCORE, texte="café").replace("\n", "\r\n").encode("cp1252"),
    "old mac": CSV.replace("\n", "\r"),
    "spaces": CSV.replace(",", " , ").upper(),
    "r": '"label" "score"\n' + ROWS.to_csv(sep=" ", header=False),
    "markdown": "| label | score |\n|---|---|\n" + "".join(f"| {a} | {b} |\n" for a, b in zip(LABEL, SCORE, strict=True)),
    "titles": "Model scores, spring\nExported,2025-03-01\n\n" + CSV,
    "padded": "Results,,,\n,,,\n" + CSV.replace("\n", ",,\n") + ",,,\n",
    "empty rows": CSV.replace("\n", "\n\n"),
    "header again": ROWS[:100].to_csv(index=False) + ROWS[100:].to_csv(index=False),
    "total": CSV + "Total,151.2\n",
    "mean, named under the ids": ROWS.to_csv(index_label="id") + "Mean,,0.46\n",
    "percent signs": table(truth=said(LABEL, "TRUE", "false"), score=[f"{100 * s:.1f} %" for s in SCORE]),
    "percentages": table(truth=said(LABEL, "+1", "-1"), probability=(100 * SCORE).round(1)),
    "tidymodels": pd.DataFrame({".pred_yes": SCORE, ".pred_no": 1 - SCORE, ".pred_class": said(FLAG, "yes", "no"), "truth": said(LABEL, "yes", "no")}).to_csv(),
    "the other class": table(truth=said(LABEL, "pass", "fail"), prob_fail=(1 - SCORE).round(3)),
    "pipeline": table(gold=LABEL, label=said(FLAG, "LABEL_1", "LABEL_0"), score=WINNING),
    "judge with confidence": table(human=said(LABEL, "PASS", "FAIL"), verdict=said(FLAG, "Pass", "Fail"), confidence=WINNING),
    "verdict beside score": table(model="v2", y_true=LABEL, y_pred=FLAG.astype(int), y_prob=SCORE),
    "flags about other things": table(human_reviewed=FLAG, is_gold=FLAG, is_test=FLAG, label=LABEL, score=SCORE),
    "a pipeline under its own name": table(true_label=LABEL, hf_label=said(FLAG, "POSITIVE", "NEGATIVE"), hf_score=WINNING),
    "the negative's probability": table(label=LABEL, prob_neg=(1 - SCORE).round(3)),
    "no is part of the name": table(actual=said(LABEL, "Yes", "No"), no_show_probability=SCORE),
    "aggregated": ROWS.value_counts().reset_index().to_csv(index=False),
    "json lines": ROWS.to_json(orient="records", lines=True),
    "json columns": ROWS.to_json(),
    "json split": ROWS.to_json(orient="split"),
    "all scores of a pipeline": "\n".join(
        json.dumps({"gold": int(y), "out": [{"label": "LABEL_1", "score": s}, {"label": "LABEL_0", "score": 1 - s}]})
        for y, s in zip(LABEL, SCORE, strict=True)
    ),
    "parquet": saved(ROWS.astype({"label": bool, "score": np.float32}), "to_parquet"),
    "parquet with lists": saved(ROWS.assign(tags=[["a"]] * 300), "to_parquet"),
    "workbook": saved(ROWS, "to_excel", startrow=3, startcol=1),
    "gzip": gzip.compress(CSV.encode()),
}  # fmt: skip


def same_counts(found, expected=CLEAN):
    cuts = np.arange(1, 100) / 100
    return found.matrix(cuts) == expected.matrix(cuts) and found.total == expected.total


@pytest.mark.parametrize("name", SCORED)
def test_each_form_gives_the_clean_counts_at_every_threshold(name):
    assert same_counts(ql.read_predictions(SCORED[name]))


def test_logits_and_other_numbers():
    assert ql.read_predictions(table(label=LABEL, logit=logit(SCORE))).matrix() == CLEAN.matrix()
    pair = table(label=LABEL, logit_0=np.log(1 - SCORE) + 3, logit_1=np.log(SCORE) + 3)
    assert ql.read_predictions(pair).matrix() == CLEAN.matrix()
    margins = ql.read_predictions(table(label=LABEL, margin=40 * SCORE - 20))
    assert margins.matrix(0) == CLEAN.matrix()
    with pytest.raises(ql.AmbiguousInput, match="threshold"):
        ql.estimate(margins, margins, sampling="random")


def test_a_lone_column_with_decimal_commas():
    assert ql.read_predictions("Score\n0,9\n0,25\n0,7\n").counts() == ql.Counts(flagged=2, total=3)


def test_counting_the_other_class_turns_the_score():
    found, m = ql.read_predictions(CSV, positive=0).matrix(), CLEAN.matrix()
    assert found == ql.ConfusionMatrix(tp=m.tn, fp=m.fn, fn=m.fp, tn=m.tp)


def test_several_classes():
    truth, shares = RNG.choice(list("abc"), 200), RNG.dirichlet([1, 1, 1], 200)
    verdict = np.array(list("abc"))[shares.argmax(1)]
    by_verdict = read_file(
        table(truth=truth, pred=verdict, score=shares.max(1)), positive="every class"
    ).parts
    by_score = read_file(
        table(truth=truth, p_a=shares[:, 0], p_b=shares[:, 1], p_c=shares[:, 2]), positive="every class"
    ).parts
    for at, name in enumerate("abc"):
        assert by_verdict[name].validation.matrix().tp == ((truth == name) & (verdict == name)).sum()
        assert by_score[name].validation.matrix().tp == ((truth == name) & (shares[:, at] > 0.5)).sum()


@pytest.mark.parametrize(
    ("text", "argument"),
    [
        (table(x=LABEL, value=SCORE), "score"),
        (ROWS.to_csv(index=False, header=False), "score"),
        (table(label=said(FLAG, "yes", "no"), score=WINNING), "flagged"),
        (table(human=LABEL, verdict=FLAG, confidence=RNG.random(300).round(2)), "score_of"),
        (table(truth=said(LABEL, "cat", "dog"), pred=FLAG), "positive"),
        (table(label=np.where(np.arange(300) < 200, LABEL, -1), score=SCORE), "unclear"),
        (table(id=range(300), label=LABEL, score=SCORE, count=7), "count"),
        (table(label=LABEL, score=SCORE, group=said(FLAG, "Acme", "ACME")), "case"),
        (table(label=LABEL, score=SCORE, group=said(FLAG, "01/02/2025", "01/03/2025")), "dates"),
        (table(label=LABEL, score=SCORE, topic=said(FLAG, "a", "b")), "only"),
        (table(annotator_1=LABEL, annotator_2=LABEL, score=SCORE), "label"),
        (table(label=LABEL, probability=logit(SCORE)), "scale"),
        (table(judge=FLAG, human_agrees=LABEL), "label"),
        (table(label=FLAG, score=SCORE), "flagged"),
        ("month,pred,volume\nJan,1,20\nJan,0,80\nFeb,1,31\nFeb,0,69", "count"),
        (table(label=LABEL, credit_score=(800 * SCORE).round(), pd=SCORE), "score"),
        (table(label=np.where(np.arange(300) < 200, LABEL, 99), score=SCORE), "unclear"),
        (table(label=LABEL, prob_negative=SCORE), "score_of"),
        (table(id=range(300), flagged=said(FLAG, "yes", "")), "unclear"),
        (CSV + "1,timeout\n", "unclear"),
    ],
)
def test_doubt_becomes_a_question_whose_choices_lead_on(text, argument):
    with pytest.raises(ql.AmbiguousInput) as asked:
        ql.read_predictions(text)
    assert asked.value.argument == argument
    try:
        assert ql.read_predictions(text, **{argument: asked.value.choices[0]}).total > 0
    except ql.AmbiguousInput as again:
        assert again.argument != argument


def test_failed_verdicts_are_never_negatives():
    text = table(judge=["PASS"] * 20 + ["FAIL"] * 10 + ["error: 429"] * 24)
    with pytest.raises(ql.AmbiguousInput, match="24 values"):
        ql.read_predictions(text)
    found = ql.read_predictions(text, unclear="leave out")
    assert found.counts() == ql.Counts(flagged=20, total=30)
    assert (found.total, "Kept with no output: 24 rows." in found.notes) == (54, True)


def test_rows_without_a_score_are_reported():
    found = ql.read_predictions(CSV + "1,\n0,NaN\n1,inf\nSource: my notes\n")
    assert same_counts(found.with_output) and found.labels == 303
    assert {"Kept with no output: 3 rows.", "Skipped 1 line of text among the rows."} <= set(found.notes)


@pytest.mark.parametrize(
    "form",
    [
        "%Y-%m-%d",
        "%Y/%m/%d",
        "%d/%m/%Y",
        "%m/%d/%y",
        "%d.%m.%Y",
        "%d-%b-%Y",
        "%B %d, %Y",
        "%Y-%m-%dT23:30:00+02:00",
        "%m/%d/%Y 1:05 PM",
    ],
)
def test_dates_by_period(form):
    days = pd.Series(pd.date_range("2024-12-01", periods=300))
    text = table(score=SCORE, when=days.dt.strftime(form))
    starts = {"day": days, "week": days - pd.to_timedelta(days.dt.day_of_week, "D")}
    starts |= {
        "month": days.map(lambda day: day.replace(day=1)),
        "year": days.map(lambda day: day.replace(month=1, day=1)),
    }
    for period, start in starts.items():
        found = ql.read_predictions(text, group="when", period=period)
        assert (
            dict(zip(found.groups, found.counts(by="group").total, strict=True))
            == start.astype(str).value_counts().to_dict()
        )


def test_a_split_hides_the_targets_labels():
    text = table(label=LABEL, score=SCORE, split=said(np.arange(300) < 100, "Validation", "target"))
    sides = {part: ql.read_predictions(text, part=part) for part in ("validation", "target", "truth", None)}
    assert {part: (side.total, side.labels) for part, side in sides.items()} == {
        "validation": (100, 100),
        "target": (200, 0),
        "truth": (200, 200),
        None: (300, 300),
    }


def test_one_line_an_entity():
    assert ql.read_predictions("company,N,K\nNA,0,0\n007,12,3") == ql.Counts(flagged=[0, 3], total=[0, 12])
    assert read_file("company,paragraphs,flagged\nNA,2,0\n007,12,1").parts[""].entities == ("NA", "007")
    assert ql.read_predictions("flagged,n\n1,400\n0,600").counts() == ql.Counts(flagged=400, total=1000)


def test_a_target_is_read_like_its_validation():
    labelled = table(truth=said(LABEL, "politics", "sports"), probability=100 * SCORE)
    sports = File(labelled, answers={"positive": "sports"})
    target = load(sports, target=table(probability=[0.2, 0.9, 0.7])).target
    assert target.counts(0.99) == ql.Counts(flagged=3, total=3)
    with pytest.raises(ql.AmbiguousInput, match=r"scores.*target_scale"):
        load(CSV, target=table(score=100 * SCORE))
    with pytest.raises(ql.AmbiguousInput, match="counts 'sports'"):
        load(sports, target=table(pred=LABEL))
    assert load(sports, target=table(prob_sports=[0.2, 0.9, 0.7])).target.counts() == ql.Counts(
        flagged=2, total=3
    )


def test_a_tick_or_a_blank():
    text = table(id=range(300), flagged=said(FLAG, "yes", ""))
    assert ql.read_predictions(text, unclear="negative").counts() == CLEAN.counts()


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("label,score\n" + "1,0,9\n0,0,25\n" * 5, "more cells than the header"),
        (CSV + "1,0.5,7\n", "Line 302"),
        (CSV + '1,"0.5\n0,0.1\n', "never closed"),
        ('text,label,score\n"hello,1,0.9\nb,0,0.1\n12",0,0.2\ne,1,0.7\nf,0,0.3', "swallows"),
        ("label,score\n", "no rows"),
        ("company,N,K\na,3,1\nb,2,5", r"row 2 \('b'\) has more flagged"),
        ("company,N,K\na,3,1\nb,2,-1", "'-1', data row 2"),
        ("company,N,K\na,3,1\na,2,1", "more than one line"),
        ('{"score": 0.5}\n{"score": ', "Line 2"),
        (b"PAR1 not really", "damaged"),
        (b"PK\x03\x04 not really", "damaged"),
    ],
)
def test_refusals_name_the_cause(text, cause):
    with pytest.raises(ql.InputError, match=cause):
        ql.read_predictions(text)


@pytest.mark.parametrize("precision", [np.float32, np.float64])
def test_parquet_parts_counted_in_duckdb_read_as_the_rows_in_memory(precision, tmp_path):
    rows = pd.DataFrame(
        {
            "score": np.where(np.arange(300) % 50 == 7, np.nan, SCORE.round(2)).astype(precision),
            "human": np.where(np.arange(300) == 234, "ERROR", said(LABEL, "PASS", "FAIL")),
            "day": pd.date_range("2025-01-01", periods=300).date,
            "topic": pd.array(np.arange(300) % 2),
        }
    )
    for at in range(3):
        rows[100 * at : 100 * at + 100].to_parquet(tmp_path / f"{at}.parquet")
    with pytest.raises(ql.AmbiguousInput, match="first in data row 235"):
        read_file(tmp_path)
    options = {"unclear": "leave out", "group": "day", "period": "month", "thresholds": [0.333]}
    assert read_file(tmp_path, **options).parts == read_file(rows, **options).parts


def test_a_whole_number_is_one_group_with_or_without_its_point():
    assert list(ql.read_predictions("group,flagged\n7,1\n7.0,0\n007,1").groups) == ["007", "7"]
    assert list(ql.read_predictions("group,flagged\n1.0,1\n1.5,0").groups) == ["1.0", "1.5"]
