"""A hundred studies, a hundred "95%" intervals: count the misses, naive against corrected."""

from quantlab.plots.lesson_figures import hundred_intervals
from quantlab.simulation.lessons import repeat_study
from quantlab.ui import controls
from quantlab.ui.lessons.lesson import Lesson, LessonPicture, seed_of

TPR, FPR, PREVALENCE = 0.85, 0.08, 0.2


def explore() -> LessonPicture:
    n = controls.size(controls.SIZE, "counted", 1000, low=100, high=100_000)
    labels = controls.size("Labelled rows of each class", "labels", 200, low=20, high=10_000)
    seed = seed_of("Run another hundred", "seed")
    studies = repeat_study(TPR, FPR, PREVALENCE, n=n, labels=labels, seed=seed)
    naive, corrected = (studies.missed(each).sum() for each in (studies.naive, studies.corrected))
    return LessonPicture(
        sentence=f"The true 20% lies outside **{naive}** of the naive intervals, and **{corrected}** of the "
        "corrected ones.",
        figure=hundred_intervals(studies),
        title="A hundred simulated studies, one line each",
        caption="The dotted line is the truth; a cross marks a miss. Each study corrects with its own labels.",
        settings={"data": "typed", "given": "counts", **studies.first, "sampling": "separate"},
    )


LESSON = Lesson(
    name="Intervals",
    question="The true share is 20%. A hundred teams each count 1,000 rows with a classifier (α 85%, β 8%), "
    "and put the usual 95% interval around the share flagged. **How many intervals miss the truth?**",
    guesses={"5": "About 5", "20": "About 20", "75": "About 75"},
    right="75",
    explore=explore,
    hint="count more rows, and the naive intervals get worse. Label more, and the corrected ones get narrower.",
    point="The usual interval is 95% sure of the share flagged, not of the truth; a corrected one is wider "
    "and misses about 5 times in 100.",
    formulas=[
        r"\text{naive: } q \pm 1.96 \sqrt{q (1 - q) / n}",
        r"\text{corrected: } p = \frac{q - \beta}{\alpha - \beta}",
    ],
    explanation="q is the share flagged, and α and β are the true and false positive rates on the labelled "
    "rows. The corrected interval keeps every p that fits all three, allowing for the noise in each. The "
    "naive limits drawn here come from the beta distribution, which the first formula approximates.",
    tool="estimate",
    invitation="Open the first study",
)
