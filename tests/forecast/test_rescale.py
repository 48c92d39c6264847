import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from numpy.testing import assert_allclose
from scipy import stats

import prep_adapters as prep

LIMITS = ["ci_low", "ci_high"]


def test_a_correlation_is_scored_on_fishers_z():
    row = prep.Effects(estimate=0.6, std_error=0.3, scale="correlation")
    assert prep.tidy(row)["p_rep"].item() == pytest.approx(0.949, abs=5e-4)


@pytest.mark.parametrize(
    ("name", "roles"),
    [
        ("cohens_d_one_sample", {"n": "n", "design": "paired"}),
        (
            "cohens_d_two_sample",
            {"n_group": "n1", "n_reference": "n2", "design": "two-sample"},
        ),
    ],
)
def test_confidence_limits_of_d_against_mbess(reference, name, roles):
    for level, expected in reference(name).groupby("conf_level"):
        found = expected.prep.tidy(d="d", **roles, level=level)
        assert_allclose(found[LIMITS], expected[LIMITS], atol=1e-4)


@pytest.mark.parametrize("to", ["d", "r", "ratio"])
@pytest.mark.parametrize("prior", [None, "cochrane"])
def test_the_test_stays_and_the_intervals_move_with_the_estimate(anes, to, prior):
    before = anes.prep.ttest("vote", "income", prior=prior)
    after = before.prep.rescale(to)
    assert after[["z", "p_value", "p_rep"]].equals(before[["z", "p_value", "p_rep"]])
    row = after.iloc[0]
    assert row["ri_low"] < row["ci_low"] < row["estimate"] < row["ri_high"]
    assert row["ri_high"] < before["ri_high"].item()


def test_d_and_r_against_their_definitions(anes):
    result = anes.prep.ttest("vote", "age", equal_var=True)
    assert result.prep.rescale("d")["estimate"].item() == result["d"].item()
    expected = stats.pearsonr(anes["vote"], anes["age"])
    found = result.prep.rescale("r").iloc[0]
    assert found["estimate"] == pytest.approx(expected.statistic)
    assert_allclose(found[LIMITS].astype(float), expected.confidence_interval())
    d = anes.prep.corr("vote", "age").prep.rescale("d")["estimate"].item()
    assert d == pytest.approx(result["d"].item())
    r = anes["educ"].corr(anes["age"])
    d = anes.prep.corr("educ", "age").prep.rescale("d")["estimate"].item()
    assert d == pytest.approx(2 * r / np.sqrt(1 - r**2))


def test_exp_gives_statsmodels_odds_ratios(spector):
    fit = smf.logit("GRADE ~ GPA + PSI", spector).fit(disp=0)
    found = prep.tidy(fit).prep.rescale("exp")
    assert_allclose(found["estimate"], np.exp(fit.params))
    assert_allclose(found[LIMITS], np.exp(fit.conf_int()))
    assert list(found["effect_name"][1:]) == ["odds ratio"] * 2


@pytest.mark.parametrize(
    ("make", "to", "cause"),
    [
        (lambda d: d.prep.anova("vote", "age"), "d", "no direction"),
        (lambda d: d.prep.ttest(value="age", popmean=45), "r", "between subjects"),
        (lambda d: d.prep.ttest(value="age", popmean=45), "ratio", "paired means"),
        (lambda d: d.eval("y = age - 47").prep.ttest("vote", "y"), "ratio", "above 0"),
        (lambda d: d.prep.corr("age", "income"), "exp", "not a log"),
        (lambda d: prep.tidy(prep.Effects(statistic=2, df=30)), "d", "design="),
    ],
)
def test_what_cannot_be_rescaled_says_why(anes, make, to, cause):
    with pytest.raises(ValueError, match=cause):
        make(anes).prep.rescale(to)


def test_a_row_that_cannot_move_loses_its_estimate(anes):
    mixed = pd.concat([anes.prep.ttest("vote", "age"), anes.prep.corr("age", "income")])
    with pytest.warns(prep.PrepWarning, match="not rescaled"):
        found = mixed.prep.rescale("ratio")
    assert list(found["estimate"].isna()) == [False, True]
    assert found["p_rep"].equals(mixed["p_rep"])


def test_equal_rates_have_a_ratio_of_one():
    counts = {
        "events_group": 50,
        "n_group": 1000,
        "events_reference": 50,
        "n_reference": 1000,
    }
    tie = pd.DataFrame([counts]).prep.tidy(**{role: role for role in counts})
    assert tie.prep.rescale("ratio")["estimate"].item() == 1
