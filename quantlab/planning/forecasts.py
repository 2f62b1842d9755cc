"""Import these from `quantlab.planning.goals`."""

from quantlab.planning.goals import FEWEST, MOST  # noqa: F401
