"""Class shares where only the classifier's behaviour on each true class carries over to the target."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from quantlab.arrays import FloatArray, IntArray, ratio
from quantlab.counts.cells import added
from quantlab.counts.names import united
from quantlab.diagnostics import Code, Diagnostic, found
from quantlab.engine import checks
from quantlab.engine.classes.fit import ClassFit, class_names, naming, no_estimate, sides_of
from quantlab.engine.classes.inversion import Inversion, OneClass
from quantlab.engine.classes.outputs import Outputs, in_parts, mean_chances, tilt_toward, tilted
from quantlab.engine.clusters import clustering, labelled_groups
from quantlab.engine.one_by_one import each_group
from quantlab.engine.representative import label_weights
from quantlab.intervals import Interval, t_value, z_value
from quantlab.results.joint import Joint, Limits
from quantlab.study import Study

ASSUMPTION = "The classifier treats each true class in the target as it does in the labelled rows."
_OWN_ROWS = "In each group the classifier treats each true class as it does in that group's labelled rows."
_EVENED = 0.1
"""The part of a first estimate that is spread evenly over the classes, so that the tilt slights none."""


def inverted_classes(study: Study) -> ClassFit:
    """The mixture of the true classes' mean outputs that gives the target's."""
    carried = Carried(study)
    method = "inverted-probabilities" if carried.has_probabilities else "inverted-matrix"
    joints: list[Joint] = [no_estimate(study)] * len(carried.known)
    if carried.obstacles:
        return ClassFit(joints, method, ASSUMPTION, carried.obstacles)
    inversion = carried.by_probabilities() if carried.has_probabilities else carried.by_verdicts()
    zeros = np.zeros(study.totals.shape)
    joints = [Limits(Interval(zeros, zeros, zeros + 1))] * len(joints)
    for at, position in enumerate(np.flatnonzero(carried.known)):
        joints[position] = OneClass(inversion, at, study.by_group)
    return ClassFit(joints, method, ASSUMPTION, carried.diagnostics(inversion))


def inverted_in_each_group(study: Study) -> ClassFit:
    """Each group from its own labelled rows, which every group must have."""
    fits = [(group, inverted_classes(group.study)) for group in each_group(study)]
    joints = []
    for of_class in zip(*(fit.joints for _, fit in fits), strict=True):
        *limits, errors = np.transpose(
            [(*each.limits.interval, each.limits.standard_error) for each in of_class]
        )
        joints.append(Limits(Interval(*limits), errors))
    said = tuple(each for group, fit in fits for each in group.saying(fit.diagnostics))
    return ClassFit(joints, fits[0][1].method, _OWN_ROWS, said)


@dataclass(frozen=True)
class Carried:
    """What a study's labelled rows say of each true class, and the target that it is carried over to."""

    study: Study

    @cached_property
    def _row_weights(self) -> FloatArray:
        return label_weights(self.study)

    @cached_property
    def known(self) -> NDArray[np.bool_]:
        """Which classes have labelled rows."""
        labelled, _ = sides_of(self.study)
        return np.bincount(labelled.label, self._row_weights, len(class_names(self.study))) > 0

    @cached_property
    def obstacles(self) -> tuple[Diagnostic, ...]:
        """Why there can be no estimate, if there cannot."""
        study, (labelled, target) = self.study, sides_of(self.study)
        _, strata = united([study.design.strata(side, study.edges) for side in (labelled, target)])
        ours, theirs = np.split(strata, [len(labelled.count)])
        predicted = np.bincount(target.level, target.mass, len(self.known)) > 0
        lacking = ~self.known & (predicted | (self.known.sum() < 2))
        unlabelled = not np.isin(theirs, ours).all()
        return found(unlabelled, Code.RATES_UNKNOWN) or naming(study, lacking, Code.CLASS_WITHOUT_LABELS)

    @property
    def has_probabilities(self) -> bool:
        """A tally's probabilities are not weighted, so with weights only the verdicts serve."""
        return all(side.class_scores is not None and side.weight is None for side in sides_of(self.study))

    def _sides(self, of_labelled: FloatArray, of_target: FloatArray) -> tuple[Outputs, Outputs]:
        (labelled, target), weights = sides_of(self.study), self._row_weights
        true = np.maximum(np.cumsum(self.known) - 1, 0)[labelled.label]
        group = target.group * self.study.by_group
        return (
            in_parts(
                of_labelled,
                true,
                int(self.known.sum()),
                labelled.count * weights,
                labelled.count * weights**2,
            ),
            in_parts(of_target, group, self.study.totals.size, target.mass, target.mass_square),
        )

    def by_verdicts(self) -> Inversion:
        each = np.eye(len(self.known))
        return self._inversion(*self._sides(*(each[side.level] for side in sides_of(self.study))))

    def by_probabilities(self) -> Inversion:
        rows, level = sides_of(self.study), self.study.confidence_level
        labelled, target = sides = self._sides(*map(mean_chances, rows))
        whole = in_parts(target.values, 0 * target.part, 1, rows[1].count, rows[1].count)
        first = Inversion(labelled, whole, level).shares[0]
        first = (1 - _EVENED) * first + _EVENED / len(first)
        # A class matters by the noise that it adds: through its own labels, and through its rows in the target.
        noise = first**2 / labelled.sizes + first / whole.sizes
        mix = np.full(len(self.known), 1e-9)
        mix[self.known] = noise / noise.sum()
        tilt = tilt_toward(labelled.values, labelled.share * mix[self.known][labelled.part], mix)
        return self._inversion(*tilted(sides, rows, tilt))

    def _inversion(self, labelled: Outputs, target: Outputs) -> Inversion:
        plain = Inversion(labelled, target, self.study.confidence_level)
        if labelled_groups(self.study) is None and sides_of(self.study)[1].clusters is None:
            return plain
        mix = (1 - _EVENED) * np.nanmean(plain.shares, axis=0) + _EVENED / len(labelled.sizes)
        return replace(
            plain,
            effects=lambda weights: (
                self.label_effects(labelled, mix, labelled.values @ weights),
                self.target_effects(target, target.values @ weights),
            ),
        )

    def label_effects(self, side: Outputs, mix: FloatArray, values: FloatArray) -> FloatArray | float:
        """The design effect on each column of `values`, as a `mix` of its means in the true classes."""
        rows = labelled_groups(self.study)
        if rows is None:
            return 1.0
        weights, errors = mix[side.part] * side.share / rows.count, values - side.mean(values)[side.part]
        level = self.study.confidence_level
        return np.array(
            [clustering(rows, weights, each, self.study.target, level).effect for each in errors.T]
        )

    def target_effects(self, side: Outputs, values: FloatArray) -> FloatArray | float:
        """The design effect on the mean of each column of `values`, in each group."""
        rows = sides_of(self.study)[1]
        if rows.cluster is None:
            return 1.0
        return _cluster_effects(side, values, rows.cluster, self.study.confidence_level)

    def diagnostics(self, inversion: Inversion) -> tuple[Diagnostic, ...]:
        study, (labelled, _) = self.study, sides_of(self.study)
        confused = self.known.copy()
        confused[self.known] = inversion.confused
        silent = self.known & (np.bincount(labelled.level, minlength=len(confused)) == 0)
        grouped = labelled_groups(study)
        noise = np.zeros(len(labelled.count))
        return (
            *naming(study, ~self.known, Code.CLASS_TAKEN_AS_ABSENT),
            *naming(study, silent & (not self.has_probabilities), Code.NEVER_PREDICTED),
            *naming(study, confused, Code.CLASSES_ALIKE),
            *found(inversion.misfit.reshape(study.totals.shape), Code.NOT_A_MIX_OF_CLASSES),
            *(
                clustering(grouped, 1.0, noise, study.target, study.confidence_level).diagnostics
                if grouped
                else ()
            ),
            *checks.unit_diagnostics(study),
        )


def _cluster_effects(side: Outputs, values: FloatArray, cluster: IntArray, level: float) -> FloatArray:
    """The cluster-robust variance over the ordinary one, with Student's allowance for few clusters."""
    keys, unit = np.unique(side.part * (cluster.max() + 1) + cluster, return_inverse=True)
    part, size = keys // (cluster.max() + 1), len(side.sizes)
    errors, held = values - side.mean(values)[side.part], added(unit, side.share, len(keys))
    sums = added(unit, errors * side.share[:, None], len(keys))
    robust = added(part, ratio(sums**2, 1 - held[:, None], empty=0.0), size)
    ordinary = ratio(side.mean(errors**2), side.sizes[:, None], empty=0.0)
    units = ratio(1, added(part, held**2, size), empty=0.0)[:, None]
    effect = np.maximum(ratio(robust, ordinary * (ordinary > 1e-30), empty=1.0), 1)
    effect *= (t_value(units - 1, level) / z_value(level)) ** 2
    return np.where(units > 1 + 1e-9, effect, np.maximum(side.sizes[:, None], 1))
