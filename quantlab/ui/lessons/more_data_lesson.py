"""More data shrinks the variance and leaves the bias."""

from quantlab import theory, words
from quantlab.plots.lesson_figures import running_counts
from quantlab.simulation.lessons import LARGEST, running_shares
from quantlab.ui import controls
from quantlab.ui.lessons.lesson import Lesson, LessonPicture

TPR, PREVALENCE = 0.8, 0.1


def explore() -> LessonPicture:
    n = controls.size(controls.SIZE, "n", LARGEST, low=10, high=LARGEST)
    fpr = controls.share(controls.FPR, "fpr", 0.08, high=0.2, step=0.001)
    case = TPR, fpr, PREVALENCE
    flagged = float(theory.flagged_share(*case))
    noise = float(theory.variance(*case, n)) ** 0.5
    return LessonPicture(
        sentence=f"After {words.rows(n)} the noise is **{words.points(noise)}**. The bias is "
        f"**{words.points(float(theory.bias(*case)), signed=True)}**, as at any size.",
        figure=running_counts(*running_shares(flagged, n), flagged, PREVALENCE),
        title="Twelve simulated studies, as their rows come in",
        settings={"tpr": TPR, "fpr": fpr, "prevalence": PREVALENCE, "n": n},
    )


LESSON = Lesson(
    name="More data",
    question="The true share is 10%. A classifier finds 80% of the positives and flags 8% of the negatives. "
    "On 100 rows its count is typically 6 points off. **How far off is it on a million rows?**",
    guesses={"0.06": "About 0.06 points", "0.6": "About 0.6 points", "5": "About 5 points"},
    right="5",
    explore=explore,
    hint="go back to 100 rows, where noise hides the bias. Then find the β at which the bias is gone.",
    point="More data shrinks the variance and leaves the bias: the studies come to agree with each other, "
    "not with the truth.",
    formulas=[
        r"\text{MSE} = \underbrace{(q - p)^2}_{\text{bias}^2} + \underbrace{q (1 - q) / n}_{\text{variance}}"
    ],
    explanation="p is the true share, q the share flagged on average and n the number of rows. Only the "
    "variance has an n in it. The noise is the root of the variance, and the typical error that of the MSE.",
    tool="bias_variance",
    invitation="Open this classifier",
)
