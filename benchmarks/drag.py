"""Frames a second while a control is dragged, and the browser's work for each frame.

python -m benchmarks.drag
"""

import numpy as np

from benchmarks.common import print_table
from tests.browser.driver import Visitor, chromium, serving

PREVALENCE = "True share (p, prevalence)"
WHAT_IF = "estimate?data=typed&tp=80&fp=8&fn=20&tn=192&flagged=150&total=1000&sampling=separate&view=what-if"
DRAGS = [  # a page's address, and the control
    ("", "Threshold"),
    ("", PREVALENCE),
    ("bias_variance", "Your classifier"),
    ("bias_variance", PREVALENCE),
    ("bias_variance?view=both", PREVALENCE),
    ("bias_variance?view=both&axes=paper", "Rows counted (n)"),
    ("bias_variance?view=correcting", "Labelled rows: Error rates"),
    ("bias_variance?view=correcting", PREVALENCE),
    ("bias_variance?view=correcting&show=map", "True positive rate (α, recall)"),
    ("operating_point", "Threshold"),
    ("operating_point", "ROC curve"),
    ("operating_point", "Error"),
    ("operating_point?min_precision=0.45", "Precision and recall"),
    ("operating_point?objective=cost", "Cost"),
    (WHAT_IF, "The real error rates"),
    (WHAT_IF, "Drift"),
    ("operating_point?data=typed&tp=412&fp=88&fn=61&tn=2439", "Threshold"),
]
# The pointer goes to and fro along a diagonal, far enough in each frame to reach another value.
SWEEP = """async (slider, frames) => {
    const area = slider.closest(".ql-area, .ql-track"), box = area.getBoundingClientRect(), times = [], seen = [];
    for (let i = 0; i < frames; i++) {
        const along = 0.15 + 0.7 * Math.abs((i % 40) / 20 - 1);
        const place = { clientX: box.left + along * box.width, clientY: box.bottom - along * box.height };
        area.dispatchEvent(new PointerEvent("pointermove", { pointerId: 1, buttons: 1, ...place }));
        times.push(await new Promise(requestAnimationFrame));
        seen.push(slider.ariaValueNow);
    }
    return [times, seen];
}"""


def cpu_seconds(session):
    """The CPU time of the page's main thread so far. Other work on the machine does not add to it."""
    return next(
        each["value"]
        for each in session.send("Performance.getMetrics")["metrics"]
        if each["name"] == "ThreadTime"
    )


def drag(visitor, name, frames=240):
    slider = visitor.page.get_by_role("slider", name=name, exact=True).first
    session = visitor.context.new_cdp_session(visitor.page)
    session.send("Performance.enable")
    slider.hover()
    visitor.page.mouse.down()
    before = cpu_seconds(session)
    times, seen = slider.evaluate(SWEEP, frames)
    return {
        "frames a second": 1000 / np.diff(times).mean(),
        "CPU ms a frame": 1000 * (cpu_seconds(session) - before) / frames,
        "frames with a new value": f"{np.mean(np.array(seen[1:]) != np.array(seen[:-1])):.0%}",
    }


if __name__ == "__main__":
    with serving() as (address, _), chromium() as browser:
        visitor = Visitor(browser, address)
        rows = [
            {"page": f"/{path}", "control": name} | drag(visitor.open(path), name) for path, name in DRAGS
        ]
    print_table("Dragging (target: 50 frames a second)", rows)
