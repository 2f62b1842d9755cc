import json
import sys
import time

import pytest

from quantlab.cli import progress
from quantlab.cli.commands import estimate_command
from quantlab.examples import EXAMPLES
from tests.test_notebook import Page

MATRIX = "tp=135,fp=15,fn=30,tn=70"
SHARE = f"estimate {MATRIX} 400/1000 --sampling separate"


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("quantlab.plots.report.get_plotlyjs", str)
    (tmp_path / "map.csv").write_bytes(EXAMPLES["land-cover"].csv)
    lines = [
        f"{topic},{'abc'[i % 3]},{int(i % 5 < 2)},{int(i % 10 < 5 - i % 3) if i < 90 else ''}\n"
        for topic in ("tax", "pay")
        for i in range(180)
    ]
    (tmp_path / "topics.csv").write_text("".join(["topic,group,flagged,label\n", *lines]))
    (tmp_path / "rows.csv").write_text(
        "".join(["group,flagged,label\n", *(line[4:] for line in lines[:180])])
    )
    return tmp_path


@pytest.mark.parametrize(
    "command",
    [
        SHARE,
        f"{SHARE} --against 300/1000",
        f"threshold {MATRIX} --prevalence 0.2 -n 500",
        "plan --tpr 0.85 --fpr 0.1 --prevalence 0.1 -n 5000 --budget 200",
        "estimate topics.csv --sampling random",
        "groups rows.csv --sampling random",
        "groups topics.csv --sampling random",
        "rollup topics.csv --sampling random --labelled rows",
        "classes map.csv --sampling by-prediction",
        "accuracy map.csv --sampling by-prediction",
        "rank rows.csv --sampling random",
        "rank rows.csv --sampling random --pairs",
        "rank rows.csv --sampling random --agreement",
    ],
)
def test_the_report_holds_the_result_and_how_it_was_made(cli, folder, command):
    status, printed, notes = cli(*command.split(), "--json", "--report", "out.html")
    assert status == 0 and notes.count("Wrote out.html.") == 1
    text = Page((folder / "out.html").read_text(encoding="utf-8")).text
    assert f"Command: quantlab {command} --json --report out.html" in text and "Figures" in text
    result = json.loads(printed)
    if isinstance(result, list):
        assert {f"{x:.6g}" for row in result for x in row.values() if isinstance(x, float)} <= set(text)
    else:
        assert cli(*command.split())[1].splitlines()[0] in text


@pytest.mark.parametrize(
    ("flags", "reason"),
    [
        ("--report rows.csv", "would overwrite rows.csv"),
        ("--report same -o ./same", "same file"),
        ("--report absent/out.html", "absent/out.html"),
    ],
)
def test_a_report_that_cannot_be_written_is_refused_in_one_line(cli, folder, flags, reason):
    before = (folder / "rows.csv").read_bytes()
    status, printed, error = cli("groups", "rows.csv", "--sampling", "random", *flags.split())
    assert (status, printed, error.count("\n")) == (2, "", 1) and reason in error
    assert (folder / "rows.csv").read_bytes() == before


def test_ratings_on_several_topics_are_not_shown_as_percentages(cli, folder):
    lines = [f"{topic},{1 + i % 5},{1 + i % 5}\n" for topic in ("tax", "pay") for i in range(50)]
    (folder / "rated.csv").write_text("".join(["topic,score,label\n", *lines]))
    flags = "--bounds 1 5 --sampling random --report out.html"
    status, printed, _ = cli("estimate", "rated.csv", *flags.split())
    assert status == 0 and printed.splitlines()[1].split()[1:3] == ["3.000", "3.000"]
    assert "Mean rating" in (folder / "out.html").read_text(encoding="utf-8")


def on_screen(written):
    """What a terminal is left showing, as each carriage return writes over its line."""
    lines = []
    for line in written.split("\n"):
        shown = ""
        for part in line.split("\r"):
            shown = part + shown[len(part) :]
        lines.append(shown.rstrip())
    return "\n".join(lines)


@pytest.mark.parametrize("command", ["estimate", "groups", "rollup --labelled rows"])
def test_a_terminal_gets_a_bar_that_is_wiped_and_a_pipe_gets_none(cli, monkeypatch, command):
    arguments = [*command.split(), "topics.csv", "--sampling", "random"]
    piped = cli(*arguments)[2]
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    written = cli(*arguments)[2]
    assert "\r" not in piped and f"Topics [{'#' * 15:<30}] 50%" in written
    assert on_screen(written) == piped


def test_slow_work_shows_a_clock(cli, monkeypatch):
    piped, real = cli(*SHARE.split())[2], estimate_command.estimate

    def slow(*sides, **options):
        deadline = time.monotonic() + 30
        while "Working" not in sys.stderr.getvalue() and time.monotonic() < deadline:
            time.sleep(0.01)
        return real(*sides, **options)

    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    monkeypatch.setattr(progress, "PATIENCE", 0.02)
    monkeypatch.setattr(estimate_command, "estimate", slow)
    written = cli(*SHARE.split())[2]
    assert "Working, " in written and on_screen(written) == piped
