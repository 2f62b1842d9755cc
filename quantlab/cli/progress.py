"""Signs of life on a terminal. Where standard error is a file or a pipe, nothing is written."""

import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from tqdm import tqdm

PATIENCE = 2.0
"""Seconds of silence before the clock shows."""

_BARS: list[tqdm] = []
"""The last is on the terminal's last line."""


@contextmanager
def _shown(bar_format: str, title: str = "", delay: float = 0) -> Iterator[tqdm]:
    options = {"disable": None, "leave": False, "position": 0, "ascii": " #", "miniters": 0, "mininterval": 0}
    with tqdm(desc=title, total=1, bar_format=bar_format, delay=delay, **options) as bar:
        _BARS.append(bar)
        try:
            yield bar
        finally:
            _BARS.pop()


@contextmanager
def progress_bar(title: str) -> Iterator[Callable[[float], object]]:
    """A function that takes the share done. The bar is wiped at the end."""
    with _shown("{desc} [{bar:30}] {percentage:.0f}%", title[-30:], delay=1e-6) as bar:
        yield lambda done: bar.update(done - bar.n)


@contextmanager
def clock() -> Iterator[None]:
    """Shows the time spent so far, for work that cannot tell how much of it is done."""
    with _shown("Working, {elapsed_s:.0f} s", delay=PATIENCE) as bar:

        def tick() -> None:
            while not bar.disable:
                time.sleep(PATIENCE / 4)
                with bar.get_lock():
                    if _BARS[-1:] and _BARS[-1] is bar:
                        bar.update(0)

        threading.Thread(target=tick, daemon=True).start()
        yield


def stop_clock() -> None:
    """Call this before printing anything."""
    with tqdm.get_lock():
        for bar in _BARS:
            bar.close()
