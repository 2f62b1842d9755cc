"""A share by period: its trend, a smooth curve, and alarms."""

from quantlab.ui import frame, over_time, show, tab
from quantlab.ui.panel import data_panel, own_data, with_both_sides

with frame.page("over_time"):
    own = tab.workspace().own
    data = (
        own_data(own, ("target",), two_counts=False)
        if own
        else data_panel(suits=over_time.has_periods, example="months")
    )
    over_time.ask_for_periods(data)
    if data.part.validation is None:
        over_time.uncorrected(data)
    show.python(over_time.corrected(with_both_sides(data)))
    show.report("Over time")
