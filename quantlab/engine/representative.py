"""The labelled rows as they stand for the target: weighted as the design demands."""

from typing import Literal

import numpy as np
import pandas as pd

from quantlab.arrays import FloatArray, IntArray, ratio
from quantlab.counts import ConfusionMatrix, Tally
from quantlab.counts.names import united
from quantlab.engine.indexing import numbered, totals
from quantlab.errors import InputError
from quantlab.study import Study


def domains_of(study: Study, rows: Tally) -> IntArray:
    """For each cell of `rows`, which of the study's answers it belongs to, or −1 for a group that has none."""
    if not study.by_group:
        return np.zeros(len(rows.count), dtype=np.int64)
    return rows.group if rows is study.target else study.target.group_positions(rows.groups)[rows.group]


def strata_of(study: Study, sides: list[Tally]) -> tuple[pd.Index, IntArray]:
    """The names of the design's strata, and the stratum of each cell of all the `sides` in turn."""
    parts = [study.design.strata(side, study.edges) for side in sides]
    if all(names is parts[0][0] for names, _ in parts):
        return parts[0][0], np.concatenate([stratum for _, stratum in parts])
    names, stratum = united(list(parts))
    return names, stratum


def label_strata(study: Study) -> tuple[IntArray, IntArray]:
    """The stratum of each labelled cell and of each cell that they were drawn from, numbered from 0."""
    rows, source = study.validation.labelled, study.drawn_from
    stratum = strata_of(study, [rows, source])[1]
    if study.unrelated and study.grouped:
        stratum = numbered(np.append(domains_of(study, rows), source.group) + 1, stratum)[0]
    return stratum[: len(rows.count)], stratum[len(rows.count) :]


def label_weights(study: Study, *, of_rows: bool = False) -> FloatArray:
    """For each labelled cell, how much of the target one of its rows stands for. Only their ratios matter.

    That is in the target's weight, or with `of_rows` in its number of rows.
    """
    rows, source = study.validation.labelled, study.drawn_from
    weights = np.ones(len(rows.count)) if of_rows else rows.mass / rows.count
    if (chances := study.design.chances(rows)) is not None:
        weights = weights / chances
    if not study.design.reweights:
        return weights
    ours, theirs = label_strata(study)
    size = int(max(ours.max(initial=0), theirs.max(initial=0))) + 1
    wanted = totals(theirs, source.count if of_rows else source.mass, size)
    return weights * ratio(wanted, totals(ours, rows.count * weights, size), empty=0.0)[ours]


def unlabelled_share(study: Study) -> FloatArray:
    """The part of the target in strata that have no labels: of all of it, or of each unrelated study's."""
    source = study.drawn_from
    by: Literal["group"] | None = "group" if study.unrelated and study.grouped else None
    if not study.design.reweights:
        return 0 * source.add_up(source.mass, by)
    ours, theirs = label_strata(study)
    unlabelled = source.mass * ~np.isin(theirs, ours)
    return ratio(source.add_up(unlabelled, by), source.add_up(source.mass, by), empty=0.0)


def representative(study: Study) -> Tally:
    """The labelled rows, with their counts reweighted to the target. The number of labels stays the same."""
    rows = study.validation.labelled
    if not study.design.reweights and rows.weight is None:
        return rows
    weights, part = label_weights(study), rows.group * (study.unrelated and study.grouped)
    scale = ratio(totals(part, rows.count), totals(part, rows.count * weights), empty=0.0)
    return rows.weighted(weights * scale[part]).without("weight")


def representative_matrix(study: Study) -> ConfusionMatrix:
    """The labelled rows at the cut, reweighted to the target: its rates are those to show."""
    return study.matrix_of(representative(study))


def scored_sides(study: Study) -> tuple[Tally, Tally]:
    """The labelled rows, reweighted to the target, and the target: for a method that needs the scores of both."""
    if study.scores is None:
        raise InputError(
            "This method needs a score for each labelled row and each row being counted, and there are only "
            "counts or verdicts. Give their scores, or use another method."
        )
    return representative(study), study.target
