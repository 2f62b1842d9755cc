"""The Estimate page's view of every topic or class in one table."""

from quantlab.analyses.topics import APART, estimate_topics
from quantlab.plots.group_figures import shares
from quantlab.ui import show
from quantlab.ui.cache import remembered
from quantlab.ui.estimate.view import EstimateSettings, EstimateView


def topics_view(question: EstimateSettings) -> str:
    inputs, options = question.inputs, question.inputs.options | question.options
    table = remembered(
        ("topics", inputs.data.key, *options.items()), lambda: estimate_topics(inputs.data.parts, **options)
    )
    show.figure(shares(table, "topic"), "Share by topic or class")
    if inputs.data.across_topics:
        show.remark(inputs.data.across_topics)
    show.table(table, "All topics", shares=("raw", "value", "low", "high"))
    show.method(APART)
    return inputs.code_for_topics("estimate", **question.options)


VIEWS = [
    EstimateView(
        key="topics",
        title="All topics or classes",
        order=30,
        draw=topics_view,
        applies=lambda inputs: len(inputs.data.parts) > 1 and inputs.study.outcome == "share",
    )
]
