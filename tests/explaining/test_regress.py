"""`regress`, against statsmodels, R's dsl and simulation. All rows are simulated unless they come from `real_data`."""

import json

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from formulaic import model_matrix

import quantlab as ql
from benchmarks.regression import FAMILIES, ordinary, simulated_rows
from quantlab.analyses.regression.coefficient_sentences import headline

FORMULA, PREDICTED = "y ~ x + z", {"y": "judge"}


def rows_with(labels=200, family="logit", seed=0, size=2000, column="y"):
    rows = simulated_rows(size, family, np.random.default_rng(seed)).drop(columns="unit")
    return rows.assign(**{column: rows[column].where(rows.index < labels)})


def fit(rows, formula=FORMULA, **options):
    return ql.regress(rows, formula, **{"predicted": PREDICTED, "sampling": "random"} | options)


@pytest.mark.parametrize("family", FAMILIES)
def test_with_every_row_labelled_it_is_statsmodels_with_robust_errors(family):
    rows = rows_with(2000, family)
    y, x = model_matrix(FORMULA, rows, output="numpy")
    expected = sm.GLM(np.ravel(y), np.asarray(x), FAMILIES[family]).fit(cov_type="HC0")
    table = fit(rows, family=family)
    assert table["value"].tolist() == pytest.approx(expected.params, rel=1e-6)
    assert table["standard_error"].tolist() == pytest.approx(expected.bse, rel=1e-3)
    assert np.sqrt(np.diag(ql.covariance(table))) == pytest.approx(table["standard_error"])


def test_a_logits_points_are_the_average_marginal_effects():
    rows = rows_with(2000)
    expected = sm.Logit(rows["y"], sm.add_constant(rows[["x", "z"]])).fit(disp=0).get_margeff().margeff
    assert fit(rows, family="logit")["points"][1:].tolist() == pytest.approx(100 * expected, rel=1e-5)


def test_with_no_covariate_the_value_is_that_of_estimate():
    rows = rows_with()
    share = ql.estimate(ql.tally(rows, flagged="judge", label="y"), sampling="random")
    assert fit(rows, "y ~ 1")["value"][0] == pytest.approx(share.value)


def test_the_table_that_dsl_publishes(real_data):
    rows = pd.read_csv(real_data / "panchen_dsl.csv")
    formula = "SendOrNot ~ countyWrong + prefecWrong + connect2b + prevalence + regionj + groupIssue"
    table = fit(rows, formula, predicted={"countyWrong": "pred_countyWrong"}, family="logit")
    estimates = [2.0978, -0.2617, -1.1162, -0.0788, -0.3271, 0.1253, -2.3222]
    errors = np.array([0.3621, 0.2230, 0.2970, 0.1197, 0.1520, 0.4566, 0.3597])
    assert (abs(table["value"] - estimates) < errors / 3).all()
    assert table["standard_error"].tolist() == pytest.approx(errors, rel=0.1)


@pytest.mark.parametrize(("column", "judge"), [("y", "judge"), ("z", "z_judge")])
def test_it_covers_where_the_raw_coefficients_are_off(column, judge):
    truth = ordinary(simulated_rows(200_000, "logit", np.random.default_rng(1)), FORMULA, "logit").params
    tables = [
        fit(rows_with(125, seed=seed, size=1000, column=column), predicted={column: judge}, family="logit")
        for seed in range(50)
    ]
    assert np.mean([(each["low"] <= truth) & (truth <= each["high"]) for each in tables]) > 0.92
    raw, value = (np.mean([each[name][2] for each in tables]) for name in ("raw", "value"))
    assert abs(raw - truth[2]) > 0.15 > abs(value - truth[2])


def test_column_names_are_never_evaluated(tmp_path):
    name = f"open({str(tmp_path / 'made')!r}, 'w')"
    rows = rows_with().rename(columns={"x": name, "y": "a ~ b"})
    table = ql.regress(rows, y="a ~ b", x=[name, "z"], predicted={"a ~ b": "judge"}, sampling="random")
    assert table["value"].tolist() == pytest.approx(fit(rows_with())["value"])
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("change", "formula", "named"),
    [
        (lambda rows: rows.assign(w=2 * rows["x"]), "y ~ x + w", "'w' is constant or follows"),
        (
            lambda rows: rows.assign(w=np.where(rows.index < 500, "a", "b")),
            "y ~ w",
            "'w' has 0 labelled rows",
        ),
        (lambda rows: rows.assign(w=rows["y"].fillna(rows["judge"])), "y ~ w", "no finite value"),
        (lambda rows: rows.assign(x=rows["x"].mask(rows.index == 7)), FORMULA, "'x' has no value in 1 row"),
        (lambda rows: rows.assign(y=rows["y"].where(rows.index < 12)), FORMULA, "'y' has 12 labels"),
        (lambda rows: rows, "y ~ absent", "no column 'absent'"),
    ],
)
def test_bad_input_names_the_column(change, formula, named):
    with pytest.raises(ql.InputError, match=named):
        fit(change(rows_with()), formula, family="logit")


def test_labels_from_other_data_are_refused():
    with pytest.raises(ql.InputError, match="drawn from its own rows"):
        fit(rows_with(), sampling="separate")


def test_many_unsure_labels_leave_no_estimate():
    rows = rows_with()
    rows["y"] = rows["y"].astype(object).mask((rows.index < 200) & (rows["x"] > 1), "unsure")
    with pytest.warns(UserWarning, match="unsure"):
        assert fit(rows)["value"].isna().all()


def test_several_classes_may_count_as_positive():
    rows = rows_with()
    names = {name: rows[name].map({0: "no", 1: "yes"}) for name in ("y", "judge")}
    names["y"] = names["y"].mask((rows["y"] == 1) & (rows.index % 2 == 0), "partly")
    table = fit(rows.assign(**names), positive=["yes", "partly"])
    assert table["value"].tolist() == pytest.approx(fit(rows)["value"])


def test_the_command_gives_the_librarys_table_in_each_format(cli, tmp_path):
    rows = rows_with().rename(columns={"y": "label", "x": "x_1 & more"}).drop(columns="z_judge")
    rows.to_csv(path := tmp_path / "rows.csv", index=False, sep=";", decimal=",")
    command = "regress", path, "--x", "x_1 & more", "z", "--sampling", "random", "--family", "logit"
    values = [row["value"] for row in json.loads(cli(*command, "--json")[1])]
    assert values == pytest.approx(fit(rows_with(), family="logit")["value"])
    for name, escaped in (("t.md", r"| x\_1 \& more |"), ("t.tex", r"x\_1 \& more &")):
        assert cli(*command, "-o", tmp_path / name, "--report", tmp_path / "r.html")[0] == 0
        assert escaped in (tmp_path / name).read_text()
    assert "Egami" in (tmp_path / "r.html").read_text("utf-8")


def test_a_sheet_drawn_by_prediction_gives_a_regression():
    rows = rows_with(2000).assign(item=range(2000))
    target = rows[["item", "judge", "x", "z"]]
    plan = ql.plan_labels(target=ql.read_predictions(target), tpr=0.85, fpr=0.15, budget=300)
    sheet = ql.draw_sheet(target, plan)
    sheet["label"] = rows["y"][sheet["item"]].to_numpy()
    found = ql.load(sheet, target=target)
    table = fit(
        found.frame(["x", "z"]).rows, "label ~ x + z", predicted={"label": "judge"}, sampling=plan.sampling
    )
    expected = fit(rows.assign(y=rows["y"].where(rows.index.isin(sheet["item"]))), sampling=plan.sampling)
    assert table["value"].tolist() == pytest.approx(expected["value"])


def test_a_category_is_said_to_be_against_the_one_without_a_term():
    rows = rows_with(labels=2000).assign(outlet=lambda rows: np.where(rows["y"] == 1, "Post", "Herald"))
    rows.loc[::3, "outlet"] = np.resize(["Herald", "Post", "Times"], len(rows[::3]))
    said = headline(fit(rows, "y ~ outlet"))
    assert "higher with outlet = Post (against Herald)" in said and "each unit" not in said
