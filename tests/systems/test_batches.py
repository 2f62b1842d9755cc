"""A large study is fitted a few systems at a time, which must change nothing."""

import numpy as np
import pandas as pd
import pytest
from quantlab.engine.direct import batches

import quantlab as ql
from quantlab.analyses.ranks.ranking import ranking
from quantlab.counts.cells import row_cells

CASES = {
    "verdicts": ({"flagged": "verdict"}, {}),
    "these rows": ({"flagged": "verdict"}, {"scope": "rows"}),
    "scores and weights": ({"score": "score", "weight": "weight"}, {}),
    "ratings": ({"score": "score", "bounds": (0, 1)}, {}),
    "strata": ({"flagged": "verdict", "stratum": "kind"}, {"sampling": "by-stratum"}),
    "by verdict": ({"flagged": "verdict"}, {"sampling": "by-prediction"}),
}


def answers():
    """Some prompts are missing or repeated. One system has no labels, one has all, and one kind of prompt few."""
    rng = np.random.default_rng(0)
    rows = pd.DataFrame({"system": rng.integers(12, size=4000), "prompt": rng.integers(400, size=4000)})
    truth = rng.random(4000) < 0.3 + rows["system"] / 30
    score = np.clip(0.3 + 0.4 * truth + rng.normal(0, 0.15, 4000), 0, 1)
    labelled = ((rows["prompt"] < 20) & (rows["system"] != 5)) | (rows["system"] == 0)
    kind = np.minimum(rows["prompt"] % 2 + 2 * (rows["prompt"] > 350), 2)
    label = truth.astype(float).where(labelled)
    return rows.assign(
        score=score, verdict=score > 0.5, label=label, kind=kind, weight=rng.uniform(1, 3, 4000)
    )


@pytest.mark.parametrize("case", CASES)
def test_batches_give_the_numbers_and_warnings_of_one_fit(case, monkeypatch):
    roles, options = CASES[case]
    rows = ql.tally(answers(), group="system", cluster="prompt", label="label", **roles)
    whole = ranking(rows, **{"sampling": "random"} | options)
    monkeypatch.setattr(batches, "CELLS_AT_A_TIME", 10)
    assert batches.needs_batches(whole.study) and len(list(batches.samples_of(whole.study))) > 1
    parts = ranking(rows, **{"sampling": "random"} | options)
    pd.testing.assert_frame_equal(parts.table, whole.table, rtol=1e-9)
    pd.testing.assert_frame_equal(parts.pairs, whole.pairs, rtol=1e-9)
    assert parts.estimate.warnings == whole.estimate.warnings


@pytest.mark.parametrize("options", [2, 10, 1000])
def test_cells_are_numbered_as_numpy_numbers_them(options):
    keys = np.random.default_rng(options).integers(-1, options, size=(3, 255))
    combinations, cell = row_cells(list(keys))
    assert np.array_equal(np.array(combinations)[:, cell], keys)
