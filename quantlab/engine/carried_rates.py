"""The default method where only α and β carry over: separate labels, or labels that lack the target's groups."""

from dataclasses import replace

import numpy as np

from quantlab.arrays import ratio
from quantlab.counts import Counts, Tally
from quantlab.designs.separate import Separate
from quantlab.diagnostics import Code, Diagnostic
from quantlab.engine import checks
from quantlab.engine.clusters import Clustering, class_clustering, gap_clustering, labelled_groups
from quantlab.engine.direct.means import mean_fit
from quantlab.engine.direct.predictions import by_verdict
from quantlab.engine.direct.sample import flagged_sample
from quantlab.engine.error_rates import RateFit, verdict_rates
from quantlab.engine.levels import score_levels
from quantlab.engine.representative import for_error_rates
from quantlab.engine.weights import group_sums, score_weights, weighted_rates
from quantlab.intervals import Interval, t_value, z_value
from quantlab.results.influences import Influences
from quantlab.results.joint import Fit, Limits
from quantlab.study import Study, beyond_plain

_SAME_SCORES = "Positives score in the target as they do in the labelled rows, and so do negatives."


def carried_rates(study: Study) -> Fit:
    """By the rates at the cut, or by weights from the scores where those narrow the interval."""
    fit = by_error_rates(study)
    if study.beyond_plain or study.unseen_share.any():
        return fit
    study = for_error_rates(study)
    if study.scores and study.threshold is None:
        fit = _by_weights(study, *study.scores, at_cut=fit)
    return replace(fit, diagnostics=fit.diagnostics + checks.mixture_diagnostics(study))


def by_error_rates(study: Study, counts: Counts | None = None) -> Fit:
    """(q − β) / (α − β) at the cut, for the target or for other `counts` that share its rates."""
    if study.unseen_share.any():
        unknown = np.full(np.shape(study.totals if counts is None else counts.total), np.nan)
        limits = Limits(
            Interval(unknown, np.zeros_like(unknown), np.ones_like(unknown)), width_from_labels=1.0
        )
        return Fit(limits, "error-rates", Separate.assumption, (Diagnostic(Code.RATES_UNKNOWN),))
    carried, flagged = for_error_rates(study), None
    if beyond_plain(study.target):
        counts, flagged = _effective_counts(study)
    if counts is not None:
        carried = replace(carried, target=counts, threshold=study.cut)
    groups = checks.verdict_clustering(carried)
    gap = gap_clustering(study) if np.ndim(carried.totals) else Clustering()
    rates = verdict_rates(carried.matrix, carried.counts)
    return Fit(
        RateFit(rates, study.confidence_level, groups.effect, gap.effect, flagged),
        "error-rates",
        Separate.assumption + groups.assumption,
        checks.error_rate_diagnostics(carried)
        + groups.diagnostics
        + gap.diagnostics
        + checks.unit_diagnostics(study),
    )


def _effective_counts(study: Study) -> tuple[Counts, Influences]:
    """The raw shares, and the counts of independent rows that would measure them as well (Korn and Graubard)."""
    sample, level = flagged_sample(study), study.confidence_level
    raw = mean_fit(sample, sample.label, by_verdict(sample, sample.label), (0, 1), level)
    q = np.nan_to_num(raw.values)
    size = ratio(sample.by_domain(sample.mass) ** 2, sample.by_domain(sample.mass_square), empty=0.0)
    size = np.fmin(size, ratio(q * (1 - q), raw.variance * (q * (1 - q) > 1e-12)))
    size = np.where(sample.labelled_units > 1, size, np.minimum(size, 1))
    size = (size * (z_value(level) / t_value(raw.freedom, level)) ** 2).reshape(study.totals.shape)
    return Counts(flagged=q.reshape(size.shape) * size, total=size), raw


def _by_weights(study: Study, labelled: Tally, target: Tally, *, at_cut: Fit) -> Fit:
    """Score weights where they narrow the interval for the whole target, and otherwise `at_cut`."""
    levels, level = score_levels(labelled, target), study.confidence_level
    weights = score_weights(levels)
    if weights is None:
        return at_cut
    rates, groups = weighted_rates(levels, weights), Clustering()
    if labelled_groups(study):
        groups = class_clustering(labelled, weights[levels.of_labelled], rates.prevalence, target, level)
    joint, rival = RateFit(rates, level, groups.effect), at_cut.joint
    if study.by_group:
        rival = RateFit(verdict_rates(study.matrix, target.counts(study.cut)), level)
    if joint.limits.interval.width >= rival.limits.interval.width:
        return at_cut
    if study.by_group:
        rates = replace(rates, target=group_sums(target, weights[levels.of_target]))
        joint = RateFit(
            rates, level, groups.effect, gap_clustering(study, weights[levels.of_labelled]).effect
        )
    doubts = checks.score_weight_diagnostics(study, rates.clustered(groups.effect)) + groups.diagnostics
    return Fit(joint, "score-weights", _SAME_SCORES + groups.assumption, doubts)
