"""One rollup for each of many topics."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import replace
from functools import cache, partial
from typing import Any

import numpy as np
import pandas as pd

from quantlab import words
from quantlab.analyses import topics
from quantlab.analyses.rollups import borrowing
from quantlab.analyses.rollups.entities import MAX_AT_LEAST, whole_number
from quantlab.analyses.rollups.entity_share import named_rows, rollup
from quantlab.analyses.rollups.from_entity_labels import METHOD, EntityLabels, table_from_entity_labels
from quantlab.analyses.rollups.rollup_result import Rollup
from quantlab.analyses.rollups.roster import Roster, roster_of
from quantlab.analyses.rollups.sectors import with_differences
from quantlab.arrays import FloatArray
from quantlab.counts import Counts, Tally, as_tally
from quantlab.counts.names import alike
from quantlab.counts.parts import Part, sides
from quantlab.errors import InputError
from quantlab.gathering import gather
from quantlab.study import Target, Validation

Outcome = Rollup | InputError
COLUMNS = ("universe", "raw", "value", "low", "high", "is_range", "method")


def rollup_topics(
    validation: Mapping[str, Validation],
    target: Mapping[str, Target] | None = None,
    *,
    entity_labels: Mapping[str, EntityLabels] | pd.DataFrame | None = None,
    progress: Callable[[int, int], object] | None = None,
    **options: Any,
) -> pd.DataFrame:
    """`rollup` for each of many topics, as one table.

    Parameters
    ----------
    validation, target
        Dicts from each topic to its labelled rows and to its rows to count, such as `tally_topics` makes.
        Left out, the target is the validation. A topic with few labels or none borrows from the others.
    entity_labels
        For each topic, those of `rollup`; or a table with a row for each entity and a column for each topic.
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
    counted: Mapping[str, Any] = validation if target is None else target
    for name, side in (("validation", validation), ("target", counted)):
        if not isinstance(side, Mapping) or not side:
            raise InputError(
                f"{name} must be a dict with an entry for each topic. For one topic, use rollup."
            )
    parts = {
        topic: Part(validation=validation.get(topic), target=counted.get(topic))
        for topic in {**counted, **validation}
    }
    return all_topics(parts, progress, entity_labels=entity_labels, **options)


def all_topics(
    parts: Mapping[str, Part],
    progress: Callable[[int, int], object] | None = None,
    *,
    entity_labels: Mapping[str, EntityLabels] | pd.DataFrame | None = None,
    **options: Any,
) -> pd.DataFrame:
    """`rollup_topics` for what a file holds."""
    universe, by = options.pop("universe", None), options.pop("by", None)
    if entity_labels is None and by is None and not isinstance(universe, Iterable):
        return topic_table(each_topic(parts, progress, universe=universe, **options))
    rows = {topic: named_rows(part.named_target) for topic, part in parts.items() if part.target is not None}
    roster = roster_of(rows.values(), universe, by)
    if entity_labels is not None:
        return _from_entity_labels(rows, dict(entity_labels.items()), roster, by, options)
    parts = {topic: replace(part, target=rows.get(topic)) for topic, part in parts.items()}
    outcomes = list(each_topic(parts, progress, universe=roster.table, by=by, **options))
    if by is None:
        return topic_table(outcomes)
    tables = [_with_topic(topic, by, outcome) for topic, outcome in outcomes]
    return _unless_all_fail(pd.concat(tables, ignore_index=True), (by,))


def _from_entity_labels(
    rows: Mapping[str, Tally], labels: dict[Any, Any], roster: Roster, by: str | None, options: dict[str, Any]
) -> pd.DataFrame:
    if unknown := [topic for topic in labels if topic not in rows]:
        raise InputError(f"There are entity labels for {words.listed(unknown)}, and no rows on that topic.")
    at_least = whole_number("at_least", options.get("at_least", 1), high=MAX_AT_LEAST)
    names = ("sampling", "threshold", "bands", "scope", "confidence_level")
    given = {"scope": "rows"} | {name: options[name] for name in names if name in options}
    table = table_from_entity_labels(rows, labels, roster, by, at_least, **given)
    table = (with_differences(table) if by else table).assign(
        is_range=False, method=METHOD, error="", warnings=""
    )
    if "topic" not in table:
        table.insert(0, "topic", "")
    table.attrs |= {"kind": "rollup topics", "by": (by,) if by else ()}
    return table


def _with_topic(topic: str, by: str, outcome: Any) -> pd.DataFrame:
    if isinstance(outcome, InputError):
        return pd.DataFrame([{"topic": topic, by: ""} | topic_row(topic, outcome)])
    table = outcome.assign(
        method=outcome.attrs["method"], error="", warnings=" ".join(outcome.attrs["warnings"])
    )
    table.insert(0, "topic", topic)
    table.attrs = {}
    return table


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


def part_rollup(part: Part, topic: str, **options: Any) -> Any:
    """The rollup of what a file holds on one topic."""
    return rollup(*sides(part, topic, options.get("threshold")), **options)


def each_topic(
    parts: Mapping[str, Part], progress: Callable[[int, int], object] | None = None, **options: Any
) -> Iterator[tuple[str, Outcome]]:
    """Each topic's result or error. A question for the user still stops them all."""
    if options.get("universe") is None:
        options["universe"] = named_entities(parts)
    lenders = cache(partial(_lenders, parts, options))
    prior = cache(lambda: borrowing.borrowed(list(lenders().values())))

    def analyse(topic: str, part: Part) -> Any:
        if not _needs_to_borrow(part, options) or len(lenders().keys() - {topic}) < borrowing.FEWEST_LENDERS:
            return part_rollup(part, topic, **options)
        target = part.target.unlabelled if isinstance(part.target, Tally) else part.target
        cut = 0.5 if options.get("threshold") is None else options["threshold"]
        carried = borrowing.carried_over(options, cut)
        result = rollup(borrowing.as_matrix(prior() + _rates(part, options)), target, **carried)
        said = "It has few labels or none, so it borrows the other topics' error rates, and allows for their spread."
        if isinstance(result, Rollup):
            return replace(result, warnings=(*result.warnings, said))
        result.attrs["warnings"] += (said,)
        return result

    return topics.each_topic(parts, analyse, progress)


def _needs_to_borrow(part: Part, options: Mapping[str, Any]) -> bool:
    if part.target is None or part.by_threshold or options.get("method", "auto") in ("small-area", "entity"):
        return False
    return part.validation is None or as_tally(part.validation).labels < borrowing.FEWEST_LABELS


def _rates(part: Part, options: Mapping[str, Any]) -> FloatArray:
    """What a topic's own labels show of its error rates. Nothing, if they cannot be used."""
    names = ("sampling", "threshold", "bands")
    try:
        validation, target = sides(part, "", options.get("threshold"))
        own = {name: options[name] for name in names if name in options}
        return borrowing.measured(gather(validation, target.pooled, **own))
    except InputError:
        return np.zeros((2, 2))


def _lenders(parts: Mapping[str, Part], options: Mapping[str, Any]) -> dict[str, FloatArray]:
    rates = {topic: _rates(part, options) for topic, part in parts.items()}
    return {topic: counts for topic, counts in rates.items() if counts.sum(1).all()}


def topic_table(outcomes: Iterable[tuple[str, Outcome]]) -> pd.DataFrame:
    """One row a topic."""
    return _unless_all_fail(pd.DataFrame([topic_row(*outcome) for outcome in outcomes]), ())


def _unless_all_fail(table: pd.DataFrame, by: tuple[str, ...]) -> pd.DataFrame:
    """The table of topics as a result. If all of them fail for one reason, that is raised."""
    if table["method"].eq("").all() and table["error"].nunique() == 1:
        raise InputError(table["error"].iloc[0])
    table = table.astype({"universe": "Int64"})
    table.attrs = {"kind": "rollup topics", "by": by}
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
