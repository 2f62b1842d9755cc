"""What a view of the Estimate page is. Any module of this package adds its views by listing them in `VIEWS`."""

import pkgutil
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from importlib import import_module
from typing import Any

from quantlab.analyses.share import estimate
from quantlab.methods.registry import METHODS
from quantlab.results.value_types import Estimate
from quantlab.ui import show
from quantlab.ui.cache import remembered
from quantlab.ui.design_questions import Inputs

WAYS_OUT = (
    "To give other labels, or to say again how they were chosen, press Change. The drift to allow for is among "
    "the settings in the sidebar."
)


@dataclass(frozen=True)
class EstimateSettings:
    """The data and the page's settings."""

    inputs: Inputs
    method: str
    replicates: int | None
    """None for a method that does not resample."""
    size: float | None = None
    """All the rows to count, in `unit`."""
    unit: str = ""
    drift: float | None = None
    top: Any = None
    """The place for the page's answer."""

    @property
    def options(self) -> dict[str, Any]:
        """The arguments of `estimate` that are not in `inputs.options`."""
        given = {"method": self.method, "replicates": self.replicates, "size": self.size}
        return {name: value for name, value in (given | self.drifting).items() if value is not None}

    @property
    def drifting(self) -> dict[str, Any]:
        """The argument `drift`, where the user has set it."""
        return {} if self.drift is None else {"drift": self.drift}

    @property
    def topic(self) -> str:
        """What an answer begins with."""
        return f"{show.text(self.inputs.data.topic)}: " if self.inputs.data.topic else ""

    def caution(self, warnings: Sequence[str]) -> str:
        """What an answer ends with. Only a published method's warnings can speak against its interval."""
        return ", but **read the warning below**" if warnings and not METHODS[self.method].any_study else ""

    @cached_property
    def result(self) -> Estimate:
        """The overall share."""
        inputs = self.inputs
        return remembered(
            ("estimate", inputs.key, *self.options.items()),
            lambda: estimate(inputs.validation, inputs.target, **inputs.options, **self.options),
        )


@dataclass(frozen=True, kw_only=True)
class EstimateView:
    key: str
    """Its value of `view` in the URL."""
    title: str
    order: int
    """Its place among the views. The first that applies is the one that the page opens on."""
    draw: Callable[[EstimateSettings], str]
    """Draws it, and returns the Python that gives what it shows."""
    applies: Callable[[Inputs], bool] = lambda inputs: True
    headline: Callable[[EstimateSettings], None] | None = None
    """Draws the page's answer in place of the overall share, whose method and formula then stay away too."""
    has_answer: bool = False
    """The same for a view whose answer depends on its own controls. It draws that in `Question.top`."""


def is_plain(inputs: Inputs) -> bool:
    """Whether the data is one yes/no label on independent, unweighted rows, which every method takes."""
    return not inputs.study.beyond_plain


@cache
def all_views() -> list[EstimateView]:
    package = import_module(__package__)
    modules = (import_module(f"{__package__}.{each.name}") for each in pkgutil.iter_modules(package.__path__))
    return sorted(
        (view for module in modules for view in getattr(module, "VIEWS", ())), key=lambda view: view.order
    )
