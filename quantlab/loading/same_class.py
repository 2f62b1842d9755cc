"""A target, read to count the same class on the same scale as the labels, and paired with them by topic."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from quantlab.counts import Tally
from quantlab.counts.parts import Part
from quantlab.errors import AmbiguousInput
from quantlab.loading.combining import Side
from quantlab.readers.answers import AS_NAMED, EVERY_CLASS, OTHER_CLASS, SCALES
from quantlab.readers.class_names import UnknownClass
from quantlab.readers.reading import Reading
from quantlab.readers.roles.finder import MissingColumn
from quantlab.readers.roles.verdicts import class_named
from quantlab.readers.scores import THE_VERDICT
from quantlab.readers.vocabulary import class_key, sign

OF_THE_LABELS = (
    "label",
    "combine",
    "fold",
    "split",
    "validation",
    "truth",
    "positives",
    "negatives",
    "averaged_over",
)
"""The options that are never meant for a target beside labels."""


def read_to_match(labelled: Reading, side: Side, shared: Mapping[str, Any]) -> Reading:
    """`shared` are answers meant for whichever of the two sides they fit."""
    settled, own = labelled.answers, side.own
    carried = {
        name: settled[name]
        for name in ("positive", "score_of", "period", "classes", "bounds", "weight", "cluster", "stratum")
        if settled.get(name, "") not in ("", AS_NAMED, OTHER_CLASS, THE_VERDICT, "day")
    }
    if "judges" in settled:
        carried |= {name: settled[name] for name in ("judges", "score", "flagged") if name in settled}
    if "positive" in own and settled.get("score_of") == settled.get("positive"):
        carried.pop("score_of", None)
    skipped = (*(() if side.labels else OF_THE_LABELS), *(settled.keys() & {"classes"}))
    loose = carried | {name: value for name, value in shared.items() if name not in skipped}
    reading = _read_fitting(side, loose, settled)
    if settled.get("positive") == OTHER_CLASS and "positive" not in own and "positive" in reading.choices:
        question = (
            "The class that is counted is the one that the matrix calls negative. Which is that in this file?"
        )
        raise AmbiguousInput(question, "positive", reading.choices["positive"])
    score = reading.answers.get("score")
    # The file's own verdicts, or another name for its score, know better whose score it is.
    if score and "score_of" in carried and "score_of" not in shared:
        named = class_named(score) if score != settled.get("score") else ""
        known = [name for name in labelled.choices["positive"] if class_key(str(name)) == named]
        if known or "flagged" in reading.answers or sign(named) is not None:
            loose["score_of"] = next(iter(known), None)
            reading = _read_fitting(side, loose, settled)
    scales = settled.get("scale"), reading.answers.get("scale")
    if None in scales or scales[0] == scales[1] or "scale" in own or "scale" in shared:
        return reading
    if settled.get("score", "") == score and scales[0] in ("percentages", "logits"):
        return _read_fitting(side, loose | {"scale": scales[0]}, settled)
    if "other" in scales:
        raise AmbiguousInput(
            "One file's scores read as probabilities and the other's do not, so a threshold might not mean the same "
            "in both. What are the target's scores? Other takes them as they stand.",
            "scale",
            SCALES,
        )
    return reading


def _read_fitting(side: Side, loose: dict[str, Any], settled: Mapping[str, object]) -> Reading:
    """Read without those of the `loose` answers that fit the labels' file but not this one."""
    while True:
        try:
            return side.read(loose)
        except (MissingColumn, UnknownClass) as error:
            name = error.argument
            if name not in loose or name in side.own or settled.get(name, AS_NAMED) == AS_NAMED:
                raise
            if isinstance(error, UnknownClass) and loose[name] != "1":
                raise AmbiguousInput(
                    f"The validation counts {loose[name]!r}, but this file names its classes in another way. Which "
                    "of them is that?",
                    "positive",
                    error.names,
                ) from None
            dropped = (name, "score_of") if name == "positive" else (name,)
            loose = {other: value for other, value in loose.items() if other not in dropped}


def paired(labelled: Reading, counted: Reading, only: str | None) -> dict[str, Part]:
    """The validation from `labelled` and the target from `counted`. Labels with no topics serve them all.

    A target keeps its own labels, which show whether the classifier errs on it as it does on the validation.
    """
    topics = list(counted.parts)
    if topics == [""]:
        if len(labelled.parts) > 1 and only not in labelled.parts:
            every = labelled.answers.get("positive") == EVERY_CLASS
            question = (
                f"The labels have several {'classes' if every else 'topics'}, and the count is of one. Which?"
            )
            raise AmbiguousInput(question, "only", list(labelled.parts)[:50])
        topics = [str(only)] if len(labelled.parts) > 1 else list(labelled.parts)
    parts, folded = {}, {topic.casefold(): part for topic, part in labelled.parts.items()}
    for topic in topics:
        source = labelled.parts.get(topic) or folded.get(topic.casefold()) or folded.get("") or Part()
        part = counted.parts.get(topic) or counted.parts[""]
        parts[topic] = replace(part, validation=source.validation, by_threshold=source.by_threshold)
        target = part.target
        if isinstance(target, Tally) and target.labels == target.total and target != source.validation:
            parts[topic] = replace(parts[topic], truth=target)
    return parts


def has_validation(reading: Reading) -> bool:
    """Whether any part holds labelled evidence."""
    return any(part.validation is not None or part.by_threshold for part in reading.parts.values())
