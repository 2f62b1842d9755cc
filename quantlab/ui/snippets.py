"""The Python that gives what a page shows. Users' text enters it only through `repr`."""

from collections.abc import Sequence
from typing import Any

from quantlab.counts.parts import Part
from quantlab.loading import File
from quantlab.ui.workspace import IN_THE_PAGE

_LONGEST_QUOTED = 20_000


def call(function: str, *positional: str, **options: Any) -> str:
    """A call to `ql.<function>`. `positional` is code; `options` are values, and left out where None."""
    arguments = [*positional, *(f"{name}={value!r}" for name, value in options.items() if value is not None)]
    return f"ql.{function}({', '.join(arguments)})"


def loading(files: Sequence[File], *, systems: bool = False) -> str:
    """Code that defines `data`."""
    listed = "".join(f"    {_file(file)},\n" for file in files)
    return "import quantlab as ql\n\ndata = " + call("load", f"[\n{listed}]", systems=systems or None)


def sides(files: Sequence[File], part: Part, place: str, *, systems: bool = False) -> str:
    """Code that defines `validation` and `target`. `place` is the code that finds `part` in `data`."""
    if not any(isinstance(file.source, bytes) for file in files):
        typed = "".join(f"\n{file.purpose} = ql.{file.source!r}" for file in files)
        return f"import quantlab as ql\n{typed}"
    validation = "by_threshold" if part.by_threshold else "validation"
    return f"{loading(files, systems=systems)}\npart = {place}\nvalidation, target = part.{validation}, part.target"


def _file(file: File) -> str:
    """What was pasted or typed is on no disk, so it is quoted, unless it is too long to show."""
    if not isinstance(file.source, bytes):
        source = f"ql.{file.source!r}"
    elif not file.name.startswith(IN_THE_PAGE):
        source = repr(file.name)
    else:
        source = repr(
            file.source if len(file.source) <= _LONGEST_QUOTED else "save the pasted text as this file.csv"
        )
    purpose = [repr(file.purpose)] if file.purpose else []
    return call("File", source, *purpose, title=file.title or None, answers=dict(file.answers) or None)
