"""Every container gives the same kind of table. The files are made up, in the layouts of real exports."""

import bz2
import json
import lzma
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import quantlab as ql
from quantlab.readers import read_table, sources
from quantlab.spreadsheets import to_file

FILES = Path(__file__).parent / "files" / "containers"
ROWS = pd.DataFrame({"label": ["yes", "no", None, "no"], "score": [0.9, 0.25, 0.5, 0.75]})


def cells(table):
    return table.astype(object).where(table.notna(), None).to_dict("list")


def lines(records):
    return "".join(json.dumps(record) + "\n" for record in records)


def asked(argument, source, **given):
    with pytest.raises(ql.AmbiguousInput) as question:
        read_table(source, **given)
    assert question.value.argument == argument
    return question.value


@pytest.fixture(params=["short", "streamed"])
def length(request, monkeypatch):
    if request.param == "streamed":
        monkeypatch.setattr(sources, "_BLOCK", 300)


# Nested records

NESTED = {
    "an object": (lambda p: {"out": {"score": p}}, "out.score"),
    "a list of one": (lambda p: {"out": [{"score": [p]}]}, "out.score"),
    "names and values": (lambda p: {"stats": [{"name": "f1", "value": p}, {"name": "em", "value": 0.5}]}, "f1"),
    "any field as the name": (lambda p: {"marks": [{"score": 0.5, "aspect": "tone"}, {"score": p, "aspect": "facts"}]}, "facts"),
    "a side's list": (lambda p: {"judge": [{"name": "a", "value": p}, {"name": "b", "value": 0.5}]}, "judge.a"),
    "a name in two lists": (lambda p: {key: [{"name": "a", "value": value}, {"name": "b", "value": 0.5}] for key, value in (("x", p), ("z", 0.5))}, "x.a"),
    "a pipeline's classes": (lambda p: {"out": [{"label": "spam", "score": p}, {"label": "ham", "score": 1 - p}]}, "score_spam"),
}  # fmt: skip


@pytest.mark.parametrize("name", NESTED)
def test_one_rule_for_json_and_parquet(name, length):
    record, column = NESTED[name]
    scores = np.linspace(0.1, 0.9, 30).tolist()
    records = [record(score) for score in scores]
    for source in (json.dumps(records), lines(records), pd.DataFrame(records).to_parquet()):
        assert read_table(source)[column].tolist() == scores


def test_an_empty_list_is_a_blank():
    table = read_table(FILES / "label_studio.json")
    labels = table["annotations.result.value.choices"]
    assert (len(table), labels.count(), set(labels.dropna())) == (60, 30, {"Abusive", "Fine"})
    assert table["predictions.result.value.choices"].count() == 60


def test_metrics_are_columns_and_not_rows():
    table = read_table(FILES / "pooled_metrics.json")
    assert (len(table), (table["success"] == "True").sum(), (table["Faithfulness"] > 0.5).sum()) == (
        20,
        10,
        16,
    )
    found = ql.read_predictions(FILES / "metric_list.json", flagged="exact_match")
    matrix = ql.ConfusionMatrix(tp=90, fp=10, fn=10, tn=90)
    assert ql.estimate(matrix, found, sampling="separate").value == pytest.approx(0.4167, abs=0.01)


def test_a_longer_list_is_a_choice_of_rows(length):
    text = lines({"id": at, "outputs": [{"score": 0.5}] * (at % 3)} for at in (2, *range(3, 32)))
    assert asked("records", text).choices == ("(top)", "outputs")
    assert len(read_table(text, records="(top)")) == 30
    items = read_table(text, records="outputs")
    assert (len(items), items["score"].count(), items["id"].nunique()) == (40, 30, 30)


def test_a_list_of_scores_is_never_pooled_unasked():
    text = lines({"label": at % 2, "score": [0.3, 0.7]} for at in range(10))
    assert (
        asked("records", text).choices == asked("records", text, score="score").choices == ("(top)", "score")
    )


def test_lists_of_details_raise_no_question():
    records = [{"score": 0.5, "tags": ["a", "b"], "steps": [{"tokens": 1}, {"tokens": 2}]}] * 5
    assert len(read_table(lines(records))) == 5


def test_records_of_several_kinds():
    path, score = FILES / "garak_report.jsonl", "detector_results.demo.Leak"
    assert score in asked("records", path, score=score).choices
    found = ql.read_predictions(path, score=score, records=score)
    assert found.counts(0.5) == ql.Counts(flagged=9, total=30)
    assert "Skipped 33 records of another kind." in found.notes


def test_long_json_lines_keep_their_values(monkeypatch):
    records = [{"id": 2**63 + at, "score": 0.5} for at in range(10)]
    records += [{"at": {"time": "2025-02-28T23:30:00-05:00"}, "score": 0.25}] * 10
    records += [{"day": "2025-02-28T23:30:00-05:00", "score": 0.75}] * 10 + [{"score": 0.5, "label": "yes"}]
    short = cells(read_table(lines(records)))
    monkeypatch.setattr(sources, "_BLOCK", 100)
    assert cells(read_table(lines(records))) == short
    assert (short["id"][1], short["label"][-1]) == (str(2**63 + 1), "yes")


# Text and workbooks


def test_a_cell_cannot_declare_the_encoding():
    assert set(read_table(FILES / "declared.csv")["city"]) == {"Zürich", "Genève"}


@pytest.mark.parametrize("pack", [bz2.compress, lzma.compress])
def test_packed_text(pack):
    assert cells(read_table(pack(b"label,pred\na,b\n"))) == {"label": ["a"], "pred": ["b"]}


@pytest.mark.parametrize(
    ("text", "rows"),
    [
        ("human,judge\n1,1\n,\n\n0,0\n", 3),
        ("human,judge\n1,1\n,\n0,0\n,\n,\n", 5),
        ("human,judge\n1,1\n0,0\n,\n\n\n", 2),
        ('review,judge\n"a\n\nb",1\n\n,\nc,0\n', 3),
        ("judge\n1\n\n0\n", 3),
        ('judge\n1\n""\n0\n', 3),
        ("id,human,judge\na,1,1\n,,\nb,0,0\n", 2),
    ],
)
def test_a_row_with_no_label_and_no_verdict_is_a_row(text, rows):
    assert len(read_table(text)) == rows


def test_blank_rows_in_any_container(length):
    rows = pd.DataFrame({"human": [1, None, None, 0] * 50, "judge": [1, None, 0, 0] * 50})
    for ending in [*READERS, ".md"]:
        assert len(read_table(to_file(rows, Path(f"rows{ending}")))) == 200


def test_many_blank_lines_at_the_end_are_asked_about():
    text = "human,judge\n1,1\n0,0\n" + ",\n" * 20
    assert "20 lines" in str(asked("empty_rows", text))
    assert [len(read_table(text, empty_rows=answer)) for answer in ("rows", "nothing")] == [22, 2]


def test_rows_that_a_filter_hides():
    path = FILES / "filtered.xlsx"
    assert "30 rows" in str(asked("hidden", path))
    assert len(read_table(path, hidden="count")) == 40
    assert read_table(path, hidden="leave out")["region"].tolist() == ["EU"] * 10


def test_a_strict_workbook_is_named():
    with pytest.raises(ql.InputError, match="Strict Open XML"):
        read_table(FILES / "strict.xlsx")


# Stata, SPSS and R


def test_stata_with_value_labels(tmp_path):
    rows = ROWS.assign(label=[1, 2, None, 2])
    for version in (114, 118):
        labels = {"label": {1: "yes", 2: "no"}}
        rows.to_stata(tmp_path / "rows.dta", write_index=False, version=version, value_labels=labels)
        assert cells(read_table(tmp_path / "rows.dta")) == cells(ROWS)


def test_spss_with_value_labels(tmp_path):
    rows, labels = ROWS.assign(label=[1, 2, None, 2]), {"label": {1: "yes", 2: "no"}}
    pytest.importorskip("pyreadstat").write_sav(rows, tmp_path / "rows.sav", variable_value_labels=labels)
    assert cells(read_table((tmp_path / "rows.sav").read_bytes())) == cells(ROWS)


def test_r(tmp_path):
    rdata = pytest.importorskip("rdata")
    found = ql.read_predictions(FILES / "stats_file.rdata")
    assert ql.estimate(found, sampling="random").value == pytest.approx(0.38, abs=0.01)
    rdata.write_rds(tmp_path / "rows.rds", ROWS[["score"]], compression="xz")
    assert cells(read_table(tmp_path / "rows.rds")) == cells(ROWS[["score"]])
    rdata.write_rda(tmp_path / "rows.rda", {"a": ROWS[["score"]], "b": ROWS[["score"]][:2], "n": 3})
    assert asked("sheet", tmp_path / "rows.rda").choices == ("a", "b")


def test_a_missing_extra_and_a_damaged_file_are_named(monkeypatch):
    with pytest.raises(ql.InputError, match="Stata file is damaged"):
        read_table(b"<stata_dta><header>")
    monkeypatch.setitem(sys.modules, "rdata", None)
    with pytest.raises(ql.InputError, match=r"quantlab\[stats\]"):
        read_table(FILES / "stats_file.rdata")


# Folders


def test_a_link_does_not_count_rows_twice(tmp_path):
    (part := tmp_path / "shop=007").mkdir()
    ROWS.to_parquet(part / "0.parquet")
    (tmp_path / "latest").symlink_to(part)
    (part / "00.parquet").symlink_to(part / "0.parquet")
    assert read_table(tmp_path)["shop"].tolist() == ["007"] * 4


def test_only_the_parts_that_a_spark_stream_committed(tmp_path):
    (tmp_path / "_spark_metadata").mkdir()
    for name in "abc":
        ROWS.to_parquet(tmp_path / f"part-{name}.parquet")
    for log, name in (("9.compact", "a"), ("10", "b"), (".11.tmp", "c")):
        entry = {"path": f"file:///first/place/part-{name}.parquet", "action": "add"}
        (tmp_path / "_spark_metadata" / log).write_text(f"v1\n{json.dumps(entry)}")
    assert len(read_table(tmp_path)) == 8


def test_only_the_live_parts_of_a_delta_table(tmp_path):
    delta = pytest.importorskip("deltalake")
    delta.write_deltalake(tmp_path, ROWS.assign(shop="old"), partition_by="shop")
    delta.write_deltalake(tmp_path, ROWS.assign(shop="b c"), partition_by="shop", mode="overwrite")
    delta.DeltaTable(tmp_path).create_checkpoint()
    (tmp_path / "_delta_log" / f"{0:020}.json").unlink()
    assert read_table(tmp_path)["shop"].tolist() == ["b c"] * 4
    for log in (tmp_path / "_delta_log").iterdir():
        log.unlink()
    with pytest.raises(ql.InputError, match="Delta table"):
        read_table(tmp_path)


# Files that are written

READERS = {
    ".csv": pd.read_csv,
    ".tsv": lambda path: pd.read_csv(path, sep="\t"),
    ".xlsx": pd.read_excel,
    ".json": pd.read_json,
    ".jsonl": lambda path: pd.read_json(path, lines=True),
    ".parquet": pd.read_parquet,
}


@pytest.mark.parametrize("ending", READERS)
def test_a_file_is_what_its_name_says_and_text_stays_text(ending, tmp_path):
    table = pd.DataFrame({"group": ["=1+1", "Zürich"], "value": [0.125, np.nan], "labels": [3, 4]})
    (path := tmp_path / f"out{ending}").write_bytes(to_file(table, path))
    expected = table.replace("=1+1", "'=1+1") if ending in (".csv", ".tsv") else table
    assert cells(READERS[ending](path)) == cells(expected)


def test_what_cannot_be_written_is_refused():
    with pytest.raises(ql.InputError, match=r"cannot be written as \.xls\."):
        to_file(ROWS, Path("out.xls"))
    with pytest.raises(ql.InputError, match="control character"):
        to_file(pd.DataFrame({"text": ["a\x0bb"]}), Path("out.xlsx"))
