"""One table of t tests gets one answer, whichever library's headings it has."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy import stats

import prep_adapters as prep

# The estimate, its error, t, p and the limits, and then any other columns needed.
HEADINGS = {
    "summary2": "Coef.;Std.Err.;t;P>|t|;[0.025;0.975]",
    "t_test": "coef;std err;t;P>|t|;Conf. Int. Low;Conf. Int. Upp.",
    "pyfixest": "Estimate;Std. Error;t value;Pr(>|t|);2.5%;97.5%",
    "marginaleffects": "estimate;std_error;statistic;p_value;conf_low;conf_high;"
    "s_value",
    "pingouin": "coef;se;T;pval;CI2.5;CI97.5;names;r2;adj_r2",
}
ESTIMATES, ERRORS = (
    np.array([0.00612345678, -0.7312345678]),
    np.array([0.00213, 0.3187]),
)


def headed(library, estimate=ESTIMATES, std_error=ERRORS, df=20, level=0.95):
    t = estimate / std_error
    limits = stats.t.interval(level, df, estimate, std_error)
    numbers = [estimate, std_error, t, 2 * stats.t.sf(np.abs(t), df), *limits]
    names = HEADINGS[library].split(";")
    table = pd.DataFrame(dict(zip(names, numbers, strict=False)))
    return table.reindex(columns=names, fill_value=0.5)


@pytest.mark.parametrize("library", HEADINGS)
def test_a_rounded_table_needs_df_and_loses_a_coarse_interval(library):
    table = headed(library)
    with pytest.raises(ValueError, match="add df="):
        prep.tidy(table.round(3))
    with pytest.raises(ValueError, match="do not follow"):
        prep.tidy(table.round(3), df=5)
    found = prep.tidy(table.round(3), df=20)
    assert_allclose(found["p_value"], table.iloc[:, 3], rtol=2e-3)
    assert found["ri_low"].isna().tolist() == [True, False]
    assert "too coarsely" in found["note"][0]


@pytest.mark.parametrize("library", HEADINGS)
def test_an_adjusted_p_is_not_taken_for_fewer_df(library):
    for level in (0.95, 0.85):
        table = headed(library, level=level)
        table.iloc[:, 3] *= 2
        for rows in (table, table[:1]):
            with pytest.raises(ValueError, match="df"):
                prep.tidy(rows)


@given(
    st.sampled_from(sorted(HEADINGS)),
    st.floats(-9, 9).filter(lambda t: abs(t) > 0.01),
    st.floats(0.001, 1000),
    st.sampled_from([2, 9, 57, 1234, np.inf]),
    st.sampled_from([2, 3, 5]),
)
def test_rounding_moves_an_interval_little_or_removes_it(
    library, t, scale, df, decimals
):
    std_error = np.array([scale * np.pi])
    table = headed(library, t * std_error, std_error, df)
    reach = stats.t.isf(0.025, df) * std_error * 2**0.5
    exact = prep.tidy(table)
    assert exact["df"].item() == df
    assert_allclose(exact["ri_high"], t * std_error + reach, rtol=1e-9)
    if t == round(t, 1) or std_error < 10.0**-decimals:
        return  # the row would look more coarsely rounded than it is
    found = prep.tidy(table.round(decimals), df=df)
    assert_allclose(found["p_rep"], exact["p_rep"], atol=0.002)
    if found["ri_high"].isna().item():
        assert std_error < 20 * 10.0**-decimals
    else:
        assert abs(found["ri_high"] - exact["ri_high"]).item() < 0.02 * 2 * reach
