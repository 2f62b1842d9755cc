"""From a slider's release to the repaint, in Chromium, against a bare Streamlit page.

python -m benchmarks.pages [opening] [loaded] [crowd]
"""

import re
import statistics
import sys
import tempfile
import time
from pathlib import Path

import quantlab as ql
from benchmarks.common import ROOT, print_table
from benchmarks.scale import write_rows
from quantlab import words
from tests.browser.driver import Visitor, chromium, serving

BARE = """
import streamlit as st
st.title("Bare")
st.write(st.slider("Bare", 0, 100, 20))
"""
PREVALENCE = "True share (p, prevalence)"
LEVELS = ("90%", "99%", "80%", "95%")
CONTROLS = {  # a page's address, and a slider that changes all that it shows, or buttons to press in turn
    "Start": ("", PREVALENCE),
    "Bias and variance": ("bias_variance", PREVALENCE),
    "Bias and variance, six heatmaps": ("bias_variance?axes=paper&view=both", PREVALENCE),
    "Is correcting worth it?": ("bias_variance?view=correcting", PREVALENCE),
    "Operating point": ("operating_point", PREVALENCE),
    "Estimate": ("estimate", LEVELS),
    "Compare systems": ("compare_systems", LEVELS),
    "Rollup": ("rollup", "True share of paragraphs (p)"),
    "Compare methods": ("compare_methods", ("Bootstrap or not (Figure 2)", "Threshold (Figure 3)")),
    "Plan labels": ("plan_labels", PREVALENCE),
    "Learn": ("learn?guess-accuracy=skip", "Spam posts in 1,000"),
}
# The clock starts at the release, and stops in the frame after the page's last change.
WATCH = """() => {
    window.timing = new Promise(done => {
        let start = null, last = null, ran = false, pending = 0;
        addEventListener("pointerup", () => start = performance.now(), { capture: true, once: true });
        const state = () => document.querySelector("[data-test-script-state]").dataset.testScriptState;
        const observer = new MutationObserver(() => {
            ran ||= start !== null;
            pending++;
            requestAnimationFrame(() => setTimeout(() => (pending--, last = performance.now())));
        });
        const changes = { subtree: true, childList: true, characterData: true };
        observer.observe(document.querySelector('[data-testid="stMain"]'), changes);
        observer.observe(document.querySelector("[data-test-script-state]"), { attributes: true });
        const poll = setInterval(() => {
            if (start && ran && !pending && state() === "notRunning" && performance.now() - last > 600) {
                clearInterval(poll), observer.disconnect(), done(last - start);
            }
        }, 50);
    });
}"""
CLICK_AT = """(button, moment) => void setTimeout(() => {
    dispatchEvent(new Event("pointerup"));
    button.click();
}, moment - Date.now())"""


def repaint(visitor, label, turn):
    """Milliseconds for one move: of a slider to a place not yet visited, or to the next of some buttons."""
    page = visitor.page
    page.evaluate(WATCH)
    if isinstance(label, tuple):
        page.get_by_text(label[turn % len(label)], exact=True).first.click()
    else:
        slider = page.locator('.ql-slider, [data-testid="stSlider"]').filter(has_text=label).first
        slider.scroll_into_view_if_needed()
        box, thumb = slider.bounding_box(), slider.get_by_role("slider").last.bounding_box()
        y = thumb["y"] + thumb["height"] / 2
        page.mouse.move(thumb["x"] + thumb["width"] / 2, y)
        page.mouse.down()
        page.mouse.move(box["x"] + box["width"] * ((0.45, 0.6)[turn % 2] + 0.011 * turn), y, steps=2)
        page.mouse.up()
    return page.evaluate(
        "Promise.race([window.timing, new Promise((_, no) => setTimeout(no, 30000, `no repaint`))])"
    )


def opening(browser, address, server, turns=15):
    """The pages take turns, so that a slow spell of the machine falls on all of them."""
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "bare.py").write_text(BARE)
        streamlit = (sys.executable, "-m", "streamlit", "run", f"{folder}/bare.py", "--server.headless=true")
        with serving((*streamlit, "--server.port"), ROOT) as (other, _):
            pages = {"a bare page": (Visitor(browser, other).open(), "Bare")}
            pages |= {
                title: (Visitor(browser, address).open(path), label)
                for title, (path, label) in CONTROLS.items()
            }
            times = [[repaint(*page, turn) for page in pages.values()] for turn in range(turns)]
    medians = [statistics.median(each) for each in zip(*times, strict=True)]
    table = [
        {"page": title, "ms": f"{taken:.0f}", "ratio": f"{taken / medians[0]:.1f}"}
        for title, taken in zip(pages, medians, strict=True)
    ]
    print_table("Release to repaint (target: 4 times a bare page, and 2.5 on Start)", table)


def loaded(browser, address, server):
    """The two visitors take turns, so that a slow spell of the machine falls on both."""
    with tempfile.TemporaryDirectory() as folder:
        visitors = [
            Visitor(browser, address)
            .open("estimate", data="file", sampling="random")
            .upload(write_rows(Path(folder, f"{size}.parquet"), size))
            for size in (5000, 5_000_000)
        ]
    rows = []
    for page, label, turns in (("Estimate", LEVELS, 32), ("Operating point", PREVALENCE, 16)):
        times = [[repaint(visitor, label, turn) for visitor in visitors] for turn in range(turns)]
        few, many = map(statistics.median, zip(*times, strict=True))
        rows.append(
            {
                "page": page,
                "5,000 rows, ms": f"{few:.0f}",
                "5,000,000 rows, ms": f"{many:.0f}",
                "ratio": many / few,
            }
        )
        for visitor in visitors:
            visitor.click("Operating point") if label is LEVELS else visitor.context.close()
    print_table("With rows loaded (target: a ratio of at most 1.2)", rows)


def crowd(browser, address, server, size=10):
    """Each visitor has counts of its own, and all click at the same moment. Their tabs share this machine."""
    matrix, times = ql.ConfusionMatrix(tp=135, fp=15, fn=30, tn=70), []
    counts = [ql.Counts(flagged=300 + 20 * number, total=1000) for number in range(size)]
    settings = {
        "data": "typed",
        "sampling": "separate",
        "tp": 135,
        "fp": 15,
        "fn": 30,
        "tn": 70,
        "total": 1000,
    }
    visitors = [
        Visitor(browser, address).open("estimate", flagged=each.flagged, **settings) for each in counts
    ]
    for level in (0.9, 0.99, 0.8):
        moment = 1000 * time.time() + 2000
        for visitor in visitors:
            visitor.page.evaluate(WATCH)
            visitor.page.get_by_text(words.level(level), exact=True).first.evaluate(CLICK_AT, moment)
        for visitor, target in zip(visitors, counts, strict=True):
            result = ql.estimate(matrix, target, sampling="separate", confidence_level=level)
            visitor.page.get_by_text(
                f"{words.percent(result.low)} to {words.percent(result.high)}"
            ).first.wait_for()
            times.append(visitor.page.evaluate("window.timing"))
    resident = re.search(r"VmRSS:\s*(\d+)", Path(f"/proc/{server.pid}/status").read_text())[1]
    row = {
        "right answers": len(times),
        "median ms": f"{statistics.median(times):.0f}",
        "slowest ms": f"{max(times):.0f}",
    }
    print_table(f"{size} visitors at once", [row | {"server MB": int(resident) // 1024}])


def main(names=()):
    parts = {part.__name__: part for part in (opening, loaded, crowd)}
    for name in names or parts:
        with serving() as (address, server), chromium() as browser:
            parts[name](browser, address, server)


if __name__ == "__main__":
    main(sys.argv[1:])
