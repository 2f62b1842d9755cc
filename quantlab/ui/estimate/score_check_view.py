"""The Estimate page's check that the labelled rows' scores carry over to the target."""

from quantlab.analyses.label_summary import mixture_of
from quantlab.plots.mixture_figures import mixture_figure
from quantlab.ui import show
from quantlab.ui.design_questions import Inputs
from quantlab.ui.estimate.view import EstimateSettings, EstimateView


def _mixture(inputs: Inputs) -> None:
    """Draw the check. It applies under `separate` sampling, with scores on both sides."""
    mixture = mixture_of(inputs.study)
    if not mixture:
        show.remark("This check needs labelled rows of both classes, and at least three different scores.")
        return
    verdict = (
        "No sign that the classifier behaves differently here, though a change that looks just like more "
        "or fewer positives cannot be seen."
        if mixture.fits
        else "The crosses stray further than chance explains: the classifier behaves differently here."
    )
    p_value = "p < 0.001" if mixture.p_value < 0.001 else f"p = {mixture.p_value:.2g}"
    show.figure(
        mixture_figure(mixture),
        "Do the scores look like those of the labelled rows?",
        caption=f"{verdict} ({p_value}.) The bars are the mixture of labelled negatives and positives that "
        "comes closest to the rows being counted; the whiskers show how far chance alone would move a cross.",
    )


def mixture_view(question: EstimateSettings) -> str:
    _mixture(question.inputs)
    note = "# The estimate runs this check, and gives no value where it clearly fails."
    return f"{question.inputs.code('estimate', **question.options)}  {note}"


def _applies(inputs: Inputs) -> bool:
    study = inputs.study
    return not (study.design.from_target or study.beyond_plain) and study.scores is not None


VIEWS = [
    EstimateView(key="check", title="Check the assumption", order=70, draw=mixture_view, applies=_applies)
]
