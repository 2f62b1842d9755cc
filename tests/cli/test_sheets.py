"""A filled sheet in the place of VALIDATION."""

import json

import numpy as np
import pandas as pd
import pytest

import quantlab as ql
from quantlab.simulation.classifier import Classifier

ROWS = Classifier(0.85, 0.1).rows(2000, 0.2, np.random.default_rng(0))
FILES = "sheet.csv", "rows.csv"


@pytest.fixture(autouse=True)
def sheet(tmp_path, monkeypatch):
    """It counts the failures, and has one gap."""
    monkeypatch.chdir(tmp_path)
    days = pd.date_range("2025-01-01", periods=50).repeat(40)
    judge = np.where(ROWS["score"] > 0.5, "fail", "pass")
    pd.DataFrame({"item": ROWS.index, "day": days, "prediction": judge}).to_csv("rows.csv", index=False)
    drawn = ql.draw_sheet("rows.csv", 300, positive="fail")
    drawn["label"] = np.where(ROWS["label"][drawn["item"].astype(int)], "fail", "pass")
    drawn.drop(drawn.index[5]).to_csv("sheet.csv", index=False)


def test_the_other_target_counts_the_sheets_class(cli):
    assert json.loads(cli("estimate", *FILES, "--against", "rows.csv", "--json")[1])["value"] == 0


def test_json_has_the_sheets_warnings(cli):
    sheet = pd.read_csv("sheet.csv")
    sheet.assign(label=sheet["label"].mask(sheet.index % 10 == 3)).to_csv("sheet.csv", index=False)
    warnings = json.loads(cli("estimate", *FILES, "--json")[1])["warnings"]
    assert tuple(warnings) == ql.read_sheet(*FILES).estimate().warnings and "30 " in warnings[0]


def test_the_rows_can_be_grouped_afterwards(cli):
    table = json.loads(cli("groups", *FILES, "--group", "day", "--period", "month", "--json")[1])
    assert [(row["group"], row["total"]) for row in table] == [("2025-01-01", 1240), ("2025-02-01", 760)]
    assert table[0]["low"] < ROWS["label"][:1240].mean() < table[0]["high"]


def test_another_class_is_refused(cli):
    assert cli("estimate", *FILES, "--positive", "FAIL")[0] == 0
    status, _, error = cli("estimate", *FILES, "--positive", "pass")
    assert status == 2 and "drawn with positive 'fail'" in error


def test_it_serves_a_threshold_and_a_further_plan(cli):
    point = json.loads(cli("threshold", *FILES, "--prevalence", 0.2, "-n", 1000, "--json")[1])
    assert point["tpr"] == ql.choose_threshold(ql.read_sheet(*FILES).rows, prevalence=0.2, n=1000).tpr
    assert cli("plan", "rows.csv", "--pilot", "sheet.csv", "--budget", 500, "-o", "new.csv")[0] == 0
    new = pd.read_csv("new.csv")
    assert len(new) == 500 and "read.positive=fail" in new["quantlab_design"][0]


@pytest.mark.parametrize("more", [(), ("--against", "400/1000")])
def test_a_sheet_of_entities_says_that_estimate_counts_rows(cli, more):
    drawn = ql.draw_sheet("rows.csv", 10, labelled="entities", group="day", positive="fail")
    drawn.assign(label=ROWS["label"][drawn["item"].astype(int)].to_numpy(int)).to_csv(
        "sheet.csv", index=False
    )
    assert "This is a share of rows" in json.loads(cli("estimate", *FILES, *more, "--json")[1])["warnings"][0]
    assert "share of rows" not in cli("rollup", *FILES)[1]
