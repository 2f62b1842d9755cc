"""Draw the rows to label."""

import warnings
from collections.abc import Sequence
from dataclasses import replace
from typing import Any, Literal

import numpy as np
import pandas as pd

from quantlab import words
from quantlab.arrays import IntArray, checked_number, generator
from quantlab.designs import DESIGNS
from quantlab.errors import AmbiguousInput, InputError
from quantlab.readers.sources import Source, content
from quantlab.sheets.changed_target import locate
from quantlab.sheets.filled import FilledSheet
from quantlab.sheets.finding_rows import Match
from quantlab.sheets.format import (
    DESIGN,
    HISTOGRAM,
    ID,
    KEY,
    LABEL,
    OF_TARGET,
    ORDER,
    OWN_COLUMNS,
    SheetDesign,
    digest,
    fingerprint,
    group_print,
    outcome_of,
    scores_of,
    weight_sums,
)
from quantlab.sheets.order import SheetOrder
from quantlab.sheets.picking import MAX_SHEET_ROWS, pick
from quantlab.sheets.pooling import missing_rounds
from quantlab.sheets.reading_back import matching_target, regrouped_target, rounds_of
from quantlab.sheets.rounds import Round, gathered, pooled_design
from quantlab.sheets.score_histogram import ScoreHistogram
from quantlab.sheets.target_file import TargetFile, open_target
from quantlab.spreadsheets import disarmed

UNITS = ("rows", "entities", "clusters")
HISTOGRAM_COPIES = 3
"""The histogram is long, so only the rows that are labelled first carry it."""


def draw_sheet(
    target: Source,
    labels: SheetOrder | int,
    *,
    earlier: Sequence[FilledSheet | Source] = (),
    labelled: Literal["rows", "entities", "clusters"] | None = None,
    threshold: float | None = None,
    blind: bool = True,
    only: str | None = None,
    rng: int | np.random.Generator | None = None,
    same_target: bool = False,
    **answers: Any,
) -> pd.DataFrame:
    """Draw the rows to label. Any first part of them is a random sample too.

    Parameters
    ----------
    target, only, **answers
        A file or frame of predictions, read as by `read_predictions`.
    labels
        A plan, or how many to draw at random.
    earlier
        The sheets of earlier rounds, as files, frames or from `read_sheet`. Their rows are not drawn again.
        A plan that was made with `earlier` brings its own.
    labelled, threshold
        Without a plan: what is drawn, and the threshold of scores that are not probabilities. It is `"rows"`,
        whole `"entities"` (groups), or whole `"clusters"`, such as each system's answer to the same prompts.
    blind
        Leaves out the classifier's output, which would sway the labeller, and of whole clusters the group.
    rng
        A seed or a NumPy generator. The default is a fixed seed.
    same_target
        As for `read_sheet`.

    Returns
    -------
    pandas.DataFrame
        The rows with their other columns and an empty `label` column, for `read_sheet`. No cell is a formula.

    Examples
    --------
    >>> import pandas as pd
    >>> rows = pd.DataFrame({"item": range(100), "score": [0.1, 0.9] * 50})
    >>> first = draw_sheet(rows, 60)
    >>> second = draw_sheet(rows, 40, earlier=[first])
    >>> len({*first["item"], *second["item"]})
    100
    """
    plan = labels if isinstance(labels, SheetOrder) else None
    rounds, target = gathered([*rounds_of(earlier), *(plan.rounds if plan else ())]), content(target)
    for missing in missing_rounds(rounds):
        if not plan or missing not in plan.warnings:
            warnings.warn(missing, stacklevel=2)
    found = _found(target, rounds, only, {**(plan.answers if plan else {}), **answers}, same_target)
    file, before, pilot = found.file, [each.design for each in rounds], found.pilot
    order = plan or _at_random(labels, labelled, threshold, file, before)
    if (labelled or order.labelled, threshold or order.threshold) != (order.labelled, order.threshold):
        raise InputError("A plan says what is labelled, and at which threshold. Give those to plan_labels.")
    design = _design(found, before, order)
    if order.pilot_design and not rounds and len(pilot := _pilot(file, order)):
        before = [replace(design, **order.pilot_design)]
    unsure = file.unsure if len(pilot) else pilot.index
    taken = file.rows.index.isin(np.concatenate([pilot.index, unsure, *found.places]))
    # One seed would otherwise give a later round the neighbours of an earlier one's rows.
    stream = generator(rng).spawn(len(rounds))[-1] if rounds else generator(rng)
    picked = pick(file.rows, taken, design, order, stream)
    sampling, bands = pooled_design([*before, design])
    design = replace(design, sampling=sampling, bands=design.bands if design.doubts else bands)
    design = replace(design, size=len(picked), pilot=len(pilot), unsure=len(unsure))
    design = replace(design, draw=digest(design.encoded().encode() + picked.astype("<i8").tobytes(), 3))
    return _laid_out(file, picked, design, ScoreHistogram.of(file.recorded, design.cuts, pilot), blind)


def _at_random(
    labels: Any, labelled: str | None, threshold: float | None, file: TargetFile, before: list[SheetDesign]
) -> SheetOrder:
    """The order for so many labels without a plan. It keeps what the last sheet was drawn for."""
    size = checked_number("labels", labels, low=1, high=MAX_SHEET_ROWS)
    if size % 1:
        raise InputError(f"labels must be a whole number, not {labels}.")
    if labelled not in (None, *UNITS):
        raise InputError(f"labelled must be one of {words.listed(UNITS)}, not {labelled!r}.")
    order = SheetOrder(
        labels=int(size),
        allocation=(int(size),),
        labelled=labelled or (before[-1].labelled if before else "rows"),
        threshold=threshold,
        question="difference" if labelled == "clusters" else "overall",
        outcome=outcome_of(file.answers),
    )
    if not before:
        return order
    last = before[-1]
    return replace(
        order, question=last.question, wanted_margin=last.margin, confidence_level=last.confidence_level
    )


def _found(
    target: Source, rounds: list[Round], only: str | None, answers: dict[str, Any], same_target: bool
) -> Match:
    """The target, and the earlier sheets' rows in it."""
    if not rounds:
        file = open_target(target, only, answers)
        return Match(file, [], file.labels.iloc[:0])
    found = locate(rounds, matching_target(rounds, target, answers), same_target)
    if found.closed:
        raise InputError(
            f"{found.closed} They still give an estimate, but no round can be added. Start afresh."
        )
    regrouped = regrouped_target(rounds[-1].design, found.file, target, answers)
    if regrouped and (
        DESIGNS[rounds[-1].design.sampling].role or len(regrouped.rows) != len(found.file.rows)
    ):
        raise InputError("The earlier sheets cannot be continued with these groups. Leave group out.")
    return replace(found, file=regrouped or found.file)


def _design(found: Match, before: list[SheetDesign], order: SheetOrder) -> SheetDesign:
    """The new sheet's own design, before its rows are drawn."""
    file, threshold = found.file, order.threshold
    if not order.labels:
        raise InputError("There is nothing more to draw: the plan is for no further labels.")
    if before and (unit := before[-1].labelled) != order.labelled:
        raise InputError(f"The earlier sheets are of {unit}, so this one cannot be of {order.labelled}.")
    if order.outcome != outcome_of(file.answers) or (order.band_factors and "weight" not in file.rows):
        raise InputError(
            "The plan was made for a target with other weights, classes or bounds. Give draw_sheet the same "
            "options with which that target was read."
        )
    if order.outcome == "share":
        threshold = _threshold(file, before[-1].threshold if before and threshold is None else threshold)
    return SheetDesign(
        sampling=order.sampling,
        labelled=order.labelled,
        size=0,
        rows=len(file.recorded),
        no_output=len(file.rows) - len(file.recorded),
        no_group=len(file.counted) - len(file.rows),
        target=fingerprint(file.recorded),
        bands=_bands(file, order, threshold),
        threshold=threshold,
        topic=file.topic,
        answers=file.answers,
        after=tuple(dict.fromkeys(draw for each in before for draw in (*each.after, each.draw))),
        margin=order.wanted_margin,
        confidence_level=order.confidence_level,
        groups=group_print(file.recorded),
        slack=found.slack,
        positive=file.positive,
        classes=file.classes,
        question=order.question,
        doubts=order.band_factors,
        weights=weight_sums(file.recorded),
    )


def _pilot(file: TargetFile, plan: SheetOrder) -> pd.Series:
    """The labels that the plan adds to, which must be the file's own since no sheet holds them."""
    labels = file.labels
    if plan.labelled == "entities" and "group" in file.rows:
        count = file.rows["group"][labels.index].nunique()
    else:
        count = len(labels)
    if count == plan.labels_so_far:
        return labels
    warnings.warn(
        f"The plan adds to {words.rows(plan.labels_so_far, 'label')} that the target file does not hold, so this "
        "sheet may repeat their rows and does not count them. If they are on sheets, pass those as earlier.",
        stacklevel=3,
    )
    return labels.iloc[:0]


def _hidden(file: TargetFile, labelled: str) -> list[str]:
    """The columns that a blind sheet leaves out."""
    systems = file.understood.roles.groups if labelled == "clusters" else ()
    return [name for name in file.table if name in (*file.giveaways, *systems)]


def _laid_out(
    file: TargetFile, picked: IntArray, design: SheetDesign, histogram: ScoreHistogram, blind: bool
) -> pd.DataFrame:
    shown = (
        file.table.loc[picked]
        .drop(columns=_hidden(file, design.labelled) if blind else [])
        .reset_index(drop=True)
    )
    shown = shown.rename(columns={name: name + OF_TARGET for name in OWN_COLUMNS})
    shown.insert(0, ID, [design.row_id(position) for position in picked.tolist()])
    order, scores = np.arange(1, len(picked) + 1), scores_of(file.rows)[picked]
    own = {
        LABEL: None,
        ORDER: order,
        DESIGN: design.encoded(),
        KEY: [design.key(position, score) for position, score in scores.items()],
        HISTOGRAM: pd.Series([histogram.encoded()] * HISTOGRAM_COPIES),
    }
    return shown.assign(**own).apply(lambda column: column.map(disarmed)).rename(columns=disarmed)


def _threshold(file: TargetFile, threshold: float | None) -> float | None:
    """Asked for now if it will be needed, so that the filled sheet raises no question."""
    if threshold is not None:
        return checked_number("threshold", threshold, low=-np.inf, high=np.inf)
    if "score" in file.rows and not file.rows["score"].dropna().between(0, 1).all():
        raise AmbiguousInput(
            "The scores are not probabilities. Above which one is a row flagged?", "threshold"
        )
    return None


def _bands(file: TargetFile, plan: SheetOrder, threshold: float | None) -> tuple[float, ...] | None:
    if not DESIGNS[plan.sampling].uses_bands:
        return plan.bands
    if file.tally().has_scores:
        return plan.bands or (0.5 if threshold is None else threshold,)
    if plan.bands not in (None, (0.5,)):
        raise InputError("The plan draws by score, but this target has only verdicts. Plan with this target.")
    return None
