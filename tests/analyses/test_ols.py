import tracemalloc

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from numpy.testing import assert_allclose

import prep_adapters as prep


@pytest.mark.parametrize(
    "formula",
    [
        "age ~ income + C(PID)",
        "np.log(age) ~ income * TVnews + I(income ** 2)",
        "age ~ 0 + C(PID > 3) + income",
        "Q('age') ~ C(selfLR, Treatment(4))",
        "age ~ dose + C(dose):income",
        "age ~ C(dose) + I(dose * income)",
        "age ~ old + I(~old * educ) + I(side + 'x')",
        "age ~ income.fillna(0) + side",
        "income ~ day.dt.day",
        "age ~ I(grade >= 'medium')",
        "age ~ grade.cat.codes + I(dose & 1)",
        "age ~ I(dose * 10 + vote) + C(dose // 2)",
        "age ~ I(zip == '007') + I(zip.str.len() * educ)",
        "age ~ C(dose, Sum) * C(side) * educ",
        "age ~ C(dose, levels=[2, 0, 1]) + C(PID, Poly)",
        "age ~ pd.cut(educ, [1, 3, 5, 7]) + bs(PID, df=4)",
        "age ~ (educ + PID + vote) ** 2 - educ:PID",
        "age ~ educ + PID - PID",
        "age ~ side / educ",
        "I(age - educ) ~ 1",
    ],
)
def test_ols_against_statsmodels(anes, formula):
    anes.loc[::11, "income"] = np.nan
    anes = anes.assign(
        dose=anes["TVnews"].astype(int) // 3,
        old=anes["age"] > 60,
        side=anes["vote"].map({0: "left", 1: "right"}),
        grade=pd.cut(anes["educ"], [0, 3, 5, 7], labels=["low", "medium", "high"]),
        zip=anes["selfLR"].map(lambda x: f"{x:03.0f}" if x > 4 else f"{x:.0f}"),
        day=pd.date_range("2020-01-01", periods=len(anes)),
    )
    table, fit = anes.prep.ols(formula), smf.ols(formula, anes).fit()
    assert table["term"].tolist() == fit.params.index.tolist()
    found = table[["estimate", "std_error", "statistic"]].T
    assert_allclose(found, [fit.params, fit.bse, fit.tvalues], rtol=1e-10)
    assert set(table["df"]) == {fit.df_resid}
    if fit.df_model:
        assert_allclose(table["r_squared"], fit.rsquared, rtol=1e-9)


def test_ols_by_cell_and_outcome_against_statsmodels(anes):
    anes.loc[::3, "age"] = np.nan
    table = anes.prep.ols("age + income ~ TVnews + PID", by="educ")
    for (educ, outcome), rows in table.groupby(["educ", "outcome"]):
        fit = smf.ols(f"{outcome} ~ TVnews + PID", anes[anes["educ"] == educ]).fit()
        assert_allclose(rows["p_value"], fit.pvalues, rtol=1e-9)


def test_ols_never_changes_its_reference_level_in_a_thin_cell(anes):
    data = anes.query("educ > 4 and not (educ == 7 and PID == 0)")
    with pytest.warns(prep.PrepWarning, match="not identified"):
        table = data.prep.ols("age ~ C(PID) + income", by="educ")
    thin = table[table["educ"] == 7].set_index("term")
    assert thin["p_rep"].drop("income").isna().all()
    fit = smf.ols("age ~ C(PID) + income", data.query("educ == 7")).fit()
    assert thin.loc["income", "p_value"] == pytest.approx(fit.pvalues["income"])


@pytest.mark.parametrize("offset", [0, 1e9])
def test_ols_finds_collinear_terms(anes, offset):
    data = anes.assign(again=anes["income"] * 0.1 + offset)
    with pytest.warns(prep.PrepWarning, match="not identified"):
        table = data.prep.ols("age ~ income + again + TVnews").set_index("term")
    assert table.loc[["income", "again"], "p_rep"].isna().all()
    fit = smf.ols("age ~ income + TVnews", anes).fit()
    assert table.loc["TVnews", "statistic"] == pytest.approx(
        fit.tvalues["TVnews"], 1e-5
    )


def test_a_perfect_fit_is_undefined(anes):
    with pytest.warns(prep.PrepWarning, match="perfect"):
        table = anes.assign(y=anes["age"] * 0.3 + 1).prep.ols("y ~ age + income")
    assert table["p_rep"].isna().all()


def test_ols_sees_the_callers_functions(anes):
    def double(x):
        return 2 * x

    found = anes.prep.ols("age ~ double(income)")["estimate"][1]
    assert found == pytest.approx(np.polyfit(anes["income"], anes["age"], 1)[0] / 2)


@pytest.mark.parametrize(
    ("formula", "error", "message"),
    [
        ("age ~ Income", KeyError, "Did you mean 'income'"),
        ("age ~ Q('in come')", KeyError, "Did you mean 'income'"),
        ("age ~ (", ValueError, "cannot be read"),
        ("age", TypeError, "y ~ x"),
        ("age ~ np.log(popul)", ValueError, "-inf"),
        ("age ~ in come", ValueError, "Write odd column names"),
        ("age - educ ~ vote", ValueError, r"I\(age - educ\)"),
        ("age / educ ~ vote", ValueError, r"I\(age / educ\)"),
        ("age ** 2 ~ vote", ValueError, r"I\(age \*\* 2\)"),
        ("-age ~ vote", ValueError, r"I\(-age\)"),
        ("age ~ income - educ", ValueError, r"does nothing in income - educ"),
        ("age ~ educ + educ ** 2", ValueError, r"I\(x \*\* 2\)"),
        ("age ~ I(educ^2)", ValueError, r"not a power"),
        ("age ~ (educ + vote)^2", ValueError, r"not a power"),
        ("age ~ educ + (1|PID)", ValueError, "mixedlm"),
        ("age ~ educ + (1 + educ || PID)", ValueError, "mixedlm"),
        ("age ~ educ | PID", ValueError, "mixedlm"),
        ("age ~ C(PID, levels=[0, 1])", ValueError, "those in the data"),
    ],
)
def test_bad_formulas_are_named(anes, formula, error, message):
    with pytest.raises(error, match=message):
        anes.prep.ols(formula)


def test_r_squared_without_a_constant_is_uncentred(anes):
    found = anes.prep.ols("age ~ 0 + educ + income")["r_squared"]
    assert_allclose(found, smf.ols("age ~ 0 + educ + income", anes).fit().rsquared)


@pytest.mark.parametrize("predictor", ["g", "C(g)", "I(g == 'b')", "dose"])
def test_a_lone_two_level_predictor_is_the_pooled_t_test(predictor):
    data = pd.DataFrame({"g": np.repeat(["a", "b"], [270, 30]), "site": [0, 1] * 150})
    data["y"] = np.random.default_rng(0).normal(size=300)
    data["dose"] = data["g"].map({"a": 10, "b": 25})
    slopes = data.prep.ols(f"y ~ {predictor}", by="site").query("term != 'Intercept'")
    tests = data.prep.ttest("g", "y", by="site", equal_var=True)
    assert_allclose(slopes["d_se"], np.sqrt(150**2 / (15 * 135 * 146)))
    names = ["n", "n_group", "n_reference", "p_rep"]
    assert_allclose(slopes[names], tests[names])
    assert_allclose(slopes.prep.rescale("d")["estimate"], tests["d"])


@pytest.mark.parametrize(
    ("dtype", "term"),
    [
        ("uint8", "I(educ - income)"),
        ("int8", "I(educ * income)"),
        ("Int64", "I(income ** 15)"),
        ("int64", "np.log(income ** 15)"),
        (str, "I(educ + income)"),
        ("category", "np.log(income)"),
    ],
)
def test_arithmetic_is_right_however_the_numbers_are_stored(anes, dtype, term):
    stored = anes[["age", "educ", "income"]].astype(int).astype(dtype)
    found = stored.prep.ols(f"age ~ {term}")["statistic"]
    assert_allclose(found, anes.prep.ols(f"age ~ {term}")["statistic"], rtol=1e-9)


def test_a_column_is_a_clean_factor_alone_and_itself_in_code(anes):
    order = ["none", "low", "medium", "high"]
    grade = pd.cut(anes["educ"], [-1, 0, 3, 5, 7], labels=order)
    data = anes.assign(grade=grade, code=grade.cat.codes)
    found = data.prep.ols("age ~ grade + I(grade.cat.codes * income)")
    fit = smf.ols("age ~ C(code) + I(code * income)", data).fit()
    assert_allclose(found["estimate"], fit.params)


def test_the_callers_series_is_matched_by_its_labels(anes):
    wealth = anes["income"].sample(frac=1, random_state=0)  # noqa: F841
    anes.loc[::4, "age"] = np.nan
    expected = smf.ols("age ~ income", anes).fit().params
    assert_allclose(anes.prep.ols("age ~ wealth")["estimate"], expected)


def test_a_column_may_share_its_name_with_a_function(anes):
    found = anes.rename(columns={"PID": "C", "educ": "I"}).prep.ols("age ~ C(C) + I(I)")
    expected = smf.ols("age ~ C(PID) + educ", anes).fit().params
    assert_allclose(found["estimate"], expected)


@pytest.mark.parametrize(
    ("formula", "limit"),
    [
        ("y ~ C(a) * C(b)", "2,500"),
        ("y ~ C(many):C(more):C(a)", "2,500"),
        ("y ~ C(many)", "40,000,000"),
        ("y ~ C(row + 1)", "2,000"),
        ("y ~ " + " * ".join(f"I(y + {i})" for i in range(30)), "2,500"),
        ("y ~ (" + " + ".join(f"I(y + {i})" for i in range(60)) + ") ** 5", "2,500"),
    ],
    ids=range(6),
)
def test_an_oversized_formula_is_refused_before_it_takes_memory(formula, limit):
    row = np.arange(60_000)
    data = pd.DataFrame({"row": row, "y": row % 7, "a": row % 150, "b": row // 400})
    data = data.assign(many=row % 1999, more=row % 1997)
    tracemalloc.start()
    try:
        with pytest.raises(ValueError, match=f"limit of {limit}"):
            data.prep.ols(formula)
        assert tracemalloc.get_traced_memory()[1] < 30e6
    finally:
        tracemalloc.stop()


def test_code_that_fills_gaps_fills_blank_text_too(anes):
    side = anes["PID"].map({0: "left", 6: "right"})
    found = anes.assign(side=side.fillna(" ")).prep.ols("age ~ side.fillna('mid')")
    fit = smf.ols("age ~ side.fillna('mid')", anes.assign(side=side)).fit()
    assert_allclose(found["estimate"], fit.params)


def test_too_many_rows_are_refused():
    data = pd.DataFrame({"y": np.zeros(10_000_001)})
    with pytest.raises(ValueError, match=r"limit of 10,000,000.*statsmodels"):
        data.prep.ols("y ~ 1")


def test_cells_and_outcomes_share_the_memory_of_one_design_matrix():
    rng, rows, levels = np.random.default_rng(0), 100_000, 50
    data = pd.DataFrame(rng.normal(size=(rows, 2)), columns=["y", "w"])
    data = data.assign(g=rng.integers(levels, size=rows), few=rng.random(rows) < 0.02)
    tracemalloc.start()
    try:
        data.prep.ols("y + w ~ C(g)", by="few")
        assert tracemalloc.get_traced_memory()[1] < 1.4 * rows * levels * 8
    finally:
        tracemalloc.stop()
