"""A study by group, taken apart into one study for each group that has labels of its own."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

import numpy as np

from quantlab import words
from quantlab.arrays import IntArray
from quantlab.counts import Tally
from quantlab.diagnostics import Code, Diagnostic
from quantlab.study import Study


@dataclass(frozen=True)
class Group:
    """One of the target's groups, with its own labelled rows."""

    position: int
    name: str
    study: Study

    def saying(self, diagnostics: Iterable[Diagnostic]) -> tuple[Diagnostic, ...]:
        """Its diagnostics, each with its name."""
        named = {"group": words.listed([self.name])}
        return tuple(Diagnostic(Code.IN_GROUP, named | {"warning": str(each)}) for each in diagnostics)


def _sides(study: Study) -> tuple[Tally, Tally]:
    assert isinstance(study.validation, Tally) and isinstance(study.target, Tally)
    return study.validation.labelled, study.target


def label_groups(study: Study) -> IntArray:
    """Where each of the target's groups stands among the labelled rows', or −1."""
    labelled, target = _sides(study)
    return labelled.group_positions(target.groups)


def each_group_shows_every_class(study: Study) -> bool:
    """Whether each of the target's groups has labelled rows of every class that any labelled row has."""
    if not study.grouped or ((places := label_groups(study)) < 0).any():
        return False
    labelled, _ = _sides(study)
    rows = (labelled.add_up(labelled.label == label, "group") for label in np.unique(labelled.label))
    return all(each[places].all() for each in rows)


def each_group(study: Study) -> Iterator[Group]:
    """The groups that have labels."""
    (labelled, target), places = _sides(study), label_groups(study)
    assert target.groups is not None
    for at in np.flatnonzero(places >= 0):
        ours, theirs = (
            rows.weighted(rows.group == i).pooled for rows, i in ((labelled, places[at]), (target, at))
        )
        yield Group(
            int(at), target.groups[at], replace(study, validation=ours, target=theirs, by_group=False)
        )
