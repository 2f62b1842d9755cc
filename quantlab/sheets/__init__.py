"""Labelling sheets: draw the rows to label, and read the labels back. Other folders import from here alone."""

from quantlab.sheets.chances import weighted_chances
from quantlab.sheets.dated import dated_labels, own_day
from quantlab.sheets.drawing import draw_sheet
from quantlab.sheets.exports import OF_EXPORTS, OF_LABEL_STUDIO
from quantlab.sheets.filled import GROUPING, FilledSheet
from quantlab.sheets.finding_rows import WrongTarget
from quantlab.sheets.format import ENTITY_SCORE, SheetDesign
from quantlab.sheets.marks import BLANKS
from quantlab.sheets.order import NO_OUTPUT_BAND, SheetOrder, band_names, group_name
from quantlab.sheets.pooling import NeedsTarget
from quantlab.sheets.reading_back import read_sheet, rounds_of, together
from quantlab.sheets.rounds import Round, is_sheet
from quantlab.sheets.spellings import instruction_for
from quantlab.sheets.workbook import sheet_file, write_sheet

__all__ = [
    "BLANKS",
    "ENTITY_SCORE",
    "GROUPING",
    "NO_OUTPUT_BAND",
    "OF_EXPORTS",
    "OF_LABEL_STUDIO",
    "FilledSheet",
    "NeedsTarget",
    "Round",
    "SheetDesign",
    "SheetOrder",
    "WrongTarget",
    "band_names",
    "dated_labels",
    "draw_sheet",
    "group_name",
    "instruction_for",
    "is_sheet",
    "own_day",
    "read_sheet",
    "rounds_of",
    "sheet_file",
    "together",
    "weighted_chances",
    "write_sheet",
]
