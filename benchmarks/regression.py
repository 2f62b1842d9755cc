"""Coverage and width of corrected coefficients, beside the labels alone and ppi-python.

    python -m benchmarks.regression [real] [simulated] [speed] [--repeats N]

On a real set each run draws its rows with replacement, so the whole file's coefficients are the truth. The labels
alone are statsmodels' fit with robust (HC3) errors. ppi-python is left out unless the `peers` extra is installed.
"""

import importlib.util
import time
import tracemalloc

import numpy as np
import pandas as pd
import statsmodels.api as sm
from formulaic import model_matrix
from scipy.special import expit

import quantlab as ql
from benchmarks.common import print_table, real_data, run_parts

HAS_PPI = importlib.util.find_spec("ppi_py") is not None
FAMILIES = {
    "linear": sm.families.Gaussian(),
    "logit": sm.families.Binomial(),
    "poisson": sm.families.Poisson(),
}
NO_DESIGN = dict.fromkeys(("weight", "cluster", "stratum"), False)
MOST_ROWS = 5000


def real_sets():
    """Each set's name, its rows with the columns y and judge, and the formula."""

    def read(name):
        return pd.read_csv(real_data() / f"{name}.csv")

    d = read("politeness_gpt4o").eval("log_words = log(words)")
    yield (
        "politeness_gpt4o",
        d.assign(y=d["label"], judge=d["gpt4o"]),
        "y ~ hedge + first_person_plural + log_words",
    )
    d = read("fomc_sentences")
    columns = {
        "y": d["label"] == "hawkish",
        "judge": d["gpt35"] == "hawkish",
        "speech": d["source"] == "speech",
    }
    yield (
        "fomc_sentences",
        pd.DataFrame(columns).astype(int).assign(year=d["year"] - 2010),
        "y ~ speech + year",
    )
    d = read("sotu_topics")
    yield (
        "sotu_topics",
        d.assign(y=d["defence"], judge=d["defence_score"], year=d["year"] - 1980),
        "y ~ republican + year",
    )


def ordinary(rows, formula, family, **options):
    y, x = model_matrix(formula, rows, output="numpy")
    return sm.GLM(np.ravel(y), np.asarray(x), FAMILIES[family], **options).fit(cov_type="HC3")


def ppi(rows, formula):
    from ppi_py import ppi_logistic_ci

    x, has = (
        np.asarray(model_matrix(formula.split("~")[1], rows, output="numpy")),
        rows["y"].notna().to_numpy(),
    )
    y, judge = rows["y"].to_numpy(), rows["judge"].to_numpy(dtype=float)
    try:
        return np.transpose(ppi_logistic_ci(x[has], y[has], judge[has], x[~has], judge[~has], alpha=0.05))
    except np.linalg.LinAlgError:
        return np.nan


def limits(rows, formula, **options):
    """NaN where the labels are too few for some term."""
    try:
        return ql.regress(rows, formula, **NO_DESIGN | options)[["low", "high"]].to_numpy()
    except ql.InputError:
        return np.nan


def scored(found, truth, alone):
    """The worst coefficient's coverage, and the median width over that from the labels alone."""
    found = np.array([np.broadcast_to(each, alone.shape[1:]) for each in found])
    given = ~np.isnan(found).any((1, 2))
    covered = ((found[given, :, 0] <= truth) & (truth <= found[given, :, 1])).mean(0)
    width = np.median(np.ptp(found[given], axis=2) / np.ptp(alone[given], axis=2), axis=0).mean()
    return f"{covered.min():.1%}, {width:.2f}" + (
        f" ({1 - given.mean():.1%} refused)" if not given.all() else ""
    )


def real(repeats):
    table = []
    for name, whole, formula in real_sets():
        whole, truth = (
            whole[["y", "judge", *formula[4:].split(" + ")]],
            ordinary(whole, formula, "logit").params,
        )
        for labels in (125, 500):
            rng, found = np.random.default_rng(labels), {"alone": [], "quantlab": [], "ppi-python": []}
            for _ in range(repeats):
                rows = whole.sample(
                    min(len(whole), MOST_ROWS), replace=True, random_state=rng, ignore_index=True
                )
                rows["y"] = rows["y"].where(rows.index < labels)
                found["alone"].append(ordinary(rows[:labels], formula, "logit").conf_int())
                found["quantlab"].append(
                    limits(rows, formula, predicted={"y": "judge"}, sampling="random", family="logit")
                )
                found["ppi-python"] += [ppi(rows, formula)] if HAS_PPI else []
            alone = np.array(found["alone"])
            table.append(
                {"set": name, "labels": labels} | {k: scored(v, truth, alone) for k, v in found.items() if v}
            )
    print_table(
        f"Logit: the worst coefficient's coverage, and the width over the labels', in {repeats:,} runs", table
    )


def simulated_rows(size, family, rng, clusters=0, accuracy=0.85):
    """The judges of the outcome y and of the covariate z err more where x is high."""
    unit = np.arange(size) * (clusters or size) // size
    x = (rng.normal(size=size) + rng.normal(size=size)[unit]) / np.sqrt(2)
    z = 1.0 * (rng.random(size) < expit(x - 0.5))
    eta = -0.5 + 0.5 * x + 0.8 * z + 0.5 * rng.normal(size=size)[unit]
    draws = {
        "linear": rng.normal(eta),
        "logit": 1.0 * (rng.random(size) < expit(eta)),
        "poisson": rng.poisson(np.exp(eta)),
    }
    y, wrong = draws[family], rng.random((2, size)) > accuracy - 0.1 * np.tanh(x)
    judge = abs(y - wrong[0]) if family == "logit" else y + 0.3 * x + rng.normal(0, (1 - accuracy) * 5, size)
    return pd.DataFrame({"y": y, "judge": judge, "x": x, "z": z, "z_judge": abs(z - wrong[1]), "unit": unit})


CASES = {
    "outcome, logit": {},
    "outcome, linear": {"family": "linear"},
    "outcome, Poisson": {"family": "poisson"},
    "covariate, logit": {"column": "z"},
    "covariate, linear": {"column": "z", "family": "linear"},
    "25 whole clusters": {"clusters": 400},
    "unequal chances": {"unequal": True},
    "a useless judge": {"accuracy": 0.5},
    "a nearly perfect judge": {"accuracy": 1.05},
}


def measured(repeats, column="y", family="logit", unequal=False, labels=125, **shape):
    rng, found, alone = np.random.default_rng(0), [], []
    formula, predicted = "y ~ x + z", {column: "judge" if column == "y" else "z_judge"}
    truth = ordinary(simulated_rows(400_000, family, rng), formula, family).params
    for _ in range(repeats):
        rows = simulated_rows(2000, family, rng, **shape)
        options = {"sampling": "random", "cluster": "clusters" in shape and "unit"}
        drawn, chance = rows.index < labels, np.ones(2000)
        if unequal:
            chance = labels * (odds := 1 + 2 * rows["judge"] + (rows["x"] > 0)).to_numpy() / odds.sum()
            drawn, options = (
                rng.random(2000) < chance,
                {"sampling": "by-probability", "probability": "chance"},
            )
        alone.append(ordinary(rows[drawn], formula, family, var_weights=1 / chance[drawn]).conf_int())
        rows = rows.assign(chance=chance, **{column: rows[column].where(drawn)})
        found.append(limits(rows, formula, predicted=predicted, family=family, **options))
    return {
        "labels alone": scored(alone, truth, np.array(alone)),
        "quantlab": scored(found, truth, np.array(alone)),
    }


def simulated(repeats):
    table = [{"predicted": name} | measured(repeats, **case) for name, case in CASES.items()]
    print_table(f"Simulated, 125 labels of 2,000 rows: worst coverage and width, in {repeats:,} runs", table)


def speed(repeats):
    table = []
    for size in (100_000, 1_000_000):
        rng = np.random.default_rng(0)
        rows = pd.DataFrame(rng.normal(size=(size, 10)), columns=[f"x{at}" for at in range(10)])
        truth, formula = rng.random(size) < expit(rows.sum(axis=1) / 4), "y ~ " + " + ".join(rows)
        rows = rows.assign(y=(1.0 * truth).where(rows.index < 2000), judge=truth ^ (rng.random(size) < 0.1))
        tracemalloc.start()
        start = time.process_time()
        limits(rows, formula, predicted={"y": "judge"}, sampling="random", family="logit")
        row = {"rows": f"{size:,}", "seconds": time.process_time() - start}
        row["MB"] = round(tracemalloc.get_traced_memory()[1] / 2**20)
        tracemalloc.stop()
        if HAS_PPI:
            ppi(rows[:5000], formula)  # It compiles on first use.
            start = time.process_time()
            ppi(rows, formula)
            row["ppi-python, seconds"] = time.process_time() - start
        table.append(row)
    print_table("A logit with ten covariates and 2,000 labels: CPU time and peak memory", table)


if __name__ == "__main__":
    run_parts(real, simulated, speed, repeats=1000)
