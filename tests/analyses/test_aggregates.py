"""ttest, pairwise and anova from one row of summaries per group."""

import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal
from scipy import stats

import prep_adapters as prep

ROLES = {"mean": "age", "sd": "std", "n": "count"}


def summarised(data, keys):
    rows = data.groupby(keys)["age"].agg(age="mean", std="std", var="var", count="size")
    return rows.reset_index()


@pytest.mark.parametrize("equal_var", [False, True])
@pytest.mark.parametrize("spread", [{"sd": "std"}, {"variance": "var"}])
@pytest.mark.parametrize(
    ("verb", "group", "by"),
    [
        (prep.ttest, "vote", "old"),
        (prep.pairwise, "PID", []),
        (prep.anova, "PID", "old"),
    ],
)
def test_summaries_give_the_table_that_raw_data_does(
    anes, verb, group, by, spread, equal_var
):
    data = anes.assign(old=anes["educ"] > 4)
    rows = summarised(data, [group, *np.ravel(by).tolist()]).iloc[::-1]
    options = {"by": by, "equal_var": equal_var}
    found = verb(rows, group, mean="age", n="count", **spread, **options)
    assert_frame_equal(found, verb(data, group, "age", **options), rtol=1e-9)


def test_one_sample_and_numbers_stored_as_text(anes):
    rows = summarised(anes, "educ").astype({"age": str, "count": "Int64"})
    assert_frame_equal(
        rows.prep.ttest(**ROLES, by="educ", popmean=45),
        anes.prep.ttest(value="age", by="educ", popmean=45),
    )


@pytest.mark.parametrize("verb", [prep.ttest, prep.anova])
def test_what_may_be_skewed_is_held_to_the_pooled_test(verb):
    rows = pd.DataFrame(
        {"arm": [0, 1], "age": [0.01, 0.0], "std": [0.1, 0.001], "count": [1000, 100]}
    )
    with pytest.warns(prep.PrepWarning, match="skewed"):
        row = verb(rows, "arm", **ROLES).iloc[0]
    pooled = stats.ttest_ind_from_stats(0.01, 0.1, 1000, 0.0, 0.001, 100)
    assert row["p_value"] == pytest.approx(pooled.pvalue)
    assert row["bound"]
    assert np.isnan(row["ri_low"])


@pytest.mark.parametrize(
    ("column", "value", "reason"),
    [
        ("std", np.nan, "spread is missing"),
        ("age", np.nan, "mean or spread is missing"),
        ("std", -1, "negative"),
        ("count", np.nan, "n is missing"),
        ("count", 10.5, "whole number"),
    ],
)
@pytest.mark.parametrize("verb", [prep.ttest, prep.anova])
def test_a_bad_summary_spoils_only_its_own_row(anes, verb, column, value, reason):
    rows = summarised(anes.query("educ > 4"), ["educ", "vote"]).astype(float)
    expected = verb(rows, "vote", **ROLES, by="educ")["p_rep"].to_numpy()
    rows.loc[2, column] = value
    with pytest.warns(prep.PrepWarning, match=f"1 of 3.*{reason}"):
        found = verb(rows, "vote", **ROLES, by="educ")["p_rep"]
    np.testing.assert_allclose(found, expected * [1, np.nan, 1])


@pytest.mark.parametrize(
    ("options", "error", "message"),
    [
        (ROLES, ValueError, r"more than one row for vote = 0.*by="),
        ({"mean": "age", "n": "count"}, TypeError, "one of sd= and variance="),
        ({**ROLES, "variance": "var"}, TypeError, "one of sd= and variance="),
        ({**ROLES, "value": "age"}, TypeError, "one or the other"),
        ({**ROLES, "subject": "educ"}, TypeError, "one or the other"),
        ({**ROLES, "sd": "age"}, ValueError, "both sd and mean"),
        ({**ROLES, "n": "size"}, KeyError, "n='size' is not a column"),
    ],
)
def test_bad_calls_are_named(anes, options, error, message):
    with pytest.raises(error, match=message):
        summarised(anes, ["educ", "vote"]).prep.ttest("vote", **options)


def from_counts(data, n):
    return prep.proportions(data, "arm", events="events", n=n)


def from_summaries(data, n):
    return prep.ttest(data, "arm", mean="m", sd="s", n=n)


@pytest.fixture
def arms():
    columns = {"arm": ["a", "b"], "events": [1288, 970], "n": 12_000}
    return pd.DataFrame({**columns, "m": [1.0, 1.1], "s": [2.0, 2.1]})


@pytest.mark.parametrize("analyse", [from_counts, from_summaries])
def test_one_number_can_be_every_groups_size(arms, analyse):
    expected = analyse(arms, "n")
    for n in (12_000, 12e3, np.int64(12_000)):
        pd.testing.assert_frame_equal(analyse(arms.drop(columns="n"), n), expected)
    pd.testing.assert_frame_equal(analyse(arms.rename(columns={"n": 5}), 5), expected)
    for n in (0, -5, 12_000.5, np.inf, np.nan):
        with pytest.raises(ValueError, match=r"\bn (must be|is missing)"):
            analyse(arms, n)


@pytest.mark.parametrize("analyse", [from_counts, from_summaries])
@pytest.mark.parametrize("dtype", [object, "string", "category"])
def test_counts_may_have_commas_between_thousands(arms, analyse, dtype):
    typed = arms.assign(events=["1,288", "970"], n=["12,000", "12 000"])
    typed = typed.astype({"events": dtype, "n": dtype})
    pd.testing.assert_frame_equal(analyse(typed, "n"), analyse(arms, "n"))


def test_a_comma_that_could_mark_decimals_is_refused(arms):
    with pytest.raises(ValueError, match="12,5"):
        from_counts(arms.assign(events=["12,5", "970"]), "n")
    with pytest.raises(ValueError, match="decimal=','"):
        from_summaries(arms.assign(m=["1,288", "1,300"]), "n")
