"""Systems in order, from a judge's verdicts and some true labels."""

from quantlab.ui import frame, show
from quantlab.ui.compare_systems import labelling, ranking_views
from quantlab.ui.compare_systems.rank_arguments import ask
from quantlab.ui.compare_systems.source import source_panel

with frame.page("compare_systems"):
    question = ask(source_panel())
    ranking_views.answer(question)
    ranking_views.ranking(question)
    if question.found.is_corrected:
        ranking_views.differences(question)
    if not question.are_battles:
        ranking_views.judge(question)
        labelling.offer(question)
    ranking_views.tables(question)
    show.python(question.code)
    show.report("Compare systems")
