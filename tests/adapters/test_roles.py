import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from pandas.testing import assert_frame_equal
from scipy import stats

import prep_adapters as prep

T, DF = 2.0, 48
P = 2 * stats.t.sf(T, DF)


@pytest.fixture
def table():
    row = {"t": T, "F": T**2, "p": P, "r": T / np.hypot(T, DF**0.5), "b": 3, "se": 1.5}
    return pd.DataFrame([row | {"half": P / 2, "dof": DF, "z": stats.norm.isf(P / 2)}])


@pytest.mark.parametrize(
    "roles",
    [
        {"p": "p"},
        {"p": "half", "alternative": "greater"},
        {"t": "t", "df": "dof"},
        {"z": "z"},
        {"f": "F", "df_num": 1, "df": 48},
        {"r": "r", "n": 50},
        {"r": "r", "df": "dof"},
        {"estimate": "b", "std_error": "se", "df": 48},
    ],
)
def test_every_role_gives_the_worked_value(table, roles):
    row = table.prep.tidy(**roles).iloc[0]
    assert row["p_rep"] == pytest.approx(0.916031, abs=5e-7)
    assert row["p_value"] == pytest.approx(P)


def test_an_estimate_with_t_or_its_error_gets_the_interval(table):
    reach = stats.t.ppf(0.975, DF) * 1.5 * np.sqrt(2)
    for roles in ({"std_error": "se"}, {"t": "t"}):
        found = table.prep.add(estimate="b", df="dof", **roles)
        assert_allclose(found[["ri_low", "ri_high"]], [[3 - reach, 3 + reach]])


def test_d_needs_its_design():
    table = pd.DataFrame({"d": [0.5], "n": [60]})
    found = table.prep.tidy(d="d", n="n", design="two-sample")
    expected = stats.ttest_ind_from_stats(0.5, 1, 30, 0, 1, 30).pvalue
    assert found["p_value"].item() == pytest.approx(expected)
    with pytest.raises(TypeError, match="design="):
        table.prep.tidy(d="d", n="n")


def test_t_printed_without_its_sign_follows_the_estimate():
    table = pd.DataFrame({"b": [-3.0], "t": [2.0]})
    assert table.prep.tidy(estimate="b", t="t", df=48)["z"].item() < 0


def test_several_numerator_df_are_marked_omnibus():
    table = pd.DataFrame({"F": [4, 4], "k": [1, 2]})
    found = table.prep.tidy(f="F", df_num="k", df=57)
    assert ["omnibus" in note for note in found["note"]] == [False, True]
    assert found["ri_low"].isna().all()


def test_add_returns_the_users_table_untouched():
    table = pd.DataFrame(
        {
            "note": pd.Categorical(["mine", "too"]),
            0: pd.array([1, None], dtype="Int8"),
            "p": pd.array([0.05, 0.01], dtype="Float32"),
            "p_rep": ["a", "b"],
        },
        index=pd.Index([3, 3], name="run"),
    )
    before = table.copy()
    found = table.pipe(prep.add, p="p")
    assert_frame_equal(table, before)
    assert_frame_equal(found.iloc[:, :4], before)
    assert list(found)[4:] == ["p_rep_prep", "ri_low", "ri_high", "note_prep"]
    assert_allclose(found["p_rep_prep"], [0.917112, 0.965726], atol=1e-6)
    assert found.prep.joint()["p_rep"].item() == pytest.approx(0.885679, abs=1e-6)


def test_add_records_an_unusual_scenario_and_takes_an_empty_table(table):
    found = table.prep.add(estimate="b", std_error="se", level=0.8, n_ratio=2)
    assert found[["ri_level", "n_ratio"]].iloc[0].tolist() == [0.8, 2]
    assert table.iloc[:0].prep.add(p="p").shape == (0, table.shape[1] + 4)


@pytest.mark.parametrize(
    ("text", "p", "bound"),
    [
        ("<.001", 0.001, True),
        ("< 0.05", 0.05, True),
        ("P \N{LESS-THAN OR EQUAL TO} .01", 0.01, True),
        ("<2e-16", 2e-16, True),
        ("0.000", 0.0005, True),
        ("p = .03*", 0.03, False),
        (" 1.0 ", 1, False),
    ],
)
def test_p_as_papers_print_it(text, p, bound):
    row = pd.DataFrame({"p": [text]}).prep.tidy(p="p").iloc[0]
    assert row["p_rep"] == pytest.approx(stats.norm.cdf(stats.norm.isf(p / 2) / 2**0.5))
    assert row["bound"] == bound == ("lower bound" in row["note"])


def test_p_that_says_too_little():
    with pytest.warns(prep.PrepWarning, match="4 of 5"):
        found = pd.DataFrame({"p": ["ns", "n.s.", ">.05", None, 0]}).prep.add(p="p")
    assert found["p_rep"].isna().tolist() == [True] * 4 + [False]
    assert found["note"].astype(bool).all()
    assert "inequality" in found["note"][4]


def test_a_one_sided_p_against_the_prediction_says_so():
    row = pd.DataFrame({"p": [0.95]}).prep.tidy(p="p", alternative="greater").iloc[0]
    assert row["z"] == pytest.approx(-1.644854)
    assert "against" in row["note"]


def test_p_fills_in_where_the_statistic_is_missing():
    table = pd.DataFrame({"t": [2, None], "p": ["<.10", "<.05"]})
    found = table.prep.tidy(t="t", df=48, p="p")
    assert_allclose(found["p_rep"], [0.916031, 0.917112], atol=1e-6)
    assert found["bound"].tolist() == [False, True]


@pytest.mark.parametrize(
    "name",
    ["p_adj", "p-corr", "p_holm", "FDR", "q_value", "pval_corr", "p.BY", "pvalue-hs"],
)
def test_adjusted_p_is_refused(name):
    with pytest.raises(ValueError, match="adjusted"):
        pd.DataFrame({name: [0.1]}).prep.add(p=name)


@pytest.mark.parametrize(
    ("roles", "error", "message"),
    [
        ({}, ValueError, "name the roles"),
        ({"p": "P "}, KeyError, "Did you mean 'p'"),
        ({"p": "t"}, ValueError, "between 0 and 1"),
        ({"f": "F", "df": 48}, TypeError, "df_num="),
        ({"t": "t", "z": "z"}, TypeError, "one statistic"),
        ({"estimate": "b"}, TypeError, "std_error="),
        ({"p": "p", "level": 95}, ValueError, "level"),
    ],
)
def test_bad_roles_are_named(table, roles, error, message):
    with pytest.raises(error, match=message):
        table.prep.add(**roles)


def test_a_column_that_shows_one_sided_tests_is_heeded():
    table = pd.DataFrame({"p": [0.025], "alternative": ["greater"]})
    with pytest.raises(ValueError, match="alternative="):
        table.prep.add(p="p")


def test_one_sided_p_values_that_cannot_be_trusted():
    typed = pd.DataFrame({"b": [2, -2, -2, -2], "p": [0.025, 0.975, 0.025, 1]})
    with pytest.warns(prep.PrepWarning, match="2 of 4"):
        table = prep.tidy(typed, "greater", estimate="b", p="p")
    assert_allclose(table.p_rep, [0.917112, 0.917112, np.nan, np.nan], atol=1e-6)
    assert "do not fit that alternative" in table.note[2]


def test_d_printed_without_its_sign_follows_t():
    table = pd.DataFrame({"d": [0.5, 0.6], "t": [-2.0, 2.3]})
    assert table.prep.tidy(d="d", t="t", df=58)["d"].tolist() == [-0.5, 0.6]


def test_a_ratio_gets_no_invented_interval():
    row = (
        pd.DataFrame({"odds": [0.6], "z": [-2.5]})
        .prep.tidy(estimate="odds", z="z")
        .iloc[0]
    )
    assert np.isnan(row["ri_low"])
    assert "ratio=" in row["note"]


def test_without_df_a_p_that_shows_few_df_is_used():
    table = pd.DataFrame(
        {"b": [1.5, 1.35, 1.5], "se": 0.5, "p": [".04", ".01", "<.05"]}
    )
    found = table.prep.tidy(estimate="b", std_error="se", p="p")
    expected = [stats.norm.isf(0.02), stats.norm.isf(0.005), 3]
    assert_allclose(found["p_rep"], stats.norm.cdf(np.divide(expected, np.sqrt(2))))
    assert found["ri_low"].isna().tolist() == [True, False, False]


@pytest.mark.parametrize("name", ["p_unadjusted", "p not adjusted", "p-GG-corr", "p_b"])
def test_other_names_of_p_are_not_taken_for_adjusted(name):
    found = pd.DataFrame({name: [0.05]}).prep.add(p=name)
    assert found["p_rep"].item() == pytest.approx(0.917112, abs=1e-6)
