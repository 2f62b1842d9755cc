"""What a cell is: the keys that part rows, and the sums that it keeps.

Rows in memory, an engine's query and a file's batches are all counted by these functions. Each takes `values`,
the rows' numbers by role: any of `count`, `score`, `weight`, `probability`, and `class0`, `class1`, ... for the
classes' probabilities. They are NumPy arrays or an engine's expressions, and `ops` is what works on them.
"""

from collections.abc import Callable, Iterable, Mapping
from functools import reduce
from typing import Any, NamedTuple

import numpy as np

from quantlab.arrays import MAX_COUNT

UNLABELLED = -1
UNSURE = -2
"""The label of a row that was drawn for labelling, and then skipped or marked "unsure"."""
NO_OUTPUT = -1
"""The level of a row on which the classifier gave no output."""

NAMED_KEYS = {"group": "groups", "fold": "folds", "cluster": "clusters", "stratum": "strata"}
"""Keys that are positions in a list of names, and what each list is called. A tally may have further ones."""
JUDGES = "judges"
"""The further key of a tally with several judges."""
BATTLE = ("model_a", "model_b")
"""Groups that are crossed from these columns are the two sides of battles."""
OWN_KEYS = ("rating", "row_weight", "probability")
"""Keys that are 0 in unlabelled rows."""
ROW_KEYS = ("level", "confidence", "label", *OWN_KEYS)
"""The keys that have no names."""
LABEL_SUMS = ("rater_pairs", "rater_gaps", "rater_totals")
SUMS = ("count", "score_sum", "class_scores", "weight", "weight_square", "exposure", *LABEL_SUMS)

CONFIDENCE_STEPS = 20
"""With a probability for each class, rows are told apart by the highest, in this many steps."""
LIMITS = {"count": (0.0, MAX_COUNT), "weight": (0.0, 1e30), "probability": (1e-30, 1.0)}

Values = Mapping[str, Any]


class Operations(NamedTuple):
    """What the specification needs besides arithmetic and comparisons."""

    within: Callable[[Any, float, float], Any]
    """Whether a value lies between two finite limits. A missing one does not."""
    where: Callable[[Any, Any], Any]
    """The value where the condition holds, and missing elsewhere."""
    floor: Callable[[Any], Any]
    lowest: Callable[[list[Any]], Any]
    """The lowest of several values that is not missing."""


NUMPY = Operations(
    within=lambda x, low, high: (x >= low) & (x <= high),
    where=lambda holds, x: np.where(holds, x, np.nan),
    floor=np.floor,
    lowest=lambda values: reduce(np.fmin, values),
)


def in_key_order(keys: Iterable[str]) -> list[str]:
    """The order in which keys sort the cells. Further named keys follow the usual ones."""
    keys = set(keys)
    further = sorted(keys - {*NAMED_KEYS, *ROW_KEYS})
    return [key for key in (*NAMED_KEYS, *further, *ROW_KEYS) if key in keys]


def class_chances(values: Values) -> list[Any]:
    """Each class's probability, in order."""
    return [values[f"class{at}"] for at in range(len(values)) if f"class{at}" in values]


def class_keys(values: Values, ops: Operations = NUMPY) -> dict[str, Any]:
    """The likeliest class (`top`) and the step of its probability. Both are missing unless every class has one."""
    if not (chances := class_chances(values)):
        return {}
    highest = -1 * ops.lowest([-1 * chance for chance in chances])
    complete = reduce(lambda a, b: a & b, (ops.within(chance, 0, 1) for chance in chances))
    top = ops.lowest([ops.where(chance == highest, float(at)) for at, chance in enumerate(chances)])
    return {
        "top": ops.where(complete, top),
        "confidence": ops.where(complete, ops.floor(highest * CONFIDENCE_STEPS)),
    }


def own_keys(values: Values, labelled: Any, ops: Operations = NUMPY) -> dict[str, Any]:
    """A labelled row's own weight and chance of being drawn. They are missing in other rows."""
    roles = {"row_weight": "weight", "probability": "probability"}
    return {key: ops.where(labelled, values[role]) for key, role in roles.items() if role in values}


def parting_keys(values: Values, labelled: Any, ops: Operations = NUMPY) -> dict[str, Any]:
    """For a counter that condenses rows before they are checked: what parts them besides names, labels and level.

    A row with a value out of its limits stays apart by that value, so that the one check in `count_rows` sees it.
    """
    keys = class_keys(values, ops) | own_keys(values, labelled, ops)
    for role in sorted(values.keys() - {"score"}):
        allowed = ops.within(values[role], *LIMITS.get(role, (0.0, 1.0)))
        keys |= {f"{role}_allowed": allowed, f"{role}_refused": ops.where(~allowed, values[role])}
    return keys


def row_sums(values: Values, ops: Operations = NUMPY) -> dict[str, Any]:
    """What each line adds to its cell, besides its number of rows. A missing value adds nothing."""
    sums = {f"class{at}": each * values.get("weight", 1.0) for at, each in enumerate(class_chances(values))}
    if "score" in values:
        sums["score_sum"] = values["score"]
    if "weight" in values:
        sums["weight"] = values["weight"]
        sums["weight_square"] = values["weight"] * values["weight"]
    if "probability" in values:
        chance = ops.where(ops.within(values["probability"], *LIMITS["probability"]), values["probability"])
        sums["exposure"] = sums.get("weight_square", 1.0) / chance
    if "count" in values:
        return {name: each * values["count"] for name, each in sums.items()}
    return sums


NO_CLASSIFIER = "no classifier"
"""The answer to `flagged` for rows that have no output yet. They are then counted as if none were flagged."""
