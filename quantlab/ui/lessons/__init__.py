"""The lessons, in order. Users' links depend on their names, guesses and settings."""

from quantlab.ui.lessons import (
    accuracy_lesson,
    companies_lesson,
    correcting_lesson,
    drift_lesson,
    f1_lesson,
    intervals_lesson,
    labels_lesson,
    more_data_lesson,
)

LESSONS = {
    "accuracy": accuracy_lesson.LESSON,
    "more-data": more_data_lesson.LESSON,
    "f1": f1_lesson.LESSON,
    "intervals": intervals_lesson.LESSON,
    "labels": labels_lesson.LESSON,
    "companies": companies_lesson.LESSON,
    "correcting": correcting_lesson.LESSON,
    "drift": drift_lesson.LESSON,
}
