"""Slips that people make in a typed sheet, and what each must give."""

import io

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy import stats

import prep_adapters as prep

RATIO = {"ratio": "e", "ci_low": "low", "ci_high": "high"}
LIMITS = {"estimate": "e", "ci_low": "low", "ci_high": "high"}
Z = stats.norm.isf(0.025)


def sheet(text, **options):
    return pd.read_csv(io.StringIO(text), **options)


def test_a_limit_that_lost_its_zeros_keeps_its_precision():
    text = "e,low,high\n1.02,1.00,1.04\n1.31,1.05,1.63"
    found = sheet(text).prep.tidy(**RATIO)
    assert_allclose(found["std_error"][0], np.log(1.04) / 2 / Z, rtol=0.02)
    assert_allclose(found["z"], sheet(text, dtype=str).prep.tidy(**RATIO)["z"])
    linear = sheet("e,low,high\n0.15,0.10,0.20").prep.tidy(**LIMITS)
    assert_allclose(linear["z"], 0.15 / 0.05 * Z)


def test_limits_of_no_sure_width_give_no_test():
    with pytest.warns(prep.PrepWarning, match="too coarsely"):
        found = sheet("e,low,high\n1.00,1.00,1.01", dtype=str).prep.tidy(**RATIO)
    assert found["p_rep"].isna().all()


def test_lopsided_limits_give_an_interval_that_agrees_with_p():
    found = sheet("e,low,high\n-0.14,-0.31,-0.04").prep.tidy(**LIMITS, ci_level=0.9)
    assert found["p_value"].item() < 0.05
    assert found["ci_high"].item() < 0


def test_df_num_is_only_for_the_f_rows_of_a_mixed_sheet():
    found = sheet("F,r,df\n5.3,,38\n,.6,48").prep.tidy(f="F", r="r", df_num=1, df="df")
    t = 0.6 * np.sqrt(48 / 0.64)
    assert_allclose(found["p_value"], [stats.f.sf(5.3, 1, 38), 2 * stats.t.sf(t, 48)])


@pytest.mark.parametrize("name", ["hazard ratio", "RR", "aOR"])
def test_an_estimate_that_is_called_a_ratio_is_refused(name):
    with pytest.raises(ValueError, match="pass it as ratio="):
        sheet("e,low,high\n1.02,.98,1.06").prep.tidy(**LIMITS, effect_name=name)


def test_narrow_limits_go_with_a_column_of_ratios():
    with pytest.warns(prep.PrepWarning, match="give a ratio as ratio="):
        found = sheet("e,low,high\n1.02,.98,1.06\n2.50,1.25,5.00").prep.tidy(**LIMITS)
    assert found["p_rep"].isna().all()


def test_a_ratio_that_is_called_a_log_is_refused():
    with pytest.raises(ValueError, match="log of a ratio"):
        sheet("logOR,low,high\n.45,.1,.8").prep.tidy(**RATIO | {"ratio": "logOR"})


def test_group_sizes_give_the_design_and_the_df():
    sizes = {"n_group": "a", "n_reference": "b"}
    from_t = sheet("t,a,b\n2.3,4,4").prep.tidy(t="t", **sizes)
    assert_allclose(from_t["p_value"], 2 * stats.t.sf(2.3, 6))
    from_d = sheet("d,a,b\n.5,20,25").prep.tidy(d="d", **sizes)
    t = 0.5 / np.sqrt(1 / 20 + 1 / 25)
    assert_allclose(from_d["p_value"], 2 * stats.t.sf(t, 43))


@pytest.mark.parametrize(
    ("df", "n", "design"), [(38, 20, "two-sample"), (19, 40, "paired")]
)
def test_an_n_that_cannot_go_with_the_df_gives_no_d(df, n, design):
    with pytest.warns(prep.PrepWarning, match="n does not fit the df"):
        found = pd.DataFrame({"t": [2.3]}).prep.tidy(t="t", df=df, n=n, design=design)
    assert found["estimate"].isna().all()
    assert_allclose(found["p_value"], 2 * stats.t.sf(2.3, df))


def test_means_decide_the_direction_whichever_way_t_was_taken():
    found = sheet("m,s,n,m0,t\n10,2,20,8.5,-2.37").prep.tidy(
        t="t",
        mean_group="m",
        sd_group="s",
        n_group="n",
        mean_reference="m0",
        sd_reference="s",
        n_reference="n",
    )
    assert found["z"].item() > 0
    assert "above 0" in found.prep.explain().item()


def test_a_statistic_and_its_p_outvote_a_standard_error():
    with pytest.warns(prep.PrepWarning, match="no interval"):
        found = sheet("b,se,t,p\n.21,.80,2.63,.010", dtype=str).prep.tidy(
            estimate="b", std_error="se", t="t", p="p", df=120
        )
    assert_allclose(found["p_value"], 2 * stats.t.sf(2.63, 120))
    assert found["ri_low"].isna().all()


def test_a_p_that_contradicts_its_statistic_is_marked_in_text():
    with pytest.warns(prep.PrepWarning, match="disagree"):
        found = sheet("t,p\n2.31,.26").prep.tidy(t="t", df=38, p="p")
    assert "(inconsistent)" in found.prep.apa().item()


def test_a_null_study_stays_in_its_pool_when_its_p_is_given():
    studies = sheet("e,low,high,p\n1.00,.9,1.11,.95\n1.5,1.1,2.05,.01")
    with_p = studies.prep.tidy(**RATIO, p="p").prep.pool(method="fixed")
    weights = (2 * Z / np.log(studies["high"] / studies["low"])) ** 2
    expected = np.exp(np.average(np.log(studies["e"]), weights=weights))
    assert_allclose(with_p["estimate"], expected, rtol=0.005)


@pytest.mark.parametrize(
    ("fields", "error", "message"),
    [
        ({"n": -5}, ValueError, "0 or more"),
        ({"n": np.inf}, ValueError, "finite"),
        ({"bound": "False"}, TypeError, "True or False"),
        ({"term_type": "Intercept"}, ValueError, "term_type must be one of"),
        ({"design": "layout"}, ValueError, "design must be one of"),
        ({"details": {"a": [1, 2, 3]}}, ValueError, "differ in length"),
    ],
)
def test_effects_refuses_a_field_that_makes_no_sense(fields, error, message):
    with pytest.raises(error, match=message):
        prep.tidy(prep.Effects(z=[1, 2], **fields))


def test_an_estimate_against_its_own_statistic_gives_no_number():
    with pytest.warns(prep.PrepWarning, match="opposite signs"):
        found = prep.tidy(prep.Effects(estimate=0.4, std_error=0.2, statistic=-2))
    assert found["p_rep"].isna().all()


def row(**cells):
    return prep.tidy(pd.DataFrame([cells]), **{role: role for role in cells})


@pytest.mark.parametrize("equal_var", [True, False])
@pytest.mark.parametrize("shown", [["df"], ["t"], ["p"], ["t", "df", "p"]])
def test_means_are_read_by_the_test_that_their_row_shows(equal_var, shown):
    test = stats.ttest_ind_from_stats(5.82, 1.2, 12, 5, 1.47, 48, equal_var=equal_var)
    shares = np.array([1.2**2 / 12, 1.47**2 / 48])
    df = 58 if equal_var else shares.sum() ** 2 / (shares**2 / [11, 47]).sum()
    typed = {
        "df": round(df, 2),
        "t": f"{test.statistic:.2f}",
        "p": f"{test.pvalue:.3f}",
    }
    found = row(
        mean_group="5.82",
        sd_group="1.20",
        n_group=12,
        mean_reference="5.00",
        sd_reference="1.47",
        n_reference=48,
        **{role: typed[role] for role in shown},
    )
    assert_allclose(found["p_value"], test.pvalue, atol=0.002)
    assert_allclose(found["std_error"], 0.82 / test.statistic, rtol=0.01)
    assert found["note"].item() == ""


def test_n_per_group_beside_d_is_caught_by_its_p_or_its_t():
    with pytest.warns(prep.PrepWarning, match="n may be that of one group"):
        by_p = row(d="0.50", n=40, design="two-sample", p=".028")
    assert by_p["bound"].item()
    by_t = row(d="0.50", n_group=20, n_reference=20, t="2.24")
    assert by_t["ri_low"].isna().all()


def test_hedges_g_in_unequal_groups_still_fits_its_p():
    t = 0.9 / np.sqrt(1 / 6 + 1 / 18)
    g, p = 0.9 * (1 - 3 / (4 * 22 - 1)), 2 * stats.t.sf(t, 22)
    found = row(d=f"{g:.2f}", n=24, design="two-sample", p=f"{p:.3f}")
    assert not found["bound"].item()
    assert_allclose(found["p_value"], p, atol=0.001)


@pytest.mark.parametrize("p", [".043", ".205"])
def test_a_mistyped_p_is_not_explained_away_by_few_df(p):
    with pytest.warns(prep.PrepWarning, match="disagree"):
        sized = row(estimate="0.060", std_error="0.021", p=p, n=2000)
    unsized = row(estimate="0.060", std_error="0.021", p=p)
    for found in (sized, unsized):
        assert found["bound"].item()
        assert found["p_rep"].item() < stats.norm.cdf(0.06 / 0.021 / np.sqrt(2))


def test_a_typed_tau_has_kendalls_test_and_no_interval():
    x, noise = np.random.default_rng(0).normal(size=(2, 50))
    tau, p = stats.kendalltau(x, x + 2 * noise, method="asymptotic")
    found = pd.DataFrame({"tau": [tau]}).prep.tidy(r="tau", n=50)
    assert_allclose(found["p_value"], p)
    assert found["ri_low"].isna().all()


@pytest.mark.parametrize("name", ["r", "Spearman's rho", "partial eta squared", "R²"])
def test_a_bounded_effect_is_no_linear_estimate(name):
    with pytest.raises(ValueError, match="not on a linear scale"):
        row(estimate=0.8, t=3.77, df=8, effect_name=name)


def test_counts_agree_with_their_fisher_p():
    p = stats.fisher_exact([[7, 25], [1, 10]]).pvalue
    found = row(
        events_group=7, n_group=32, events_reference=1, n_reference=11, p=round(p, 3)
    )
    assert not found["bound"].item()


def test_a_bracketed_t_beside_stars_is_no_standard_error():
    with pytest.warns(prep.PrepWarning, match="give it as t="):
        assert row(estimate="0.21***", std_error="(3.20)")["p_rep"].isna().all()
