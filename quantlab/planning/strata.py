"""The ways to draw that suit a question, and the strata that each divides the target into."""

from dataclasses import dataclass, replace

import numpy as np

from quantlab import words
from quantlab.arrays import FloatArray, IntArray, ratio
from quantlab.counts import NO_OUTPUT, UNLABELLED, Tally
from quantlab.counts.names import positions
from quantlab.errors import InputError
from quantlab.planning.expected import Expected
from quantlab.planning.request import PlanRequest
from quantlab.sheets import NO_OUTPUT_BAND, band_names

MOST_STRATA = 500
MOST_SYSTEMS = 20
CHANCE_STEPS = (0.003, 0.01, 0.03, 0.1, 0.3, 0.7, 0.9, 0.97, 0.99, 0.997)
"""A draw by weight has a band of scores between each two of these chances."""
LEAST_VARIANCE = 0.003
"""Added to a band's variance, so that rows which seem certain still get some labels."""


@dataclass(frozen=True, kw_only=True)
class Strata:
    """A way to draw from the cells of a tally."""

    sampling: str
    of_cell: IntArray
    """Each cell's stratum: its band, within its group if the draw is group by group."""
    size: int = 1
    bands: tuple[float, ...] | None = None
    band_names: tuple[str, ...] = ()
    band_factors: tuple[float, ...] = ()
    """For a draw by weight, which has one stratum: the standard deviation of a label in each band."""
    factor: FloatArray | None = None
    """The same for each cell."""

    def add_up(self, values: FloatArray) -> FloatArray:
        return np.bincount(self.of_cell, values, self.size).astype(np.float64)


def samplings_for(request: PlanRequest) -> tuple[str, ...]:
    """The designs that answer the question and pool with the earlier rounds. The simplest comes last."""
    rows, before = request.target, request.drawn_so_far
    if request.question != "overall":
        _check_groups(request)
    if request.question == "difference" or request.labelled == "entities":
        return ("random",)
    if request.question == "groups" or before.role == "stratum":
        if before.role == "probability":
            raise InputError("Sheets that were drawn by weight cannot be continued group by group.")
        return ("by-stratum",)
    if rows.weight is not None and not before.uses_bands:
        return ("by-probability",)
    if before.uses_bands or rows.outcome == "classes":
        return ("by-prediction",)
    one_output = not np.ptp(rows.with_output.level) if rows.outcome == "share" else True
    return ("random",) if one_output else ("by-prediction", "random")


def strata_of(rows: Tally, expected: Expected, sampling: str, bands: tuple[float, ...] | None) -> Strata:
    """The strata of a design. A draw by weight finds its own bands."""
    whole = Strata(sampling=sampling, of_cell=0 * rows.level)
    if sampling == "by-probability":
        return _by_weight(rows, expected, whole)
    strata = whole
    if sampling == "by-prediction" or bands:
        band, names = _bands(rows, bands)
        strata = replace(whole, of_cell=band, size=len(names), bands=bands, band_names=names)
    if sampling != "by-stratum" or rows.groups is None:
        return strata
    if (size := strata.size * len(rows.groups)) > MOST_STRATA:
        raise InputError(
            f"A plan has up to {MOST_STRATA} groups and bands, and this one would have {size:,}. Merge groups, "
            "or plan for the overall share, from which small groups can borrow."
        )
    return replace(strata, of_cell=strata.of_cell + strata.size * rows.group, size=size)


def free_clusters(request: PlanRequest) -> int:
    """How many of the target's clusters are on no sheet yet."""
    rows, waiting = request.target, request.waiting
    assert rows.cluster is not None and rows.clusters is not None
    drawn = rows.cluster[(rows.label != UNLABELLED) & request.so_far]
    if waiting is not None and waiting.clusters is not None:
        drawn = np.append(drawn, positions(rows.clusters, waiting.clusters))
    return len(rows.clusters) - len(np.unique(drawn))


def _bands(rows: Tally, bands: tuple[float, ...] | None) -> tuple[IntArray, tuple[str, ...]]:
    """Each cell's predicted class, verdict or score band, and their names. Rows with no output come last."""
    band = rows.level if rows.classes else rows.band(bands or (0.5,))
    names = band_names(bands if rows.has_scores else None, rows.classes)
    if (silent := rows.level == NO_OUTPUT).any():
        return np.where(silent, len(names), band), (*names, NO_OUTPUT_BAND)
    return band, names


def _by_weight(rows: Tally, expected: Expected, whole: Strata) -> Strata:
    if rows.outcome == "rating":
        return replace(whole, band_factors=(1.0,), factor=np.ones(len(rows.level)))
    bands = None
    if rows.outcome == "share" and rows.has_scores:
        scored = rows.with_output
        step = np.searchsorted(CHANCE_STEPS, expected.means(scored)[0])
        bands = tuple(scored.thresholds[np.flatnonzero(np.diff(step))].tolist()) or None
    (band, names), means = _bands(rows, bands), expected.means(rows)
    variance, mass = (
        np.bincount(band, rows.mass * x, len(names)) for x in ((means * (1 - means)).mean(0), 1)
    )
    factors = np.sqrt(ratio(variance, mass, empty=0.0) + LEAST_VARIANCE).round(3).astype(float)
    return replace(whole, bands=bands, band_factors=tuple(factors.tolist()), factor=factors[band])


def _check_groups(request: PlanRequest) -> None:
    rows, question = request.target, request.question
    if rows.groups is None or len(rows.groups) < 2:
        raise InputError(f"The question {question!r} needs two or more groups. Name their column with group.")
    if rows.outcome == "classes":
        raise InputError(
            f"The question {question!r} cannot be planned with classes. Count one class instead."
        )
    if (weightless := rows.add_up(rows.mass, "group") == 0).any():
        raise InputError(
            f"Every row of {words.listed(rows.groups[weightless])} has a weight of 0. Leave those rows out."
        )
    if question == "groups":
        return
    if rows.cluster is None:
        raise InputError(
            "A difference is planned on items that the groups share, such as prompts. Name that column with "
            "cluster. For groups with nothing in common, plan for the question 'groups'."
        )
    if len(rows.groups) > MOST_SYSTEMS:
        raise InputError(
            f"Differences are planned for up to {MOST_SYSTEMS} groups, not {len(rows.groups):,}."
        )
    drawn = rows.label != UNLABELLED
    in_those_clusters = rows.count @ np.isin(rows.cluster, rows.cluster[drawn])
    if request.so_far and (request.drawn_so_far.reweights or rows.count @ drawn < 0.75 * in_those_clusters):
        raise InputError(
            "The labels so far are of single rows, and a difference is planned on whole clusters. Plan for the "
            "question 'groups' to go on with them."
        )
