"""Count a data frame's rows, or arrays of them, into a tally."""

from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any, Literal

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from quantlab.arrays import checked
from quantlab.counts.columns import DESIGN_ROLES, Columns, Combine
from quantlab.counts.design_columns import ask_about_design, candidates
from quantlab.counts.grid import cuts_with
from quantlab.counts.in_memory import codes, count_rows
from quantlab.counts.judge_keys import led_by_first_judge
from quantlab.counts.positive import as_yes_and_no
from quantlab.counts.tallies import Tally
from quantlab.errors import InputError

Column = str | ArrayLike | None
"""A column's name; or, without a frame, its values."""
_SAMPLE = 20_000


def tally(
    frame: Any = None,
    *,
    score: Column | Mapping[Any, Column] = None,
    flagged: Column = None,
    judges: Sequence[Column] | Mapping[str, Column] | None = None,
    label: Column | list[Column] = None,
    group: Column | list[str] | Mapping[str, Column] = None,
    fold: Column = None,
    count: Column = None,
    thresholds: ArrayLike | None = None,
    weight: Column | Literal[False] = None,
    cluster: Column | Literal[False] = None,
    stratum: Column | Literal[False] = None,
    probability: Column = None,
    classes: Sequence[Hashable] | None = None,
    bounds: tuple[float, float] | None = None,
    combine: Combine | None = None,
    positive: Any = None,
) -> Tally:
    """Count rows once, so that no analysis has to read them again.

    Parameters
    ----------
    frame
        A pandas, Polars, DuckDB or PySpark frame, whose own engine does the counting in one pass. Each role
        below is then the name of a column. Without a frame, each role is an array or a list.
    score, flagged
        The classifier's output. Give one of them: any ordered number, or a verdict (0/1 or boolean). With
        `classes`, `flagged` holds the predicted class, or `score` is `{class: column}` of probabilities.
    judges
        In their place or beside one of them, a list of several outputs: verdicts, classes, ratings or scores, and
        plain columns that help, such as the prompt's type. They are used together wherever the labels were drawn from
        the target. The first that is on the label's scale gives the raw share. Without a frame, it may be
        `{name: values}`.
    label
        The truth: 0/1 or boolean, a class, or a rating. It is missing where a row has none, and "unsure"
        where the rater could not tell. A list of columns holds one rater in each.
    group
        What gets its own answer, or is rolled up: a month, a model, a company. A list of columns crosses
        them, and so does `{name: values}` without a frame.
    fold
        The cross-validation fold of each labelled row.
    count
        How many identical rows a line stands for. It adds evidence.
    thresholds
        Cuts to count at, besides those of the usual grid.
    weight
        How much each row matters to the share, such as a survey weight. Scaling all weights changes nothing.
    cluster
        Rows that were drawn together or concern one item: a village, a conversation, a prompt.
    stratum
        The column by which rows were drawn for labelling. An unnamed column that looks like a weight, a
        cluster or a stratum raises `AmbiguousInput`; `False` says that there is none.
    probability
        Each row's chance of being drawn for labelling. Rows with no label may leave it empty.
    classes
        Keep all these classes, in this order, instead of one against the rest.
    bounds
        The lowest and highest rating. The label is then a number, and the answer is a mean.
    combine
        With several raters, `"majority"` (a tie is unsure) or `"mean"`.
    positive
        Where labels and verdicts are the names of classes: the one to count, or a list of those that count. The
        frame is then read into memory.

    Returns
    -------
    Tally
        It keeps the rows with no score or verdict. Rows with no group are left out, and reported in `.left_out`.

    Examples
    --------
    >>> import pandas as pd
    >>> rows = pd.DataFrame({"score": [0.9, 0.5, 0.7, None], "label": [1, 0, None, 1]})
    >>> tally(rows, score="score", label="label")
    <Tally: 4 rows with scores, 3 labelled, 1 with no output>
    >>> tally(flagged=[1, 0, 0], label=[1, None, 0], weight=[900, 40, 40])
    <Tally: 3 rows with verdicts, 2 labelled, weighted>
    """
    roles = {"score": score, "flagged": flagged, "label": label, "group": group, "fold": fold, "count": count}
    roles |= {"weight": weight, "cluster": cluster, "stratum": stratum, "probability": probability}
    if judges is not None:
        roles["judges"] = _named_judges(judges, frame is None)
    if frame is None:
        frame, roles = _as_frame(roles)
    settings = {"classes": classes, "bounds": bounds, "combine": combine, "positive": positive}
    return tally_by(frame, [], thresholds=thresholds, **roles, **settings)[()]


def tally_topics(frame: Any, *, topic: str, **options: Any) -> dict[str, Tally]:
    """One tally for each value of a column, in one pass.

    Parameters
    ----------
    frame
        A pandas, Polars, DuckDB or PySpark frame.
    topic
        The column that says which topic a row is scored on.
    **options
        The roles of `tally`.

    Returns
    -------
    dict
        A `Tally` for each topic.

    Examples
    --------
    >>> import pandas as pd
    >>> rows = pd.DataFrame({"about": ["tax", "tax", "war"], "hit": [1, 0, 1]})
    >>> tally_topics(rows, topic="about", flagged="hit")["tax"].counts()
    Counts(flagged=1, total=2)
    """
    tallies = tally_by(frame, [topic], **options)
    if (None,) in tallies:
        raise InputError(f"Some rows have no value in column {topic!r}. Give them one, or filter them out.")
    return {str(name): counted for (name,), counted in tallies.items()}


def tally_by(
    frame: Any, by: Sequence[str], *, thresholds: ArrayLike | None = None, positive: Any = None, **roles: Any
) -> dict[tuple[Hashable, ...], Tally]:
    """One tally for each combination of values in the columns `by`, such as topic and split.

    `roles` are those of `tally`. A missing value of `by` is None in the keys.
    """
    columns = columns_of(by, roles)
    cuts = None if columns.one_score is None else cuts_with(thresholds)
    sums = None
    named: dict[str, Any] = {}
    if positive is not None:
        columns.check((frame := in_memory(frame)).columns)
        outputs = [name for name in (columns.flagged, *columns.judges) if name is not None]
        frame, named = as_yes_and_no(frame, columns.raters, outputs, positive)
    if isinstance(frame, pd.DataFrame):
        columns.check(frame.columns)
        _ask(frame.columns, columns, roles, partial(_samples, frame))
        frame = frame.reset_index(drop=True)
    else:
        from quantlab.counts import engines  # narwhals is slow to import

        available = engines.column_names(frame)
        columns.check(available)
        _ask(available, columns, roles, partial(engines.samples, frame, size=_SAMPLE))
        frame, sums = engines.condense(frame, columns, cuts)

    def counted(at: Any) -> Tally:
        rows = count_rows(frame.iloc[at], columns, cuts, None if sums is None else sums.iloc[at])
        rows = replace(rows, **named)
        return led_by_first_judge(rows, thresholds) if columns.judges and columns.output is None else rows

    if not by:
        return {(): counted(slice(None))}
    keys, names = zip(*(codes(frame[name]) for name in columns.by), strict=True)
    return {
        tuple(None if at < 0 else values[at] for at, values in zip(key, names, strict=True)): counted(rows)
        for key, rows in pd.Series(np.arange(len(frame))).groupby(list(keys))
    }


def in_memory(frame: Any) -> pd.DataFrame:
    """Any engine's frame as a pandas one, with its rows numbered from 0."""
    if not isinstance(frame, pd.DataFrame):
        from quantlab.counts import engines

        frame = engines.in_pandas(frame)
    if (twice := frame.columns.duplicated()).any():
        raise InputError(f"More than one column is called {frame.columns[twice][0]!r}. Rename one of them.")
    return frame.reset_index(drop=True)


def ask_about_roles(
    frame: pd.DataFrame, used: list[str], raters: list[str], roles: Mapping[str, Any]
) -> None:
    """Ask about the columns besides those `used` that look like a role that `roles` leaves open."""
    _ask(frame.columns, Columns(judges=used, label=raters), roles, partial(_samples, frame))


def _named_judges(judges: Any, are_arrays: bool) -> Any:
    if isinstance(judges, str) or not len(judges):
        raise InputError("judges must be a list of columns, such as ['gpt4', 'regex'].")
    if are_arrays and not isinstance(judges, Mapping):
        return {f"judge {at}": values for at, values in enumerate(judges, 1)}
    return judges


def _ask(
    available: Iterable[Any], columns: Columns, given: Mapping[str, Any], samples: Callable[..., Any]
) -> None:
    """Ask about columns that look like part of the design. Each value of `by` may use the same ids, so one is tried."""
    seen = Counter(available)
    roles = [role for role in ("weight", "cluster", "stratum") if given.get(role) is None]
    names = candidates(name for name in seen if seen[name] == 1 and name not in columns.names)
    if names and roles:
        rows, labelled = samples([*names, *columns.by], columns.raters)
        for name in columns.by if len(rows) else ():
            first = (labelled if len(labelled) else rows)[name].iloc[:1]
            rows, labelled = (each[each[name].isin(first)] for each in (rows, labelled))
        ask_about_design(rows[names], labelled[names], roles)


def _samples(frame: pd.DataFrame, names: list[str], raters: list[str]) -> list[pd.DataFrame]:
    """Some of all the rows, and of the labelled ones: runs of neighbours, from end to end of the frame."""
    places = (np.arange(len(frame)), np.flatnonzero(frame[raters].notna().any(axis=1)))
    runs = (np.concatenate([run[: _SAMPLE // 20] for run in np.array_split(at, 20)]) for at in places)
    return [frame[names].iloc[at] for at in runs]


def columns_of(by: Sequence[str], roles: dict[str, Any]) -> Columns:
    """The roles as `Columns`, with the classes and the bounds in one form."""
    roles = {role: value for role, value in roles.items() if not _is_none(role, value)}
    if isinstance(roles.get("score"), Mapping):
        roles.setdefault("classes", list(roles["score"]))
    if isinstance(roles.get("group"), list):
        if not all(isinstance(name, str) for name in roles["group"]) or not roles["group"]:
            raise InputError("group must be a column's name or a list of them, such as ['outlet', 'year'].")
        roles["group"] = {name: name for name in roles["group"]}
    if isinstance(roles.get("group"), Mapping) and len(roles["group"]) == 1:
        (roles["group"],) = roles["group"].values()
    if "judges" in roles:
        roles["judges"] = tuple(dict.fromkeys(roles["judges"]))
    if "classes" in roles:
        if np.ndim(roles["classes"]) != 1:
            raise InputError("classes must be a list of the classes, such as ['forest', 'crop', 'water'].")
        roles["classes"] = list(roles["classes"])
    if "bounds" in roles:
        bounds = checked("bounds", roles["bounds"], low=-1e15)
        if bounds.shape != (2,) or bounds[0] >= bounds[1]:
            raise InputError("bounds must be the lowest and the highest rating, such as (1, 5).")
        roles["bounds"] = tuple(bounds.tolist())
    return Columns(by=tuple(by), **roles)


def _is_none(role: str, value: Any) -> bool:
    """A question about the design offers "" for none."""
    return value is None or value is False or (role in DESIGN_ROLES and isinstance(value, str) and not value)


def _as_frame(roles: dict[str, Any]) -> tuple[pd.DataFrame, dict[str, Any]]:
    """Arrays as the columns of a frame, and the roles with those columns' names."""
    columns: dict[str, pd.Series] = {}

    def column(name: str, values: Any) -> str:
        if isinstance(values, str) or np.ndim(values) != 1:
            raise InputError(
                f"Without a frame, {name} must be a list or an array with one value for each row."
            )
        columns[name] = pd.Series(values).reset_index(drop=True)
        return name

    named: dict[str, Any] = {}
    for role, values in roles.items():
        if _is_none(role, values):
            continue
        if role == "judges":
            named[role] = [column(name, each) for name, each in values.items()]
        elif isinstance(values, Mapping):
            named[role] = {name: column(f"{role} of {name}", each) for name, each in values.items()}
        elif role == "label" and isinstance(values, list) and values and np.ndim(values[0]):
            named[role] = [column(f"label {at}", each) for at, each in enumerate(values, 1)]
        else:
            named[role] = column(role, values)
    if len({len(values) for values in columns.values()}) > 1:
        lengths = ", ".join(f"{name} {len(values):,}" for name, values in columns.items())
        raise InputError(f"The arrays must have the same length, but have {lengths}.")
    return pd.DataFrame(columns), named
