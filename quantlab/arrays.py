"""Array types, and the checks that turn users' numbers into arrays."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from quantlab.errors import InputError

FloatArray = NDArray[np.float64]
IntArray = NDArray[np.int64]
Numbers = Any
"""A number or an array of them. The closed forms take either and answer in kind."""

MAX_COUNT = 1e15
"""Above this, doubles no longer hold every whole number that the formulas need."""


def checked(name: str, value: ArrayLike, *, low: float = 0.0, high: float = MAX_COUNT) -> FloatArray:
    """`value` as floats, or an `InputError` that names the field and the first bad entry."""
    try:
        array = np.array(value, dtype=np.float64)
    except (TypeError, ValueError, OverflowError):
        raise InputError(f"{name} must be a number, not {value!r:.60}.") from None
    bad = ~((array >= low) & (array <= high))
    if bad.any():
        first = array[bad][0]
        if not np.isfinite(first):
            rule = "be a finite number"
        elif first > high:
            rule = f"be at most {high:g}"
        else:
            rule = "not be negative" if low == 0 else f"be at least {low:g}"
        raise InputError(f"{name} must {rule}, but is {first:g}{position(bad)}.")
    return array


def checked_number(name: str, value: ArrayLike, *, low: float = 0.0, high: float = MAX_COUNT) -> float:
    """Like `checked`, for a field that takes one number."""
    array = checked(name, value, low=low, high=high)
    if array.ndim:
        raise InputError(f"{name} must be one number, not {array.size}.")
    return float(array)


def common_shape(**arrays: ArrayLike) -> tuple[int, ...]:
    """The shape that the named arrays broadcast to."""
    shapes = {name: np.shape(array) for name, array in arrays.items()}
    try:
        return np.broadcast_shapes(*shapes.values())
    except ValueError:
        listed = ", ".join(f"{name} {shape}" for name, shape in shapes.items())
        raise InputError(f"These arrays have shapes that do not match: {listed}.") from None


def position(mask: NDArray[np.bool_]) -> str:
    """Where the first true entry of `mask` is, as the tail of a message."""
    return f" in row {np.flatnonzero(mask)[0] + 1} (counting from 1)" if mask.ndim else ""


def plain(array: ArrayLike) -> Numbers:
    """A Python float for a single number; otherwise a read-only array."""
    result = np.array(array, dtype=np.float64)
    if result.ndim == 0:
        return float(result)
    result.setflags(write=False)
    return result


def ratio(part: ArrayLike, whole: ArrayLike, *, empty: ArrayLike = np.nan) -> FloatArray:
    """`part / whole`, and `empty` where `whole` is zero."""
    whole = np.asarray(whole, dtype=np.float64)
    return np.where(whole != 0, np.divide(part, np.where(whole != 0, whole, 1.0)), empty)


def generator(rng: int | np.random.Generator | None) -> np.random.Generator:
    """The random generator for `rng`. Without one the seed is fixed, so answers repeat."""
    try:
        return np.random.default_rng(0 if rng is None else rng)
    except (TypeError, ValueError):
        raise InputError(
            f"rng must be a whole number from 0 up, or a NumPy Generator, not {rng!r}."
        ) from None


def checked_level(confidence_level: float) -> float:
    """A confidence level."""
    if not 0.5 <= checked_number("confidence_level", confidence_level, high=np.inf) <= 0.9999:
        raise InputError(f"confidence_level must be between 0.5 and 0.9999, not {confidence_level}.")
    return float(confidence_level)
