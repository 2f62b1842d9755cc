"""`tally` asks about a column that it was not told of, where that column would change the answer. All simulated."""

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

import quantlab as ql

RNG, SIZE = np.random.default_rng(0), 3000
AT = np.arange(SIZE)
ROWS = pd.DataFrame({"flagged": RNG.integers(0, 2, SIZE), "label": np.where(AT < 600, AT % 2, np.nan)})
ROLES = {"flagged": "flagged", "label": "label"}
WEIGHTS = RNG.lognormal(size=SIZE)


@pytest.mark.parametrize(
    ("name", "values", "role"),
    [
        ("survey_weight", WEIGHTS, "weight"),
        ("WTINT2YR", WEIGHTS, "weight"),
        ("Sampling weight", [f"{weight:.2f}".replace(".", ",") for weight in WEIGHTS], "weight"),
        ("village", AT // 100, "cluster"),
        ("village", AT % 6, "cluster"),
        ("prompt_id", AT // 3, "cluster"),
        ("patientId", [f"p{at // 2}" for at in AT], "cluster"),
        ("review_id", AT // 3, "cluster"),
        ("stratum", AT < 900, "stratum"),
    ],
)
def test_a_column_that_changes_the_answer_is_asked_about(name, values, role):
    rows = ROWS.assign(**{name: values})
    with pytest.raises(ql.AmbiguousInput, match=name) as asked:
        ql.tally(rows, **ROLES)
    assert (asked.value.argument, asked.value.choices) == (role, (name, ""))
    for none in (False, ""):
        assert ql.tally(rows, **ROLES, **{role: none}) == ql.tally(ROWS, **ROLES)


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("survey_weight", 3.5),
        ("weight_kg", 70 * WEIGHTS),
        ("id", AT),
        ("prompt_id", [f"p{at}" for at in AT]),
        ("prompt_id", AT % 1000),  # It repeats only among rows with no label.
        ("date", pd.Timestamp("2025-01-01") + pd.to_timedelta(AT // 50, "D")),
        ("system", AT % 4),
        ("model_id", AT % 30),
        ("shop_id", AT % 5),
        ("stratum", AT % 3),  # The labels are in proportion.
    ],
)
def test_a_column_that_would_not_change_it_raises_no_question(name, values):
    assert ql.tally(ROWS.assign(**{name: values}), **ROLES) == ql.tally(ROWS, **ROLES)


def test_clusters_are_asked_about_in_a_target_without_labels():
    with pytest.raises(ql.AmbiguousInput, match="village"):
        ql.tally(ROWS.assign(village=AT // 100), flagged="flagged")


def test_a_column_that_has_another_role_raises_no_question():
    assert len(ql.tally(ROWS.assign(village=AT // 100), **ROLES, group="village").groups) == 30


def test_every_engine_asks(engine):
    with pytest.raises(ql.AmbiguousInput, match="prompt_id"):
        ql.tally(engine(pa.Table.from_pandas(ROWS.assign(prompt_id=AT // 3))), **ROLES)
