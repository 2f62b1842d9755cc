"""A ranking in words. The sentences are plain text."""

import math
from collections.abc import Callable, Iterable
from functools import partial
from itertools import combinations

import numpy as np
import pandas as pd

from quantlab import words
from quantlab.analyses.ranks.judge import agreement_table
from quantlab.analyses.ranks.settling import needed
from quantlab.analyses.ranks.standings import Ranking

_MOST_NAMED = 4
_BEYOND_REACH = 100_000


def unit(bounds: tuple[float, float] | None, *, signed: bool = False) -> Callable[[float], str]:
    """How shares or ratings, or with `signed` their differences, are written."""
    if bounds is not None:
        return partial(words.rating, bounds=bounds, signed=signed)
    return partial(words.points, signed=True) if signed else words.percent


def ordinal(place: int) -> str:
    """A rank.

    >>> [ordinal(place) for place in (1, 2, 3, 11, 22, 113)]
    ['1st', '2nd', '3rd', '11th', '22nd', '113th']
    """
    return (
        f"{place}{'th' if place % 100 in (11, 12, 13) else {1: 'st', 2: 'nd', 3: 'rd'}.get(place % 10, 'th')}"
    )


def rank_range(best: int, worst: int) -> str:
    """Such as "2nd to 4th"."""
    return ordinal(best) if best == worst else f"{ordinal(best)} to {ordinal(worst)}"


def headline(found: Ranking) -> str:
    """Who is ahead of whom, and what it would take to settle the highest place that is open."""
    names, order = found.names, found.order
    if not found.is_corrected:
        raw = found.estimate.raw
        top = _joined(names[np.isclose(raw, np.nanmax(raw))])
        return f"Uncorrected: the judge alone puts {top} highest, at {unit(found.estimate.bounds)(np.nanmax(raw))}."
    if np.isnan(found.estimate.value).all():
        return "No system has a corrected value."
    clear = found.pairs["clear"]
    behind = [at for at in order[1:] if clear[order[0], at]]
    parts = []
    if len(behind) == len(order) - 1 > 1:
        parts.append(f"{names[order[0]]} is ahead of all the others")
    elif behind:
        parts.append(f"{names[order[0]]} is ahead of {_joined(names[behind])}")
    if highest_open := next((pair for pair in combinations(order, 2) if not clear[pair]), None):
        parts.append(unsettled(found, *highest_open))
    elif len(order) > 2:
        parts.append("every place below it is settled too")
    return "; ".join(parts) + "."


def unsettled(found: Ranking, first: int, second: int) -> str:
    """That two systems cannot be told apart, and what would change that. It has no full stop."""
    said, need = (
        f"{found.names[first]} and {found.names[second]} cannot be told apart",
        needed(found, first, second),
    )
    if need is None:
        return said
    if need.labels > _BEYOND_REACH:
        gap = found.fit.joint.difference(first, second).interval
        most = float(max(abs(gap.low), abs(gap.high)))
        shown = words.points(most) if found.estimate.bounds is None else unit(found.estimate.bounds)(most)
        return f"{said}: they look level, and either could be ahead by up to {shown}"
    paired = found.study.target.clusters is not None
    labels = f"about {_about(need.labels)} more labelled {'prompts' if paired else 'rows of each'}"
    more = f", which means running about {_about(need.prompts)} new ones" if need.prompts >= 1 else ""
    return f"{said}, and {labels} would settle a gap of this size{more}"


def against_the_judge(found: Ranking) -> str:
    """The system that the correction moves furthest, if it moves any."""
    table = found.table.dropna(subset=["raw", "value"])
    if len(table) < 2:
        return ""
    by_judge, corrected = (
        table[name].round(12).rank(method="min", ascending=False) for name in ("raw", "value")
    )
    if by_judge.equals(corrected):
        return "The judge alone gives the same order."
    at = (by_judge - corrected).abs().idxmax()
    could = rank_range(table["best_rank"][at], table["worst_rank"][at])
    return (
        f"The judge alone puts {found.names[found.order[at]]} {ordinal(int(by_judge[at]))}. Corrected, it comes "
        f"{ordinal(int(corrected[at]))}" + (f", and could be {could}." if " " in could else ".")
    )


def raters(found: Ranking) -> str:
    """How well the raters agree with each other and with the judge, over all systems. Empty with one rater."""
    rows = found.study.validation
    if rows.rater_pairs is None or not rows.rater_pairs.any() or not found.study.by_group:
        return ""
    row = agreement_table(found.study, pooled=True).iloc[0]
    if "rater_gap" in row:
        shown = unit(found.estimate.bounds)
        return (
            f"Two raters' ratings of one answer differ by {shown(row['rater_gap'])}, and the judge's differs from "
            f"their combined rating by {shown(row['judge_gap'])} (root mean squares)."
        )
    kappa = "" if pd.isna(row["rater_kappa"]) else f" (kappa {row['rater_kappa']:.2f})"
    return (
        f"Two raters agree on {words.percent(row['rater_agreement'])} of the answers{kappa}, and the judge agrees "
        f"with their combined label on {words.percent(row['judge_agreement'])}."
    )


def _joined(names: Iterable[object]) -> str:
    shown = list(map(str, names))
    if len(shown) > _MOST_NAMED:
        shown[_MOST_NAMED - 1 :] = [f"{len(shown) - _MOST_NAMED + 1} others"]
    return " and ".join(filter(None, [", ".join(shown[:-1]), shown[-1]]))


def _about(count: float) -> str:
    """Rounded up to two digits, and at least to the next five."""
    step = max(10 ** (math.floor(math.log10(max(count, 1))) - 1), 5)
    return words.number(math.ceil(count / step) * step)
