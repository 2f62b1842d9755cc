"""Users' files, turned into counts. docs/file-formats.md has the rules."""

from quantlab.readers.answers import ANSWERS, COLUMNS, DESIGN_COLUMNS, EVERY_CLASS, ROLES
from quantlab.readers.dates import read_dates
from quantlab.readers.files import LabellingSheet, read_file, read_table
from quantlab.readers.reading import Reading
from quantlab.readers.values import read_numbers

__all__ = [
    "ANSWERS",
    "COLUMNS",
    "DESIGN_COLUMNS",
    "EVERY_CLASS",
    "ROLES",
    "LabellingSheet",
    "Reading",
    "read_dates",
    "read_file",
    "read_numbers",
    "read_table",
]
