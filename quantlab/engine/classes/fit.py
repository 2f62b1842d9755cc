"""What a method makes of a study that keeps several classes."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import ArrayLike

from quantlab import words
from quantlab.counts import Tally
from quantlab.diagnostics import Code, Diagnostic, found
from quantlab.intervals import Interval
from quantlab.results.joint import Fit, Joint, Limits
from quantlab.study import Study


@dataclass(frozen=True)
class ClassFit:
    """A joint fit for each class: of its share in the target, or in each of the target's groups."""

    joints: Sequence[Joint]
    method: str
    assumption: str
    diagnostics: tuple[Diagnostic, ...] = ()

    @property
    def interval(self) -> Interval:
        """The classes run along the last axis."""
        return Interval(*np.stack([joint.limits.interval for joint in self.joints], axis=-1))

    def of(self, position: int) -> Fit:
        """One class's part."""
        return Fit(self.joints[position], self.method, self.assumption, self.diagnostics)

    def noting(self, *diagnostics: Diagnostic) -> "ClassFit":
        return replace(self, diagnostics=diagnostics + self.diagnostics)


def sides_of(study: Study) -> tuple[Tally, Tally]:
    """The labelled rows and the target."""
    assert isinstance(study.validation, Tally) and isinstance(study.target, Tally)
    return study.validation.labelled, study.target


def class_names(study: Study) -> np.ndarray:
    return np.array(sides_of(study)[0].classes, dtype=object)


def naming(study: Study, which: ArrayLike, code: Code) -> tuple[Diagnostic, ...]:
    """A diagnostic that names the classes in the mask `which`, if there are any."""
    return found(np.any(which), code, classes=words.listed(class_names(study)[np.asarray(which)], most=10))


def no_estimate(study: Study) -> Limits:
    """For a class that may have any share."""
    zeros = np.zeros(study.totals.shape)
    return Limits(Interval(zeros * np.nan, zeros, zeros + 1))
