"""Sheets as they come back: one round of labelling each, however they were split over files or pasted together."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from quantlab import words
from quantlab.arrays import FloatArray
from quantlab.designs import DESIGNS
from quantlab.errors import AmbiguousInput, InputError
from quantlab.readers import read_table, vocabulary
from quantlab.readers.sources import Source
from quantlab.readers.values import text_of
from quantlab.sheets.format import (
    DESIGN,
    HISTOGRAM,
    ID,
    KEY,
    LABEL,
    OF_TARGET,
    ORDER,
    OWN_COLUMNS,
    SETTLES,
    SheetDesign,
)
from quantlab.sheets.score_histogram import ScoreHistogram
from quantlab.sheets.spellings import holds_labels

_OF_A_PERSON = ("label", "rater", "coder", "annotator")


@dataclass(frozen=True, eq=False)
class Round:
    """One sheet. Its tables are indexed by the rows' positions in the file that it was drawn from."""

    design: SheetDesign
    rows: pd.DataFrame
    """`order`; `score`, or NaN where the sheet does not tell; and `mark`, the first of `marks`."""
    marks: pd.DataFrame
    """What was written, with a column for each person."""
    settled: pd.Series
    """What was written on a sheet of disagreements."""
    shown: pd.DataFrame
    """The target's own columns."""
    histogram: ScoreHistogram | None
    blank: str | None = None
    """What the user has said that an empty label means."""

    def with_marks(self, *marks: pd.DataFrame) -> "Round":
        """With these people's marks in the place of its own."""
        every = pd.concat([each.reindex(self.rows.index) for each in marks], axis=1).astype(object).fillna("")
        written = (every != "").any().to_numpy()
        every = every.loc[:, written] if written.any() else every.iloc[:, :1]
        every.columns = pd.RangeIndex(every.shape[1])
        first = every.to_numpy()[np.arange(len(every)), (every != "").to_numpy().argmax(1)]
        return replace(self, marks=every, rows=self.rows.assign(mark=first))

    @property
    def last_filled(self) -> float:
        """The place in the sheet's order of the last row with a mark. NaN if there is none."""
        return float(self.rows["order"][self.rows["mark"] != ""].max())

    @property
    def gaps(self) -> FloatArray:
        """The length of each run of rows above the last filled one that are empty or gone."""
        filled = np.sort(self.rows["order"][self.rows["mark"] != ""].dropna())
        steps = np.diff(filled, prepend=0) - 1.0
        return np.asarray(steps[steps > 0])

    @property
    def deleted(self) -> int:
        """How many of the rows above the last filled one are gone from the sheet."""
        present = (~(self.rows["order"] > self.last_filled)).sum()
        return int(np.fmax(self.last_filled - present, 0))


def rounds_in(sheet: Source, tab: str | None) -> list[Round]:
    """The rounds in one file or frame."""
    table = _table(sheet, tab)
    for name in (ID, LABEL):
        if name not in table:
            raise InputError(f"The sheet has lost its column {name!r}. Give that column its name back.")
    cells = table[DESIGN].map(text_of)
    designs = list(dict.fromkeys(cells[cells != ""]))
    if not designs or (len(designs) > 1 and (cells == "").any()):
        raise InputError(f"The column {DESIGN} is empty. Copy it back from the sheet as it was downloaded.")
    return [_round(SheetDesign.decoded(cell), table[cells.isin([cell, ""])]) for cell in designs]


def is_sheet(source: Source) -> bool:
    """Whether a file is a labelling sheet."""
    try:
        _table(source, None)
    except InputError as error:
        return isinstance(error, AmbiguousInput) and error.argument == "tab"
    return True


def gathered(rounds: Iterable[Round]) -> list[Round]:
    """Each round once, the earliest first. Copies of one sheet are merged, as when two people shared it."""
    found: dict[str, Round] = {}
    for each in rounds:
        draw = each.design.draw
        found[draw] = _merged(found[draw], each) if draw in found else each
    ordered = sorted(found.values(), key=lambda each: len(each.design.after))
    for each in ordered[1:]:
        _check_alike(ordered[0].design, each.design)
    return ordered


def pooled_design(designs: Iterable[SheetDesign]) -> tuple[str, tuple[float, ...] | None]:
    """The sampling and bands of several rounds together: within those bands, each round treats all rows alike."""
    uneven = [design for design in designs if DESIGNS[design.sampling].reweights]
    if not uneven:
        return "random", None
    roles = {DESIGNS[design.sampling].role: design.sampling for design in uneven}
    if "probability" in roles:
        if len(roles) > 1:
            raise InputError(
                "Sheets that were drawn by weight cannot be pooled with others that were drawn by band."
            )
        return roles["probability"], None
    bands = {cut for design in uneven for cut in design.bands or ()}
    if len(roles) > 1 and not bands:
        bands = {0.5}  # Within each group, the verdicts or predicted classes stay apart.
    return roles.get("stratum", uneven[0].sampling), tuple(sorted(bands)) or None


def _table(sheet: Source, tab: str | None) -> pd.DataFrame:
    try:
        return read_table(sheet, having=DESIGN, sheet=tab)
    except AmbiguousInput as asked:
        if asked.argument != "sheet":
            raise
        raise AmbiguousInput(
            "The workbook has several labelling sheets. Which one?", "tab", asked.choices
        ) from None


def _round(design: SheetDesign, table: pd.DataFrame) -> Round:
    ids = table[ID].map(text_of)
    positions = pd.Index(ids.map(design.position))
    if (unknown := positions < 0).any():
        raise InputError(
            f"Unknown ids in the sheet: {words.listed(ids[unknown].replace('', '(empty)').unique(), most=10)}. "
            "Copy them back from the sheet as it was downloaded, or delete those rows."
        )
    if (again := positions.duplicated()).any():
        raise InputError(
            f"Duplicate ids in the sheet: {words.listed(ids[again].unique(), most=10)}. Keep one row for each."
        )
    own = table.reindex(columns=OWN_COLUMNS).set_axis(positions)
    order, people = pd.to_numeric(own[ORDER], errors="coerce"), [LABEL, *_further_people(table, design)]
    marks = table[people].set_axis(positions).astype(object).apply(_marks)
    settles = own[SETTLES].map(text_of) != ""
    rows = pd.DataFrame(
        {
            # Without the column of the order, nothing shows that deleted rows came after the others.
            "order": order if order.notna().any() else np.arange(design.size - len(order), design.size) + 1,
            "score": [design.score(position, text_of(key)) for position, key in own[KEY].items()],
        },
        index=positions,
    )
    histograms = (ScoreHistogram.decoded(text_of(cell)) for cell in own[HISTOGRAM].dropna().unique())
    shown = table.drop(columns=[*OWN_COLUMNS, *people], errors="ignore").set_axis(positions)
    sheet = Round(design, rows, marks, marks[LABEL][settles], shown, next(filter(None, histograms), None))
    return sheet.with_marks(marks[~settles])


def _marks(column: pd.Series) -> pd.Series:
    texts = column.map(text_of)
    dashes = texts.isin(["-", "–", "—"]) & ~texts.eq("+").any()  # A dash means no only beside a plus.
    return texts.mask(texts.map(vocabulary.is_blank).astype(bool) | dashes, "")


def _further_people(table: pd.DataFrame, design: SheetDesign) -> list[str]:
    """Columns such as "label 2" or "rater_bob", to the right of the label. The target's own stand to its left."""
    return [
        name
        for name in table.columns[table.columns.get_loc(LABEL) + 1 :]
        if name.casefold().startswith(_OF_A_PERSON)
        and not (
            name.casefold() in _OF_A_PERSON
            or name.endswith(OF_TARGET)
            or vocabulary.has(name, vocabulary.ABOUT)
        )
        and holds_labels(table[name], design)
    ]


def _merged(first: Round, second: Round) -> Round:
    rows, shown = pd.concat([first.rows, second.rows]), pd.concat([first.shown, second.shown], join="inner")
    settled = pd.concat([first.settled, second.settled])
    settled = settled[settled != ""]
    if (twice := settled.groupby(level=0).nunique() > 1).any():
        raise InputError(
            f"Two sheets of disagreements settle {words.listed(map(first.design.row_id, twice.index[twice]))} in "
            "different ways. Leave out the older one."
        )
    blanks = {each.blank for each in (first, second) if not np.isnan(each.last_filled)}
    return replace(
        first,
        rows=rows[~rows.index.duplicated()],
        settled=settled[~settled.index.duplicated()],
        shown=shown[~shown.index.duplicated()],
        histogram=first.histogram or second.histogram,
        blank=blanks.pop() if len(blanks) == 1 else None,
    ).with_marks(first.marks, second.marks)


def _check_alike(first: SheetDesign, other: SheetDesign) -> None:
    pairs = {
        "targets": [words.rows(design.rows) for design in (first, other)],
        "topics": [repr(design.topic) for design in (first, other)],
        "classes": [
            repr(design.answers.get("classes") or design.answers.get("positive", "")).casefold()
            for design in (first, other)
        ],
        "weights": [repr(design.answers.get("weight") or "none") for design in (first, other)],
        "units": [design.labelled for design in (first, other)],
    }
    for what, (one, another) in pairs.items():
        if one != another:
            raise InputError(
                f"These sheets are for different {what} ({one} and {another}), so their labels cannot be "
                "pooled. Read them apart."
            )
