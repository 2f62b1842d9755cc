"""What a rollup does as one thing varies: in closed form, and in simulation beside it."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from quantlab import theory
from quantlab.analyses.rollups.clustered import clustered_share
from quantlab.analyses.rollups.entities import by_verdict
from quantlab.analyses.rollups.expected_shares import (
    chance_flagged,
    chance_positive,
    raw_bias,
    raw_share,
    true_share,
)
from quantlab.analyses.rollups.from_rows import ask
from quantlab.analyses.rollups.patterns import chance_of_enough
from quantlab.analyses.thresholds.entity_lengths import EntityLengths
from quantlab.simulation.companies import Scenario, SimulatedCompanies

PREVALENCES = (0.1, 0.2, 0.3, 0.4, 0.5, 0.6)
CORRELATIONS = (0.0, 0.05, 0.1, 0.2, 0.3, 0.45, 0.6, 0.8)
_FITTED_COMPANIES, _FITTED_PARAGRAPHS = 1000, 40_000
_MARKER_COMPANIES = 10_000
"""About so many are simulated for each marker of `by_skew`."""
_LENGTHS = 64
"""Longer companies are merged into so many lengths for closed forms over a grid."""


def _lengths(scenario: Scenario) -> dict[str, Any]:
    few = EntityLengths(scenario.lengths.astype(np.float64), scenario.length_chances, 0.0).coarse(_LENGTHS)
    return {"lengths": few.lengths, "entities": few.count}


def _seeds(scenario: Scenario, seed: int, companies: int, most: int) -> list[int]:
    """As many runs as take about so many `companies` in all."""
    return [(seed + run) % 2**32 for run in range(int(np.clip(companies // scenario.companies, 2, most)))]


def expected_shares(scenario: Scenario) -> tuple[float, float, float]:
    """On average, the true share of companies, the raw share, and the answer of the independent formula."""
    tpr, fpr, p = scenario.tpr, scenario.fpr, scenario.prevalence
    ppv, npv = np.nan_to_num(theory.predictive_values(tpr, fpr, p))
    # The formula redraws each row's label from its verdict, which is one more classifier on top of the first.
    redrawn = theory.flagged_share(ppv, 1 - npv, tpr), theory.flagged_share(ppv, 1 - npv, fpr)
    options: dict[str, Any] = {"entities": scenario.length_chances, "correlation": scenario.correlation}
    raw, independent = (
        float(raw_share(hit, alarm, p, scenario.lengths, **options)) for hit, alarm in ((tpr, fpr), redrawn)
    )
    return float(true_share(p, scenario.lengths, **options)), raw, independent


def corrected(scenario: Scenario, sample: SimulatedCompanies) -> float:
    """The independent formula, at the classifier's true predictive values.

    >>> round(corrected(Scenario(), Scenario().draw()), 6)
    0.606341
    """
    ppv, npv = np.nan_to_num(theory.predictive_values(scenario.tpr, scenario.fpr, scenario.prevalence))
    return float(chance_of_enough(by_verdict(sample.counts), np.array([1 - npv, ppv]), 1).mean())


def repeated(scenario: Scenario, seed: int) -> pd.DataFrame:
    """The `truth`, `raw` and `independent` share in each of many universes."""
    samples = map(scenario.draw, _seeds(scenario, seed, 200_000, 200))
    return pd.DataFrame(
        [{"truth": s.truth, "raw": s.raw, "independent": corrected(scenario, s)} for s in samples]
    )


def by_length(scenario: Scenario, sample: SimulatedCompanies) -> pd.DataFrame:
    """For each `length`: the companies expected and seen, and the chance and share of those flagged and positive."""
    lengths, p, rho = scenario.lengths, scenario.prevalence, scenario.correlation
    seen = pd.DataFrame({"seen flagged": sample.flagged > 0, "seen positive": sample.positives > 0}).groupby(
        sample.total
    )
    table = pd.DataFrame(
        {
            "length": lengths,
            "companies": scenario.companies * scenario.length_chances,
            "flagged": chance_flagged(scenario.tpr, scenario.fpr, p, lengths, correlation=rho),
            "positive": chance_positive(p, lengths, correlation=rho),
            "seen companies": np.bincount(sample.total, minlength=len(lengths)),
        }
    )
    return table.join(seen.mean())


def by_skew(scenario: Scenario, level: float, seed: int) -> pd.DataFrame:
    """The raw `bias` against the `gap` precision − recall, with the two at equal distances from `level`."""
    p, gap = (
        x.ravel()
        for x in np.meshgrid(
            PREVALENCES, np.linspace(-1, 1, 25) * min(0.3, 1.98 * (1 - level)), indexing="ij"
        )
    )
    recall = level - gap / 2
    table = pd.DataFrame(
        {
            "prevalence": p,
            "gap": gap,
            "tpr": recall,
            "fpr": theory.fpr_from_precision(level + gap / 2, recall, p),
        }
    )
    table = table[table["fpr"] <= 1]
    table["bias"] = raw_bias(
        table["tpr"],
        table["fpr"],
        table["prevalence"],
        correlation=scenario.correlation,
        **_lengths(scenario),
    )
    fewer = replace(scenario, companies=min(scenario.companies, _MARKER_COMPANIES))
    for at, row in table[table.index % 25 % 4 == 0].iterrows():
        varied = replace(fewer, **row[["tpr", "fpr", "prevalence"]])
        samples = map(varied.draw, _seeds(fewer, seed + 10 * at, _MARKER_COMPANIES, 10))
        table.loc[at, "simulated"] = np.mean([sample.raw - sample.truth for sample in samples])
    return table.reset_index(drop=True)


def by_rates(scenario: Scenario) -> pd.DataFrame:
    """The raw bias with β down the index, spaced by ratio, and α across."""
    tpr, fpr = np.linspace(0, 1, 41), np.geomspace(min(1e-4, max(scenario.fpr, 1e-6)), 1, 41)
    rows = [
        raw_bias(tpr, each, scenario.prevalence, correlation=scenario.correlation, **_lengths(scenario))
        for each in fpr
    ]
    return pd.DataFrame(rows, index=pd.Index(fpr, name="fpr"), columns=pd.Index(tpr, name="tpr"))


def fitted_universes(scenario: Scenario) -> tuple[int, int]:
    """How many runs `by_correlation` fits at each correlation, and of how many companies, so that it is quick."""
    affordable = _FITTED_PARAGRAPHS / max(float(scenario.lengths @ scenario.length_chances), 1)
    companies = int(min(scenario.companies, _FITTED_COMPANIES, affordable))
    return int(np.clip(affordable // _FITTED_COMPANIES, 1, 8)), companies


def _clustered(scenario: Scenario, sample: SimulatedCompanies, labels: float) -> float:
    if not sample.total.any():
        return 0.0
    question = ask(scenario.matrix(labels), sample.counts, sampling="random")
    return clustered_share(question.study, question.entities)


def by_correlation(scenario: Scenario, labels: float, seed: int) -> pd.DataFrame:
    """Each `method`'s bias at each `correlation`: `expected` where it has a closed form, and `simulated`."""
    rows, (runs, companies) = [], fitted_universes(scenario)
    for correlation in CORRELATIONS:
        varied = replace(scenario, correlation=correlation, companies=companies)
        truth, raw, independent = expected_shares(varied)
        errors = []
        for sample in map(varied.draw, range(seed, seed + runs)):
            clustered = _clustered(varied, sample, labels)
            errors.append(np.array([sample.raw, corrected(varied, sample), clustered]) - sample.truth)
        rows += [
            {
                "correlation": correlation,
                "method": method,
                "truth": truth,
                "expected": expected - truth,
                "simulated": mean,
            }
            for method, expected, mean in zip(
                ("raw", "independent", "clustered"),
                (raw, independent, np.nan),
                np.mean(errors, 0),
                strict=True,
            )
        ]
    return pd.DataFrame(rows)
