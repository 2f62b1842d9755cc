"""write the tutorials' data files into a folder"""

import argparse
from pathlib import Path

from quantlab.cli.output import print_notes
from quantlab.errors import InputError
from quantlab.examples.tutorials import FILES
from quantlab.readers.saving import write_file


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("folder", type=Path, nargs="?", default=Path(), help="default: the current folder")


def run(args: argparse.Namespace) -> None:
    contents = {args.folder / name: file.content() for name, file in FILES.items()}
    for path, content in contents.items():
        if path.exists() and path.read_bytes() != content:
            raise InputError(f"{path} exists, and is not the example. Name another folder.")
    args.folder.mkdir(parents=True, exist_ok=True)
    for path, content in contents.items():
        write_file(path, content)
    print_notes()
    for path in contents:
        print(f"{path}: {FILES[path.name].about}")
