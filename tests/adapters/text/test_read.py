"""The table that `read_text` gives."""

import io
import time
import warnings
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

import prep_adapters as prep
from prep_adapters.adapters.text.findings import rows_of
from prep_adapters.adapters.text.read import MAX_TEXT

MIXED = (
    "Sleep helped recall, t(28) = 2.50, p = .019, d = 0.91. Age mattered, F(2, 57) = "
    "4.00, p = .024. Fewer died (HR 0.80, 95% CI 0.68 to 0.94). Mood fell with debt, "
    "r(48) = -.30, p = .034. Wages rose (b = 0.31, SE = 0.10). Mass fell (P < .01). "
    "Ranks differed (U = 54, p = .04). So did sex, χ2(1, N = 90) = 8.9, p = .003."
)


def quietly(text):
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", prep.PrepWarning)
        return prep.read_text(text)


def killeen(p):
    return stats.norm.cdf(stats.norm.isf(np.asarray(p) / 2) / np.sqrt(2))


def test_each_kind_of_result_gets_the_p_rep_of_its_own_test():
    table = prep.read_text(MIXED)
    hazard_z = np.log(0.8) / (np.log(0.94 / 0.68) / 2 / 1.96)
    p = [
        2 * stats.t.sf(2.5, 28),
        stats.f.sf(4, 2, 57),
        2 * stats.norm.cdf(hazard_z),
        0.034,
        2 * stats.norm.sf(3.1),
        0.01,
        0.04,
        stats.chi2.sf(8.9, 1),
    ]
    np.testing.assert_allclose(table["p_rep"], killeen(p), atol=5e-4)
    assert table["bound"].tolist() == [False] * 5 + [True, False, False]
    scales = ["d", "unsigned", "ratio", "correlation", "linear", *["unsigned"] * 3]
    assert table["scale"].tolist() == scales
    assert (table["z"] < 0).tolist() == [False, False, True, True] + [False] * 4
    assert table.loc[2, ["term", "effect_name", "text"]].tolist() == [
        "Fewer died",
        "hazard ratio",
        "HR 0.80, 95% CI 0.68 to 0.94",
    ]
    assert table["p_reported"].tolist()[3:6] == [".034", "", "< .01"]
    assert table.loc[6, ["statistic_name", "statistic"]].tolist() == ["U", 54]
    assert table.loc[7, "n"] == 90
    assert all(text in MIXED for text in table["text"])
    assert table.loc[5, "sentence"] == "Mass fell (P < .01)."


@pytest.mark.parametrize(
    ("text", "consistent"),
    [
        ("t(28) = 2.50, p = .019", True),
        ("t(28) = 2.5, p = .02", True),
        ("t(28) = 2.50, p < .05", True),
        ("t(28) = 2.50, p < .001", False),
        ("t(28) = 1.20, p = .01", False),
        ("t(28) = 1.20, ns", True),
        ("F(2, 57) = 9.00, ns", False),
        ("t(28) = 1.80, p = .041", False),
        ("t(28) = 1.80, p = .041, one-tailed", True),
        ("t(28) = 1.80, p < .05 (one-tailed)", True),
        ("We used one-tailed tests. It rose, t(28) = 1.80, p = .041.", True),
        ("We used one-tailed tests. It rose, t(28) = 1.80, p = .083.", True),
        ("OR 1.50, 95% CI 1.10 to 2.05, p = .40", False),
        ("Equivalence was shown, t(28) = 1.80, p = .041.", True),
        ("OR 1.50, 95% CI 1.10 to 2.05, p = .04, Fisher's exact test", pd.NA),
        ("F(4, 76) = 3.50, p = .036", False),
        ("F(4, 76) = 3.50, p = .011, ε = .99", True),
        ("F(4, 76) = 3.50, p = .001, ε = .55", False),
        ("F(4, 76) = 3.50, p = .36, ε = .55", False),
        ("F(4, 75) = 3.50, p = .036, ε = .55", False),
        ("F(2.2, 41.8) = 3.50, p = .035, ε = .55", True),
        ("t(28) = 2.50", pd.NA),
        ("It rose (p = .02).", pd.NA),
        ("t(28) = 2.50, adjusted p = .057", pd.NA),
    ],
)
def test_p_is_checked_against_the_statistic(text, consistent):
    (found,) = quietly(text)["consistent"].tolist()
    assert found is consistent


@pytest.mark.parametrize(
    ("text", "note"),
    [
        ("Sex had no effect (p > .05).", "not significant"),
        ("Sex had no effect (n.s.).", "not significant"),
        ("Mass fell (Holm-adjusted p = .01).", "adjusted"),
        ("Variances differed, Levene's F(1, 38) = 5.0, p = .031.", "assumption"),
        ("Shade had no effect on height (P < 0.05).", "reports no effect"),
        ("The gel was non-inferior (p < .001).", "equivalence"),
        ("It was perfect, r(8) = 1.00, p < .001.", "perfect"),
        ("It rose (b = 0.31, SE = 0.00).", "standard error is 0"),
    ],
)
def test_a_result_without_a_p_rep_keeps_its_row(text, note):
    with pytest.warns(prep.PrepWarning, match="1 of 2 rows") as caught:
        table = prep.read_text(f"{text} Recall rose, t(28) = 2.50, p = .019.")
    assert len(caught) == 1
    assert table["p_rep"].isna().tolist() == [True, False]
    assert note in table.loc[0, "note"]
    assert "lower bound" not in table.loc[0, "note"]


@pytest.mark.parametrize(
    "text",
    [
        "t(40) = 6.25, p = .017",
        "b = 0.80, SE = 0.10, t(18) = -2.00, p = .061",
        "difference 1.50, 95% CI 0.75 to 3.00",
    ],
)
def test_notes_name_no_option_that_only_sheets_have(text):
    (note,) = quietly(text)["note"]
    assert note
    assert "=" not in note


@pytest.mark.parametrize(
    "text",
    [
        "Sites differed, F(4, 76) = 3.50, p = {p}, ε = .55.",
        "Sites differed, F(4, 76) = 3.50, ε = 0.55, p = {p}.",
        "Sites differed (F(4, 76) = 3.50, pGG = {p}).",
        "Sites differed (F(4, 76) = 3.50, p[HF] = {p}).",
        "Sites differed, F(4, 76) = 3.50, Huynh-Feldt corrected p = {p}.",
        "Sites differed, F(4, 76) = 3.50, GG-corrected p = {p}.",
        "We used Greenhouse-Geisser tests. Sites differed, F(4, 76) = 3.50, p = {p}.",
    ],
)
def test_a_corrected_p_beside_uncorrected_df_is_scored(text):
    p = stats.f.sf(3.5, 4 * 0.55, 76 * 0.55)
    table = prep.read_text(text.format(p=f"{p:.3f}"))
    assert table["p_rep"].item() == pytest.approx(killeen(p), abs=5e-4)
    assert not table["bound"].item()
    assert table["consistent"].item() is pd.NA
    assert table.prep.apa().item().startswith("F = 3.50, p = .035")


def test_a_corrected_limit_on_p_is_not_improved_on_by_uncorrected_df():
    table = prep.read_text("Sites differed, F(4, 76) = 3.50, p < .05, ε = .55.")
    assert table["p_rep"].item() == pytest.approx(killeen(0.05))
    assert table["bound"].item()


def test_a_pooled_correlation_is_as_precise_as_its_limits_say():
    table = prep.read_text("It held (r = .30, 95% CI [.18, .41], k = 15, N = 4,100).")
    z = np.arctanh(0.3) / (np.arctanh(0.41) - np.arctanh(0.18)) * 2 * 1.96
    assert table["z"].item() == pytest.approx(z, rel=0.01)
    assert not table["bound"].item()


def test_a_beta_that_misses_its_p_is_not_taken_for_a_one_sided_test():
    table = quietly("Trust predicted use (β = .29, SE = 0.10, p < .001).")
    assert "fits the other numbers as a one-sided" not in table["note"].item()
    assert table["p_rep"].item() <= stats.norm.cdf(2.9 / np.sqrt(2)) + 1e-9


def test_a_one_tailed_p_is_not_halved_again():
    table = prep.read_text("Mass fell (p = .04, one-tailed).")
    assert table.loc[0, "p_rep"] == pytest.approx(killeen(0.08))


def test_a_lost_sign_leaves_the_evidence_and_no_direction():
    row = prep.read_text("b = \x020.31, SE = 0.10, z = \x023.10").iloc[0]
    assert row["scale"] == "unsigned"
    assert row["z"] == pytest.approx(3.1)
    assert row[["estimate", "ri_low", "ci_low"]].isna().all()


def test_rows_say_which_text_they_came_from():
    texts = [
        "t(9) = 3.0, p = .015; t(9) = 1.0, p = .34",
        None,
        "Nothing.",
        "z = 2.0, p < .05",
    ]
    assert prep.read_text(texts)["source"].tolist() == [0, 0, 3]
    named = pd.Series(texts, list("abcd"), dtype="string")
    assert prep.read_text(named)["source"].tolist() == ["a", "a", "d"]
    nested = pd.concat({2020: named})
    assert prep.read_text(nested).prep.predict()["source"][2] == (2020, "d")


@pytest.mark.parametrize("nothing", ["", "No numbers here.", [], [None]])
def test_no_results_give_an_empty_table(nothing):
    table = prep.read_text(nothing)
    assert table.empty
    assert set(prep.read_text("t(9) = 3.0, p = .015")) <= set(table)
    assert table.prep.predict(prior="published").empty


@pytest.mark.parametrize(
    "wrong", [3, None, b"p = .03", [1], Path("a.pdf"), pd.DataFrame()]
)
def test_anything_but_text_is_refused(wrong):
    with pytest.raises(TypeError, match="text must"):
        prep.read_text(wrong)


def test_too_long_a_text_is_refused():
    with pytest.raises(ValueError, match="over the limit of 10,000,000"):
        prep.read_text(" " * (MAX_TEXT + 1))


def test_the_scenario_is_that_of_tidy():
    options = {"n_ratio": 2, "prior": "published", "level": 0.8}
    typed = pd.DataFrame({"b": ["0.31"], "se": ["0.10"]})
    expected = prep.tidy(typed, estimate="b", std_error="se", **options)
    table = prep.read_text("b = 0.31, SE = 0.10", **options)
    columns = ["p_rep", "ri_low", "ri_high", "n_ratio", "prior"]
    pd.testing.assert_frame_equal(table[columns], expected[columns])


def test_the_table_goes_on_to_verbs_reports_and_files():
    table = prep.read_text([MIXED])
    stored = pd.read_csv(io.StringIO(table.to_csv(index=False)))
    forecasts = [x.prep.predict(prior="published") for x in (table, stored)]
    np.testing.assert_allclose(*(x["p_sig"] for x in forecasts))
    assert (forecasts[0]["p_rep"] < table["p_rep"]).all()
    assert forecasts[0]["text"].equals(table["text"])
    assert stored.prep.apa().equals(table.prep.apa())
    assert table.prep.apa()[0].startswith("t(28) = 2.50, p = .019, d = 0.91")
    labels = [x.get_text() for x in forecasts[0].prep.plot("forest").get_yticklabels()]
    assert "Fewer died" in labels


def analyses(seed):
    """Return results of every scale, on data with effects of any size and sign."""
    rng = np.random.default_rng(seed)
    n, units = 2 * rng.integers(15, 200), 10.0 ** rng.integers(-3, 4)
    x, noise = rng.normal(size=(2, n))
    data = pd.DataFrame({"x": x, "arm": np.arange(n) % 2, "dose": np.arange(n) % 3})
    signal = rng.normal(0, 0.3) * x + rng.normal(0, 0.4) * data["arm"] + noise
    data = data.assign(y=units * (signal + 9), won=(signal > 0).astype(int))
    means = data.prep.ttest("arm", "y")
    return [
        means,
        means.prep.rescale("ratio"),
        data.prep.anova("dose", "y"),
        data.prep.corr("x", "y"),
        data.prep.ols("y ~ x").iloc[1:],
        means.prep.rescale("d"),
        prep.tidy(stats.mannwhitneyu(signal[::2], signal[1::2]), "two-sided"),
        prep.tidy(smf.logit("won ~ x", data).fit(disp=0)).iloc[1:],
        prep.tidy(stats.chi2_contingency(pd.crosstab(data["dose"], data["won"]))),
    ]


@settings(max_examples=10)
@given(
    st.integers(0, 10**6),
    st.sampled_from(["text", "markdown", "html", "latex"]),
    st.sampled_from(["auto", "estimate"]),
    st.sampled_from([[], ["ci"], ["ci", "descriptives"]]),
)
def test_what_apa_writes_is_read_back(seed, markup, effect, include):
    original = pd.concat(analyses(seed), ignore_index=True)
    texts = original.prep.apa(markup=markup, effect=effect, include=include)
    table = quietly(texts)
    assert table["source"].tolist() == list(texts.index), texts.tolist()
    assert table["consistent"].all(), texts.tolist()
    gap = table["p_rep"] - original["p_rep"]
    assert ((gap < 0.004) & ((gap > -0.004) | table["bound"])).all()
    clear = original["z"].abs() > 0.1
    assert (np.sign(table["z"]) == np.sign(original["z"]))[clear].all()
    # The replication interval is never taken for the confidence interval.
    same = (table["scale"] == original["scale"]) & table["ci_low"].notna() & clear
    same &= table["std_error"] > 0.02 * table["estimate"].abs()  # or rounding shows
    widths = [(x["ci_high"] - x["ci_low"])[same] for x in (table, original)]
    np.testing.assert_allclose(*widths, rtol=0.2)


PIECES = ["t", "F", "r", "z", "χ2", "p", "b", "d", "OR", "HR", "SE", "n", "df", "U"]
LABELS = st.sampled_from([*PIECES, "t(9)", "F(1, 9)", "F(3, 0.5)", "r(1)", "χ2(2)"])
NUMBERS = st.sampled_from(
    [
        "0",
        "1",
        "1.00",
        ".000",
        ".03",
        "-.5",
        "0.5",
        "2.5",
        "-3.10",
        "40",
        "1,234",
        "0,5",
        "1e-320",
        "9e99",
        "1e999",
        "\x021.5",
        "ns",
        "5%",
        "99999999.9",
    ]
)
CLAUSES = st.one_of(
    st.builds("{} {} {}".format, LABELS, st.sampled_from("===<>"), NUMBERS),
    st.builds(
        "{}% CI [{}, {}]".format, st.sampled_from([50, 95, 99.99]), NUMBERS, NUMBERS
    ),
    st.sampled_from(["one-tailed", "adjusted", "(", ")", "and 0.2"]),
    st.text(max_size=4),
)


@settings(max_examples=25)
@given(st.lists(st.lists(CLAUSES, max_size=6).map(", ".join), min_size=20, max_size=30))
def test_no_text_makes_the_call_or_its_forecast_raise(texts):
    table = quietly(texts)
    assert table["p_rep"].dropna().between(0.5, 1).all()
    assert (table["note"] != "")[table["p_rep"].isna()].all()
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", prep.PrepWarning)
        assert len(table.prep.predict(prior="published").prep.apa()) == len(table)


@pytest.mark.parametrize(
    "piece",
    [
        "1",
        "1,",
        " ",
        "(",
        "t(",
        "p = ",
        "p = .1, ",
        "M = 1, ",
        "1 (95% CI 1-2) ",
        "*",
        "\nReferences\n",
        "\nReferences\n2020",
        "one-sided ",
        "a",
        "<sub>",
        "OR ",
        "change in HR 1 (1-2) kg ",
        "b = 1.0, SE = 0.1 from one ",
        "F(2, 8) = 3.0, pGG = .2 ",
    ],
)
def test_time_grows_no_faster_than_the_text(piece):
    def seconds(size):
        text, start = "p = .5 " + piece * (size // len(piece)), time.process_time()
        list(rows_of(text))
        return time.process_time() - start

    assert seconds(16_000) < 24 * seconds(2_000) + 0.05


def test_an_assumption_check_keeps_its_statistic_and_is_never_scored():
    with pytest.warns(prep.PrepWarning, match="assumption"):
        found = prep.read_text(
            "Levene's test was significant, F(1, 58) = 7.2, p = .009."
        )
    assert found["statistic"].item() == 7.2
    for table in (found.prep.predict(), found.prep.tidy(n=60), found.prep.add()):
        assert table["p_rep"].isna().all()
    assert found.prep.apa().item() == "not computed"


def test_a_table_can_show_what_was_read():
    found = prep.read_text("Mood rose, t(248) = 2.01, p = .023.")
    shown = found.prep.to_markdown(columns=["text", "consistent", "p_rep"])
    assert "| t(248) = 2.01, p = .023 | False" in shown
