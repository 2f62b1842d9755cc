"""A few groups at a time, where clusters leave as many cells as there were rows.

A group's fit takes nothing from another group's unlabelled rows. So each batch holds its own groups and all the
labelled rows, which settle the units, and gives the very numbers of one fit to everything.
"""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from quantlab.counts import UNLABELLED, Tally
from quantlab.engine.clusters import drawn_together
from quantlab.engine.direct.sample import Sample, sample_of
from quantlab.study import Study

CELLS_AT_A_TIME = 2**17


def needs_batches(study: Study) -> bool:
    """Whether the study is large, and has the same units in any batch."""
    rows = study.target
    if not isinstance(rows, Tally) or rows.cluster is None or len(rows.count) <= CELLS_AT_A_TIME:
        return False
    if not (study.by_group and study.labels_known):
        return False
    return study.scope == "population" or drawn_together(study)


def samples_of(study: Study) -> Iterator[tuple[Sample, slice]]:
    """Samples, each with the domains that it holds whole."""
    rows = study.target
    assert isinstance(rows, Tally) and rows.cluster is not None
    always = rows.label != UNLABELLED
    size = max(CELLS_AT_A_TIME, 4 * np.count_nonzero(always))
    # These two keep a batch from passing for a census, and from having fewer units than another.
    always[[always.argmin(), rows.cluster.argmax()]] = True
    firsts = np.unique(rows.group[::size])
    for first, end in zip(firsts, (*firsts[1:], rows.group[-1] + 1), strict=True):
        part = rows.cells_at(np.flatnonzero(always | ((first <= rows.group) & (rows.group < end))))
        sample = sample_of(replace(study, validation=part, target=part, scope="population"))
        yield replace(sample, of_rows=study.scope == "rows"), slice(first, end)
