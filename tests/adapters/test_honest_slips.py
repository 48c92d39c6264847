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
