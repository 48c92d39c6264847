"""statsmodels' own summary, with p_rep and the replication interval added."""

import math
from typing import Any

import numpy as np
import pandas as pd

from prep_adapters.adapters.reading import read_result
from prep_adapters.adapters.tidy import given_roles
from prep_adapters.checks.numbers import Numbers
from prep_adapters.core.effects import INTERCEPT, Effects
from prep_adapters.core.evidence import complete
from prep_adapters.core.notes import first_text, join_notes, report_rows
from prep_adapters.core.options import explains
from prep_adapters.core.ownership import OurColumns
from prep_adapters.core.prediction import Prediction
from prep_adapters.core.scenario import DEFAULT, Design, Level, PriorLike, Scenario
from prep_adapters.core.table import Table
from prep_adapters.report.text import formats
from prep_adapters.report.text.footnote import footnote
from prep_adapters.report.text.formatted import Formatted
from prep_adapters.report.wrapped import Source
from prep_adapters.theory.arrays import Array, known


@explains()
def summary(
    fit_or_summary: object,
    *,
    n_ratio: Numbers = 1,
    realization_variance: Numbers = 0,
    prior: PriorLike = None,
    level: Level = 0.95,
    d_se: "Numbers | None" = None,
    design: Design | None = None,
    df: float | None = None,
    n: float | None = None,
) -> Any:
    """Return a statsmodels summary whose coefficients have p_rep and the interval.

    Prefer the fit to its summary: a summary holds rounded numbers, and cannot show
    everything that may be wrong with a fit.

    Parameters
    ----------
    fit_or_summary : object
        A statsmodels fit or its marginal effects, or their `summary()` or
        `summary2()`. It is not changed. Given a summary that already has p_rep, the
        new scenario replaces the old.
    d_se : float or array, optional
        The standard error of Cohen's d, for a scenario in units of d.
    design : {"two-sample", "paired", "one-sample"}, optional
        Gives `d_se`, where the fit does not show its design.
    df : float, optional
        The df of the t tests, in place of the fit's own.
    n : int, optional
        The number of independent units, in place of the fit's own.

    Returns
    -------
    statsmodels Summary
        It prints, shows in a notebook, and has `as_text`, `as_html`, `as_latex` and
        `as_csv`, in all of which labels stay text.

    Examples
    --------
    >>> import statsmodels.api as sm
    >>> import prep_adapters as prep
    >>> data = sm.datasets.spector.load_pandas().data
    >>> fit = sm.OLS.from_formula("GRADE ~ GPA + TUCE + PSI", data).fit()
    >>> for row in prep.summary(fit).tables[1].data:
    ...     print(row[0], *row[-3:])
    p_rep RI low RI high
    Intercept 0.970 -3.016 0.020
    GPA 0.970 -0.005 0.933
    TUCE 0.647 -0.046 0.067
    PSI 0.964 -0.025 0.782
    """
    scenario = DEFAULT.updated(
        n_ratio=n_ratio,
        realization_variance=realization_variance,
        prior=prior,
        level=level,
    )
    hints = given_roles("summary", {"d_se": d_se, "design": design, "df": df, "n": n})
    source = Source.of(fit_or_summary, hints)
    prediction = Prediction.of(read_result(source.effects, hints)[0], scenario)
    e = prediction.effects
    problem = first_text(prediction.effects.problem, prediction.problems())
    report_rows(e.z.size, problem, e.doubt)
    columns = {
        k: np.broadcast_to(v, e.z.size)
        for k, v in prediction.columns(confidence=False).items()
    }
    cells = [
        [_probability(p_rep), *_limits(low, high)]
        for p_rep, low, high in zip(
            *(columns[x].tolist() for x in ("p_rep", "ri_low", "ri_high")), strict=True
        )
    ]
    blank = OurColumns(pd.DataFrame(np.empty((len(cells), 0))), "tidy", {}, {})
    notes = footnote(Formatted(Table(blank, e, prediction.scenario), columns))
    notes += (
        _overall(source.f_test, prediction) if known(columns["p_rep"]).all() else []
    )
    notes += _remarks(e.term, join_notes(problem, e.note), len(cells))
    if np.any(e.effect_name == "log hazard ratio"):
        notes.append("RI is for the log HR, unlike the confidence interval.")
    if df is not None:
        notes.append(f"p_rep and RI refer each statistic to t on {df:g} df.")
    if source.rounded:
        notes.append("p_rep and RI were computed from the rounded numbers shown.")
    return source.wrap(["p_rep", "RI low", "RI high"], cells, notes)


def _probability(p_rep: float) -> str:
    return formats.probability(p_rep, 3, leading_zero=True).replace(" ", "")


def _limits(low: float, high: float) -> list[str]:
    """Print three decimals, as statsmodels does, or more for a narrow interval."""
    if not np.isfinite(high - low) or high <= low:
        return ["", ""]
    width, size = (math.floor(math.log10(x)) for x in (high - low, max(-low, high)))
    if width > -6 and size < 6:
        return [f"{x:z.{max(3, 2 - width)}f}" for x in (low, high)]
    return [f"{x:.{max(2, size - width + 2)}e}" for x in (low, high)]


def _overall(f_test: Effects | None, coefficients: Prediction) -> list[str]:
    """Return the sentence on the overall F test, under the coefficients' scenario."""
    if f_test is None:
        return []
    e, scenario = coefficients.effects, coefficients.scenario
    shared = [
        np.unique(x) for x in (scenario.n_ratio, scenario.realization_variance, e.d_se)
    ]
    if max(map(len, shared)) > 1:
        return []
    priors, codes = scenario.priors()
    prior = priors[
        np.broadcast_to(codes, e.z.size)[np.argmax(e.term_type != INTERCEPT)]
    ]
    if getattr(prior, "mean", 0) != 0 or prior.scale:
        return ["The overall F test has no sign, so no p_rep under this prior."]
    test = complete(f_test.replace(d_se=shared[2]))
    forecast = Prediction.of(test, Scenario(shared[0], shared[1], prior))
    p_rep = _probability(forecast.predictive.p_rep().item())
    stated = f"> {p_rep[1:]}" if p_rep.startswith(">") else f"= {p_rep}"
    omnibus = " (omnibus: an approximation from half its p)" if test.df_num > 1 else ""
    return [f"Overall F test: p_rep {stated}{omnibus}."]


def _remarks(terms: Array, notes: Array, size: int) -> list[str]:
    """Return one sentence for each note, naming the rows that it is about."""
    terms = np.broadcast_to(terms, size)
    notes = np.broadcast_to(notes, size)
    sentences = []
    for note in filter(None, dict.fromkeys(notes)):
        rows = notes == note
        sentences.append(
            f"{'All rows' if rows.all() else ', '.join(dict.fromkeys(terms[rows]))}: "
            f"{note}."
        )
    return sentences
