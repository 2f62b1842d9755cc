"""How well estimates match the truth, and which method did best."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from quantlab import words
from quantlab.analyses.share import estimate, run_method
from quantlab.arrays import generator
from quantlab.errors import InputError
from quantlab.intervals import z_value
from quantlab.methods.registry import METHODS
from quantlab.results.value_types import Estimate, no_estimate_reason
from quantlab.simulation.experiments.resampling import one_by_one
from quantlab.study import REPLICATES, Study

SCORES = ("groups", "missing", "bias", "mse", "coverage", "width", "note")
BASELINES = {
    "raw": "Raw share",
    "theory": "Raw share, in theory",
    "auto-as-random": "quantlab's default, wrongly told 'random'",
}
"""What experiments add to the methods, for comparison."""
FEWEST_TO_RANK = 100
MOST_MISSING = 0.01
"""A method that leaves more of the groups without an estimate is not ranked, since those are the hard ones."""
_ROUNDING = 1e-9
Answers = dict[str, Any]
"""Arrays over groups (`group`, `total`, `truth`, `value`, `low`, `high`), and one `note`."""


def title(method: str) -> str:
    """A method or a baseline, in words."""
    return BASELINES.get(method) or METHODS[method].title


@dataclass(frozen=True)
class Trial:
    """Study whose target has groups and labels. Methods see it without those labels."""

    study: Study

    @cached_property
    def blind(self) -> Study:
        rows = self.study.target if self.study.labels_known else self.study.target.unlabelled
        return replace(self.study, target=rows, by_group=True, unrelated=False)

    @cached_property
    def raw(self) -> Answers:
        """The flagged share, as an estimate with no interval."""
        rows, total = self.study.target, self.blind.totals
        truth = rows.add_up(rows.count * (rows.label == 1), "group") / total
        found = {"group": rows.groups, "total": total, "truth": truth, "value": self.blind.counts.share}
        return found | {
            "low": truth * np.nan,
            "high": truth * np.nan,
            "note": "The raw share has no interval.",
        }

    def answers(self, method: str, seed: int) -> Answers:
        """What `estimate_groups` gives with `method`, or `estimate` for replicates; or why it gives nothing."""
        study = self.blind
        if METHODS[method].any_study:
            study = replace(one_by_one(study) if self.study.unrelated else study, replicates=REPLICATES)
        try:
            return self._of(run_method(method, study, generator(seed)))
        except InputError as error:
            return self.raw | {"value": self.raw["low"], "note": str(error)}

    @property
    def as_if_random(self) -> Answers:
        """What `estimate` gives for each group on its own, when told that the labels were drawn from it."""
        study = self.blind
        return self._of(
            estimate(study.matrix, study.counts, sampling="random", confidence_level=study.confidence_level)
        )

    def _of(self, result: Estimate) -> Answers:
        note = no_estimate_reason(result) if np.isnan(result.value).any() else ""
        return self.raw | {"value": result.value, "low": result.low, "high": result.high, "note": note}


def covered(answers: Answers) -> Any:
    """Whether each group's interval holds its true share."""
    return (answers["low"] - _ROUNDING <= answers["truth"]) & (
        answers["truth"] <= answers["high"] + _ROUNDING
    )


def scores(answers: Answers) -> dict[str, object]:
    """Averages over the groups that have an estimate. `missing` counts the others."""
    found = ~np.isnan(answers["value"])
    counted = {"groups": int(found.sum()), "missing": int((~found).sum()), "note": answers["note"]}
    if not found.any():
        return counted
    error, width = (
        (answers["value"] - answers["truth"])[found],
        (answers["high"] - answers["low"])[found].mean(),
    )
    coverage = np.nan if np.isnan(width) else covered(answers)[found].mean()
    return counted | {"bias": error.mean(), "mse": (error**2).mean(), "coverage": coverage, "width": width}


def chance_band(confidence_level: float, groups: float) -> tuple[float, float]:
    """Where an exact method's coverage falls 19 times in 20, measured on so many independent groups.

    >>> [round(limit, 3) for limit in chance_band(0.95, 100)]
    [0.907, 0.993]
    """
    margin = z_value(0.95) * float(np.sqrt(confidence_level * (1 - confidence_level) / max(groups, 1)))
    return confidence_level - margin, min(confidence_level + margin, 1.0)


def standings(table: pd.DataFrame) -> pd.DataFrame:
    """One row for each method that nearly always gave an estimate, best first.

    Those whose coverage is within chance of the level, or above it, come first, narrowest first. The rest
    follow by coverage. Settings are averaged, except thresholds, of which the one in use counts.
    """
    about = table.attrs
    if about["experiment"] == "groups":
        found = [{"method": name} | scores(rows) for name, rows in table.groupby("method", sort=False)]
        table = pd.DataFrame(found, columns=["method", *SCORES[:-1]])
    elif about["experiment"] == "threshold":
        table = table[np.isclose(table["threshold"], about["threshold"], rtol=1e-14, atol=0)]
    means = table[table["method"].isin(METHODS)].groupby("method", sort=False).mean(numeric_only=True)
    means = means[means["missing"] <= MOST_MISSING * (means["groups"] + means["missing"])]
    least = [chance_band(about["confidence_level"], groups)[0] for groups in means["groups"]]
    ranked = means.assign(rmse=np.sqrt(means["mse"]), covers=means["coverage"] >= least)
    order = np.lexsort((ranked["width"], -ranked["coverage"].where(~ranked["covers"], 2)))
    return ranked.iloc[order][["coverage", "width", "rmse", "bias", "covers"]].reset_index()


def verdict(table: pd.DataFrame) -> tuple[str, str]:
    """Which method did best in a table from `compare_methods`, and a sentence that qualifies that."""
    if table.attrs["experiment"] == "correlation":
        return _best_correlation(table)
    ranked, level = standings(table), words.level(table.attrs["confidence_level"])
    if ranked.empty:
        return "No method gave an estimate for nearly every group.", "The table's notes say why."
    if table.attrs["rows"] < FEWEST_TO_RANK:
        rows = words.rows(table.attrs["rows"], "labelled row")
        return "There are too few labels to rank the methods.", f"They are scored on only {rows}."
    best, closest = ranked.iloc[0], ranked.loc[ranked["rmse"].idxmin()]
    record = (
        f"{level} intervals held the true share {words.percent(best['coverage'])} of the time, and were "
        f"{words.points(best['width'])} wide on average"
    )
    error = f"The smallest error (RMSE) was {words.points(closest['rmse'])}, from {title(closest['method'])}."
    if not best["covers"]:
        return (
            f"No method kept its promise on this data. {title(best['method'])} came closest: its {record}.",
            error,
        )
    others = int(ranked["covers"].sum()) - 1
    why = ""
    if others:
        why = (
            f"Of the {others + 1} methods that came within chance of {level} or above it, it had the "
            "narrowest intervals. "
        )
    elif len(ranked) > 1:
        why = f"No other method came within chance of {level}. "
    return f"{title(best['method'])} did best on this data: its {record}.", why + error


def _best_correlation(table: pd.DataFrame) -> tuple[str, str]:
    found = table[(table["missing"] == 0) & table["correlation"].notna()]
    if found.empty:
        return "No method gave a correlation.", "The table's notes say why."
    best, raw = found.loc[found["correlation"].idxmax()], found[found["method"] == "raw"]["correlation"].max()
    curve = found[found["method"] == best["method"]]["correlation"]
    where = f" at threshold {best['threshold']:g}" if curve.nunique() > 1 else ""
    return (
        f"{title(best['method'])} followed the reference best: r = {best['correlation']:.2f}{where}, over "
        f"{words.rows(best['periods'], 'group')}.",
        ("" if np.isnan(raw) else f"The raw share reached {raw:.2f}. ")
        + "The highest of many correlations flatters the winner, and small gaps are noise.",
    )
