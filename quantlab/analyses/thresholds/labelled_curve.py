"""From the labelled rows and their design to the curve of operating points."""

from collections.abc import Mapping
from dataclasses import replace
from typing import TypeGuard

import numpy as np
from numpy.typing import ArrayLike

from quantlab.analyses.thresholds.curves import (
    Curve,
    Measured,
    binormal_curve,
    table_curve,
    tally_curve,
    thresholds_of,
)
from quantlab.arrays import FloatArray, generator, ratio
from quantlab.counts import UNLABELLED, UNSURE, ConfusionMatrix, Tally
from quantlab.designs import find_design
from quantlab.engine import representative as reweighting
from quantlab.engine.carried.rates import sizes_by_threshold
from quantlab.engine.class_against_rest import ask_before_pooling
from quantlab.engine.contradictions import doubts_about_draw
from quantlab.errors import AmbiguousInput, InputError
from quantlab.gathering import checked_bands, gather
from quantlab.methods.registry import fit_study
from quantlab.study import Study, Target, Validation

Offer = Validation | Mapping[float, ConfusionMatrix]


def is_partly_labelled(rows: Offer) -> TypeGuard[Tally]:
    return isinstance(rows, Tally) and bool((rows.with_output.label == UNLABELLED).any())


def shows_a_design(rows: Offer) -> bool:
    """Whether the labelled rows have strata or chances, which mean nothing until the design is named."""
    return isinstance(rows, Tally) and (rows.strata is not None or rows.probability is not None)


def _study(
    validation: Offer, target: Target | None, sampling: str | None, bands: ArrayLike | None
) -> Study | None:
    """Of the rows that have an output. None for matrices that stand as they are."""
    if not isinstance(validation, Mapping | ConfusionMatrix | Tally):
        raise InputError(
            f"validation must be a matrix, a table of them or a Tally, not {type(validation).__name__}."
        )
    if sampling is None and bands is None and shows_a_design(validation):
        choices = (
            "by-stratum" if getattr(validation, "probability", None) is None else "by-probability",
            "separate",
        )
        raise AmbiguousInput(
            "The labelled rows have strata or chances of being drawn. Were they drawn by those, or do they come "
            "from other data?",
            "sampling",
            choices,
        )
    design = find_design(sampling or ("separate" if bands is None else "by-prediction"))
    if not isinstance(validation, Tally) and not design.reweights and bands is None:
        return None
    if isinstance(validation, Mapping):
        raise InputError(
            "A table of matrices cannot be reweighted by band. Give the labelled rows themselves."
        )
    if isinstance(validation, Tally):
        validation.require_yes_or_no("The choice of a threshold")
    if design.uses_bands and target is None and not is_partly_labelled(validation):
        raise InputError("Rows drawn by prediction need the target, to give each band its true weight.")
    cuts = checked_bands(bands)
    # Verdicts at any one cut will do for the checks, since every threshold is tried.
    any_cut = None if design.uses_bands else 0.5
    if any_cut and isinstance(validation, Tally) and not validation.has_probabilities:
        any_cut = float(thresholds_of(validation.with_output.labelled)[0])
    study = gather(
        validation,
        target if design.reweights else None,
        sampling=design.key,
        bands=cuts,
        threshold=cuts[0] if cuts else any_cut,
    )
    if design.reweights:
        ask_before_pooling(study)
    study = study.changed(lambda rows: rows.with_output)
    if reweighting.unlabelled_share(study).any():
        raise InputError(
            "Some verdicts or score bands have no labelled row, so the classifier's error rates are unknown. Label "
            "some rows in each."
        )
    return study


def representative(
    validation: Offer, target: Target | None, sampling: str | None, bands: ArrayLike | None
) -> Offer:
    """The labelled rows that have an output, each weighted by what it stands for."""
    study = _study(validation, target, sampling, bands)
    if study is None:
        return validation
    rows = reweighting.representative(study)
    return rows if isinstance(validation, Tally) else rows.matrix()


def curve_of(
    validation: Offer, target: Target | None, sampling: str | None, bands: ArrayLike | None
) -> Curve:
    """The points on offer. They come with a refusal if the labels contradict their design."""
    study = _study(validation, target, sampling, bands)
    if study is None:
        assert not isinstance(validation, Tally)
        return table_curve(validation) if isinstance(validation, Mapping) else binormal_curve(validation)
    rows = reweighting.representative(study)
    if rows.has_scores:
        curve = tally_curve(rows, _measured(study, thresholds_of(rows)))
    else:
        curve = binormal_curve(rows.matrix(), _measured(study, np.array([0.5])))
    if bands is None and sampling in (None, "random"):
        return _unless_selected(curve, validation, sampling)
    return curve


def _measured(study: Study, thresholds: FloatArray) -> Measured:
    """The rates are least and most where the classifier is right, or wrong, on every row whose label is unsure."""

    def completed(label: int) -> ConfusionMatrix:
        def change(rows: Tally) -> Tally:
            return (
                rows.with_cells(label=np.where(rows.label == UNSURE, label, rows.label))
                if rows.unsure
                else rows
            )

        return reweighting.representative(study.changed(change)).matrix(thresholds)

    no, yes = completed(0), completed(1)
    least = [ratio(no.tp, no.tp + yes.fn), ratio(yes.fp, yes.fp + no.tn)]
    most = [ratio(yes.tp, yes.tp + no.fn), ratio(no.fp, no.fp + yes.tn)]
    return Measured(np.array(least), np.array(most), sizes_by_threshold(study, thresholds))


def _unless_selected(curve: Curve, rows: Offer, sampling: str | None) -> Curve:
    """Rows that were picked by their scores have other rates than the rest, until they are reweighted."""
    if curve.refusal or not is_partly_labelled(rows):
        return curve
    cut = 0.5 if curve.origin else curve.position[np.argmax(curve.tpr - curve.fpr)]
    study = gather(rows.with_output, sampling="random", threshold=cut)
    if sampling is None and doubts_about_draw(study):
        raise AmbiguousInput(
            "The labelled rows are no random sample of the file's rows. Were they picked by the classifier's "
            "output, or apart from it, such as by their true class?",
            "sampling",
            ("by-prediction", "separate"),
        )
    said = fit_study("auto", study, generator(None)).diagnostics if sampling else ()
    reasons = [str(each).removeprefix("No estimate: ") for each in said if each.prevents_estimate]
    return replace(curve, refusal=reasons[0]) if reasons else curve
