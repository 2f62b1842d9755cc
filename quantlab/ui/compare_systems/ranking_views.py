"""The ranking, the differences and the judge's errors."""

from dataclasses import replace

import pandas as pd

from quantlab import words
from quantlab.analyses.differences import difference
from quantlab.analyses.ranks import rank_sentences
from quantlab.analyses.ranks.judge import agreement_table
from quantlab.plots import system_figures as plots
from quantlab.ui import show
from quantlab.ui.cache import remembered
from quantlab.ui.compare_systems.rank_arguments import RankArguments, pick_pair
from quantlab.ui.estimate.change_view import show_difference

_SHARES = ("raw", "value", "low", "high")
_RATES = ("tpr", "tpr_low", "tpr_high", "fpr", "fpr_low", "fpr_high", "judge_agreement", "rater_agreement")
_HEADINGS = {"group": "system"}


def answer(question: RankArguments) -> None:
    """Who is ahead, in a sentence. Between two systems, their difference follows at once."""
    found = question.found
    show.answer(show.text(rank_sentences.headline(found)))
    if found.is_corrected and len(found.names) == 2 and not question.are_battles:
        _difference(question, *found.order)
    elif said := rank_sentences.against_the_judge(found):
        show.remark(show.text(said))
    if said := found.about.get("first_position", ""):
        show.remark(show.text(said))
    show.warnings(found.estimate.warnings, found.estimate.notes)


def ranking(question: RankArguments) -> None:
    found, truth = question.found, question.source.truth
    table = found.table
    if not found.is_corrected:
        show.figure(plots.ranks(table), "Uncorrected ranking")
        return
    level = words.level(found.study.confidence_level)
    caption = f"Each bar is a {level} interval. The places under the names hold for all systems at once, at {level}."
    drawn = plots.ranks(table if truth is None else table.assign(truth=table["group"].map(truth)))
    show.figure(drawn, "Ranking", caption=caption)
    show.basis(found.fit.method, found.fit.assumption)


def differences(question: RankArguments) -> None:
    found = question.found
    unit = " in percentage points" if found.estimate.bounds is None else ""
    caption = (
        f"The row's system less the column's{unit}. ▲ is ahead and ▼ behind, with all pairs tested at once. An "
        "interval holds for its own pair, so one can leave out 0 and have no mark."
    )
    if len(found.names) > plots.MOST_IN_THE_GRID:
        caption += f" These are the first {plots.MOST_IN_THE_GRID} systems; the table has every pair."
    show.figure(plots.grid(found.pairs, list(found.names[found.order])), "Differences", caption=caption)
    if len(found.names) == 2 or question.are_battles:
        return
    first, second = pick_pair(question)
    stands_out = _difference(question, first, second)
    clear = found.pairs["clear"]
    if not clear.get((first, second), clear.get((second, first))):
        among = "That holds for this pair by itself. With all pairs tested at once, " if stands_out else ""
        show.remark(show.text(f"{among}{rank_sentences.unsettled(found, first, second)}."))


def _difference(question: RankArguments, first: int, second: int) -> bool:
    """Says how far two systems are apart, and returns whether the interval leaves out 0."""
    found = question.found
    groups = tuple(found.names[[first, second]].tolist())
    rows, options = found.study.validation, {**question.options, "method": found.method}
    gap = remembered((rows, groups, *options.items()), lambda: difference(rows, groups=groups, **options))
    show_difference(replace(gap, warnings=()), *map(str, groups))
    question.prints("difference", groups=groups, method=found.method)
    return bool(gap.low > 0 or gap.high < 0)


def judge(question: RankArguments) -> None:
    found = question.found
    if not found.is_corrected:
        return
    table = _agreement(question)
    caption = (
        "Of the answers that people count, the judge flags α; of the others, β. Where these differ between "
        "systems, the judge alone can put them in the wrong order."
        if "tpr" in table
        else "Where the judge is more generous to some systems, it can put them in the wrong order."
    )
    show.figure(plots.judge_errors(table, found.estimate.bounds), "The judge's errors", caption=caption)
    if said := rank_sentences.raters(found):
        show.remark(show.text(said))
    question.prints("agreement", method=None, scope=None)


def _agreement(question: RankArguments) -> pd.DataFrame:
    found = question.found
    key = "agreement", found.study.validation, *question.options.items()
    table = remembered(key, lambda: agreement_table(found.study))
    places = found.names[found.order].get_indexer(table.set_index(list(table.attrs["by"])).index)
    return table.iloc[places.argsort()].reset_index(drop=True)


def tables(question: RankArguments) -> None:
    """The numbers, folded away."""
    found, loaded = question.found, question.source.data.loaded
    shares = _SHARES if found.estimate.bounds is None else ()
    with show.folded("Tables"):
        if not found.is_corrected:
            show.table(
                found.table[[*found.table.attrs["by"], "raw"]],
                "Uncorrected ranking",
                shares=shares,
                headings=_HEADINGS,
            )
            return
        show.table(found.table, "Ranking", shares=shares, headings=_HEADINGS)
        show.table(found.pairs.reset_index(drop=True), "Differences", shares=shares)
        if question.are_battles:
            return
        show.table(_agreement(question), "The judge's errors", shares=_RATES, headings=_HEADINGS)
        if loaded.table is not None and loaded.filled is None:
            show.download(loaded.table, "Answers with their labels")
