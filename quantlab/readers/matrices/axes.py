"""Read the words around a block: each line's class, and which axis holds the truth."""

import re
from collections.abc import Iterable, Sequence

from quantlab.errors import InputError
from quantlab.readers import vocabulary
from quantlab.readers.limits import MAX_CLASSES
from quantlab.readers.values import is_number
from quantlab.readers.vocabulary import Side, class_key, side, tokens

_SIDE_WORDS = (
    vocabulary.TRUTH | vocabulary.PREDICTION | vocabulary.LIKELY_TRUTH | vocabulary.LIKELY_PREDICTION
)
_OPPOSITE: dict[Side, Side] = {"truth": "prediction", "prediction": "truth"}
_AXIS_WORDS = {"row": "rows", "rows": "rows", "column": "columns", "columns": "columns", "cols": "columns"}


def classes_of(labels: Sequence[str]) -> tuple[tuple[str, ...], Side | None]:
    """The classes along an axis, without the words that its labels share; and what those words say.

    >>> classes_of(["Judge: Pass", "Judge: Fail"]), classes_of(["Disease", "No disease"])
    ((('Pass', 'Fail'), 'prediction'), (('Disease', 'No disease'), 'truth'))
    >>> classes_of(["True", "False"]), classes_of(["true_cat", "true_dog"])
    ((('True', 'False'), None), (('cat', 'dog'), 'truth'))
    """
    known, every = _SIDE_WORDS | vocabulary.FILLER, [set(tokens(label)) for label in labels]
    shared = (
        set.intersection(*every) or set.intersection(*every[:2]) & known
    )  # A margin may follow the classes.
    # In "PCR test positive", "test" is only part of a name.
    saying = shared & (known if shared <= known else vocabulary.TRUTH | vocabulary.PREDICTION)
    said = side(" ".join(word for word in tokens(labels[0]) if word in saying))
    if said is None and sum(vocabulary.has(label, {"disease", "diseased"}) for label in labels) == 1:
        said = "truth"
    for dropped in (shared, shared & known):  # "spam" is shared by "not spam", and stays.
        if all(stripped := tuple(_without(label, dropped) for label in labels)):
            return stripped, said
    return tuple(labels), said


def _without(label: str, dropped: set[str]) -> str:
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z][a-z])", " ", label)
    left = set(dropped)

    def drop(word: re.Match[str]) -> str:
        found = set(tokens(word[0])) & left
        left.difference_update(found)  # Once only: "True True" keeps one.
        return "" if found else word[0]

    bare = re.sub(r"[^\W_]+", drop, spaced).replace("()", "").strip(" :=_.")
    bare = re.sub(r"^-(?=[^\W\d])", "", bare)
    return bare[1:-1] if re.fullmatch(r"\([^()]*\)", bare) else bare


def class_names(down: Sequence[str], across: Sequence[str]) -> list[tuple[str, ...]]:
    """The classes of both axes, under the shorter name where one axis adds a code or a word to each.

    >>> class_names(["1", "2"], ["1 (Wood)", "2 (Cleared)"])
    [('1', '2'), ('1', '2')]
    """
    names = [classes_of(labels)[0] for labels in (down, across)]
    keys = [[class_key(name) for name in axis] for axis in names]
    for at in (0, 1) if not {*keys[0]} & {*keys[1]} else ():
        parts = [
            [
                name
                for name, key in zip(names[1 - at], keys[1 - at], strict=True)
                if re.fullmatch(rf"{re.escape(key)} .*|\d+ {re.escape(key)}", long)
            ]
            for long in keys[at]
        ]
        if sum(len(part) == 1 for part in parts) > 1:
            names[at] = tuple(
                part[0] if len(part) == 1 else name for part, name in zip(parts, names[at], strict=True)
            )
    # R's <NA> holds rows too, so it is asked about like any verdict that went wrong.
    return [
        tuple(f"missing ({name})" if vocabulary.is_blank(name) else name for name in axis) for axis in names
    ]


def shared_classes(down: Sequence[str], across: Sequence[str], loosely: bool) -> list[list[int]] | None:
    """For each axis, the places of the classes that the other has too. None if these are no matrix's axes."""
    if not 2 <= min(len(down), len(across)) <= max(len(down), len(across)) <= MAX_CLASSES:
        return None
    keys = [[class_key(name) for name in axis] for axis in class_names(down, across)]
    if any(len(set(axis)) < len(axis) for axis in keys):
        return None
    if len(same := {*keys[0]} & {*keys[1]}) >= max(2, min(map(len, keys)) - 1, max(map(len, keys)) / 4):
        return [[at for at, key in enumerate(axis) if key in same] for axis in keys]
    signs = [list(vocabulary.signs(axis).values()) for axis in keys]
    if all({0, 1} <= set(axis) and len(axis) <= 4 for axis in signs):
        for axis, labels in zip(keys, (down, across), strict=True):
            if classes_of(labels)[1] is None and set(axis) == {"correct", "incorrect"}:
                raise InputError(
                    "One axis says whether the classifier was right, not what it said. Name the cells instead: "
                    "tp=135, fp=15, fn=30, tn=70."
                )
        return [[at for at, sign in enumerate(axis) if sign is not None] for axis in signs]
    return [list(range(len(down)))] * 2 if loosely and len(down) == len(across) else None


def names_a_class(name: str, classes: Sequence[str]) -> bool:
    """Whether a name that only one axis has is that of a failed verdict, or is formed like the `classes`."""
    if vocabulary.is_failure(class_key(name)) or (name and vocabulary.is_blank(name)):
        return True
    shared = set.intersection(*(set(tokens(each)) for each in classes))
    return bool(shared and shared <= set(tokens(name))) or all(map(is_number, (name, *classes)))


def is_axis_name(text: str) -> bool:
    """Whether `text` names a side and says no more, as a title would."""
    return side(text) is not None and vocabulary.only(text, _SIDE_WORDS | vocabulary.FILLER)


def pointed(corner: str) -> tuple[list[Side | None], list[Side | None]] | None:
    """What a corner says of the rows and of the columns, if it points at them: "Actual ↓ Predicted →"."""
    first, slash, second = corner.partition("\\")
    if slash:
        return [side(first)], [side(second)]
    said: dict[bool, list[Side | None]] = {True: [], False: []}
    for name, mark in re.findall(r"(?i)(.*?)([↓⬇▼→➡►>]|\b(?:rows?|col(?:umn)?s?)\b|$)", corner)[:-1]:
        if mark:
            said[mark[0] in "↓⬇▼rR"].append(side(name))
    if said[True] or said[False]:
        return said[True], said[False]
    # Spark writes rows_columns, but "label_pred" could as well be the predicted label.
    words = tokens(corner)
    return (
        ([], [])
        if len(words) == 2 and words[0] in vocabulary.LIKELY_TRUTH - {"y"} and side(words[1]) == "prediction"
        else None
    )


def truth_axis(of_rows: Iterable[Side | None], of_columns: Iterable[Side | None]) -> str | None:
    """The axis with the truth, if something says so and nothing says otherwise."""
    said = {*filter(None, of_rows), *(_OPPOSITE[each] for each in of_columns if each)}
    return None if len(said) != 1 else "rows" if "truth" in said else "columns"


def stated(lines: Iterable[str]) -> tuple[list[Side | None], list[Side | None]]:
    """What a remark such as "rows: actual, columns: predicted" says of the rows and of the columns."""
    said: dict[str, list[Side | None]] = {"rows": [], "columns": []}
    for line in lines:
        found: list[str] = []
        for word in tokens(line):
            kind = _AXIS_WORDS.get(word) or (
                side(word) if word in vocabulary.TRUTH | vocabulary.PREDICTION else None
            )
            found += [kind] if kind and [kind] != found[-1:] else []
        if len(found) == 4 and set(found) == {"rows", "columns", *_OPPOSITE}:
            for pair in ({*found[:2]}, {*found[2:]}):
                for axis in pair & said.keys():
                    said[axis] += [each for each in _OPPOSITE if each in pair]
    return said["rows"], said["columns"]
