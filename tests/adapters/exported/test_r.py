"""broom, R's own matrices, lmerTest and emmeans. from_r/make.R wrote the tables."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy import stats
from statsmodels.stats.multicomp import pairwise_tukeyhsd

import prep_adapters as prep

NUMBERS = ["estimate", "std_error", "df", "p_value", "ri_low", "ri_high", "p_rep"]


def assert_same(found, expected, columns=NUMBERS, rtol=1e-6):
    assert_allclose(found[columns], expected[columns], rtol=rtol)


def in_r_order(fit):
    """Return statsmodels' tidy table with the slope before the factor, as R has it."""
    return prep.tidy(fit).iloc[[0, 3, 1, 2]]


@pytest.mark.parametrize(
    ("name", "p"),
    [
        *[
            (name, "p.value")
            for name in (
                *("broom_cox_robust", "broom_aov", "broom_strata", "broom_models"),
                *("broom_deviance", "broom_car", "broom_lmertest", "broom_glmer_exp"),
                *("emmeans_none", "emmeans_null", "emmeans_prob", "emmeans_joint"),
                *("emmeans_joint_glm", "emmeans_interaction"),
            )
        ],
        ("base_cox_robust", "Pr(>|z|)"),
        ("base_aov", "Pr(>F)"),
        ("base_models", "Pr(>F)"),
        ("lmertest", "Pr(>|t|)"),
        ("lmertest_anova", "Pr(>F)"),
        ("car_robust", "Pr(>F)"),
        ("lmtest_lr", "Pr(>Chisq)"),
        *[(f"nlme_{name}", "p-value") for name in ("anova", "gls", "models")],
    ],
)
def test_every_row_has_rs_own_p(from_r, name, p):
    table = from_r(name)
    found = prep.tidy(table)
    assert_allclose(found["p_value"], table[p], rtol=1e-7)
    assert (found["method"] == "no test").tolist() == table[p].isna().tolist()
    assert set(found["statistic_name"][table[p].notna()]) <= {"t", "z", "F", "χ²"}
    assert not found["bound"].any()
    added = table.prep.add()
    assert_allclose(added["p_rep"], found["p_rep"])
    assert added.prep.apa().tolist() == found.prep.apa().tolist()


@pytest.mark.parametrize("name", ["broom_lm", "base_lm"])
def test_a_linear_model_gives_what_its_fit_does(from_r, linear, name):
    found = prep.tidy(from_r(name))
    assert_same(found, in_r_order(linear))
    assert found.columns[0] == "outcome"
    assert found["term"].tolist() == ["(Intercept)", "x", "gb", "gc"]
    assert found["term_type"].tolist() == ["intercept", "term", "term", "term"]


@pytest.mark.parametrize("name", ["broom_glm", "base_glm_mangled"])
def test_a_logistic_model_is_normal_whatever_its_limits(from_r, logistic, name):
    assert_same(prep.tidy(from_r(name)), in_r_order(logistic), rtol=1e-3)


def test_exponentiated_tables_are_ratios(from_r, cox):
    # broom keeps the error on the log scale, and broom.mixed does not.
    for name in ("broom_glm", "broom_glmer"):
        logged = prep.tidy(from_r(name).dropna(subset="statistic"))
        found = prep.tidy(from_r(f"{name}_exp").dropna(subset="statistic"))
        assert_same(found, logged.prep.rescale("exp"))
        assert found["effect_name"].tolist()[:2] == ["baseline", "ratio"]
    expected = prep.tidy(cox).prep.rescale("exp").iloc[::-1]
    assert_same(prep.tidy(from_r("broom_cox_exp")), expected, rtol=1e-5)


def test_a_robust_error_is_the_one_that_was_tested(from_r):
    for name, column in (("broom", "robust.se"), ("base", "robust se")):
        table = from_r(f"{name}_cox_robust")
        assert_allclose(prep.tidy(table)["std_error"], table[column])


def test_a_statistic_that_is_walds_chi_square(from_r):
    table = from_r("broom_glm")
    found = prep.tidy(table.assign(statistic=table["statistic"] ** 2))
    assert_same(found, prep.tidy(table))
    assert set(found["statistic_name"]) == {"χ²"}


def test_random_effects_test_nothing(from_r):
    found = prep.tidy(from_r("broom_lmertest"))
    assert found["term"].tolist()[4:] == [
        "id: sd__(Intercept)",
        "Residual: sd__Observation",
    ]
    assert found["term_type"].tolist() == ["intercept", *["term"] * 5]
    assert found.columns[0] == "outcome"


def test_a_statistic_without_df_or_p_needs_df(from_r):
    table = from_r("broom_lme4")
    with pytest.raises(ValueError, match="neither df nor p, so pass df="):
        prep.tidy(table)
    expected = 2 * stats.t.sf(table["statistic"].abs(), 7)
    assert_allclose(prep.tidy(table, df=7)["p_value"], expected)


def test_a_p_that_the_user_adjusted_is_never_used(from_r, linear):
    table = from_r("broom_lm").iloc[1:]
    table = table.assign(**{"p.value": table["p.value"] * 1.7})
    with pytest.raises(ValueError, match="may be adjusted"):
        prep.tidy(table)
    assert_same(prep.tidy(table, df=44), in_r_order(linear).iloc[1:])


def test_a_slip_in_one_row_is_flagged_there(from_r):
    table = from_r("broom_glm_exp")
    clean = prep.tidy(table)
    table.loc[1, "std.error"] *= 3
    with pytest.warns(prep.PrepWarning, match="1 of 4 rows need a second look"):
        found = prep.tidy(table)
    # The statistic and p agree, and so the slip costs only the interval.
    assert found["ri_low"].isna().tolist() == [False, True, False, False]
    assert_allclose(found["z"], clean["z"])


def test_an_aliased_term_stays_with_a_note(from_r):
    table = from_r("base_lm")
    table.iloc[2, 1:] = np.nan
    with pytest.warns(prep.PrepWarning, match="could not estimate"):
        assert prep.tidy(table)["p_rep"].isna().tolist() == [False, False, True, False]


def test_error_df_outlive_the_residuals_row_only_in_an_exact_p(from_r):
    table = from_r("broom_aov").dropna()
    assert prep.tidy(table)["df"].tolist() == [42] * 3
    with pytest.raises(ValueError, match="keep the Residuals row or pass df="):
        prep.tidy(table.round(3))
    found = prep.tidy(table.round(3), df=42)
    assert_allclose(found["p_value"], table["p.value"], atol=5e-4)


def test_t_tests_under_anovas_names_are_refused():
    t = np.array([2.5, 1.2])
    table = pd.DataFrame(
        {"term": ["a", "b"], "statistic": t, "df": 20, "p.value": 2 * stats.t.sf(t, 20)}
    )
    with pytest.raises(ValueError, match="t='statistic'"):
        prep.tidy(table)


def test_single_tests_are_read_by_their_method(from_r, data):
    table = from_r("broom_tests")
    with pytest.warns(prep.PrepWarning, match="1 of 13.*checks an assumption"):
        found = prep.tidy(table).set_index("test")
    two_sided = table.set_index("test")["p.value"].drop(["less", "greater", "bartlett"])
    assert_allclose(found["p_value"][two_sided.index], two_sided)
    u, v = data["y"][:24].to_numpy(), data["y"][24:].to_numpy()
    welch = stats.ttest_ind(u, v, equal_var=False)
    results = {
        **dict.fromkeys(["welch", "less", "greater"], welch),
        "pooled": stats.ttest_ind(u, v),
        "paired": stats.ttest_rel(u, v),
        "pearson": stats.pearsonr(data["x"], data["y"]),
    }
    for name, result in results.items():
        limits = found.loc[name, ["ci_low", "ci_high"]].to_numpy(float)
        assert_allclose(limits, result.confidence_interval())
    assert found.loc["mu", "null_value"] == 2.5
    assert found.loc["mu", "std_error"] == pytest.approx(stats.sem(data["y"]))
    sized = ["pooled", "paired", "mu", "pearson", "spearman"]
    assert found["n"][sized].tolist() == [48, 24, 48, 48, 48]
    assert np.isnan(found["n"]["welch"])


def test_two_samples_have_a_d_only_once_their_sizes_are_given(from_r):
    table = from_r("broom_tests").set_index("test").loc[["pooled"]]
    found = prep.tidy(table)
    assert found["d_se"].isna().all()
    assert "difference = " in found.prep.apa().item()
    d = prep.tidy(table, n_group=40, n_reference=8).prep.rescale("d")["estimate"]
    assert_allclose(d, table["statistic"] * (1 / 40 + 1 / 8) ** 0.5)


def test_cars_linear_hypotheses_are_contrasts(from_r, linear, logistic, cox):
    table = from_r("broom_hypotheses")
    tests = [
        linear.t_test("x = 0.5"),
        linear.t_test("x = 0.5", use_t=False),
        linear.t_test("g[T.b] = 0, g[T.c] = 1"),
        logistic.t_test("x = 0.5"),
        cox.t_test(([[0, 1]], [0.5])),
    ]
    found = prep.tidy(table)
    assert_same(found, prep.tidy(tests), [*NUMBERS, "null_value"], rtol=1e-3)
    alone = table["df"] == 1
    assert_allclose(found["p_value"][alone], table["p.value"][alone])
    assert found["note"].str.contains("joint test").equals(~alone)
    assert_same(prep.tidy(table.round(4)), found, rtol=5e-3)


def test_levenes_test_is_refused_and_a_factor_called_group_is_not(from_r):
    table = from_r("car_levene")
    for rows in (table, table.dropna()):
        with pytest.raises(ValueError, match="Levene's test"):
            prep.tidy(rows)
    named = table.replace({" ": "Residuals"})
    assert_allclose(prep.tidy(named)["p_value"], table["Pr(>F)"])


@pytest.mark.parametrize("statistic", [np.inf, 1e31])
@pytest.mark.parametrize("name", ["broom_glm", "broom_aov"])
def test_an_error_of_zero_is_no_evidence(from_r, name, statistic):
    table = from_r(name)
    table.loc[1, ["statistic", "p.value"]] = statistic, 0
    if "std.error" in table:
        table.loc[1, "std.error"] = table["estimate"][1] / statistic
    with pytest.warns(prep.PrepWarning, match="constant"):
        assert prep.tidy(table)["p_rep"][:3].isna().tolist() == [False, True, False]


def test_a_rounded_t_test_against_another_mu_has_no_false_estimate(from_r):
    table = from_r("broom_tests").set_index("test").loc[["mu", "paired"]].round(3)
    found = prep.tidy(table)
    assert found["scale"].tolist() == ["d", "linear"]
    assert found["estimate"][0] == pytest.approx(table["statistic"]["mu"] / 48**0.5)


def test_tukey_gives_the_unadjusted_tests(from_r, data):
    table = from_r("broom_tukey")
    expected = prep.tidy(pairwise_tukeyhsd(data["y"], data["g"]))
    found = prep.tidy(table)
    assert_same(found, expected, [*NUMBERS, "p_adjusted"], rtol=1e-5)
    assert found["term"].tolist() == ["b-a", "c-a", "c-b"]
    assert_same(prep.tidy(table.round(4), df=45), expected, rtol=5e-3)
    for spoilt, options in ((table.round(4), {}), (table[:2], {}), (table, {"df": 9})):
        with pytest.raises(ValueError, match="TukeyHSD's limits and p are adjusted"):
            prep.tidy(spoilt, **options)


def test_tukey_limits_of_unknown_level_give_a_bound():
    reach = stats.studentized_range.isf(0.05, 2, 30) * 0.5 / 2**0.5
    table = pd.DataFrame(
        {"diff": 9.0, "lwr": 9 - reach, "upr": 9 + reach, "p adj": 0.0}, ["b-a"]
    )
    found = prep.tidy(table, df=30)
    assert found["bound"].item()
    assert 2 * stats.t.sf(18, 30) < found["p_value"].item() < 1e-12


def test_a_round_mean_is_not_taken_for_a_rounded_one():
    result = stats.ttest_1samp([4.1, 5.3, 6.2, 4.8, 5.6], 4)
    low, high = result.confidence_interval(0.99)
    row = {"estimate": 5.2, "statistic": result.statistic, "p.value": result.pvalue}
    row |= {"parameter": 4, "conf.low": low, "conf.high": high}
    found = prep.tidy(pd.DataFrame([row]).assign(method="One Sample t-test"))
    assert found["null_value"].item() == 4
    assert_allclose(found[["ci_low", "ci_high"]], [result.confidence_interval()])


def test_emmeans_adjusted_p_is_only_carried(from_r):
    table, plain = from_r("emmeans_tukey"), prep.tidy(from_r("emmeans_none"))
    found = prep.tidy(table)
    assert_same(found, plain)
    assert_allclose(found["p_adjusted"], table["p.value"])
    assert not found["bound"].any()
    assert "p_adjusted" not in plain
    limits_only = table.drop(columns=["t.ratio", "p.value"])
    assert_same(prep.tidy(limits_only), plain)


def test_emmeans_p_is_refused_as_a_role_only_if_it_is_adjusted(from_r):
    with pytest.raises(ValueError, match="looks adjusted"):
        prep.tidy(from_r("emmeans_tukey"), p="p.value")
    table = from_r("emmeans_none")
    assert_allclose(prep.tidy(table, p="p.value")["p_value"], table["p.value"])


@pytest.mark.parametrize("name", ["emmeans_odds", "broom_emmeans"])
def test_emmeans_ratios_have_their_error_on_the_ratio_scale(from_r, logistic, name):
    pairs = logistic.t_test("-g[T.b], -g[T.c], g[T.b] - g[T.c]")
    found = prep.tidy(from_r(name))
    assert_same(found, prep.tidy(pairs).prep.rescale("exp"), rtol=1e-3)
    assert found["term"].tolist() == ["a / b", "a / c", "b / c"]
    assert set(found["effect_name"]) == {"odds ratio"}


@pytest.mark.parametrize("factor", ["h", "response", "rate"])
def test_emmeans_by_variables_are_keys(from_r, factor):
    table = from_r("emmeans_by").rename(columns={"h": factor})
    found = prep.tidy(table)
    assert found[factor].tolist() == [*"uuuvvv"]
    assert_allclose(np.minimum(3 * found["p_value"], 1), table["p.value"])


def test_emmeans_interactions_are_named_for_both_factors(from_r):
    terms = prep.tidy(from_r("emmeans_interaction"))["term"].tolist()
    assert terms == [f"({pair}) : (u - v)" for pair in ("a - b", "a - c", "b - c")]


def test_a_joint_f_on_infinite_df_is_a_chi_square(from_r):
    table = from_r("emmeans_joint_glm")
    found = prep.tidy(table)
    assert set(found["statistic_name"]) == {"χ²"}
    assert_allclose(found["statistic"], table["Chisq"], atol=2e-3)


def test_emmeans_null_is_kept(from_r):
    found, plain = prep.tidy(from_r("emmeans_null")), prep.tidy(from_r("emmeans_none"))
    assert set(found["null_value"]) == {-0.5}
    assert_same(found, plain, ["estimate", "ri_low", "ri_high"])


@pytest.mark.parametrize(
    ("name", "message"), [("means", "test nothing"), ("equivalence", "equivalence")]
)
def test_emmeans_tables_that_test_no_effect_are_refused(from_r, name, message):
    with pytest.raises(ValueError, match=message):
        prep.tidy(from_r(f"emmeans_{name}"))


def test_the_console_printout_is_read():
    table = pd.DataFrame(
        {
            "Estimate": [5.1200, 0.3900],
            "Std. Error": [0.2000, 0.2000],
            "df": [40, 40],
            "t value": [25.6, 1.95],
            "Pr(>|t|)": ["<2e-16 ***", "0.0582 ."],
        },
        index=["(Intercept)", "dose "],
    )
    found = prep.tidy(table)
    assert_allclose(found["p_value"], 2 * stats.t.sf([25.6, 1.95], 40), rtol=1e-3)
    assert found["term"].tolist() == ["(Intercept)", "dose"]
    assert not found["bound"].any()
