"""The small-area model: each target row's chance of being positive, given its score and its group.

    logit P(label = 1) = a + f(x) + c·m + u

x is the row's verdict or score, m the logit prevalence that its group's scores suggest, and u the group's
own effect. With error rates that all groups share, c is 1; with predictive values that they share, c is 0.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from quantlab import words
from quantlab.arrays import FloatArray, IntArray
from quantlab.counts import UNLABELLED, Tally
from quantlab.diagnostics import Diagnostic, found
from quantlab.diagnostics.groups import GroupCode
from quantlab.engine.checks import design_diagnostics
from quantlab.engine.groups.small_area.chunks import Chunk
from quantlab.engine.groups.small_area.mixed import Posterior, Problem, posterior
from quantlab.engine.groups.small_area.predictors import Correction, coarse
from quantlab.engine.representative import representative
from quantlab.study import Study

METHOD = "small-area"
FEW_GROUPS = 10
_FAR = 1.0
"""A group is far from the labelled ones when its odds lie beyond theirs by a factor of e to this power."""
_FREEDOM = 10
"""An unlabelled group's u is drawn from Student's t, since some groups stray further than a normal allows."""
_CHUNK = 1_000_000
_NOISE = 1_000_000
_KNOTS = np.array([0.25, 0.5, 0.75])
_SEPARATE = (
    "Error rates vary between the target's groups as they do between the labelled groups, around the same "
    "average."
)
_FROM_TARGET = "That holds within each group, and groups without labels are like those with labels."


@dataclass(frozen=True, kw_only=True)
class _Groups:
    """What the model knows of some groups before it sees their labels."""

    terms: FloatArray
    """A row for each group: m within the labelled groups' range, m beyond it, and m's errors from β and α."""
    scale: FloatArray
    """u's standard deviation over σ."""
    doubt: FloatArray
    """m's standard deviation."""


@dataclass(frozen=True, kw_only=True)
class GroupModel:
    """A fitted model. A draw has the same parameters in every chunk; given a draw, rows are independent."""

    cells: Tally
    unseen: NDArray[np.bool_]
    row_terms: FloatArray
    group_terms: FloatArray
    labelled_as: IntArray
    """Each target group's position among the labelled groups, or −1."""
    scale: FloatArray
    least_sd: FloatArray
    posterior: Posterior
    assumption: str
    diagnostics: tuple[Diagnostic, ...]
    seed: int

    def chunks(self, only: list[int] | None = None) -> Iterator[Chunk]:
        """The target's groups in order, a bounded number of cells at a time; or `only` those, one by one."""
        count = len(self.scale)
        starts = np.searchsorted(self.cells.group, np.arange(count + 1))
        batch = starts[:-1] // max(_CHUNK // len(self.posterior.sigma), 1)
        edges = [*np.flatnonzero(np.diff(batch, prepend=-1)), count]
        for first, last in [(group, group + 1) for group in only] if only else pairwise(edges):
            yield self._chunk(slice(first, last), starts)

    @cached_property
    def _noise(self) -> tuple[FloatArray, IntArray]:
        """Runs of noise, as rows, and each group's run: from Student's t if it has no labels, and else normal.

        Where groups are many their runs overlap, but no two groups have the same number in the same draw.
        """
        rng, groups, draws = np.random.default_rng(self.seed), len(self.scale), len(self.posterior.sigma)
        stride = draws if groups * draws <= _NOISE else 1
        runs = groups if stride > 1 else max(groups, _NOISE)
        size = runs * stride + draws
        noise = np.append(rng.standard_t(_FREEDOM, size), rng.standard_normal(size))
        start = rng.choice(runs, groups, replace=False) * stride + size * (self.labelled_as >= 0)
        return np.lib.stride_tricks.sliding_window_view(noise, draws), start

    def _chunk(self, groups: slice, starts: IntArray) -> Chunk:
        fitted, part = self.posterior, slice(starts[groups.start], starts[groups.stop])
        runs, start = self._noise
        sd = np.maximum(self.scale[groups, None] * fitted.sigma, self.least_sd[groups, None])
        effects = fitted.effects(self.labelled_as[groups], sd, runs[start[groups]])
        group, label = self.cells.group[part], self.cells.label[part]
        log_odds = np.hstack([self.group_terms[group], self.row_terms[part]]) @ fitted.coefficients.T
        log_odds += effects[group - groups.start]
        chance = _chances(log_odds)
        known = label != UNLABELLED
        chance[known] = label[known, None]
        return Chunk(
            starts=starts[groups] - part.start,
            rows=self.cells.count[part],
            chance=chance,
            known=known,
            unseen=self.unseen[part],
        )


def _chances(log_odds: FloatArray) -> FloatArray:
    """SciPy's expit, in place. This takes a third of its time, which is most of the time for many groups."""
    with np.errstate(over="ignore"):
        odds_against = np.exp(np.negative(log_odds, out=log_odds), out=log_odds)
    odds_against += 1
    return np.reciprocal(odds_against, out=odds_against)


def has_grouped_labels(study: Study) -> bool:
    """Whether the model applies: both sides have groups, and separate labels show the classifier working."""
    validation = study.validation
    if not (study.grouped and isinstance(validation, Tally)):
        return False
    if study.design.from_target:
        return bool(study.unseen_share < 1)
    rows = coarse(validation.labelled, study)
    return bool(np.ptp(rows.label) and Correction.of(rows).beats_chance)


def fit_group_model(study: Study, rng: np.random.Generator) -> GroupModel:
    """Fit to the labelled rows, with `study.replicates` draws."""
    validation, target, separate = study.validation, study.target, not study.design.from_target
    assert isinstance(validation, Tally) and isinstance(target, Tally)
    labelled = coarse(validation.labelled, study)
    counted = target if study.labels_known else target.unlabelled
    cells = coarse(counted, study)
    assert labelled.groups is not None and cells.groups is not None
    # Separate labels say nothing about the prevalence of a target group with the same name.
    labelled_as = np.full(len(cells.groups), -1) if separate else labelled.group_positions(cells.groups)
    seen, wanted = _describe(study, cells, labelled.groups, labelled_as)
    row_terms = _row_terms(labelled, labelled, study)
    slope, bends = 12 if study.scores else 4, [2] * (row_terms.shape[1] - 2)
    # For c inside and outside the labelled range, the errors of β and α, a, and f's slope, bends and steps.
    prior_sd = np.array([*([0.1, 0.1] if separate else [0.5, 0.5]), 1, 1, 3, slope, *bends])
    problem = Problem(
        design=np.hstack([seen.terms[labelled.group], row_terms]),
        group=labelled.group,
        positives=labelled.count * labelled.label,
        rows=labelled.count,
        scale=seen.scale,
        prior_mean=np.pad([1.0, 1.0], (0, len(prior_sd) - 2)),
        prior_sd=prior_sd,
    )
    fitted = posterior(problem, study.replicates, rng)
    far = np.abs(wanted.terms[:, 1]) > _FAR
    return GroupModel(
        cells=cells,
        unseen=study.unseen_bands[_bands(cells)],
        seed=int(rng.integers(2**63)),
        row_terms=_row_terms(cells, labelled, study),
        group_terms=wanted.terms,
        labelled_as=labelled_as,
        scale=wanted.scale,
        least_sd=wanted.doubt * (separate | far),
        posterior=fitted,
        assumption=_SEPARATE if separate else f"{study.design.assumption} {_FROM_TARGET}",
        diagnostics=_diagnostics(study, labelled, labelled_as, far, fitted.converged),
    )


def _bands(rows: Tally) -> IntArray:
    """Of `coarse` rows."""
    return np.asarray(rows.strata)[rows.stratum]


def _row_terms(rows: Tally, labelled: Tally, study: Study) -> FloatArray:
    """1 and x; with scores, also x's hinges and a step between bands. They are centred on the labelled rows.

    The steps make the fit right on average in each band. Without them, it would follow the bands that were
    drawn most, and misjudge the large ones that were drawn least.
    """
    knots = _KNOTS if study.scores else np.empty(0)
    steps = np.unique(_bands(labelled))[1:] if study.scores else np.empty(0)
    ours, theirs = (
        np.column_stack([t.score, np.abs(t.score[:, None] - knots), _bands(t)[:, None] >= steps])
        for t in (rows, labelled)
    )
    return np.column_stack([np.ones(len(ours)), ours - np.average(theirs, axis=0, weights=labelled.count)])


def _describe(study: Study, cells: Tally, names: pd.Index, labelled_as: IntArray) -> tuple[_Groups, _Groups]:
    """The labelled groups (`names`) and the target's. A group on both sides is described by its target rows."""
    reweighted = representative(study)
    assert isinstance(reweighted, Tally)
    separate, shared = not study.design.from_target, labelled_as >= 0
    typical = coarse(reweighted, study)
    correction = Correction.of(typical.labelled)
    # A group drops out of the reweighted rows if all its labels lie in bands that the target lacks.
    seen = np.vstack([correction.flags(typical.labelled, typical.labelled.count), [0, 0]])
    seen = seen[typical.labelled.group_positions(names)]
    wanted = correction.flags(cells, cells.count * (cells.label == UNLABELLED) if separate else cells.count)
    seen[labelled_as[shared]] = wanted[shared]
    order = np.r_[: len(seen), np.where(shared, labelled_as, len(seen) + np.cumsum(~shared) - 1)]

    def guess(by: Correction) -> FloatArray:
        first = by.guess(seen)
        return np.hstack([first[:2], by.guess(wanted[~shared], None if separate else first)[:2]])[:, order]

    m, variance = guess(correction)
    ours, theirs = slice(len(seen)), slice(len(seen), None)
    inside = np.clip(m, m[ours].min(), m[ours].max())
    errors = [(guess(correction.improved(label, 2))[0] - m) / 2 if separate else 0 * m for label in (0, 1)]
    terms = np.column_stack([inside, m - inside, *errors])
    terms -= terms[ours].mean(0)
    terms[ours, 2:] = 0
    scale = np.sqrt((1 + variance / variance[ours].mean()) / 2)
    first, second = (
        _Groups(terms=terms[s], scale=scale[s], doubt=np.sqrt(variance[s])) for s in (ours, theirs)
    )
    return first, second


def _diagnostics(
    study: Study, labelled: Tally, labelled_as: IntArray, far: NDArray[np.bool_], converged: bool
) -> tuple[Diagnostic, ...]:
    groups, separate = int(labelled.group.max()) + 1, not study.design.from_target
    return (
        *design_diagnostics(replace(study, by_group=False)),
        *found(
            np.ptp(labelled.label) == 0,
            GroupCode.ONE_CLASS,
            kind="positive" if labelled.label[0] else "negative",
        ),
        *found(
            groups < FEW_GROUPS and (labelled_as < 0).any(),
            GroupCode.FEW_GROUPS,
            groups=words.rows(groups, "group"),
        ),
        *found(
            far.any() and not separate,
            GroupCode.FAR_GROUPS,
            far=far.sum(),
            groups=words.rows(len(far), "group"),
        ),
        *found(not converged, GroupCode.NOT_CONVERGED),
    )
