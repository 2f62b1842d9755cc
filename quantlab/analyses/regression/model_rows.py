"""The rows of a regression: its columns checked, and a study for each column that is only partly labelled."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from quantlab import words
from quantlab.analyses.regression.terms import MOST_TERMS, ModelFormula, require_columns
from quantlab.counts import tally
from quantlab.counts.frames import ask_about_roles
from quantlab.counts.label_columns import says_unsure
from quantlab.counts.positive import as_yes_and_no
from quantlab.errors import AmbiguousInput, InputError
from quantlab.gathering import gather
from quantlab.study import Study


def is_numeric(column: pd.Series) -> bool:
    return bool(column.dtype.kind == "f")


def plain_column(column: pd.Series) -> pd.Series:
    """Numbers as floats, dates as years with a fraction, and anything else as categories."""
    if column.dtype.kind == "M":
        column = column.dt.year + (column.dt.day_of_year - 1) / (365 + column.dt.is_leap_year)
    if isinstance(column.dtype, pd.CategoricalDtype):
        return column.cat.remove_unused_categories()
    if column.dtype.kind in "biuf" or pd.api.types.infer_dtype(column) in ("boolean", "integer", "floating"):
        return pd.Series(column.to_numpy(dtype=np.float64, na_value=np.nan), column.index, name=column.name)
    return column.astype("string").astype("category")


def without_unsure(column: pd.Series) -> tuple[pd.Series, int]:
    """A column of labels with nothing in place of "unsure", and how often that stood there."""
    if not (unsure := says_unsure(column, ())).any():
        return column, 0
    column = column.astype(object).mask(unsure)
    numbers = pd.to_numeric(column, errors="coerce")
    return numbers if numbers.count() == column.count() else column, int(unsure.sum())


def settled_roles(
    frame: pd.DataFrame, used: list[str], judges: Mapping[str, list[str]], roles: Mapping[str, Any]
) -> dict[str, Any]:
    """Each role's column, or False. It asks about columns that look like part of the design and are not `used`."""
    require_columns([name for name in roles.values() if name], frame.columns)
    ask_about_roles(frame, [*used, *filter(None, roles.values())], list(judges)[:1], roles)
    return {role: name or False for role, name in roles.items()}


def check_columns(rows: pd.DataFrame, model: ModelFormula, predicted: Mapping[str, list[str]]) -> np.ndarray:
    """Which rows are labelled. Raises for a gap in a column that no classifier fills, or too many categories."""
    for name in model.columns:
        column = rows[name]
        if name not in predicted and (missing := column.isna()).any():
            raise InputError(
                f"Column {name!r} has no value in {words.rows(missing.sum())} (first: row {missing.argmax() + 1}). "
                "Fill them in, leave those rows out, or name the column that predicts it."
            )
        if not is_numeric(column) and len(column.cat.categories) > MOST_TERMS:
            raise InputError(
                f"Column {name!r} has {len(column.cat.categories):,} different texts, and a model may have at most "
                f"{MOST_TERMS} terms. Merge some, or name it as the cluster."
            )
    first, *others = predicted
    labelled = rows[first].notna().to_numpy()
    for name in predicted:
        if name not in model.columns:
            raise InputError(f"Column {name!r} is said to be predicted, but the model does not use it.")
        if rows[name].nunique() < 2:
            raise InputError(
                f"Column {name!r} has the same label in all of its {words.rows(rows[name].count(), 'labelled row')}, "
                "so they show nothing of what goes with it. Label more rows."
            )
    for name in others:
        if (apart := rows[name].notna() != labelled).any():
            raise InputError(
                f"Columns {first!r} and {name!r} must be labelled on the same rows, but {words.rows(apart.sum())} "
                f"have only one of them (first: row {apart.argmax() + 1})."
            )
    return np.asarray(labelled)


def shares_classes(output: pd.Series, label: pd.Series) -> bool:
    """Whether a judge answers with the names of the label's classes."""
    return not is_numeric(output) and bool(np.isin(output.cat.categories, label.cat.categories).any())


def counting(rows: pd.DataFrame, name: str, judges: list[str], positive: object) -> pd.DataFrame:
    """With an outcome of classes, and its judges' verdicts, as 1 for the classes in `positive` and 0 for the rest."""
    if positive is None:
        question = f"Column {name!r} holds classes. Which of them is to be explained?"
        raise AmbiguousInput(question, "positive", tuple(rows[name].cat.categories))
    return as_yes_and_no(rows, [name], judges, positive)[0]


def study_of(
    rows: pd.DataFrame, name: str, judges: list[str], roles: Mapping[str, Any], **options: Any
) -> tuple[Study, Study]:
    """The study of one partly labelled column's mean: as usual, and with a cell for each row, in their order."""
    label = rows[name]
    kind: dict[str, Any] = {}
    if not is_numeric(label):
        said = (rows[each].cat.categories for each in judges[:1] if shares_classes(rows[each], label))
        kind = {"classes": list(dict.fromkeys([*label.cat.categories, *next(said, ())]))}
    elif not label.dropna().isin((0, 1)).all():
        kind = {"bounds": (label.min(), label.max())}
    place = "".join(map(str, rows.columns)) + " row"  # a name that no column has
    by_row = tally(
        rows.assign(**{place: np.arange(len(rows))}), label=name, judges=judges, fold=place, **roles, **kind
    )
    return gather(by_row.with_cells(fold=0, folds=None), **options), gather(by_row, **options)


def as_judged(label: pd.Series, output: pd.Series) -> pd.Series | None:
    """The column as its first judge alone would fill it, if the judge answers on its scale."""
    if not is_numeric(label):
        return output.cat.set_categories(label.cat.categories) if shares_classes(output, label) else None
    if not is_numeric(output):
        return None
    if not label.dropna().isin((0, 1)).all():
        return output
    return (output > 0.5).where(output.notna()).astype(float) if output.dropna().between(0, 1).all() else None
