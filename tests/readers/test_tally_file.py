import datetime
import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from quantlab import ConfusionMatrix, Counts, InputError, tally
from quantlab.counts import UNSURE, tally_by
from quantlab.counts.frames import tally_topics
from quantlab.counts.parts import Part
from quantlab.readers import Reading
from quantlab.readers.tally_file import is_tally_file, read_tally_file, tally_file, write_tally

VERSION_1 = Path(__file__).with_name("version_1.tally.json")
"""Written by the first release. Never write it again."""
VERSION_4 = Path(__file__).with_name("version_4.tally.json")
"""Written from version_4.rows.csv, which is made up. Never write it again."""


def test_version_1_opens():
    parts = read_tally_file(VERSION_1.read_bytes()).parts
    tax, war, firms = parts["tax"], parts["war"], parts["firms"]
    assert tax.validation.matrix(0.5) == ConfusionMatrix(tp=1, fp=1, fn=1, tn=2)
    assert tax.validation.matrix(1 / 3) == ConfusionMatrix(tp=2, fp=1, fn=0, tn=2)
    assert tax.validation.counts(by="fold").total.tolist() == [2, 2]
    assert tax.target.counts(by="group") == Counts(flagged=[1, 1], total=[2, 1])
    assert list(tax.target.groups) == [datetime.date(2025, 1, 1), datetime.date(2025, 2, 1)]
    assert (tax.target.labels, tax.truth.labels) == (0, 3)
    assert tax.target.left_out == {"with no finite score": 1}
    assert war.validation is war.target
    assert (war.target.counts(), list(war.target.groups)) == (Counts(flagged=40, total=100), ["007", "Zoë"])
    assert (firms.target, firms.entities) == (Counts(flagged=[0, 2], total=[5, 9]), ("A", "B"))


def test_answers_cannot_change_what_was_counted():
    data = VERSION_1.read_bytes()
    assert read_tally_file(data, positive="spam", thresholds=[0.5]).notes == read_tally_file(data).notes
    assert (
        "Not applied, since the rows are counted already: 'group'." in read_tally_file(data, group="g").notes
    )
    with pytest.raises(InputError, match="counted with positive 'spam', not 'ham'"):
        read_tally_file(data, positive="ham")


@pytest.mark.parametrize(
    "groups",
    [
        ["NA", '"quantlab-tally"\n', "007"],
        [7, -1, 2**60],
        [0.5, np.inf, 1e-7],
        [True, False, True],
        [datetime.date(2025, month, 1) for month in (3, 1, 2)],
        pd.to_datetime(["2025-01-01 12:00", "2025-06-01 00:00", "2024-01-01 00:00"]),
        pd.to_datetime(["2025-01-01", "2025-06-01", "2024-01-01"]).tz_localize("Europe/Paris"),
    ],
)
def test_a_tally_reads_back_equal(groups, tmp_path):
    rng = np.random.default_rng(0)
    rows = pd.DataFrame(
        {
            "s": np.append(rng.normal(0, 2, 297), [np.nan, 0.1, 1e30]).astype(np.float32),
            "y": rng.choice([0, 1, np.nan], 300),
            "g": list(groups) * 100,
            "f": rng.choice([1, 2, np.nan], 300),
            "n": rng.random(300),
        }
    )
    counted = tally(rows, score="s", label="y", group="g", fold="f", count="n", thresholds=[0.123])
    write_tally(counted, tmp_path / "t.json")
    json.loads((tmp_path / "t.json").read_bytes(), parse_constant=pytest.fail)
    part = read_tally_file((tmp_path / "t.json").read_bytes()).parts[""]
    assert part.validation is part.target
    assert (part.target, part.target.left_out) == (counted, counted.left_out)
    assert (part.target.score_sum == counted.score_sum).all()
    assert [(type(name), name) for name in part.target.groups] == [
        (type(name), name) for name in counted.groups
    ]


def test_topics_share_their_cuts(tmp_path):
    rows = pd.DataFrame({"topic": np.arange(200) // 2, "s": [0.2, 0.9] * 100})
    write_tally(tally_topics(rows, topic="topic", score="s"), tmp_path / "t.json")
    parts = read_tally_file((tmp_path / "t.json").read_bytes()).parts
    assert list(parts) == [str(n) for n in range(100)]
    assert all(part.validation is None and part.target.counts().flagged == 1 for part in parts.values())
    assert (tmp_path / "t.json").stat().st_size < 55_000


def test_a_reading_is_written_whole():
    reading = read_tally_file(VERSION_1.read_bytes())
    assert read_tally_file(tally_file(reading)) == reading


def test_a_reformatted_file_opens():
    data = json.dumps(json.loads(VERSION_1.read_bytes()), indent=2, sort_keys=True).encode()
    assert is_tally_file(data)
    assert read_tally_file(data).parts == read_tally_file(VERSION_1.read_bytes()).parts


def test_other_json_is_not_a_tally_file():
    assert not is_tally_file(b'{"tp": 1, "fp": 2, "fn": 3, "tn": 4}')
    assert not is_tally_file(b'score,name\n0.5,"quantlab-tally"')
    assert not is_tally_file(b'{"score": 0.5, "text": "quantlab-tally"}')


def version_4_tallies():
    rows = pd.read_csv(VERSION_4.with_name("version_4.rows.csv"))
    crossed = tally_by(rows, [], score="score", label="label", group=["outlet", "year"], keys={"age": "age"})[
        ()
    ]
    animals = tally(rows, flagged="seen", label="animal", classes=["cat", "dog", "eel"], weight="w")
    return {"crossed": replace(crossed, warnings=("A doubt.",)), "cats": animals.counting("cat")}


def test_version_4_opens_whole_and_is_what_is_written(tmp_path):
    expected = version_4_tallies()
    write_tally(expected, tmp_path / "t.json")
    for path in (VERSION_4, tmp_path / "t.json"):
        found = {name: part.target for name, part in read_tally_file(path.read_bytes()).parts.items()}
        assert found == expected
        crossed, cats = found.values()
        assert (crossed.total, crossed.with_output.total, crossed.count[crossed.label == UNSURE].sum()) == (
            8,
            6,
            1,
        )
        assert crossed.group_columns().iloc[0].to_dict() == {"outlet": "Post", "year": 2020}
        assert (list(crossed.names["age"]), crossed.warnings) == ([30, 40], ("A doubt.",))
        assert (cats.positive, cats.rest, cats.all_classes) == (
            "cat",
            ("dog", "eel"),
            expected["cats"].all_classes,
        )


def test_an_unused_column_of_an_earlier_file_stays_a_warning():
    document = json.loads(VERSION_1.read_bytes())
    document["tallies"][0]["unused"] = {"weight": "wt"}
    (warning,) = read_tally_file(json.dumps(document).encode()).parts["tax"].validation.warnings
    assert "'wt' looks like a weight" in warning


def test_a_newer_version_asks_for_an_upgrade():
    with pytest.raises(InputError, match=r"version 5.*Upgrade"):
        read_tally_file(b'{"format": "quantlab-tally", "version":5}')


@pytest.mark.parametrize(
    ("name", "value"),
    [("count", 7), ("count", -1), ("level", 3), ("level", 10**6), ("label", 2), ("group", 9), ("fold", 0.5)],
)
def test_a_changed_cell_is_noticed(name, value):
    document = json.loads(VERSION_1.read_bytes())
    document["tallies"][0]["cells"][name][0] = value
    with pytest.raises(InputError, match="damaged"):
        read_tally_file(json.dumps(document).encode())


def test_a_file_cut_short_is_noticed():
    data = VERSION_1.read_bytes()
    for length in (30, 300, len(data) - 3):
        with pytest.raises(InputError, match="damaged"):
            read_tally_file(data[:length])


@pytest.mark.parametrize("path", [VERSION_1, VERSION_4])
def test_any_value_anywhere_gives_a_reading_or_an_input_error(path):
    rng = np.random.default_rng(0)
    refused = 0
    for _ in range(200):
        document = holder = json.loads(path.read_bytes())
        while True:
            key = rng.choice(list(holder)) if isinstance(holder, dict) else rng.integers(len(holder))
            if not (isinstance(holder[key], dict | list) and holder[key]) or rng.random() < 0.2:
                break
            holder = holder[key]
        holder[key] = [None, -1, 1e400, 10**400, "x", [], {}, [[1]]][rng.integers(8)]
        try:
            read_tally_file(json.dumps(document).encode())
        except InputError:
            refused += 1
    assert refused > 100


def test_only_tallies_are_written(tmp_path):
    with pytest.raises(InputError, match="takes a Tally"):
        write_tally(Reading(parts={"": Part()}), tmp_path / "t.json")
    with pytest.raises(InputError, match="counted already"):
        tally_file(Reading(parts={"": Part(validation=ConfusionMatrix(tp=1, fp=2, fn=3, tn=4))}))
