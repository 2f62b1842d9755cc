"""The flags and columns of the commands that print tables. All the rows are simulated."""

import json

import numpy as np
import pandas as pd
import pytest

import quantlab as ql

RNG = np.random.default_rng(1)
TRUTH = RNG.random(1200) < 0.3
ROWS = pd.DataFrame(
    {
        "id": range(1200),
        "outlet": np.repeat(["north", "=south"], 600),
        "year": ["2023", "2024"] * 600,
        "judge": (RNG.random(1200) < np.where(TRUTH, 0.85, 0.1)).astype(int),
    }
)
LABELS = pd.DataFrame({"id": range(1200), "human": TRUTH.astype(int)})[np.arange(1200) % 3 == 0]
JOINED = "rows.csv", "--labels", "labels.csv"
RANDOM = "--sampling", "random"
MATRIX = ql.ConfusionMatrix(tp=85, fp=10, fn=15, tn=90)
CARRIED = "tp=85,fp=10,fn=15,tn=90", "rows.csv", "--sampling", "separate"


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    ROWS.to_csv("rows.csv", index=False)
    LABELS.to_csv("labels.csv", index=False)


def counted(**roles):
    return ql.tally(ROWS.assign(human=LABELS["human"]), flagged="judge", label="human", **roles)


def printed(cli, *arguments):
    status, out, err = cli(*arguments, "--json")
    assert status == 0, err
    return json.loads(out)


def same(rows, table):
    assert [list(row) for row in rows] == [list(table)] * len(table)
    for row, expected in zip(
        rows, table.astype(object).where(table.notna(), None).to_dict("records"), strict=True
    ):
        assert row == pytest.approx(expected)


def test_crossed_groups_have_a_column_each(cli):
    crossed, rows = ("--group", "outlet", "year", *JOINED, *RANDOM), counted(group=["outlet", "year"])
    same(printed(cli, "groups", *crossed), ql.estimate_groups(rows, sampling="random"))
    header = cli("groups", *crossed)[1].splitlines()[0].split()
    assert header == ["outlet", "year", "total", "raw", "value", "low", "high", "standard_error", "labels"]
    gap = ql.difference(rows, groups=[("north", "2024"), ("north", "2023")], sampling="random")
    assert printed(cli, "groups", *crossed, "--difference", "north,2024", "north,2023")["value"] == gap.value


def test_accuracy_by_group(cli):
    table = ql.evaluate(counted(group="outlet"), sampling="random", by="group", scope="rows")
    same(
        printed(cli, "accuracy", *JOINED, *RANDOM, "--group", "outlet", "--by", "group", "--scope", "rows"),
        table,
    )


@pytest.mark.parametrize("drift", [0, 0.5])
def test_drift(cli, drift):
    target = ql.tally(ROWS, flagged="judge", group="outlet")
    options = {"sampling": "separate", "drift": drift}
    table = printed(cli, "groups", *CARRIED, "--group", "outlet", "--drift", drift)
    same(table, ql.estimate_groups(MATRIX, target, **options))
    whole = printed(cli, "estimate", *CARRIED, "--drift", drift)
    assert (whole["low"], whole["drift"]) == (ql.estimate(MATRIX, target.pooled, **options).low, drift)


@pytest.mark.parametrize(
    "command",
    [
        ["estimate", *JOINED, *RANDOM],
        ["classes", *JOINED, *RANDOM],
        ["rank", *JOINED, *RANDOM, "--group", "outlet"],
        ["rollup", *JOINED, *RANDOM, "--group", "year", "--labelled", "rows", "--method", "independent"],
        ["threshold", *JOINED, "--prevalence", 0.3, "-n", 1000],
        ["plan", *JOINED, *RANDOM, "--budget", 100],
        ["tally", *JOINED],
    ],
    ids=lambda command: command[0],
)
def test_labels_joined_by_id_give_what_one_file_does(cli, command):
    joined = printed(cli, *command)
    ROWS.assign(human=LABELS["human"]).to_csv("rows.csv", index=False)
    pilot = ["--pilot"] * (command[0] == "plan")
    alone = printed(cli, command[0], *pilot, "rows.csv", *command[4:])
    for each in (joined, alone) if command[0] == "tally" else ():
        del each["bytes"]
    assert joined == alone


def test_a_row_with_no_estimate_shows_no_number(cli):
    LABELS[LABELS["id"] < 600].to_csv("labels.csv", index=False)
    command = "groups", *JOINED, *RANDOM, "--group", "outlet", "--method", "direct"
    status, out, _ = cli(*command, "--fail-over", 1)
    line = next(line for line in out.splitlines() if line.split()[0] == "=south")
    assert status == 3 and line.split()[3:] == ["no", "estimate", "-", "-", "-", "0"]


@pytest.mark.parametrize("ending", [".csv", ".tsv", ".xlsx", ".json", ".parquet"])
def test_what_is_written_reads_back_with_the_same_names(cli, ending):
    assert cli("rank", *JOINED, "--group", "outlet", "--joined", "-o", f"out{ending}")[0] == 0
    assert sorted(ql.read_predictions(f"out{ending}", group="outlet").groups) == ["=south", "north"]
    readers = {".xlsx": pd.read_excel, ".json": pd.read_json, ".parquet": pd.read_parquet}
    if ending in readers:
        assert set(readers[ending](f"out{ending}")["outlet"]) == {"=south", "north"}
    else:
        assert "'=south" in set(pd.read_csv(f"out{ending}", sep=None, engine="python")["outlet"])


def test_shares_may_be_typed_in_percent(cli):
    plan = "plan --tpr {} --fpr {} --prevalence {} --margin {} --confidence-level {} -n 5000"
    typed = cli(*plan.format("85%", "10%", "20%", "3%", "90%").split())
    assert typed[0] == 0 and typed == cli(*plan.format(0.85, 0.1, 0.2, 0.03, 0.9).split())


def test_columns_may_be_typed_in_any_letter_case(cli, tmp_path):
    rng = np.random.default_rng(0)
    rows = pd.DataFrame({"Firm": np.arange(600) // 3, "pred": rng.integers(0, 2, 600)})
    rows = rows.assign(Sector=rows["Firm"] % 2, label=rows["pred"].where(rng.random(600) < 0.9, 0))
    rows.assign(label=rows["label"].where(rows["Firm"] < 100)).to_csv(
        file := tmp_path / "rows.csv", index=False
    )
    for command in ("regress {} --x {}", "rollup {} --group Firm Sector --labelled entities --by {}"):
        exact, lower = (
            cli(*command.format(file, name).split(), "--sampling", "random") for name in ("Sector", "sector")
        )
        assert exact[0] == 0 and lower == exact


def test_a_rollup_by_sector_that_cannot_be_made_is_refused(cli, tmp_path):
    rows = pd.DataFrame({"firm": np.arange(90) // 3, "pred": [0, 1, 0] * 30, "label": [0, 1, 1] * 30})
    rows.assign(sector=rows["firm"] % 2, w=rows["firm"] + 1).to_csv(
        file := tmp_path / "rows.csv", index=False
    )
    status, _, error = cli(
        *f"rollup {file} --group firm sector --by sector --weight w --labelled rows --sampling random".split()
    )
    assert status == 2 and "weights" in error


def test_a_repeated_flag_adds_to_its_list(cli, tmp_path):
    rng = np.random.default_rng(0)
    rows = pd.DataFrame(rng.integers(0, 2, (200, 5)), columns=["a", "b", "pred", "other", "label"])
    rows.to_csv(file := tmp_path / "rows.csv", index=False)
    for command, flag, names in (("regress", "--x", ["a", "b"]), ("judges", "--judges", ["pred", "other"])):
        start = command, str(file), "--sampling", "random"
        once = cli(*start, flag, *names)
        assert once[0] == 0 and cli(*start, flag, names[0], flag, names[1]) == once
