"""The lessons, in order. Users' links depend on their names, guesses and settings."""

from quantlab.ui.lessons import accuracy, companies, correcting, drift, f1, intervals, labels, more_data

LESSONS = {
    "accuracy": accuracy.LESSON,
    "more-data": more_data.LESSON,
    "f1": f1.LESSON,
    "intervals": intervals.LESSON,
    "labels": labels.LESSON,
    "companies": companies.LESSON,
    "correcting": correcting.LESSON,
    "drift": drift.LESSON,
}
