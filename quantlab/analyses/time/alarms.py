"""The three questions of a monitor, at every look: has the truth changed, the classifier's errors, or the raw share?"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.special import ndtr, ndtri

from quantlab import theory
from quantlab.analyses.time.series import Mask, Series
from quantlab.arrays import FloatArray, IntArray, Numbers, ratio
from quantlab.counts import NO_OUTPUT, UNSURE, Tally
from quantlab.engine import sequential
from quantlab.engine.drawn.sample import equally_weighted
from quantlab.engine.representative import label_weights
from quantlab.engine.sequential import Share, Stream
from quantlab.intervals import Interval, share_interval, z_value

POWER = 0.8
_LABELS_IN_A_STEP = 30
"""The running mean's limits are narrowest, for its noise, after about ten times as many labels."""
Terms = list[tuple[FloatArray, Share]]


@dataclass(frozen=True)
class Alarms:
    """Ratings are scaled to run from 0 to 1, and count as flagged in the upper half of the scale."""

    series: Series
    drift: float

    @cached_property
    def _tests(self) -> tuple[IntArray, IntArray]:
        return sequential.splits(len(self.series.order))

    @cached_property
    def _critical(self) -> FloatArray:
        return sequential.critical_value(self._tests[0], self.series.study.confidence_level)

    def _raised(self, strength: FloatArray) -> Mask:
        """For each period, whether any test up to it has raised the alarm."""
        return np.arange(1, len(self.series.order) + 1) >= self._tests[0][strength > 1].min(initial=10**9)

    def _sides(self, stream: Stream) -> tuple[Share, Share]:
        look, split = self._tests
        return stream.between(0, split, look), stream.between(split, look, look)

    # The data, as streams

    def _verdicts(self, rows: Tally) -> IntArray:
        """0, 1, or `NO_OUTPUT`."""
        study = self.series.study
        flagged = (
            rows.score > np.mean(study.bounds) if study.outcome == "rating" else rows.is_flagged(study.cut)
        )
        return np.where(rows.level == NO_OUTPUT, NO_OUTPUT, flagged)

    def _of_target(self, verdict: int, by_period: FloatArray) -> Stream:
        """The share of rows with one verdict, where each period has so much weight."""
        series, rows = self.series, self.series.study.target
        period, count = series.period_of(rows), equally_weighted(rows)
        weight = ratio(rows.mass, count, empty=0.0) * ratio(by_period, series.mass, empty=0.0)[period]
        return Stream.of(
            len(by_period), period, rows.cluster, count, weight, 1.0 * (self._verdicts(rows) == verdict)
        )

    @cached_property
    def _labelled(self) -> tuple[Tally, IntArray, FloatArray, FloatArray]:
        """The labelled cells, with their periods, weights and labels. A period's weights add up to its labels."""
        series, study = self.series, self.series.study
        rows = study.validation.labelled
        period, (least, most) = series.period_of(rows), study.bounds
        label = ((rows.label if rows.rating is None else rows.rating) - least) / (most - least)
        if not series.labels.any():
            return rows, 0 * period, label_weights(study), label
        stands_for = series.label_weights(study, np.arange(len(series.order)))[0]
        weight = stands_for * np.append(ratio(series.labels, series.mass, empty=0.0), 0)[period]
        return rows, period.clip(0), weight, label

    def _of_labels(self, part: Numbers, y: FloatArray) -> Stream:
        rows, period, weight, _ = self._labelled
        return Stream.of(len(self.series.order), period, rows.cluster, rows.count, weight * part, y)

    @cached_property
    def _rates(self) -> tuple[Stream, Stream]:
        """β and α."""
        rows, *_, label = self._labelled
        verdict = self._verdicts(rows)
        negatives, positives = (self._of_labels(each, 1.0 * (verdict == 1)) for each in (1 - label, label))
        return negatives, positives

    @cached_property
    def _by_verdict(self) -> list[tuple[Stream, Stream]]:
        """For each verdict that occurs, its share of the target and its mean label."""
        rows, *_, label = self._labelled
        occurring = [0, 1, *[NO_OUTPUT] * bool((self.series.study.target.level == NO_OUTPUT).any())]
        return [
            (self._of_target(each, self.series.labels), self._of_labels(self._verdicts(rows) == each, label))
            for each in occurring
        ]

    @cached_property
    def _flagged(self) -> Stream:
        return self._of_target(1, self.series.study.totals[self.series.order])

    def _true_share(self, start: Numbers, end: IntArray, look: IntArray) -> tuple[FloatArray, Terms]:
        """Σ (a verdict's share) × (its mean label), and how that depends on each of those."""
        parts = [[stream.between(start, end, look) for stream in both] for both in self._by_verdict]
        unflagged = parts[0][1].value()
        terms = [(size.value(0), mean) for size, mean in parts]
        terms += [(mean.value() - unflagged, size) for size, mean in parts[1:]]
        return np.sum([size.value(0) * mean.value() for size, mean in parts], axis=0), terms

    def _usual(self, look: IntArray, flagged: Stream) -> tuple[FloatArray, FloatArray, FloatArray]:
        """α, β and the share that they imply, over all the periods up to each look."""
        fpr, tpr, share = (stream.between(0, look, look).value() for stream in (*self._rates, flagged))
        return tpr, fpr, np.clip(ratio(share - fpr, tpr - fpr, empty=0.5), 0, 1)

    # The answers

    @cached_property
    def _raw_strength(self) -> FloatArray:
        return self._differs(self._flagged)

    def _differs(self, stream: Stream, allowance: Numbers = 0.0) -> FloatArray:
        before, after = self._sides(stream)
        ones = ((before.size > 0) & (after.size > 0)).astype(np.float64)
        gap = _less_by(ones * (after.value() - before.value()), allowance)
        return sequential.alarms(gap, [(-ones, before), (ones, after)], self._critical)

    @property
    def moved(self) -> Mask:
        return self._raised(self._raw_strength)

    @property
    def drifted(self) -> Mask:
        """Each of the two rates has half of the level."""
        if not self.series.labels.any():
            return self._raised(0 * self._critical)
        level = (1 + self.series.study.confidence_level) / 2
        strength = np.maximum(*map(self._differs, self._rates))
        return self._raised(strength * self._critical / sequential.critical_value(self._tests[0], level))

    @property
    def changed(self) -> Mask:
        series, (look, split) = self.series, self._tests
        if not series.labels.any():
            spread = theory.drift_of_flagged_share(*self._usual(look, self._flagged), self.drift)
            allowance = z_value(series.study.confidence_level) * np.sqrt(2) * spread
            return self._raised(self._differs(self._flagged, allowance))
        share_of = self._true_share if series.study.design.from_target else self._misfit
        (before, early), (after, late) = share_of(0, split, look), share_of(split, look, look)
        labels = np.append(0, series.labels.cumsum())
        seen = (labels[split] > 0) & (labels[look] > labels[split])
        gap = _less_by(seen * (after - before), self._unsure_share())
        terms = [*late, *((-each, share) for each, share in early)]
        return self._raised(sequential.alarms(gap, terms, self._critical))

    def _misfit(self, start: Numbers, end: IntArray, look: IntArray) -> tuple[FloatArray, Terms]:
        """Under separate labels, q − pα − (1 − p)β for the usual share p. It is 0 while the share stays the same."""
        flagged = self._by_verdict[1][0]
        share = self._usual(look, flagged)[2]
        streams = zip((share - 1, -share, np.ones(len(look))), (*self._rates, flagged), strict=True)
        terms = [(each, stream.between(start, end, look)) for each, stream in streams]
        return np.sum([each * part.value() for each, part in terms], axis=0), terms

    def _unsure_share(self) -> FloatArray:
        """For each test, the larger of the two sides' shares of unsure labels, which could all go one way."""
        series, (look, split), rows = self.series, self._tests, self.series.study.validation
        unsure = series.by_period(rows, rows.count * (rows.label == UNSURE))
        skipped, drawn = (np.append(0, each.cumsum()) for each in (unsure, unsure + series.labels))
        sides = ((0, split), (split, look))
        return np.max(
            [ratio(skipped[b] - skipped[a], drawn[b] - drawn[a], empty=0.0) for a, b in sides], axis=0
        )

    @cached_property
    def labels_needed(self) -> FloatArray:
        """For each look, how many more labels would show the change that the raw share's largest move implies."""
        (look, split), periods = self._tests, len(self.series.order)
        needed, order = np.full(periods, np.nan), np.lexsort((self._raw_strength, look))
        best = order[np.append(np.diff(look[order]) > 0, True)] if len(order) else order
        (before, after), look, split = self._sides(self._flagged), look[best], split[best]
        tpr, fpr, share = self._usual(look, self._flagged)
        change = ratio((after.value() - before.value())[best], tpr - fpr, empty=1.0).clip(-1, 1)
        share = share.clip(abs(change) / 2, 1 - abs(change) / 2)
        flagged = theory.flagged_share(tpr, fpr, share)
        explained = ratio((share * (1 - share) * (tpr - fpr)) ** 2, flagged * (1 - flagged), empty=0.0)
        reach = self._critical[best] + ndtri(POWER)
        one_side = ratio(reach**2 * (share * (1 - share) - explained), change**2, empty=np.inf).clip(5, 1e9)
        labels = np.append(0, self.series.labels.cumsum())
        early = np.maximum(labels[split], 2 * one_side)
        late = 1 / (1 / one_side - 1 / early)
        needed[look - 1] = early - labels[split] + np.maximum(late - labels[look] + labels[split], 10)
        return np.ceil(needed)

    def so_far(self) -> Interval:
        """The mean share of the periods up to each, weighted by their labels, with limits for all looks together."""
        series, look = self.series, np.arange(1, len(self.series.order) + 1)
        labels, (least, most) = series.labels.cumsum(), series.study.bounds
        value, terms = self._true_share(0, look, look)
        z = sequential.running_critical_value(
            np.maximum(labels, 1) / _LABELS_IN_A_STEP, series.study.confidence_level
        )
        margins = []
        for coefficient, share in terms:
            _, low, high = share_interval(share.hits, share.size, 2 * ndtr(z) - 1)
            margins.append(np.sort(coefficient * (np.array([low, high]) - share.value()), axis=0))
        below, above = np.linalg.norm(margins, axis=0)
        rows = series.study.validation
        skipped = series.by_period(rows, rows.count * (rows.label == UNSURE)).cumsum()
        unsure = ratio(skipped, skipped + labels, empty=0.0)
        low, high = (1 - unsure) * (value - below), (1 - unsure) * (value + above) + unsure
        found = np.where(labels > 0, np.clip([value, low, high], 0, 1), np.array([[np.nan], [0], [1]]))
        return Interval(*(least + (most - least) * found))


def _less_by(gap: FloatArray, allowance: Numbers) -> FloatArray:
    return np.asarray(np.sign(gap) * np.maximum(abs(gap) - allowance, 0))
