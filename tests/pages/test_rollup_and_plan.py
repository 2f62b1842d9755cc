import re

import pytest

from quantlab.examples import EXAMPLES
from tests.pages.test_operating_point_and_estimate import answer, run_snippet
from tests.pages.user import upload


def test_rollup_opens_on_the_posts_example(app, capsys):
    page = app("rollup")
    assert re.findall(r"\*\*(.*?)\*\*", answer(page)) == ["60.8%", "59.2%", "60.6%"]
    assert "Corrected share: 60.6%" in run_snippet(page, capsys)


def test_a_link_cannot_ask_for_a_huge_simulation(app):
    page = app("rollup", companies=10**9, longest=10**6)
    assert len(page.warning) == 2 and "Of 1,000 simulated" in answer(page)


@pytest.mark.parametrize(
    ("view", "more"),
    [("methods", "independent"), ("length", "shortest"), ("entities", "probability"), ("topics", "layoffs")],
)
def test_each_view_of_real_entities(app, view, more, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "companies.csv").write_bytes(EXAMPLES["companies"].csv)
    page = app("rollup", mode="data", show=view, at_least=2)
    printed = run_snippet(page, capsys)
    interval = re.search(r"95% interval (\S+) to ([^)]+)", answer(page))
    assert (" ".join(interval.groups()) if view == "topics" else interval[0]) in " ".join(printed.split())
    assert more in printed and page.get("download_button")


def test_n_and_k_with_a_typed_matrix_lead_with_the_range(app):
    page = app("rollup", mode="data", data="typed", tp=135, fp=15, fn=30, tn=70, sampling="separate")
    assert answer(upload(page, "nk.csv", b"company;N;K\na;0;0\nb;3;1\nc;40;19", "target")).startswith(
        "Between"
    )
    upload(page, "bad.csv", b"company;N;K\na;1;2", "target", then="Use it instead")
    assert "more flagged rows" in page.error[0].value


@pytest.mark.parametrize(
    "settings",
    [
        {},
        {"goal": "budget"},
        {"unit": "entities"},
        {"from": "pilot"},
        {"from": "pilot", "example": "santa-clara", "goal": "budget"},
    ],
)
def test_the_plans_python_gives_the_same(app, settings, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "editorials.csv").write_bytes(EXAMPLES["editorials"].csv)
    page = app("plan_labels", **settings)
    assert f"Label {re.search(r'[*]{2}(.*?)[*]{2}', answer(page))[1]} " in run_snippet(page, capsys)


@pytest.mark.parametrize(
    ("settings", "said"),
    [({"margin": 0.001, "n": 1000}, "cannot be reached"), ({"tpr": 0.3, "fpr": 0.3}, "does not help")],
)
def test_the_plan_says_what_cannot_be_had(app, settings, said):
    assert said in app("plan_labels", **settings).warning[0].value
