"""A corrected share, or mean rating, for each group."""

import warnings

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from quantlab.analyses.share import run_method
from quantlab.arrays import generator
from quantlab.counts import Tally
from quantlab.designs import Sampling
from quantlab.errors import InputError
from quantlab.gathering import gather
from quantlab.methods.registry import MethodName
from quantlab.results.share import Estimate
from quantlab.study import REPLICATES, Scope, Study, Target, Validation

_DESCRIBED = (
    "method",
    "assumption",
    "warnings",
    "sampling",
    "confidence_level",
    "threshold",
    "scope",
    "bounds",
)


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
) -> pd.DataFrame:
    """The true share of positives, or the true mean rating, in each group.

    Parameters
    ----------
    validation
        The labelled rows. Give them their group too, so that the classifier's errors may differ by group.
    target
        A tally with groups, or `Counts` of arrays. Left out, it is the validation's own rows.
    method
        `"direct"` corrects each group from its own labels alone. `"auto"` lets groups borrow from each other
        where the rows are plain, and is `"direct"` with weights, clusters, strata or ratings.
    sampling, threshold, bands, confidence_level, rng, replicates, scope
        As in `estimate`. With borrowing, about 95% of the groups lie inside their 95% intervals, but an
        unusual group misses more often.

    Returns
    -------
    pandas.DataFrame
        Columns group, total, raw, value, low and high. Its `.attrs` hold the method, its assumption and any
        warnings; each warning is also issued as a `UserWarning`.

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
    )
    return warned(group_table(method, study, generator(rng)))


def warned(table: pd.DataFrame) -> pd.DataFrame:
    """`table`, once its warnings are issued to the caller of the public function: few people read `.attrs`."""
    for message in table.attrs["warnings"]:
        warnings.warn(message, UserWarning, stacklevel=3)
    return table


def group_table(method: str, study: Study, rng: np.random.Generator) -> pd.DataFrame:
    """`estimate_groups` from a study gathered by group, with the warnings in `.attrs` only."""
    result, total = group_estimate(method, study, rng), study.totals
    numbers = {name: getattr(result, name) for name in ("raw", "value", "low", "high")}
    total = total if (total % 1).any() else total.astype(int)
    table = pd.DataFrame({"group": group_names(study.target), "total": total, **numbers})
    table.attrs = described(result)
    return table


def described(result: Estimate) -> dict[str, object]:
    """What a table of groups keeps in its `.attrs`."""
    return {name: getattr(result, name) for name in _DESCRIBED}


def group_estimate(method: str, study: Study, rng: np.random.Generator) -> Estimate:
    """An estimate of arrays, with one entry for each group."""
    groups = len(group_names(study.target))
    if np.shape(study.validation.total) not in ((), (groups,)):
        raise InputError("validation must be one matrix, or hold one entry for each of the target's groups.")
    return run_method(method, study, rng)


def group_names(target: Target) -> pd.Index:
    """A tally's groups; positions from 0 for arrays of counts."""
    if isinstance(target, Tally):
        return target.groups
    if np.ndim(target.total) != 1:
        raise InputError("The target has no groups. Give Counts a list of numbers, with one entry a group.")
    return pd.RangeIndex(len(target.total))
