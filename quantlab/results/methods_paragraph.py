"""A paragraph for the methods section of a paper, with its sources."""

from importlib.metadata import version

_DIFFERENCE = (
    "the model-assisted (difference) estimator for a two-phase sample, which adds the weighted mean error on the "
    "labelled rows to the mean prediction over all rows. The variance is by Taylor linearisation, and the limits "
    "allow for skew and for few labels"
)
_RATES = (
    "the classifier's error rates on the labelled rows (Rogan and Gladen's correction). The limits follow Fieller's "
    "idea, and combine those of each rate by the method of variance estimates recovery (Zou and Donner, 2008)"
)
_REGRESSION = (
    "design-based supervised learning (Egami and others, 2023): each row's score function is replaced by its "
    "prediction, plus the weighted error of that prediction on the labelled rows. The variance is the sandwich "
    "estimator by sampling unit, with Satterthwaite's degrees of freedom"
)
_HOW = {
    "direct": _DIFFERENCE,
    "entity": f"labels on whole entities, with each entity as one row of {_DIFFERENCE}",
    "entity-labels": f"true labels for a sample of all the entities, with each entity as one row of {_DIFFERENCE}",
    **dict.fromkeys(("error-rates", "score-weights", "inverted-matrix", "inverted-probabilities"), _RATES),
    "small-area": "a logistic small-area model with a heavy-tailed effect for each group. Its estimates are combined "
    "with each group's direct estimate, and benchmarked to the overall one (Rao and Molina, Small Area Estimation)",
    "over-time": f"weighted means of the periods, each corrected from the labels of its own stretch of time by "
    f"{_DIFFERENCE}. Alarms are likelihood ratio tests at a level that shrinks with each look",
    "design-based regression": _REGRESSION,
    "bradley-terry": f"Bradley and Terry's model, with a tie as half a win. It is fitted by {_REGRESSION}",
}


def methods_paragraph(method: str, assumption: str) -> str:
    """For a result's `method` and `assumption`. The published methods are named by their key."""
    how = _HOW.get(method, f"the method {method!r}, which quantlab's docs/methods.md describes")
    return (
        f"For a paper's methods: The classifier's output was corrected with quantlab {version('quantlab')}, using "
        f"{how}. The interval rests on this assumption. {assumption}"
    )
