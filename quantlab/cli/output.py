"""Print results, for people or as JSON. Answers go to standard output, and all else to standard error."""

import argparse
import codecs
import dataclasses
import glob
import io
import json
import math
import os
import shlex
import sys
import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from quantlab import words
from quantlab.cli.progress import stop_clock
from quantlab.errors import InputError
from quantlab.readers.saving import write_file
from quantlab.spreadsheets import FORMATS, ending_of, to_file

NOTES: list[str] = []
WARNINGS: list[str] = []

_OUTPUTS = ("output", "sweep", "report", "disagreements", "labelled_rows")
_LIMITS, _AMOUNTS = ("low", "high", "standard_error"), ("amount", "amount_low", "amount_high")
_SPELLED = {
    "α": "alpha",
    "β": "beta",
    "σ": "sigma",
    "ρ": "rho",
    "−": "-",
    "–": "-",
    "×": "x",
    "≥": ">=",
    "≤": "<=",
}


def flag(argument: str) -> str:
    """The flag that stands for a keyword argument."""
    return "--" + argument.replace("_", "-")


def add_json(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print the result's fields as JSON")


def add_report(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--report",
        type=Path,
        metavar="FILE",
        help="also write the result, with its figures, to this HTML file",
    )


def say(lines: Iterable[str]) -> None:
    """Notes, such as what was read. They wait for the answer, so that a refusal stays one line."""
    NOTES.extend(lines)


def warn(lines: Iterable[str]) -> None:
    """Warnings about the input. They join the result's own."""
    WARNINGS.extend(lines)


def print_notes() -> None:
    stop_clock()
    say(f"Warning: {warning}" for warning in WARNINGS)
    WARNINGS.clear()
    try:
        while NOTES:
            print(NOTES.pop(0), file=sys.stderr)
    except BrokenPipeError:  # Nobody reads the notes, and the answer may still be wanted.
        sys.stderr = Path(os.devnull).open("w")  # noqa: SIM115


def emit(args: argparse.Namespace, result: Any, text: str | None = None, said: Sequence[str] = ()) -> None:
    """Print `result`: with --json its fields by name, otherwise `text` or its own words.

    What is `said` of it follows, or with --json goes to standard error.
    """
    if not isinstance(result, pd.DataFrame) and hasattr(result, "warnings"):
        result = dataclasses.replace(result, warnings=(*WARNINGS, *result.warnings))
        WARNINGS.clear()
    if getattr(args, "report", None):
        _write_report(args, result, said)
    if args.json:
        say(said)
    print_notes()
    print(json.dumps(jsonable(result), indent=2) if args.json else "\n".join([text or str(result), *said]))


def _write_report(args: argparse.Namespace, result: Any, said: Sequence[str]) -> None:
    from quantlab.plots.any_result import report_of  # Plotly is slow to import.

    context: list[Any] = [("input", f"Command: quantlab {shlex.join(args.argv)}")]
    context += [*(("input", note) for note in NOTES), *(("warning", warning) for warning in WARNINGS)]
    write_file(args.report, report_of(result, said, context).encode())
    say([f"Wrote {args.report}."])


def emit_shown(
    args: argparse.Namespace, table: pd.DataFrame, shown: pd.DataFrame, said: Iterable[str]
) -> None:
    """A table, which people are `shown` in words. Files and --json get its numbers."""
    if getattr(args, "output", None):
        save(args.output, table)
    emit(args, table, shown.to_string(index=False), list(filter(None, said)))


def emit_table(
    args: argparse.Namespace, table: pd.DataFrame, said: Iterable[str], shown: pd.DataFrame | None = None
) -> None:
    """A result table, or the part of it that is `shown`, with its numbers in their unit."""
    emit_shown(args, table, in_units(table if shown is None else shown, table.attrs.get("bounds")), said)


def in_units(table: pd.DataFrame, bounds: tuple[float, float] | None = None) -> pd.DataFrame:
    """Shares as percentages, or ratings on their scale. A row with no estimate says so, and shows no limits."""
    unit = words.percent if bounds is None else partial(words.rating, bounds=bounds)
    units = dict.fromkeys(("raw", "value", "raw_error", *_LIMITS), unit) | dict.fromkeys(
        _AMOUNTS, words.amount
    )
    shown = table.assign(**{name: table[name].map(units[name]) for name in units if name in table})
    if "value" in table and (missing := table["value"].isna().to_numpy()).any():
        shown.loc[missing, shown.columns.intersection([*_LIMITS, *_AMOUNTS])] = "-"
        shown.loc[missing, "value"] = "no estimate"
    return shown


def closing_lines(about: Mapping[str, Any], where: str = "") -> list[str]:
    """From a table's `.attrs`: its method, its warnings and its notes."""
    return [
        f"Method: {about['method']}. Assumes: {about['assumption']}",
        *(f"Warning{where}: {warning}" for warning in about["warnings"]),
        *(f"Note{where}: {note}" for note in about["notes"]),
    ]


def add_output(parser: argparse.ArgumentParser, what: str) -> None:
    said = f"write {what} to this file: {', '.join(FORMATS)}"
    parser.add_argument("-o", "--output", type=Path, metavar="FILE", help=said)


def save(path: Path, table: pd.DataFrame) -> None:
    write_file(path, to_file(table, path))


def spare_inputs(args: argparse.Namespace) -> None:
    """Refuse to write over a file that the command reads, to write one file twice, or to write under a wrong name.

    A command whose output is no table gives its endings, as in `set_defaults(endings={"output": [".json"]})`.
    """
    written = [Path(file).resolve() for name in _OUTPUTS if (file := getattr(args, name, None))]
    if len(set(written)) < len(written):
        raise InputError("Two outputs would go to the same file. Give each a name of its own.")
    values = (
        value
        for name, value in vars(args).items()
        if name not in (*_OUTPUTS, "argv") and not name.startswith("read_")
    )
    given = [
        each
        for value in values
        for each in (value if isinstance(value, list) else [value])
        if isinstance(each, str | Path)
    ]
    for name in _OUTPUTS:
        output = getattr(args, name, "")
        for source in map(str, given if output and Path(output).is_file() else ()):
            pattern = f"{glob.escape(source)}/**/*.parquet" if Path(source).is_dir() else source
            files = [source, *glob.glob(pattern, recursive=True)]  # noqa: PTH207
            if any(os.path.exists(file) and Path(file).samefile(output) for file in files):  # noqa: PTH110
                raise InputError(f"That would overwrite {source}. Name another file with {flag(name)}.")
        if output:
            endings = {"report": [".html", ".htm"], **getattr(args, "endings", {})}
            ending_of(Path(output), endings.get(name, FORMATS))


def start() -> None:
    """Before a command runs."""
    NOTES.clear()
    WARNINGS.clear()
    _spell_out()


def _spell_out() -> None:
    """Where the output's encoding lacks a sign, as cp1252 lacks α and −, write the nearest thing that it has."""

    def spelled(error: UnicodeError) -> tuple[str, int]:
        assert isinstance(error, UnicodeEncodeError)
        signs = error.object[error.start : error.end]
        plain = (
            _SPELLED.get(sign)
            or unicodedata.normalize("NFKD", sign).encode("ascii", "ignore").decode()
            or ascii(sign)[1:-1]
            for sign in signs
        )
        return "".join(plain), error.end

    codecs.register_error("spelled", spelled)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="spelled")


def jsonable(value: Any) -> Any:
    """Results as JSON's types. A table becomes a list of rows, and NaN becomes null."""
    if dataclasses.is_dataclass(value):
        names = (
            each.name
            for each in dataclasses.fields(value)
            if each.name[0] != "_" and each.name != "diagnostics"
        )
        return {name: jsonable(getattr(value, name)) for name in names}
    if isinstance(value, pd.DataFrame):
        return jsonable(value.to_dict("records"))
    if isinstance(value, np.ndarray | np.generic):
        return jsonable(value.tolist())
    if isinstance(value, Mapping):
        return {str(key): jsonable(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [jsonable(item) for item in value]
    if isinstance(value, float):
        return value if math.isfinite(value) else None
    if value is pd.NA:
        return None
    return value if value is None or isinstance(value, int | str) else str(value)
