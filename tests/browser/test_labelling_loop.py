import io

import numpy as np
import pandas as pd

import quantlab as ql
from quantlab import words
from quantlab.simulation.classifier import Classifier

ROWS = Classifier(0.8, 0.1).rows(8000, 0.15, np.random.default_rng(0)).astype({"label": int})


def fill(content, path, rows=None):
    sheet = pd.read_excel(io.BytesIO(content), header=1)
    assert sheet["label"].isna().all()
    sheet["label"] = pd.Series(ROWS["label"][sheet["item"]].to_numpy()).head(rows)
    sheet.sample(frac=1, random_state=0).to_csv(path, index=False, sep=";")
    return sheet


def interval(result):
    return f"{words.percent(result.low)} to {words.percent(result.high)}"


def test_two_rounds_on_three_days_narrow_the_interval(visitors, tmp_path):
    target, first, second = (tmp_path / f"{name}.csv" for name in ("target", "first", "second"))
    ROWS.assign(item=ROWS.index, shop=ROWS.index % 20).drop(columns="label").to_csv(target, index=False)
    monday = visitors().open("plan_labels", margin=0.025, tpr=0.9, fpr=0.05).upload(target)
    assert "first round of 100" in monday.text
    drawn = fill(monday.download("Rows to label"), first, 100)

    tuesday = visitors().open("plan_labels").upload(first, 1)
    before = ql.read_sheet(first, target).estimate()
    assert interval(before) in tuesday.answers[0]
    assert "from 100 labels. About" in tuesday.answers[1] and "would reach ±2.5." in tuesday.answers[1]
    more = fill(tuesday.upload(target).download("Next sheet"), second)
    assert not set(drawn["item"]) & set(more["item"]) and f"About {len(more)} more" in tuesday.answers[1]

    wednesday = visitors().open("plan_labels").upload([first, second], 1).upload(target)
    after = ql.read_sheet([first, second], target).estimate()
    assert (
        interval(after) in wednesday.answers[0] and f"from {100 + len(more)} labels" in wednesday.answers[1]
    )
    assert after.high - after.low < 0.7 * (before.high - before.low)
    assert interval(after) in wednesday.click("See it on the Estimate page").answer
    assert interval(after) in wednesday.back().answer

    wednesday.click("Change").select("Role of shop", "Group, system or date")
    assert "Share by group" in wednesday.click("See it on the Estimate page").click("By group").text

    pd.concat([drawn, drawn.head(1)]).to_csv(first, index=False)
    assert f"Duplicate ids in the sheet: '{drawn['quantlab_id'][0]}'" in monday.upload(first).text
