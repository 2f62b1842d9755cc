"""The table of docs/benchmarks.md: for each command, a sentence that is filled in from what it prints."""

import re

from benchmarks.common import ROOT
from benchmarks.printed_tables import Printed

PAGE = ROOT / "docs/benchmarks.md"
ERROR_KINDS = "even|shifted|boilerplate"
SENTENCES = {
    "coverage grid": lambda out: (
        f"A share from plain rows is covered {out.span('mean coverage', rows='default')} of the time on average, and "
        f"{out.least('worst cell', rows='default')} in the worst of 496 cases."
    ),
    "designs": lambda out: (
        f"With weights, clusters, strata or unequal chances, the worst of 100 cases covers "
        f"{out.least('a share: .*', place=1)}. The usual survey interval falls to {out.least('Wald.s worst')}."
    ),
    "scores weights --repeats 500": lambda out: (
        f"Under `separate`, scores give {out.span('against verdicts')} of the width from verdicts, and cover "
        f"{out.span('mean coverage')}."
    ),
    "classes simulated --runs 100": lambda out: (
        f"The shares of 3 to 10 classes are covered in {out.span('shares?')} of 100 runs."
    ),
    "ratings means --runs 1000": lambda out: (
        f"Real mean ratings are covered {out.span('quantlab')}, and by ppi-python {out.span('ppi-python')}."
    ),
    "defaults pitfalls correct_use gate --repeats 100": lambda out: (
        f"Twenty cases with missing verdicts, unsure labels or drift cover {out.span('covers', table='unknown')}. "
        f"Correct use is refused in {out.most('refuses', table='Correct')} of runs."
    ),
    "groups real one_matrix odd_month": lambda out: (
        f"Real groups are covered {out.span('covered', table='real sets')}, and by Algorithm 1 "
        f"{out.span('Algorithm 1 covers')}. From one matrix they are covered {out.span('default')}, and with no "
        f"drift {out.span('drift=0')}. One unusual month is covered {out.span('the odd month')}."
    ),
    "drift": lambda out: (
        f"Real error rates drift by {out.span('drift')}. With labels from one side, a difference is covered "
        f"{out.span('drift 0.7')} at the default drift, and {out.span('drift 0')} with none."
    ),
    "systems xstest --trials 500": lambda out: (
        f"The worst pair of real systems is covered {out.span('worst pair', rows='quantlab')}, and by truescore "
        f"{out.span('worst pair', rows='truescore')}. All the ranks hold in {out.span('all ranks')}."
    ),
    "regression real simulated": lambda out: (
        f"The worst coefficient is covered {out.span('quantlab')}, at {out.span('quantlab', place=1)} of the width "
        f"from the labels alone. ppi-python covers {out.span('ppi-python')}."
    ),
    "judges": lambda out: (
        f"Real panels of judges cover {out.span('together')}, at {out.span('together', place=1)} of the best single "
        f"judge's width. All the ranks from real battles hold in {out.span('all ranks hold')}."
    ),
    "over_time trends --repeats 1600": lambda out: (
        f"A trend has a coverage of {out.span('covered')}, and the curve's band of {out.span('band covers')}."
    ),
    "over_time noise false_alarms delay real --repeats 600": lambda out: (
        f"`changed` is a false alarm in at most {out.most('changed')} of stable streams, and `drifted` in "
        f"{out.most('drifted')}. A rise from 10% to 16% takes {out.span('median delay.*', rows='quantlab')} weeks to "
        f"show, and {out.span('median delay.*', rows='GLIDE, true')} in GLIDE if it is told the true baseline."
    ),
    "floors": lambda out: (
        f"A floor on precision or recall holds in {out.span('precision|recall')} of runs. quantlab finds a threshold "
        f"in {out.span('quantlab', place=1)} of them, and MAPIE in {out.span('MAPIE', place=1)}."
    ),
    "rollup whole_entities single_rows matrix --repeats 40": lambda out: (
        f"In 54 cases of 40 runs, a rollup from whole entities covers {out.span(ERROR_KINDS, table='whole')}, one "
        f"from single rows {out.span(ERROR_KINDS, table='single')}, and the range from a matrix "
        f"{out.span(ERROR_KINDS, table='matrix')}, at a width of "
        f"{out.span(ERROR_KINDS, table='matrix', place=1)} points."
    ),
    "entities": lambda out: (
        f"After a search, labels of entities cover {out.span('search finds.*')}. Of 300 topics, "
        f"{out.span('all', table='300')} are covered."
    ),
    "rounds coverage --repeats 80": lambda out: (
        "After two to five rounds of labels, or on stopping as soon as the margin is reached, a share is covered "
        f"{out.span('. rounds|stop.*', table='Coverage', rows='^all')}."
    ),
    "pages opening": lambda out: (
        f"A page repaints in {out.span('ratio', rows='^(?!a bare)')} times the time of a bare Streamlit page."
    ),
    "drag": lambda out: f"A dragged control draws {out.span('frames a second')} frames a second.",
}


def write_row(command, printed):
    """Puts the sentence into the row that names the command."""
    ending = f" | `{command}` |"
    row = f"| {SENTENCES[command](Printed(printed))}{ending}"
    page, count = re.subn(rf"(?m)^\|.*{re.escape(ending)}$", lambda _: row, PAGE.read_text(encoding="utf-8"))
    if count != 1:
        raise LookupError(f"{PAGE.name} needs one row for {command!r}.")
    PAGE.write_text(page, encoding="utf-8")
