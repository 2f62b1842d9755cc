"""One rollup for each of many topics."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any

import numpy as np
import pandas as pd

from quantlab.analyses import topics
from quantlab.analyses.rollups.overall import rollup
from quantlab.analyses.rollups.result import Rollup
from quantlab.counts import Counts, Tally
from quantlab.counts.names import alike
from quantlab.counts.parts import Part, sides
from quantlab.errors import InputError
from quantlab.study import Target, Validation

Outcome = Rollup | InputError
COLUMNS = ("universe", "raw", "value", "low", "high", "is_range", "method")


def rollup_topics(
    validation: Mapping[str, Validation],
    target: Mapping[str, Target],
    *,
    progress: Callable[[int, int], object] | None = None,
    **options: Any,
) -> pd.DataFrame:
    """`rollup` for each of many topics, as one table.

    Parameters
    ----------
    validation, target
        Dicts from each topic to its labelled rows and to its rows to count, such as `tally_topics` makes.
    progress
        A function that is called after each topic, with how many are done and how many there are.
    **options
        Those of `rollup`. Where entities have names, `universe` defaults to all that occur in any topic.

    Returns
    -------
    pandas.DataFrame
        Columns topic, universe, raw, value, low, high, is_range, method, error and warnings. A topic that
        cannot be estimated has NaN for its value, and the reason under error. Where is_range is true, report
        low and high, and not the value.

    Examples
    --------
    >>> from quantlab import ConfusionMatrix, Counts
    >>> matrices = {"tax": ConfusionMatrix(tp=135, fp=15, fn=30, tn=70)}
    >>> companies = {"tax": Counts(flagged=[0, 0, 1, 2], total=[0, 1, 1, 3])}
    >>> rollup_topics(matrices, companies, sampling="random", method="independent")[["topic", "value"]].round(3)
      topic  value
    0   tax  0.548
    """
    for name, side in (("validation", validation), ("target", target)):
        if not isinstance(side, Mapping) or not side:
            raise InputError(
                f"{name} must be a dict with an entry for each topic. For one topic, use rollup."
            )
    parts = {
        topic: Part(validation=validation.get(topic), target=target.get(topic))
        for topic in {**target, **validation}
    }
    return topic_table(each_topic(parts, progress, **options))


def named_entities(parts: Mapping[str, Part]) -> int | None:
    """How many entities occur in any topic: one with no rows on a topic stays in its denominator."""
    if len(parts) < 2:
        return None
    names: list[pd.Index] = []
    for part in parts.values():
        if isinstance(part.target, Tally) and part.target.groups is not None:
            names.append(part.target.groups)
        elif isinstance(part.target, Counts):
            if part.entities is None:
                return None
            names.append(pd.Index(part.entities))
    return int(alike(names[0].append(names[1:]).unique()).nunique()) if names else None


def part_rollup(part: Part, topic: str, **options: Any) -> Rollup:
    """The rollup of what a file holds on one topic."""
    return rollup(*sides(part, topic, options.get("threshold")), **options)


def each_topic(
    parts: Mapping[str, Part], progress: Callable[[int, int], object] | None = None, **options: Any
) -> Iterator[tuple[str, Outcome]]:
    """Each topic's result or error. A question for the user still stops them all."""
    if options.get("universe") is None:
        options["universe"] = named_entities(parts)
    return topics.each_topic(parts, lambda topic, part: part_rollup(part, topic, **options), progress)


def topic_table(outcomes: Iterable[tuple[str, Outcome]]) -> pd.DataFrame:
    """One row a topic. If all topics fail for one reason, that is raised."""
    table = pd.DataFrame([topic_row(*outcome) for outcome in outcomes])
    if table["method"].eq("").all() and table["error"].nunique() == 1:
        raise InputError(table["error"].iloc[0])
    table = table.astype({"universe": "Int64"})
    table.attrs = {"kind": "rollup topics", "by": ()}
    return table


def topic_row(topic: str, outcome: Outcome) -> dict[str, Any]:
    if isinstance(outcome, InputError):
        return {
            "topic": topic,
            **dict.fromkeys(COLUMNS, np.nan),
            "low": 0.0,
            "high": 1.0,
            "is_range": False,
            "method": "",
            "error": str(outcome),
            "warnings": "",
        }
    said = " ".join(outcome.warnings)
    error, warnings = (said, "") if np.isnan(outcome.value) else ("", said)
    return {
        "topic": topic,
        **{name: getattr(outcome, name) for name in COLUMNS},
        "error": error,
        "warnings": warnings,
    }
