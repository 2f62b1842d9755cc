"""The arguments that the commands share, and the reading of the files that they name."""

import argparse
import re
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from quantlab.analyses.thresholds.rules import rule_if_needed
from quantlab.cli.output import add_json, add_report, flag, say, warn
from quantlab.cli.progress import progress_bar
from quantlab.cli.sheets import add_sheet_flags, from_sheets
from quantlab.counts import Counts
from quantlab.counts.parts import Part, single
from quantlab.errors import AmbiguousInput, InputError
from quantlab.readers import ANSWERS, LabellingSheet, Reading, read_beside, read_file
from quantlab.readers.pairing import has_validation, paired, shared_count
from quantlab.readers.ratings import ratings_question
from quantlab.readers.roles.finder import MissingColumn
from quantlab.study import REPLICATES, SAMPLINGS

_TWO_COUNTS = re.compile(r"\s*(-?\d+(?:[,_]\d{3})*)\s*(?:/|of)\s*(-?\d+(?:[,_]\d{3})*)\s*")
_OF_THE_LABELS = (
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


def add_reading_flags(parser: argparse.ArgumentParser, *, target: bool = False) -> None:
    """One flag for each answer that a file can need; with `target`, a `--target-` twin of each."""
    group = parser.add_argument_group(
        "how to read the files",
        "Needed only where a file does not settle it."
        + (" Put target- in front (--target-score) to speak of the target's file alone." if target else ""),
    )
    kinds: dict[object, dict[str, Any]] = {
        list: {"type": float, "nargs": "+"},
        tuple: {"nargs": "+", "action": _Names},
        bool: {"action": "store_const", "const": True},
    }
    for name, answer in ANSWERS.items():
        kind = kinds.get(answer.type, {"type": answer.type})
        said = answer.help.replace("%", "%%") + (
            ", with commas between and --combine" if name == "label" else ""
        )
        group.add_argument(flag(name), dest=f"read_{name}", metavar="X", help=said, **kind)
        if target:
            group.add_argument(flag(f"target_{name}"), dest=f"target_{name}", help=argparse.SUPPRESS, **kind)
    for name in ("weight", "cluster"):
        said = f"No column is a {name}, though one may look like it"
        group.add_argument(flag(f"no_{name}"), dest=f"read_{name}", action="store_const", const="", help=said)


class _Names(argparse.Action):
    """Several words are the names themselves. One word is "all", or names with commas between."""

    def __call__(self, parser: object, namespace: object, values: Any, option_string: object = None) -> None:
        setattr(namespace, self.dest, values if len(values) > 1 else values[0])


def add_files(parser: argparse.ArgumentParser) -> None:
    """VALIDATION, TARGET, --only, --json and the reading flags."""
    parser.add_argument(
        "validation",
        metavar="VALIDATION",
        help="a file with a confusion matrix or labelled rows, a filled labelling sheet, or tp=135,fp=15,fn=30,tn=70",
    )
    parser.add_argument(
        "target",
        metavar="TARGET",
        nargs="?",
        help="a file with the rows to count, or two counts such as 400/1000 (default: VALIDATION's own rows)",
    )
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
    """The keyword arguments that `estimate`, `estimate_groups` and `rollup` share. Call it after `load`."""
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


def read(source: str, **answers: Any) -> Reading:
    """Read a file, or a matrix typed in its place, and say what was read."""
    typed = "=" in source and not re.search(r"[/\\*]|\.[a-z]{2,}$", source) and not Path(source).exists()
    with progress_bar(source) as progress:
        reading = read_file(source.encode() if typed else Path(source), progress=progress, **answers)
    say([f"{source}: {' '.join(reading.notes)}"])
    return reading


def read_target(args: argparse.Namespace, validation: Reading | None) -> Reading:
    """TARGET: two counts, or a file that is read to match the validation's."""
    if (counts := _TWO_COUNTS.fullmatch(args.target)) and not Path(args.target).exists():
        flagged, total = (re.sub("[,_]", "", count) for count in counts.groups())
        return Reading(parts={"": Part(target=Counts(flagged=flagged, total=total))})
    shared = {k: v for k, v in reading_answers(args).items() if validation is None or k not in _OF_THE_LABELS}
    own = reading_answers(args, "target")
    try:
        with progress_bar(args.target) as progress:
            reading = read_beside(validation, Path(args.target), shared, progress=progress, **own)
    except AmbiguousInput as asked:
        raise AmbiguousInput(
            f"{args.target}: {asked.question}", f"target_{asked.argument}", asked.choices
        ) from None
    say([f"{args.target}: {' '.join(reading.notes)}"])
    return reading


def load_both(args: argparse.Namespace) -> tuple[Mapping[str, Part], Reading]:
    """The validation and target of each topic, and the reading that the target comes from."""
    parts, _, target = load_readings(args)
    return parts, target


def load_readings(args: argparse.Namespace) -> tuple[Mapping[str, Part], Reading, Reading]:
    """The validation and target of each topic, and how the file of each side was read."""
    answers, second = reading_answers(args), args.target not in (None, args.validation)
    unmet: dict[str, MissingColumn] = {}
    while True:
        try:
            validation = read(args.validation, **answers)
            break
        except LabellingSheet:
            # Flags for the target alone are meant for the second one, if there is one.
            own = {} if getattr(args, "against", None) else reading_answers(args, "target")
            parts, reading = from_sheets(args, reading_answers(args) | own)
            return parts, reading, reading
        except MissingColumn as error:  # It may be the target's.
            if not second or error.argument in _OF_THE_LABELS:
                raise
            unmet[error.argument] = error
            del answers[error.argument]
        except AmbiguousInput as asked:
            raise _or_ratings(asked, args.validation, answers) from None
    if args.earlier:
        raise InputError(f"--earlier goes with a labelling sheet, and {args.validation} is none.")
    if not has_validation(validation.parts):
        raise InputError(f"{args.validation} has no true labels. Name their column with --label.")
    target = read_target(args, validation) if second else validation
    for argument, missing in unmet.items():
        if argument not in target.answers:
            raise missing
    if any(isinstance(part.target, Counts) for part in target.parts.values()):  # A tally carries this itself.
        warn(
            f"Column {name!r} looks like a {role}, and is not used. Name it with --{role}, or say --no-{role}."
            for role, name in target.unused.items()
        )
    if args.only is None:
        warn(shared_count(validation.parts, target.parts))
    if (threshold := getattr(args, "threshold", None)) is not None:
        _say_the_rule(threshold, validation, target)
    return paired(validation.parts, target.parts) if second else validation.parts, validation, target


def _or_ratings(asked: AmbiguousInput, source: str, answers: Mapping[str, Any]) -> AmbiguousInput:
    """A question about classes is the wrong one where the labels are ratings."""
    rated = ratings_question(Path(source), answers) if Path(source).is_file() else None
    if rated is None:
        return asked
    bounds = "--bounds {:g} {:g}".format(*rated.likely)
    question = (
        f"{rated.question} If so, give the ends of their scale, as in {bounds}. If not: {asked.question}"
    )
    return AmbiguousInput(question, asked.argument, asked.choices)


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
    parts, _ = load_both(args)
    return parts if args.only is None else dict([single(parts, args.only)])
