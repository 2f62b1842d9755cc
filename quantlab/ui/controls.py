"""Controls whose value lives in the URL under `key`. Users' links depend on the keys and option values."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import partial
from typing import Any, Literal, TypeVar, overload

import streamlit as st

from quantlab import words
from quantlab.ui import fields, links, scripts, settings, show

T = TypeVar("T")
N = TypeVar("N", int, float)
Unit = Literal["share", "whole", "number"]

TPR = "True positive rate (α, recall)"
FPR = "False positive rate (β, 1 − specificity)"
PREVALENCE = "True share (p, prevalence)"
SIZE = "Rows counted (n)"

_RARE = [0.0001, 0.0002, 0.0005, 0.001, 0.002, 0.005]
SHARES = [0.0, *_RARE, *(i / 100 for i in range(1, 100)), 0.995, 0.999, 1.0]
_SIZES = [m * 10**e for e in range(10) for m in (1, 2, 5)]


def setting(key: str, default: T, parse: Callable[[str], T], *, label: str = "", allowed: str = "") -> T:
    """A setting's value. `parse` raises `ValueError` for text that it refuses, and the page then says so."""
    text = settings.get(key)
    if text is None:
        return default
    try:
        value = parse(text)
    except ValueError:
        if allowed:
            about_link(label, text, f"it must be {allowed}. Ignored.")
        return default
    settings.publish(key)
    return value


def about_link(label: str, text: str, objection: str) -> None:
    """Say that a link's value is not used as it stands."""
    st.warning(show.text(f"The link sets “{label}” to {text[:40]}, but {objection}"))


def _offered(label: str, key: str, default: T, parse: Callable[[str], T], names: Sequence[str]) -> T:
    """A setting that picks among `names`. One that was on offer earlier in the visit lapses without a word."""
    seen: set[tuple[str, str]] = st.session_state.setdefault("_offered", set())
    seen.update((key, name) for name in names)
    lapsed = all((key, name) in seen for name in (settings.get(key) or "").split(","))
    allowed = f"one of {words.listed(names, most=8)}"
    return setting(key, default, parse, label=label, allowed="" if lapsed else allowed)


def _bound(key: str, value: object) -> dict[str, Any]:
    return fields.bound(f"setting_{key}", value, partial(settings.put, key))


def _record(label: str, shown: str) -> None:
    if shown:
        show.record("setting", f"{label}: {shown}")


def _within(kind: type[N], low: float, high: float) -> Callable[[str], N]:
    def parse(text: str) -> N:
        if not low <= float(text) <= high or (kind is int and not float(text).is_integer()):
            raise ValueError(text)
        return kind(float(text))

    return parse


def _number(label: str, key: str, default: Any, kind: type[N], low: float, high: float) -> Any:
    allowed = f"a {'whole ' if kind is int else ''}number from {low:,.12g} to {high:,.12g}"
    return setting(key, default, _within(kind, low, high), label=label, allowed=allowed)


def _slider(
    label: str,
    key: str,
    value: Any,
    steps: Iterable[float],
    unit: Unit,
    low: float,
    high: float,
    **options: Any,
) -> None:
    """The knob stops at `steps`, and any value from `low` to `high` can be typed. Takes `help` and `width`."""
    ends = value if isinstance(value, tuple) else (value,)
    data = {
        "key": key,
        "label": label,
        "help": options.pop("help", None) or "",
        "value": value,
        "steps": [step for step in steps if low <= step <= high] or [low, high],
        "limits": {"unit": unit, "low": low, "high": high},
    }
    scripts.mount("slider", f"slider_{key}_{len(ends)}", data, **options)
    spelt = (f"{100 * end:.6g}%" if unit == "share" else f"{end:,.15g}" for end in ends)
    _record(label, " to ".join(spelt))


def _even(low: float, high: float, step: float) -> list[float]:
    return [round(low + i * step, 12) for i in range(round((high - low) / step) + 1)]


def slider(label: str, key: str, default: N, low: N, high: N, step: N, **options: Any) -> N:
    """An evenly spaced slider."""
    value: N = _number(label, key, default, type(default), low, high)
    unit: Unit = "whole" if isinstance(default, int) else "number"
    _slider(label, key, value, _even(low, high, step), unit, low, high, **options)
    return value


def share(
    label: str,
    key: str,
    default: float,
    *,
    low: float = 0.0,
    high: float = 1.0,
    step: float | None = None,
    **options: Any,
) -> float:
    """A slider for a share. Without a `step` it has whole percents, and finer steps down to 0.01%."""
    value = float(_number(label, key, default, float, low, high))
    _slider(label, key, value, _even(low, high, step) if step else SHARES, "share", low, high, **options)
    return value


def share_range(label: str, key: str, default: tuple[float, float], **options: Any) -> tuple[float, float]:
    """Two shares on one slider, from 0.01% to 99.9%."""

    def parse(text: str) -> tuple[float, float]:
        low, high = sorted(map(_within(float, 0.0001, 0.999), text.split(",")))
        return low, high

    value = setting(key, default, parse, label=label, allowed="two numbers from 0.0001 to 0.999")
    _slider(label, key, value, SHARES, "share", 0.0001, 0.999, **options)
    return value


def size(label: str, key: str, default: int, *, low: int = 1, high: int = 10**9, **options: Any) -> int:
    """A slider for a count, in steps of 1, 2, 5, 10 and so on."""
    value = int(_number(label, key, default, int, low, high))
    _slider(label, key, value, _SIZES, "whole", low, high, **options)
    return value


def number(label: str, key: str, default: N, *, low: float = 0, high: float = 10**15, **options: Any) -> N:
    """A typed number: whole if the default is."""
    kind = type(default)
    value: N = _number(label, key, default, kind, low, high)
    options = ({} if kind is int else {"format": "%g"}) | options
    st.number_input(label, kind(low), kind(high), value, **_bound(key, value), **options)
    _record(label, f"{value:,.12g}")
    return value


def optional_number(
    label: str, key: str, default: N | None, parse: Callable[[str], N], **options: Any
) -> N | None:
    """A box that may be empty. The page waits while `parse` refuses its text."""

    def keep(value: N | None) -> None:
        settings.put(key, links.NOT_GIVEN if value is None and default is not None else value)

    value = setting(
        key,
        default,
        lambda text: None if text == links.NOT_GIVEN else parse(text),
        label=label,
        allowed="a number",
    )
    if not fields.parsed(label, key, "" if value is None else f"{value:.15g}", parse, keep, **options):
        raise show.Waiting(f"Mend “{label}”, and the answer follows.")
    _record(label, "" if value is None else f"{value:,.15g}")
    return value


def toggle(label: str, key: str, default: bool = False, **options: Any) -> bool:
    """A switch."""
    value = setting(
        key, default, lambda text: bool(["no", "yes"].index(text)), label=label, allowed="yes or no"
    )
    st.toggle(label, value, **_bound(key, value), **options)
    _record(label, settings.encode(value))
    return value


@overload
def choice(label: str, key: str, titles: Mapping[str, str], default: str, **options: Any) -> str: ...
@overload
def choice(label: str, key: str, titles: Mapping[str, str], default: None, **options: Any) -> str | None: ...
def choice(
    label: str, key: str, titles: Mapping[str, str], default: str | None, **options: Any
) -> str | None:
    """One of `titles`, which maps each value to its words. With no default, None until the user picks."""
    names = list(titles)
    value = _offered(label, key, default, lambda text: names[names.index(text)], names)
    fields.choice(label, f"setting_{key}", titles, value, partial(settings.put, key), **options)
    _record(label, titles.get(value or "", ""))
    return value


def choices(
    label: str, key: str, titles: Mapping[str, str], default: Sequence[str], **options: Any
) -> list[str]:
    """Several of `titles`."""
    names, text = list(titles), settings.get(key) or ""
    value = setting(key, list(default), lambda text: [name for name in names if name in text.split(",")])
    if not links.of_the_data(key) and (unknown := [n for n in text.split(",") if n and n not in names]):
        about_link(label, text, f"that list has no {words.listed(unknown)}. The rest is used.")
    fields.several(label, f"setting_{key}", titles, value, partial(settings.put, key), **options)
    _record(label, ", ".join(titles[name] for name in value))
    return value


def preset(label: str, values: Mapping[str, object], **options: Any) -> None:
    """A button that sets several settings at once. A value of None restores the default."""

    def apply() -> None:
        for key, value in values.items():
            settings.put(key, value)

    st.button(label, on_click=apply, **options)
