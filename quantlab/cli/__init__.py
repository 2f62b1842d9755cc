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

from quantlab.errors import AmbiguousInput, InputError

REFUSED, CRASHED, INTERRUPTED = 2, 70, 130
"""Exit statuses. Python's own for a crash would be 1, which says that a gate has failed."""


class _Parser(argparse.ArgumentParser):
    """Refuses in one line. Abbreviated flags are off, since a new flag could break one."""

    def __init__(self, **options: object) -> None:
        super().__init__(allow_abbrev=False, **options)  # type: ignore[arg-type]

    def error(self, message: str) -> NoReturn:
        raise InputError(f"{message} (see {self.prog} --help)")


def _parser() -> argparse.ArgumentParser:
    from quantlab.cli import commands, dashboard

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
        name = found.name.removesuffix("_command")
        command = subparsers.add_parser(name, help=module.__doc__, description=module.__doc__)
        module.add_arguments(command)
        command.set_defaults(run=module.run)
    return parser


def main(argv: Sequence[str] | None = None) -> int:
    """Run a command. Bad input gets one line on standard error and exit status 2."""
    args = argparse.Namespace(status=0, argv=sys.argv[1:] if argv is None else argv)
    try:
        try:
            _run(args)
        finally:
            _flush()
    except InputError as error:
        return _refuse(str(error))
    except BrokenPipeError:  # The reader has gone, as with `| head`.
        pass
    except OSError as error:
        return _refuse(f"{error.filename or 'Standard output'}: {error.strerror}")
    except KeyboardInterrupt:
        return INTERRUPTED
    except MemoryError:
        return _refuse("There is not enough memory for these files. Count them first with `quantlab tally`.")
    except Exception as error:
        if isinstance(error.__cause__ or error.__context__, KeyboardInterrupt):  # As when it stops an import.
            return INTERRUPTED
        _tell(f"{traceback.format_exc()}quantlab: This is a fault in quantlab, not in your files.")
        return CRASHED
    return int(args.status)


def _run(args: argparse.Namespace) -> None:
    """The slow imports are in here, so that Ctrl-C ends them as quietly as the work."""
    from quantlab.cli import dashboard, flags, output, progress

    output.start()
    try:
        _parser().parse_args(flags.one_group_a_flag(args.argv), args)
        output.spare_inputs(args)
        with nullcontext() if args.run is dashboard.run else progress.clock():
            args.run(args)
    except AmbiguousInput as asked:
        raise InputError(f"{asked.question} {flags.how_to_answer(asked)}") from None
    output.print_notes()


def _flush() -> None:
    """What cannot be written is given up. Python would try it again at exit, and end in an error of its own."""
    try:
        if sys.stdout:
            sys.stdout.flush()
    except OSError:
        sys.stdout = None
        raise


def _refuse(message: str) -> int:
    _tell(f"quantlab: {' '.join(message.split())}")
    return REFUSED


def _tell(text: str) -> None:
    try:
        print(text, file=sys.stderr, flush=True)
    except OSError:
        sys.stderr = None
