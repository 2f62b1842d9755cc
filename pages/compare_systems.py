"""Systems in order, from a judge's verdicts and some true labels."""

from quantlab.ui import frame, show
from quantlab.ui.compare_systems import labelling, views
from quantlab.ui.compare_systems.question import ask
from quantlab.ui.compare_systems.source import source_panel

with frame.page("compare_systems"):
    question = ask(source_panel())
    views.answer(question)
    views.ranking(question)
    if question.found.is_corrected:
        views.differences(question)
    if not question.are_battles:
        views.judge(question)
        labelling.offer(question)
    views.tables(question)
    show.python(question.code)
    show.report("Compare systems")
