"""Random tables, written to each container, read back as the frame that was written: short or streamed."""

import csv
import gzip
import io

import numpy as np
import pandas as pd
import pytest

import quantlab as ql
from quantlab.readers import read_table
from tests.readers.test_faults import zipped
from tests.readers.test_streams import in_small_batches

BITS = [
    "a",
    "b c",
    ",",
    ";",
    "|",
    "\t",
    '"',
    '""',
    "'",
    "\n",
    "\n\n",
    "\\",
    "é",
    "日本",
    "#",
    "{",
    "Total",
    "5",
    "NA",
    " ",
]
GROUPS = ["007", "NA", "Total", "Cedar, Inc.", 'The "A" team', "Børn; Co", "a|b", "1.2.10", "null", None]


def random_table(rng):
    size = rng.integers(30, 120)
    columns = {
        "text": [
            f"x{at}" + "".join(rng.choice(BITS, rng.integers(6))) + "y" if rng.random() < 0.9 else None
            for at in range(size)
        ],
        "group": rng.choice(np.array(GROUPS, dtype=object), size),
        "truth": rng.choice([0, 1, np.nan], size),
        "score": np.where(rng.random(size) < 0.05, np.nan, rng.random(size).round(rng.integers(1, 9))),
        "id": np.arange(size),
    }
    return pd.DataFrame(columns)[rng.permutation(list(columns))]


def delimited(rows, rng):
    separator = str(rng.choice(list(",;\t|")))
    text = rows.to_csv(
        index=False,
        sep=separator,
        decimal="," if separator == ";" else ".",
        lineterminator=str(rng.choice(["\n", "\r\n"])),
        quoting=int(rng.choice([csv.QUOTE_MINIMAL, csv.QUOTE_ALL])),
    )
    return text.encode(str(rng.choice(["utf-8", "utf-8-sig", "utf-16"])))


def saved(write):
    write(file := io.BytesIO())
    return file.getvalue()


CONTAINERS = {
    "delimited": (delimited, 16),
    "gzip": (lambda rows, rng: gzip.compress(delimited(rows, rng)), 2),
    "zip": (lambda rows, rng: zipped({"rows.csv": delimited(rows, rng)}), 2),
    "json": (lambda rows, rng: rows.to_json(orient=str(rng.choice(["records", "split", "columns", "table"]))).encode(), 4),
    "json lines": (lambda rows, rng: rows.to_json(orient="records", lines=True, force_ascii=False).encode(), 3),
    "parquet": (lambda rows, rng: saved(lambda file: rows.to_parquet(file, row_group_size=25)), 3),
    "workbook": (lambda rows, rng: saved(lambda file: rows.to_excel(file, index=False, startrow=rng.integers(3))), 2),
}  # fmt: skip


@pytest.mark.parametrize(
    ("name", "seed"), [(name, seed) for name, (_, seeds) in CONTAINERS.items() for seed in range(seeds)]
)
def test_what_was_written_is_read(name, seed, tmp_path, monkeypatch):
    rng = np.random.default_rng([seed, len(name)])
    rows = random_table(rng)
    (path := tmp_path / "rows").write_bytes(CONTAINERS[name][0](rows, rng))
    expected = ql.tally(rows.drop(columns="text"), score="score", label="truth", group="group")
    short = ql.read_predictions(path.read_bytes())
    in_small_batches(monkeypatch, rows=25, characters=int(rng.integers(500, 1500)))
    streamed = ql.read_predictions(path)
    assert short == expected == streamed
    assert (short.left_out, short.notes) == (expected.left_out, streamed.notes)
    assert read_table(path)["text"].astype(object).fillna("").tolist() == rows["text"].fillna("").tolist()
