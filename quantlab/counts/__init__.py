"""All that a statistic ever sees: counts, never rows."""

from quantlab.counts.frames import tally, tally_by
from quantlab.counts.matrix import ConfusionMatrix, Counts
from quantlab.counts.sides import aligned, as_tally
from quantlab.counts.tallies import NO_OUTPUT, UNLABELLED, UNSURE, Tally

__all__ = [
    "NO_OUTPUT",
    "UNLABELLED",
    "UNSURE",
    "ConfusionMatrix",
    "Counts",
    "Tally",
    "aligned",
    "as_tally",
    "tally",
    "tally_by",
]
