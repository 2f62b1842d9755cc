"""The best threshold for F1 is not the best for counting, and the best moves with prevalence."""

from quantlab import words
from quantlab.plots.lesson_figures import two_optima
from quantlab.simulation.classifier import Classifier
from quantlab.simulation.lessons import tuning
from quantlab.ui import controls
from quantlab.ui.lessons.lesson import Lesson, LessonPicture

CLASSIFIER = Classifier(tpr=0.7, fpr=0.3)
ROWS, LABELS = 10_000, 500


def explore() -> LessonPicture:
    prevalence = controls.share(controls.PREVALENCE, "share", 0.2, low=0.02, high=0.45)
    tuned, half, double = (tuning(CLASSIFIER, prevalence * factor, ROWS) for factor in (1, 0.5, 2))
    return LessonPicture(
        sentence=f"Tuned for F1 it flags **{words.percent(tuned.flagged[tuned.for_f1])}**. Tuned for "
        f"counting it flags **{words.percent(tuned.flagged[tuned.for_counting])}**, but if the true share "
        f"halves, that threshold still flags {words.percent(half.flagged[tuned.for_counting])}.",
        figure=two_optima(tuned, [half, double]),
        title="Two goals, two thresholds",
        caption=f"The typical error (√MSE) over {words.rows(ROWS)}. Dotted: the same at double the true "
        "share (left) and at half of it (right).",
        settings={"data": "typed", "given": "rates", "alpha": CLASSIFIER.tpr, "beta": CLASSIFIER.fpr}
        | {"positives": LABELS, "negatives": LABELS, "sampling": "separate"}
        | {"prevalence": (prevalence, prevalence), "n": ROWS, "objective": "mse"},
    )


LESSON = Lesson(
    name="F1",
    question="The true share is 20%. You have a middling classifier (70% right on each class at threshold "
    "0.5), and tune its threshold for the best F1. **What share does it flag then?**",
    guesses={"10": "About 10%", "20": "About 20%", "30": "About 30%"},
    right="30",
    explore=explore,
    hint="move the true share, and watch the best threshold for counting move with it.",
    point="The best threshold for F1 is not the best for counting, and the best for counting moves with the "
    "very share that you are trying to measure.",
    formulas=[r"F_1 = \frac{2 \alpha p}{p + q}", r"q = p \iff \beta (1 - p) = (1 - \alpha) p"],
    explanation="α and β are the true and false positive rates, p the true share and q the share flagged. F1 "
    "wants few errors. A count wants as many false alarms as misses, which is where precision equals recall.",
    tool="operating_point",
    invitation="Tune this classifier",
)
