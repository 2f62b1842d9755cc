"""The model-assisted (difference) estimator of each domain's mean label, with every unit's influence on it.

    θ = ( Σ_target w·ŷ  +  Σ_labelled (w/π)·(y − ŷ) ) / Σ_target w

The weights w/π are calibrated to the target's total in each post-stratum.
"""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from quantlab.arrays import FloatArray, IntArray, Numbers, ratio
from quantlab.engine.drawn.sample import TwoPhaseSample
from quantlab.engine.drawn.working_model import Fitted
from quantlab.engine.indexing import numbered, own_total, totals
from quantlab.intervals import unseen_share
from quantlab.results.influences import Influences

FEWEST_IN_A_POST_STRATUM = 5
"""A stratum is split by verdict only where each verdict has so many independent units with labels."""
FULLY_UNEVEN = 0.1
"""A sample counts as wholly uneven once weights, clusters or a finite target take this part off its size."""
OFTEN_SEEN = 3
"""The variance and skew speak for a rating's error once so many rows show one as large."""


@dataclass(frozen=True)
class DifferenceEstimator:
    """Arrays hold one entry for each profile, labelled cell or domain, as their descriptions say."""

    sample: TwoPhaseSample
    label: FloatArray
    """y, for each labelled cell."""
    fitted: Fitted
    bounds: tuple[float, float]
    confidence_level: float
    possible: tuple[Numbers, Numbers] | None = None
    """The least and the most that y can be in each profile, if that is narrower than the bounds."""

    def influences(self) -> Influences:
        sample, table = self.sample, self.sample.table
        labelled, share = sample.labels.cell, sample.labels.count * self.label_share
        of_labels = share * np.sqrt(self.finite_population_correction[sample.labels.profile])
        target_weight, of_target = self._target_influence()
        has_labels = table.units.stratum[table.unit] > 0
        measured = np.where(sample.labelled_units > 0, np.clip(self.means, *self.bounds), np.nan)
        unit_weights = np.where(has_labels, table.by_entry(labelled, of_labels), target_weight)
        shown = Influences(
            values=measured,
            units=table.units,
            linearised=table.matrix(table.by_entry(labelled, of_labels * self.residual) + of_target),
            adjusted=table.matrix(
                table.by_entry(labelled, of_labels * self.adjusted_residual)
                + of_target * table.leverage_factor(target_weight)
            ),
            unit_weights=table.matrix(unit_weights),
            extra_variance=np.zeros(sample.domains),
            unevenness=self._unevenness(np.where(has_labels, unit_weights, 0)),
            rare_errors=np.maximum(self._rare_in_labels(), self._rare_in_target()),
            unidentified=self._unidentified(),
            target_variance=table.by_domain(of_target**2),
            bounds=np.add.outer(self.bounds, np.zeros(sample.domains)),
            confidence_level=self.confidence_level,
        )
        return self._with_model_variance(shown, table.by_domain(has_labels * target_weight))

    # The estimate

    @cached_property
    def is_split(self) -> NDArray[np.bool_]:
        """For each profile, whether its stratum is split into a post-stratum for each verdict."""
        sample, stratum = self.sample, self.sample.design_stratum
        if not self.fitted.by_level:
            return np.full(len(stratum), sample.is_census and self.fitted.variance is None)
        # Under verdicts, each profile is one verdict in one stratum.
        units = sample.count_units(np.arange(len(stratum)))
        thin = (units < FEWEST_IN_A_POST_STRATUM) & (sample.profiles.weight > 0)
        return np.asarray(own_total(stratum, thin) == 0)

    @cached_property
    def post_stratum(self) -> IntArray:
        """Of each profile: the part that gets its own mean residual."""
        if not self.fitted.by_level:
            return self.sample.design_stratum
        return numbered(self.sample.design_stratum, self.is_split * (self.sample.profiles.level + 1))[0]

    @cached_property
    def own_stratum(self) -> IntArray:
        """Each labelled cell's post-stratum."""
        return self.post_stratum[self.sample.labels.profile]

    @cached_property
    def per_weight(self) -> FloatArray:
        """For each profile, 1/Σw over its domain."""
        sample = self.sample
        return ratio(1, sample.by_domain(sample.profiles.weight), empty=0.0)[sample.profiles.domain]

    @cached_property
    def label_share(self) -> FloatArray:
        """For one row of each labelled cell, the part of its domain that it stands for."""
        return self.sample.calibrated(self.post_stratum) * self.per_weight[self.sample.labels.profile]

    def _stratum_totals(self, values: Numbers) -> FloatArray:
        """From a value for one row of each labelled cell to the total in each post-stratum."""
        return totals(self.own_stratum, self.sample.labels.count * values, int(self.post_stratum.max()) + 1)

    @cached_property
    def stratum_share(self) -> FloatArray:
        """The part of its domain that each post-stratum's labels stand for."""
        return self._stratum_totals(self.label_share)

    def stratum_means(self, values: FloatArray) -> FloatArray:
        """From a value for each labelled cell to its weighted mean in each post-stratum."""
        return ratio(self._stratum_totals(self.label_share * values), self.stratum_share, empty=0.0)

    @cached_property
    def expected(self) -> FloatArray:
        """For each profile, ŷ plus the mean residual of its post-stratum.

        Rows that have no output, and no labels among them, get the mean of the domain's other rows.
        """
        sample, profiles, fitted = self.sample, self.sample.profiles, self.fitted.value
        expected = fitted + self.stratum_means(self.label - fitted[sample.labels.profile])[self.post_stratum]
        if profiles.has_output.all():
            return expected
        known = profiles.has_output | ~sample.unrepresented
        weight = profiles.weight * known
        others = ratio(sample.by_domain(weight * expected), sample.by_domain(weight), empty=0.0)
        return np.where(known, expected, others[profiles.domain])

    @cached_property
    def means(self) -> FloatArray:
        weight = self.sample.profiles.weight
        return ratio(self.sample.by_domain(weight * self.expected), self.sample.by_domain(weight))

    # What the units show

    @cached_property
    def residual(self) -> FloatArray:
        return self.label - self.expected[self.sample.labels.profile]

    @cached_property
    def adjusted_residual(self) -> FloatArray:
        """The residual without the row in the working model, over √(1 − h) for its unit's leverage h on the mean.

        A unit that is alone in its post-stratum has no residual there, and is held against the working model.
        """
        labels, table = self.sample.labels, self.sample.table
        held_out = self.label - self.fitted.held_out
        centred = held_out - self.stratum_means(held_out)[self.own_stratum]
        residual = np.where(self.is_split[labels.profile], self.residual, centred)
        unit_in_stratum = numbered(self.own_stratum, table.entry[labels.cell])[0]
        unit_share = own_total(
            unit_in_stratum, labels.count * table.part_in_unit[labels.cell] * self.label_share
        )
        leverage = ratio(unit_share, self.stratum_share[self.own_stratum], empty=0.0)
        alone = leverage > 1 - 1e-9
        return np.where(alone, held_out, residual / np.sqrt(np.where(alone, 1, 1 - leverage)))

    @cached_property
    def finite_population_correction(self) -> FloatArray:
        """For each profile, 1 − n/N where the question is about exactly these rows. Otherwise 1."""
        sample, labels = self.sample, self.sample.labels
        if not sample.is_finite:
            return np.ones(len(self.post_stratum))
        if labels.chance is not None and not sample.is_census:
            weights = labels.design_weight**2
            return 1 - ratio(
                sample.by_profile(weights * labels.chance), sample.by_profile(weights), empty=0.0
            )
        return np.maximum(1 - self._sampling_fraction, 0).round(12)

    @cached_property
    def _sampling_fraction(self) -> FloatArray:
        """For each profile, n/N in its post-stratum."""
        rows = totals(self.post_stratum, self.sample.profiles.rows)
        return ratio(self._stratum_totals(1.0), rows, empty=1.0)[self.post_stratum]

    @cached_property
    def departure(self) -> FloatArray:
        """For each profile, how far one unit of weight there moves the domain's mean."""
        return (self.expected - np.nan_to_num(self.means)[self.sample.profiles.domain]) * self.per_weight

    def _target_influence(self) -> tuple[FloatArray, FloatArray]:
        """For each entry of the unit table, its part of the target's weight and its influence as part of the target."""
        sample, table = self.sample, self.sample.table
        if sample.is_finite:
            return np.zeros(len(table.unit)), np.zeros(len(table.unit))
        cells, weight = slice(len(sample.target_weight)), sample.target_weight
        share = table.by_entry(cells, weight * self.per_weight[sample.target_profile])
        return share, table.by_entry(cells, weight * self.departure[sample.target_profile])

    def _unevenness(self, unit_weights: FloatArray) -> FloatArray:
        """How far Kish's number of labelled units, within their strata, falls short of the labelled rows."""
        sample, table = self.sample, self.sample.table
        part, (domain, _) = numbered(table.domain, table.units.stratum[table.unit])
        sums, squares = (totals(part, table.copies * unit_weights**power) for power in (1, 2))
        effective = totals(domain, ratio(sums**2, squares, empty=0.0), sample.domains)
        labels = sample.by_profile(1.0)
        undrawn = ratio(
            sample.by_domain(labels * self.finite_population_correction), sample.by_domain(labels)
        )
        kept = np.nan_to_num(undrawn * ratio(effective, sample.by_domain(labels)))
        return np.clip((1 - kept) / FULLY_UNEVEN, 0, 1)

    # What a model expects

    @cached_property
    def _limits_of_label(self) -> tuple[Numbers, Numbers]:
        return self.possible or self.bounds

    @cached_property
    def chance(self) -> FloatArray:
        """`expected`, kept within what y can be."""
        return np.clip(self.expected, *self._limits_of_label)

    @cached_property
    def label_variance(self) -> FloatArray:
        """Var(y) in each profile: p(1 − p) for a yes/no label, and less in a stratum whose labels err less."""
        if self.fitted.variance is not None:
            return self.fitted.variance
        sample, variance = self.sample, self.chance * (1 - self.chance)
        observed = own_total(sample.design_stratum, sample.by_profile(self.adjusted_residual**2))
        modelled = own_total(sample.design_stratum, sample.by_profile(1.0) * variance)
        return np.asarray(variance * np.minimum((observed + 1) / (modelled + 1), 1))

    def _model_variance_of_labels(self) -> FloatArray:
        """The model-based variance, Σ (w/π)²·Var(y), over the labelled rows or as expected over the whole target.

        The larger serves. With very uneven weights, the heavy rows that cause most of the variance are usually
        not among the labelled ones.
        """
        sample, profiles = self.sample, self.sample.profiles
        exposure = profiles.exposure
        if exposure is None:
            exposure = ratio(profiles.weight_square, self._sampling_fraction, empty=0.0)
        if sample.is_census and sample.is_finite:
            exposure = np.zeros_like(exposure)
        elif sample.is_finite:
            exposure = np.maximum(exposure - profiles.weight_square, 0)
        as_drawn = sample.by_profile(self.label_share**2) * self.finite_population_correction
        as_expected = exposure * self.per_weight**2
        return np.maximum(*(sample.by_domain(each * self.label_variance) for each in (as_drawn, as_expected)))

    def _with_model_variance(self, shown: Influences, reached: FloatArray) -> Influences:
        """With at least the model-based variance in an uneven sample, and a batch's own where that is the larger.

        `reached` is the part of each domain that lies in units with labels.
        """
        sample, profiles = self.sample, self.sample.profiles
        of_labels = self._model_variance_of_labels()
        of_target = np.zeros(sample.domains)
        if not (sample.is_finite or sample.table.units.fixed):
            of_target = sample.by_domain(profiles.weight_square * self.departure**2)
        extra = shown.unevenness * np.maximum(of_labels + of_target - shown.sample_variance, 0)
        of_batch = np.zeros(sample.domains)
        if sample.given_apart and not sample.is_finite:
            # The population's share has Var(E[y | output])/n, and a batch's own share E[Var(y | output)]/n.
            within = sample.by_domain(profiles.weight_square * self.per_weight**2 * self.label_variance)
            of_batch = np.maximum(within - shown.target_variance, 0)
        # What the rows of one cluster share would stay, as far as the labels have reached the clusters already.
        shared = reached * np.maximum(shown.sample_variance - shown.target_variance - of_labels, 0)
        lasting = shown.sample_variance if sample.is_census else shown.target_variance + shared + of_batch
        return replace(shown, extra_variance=extra + of_batch, target_variance=lasting)

    # What the sample cannot show

    def _rare_in_labels(self) -> FloatArray:
        """How far unseen errors could move each mean, in the post-stratum where they would weigh most.

        That is the stratum's share, times the share of it that its labels could have missed, times the error.
        """
        sample = self.sample
        share = self.label_share * self.finite_population_correction[sample.labels.profile]
        stands_for = self._stratum_totals(share)
        effective_labels = ratio(stands_for**2, self._stratum_totals(share**2), empty=0.0)
        missed = (stands_for * unseen_share(effective_labels, self.confidence_level))[self.post_stratum]
        least, most = self._limits_of_label
        largest = np.zeros((2, sample.domains))
        for side, sign, error in zip(
            largest, (-1, 1), (self.chance - least, most - self.chance), strict=True
        ):
            if self.fitted.variance is not None:
                error = error - self._often_seen(sign * self.residual)
            np.maximum.at(side, sample.profiles.domain, missed * error)
        return largest

    def _often_seen(self, error: FloatArray) -> FloatArray:
        """For each profile, the largest `error` that `OFTEN_SEEN` labelled rows of its post-stratum reach, or 0."""
        order = np.lexsort((-error, self.own_stratum))
        stratum, count = self.own_stratum[order], (self.sample.labels.count * (self.label_share > 0))[order]
        running = np.cumsum(count)
        often = running - (running - count)[np.searchsorted(stratum, stratum)] >= OFTEN_SEEN
        largest = np.zeros(self.post_stratum.max() + 1)
        np.maximum.at(largest, stratum[often], error[order][often])
        return largest[self.post_stratum]

    def _rare_in_target(self) -> FloatArray:
        """The same for a target that may be too small to show a rare kind of row.

        Labels among its own rows allow for that already, unless y can arise under only some of the outputs.
        """
        sample = self.sample
        if sample.is_finite or not (sample.given_apart or self.possible):
            return np.zeros((2, sample.domains))
        squares = sample.by_domain(sample.profiles.weight_square * self.per_weight**2)
        missed = unseen_share(ratio(1, squares, empty=0.0), self.confidence_level)
        means = np.nan_to_num(self.means)
        return missed * np.array([means - self.bounds[0], self.bounds[1] - means])

    @property
    def unrepresented_share(self) -> float:
        """The part of the target that no label stands for."""
        return float(np.average(self.sample.unrepresented, weights=self.sample.profiles.weight))

    def _unidentified(self) -> FloatArray:
        """Rows that no label stands for may have any value, and so may a population seen through one unit."""
        sample, (least, most) = self.sample, self._limits_of_label
        share = sample.profiles.weight * self.per_weight * sample.unrepresented
        margins = [sample.by_domain(share * error) for error in (self.chance - least, most - self.chance)]
        too_few = sample.labelled_units < (1 if sample.is_finite else 1.5)
        return np.where(too_few, self.bounds[1] - self.bounds[0], margins)
