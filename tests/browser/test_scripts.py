"""What the scripts repeat for a preview is what the library gives, over a grid."""

import itertools

import numpy as np
import pytest
from scipy.special import expit, ndtri

from quantlab import theory, words
from quantlab.simulation import correcting
from quantlab.simulation.classifier import Classifier
from quantlab.simulation.correcting import Case
from quantlab.simulation.lessons import share_quantiles
from quantlab.ui.bias_variance.case import values
from tests.browser.driver import Visitor

SHARES = [0, 0.0001, 0.003, 0.08, 0.25, 0.5, 0.8, 0.999, 1]
GRID = list(itertools.product(SHARES, SHARES, SHARES, [1, 30, 1000, 10**9]))
CASES = [dict(zip(("tpr", "fpr", "prevalence", "n"), case, strict=True)) for case in GRID]
TPR, FPR, P, N = np.transpose(GRID)


@pytest.fixture(scope="module")
def each(browser, address):
    """Evaluates an expression in `x` for each value, with a script's exports as `m`."""
    visitor = Visitor(browser, address).open()
    folder = visitor.page.locator('link[href$="style.css"]').get_attribute("href").removesuffix("style.css")
    yield lambda script, expression, values: visitor.page.evaluate(
        f"async xs => {{ const m = await import('{folder}{script}.js'); return xs.map(x => {expression}) }}",
        values,
    )
    visitor.context.close()


def test_the_formulas(each):
    found = each(
        "formulas",
        "[m.flaggedShare(x), m.bias(x), m.variance(x), m.mse(x), m.breakEven(x), ...Object.values(m.matrix(x))]",
        CASES,
    )
    matrix = theory.expected_matrix(TPR, FPR, P, N)
    expected = [
        *(formula(TPR, FPR, P) for formula in (theory.flagged_share, theory.bias)),
        *(formula(TPR, FPR, P, N) for formula in (theory.variance, theory.mse)),
        theory.break_even_n(TPR, FPR, P),
        *(getattr(matrix, cell) for cell in ("tp", "fp", "fn", "tn")),
    ]
    np.testing.assert_allclose(np.transpose(found), expected, rtol=1e-6, atol=1e-20)


def test_precision_cost_and_the_share_behind_a_count(each):
    inner = np.array(list(itertools.product(SHARES[4:-1], SHARES[1:4], SHARES[1:-1])))
    tpr, fpr, p = inner.T
    found = each(
        "formulas",
        "[m.precision(x), m.expectedCost(x, [2, 7]), m.correctedShare(x.tpr, x.fpr, x.prevalence),"
        " m.fprForShare(x.tpr, x.fpr, x.prevalence)]",
        [dict(zip(("tpr", "fpr", "prevalence"), case, strict=True)) for case in inner.tolist()],
    )
    expected = [
        theory.predictive_values(tpr, fpr, p)[0],
        theory.expected_cost(tpr, fpr, p, (2, 7)),
        theory.corrected_share(tpr, fpr, p),
        theory.fpr_for_share(tpr, fpr, p),
    ]
    np.testing.assert_allclose(np.transpose(found), expected, rtol=1e-9)


@pytest.mark.parametrize("slope", [-3, -0.2, 0.2, 3])
def test_a_contour_is_joined_from_end_to_end(each, slope):
    y, x = np.mgrid[0:1:21j, 0:1:21j]
    values = (y - 0.51 - slope * (x - 0.51)).ravel().tolist()
    (points,) = np.array(each("contours", "m.inOrder(m.contours(x, [0])[0])", [values]))
    np.testing.assert_allclose(points[:, 1], 0.51 + slope * (points[:, 0] - 0.51), atol=1e-12)
    assert abs(np.sign(np.diff(points[:, 0])).mean()) == 1 and np.ptp(points, axis=0).max() == 1


def test_the_four_ways(each):
    rates = [0, 0.003, 0.08, 0.5, 0.8, 1]
    grid = list(
        itertools.product(rates, rates, [0.0001, 0.1, 0.6, 1], [30, 10**6], [1, 40, 3000], [None, 0.02, 0.5])
    )
    keys = ("tpr", "fpr", "prevalence", "n", "labels", "labelled_share")
    found = each(
        "ways",
        "[m.WAYS.indexOf(m.winner(x)), ...m.WAYS.flatMap(way => [m.parts(x, way).bias, m.error(m.parts(x, way)),"
        " +m.isRough(x, way)])]",
        [dict(zip(keys, case, strict=True)) for case in grid],
    )
    *own, v = np.array(grid, dtype=float).T
    case = Case(**dict(zip(keys[:5], own, strict=True)), labelled_prevalence=np.where(np.isnan(v), own[2], v))
    expected = [correcting.winner(case)]
    for way in theory.ESTIMATORS:
        expected += [case.bias(way), case.error(way), correcting.is_rough(case, way)]
    np.testing.assert_allclose(np.transpose(found), expected, rtol=1e-6, atol=1e-12)


@pytest.mark.parametrize("way", ["predictive-values", "error-rates"])
def test_where_a_correction_pays_and_its_blend(each, way):
    grid = itertools.product([0.3, 0.8, 1], [0.003, 0.08], [0.01, 0.1, 0.6], [30, 10**6], [None, 0.5])
    cases = [
        Case(tpr=a, fpr=b, prevalence=p, n=n, labels=90, labelled_prevalence=v) for a, b, p, n, v in grid
    ]
    found = each(
        "ways",
        f"[m.labelsToPay(x, '{way}'), m.bestBlend(x, '{way}'), ...Object.values(m.blend(x, '{way}', 0.3))]",
        [values(case) for case in cases],
    )
    expected = [
        [
            correcting.labels_to_pay(case, way),
            correcting.best_blend(case, way),
            *correcting.blend(case, way, 0.3),
        ]
        for case in cases
    ]
    np.testing.assert_allclose(found, expected, rtol=1e-6, atol=1e-12)


def test_typical_samples(each):
    quantiles = [0.025, 0.4, 0.975]
    found = each("formulas", f"{ndtri(quantiles).tolist()}.map(z => m.sampleShare(x, z))", CASES)
    np.testing.assert_allclose(found, share_quantiles(theory.flagged_share(TPR, FPR, P), N, quantiles))


def test_the_thresholds_curve(each):
    rates, shifts = list(itertools.product(SHARES[1:-1], repeat=2)), [-6, -1.5, 0, 0.3, 4]
    found = each(
        "formulas", f"m.thresholdCurve({{tpr: x[0], fpr: x[1]}}, {shifts}).map(Object.values)", rates
    )
    np.testing.assert_allclose(
        found, [np.transpose(Classifier(*pair).rates(expit(shifts))) for pair in rates], atol=1e-8
    )


def test_numbers_are_written_alike(each):
    rng = np.random.default_rng(0)
    shares = [
        *SHARES,
        0.0625,
        0.1875,
        0.00125,
        *rng.random(300).round(4).tolist(),
        *(10 ** -(9 * rng.random(200))).tolist(),
    ]
    found = each("words", "[m.percent(x), m.points(x, true), m.points(-x), m.rows(20000 * x)]", shares)
    assert found == [
        [words.percent(x), words.points(x, signed=True), words.points(-x), words.rows(20000 * x)]
        for x in shares
    ]


def test_contours_lie_on_their_levels(each):
    steps = np.linspace(0, 1, 41)
    values = theory.bias(steps[:, None], 0.08, steps).ravel().tolist()
    (lines,) = each("contours", "m.contours(Float64Array.from(x), [-0.2, 0.05, 2])", [values])
    assert [line["level"] for line in lines] == [-0.2, 0.05]
    for line in lines:
        p, tpr = np.reshape(line["segments"], (-1, 2)).T
        assert len(p) > 40 and theory.bias(tpr, 0.08, p) == pytest.approx(line["level"])


def test_typed_values(each):
    typed = {
        ("2.2", "share"): 0.022,
        (" 2,2 %", "share"): 0.022,
        ("1,000", "whole"): 1000,
        ("20 000", "whole"): 20_000,
        ("1e6", "whole"): 10**6,
        ("−0,405", "number"): -0.405,
        ("2.5", "whole"): None,
        ("", "share"): None,
        ("0x10", "whole"): None,
    }
    assert each("typed", "m.read(...x) || null", list(typed)) == list(typed.values())
