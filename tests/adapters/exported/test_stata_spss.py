"""Stata's and SPSS's layouts, filled in from statsmodels' fits of simulated data."""

import io
import re

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from numpy.testing import assert_allclose
from scipy import stats

import prep_adapters as prep

NUMBERS = ["estimate", "std_error", "df", "ri_low", "ri_high", "p_rep"]
LINEAR_HEADER = [
    "Model,,Unstandardized Coefficients,,Standardized Coefficients,t,Sig.,"
    "95.0% Confidence Interval for B,",
    ",,B,Std. Error,Beta,,,Lower Bound,Upper Bound",
]


def read(lines, **options):
    return pd.read_csv(io.StringIO("\n".join(lines)), **options)


def columns(fit, *, ratio=False):
    """Return b, its error, the statistic, p and the limits, as Stata has them."""
    found = np.column_stack(
        [fit.params, fit.bse, fit.tvalues, fit.pvalues, fit.conf_int()]
    )
    if ratio:
        found[:, [0, 4, 5]] = np.exp(found[:, [0, 4, 5]])
        found[:, 1] *= found[:, 0]
    return found


def stata_lines(fit, *, ratio=False):
    names = [x.replace("Intercept", "_cons") for x in fit.model.exog_names]
    return [
        f"{name},{b:.7g},{se:.7g},{t:.2f},{p:.3f},{low:.7g},{high:.7g}"
        for name, (b, se, t, p, low, high) in zip(
            names, columns(fit, ratio=ratio), strict=True
        )
    ]


def spss_number(value):
    return re.sub(r"^(-?)0", r"\1", f"{value:.3f}")


def spss_linear(fit, model=1, zero=".000"):
    names = [x.replace("Intercept", "(Constant)") for x in fit.model.exog_names]
    lines = []
    for name, row in zip(names, columns(fit), strict=True):
        b, se, t, p, low, high = map(spss_number, row)
        first, beta = ("", ".123") if lines else (model, "")
        p = zero if p == ".000" else p
        lines.append(f"{first},{name},{b},{se},{beta},{t},{p},{low},{high}")
    return lines


def spss_wald(fit):
    names = [x.replace("Intercept", "Constant") for x in fit.model.exog_names]
    return [
        ",".join([name, *map(spss_number, [b, se, z**2]), "1"])
        + ","
        + ",".join(map(spss_number, [p, *np.exp([b, low, high])]))
        for name, (b, se, z, p, low, high) in zip(names, columns(fit), strict=True)
    ]


def assert_gives(table, expected, *, rtol=1e-5, atol=0, **options):
    found = prep.tidy(table, **options)
    added = table.prep.add(**options)
    assert_allclose(added["p_rep"].dropna(), found["p_rep"].dropna())
    assert not found["note"].str.contains("heading").any()
    assert len(found.prep.apa()) == len(found)
    found = found[found["method"] != "no test"]
    assert_allclose(found[NUMBERS], expected[NUMBERS], rtol=rtol, atol=atol)
    assert not found["bound"].any()
    return found


@pytest.mark.parametrize(
    "header",
    [
        ["y,Coef.,Std. Err.,t,P>|t|,[95% Conf.,Interval]"],
        ["y,Coefficient,Std. err.,t,P>|t|,[95% conf. interval],"],
        ["y,Coef.,Robust Std. Err.,t,P>t,[95% Conf.,Interval]"],
        [",,Robust,,,,", "y,Coefficient,std. err.,t,P>|t|,[95% conf.,interval]"],
    ],
)
def test_regress_shows_its_df_in_its_limits(linear, header):
    found = assert_gives(read(header + stata_lines(linear)), prep.tidy(linear))
    assert found["term"].tolist() == ["_cons", "g[T.b]", "g[T.c]", "x"]
    assert found["term_type"].tolist() == ["intercept", "term", "term", "term"]
    assert set(found["statistic_name"]) == {"t"}


@pytest.mark.parametrize("method", ["Unadjusted", "Bonferroni"])
def test_statas_contrasts(linear, method):
    pairs = linear.t_test_pairwise("g", method="bonferroni").result_frame
    p = pairs["P>|t|" if method == "Unadjusted" else "pvalue-bonferroni"]
    rows = zip(pairs.index, pairs["coef"], pairs["std err"], pairs["t"], p, strict=True)
    lines = [f"{x},{b:.7g},{se:.7g},{t:.2f},{p:.3f}" for x, b, se, t, p in rows]
    table = read([f",,,{method},", "y,Contrast,Std. err.,t,P>|t|", *lines])
    found = assert_gives(table, prep.tidy(pairs), atol=2e-3, df=44)
    assert set(found["term_type"]) == {"contrast"}
    if method == "Unadjusted":
        assert_allclose(prep.tidy(table)["p_rep"], found["p_rep"], atol=0.005)
    else:
        assert_allclose(found["p_adjusted"], p, atol=5e-4)
        with pytest.raises(ValueError, match=r"adjusted p.*pass df="):
            prep.tidy(table)


def test_a_column_called_contrast_may_be_a_label(linear):
    table = read(
        ["y,Coef.,Std. Err.,t,P>|t|,[95% Conf.,Interval]", *stata_lines(linear)]
    )
    table.insert(0, "contrast", "main")
    assert set(assert_gives(table, prep.tidy(linear))["contrast"]) == {"main"}


def test_statas_ratios_have_their_error_on_the_ratio_scale(data, logistic, cox):
    poisson = smf.poisson("count ~ x", data).fit(disp=False)
    for fit, heading, name in (
        (logistic, "Odds Ratio", "odds ratio"),
        (cox, "Haz. ratio", "hazard ratio"),
        (poisson, "IRR", "rate ratio"),
    ):
        header = f"y,{heading},Std. err.,z,P>|z|,[95% conf.,interval]"
        table = read([header, *stata_lines(fit, ratio=True)])
        found = assert_gives(table, prep.tidy(fit).prep.rescale("exp"))
        assert found["effect_name"].iloc[-1] == name


def test_base_levels_omitted_terms_and_ancillaries_test_nothing(logistic):
    constant, b, c, x = stata_lines(logistic, ratio=True)
    lines = [
        "event,Odds ratio,Std. err.,z,P>|z|,[95% conf.,interval]",
        *("group,,,,,,", "a,1,(base),,,,", b, c, ",,,,,,"),
        *(x, "twice,1  (omitted),,,,,", constant, "/lnsig2u,-1.2,.8,,,-2.8,.4"),
    ]
    expected = prep.tidy(logistic).prep.rescale("exp").iloc[[1, 2, 3, 0]]
    found = assert_gives(read(lines), expected)
    assert found["term"].tolist() == ["group: g[T.b]", "group: g[T.c]", "x", "_cons"]


def test_stata_tables_of_different_outcomes_stack(data, linear):
    other = smf.ols("count ~ x", data[:20]).fit()
    tables = {
        name: read([f"{name},Coef.,Std. Err.,t,P>|t|,[95% Conf.,Interval]", *lines])
        for name, lines in (("y", stata_lines(linear)), ("count", stata_lines(other)))
    }
    stacked = pd.concat(tables, names=["model", None])
    found = assert_gives(stacked, prep.tidy([linear, other]))
    assert found["model"].tolist() == ["y"] * 4 + ["count"] * 2
    assert found["term"].tolist()[4:] == ["_cons", "x"]


@pytest.mark.parametrize("ratio", [False, True])
def test_r_table_and_parmest(logistic, ratio):
    expected = prep.tidy(logistic).prep.rescale("exp") if ratio else prep.tidy(logistic)
    names = ["_cons", "2.g", "3.g", "x"]
    r_table = pd.DataFrame(
        columns(logistic, ratio=ratio), names, ["b", "se", "z", "pvalue", "ll", "ul"]
    ).assign(df=".", crit=1.959964, eform=int(ratio))
    r_table.loc["1b.g", "b"] = int(ratio)
    r_table.loc["/:cut1", ["b", "se", "z", "pvalue"]] = [-1, 0.5, -2, 0.0455]
    assert_gives(r_table, expected)
    with pytest.raises(ValueError, match=r"table\.T"):
        prep.tidy(r_table.T.reset_index())
    parmest = r_table.iloc[:5, :6].fillna({"se": 0}).reset_index()
    parmest.columns = ["parm", "estimate", "stderr", "z", "p", "min95", "max95"]
    assert assert_gives(parmest, expected)["term"].tolist() == names


@pytest.mark.parametrize(
    "options", [{}, {"header": 1}, {"header": [1, 2]}, {"header": None}]
)
@pytest.mark.parametrize("zero", [".000", "<.001"])
def test_spss_linear_regression_under_any_header(linear, options, zero):
    lines = [
        "Coefficientsa,,,,,,,,",
        *LINEAR_HEADER,
        *spss_linear(linear, zero=zero),
        "a. Dependent Variable: y,,,,,,,,",
    ]
    table = read(lines, **options)
    found = assert_gives(table, prep.tidy(linear), atol=0.003, df=44)
    assert found["term"].tolist() == ["(Constant)", "g[T.b]", "g[T.c]", "x"]
    assert found["Model"].astype(int).tolist() == [1] * 4
    estimated = prep.tidy(table).dropna(subset="p_rep")
    assert estimated["df"].between(40, 44).all()
    assert_allclose(estimated["p_rep"], found["p_rep"], atol=1e-3)


def test_spss_models_keep_their_own_df_with_a_spreadsheets_digits(data, linear):
    small = smf.ols("y ~ x", data).fit()
    rows = [
        [np.nan if at else model, name, b, se, np.nan, t, p, low, high]
        for model, fit in enumerate([small, linear], 1)
        for at, (name, (b, se, t, p, low, high)) in enumerate(
            zip(fit.params.index, columns(fit), strict=True)
        )
    ]
    header = read(LINEAR_HEADER).astype(object)
    table = pd.DataFrame([*header.to_numpy(), *rows], columns=header.columns)
    found = assert_gives(table, prep.tidy([small, linear]))
    assert found["Model"].tolist() == [1, 1, 2, 2, 2, 2]


@pytest.mark.parametrize("value", ["north", 2021])
def test_columns_added_to_a_table_leave_its_header_a_header(linear, value):
    lines = ["Coefficientsa,,,,,,,,", *LINEAR_HEADER, *spss_linear(linear), "a. Note"]
    table = read(lines).assign(batch=value)
    table.insert(0, "wave", value)
    found = assert_gives(table, prep.tidy(linear), atol=0.003, df=44)
    assert found["wave"].tolist() == [value] * 4


@pytest.mark.parametrize("index_col", [0, [0, 1]])
def test_spss_models_in_the_index_label_every_row(linear, index_col):
    lines = [*spss_linear(linear, "first"), *spss_linear(linear, "second")]
    table = read(LINEAR_HEADER + lines, index_col=index_col)
    found = assert_gives(table, prep.tidy([linear, linear]), atol=0.003, df=44)
    assert found["Model"].tolist() == ["first"] * 4 + ["second"] * 4


def test_spss_decimal_commas(linear):
    lines = [line.replace(",", ";").replace(".", ",") for line in spss_linear(linear)]
    table = read([x.replace(",", ";") for x in LINEAR_HEADER] + lines, sep=";")
    assert_gives(table, prep.tidy(linear), atol=0.003, df=44)


def test_spss_wald_is_a_chi_square(logistic):
    overall = logistic.wald_test("g[T.b], g[T.c]", scalar=True)
    lines = [
        ",,B,S.E.,Wald,df,Sig.,Exp(B),95% C.I.for EXP(B),",
        ",,,,,,,,Lower,Upper",
        f"Step 1a,g,,,{overall.statistic:.3f},2,{overall.pvalue:.3f},,,",
        *(f",{line}" for line in spss_wald(logistic)),
    ]
    table = read(lines)
    found = assert_gives(table.drop(index=1), prep.tidy(logistic), atol=0.003)
    assert set(found["effect_name"]) == {"log odds ratio"}
    factor = prep.tidy(table).loc[1]
    assert (factor["df_num"], factor["scale"]) == (2, "unsigned")
    assert factor["p_value"] == pytest.approx(overall.pvalue, abs=5e-4)


def test_spss_cox_regression(cox):
    header = [",B,SE,Wald,df,Sig.,Exp(B),95.0% CI for Exp(B),", ",,,,,,,Lower,Upper"]
    found = assert_gives(read(header + spss_wald(cox)), prep.tidy(cox), atol=0.003)
    assert set(found["effect_name"]) == {"log hazard ratio"}


def test_spss_generalized_model_with_redundant_and_scale_rows():
    lines = [
        "Parameter,B,Std. Error,95% Wald Confidence Interval,,Hypothesis Test,,",
        ",,,Lower,Upper,Wald Chi-Square,df,Sig.",
        "[arm=0],-.600,.2500,-1.090,-.110,5.760,1,.016",
        "[arm=1],0a,.,.,.,.,.,.",
        "(Scale),1.532b,.2210,1.155,2.033,,,",
    ]
    found = prep.tidy(read(lines))
    assert (found["method"] != "no test").tolist() == [True, False, False]
    assert found["z"][1] == pytest.approx(-2.4)


def test_a_repeated_header_is_skipped_and_a_different_one_refused(linear, logistic):
    header = "y,Coef.,Std. Err.,t,P>|t|,[95% Conf.,Interval]"
    lines = [header, *stata_lines(linear)]
    assert_gives(read(lines * 2), prep.tidy([linear, linear]))
    lines += ["y,Odds ratio,Std. err.,z,P>|z|,,", *stata_lines(logistic, ratio=True)]
    with pytest.raises(ValueError, match="Row 4 starts a table with other columns"):
        prep.tidy(read(lines))


def test_p_values_that_are_all_limits_give_a_bound():
    table = read([",B,Std. Error,Beta,t,Sig.", "dose,.900,.200,.5,4.500,<.001"])
    found = prep.tidy(table)
    assert found["bound"].item()
    assert np.isnan(found["ri_low"].item())
    assert 2 * stats.t.sf(4.5, 200) < found["p_value"].item() <= 0.001
    assert not prep.tidy(table, df=200)["bound"].item()
