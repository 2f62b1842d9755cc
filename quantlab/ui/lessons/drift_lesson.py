"""A classifier that drifts makes a trend out of nothing, unless fresh labels keep up with it."""

from dataclasses import asdict

from quantlab import words
from quantlab.plots.lesson_figures import drifting_year
from quantlab.simulation.lessons import a_drifting_year, whole_matrix
from quantlab.ui import controls
from quantlab.ui.lessons.lesson import Lesson, LessonPicture

TPR, FPR, PREVALENCE, ROWS, TESTED = 0.8, 0.04, 0.1, 10_000, 1000


def explore() -> LessonPicture:
    last_fpr = controls.share("β by December", "december", 0.08, high=0.15, step=0.005)
    labels = controls.size("Fresh random labels a month", "fresh", 200, low=50, high=5000)
    january = whole_matrix(TPR, FPR, TESTED, TESTED)
    counts, stale, fresh = a_drifting_year(january, last_fpr, PREVALENCE, rows=ROWS, labels=labels)
    return LessonPicture(
        sentence=f"In December, January's rates give **{words.percent(stale.value[-1])}**, and that month's own "
        f"labels **{words.percent(fresh.value[-1])}**.",
        figure=drifting_year(stale, fresh, PREVALENCE),
        title="A year in which the truth stands still",
        caption="Each band is a 95% interval, on the counts to expect.",
        settings={"data": "typed", "given": "counts", **asdict(january), "sampling": "separate"}
        | {"flagged": round(counts.flagged[-1]), "total": ROWS, "view": "what-if", "my_share": PREVALENCE},
    )


LESSON = Lesson(
    name="Drift",
    question="The true share is 10% all year. In January you measure your classifier (α 80%, β 4%) on 2,000 "
    "labels. By December, unnoticed, β has crept up to 8%. **What does December's corrected count say?**",
    guesses={"10": "About 10%", "11": "About 11%", "15": "About 15%"},
    right="15",
    explore=explore,
    hint="find the smallest change in β that takes the truth out of the first band.",
    point="A correction is only as good as its error rates: when the classifier drifts, old labels show a trend "
    "that is not there, and a few fresh ones do not.",
    formulas=[
        r"\text{error} = \frac{(1 - p)\,(\beta_\text{now} - \beta_\text{then})}{\alpha - \beta_\text{then}}"
    ],
    explanation="p is the true share. Most rows are negative, so a small change in β flags many more of them, and "
    "the old rates take those for positives. Labels drawn from each month's own rows assume nothing about the rates.",
    tool="estimate",
    invitation="See how far off the rates may be",
)
