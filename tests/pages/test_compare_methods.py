import pytest

from quantlab.examples import EXAMPLES
from quantlab.methods.registry import METHODS
from quantlab.plots.method_figures import look
from quantlab.ui.compare_methods import experiments
from quantlab.ui.compare_methods.experiments import VIEWS
from tests.pages.shown import figures
from tests.pages.user import labelled


def said(page):
    assert not page.exception and not page.error
    return " ".join(each.value for each in (*page.main.markdown, *page.main.warning)).replace("\\", "")


@pytest.mark.parametrize("experiment", VIEWS)
def test_each_experiment_names_a_winner(app, experiment):
    page = app("compare_methods", simulate="yes", groups=20, experiment=experiment)
    assert "did best" in said(page) or "followed the reference best" in said(page)
    assert figures(page)


def test_the_python_gives_the_same_table(app, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "months.csv").write_bytes(EXAMPLES["months"].csv)
    page = app("compare_methods", example="months", experiment="size", methods="count")
    exec(page.code[0].value, {})
    table = next(content[1] for kind, content in page.session_state["_report"][::-1] if kind == "table")
    assert capsys.readouterr().out.strip() == str(table).strip()


def test_a_reference_in_another_spelling_matches_and_the_rest_is_listed(app):
    page = app("compare_methods", example="months", experiment="correlation", methods="count")
    months = EXAMPLES["months"].reading.parts[""].target.groups[:5].astype("datetime64[s]")
    lines = [f"{month:%b %Y};{index},5" for index, month in enumerate(months)]
    content = "\n".join(["Month;Index", *lines, "Jan 1999;2,5"]).encode()
    page.file_uploader[0].set_value(("index.csv", content, "text/csv")).run()
    assert "over 5 groups" in said(page)
    assert "19 groups with no reference value" in said(page)
    assert "1 group only in the reference" in said(page)


def test_the_references_column_outlasts_another_experiment(app):
    page = app("compare_methods", example="months", experiment="correlation", methods="count")
    months = EXAMPLES["months"].reading.parts[""].target.groups[:5].astype("datetime64[s]")
    lines = [f"{month:%Y-%m},{index},{index % 2}" for index, month in enumerate(months)]
    page.file_uploader[0].set_value(("two.csv", "\n".join(["month,a,b", *lines]).encode(), "text/csv")).run()
    first = said(page)
    chosen = said(labelled(page.selectbox, "Column of values").set_value("b").run())
    for view in ("groups", "correlation"):
        labelled(page.button_group, "Experiment").set_value(view).run()
    assert said(page) == chosen != first


def test_an_experiment_runs_once_for_all_of_its_views(app, monkeypatch):
    runs, real = [], experiments.compare_methods
    monkeypatch.setattr(
        experiments, "compare_methods", lambda *a, **k: runs.append(k["experiment"]) or real(*a, **k)
    )
    page = app("compare_methods", simulate="yes", groups=10, methods="adjusted-count")
    first = figures(page)
    for view in ("bootstrap", "groups", "threshold"):
        labelled(page.button_group, "Experiment").set_value(view).run()
    assert runs == ["threshold", "groups"] and figures(page) == first
    assert METHODS["error-adjusted"].title not in str(first)


def test_counts_alone_cannot_be_scored(app):
    assert (
        "two counts have none"
        in app("compare_methods", data="typed", tp=9, fp=1, fn=2, tn=8, flagged=4, total=9).info[0].value
    )


def test_no_two_methods_look_alike():
    assert len({look(name).colour for name in METHODS}) == len(METHODS)
