"""pingouin's tables, checked against its own two-sided, unadjusted p values."""

import io

import numpy as np
import pandas as pd
import pingouin as pg
import pytest
import statsmodels.formula.api as smf
from numpy.testing import assert_allclose
from scipy import stats

import prep_adapters as prep

pytestmark = pytest.mark.filterwarnings(
    "ignore::UserWarning",
    "ignore::RuntimeWarning",
    "error::prep_adapters.PrepWarning",
    "error:::prep_adapters",
)

rng = np.random.default_rng(7)
a, b, c = rng.normal([[5], [0], [2]], 10, (3, 30))
b = b + 0.4 * a
data = pd.DataFrame({"subject": np.repeat(range(30), 3), "g": list("abc") * 30})
data["arm"] = np.where(data["subject"] < 14, "u", "v")
data[["x", "x2"]] = rng.normal(size=(90, 2))
data["y"] = 0.8 * data["x"] + np.tile([0, 0.6, 1], 30)
data["y"] += rng.normal(size=90) * np.tile([1, 1, 4], 30)
data["won"] = (data["x"] + rng.normal(size=90) > 0).astype(int)
data["lost"] = (rng.random(90) < 0.3).astype(int)
twice = pd.concat([data.assign(h="p"), data.assign(h="q", y=rng.normal(size=90))])
WITHIN = {"data": data, "dv": "y", "within": "g", "subject": "subject"}
BETWEEN = {"data": data, "dv": "y", "between": "g"}
IS_OLD = "p-val" in pg.ttest(a, b)
LIMITS = ["ri_low", "ri_high"]
METHODS = ["pearson", "spearman", "kendall", "bicor", "percbend", "shepherd", "skipped"]

TABLES = {
    "ttest": lambda: pg.ttest(a, b),
    "welch": lambda: pg.ttest(a, b[:20]),
    "one sample": lambda: pg.ttest(a, 2),
    "mwu": lambda: pg.mwu(a, b),
    "wilcoxon": lambda: pg.wilcoxon(a, b),
    "pairwise": lambda: pg.pairwise_tests(**BETWEEN, padjust="holm", return_desc=True),
    "pairwise mixed": lambda: pg.pairwise_tests(**WITHIN, between="arm"),
    "pairwise ranks": lambda: pg.pairwise_tests(
        **WITHIN, between="arm", parametric=False, padjust="bonf"
    ),
    "anova": lambda: pg.anova(**BETWEEN),
    "anova detailed": lambda: pg.anova(**BETWEEN, detailed=True),
    "anova two-way": lambda: pg.anova(data, "y", ["g", "arm"]),
    "welch_anova": lambda: pg.welch_anova(**BETWEEN),
    "ancova": lambda: pg.ancova(**BETWEEN, covar="x"),
    "rm_anova": lambda: pg.rm_anova(**WITHIN),
    "rm_anova detailed": lambda: pg.rm_anova(**WITHIN, detailed=True),
    "rm_anova two-way": lambda: pg.rm_anova(twice, "y", ["g", "h"], "subject"),
    "mixed_anova": lambda: pg.mixed_anova(**WITHIN, between="arm", correction=True),
    "kruskal": lambda: pg.kruskal(**BETWEEN),
    "friedman": lambda: pg.friedman(**WITHIN),
    "friedman f": lambda: pg.friedman(**WITHIN, method="f"),
    "cochran": lambda: pg.cochran(**WITHIN | {"dv": "won"}),
    "chi2": lambda: pg.chi2_independence(data, "g", "won")[-1],
    "mcnemar": lambda: pg.chi2_mcnemar(data, "won", "lost")[-1],
    "hotelling": lambda: pg.multivariate_ttest(np.c_[a, b], np.c_[c, a[::-1]]),
    **{name: lambda name=name: pg.corr(a, b, method=name) for name in METHODS},
    "partial": lambda: pg.partial_corr(data, "x", "y", ["x2", "won"]),
    "pairwise_corr": lambda: pg.pairwise_corr(data, ["x", "y", "x2"], padjust="holm"),
    "pairwise partial": lambda: pg.pairwise_corr(data, ["x", "y"], ["x2", "won"]),
    "pairwise kendall": lambda: pg.pairwise_corr(data, ["x", "y"], method="kendall"),
    "rm_corr": lambda: pg.rm_corr(data, "x", "y", "subject"),
    "linear": lambda: pg.linear_regression(data[["x", "x2"]], data["y"]),
    "logistic": lambda: pg.logistic_regression(data[["x", "x2"]], data["won"]),
    "mediation": lambda: pg.mediation_analysis(data, "x", "x2", "y", n_boot=50, seed=1),
    "binary mediator": lambda: pg.mediation_analysis(
        data, "x2", "won", "y", n_boot=20, seed=1
    ),
}


def p_rep(p):
    return stats.norm.cdf(stats.norm.isf(np.asarray(p, float) / 2) / np.sqrt(2))


def own_p(table):
    table = table.rename(columns=lambda name: name.replace("-", "_"))
    if IS_OLD and {"DF1", "p_GG_corr"} <= set(table):  # that p is of a one-way design
        f, df_num, df, eps = table[["F", "DF1", "DF2", "eps"]].to_numpy().T
        table["p_GG_corr"] = stats.f.sf(f, df_num * eps, df * eps)
    names = ["p_GG_corr", "p_unc", "p_val", "pval", "p_approx"]
    return table.filter(names).astype(float).bfill(axis=1).iloc[:, 0].to_numpy()


def saved(table, **options):
    return pd.read_csv(io.StringIO(table.to_csv(**options)))


def row(table, **options):
    return prep.tidy(table, **options).iloc[0]


def failed(table, reason, **options):
    with pytest.warns(prep.PrepWarning, match=reason):
        return prep.tidy(table, **options)["p_rep"].isna()


@pytest.fixture(scope="module", params=TABLES)
def table(request):
    return TABLES[request.param]()


def test_p_rep_follows_pingouins_own_p(table):
    assert_allclose(prep.tidy(table)["p_rep"], p_rep(own_p(table)), rtol=1e-8)


def test_saved_extended_and_stacked_tables_read_the_same(table):
    facts = ["estimate", "df", "n", "d_se", *LIMITS, "p_rep"]
    expected = prep.tidy(table)[facts].to_numpy(float)
    copies = [saved(table), saved(table, index=False), table.assign(study="s", n_=3)]
    for copy in [*copies, prep.add(table), pd.concat([table, table])]:
        found = prep.tidy(copy)
        # A correlation that has lost its method's name gets Spearman's interval.
        tolerance = 0.02 if (found["method"] == "correlation").all() else 1e-6
        assert_allclose(
            found[facts].to_numpy(float)[-len(table) :], expected, tolerance
        )


def test_filtering_or_reversing_rows_keeps_p_rep(table):
    expected = prep.tidy(table)["p_rep"].to_numpy()
    for rows in (slice(1), slice(-1, None), slice(None, None, -1), slice(0)):
        assert_allclose(prep.tidy(table.iloc[rows])["p_rep"], expected[rows])


def test_rounding_a_table_gives_nearly_the_same_or_asks_for_df(table):
    expected = prep.tidy(table)
    is_partial = "r" in table and not {"power", "covar"} & set(table)
    if "adj_r2" in table or is_partial:
        with pytest.raises(ValueError, match="df="):
            prep.tidy(table.round(3))
        found = prep.tidy(table.round(3), df=expected["df"][0])
    else:
        found = prep.tidy(table.round(3))
    exact = ~found["bound"]
    # Only a row that is read by its p can become a bound, and only if that is 0.
    p_values = table.filter(regex=r"^p[-_]?(val|unc)$").round(3)
    assert (p_values == 0).any(axis=1).to_numpy()[~exact].all()
    assert not found["statistic_name"][~exact].isin(["t", "F", "χ²"]).any()
    assert_allclose(found["p_rep"][exact], expected["p_rep"][exact], atol=0.003)
    assert (found["p_rep"] <= expected["p_rep"])[~exact].all()


@pytest.mark.parametrize("seed", range(3))
def test_the_tail_tested_does_not_change_p_rep(seed):
    frame = data.assign(y=np.random.default_rng(seed).normal(size=90))
    x, y = frame["x"], frame["y"]
    calls = [
        lambda **k: pg.ttest(x, y, **k),
        lambda **k: pg.ttest(x, y, paired=True, **k),
        lambda **k: pg.corr(x, y, method="spearman", **k),
        lambda **k: pg.partial_corr(frame, "x", "y", "x2", **k),
        lambda **k: pg.pairwise_tests(frame, "y", "g", **k),
    ]
    for call in calls:
        expected = prep.tidy(call())[["z", "p_rep"]]
        for tail in ("greater", "less"):
            assert_allclose(prep.tidy(call(alternative=tail))[["z", "p_rep"]], expected)


@pytest.mark.parametrize("test", [pg.mwu, pg.wilcoxon])
def test_rank_tests_keep_their_sign_and_never_use_one_minus_p(test):
    z = row(test(a + 5, b))["z"]
    assert z > 0
    assert row(test(b, a + 5))["z"] == pytest.approx(-z)
    assert row(test(a + 5, b, alternative="greater"))["z"] == pytest.approx(z)
    assert row(test(b, a + 5, alternative="less"))["z"] == pytest.approx(-z)
    assert failed(test(a + 5, b, alternative="less"), "two-sided").all()


def test_a_p_rounded_to_zero_is_a_bound():
    found = row(pg.mwu(a + 20, b).round(3))
    assert found["bound"]
    assert found["p_rep"] == pytest.approx(p_rep(0.0005))


@pytest.mark.parametrize("confidence", [0.95, 0.9, 0.99])
def test_the_interval_from_a_ci_is_scipys_widened(confidence):
    low, high = stats.ttest_ind(a, b).confidence_interval()
    expected = (low + high) / 2 + np.array([-1, 1]) * (high - low) / np.sqrt(2)
    found = row(pg.ttest(a, b, confidence=confidence))
    assert_allclose(found[LIMITS].astype(float), expected, atol=0.008)


def test_a_one_sample_ci_surrounds_the_mean():
    found = row(pg.ttest(a, 12))
    assert found["estimate"] == pytest.approx(a.mean(), abs=0.005)
    assert found["null_value"] == 12
    assert found["z"] < 0


@pytest.mark.parametrize(
    ("scale", "options", "reason"),
    [
        (1e-4, {}, "rounded"),
        (0.02, {}, "rounded"),
        (1, {"alternative": "less"}, "one-sided"),
        (1, {"confidence": 0.975}, "CI98"),
    ],
)
def test_a_ci_that_says_too_little_gives_no_interval(scale, options, reason):
    found = row(pg.ttest(a * scale, b * scale, **options))
    assert found[LIMITS].isna().all()
    assert reason in found["note"]
    assert found["p_rep"] == pytest.approx(p_rep(stats.ttest_ind(a, b).pvalue))


def test_both_versions_spellings_can_be_stacked():
    table = pg.ttest(a, b)
    other = table.rename(
        columns={"p-val": "p_val", "CI95%": "CI95", "p_val": "p-val", "CI95": "CI95%"}
    )
    found = prep.tidy(pd.concat([table, other]))[[*LIMITS, "p_rep"]].to_numpy()
    assert np.isfinite(found).all()
    assert_allclose(found[0], found[1])


def test_a_groupby_index_labels_the_rows():
    table = data.groupby("g")[["x", "y"]].apply(lambda d: pg.corr(d["x"], d["y"]))
    assert list(prep.tidy(table)["g"]) == list("abc")


@pytest.mark.parametrize("name", ["g", "T", "A", "B"])
def test_a_factor_may_share_a_name_with_pingouins_columns(name):
    frame = data.rename(columns={"g": name})
    table = pg.pairwise_tests(frame, "y", "arm", name, "subject")
    expected = prep.tidy(TABLES["pairwise mixed"]())
    for copy in (table, saved(table)):
        found = prep.tidy(copy)
        assert_allclose(found["z"], expected["z"])
        assert found["term"].iloc[-1] == f"u - v at {name} = c"


@pytest.mark.parametrize("design", [WITHIN, BETWEEN])
def test_pairwise_means_give_scipys_standard_error(design):
    x, y = (data["y"][data["g"] == level].to_numpy() for level in "ab")
    paired = design is WITHIN
    expected = (stats.ttest_rel if paired else stats.ttest_ind)(x, y)
    found = row(pg.pairwise_tests(**design, return_desc=True))
    assert list(found[["term", "group", "reference"]]) == ["a - b", "a", "b"]
    assert found["estimate"] == pytest.approx(x.mean() - y.mean())
    assert found["std_error"] == pytest.approx(found["estimate"] / expected.statistic)
    assert found["n"] == (30 if paired else 60)
    assert found["d_se"] == pytest.approx(np.sqrt(1 / 30 if paired else 4 / 56))


def test_unequal_groups_get_no_d_se():
    table = pg.pairwise_tests(data, "y", "arm", correction=False)
    assert np.isnan(row(table)["d_se"])


def test_means_that_include_incomplete_pairs_give_way_to_d():
    gaps = WITHIN | {"data": data.assign(y=data["y"].mask(data.index == 0))}
    found = prep.tidy(
        pg.pairwise_tests(**gaps, nan_policy="pairwise", return_desc=True)
    )
    assert list(found["scale"]) == ["d", "d", "linear"]
    assert "incomplete pairs" in found["note"][0]


def test_tukey_needs_df_and_then_equals_the_regression_contrast():
    table = pg.pairwise_tukey(**BETWEEN)
    for df in (None, 1):
        with pytest.raises(ValueError, match="df="):
            prep.tidy(pg.pairwise_tukey(data, "x", "won"), df=df)
    fit, found = smf.ols("y ~ g", data).fit(), prep.tidy(table, df=87)
    assert_allclose(found["p_rep"][:2], p_rep(fit.pvalues.iloc[1:]))
    assert_allclose(found["estimate"][:2], -fit.params.iloc[1:])


def test_games_howell_is_read_as_welchs_test():
    table = pg.pairwise_gameshowell(**BETWEEN)
    welch = pg.pairwise_tests(**BETWEEN, correction=True)
    assert_allclose(prep.tidy(table)["p_rep"], p_rep(own_p(welch)))
    with pytest.raises(ValueError, match="adjusted"):
        prep.tidy(table, p="pval")


@pytest.mark.parametrize(
    ("name", "n"),
    [
        ("anova", 90),
        ("anova detailed", 90),
        ("anova two-way", 90),
        ("ancova", 90),
        ("linear", 90),
        ("welch_anova", np.nan),
        ("mixed_anova", np.nan),
        ("rm_corr", np.nan),
    ],
)
def test_d_se_is_given_only_between_subjects(name, n):
    found = row(TABLES[name]())
    assert_allclose([found["n"], found["d_se"]], [n, np.sqrt(4 / (n - 4))])


@pytest.mark.parametrize("name", ["rm_anova", "rm_anova detailed", "rm_anova two-way"])
def test_repeated_measures_count_people(name):
    found = prep.tidy(TABLES[name]()).query("method != 'no test'")
    assert set(zip(found["n"], found["design"], strict=True)) == {(30, "clustered")}
    assert found["d_se"].isna().all()


@pytest.mark.parametrize("detailed", [False, True])
def test_corrected_df_are_printed_and_give_the_corrected_p(detailed):
    table = pg.rm_anova(**WITHIN, correction=True, detailed=detailed)
    found, epsilon = prep.tidy(table)[:1], table["eps"][0]
    assert_allclose(found[["df_num", "df"]], [[2 * epsilon, 58 * epsilon]])
    assert_allclose(found["p_value"], own_p(table)[0])
    text = found.prep.apa().item()
    assert f"F({2 * epsilon:.2f}, {58 * epsilon:.2f})" in text
    assert "(corrected)" in text


@pytest.mark.parametrize("offset", [0, 1e6])
def test_constant_groups_are_not_significant(offset):
    flat = data.assign(y=offset + data["g"].map({"a": 0.1, "b": 0.7, "c": 0.3}))
    for table in (
        pg.anova(flat, "y", "g"),
        pg.anova(flat, "y", "g", detailed=True),
        pg.anova(flat, "y", ["g", "arm"]),
        pg.ancova(flat, "y", "g", "x"),
        pg.anova(flat.assign(y=offset + 5.3), "y", "g", detailed=True),
    ):
        assert failed(table, "could not be computed").all()


def test_a_constant_table_does_not_spoil_those_stacked_with_it():
    flat = data.assign(y=data["g"].map({"a": 0.1, "b": 0.7, "c": 0.3}))
    for options in ({}, {"detailed": True}):
        tables = [pg.anova(x, "y", "g", **options)[:2] for x in (flat, data)]
        lost = failed(pd.concat(tables, ignore_index=True), "variance is zero")
        assert lost[0]
        assert not lost[len(tables[0])]


@pytest.mark.parametrize("intercept", [True, False])
def test_collinear_columns_get_no_p_rep(intercept):
    x = data[["x", "x2"]].assign(total=data["x"] + data["x2"])
    table = pg.linear_regression(x, data["y"], add_intercept=intercept)
    for copy in (table, saved(table)):
        assert failed(copy, "collinear").all()


@pytest.mark.parametrize("ones", [{}, {"const": 1.0}, {"ones": 1.0}])
def test_a_regression_without_pingouins_intercept_is_counted(ones):
    x = data[["x", "x2"]].assign(**ones)
    table = pg.linear_regression(x, data["y"], add_intercept=False)
    found = prep.tidy(table)
    assert_allclose(found["p_value"], table["pval"])
    assert (found["n"] == 90).all()


def test_an_error_row_is_no_test_and_is_never_borrowed():
    first, second = TABLES["anova two-way"](), pg.anova(data[:30], "y", "g", 2, True)
    assert prep.tidy(first)["method"].iloc[-1] == "no test"
    assert np.isnan(row(first.drop(1))["n"])
    found = prep.tidy(pd.concat([first[:3], second]))
    assert_allclose(found["p_rep"][:4], p_rep([*own_p(first)[:3], own_p(second)[0]]))
    assert_allclose(found["df"][:4], [np.nan, np.nan, np.nan, 27])


def test_sphericity_corrections_are_named():
    assert "sphericity" in row(TABLES["rm_anova"]())["note"]
    notes = prep.tidy(TABLES["mixed_anova"]())["note"]
    assert notes[0] == ""
    assert ("left the between factor out" in notes[1]) == IS_OLD
    assert ("no sphericity correction" in notes[2]) == IS_OLD


def test_an_unused_category_gives_the_right_p_rep_or_none():
    frame = data.assign(g=pd.Categorical(data["g"], list("abcz")))
    found = prep.tidy(pg.ancova(frame, "y", "g", "x"))
    assert_allclose(found["p_rep"], p_rep(own_p(TABLES["ancova"]())))
    for start in range(4):
        table = pg.anova(frame[start:], "y", ["g", "arm"])
        if IS_OLD:
            assert failed(table, "unused category").all()
        else:
            assert_allclose(prep.tidy(table)["p_rep"], p_rep(own_p(table)))


def test_equal_means_are_not_taken_for_an_unused_category():
    frame = pd.DataFrame({"u": list("aaaabbbb"), "v": list("ccddccdd")})
    frame["y"] = [0.1, 0.3, 0.6, 0.7, 0.2, 0.4, 0.3, 0.8]
    assert row(pg.anova(frame, "y", ["u", "v"]))["p_rep"] == pytest.approx(0.5)


def test_correlation_intervals_count_covariates_and_outliers():
    outlying = pg.corr(np.r_[a, 90], np.r_[b, -90], method="shepherd")
    for table, n in [
        (TABLES["pearson"](), 30),
        (TABLES["partial"](), 88),
        (TABLES["pairwise partial"]().round(4), 88),
        (outlying, 31 - outlying["outliers"].item()),
    ]:
        reach = stats.norm.ppf([0.025, 0.975]) * np.sqrt(2 / (n - 3))
        expected = np.tanh(np.arctanh(table["r"].item()) + reach)
        assert_allclose(row(table)[LIMITS].astype(float), expected)


def test_kendall_is_never_read_as_pearson():
    table = TABLES["kendall"]()
    for copy in (table, saved(table, index=False)):
        assert row(copy)["method"] == "Kendall correlation"
        assert np.isnan(row(copy)["ri_low"])
    strong = pg.corr(a, a + b, method="kendall").round(3)
    assert failed(saved(strong, index=False), "Kendall").all()


def test_a_one_sided_kendall_needs_its_tail():
    table = pg.corr(a, b, method="kendall", alternative="greater")
    with pytest.raises(ValueError, match="alternative="):
        prep.tidy(table)
    if IS_OLD:
        assert failed(table, "miscalculates", alternative="greater").all()
        assert failed(saved(table, index=False), "Kendall").all()
    else:
        expected = p_rep(stats.kendalltau(a, b).pvalue)
        assert row(table, alternative="greater")["p_rep"] == pytest.approx(expected)


def test_undefined_tests_are_nan_with_a_reason():
    assert failed(pg.corr(a, a), "perfect").all()
    assert failed(pg.corr(a, np.ones(30)), "undefined").all()
    assert failed(pg.ttest(a, a, paired=True), "undefined").all()
    assert failed(pg.linear_regression(a, 2 * a + 1), "perfect").all()
    assert failed(pg.linear_regression(np.c_[a, b, a + b], c), "collinear").all()


@pytest.mark.parametrize("size", [5, 90, 20_000])
def test_regression_df_are_recovered_without_the_attribute(size):
    x, noise = np.random.default_rng(size).normal(size=(2, size))
    frame = pd.DataFrame({"x": x, "y": 3 + x + noise})
    fit = smf.ols("y ~ x", frame).fit()
    found = prep.tidy(saved(pg.linear_regression(x, frame["y"])))
    assert list(found["df"]) == [size - 2] * 2
    half = (fit.conf_int()[1] - fit.params) * np.sqrt(2)
    assert_allclose(found["ri_high"], fit.params + half)


def test_a_wrong_df_is_refused():
    for name in ("linear", "partial"):
        with pytest.raises(ValueError, match="df="):
            prep.tidy(TABLES[name](), df=40)


def test_a_standard_error_rounded_away_keeps_p_rep():
    table = pg.linear_regression(a * 1e4, b)
    found = prep.tidy(table.round(3), df=28)
    assert_allclose(found["p_rep"], p_rep(table["pval"]), atol=1e-3)
    assert list(found["ri_low"].isna()) == [False, True]


def test_a_bootstrap_p_of_zero_does_not_give_certainty():
    frame = data.assign(m=data["x"] + data["x2"], y=data["y"] + data["x2"])
    table = pg.mediation_analysis(frame, "x", "m", "y", n_boot=50, seed=1)
    assert table["pval"].iloc[-1] == 0
    found = prep.tidy(table).iloc[-1]
    assert found["z"] == pytest.approx((table["coef"] / table["se"]).iloc[-1])
    assert "limit" in found["note"]


@pytest.mark.parametrize(
    ("make", "reason"),
    [
        (lambda: pg.normality(a), "assumption"),
        (lambda: pg.homoscedasticity([a, b]), "assumption"),
        (lambda: pg.homoscedasticity([a, b], method="bartlett"), "assumption"),
        (lambda: pg.box_m(data, ["x", "y"], "g"), "assumption"),
        (lambda: pg.tost(a, b), "equivalence"),
        (lambda: data[["x", "y"]].ptests(), "pairwise_tests"),
        (lambda: data[["x", "y", "x2"]].rcorr(), "pairwise_corr"),
    ],
)
def test_refusals_say_why(make, reason):
    with pytest.raises(ValueError, match=reason):
        prep.tidy(make())


@pytest.mark.parametrize("names", ["T dof pval", "n r p_val", "coef se pval", "F df p"])
def test_other_tables_are_not_taken_for_pingouins(names):
    with pytest.raises(ValueError, match="roles"):
        prep.tidy(pd.DataFrame(0.5, index=[0], columns=names.split()))
