"""Numbers as people type them into a box or a link. Anything else raises an `InputError` that says what to type."""

import re

from quantlab.errors import InputError

LARGEST = 10**15

_DECIMAL = re.compile(r"[-+]?(\d+[.,]?\d*|[.,]\d+)(e[-+]?\d{1,2})?", re.IGNORECASE)
_THOUSANDS = re.compile(r"[1-9]\d{0,2}([,.'’_\s])\d{3}(\1\d{3})*")


def number(text: str) -> float:
    """With a decimal point or comma. 1,500 could be either, and is refused."""
    plain = text.strip().replace("−", "-")
    if len(plain) > 40 or not _DECIMAL.fullmatch(plain) or ("," in plain and _THOUSANDS.fullmatch(plain)):
        raise InputError("Type one number with a decimal point, such as 0.5.")
    return float(plain.replace(",", "."))


def several(text: str) -> tuple[float, ...]:
    """With spaces between them."""
    try:
        return tuple(map(number, re.split(r"[,;]?\s+|;", text.strip())))
    except InputError:
        raise InputError("Type numbers with spaces between them, such as 0.1 0.5.") from None


def scale(text: str) -> tuple[float, ...]:
    """The two ends of a rating scale."""
    if len(ends := several(text)) != 2:
        raise InputError("Type the lowest and the highest rating, such as 1 5.")
    return ends


def amount(text: str) -> float:
    """A size in any unit, which may have commas or spaces between its thousands."""
    whole, point, decimals = text.strip().partition(".")
    return _within(
        re.sub(r"\D", "", whole) + point + decimals if _THOUSANDS.fullmatch(whole) else text, LARGEST
    )


def count(text: str) -> int:
    """A whole number, which may have any mark between its thousands."""
    value = _within(re.sub(r"\D", "", text) if _THOUSANDS.fullmatch(text.strip()) else text, LARGEST)
    if not value.is_integer():
        raise InputError("Type a whole number.")
    return int(value)


def share(text: str) -> float:
    """From 0 to 1, or with a percent sign."""
    text = text.strip()
    return round(_within(text[:-1], 100) / 100, 14) if text.endswith("%") else _within(text, 1)


def rate(text: str) -> tuple[float, int | None]:
    """A share as 0.985, 98.5%, 98.5 or 103/122, and the number of rows behind it where that is given."""
    try:
        if fraction := re.fullmatch(r"(.+?)(?:/|\s(?:out )?of\s)(.+)", text):
            right, tested = map(count, fraction.groups())
            return _within(repr(right / tested), 1), tested
        return share(text if "%" in text or number(text) <= 1 else f"{text}%"), None
    except (InputError, ZeroDivisionError):
        raise InputError("Type a rate such as 0.985, 98.5% or 103/122.") from None


def _within(text: str, most: float) -> float:
    if not 0 <= (value := number(text)) <= most:
        raise InputError(f"Type a number from 0 to {most:,}.")
    return value
