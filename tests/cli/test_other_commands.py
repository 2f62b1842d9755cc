import json

import pandas as pd
import pytest

import quantlab as ql
from quantlab.examples import EXAMPLES

MATRIX = "tp=135,fp=15,fn=30,tn=70"
RANDOM = "--sampling", "random", "--json"


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ("months", "companies"):
        (tmp_path / f"{name}.csv").write_bytes(EXAMPLES[name].csv)
    (tmp_path / "nk.csv").write_text("company,N,K\n007,0,0\nNA,3,1\n=A1,40,9\n")


def sides(name, **options):
    return [ql.read_predictions(name, part=part, **options) for part in ("validation", "target")]


def test_groups_match_the_library(cli):
    status, printed, _ = cli("groups", "months.csv", *RANDOM, "--period", "year", "-o", "out.csv")
    expected = ql.estimate_groups(*sides("months.csv", period="year"), sampling="random")
    assert (status, json.loads(printed)) == (0, expected.to_dict("records"))
    assert pd.read_csv("out.csv")["group"].tolist() == ["2024-01-01", "2025-01-01"]


def test_differences(cli):
    pair = "2025-12-01", "2024-01-01"
    found = json.loads(cli("groups", "months.csv", *RANDOM, "--difference", *pair)[1])
    assert found["low"] == ql.difference(*sides("months.csv"), groups=pair, sampling="random").low
    printed = cli("estimate", MATRIX, "400/1,000", "--against", "300/1000", "--sampling", "separate")[1]
    assert "Difference: +15.6 points" in printed


def test_rollup_of_one_topic_and_of_all(cli):
    options = "companies.csv", *RANDOM, "--labelled", "entities"
    one, every = (
        json.loads(cli("rollup", *options, "--only", "layoffs")[1]),
        json.loads(cli("rollup", *options)[1]),
    )
    expected = ql.rollup(*sides("companies.csv", only="layoffs"), sampling="random", labelled="entities")
    assert one["value"] == expected.value == every[1]["value"]
    assert "--labelled rows | entities" in cli("rollup", "companies.csv", *RANDOM)[2]


def test_rollup_of_n_and_k_names_its_entities(cli):
    assert cli("rollup", MATRIX, "nk.csv", *RANDOM, "-o", "out.csv")[0] == 0
    assert pd.read_csv("out.csv", dtype=str, keep_default_na=False)["entity"].tolist() == [
        "007",
        "NA",
        "'=A1",
    ]
    assert json.loads(cli("estimate", MATRIX, "nk.csv", *RANDOM)[1])["raw"] == 10 / 43


@pytest.mark.parametrize(
    "command",
    [
        ["estimate"],
        ["groups"],
        ["rollup", "--labelled", "rows"],
        ["threshold", "--prevalence", 0.2, "-n", 99],
    ],
)
def test_a_tally_file_stands_in_for_its_rows(cli, command):
    pd.read_csv("months.csv").to_parquet("months.parquet")
    assert cli("tally", "months.parquet")[0] == 0
    from_rows, from_counts = (
        pd.json_normalize(json.loads(cli(*command, name, *RANDOM)[1]))
        for name in ("months.csv", "months.tally.json")
    )
    pd.testing.assert_frame_equal(from_rows.select_dtypes("number"), from_counts.select_dtypes("number"))


def test_plan_draw_label_estimate(cli):
    rows = pd.read_csv("months.csv").assign(item=lambda table: table.index)
    rows[["item", "score"]].to_csv("rows.csv", index=False)
    plan = json.loads(
        cli("plan", "rows.csv", "--tpr", 0.8, "--fpr", 0.15, "--margin", 0.04, "-o", "sheet.csv", "--json")[1]
    )
    sheet = pd.read_csv("sheet.csv")
    assert len(sheet) == plan["labels"]
    sheet.assign(label=rows["label"][sheet["item"]].to_numpy()).to_csv("sheet.csv", index=False)
    result = json.loads(cli("estimate", "sheet.csv", "rows.csv", "--json")[1])
    assert result["sampling"] == plan["sampling"]
    assert result["low"] == ql.read_sheet("sheet.csv", "rows.csv").estimate().low
    assert 0.05 < result["high"] - result["low"] < 0.08
    assert (
        "may hold labels"
        in cli("plan", "rows.csv", "--tpr", 0.8, "--fpr", 0.1, "--budget", 50, "-o", "sheet.csv")[2]
    )


@pytest.mark.parametrize("files", [("companies.csv",), (MATRIX, "400/1000", "--against", "300/1000")])
def test_a_size_is_refused_where_there_is_no_one_share(cli, files):
    status, _, said = cli("estimate", *files, "--sampling", "separate", "--size", 5000)
    assert status == 2 and "--size turns one share into an amount" in said
