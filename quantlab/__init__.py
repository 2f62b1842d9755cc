"""My classifier flagged this many. How many are really there, and how sure can I be?"""

from importlib import import_module
from importlib.util import find_spec
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from quantlab.api import *  # noqa: F403
else:
    # The names load at their first use, so that the command is ready for Ctrl-C before pandas and SciPy are.

    def __getattr__(name: str) -> object:
        if name.isidentifier() and not name.startswith("_") and find_spec(f"quantlab.{name}"):
            return import_module(f"quantlab.{name}")
        if name != "__all__" and (name.startswith("_") or name not in __dir__()):
            raise AttributeError(f"module 'quantlab' has no attribute {name!r}")
        return getattr(import_module("quantlab.api"), name)

    def __dir__() -> list[str]:
        return sorted({*globals(), *import_module("quantlab.api").__all__})
