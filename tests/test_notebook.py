"""Every result has a card, a picture and a report, which show its own numbers and keep users' text as text."""

import subprocess
import sys
from dataclasses import replace
from html.parser import HTMLParser

import numpy as np
import pandas as pd
import pytest

import quantlab as ql
from benchmarks.common import ROOT
from quantlab.plots import rollup_figures
from quantlab.plots.any_result import view_of
from quantlab.plots.style import CORRECTED

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")

MARKUP = "</script><img src=x onerror=alert(1)>"
MATRIX, COUNTS = ql.ConfusionMatrix(tp=135, fp=15, fn=30, tn=70), ql.Counts(flagged=400, total=1000)
RANDOM = {"sampling": "random"}


def _rows():
    rng = np.random.default_rng(0)
    group = np.repeat([MARKUP, "b", "c"], 200)
    truth = (rng.random(600) < np.repeat([0.2, 0.5, 0.7], 200)).astype(int)
    score = np.clip(0.3 + 0.4 * truth + rng.normal(0, 0.2, 600), 0.01, 0.99)
    seen = np.arange(600) % 200 < 70
    named = np.array([MARKUP, "y", "z"], dtype=object)
    kind = truth + (np.arange(600) % 3 == 0)
    said = np.where(rng.random(600) < 0.8, kind, 0)
    shares = ql.tally(score=score, label=np.where(seen, truth, np.nan), group=group)
    return (
        shares,
        ql.tally(
            score=1 + 4 * score, label=np.where(seen, 2 + 2 * truth, np.nan), group=group, bounds=(1, 5)
        ),
        ql.tally(
            flagged=named[said], label=np.where(seen, named[kind], None), group=group, classes=list(named)
        ),
        ql.tally(score=score, label=truth, group=np.arange(600) // 4),
        ql.tally(
            score=score,
            label=np.where(seen, truth, np.nan),
            group={"outlet": group, "year": 2020 + np.arange(600) % 2},
        ),
    )


SHARES, RATINGS, CLASSES, ENTITIES, CROSSED = _rows()
RESULTS = {
    "share": lambda: ql.estimate(MATRIX, COUNTS, sampling="separate"),
    "rating": lambda: ql.estimate(RATINGS, **RANDOM),
    "arrays": lambda: ql.estimate(MATRIX, ql.Counts(flagged=[40, 55], total=[100, 100]), sampling="separate"),
    "difference": lambda: ql.difference(SHARES, groups=("c", "b"), **RANDOM),
    "rating difference": lambda: ql.difference(RATINGS, groups=("c", "b"), **RANDOM),
    "groups": lambda: ql.estimate_groups(SHARES, **RANDOM),
    "group ratings": lambda: ql.estimate_groups(RATINGS, **RANDOM),
    "classes": lambda: ql.estimate_classes(CLASSES, size=900, **RANDOM),
    "classes by group": lambda: ql.estimate_classes(CLASSES, by="group", **RANDOM),
    "accuracy": lambda: ql.evaluate(SHARES, **RANDOM),
    "accuracy by group": lambda: ql.evaluate(SHARES, by="group", **RANDOM).query("metric == 'recall'"),
    "crossed groups": lambda: ql.estimate_groups(CROSSED, **RANDOM),
    "crossed ranks": lambda: ql.rank(CROSSED, **RANDOM),
    "crossed accuracy": lambda: ql.evaluate(CROSSED, by="group", **RANDOM).query("metric == 'recall'"),
    "ranks": lambda: ql.rank(SHARES, **RANDOM),
    "rating ranks": lambda: ql.rank(RATINGS, **RANDOM),
    "rollup": lambda: ql.rollup(MATRIX, ENTITIES.unlabelled, sampling="separate", threshold=0.5),
    "topics": lambda: ql.rollup_topics(
        {MARKUP: MATRIX}, {MARKUP: ENTITIES.unlabelled}, sampling="separate", threshold=0.5
    ),
}
WITHOUT_ONE_VALUE = {
    "threshold": lambda: ql.choose_threshold(SHARES, prevalence=0.2, n=1000),
    "lone matrix": lambda: ql.choose_threshold(MATRIX, prevalence=0.2, n=1000),
    "plan": lambda: ql.plan_labels(tpr=0.85, fpr=0.1, prevalence=0.1, n=10_000, budget=200),
    "finished plan": lambda: ql.plan_labels(SHARES, SHARES, margin=0.2, **RANDOM),
    "crossed agreement": lambda: ql.agreement(CROSSED, **RANDOM),
    "agreement": lambda: ql.agreement(SHARES, **RANDOM),
    "rating agreement": lambda: ql.agreement(RATINGS, **RANDOM),
    "methods": lambda: ql.compare_methods(
        SHARES,
        ENTITIES,
        sampling="separate",
        experiment="threshold",
        thresholds=[0.4, 0.6],
        methods=["count"],
    ),
    "methods by crossed group": lambda: ql.compare_methods(
        SHARES.pooled, CROSSED.labelled, sampling="separate", experiment="groups", methods=["auto"]
    ),
    "methods by group": lambda: ql.compare_methods(
        SHARES, ENTITIES, sampling="separate", experiment="groups", methods=["count"]
    ),
}
DRAWN = {
    "threshold": lambda point: [point.mse],
    "lone matrix": lambda point: [point.mse],
    "plan": lambda plan: [plan.labels, 100 * plan.margin],
    "finished plan": lambda plan: [100 * plan.margin],
    "crossed agreement": lambda table: table["tpr"],
    "agreement": lambda table: table["tpr"],
    "rating agreement": lambda table: table["judge_bias"],
    "rollup": lambda result: [result.low, result.high],
    "topics": lambda table: table[["low", "high"]],
    "methods": lambda table: table["mse"].dropna(),
    "difference": lambda gap: 100 * np.array([gap.value, gap.low, gap.high, gap.raw]),
}


class Page(HTMLParser):
    """The tags of some HTML, and its text outside scripts."""

    def __init__(self, source):
        super().__init__()
        self.tags, self.text = [], []
        self.feed(source)

    def handle_starttag(self, tag, attrs):
        self.tags.append(tag)

    def handle_data(self, data):
        if self.tags and self.tags[-1] not in ("script", "style"):
            self.text.append(data)


@pytest.fixture
def report(tmp_path, monkeypatch):
    """A result's report, less Plotly's own script, which is slow to parse."""
    monkeypatch.setattr("quantlab.plots.report.get_plotlyjs", str)
    return lambda result: Page(ql.report(result, tmp_path / "report.html").read_text(encoding="utf-8"))


def numbers_in(figure):
    values = [x for trace in figure.data for axis in (trace.x, trace.y) if axis is not None for x in axis]
    return np.array([x for x in values if isinstance(x, int | float | np.number)], dtype=float)


@pytest.mark.parametrize("name", RESULTS | WITHOUT_ONE_VALUE)
def test_each_result_is_drawn_and_reported(name, report):
    result = (RESULTS | WITHOUT_ONE_VALUE)[name]()
    figure, page = ql.plot(result), report(result)
    expected = np.ravel(DRAWN.get(name, lambda result: result.value)(result)).astype(float)
    assert np.isclose(numbers_in(figure)[:, None], expected).any(axis=0).all()
    assert "<img" not in str(figure.to_dict())
    assert "img" not in page.tags and "Figures" in page.text
    if isinstance(result, pd.DataFrame):
        assert set(result.columns) | set(result.attrs.get("warnings", ())) <= set(page.text)
    elif name != "arrays":
        assert {line.removeprefix("Warning: ") for line in str(result).splitlines()} <= set(page.text)


def test_a_table_may_be_filtered_and_sorted_first():
    table = RESULTS["groups"]()
    figure = ql.plot(table[table["group"] != MARKUP].sort_values("value"))
    assert figure.layout.yaxis.ticktext == ("c", "b")


def test_no_estimate_is_reported_with_its_reason(report):
    result = ql.estimate(ql.ConfusionMatrix(tp=5, fp=5, fn=5, tn=5), COUNTS, sampling="separate")
    assert np.isnan(result.value) and result.warnings
    assert set(result.warnings) <= set(report(result).text)
    assert [trace.text[0] for trace in ql.plot(result).data if trace.text] == ["No estimate", "40.0%"]


def test_a_crossed_group_with_no_estimate_says_so_on_its_line():
    table = RESULTS["crossed groups"]()
    table.loc[(table["outlet"] == "b") & (table["year"] == 2021), "value"] = np.nan
    figure = ql.plot(table)
    (said,) = (trace for trace in figure.data if trace.text == "No estimate")
    assert [figure.layout.yaxis.ticktext[at] for at in said.y] == ["b · 2021"]


@pytest.mark.parametrize("name", ["rollup", "topics"])
def test_a_range_is_drawn_and_reported_without_its_value(name, report):
    result = RESULTS[name]()
    (value,), figures = np.ravel(result.value), [draw() for draw in view_of(result).figures.values()]
    assert np.all(result.is_range) and "range" in " ".join(report(result).text).lower()
    assert not {f"{value:.6g}", f"{value:.1%}"} & set(" ".join(report(result).text).split())
    for figure in figures:
        dots = [trace for trace in figure.data if "markers" in trace.mode and trace.marker.opacity != 0]
        assert [
            trace for trace in dots if trace.marker.color == CORRECTED.colour and pd.notna(trace.x).any()
        ] == []
        assert "only a range" in figure.to_json().lower()


def test_a_method_with_no_estimate_gets_no_bar_beside_the_others():
    useless = ql.ConfusionMatrix(tp=5, fp=5, fn=5, tn=5)
    counts = ENTITIES.counts(by="group")
    results = {
        name: ql.rollup(each, counts, sampling="separate") for name, each in (("a", MATRIX), ("b", useless))
    }
    drawn = [trace for trace in rollup_figures.methods(results, "a", None).data if trace.y[0] == "b"]
    assert [(trace.mode, trace.text) for trace in drawn] == [("text", ("No estimate",))]


def test_a_table_goes_by_its_kind_and_not_by_its_columns():
    table = RESULTS["groups"]()
    more = table.assign(best_rank=1, worst_rank=2, topic="tax", metric="recall", method="auto")
    assert ql.plot(more).to_json() == ql.plot(table).to_json()


def test_what_is_no_result_is_refused(tmp_path):
    lost = RESULTS["group ratings"]()
    lost.attrs = {}
    for thing, reason in [
        (MATRIX, "ConfusionMatrix is not a result"),
        (pd.DataFrame({"a": [1]}), "columns 'a' is not a result"),
        (RESULTS["groups"]().head(0), "no rows"),
        (RESULTS["groups"]().drop(columns="low"), "lost the columns 'low'"),
        (lost, "lost the .attrs"),
    ]:
        with pytest.raises(ql.InputError, match=reason):
            ql.report(thing, tmp_path / "report.html")
    assert not list(tmp_path.iterdir())


def filled_sheet():
    rows = pd.DataFrame({"item": range(200), "score": [0.1, 0.2, 0.6, 0.9] * 50})
    return ql.read_sheet(ql.draw_sheet(rows, 40).assign(label=lambda sheet: sheet["item"] % 4 // 3), rows)


@pytest.mark.parametrize("name", ["share", "difference", "rollup", "threshold", "plan", "sheet"])
def test_a_card_says_what_printing_says_as_text(name):
    result = replace((RESULTS | WITHOUT_ONE_VALUE | {"sheet": filled_sheet})[name](), warnings=(MARKUP,))
    card = Page(result._repr_html_())
    assert set(card.tags) == {"div"}
    assert sorted(card.text) == sorted(str(result).splitlines())
    assert f"Warning: {MARKUP}" in card.text[:3]


def test_a_card_loads_no_plotly():
    script = (
        "import sys, quantlab as ql; matrix = ql.ConfusionMatrix(tp=9, fp=1, fn=1, tn=9);"
        "ql.estimate(matrix, sampling='random')._repr_html_(); print('plotly' in sys.modules)"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True, cwd=ROOT) == "False\n"
