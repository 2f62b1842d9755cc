"""How the labels were chosen changes the right formula."""

from dataclasses import asdict

from quantlab import words
from quantlab.designs import DESIGNS
from quantlab.plots.lesson_figures import two_formulas
from quantlab.simulation.lessons import both_formulas, labelled_rows, whole_matrix
from quantlab.ui import controls
from quantlab.ui.lessons.lesson import Lesson, LessonPicture

TPR, FPR, ROWS, LABELS = 0.85, 0.1, 10_000, 400
CHOICES = {
    "separate": "Half truly positive, half not",
    "by-prediction": "Half flagged, half not",
    "random": "At random",
}


def explore() -> LessonPicture:
    design = DESIGNS[controls.choice("How the 400 labelled rows were chosen", "chosen", CHOICES, "separate")]
    positives = round(ROWS * controls.share(controls.PREVALENCE, "truth", 0.1, low=0.05, high=0.5))
    population = whole_matrix(TPR, FPR, positives, ROWS - positives)
    labelled = labelled_rows(population, design, LABELS)
    by_rates, by_values = both_formulas(labelled, population)
    rates, values = (f"**{words.percent(result.value)}**" for result in (by_rates, by_values))
    if design.mirrors_target:
        sentence = f"Both apply, but predictive values give the narrower interval, around {values}."
    elif design.from_target:
        sentence = f"These rows keep the predictive values, which give {values}. Error rates give {rates}."
    else:
        sentence = f"These rows keep the error rates, which give {rates}. Predictive values give {values}."
    return LessonPicture(
        sentence=sentence,
        figure=two_formulas(
            {f"All {words.rows(ROWS)}": population, f"The {LABELS} labelled rows": labelled},
            {
                "Error-rate formula": (by_rates, not design.reweights),
                "Predictive-value formula": (by_values, design.from_target),
            },
            population.prevalence,
        ),
        title="One set of labels, two formulas",
        settings={"data": "typed", "given": "counts", **asdict(labelled)}
        | {"flagged": population.flagged, "total": ROWS, "sampling": design.key},
    )


LESSON = Lesson(
    name="Labels",
    question="The true share is 10%, and a classifier flags 17.5%. On a test set that is half positive, you "
    "measure how often each verdict is right, and correct the count with that. **What do you get?**",
    guesses={"10": "About 10%", "15": "About 15%", "27": "About 27%"},
    right="27",
    explore=explore,
    hint="choose the rows by verdict instead, and the formulas change places.",
    point="How the labels were chosen decides the formula, and the wrong one can be worse than no correction "
    "at all.",
    formulas=[
        r"\text{error rates: } p = \frac{q - \beta}{\alpha - \beta}",
        r"\text{predictive values: } p = q \, \text{PPV} + (1 - q)(1 - \text{NPV})",
    ],
    explanation="q is the share flagged. Choosing rows by their true class keeps α and β, the shares of each "
    "class that are flagged. Choosing them by verdict keeps PPV and NPV, the shares of each verdict that are "
    "right. A random sample keeps all four.",
    tool="estimate",
    invitation="Open these labels",
)
