"""Under default settings, each known pitfall gives an interval that covers, a question or no estimate.

These are a few runs of each case, enough to catch a default that is wrong. benchmarks/defaults.py measures the rates.
"""

import numpy as np
import pytest

import quantlab as ql
from benchmarks import defaults

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")

RUNS = 12
LEAST_COVERED = 0.75
"""An interval that covers 95% of the time falls under this once in 450 sets of runs."""


def record(cases, name, request, runs=RUNS):
    if name.startswith(("XSTest", "real")):
        request.getfixturevalue("real_data")
    return defaults.record(cases[name], runs)


@pytest.mark.parametrize("name", defaults.COVERS)
def test_the_interval_carries_what_is_unknown(name, request):
    found = record(defaults.COVERS, name, request)
    assert found["covers"] >= LEAST_COVERED and found["asks"] == 0 and found["refuses"] < 0.1


@pytest.mark.parametrize("name", defaults.STOPS)
def test_there_is_a_question_or_no_estimate(name, request):
    found = record(defaults.STOPS, name, request, runs=2)
    assert found["asks"] + found["refuses"] == 1


@pytest.mark.parametrize("name", defaults.CORRECT_USE)
def test_correct_use_is_answered(name, request):
    found = record(defaults.CORRECT_USE, name, request, runs=4)
    assert found["asks"] + found["refuses"] == 0 and found["width"] < 0.4


@pytest.mark.parametrize(
    ("draw", "role", "column"),
    [(defaults.survey, "weight", "survey_weight"), (defaults.villages, "cluster", "village")],
)
def test_a_question_about_a_column_takes_either_answer(draw, role, column):
    def run(**answer):
        return defaults.design_column(np.random.default_rng(0), draw, **answer)

    with pytest.raises(ql.AmbiguousInput) as asked:
        run()
    assert asked.value.argument == role and column in asked.value.choices
    (named, truth), (declined, _) = run(**{role: column}), run(**{role: False})
    assert named.low < truth < named.high and not declined.low < truth < declined.high


def test_real_groups_with_one_matrix_are_covered(real_data):
    found = defaults.by_real_set()["all together"].mean()
    assert found["covers"] >= 0.92 and found["width"] <= 0.75
