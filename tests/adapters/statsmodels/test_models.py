"""Fitted models, against statsmodels' own p values."""

import functools
import pickle
import re

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
import statsmodels.formula.api as smf
from numpy.testing import assert_allclose
from scipy.stats import norm
from statsmodels.miscmodels.ordinal_model import OrderedModel
from statsmodels.othermod.betareg import BetaModel

import prep_adapters as prep
from prep_adapters import summary
from prep_adapters.adapters.registry import run_adapter as effects_of
from prep_adapters.adapters.statsmodels.estimable import identified

# Several fits here are bad on purpose, and statsmodels says so.
pytestmark = pytest.mark.filterwarnings(
    "ignore", "error::prep_adapters.PrepWarning", "error:::prep_adapters"
)

rng = np.random.default_rng(0)
D = pd.DataFrame(rng.normal(size=(90, 2)), columns=["x", "x2"])
D["g"], D["subject"] = list("abc") * 30, np.repeat(range(30), 3)
D["y"] = 0.4 * D.x + rng.normal(size=90) + np.repeat(rng.normal(size=30), 3)
D["won"], D["visits"] = (D.y > 0) * 1, rng.poisson(np.exp(0.6 * D.y))
D["grade"], D["time"] = pd.qcut(D.y, 3, labels=False), np.exp(D.y)
X = sm.add_constant(D[["x"]])
CLUSTERS = {"cov_type": "cluster", "cov_kwds": {"groups": D.subject % 8}}
BINOMIAL, POISSON = sm.families.Binomial(), sm.families.Poisson()

# Each fit, how many of its last rows are no effects, and whether d_se is known.
FITS = {
    "OLS": (lambda: smf.ols("y ~ x + g", D).fit(), 0, True),
    "arrays": (lambda: sm.OLS(D.y.to_numpy(), X.to_numpy()).fit(), 0, True),
    "QR": (lambda: smf.ols("y ~ x", D).fit(method="qr"), 0, True),
    "WLS": (lambda: smf.wls("y ~ x", D, weights=D.grade + 1).fit(), 0, True),
    "GLS": (lambda: sm.GLS(D.y, X, sigma=np.eye(90) + 0.1).fit(), 0, False),
    "GLSAR": (lambda: sm.GLSAR(D.y, X, 1).iterative_fit(), 0, False),
    "HC3": (lambda: smf.ols("y ~ x", D).fit(cov_type="HC3"), 0, True),
    "robustcov": (lambda: smf.ols("y ~ x", D).fit().get_robustcov_results(), 0, True),
    "cluster": (lambda: smf.ols("y ~ x", D).fit(**CLUSTERS), 0, False),
    "QuantReg": (lambda: smf.quantreg("y ~ x", D).fit(), 0, True),
    "RLM": (lambda: smf.rlm("y ~ x", D).fit(), 0, True),
    "GLM": (lambda: smf.glm("won ~ x", D, family=BINOMIAL).fit(), 0, True),
    "GLM t": (lambda: smf.glm("y ~ x", D).fit(use_t=True), 0, True),
    "Logit": (lambda: smf.logit("won ~ x", D).fit(disp=0), 0, True),
    "Probit": (lambda: smf.probit("won ~ x", D).fit(disp=0), 0, True),
    "Poisson": (lambda: smf.poisson("visits ~ x", D).fit(disp=0), 0, True),
    "NB": (lambda: smf.negativebinomial("visits ~ x", D).fit(disp=0), 1, True),
    "geometric": (
        lambda: sm.NegativeBinomial(D.visits, X, "geometric").fit(disp=0),
        0,
        True,
    ),
    "ZIP": (lambda: sm.ZeroInflatedPoisson(D.visits, X).fit(disp=0), 0, True),
    "MNLogit": (lambda: smf.mnlogit("grade ~ x", D).fit(disp=0), 0, True),
    "MNLogit arrays": (lambda: sm.MNLogit(D.grade.values, X.values).fit(), 0, True),
    "Ordered": (lambda: OrderedModel(D.grade, D[["x"]]).fit(method="bfgs"), 2, True),
    "Beta": (lambda: BetaModel(1 / (1 + D.time), X).fit(disp=0), 1, True),
    "MixedLM": (lambda: smf.mixedlm("y ~ x", D, groups="subject").fit(), 1, False),
    "GEE": (lambda: smf.gee("won ~ x", "subject", D, family=BINOMIAL).fit(), 0, False),
    "PHReg": (lambda: smf.phreg("time ~ x + x2", D).fit(), 0, True),
    "ARIMA": (lambda: sm.tsa.ARIMA(D.y, D.x, order=(1, 0, 0)).fit(), 1, False),
    "SARIMAX": (
        lambda: sm.tsa.SARIMAX(D.y.cumsum(), D.x, order=(1, 1, 0), trend="c").fit(),
        1,
        False,
    ),
    "AutoReg": (lambda: sm.tsa.AutoReg(D.y, 1).fit(), 0, False),
}

# Fits that lose their standard errors or their names, if these were never used.
LOST_WITH_DATA = {"OLS", "arrays", "QR", "WLS", "GLS", "GLSAR", "geometric", "ZIP"}
LOST_WITH_DATA |= {"Ordered", "Beta", "ARIMA", "SARIMAX"}


@functools.cache
def fitted(name):
    return FITS[name][0]()


def killeen(p):
    return norm.cdf(norm.isf(np.ravel(p, "F") / 2) / np.sqrt(2))


def failing(fit, reason):
    """Return the terms without p_rep, having checked the others and the warning."""
    with pytest.warns(prep.PrepWarning, match=reason) as caught:
        table = prep.tidy(fit)
    assert sum(w.category is prep.PrepWarning for w in caught) == 1
    kept = table.p_rep.notna().to_numpy()
    assert_allclose(table.p_rep[kept], killeen(fit.pvalues)[kept])
    return table.term[~kept].tolist()


@pytest.mark.parametrize("name", FITS)
def test_p_rep_follows_the_fits_own_p(name):
    fit, (_, extra, known) = fitted(name), FITS[name]
    table = prep.tidy(fit)
    effects, rest = table[: len(table) - extra], table[len(table) - extra :]
    assert_allclose(effects.p_rep, killeen(fit.pvalues)[: len(effects)])
    assert_allclose(effects.estimate, np.ravel(fit.params, "F")[: len(effects)])
    assert rest[["p_rep", "ri_low"]].isna().all(axis=None)
    assert (rest.note != "").all()
    assert table.d_se.notna().all() == known
    errors = np.sqrt(np.diag(effects_of(fit).covariance))
    assert_allclose(errors[: len(effects)], effects.std_error)


@pytest.mark.parametrize("name", FITS)
def test_summaries_agree_with_the_fit(name):
    fit = fitted(name)
    exact = prep.tidy(fit)
    assert prep.tidy(summary(fit)).equals(exact)
    for method in ("summary", "summary2"):
        if hasattr(fit, method):
            plain = getattr(fit, method)()
            table = prep.tidy(plain)
            assert_allclose(table.p_rep, exact.p_rep, atol=2e-4)
            assert_allclose(table.ri_low, exact.ri_low, atol=5e-3)
            assert exact.d_se[table.d_se.notna()].notna().all()
            wrapped = summary(plain)
            shown = f"{table.ri_high[0]:.3f}"
            for form in (str(wrapped), wrapped.as_html(), wrapped.as_latex()):
                assert shown in form
            assert shown in wrapped.as_csv()


def test_worked_values():
    data = sm.datasets.spector.load_pandas().data
    table = prep.tidy(smf.ols("GRADE ~ GPA + TUCE + PSI", data).fit())
    assert_allclose(table.p_rep[1:], [0.969953, 0.646747, 0.963752], atol=1e-6)
    assert_allclose([table.ri_low[3], table.ri_high[3]], [-0.02461, 0.78172], atol=1e-5)
    assert table.loc[3, ["outcome", "method", "n"]].tolist() == ["GRADE", "OLS", 32]
    assert_allclose(table.d_se, np.sqrt(4 / 28))


def test_clustered_t_uses_the_number_of_clusters():
    fit = smf.ols("y ~ x", D).fit(**CLUSTERS, use_t=True)
    for table in (prep.tidy(fit), prep.tidy(fit.summary2())):
        assert (table.df == 7).all()
        assert_allclose(table.p_rep, killeen(fit.pvalues))


SATURATED = pd.DataFrame({"y": [1, 4, 2], "a": [1, 2, 4], "b": [3, 1, 7.5]})


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
@pytest.mark.filterwarnings("ignore:Perfect separation")
@pytest.mark.parametrize("errors", ["HC0", "HC1", "HC3"])
@pytest.mark.parametrize("model", [smf.ols, smf.poisson])
def test_robust_errors_need_residuals(model, errors):
    fit = model("y ~ a + b", SATURATED).fit(cov_type=errors)
    with pytest.warns(prep.PrepWarning, match="3 of 3 rows could not"):
        assert prep.tidy(fit).p_rep.isna().all()


@pytest.mark.filterwarnings("ignore")
def test_a_summary_without_error_df_is_refused():
    fit = smf.wls("y ~ a + b", SATURATED, weights=[1, 2, 1]).fit(cov_type="HC3")
    with pytest.raises(ValueError, match="no degrees of freedom"):
        prep.tidy(fit.summary())


@pytest.mark.filterwarnings("ignore:The .* link function does not respect")
@pytest.mark.parametrize("link", ["InversePower", "InverseSquared", "Sqrt"])
def test_a_coefficient_on_another_link_is_no_log(link):
    family = sm.families.Gamma(getattr(sm.families.links, link)(), check_link=False)
    fit = smf.glm("I(5 + x / 9) ~ g", D, family=family).fit()
    for source in (fit, fit.summary(), fit.summary2()):
        assert set(prep.tidy(source).effect_name) == {f"{link.lower()} coefficient"}
    with pytest.raises(ValueError, match="not a log"):
        prep.tidy(fit).prep.rescale("exp")


def test_a_binomial_outcome_of_text_is_named_for_the_level_modelled():
    data = D.assign(answer=np.where(D.y > D.y.median(), "yes", "no"))
    fit = smf.glm("answer ~ x", data, family=sm.families.Binomial()).fit()
    assert set(prep.tidy(fit).outcome) == {"answer[no]"}


def test_multinomial_rows_are_labelled_by_outcome():
    outcomes = prep.tidy(fitted("MNLogit")).outcome.tolist()
    assert outcomes == ["grade=1"] * 2 + ["grade=2"] * 2


def test_mixed_variance_is_on_the_printed_scale():
    fit = fitted("MixedLM")
    assert_allclose(prep.tidy(fit).estimate.iloc[-1], fit.cov_re.iloc[0, 0])


def test_frequency_weights_count_as_subjects():
    fit = smf.glm("won ~ x", D, family=BINOMIAL, freq_weights=np.full(90, 2)).fit()
    assert (prep.tidy(fit).n == 180).all()


@pytest.mark.parametrize("name", ["Logit", "NB", "MNLogit", "GLM t", "GEE"])
def test_marginal_effects(name):
    margins = fitted(name).get_margeff()
    expected = killeen(2 * norm.sf(np.abs(margins.margeff / margins.margeff_se)))
    for result in (margins, margins.summary(), summary(margins)):
        assert_allclose(prep.tidy(result).p_rep, expected, atol=2e-4)
    assert set(prep.tidy(margins).term) == {"x"}
    assert "RI high" in str(summary(margins))
    assert_allclose(prep.add(margins.summary_frame()).p_rep, expected)


@pytest.mark.parametrize("model", [smf.ols, smf.glm])
def test_collinear_terms_are_lost_and_the_rest_kept(model):
    fit = model("y ~ x + I(2 * x) + x2", D).fit()
    assert failing(fit, "not identified") == ["x", "I(2 * x)"]


@pytest.mark.parametrize(
    ("levels", "lost"),
    [("abcz", ["g[T.z]"]), ("zabc", ["Intercept", "g[T.a]", "g[T.b]", "g[T.c]"])],
)
def test_unused_category(levels, lost):
    fit = smf.ols("y ~ g + x", D.assign(g=pd.Categorical(D.g, list(levels)))).fit()
    assert failing(fit, "not identified") == lost


@pytest.mark.parametrize("unit", [1e-30, 1, 1e30])
@pytest.mark.parametrize("offset", [0, 1e3, 1e7])
def test_identification_ignores_units_and_offsets(unit, offset):
    one, x, other = np.ones(90), (D.x + offset) * unit, D.x2 + offset
    dummies = pd.get_dummies(D.g).to_numpy(float).T
    for columns, expected in [
        ([one, x, other], [1, 1, 1]),
        ([one, x, 3 * x, other], [1, 0, 0, 1]),
        ([one, x, x + 1e3 * unit, other], [0, 0, 0, 1]),
        ([x, x + 1e3 * unit, other], [1, 1, 1]),
        ([one, *dummies, x], [0, 0, 0, 0, 1]),
        ([*dummies, x, 0 * x], [1, 1, 1, 1, 0]),
        ([one, *dummies, x, 3 * x, other], [0, 0, 0, 0, 0, 0, 1]),
    ]:
        assert identified(np.column_stack(columns))[0].tolist() == expected


def test_badly_scaled_designs_are_kept_until_statsmodels_truncates_them():
    fit = smf.ols("y ~ I(x + 1e5)", D).fit()
    assert_allclose(prep.tidy(fit).p_rep[1], prep.tidy(fitted("QR")).p_rep[1])
    assert len(failing(smf.ols("y ~ I(x + 1e9)", D).fit(), "centre and rescale")) == 2


@pytest.mark.parametrize("y", [2 * D.x + 1, 0.1 + 0 * D.x, 1e9 + D.x])
@pytest.mark.parametrize("model", [smf.ols, smf.glm, smf.rlm])
def test_perfect_fit(model, y):
    fit = model("y ~ x + x2", D.assign(y=y)).fit()
    assert len(failing(fit, "perfect|converge")) == 3


@pytest.mark.parametrize("model", [smf.rlm, smf.quantreg])
def test_collinear_fits_that_cannot_be_checked_keep_nothing(model):
    assert len(failing(model("y ~ x + I(2 * x) + x2", D).fit(), "singular")) == 4


def test_perfect_fit_in_single_precision():
    fit = sm.OLS((2 * D.x + 1).astype("float32"), X.assign(x2=D.x2)).fit()
    assert len(failing(fit, "perfect")) == 3


@pytest.mark.parametrize("model", [smf.ols, smf.glm])
def test_terms_kept_from_a_collinear_fit_are_those_of_the_clean_fit(model):
    kept = 0
    for seed, size in enumerate([25, 200, 3000] * 4):
        x, y = np.random.default_rng(seed).normal(size=(2, size))
        data = pd.DataFrame({"x": x, "y": y, "g": np.arange(size) % 3})
        with pytest.warns(prep.PrepWarning):
            table = prep.tidy(model("y ~ x + C(g) + I(g == 1)", data).fit())
        clean = killeen(model("y ~ x + C(g)", data).fit().pvalues["x"])
        x_row = table.set_index("term").loc["x"]
        if np.isnan(x_row.p_rep):
            assert re.search("may have shifted|did not converge", x_row.note)
        else:
            assert x_row.p_rep == pytest.approx(clean, abs=1e-6)
            kept += 1
    assert kept


def test_a_large_offset_or_a_saturated_table_is_no_perfect_fit():
    assert prep.tidy(smf.ols("I(y + 1e11) ~ x", D).fit()).p_rep.notna().all()
    cells = pd.DataFrame({"a": [0, 0, 1, 1], "b": [0, 1, 0, 1], "k": [9, 20, 25, 11]})
    fit = smf.glm("k ~ a * b", cells, family=POISSON).fit()
    assert_allclose(prep.tidy(fit).p_rep, killeen(fit.pvalues))


@pytest.mark.parametrize(
    "make",
    [
        lambda: smf.logit("won ~ x", D).fit(maxiter=1, disp=0),
        lambda: smf.logit("won ~ y", D).fit(disp=0),
        lambda: smf.glm("won ~ x", D, family=BINOMIAL).fit(maxiter=1),
        lambda: smf.rlm("time ~ x", D).fit(maxiter=2),
        lambda: smf.quantreg("time ~ x", D).fit(max_iter=2),
        lambda: smf.phreg("time ~ x + x2", D).fit(maxiter=0),
        lambda: sm.tsa.SARIMAX(D.y, order=(1, 0, 1)).fit(maxiter=1, disp=0),
    ],
)
def test_unconverged_fit(make):
    fit = make()
    assert len(failing(fit, "did not converge")) == len(fit.params)


@pytest.mark.parametrize("errors", ["nonrobust", "HC0"])
@pytest.mark.parametrize("family", [BINOMIAL, POISSON])
def test_separated_glm_that_claims_to_have_converged(family, errors):
    data = D.assign(won=D.won * (D.g != "c"))
    fit = smf.glm("won ~ g + x", data, family=family).fit(cov_type=errors)
    assert fit.converged
    assert failing(fit, "separated") == ["g[T.c]"]
    with pytest.raises(ValueError, match="Pass the fit"):
        prep.tidy(fit.summary())


@pytest.mark.parametrize("model", [smf.logit, smf.probit, smf.poisson])
def test_separation_is_found_wherever_the_optimiser_stopped(model):
    data = D.assign(won=D.won * (D.g != "c"))
    fit = model("won ~ g + x", data).fit(method="bfgs", maxiter=500, disp=0)
    assert fit.mle_retvals["converged"]
    assert failing(fit, "separated") == ["g[T.c]"]


def test_an_empty_cell_in_a_multinomial_model():
    data = D[(D.g != "c") | (D.grade != 2)]
    fit = smf.mnlogit("grade ~ g + x", data).fit(method="bfgs", maxiter=500, disp=0)
    with pytest.warns(prep.PrepWarning, match="separated"):
        table = prep.tidy(fit)
    lost = table.loc[table.p_rep.isna(), ["outcome", "term"]]
    assert lost.to_numpy().tolist() == [["grade=2", "g[T.c]"]]
    with pytest.warns(prep.PrepWarning, match="separated"):
        margins = prep.tidy(fit.get_margeff())
    assert margins.p_rep.isna().equals(margins.term == "g[T.c]")


def test_an_ordered_model_is_separated_only_at_the_ends():
    def fit(level):
        data = D[(D.g != "c") | (D.grade == level)]
        model = OrderedModel.from_formula("grade ~ g + x", data, distr="logit")
        return model.fit(method="bfgs", disp=0)

    assert prep.tidy(fit(1)).p_rep[:3].notna().all()
    for level in (0, 2):
        assert failing(fit(level), "separated")[:-2] == ["g[T.c]"]


def test_inflation_without_excess_zeros():
    counts = np.tile([0, 1, 1, 2, 2, 2, 3, 3, 4], 10)
    fit = sm.ZeroInflatedPoisson(counts, X).fit(maxiter=200, disp=0)
    assert failing(fit, "no finite estimate") == ["inflate_const"]


def test_confident_predictions_on_both_sides_are_no_separation():
    data = D.assign(won=(6 * D.x + D.y > 0) * 1)
    data["rare"] = data.x.isin(
        [data.x[data.x > 0.5].min(), data.x[data.x < -0.5].max()]
    )
    fit = smf.logit("won ~ x + rare", data).fit(disp=0)
    assert (np.abs(fit.resid_response[data.rare]) < 0.1).all()
    assert_allclose(prep.tidy(fit).p_rep, killeen(fit.pvalues))


@pytest.mark.parametrize("model", [smf.logit, smf.poisson])
def test_an_optimiser_that_stops_short_and_reports_success(model):
    unfitted = model("won ~ I(x / 1e6)", D)
    best, fit = model("won ~ x", D).fit(disp=0), unfitted.fit(method="bfgs", disp=0)
    assert fit.mle_retvals["converged"]
    assert abs(fit.tvalues.iloc[1] - best.tvalues.iloc[1]) > 1
    assert len(failing(fit, "did not converge")) == 2


def test_an_optimiser_that_reaches_the_maximum_and_reports_failure():
    model = smf.logit("won ~ x + x2", D)
    fit = model.fit(method="bfgs", gtol=1e-30, maxiter=500, disp=0)
    assert not fit.mle_retvals["converged"]
    assert_allclose(prep.tidy(fit).p_rep, killeen(model.fit().pvalues), atol=1e-6)


def test_hazards_group_without_events():
    fit = smf.phreg("time ~ g + x", D, status=(D.g != "c").to_numpy(int)).fit()
    assert "g[T.c]" in failing(fit, "separated|converge")


def test_constrained_coefficients():
    model = smf.glm("visits ~ x + x2", D, family=POISSON)
    assert failing(model.fit_constrained("x = 0.5"), "constrained") == ["x"]
    assert failing(model.fit_constrained("x = x2"), "constrained") == ["x", "x2"]
    arima = sm.tsa.SARIMAX(D.y, order=(2, 0, 0), enforce_stationarity=False)
    with pytest.warns(prep.PrepWarning, match="constrained"):
        table = prep.tidy(arima.fit_constrained({"ar.L2": 0.1}, disp=0))
    assert table.p_rep.notna().tolist() == [True, False, False]


def test_robust_variance_that_collapses():
    errors = {"cov_type": "cluster", "cov_kwds": {"groups": pd.factorize(D.g)[0]}}
    assert len(failing(smf.ols("y ~ g", D).fit(**errors), "robust variance")) == 3


def test_no_residual_df_and_zero_weights():
    assert len(failing(smf.ols("y ~ x", D[:2]).fit(), "rows could not")) == 2
    assert len(failing(smf.wls("y ~ x", D, weights=D.grade).fit(), "weight zero")) == 2


@pytest.mark.parametrize(
    "make",
    [
        lambda: smf.ols("y ~ x", D).fit_regularized(alpha=0.1),
        lambda: smf.ols("y ~ x", D).fit_regularized(alpha=0.1, L1_wt=0),
        lambda: smf.ols("y ~ x + x2", D).fit_regularized(alpha=0.1, refit=True),
        lambda: smf.glm("y ~ x", D).fit_regularized(alpha=0.1),
        lambda: smf.logit("won ~ x", D).fit_regularized(alpha=1, disp=0),
        lambda: sm.MixedLM(D.y.values, X.values, D.g).fit_regularized(maxit=2),
        lambda: smf.gee("y ~ x", "subject", D).fit_regularized(0.3),
    ],
)
def test_penalised_fits_are_refused(make):
    fit = make()
    for verb in (prep.tidy, summary):
        with pytest.raises(ValueError, match="penalised"):
            verb(fit)


def test_removed_data():
    early, late = (smf.ols("y ~ x", D).fit() for _ in range(2))
    expected = prep.tidy(late)
    early.remove_data()
    late.remove_data()
    kept = ["estimate", "n", "ri_low", "ri_high", "p_rep"]
    assert prep.tidy(late)[kept].equals(expected[kept])
    with pytest.raises(ValueError, match="remove_data"):
        prep.tidy(early)


@pytest.mark.parametrize("used", [False, True])
@pytest.mark.parametrize("name", sorted(FITS.keys() - {"GEE"}))
def test_removing_data_gives_the_result_or_says_what_is_wrong(name, used):
    fit = FITS[name][0]()
    if used:
        fit.summary()
    elif name in ("MixedLM", "PHReg"):
        assert fit.pvalues is not None  # without which remove_data itself fails
    fit.remove_data()
    if not used and name in LOST_WITH_DATA:
        with pytest.raises(ValueError, match="remove_data"):
            prep.tidy(fit)
    else:
        assert_allclose(prep.tidy(fit).p_rep, prep.tidy(fitted(name)).p_rep)


def test_marginal_effects_after_removing_data():
    fit = FITS["Logit"][0]()
    margins = fit.get_margeff()
    fit.remove_data()
    with pytest.raises(ValueError, match="remove_data"):
        prep.tidy(margins)


@pytest.mark.parametrize("kind", ["nb1", "nb2", "geometric"])
def test_a_pickled_negative_binomial_fit_reads_as_before(kind):
    visits = np.random.default_rng(1).negative_binomial(1, 1 / (1 + np.exp(D.x + 2)))
    fit = sm.NegativeBinomial(visits, X, kind).fit(disp=0, maxiter=200)
    loaded = pickle.loads(pickle.dumps(fit))
    state = dict(vars(loaded.model))
    assert prep.tidy(loaded).equals(prep.tidy(fit))
    assert_allclose(prep.tidy(loaded).p_rep[:2], killeen(fit.pvalues)[:2])
    assert all(vars(loaded.model)[name] is value for name, value in state.items())


@pytest.mark.parametrize(
    ("options", "untested"),
    [
        (
            {"measurement_error": True, "concentrate_scale": True},
            ["snr.measurement_error"],
        ),
        ({"measurement_error": True}, ["var.measurement_error", "sigma2"]),
        ({"exog": D.x.rename("var.x")}, ["sigma2"]),
    ],
)
def test_a_time_series_variances_are_no_tests(options, untested):
    table = prep.tidy(sm.tsa.SARIMAX(D.y, order=(1, 0, 0), **options).fit(disp=0))
    assert table.term[table.p_rep.isna()].tolist() == untested


def test_other_things_are_refused():
    with pytest.raises(TypeError, match=r"Call \.fit"):
        prep.tidy(smf.ols("y ~ x", D))
    with pytest.raises(TypeError, match="parameters of a VAR"):
        prep.tidy(sm.tsa.VAR(D[["x", "y"]]).fit(1))
    with pytest.raises(ValueError, match="at='overall'"):
        prep.tidy(fitted("Logit").get_margeff(at="all"))
