"""Daughton and Paul's experiments, on any labelled data: how far off is each method, and does it cover?"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import Any, Literal

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from quantlab import words
from quantlab.arrays import FloatArray, checked, generator
from quantlab.counts import Tally
from quantlab.designs import Sampling
from quantlab.diagnostics import sentences
from quantlab.engine.representative import representative_matrix
from quantlab.errors import InputError
from quantlab.gathering import gather
from quantlab.methods.registry import METHODS, MethodName, find_method
from quantlab.simulation.experiments import resampling
from quantlab.simulation.experiments.reference import Reference, correlation, matched
from quantlab.simulation.experiments.scoring import SCORES, Answers, Trial, scores
from quantlab.study import Study, Validation
from quantlab.theory import mse

EXPERIMENTS = {
    "groups": "threshold",
    "threshold": "threshold",
    "size": "size",
    "share": "share",
    "prevalence": "prevalence",
    "correlation": "threshold",
}
"""Each experiment, and the column that holds its setting."""
PAPER_REPLICATES = 100
"""For the bootstraps. The default method always runs as it comes."""
MAX_GROUPS = 5000
Runs = Iterator[tuple[str, float, Answers]]


def compare_methods(
    validation: Validation,
    target: Tally,
    *,
    sampling: Sampling,
    experiment: Literal["threshold", "size", "share", "prevalence", "correlation", "groups"] = "threshold",
    methods: Sequence[MethodName] | None = None,
    threshold: float | None = None,
    thresholds: ArrayLike | None = None,
    bands: ArrayLike | None = None,
    reference: Reference | None = None,
    confidence_level: float = 0.95,
    replicates: int = PAPER_REPLICATES,
    rng: int | np.random.Generator | None = None,
    progress: Callable[[float], object] | None = None,
) -> pd.DataFrame:
    """Score the methods on a target whose labels are known. The methods never see those labels.

    Parameters
    ----------
    validation
        The labelled rows that the methods may use.
    target
        A tally with a label on every row. Each of its groups is one trial.
    experiment
        What is varied. `"threshold"` runs over `thresholds`, and adds the `"raw"` share and its MSE in
        `"theory"`. `"size"` and `"share"` resample the groups to a set number of rows or share of positives.
        `"prevalence"` varies the share in samples from all the target's rows. `"correlation"` varies the
        threshold, and scores Pearson's r with `reference`. `"groups"` varies nothing, and gives a row for each
        method and group. Where samples stand in for groups, or groups are given one share, each is estimated
        alone.
    methods
        The methods to score. Left out, they are the default and all the published ones.
    thresholds
        The thresholds to try. Left out, they are spread over the scores.
    reference
        For `"correlation"`: an outside series, with a value for each group.
    progress
        A function that is called with the part that is done, from 0 to 1.
    sampling, threshold, bands, confidence_level, replicates, rng
        As in `estimate`.

    Returns
    -------
    pandas.DataFrame
        A row for each method and setting, with its coverage, width, bias and mse. The column note explains a
        row's gaps, and `.attrs["warnings"]` says what was left out.

    Examples
    --------
    >>> from quantlab import ConfusionMatrix, tally
    >>> known = tally(flagged=[1, 1, 0, 0] * 50, label=[1, 0, 0, 0] * 50, group=["a"] * 100 + ["b"] * 100)
    >>> matrix = ConfusionMatrix(tp=99, fp=100, fn=1, tn=200)
    >>> table = compare_methods(matrix, known, sampling="separate", experiment="groups", methods=["count"])
    >>> table[["group", "truth", "value"]].round(1)
      group  truth  value
    0     a    0.2    0.5
    1     b    0.2    0.5
    """
    if not isinstance(experiment, str) or experiment not in EXPERIMENTS:
        raise InputError(
            f"experiment must be one of {words.listed(EXPERIMENTS, most=9)}, not {experiment!r}."
        )
    if reference is not None and experiment != "correlation":
        raise InputError("reference applies only to experiment 'correlation'.")
    if thresholds is not None and experiment not in ("threshold", "correlation"):
        raise InputError(
            "thresholds applies only to experiments 'threshold' and 'correlation'. Use threshold."
        )
    if not isinstance(target, Tally):
        raise InputError(
            "Comparing methods needs the target's rows with their labels, not only their counts."
        )
    if np.ndim(getattr(validation, "total", 0)):
        raise InputError("Comparing methods takes one confusion matrix, not an array of them.")
    names = _method_names(methods)
    cuts = None if thresholds is None else checked("thresholds", thresholds, low=-np.inf, high=np.inf)
    options: dict[str, Any] = {"confidence_level": confidence_level, "replicates": replicates}
    study = gather(validation, target, sampling=sampling, threshold=threshold, bands=bands, **options)
    _check_size(study, experiment)
    rng = generator(rng)
    seed, notes = int(rng.integers(2**32)), list(sentences(study.diagnostics))
    if reference is None:
        study, split = resampling.with_truth(study, rng)
        notes += split
    rows = study.target.total
    if experiment != "prevalence":
        study, dealt = resampling.with_groups(study, rng)
        notes += dealt
    settings, left_out = _settings(experiment, study, cuts, rng)
    runs = _runs(experiment, study, settings, names, seed, progress)
    if experiment == "correlation":
        table = _correlations(runs, study, reference)
    else:
        table = _by_group(runs) if experiment == "groups" else _scored(runs, experiment, settings)
    table.attrs |= {
        "warnings": (*notes, *left_out, *table.attrs.get("warnings", ())),
        "kind": "experiment",
        "experiment": experiment,
        "rows": rows,
        "threshold": study.cut,
        "confidence_level": study.confidence_level,
        "validation_prevalence": resampling.validation_prevalence(study),
    }
    return table


def _method_names(methods: Sequence[str] | None) -> list[str]:
    if methods is None:
        return [name for name, method in METHODS.items() if method.compared]
    names = [methods] if isinstance(methods, str) else list(methods)
    if not names:
        raise InputError("methods is empty. Name at least one, or leave it out to compare them all.")
    for name in names:
        find_method(name)
    return list(dict.fromkeys(names))


def _check_size(study: Study, experiment: str) -> None:
    groups = study.target.groups
    study.require_plain("Comparing methods", "the paper's methods know only plain rows.")
    if groups is None and experiment == "correlation":
        raise InputError("A correlation needs periods. Name the target's column of dates as its group.")
    if groups is not None and len(groups) > MAX_GROUPS and experiment != "prevalence":
        raise InputError(
            f"The target has {len(groups):,} groups, and methods are compared on at most {MAX_GROUPS:,}. Use "
            "a random sample of the groups."
        )


def _settings(
    experiment: str, study: Study, cuts: FloatArray | None, rng: np.random.Generator
) -> tuple[resampling.Settings, resampling.Notes]:
    if experiment == "groups":
        return {study.cut: study}, ()
    if EXPERIMENTS[experiment] == "threshold":
        return resampling.by_threshold(study, cuts)
    resample = {
        "size": resampling.by_size,
        "share": resampling.by_share,
        "prevalence": resampling.by_prevalence,
    }
    return resample[experiment](study, rng)


def _runs(
    experiment: str,
    study: Study,
    settings: resampling.Settings,
    methods: list[str],
    seed: int,
    progress: Callable[[float], object] | None,
) -> Runs:
    """Each method's answers at each setting. Every run starts from the same seed, so curves are smooth."""
    sweep = EXPERIMENTS[experiment] == "threshold"
    prepared = {setting: Trial(each) for setting, each in settings.items()}
    for i, method in enumerate(methods):
        once = Trial(study).answers(method, seed) if sweep and not METHODS[method].follows_threshold else None
        for j, (setting, trial) in enumerate(prepared.items()):
            yield method, setting, once or trial.answers(method, seed)
            if progress:
                progress((i + (j + 1) / len(prepared)) / len(methods))
    if experiment in ("threshold", "correlation"):
        yield from (("raw", setting, trial.raw) for setting, trial in prepared.items())
    if experiment == "prevalence" and "auto" in methods and study.design.from_target:
        for setting, each in settings.items():
            yield "auto-as-random", setting, Trial(each).as_if_random


def _by_group(runs: Runs) -> pd.DataFrame:
    parts = [pd.DataFrame({"method": method} | answers) for method, _, answers in runs]
    table = pd.concat(parts, ignore_index=True)
    return table.assign(note=table["note"].where(table["value"].isna(), ""))


def _scored(runs: Runs, experiment: str, settings: resampling.Settings) -> pd.DataFrame:
    column = EXPERIMENTS[experiment]
    rows = [{"method": method, column: setting} | scores(answers) for method, setting, answers in runs]
    if experiment == "threshold":
        rows += [{"method": "theory", column: cut} | _theory(trial) for cut, trial in settings.items()]
    return pd.DataFrame(rows, columns=["method", column, *SCORES])


def _theory(trial: Study) -> dict[str, object]:
    """The raw share's MSE at the labelled rows' α, β and prevalence, averaged over the groups' sizes."""
    matrix = representative_matrix(replace(trial, unrelated=False))
    sizes = trial.target.counts(trial.cut, by="group").total
    if not (matrix.positives and matrix.negatives):
        return {
            "groups": 0,
            "missing": len(sizes),
            "note": "The formula needs labelled rows of both classes.",
        }
    expected = mse(matrix.tpr, matrix.fpr, matrix.prevalence, np.maximum(sizes, 1)).mean()
    return {"groups": len(sizes), "missing": 0, "mse": expected, "note": "The formula gives only the MSE."}


def _correlations(runs: Runs, study: Study, reference: Reference | None) -> pd.DataFrame:
    periods = Trial(study).raw
    truth = pd.Series(periods["truth"], periods["group"])
    values, unmatched = matched(truth if reference is None else reference, truth.index)
    rows = [
        {
            "method": method,
            "threshold": cut,
            "note": answers["note"] if np.isnan(answers["value"]).any() else "",
        }
        | correlation(answers["value"], values)
        for method, cut, answers in runs
    ]
    table = pd.DataFrame(rows, columns=["method", "threshold", "periods", "missing", "correlation", "note"])
    table.attrs["unmatched"] = unmatched
    table.attrs["warnings"] = (
        *(
            ["With no reference series, the groups' true shares stand in for one."]
            if reference is None
            else []
        ),
        *(
            f"Left out: {words.rows(len(left), 'group')} {why}: {words.listed(left)}."
            for why, left in unmatched.items()
        ),
    )
    return table
