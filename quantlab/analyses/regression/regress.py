"""`regress`: a table of coefficients, corrected for the errors of the classifier behind one of the columns."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any, Literal

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from quantlab import words
from quantlab.arrays import generator
from quantlab.counts.columns import DESIGN_ROLES
from quantlab.counts.frames import in_memory
from quantlab.designs import Sampling, find_design
from quantlab.diagnostics import NOTE_SHARE, Code, Diagnostic
from quantlab.engine.auto import direct_fit
from quantlab.engine.drawn.linear_model import FAMILIES
from quantlab.errors import InputError
from quantlab.results.joint import Fit, Limits
from quantlab.results.result_tables import fitted_columns, result_table, warned
from quantlab.study import Study

METHOD = "design-based regression"
INTERCEPT = "Intercept"
_ABOUT_THE_MEAN = (Code.NO_OUTPUT, Code.UNLABELLED_STRATUM, Code.CLASS_NOT_SEEN)


def regress(
    frame: Any,
    formula: str | None = None,
    *,
    predicted: Mapping[str, str | Sequence[str]],
    sampling: Sampling,
    family: Literal["linear", "logit", "poisson"] = "linear",
    y: str | None = None,
    x: Sequence[str] | None = None,
    positive: Any = None,
    weight: str | Literal[False] | None = None,
    cluster: str | Literal[False] | None = None,
    stratum: str | Literal[False] | None = None,
    probability: str | None = None,
    bands: ArrayLike | None = None,
    confidence_level: float = 0.95,
) -> pd.DataFrame:
    """A regression whose outcome or covariate comes from a classifier, corrected with the rows that have a label.

    Parameters
    ----------
    frame
        A pandas, Polars, DuckDB or PySpark frame with all the rows. The columns in use are read into memory.
    formula
        Such as `"tone ~ year + outlet"`, with categories and interactions as in the library formulaic. It runs as
        Python code, so never build it from text that you do not trust.
    y, x
        In the place of a formula: the outcome's column, and a list of the covariates'. Nothing is evaluated.
    predicted
        For each column that is labelled on some rows only, the column or columns that predict it. The first of
        them gives the raw coefficients.
    sampling, bands, confidence_level
        As in `estimate`. The labels must have been drawn from these rows, so `"separate"` is refused.
    family
        `"linear"`, `"logit"` for a yes/no outcome, or `"poisson"` for a count.
    positive
        Where the outcome is a column of classes: the one to explain, or a list of them.
    weight, cluster, stratum, probability
        The columns of the design, as in `tally`.

    Returns
    -------
    pandas.DataFrame
        Columns term, raw, value, low, high, standard_error and p_value. `raw` takes the classifier's output as
        true. A logit adds points, points_low and points_high: the average effect of one more unit of the term on
        the chance of a yes, in percentage points. `covariance`, `plot` and `report` take the table.

    Examples
    --------
    The classifier misses half of the positives in the second outlet, which hides that outlet's effect.

    >>> import pandas as pd
    >>> truth, llm = [1, 0, 0, 0] * 50 + [1, 1, 0, 0] * 50, [1, 0, 0, 0] * 100
    >>> rows = pd.DataFrame({"outlet": ["a"] * 200 + ["b"] * 200, "tone": truth, "llm": llm})
    >>> rows["tone"] = rows["tone"].where(rows.index % 200 < 80)
    >>> table = regress(rows, "tone ~ outlet", predicted={"tone": "llm"}, sampling="random")
    >>> table["term"][1], abs(round(float(table["raw"][1]), 2)), round(float(table["value"][1]), 2)
    ('outlet[T.b]', 0.0, 0.25)
    """
    model: dict[str, Any] = {"y": y, "x": x, "predicted": predicted, "family": family, "positive": positive}
    roles: dict[str, Any] = {
        "weight": weight,
        "cluster": cluster,
        "stratum": stratum,
        "probability": probability,
    }
    options: dict[str, Any] = {"sampling": sampling, "bands": bands, "confidence_level": confidence_level}
    return warned(regression_table(frame, formula, **model | roles | options))


def regression_table(
    frame: Any,
    formula: str | None = None,
    *,
    predicted: Mapping[str, str | Sequence[str]],
    family: str,
    y: str | None = None,
    x: Sequence[str] | None = None,
    positive: Any = None,
    **options: Any,
) -> pd.DataFrame:
    """`regress`, with the warnings in `.attrs` only. `options` are the design's columns, and those of `gather`."""
    from quantlab.analyses.regression import coefficients, model_rows, terms  # formulaic is slow to import

    roles = {role: options.pop(role, None) for role in DESIGN_ROLES}
    _check_request(predicted, family, options["sampling"])
    judges = {name: [each] if isinstance(each, str) else list(each) for name, each in predicted.items()}
    table = in_memory(frame)
    model, outputs = (
        terms.model_of(formula, y, x, table.columns),
        [n for each in judges.values() for n in each],
    )
    terms.require_columns([*judges, *outputs], table.columns)
    roles = model_rows.settled_roles(table, [*model.columns, *outputs], judges, roles)
    sure = {name: model_rows.without_unsure(table[name]) for name in judges}
    table, unsure = (
        table.assign(**{name: each[0] for name, each in sure.items()}),
        max(n for _, n in sure.values()),
    )
    used = {name: model_rows.plain_column(table[name]) for name in (*model.columns, *outputs, *judges)}
    design = {f"{role} of {name}": table[name] for role, name in roles.items() if name}
    roles = {role: name and f"{role} of {name}" for role, name in roles.items()}
    table = pd.DataFrame(used | design)
    labelled, outcome = model_rows.check_columns(table, model, judges), model.columns[0]
    if positive is not None or (model.is_plain_outcome and not model_rows.is_numeric(table[outcome])):
        if options["sampling"] == "by-prediction" and not model_rows.is_numeric(verdict := table[outputs[0]]):
            # The classes are about to be pooled, and the rows were drawn from each.
            table["predicted class"], roles["stratum"] = (
                verdict.astype("string").fillna(""),
                "predicted class",
            )
            options = options | {"sampling": "by-stratum"}
        table = model_rows.counting(table, outcome, judges.get(outcome, []), positive)
    studies = {
        name: model_rows.study_of(table, name, each, roles, **options) for name, each in judges.items()
    }
    by_row = {name: both[1] for name, both in studies.items()}
    problem, study = (
        coefficients.RegressionStudy(model, table, labelled, by_row, family),
        next(iter(studies.values()))[0],
    )
    problem.check()

    fit, size = (
        about_the_labels(study, problem.regression.estimator.unrepresented_share, unsure),
        len(problem.names),
    )
    more: dict[str, ArrayLike] = {"p_value": np.nan}
    if any(each.prevents_estimate for each in fit.diagnostics):
        fit = replace(fit, joint=Limits.unknown((size,), (-np.inf, np.inf)))
    else:
        fit = replace(fit, joint=(found := problem.corrected()))
        more = {"p_value": found.p_values()}
        if family == "logit":
            effects = problem.regression.marginal_effects().limits.interval
            points = 100 * np.where(np.equal(problem.names, INTERCEPT), np.nan, effects)
            more |= dict(zip(("points", "points_low", "points_high"), points, strict=True))
    columns = {"term": problem.names, "raw": problem.raw(judges), **fitted_columns(fit), **more}
    about: dict[str, Any] = {
        "family": family,
        "outcome": problem.outcome_name,
        "reference_categories": problem.reference_categories,
        "labels": int(labelled.sum()),
        "rows": len(table),
    }
    about |= {"bounds": None, "threshold": None}
    return result_table(
        pd.DataFrame(columns), kind="regression", fit=fit, study=study, keys=["term"], **about
    )


def _check_request(predicted: object, family: str, sampling: str) -> None:
    if family not in FAMILIES:
        raise InputError(f"family must be one of {words.listed(FAMILIES)}, not {family!r}.")
    if not find_design(sampling).from_target:
        raise InputError(
            "A regression needs labels that were drawn from its own rows. Labels from a separate sample cannot show "
            "how the classifier's errors go with the covariates. Label a random sample of these rows."
        )
    if not isinstance(predicted, Mapping) or not predicted or not all(map(len, predicted.values())):
        raise InputError(
            "predicted must say which column predicts a partly labelled one, as in {'tone': 'llm'}."
        )


def about_the_labels(study: Study, unrepresented: float, unsure: float = 0) -> Fit:
    """What the engine finds of the labels when it is asked for their mean. A coefficient has no bounds, so rows that
    no label stands for and unsure labels cannot widen its interval. They leave it without an estimate."""
    mean = direct_fit(study, generator(None))
    said = tuple(each for each in mean.diagnostics if each.code not in _ABOUT_THE_MEAN)
    if unrepresented:
        slight = unrepresented < NOTE_SHARE
        code = Code.FEW_UNREPRESENTED if slight else Code.UNREPRESENTED
        said += (Diagnostic(code, {"rows_share": unrepresented}, is_note=slight),)
    if unsure := unsure + study.validation.unsure:
        slight = unsure <= max(NOTE_SHARE * study.labels, 1)
        code = Code.FEW_UNSURE_IN_A_MODEL if slight else Code.UNSURE_IN_A_MODEL
        said += (Diagnostic(code, {"rows": words.rows(unsure, "label")}, is_note=slight),)
    return replace(mean, method=METHOD, diagnostics=said)
