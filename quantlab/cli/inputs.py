"""The arguments that the commands share, and the reading of the files that they name."""

import argparse
import os
import re
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from quantlab.analyses.thresholds.rules import rule_if_needed
from quantlab.cli.output import add_json, add_report, flag, say, spare_inputs, warn
from quantlab.cli.progress import progress_bar
from quantlab.cli.sheets import add_sheet_flags, after_sheets, sheet_answers
from quantlab.counts import Counts
from quantlab.counts.parts import Part, single
from quantlab.errors import AmbiguousInput, InputError
from quantlab.loading import File, Loaded, kind_of
from quantlab.loading import load as load_files
from quantlab.loading.files import Purpose
from quantlab.loading.loader import NoLabels
from quantlab.readers import ANSWERS, Reading
from quantlab.readers.files import SHEET_MARK
from quantlab.study import REPLICATES, SAMPLINGS

_TWO_COUNTS = re.compile(r"\s*(-?\d+(?:[,_]\d{3})*)\s*(?:/|of)\s*(-?\d+(?:[,_]\d{3})*)\s*")
_LIKE_A_PATH = re.compile(r"[/\\*]|\.[a-z]{2,}$")


def add_reading_flags(parser: argparse.ArgumentParser, *, target: bool = False) -> None:
    """--labels, and a flag for each answer that a file can need; with `target`, a `--target-` twin of each."""
    parser.add_argument(
        "--labels",
        nargs="+",
        action="extend",
        default=[],
        metavar="FILE",
        help="tables of labels to join to the rows by id, or filled labelling sheets",
    )
    group = parser.add_argument_group(
        "how to read the files",
        "Needed only where a file does not settle it."
        + (" Put target- in front (--target-score) to speak of the target's file alone." if target else ""),
    )
    kinds: dict[object, dict[str, Any]] = {
        list: {"nargs": "+", "action": _Numbers},
        tuple: {"nargs": "+", "action": _Names},
        bool: {"action": "store_const", "const": True},
    }
    for name, answer in ANSWERS.items():
        if name == "blank":  # It is among the flags for sheets.
            continue
        kind = {"action": _Crossed} if name == "group" else kinds.get(answer.type, {"type": answer.type})
        said = answer.help.replace("%", "%%") + (", with commas between" if name == "label" else "")
        group.add_argument(flag(name), dest=f"read_{name}", metavar="X", help=said, **kind)
        if target:
            group.add_argument(flag(f"target_{name}"), dest=f"target_{name}", help=argparse.SUPPRESS, **kind)
    for name in ("weight", "cluster", "stratum"):
        said = f"No column is a {name}, though one may look like it"
        group.add_argument(flag(f"no_{name}"), dest=f"read_{name}", action="store_const", const="", help=said)


class _Numbers(argparse.Action):
    """Numbers, also in one word as a question offers them: "1 5". An empty word is none."""

    def __call__(self, parser: Any, namespace: object, values: Any, option_string: Any = None) -> None:
        try:
            setattr(namespace, self.dest, [float(number) for value in values for number in value.split()])
        except ValueError:
            parser.error(f"argument {option_string}: takes numbers, not {' '.join(values)!r}")


class _Crossed(argparse.Action):
    """A flag that names one more column each time that it is given."""

    def __call__(self, parser: object, namespace: object, values: Any, option_string: object = None) -> None:
        earlier = getattr(namespace, self.dest)
        names = [earlier] if isinstance(earlier, str) else earlier or []
        setattr(namespace, self.dest, [*names, values] if any(names) and values else values)


def _exists(text: str) -> bool:
    """Unlike Path.exists, this is False for text that is too long to be a path."""
    return os.path.exists(text)  # noqa: PTH110


def one_group_a_flag(argv: Sequence[str]) -> list[str]:
    """Repeats --group before each further column. argparse would take the files that follow for columns too.

    >>> one_group_a_flag(["--group", "outlet", "year", "rows.csv"])
    ['--group', 'outlet', '--group', 'year', 'rows.csv']
    """
    words: list[str] = []
    for word in argv:
        is_column = not (re.match(r"-|.*=|\d+ of ", word) or _LIKE_A_PATH.search(word) or _exists(word))
        follows = words[-2:-1] in (["--group"], ["--target-group"])
        words += [words[-2], word] if follows and is_column else [word]
    return words


class _Names(argparse.Action):
    """Several words are the names themselves. One word is "all", or names with commas between."""

    def __call__(self, parser: object, namespace: object, values: Any, option_string: object = None) -> None:
        setattr(namespace, self.dest, values if len(values) > 1 else values[0])


def add_files(parser: argparse.ArgumentParser) -> None:
    """VALIDATION, TARGET, --only, --json and the reading flags."""
    parser.add_argument(
        "validation",
        metavar="VALIDATION",
        help="a confusion matrix, labelled rows, a filled labelling sheet, tp=135,fp=15,fn=30,tn=70, or with --labels "
        "any rows or logs",
    )
    parser.add_argument(
        "target",
        metavar="TARGET",
        nargs="?",
        help="a file with the rows to count, or two counts such as 400/1000 (default: VALIDATION's own rows)",
    )
    parser.add_argument("more", metavar="MORE", nargs="*", help="more logs or tables with rows to count")
    parser.add_argument("--only", metavar="TOPIC", help="one topic or class, where the files have several")
    add_json(parser)
    add_report(parser)
    add_reading_flags(parser, target=True)
    add_sheet_flags(parser)


def add_analysis_arguments(parser: argparse.ArgumentParser, methods: Iterable[str]) -> None:
    """The files, and the flags for what `analysis_options` returns."""
    add_files(parser)
    parser.add_argument(
        "--sampling",
        choices=SAMPLINGS,
        help="how the labelled rows were chosen: from other data or balanced by class (separate), at random "
        "from the rows being counted (random), or from those by verdict or score band (by-prediction)",
    )
    parser.add_argument(
        "--method", choices=methods, default="auto", metavar="METHOD", help="one of: %(choices)s"
    )
    parser.add_argument("--threshold", type=float, help="rows with a score above this are flagged")
    add_bands(parser)
    parser.add_argument("--confidence-level", type=float, default=0.95, help="default: %(default)s")
    parser.add_argument("--rng", type=int, metavar="SEED", help="the seed (default: a fixed one)")


def add_replicates(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--replicates", type=int, default=REPLICATES, help="for methods that simulate (default: %(default)s)"
    )


def add_bands(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--bands",
        type=float,
        nargs="+",
        metavar="CUT",
        help="the score cuts by which labelled rows were drawn",
    )


def analysis_options(args: argparse.Namespace) -> dict[str, Any]:
    """The keyword arguments that `estimate`, `estimate_groups` and `rollup` share. Call it after `loaded`."""
    if args.sampling is None:
        raise AmbiguousInput("How were the labelled rows chosen? No default is safe.", "sampling", SAMPLINGS)
    return {
        name: getattr(args, name)
        for name in ("sampling", "method", "threshold", "bands", "confidence_level", "rng")
    }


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
        if _exists(text):
            files.append(File(source, purpose, text))
        elif counts := _TWO_COUNTS.fullmatch(text):
            flagged, total = (re.sub("[,_]", "", count) for count in counts.groups())
            files.append(File(Counts(flagged=flagged, total=total), purpose, text))
        elif path and (_exists(path) or (_LIKE_A_PATH.search(path) and not _LIKE_A_PATH.search(title))):
            files.append(File(Path(path), purpose, path, title))
        else:
            files.append(
                File(text.encode() if path and not _LIKE_A_PATH.search(text) else source, purpose, text)
            )
    return files


def read_files(args: argparse.Namespace, files: Sequence[File], **more: Any) -> Loaded:
    """Load these files with those of --earlier and --labels, under the reading flags, and say what was read."""
    files = [*files_named(args.earlier, "validation"), *files, *files_named(args.labels, "labels")]
    for name, file in zip(args.earlier, files, strict=False):
        if kind_of(file) not in ("sheet", ""):
            raise InputError(
                f"{name} is no labelling sheet, or has lost its column {SHEET_MARK!r}. Every file after --earlier "
                "is taken for a sheet, so give TARGET before that flag."
            )
    answers = (
        reading_answers(args) | sheet_answers(args) | {"only": getattr(args, "only", None), "texts": False}
    )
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
    if first and found.labelled is None:
        raise InputError(
            f"{args.validation} has no true labels. Name their column with --label, or give --labels."
        )
    if found.filled is not None:
        after_sheets(args, found)
    if (threshold := getattr(args, "threshold", None)) is not None:
        _say_the_rule(threshold, *filter(None, (found.labelled, found.counted)))
    return found


def load_readings(args: argparse.Namespace) -> tuple[Mapping[str, Part], Any, Any]:
    found = loaded(args)
    return found.parts, found.labelled, found.counted or found.labelled


def load_both(args: argparse.Namespace) -> tuple[Mapping[str, Part], Reading]:
    return load_readings(args)[::2]


def read_target(args: argparse.Namespace, validation: None) -> Any:
    return loaded(args).counted


def _say_the_rule(threshold: float, *readings: Reading) -> None:
    """What --threshold means on each file's own column and scale, where the bare number would mislead."""
    rules = dict.fromkeys(
        rule_if_needed(threshold, reading.scorings[topic], part.validation or part.target)
        for reading in readings
        for topic, part in reading.parts.items()
        if topic in reading.scorings
    )
    say([f"Threshold {threshold:.12g} flags the rows where {rule}." for rule in rules if rule])


def load(args: argparse.Namespace) -> Mapping[str, Part]:
    """The validation and target of each topic; one part named "" where there are no topics."""
    parts = loaded(args).parts
    return parts if args.only is None else dict([single(parts, args.only)])
