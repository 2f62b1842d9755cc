import pytest

from quantlab.simulation import rollup_studies
from quantlab.ui.rollup.simulation import VIEWS
from tests.pages.shown import drawn, figures, report
from tests.pages.user import answers


@pytest.mark.parametrize("view", VIEWS)
@pytest.mark.parametrize(
    "settings",
    [
        {"classifier": "precision", "correlation": 0.3, "prevalence": 0.0001, "companies": 2000},
        {"classifier": "rates", "tpr": 0, "fpr": 0, "companies": 10, "longest": 1, "exponent": 3},
    ],
)
def test_each_picture_of_the_simulation(app, view, settings):
    page = app("rollup", view=view, **settings)
    assert "simulated companies" in answers(page)[0] and (figures(page) or drawn(page, "companies"))


def test_the_largest_simulation_that_a_link_can_ask_for_fits_few_paragraphs(app, monkeypatch):
    fitted, ask = [], rollup_studies.ask
    monkeypatch.setattr(
        rollup_studies,
        "ask",
        lambda matrix, counts, **how: fitted.append(counts.total.sum()) or ask(matrix, counts, **how),
    )
    page = app("rollup", companies=100_000, longest=1000, exponent=0, view="correlation")
    assert figures(page) and 0 < sum(fitted) < 500_000  # One whole universe has 50 million.


def test_the_opening_picture_holds_the_sentences_companies(app):
    page = app("rollup")
    clear, turned, counted, missed = drawn(page, "companies")[0]["groups"]
    assert int(counted["count"]) + int(missed["count"]) == 608
    assert int(counted["count"]) + int(turned["count"]) == 592
    for group, allowed in ((clear, {"tn"}), (turned, {"tn", "fp"}), (missed, {"tn", "fn"})):
        assert {cell for company in group["companies"] for cell in company["cells"]} == allowed
    assert all("fp" in company["cells"] for company in turned["companies"])
    assert "Share of all companies" in report(page)
