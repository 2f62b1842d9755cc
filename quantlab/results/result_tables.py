"""Result tables: data frames that say what kind they are, and keep the fit behind their rows."""

import warnings
from collections.abc import Mapping, Sequence
from typing import Any, Literal, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from quantlab.arrays import IntArray
from quantlab.diagnostics import notes, sentences
from quantlab.errors import InputError
from quantlab.results.joint import Fit, Joint
from quantlab.study import Study

Kind = Literal[
    "groups",
    "ranks",
    "pairs",
    "classes",
    "metrics",
    "agreement",
    "topics",
    "rollup topics",
    "experiment",
    "monitor",
    "regression",
    "judges",
    "battles",
]
MOST_IN_A_COVARIANCE = 5000


class KeptFit(str):
    """A table's fit, in its `.attrs`. pandas copies those at every step and saves them as JSON, so this passes
    for its description and is never copied."""

    joint: Joint
    keys: pd.DataFrame
    """The columns that name the table's rows, in the order of the fit's values."""

    def __deepcopy__(self, memo: dict[int, Any]) -> Self:
        return self


def result_table(
    frame: pd.DataFrame,
    *,
    kind: Kind,
    fit: Fit,
    study: Study,
    keys: Sequence[str] = (),
    positions: IntArray | None = None,
    **about: Any,
) -> pd.DataFrame:
    """`frame`, with the question that it answers and its fit in `.attrs`.

    The group columns and any further `keys` name its rows. `positions` says where each row stands among the fit's
    values, unless they are in the same order.
    """
    by = tuple(study.target.group_columns()) if study.by_group else ()
    kept = KeptFit(f"the joint fit of {len(frame):,} values")
    kept.joint, kept.keys = (
        fit.joint,
        frame[[*by, *keys]].iloc[slice(None) if positions is None else positions.argsort()].copy(),
    )
    diagnostics = (*fit.diagnostics, *study.diagnostics)
    frame.attrs = {
        "kind": kind,
        "by": by,
        "periods": study.target.periods if study.by_group else None,
        "fit": kept,
        "method": fit.method,
        "assumption": fit.assumption,
        "warnings": sentences(diagnostics),
        "notes": notes(diagnostics),
        "drift": fit.drift,
        "sampling": study.sampling,
        "confidence_level": study.confidence_level,
        "threshold": study.cut if study.has_cut else None,
        "scope": study.scope,
        "bounds": study.validation.bounds,
    } | about
    return frame


def fitted_columns(fit: Fit) -> dict[str, ArrayLike]:
    """The columns value, low, high and standard_error."""
    limits = fit.joint.limits
    return {
        **limits.interval._asdict(),
        "standard_error": np.broadcast_to(limits.standard_error, np.shape(limits.interval.value)),
    }


def label_counts(study: Study) -> np.ndarray:
    """How many labelled rows each of the target's groups has."""
    counts = np.zeros(len(study.groups))
    if study.grouped:
        rows = study.validation.labelled
        counts = np.append(rows.add_up(rows.count, "group"), 0)[rows.group_positions(study.groups)].round(6)
    return counts if (counts % 1).any() else counts.astype(int)


def table_by_group(
    study: Study, names: Mapping[str, Sequence[Any]], columns: Mapping[str, ArrayLike], **options: Any
) -> pd.DataFrame:
    """A table with a row for each of `names` in each group. `columns` run over the groups within each name."""
    size, groups = len(next(iter(names.values()))), int(np.prod(study.shape))
    group, name = np.divmod(np.arange(size * groups), size)
    positions = name * groups + group
    frame = pd.DataFrame(
        {key: pd.Series(values, dtype=object).to_numpy()[name] for key, values in names.items()}
    )
    frame = frame.assign(**{key: np.ravel(values)[positions] for key, values in columns.items()})
    if study.by_group:
        of_groups = study.target.group_columns().iloc[group].reset_index(drop=True)
        frame = pd.concat([of_groups, frame.assign(labels=label_counts(study)[group])], axis=1)
    return result_table(frame, study=study, keys=list(names), positions=positions, **options)


def warned(table: pd.DataFrame) -> pd.DataFrame:
    """`table`, once its warnings are issued to the caller of the public function: few people read `.attrs`."""
    for message in table.attrs["warnings"]:
        warnings.warn(message, UserWarning, stacklevel=3)
    return table


def covariance(table: pd.DataFrame) -> pd.DataFrame:
    """The joint covariance of a result table's rows, for any contrast or test of your own.

    Parameters
    ----------
    table
        From an analysis such as `estimate_groups`, `rank` or `regress`. It may be filtered or sorted first, but
        must keep the columns that name its rows.

    Returns
    -------
    pandas.DataFrame
        A row and a column for each of the table's rows, under its name. The diagonal holds the squares of
        `standard_error`. Like that, it leaves out the interval's allowances for skew and for what is unknown.

    Examples
    --------
    >>> from quantlab import estimate_classes, tally
    >>> rows = tally(flagged=list("aabb") * 25, label=list("aabb") * 25, classes=["a", "b"])
    >>> covariance(estimate_classes(rows, sampling="random")).round(4)  # doctest: +NORMALIZE_WHITESPACE
    class       a       b
    class
    a      0.0025 -0.0025
    b     -0.0025  0.0025
    """
    kept = table.attrs.get("fit") if isinstance(table, pd.DataFrame) else None
    if not isinstance(kept, KeptFit):
        raise InputError(
            "covariance takes a table from an analysis such as estimate_groups, rank or regress. A table that was "
            "saved and read back has lost its fit."
        )
    if len(kept.keys) > MOST_IN_A_COVARIANCE:
        raise InputError(
            f"The table was made with {len(kept.keys):,} rows, and the limit is {MOST_IN_A_COVARIANCE:,}."
        )
    names, columns = list(kept.keys), table.reset_index() if any(table.index.names) else table
    if missing := [name for name in names if name not in columns]:
        raise InputError(f"The table needs its column {missing[0]!r}, which names its rows.")
    known, asked = (
        pd.MultiIndex.from_frame(each[names].astype(object).fillna("")) for each in (kept.keys, columns)
    )
    if ((at := known.get_indexer(asked)) < 0).any():
        raise InputError("The table has rows that are not from its fit. Give it as the analysis returned it.")
    index = asked if len(names) > 1 else pd.Index(columns[names[0]])
    return pd.DataFrame(kept.joint.covariance()[np.ix_(at, at)], index=index, columns=index)
