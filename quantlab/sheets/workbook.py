"""A labelling sheet as a file. As a workbook, it is laid out for the person who fills it in."""

import io
from os import PathLike
from pathlib import Path, PurePath

import pandas as pd

from quantlab.errors import InputError
from quantlab.readers.saving import write_file
from quantlab.sheets.format import DESIGN, LABEL, OWN_COLUMNS, SheetDesign
from quantlab.sheets.spellings import instruction, offered_labels
from quantlab.spreadsheets import EXCEL_CHARACTERS, ending_of, restored, to_file, workbook_cell

_HOW = "If you cannot decide, write unsure. Work from the top down, and stop wherever you like."
_NARROWEST, _WIDEST, _MOST_LINES = 14, 90, 27
_LINE_HEIGHT = 15


def write_sheet(sheet: pd.DataFrame, path: str | PathLike[str]) -> None:
    """Save a labelling sheet.

    Parameters
    ----------
    sheet
        From `draw_sheet`, or the `disagreements` of `read_sheet`.
    path
        A name that ends in .xlsx gives a workbook with the instruction on top, wrapped text, a list to pick the
        label from, and the bookkeeping hidden. CSV works too. A file that exists is never replaced.

    Returns
    -------
    None
        The file is written.

    Examples
    --------
    >>> from tempfile import TemporaryDirectory
    >>> import pandas as pd
    >>> from quantlab import draw_sheet
    >>> with TemporaryDirectory() as folder:
    ...     write_sheet(draw_sheet(pd.DataFrame({"score": [0.1, 0.9] * 50}), 20), f"{folder}/to-label.xlsx")
    """
    if not isinstance(sheet, pd.DataFrame) or DESIGN not in sheet or sheet.empty:
        raise InputError("write_sheet takes a sheet as draw_sheet returns it, with at least one row.")
    if Path(path).is_file():
        raise InputError(f"{path} exists, and may hold labels. Name a new file.")
    write_file(Path(path), sheet_file(sheet, PurePath(path)))


def sheet_file(sheet: pd.DataFrame, name: PurePath) -> bytes:
    """The sheet in the format that `name` asks for."""
    return _workbook(sheet) if ending_of(name) == ".xlsx" else to_file(sheet, name)


def _workbook(sheet: pd.DataFrame) -> bytes:
    from openpyxl import Workbook
    from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE
    from openpyxl.styles import Alignment, Font, PatternFill
    from openpyxl.utils import get_column_letter
    from openpyxl.worksheet.datavalidation import DataValidation

    def fitting(value: object) -> object:
        is_text = isinstance(value, str)
        return ILLEGAL_CHARACTERS_RE.sub(" ", restored(str(value)))[:EXCEL_CHARACTERS] if is_text else value

    design, hidden = (
        SheetDesign.decoded(sheet[DESIGN].iloc[0]),
        [n for n in sheet if n in OWN_COLUMNS and n != LABEL],
    )
    visible = [name for name in sheet if name not in hidden]
    lines = sheet[visible + hidden].astype(object).where(sheet.notna(), None).map(fitting)
    lengths = lines[visible].fillna("").map(lambda value: len(str(value)))
    widths = (lengths.quantile(0.9).clip(lower=[len(str(name)) for name in visible]) + 3).clip(
        _NARROWEST, _WIDEST
    )
    heights = (lengths // (widths - 3) + 1).max(axis=1).clip(upper=_MOST_LINES) * _LINE_HEIGHT + 4

    book = Workbook(write_only=True)
    tab = book.create_sheet("Rows to label")
    for at, name in enumerate(lines, 1):
        column = tab.column_dimensions[get_column_letter(at)]
        column.width, column.hidden = widths.get(name, _NARROWEST), name in hidden
    letter = get_column_letter(visible.index(LABEL) + 1)
    offered = ",".join(offered_labels(design))
    if offered and len(offered) < 255 and '"' not in offered:  # A longer list makes Excel refuse the file.
        choices = DataValidation(
            "list", formula1=f'"{offered}"', allow_blank=True, sqref=f"{letter}3:{letter}{len(lines) + 2}"
        )
        tab.data_validations.append(choices)
    tab.freeze_panes = "A3"
    bold, wrapped, yellow = (
        Font(bold=True),
        Alignment(wrap_text=True, vertical="top"),
        PatternFill("solid", "FFF6D5"),
    )
    said = f"{instruction(design)} {_HOW}"
    tab.merged_cells.add(f"A1:{get_column_letter(len(visible))}1")
    tab.row_dimensions[1].height = (len(said) // (widths.sum() - 3) + 2) * _LINE_HEIGHT
    tab.append([workbook_cell(tab, fitting(said), font=bold, alignment=wrapped)])
    tab.append([workbook_cell(tab, fitting(name), font=bold) for name in lines])
    looks = [
        {"fill": yellow} if name == LABEL else {} if name in hidden else {"alignment": wrapped}
        for name in lines
    ]
    for number, (line, height) in enumerate(zip(lines.to_numpy().tolist(), heights, strict=True), 3):
        tab.row_dimensions[number].height = height
        tab.append([workbook_cell(tab, value, **look) for value, look in zip(line, looks, strict=True)])
    book.save(file := io.BytesIO())
    return file.getvalue()
