import re

import pytest

import quantlab as ql
from quantlab.analyses.thresholds.objectives import OBJECTIVES
from quantlab.examples import EXAMPLES
from tests.pages.shown import drawn
from tests.pages.test_links import TYPED
from tests.pages.user import answers, chosen, fill, follow, labelled, shows, upload


def answer(page):
    assert not page.error
    return answers(page)[0]


def run_snippet(page, capsys):
    exec(next(each.value for each in page.code if each.language == "python"), {})
    return capsys.readouterr().out


@pytest.mark.parametrize("name", [name for name, example in EXAMPLES.items() if not example.answers])
def test_each_yes_or_no_example_works_and_its_python_gives_the_same(app, name, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    (tmp_path / f"{name}.csv").write_bytes(EXAMPLES[name].csv or b"")
    page = app("estimate", example=name)
    assert re.search(r"95% interval \S+ to [^)]+", answer(page))[0] in run_snippet(page, capsys)
    page = app("operating_point", example=name)
    assert re.search(r"\*\*(.*?)\*\*", answer(page))[1] in run_snippet(page, capsys)


@pytest.mark.parametrize(
    ("objective", "view"),
    list(
        zip(
            OBJECTIVES,
            ["error", "roc", "scores", "width", "cost", "precision", "roc", "scores", "error"],
            strict=True,
        )
    ),
)
def test_each_objective_and_picture(app, objective, view):
    for data in ({"data": "example"}, TYPED | {"sampling": "separate"}):
        page = app("operating_point", **data, objective=objective, view=view)
        assert "the threshold" in answer(page)
        assert any("If your guess is wrong" in each.value for each in page.markdown)


@pytest.mark.parametrize(
    ("tp", "fp", "fn", "tn"), [(412, 88, 61, 2439), (50, 0, 0, 50), (6, 3, 900, 10**6), (65, 35, 35, 65)]
)
def test_a_lone_matrix_is_dragged_from_its_own_rates_to_the_recommended_ones(app, tp, fp, fn, tn):
    page = app("operating_point", data="typed", tp=tp, fp=fp, fn=fn, tn=tn, prevalence="0.1,0.2")
    (picture,) = drawn(page, "threshold")
    sweep, half = picture["sweep"], 0.5 * (fp == 0)
    today, best = sweep["thresholds"].index(picture["values"]["my_shift"]), picture["recommended"]
    assert sweep["tpr"][today] == pytest.approx((tp + half) / (tp + fn + 2 * half))
    assert sweep["fpr"][today] == pytest.approx((fp + half) / (fp + tn + 2 * half))
    point = ql.choose_threshold(ql.ConfusionMatrix(tp=tp, fp=fp, fn=fn, tn=tn), prevalence=(0.1, 0.2), n=1000)
    assert (sweep["tpr"][best], sweep["fpr"][best]) == pytest.approx((point.tpr, point.fpr), abs=1e-3)


def test_labels_that_show_nothing_get_no_threshold_and_no_number(app):
    page = app("operating_point", data="typed", tp=51, fp=49, fn=49, tn=51)
    assert answers(page) == ["**No threshold can be advised** from these labels."]
    assert (
        "no better than chance" in page.warning[0].value and not page.error and not drawn(page, "threshold")
    )


@pytest.mark.parametrize("view", ["groups", "topics", "change", "methods"])
def test_each_view_of_the_estimate(app, view):
    page = app("estimate", example="companies", view=view)
    assert "The true share is about" in answer(page)
    assert page.get("download_button")


def test_own_data_waits_for_the_sampling_question(app):
    page = app("estimate", **TYPED)
    assert page.radio[0].value is None
    assert not answers(page)


@pytest.mark.parametrize("sampling", ["separate", "by-prediction"])
def test_typed_numbers(app, sampling):
    sides = ql.ConfusionMatrix(tp=135, fp=15, fn=30, tn=70), ql.Counts(flagged=400, total=1000)
    assert shows(app("estimate", sampling=sampling, **TYPED), ql.estimate(*sides, sampling=sampling))


def test_inconsistent_counts_keep_what_was_typed(app):
    page = app("estimate", sampling="separate", **TYPED | {"flagged": 20, "total": 10, "tp": 99})
    assert "more than total" in page.error[0].value
    fill(page, Out_of=100)
    assert "of 100 rows" in answer(page)
    assert labelled(page.text_input, "True positives").value == "99"


def test_a_table_of_matrices_goes_from_one_page_to_the_next(app):
    table = b"threshold,tp,fp,fn,tn\n0.3,153,32,12,53\n0.5,135,15,30,70\n0.7,104,6,61,79\n"
    page = app("operating_point", data="file", prevalence="0.5,0.5")
    assert "Set the threshold to 0.5" in answer(upload(page, "table.csv", table))
    fill(follow(page, "estimate", data="file", threshold=0.5), Flagged=400, Out_of=1000)
    assert "34.8%" in answer(chosen(page, "separate"))


def test_a_new_file_is_asked_about_its_own_sampling(app):
    page = app("estimate", data="file", sampling="separate", rows="counts", flagged=400, total=1000)
    assert "34.8%" in answer(upload(page, "a.csv", b"tp,fp,fn,tn\n135,15,30,70"))
    assert not answers(upload(page, "b.csv", b"tp,fp,fn,tn\n9,1,2,8", then="Use it instead"))
    assert page.radio[0].value is None
