"""A target's file, read so that it counts the same class on the same scale as the validation's."""

from collections.abc import Mapping
from typing import Any

from quantlab.errors import AmbiguousInput
from quantlab.readers.answers import AS_NAMED, OTHER_CLASS, SCALES
from quantlab.readers.classes import UnknownClass
from quantlab.readers.files import read_file
from quantlab.readers.reading import Reading
from quantlab.readers.roles.finder import MissingColumn
from quantlab.readers.roles.verdicts import class_named
from quantlab.readers.scores import THE_VERDICT
from quantlab.readers.sources import Source
from quantlab.readers.vocabulary import class_key, sign


def read_beside(validation: Reading | None, source: Source, shared: Mapping[str, Any], **own: Any) -> Reading:
    """`shared` are answers meant for whichever of the two files they fit, and `own` those for this one."""
    settled = validation.answers if validation else {}
    carried = {
        name: settled[name]
        for name in ("positive", "score_of", "period", "classes", "bounds")
        if settled.get(name, AS_NAMED) not in (AS_NAMED, OTHER_CLASS, THE_VERDICT, "day")
    }
    if "positive" in own and settled.get("score_of") == settled.get("positive"):
        carried.pop("score_of", None)
    shared = {name: value for name, value in shared.items() if name != "classes" or name not in settled}
    reading = _fitting(source, carried | dict(shared), own, settled)
    # The file's own verdicts, or another name for its score, know better whose score it is.
    differs = "flagged" in reading.answers or reading.answers.get("score") != settled.get("score")
    if "score" in reading.answers and differs and "score_of" in carried:
        named = class_named(reading.answers["score"])
        known = (
            [name for name in validation.choices["positive"] if class_key(str(name)) == named]
            if validation
            else []
        )
        if known or "flagged" in reading.answers or sign(named) is not None:
            carried["score_of"] = known[0] if known else None
            reading = _fitting(source, carried | dict(shared), own, settled)
    scales = settled.get("scale"), reading.answers.get("scale")
    if None in scales or scales[0] == scales[1] or "scale" in own or "scale" in shared:
        return reading
    if settled.get("score", "") == reading.answers.get("score") and scales[0] in ("percentages", "logits"):
        return _fitting(source, carried | dict(shared), own | {"scale": scales[0]}, settled)
    if "other" in scales:
        raise AmbiguousInput(
            "One file's scores read as probabilities and the other's do not, so a threshold might not mean the same "
            "in both. What are the target's scores? Other takes them as they stand.",
            "scale",
            SCALES,
        )
    return reading


def _fitting(
    source: Source, loose: dict[str, Any], own: dict[str, Any], settled: Mapping[str, object]
) -> Reading:
    """Read without those of the `loose` answers that fit the validation's file but not this one."""
    while True:
        try:
            return read_file(source, **loose | own)
        except (MissingColumn, UnknownClass) as error:
            name = error.argument
            if name not in loose or name in own or settled.get(name, AS_NAMED) == AS_NAMED:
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
