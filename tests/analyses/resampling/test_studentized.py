"""Permutation tests are lowered where unequal spreads inflate them, and seldom else."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import prep_adapters as prep

quiet = pytest.mark.filterwarnings("ignore::prep_adapters.PrepWarning")


def permuted(sizes, draw, statistic="mean", runs=400):
    arm = np.tile(np.repeat([0, 1], sizes), runs)
    data = pd.DataFrame({"arm": arm, "run": np.arange(runs).repeat(sum(sizes))})
    data["y"] = draw(np.random.default_rng(0), arm)
    return data.prep.permutation(
        "arm", "y", by="run", statistic=statistic, n_resamples=399, rng=0
    )


@quiet
@pytest.mark.parametrize(
    ("statistic", "sizes"),
    [("mean", (180, 20)), ("trimmed_mean", (90, 20)), ("median", (30, 30))],
)
def test_unequal_spreads_are_not_taken_for_an_effect(statistic, sizes):
    table = permuted(sizes, lambda rng, arm: rng.normal(0, 1 + 2 * arm), statistic)
    assert (table["p_value"] < 0.05).mean() < 0.09


@quiet
@pytest.mark.parametrize(
    "draw",
    [
        lambda rng, arm: rng.normal(0.5 * arm),
        lambda rng, arm: rng.lognormal(0, 1.5, len(arm)),
        lambda rng, arm: rng.poisson(0.05, len(arm)),
        lambda rng, arm: (rng.random(len(arm)) < 0.1) * rng.lognormal(0, 1, len(arm)),
        lambda rng, arm: rng.random(len(arm)) < 0.02 + 0.1 * arm,
    ],
)
def test_sound_tests_are_seldom_lowered(draw):
    assert permuted((180, 20), draw)["note"].str.contains("spread").mean() < 0.04


def lowered(a, b):
    data = pd.DataFrame({"arm": [0] * len(a) + [1] * len(b), "y": np.append(a, b)})
    with pytest.warns(prep.PrepWarning, match="differ in spread"):
        row = data.prep.permutation("arm", "y", n_resamples=20_000).iloc[0]
    assert row["bound"]
    return row["p_value"]


def welch(b, a, axis=0):
    return stats.ttest_ind(b, a, axis=axis, equal_var=False).statistic


@pytest.mark.parametrize("unit", [1, 1e150, -1e-150])
def test_the_bound_is_welchs_t_on_the_smaller_groups_df(unit):
    a, b = np.linspace(-1, 1, 14), np.array([-4.0, 2, 9, 12])
    assert lowered(a * unit, b * unit) == pytest.approx(2 * stats.t.sf(welch(b, a), 3))


def test_beside_a_long_tail_it_is_the_studentized_permutation_test():
    a, b = np.geomspace(0.01, 3, 20), np.array([-9.0, -2, 15, 22])
    expected = stats.permutation_test(
        (b, a), welch, alternative="greater", n_resamples=np.inf
    )
    assert lowered(a, b) == pytest.approx(2 * expected.pvalue)
