"""Whatever arrives gives a reading or an `InputError`, and what is past a limit is refused at once."""

import gzip
import io
import json
import zipfile

import numpy as np
import openpyxl
import pandas as pd
import pytest

import quantlab as ql
from benchmarks.fuzz import mutated, read_through, samples
from quantlab.readers import limits, read_file


@pytest.mark.parametrize("seed", range(4))
def test_damaged_files_and_noise(seed):
    rng, files = np.random.default_rng(seed), samples()
    outcomes = [read_through(mutated(files, rng), rng) for _ in range(50)]
    outcomes += [read_through(rng.bytes(size), rng) for size in range(30)]
    assert {True, False} == set(outcomes)


@pytest.mark.parametrize(
    "source", [None, 3, [], {}, [[]], [1, [2]], {"tp": None}, np.array(5), pd.DataFrame(), "\ud800"]
)
def test_odd_objects(source):
    for read in (ql.read_confusion_matrix, ql.read_predictions):
        with pytest.raises(ql.InputError):
            read(source)


def workbook_bomb():
    with zipfile.ZipFile(file := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/worksheets/sheet1.xml", bytes(limits.MAX_WORKBOOK_BYTES + 1))
    return file.getvalue()


def far_corner():
    book = openpyxl.Workbook()
    for row in range(1, 400):
        book.active.cell(row, 16_384, "x")
    book.save(file := io.BytesIO())
    return file.getvalue()


def parquet_bomb():
    rows = limits.MAX_CELLS // 20 + 1
    pd.DataFrame(np.zeros((rows, 20), dtype=bool)).rename(columns=str).to_parquet(file := io.BytesIO())
    return file.getvalue()


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda: bytes(limits.MAX_UPLOAD_BYTES + 1), "200 MB.*quantlab tally"),
        (lambda: gzip.compress(bytes(limits.MAX_UPLOAD_BYTES + 1), 1), "Unpacked.*quantlab tally"),
        (workbook_bomb, "Unpacked, the workbook"),
        (far_corner, "cells"),
        (parquet_bomb, "cells.*quantlab tally"),
        (lambda: "[" * 100_000, "nesting"),
        (lambda: '{"a":' * 40 + "1" + "}" * 40, "nesting"),
        (lambda: "score" + ",x" * 3000 + "\n" + "0.5" + ",1" * 3000, "columns"),
        (lambda: json.dumps([{f"k{at}": 1} for at in range(3000)]), "columns"),
        (lambda: "score" + ",x" * 1500 + "\n" * 40_000, "cells"),
        (lambda: "topic,score\n" + "".join(f"t{at},0.5\n" for at in range(2001)), "topics.*group"),
        (lambda: "label,score\n" + "".join(f"c{at},0.001\n" for at in range(101)), "100 classes"),
    ],
)
def test_limits(make, cause):
    with pytest.raises(ql.InputError, match=cause):
        read_file(make())


def test_json_on_one_line_is_held_to_the_limit(tmp_path, monkeypatch):
    (path := tmp_path / "rows.json").write_text(json.dumps([{"score": 0.5}] * 1000))
    assert ql.read_predictions(path).total == 1000
    monkeypatch.setattr(limits, "MAX_UPLOAD_BYTES", path.stat().st_size - 100)
    with pytest.raises(ql.InputError, match="which is the limit"):
        ql.read_predictions(path)
