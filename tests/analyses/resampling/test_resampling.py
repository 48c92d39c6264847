import tracemalloc

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import prep_adapters as prep
from prep_adapters.analyses.resampling.draws import Draws


def trimmed(x, axis=-1):
    return stats.trim_mean(x, 0.2, axis=axis)


def quantile(q):
    return lambda x, axis=-1: np.quantile(x, q, axis=axis)


STATISTICS = [("mean", np.mean), ("median", np.median), ("trimmed_mean", trimmed)]


def frame(a, b):
    groups = ["a"] * len(a) + ["b"] * len(b)
    ids = [*range(len(a)), *range(len(b))]
    return pd.DataFrame({"g": groups, "id": ids, "y": np.concatenate([a, b])})


@pytest.fixture
def samples():
    rng = np.random.default_rng(3)
    return rng.normal(0, 1, 60), rng.normal(0.3, 1, 60)


@pytest.mark.parametrize(("name", "function"), STATISTICS)
def test_exact_permutation_against_scipy(name, function):
    a, b = np.array([1, 2, 2, 5, 7, 3]) / 10, np.array([2, 6, 7, 9, 4, 8]) / 10
    options = {"alternative": "greater", "n_resamples": np.inf}
    independent = stats.permutation_test(
        (a[1:], b),
        lambda x, y, axis: function(y, axis=axis) - function(x, axis=axis),
        **options,
    )
    paired = stats.permutation_test(
        (b - a,), function, permutation_type="samples", **options
    )
    for statistic in (name, function, lambda x: function(x)):
        found = frame(a[1:], b).prep.permutation("g", "y", statistic=statistic)
        assert found["p_value"].item() == pytest.approx(2 * independent.pvalue)
        assert found["estimate"].item() == pytest.approx(independent.statistic)
        found = frame(a, b).prep.permutation(
            "g", "y", statistic=statistic, subject="id"
        )
        assert found["p_value"].item() == pytest.approx(2 * paired.pvalue)


@pytest.mark.parametrize("subject", [None, "id"])
@pytest.mark.parametrize(
    ("verb", "options"),
    [("bootstrap", {}), ("bootstrap", {"replace": False}), ("permutation", {})],
)
def test_means_of_normal_data_agree_with_the_t_test(samples, verb, options, subject):
    data = frame(*samples)
    found = getattr(prep, verb)(data, "g", "y", subject=subject, rng=0, **options).iloc[
        0
    ]
    expected = data.prep.ttest("g", "y", subject=subject).iloc[0]
    assert found["p_rep"] == pytest.approx(expected["p_rep"], abs=0.012)
    if verb == "bootstrap":
        assert found["std_error"] == pytest.approx(expected["std_error"], rel=0.04)


@pytest.mark.parametrize(("name", "function"), STATISTICS)
def test_bootstrap_against_a_plain_simulation(samples, name, function):
    rng = np.random.default_rng(9)
    a, b = (function(rng.choice(x, (40_000, 30)), axis=1) for x in samples)
    sign = np.sign(function(samples[1]) - function(samples[0]))
    found = frame(*samples).prep.bootstrap("g", "y", statistic=name, rng=0)
    # With the variance doubled, the resamples stand for replications.
    share = np.mean(sign * (b - a) > 0)
    from_spread = stats.norm.cdf(abs(found["estimate"].item()) / np.std(b - a))
    assert found["p_rep"].item() == pytest.approx(min(share, from_spread), abs=0.015)


def test_ties_count_as_half():
    a, b = np.repeat([0.0, 1], [198, 2]), np.repeat([0.0, 1], [195, 5])
    first, second = stats.binom(100, 0.01), stats.binom(100, 0.025)
    k = np.arange(101)
    expected = first.pmf(k) @ (second.sf(k) + second.pmf(k) / 2)
    found = frame(a * 0.1, b * 0.1).prep.bootstrap("g", "y", rng=0, n_resamples=30_000)
    assert found["p_rep"].item() == pytest.approx(expected, abs=0.005)


def test_clear_separation_gives_only_a_bound():
    data = frame(np.arange(20), np.arange(20) + 100)
    boot = data.prep.bootstrap("g", "y", n_resamples=999, rng=0).iloc[0]
    perm = data.prep.permutation("g", "y", n_resamples=999, rng=0).iloc[0]
    assert boot["p_rep"] == pytest.approx(999.5 / 1000)
    assert perm["p_value"] == pytest.approx(2 / 1000)
    assert boot["bound"]
    assert perm["bound"]


def test_equal_medians_give_an_even_chance():
    data = frame([1, 2, 2, 2, 9], [0, 2, 2, 2, 3])
    assert data.prep.permutation("g", "y", statistic="median")["p_rep"].item() == 0.5


@pytest.mark.parametrize("verb", [prep.bootstrap, prep.permutation])
def test_a_seed_repeats_and_the_reference_only_flips_signs(samples, verb):
    data, options = frame(*samples), {"rng": 5, "n_resamples": 499}
    one, other = (verb(data, "g", "y", reference=r, **options).iloc[0] for r in "ab")
    assert (one["z"], one["estimate"]) == (-other["z"], -other["estimate"])
    assert one["estimate"] == pytest.approx(samples[1].mean() - samples[0].mean())


def test_a_function_of_one_sample_and_the_scenario(samples):
    data = frame(samples[0] + 0.2, samples[1])
    row = (
        data.query("g == 'a'")
        .prep.bootstrap(
            value="y",
            statistic=lambda x: sum(x) / len(x),
            n_resamples=999,
            rng=0,
            n_ratio=4,
        )
        .iloc[0]
    )
    assert row["p_rep"] == pytest.approx(stats.norm.cdf(abs(row["z"]) / np.sqrt(1.25)))


def test_small_groups_are_sent_to_the_permutation_test(anes):
    with pytest.raises(ValueError, match="permutation"):
        frame([1, 2], [2.1, 5]).prep.bootstrap("g", "y")
    with pytest.warns(prep.PrepWarning, match="1 of 7"):
        anes.prep.bootstrap("vote", "age", by="educ", n_resamples=99)


def test_subsets_are_uniform():
    chosen = Draws(1, 0, 0).subsets(60_000, 5, 2)
    _, counts = np.unique(chosen @ 2 ** np.arange(5), return_counts=True)
    assert len(counts) == 10
    assert stats.chisquare(counts).pvalue > 0.01


@pytest.mark.parametrize("verb", [prep.bootstrap, prep.permutation])
def test_memory_does_not_grow_with_resamples_times_rows(verb):
    data = frame(*np.random.default_rng(0).normal(size=(2, 2500)))
    tracemalloc.start()
    verb(data, "g", "y", n_resamples=4000, rng=0)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 4000 * 5000 * 8 / 20


def test_a_function_of_paired_differences_follows_the_reference(samples):
    options = {"subject": "id", "reference": "b", "n_resamples": 99, "rng": 0}
    found = frame(*samples).prep.bootstrap("g", "y", statistic=quantile(0.7), **options)
    assert found["estimate"].item() == np.quantile(samples[0] - samples[1], 0.7)


def test_statistics_that_cannot_work_are_named(samples):
    with pytest.raises(ValueError, match="doubles"):
        frame(*samples).prep.bootstrap("g", "y", statistic=np.sum)
    with pytest.raises(TypeError, match="numpy array"):
        frame(*samples).prep.bootstrap("g", "y", statistic=lambda x: x.median())


def test_a_bound_has_no_interval_under_a_prior(samples):
    table = frame(samples[0], samples[1] + 5).prep.bootstrap("g", "y", rng=0)
    assert table["ri_low"].item() > 4
    assert np.isnan(table.prep.predict(prior="published")["ri_low"].item())


def studies(draw, sizes, count, effect):
    groups = np.tile(np.repeat(np.arange(len(sizes)), sizes), count)
    run = np.arange(count).repeat(sum(sizes))
    y = draw(groups.size) + effect * (groups == len(sizes) - 1)
    return pd.DataFrame({"run": run, "g": groups, "y": y})


@pytest.mark.filterwarnings("ignore::prep_adapters.PrepWarning")
def test_p_and_the_intervals_agree_for_medians_of_tied_counts():
    rng = np.random.default_rng(0)
    data = studies(lambda n: rng.poisson(3, n), (41, 41), 300, 1)
    table = data.prep.bootstrap(
        "g", "y", by="run", statistic="median", n_resamples=499, rng=0
    ).dropna(subset="p_rep")
    significant = table["p_value"] < 0.05
    assert 0.1 < significant.mean() < 0.9
    assert significant.equals(table["ci_low"] * table["ci_high"] > 0)


@pytest.mark.filterwarnings("ignore::prep_adapters.PrepWarning")
@pytest.mark.parametrize(
    ("sizes", "name", "function", "options"),
    [
        ((10,), "mean", np.mean, {}),
        ((10, 40), "mean", np.mean, {"replace": False}),
        ((11, 11), "median", np.median, {}),
    ],
)
def test_intervals_catch_replications_of_small_studies(sizes, name, function, options):
    rng, group = np.random.default_rng(0), "g" if len(sizes) == 2 else None
    data = studies(lambda n: rng.normal(size=n), sizes, 1000, 0.8)
    table = data.prep.bootstrap(
        group, "y", by="run", statistic=name, n_resamples=299, rng=0, **options
    )
    again = function(rng.normal(0.8, 1, (50, 1000, sizes[-1])), axis=2)
    if group:
        again -= function(rng.normal(0, 1, (50, 1000, sizes[0])), axis=2)
    low, high = table[["ri_low", "ri_high"]].to_numpy().T
    assert 0.93 <= np.mean((low < again) & (again < high)) <= 0.98


DRAWS = {
    "normal": lambda rng, n: rng.normal(size=n),
    "lognormal": lambda rng, n: rng.lognormal(size=n),
    "counts": lambda rng, n: rng.poisson(3, n),
}


def null_studies(draw, sizes, count, statistic):
    rng = np.random.default_rng(0)
    data = studies(lambda n: DRAWS[draw](rng, n), sizes, count, 0)
    group = "g" if len(sizes) == 2 else None
    return data.prep.bootstrap(
        group, "y", by="run", statistic=statistic, n_resamples=199, rng=0
    )


@pytest.mark.parametrize("draw", DRAWS)
@pytest.mark.parametrize("statistic", ["mean", "median", "trimmed_mean", quantile(0.7)])
def test_a_row_agrees_with_itself(draw, statistic):
    table = null_studies(draw, (40, 40), 60, statistic).query("~bound")
    t = (table["estimate"] / table["std_error"]).abs()
    assert len(table) > 50
    assert np.allclose(table["p_value"], 2 * stats.t.sf(t, table["df"]))
    above = table.prep.predict(between=(0, None))["p_between"]
    assert np.allclose(table["p_rep"], np.maximum(above, 1 - above), 0, 0.005)


@pytest.mark.parametrize("draw", DRAWS)
@pytest.mark.parametrize(
    ("statistic", "sizes"),
    [
        (quantile(0.99), (1000, 100)),
        (quantile(0.99), (100, 100)),
        (quantile(0.99), (200,)),
        (quantile(0.95), (50, 500)),
        (quantile(0.85), (100, 10)),
        (lambda x: x[int(0.95 * len(x))], (200, 20)),
        (max, (200, 20)),
        (np.min, (200, 20)),
        (np.std, (500, 20)),
    ],
)
def test_a_statistic_that_rests_on_a_few_values_is_refused(draw, statistic, sizes):
    with pytest.warns(prep.PrepWarning, match="too few observations.*permutation"):
        table = null_studies(draw, sizes, 10, statistic)
    assert table["p_rep"].isna().all()


@pytest.mark.parametrize(
    ("statistic", "sizes"),
    [
        (quantile(0.5), (200, 10)),
        (quantile(0.9), (500, 100)),
        (quantile(0.95), (70, 70)),
    ],
)
def test_a_quantile_with_enough_values_beyond_it_is_kept_and_sound(statistic, sizes):
    table = null_studies("lognormal", sizes, 300, statistic)
    rng = np.random.default_rng(1)
    a, b = (statistic(rng.lognormal(size=(500, 1, n))) for n in sizes)
    low, high = table[["ri_low", "ri_high"]].to_numpy().T
    assert table["p_rep"].notna().all()
    assert (table["p_value"] < 0.05).mean() <= 0.07
    assert np.mean((low < b - a) & (b - a < high)) >= 0.93


def test_the_permutation_test_of_a_tail_quantile_is_sound():
    rng = np.random.default_rng(0)
    data = studies(lambda n: rng.lognormal(size=n), (200, 20), 300, 0)
    table = data.prep.permutation(
        "g", "y", by="run", statistic=quantile(0.95), n_resamples=199, rng=0
    )
    assert (table["p_value"] < 0.05).mean() <= 0.07


@pytest.mark.parametrize("verb", [prep.bootstrap, prep.permutation])
@pytest.mark.parametrize("subject", [None, "id"])
def test_a_function_always_gets_a_sorted_sample(samples, verb, subject):
    options = {"subject": subject, "n_resamples": 99, "rng": 0}
    by_place, sorting = (
        verb(frame(*samples), "g", "y", statistic=statistic, **options)
        for statistic in (lambda x: x[len(x) // 2], lambda x: sorted(x)[len(x) // 2])
    )
    pd.testing.assert_frame_equal(by_place, sorting)


@pytest.mark.parametrize("verb", [prep.bootstrap, prep.permutation])
@pytest.mark.parametrize(
    ("statistic", "expected"),
    [
        ("mean", ["difference", "difference", "mean"]),
        (np.mean, ["difference", "difference", "mean"]),
        (
            np.median,
            ["difference in medians", "median of differences", "sample median"],
        ),
        (
            trimmed,
            ["difference in trimmed", "trimmed of differences", "sample trimmed"],
        ),
    ],
)
def test_the_estimate_is_named_for_its_statistic(samples, verb, statistic, expected):
    options = {"value": "y", "statistic": statistic, "n_resamples": 99, "rng": 0}
    designs = [{"group": "g"}, {"group": "g", "subject": "id"}, {}]
    tables = [verb(frame(*samples), **design, **options) for design in designs]
    assert [table["effect_name"].item() for table in tables] == expected


def test_medians_are_reported_as_such_and_never_mixed_with_means(samples):
    means = frame(*samples).prep.ttest("g", "y")
    medians = frame(*samples).prep.bootstrap("g", "y", statistic="median", rng=0)
    assert medians.prep.apa().item().startswith("difference in medians = ")
    assert "difference in medians" in medians.prep.explain().item()
    with pytest.raises(ValueError, match="difference in medians"):
        means.prep.compare(medians)
    with pytest.raises(ValueError, match="difference in medians"):
        pd.concat([means, medians], ignore_index=True).prep.pool(on="estimate")


@pytest.mark.parametrize(
    "design", [{"group": "g"}, {"group": "g", "subject": "id"}, {}]
)
def test_medians_of_different_outcomes_are_kept_apart(samples, design):
    data = frame(*samples).assign(cents=lambda data: data["y"] * 100)
    one, other = (
        data.prep.bootstrap(value=value, statistic="median", rng=0, **design)
        for value in ("y", "cents")
    )
    with pytest.raises(ValueError, match="different outcomes"):
        one.prep.compare(other)
    with pytest.raises(ValueError, match="different outcomes"):
        pd.concat([one, other], ignore_index=True).prep.pool()
