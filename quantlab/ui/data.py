"""The data that a page works on, with the files and answers that it comes from."""

from collections.abc import Hashable, Mapping
from dataclasses import dataclass, field
from typing import Any

from quantlab.analyses.thresholds.rules import rule, rule_if_needed, rule_in_words
from quantlab.counts.parts import Part
from quantlab.readers.answers import AS_NAMED, EVERY_CLASS, OTHER_CLASS
from quantlab.readers.scores import Scoring
from quantlab.study import scored
from quantlab.ui.files import File
from quantlab.ui.model import Answers
from quantlab.ui.strip import Strip


@dataclass(frozen=True, kw_only=True)
class Data:
    """What the user has loaded, ready for the library."""

    parts: Mapping[str, Part]
    topic: str = ""
    """The part on show."""
    design: Mapping[str, Any] = field(default_factory=dict)
    """What the data says of `sampling`, `bands`, `threshold` and `labelled`. Pages ask for the rest."""
    answers: Answers = field(default_factory=Answers)
    """What the user has said of them."""
    validation_file: File | None = None
    target_file: File | None = None
    """The file with the rows to count, which may be the validation's too."""
    warnings: tuple[str, ...] = ()
    across_topics: str = ""
    """What a table of all topics assumes, to be said beside it."""
    sheet_class: str = ""
    """The class that filled sheets ask for, where they name it."""
    is_example: bool = False
    code: str = ""
    """Python that defines `validation` and `target`."""
    strip: Strip = field(default=None)  # type: ignore[assignment]

    @property
    def positive(self) -> str:
        """The name of the class that is counted, where a file gives one that says more than "positive"."""
        file = self.validation_file or self.target_file
        name = file.positive if file else self.sheet_class
        return (
            "" if name.casefold() in ("1", "true", "positive", AS_NAMED, OTHER_CLASS, EVERY_CLASS) else name
        )

    @property
    def part(self) -> Part:
        return self.parts[self.topic]

    @property
    def key(self) -> Hashable:
        """All the parts, for `remembered`."""
        return tuple(
            (name, part.validation, part.target, *(part.by_threshold or {}).items())
            for name, part in self.parts.items()
        )

    @property
    def scoring(self) -> Scoring | None:
        """How the scores were taken from a file's column: the labels', or else the rows'."""
        for file in (self.validation_file, self.target_file):
            scorings = file.reading.scorings if file else {}
            if found := scorings.get(self.topic) or scorings.get(""):
                return found
        return None

    def rule(self, threshold: float) -> str:
        """When a row is flagged at this threshold, on the file's own column and scale."""
        return rule_in_words(threshold, self.scoring, scored(self.part.validation) or self.part.target)

    def pasted_rule(self, threshold: float) -> str:
        """The rule alone, as code."""
        return rule(threshold, self.scoring)

    def rule_if_needed(self, threshold: float) -> str:
        """The rule where the bare number would mislead, and else nothing."""
        return rule_if_needed(threshold, self.scoring, scored(self.part.validation) or self.part.target)

    def at(self, threshold: float) -> str:
        """Such as "at threshold 0.4", or "where logit > -0.405"."""
        needed = self.rule_if_needed(threshold)
        return f"where {needed}" if needed else f"at threshold {threshold:.12g}"

    @property
    def scale_note(self) -> str:
        """How a typed threshold is read, where that is not on the file's own scale."""
        if self.scoring is None or self.scoring.is_plain:
            return ""
        example = -3 if self.scoring.scale == "other" else 0.4
        return f"A threshold is on the scale of the class counted: {example} means {self.rule(example)}."
