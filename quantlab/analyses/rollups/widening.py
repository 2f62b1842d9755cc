"""What a method leaves out, added to its interval: unsure labels, unknown rows, and the entities' own sampling."""

from dataclasses import replace

import numpy as np

from quantlab import words
from quantlab.analyses.rollups.entities import Entities
from quantlab.analyses.rollups.rollup_result import EntityFit
from quantlab.counts import UNLABELLED, UNSURE
from quantlab.diagnostics import Diagnostic
from quantlab.diagnostics.rollup_warnings import RollupCode
from quantlab.intervals import Interval, share_interval
from quantlab.results.joint import Limits


def spanning(first: EntityFit, second: EntityFit) -> EntityFit:
    """The interval that holds both, with the mean of their values. It is a range if they are half of it apart."""
    one, other = first.interval, second.interval
    interval = Interval((one.value + other.value) / 2, min(one.low, other.low), max(one.high, other.high))
    return replace(
        first,
        joint=Limits(interval),
        diagnostics=first.diagnostics + second.diagnostics,
        probability=(first.probability + second.probability) / 2,
        is_range=bool(first.is_range or abs(one.value - other.value) > interval.width / 2),
    )


def for_unsure_labels(negative: EntityFit, positive: EntityFit, entities: Entities) -> EntityFit:
    """From the fits that take every unsure label as negative, and as positive."""
    unsure = Diagnostic(RollupCode.UNSURE_ROWS, {"rows": words.rows(entities.labelled[:, UNSURE].sum())})
    return spanning(negative, replace(positive, diagnostics=(*positive.diagnostics, unsure)))


def for_unknown_rows(fit: EntityFit, entities: Entities) -> EntityFit:
    """A fit takes the rows at level 0 as negative. For the upper limit, they make their entities positive."""
    unknown = entities.rows[:, UNLABELLED, 0]
    probability = np.where((unknown > 0) & entities.possible, 1.0, fit.probability)
    gap = float(entities.count @ (probability - fit.probability))
    if not gap:
        return fit
    interval = entities.share(*np.array(fit.interval) * entities.universe + gap)
    details = {
        "rows": words.rows(float(entities.count @ unknown)),
        "gap": words.points(gap / entities.universe),
    }
    doubts = (Diagnostic(RollupCode.UNKNOWN_ROWS, details),)
    return spanning(fit, replace(fit, joint=Limits(interval), probability=probability, diagnostics=doubts))


def for_population(fit: EntityFit, entities: Entities, confidence_level: float) -> EntityFit:
    """Adds the noise of drawing these entities, as far as their probabilities differ. Their own share stays held."""
    share, size = fit.interval, entities.universe
    between = entities.count @ fit.probability**2 / size - share.value**2
    in_all = share.value * (1 - share.value)
    part = np.clip(between / in_all, 0, 1) if in_all > 1e-12 else 1.0
    drawn = share_interval(share.value * size, size, confidence_level)
    below, above = np.sqrt(
        np.square([share.below, share.above]) + part * np.square([drawn.below, drawn.above])
    )
    low, high = np.clip([share.value - below, share.value + above], 0, 1)
    return replace(fit, joint=Limits(Interval(share.value, low, high)))
