"""What an answer rests on, and settings that must not outlive their data."""

import re

import numpy as np
import pytest

import quantlab as ql
from quantlab.analyses.what_if import Carried, by_drift
from quantlab.gathering import gather
from tests.pages.user import answers, words_on

TYPED = {"data": "typed", "tp": 80, "fp": 8, "fn": 20, "tn": 192}
COUNTED = TYPED | {"flagged": 150, "total": 1000, "sampling": "separate", "view": "what-if"}
MATRIX, COUNTS = ql.ConfusionMatrix(tp=80, fp=8, fn=20, tn=192), ql.Counts(flagged=150, total=1000)


def test_at_the_tipping_rate_the_estimate_is_the_share_that_matters():
    study = gather(MATRIX, COUNTS, sampling="separate")
    said = Carried.of(study).tipping_sentence(0.1, "10%")
    fpr = float(re.search(r"really above \*\*([\d.]+)%", said)[1]) / 100
    tipped = ql.ConfusionMatrix.from_rates(tpr=0.8, fpr=fpr, exact=True)
    assert ql.estimate(tipped, COUNTS, sampling="separate").value == pytest.approx(0.1, abs=1e-3)
    assert "you measured 4.0%" in said and "true positive" not in said


def test_the_funnel_is_the_estimate_at_each_drift():
    found = by_drift(gather(MATRIX, COUNTS, sampling="separate"), np.array([0, 0.4]))
    assert found.low[1] == ql.estimate(MATRIX, COUNTS, sampling="separate", drift=0.4).low < found.low[0]


def test_the_view_says_where_the_conclusion_turns(app):
    page = app("estimate", **COUNTED, my_share=0.05)
    assert "**above 5.0%** unless the false positive rate is really above **11.6%**" in answers(page)[0]
    assert "cannot tell" in answers(app("estimate", **COUNTED, my_share=0.05, drift=1))[0]
    page = app("estimate", **COUNTED, against="other", other_flagged=400, other_total=1000)
    assert "**below that of the other rows (47.4%)" in answers(page)[0]


def test_a_moved_rate_does_not_outlive_its_matrix(app):
    page = app("bias_variance", **TYPED, tpr=0.5, prevalence=0.3, **{"from": "data"})
    assert "flags **17.8%" in answers(page)[0] and "what-if" in words_on(page)
    page = app(
        "bias_variance",
        **TYPED | {"fp": 50},
        tpr=0.5,
        prevalence=0.3,
        **{"from": "data", "for": "0.8 0.04 300"},
    )
    assert "flags **38.5%" in answers(page)[0] and "what-if" not in words_on(page)


def test_no_width_is_given_for_a_design_that_was_not_named(app):
    assert "depends on how the labels were chosen" in words_on(app("operating_point", **TYPED))
    assert "points wide" in words_on(app("operating_point", **TYPED, sampling="random"))


def test_a_rough_formula_gives_way_to_a_simulation(app):
    said = words_on(app("bias_variance", view="correcting", prevalence=0.05))
    # The formula says 36. In 40,000 simulated studies, 24 labels lose to the raw count and 30 beat it.
    assert 24 < int(re.search(r"Error rates start to pay at about \*\*(\d+) labels", said)[1]) <= 30
