"""The command line. It mirrors the library and holds no statistics."""

import argparse
import importlib
import pkgutil
import sys
import traceback
from collections.abc import Sequence
from contextlib import nullcontext
from importlib.metadata import version
from typing import NoReturn

from quantlab.cli import commands, dashboard
from quantlab.cli.inputs import one_group_a_flag
from quantlab.cli.output import NOTES, WARNINGS, flag, print_notes, spare_inputs, spell_out
from quantlab.cli.progress import clock
from quantlab.errors import AmbiguousInput, InputError

CRASHED = 70
"""The exit status of a fault in the program. Python's own would be 1, which says that a gate has failed."""


class _Parser(argparse.ArgumentParser):
    """Refuses in one line. Abbreviated flags are off, since a new flag could break one."""

    def __init__(self, **options: object) -> None:
        super().__init__(allow_abbrev=False, **options)  # type: ignore[arg-type]

    def error(self, message: str) -> NoReturn:
        raise InputError(f"{message} (see {self.prog} --help)")


def _parser() -> argparse.ArgumentParser:
    parser = _Parser(
        prog="quantlab",
        description="Count with an imperfect classifier. With no command, opens the dashboard.",
    )
    parser.add_argument("--version", action="version", version=f"quantlab {version('quantlab')}")
    dashboard.add_arguments(parser)
    parser.set_defaults(run=dashboard.run)
    subparsers = parser.add_subparsers(title="commands", metavar="COMMAND")
    for found in pkgutil.iter_modules(commands.__path__):
        module = importlib.import_module(f"{commands.__name__}.{found.name}")
        command = subparsers.add_parser(found.name, help=module.__doc__, description=module.__doc__)
        module.add_arguments(command)
        command.set_defaults(run=module.run)
    return parser


def main(argv: Sequence[str] | None = None) -> int:
    """Run a command. Bad input gets one line on standard error and exit status 2."""
    NOTES.clear()
    WARNINGS.clear()
    spell_out()
    args = argparse.Namespace(status=0, argv=sys.argv[1:] if argv is None else argv)
    try:
        _parser().parse_args(one_group_a_flag(args.argv), args)
        spare_inputs(args)
        with nullcontext() if args.run is dashboard.run else clock():
            args.run(args)
        print_notes()
    except AmbiguousInput as asked:
        answer = (
            " | ".join('""' if choice is False else str(choice) or '""' for choice in asked.choices)
            or "NUMBER"
        )
        return _refuse(f"{asked.question} Answer with {flag(asked.argument)} {answer}")
    except InputError as error:
        return _refuse(str(error))
    except BrokenPipeError:
        sys.stdout = None  # The reader has gone, as with `| head`; nothing is left to flush.
    except OSError as error:
        return _refuse(f"{error.filename or 'Standard output'}: {error.strerror}")
    except KeyboardInterrupt:
        return 130
    except MemoryError:
        return _refuse("There is not enough memory for these files. Count them first with `quantlab tally`.")
    except Exception:
        traceback.print_exc()
        print("quantlab: This is a fault in quantlab, not in your files.", file=sys.stderr)
        return CRASHED
    return int(args.status)


def _refuse(message: str) -> int:
    print("quantlab:", " ".join(message.split()), file=sys.stderr)
    return 2
