"""Numbers as people read them."""

import math
from collections.abc import Iterable, Sequence


def percent(share: float) -> str:
    """A share with one decimal, or with as many as it takes to tell it from 0% and 100%.

    >>> [percent(x) for x in (0.3482, 0.00031, 0.0, 0.99987, 0.0119)]
    ['34.8%', '0.031%', '0%', '99.987%', '1.2%']
    """
    if math.isnan(share):
        return "unknown"
    if min(abs(share), abs(1 - share)) < 1e-12:
        return f"{abs(100 * share):.0f}%"
    gap = 100 * min(abs(share), abs(1 - share))
    decimals = min(max(1, 1 - math.floor(math.log10(gap))), 8)
    return f"{100 * share:,.{decimals}f}%".replace("-", "−")


def points(difference: float, *, signed: bool = False, unit: str = " points") -> str:
    """A difference between shares, in percentage points.

    >>> points(0.125, signed=True), points(-0.0004)
    ('+12.5 points', '−0.040 points')
    """
    if math.isnan(difference):
        return "unknown"
    size = abs(100 * difference)
    if size < 1e-7:
        return f"0{unit}"
    decimals = max(1, 1 - math.floor(math.log10(size)))
    return f"{100 * difference:{'+' if signed else ''}.{decimals}f}{unit}".replace("-", "−")


def rating(value: float, bounds: tuple[float, float], *, signed: bool = False) -> str:
    """A mean rating, or a difference of two, to about a thousandth of its range.

    >>> rating(3.8412, (1, 5)), rating(-7.26, (0, 100), signed=True)
    ('3.841', '−7.3')
    """
    if math.isnan(value):
        return "unknown"
    decimals = max(0, 3 - math.floor(math.log10(bounds[1] - bounds[0])))
    return f"{value:{'+' if signed else ''},.{decimals}f}".replace("-", "−")


def coefficient(value: float) -> str:
    """With three digits, or with all those before the point.

    >>> coefficient(-0.03127), coefficient(1234.5)
    ('−0.0313', '1,234')
    """
    return (
        amount(value) if math.isfinite(value) and abs(value) > 1e-12 else "0" if abs(value) < 1 else "unknown"
    )


def amount(size: float) -> str:
    """An amount in the user's own unit, with at least three digits.

    >>> amount(21157.8), amount(0.04218)
    ('21,158', '0.0422')
    """
    if math.isnan(size):
        return "unknown"
    decimals = max(0, 2 - math.floor(math.log10(abs(size)))) if size else 0
    return f"{size:,.{decimals}f}".replace("-", "−")


def number(count: float) -> str:
    """A count, with a decimal only where it is fractional.

    >>> number(3330), number(44.5)
    ('3,330', '44.5')
    """
    return f"{count:,.1f}".removesuffix(".0")


def rows(count: float, noun: str = "row") -> str:
    """A count with its noun.

    >>> rows(1), rows(2000, "group")
    ('1 row', '2,000 groups')
    """
    return f"{number(count)} {noun}{'' if count == 1 else 's'}"


def level(confidence_level: float) -> str:
    """A confidence level.

    >>> level(0.95), level(0.995)
    ('95%', '99.5%')
    """
    return f"{100 * confidence_level:.10g}%"


def listed(names: Iterable[object], *, most: int = 5) -> str:
    """The first few names, quoted, and how many more there are.

    >>> listed("abcd", most=2)
    "'a', 'b' and 2 more"
    """
    names = list(names)
    shown = ", ".join(repr(str(name)[:60]) for name in names[:most])
    return shown + (f" and {len(names) - most:,} more" if len(names) > most else "")


def column_with(name: object, values: Sequence[str]) -> str:
    """A column for a question, with some of its values.

    >>> column_with("risk", ["8,7", "26,3"])
    "'risk' (8,7; 26,3)"
    """
    between = "; " if any("," in value for value in values) else ", "
    return f"{str(name)[:60]!r} ({between.join(values) or 'empty'})"
