"""The data that a page works on, with the files and answers that it comes from."""

from collections.abc import Hashable, Mapping
from dataclasses import dataclass, field
from typing import Any

from quantlab.analyses.thresholds.rules import rule, rule_if_needed, rule_in_words
from quantlab.counts.parts import Part
from quantlab.loading import File, FileReport, Loaded
from quantlab.readers import Reading
from quantlab.readers.answers import AS_NAMED, EVERY_CLASS, OTHER_CLASS
from quantlab.readers.scores import Scoring
from quantlab.study import scored
from quantlab.ui.strip import Strip
from quantlab.ui.workspace import Answers, Side, Upload, UserData


@dataclass(frozen=True, kw_only=True)
class Data:
    """The user's data or an example, ready for the library."""

    loaded: Loaded
    strip: Strip
    own: UserData | None = None
    """None for an example."""
    parts: Mapping[str, Part] = field(default_factory=dict)
    topic: str = ""
    """The part on show."""
    design: Mapping[str, Any] = field(default_factory=dict)
    """What the data says of `sampling`, `bands`, `threshold` and `labelled`. Pages ask for the rest."""
    answers: Answers = field(default_factory=Answers)
    """What the user has said of them."""
    takes_counts: bool = True
    """Whether two typed counts will do for the rows to count."""
    code: str = ""
    """Python that defines `validation` and `target`."""

    @property
    def is_example(self) -> bool:
        return self.own is None

    @property
    def files(self) -> list[File]:
        """What was loaded, without the files that the loader set aside."""
        return [report.file for report in self.loaded.files if not report.set_aside]

    @property
    def reports(self) -> dict[Upload, FileReport]:
        """How each of the user's files in use was read."""
        return dict(zip(self.own.in_use() if self.own else (), self.loaded.files, strict=False))

    def reading(self, side: Side) -> Reading | None:
        return self.loaded.labelled if side == "validation" else self.loaded.counted

    def read_as(self, side: Side) -> Mapping[str, Any]:
        """The reading options, found or given, of one side."""
        return reading.answers if (reading := self.reading(side)) else {}

    def table_of(self, side: Side) -> Upload | None:
        """The user's table whose columns give one side. With no other file, a table gives both."""
        tables = [
            each for each, report in self.reports.items() if report.kind in ("table", "log") and report.in_use
        ]
        placed = [each for each in tables if each.purpose == side]
        serves_both = self.loaded.labelled is self.loaded.counted or self.loaded.filled
        return next(iter(placed or (tables if serves_both else ())), None)

    def columns(self, upload: Upload) -> list[str]:
        """The columns of a table that have no role yet."""
        report = self.reports[upload]
        return [] if report.head is None else [name for name in report.head if name not in report.roles]

    @property
    def all_columns(self) -> tuple[str, ...]:
        """Those of the table with the rows to count."""
        return self.loaded.counted.columns if self.loaded.counted and self.loaded.rows is not None else ()

    @property
    def outputs_and_labels(self) -> set[str]:
        """The columns that hold those, or that only say how the table is laid out."""
        roles = (
            "score",
            "flagged",
            "judges",
            "label",
            "split",
            "fold",
            "topic",
            "count",
            "total",
            "probability",
        )
        said = (self.read_as("target").get(role, ()) for role in roles)
        return {name for each in said for name in ([each] if isinstance(each, str) else each)}

    @property
    def classes(self) -> tuple[str, ...]:
        """The classes of the labels, if they have three or more."""
        whole = self.loaded.labelled and self.loaded.labelled.whole
        return tuple(whole.answers["classes"]) if whole else ()

    @property
    def counts_every_class(self) -> bool:
        return bool(self.classes) and self.read_as("validation").get("positive") == EVERY_CLASS

    @property
    def positive(self) -> str:
        """The name of the class that is counted, where a file gives one that says more than "positive"."""
        filled, named = (
            self.loaded.filled,
            (self.read_as("validation") or self.read_as("target")).get("positive", ""),
        )
        name = str(filled.latest.positive if filled else named)
        return (
            "" if name.casefold() in ("1", "true", "positive", AS_NAMED, OTHER_CLASS, EVERY_CLASS) else name
        )

    @property
    def across_topics(self) -> str:
        """What a table of all topics assumes, to be said beside it."""
        labelled = self.loaded.labelled
        if labelled is None or list(labelled.parts) != [""] or len(self.parts) < 2:
            return ""
        return (
            "The labels have no topics, so the same error rates are assumed for every topic. If the classifier does "
            "better on some topics than on others, give labels or a matrix for each."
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
        for reading in (self.loaded.labelled, self.loaded.counted):
            scorings = reading.scorings if reading else {}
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
