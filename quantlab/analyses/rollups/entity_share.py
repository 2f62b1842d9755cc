"""The corrected share of entities: from labels of rows or of entities, overall or by group."""

from collections.abc import Iterable
from typing import Any, Literal

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from quantlab.analyses.rollups.entities import MAX_AT_LEAST, whole_number
from quantlab.analyses.rollups.from_entity_labels import (
    EntityLabels,
    from_entity_labels,
    table_from_entity_labels,
)
from quantlab.analyses.rollups.from_rows import Labelled, ask
from quantlab.analyses.rollups.rollup_result import Rollup
from quantlab.analyses.rollups.roster import Universe, roster_of
from quantlab.analyses.rollups.sectors import sector_table, with_differences
from quantlab.counts import Tally
from quantlab.designs import Sampling
from quantlab.errors import InputError
from quantlab.results.result_tables import warned
from quantlab.study import Scope, Target, Validation


def rollup(
    validation: Validation,
    target: Target | None = None,
    *,
    sampling: Sampling,
    labelled: Labelled | None = None,
    method: Literal["auto", "independent", "clustered", "small-area", "entity"] = "auto",
    at_least: int = 1,
    entity_labels: EntityLabels | None = None,
    universe: Universe = None,
    by: str | None = None,
    threshold: float | None = None,
    bands: ArrayLike | None = None,
    scope: Scope = "rows",
    confidence_level: float = 0.95,
    rng: int | np.random.Generator | None = None,
) -> Rollup | pd.DataFrame:
    """The true share of entities, such as companies, that have at least one truly positive row.

    Parameters
    ----------
    validation
        The labelled rows. Give them their entity as `group` if you have it.
    target
        A tally whose groups are the entities, or `Counts` with one entry for each entity. Left out, it is the
        validation's own rows.
    labelled
        Whether single `"rows"` or whole `"entities"` were labelled. It is asked for where the labelled rows
        have groups.
    method
        `"auto"` takes the best that the labels allow: `"entity"` for whole entities, `"small-area"` for rows
        that carry their entity, and otherwise the range from `"clustered"` to `"independent"`.
    at_least
        How many truly positive rows make an entity count.
    entity_labels
        From each of a sample of all the entities to its true label. It may name entities that have no rows, so
        the answer covers what a keyword search missed. The rows then need no labels.
    universe
        If some entities have no rows: the number of all, their names, or a table with a row for each.
    by
        One of the group columns or of the universe's, such as sector or year, for a share in each.
    scope
        `"rows"` asks about exactly these entities, and `"population"` about those that they are a sample of.
    sampling, threshold, bands, confidence_level, rng
        As in `estimate`.

    Returns
    -------
    Rollup
        An `Estimate` with two tables: `entities` has each entity's probability of being positive, and
        `by_length` the share among entities of each size. Where `is_range` is true, report the limits alone.
        With `by` it is a table, as from `estimate_groups`, that also has each share's `difference` from the first.

    Examples
    --------
    >>> from quantlab import ConfusionMatrix, Counts
    >>> matrix = ConfusionMatrix(tp=135, fp=15, fn=30, tn=70)
    >>> companies = Counts(flagged=[0, 0, 1, 2], total=[0, 1, 1, 3])
    >>> result = rollup(matrix, companies, sampling="random", method="independent")
    >>> result.entities["probability"].round(3).tolist()
    [0.0, 0.3, 0.9, 0.993]
    """
    options: dict[str, Any] = {"sampling": sampling, "threshold": threshold, "bands": bands, "scope": scope}
    options["confidence_level"] = confidence_level
    of_rows: dict[str, Any] = options | {"labelled": labelled, "at_least": at_least, "rng": rng}

    def answer(*sides: Any, **given: Any) -> Rollup:
        return ask(*sides, **given).answer(method)

    if entity_labels is None and by is None and not isinstance(universe, Iterable):
        return answer(validation, target, universe=universe, **of_rows)
    rows = named_rows(validation if target is None else target)
    roster = roster_of([rows], universe, by)
    if entity_labels is None and by is None:
        entities = rows.with_cells(group=roster.places_of(rows)[rows.group], groups=roster.names)
        sides = (entities, None) if target is None or target == validation else (validation, entities)
        return answer(*sides, universe=roster.size, **of_rows)
    if entity_labels is None and by is not None:
        study = ask(validation, target, **of_rows).study
        return warned(with_differences(sector_table(study, rows, roster, by, answer, **of_rows)))
    if method not in ("auto", "entity"):
        raise InputError(f"Method {method!r} goes by labels of rows. With entity_labels, leave method out.")
    assert entity_labels is not None
    at_least = whole_number("at_least", at_least, high=MAX_AT_LEAST)
    if by is None:
        return from_entity_labels(rows, entity_labels, roster, at_least, **options)
    table = table_from_entity_labels({"": rows}, {"": entity_labels}, roster, by, at_least, **options)
    return warned(with_differences(table))


def named_rows(target: object) -> Tally:
    """`target`, if its entities have names."""
    if not isinstance(target, Tally):
        raise InputError(
            "entity_labels, by and a universe of names need rows that name their entity: a tally with group."
        )
    return target
