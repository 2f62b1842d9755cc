"""All that a statistic ever sees: counts, never rows."""

from quantlab.counts.frames import tally, tally_by
from quantlab.counts.matrix import ConfusionMatrix, Counts
from quantlab.counts.recoding import aligned
from quantlab.counts.sides import as_tally
from quantlab.counts.spec import NO_OUTPUT, UNLABELLED, UNSURE
from quantlab.counts.tallies import Tally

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
