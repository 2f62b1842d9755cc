"""A 95%-accurate classifier can be wrong by a factor of five."""

from quantlab import words
from quantlab.plots.lesson_figures import icon_array
from quantlab.simulation.lessons import whole_matrix
from quantlab.ui import controls
from quantlab.ui.lessons.lesson import Lesson, LessonPicture

ROWS = 1000


def explore() -> LessonPicture:
    positives = controls.slider("Spam posts in 1,000", "spam", 12, 1, 500, 1)
    accuracy = controls.share("Accuracy on each class (α = 1 − β)", "accuracy", 0.95, low=0.7)
    matrix = whole_matrix(accuracy, 1 - accuracy, positives, ROWS - positives)
    factor = round(matrix.flagged / positives, 1)
    return LessonPicture(
        sentence=f"It flags **{matrix.flagged}** where there {'is' if positives == 1 else 'are'} "
        f"**{positives}**: "
        + ("about the right number." if factor == 1 else f"**{words.number(factor)} times** as many."),
        figure=icon_array(matrix),
        title="1,000 posts, one icon each",
        caption="Triangles are spam. Solid triangles and squares are flagged. Averages, in whole posts.",
        settings={"tpr": accuracy, "fpr": 1 - accuracy, "prevalence": positives / ROWS, "n": ROWS},
    )


LESSON = Lesson(
    name="Accuracy",
    question="Of 1,000 posts, 12 are spam. A filter is right 95% of the time, on spam and on the rest alike. "
    "**How many posts does it flag?**",
    guesses={"11": "About 11", "13": "About 13", "25": "About 25", "60": "About 60"},
    right="60",
    explore=explore,
    hint="make spam common, and the same filter counts well. How accurate must it be for 12 in 1,000?",
    point="A 95%-accurate classifier can be wrong by a factor of five, because a small share of the many "
    "negatives outnumbers the few positives.",
    formulas=[r"q = \alpha p + \beta (1 - p)"],
    explanation="The share flagged, q, is the true positive rate α of the true share p, plus the false "
    "positive rate β of the rest. However small p gets, q stays near β.",
    tool="bias_variance",
    invitation="Open this filter",
)
