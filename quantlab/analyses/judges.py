"""What each of several judges is worth, alone and together."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from quantlab import words
from quantlab.analyses.share import raw_value
from quantlab.arrays import generator, ratio
from quantlab.counts import Tally, tally
from quantlab.counts.judge_keys import only_judges, outputs_of
from quantlab.counts.spec import JUDGES
from quantlab.designs import Sampling
from quantlab.designs.by_stratum import ByStratum
from quantlab.engine.auto import default_fit
from quantlab.errors import InputError
from quantlab.gathering import gather
from quantlab.results.joint import Fit, joined
from quantlab.results.result_tables import fitted_columns, result_table, warned
from quantlab.study import Scope, Study

TOGETHER = "all together"


def compare_judges(
    frame: Any,
    *,
    judges: Sequence[str] | None = None,
    label: str | list[str] | None = None,
    sampling: Sampling,
    bands: ArrayLike | None = None,
    confidence_level: float = 0.95,
    scope: Scope = "population",
    **roles: Any,
) -> pd.DataFrame:
    """The corrected share or mean rating from each judge alone and from all together, with the labels that each saves.

    Parameters
    ----------
    frame
        A pandas, Polars, DuckDB or PySpark frame with all the rows, of which some have a label. Or a tally
        that has its judges and labels already.
    judges, label, **roles
        The columns, as in `tally`.
    sampling, bands, confidence_level, scope
        As in `estimate`. The labels must have been drawn from these rows.

    Returns
    -------
    pandas.DataFrame
        Columns judge, raw, value, low, high, labels_saved, raw_error and standard_error, with a row for each judge
        and a last one for all together. `labels_saved` is how many more labels it would take to get as narrow an
        interval with no judge. `raw_error` is the judge's raw share less the value from all together. Report that
        last row: the best of many single judges looks better than it is.

    Examples
    --------
    >>> import pandas as pd
    >>> rows = pd.DataFrame({"good": [1, 1, 0, 0] * 250, "coin": [1, 0] * 500})
    >>> rows["truth"] = rows["good"].where(rows.index < 100)
    >>> table = compare_judges(rows, judges=["good", "coin"], label="truth", sampling="random")
    >>> (table.set_index("judge")["labels_saved"] > 100).to_dict()
    {'good': True, 'coin': False, 'all together': True}
    """
    rows = frame if isinstance(frame, Tally) else tally(frame, judges=judges, label=label, **roles)
    options: dict[str, Any] = {"bands": bands, "confidence_level": confidence_level, "scope": scope}
    return warned(judge_table(gather(rows, sampling=sampling, **options)))


def judge_table(study: Study) -> pd.DataFrame:
    """`compare_judges` from a checked study, with the warnings in `.attrs` only."""
    if (outputs := outputs_of(study.target)) is None:
        raise InputError("To compare judges, name two or more of their columns.")
    if study.outcome == "classes":
        study.validation.require_yes_or_no("A comparison of judges")
    fixed = _with_bands_as_strata(study)
    studies = [*(fixed.changed(lambda rows, name=name: only_judges(rows, [name])) for name in outputs), study]  # type: ignore[misc]
    alone, *fits = (default_fit(each, generator(None)) for each in (fixed.changed(_without_judges), *studies))
    fit = replace(fits[-1], joint=joined([each.joint.limits for each in fits]))
    raw = np.array([*map(raw_value, studies[:-1]), np.nan])
    columns = {"judge": [*outputs, TOGETHER], "raw": raw, **fitted_columns(fit)}
    error = columns.pop("standard_error")
    columns |= {"labels_saved": _labels_saved(study, alone, fit), "raw_error": raw - fit.interval.value[-1]}
    table = pd.DataFrame(columns | {"standard_error": error})
    table = result_table(table, kind="judges", fit=fit, study=study, labels=study.labels)
    del table.attrs["fit"]  # Its rows are one quantity, worked out in several ways.
    return table


def headline(table: pd.DataFrame) -> str:
    """What the judges are worth together, and whose own figure is furthest off."""
    together, single, bounds = table.iloc[-1], table.iloc[:-1], table.attrs["bounds"]
    if np.isnan(together["value"]):
        return "The judges cannot be compared, since there is no estimate."
    said = (
        f"Together, the judges are worth about {words.rows(together['labels_saved'], 'label')} more than the "
        f"{words.number(table.attrs['labels'])} that you have."
    )
    if single["raw_error"].isna().all():
        return said
    worst = single.loc[single["raw_error"].abs().idxmax()]
    error = worst["raw_error"]
    shown = words.points(error, signed=True) if bounds is None else words.rating(error, bounds, signed=True)
    return f"{said} Uncorrected, {worst['judge']} is furthest off, by {shown}."


def _labels_saved(study: Study, alone: Fit, fit: Fit) -> ArrayLike:
    """The width from the labels alone falls with the square root of their number, until all rows have one."""
    needed = study.labels * ratio(alone.interval.width, fit.interval.width, empty=1.0) ** 2
    saved = (needed - study.labels).clip(0, max(study.target.total - study.labels, 0))
    return np.where(np.isnan(fit.interval.value), np.nan, saved.round())


def _with_bands_as_strata(study: Study) -> Study:
    """Rows that were drawn by the first judge's output stay drawn that way, whichever judge is used."""
    if not study.design.uses_bands:
        return study

    def stratified(rows: Tally) -> Tally:
        names, stratum = study.design.strata(rows, study.edges)
        return rows.with_cells(stratum=stratum, strata=names)

    return replace(study.changed(stratified), design=ByStratum(), bands=None)


def _without_judges(rows: Tally) -> Tally:
    return rows.with_cells(
        keys={JUDGES: None}, names={JUDGES: None}, level=0, cuts=None, score_sum=0 * rows.count
    )
