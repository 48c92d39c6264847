"""Correlations of rare flags and long tails are mended, and others are left alone."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy import stats

pytestmark = pytest.mark.filterwarnings("ignore::prep_adapters.PrepWarning")
SHAPES = {
    "normal": lambda v: v,
    "lognormal": np.exp,
    "cubed": lambda v: v**3,
    "rare": lambda v: v > 2.05,
    "flag": lambda v: v > 1.6,
}


def sample(shape, n, rho, runs=1):
    u, noise = np.random.default_rng(0).normal(size=(2, runs * n))
    x, y = map(SHAPES[shape], (u, rho * u + np.sqrt(1 - rho**2) * noise))
    return pd.DataFrame({"x": x, "y": y, "run": np.arange(runs).repeat(n)})


@pytest.mark.parametrize(
    ("shape", "method"),
    [
        ("rare", "pearson"),
        ("lognormal", "pearson"),
        ("cubed", "pearson"),
        ("rare", "spearman"),
    ],
)
def test_false_positives_stay_near_their_nominal_rate(shape, method):
    table = sample(shape, 200, 0, 3000).prep.corr("x", "y", by="run", method=method)
    assert (table["p_value"] < 0.05).mean() <= 0.07
    assert (table["p_rep"] > 0.99).mean() <= 0.005


@pytest.mark.parametrize(("shape", "n"), [("lognormal", 200), ("flag", 500)])
def test_intervals_catch_replications(shape, n):
    table = (
        sample(shape, n, 0.6, 1500).prep.corr("x", "y", by="run").dropna(subset="p_rep")
    )
    assert len(table) > 1350
    again = table["estimate"].shift()
    assert again.between(table["ri_low"], table["ri_high"]).mean() > 0.9


@pytest.mark.parametrize("n", [10, 30, 200])
@pytest.mark.parametrize("rho", [0, 0.6, 0.95])
def test_normal_samples_are_seldom_touched(n, rho):
    table = sample("normal", n, rho, 1000).prep.corr("x", "y", by="run")
    plain = table["note"] == ""
    assert plain.mean() > 0.97
    assert_allclose(table["std_error"][plain], (n - 3) ** -0.5)


@pytest.mark.parametrize("method", ["pearson", "spearman", "kendall"])
def test_one_coincidence_is_refused_and_the_remedy_works(method):
    row = np.arange(200)
    data = pd.DataFrame({"x": row < 3, "y": np.isin(row, [0, 50, 100])})
    with pytest.raises(ValueError, match=r"few rows.*permutation"):
        data.prep.corr("x", "y", method=method)
    found = data.prep.corr("x", "y", method="permutation", rng=0)["p_value"].item()
    assert found == pytest.approx(2 * stats.hypergeom.sf(0, 200, 3, 3), abs=0.015)


@pytest.mark.parametrize(
    ("offset", "unit"), [(0, 1), (1e9, 1), (0, 1e150), (0, 1e-150)]
)
def test_the_wider_error_is_near_the_jackknifes(offset, unit):
    data = sample("flag", 2000, 0.7)[["x", "y"]] * 1.0
    both = data.to_numpy().T
    z = np.arctanh([np.corrcoef(np.delete(both, i, 1))[0, 1] for i in range(2000)])
    row = (data * unit + offset).prep.corr("x", "y").iloc[0]
    assert row["std_error"] == pytest.approx(z.std() * np.sqrt(1999), rel=0.02)
    assert row["p_value"] == pytest.approx(stats.pearsonr(*both).pvalue, 1e-6, 0)


def test_a_pair_is_judged_on_its_own_rows_whatever_is_beside_it():
    data = sample("lognormal", 600, 0.7)[["x", "y"]]
    expected = data[:400].prep.corr("x", "y")["std_error"].item()
    assert expected > 1.2 / np.sqrt(397)
    data.loc[400:, "x"] += 30
    data.loc[400:, "y"] = np.nan
    data["other"] = np.sin(np.arange(600))
    table = data.prep.corr(["other", "x", "y"])
    assert table["std_error"].iloc[-1] == pytest.approx(expected)


def test_a_tail_is_found_wherever_it_lies_in_a_long_table():
    data = sample("normal", 50_000, 0)
    data.loc[[1, 5], "x"] = data.loc[[1, 7], "y"] = 1000
    assert data.prep.corr("x", "y")["std_error"].item() > 0.3


def test_wider_errors_do_not_bias_a_pool_of_independent_columns():
    table = sample("lognormal", 200, 0, 2000).prep.corr("x", "y", by="run")
    table = table.dropna(subset="p_rep")
    weighted = np.average(table["estimate"], weights=table["std_error"] ** -2)
    assert weighted == pytest.approx(table["estimate"].mean(), abs=0.002)
