"""Counts of one class against the rest, joined to the same rows with all their classes."""

from dataclasses import replace
from typing import Any

from quantlab.counts import ConfusionMatrix, Tally
from quantlab.counts.parts import Part
from quantlab.counts.tallies import Among
from quantlab.readers.answers import EVERY_CLASS
from quantlab.readers.reading import Reading
from quantlab.readers.vocabulary import class_key


def has_several_classes(reading: Reading) -> bool:
    """Whether it pools some of three or more classes, which the file tells apart in its verdicts too."""
    offered = reading.choices.get("positive", ())
    renamed = "flagged_as" in reading.choices and len(offered) > 2
    return renamed or EVERY_CLASS in (*offered, reading.answers.get("positive"))


def among(reading: Reading, whole: Reading | None) -> Reading:
    """`reading`, with each side knowing its rows in `whole`: the same file read with all its classes, if it can be."""
    kept = whole if whole is not None and "classes" in whole.answers else None
    names = {class_key(name): name for name in (kept.answers["classes"] if kept else ())}
    parts = {}
    for key, part in reading.parts.items():
        topic, name = _topic_and_class(key, reading)
        of_topic = kept.parts.get(topic) if kept and class_key(name) in names else None
        parts[key] = _joined(part, of_topic, names.get(class_key(name), name))
    return replace(reading, parts=parts, whole=kept)


def _topic_and_class(key: str, reading: Reading) -> tuple[str, str]:
    """Where every class is counted, a part's name is that of its class, after its topic."""
    if (positive := reading.answers["positive"]) != EVERY_CLASS:
        return key, positive
    offered = map(str, reading.choices.get("positive", ()))
    name = max((each for each in offered if key == each or key.endswith(f": {each}")), key=len, default=key)
    return key.removesuffix(name).removesuffix(": "), name


def _joined(part: Part, whole: Part | None, name: str) -> Part:
    """A tally that is both sides stays one object."""
    joined: dict[int, Any] = {}
    sides = {role: side for role, side in vars(part).items() if isinstance(side, Tally | ConfusionMatrix)}
    for role, side in sides.items():
        rows = getattr(whole, role, None)
        same = rows is not None and rows.total == side.total
        joined.setdefault(id(side), side.within(Among(rows if same else None, name)))
    return replace(part, **{role: joined[id(side)] for role, side in sides.items()})
