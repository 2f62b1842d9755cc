"""One rule for any design: the fitted value averaged over the target, plus the labels' weighted mean error.

The second term cancels whatever the fit gets wrong, so a poor fit costs width and not coverage. Each group
is worked out from its own labels.
"""

from collections.abc import Iterator

import numpy as np

from quantlab import words
from quantlab.arrays import FloatArray
from quantlab.counts.cells import added
from quantlab.diagnostics import Code, Diagnostic, found
from quantlab.engine import checks
from quantlab.engine.direct.batches import needs_batches, samples_of
from quantlab.engine.direct.means import mean_fit
from quantlab.engine.direct.predictions import predict
from quantlab.engine.direct.sample import Sample, sample_of
from quantlab.engine.representative import as_tally
from quantlab.errors import InputError
from quantlab.results.influences import Influences, from_batches
from quantlab.results.joint import Fit
from quantlab.study import Study

METHOD = "direct"
_BY_GROUP = " That holds within each group."


def direct(study: Study, rng: np.random.Generator) -> Fit:
    """The share or mean rating of the target, or of each of its groups."""
    if not study.design.from_target:
        raise InputError(
            f"Method 'direct' needs labels that were drawn from the target, and sampling {study.sampling!r} has "
            "none. Use method 'auto'."
        )
    influences, diagnostics = _in_batches(study) if needs_batches(study) else _at_once(study)
    return Fit(
        influences if study.by_group else influences.only,
        METHOD,
        study.design.assumption + (_BY_GROUP if study.by_group else ""),
        diagnostics,
    )


def _fitted(sample: Sample, study: Study) -> Influences:
    return mean_fit(sample, sample.label, predict(sample, study), study.bounds, study.confidence_level)


def _at_once(study: Study) -> tuple[Influences, tuple[Diagnostic, ...]]:
    sample = sample_of(study)
    return _fitted(sample, study), sample_diagnostics(sample, study)


def _in_batches(study: Study) -> tuple[Influences, tuple[Diagnostic, ...]]:
    unrepresented = []

    def fits() -> Iterator[tuple[Influences, slice]]:
        for sample, domains in samples_of(study):
            unrepresented.append(_unrepresented(sample, domains))
            yield _fitted(sample, study), domains

    influences = from_batches(fits(), entries=len(as_tally(study.target).count))
    any_batch, _ = next(samples_of(study))
    return influences, sample_diagnostics(any_batch, study, np.sum(unrepresented, axis=0))


def _unrepresented(sample: Sample, domains: slice = slice(None)) -> FloatArray:
    """By stratum, the weight that no label stands for, in those of `domains` that have labels."""
    wanted = np.zeros(len(sample.names), dtype=bool)
    wanted[domains] = sample.labelled_units[domains] > 0
    return added(
        sample.stratum, sample.mass * (sample.unrepresented & wanted[sample.domain]), len(sample.strata)
    )


def sample_diagnostics(
    sample: Sample, study: Study, unrepresented: FloatArray | None = None
) -> tuple[Diagnostic, ...]:
    """What the labelled rows cannot stand for, and what speaks against the design.

    Where `sample` is one of several batches, `unrepresented` is that of all of them.
    """

    def groups(mask: np.ndarray) -> str:
        return words.listed(sample.names[mask]) if study.by_group else "the target"

    units = sample.labelled_units
    unlabelled = _unrepresented(sample) if unrepresented is None else unrepresented
    strata = words.listed(sample.strata[unlabelled > 0])
    alone = (units == 1) & (not sample.of_rows)
    return (
        *found((units == 0).any(), Code.GROUP_WITHOUT_LABELS, groups=groups(units == 0)),
        *found(alone.any(), Code.ONE_UNIT, groups=groups(alone)),
        *found(sample.strays > 0, Code.LABELS_OUTSIDE, rows=words.rows(sample.strays)),
        *found(
            unlabelled.any(),
            Code.UNLABELLED_STRATUM,
            rows_share=unlabelled.sum() / as_tally(study.target).mass.sum(),
            strata=strata,
        ),
        *checks.unit_diagnostics(study),
        *(checks.sample_diagnostics(study) if study.outcome == "share" else ()),
    )
