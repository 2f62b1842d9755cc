"""Tables as files in which users' text stays text: a spreadsheet that opens one runs nothing."""

import io
import re
from collections.abc import Sequence
from pathlib import PurePath
from typing import Any

import pandas as pd

from quantlab.errors import InputError

FORMATS = (".csv", ".tsv", ".xlsx", ".json", ".jsonl", ".parquet", ".md", ".tex")
_LATEX = str.maketrans(
    {sign: f"\\{sign}" for sign in "&%$#_{}"}
    | {
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "[": "{[}",
        "*": "{*}",
    }
    | {"<": "$<$", ">": "$>$", "|": "$|$", "−": "$-$", "α": r"$\alpha$", "β": r"$\beta$"}
)
_EXCEL_ROWS, EXCEL_CHARACTERS = 2**20 - 1, 2**15 - 1


def disarmed(cell: object) -> object:
    """Text that a spreadsheet would take for a formula gets an apostrophe in front. Numbers stay numbers.

    >>> [disarmed(cell) for cell in ("=1+1", "-5", "-", "Acme", -5)]
    ["'=1+1", '-5', "'-", 'Acme', -5]
    """
    if not isinstance(cell, str) or not cell.lstrip().startswith(("=", "+", "-", "@")):
        return cell
    return cell if cell[1:].replace(".", "", 1).isdecimal() and cell[0] in "+-" else f"'{cell}"


def restored(text: str) -> str:
    """Text as it was before `disarmed`.

    >>> [restored(text) for text in ("'=1+1", "'-", "'tis")]
    ['=1+1', '-', "'tis"]
    """
    return text[1:] if text.startswith("'") and disarmed(text[1:]) == text else text


def to_csv(table: pd.DataFrame, separator: str = ",") -> bytes:
    """`table` as UTF-8 with a byte order mark, which Excel needs to read accents."""
    safe = table.apply(
        lambda column: column if pd.api.types.is_numeric_dtype(column) else column.map(disarmed)
    )
    return bytes(safe.rename(columns=disarmed).to_csv(index=False, sep=separator).encode("utf-8-sig"))


def _lines_of_text(table: pd.DataFrame) -> list[list[str]]:
    def written(cell: object) -> str:
        return f"{cell:.4g}" if isinstance(cell, float) and abs(cell) < 1000 else " ".join(str(cell).split())

    cells = table.astype(object).where(table.notna(), "").to_numpy().tolist()
    return [list(map(written, line)) for line in (table.columns, *cells)]


def to_markdown(table: pd.DataFrame) -> bytes:
    """`table` with pipes between its cells."""
    head, *lines = (
        [re.sub(r"([\\`*_\[\]<>|&~$])", r"\\\1", cell) for cell in line] for line in _lines_of_text(table)
    )
    return "".join(f"| {' | '.join(line)} |\n" for line in (head, ["---"] * len(head), *lines)).encode()


def to_latex(table: pd.DataFrame) -> bytes:
    """`table` as a tabular that needs no package."""
    head, *lines = (
        " & ".join(cell.translate(_LATEX) for cell in line) + r" \\" for line in _lines_of_text(table)
    )
    start = rf"\begin{{tabular}}{{l{'r' * (table.shape[1] - 1)}}}"
    return "\n".join([start, r"\hline", head, r"\hline", *lines, r"\hline", r"\end{tabular}", ""]).encode()


def ending_of(name: PurePath, endings: Sequence[str] = FORMATS) -> str:
    """Which of `endings` a name asks for. One that says nothing, such as /dev/stdout, takes the first."""
    ending = name.suffix.casefold()
    if ending in endings:
        return ending
    if ending[1:2].isalpha() and ending not in (".txt", ".tmp", ".out"):
        raise InputError(f"{name} cannot be written as {name.suffix}. End the name in {', '.join(endings)}.")
    return endings[0]


def to_file(table: pd.DataFrame, name: PurePath) -> bytes:
    """`table` in the format that `name` asks for."""
    ending = ending_of(name)
    if ending in (".csv", ".tsv"):
        return to_csv(table, "," if ending == ".csv" else "\t")
    table = table.rename(columns=str)
    table.attrs = {}
    if ending in (".md", ".tex"):
        return (to_markdown if ending == ".md" else to_latex)(table)
    if ending == ".xlsx":
        return _to_workbook(table)
    if ending == ".parquet":  # A column has one type there.
        mixed = [name for name in table if pd.api.types.infer_dtype(table[name]).startswith("mixed")]
        return bytes(table.astype(dict.fromkeys(mixed, "string")).to_parquet(index=False))
    text = table.to_json(orient="records", lines=ending == ".jsonl", date_format="iso", double_precision=15)
    return bytes(text.encode())


def workbook_cell(tab: Any, value: object, **looks: Any) -> object:
    """A cell that holds a number exactly, or else text. It is never a formula."""
    from openpyxl.cell.cell import WriteOnlyCell

    is_exact = (
        value is None or isinstance(value, bool) or (isinstance(value, int | float) and abs(value) < 1e15)
    )
    cell = WriteOnlyCell(tab, value if is_exact else str(value))
    if not is_exact:
        cell.data_type = "s"
    for name, look in looks.items():
        setattr(cell, name, look)
    return cell


def _to_workbook(table: pd.DataFrame) -> bytes:
    from openpyxl import Workbook
    from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE

    rows = [list(table), *table.astype(object).where(table.notna(), None).to_numpy().tolist()]
    texts = (cell for row in rows for cell in row if isinstance(cell, str))
    if len(table) > _EXCEL_ROWS or any(
        len(text) > EXCEL_CHARACTERS or ILLEGAL_CHARACTERS_RE.search(text) for text in texts
    ):
        raise InputError(
            "A workbook cannot hold this table: it has too many rows, a text that is too long, or a control "
            "character. End the name in .csv."
        )
    book = Workbook(write_only=True)
    tab = book.create_sheet("quantlab")
    for row in rows:
        tab.append([workbook_cell(tab, value) for value in row])
    book.save(file := io.BytesIO())
    return file.getvalue()
