"""What a study's labelled rows say of the classifier, for showing beside an answer."""

import math

from quantlab import words
from quantlab.counts import NO_OUTPUT, UNSURE, ConfusionMatrix
from quantlab.engine.carried import inverted
from quantlab.engine.carried.by_true_class import by_verdicts
from quantlab.engine.carried.score_mixture import ScoreMixture, check_mixture
from quantlab.engine.class_against_rest import with_all_classes
from quantlab.engine.representative import representative_matrix, unlabelled_share
from quantlab.study import Study


def labelled_rates(study: Study) -> ConfusionMatrix | None:
    """The labelled rows at the cut, each weighted by what it stands for. None where that would misstate its rates."""
    if study.outcome != "share" or study.arrays is not None or with_all_classes(study):
        return None
    judged = study.with_output
    matrix = representative_matrix(judged)
    return None if unlabelled_share(judged).any() or math.isnan(matrix.tpr + matrix.fpr) else matrix


def mixture_of(study: Study) -> ScoreMixture | None:
    """The check whether the target's scores are a mixture of the labelled classes', where the study allows it."""
    judged = study.with_output
    if judged.outcome != "share" or judged.scores is None:
        return None
    return check_mixture(judged, inverted(judged, by_verdicts(judged)).unmatched)


def allowed_for(study: Study) -> list[str]:
    """What the rows have that the intervals allow for, in a few words each. A result's own `drift` comes on top."""
    labelled, target = study.validation, study.target
    silent, unsure = target.count @ (target.level == NO_OUTPUT), labelled.count @ (labelled.label == UNSURE)
    clusters = labelled.clusters if target.clusters is None else target.clusters
    return [
        *(["weights"] if target.weight is not None or labelled.weight is not None else []),
        *([] if clusters is None else [words.rows(len(clusters), "cluster")]),
        *([f"{words.rows(silent)} with no verdict"] if silent else []),
        *([words.rows(unsure, "unsure label")] if unsure else []),
    ]
