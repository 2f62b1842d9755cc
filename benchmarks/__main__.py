"""Runs the benchmarks of docs/benchmarks.md, prints their tables, and writes their rows of its summary.

python -m benchmarks [NAME ...]
"""

import subprocess
import sys

from benchmarks.summary import SENTENCES, write_row

for command in SENTENCES:
    name, *arguments = command.split()
    if name in (sys.argv[1:] or [name]):
        printed = subprocess.check_output([sys.executable, "-m", f"benchmarks.{name}", *arguments], text=True)
        print(printed, flush=True)
        write_row(command, printed)
