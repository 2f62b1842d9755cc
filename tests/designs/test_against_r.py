"""With a classifier that tells nothing, values and standard errors are those of R's survey 4.1.1.

d <- read.csv("simulated_survey.csv")
"""

from pathlib import Path

import pandas as pd
import pytest

import quantlab as ql

ROWS = pd.read_csv(Path(__file__).with_name("simulated_survey.csv")).assign(never=0, one=1)
COLUMNS = {"weight": "w", "cluster": "village", "stratum": "region"}
REGIONS = ql.tally(flagged=[0, 0, 0], stratum=[0, 1, 2], count=[50_000, 30_000, 2000])


def tally(*roles, flagged="never", **more):
    columns = {role: role in roles and name for role, name in COLUMNS.items()}
    return ql.tally(ROWS, flagged=flagged, label="y", **columns | more)


@pytest.mark.parametrize("flagged", ["never", "coin"])
@pytest.mark.parametrize(
    ("roles", "value", "error"),
    [
        # svymean(~y, svydesign(~1, weights = ~w, data = d))
        (["weight"], 0.3744137, 0.0430795),
        # svymean(~y, svydesign(~village, data = d))
        (["cluster"], 0.3083333, 0.0500359),
        # svymean(~y, svydesign(~1, strata = ~region, data = d))
        (["stratum"], 0.3083333, 0.0226503),
        # svymean(~y, svydesign(~village, weights = ~w, data = d))
        (["weight", "cluster"], 0.3744137, 0.0589901),
        # svymean(~y, svydesign(~1, strata = ~region, weights = ~w, data = d))
        (["weight", "stratum"], 0.3744137, 0.0421411),
        # svymean(~y, svydesign(~village, strata = ~region, weights = ~w, data = d))
        (["weight", "cluster", "stratum"], 0.3744137, 0.0454555),
    ],
)
def test_a_survey_in_which_every_row_has_a_label(flagged, roles, value, error):
    sampling = "by-stratum" if "stratum" in roles else "random"
    weight = "w" if "weight" in roles else "one"
    result = ql.estimate(tally(*roles, flagged=flagged, weight=weight), sampling=sampling)
    assert (result.value, result.standard_error) == pytest.approx((value, error), abs=1e-7)


def test_the_difference_between_two_groups_that_share_villages():
    # design <- svydesign(~village, strata = ~region, weights = ~w, data = d)
    # svycontrast(svyby(~y, ~sex, design, svymean, covmat = TRUE), c(-1, 1))
    result = ql.difference(tally(*COLUMNS, group="sex"), groups=(1, 0), sampling="by-stratum")
    assert (result.value, result.standard_error) == pytest.approx((-0.1691, 0.0919), abs=1e-4)


def test_a_stratified_draw_from_exactly_these_rows():
    # d$N <- c(50000, 30000, 2000)[d$region + 1]
    # svymean(~y, svydesign(~1, strata = ~region, fpc = ~N, data = d))
    result = ql.estimate(tally("stratum"), REGIONS, sampling="by-stratum", scope="rows")
    assert (result.value, result.standard_error) == pytest.approx((0.2441590, 0.0252625), abs=1e-7)


def test_villages_drawn_within_strata_of_known_size():
    # design <- svydesign(~village, strata = ~region, data = d)
    # svymean(~y, postStratify(design, ~region, data.frame(region = 0:2, Freq = c(50000, 30000, 2000))))
    result = ql.estimate(tally("stratum", "cluster"), REGIONS, sampling="by-stratum")
    assert (result.value, result.standard_error) == pytest.approx((0.2441590, 0.0424667), abs=1e-5)
