"""A raw count is biased and steady, and a corrected one unbiased and noisy: a thousand darts on each board."""

from quantlab import words
from quantlab.plots.lesson_figures import dartboards
from quantlab.simulation.correcting import Case, simulate, typical_error
from quantlab.ui import controls
from quantlab.ui.lessons.lesson import Lesson, LessonPicture, seed_of

THROWS = {"1": "One", "10": "Ten", "1000": "A thousand"}


def explore() -> LessonPicture:
    teams = int(controls.choice("Teams", "teams", THROWS, "1000", style="buttons", width="stretch"))
    labels = controls.size("Labelled rows", "labelled_rows", 40, low=10, high=5000)
    case = Case(tpr=0.8, fpr=0.08, prevalence=0.1, n=1000, labels=labels)
    estimates = simulate(case, 2000, seed_of("Throw again", "throw"))
    counts = {"Raw": estimates["raw"], "Corrected": estimates["error-rates"]}
    darts = {name: each.reshape(-1, 2)[:teams] - case.prevalence for name, each in counts.items()}
    raw, corrected = (float(typical_error(each.ravel(), 0)) for each in darts.values())
    closer = "raw" if raw < corrected else "corrected"
    return LessonPicture(
        sentence=f"The raw count is off by **{words.points(raw)}** and the corrected one by "
        f"**{words.points(corrected)}**: the {closer} count lands closer.",
        remark="So few darts could be luck. Throw a thousand."
        if teams < 1000
        else "The raw darts agree with each other, and all miss the same way: that is bias. The corrected ones "
        "scatter around the truth: that is variance.",
        figure=dartboards(darts),
        title=f"{words.rows(teams, 'simulated team')}, one dart on each board",
        caption="The bull's-eye is the truth, and the rings mark a team's typical error in points. Each team does "
        "its study twice: the first error moves its dart across, and the second up. Darts past the rim are drawn on "
        "it. No count is below 0%, which flattens the left and the bottom.",
        settings={"view": "correcting", "labels": labels, "simulate": True},
    )


LESSON = Lesson(
    name="Correcting",
    question="The true share is 10%, and a classifier (α 80%, β 8%) flags about 15% of 1,000 rows. You label 40 "
    "rows at random, measure α and β on them, and correct the count. **Which count is typically closer to the truth?**",
    guesses={"raw": "The raw count", "corrected": "The corrected count", "same": "They are about as close"},
    right="raw",
    explore=explore,
    hint="add labels until the corrected count wins. Then throw one dart, and see how little that tells you.",
    point="Correcting trades bias for variance: with few labels the noise costs more than the bias did, and with "
    "enough it pays.",
    formulas=[
        r"\text{corrected} = \frac{q - \beta}{\alpha - \beta}",
        r"\text{MSE} = \text{bias}^2 + \text{variance}",
    ],
    explanation="q is the share flagged. α and β are measured on the labelled rows, and 40 rows hold only about 4 "
    "positives, so α is a rough guess. Its noise goes into the count. With labels drawn at random, predictive "
    "values make better use of them.",
    tool="bias_variance",
    invitation="Compare four ways to count",
)
