"""Tables and priors stored in format 1 open whole, report and forecast."""

import io
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from pandas.testing import assert_frame_equal
from scipy import stats

import prep_adapters as prep

FOLDER = Path(__file__).parents[1] / "stored" / "format-1"
TABLES = sorted(path.name for path in FOLDER.iterdir() if path.suffix != ".txt")
STUDIES = [name for name in TABLES if name not in ("joint.csv", "pool.csv")]
FACTS = ["estimate", "std_error", "statistic", "df", "z", "n", "d_se", "p_value"]
# How each file's first row begins.
TEXT = {
    "anova.csv": "F(1, 936) = 6.82, p = .009",
    "corr_cochrane.csv": "r(942) = .095, p = .004",
    "joint.csv": "k = 3, joint p_rep = .85",
    "ols_normal_prior.csv": "t(940) = 23.97, p < .001, b = 4.06",
    "plan.csv": "t(843.53) = 1.65, p = .100, d = 0.11",
    "pool.csv": "k = 7, d = 0.82, 95% CI [0.60, 1.04], z = 7.26, p < .001",
    "screen_empirical.csv": "t(159.98) = 5.02, p < .001, d = 0.74",
    "ttest.csv": "t(843.53) = 1.65, p = .100, d = 0.11",
    "ttest.parquet": "t(843.53) = 1.65, p = .100, d = 0.11",
    "ttest_scenario.csv": "t(576.62) = 2.07, p = .039, d = 0.17",
    "ttest_se.csv": "t(843.53) = 1.65, p = .100, d = 0.11",
    "typed_p.csv": "p = .030, p_rep = .94",
}


def load(name):
    return (pd.read_csv if name.endswith("csv") else pd.read_parquet)(FOLDER / name)


@pytest.mark.parametrize("name", TABLES)
def test_it_reports(name):
    table = load(name)
    text = table.prep.apa()
    assert len(text) == len(table)
    assert text[0].startswith(TEXT[name])
    shown = f"{min(table['p_rep'][0], 0.99):.2f}".lstrip("0")
    assert shown in text[0]
    assert shown in table.prep.to_html()
    assert shown in table.prep.to_latex()
    table.prep.to_docx(io.BytesIO())
    assert_frame_equal(table, load(name))


@pytest.mark.parametrize("name", STUDIES)
def test_it_forecasts_what_it_did(name):
    table = load(name)
    again = table.prep.predict()
    assert set(table) <= set(again)
    same = [c for c in (*FACTS, "p_rep", "p_sig", "ri_low", "ri_high") if c in table]
    assert_allclose(again[same].astype(float), table[same].astype(float), rtol=1e-9)
    known = table["p_rep"].notna()
    assert table.prep.plan()["ceiling"][known].between(0, 1).all()


@pytest.mark.filterwarnings("ignore:.*could not be computed")
@pytest.mark.parametrize("name", STUDIES)
def test_it_stacks_with_a_new_table(name):
    table, new = load(name), prep.tidy(prep.Effects(statistic=2, df=48))
    expected = np.append(table["p_rep"], 0.916031)
    assert_allclose(prep.tidy([table, new])["p_rep"], expected, atol=1e-6)
    stack = pd.concat([table, new])
    assert_allclose(stack.prep.predict()["p_rep"], expected, atol=1e-6)
    assert stack.prep.apa().iloc[0].startswith(TEXT[name])


def test_a_p_corrected_for_sphericity_is_kept_beside_the_uncorrected_df():
    table = load("anova.csv")[:1].assign(df_num=2.0)
    p = stats.f.sf(table["statistic"], 2 * 0.7, table["df"] * 0.7)
    z = stats.norm.isf(p / 2)
    table = table.assign(p_value=p, z=z, p_rep=stats.norm.cdf(z / 2**0.5))
    with pytest.raises(ValueError, match="does not follow"):
        table.prep.predict()
    table["note"] = "p is corrected for sphericity (Greenhouse-Geisser)"
    assert_allclose(table.prep.predict()["p_value"], p)


def test_a_pool_has_its_forest_plot():
    assert load("pool.csv").prep.plot("forest").get_xlabel() == "Cohen's d"


def test_a_priors_text_gives_the_same_forecast():
    table, text = load("screen_empirical.csv"), (FOLDER / "prior.txt").read_text()
    assert_allclose(prep.from_z(table["z"], prior=text), table["p_rep"], rtol=1e-9)
