import itertools
import warnings

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy import stats

import prep_adapters as prep


@pytest.mark.parametrize(
    ("method", "oracle"),
    [
        ("pearson", stats.pearsonr),
        ("spearman", stats.spearmanr),
        ("kendall", stats.kendalltau),
    ],
)
@pytest.mark.parametrize("gaps", [False, True])
def test_corr_against_scipy(anes, method, oracle, gaps):
    if gaps:
        anes.loc[::5, "age"] = anes.loc[::9, "income"] = np.nan
    table = anes.prep.corr(
        ["age", "PID"], ["income", "popul"], by="vote", method=method
    )
    assert len(table) == 8
    for _, row in table.iterrows():
        pair = anes.loc[anes["vote"] == row["vote"], [row["term"], row["outcome"]]]
        expected = oracle(*pair.dropna().to_numpy().T)
        assert_allclose([row["estimate"], row["p_value"]], expected, rtol=1e-10)
        assert row["n"] == len(pair.dropna())


def test_correlation_intervals_catch_replications():
    rng, n, studies = np.random.default_rng(0), 20, 8000
    x, noise = rng.normal(size=(2, 2 * studies * n))
    data = pd.DataFrame({"x": x, "y": x + noise, "run": np.arange(x.size) // n})
    table = data.prep.corr("x", "y", by="run")
    first, again = table.iloc[:studies], table["estimate"].to_numpy()[studies:]
    caught = (first["ri_low"] < again) & (again < first["ri_high"])
    assert caught.mean() == pytest.approx(0.95, abs=0.008)
    assert table["ri_high"].max() < 1


def test_permuted_correlation_is_exact_in_small_samples():
    data = pd.DataFrame({"x": [1, 2, 3, 4, 5, 6], "y": [2, 1, 4, 3, 9, 5]})
    expected = stats.pearsonr(
        data["x"], data["y"], alternative="greater", method=stats.PermutationMethod()
    )
    found = data.prep.corr("x", "y", method="permutation")
    assert found["p_value"].item() == pytest.approx(2 * expected.pvalue)


def test_permuted_correlation_is_near_the_t_test(spector):
    found = spector.prep.corr(
        "GPA", "TUCE", method="spearman", n_resamples=20_000, rng=0
    )
    expected = stats.spearmanr(spector["GPA"], spector["TUCE"])
    assert found["p_value"].item() == pytest.approx(expected.pvalue, abs=0.006)


def test_a_perfect_correlation_is_undefined(spector):
    with pytest.raises(ValueError, match="perfect"):
        spector.assign(twice=spector["GPA"] * 2).prep.corr("GPA", "twice")


@pytest.mark.parametrize("method", ["pearson", "spearman", "kendall"])
@pytest.mark.parametrize("by", [None, "vote", "TVnews"])
def test_a_list_gives_each_pair_once_on_its_complete_rows(anes, method, by):
    anes.loc[::5, "age"] = anes.loc[::9, "income"] = np.nan
    columns = ["income", "PID", "age", "educ"]
    table = anes.prep.corr(columns, by=by, method=method)
    cells = [anes] if by is None else [cell for _, cell in anes.groupby(by)]
    upper = np.triu_indices(4, 1)
    r = [cell[columns].corr(method).to_numpy()[upper] for cell in cells]
    known = [cell[columns].notna().to_numpy(int) for cell in cells]
    assert_allclose(table["estimate"], np.ravel(r), rtol=1e-9, atol=1e-14)
    assert_allclose(table["n"], np.ravel([(k.T @ k)[upper] for k in known]))
    pairs = list(zip(table["term"], table["outcome"], strict=True))
    assert pairs == list(itertools.combinations(columns, 2)) * len(cells)


def test_a_pair_whose_shared_rows_lie_far_from_the_others():
    rng = np.random.default_rng(0)
    data = pd.DataFrame(
        rng.integers(0, 50, (9000, 3)), columns=list("abc"), dtype=float
    )
    expected = stats.pearsonr(data["a"][8000:], data["b"][8000:]).statistic
    data.loc[8000:, "a"] += 1e13
    data.loc[:7999, "b"] = np.nan
    found = data.prep.corr(list("abc"))["estimate"][0]
    assert found == pytest.approx(expected, rel=1e-10)


def test_a_constant_or_empty_column_spoils_only_its_own_pairs(spector):
    data = spector.assign(flat=0.1, empty=np.nan)
    with pytest.warns(prep.PrepWarning, match="5 of 6"):
        table = data.prep.corr(["GPA", "TUCE", "flat", "empty"])
    assert table["estimate"][0] == pytest.approx(data["GPA"].corr(data["TUCE"]))
    assert "constant" in table["note"][1]
    assert "too few" in table["note"][2]


@pytest.mark.parametrize("columns", ["GPA", ["GPA"]])
def test_one_column_is_not_enough(spector, columns):
    with pytest.raises(TypeError, match="two columns"):
        spector.prep.corr(columns)


@pytest.mark.parametrize("method", ["pearson", "spearman"])
@pytest.mark.parametrize("r", [0, 0.9])
@pytest.mark.parametrize(("n", "again"), [(100, 10), (30, 30), (15, 150)])
def test_intervals_catch_replications_of_any_size(method, r, n, again):
    rng, studies = np.random.default_rng(0), 3000

    def correlated(size):
        x, noise = rng.normal(size=(2, studies * size))
        y = r * x + np.sqrt(1 - r**2) * noise
        return pd.DataFrame({"x": x, "y": y, "run": np.arange(x.size) // size})

    with warnings.catch_warnings():
        warnings.simplefilter("ignore", prep.PrepWarning)  # a few perfect orderings
        first = correlated(n).prep.corr(
            "x", "y", by="run", method=method, n_ratio=again / n
        )
        second = correlated(again).prep.corr("x", "y", by="run", method=method)
    caught = second["estimate"].between(first["ri_low"], first["ri_high"])
    assert 0.93 <= caught.mean() <= 0.98


def test_kendalls_tau_claims_no_interval(spector):
    row = spector.prep.corr("GPA", "TUCE", method="kendall").iloc[0]
    assert row[["ci_low", "ri_low"]].isna().all()


@pytest.mark.parametrize(
    ("method", "function"),
    [("spearman", stats.spearmanr), ("kendall", stats.kendalltau)],
)
@pytest.mark.parametrize("levels", [["low", "mid", "high"], [5, 1, 3]])
def test_an_ordered_categorical_is_ranked_in_its_own_order(method, function, levels):
    rng = np.random.default_rng(0)
    codes = rng.integers(-1, 3, 60)
    grade = pd.Categorical.from_codes(codes, levels, ordered=True)
    data = pd.DataFrame({"grade": grade, "y": codes + rng.normal(size=60)})
    before = data.copy()
    expected = function(codes[codes >= 0], data["y"][codes >= 0])
    for columns in (("grade", "y"), ("y", "grade"), (["grade", "y"],)):
        row = data.prep.corr(*columns, method=method).iloc[0]
        assert row["estimate"] == pytest.approx(expected.statistic)
        assert row["p_value"] == pytest.approx(expected.pvalue)
    pd.testing.assert_frame_equal(data, before)


@pytest.mark.parametrize(("method", "ordered"), [("pearson", True), ("kendall", False)])
def test_other_labels_are_told_what_can_be_correlated(method, ordered):
    grade = pd.Categorical(list("abcabc"), ordered=ordered)
    data = pd.DataFrame({"grade": grade, "y": range(6)})
    with pytest.raises(ValueError, match=r"ordered=True.*spearman"):
        data.prep.corr("grade", "y", method=method)


@pytest.mark.parametrize("levels", [(False, True), (1, 2), (1e12, 1e12 + 1)])
@pytest.mark.parametrize("columns", [("arm", "y"), ("y", "arm")])
def test_a_two_valued_column_gives_the_d_of_its_groups(levels, columns):
    high = np.arange(400) % 20 > 17
    y = np.random.default_rng(1).normal(high)
    y[::7] = np.nan
    data = pd.DataFrame({"arm": np.take(levels, high * 1), "y": y})
    data["site"] = np.arange(400) < 150
    table = data.prep.corr(*columns, by="site")
    expected = data.prep.ttest("arm", "y", by="site", equal_var=True).prep.rescale("d")
    shown = ["estimate", "ri_low", "ri_high", "d_se", "n_group", "n_reference"]
    assert_allclose(table.prep.rescale("d")[shown], expected[shown], rtol=1e-9)
    assert_allclose(table["std_error"], (table["n"] - 3) ** -0.5)


def test_only_pairs_with_a_two_valued_column_have_groups(spector):
    table = spector.prep.corr(["GPA", "TUCE", "PSI"])
    assert_allclose(table["n_group"], [np.nan, 14, 14])
    assert table["design"].tolist() == ["between", "two-sample", "two-sample"]
    assert "n_group" not in spector.prep.corr("GPA", "TUCE")
