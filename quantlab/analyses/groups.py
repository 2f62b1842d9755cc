"""A corrected share, or mean rating, for each group."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from quantlab.analyses.share import raw_value
from quantlab.arrays import generator
from quantlab.designs import Sampling
from quantlab.errors import InputError
from quantlab.gathering import gather
from quantlab.methods.registry import MethodName, fit_study
from quantlab.results.joint import Fit
from quantlab.results.result_tables import fitted_columns, label_counts, result_table, warned
from quantlab.study import REPLICATES, Scope, Study, Target, Validation


def estimate_groups(
    validation: Validation,
    target: Target | None = None,
    *,
    sampling: Sampling,
    method: MethodName = "auto",
    threshold: float | None = None,
    bands: ArrayLike | None = None,
    confidence_level: float = 0.95,
    rng: int | np.random.Generator | None = None,
    replicates: int = REPLICATES,
    scope: Scope = "population",
    drift: float | None = None,
) -> pd.DataFrame:
    """The true share of positives, or the true mean rating, in each group.

    Parameters
    ----------
    validation
        The labelled rows. Give them their group too, so that the classifier's errors may differ by group.
    target
        A tally with groups, or `Counts` of arrays. Left out, it is the validation's own rows.
    method
        `"direct"` corrects each group from its own labels alone. Under `"auto"` groups also borrow from each
        other, the less the more labels they have, and their weighted mean is the value of `estimate`.
    sampling, threshold, bands, confidence_level, rng, replicates, scope
        As in `estimate`. With borrowing, about 95% of the groups lie inside their 95% intervals, but an
        unusual group with few labels misses more often.
    drift
        As in `estimate`. Where the labelled rows have groups it is only a prior, which their measured spread
        replaces.

    Returns
    -------
    pandas.DataFrame
        Columns group (or one for each of crossed groups), total, raw, value, low, high, standard_error and
        labels. Its `.attrs` hold the method, its assumption and any warnings; each warning is also issued as a
        `UserWarning`.

    Examples
    --------
    >>> from quantlab import tally
    >>> rows = tally(flagged=[1, 0] * 20, label=[1, 0, 0, 0] * 5 + [1, 0] * 10, group=["a"] * 20 + ["b"] * 20)
    >>> estimate_groups(rows, sampling="random", method="direct")["value"].round(2).tolist()
    [0.25, 0.5]
    """
    study = gather(
        validation,
        target,
        sampling=sampling,
        threshold=threshold,
        bands=bands,
        confidence_level=confidence_level,
        replicates=replicates,
        by_group=True,
        scope=scope,
        drift=drift,
    )
    return warned(group_table(method, study, generator(rng)))


def group_table(method: str, study: Study, rng: np.random.Generator) -> pd.DataFrame:
    """`estimate_groups` from a study gathered by group, with the warnings in `.attrs` only."""
    fit, total = group_fit(method, study, rng), study.totals
    total = total if (total % 1).any() else total.astype(int)
    frame = group_frame(study, {"total": total, "raw": raw_value(study), **fitted_columns(fit)})
    periods = study.target.periods
    order = np.argsort(periods.places(study.groups)) if periods else np.arange(len(frame))
    return result_table(
        frame.iloc[order].reset_index(drop=True), kind="groups", fit=fit, study=study, positions=order
    )


def group_fit(method: str, study: Study, rng: np.random.Generator) -> Fit:
    """One value for each group."""
    if study.outcome == "classes":
        study.validation.require_yes_or_no("One share for each group")
    return fit_study(method, study, rng)


def group_frame(study: Study, columns: Mapping[str, ArrayLike]) -> pd.DataFrame:
    """The columns that name the groups, then `columns`, then how many labelled rows each group has."""
    names, numbers = study.target.group_columns(), pd.DataFrame({**columns, "labels": label_counts(study)})
    if taken := [name for name in names if name in numbers]:
        raise InputError(f"The group column {taken[0]!r} has the name of a column of the result. Rename it.")
    return pd.concat([names, numbers], axis=1)
