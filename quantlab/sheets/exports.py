"""Labels that were given in another tool, such as Label Studio, put back on the sheet that they were drawn for."""

import pandas as pd

from quantlab import words
from quantlab.errors import AmbiguousInput, InputError
from quantlab.readers import read_table, vocabulary
from quantlab.readers.roles.finder import columns_named
from quantlab.readers.sources import Source, content
from quantlab.readers.values import text_of
from quantlab.sheets.format import ID, LABEL, OWN_COLUMNS
from quantlab.sheets.rounds import Round
from quantlab.sheets.spellings import holds_labels, instruction

OF_LABEL_STUDIO = frozenset(
    {"annotation_id", "lead_time", "annotations", "annotations.id", "total_annotations"}
)
"""Any of these columns marks its export, whose own `id` numbers its tasks."""
OF_EXPORTS = OF_LABEL_STUDIO | {ID, f"data.{ID}"}
_ANSWER_FIELDS = ("choices", "rating")
_BOOKKEEPING = frozenset({"annotator", "id", "agreement", "lead_time"})


def with_export(rounds: list[Round], export: Source, label: str | None, label_id: str | None) -> list[Round]:
    """The rounds with an export's labels, as those of further people. Every one of them must find its row."""
    table = _table(content(export))
    column, key = _id_columns(table, rounds, label_id)
    name = _label_column(table.drop(columns=column), rounds[-1], label)
    said = pd.DataFrame({"id": table[column].map(text_of), "mark": table[name].map(text_of)}).query(
        "mark != ''"
    )
    known = [_ids(each, key) for each in rounds]
    if len(lost := said["id"][~said["id"].isin(pd.concat(known))].unique()):
        raise InputError(
            f"The labels have {words.rows(len(lost), 'id')} that the sheet lacks: {words.listed(lost)}. Give every "
            "sheet that they were drawn for, or delete those lines: only drawn rows can count."
        )
    marks = said.assign(turn=said.groupby("id").cumcount()).pivot(index="id", columns="turn", values="mark")
    return [
        each.with_marks(each.marks, marks.reindex(ids).set_axis(ids.index))
        for each, ids in zip(rounds, known, strict=True)
    ]


def _table(export: Source) -> pd.DataFrame:
    """A line for each annotation."""
    try:
        table = read_table(export)
    except AmbiguousInput as asked:
        if "annotations" not in asked.choices:
            raise
        return read_table(export, records="annotations")
    return read_table(export, records="annotations") if "annotations" in table else table


def _ids(sheet: Round, key: str) -> pd.Series:
    if key == ID:
        return sheet.rows.index.to_series().map(sheet.design.row_id)
    return sheet.shown[key].map(text_of)


def _id_columns(table: pd.DataFrame, rounds: list[Round], given: str | None) -> tuple[str, str]:
    """The export's column of ids, and the sheet's."""
    shown = pd.concat([each.shown for each in rounds], join="inner")
    keys = [ID, *(name for name in shown if shown[name].is_unique)]
    if given:
        (column,) = columns_named(table, "label_id", given)
        values = table[column].map(text_of)
        return column, max(keys, key=lambda key: sum(values.isin(_ids(each, key)).sum() for each in rounds))
    its_own = {"id"} if OF_LABEL_STUDIO & set(table) else set()
    for key in keys:
        for column in table.columns.difference(list(its_own)):
            if column.removeprefix("data.").casefold() == key.casefold():
                return column, key
    raise AmbiguousInput(
        f"Which column of the labels holds the sheet's {' or '.join(map(repr, keys[:3]))}?",
        "label_id",
        list(table),
    )


def _label_column(table: pd.DataFrame, sheet: Round, given: str | None) -> str:
    if given:
        return columns_named(table, "label", given)[0]
    copied = {*sheet.shown, *OWN_COLUMNS} - {LABEL}
    names = [name for name in table if name.removeprefix("data.") not in copied and name not in _BOOKKEEPING]
    names = [name for name in names if holds_labels(table[name], sheet.design)]
    fitting = [name for name in names if name.endswith(_ANSWER_FIELDS)] or [
        name for name in names if vocabulary.side(name) == "truth"
    ]
    if len(fitting := fitting or [name for name in names if not vocabulary.has(name, {"id"})]) == 1:
        return str(fitting[0])
    if not names:
        raise InputError(
            f"No column of the labels holds what the sheet asks for. {instruction(sheet.design)}"
        )
    raise AmbiguousInput("Which column of the labels holds the true label?", "label", fitting or names)
