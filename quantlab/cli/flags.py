"""The arguments that the commands share."""

import argparse
import os
import re
from collections.abc import Iterable, Sequence
from typing import Any

from quantlab.cli.output import add_json, add_report, flag
from quantlab.cli.sheet_arguments import add_sheet_flags
from quantlab.errors import AmbiguousInput
from quantlab.readers import ANSWERS
from quantlab.study import REPLICATES, SAMPLINGS, SCOPES

LIKE_A_PATH = re.compile(r"[/\\*]|\.[a-z]{2,}$")
_DESIGN = ("weight", "cluster", "stratum")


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
        kind = (
            {"action": _Repeated}
            if name in ("group", "positive")
            else kinds.get(answer.type, {"type": answer.type})
        )
        said = answer.help.replace("%", "%%") + (", with commas between" if name == "label" else "")
        group.add_argument(flag(name), dest=f"read_{name}", metavar="X", help=said, **kind)
        if target:
            group.add_argument(flag(f"target_{name}"), dest=f"target_{name}", help=argparse.SUPPRESS, **kind)
    for name in _DESIGN:
        none: dict[str, Any] = {"action": "store_const", "const": ""}
        said = f"No column is a {name}, though one may look like it"
        group.add_argument(flag(f"no_{name}"), dest=f"read_{name}", help=said, **none)
        if target:
            group.add_argument(f"--no-target-{name}", dest=f"target_{name}", help=argparse.SUPPRESS, **none)


class _Numbers(argparse.Action):
    """Numbers, also in one word as a question offers them: "1 5". An empty word is none."""

    def __call__(self, parser: Any, namespace: object, values: Any, option_string: Any = None) -> None:
        try:
            setattr(namespace, self.dest, [float(number) for value in values for number in value.split()])
        except ValueError:
            parser.error(f"argument {option_string}: takes numbers, not {' '.join(values)!r}")


class _Repeated(argparse.Action):
    """A flag that names one more column or class each time that it is given."""

    def __call__(self, parser: object, namespace: object, values: Any, option_string: object = None) -> None:
        names = _so_far(namespace, self.dest)
        setattr(namespace, self.dest, [*names, values] if any(names) and values else values)


def _so_far(namespace: object, dest: str) -> list[str]:
    """The names from earlier uses of a flag."""
    earlier = getattr(namespace, dest)
    return [earlier] if isinstance(earlier, str) else earlier or []


def exists(text: str) -> bool:
    """Unlike Path.exists, this is False for text that is too long to be a path."""
    return os.path.exists(text)  # noqa: PTH110


def one_group_a_flag(argv: Sequence[str]) -> list[str]:
    """Repeats --group before each further column. argparse would take the files that follow for columns too.

    >>> one_group_a_flag(["--group", "outlet", "year", "rows.csv"])
    ['--group', 'outlet', '--group', 'year', 'rows.csv']
    """
    words: list[str] = []
    for word in argv:
        is_column = not (re.match(r"-|.*=|\d+ of ", word) or LIKE_A_PATH.search(word) or exists(word))
        follows = words[-2:-1] in (["--group"], ["--target-group"])
        words += [words[-2], word] if follows and is_column else [word]
    return words


class _Names(argparse.Action):
    """Several words are the names themselves. One word is "all", or names with commas between."""

    def __call__(self, parser: object, namespace: object, values: Any, option_string: object = None) -> None:
        names = [*_so_far(namespace, self.dest), *values]
        setattr(namespace, self.dest, names if len(names) > 1 else names[0])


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
    add_design(parser)
    parser.add_argument(
        "--method", choices=methods, default="auto", metavar="METHOD", help="one of: %(choices)s"
    )
    parser.add_argument(
        "--whose-labels",
        choices=["validation", "target"],
        help="which labels correct a TARGET that has some of its own",
    )
    parser.add_argument("--threshold", type=float, help="rows with a score above this are flagged")
    parser.add_argument("--rng", type=int, metavar="SEED", help="the seed (default: a fixed one)")


def add_design(parser: argparse.ArgumentParser) -> None:
    """--sampling, --bands and --confidence-level."""
    parser.add_argument(
        "--sampling",
        choices=SAMPLINGS,
        help="how the labelled rows were chosen: from other data or balanced by class (separate), at random "
        "from the rows being counted (random), or from those by verdict or score band (by-prediction)",
    )
    add_bands(parser)
    parser.add_argument("--confidence-level", type=share, default=0.95, help="default: %(default)s")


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


def add_scope(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--scope",
        choices=SCOPES,
        default="population",
        help="ask about the population that the target is a sample of (the default), or about exactly its rows",
    )


def add_drift(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--drift",
        type=float,
        help="how far the error rates may stray from those measured, in log odds (default: 0 for a whole target, "
        "and what real data shows for groups or a second target with no labels of their own)",
    )


def how_to_answer(asked: AmbiguousInput) -> str:
    """The flag that answers a question, with the choices as they are typed."""
    name = asked.argument
    if name == "target":
        return "Give them as TARGET."
    if name == "validation" and not asked.choices:
        return "Answer with --whose-labels validation | target"
    choices = ["" if choice is False else str(choice) for choice in asked.choices]
    if "" in choices and name.removeprefix("target_") in _DESIGN:
        choices[choices.index("")] = flag(f"no_{name}")
    typed = " | ".join(choice if re.fullmatch(r"\S+", choice) else f'"{choice}"' for choice in choices)
    exact = " | --exact" if name in ("positives", "negatives") and "exact" in asked.question else ""
    return f"Answer with {flag(name)} {typed or 'NUMBER'}{exact}"


def share(text: str) -> float:
    """The type of a flag that takes a share, which may be typed in percent."""
    try:
        return float(text[:-1]) / 100 if text.endswith("%") else float(text)
    except ValueError:
        raise argparse.ArgumentTypeError(f"{text!r} is no number, such as 0.8 or 80%") from None
