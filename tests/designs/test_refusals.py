"""Data that no method can serve is refused by name, and thin data is warned of."""

import numpy as np
import pandas as pd
import pytest

import quantlab as ql
from benchmarks.surveys import Survey

ROWS = pd.DataFrame(Survey(rows=400, spread=1, clusters=20, strata=True).draw(np.random.default_rng(0)))
ROWS = ROWS.rename(columns={"weight": "views", "cluster": "town", "stratum": "region"}).drop(columns="size")


def tally(rows=ROWS, **roles):
    return ql.tally(
        rows, **{"flagged": "flagged", "label": "label", "weight": False, "cluster": False} | roles
    )


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (
            lambda: ql.estimate(
                tally(ROWS.assign(label=ROWS["label"].where(ROWS["region"] != 2)), stratum="region"),
                sampling="by-stratum",
            ),
            r"column 'region', stratum '?2'? has \d+ rows and no labels",
        ),
        (
            lambda: ql.estimate(tally(ROWS.assign(town="Ely"), cluster="town"), sampling="random"),
            "one cluster.*Ely.*'town'",
        ),
        (lambda: ql.estimate(tally(ROWS.assign(views=0), weight="views"), sampling="random"), "0.*'views'"),
        (lambda: ql.estimate(tally(), sampling="by-stratum"), "needs each labelled row's stratum"),
        (lambda: ql.estimate(tally(), sampling="by-probability"), "needs each labelled row's probability"),
        (lambda: ql.estimate(tally(probability="score"), sampling="random"), "unequal chances"),
        (lambda: ql.estimate(tally(), tally(weight="views"), sampling="random"), "target has weights"),
        (lambda: ql.estimate(tally(), sampling="separate", scope="rows"), "'rows'.*'separate'"),
        (lambda: ql.estimate(tally(), sampling="separate", method="direct"), "'direct'.*'separate'"),
        (
            lambda: ql.estimate(tally(weight="views"), sampling="random", method="adjusted-count"),
            "'adjusted-count' cannot allow for weights",
        ),
        (
            lambda: ql.rollup(*[tally(weight="views", group="town")] * 2, sampling="random", labelled="rows"),
            "cannot allow for weights",
        ),
    ],
)
def test_a_combination_with_no_sound_method_is_named(call, cause):
    with pytest.raises(ql.InputError, match=cause):
        call()


def test_a_few_heavy_rows_are_a_warning_with_the_effective_number():
    views = np.where(np.arange(400) < 4, 1000.0, 1.0)
    result = ql.estimate(tally(ROWS.assign(views=views), weight="views"), sampling="random")
    assert f"{views.sum() ** 2 / (views @ views):.1f}" == "4.8"
    assert any("400" in warning and "4.8" in warning for warning in result.warnings)


def test_a_likely_weight_is_asked_about():
    rows = ROWS.rename(columns={"views": "survey_weight"})
    with pytest.raises(ql.AmbiguousInput, match=r"'survey_weight'.*looks like a weight"):
        ql.tally(rows, flagged="flagged", label="label", cluster=False)


def test_a_group_with_no_labels_gets_no_value_from_its_own():
    rows = ROWS.assign(group=ROWS["town"] % 2, label=ROWS["label"].where(ROWS["town"] % 2 == 0))
    with pytest.warns(UserWarning, match="these have none"):
        table = ql.estimate_groups(tally(rows, group="group"), sampling="random", method="direct")
    assert np.isnan(table["value"][1])
    assert (table["low"][1], table["high"][1]) == (0, 1)
