"""Why an interval is wide, and how to narrow it, whichever equation gave it."""

import numpy as np

from quantlab import words
from quantlab.arrays import FloatArray
from quantlab.counts import NO_OUTPUT, UNSURE
from quantlab.diagnostics import NOTE_SHARE, Code, Diagnostic, found
from quantlab.engine.clusters import drawn_together
from quantlab.engine.representative import label_weights
from quantlab.study import Study

FEW_CLUSTERS = 8
FEW_GROUPS = 5
UNEVEN = 0.2
"""Weights are very uneven when the effective number of rows is under this part of the real one."""


def explanations(study: Study) -> tuple[Diagnostic, ...]:
    return (*_unknown_rows(study), *_uneven_weights(study), *_few_units(study), *_sizes(study))


def _unknown_rows(study: Study) -> list[Diagnostic]:
    labelled, target, said = study.validation, study.target, []
    if not study.uses_judges and (silent := target.count @ (target.level == NO_OUTPUT)):
        labels = labelled.count @ (labelled.has_label & (labelled.level == NO_OUTPUT))
        details = {"rows": words.rows(silent), "rows_share": silent / target.total, "labels": labels}
        code = Code.NO_OUTPUT_LABELLED if labels else Code.NO_OUTPUT
        said.append(Diagnostic(code, details, is_note=bool(labels) or silent < NOTE_SHARE * target.total))
    if unsure := labelled.count @ (labelled.label == UNSURE):
        details = {"labels": words.rows(unsure, "label"), "drawn": unsure + labelled.labels}
        said.append(Diagnostic(Code.UNSURE, details, is_note=unsure <= max(NOTE_SHARE * labelled.labels, 1)))
    return said


def _uneven_weights(study: Study) -> list[Diagnostic]:
    labelled, target = study.validation.labelled, study.target
    said: list[Diagnostic] = []
    if labelled.weight is not None or labelled.probability is not None:
        weights = label_weights(study)
        said += _uneven("labelled", labelled.total, labelled.count * weights, labelled.count * weights**2)
    if target.weight is not None and not (study.labels_known and target.labels == target.total):
        said += _uneven("target", target.total, target.mass, target.mass_square)
    return said


def _uneven(side: str, rows: float, weights: FloatArray, squares: FloatArray) -> tuple[Diagnostic, ...]:
    effective = weights.sum() ** 2 / max(squares.sum(), 1e-300)
    uneven = effective < max(UNEVEN * rows, min(rows / 2, 5))
    shown = round(effective, 1 if effective < 10 else 0)
    return found(uneven, Code.UNEVEN_WEIGHTS, side=side, rows=rows, effective=shown)


def _few_units(study: Study) -> list[Diagnostic]:
    labelled = study.validation.labelled
    for side, rows in (("labelled", labelled), ("target's", study.target)):
        if rows.clusters is not None and len(rows.clusters) < FEW_CLUSTERS:
            return [Diagnostic(Code.FEW_CLUSTERS, {"side": side, "clusters": len(rows.clusters)})]
    if labelled.cluster is not None or labelled.groups is None or len(labelled.groups) == 1:
        return []
    if not drawn_together(study):
        return []
    details = {"groups": words.rows(len(labelled.groups), "group")}
    return [Diagnostic(Code.LABELLED_IN_GROUPS, details, is_note=len(labelled.groups) >= FEW_GROUPS)]


def _sizes(study: Study) -> tuple[Diagnostic, ...]:
    rows = study.drawn_from.total
    too_small = study.design.needs_sizes and study.arrays is None and study.labels > np.ceil(rows)
    return found(too_small, Code.FEWER_ROWS_THAN_LABELS, rows=rows, labels=study.labels)
