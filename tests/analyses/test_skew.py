"""Tests of means are refused where skew misleads them, and seldom elsewhere."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import prep_adapters as prep

STUDIES = 2000
OUTCOMES = {
    "rare": lambda rng, n: rng.random(n) < 0.01,
    "spend": lambda rng, n: (rng.random(n) < 0.1) * rng.lognormal(0, 1.5, n),
}
quiet = pytest.mark.filterwarnings("ignore::prep_adapters.PrepWarning")


def studies(sizes):
    arm = np.repeat(np.arange(len(sizes), dtype="int8"), sizes)
    run = np.arange(STUDIES, dtype="int16").repeat(len(arm))
    return pd.DataFrame({"arm": np.tile(arm, STUDIES), "run": run})


@pytest.fixture
def rare():
    """10 events in 1,000 against none in 100, for which Fisher's p is .61."""
    return pd.DataFrame({"arm": [0] * 1000 + [1] * 100, "y": np.arange(1100) < 10})


@quiet
@pytest.mark.parametrize("outcome", OUTCOMES)
@pytest.mark.parametrize(
    ("verb", "sizes"),
    [
        (prep.ttest, (30, 600)),
        (prep.pairwise, (20, 100, 400)),
        (prep.anova, (30, 600)),
        (prep.anova, (30, 30, 30, 500)),
    ],
)
def test_false_positives_stay_near_their_nominal_rate(verb, sizes, outcome):
    data = studies(sizes)
    data["y"] = OUTCOMES[outcome](np.random.default_rng(0), len(data))
    for equal_var in (False, True):
        table = verb(data, "arm", "y", by="run", equal_var=equal_var)
        assert (table["p_value"] < 0.05).mean() <= 0.07
        assert (table["p_rep"] > 0.99).mean() <= 0.005


@quiet
@pytest.mark.parametrize(
    ("verb", "sizes"),
    [(prep.ttest, (5, 50)), (prep.ttest, (15, 135)), (prep.anova, (5, 10, 40))],
)
@pytest.mark.parametrize("sd", [0.3, 1, 5])
@pytest.mark.parametrize("equal_var", [False, True])
def test_normal_samples_are_seldom_refused(verb, sizes, sd, equal_var):
    data, rng = studies(sizes), np.random.default_rng(0)
    small = (data["arm"] == 0).to_numpy()
    data["y"] = rng.normal(0.5 * small, np.where(small, sd, 1))
    table = verb(data, "arm", "y", by="run", equal_var=equal_var)
    assert table["p_rep"].isna().mean() < 0.03


@pytest.mark.parametrize("verb", [prep.ttest, prep.bootstrap])
def test_the_refusal_names_the_mend(rare, verb):
    with pytest.raises(ValueError, match=r"skewed.*permutation, or proportions"):
        verb(rare, "arm", "y")


def test_both_mends_work(rare):
    tail = stats.fisher_exact([[10, 990], [0, 100]], "greater").pvalue
    permuted = rare.prep.permutation("arm", "y", rng=0)["p_value"].item()
    assert permuted == pytest.approx(2 * tail, abs=0.03)
    # No count is more extreme than 0, so the mid-p of that tail is half of it.
    assert rare.prep.proportions("arm", "y")["p_value"].item() == pytest.approx(tail)


def test_a_small_group_that_happens_on_the_tail_misleads_the_pooled_test():
    data = pd.DataFrame({"arm": [1] * 20 + [0] * 1000, "y": np.arange(1020) % 600 == 0})
    assert stats.ttest_ind(data["y"][:20] * 1, data["y"][20:] * 1).pvalue < 1e-5
    for verb in (prep.ttest, prep.anova):
        with pytest.raises(ValueError, match="skewed"):
            verb(data, "arm", "y", equal_var=True)
    with pytest.warns(prep.PrepWarning, match="skewed"):
        table = data.prep.ols("y ~ arm")
    assert table["p_rep"].isna().tolist() == [False, True]


@pytest.mark.parametrize(("offset", "unit"), [(1e12, 1), (0, 1e150), (0, -1e-150)])
def test_a_refused_row_keeps_its_descriptives_at_any_offset_and_scale(
    rare, offset, unit
):
    with pytest.warns(prep.PrepWarning, match="skewed"):
        table = rare.assign(y=rare["y"] * unit + offset).prep.pairwise("arm", "y")
    assert table[["p_value", "p_rep", "ri_low", "d"]].isna().all(axis=None)
    assert table["mean_reference"].item() == pytest.approx(offset + unit / 100, 1e-9, 0)


def test_an_effect_that_both_tests_find_is_kept(rare):
    rare.loc[1000:1039, "y"] = True
    a, b = rare["y"][1000:] * 1, rare["y"][:1000] * 1
    expected = stats.ttest_ind(a, b, equal_var=False).statistic
    assert rare.prep.ttest("arm", "y")["statistic"].item() == pytest.approx(expected)


def regressions(sizes, count=500):
    data = studies(sizes).query(f"run < {count}")
    return data.assign(x=np.random.default_rng(1).normal(size=len(data)))


@quiet
@pytest.mark.parametrize("outcome", OUTCOMES)
@pytest.mark.parametrize(
    ("formula", "sizes"),
    [
        ("y ~ C(arm)", (100, 10, 5)),
        ("y ~ C(arm) + x", (30, 30, 500)),
        ("y ~ arm * x", (300, 30)),
        ("y ~ np.exp(x)", (200,)),
    ],
)
def test_false_positives_among_coefficients_stay_near_their_rate(
    formula, sizes, outcome
):
    data = regressions(sizes)
    data["y"] = OUTCOMES[outcome](np.random.default_rng(0), len(data))
    table = data.prep.ols(formula, by="run").query("term != 'Intercept'")
    assert (table["p_value"] < 0.05).groupby(table["term"]).mean().max() <= 0.07
    assert (table["p_rep"] > 0.99).mean() <= 0.005


@quiet
@pytest.mark.parametrize("sizes", [(5, 10, 40), (15, 135), (4, 6, 8)])
@pytest.mark.parametrize("sd", [1, 5])
def test_coefficients_of_normal_samples_are_seldom_refused(sizes, sd):
    data, rng = regressions(sizes), np.random.default_rng(0)
    small = (data["arm"] == 0).to_numpy()
    data["y"] = rng.normal(small + data["x"], np.where(small, sd, 1))
    table = data.prep.ols("y ~ C(arm) + x", by="run")
    assert table["p_rep"].isna().groupby(table["term"]).mean().max() < 0.03


@pytest.mark.parametrize(
    ("offset", "unit"), [(0, 1), (1e9, 1), (0, 1e150), (0, -1e-150)]
)
def test_only_the_misled_coefficient_is_refused(offset, unit):
    """Two events, of which one falls in the arm of 20."""
    row = np.arange(2020)
    data = pd.DataFrame({"x": np.sin(row), "y": np.isin(row, [0, 2019])})
    data = (data * unit + offset).assign(arm=row // 1000)
    with pytest.warns(prep.PrepWarning, match="skewed.*permutation"):
        table = data.prep.ols("y ~ C(arm) + x")
    assert table.loc[table["p_rep"].isna(), "term"].tolist() == ["C(arm)[T.2]"]


def test_a_coefficient_that_many_events_support_is_kept():
    row = np.arange(2100)
    data = pd.DataFrame({"arm": row // 1000, "y": (row % 100 == 0) | (row > 2060)})
    assert data.prep.ols("y ~ C(arm)")["p_rep"].iloc[-1] > 0.999
