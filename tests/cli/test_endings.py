"""A command that is cut off ends in one line or none, and never with the status of a failed gate."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

from benchmarks.common import ROOT

COMMAND = "estimate", "tp=90,fp=5,fn=10,tn=95", "50/100", "--sampling", "separate"
INTERRUPTED = """
import runpy, sys

class Interrupting:
    def find_spec(self, name, *rest):
        if name == "numpy":
            raise KeyboardInterrupt

sys.meta_path.insert(0, Interrupting())
runpy.run_module("quantlab", run_name="__main__")
"""


def ended(*arguments, stdout=None):
    buffered = {name: value for name, value in os.environ.items() if name != "PYTHONUNBUFFERED"}
    done = subprocess.run(
        [sys.executable, *arguments], stdout=stdout, stderr=subprocess.PIPE, text=True, cwd=ROOT, env=buffered
    )
    return done.returncode, [line for line in done.stderr.splitlines() if not line.startswith("tp=")]


def test_ctrl_c_during_the_imports():
    assert ended("-c", INTERRUPTED, *COMMAND) == (130, [])


def test_a_closed_pipe():
    reader, writer = os.pipe()
    os.close(reader)
    with os.fdopen(writer, "w") as pipe:
        assert ended("-m", "quantlab", *COMMAND, stdout=pipe) == (0, [])


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs a device that is always full")
def test_a_full_standard_output():
    with Path("/dev/full").open("w") as full:
        status, lines = ended("-m", "quantlab", *COMMAND, stdout=full)
    assert (status, lines) == (2, ["quantlab: Standard output: No space left on device"])
