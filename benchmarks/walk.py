"""A long random walk through the dashboard in Chromium. It stops at the first wrong answer or lost piece of work.

python -m benchmarks.walk [STEPS] [SEED]
"""

import sys
import tempfile
from collections import Counter
from pathlib import Path

from benchmarks.common import print_table
from tests.browser.driver import Visitor, chromium, serving
from tests.browser.walk import Walk

STEPS_A_TAB = 100
"""Chromium keeps 50 entries of history, which a longer walk could overrun."""


def main(steps=1000, seed=0):
    moves, seen = Counter(), Counter()
    with chromium() as browser, serving() as (address, _), tempfile.TemporaryDirectory() as folder:
        for tab, start in enumerate(range(0, steps, STEPS_A_TAB)):
            visitor = Visitor(browser, address)
            walk = Walk(visitor, Path(folder), seed + tab).run(min(STEPS_A_TAB, steps - start))
            visitor.context.close()
            moves.update(walk.steps)
            seen.update(walk.seen)
            print(f"{moves.total()} steps: {dict(seen)}", file=sys.stderr, flush=True)
    print_table(
        "Steps", [{"step": name.replace("_", " "), "times": count} for name, count in moves.most_common()]
    )
    print_table("What the page showed", [dict(seen)])


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
