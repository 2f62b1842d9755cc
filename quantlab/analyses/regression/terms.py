"""A model's outcome and terms, from a formula or from column names, by the library formulaic."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from formulaic import Formula, ModelSpec
from formulaic.errors import FormulaicError
from formulaic.parser.types import Factor, Term

from quantlab import words
from quantlab.arrays import FloatArray
from quantlab.errors import InputError

MOST_TERMS = 200


@dataclass(frozen=True)
class FormulaSide:
    """One side of a formula, with its categories and transforms fixed."""

    spec: ModelSpec

    @classmethod
    def of(cls, formula: Any, frame: pd.DataFrame) -> tuple["FormulaSide", FloatArray]:
        """The side as `frame` fixes it, and its values there."""
        matrix = _evaluated(ModelSpec(formula=formula, na_action="ignore", output="numpy"), frame)
        return cls(matrix.model_spec), np.asarray(matrix, dtype=np.float64)

    def on(self, frame: pd.DataFrame) -> FloatArray:
        return np.asarray(_evaluated(self.spec, frame), dtype=np.float64)

    @property
    def names(self) -> list[str]:
        return list(self.spec.column_names)

    @property
    def reference_categories(self) -> dict[str, str]:
        """For each column of categories, the one that has no term, so that the others are measured against it."""
        found = {}
        for factor, contrasts in self.spec.factor_contrasts.items():
            unnamed = [level for level in contrasts.levels if f"{factor}[T.{level}]" not in self.names]
            if len(unnamed) == 1:
                found[str(factor)] = str(unnamed[0])
        return found

    def depends_on(self, columns: Collection[str]) -> np.ndarray:
        """Which of its values change with any of `columns`."""
        depends = np.zeros(len(self.names), dtype=bool)
        for name in set(columns) & set(self.spec.variable_indices):
            depends[self.spec.variable_indices[name]] = True
        return depends


def _evaluated(spec: ModelSpec, frame: pd.DataFrame) -> Any:
    try:
        with np.errstate(all="ignore"):
            return spec.get_model_matrix(frame, context={})
    except (FormulaicError, ValueError, TypeError) as error:
        raise InputError(f"The formula cannot be worked out on these rows. {error}") from None


@dataclass(frozen=True)
class ModelFormula:
    """The two sides of a formula, before they have seen any rows."""

    outcome: Any
    terms: Any
    columns: list[str]
    """Those that either side uses, with the outcome's first."""

    @property
    def is_plain_outcome(self) -> bool:
        """Whether the outcome is one column as it stands."""
        return [factor.expr for term in self.outcome for factor in term.factors] == self.columns[:1]


def model_of(
    formula: str | None, y: str | None, x: Sequence[str] | None, available: Collection[str]
) -> ModelFormula:
    """A formula runs as Python code. The names in `y` and `x` are only ever looked up."""
    if (formula is None) == (y is None) or (formula is not None and x is not None):
        raise InputError("Give either a formula, such as 'tone ~ year + outlet', or the columns as y and x.")
    if y is None:
        model = _parsed(formula, available)
    else:
        x = [x] if isinstance(x, str) else list(dict.fromkeys(x or ()))
        if y in x:
            raise InputError(f"Column {y!r} is the outcome, so it cannot be a covariate too.")
        outcome, *terms = (Term([Factor(name, eval_method="lookup")]) for name in (y, *x))
        intercept = Term([Factor("1", eval_method="literal")])
        model = ModelFormula(Formula([outcome]), Formula([intercept, *terms]), [y, *x])
    require_columns(model.columns, available)
    return model


def _parsed(formula: object, available: Collection[str]) -> ModelFormula:
    try:
        sides: Any = Formula(formula if isinstance(formula, str) else "")
        outcome, terms = sides.lhs, sides.rhs
        used = [str(name) for side in (outcome, terms) for name in sorted(side.required_variables)]
    except (FormulaicError, SyntaxError, AttributeError) as error:
        cause = "" if isinstance(error, AttributeError) else f" {str(error).splitlines()[0]}"
        raise InputError(
            f"The formula must name the outcome and then the terms, as in 'tone ~ year + outlet'.{cause}"
        ) from None
    # A method of a column, as in `topic.isin([1, 2])`, is listed with the column's name in front.
    return ModelFormula(
        outcome, terms, list(dict.fromkeys(n if n in available else n.split(".")[0] for n in used))
    )


def require_columns(names: Sequence[str], available: Collection[str]) -> None:
    for name in names:
        if name not in available:
            raise InputError(f"There is no column {name!r}. The columns are {words.listed(available)}.")


def first_redundant(x: FloatArray) -> int | None:
    """The first column that the earlier ones determine, if any."""
    products = x.T @ x
    scale = np.sqrt(np.maximum(np.diag(products), 1e-300))
    correlation = products / np.outer(scale, scale)
    return next(
        (at for at in range(len(scale)) if np.linalg.eigvalsh(correlation[: at + 1, : at + 1])[0] < 1e-12),
        None,
    )
