"""What the classifier's output says of a row's label, fitted to the labels of the row's own domain."""

from dataclasses import dataclass

import numpy as np
from scipy.special import expit

from quantlab.arrays import FloatArray, IntArray, ratio
from quantlab.counts.cells import added
from quantlab.engine.direct.sample import Sample, numbered, total
from quantlab.engine.levels import logistic_fit, mid_ranks
from quantlab.study import Study

_FEWEST_FOR_A_LINE = 4
_DOUBT_OF_FALLING = 4
"""A falling line, as from a judge that counts faults, is trusted only beyond two standard errors."""


@dataclass(frozen=True)
class Predicted:
    """One entry for each of a sample's cells."""

    value: FloatArray
    held_out: FloatArray
    """For a labelled cell, the value had one of its rows been left out of the fit."""
    kind: IntArray | None = None
    """If the value is just the mean label of each kind of row, those kinds."""
    spread: FloatArray | None = None
    """The variance of a label around the value. None for a yes/no label, whose chance gives it."""


def predict(sample: Sample, study: Study) -> Predicted:
    """The fit that suits the study's labels and output."""
    if study.outcome == "rating":
        return by_line(sample)
    if study.scores and study.threshold is None and not sample.census:
        return by_scores(sample)
    return by_verdict(sample, sample.label)


def by_verdict(sample: Sample, label: FloatArray) -> Predicted:
    """The weighted mean label of each verdict. Where all rows have labels, the verdicts add nothing."""
    weight = sample.labels * sample.weight
    kind = 0 * sample.verdict if sample.census else sample.verdict
    overall = ratio(sample.by_domain(weight * label), sample.by_domain(weight), empty=0.0)[sample.domain]
    part = numbered(sample.domain, kind)
    sums, size = total(part, weight * label), total(part, weight)
    others = size - sample.weight * np.minimum(sample.labels, 1)
    held_out = ratio(sums - (size - others) * label, others * (others > 1e-9 * size), empty=overall)
    return Predicted(ratio(sums, size, empty=overall), held_out, kind)


def by_scores(sample: Sample) -> Predicted:
    """A logistic fit on the ranks of the scores, as for plain rows."""
    value, held_out = np.zeros((2, len(sample.domain)))
    order = np.argsort(sample.domain, kind="stable")
    for cells in np.split(order, np.flatnonzero(np.diff(sample.domain[order])) + 1):
        level, labels, label = sample.level[cells], sample.labels[cells], sample.label[cells]
        if not labels.any():
            continue
        level = (np.cumsum(np.bincount(level) > 0) - 1)[level]
        positives, seen, rows = (added(level, x, 0) for x in (labels * label, labels, sample.rows[cells]))
        fit = logistic_fit(mid_ranks(seen, rows), positives, seen)
        value[cells] = expit(fit.log_odds)[level]
        held_out[cells] = np.where(label == 1, fit.held_out(1)[level], fit.held_out(0)[level])
    return Predicted(value, held_out)


def by_line(sample: Sample) -> Predicted:
    """A straight line from the judge's output to the rating. Rows with no output get their own mean.

    The slope is shrunk toward 0 by its own noise, so that a useless judge costs no width.
    """
    labels, y = sample.labels, sample.label
    means = by_verdict(sample, y)
    value, leverage = means.value, np.zeros_like(y)
    if not sample.census:
        part = numbered(sample.domain, sample.verdict)
        size = total(part, labels)
        x, centred = (v - ratio(total(part, labels * v), size, empty=0.0) for v in (sample.score, y))
        xx, xy, yy = (total(part, labels * product) for product in (x * x, x * centred, centred * centred))
        usable = (size >= _FEWEST_FOR_A_LINE) & (xx > 1e-12 * total(part, labels * sample.score**2))
        explained = ratio(xy**2, xx * usable, empty=0.0)
        noise = np.maximum(yy - explained, 0) / np.maximum(size - 2, 1)
        noise *= np.where(xy < 0, _DOUBT_OF_FALLING, 1)
        trust = np.maximum(1 - ratio(noise, explained, empty=1.0), 0)
        line = trust * ratio(xy, xx * usable, empty=0.0) * x
        weight = labels * sample.weight
        value = value + line - ratio(total(part, weight * line), total(part, weight), empty=0.0)
        leverage = np.minimum(np.sqrt(trust) * ratio(x**2, xx * usable, empty=0.0), 0.8)
    # The mean's own leverage is allowed for with the units', so only the slope's is added here.
    held_out = y - (y - value) / (1 - leverage)
    spread = ratio(sample.by_domain(labels * (y - held_out) ** 2), sample.by_domain(labels), empty=0.0)
    return Predicted(value, held_out, spread=spread[sample.domain])
