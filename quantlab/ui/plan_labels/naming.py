"""The data strip of a plan that starts from the user's rows or sheets."""

from quantlab.counts import Tally
from quantlab.counts.parts import Part
from quantlab.designs import DESIGNS
from quantlab.ui import data, panel, strip, tab
from quantlab.ui.plan_labels.question import Request
from quantlab.ui.strip import Strip


def draw() -> Strip | None:
    """A strip that names the files. A plan from guesses alone has none."""
    own = tab.workspace().own
    if own is None or not (own.sheets or own.target_file):
        return None
    bar = strip.draw()
    strip.buttons(bar)
    bar.say("Your data", ", ".join(each.name for each in (*own.sheets, own.target_file) if each))
    return bar


def add_the_labels(bar: Strip, request: Request) -> None:
    """What is counted, and how the labels that the plan builds on were chosen."""
    rows = request.filled.rows if request.filled else request.target
    labels = rows if isinstance(rows, Tally) else None
    panel.name_the_class(data.Data(parts={"": Part(validation=labels)}, target_file=request.file, strip=bar))
    sampling = (request.filled.design if request.filled else request.options).get("sampling")
    bar.say("Labels chosen", DESIGNS[sampling].label.lower() if sampling else "none in use yet")
