"""Columns of classes as yes and no, where one class or several together count as positive."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from pandas.api.types import is_list_like

from quantlab import words
from quantlab.counts.names import plain
from quantlab.errors import InputError

EITHER = " or "
"""Joins the names of classes that count as one."""
_UNSURE = "unsure"


def as_yes_and_no(
    frame: pd.DataFrame, labels: Sequence[str], outputs: Sequence[str], positive: Any
) -> tuple[pd.DataFrame, dict[str, Any]]:
    """With 1 for the classes in `positive` and 0 for the rest; and the fields by which a tally names them.

    Those of the `outputs` that do not answer with the labels' classes stay as they are. An unsure label becomes −∞.
    """
    wanted = list(plain(pd.Index(list(positive) if is_list_like(positive) else [positive], dtype=object)))
    found = {name: _names(frame[name]) for name in (*labels, *outputs)}
    said = {name: set(column.dropna().unique()) for name, column in found.items()}
    classes = set(wanted).union(*(said[name] for name in labels or outputs[:1])) - {_UNSURE}
    alike = [
        name
        for name in outputs
        if (said[name] <= classes if frame[name].dtype.kind in "biuf" else said[name] & classes)
    ]
    present = set().union(*(said[name] for name in (*labels, *alike)))
    if absent := [name for name in wanted if name not in present]:
        raise InputError(
            f"There is no class {words.listed(absent)}. There are {words.listed(sorted(present))}."
        )
    recoded = {
        name: found[name].isin(wanted).where(found[name].notna()).astype(float) for name in (*labels, *alike)
    }
    recoded |= {name: recoded[name].mask(found[name].isin([_UNSURE]), -np.inf) for name in labels}
    rest = tuple(sorted(classes - set(wanted)))
    return frame.assign(**recoded), {
        "positive": EITHER.join(wanted),
        "rest": rest,
        "pools_classes": len(classes) > 2,
    }


def _names(column: pd.Series) -> pd.Series:
    codes, values = pd.factorize(column)
    names = [
        _UNSURE if name.strip().casefold() == _UNSURE else name for name in plain(pd.Index(list(values)))
    ]
    return pd.Series(np.array([*names, None], dtype=object)[codes], column.index, dtype=object)
