"""Verbs given rows that do not belong together, or that a conversion does not fit."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from numpy.testing import assert_allclose
from scipy import stats
from statsmodels.stats.nonparametric import rank_compare_2indep

import prep_adapters as prep


def study(seed, n=120):
    rng = np.random.default_rng(seed)
    g = np.tile(["control", "treated"], n // 2)
    return pd.DataFrame(
        {
            "g": g,
            "device": rng.choice(list("abc"), n),
            "x": rng.normal(size=n),
            "y": rng.normal(10, 2, n) + (g == "treated"),
        }
    )


def stack(*tables):
    return pd.concat(tables, ignore_index=True)


def null_tests(sizes, rng):
    events = rng.binomial(sizes, 0.005, (30, 2))
    counts = pd.DataFrame(
        {
            "test": np.repeat(range(30), 2),
            "arm": ["a", "b"] * 30,
            "events": events.ravel(),
            "n": np.tile(sizes, 30),
        }
    )
    return counts.prep.proportions("arm", events="events", n="n", by="test")


def test_rare_events_are_pooled_only_from_arms_of_like_size():
    rng = np.random.default_rng(0)
    assert null_tests([5000, 5000], rng).prep.pool()["p_value"].item() > 0.05
    with pytest.raises(ValueError, match="rare events in arms of unequal size"):
        null_tests([1000, 9000], rng).prep.pool()


def test_a_total_beside_its_segments_is_seen_to_share_data():
    data = study(1)
    rows = stack(data.prep.ttest("g", "y"), data.prep.ttest("g", "y", by="device"))
    with pytest.warns(prep.PrepWarning, match="total of the others"):
        rows.prep.pool()


@pytest.mark.filterwarnings("error")
def test_studies_that_only_name_their_columns_apart_share_no_data():
    swapped = stack(study(1).prep.corr("x", "y"), study(2, 200).prep.corr("y", "x"))
    assert swapped.prep.pool()["k"].item() == 2


def test_a_pool_of_two_kinds_of_correlation_is_not_named_after_one():
    rows = stack(
        study(1).prep.corr("x", "y"), study(2).prep.corr("x", "y", method="spearman")
    )
    assert rows.prep.pool().prep.apa().item().startswith("k = 2, r = ")


def test_r_from_welchs_test_is_the_point_biserial():
    data = pd.DataFrame({"g": np.repeat([0, 1], [180, 20])})
    data["y"] = np.random.default_rng(0).normal(size=200) + data["g"]
    found = data.prep.ttest("g", "y").prep.rescale("r")
    assert_allclose(found["estimate"], stats.pointbiserialr(data["g"], data["y"])[0])


def test_a_coefficient_beside_others_has_no_d():
    with pytest.raises(ValueError, match="beside other predictors"):
        study(1).prep.ols("y ~ g + x").prep.rescale("d")


@pytest.mark.parametrize("log", ["np.log10", "np.log2"])
def test_exp_does_not_undo_a_log_to_another_base(log):
    with pytest.raises(ValueError, match="base 2 or 10"):
        study(1).prep.ols(f"{log}(y) ~ g").prep.rescale("exp")


def test_a_mean_near_zero_gives_no_ratio():
    means = pd.DataFrame({"arm": ["a", "b"], "m": [0.005, 0.1], "sd": 0.3, "n": 1000})
    with pytest.raises(ValueError, match="too near 0"):
        means.prep.ttest("arm", mean="m", sd="sd", n="n").prep.rescale("ratio")


def test_compare_does_not_pair_rows_whose_own_labels_differ():
    first = pd.DataFrame({"metric": ["clicks", "sales"], "b": [0.3, -0.25], "se": 0.1})
    first, again = (
        x.prep.add(estimate="b", std_error="se")
        for x in (first, first[::-1].reset_index(drop=True))
    )
    with pytest.raises(ValueError, match="pairs metric 'clicks' with 'sales'"):
        first.prep.compare(again)
    assert first.prep.compare(again, on="metric")["same_sign"].tolist() == [1, 1]


def test_a_lone_original_meets_a_lone_replication_whatever_its_index():
    again = study(2).prep.ttest("g", "y").set_axis([7])
    found = study(1).prep.ttest("g", "y").prep.compare(again)
    assert found["rep_estimate"].item() == again["estimate"].item()


def test_backtest_does_not_score_intercepts():
    first, again = (
        prep.tidy({i: smf.ols("y ~ x", study(seed + i, 20)).fit() for i in range(10)})
        for seed in (0, 100)
    )
    slopes = first["term"] == "x"
    same_sign = (first["estimate"] * again["estimate"] > 0)[slopes].mean()
    assert first.prep.backtest(again).scores["same_sign"] == same_sign


def test_joint_takes_a_correlation_labelled_by_outcome():
    data = study(1)
    rows, matrix = data.prep.ttest("g", ["y", "x"]), data[["y", "x"]].corr()
    by_label = rows[::-1].prep.joint(correlation=matrix)
    by_position = rows.prep.joint(correlation=matrix.to_numpy())
    assert_allclose(by_label["p_rep"], by_position["p_rep"], atol=1e-4)


def test_a_test_of_quantiles_or_of_ranks_gives_no_d():
    data = study(1)
    ranks = rank_compare_2indep(*(y for _, y in data.groupby("g")["y"]))
    for result in (smf.quantreg("y ~ g", data).fit(q=0.9), ranks):
        with pytest.raises(ValueError, match="t test of means"):
            prep.tidy(result).prep.rescale("d")
    assert "probability of superiority" in prep.tidy(ranks).prep.apa().item()


def holdouts(draw, tests, sizes):
    arms = np.repeat(["treated", "holdout"], sizes)
    data = pd.DataFrame(
        {"test": np.repeat(range(tests), arms.size), "arm": np.tile(arms, tests)}
    )
    return data.assign(y=draw(len(data))).prep.ttest("arm", "y", by="test")


@pytest.mark.filterwarnings("ignore::prep_adapters.PrepWarning")
def test_studies_that_skew_has_picked_are_not_pooled():
    rng = np.random.default_rng(0)
    with pytest.raises(ValueError, match="refused for their skew"):
        holdouts(lambda n: rng.lognormal(0, 1.5, n), 50, [450, 50]).prep.pool()
    counts = holdouts(lambda n: rng.poisson(0.2, n), 40, [900, 100])
    with pytest.raises(ValueError, match="would bias this pool"):
        counts.dropna(subset="p_rep").prep.rescale("ratio").prep.pool()
    normal = holdouts(lambda n: rng.normal(10, 3, n), 50, [450, 50])
    assert normal.prep.rescale("ratio").prep.pool()["p_value"].item() > 0.05


@pytest.mark.parametrize("to", ["ratio", "d"])
def test_a_permutation_test_has_no_interval_on_any_scale(to):
    found = study(1).prep.permutation("g", "y", n_resamples=99, rng=1).prep.rescale(to)
    assert found["estimate"].notna().all()
    assert found[["ci_low", "ri_low"]].isna().all(axis=None)


@pytest.mark.parametrize(
    "fit", [prep.ols, lambda x, f, **k: prep.tidy(smf.ols(f, x).fit(), **k)]
)
def test_each_groups_own_mean_is_an_intercept(fit):
    data, formula = study(1), "y ~ 0 + g + x"
    flat, published = fit(data, formula), fit(data, formula, prior="published")
    assert flat["term_type"].tolist() == ["intercept", "intercept", "term"]
    assert_allclose(published["ri_low"][:2], flat["ri_low"][:2])


def test_a_slope_is_not_compared_with_the_opposite_difference():
    data = study(1).assign(t=lambda x: (x["g"] == "treated") * 1)
    for test, formula in [
        (data.prep.ttest("t", "y", reference=1), "y ~ t"),
        (data.prep.ttest("g", "y"), "y ~ C(g, Sum)"),
    ]:
        with pytest.raises(ValueError, match="opposite things"):
            test.prep.compare(data.prep.ols(formula).tail(1))


def test_contrasts_that_share_no_group_are_pooled_with_a_warning():
    renamed = study(2).replace({"control": "placebo", "treated": "drug"})
    rows = stack(study(1).prep.ttest("g", "y"), renamed.prep.ttest("g", "y"))
    with pytest.warns(prep.PrepWarning, match="name different groups"):
        rows.prep.pool()


def test_a_transformed_outcome_gives_no_lift():
    data = study(1).assign(log_y=lambda x: np.log(x["y"]), log_ins=lambda x: x["y"])
    with pytest.raises(ValueError, match="transformed"):
        data.prep.ttest("g", "log_y").prep.rescale("ratio")
    with pytest.raises(ValueError, match="not by a log"):
        data.prep.ols("np.sqrt(y) ~ g").prep.rescale("exp")
    means = data.groupby("g")["y"].mean()
    found = data.prep.ttest("g", "log_ins").prep.rescale("ratio")
    assert_allclose(found["estimate"], means["treated"] / means["control"])


@pytest.mark.filterwarnings("ignore::prep_adapters.PrepWarning")
def test_long_tailed_correlations_keep_their_width_but_not_as_weights():
    normal = np.random.default_rng(0).multivariate_normal(
        [0, 0], [[1, 0.8], [0.8, 1]], 20_000
    )
    data = pd.DataFrame(np.exp(normal), columns=["x", "y"]).assign(
        run=np.arange(20_000) % 100
    )
    rows = data.prep.corr("x", "y", by="run")
    assert_allclose(
        rows.prep.pool()["estimate"], np.tanh(np.arctanh(rows["estimate"]).mean())
    )
    widest = rows.nlargest(1, "std_error")
    typed = widest[["estimate", "n"]].prep.tidy(r="estimate", n="n")
    own, usual = (x.prep.rescale("d") for x in (widest, typed))
    assert own["std_error"].item() > 1.3 * usual["std_error"].item()
    assert "95% RI" in own.prep.apa().item()
