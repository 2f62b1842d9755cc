"""A program or a command that follows the user docs of release d1694d3 still runs. No digits are held here."""

import inspect
import json
import re
import shlex
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import quantlab as ql
from tests import manual

DOCUMENTED = Path(__file__).parent / "documented"
ARGUMENTS = json.loads((DOCUMENTED / "arguments.json").read_text())
FLAGS = json.loads((DOCUMENTED / "flags.json").read_text())
_, *_PAGES = re.split(r"^## (.*)\n", (DOCUMENTED / "examples.md").read_text(encoding="utf-8"), flags=re.M)
EXAMPLES = dict(zip(_PAGES[::2], _PAGES[1::2], strict=True))

UPGRADES = {}
"""For a page, the text of an example and what a step in CHANGELOG.md turns it into."""

MATRIX = ql.ConfusionMatrix(tp=135, fp=15, fn=30, tn=70)
COUNTS = ql.Counts(flagged=400, total=1000)
ENTITIES = ql.Counts(flagged=[0, 1, 0, 2] * 20, total=[1, 2, 3, 4] * 20)
ESTIMATE = "value low high standard_error raw warnings"
MEMBERS = {
    "matrix": (lambda: MATRIX, "tp fp fn tn tpr fpr ppv npv from_rates"),
    "tally": (lambda: ql.tally(score=[0.2, 0.9]), "matrix counts notes left_out"),
    "question": (lambda: ql.AmbiguousInput("Which?", "truth", ["rows"]), "question argument choices"),
    "estimate": (lambda: ql.estimate(MATRIX, COUNTS, sampling="separate", size=10**6), f"{ESTIMATE} amount"),
    "difference": (
        lambda: ql.difference(MATRIX, COUNTS, ql.Counts(flagged=260, total=800), sampling="separate"),
        "value low high verdict warnings",
    ),
    "rollup": (lambda: ql.rollup(MATRIX, ENTITIES, sampling="separate"), f"{ESTIMATE} entities by_length"),
    "threshold": (
        lambda: ql.choose_threshold(MATRIX, prevalence=0.2, n=1000),
        "threshold tpr fpr bias mse sweep warnings",
    ),
}


@pytest.mark.parametrize("name", ARGUMENTS)
def test_each_export_takes_the_same_arguments(name):
    assert name in ql.__all__
    old, signature = ARGUMENTS[name], inspect.signature(getattr(ql, name))
    assert list(signature.parameters)[: len(old["positional"])] == old["positional"]
    signature.bind_partial(*old["positional"], **dict.fromkeys(old["keywords"]))
    signature.bind(**dict.fromkeys(old["required"]))


@pytest.mark.parametrize("name", MEMBERS)
def test_each_object_keeps_its_documented_members(name):
    make, members = MEMBERS[name]
    made = make()
    assert [member for member in members.split() if not hasattr(made, member)] == []


def test_errors_and_results_keep_their_types():
    assert issubclass(ql.AmbiguousInput, ql.InputError) and issubclass(ql.InputError, ValueError)
    for name, kind in {"tally": ql.Tally, "estimate": ql.Estimate, "rollup": ql.Estimate}.items():
        assert isinstance(MEMBERS[name][0](), kind)


def write_the_readers_own_files():
    rng = np.random.default_rng(0)
    rows = pd.DataFrame({"company": np.arange(4000) // 5, "score": rng.beta(0.4, 1, 4000)})
    rows.assign(label=rng.binomial(1, rows["score"])).head(500).to_csv("labelled.csv", index=False)
    Path("scores").mkdir()
    rows.to_parquet("scores/part.parquet")


@pytest.mark.parametrize("page", EXAMPLES)
def test_each_example_runs(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_the_readers_own_files()
    text = EXAMPLES[page]
    for old, new in UPGRADES.get(page, {}).items():
        assert old in text
        text = text.replace(old, new)
    namespace = {}
    for kind, code in manual.blocks(text):
        if kind == "python":
            printed = manual.run_python(code, namespace)
        else:
            printed = "".join(map(manual.run_command, code.splitlines()))
        assert "No estimate" not in printed


@pytest.mark.parametrize("command", FLAGS)
def test_each_command_takes_the_same_flags(command, cli):
    """Given every flag with every choice, and two that do not exist, the parser objects to those alone."""
    for flags in FLAGS[command]:  # Flags that exclude each other are in different lines.
        status, _, error = cli(command, "absent.csv", "--no-such-flag", *shlex.split(flags), "--nor-this")
        assert status == 2
        assert "unrecognized arguments: --no-such-flag --nor-this" in error


def test_the_dashboard_takes_the_same_flags(cli, capsys):
    with pytest.raises(SystemExit):
        cli("--help")
    usage = capsys.readouterr().out
    assert [flag for flag in ("--port", "--no-browser", "--version") if flag not in usage] == []
