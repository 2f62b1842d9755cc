"""The data of each experiment: labelled target rows, cut at other thresholds or drawn again."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from quantlab import words
from quantlab.arrays import FloatArray, ratio
from quantlab.counts import Tally
from quantlab.designs.random import Random
from quantlab.designs.separate import Separate
from quantlab.engine.representative import representative, representative_matrix
from quantlab.errors import InputError
from quantlab.gathering import groups_as_clusters
from quantlab.study import Study

THRESHOLDS = tuple(i / 20 for i in range(1, 20))
SIZES = (10, 20, 30, 40)
SHARES = (0.1, 0.25, 0.5, 0.75, 0.9)
PREVALENCES = (0.01, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 0.99)
LEAST_ROWS = 10
"""Smaller groups are not resampled to a class share."""
SAMPLES, SAMPLE_ROWS = 200, 100
"""How many random samples stand in for groups, and their size."""
_SAMPLE_NAMES = pd.Index([f"random sample {i + 1:03}" for i in range(SAMPLES)])

Settings = dict[float, Study]
"""For each value of what an experiment varies, a study whose target still has its labels.

It is `unrelated` where the target's groups are replicates of one study, and not parts of it.
"""
Notes = tuple[str, ...]


def with_truth(study: Study, rng: np.random.Generator) -> tuple[Study, Notes]:
    """Study whose target is fully labelled, and shares no row with the validation."""
    target = study.target
    if not target.labels:
        raise InputError(
            "Methods are scored against the target's true labels, and it has none. Give rows that have both "
            "the classifier's output and a label."
        )
    truth, notes = target.labelled, []
    if unlabelled := target.total - target.labels:
        notes.append(f"Left out: {words.rows(unlabelled)} of the target with no label to score against.")
    if not study.labels_known:
        return replace(study, target=truth), tuple(notes)
    half = ratio(rng.binomial(np.floor(truth.count).astype(np.int64), 0.5), truth.count)
    validation, rest = truth.weighted(half), truth.weighted(1 - half)
    if min(validation.total, rest.total) < LEAST_ROWS:
        raise InputError(
            f"{words.rows(truth.total, 'labelled row')} cannot be both validation and target. Label more."
        )
    notes.append(
        f"The labelled rows were split at random: {words.number(validation.total)} for the methods to learn "
        f"from and {words.number(rest.total)} to score them on. So they count as drawn at random."
    )
    study = replace(study, validation=validation, target=rest, sampling="random", design=Random(), bands=None)
    return study, tuple(notes)


def with_groups(study: Study, rng: np.random.Generator) -> tuple[Study, Notes]:
    """Study whose target has groups: its own, or else random samples of its rows."""
    target = study.target
    if target.groups is not None:
        return study, ()
    copies = _copies(target, _SAMPLE_NAMES)
    return replace(study, target=resampled(copies, SAMPLE_ROWS, copies.count, rng), unrelated=True), (
        f"The target has no groups, so {SAMPLES} random samples of {SAMPLE_ROWS} of its rows stand in for "
        "them. Real groups differ far more, which is harder for every method.",
    )


def by_threshold(study: Study, thresholds: FloatArray | None) -> tuple[Settings, Notes]:
    """The same rows at each threshold, the one in use among them."""
    if study.scores is None:
        return {study.cut: study}, (
            "Only one threshold is shown: a sweep needs scores on both the labelled rows and the target.",
        )
    cuts = np.union1d(_usual_thresholds(*study.scores) if thresholds is None else thresholds, study.cut)
    # Rounding merges thresholds that differ only by arithmetic, as those of np.linspace do.
    return {cut: replace(study, threshold=cut) for cut in (float(f"{cut:.15g}") for cut in cuts)}, ()


def _usual_thresholds(validation: Tally, target: Tally) -> FloatArray:
    """Even steps for probabilities. For other scores, the cuts that flag even steps of the target."""
    if validation.has_probabilities and target.has_probabilities:
        return np.array(THRESHOLDS)
    cuts = np.intersect1d(np.asarray(validation.cuts), np.asarray(target.cuts))
    below = 1 - target.counts(cuts).share
    return cuts[np.minimum(np.searchsorted(below, THRESHOLDS), len(cuts) - 1)]


def by_size(study: Study, rng: np.random.Generator) -> tuple[Settings, Notes]:
    """Every group, resampled to each of `SIZES`."""
    target = study.target
    return {size: replace(study, target=resampled(target, size, target.count, rng)) for size in SIZES}, ()


def by_share(study: Study, rng: np.random.Generator) -> tuple[Settings, Notes]:
    """Every group that is large enough, resampled at its own size to each of `SHARES`.

    The labelled rows lose their groups, or a method that lets groups borrow would learn that all have one share.
    """
    target = study.target
    groups = target.matrix(study.cut, by="group")
    kept = (groups.total >= LEAST_ROWS) & (groups.positives > 0) & (groups.negatives > 0)
    rule = f"at least {LEAST_ROWS} rows and some of each class"
    if not kept.any():
        raise InputError(f"No group has {rule}, so none can be resampled to a class share.")
    notes = (
        []
        if kept.all()
        else [f"Left out: {(~kept).sum():,} of {len(kept):,} groups. This experiment needs {rule}."]
    )
    study = replace(study, validation=study.validation.pooled)
    return _moved(study, target.weighted(kept[target.group]), groups.total[kept], SHARES, rng), tuple(notes)


def by_prevalence(study: Study, rng: np.random.Generator) -> tuple[Settings, Notes]:
    """Samples from all the target's rows, at each of `PREVALENCES` and at the validation's."""
    target = study.target
    if len(np.unique(target.label)) < 2:
        raise InputError("The target has only one class, so it cannot be resampled to another prevalence.")
    shares = sorted({*PREVALENCES, validation_prevalence(study)})
    return _moved(
        replace(study, unrelated=True), _copies(target, _SAMPLE_NAMES), SAMPLE_ROWS, shares, rng
    ), ()


def validation_prevalence(study: Study) -> float:
    """The share of positives that the labelled rows stand for."""
    return float(representative_matrix(study).prevalence)


def _moved(
    study: Study, rows: Tally, sizes: ArrayLike, shares: Sequence[float], rng: np.random.Generator
) -> Settings:
    """The rows at other prevalences. The labelled rows are no sample of those: sampling is "separate"."""
    moved = replace(study, validation=representative(study), design=Separate(), bands=None)
    positive = rows.label == 1
    in_class = np.where(
        positive, *(rows.add_up(rows.count * side, "group")[rows.group] for side in (positive, ~positive))
    )
    weights = {share: rows.count / in_class * np.where(positive, share, 1 - share) for share in shares}
    return {share: replace(moved, target=resampled(rows, sizes, weights[share], rng)) for share in shares}


def one_by_one(study: Study) -> Study:
    """Replicates as the engine takes an array of studies: each has all the labelled rows, and borrows nothing."""
    labelled = groups_as_clusters(study.validation.labelled)
    labelled = _copies(labelled, study.groups) if study.design.from_target else labelled
    return replace(study, validation=labelled, unrelated=True, arrays=study.shape)


def _copies(rows: Tally, names: pd.Index) -> Tally:
    """A group for each name, which holds all the rows."""
    rows = rows.with_cells(group=0, groups=None, fold=0, folds=None)
    group, cell = np.divmod(np.arange(len(names) * len(rows.count)), len(rows.count))
    return rows.cells_at(cell).with_cells(group=group, groups=names)


def resampled(rows: Tally, sizes: ArrayLike, weights: FloatArray, rng: np.random.Generator) -> Tally:
    """`sizes` rows from each group, with replacement; a cell's chance goes with its weight."""
    starts = np.searchsorted(rows.group, np.arange(rows.group.max() + 2))
    sizes = np.broadcast_to(np.rint(sizes).astype(np.int64), len(starts) - 1)
    count = np.concatenate(
        [
            rng.multinomial(size, weights[start:end] / weights[start:end].sum())
            for size, (start, end) in zip(sizes, pairwise(starts), strict=True)
        ]
    ).astype(np.float64)
    return rows.with_cells(count=count, score_sum=count * rows.score)
