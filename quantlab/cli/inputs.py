"""The files that a command's arguments name, read through the loader."""

import argparse
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from quantlab.analyses.thresholds.rules import rule_if_needed
from quantlab.cli.flags import LIKE_A_PATH, exists
from quantlab.cli.output import say, spare_inputs, warn
from quantlab.cli.progress import progress_bar
from quantlab.cli.sheet_arguments import after_sheets, sheet_answers, take_design
from quantlab.counts import Counts, Tally
from quantlab.counts.parts import Part, single
from quantlab.errors import AmbiguousInput, InputError
from quantlab.loading import File, Loaded, kind_of
from quantlab.loading import load as load_files
from quantlab.loading.given_files import Purpose
from quantlab.loading.loader import NoLabels
from quantlab.readers import ANSWERS, Reading
from quantlab.readers.files import SHEET_MARK
from quantlab.study import SAMPLINGS

_TWO_COUNTS = re.compile(r"\s*(-?\d+(?:[,_]\d{3})*)\s*(?:/|of)\s*(-?\d+(?:[,_]\d{3})*)\s*")


def analysis_options(args: argparse.Namespace) -> dict[str, Any]:
    """The keyword arguments that the analyses share, of those that the command has. Call it after `loaded`."""
    if args.sampling is None:
        raise AmbiguousInput("How were the labelled rows chosen? No default is safe.", "sampling", SAMPLINGS)
    names = (
        "sampling",
        "method",
        "threshold",
        "bands",
        "confidence_level",
        "rng",
        "scope",
        "drift",
        "replicates",
    )
    return {name: getattr(args, name) for name in names if name in args}


def reading_answers(args: argparse.Namespace, prefix: str = "read") -> dict[str, Any]:
    """The reading flags that were given. A threshold or band that is asked for is counted at."""
    answers = {
        name: value for name in ANSWERS if (value := getattr(args, f"{prefix}_{name}", None)) is not None
    }
    cuts = [
        cut
        for cut in (getattr(args, "threshold", None), *(getattr(args, "bands", None) or ()))
        if cut is not None
    ]
    if cuts and prefix == "read":
        answers["thresholds"] = [*answers.get("thresholds", ()), *cuts]
    return answers


def files_named(names: Iterable[str | None], purpose: Purpose | None) -> list[File]:
    """Each is a path, NAME=PATH, or numbers that are typed in a file's place."""
    files = []
    for text in filter(None, names):
        source: Any = Path(text)
        title, _, path = text.partition("=")
        if exists(text):
            files.append(File(source, purpose, text))
        elif counts := _TWO_COUNTS.fullmatch(text):
            flagged, total = (re.sub("[,_]", "", count) for count in counts.groups())
            files.append(File(Counts(flagged=flagged, total=total), purpose, text))
        elif path and (exists(path) or (LIKE_A_PATH.search(path) and not LIKE_A_PATH.search(title))):
            files.append(File(Path(path), purpose, path, title))
        else:
            files.append(
                File(text.encode() if path and not LIKE_A_PATH.search(text) else source, purpose, text)
            )
    return files


def read_files(args: argparse.Namespace, files: Sequence[File], **more: Any) -> Loaded:
    """Load these files with those of --earlier and --labels, under the reading flags, and say what was read."""
    files = [*files_named(args.earlier, "validation"), *files, *files_named(args.labels, "labels")]
    files += files_named([getattr(args, "universe_file", None)], "universe")
    for name, file in zip(args.earlier, files, strict=False):
        if kind_of(file) not in ("sheet", ""):
            raise InputError(
                f"{name} is no labelling sheet, or has lost its column {SHEET_MARK!r}. Every file after --earlier "
                "is taken for a sheet, so give TARGET before that flag."
            )
    answers = reading_answers(args) | sheet_answers(args)
    answers.update(only=getattr(args, "only", None), texts=False)
    answers |= {f"target_{name}": value for name, value in reading_answers(args, "target").items()}
    try:
        found = load_files(files, progress=progress_bar, **answers | more)
    except AmbiguousInput as asked:
        argument = "sheet" if asked.argument == "tab" else asked.argument
        raise AmbiguousInput(asked.question, argument, asked.choices) from None
    except NoLabels as error:
        raise InputError(f"{error} The flags are --label and --labels.") from None
    spare_inputs(argparse.Namespace(**vars(args), files=[each.name for each in found.opened]))
    say(found.notes)
    warn(found.warnings)
    return found


def loaded(args: argparse.Namespace, **more: Any) -> Loaded:
    """What VALIDATION, TARGET and the flags name. Sheets set the flags of their design."""
    first = files_named([args.validation], "validation")
    rest = [args.target, *getattr(args, "more", ())]
    # Logs have no labels of their own, so several are one set of rows, unless the labels are said to be of other data.
    together = (
        first and args.labels and args.target and args.sampling != "separate" and kind_of(first[0]) == "log"
    )
    others = files_named(rest, "validation" if together else "target")
    found = read_files(
        args, [*first, *others, *files_named([getattr(args, "against", None)], "against")], **more
    )
    if first and found.labelled is None and not found.entity_labels:
        raise InputError(
            f"{args.validation} has no true labels. Name their column with --label, or give --labels."
        )
    take_design(args, found.design)
    if found.filled is not None:
        after_sheets(args, found)
    if (threshold := getattr(args, "threshold", None)) is not None:
        _say_the_rule(threshold, *filter(None, (found.labelled, found.counted)))
    if whose := getattr(args, "whose_labels", None):
        found.parts = {
            topic: _with_labels_of(whose, part, args.sampling) for topic, part in found.parts.items()
        }
        found.against = {
            topic: _with_labels_of(whose, part, args.sampling) for topic, part in found.against.items()
        }
    return found


def _with_labels_of(whose: str, part: Part, sampling: str | None) -> Part:
    rows = part.target
    if not isinstance(rows, Tally) or rows is part.validation:
        return part
    if whose == "validation":
        return replace(part, target=rows.unlabelled)
    if sampling == "separate":
        raise InputError(
            "The target's own labels were drawn from it. Say how with --sampling, such as random."
        )
    return replace(part, validation=rows, by_threshold=None)


def _say_the_rule(threshold: float, *readings: Reading) -> None:
    """What --threshold means on each file's own column and scale, where the bare number would mislead."""
    rules = dict.fromkeys(
        rule_if_needed(threshold, reading.scorings[topic], part.validation or part.target)
        for reading in readings
        for topic, part in reading.parts.items()
        if topic in reading.scorings
    )
    say([f"Threshold {threshold:.12g} flags the rows where {rule}." for rule in rules if rule])


def parts_named(args: argparse.Namespace) -> Mapping[str, Part]:
    """The validation and target of each topic; one part named "" where there are no topics."""
    parts = loaded(args).parts
    return parts if args.only is None else dict([single(parts, args.only)])
