import itertools

import pytest

import quantlab as ql
from quantlab.surfaces import Surface
from quantlab.ui.bias_variance.surface import PRESETS
from tests.pages.shown import drawn, report, sliders
from tests.pages.user import answers, follow, press, upload, words_on

POINT = {"tpr": 0.8, "fpr": 0.08, "prevalence": 0.1}
PLANES = list(itertools.permutations(POINT, 2))
MATRIX = b"tp,fp,fn,tn\n90,20,10,380\n"


def test_the_answer_has_the_bias_and_the_n_that_is_enough(app):
    text = words_on(app("bias_variance", tpr=0.75, fpr=0.25, prevalence=0.25))
    assert "+12.5 points" in text and "**15 rows**" in text


@pytest.mark.parametrize(("x", "y"), PLANES)
def test_each_plane_is_right(app, x, y):
    surface = Surface(x, y, POINT, n=100, logarithmic=True)
    at = POINT | {x: surface.steps(x)[40], y: surface.steps(y)[7]}
    assert surface.values("mse")[7, 40] ** 2 == pytest.approx(ql.mse(**at, n=100))
    curve = dict(zip((x, y), surface.zero_bias(), strict=True))
    assert len(curve[x]) > 50
    assert ql.bias(**POINT | curve) == pytest.approx(0)
    (picture,) = drawn(app("bias_variance", axes="own", x=x, y=y, log="yes"), "surface")
    assert [(plane["x"]["rate"], plane["y"]["rate"]) for plane in picture["planes"]] == [(x, y)]


def test_the_report_has_the_maps_and_marks_the_classifier_only_on_its_own(app):
    assert report(app("bias_variance", view="both")).count('"Your classifier"') == 3
    assert report(app("bias_variance", axes="paper")).count('"Your classifier"') == 1
    off_all_three = report(app("bias_variance", axes="paper", tpr=0.9, fpr=0.01))
    assert off_all_three.count('"No bias"') == 3 and '"Your classifier"' not in off_all_three


def test_every_preset_shows_its_corollary(app):
    page = app("bias_variance")
    expected = ["no bias", "+20.0 points", "no bias", "no bias", "variance 0,", "variance 0,"]
    for label, phrase in zip(PRESETS, expected, strict=True):
        assert phrase in words_on(press(page, label))
    assert len(drawn(press(page, "Figure 1"), "surface")[0]["planes"]) == 6


@pytest.mark.parametrize(
    ("name", "link", "said"),
    [
        ("bias_variance", {"n": "1e30"}, "must be a whole number"),
        ("bias_variance", {"tpr": "nan"}, "must be a number from 0 to 1"),
        ("bias_variance", {"view": "heat"}, "must be one of 'bias'"),
        ("start", {"cut": 70}, "“Threshold” to 70, but it must be a number from 0 to 1. Ignored."),
        ("start", {"cut": 1}, "The nearest on offer, 0.99, is shown."),
        ("learn", {"lesson": "intervals", "guess-intervals": "skip", "seed": "x"}, "a whole number"),
    ],
)
def test_a_link_past_a_limit_is_said(app, name, link, said):
    page = app(name, **link)
    assert len(page.warning) == 1 and said in words_on(page)


@pytest.mark.parametrize(
    ("link", "said"),
    [
        ({}, ["**correcting pays**: predictive values", "1.8 points", "start to pay at about"]),
        ({"random": "no"}, ["**correcting pays**: error rates", "3.8 points", "Predictive values **never**"]),
        ({"prevalence": 0.25}, ["not worth it", "1.7 points", "2.4 points"]),
    ],
)
def test_each_of_three_ways_wins_its_case(app, link, said, capsys):
    page = app("bias_variance", view="correcting", **link)
    assert [phrase for phrase in said if phrase not in words_on(page)] == []
    exec(page.code[0].value, {})
    least = min(float(line.split()[1]) for line in capsys.readouterr().out.splitlines())
    assert f"{100 * least:.1f} points" == said[1]


@pytest.mark.parametrize("shown", ["labels", "map", "blend"])
@pytest.mark.parametrize(
    "link",
    [
        {"across": "labelled_prevalence", "up": "fpr"},
        {"tpr": 0.3, "fpr": 0.3, "labels": 1, "across": "n", "blend": "predictive-values"},
        {"tpr": 0, "fpr": 0, "prevalence": 1, "n": 1},
        {"tpr": 1, "fpr": 0, "prevalence": 0.0001, "labels": 10**6, "n": 10**9, "random": "no"},
    ],
)
def test_each_picture_of_correcting_is_drawn_or_says_why_not(app, shown, link):
    page = app("bias_variance", view="correcting", show=shown, simulate="yes", **link)
    assert not page.error and "nan" not in words_on(page).split()
    assert drawn(page, {"labels": "panels", "map": "winners", "blend": "blend"}[shown])
    kept = {"labels": "Raw MSE", "map": "Your case", "blend": "Least error"}[shown]
    assert kept in report(page) or "nothing blends" in words_on(page)


def test_a_rough_formula_is_marked(app):
    assert "is simulated" in words_on(app("bias_variance", view="correcting", labels=30))
    assert "is simulated" not in words_on(app("bias_variance", view="correcting", labels=2000))


def test_it_works_from_an_uploaded_matrix(app):
    page = upload(press(app("bias_variance", view="correcting"), "Use my own classifier"), "mine.csv", MATRIX)
    assert "mine.csv" in words_on(page)
    assert list(sliders(page).values()) == pytest.approx([0.9, 0.05, 0.2, 1000, 500, 0.2])
    assert "the raw count by **2.4 points" in answers(page)[0]
    assert "tpr" not in str(page.query_params)


def test_it_opens_on_the_matrix_given_on_another_page(app):
    page = upload(press(app("operating_point"), "Use my own data"), "mine.csv", MATRIX)
    assert "+2.0 points" in answers(follow(page, "bias_variance"))[0]
    assert "+5.2 points" in answers(press(page, "Use the sliders alone"))[0]
