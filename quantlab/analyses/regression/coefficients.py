"""From a regression's rows to its coefficients, raw and corrected."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from itertools import product
from math import prod

import numpy as np
import pandas as pd

from quantlab import words
from quantlab.analyses.regression.model_rows import as_judged, is_numeric
from quantlab.analyses.regression.terms import MOST_TERMS, FormulaSide, ModelFormula, first_redundant
from quantlab.arrays import FloatArray
from quantlab.engine.drawn import estimators
from quantlab.engine.drawn.estimator import DifferenceEstimator
from quantlab.engine.drawn.linear_model import FAMILIES, Imputation, ModelMatrix, Regression, solve
from quantlab.engine.drawn.predictions import Prediction, predicted, two_values
from quantlab.errors import InputError
from quantlab.results.influences import Influences
from quantlab.study import Study

LABELS_FOR_A_TERM = 5
MOST_SCENARIOS = 64
_POSSIBLE = {"linear": (-np.inf, np.inf), "logit": (0, 1), "poisson": (0, np.inf)}


@dataclass(frozen=True)
class RegressionStudy:
    """A model with its rows. Each study has a cell for each row."""

    model: ModelFormula
    rows: pd.DataFrame
    labelled: np.ndarray
    studies: Mapping[str, Study]
    """For each partly labelled column."""
    family: str

    @cached_property
    def filled(self) -> pd.DataFrame:
        """The model's columns, with the labels' values repeated in the gaps, which fixes categories and transforms."""
        rows, own = self.rows[self.model.columns], np.flatnonzero(self.labelled)
        source = np.where(self.labelled, np.arange(len(rows)), np.resize(own, len(rows)))
        return rows.assign(**{name: rows[name].array[source] for name in self.studies})

    @cached_property
    def _sides(self) -> tuple[FormulaSide, FormulaSide, ModelMatrix]:
        (outcome, y), (terms, x) = (
            FormulaSide.of(side, self.filled) for side in (self.model.outcome, self.model.terms)
        )
        if y.shape[1] != 1:
            raise InputError(f"The outcome must be one number, and not {words.listed(outcome.names)}.")
        return outcome, terms, ModelMatrix(x, y[:, 0])

    @property
    def names(self) -> list[str]:
        return self._sides[1].names

    @property
    def reference_categories(self) -> dict[str, str]:
        return self._sides[1].reference_categories

    @property
    def outcome_name(self) -> str:
        return self._sides[0].names[0]

    def cells_with(self, values: Mapping[str, object]) -> ModelMatrix:
        """The terms and the outcome, had the partly labelled columns these values."""
        (outcome, terms, known), rows = self._sides, self.filled.assign(**values)
        return ModelMatrix(
            terms.on(rows) if terms.depends_on(values).any() else known.x,
            outcome.on(rows)[:, 0] if outcome.depends_on(values).any() else known.y,
        )

    def check(self) -> None:
        """Raise for a model that these rows and labels cannot fit."""
        outcome, _, (x, y) = self._sides
        names, labels, (least, most) = self.names, self.labelled.sum(), _POSSIBLE[self.family]
        if not 0 < len(names) <= MOST_TERMS:
            raise InputError(f"The model has {len(names):,} terms, and may have from 1 to {MOST_TERMS}.")
        for name, finite in zip([*outcome.names, *names], [np.isfinite(y), *np.isfinite(x).T], strict=True):
            if not finite.all():
                raise InputError(f"{name!r} is not a finite number in {words.rows((~finite).sum())}.")
        if y.min() < least or y.max() > most:
            raise InputError(
                f"The outcome {outcome.names[0]!r} runs from {y.min():g} to {y.max():g}, which a {self.family} model "
                "cannot give. Use a linear one, or say which values count as positive."
            )
        if labels < LABELS_FOR_A_TERM * len(names):
            raise InputError(
                f"Column {next(iter(self.studies))!r} has {words.rows(labels, 'label')}, and a model with "
                f"{words.rows(len(names), 'term')} needs at least {LABELS_FOR_A_TERM * len(names)}. Label more rows, "
                "or use fewer terms."
            )
        if (at := first_redundant(x)) is not None:
            raise InputError(
                f"The term {names[at]!r} is constant or follows from the other terms. Leave one out."
            )
        for name, column in self.filled.items():
            if not is_numeric(column) and (seen := column[self.labelled].value_counts()).min() < 2:
                raise InputError(
                    f"Column {name!r} has {words.rows(seen.min(), 'labelled row')} with the value {seen.idxmin()!r}, "
                    "too few to correct it. Label more such rows, or merge that value with another."
                )
        if (at := first_redundant(x[self.labelled])) is not None:
            raise InputError(
                f"The labelled rows do not differ in the term {names[at]!r}, so nothing corrects it. Label rows of "
                "each kind, or leave it out."
            )

    @cached_property
    def regression(self) -> Regression:
        outcome, terms, (x, y) = self._sides
        known = [x[:, ~terms.depends_on(self.studies)], y[:, None][:, ~outcome.depends_on(self.studies)]]
        covariates = np.hstack(known)
        each = {name: list(self._possible(name, covariates)) for name in self.studies}
        if prod(map(len, each.values())) > MOST_SCENARIOS:
            raise InputError(
                f"The predicted columns have more than {MOST_SCENARIOS} combinations of classes. Merge some."
            )
        scenarios = [
            Imputation(
                self.cells_with({name: value for name, (value, _) in zip(each, chosen, strict=True)}),
                np.prod([chance.value for _, chance in chosen], axis=0),
                np.prod([chance.held_out for _, chance in chosen], axis=0),
            )
            for chosen in product(*each.values())
        ]
        first = self._estimators[next(iter(self.studies))][0]
        return Regression(
            first, ModelMatrix(x[self.labelled], y[self.labelled]), scenarios, FAMILIES[self.family]
        )

    @cached_property
    def _estimators(self) -> dict[str, list[DifferenceEstimator]]:
        return {name: estimators(study) for name, study in self.studies.items()}

    def _possible(self, name: str, covariates: FloatArray) -> Iterator[tuple[object, Prediction]]:
        """The values that a partly labelled column may have, each with its chance in every row."""
        column, found = self.rows[name], self._estimators[name]
        if is_numeric(column):
            yield from two_values(predicted(found[0], covariates), found[0])
            return
        chances = [predicted(each, covariates) for each in found[1 : len(column.cat.categories)]]
        rest = Prediction(*(1 - np.sum(each, axis=0) for each in zip(*chances, strict=True)))
        for at, chance in enumerate([rest, *chances]):
            yield pd.Categorical.from_codes(np.full(len(column), at), dtype=column.dtype), chance

    def corrected(self) -> Influences:
        solution = self.regression.solution
        if not solution.converged:
            size = abs(solution.coefficients) * self._sides[2].x.std(0)
            raise InputError(
                f"The coefficient of {self.names[size.argmax()]!r} has no finite value: by the labels, that term "
                "separates the outcome's values completely, or too few of them bear on it. Label more rows, merge "
                "rare values, or leave it out."
            )
        return self.regression.coefficients()

    def raw(self, judges: Mapping[str, list[str]]) -> FloatArray:
        """The coefficients with each first judge's output taken as true, on the rows that have one."""
        judged = {name: as_judged(self.rows[name], self.rows[each[0]]) for name, each in judges.items()}
        values = {name: each for name, each in judged.items() if each is not None}
        if len(values) < len(judges):
            return np.full(len(self.names), np.nan)
        usable = ~pd.DataFrame(values).isna().any(axis=1).to_numpy()
        x, y = self.cells_with({name: each.where(usable, self.filled[name]) for name, each in values.items()})
        weight = self.regression.target_weight * usable
        if not (weight.any() and np.isfinite(x).all() and np.isfinite(y).all()):
            return np.full(len(self.names), np.nan)
        solution = solve(FAMILIES[self.family], [(ModelMatrix(x, y), weight / weight.sum())])
        return np.where(solution.converged, solution.coefficients, np.nan)
