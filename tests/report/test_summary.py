"""Wrapped summaries: their numbers, their formats, and reading rounded text."""

import csv
import io
import pickle
import shutil
import subprocess
from html.parser import HTMLParser

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
import statsmodels.formula.api as smf
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy.stats import norm
from statsmodels.iolib.summary2 import summary_col

import prep_adapters as prep
from prep_adapters import summary

pytestmark = pytest.mark.filterwarnings(
    "ignore", "error::prep_adapters.PrepWarning", "error:::prep_adapters"
)

DATA = sm.datasets.spector.load_pandas().data
MODEL = smf.ols("GRADE ~ GPA + TUCE + PSI", DATA)
FIT = MODEL.fit()
LABELS = ["<b>50%</b> & $x_1^{", '=SUM(1,2) "a"', "[1] \\end ~#"]
KINDS = pytest.mark.parametrize("kind", ["summary", "summary2"])
FUZZ = settings(max_examples=60, deadline=None, derandomize=True, database=None)


def forms(result):
    methods = ("as_text", "as_html", "as_latex", "_repr_html_", "_repr_latex_")
    return [getattr(result, method)() for method in methods]


def rows(result):
    return {row[0]: row for row in csv.reader(io.StringIO(result.as_csv())) if row}


def awkward(kind):
    exog = DATA[["GPA", "TUCE", "PSI"]].set_axis(LABELS, axis=1)
    fit = sm.OLS(DATA.GRADE.rename(LABELS[0]), exog).fit()
    return summary(getattr(fit, kind)(title=LABELS[0]))


@KINDS
def test_worked_values_in_every_form_even_after_printing(kind):
    plain = getattr(FIT, kind)()
    before = forms(plain)
    result = summary(plain)
    assert isinstance(result, type(plain))
    assert rows(result)["PSI"][-3:] == ["0.964", "-0.025", "0.782"]
    overall = norm.cdf(norm.isf(FIT.f_pvalue / 2) / np.sqrt(2))
    for form in (*forms(result), result.as_csv()):
        for text in ("RI high", "0.964", "0.782", f"rep = {overall:.3f}", "95"):
            assert text in " ".join(form.split())
        assert "Standard Errors assume" in form
    assert forms(plain) == before
    assert str(pickle.loads(pickle.dumps(result))) == str(result)


@KINDS
def test_wrapping_again_replaces(kind):
    plain = getattr(FIT, kind)()
    once, other = summary(plain), summary(plain, n_ratio=2, level=0.8)
    assert forms(summary(once)) == forms(once)
    assert str(summary(once, n_ratio=2, level=0.8)) == str(other)
    assert str(summary(other)) == str(once)
    assert "80% replication interval" in str(other)


@pytest.mark.parametrize(
    "scenario",
    [
        {"realization_variance": 0.08},
        {"prior": "cochrane", "level": "se"},
        {"prior": prep.NormalPrior(0, 0.2), "d_se": 0.3},
    ],
)
def test_the_scenario_reaches_the_coefficients_and_the_f_test(scenario):
    result = summary(FIT, **scenario)
    assert rows(result)["PSI"][-3] == f"{prep.tidy(FIT, **scenario).p_rep[3]:.3f}"
    f_test = FIT.f_test(np.eye(4)[1:])
    overall = prep.tidy(f_test, **{"d_se": np.sqrt(4 / 28), **scenario}).p_rep[0]
    assert f"Overall F test: p_rep = {overall:.3f} (omnibus" in str(result)


def test_a_prior_with_a_direction_has_no_f_test():
    assert "no p_rep under" in str(summary(FIT, prior=prep.NormalPrior(0.3, 0.1)))


def test_p_rep_is_never_one_and_small_limits_keep_their_digits():
    fit = smf.ols("GPA ~ I(TUCE * 1000)", DATA).fit()
    assert rows(summary(smf.ols("GPA ~ 1", DATA).fit()))["Intercept"][-3] == ">0.999"
    limits = np.array(rows(summary(fit))["I(TUCE * 1000)"][-2:], float)
    assert_allclose(limits, prep.tidy(fit)[["ri_low", "ri_high"]].iloc[1], atol=1e-6)


def test_rows_without_p_rep_are_blank_and_explained():
    with pytest.warns(prep.PrepWarning):
        result = summary(smf.ols("GRADE ~ GPA + I(2 * GPA) + PSI", DATA).fit())
    assert rows(result)["GPA"][-3:] == ["", "", ""]
    assert "GPA, I(2 * GPA): the coefficient is not identified" in str(result)


@KINDS
def test_labels_stay_text_in_html_and_csv(kind):
    result, tags, texts = awkward(kind), set(), []
    parser = HTMLParser()
    parser.handle_starttag = lambda tag, _: tags.add(tag)
    parser.handle_data = lambda text: texts.append(text.strip())
    parser.feed(result.as_html())
    assert tags <= {"table", "caption", "tr", "th", "td", "br"}
    assert set(LABELS) <= set(texts)
    found = rows(result)
    for label in (LABELS[0], f"'{LABELS[1]}", LABELS[2]):
        assert len(found[label]) == 10
    assert not any(cell.startswith("=") for row in found.values() for cell in row)


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex")
def test_latex_compiles(tmp_path):
    data = DATA.assign(level=pd.qcut(DATA.GPA, 3, labels=False))
    stacked = smf.mnlogit("level ~ TUCE", data).fit(disp=0)
    results = [awkward("summary"), awkward("summary2"), summary(stacked)]
    body = "\n\\clearpage\n".join(result.as_latex() for result in results)
    (tmp_path / "a.tex").write_text(
        "\\documentclass{article}\\usepackage{booktabs}\\begin{document}\n"
        f"{body}\n\\end{{document}}"
    )
    command = ["pdflatex", "-halt-on-error", "-interaction=nonstopmode", "a.tex"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout


def test_a_summary_that_hides_its_df():
    groups = {"groups": np.arange(32) % 6}
    clustered = MODEL.fit(cov_type="cluster", cov_kwds=groups, use_t=True)
    for fit, plain, df in (
        (clustered, clustered.summary(), 5),
        (FIT, FIT.summary(slim=True), 28),
    ):
        with pytest.raises(ValueError, match="Pass the fit"):
            summary(plain)
        with pytest.raises(ValueError, match="do not follow"):
            summary(plain, df=12)
        table = prep.tidy(summary(plain, df=df))
        assert_allclose(table.p_rep, prep.tidy(fit).p_rep, atol=2e-4)


@KINDS
def test_no_f_test_from_fewer_clusters_than_slopes(kind):
    fit = MODEL.fit(cov_type="cluster", cov_kwds={"groups": np.arange(32) % 3})
    for source in (fit, getattr(fit, kind)()):
        assert "Overall F" not in str(summary(source))


def test_coarse_numbers_keep_p_rep_and_ask_for_the_fit():
    fit = smf.ols("GRADE ~ I(GPA * 1000)", DATA).fit()
    table = prep.tidy(fit.summary())
    assert_allclose(table.p_rep, prep.tidy(fit).p_rep, atol=2e-4)
    assert table.ri_low.isna().tolist() == [False, True]
    assert "pass the fit" in str(summary(fit.summary()))


@KINDS
@pytest.mark.parametrize(
    "make",
    [
        lambda: smf.ols("GRADE ~ GPA + I(2 * GPA)", DATA).fit(),
        lambda: smf.glm("GRADE ~ GPA + I(2 * GPA)", DATA).fit(),
        lambda: smf.ols("I(2 * GPA) ~ GPA + PSI", DATA).fit(),
        lambda: smf.logit("GRADE ~ GPA", DATA).fit(maxiter=1, disp=0),
        lambda: smf.glm("GRADE ~ GPA + PSI", DATA).fit_constrained("GPA = PSI"),
    ],
)
def test_a_summary_that_shows_trouble_asks_for_the_fit(make, kind):
    plain = getattr(make(), kind)()
    with pytest.raises(ValueError, match="Pass the fit"):
        summary(plain)


def test_other_things_are_refused():
    with pytest.raises(ValueError, match="no table of coefficients"):
        summary(summary_col([FIT]))
    for result in (DATA, FIT.t_test("GPA"), 0.05):
        with pytest.raises(TypeError, match=r"prep\.tidy"):
            summary(result)


@FUZZ
@given(
    seed=st.integers(0, 999),
    size=st.integers(8, 60),
    units=st.tuples(st.integers(-6, 6), st.integers(-3, 3)),
    alpha=st.sampled_from([0.05, 0.1, 0.001]),
    errors=st.sampled_from(["nonrobust", "HC1"]),
    label=st.text(max_size=8) | st.sampled_from(["P>|t|", "alpha", "Df Residuals:"]),
)
def test_any_real_summary_is_read_rightly(seed, size, units, alpha, errors, label):
    x, noise = np.random.default_rng(seed).normal(size=(2, size))
    y, x = (x * (seed % 4) + noise) * 10.0 ** units[0], x * 10.0 ** units[1]
    fit = sm.OLS(y, sm.add_constant(x)).fit(cov_type=errors)
    table = prep.tidy(fit.summary(alpha=alpha, xname=["const", label]))
    exact = prep.tidy(fit)
    assert_allclose(table.p_rep, exact.p_rep, atol=2e-4)
    slip = (table.ri_low - exact.ri_low).abs() / (exact.ri_high - exact.ri_low)
    assert not (slip > 0.0105).any()
    assert slip[exact.std_error.between(0.2, 100)].notna().all()


@FUZZ
@given(
    row=st.integers(0, 4),
    column=st.integers(1, 6),
    text=st.none() | st.text("0123456789.-e naif", max_size=7) | st.floats().map(str),
)
def test_a_damaged_summary_is_right_or_refused(row, column, text):
    plain = FIT.summary()
    cell = plain.tables[1][row][column]
    original, text = cell.data, cell.data if text is None else text
    cell.data = text
    try:
        table = prep.tidy(plain)
    except ValueError:
        assert text != original
        return
    exact = prep.tidy(FIT)
    assert_allclose(table.p_rep, exact.p_rep, atol=1e-3)
    assert not ((table.ri_low - exact.ri_low).abs() > 0.06 * exact.std_error).any()


def test_another_librarys_fit_is_pointed_to_tidy(spector):
    model = pytest.importorskip("linearmodels").IV2SLS.from_formula(
        "GRADE ~ 1 + GPA", spector
    )
    with pytest.raises(TypeError, match=r"prep\.tidy"):
        prep.summary(model.fit())
