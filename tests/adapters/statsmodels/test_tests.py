"""statsmodels' tests and tables, against their own p values and scipy's."""

import io

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
import statsmodels.formula.api as smf
import statsmodels.stats.api as sms
from numpy.testing import assert_allclose
from scipy import stats
from statsmodels.stats import multivariate, nonparametric, oneway, proportion, rates
from statsmodels.stats.anova import AnovaRM, anova_lm
from statsmodels.stats.contingency_tables import cochrans_q, mcnemar
from statsmodels.stats.multicomp import pairwise_tukeyhsd

import prep_adapters as prep

pytestmark = pytest.mark.filterwarnings(
    "ignore", "error::prep_adapters.PrepWarning", "error:::prep_adapters"
)

rng = np.random.default_rng(1)
D = pd.DataFrame(rng.normal(size=(90, 2)), columns=["x", "x2"])
D["g"], D["subject"] = ["a", "b-1", "c"] * 30, np.repeat(range(30), 3)
D["y"] = 0.3 * D.x + 0.5 * (D.g == "c") + rng.normal(size=90)
A, B, C = (D.y[D.g == level].to_numpy() for level in ("a", "b-1", "c"))
FIT, SMALL = smf.ols("y ~ x + g", D).fit(), smf.ols("y ~ x", D).fit()
ROBUST = smf.ols("y ~ x + g", D).fit(cov_type="HC3")
CLUSTERED = smf.ols("y ~ x + g", D).fit(
    cov_type="cluster", cov_kwds={"groups": D.subject % 8}, use_t=True
)
COUNTS = np.array([[13, 5], [14, 12]])


def check(result, p, **options):
    table = prep.tidy(result, **options)
    p = np.ravel(np.asarray(p, float))
    assert_allclose(table.p_rep, stats.norm.cdf(stats.norm.isf(p / 2) / np.sqrt(2)))
    return table


@pytest.mark.parametrize("fit", [FIT, ROBUST, CLUSTERED])
def test_contrasts(fit):
    for test in (fit.t_test("x"), fit.t_test("x = 1, Intercept = 0")):
        table = check(test, test.pvalue)
        from_frame = check(test.summary_frame(), test.pvalue)
        assert_allclose(from_frame[["df", "ri_low"]], table[["df", "ri_low"]])
    assert table.null_value.tolist() == from_frame.null_value.tolist() == [1, 0]
    assert table.estimate[0] == pytest.approx(fit.params["x"])
    for test in (fit.f_test("x"), fit.wald_test(np.eye(4)[1:3], scalar=False)):
        table = check(test, test.pvalue)
    assert table.df_num[0] == 2
    assert "omnibus" in table.note[0]


@pytest.mark.parametrize("fit", [FIT, ROBUST, CLUSTERED])
@pytest.mark.parametrize("scalar", [True, False])
def test_wald_terms(fit, scalar):
    test = fit.wald_test_terms(scalar=scalar)
    p = [np.squeeze(value) for value in test.pvalues]
    for result in (test, test.table, test.summary_frame()):
        assert check(result, p).term.tolist() == ["Intercept", "g", "x"]


@pytest.mark.parametrize("fit", [FIT, ROBUST, CLUSTERED])
def test_pairwise_uses_the_unadjusted_p(fit):
    test = fit.t_test_pairwise("g")
    for result in (test, test.result_frame):
        table = check(result, test.result_frame.iloc[:, 3])
        assert table.term.tolist() == ["b-1 - a", "c - a", "c - b-1"]
        assert table.reference.tolist() == ["a", "a", "b-1"]
        assert_allclose(table.ri_low[0], prep.tidy(fit).ri_low[1])


def test_pairwise_with_an_unused_level_is_refused():
    data = D.assign(g=pd.Categorical(D.g, ["a", "b-1", "c", "z"]))
    with pytest.raises(ValueError, match="remove_unused_categories"):
        prep.tidy(smf.ols("y ~ g", data).fit().t_test_pairwise("g"))


@pytest.mark.parametrize("kind", [1, 2, 3])
def test_anova(kind):
    source = anova_lm(smf.ols("y ~ x * g", D).fit(), typ=kind)
    table = check(source, source["PR(>F)"])
    assert (table.n == 90).all()
    assert table.method.iloc[-1] == "no test"
    assert table.note.str.contains("coding").sum() == 2 * (kind == 3)
    saved = pd.read_csv(io.StringIO(source.round(4).to_csv()))
    assert_allclose(prep.add(saved).p_rep, table.p_rep, atol=1e-3)
    assert prep.tidy(saved).term.equals(table.term)


def test_anova_rearranged():
    source = anova_lm(FIT)
    for table in (source[::-1], pd.concat([source, anova_lm(SMALL)])):
        check(table, table["PR(>F)"])
    with pytest.raises(ValueError, match="pass df="):
        prep.tidy(source[:2])
    check(source[:2], source["PR(>F)"][:2], df=86)


def test_row_number_one_is_no_intercept():
    source = anova_lm(FIT, typ=2)
    numbered = prep.tidy(source.reset_index(drop=True))
    assert "intercept" not in set(numbered.term_type)
    assert numbered.n.equals(prep.tidy(source).n)
    formulaic = anova_lm(FIT, typ=3).rename({"Intercept": "1"})
    assert prep.tidy(formulaic).term_type[0] == "intercept"
    assert prep.tidy(source[:0], df=86).empty


def test_anova_whose_p_has_other_df():
    source = anova_lm(CLUSTERED, typ=2)
    with pytest.warns(prep.PrepWarning, match="clusters - 1"):
        assert prep.tidy(source.round(4)).p_rep.isna().all()
    for options in ({}, {"df": 7}):
        table = check(source, source["PR(>F)"], **options)
        assert table.df.tolist() == [7, 7, 86]
        assert table.d_se.isna().all()
    data = D.assign(g=pd.Categorical(D.g, ["a", "b-1", "c", "z"]))
    with pytest.warns(prep.PrepWarning, match="unused categories"):
        table = prep.tidy(anova_lm(smf.ols("y ~ g + x", data).fit(), typ=2))
    assert table.p_rep.notna().tolist() == [False, True, False]


def test_pairs_whose_p_is_zero_take_their_df_from_the_limits():
    data = pd.DataFrame({"g": ["a", "b"] * 500, "y": np.sin(np.arange(1000))})
    fit = smf.ols("I(y + 10 * (g == 'b')) ~ g", data).fit()
    assert fit.pvalues.iloc[1] == 0
    table = prep.tidy(fit.t_test_pairwise("g"))
    reach = stats.t.ppf(0.975, 998) * np.sqrt(2) * fit.bse.iloc[1]
    assert table.df.item() == 998
    assert_allclose(table.ri_high, fit.params.iloc[1] + reach)


def test_anova_of_a_perfect_fit():
    with pytest.warns(prep.PrepWarning, match="perfect"):
        table = prep.tidy(anova_lm(smf.ols("I(2 * x) ~ x + g", D).fit()))
    assert table.p_rep.isna().all()


@pytest.mark.parametrize("test", ["Chisq", "Cp"])
def test_anova_that_was_never_computed(test):
    with pytest.raises(ValueError, match="test='F'"):
        prep.tidy(anova_lm(FIT, test=test))


def test_model_comparison():
    source = anova_lm(smf.ols("y ~ 1", D).fit(), SMALL, FIT)
    assert check(source, source["Pr(>F)"]).method[0] == "no test"
    with pytest.warns(prep.PrepWarning, match="nested"):
        prep.tidy(anova_lm(SMALL, smf.ols("y ~ x2 + subject", D).fit()))


def test_repeated_measures():
    result = AnovaRM(D, "y", "subject", ["g"]).fit()
    for source in (result, result.anova_table):
        table = check(source, result.anova_table["Pr > F"])
        assert table.n[0] == 30
        assert table.d_se.isna().all()


def test_manova_has_one_row_per_term_and_never_uses_roy():
    model = sm.MANOVA.from_formula("y + x ~ g", D)
    frame = model.mv_test().summary_frame
    p = frame["Pr > F"].astype(float)
    for result in (model, model.mv_test()):
        check(result, p.xs("Pillai's trace", level=1))
    check(frame, p.mask(p.index.get_level_values(1) == "Roy's greatest root"))


def test_tukey_goes_back_to_the_unadjusted_t():
    result = pairwise_tukeyhsd(D.y, D.g)
    pairs = smf.ols("y ~ g", D).fit().t_test_pairwise("g").result_frame
    table = check(result, pairs["P>|t|"])
    assert_allclose(table[["estimate", "std_error"]], pairs[["coef", "std err"]])
    assert table.term[1] == "c - a"
    with pytest.raises(ValueError, match="Pass the fit or the test"):
        prep.tidy(result.summary())
    if hasattr(result, "summary_frame"):
        with pytest.raises(ValueError, match="adjusted"):
            prep.tidy(result.summary_frame())
        welch = pairwise_tukeyhsd(D.y[D.g != "c"], D.g[D.g != "c"], use_var="unequal")
        check(welch, stats.ttest_ind(A, B, equal_var=False).pvalue)


def test_tukeys_groups_are_named_as_they_are_elsewhere():
    result = pairwise_tukeyhsd(D.y, (D.g == "a") + 1.0)
    assert prep.tidy(result).term.item() == "2 - 1"


@pytest.mark.parametrize("ddof", [0, 1])
def test_compared_means_keep_their_descriptives(ddof):
    first, second = A + 10, B[:20] + 10
    pair = sms.CompareMeans.from_data(first, second, ddof1=ddof, ddof2=ddof)
    table = check(pair, stats.ttest_ind(first, second, equal_var=False).pvalue)
    assert_allclose(table.sd_reference, np.std(second, ddof=1))
    assert_allclose(table.prep.rescale("ratio").estimate, first.mean() / second.mean())


def test_means():
    data = sm.datasets.spector.load_pandas().data
    groups = (data.GRADE[psi == data.PSI] for psi in (1, 0))
    row = prep.tidy(sms.CompareMeans.from_data(*groups)).iloc[0]
    expected = [0.404762, 23.360976, 0.947912, -0.075613, 0.885137]
    names = ["estimate", "df", "p_rep", "ri_low", "ri_high"]
    assert_allclose(row[names].astype(float), expected, atol=1e-6)
    assert row.method == "Welch t test"
    both = np.column_stack([A, C])
    check(sms.DescrStatsW(both, ddof=1), stats.ttest_1samp(both, 0).pvalue)


@pytest.mark.parametrize(
    ("values", "reason"), [(np.full(30, 0.1), "constant"), (A * np.nan, "missing")]
)
def test_means_that_cannot_be_tested(values, reason):
    for result in (
        sms.DescrStatsW(values),
        sms.CompareMeans.from_data(values, 3 * values),
        oneway.anova_oneway([values, 3 * values], use_var="equal"),
    ):
        with pytest.warns(prep.PrepWarning, match=reason):
            assert prep.tidy(result).p_rep.isna().all()


@pytest.mark.parametrize(
    "result",
    [
        *(
            oneway.anova_oneway([A, B, C], use_var=v)
            for v in ("unequal", "equal", "bf")
        ),
        nonparametric.rank_compare_2indep(A, C),
        nonparametric.rank_compare_2indep(A, C, use_t=False),
        nonparametric.rank_compare_2indep(A, C).test_prob_superior(),
        multivariate.test_mvmean(np.column_stack([A, C])),
        mcnemar(COUNTS),
        mcnemar(COUNTS, exact=False),
        cochrans_q(np.column_stack([A, B, C]) > 0),
        sm.stats.Table(COUNTS).test_nominal_association(),
        sm.stats.Table(COUNTS).test_ordinal_association(),
        rates.test_poisson(20, 50, 0.3, method="exact-c"),
        rates.test_poisson_2indep(20, 50, 30, 50, method="exact-cond"),
        rates.test_poisson_2indep(20, 50, 30, 50, method="etest"),
    ],
)
def test_result_objects(result):
    check(result, result.pvalue)


@pytest.mark.parametrize("alternative", ["two-sided", "larger", "smaller"])
@pytest.mark.parametrize(
    ("test", "options"),
    [
        (proportion.test_proportions_2indep, {}),
        (proportion.test_proportions_2indep, {"compare": "odds-ratio"}),
        (proportion.test_proportions_2indep, {"compare": "ratio", "method": "score"}),
        (proportion.score_test_proportions_2indep, {}),
        (rates.test_poisson_2indep, {}),
        (rates.test_poisson_2indep, {"compare": "diff", "method": "score"}),
    ],
)
def test_the_tail_does_not_matter(test, options, alternative):
    result = test(20, 50, 30, 50, alternative=alternative, **options)
    table = check(result, test(20, 50, 30, 50, **options).pvalue)
    assert table.z[0] < 0
    assert table.ri_low.isna().all()
    assert ("against" in table.note[0]) == (alternative == "larger")


def test_only_the_wald_test_of_proportions_has_an_interval():
    table = prep.tidy(proportion.test_proportions_2indep(20, 50, 30, 50, method="wald"))
    assert_allclose(table.ri_high, -0.2 + 1.959964 * np.sqrt(2 * 0.48 / 50), atol=1e-6)


def test_exact_one_sided_tests():
    def exact(tail):
        return rates.test_poisson(20, 50, 0.3, method="exact-c", alternative=tail)

    check(exact("larger"), 2 * stats.poisson.sf(19, 15))
    with pytest.warns(prep.PrepWarning, match="test two-sided"):
        assert prep.tidy(exact("smaller")).p_rep.isna().all()


@pytest.mark.parametrize(
    ("result", "reason"),
    [
        (proportion.tost_proportions_2indep(20, 50, 30, 50, -0.1, 0.1), "equivalence"),
        (rates.tost_poisson_2indep(20, 50, 30, 50, 0.5, 2), "equivalence"),
        (oneway.equivalence_oneway([A, B, C], 0.5), "equivalence"),
        (oneway.test_scale_oneway([A, B, C]), "assumption"),
        (multivariate.test_cov_oneway([np.cov(A, B)] * 2, [30, 30]), "diagnostic"),
        (sms.CompareMeans.from_data(A, B).summary(), "rounded text"),
    ],
)
def test_refusals(result, reason):
    with pytest.raises(ValueError, match=reason):
        prep.tidy(result)


@pytest.mark.parametrize("fit", [FIT, ROBUST, CLUSTERED])
def test_coefficient_frames_show_their_df(fit):
    table = check(fit.summary2().tables[1], fit.pvalues)
    assert_allclose(table[["df", "ri_low"]], prep.tidy(fit)[["df", "ri_low"]])


def test_other_models_coefficient_frames():
    data = D.assign(k=np.floor(np.exp(D.y)), grade=pd.qcut(D.y, 3, labels=False))
    multinomial = smf.mnlogit("grade ~ x", data).fit(disp=0)
    table = check(multinomial.summary2().tables[1], multinomial.pvalues[0])
    assert np.isinf(table.df).all()
    hazards = smf.phreg("np.exp(y) ~ x", data).fit()
    check(hazards.summary().tables[1], hazards.pvalues)
    counts = smf.negativebinomial("k ~ x", data).fit(disp=0)
    check(counts.summary2().tables[1], [*counts.pvalues[:2], np.nan])
    mixed = smf.mixedlm("y ~ x", data, groups="g").fit()
    added = prep.add(mixed.summary().tables[1])
    assert_allclose(added.p_rep, prep.tidy(mixed).p_rep, atol=2e-4)


def test_altered_coefficient_frames():
    frame, exact = FIT.summary2().tables[1], prep.tidy(FIT)
    with pytest.raises(ValueError, match="add df="):
        prep.tidy(frame.round(3))
    assert_allclose(prep.tidy(frame.round(3), df=86).p_rep, exact.p_rep, atol=2e-4)
    with pytest.raises(ValueError, match="do not follow"):
        prep.tidy(frame.round(3), df=3)
    assert_allclose(prep.tidy(frame, df=20).p_value, 2 * stats.t.sf(abs(frame.t), 20))
    table = check(frame.assign(**{"Coef.": np.exp(frame["Coef."])}), FIT.pvalues)
    assert table.ri_low.isna().all()
    stacked = pd.concat([frame, SMALL.summary2().tables[1]])
    assert check(stacked, stacked["P>|t|"]).df.tolist() == [86] * 4 + [88] * 2


def test_the_value_tested_against_is_printed():
    text = prep.tidy(FIT.t_test("x = 1")).prep.apa().item()
    assert "against 1" in text


def test_contrasts_keep_their_names_and_joint_points_to_the_fit():
    test = FIT.t_test("x, x + g[T.c]")
    with pytest.warns(prep.PrepWarning, match=r"joint\(fit, terms="):
        prep.tidy(test).prep.joint()
    test.summary(xname=["slope", "sum"])
    named = test.summary_frame(xname=["slope", "sum"])
    assert prep.tidy(named).term.tolist() == ["slope", "sum"]


@pytest.mark.parametrize(
    "test", ["test_poisson_zeroinflation", "test_dispersion", "test_chisquare_prob"]
)
def test_a_count_models_diagnostics_are_refused(test):
    counts = np.random.default_rng(0).poisson(2, 90)
    fit = sm.Poisson(counts, FIT.model.exog).fit(disp=0)
    with pytest.raises(ValueError, match="diagnostic"):
        prep.tidy(getattr(fit.get_diagnostic(), test)())


@pytest.mark.parametrize(
    "result",
    [
        sms.proportions_ztest([30, 20], [50, 50]),
        sms.ttest_ind(A, B),
        proportion.test_proportions_2indep(30, 50, 20, 50),
        rates.test_poisson_2indep(30, 50, 20, 50),
        rates.test_poisson_2indep(30, 50, 20, 50, method="exact-cond"),
    ],
)
def test_a_result_with_no_standard_error_says_how_to_get_an_interval(result):
    row = prep.tidy(result).iloc[0]
    assert np.isnan(row.ri_low)
    assert "for an interval" in row.note


def test_tests_of_constant_groups_are_not_significant():
    data = D.assign(y=D.g.map({"a": 0.1, "b-1": 0.7, "c": 0.3}))
    fit = smf.ols("y ~ g", data).fit()
    for result in (
        fit.t_test("g[T.c]"),
        fit.f_test("g[T.c]"),
        fit.wald_test_terms(),
        anova_lm(smf.ols("y ~ 1", data).fit(), fit),
        AnovaRM(data, "y", "subject", ["g"]).fit(),
        anova_lm(smf.ols("y ~ g", data.assign(y=5.3)).fit()),
    ):
        with pytest.warns(prep.PrepWarning, match="error variance"):
            assert prep.tidy(result).p_rep.isna().all()


def test_an_anova_in_tiny_units_is_no_perfect_fit():
    table = anova_lm(smf.ols("I(y * 1e-16) ~ x + g", D).fit())
    check(table, anova_lm(FIT)["PR(>F)"])
