"""The closed forms for plain labelled rows that were drawn from the target."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from quantlab.arrays import FloatArray, ratio
from quantlab.counts import Tally
from quantlab.engine import checks
from quantlab.engine.clusters import Clustering, clustering, labelled_groups
from quantlab.engine.levels import score_levels
from quantlab.engine.residuals import calibrate
from quantlab.engine.strata import Strata, stratified_interval, verdict_strata
from quantlab.results.joint import Fit, Limits
from quantlab.study import Study, band_rows


def sampled(study: Study) -> Fit:
    """By the scores where both sides have them and no threshold was asked for; otherwise by verdict or band."""
    if study.scores and study.threshold is None:
        return _by_calibration(study, *study.scores)
    return _by_strata(study)


def _fit(method: str, limits: Limits, study: Study, strata: Strata, groups: Clustering) -> Fit:
    doubts = (
        checks.sample_diagnostics(study) + checks.band_diagnostics(strata.unlabelled) + groups.diagnostics
    )
    return Fit(limits, method, study.design.assumption + groups.assumption, doubts)


def _by_strata(study: Study) -> Fit:
    strata, edges = _strata(study), study.edges
    whole = replace(strata, rows=strata.rows.reshape(-1, len(edges) + 1).sum(0))
    groups, target_effect = _stratum_clustering(
        study, whole, edges, lambda side: whole.shares[side.band(edges)]
    )
    limits = stratified_interval(
        strata, study.confidence_level, label_effect=groups.effect, target_effect=target_effect
    )
    return _fit("predictive-values", limits, study, strata, groups)


def _by_calibration(study: Study, labelled: Tally, target: Tally) -> Fit:
    levels, edges = score_levels(labelled, target), study.bands or ()
    band = np.zeros(len(levels.rows), dtype=np.int64)
    band[levels.of_labelled], band[levels.of_target] = labelled.band(edges), target.band(edges)
    # Labelled rows may be among the target's rows. Where they outnumber them, they are surely further rows.
    further = study.design.mirrors_target and labelled.total > target.total
    fitted = calibrate(levels, band, levels.rows + further * levels.labels)
    groups, target_effect = _stratum_clustering(
        study,
        fitted.strata,
        edges,
        lambda side: fitted.expected[levels.of_target if side is target else levels.of_labelled],
    )
    limits = fitted.interval(study.confidence_level, label_effect=groups.effect, target_effect=target_effect)
    return _fit("calibrated-scores", limits, study, fitted.strata, groups)


def _stratum_clustering(
    study: Study, strata: Strata, edges: tuple[float, ...], expected: Callable[[Tally], FloatArray]
) -> tuple[Clustering, float]:
    """The labelled rows' clustering, and the target's design effect. `expected` gives each cell's chance.

    Where no group of the target has labels, its rows too were drawn by whole group.
    """
    labelled, target, level = labelled_groups(study), study.target, study.confidence_level
    if labelled is None:
        return Clustering(), 1.0
    weights = ratio(strata.weights, strata.labels, empty=0.0)[labelled.band(edges)]
    groups = clustering(labelled, weights, labelled.label - expected(labelled), target, level)
    if (
        not isinstance(target, Tally)
        or target.groups is None
        or (labelled.group_positions(target.groups) >= 0).any()
    ):
        return groups, 1.0
    return groups, clustering(target, 1.0, expected(target), None, level).effect


def _strata(study: Study) -> Strata:
    if study.scores is None or study.bands is None:
        return verdict_strata(study.matrix, study.counts)
    labelled, target = study.scores
    edges = study.bands
    return Strata(
        positives=band_rows(labelled.weighted(labelled.label == 1), edges),
        labels=band_rows(labelled, edges),
        rows=band_rows(target, edges),
    )
