"""How many labels, and which; the sheet that carries them; and after each round, where the labels stand."""

from quantlab.ui import show
from quantlab.ui.frame import page
from quantlab.ui.plan_labels import answer, next_sheet, plan_arguments

with page("plan_labels"):
    request = plan_arguments.ask()
    if request.filled:
        answer.so_far(request.filled)
    plan = request.plan()
    answer.headline(plan, request)
    next_sheet.download(plan, request)
    next_sheet.zones(request.data)
    answer.details(plan)
    show.python(request.python)
    show.report("Plan labels")
