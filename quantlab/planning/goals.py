"""What a plan is to achieve, and how much of it to label before looking again."""

from dataclasses import dataclass

from quantlab.arrays import checked_number
from quantlab.errors import InputError

FEWEST, MOST = 10, 1_000_000
BUDGETS = (*range(1, 10), *(digits * 10**zeros for zeros in range(5) for digits in range(10, 100)), MOST)
"""A wanted margin is answered to two digits, which is more than a guess can bear."""
FIRST_ROUND = 100


@dataclass(frozen=True)
class Goal:
    """A margin to reach or a budget to spend."""

    margin: float | None
    budget: int | None

    @classmethod
    def checked(cls, margin: float | None, budget: float | None, fewest: int, span: float) -> "Goal":
        """`span` is the distance between the least and the most that an answer can be."""
        if margin is not None and budget is None:
            return cls(checked_number("margin", margin, low=1e-6 * span, high=span / 2), None)
        if budget is not None and margin is None:
            return cls(None, round(checked_number("budget", budget, low=fewest, high=MOST)))
        raise InputError("Give one of margin (such as 0.02 for ±2 points) and budget (a number of labels).")


def next_round(labels: int, so_far: int) -> int:
    """At most twice the labels so far, since a need that is judged from few labels may be far too high."""
    most = max(FIRST_ROUND, 2 * so_far, labels // 10)
    return labels if labels <= 1.25 * most else most
