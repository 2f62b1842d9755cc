"""Ten visitors with a file each, all of one name: whose answer each sees, and what their closed tabs leave in memory.

python -m benchmarks.visitors [answers] [memory]
"""

import re
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

import quantlab as ql
from benchmarks.common import print_table
from quantlab import words
from quantlab.designs import DESIGNS
from quantlab.simulation.classifier import Classifier
from tests.browser.driver import Visitor, chromium, serving

VISITORS = 10


def arrive(visitor, folder, number):
    """Upload simulated rows, and return the interval that the library gives for them."""
    rows = Classifier(0.85, 0.1).rows(600, 0.1 + 0.07 * number, np.random.default_rng(number)).round(3)
    rows["label"] = rows["label"].where(rows.index < 300)
    rows.to_csv(folder / "rows.csv", index=False)
    visitor.open("estimate", data="new").upload(folder / "rows.csv").click(DESIGNS["random"].label)
    result = ql.estimate(ql.tally(rows, score="score", label="label"), sampling="random")
    return f"{words.percent(result.low)} to {words.percent(result.high)}"


def answers():
    """It stops at the first answer that is not the visitor's own."""
    with chromium() as browser, serving() as (address, _), tempfile.TemporaryDirectory() as folder:
        visitors = [Visitor(browser, address) for _ in range(VISITORS)]
        expected = [arrive(visitor, Path(folder), number) for number, visitor in enumerate(visitors)]
        assert len(set(expected)) == VISITORS
        links = [visitor.page.url for visitor in visitors]
        table = []
        for moment, addresses in (("all reload at once", None), ("each opens another's link", links[::-1])):
            for at, visitor in enumerate(visitors):
                if addresses:
                    visitor.page.goto(addresses[at], wait_until="commit")
                else:
                    visitor.page.reload(wait_until="commit")
            own = sum(interval in each.answer for each, interval in zip(visitors, expected, strict=True))
            assert own == VISITORS, moment
            table.append({"after": moment, "visitors who see their own answer": own})
        assert Visitor(browser, address).visit(links[0]).answers == []
    print_table(f"{VISITORS} visitors; a newcomer who opens one of their links sees no answer", table)


def memory(megabytes=146):
    """Each visitor uploads a large file of simulated rows, gets an answer, and closes the tab."""
    rows = Classifier(0.85, 0.1).rows(megabytes * 1000, 0.2, np.random.default_rng(0)).round(3)
    text = rows.assign(text="x" * 990).to_csv(index=False)
    with chromium() as browser, serving() as (address, server), tempfile.TemporaryDirectory() as folder:
        table = []
        for number in range(VISITORS + 1):
            visitor = Visitor(browser, address).open("estimate", data="file", sampling="random")
            (path := Path(folder, "rows.csv")).write_text(
                text[: None if number else 10**6] + f"\n0.{number},1,x"
            )
            assert visitor.upload(path).answer
            visitor.context.close()
            time.sleep(2)
            resident = re.search(r"VmRSS:\s*(\d+)", Path(f"/proc/{server.pid}/status").read_text())[1]
            table.append({"large uploads": number, "server MB": int(resident) * 1024 // 10**6})
    print_table(f"Files of {megabytes} MB, each tab then closed (files are kept up to 500 MB)", table)


if __name__ == "__main__":
    for name in sys.argv[1:] or ("answers", "memory"):
        {"answers": answers, "memory": memory}[name]()
