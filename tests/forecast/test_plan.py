import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose

import prep_adapters as prep


def test_against_replicationsuccess(reference):
    for (target, alpha), rows in reference("plan").groupby(["target", "alpha"]):
        table = rows.prep.tidy(z="z", d_se=1, realization_variance=rows["h"])
        found = table.prep.plan(target=target, alpha=alpha)
        assert_allclose(found["n_ratio"], rows["n_ratio"].fillna(np.inf), rtol=1e-6)


@pytest.mark.parametrize(
    ("p", "prior", "n_ratio"), [(0.01, None, 1.678780), (0.005, "cochrane", 3.513788)]
)
def test_worked_values(p, prior, n_ratio):
    row = (
        pd.DataFrame({"p": [p]}).prep.tidy(p="p", n=100).prep.plan(prior=prior).iloc[0]
    )
    assert row["n_ratio"] == pytest.approx(n_ratio, abs=5e-7)
    assert row["n_replication"] == np.ceil(100 * n_ratio)


def test_a_target_out_of_reach_gives_the_ceiling():
    table = pd.DataFrame({"d": [0.5]}).prep.tidy(
        d="d", d_se=np.sqrt(4 / 56), n=60, realization_variance=0.08
    )
    row = table.prep.plan(target=0.9, criterion="sign").iloc[0]
    assert row["n_ratio"] == row["n_replication"] == np.inf
    assert row["ceiling"] == row["p_rep"] == pytest.approx(0.850679, abs=5e-7)
    assert "no sample size" in row["note"]
    assert not table.prep.plan(target=0.9).prep.plan(target=0.6)["note"].item()


@given(
    st.floats(-12, 12),
    st.sampled_from([None, "cochrane", "published", prep.NormalPrior(0.2, 0.1)]),
    st.sampled_from([0, 0.08]),
    st.floats(0.51, 0.99),
    st.sampled_from([("sign", "p_rep"), ("significant", "p_sig")]),
)
def test_the_planned_size_reaches_the_target(z, prior, variance, target, goal):
    table = prep.tidy(
        prep.Effects(statistic=z, d_se=0.2), prior=prior, realization_variance=variance
    )
    row = table.prep.plan(target=target, criterion=goal[0]).prep.predict().iloc[0]
    assert row[goal[1]] == pytest.approx(min(target, row["ceiling"]), abs=1e-9)


def test_a_huge_effect_still_needs_enough_subjects_for_a_test():
    row = prep.tidy(prep.Effects(statistic=30, n=100)).prep.plan().iloc[0]
    assert row["n_replication"] == 4
    assert "so small a size" in row["note"]


@pytest.mark.filterwarnings("ignore::prep_adapters.PrepWarning")
def test_a_missing_row_stays_missing():
    found = prep.tidy(prep.Effects(statistic=[3, None], n=50)).prep.plan()
    assert found[["n_ratio", "n_replication", "ceiling"]].isna().sum(
        axis=1
    ).tolist() == [0, 3]


def test_a_target_that_luck_would_reach_is_refused():
    with pytest.raises(ValueError, match=r"above 0\.5"):
        prep.tidy(prep.Effects(statistic=2)).prep.plan(target=0.4, criterion="sign")


def test_subjects_are_counted_from_the_design():
    table = pd.DataFrame({"p": [0.01]}).prep.tidy(p="p", df=58, design="two-sample")
    assert table["n"].item() == 60
    assert 0 < table.prep.plan()["n_replication"].item() - np.ceil(60 * 1.678780) <= 3


def counted(events, n):
    runs = np.arange(np.size(events)) // 2
    counts = {"run": runs, "arm": np.resize([0, 1], len(runs)), "e": np.ravel(events)}
    data = pd.DataFrame(counts | {"n": np.resize(n, len(runs))})
    return data.prep.proportions("arm", events="e", n="n", by="run")


@pytest.mark.filterwarnings("ignore::prep_adapters.PrepWarning")
@pytest.mark.parametrize(
    ("events", "n", "most"),
    [
        ([450, 70], [9000, 1000], 0.83),
        ([100, 450], [1000, 9000], 0.83),
        ([8910, 190], [9000, 200], 0.9),
        ([100, 30], [99_000, 1000], 0.997),
    ],
)
@pytest.mark.parametrize(("criterion", "z"), [("significant", 1.96), ("sign", 0)])
def test_the_planned_subjects_are_enough_for_unequal_arms(
    events, n, most, criterion, z
):
    first, events, n = counted(events, n), np.array(events), np.array(n)
    planned = first.prep.plan(criterion=criterion).iloc[0]
    rng = np.random.default_rng(5)
    sizes = np.round(planned["n_replication"] * n / n.sum()).astype(int)
    jeffreys = rng.beta(events + 0.5, n - events + 0.5, (8000, 2))
    again = counted(rng.binomial(sizes, jeffreys), sizes)
    assert 0.77 < (np.sign(planned["z"]) * again["z"] > z).mean() < most
    plain = prep.tidy(prep.Effects(z=planned["z"])).prep.plan(criterion=criterion)
    assert planned["n_ratio"] == pytest.approx(plain["n_ratio"].item())


def test_the_sceptical_plan_grows_for_unequal_arms_too():
    planned = counted([90, 20], [9000, 100]).prep.plan(criterion="sceptical").iloc[0]
    assert 1.1 < planned["n_replication"] / (9100 * planned["n_ratio"]) < 5


def test_equal_arms_keep_the_z_tests_plan():
    planned = counted([[10, 30], [0, 10], [400, 470]], [1000, 1000]).prep.plan()
    assert_allclose(planned["n_replication"], 2 * np.ceil(1000 * planned["n_ratio"]))


def test_a_plan_of_rates_is_the_same_beside_other_rows_and_as_a_ratio():
    table = counted([[90, 2], [90, 10]], [9000, 200])
    alone = table[1:].prep.plan()["n_replication"].item()
    assert table.prep.rescale("ratio").prep.plan()["n_replication"][1] == alone
