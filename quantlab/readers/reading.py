"""What a file turned out to hold."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from quantlab.counts.parts import Part
from quantlab.readers.scores import Scoring


@dataclass(frozen=True, kw_only=True)
class Reading:
    """A file's parts, and how it was read."""

    parts: Mapping[str, Part]
    """By topic, or by class where every class is counted. With neither, one part under the name ""."""
    notes: tuple[str, ...] = ()
    """What was read, in sentences: rows, columns used, the positive class, rows left out and why."""
    columns: tuple[str, ...] = ()
    """All the columns of a table of rows; empty for matrices and files of counts."""
    answers: Mapping[str, Any] = field(default_factory=dict)
    """The arguments, found or given, that settle this reading: `score="p"`, `truth="rows"` and so on."""
    declined: Mapping[str, str] = field(default_factory=dict)
    """The answers that were "none"."""
    choices: Mapping[str, tuple[object, ...]] = field(default_factory=dict)
    """For arguments that are not column names (`positive`, `truth`, `period`), what they could be."""
    scorings: Mapping[str, Scoring] = field(default_factory=dict)
    """For each part that is counted by scores, how they follow from the file's own column."""
    whole: "Reading | None" = None
    """Where three or more classes were counted against the rest: the same file with all of them kept."""
    size: float | None = None
    """Where the file gives the predicted classes' sizes: their sum, in the file's own unit."""

    @property
    def settled(self) -> dict[str, object]:
        """Answers that give this reading again without a question."""
        return {**self.declined, **self.answers}


def by_title(readings: Mapping[str, Reading]) -> Reading:
    """Several files or tabs of matrices as one, with each one's title as its topic."""

    def parts(of: Mapping[str, Reading]) -> dict[str, Part]:
        return {
            ": ".join(filter(None, (title, name))): part
            for title in of
            for name, part in of[title].parts.items()
        }

    first = next(iter(readings.values()))
    wholes = {title: reading.whole for title, reading in readings.items() if reading.whole}
    # What the matrices disagree on, such as the class counted, is no answer for a file that is read to match them.
    shared = {
        name: answer
        for name, answer in first.answers.items()
        if all(reading.answers.get(name) == answer for reading in readings.values())
    }
    return Reading(
        parts=parts(readings),
        notes=tuple(f"{title}: {' '.join(reading.notes)}" for title, reading in readings.items()),
        answers=shared,
        choices=first.choices,
        whole=by_title(wholes) if len(wholes) == len(readings) else None,
    )
