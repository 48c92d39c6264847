"""Least squares on raw data."""

import numpy as np
import pandas as pd

from prep_adapters.analyses.arguments import DATA_OPTIONS
from prep_adapters.analyses.grouped import from_values
from prep_adapters.analyses.layout import Layout, read_cells
from prep_adapters.analyses.mean_tests import t_tests
from prep_adapters.analyses.regression.design_matrix import Regression, regressions
from prep_adapters.analyses.regression.least_squares import least_squares
from prep_adapters.analyses.regression.long_tail import COEFFICIENT_TOO_SKEWED, misled
from prep_adapters.analyses.skew import TOO_SKEWED
from prep_adapters.checks.frames import Names, check_frame
from prep_adapters.checks.limits import MAX_ROWS, check_limit
from prep_adapters.checks.numbers import Numbers
from prep_adapters.core.effects import INTERCEPT, MODEL_TERM, Effects
from prep_adapters.core.evidence import complete
from prep_adapters.core.grouping import Cells
from prep_adapters.core.labels import Labels
from prep_adapters.core.notes import first_text, select_text
from prep_adapters.core.options import explains
from prep_adapters.core.prediction import Prediction
from prep_adapters.core.scenario import DEFAULT, Level, PriorLike
from prep_adapters.core.standard_tests import group_intercepts, regression_sample
from prep_adapters.core.table import write_table
from prep_adapters.theory import designs
from prep_adapters.theory.arrays import Array, Floats, known


@explains(DATA_OPTIONS)
def ols(
    data: pd.DataFrame,
    formula: str | list[str],
    *,
    by: Names = None,
    n_ratio: Numbers = 1,
    realization_variance: Numbers = 0,
    prior: PriorLike = None,
    level: Level = 0.95,
) -> pd.DataFrame:
    """Fit a linear regression, and forecast each coefficient's replication.

    For robust errors, weights or other models, fit with statsmodels and use `tidy`.
    A coefficient that a skewed outcome has misled, such as a small group's, is refused
    as it is by `ttest`.

    Parameters
    ----------
    data : DataFrame
        One row per observation. Rows that lack a value the formula needs are left out.
    formula : str or list of str
        As in statsmodels, such as "y ~ x + C(g)". Several outcomes on the left, as in
        "y1 + y2 ~ x", are each fitted on their own. Transforms such as center(x) see
        only the rows that are used.
    by : column name or list, optional
        Fit within each combination of these labels. The formula is applied to all the
        data first, so a term means the same in every cell; where a cell cannot
        identify it, it is NaN with a note.

    Returns
    -------
    DataFrame
        The tidy table, with a row per cell, outcome and coefficient.

    Examples
    --------
    >>> import statsmodels.api as sm
    >>> import prep_adapters
    >>> data = sm.datasets.spector.load_pandas().data
    >>> data.prep.ols("GRADE ~ GPA + TUCE + PSI")[["term", "p_rep"]].round(3)
            term  p_rep
    0  Intercept  0.970
    1        GPA  0.970
    2       TUCE  0.647
    3        PSI  0.964
    """
    scenario = DEFAULT.updated(
        n_ratio=n_ratio,
        realization_variance=realization_variance,
        prior=prior,
        level=level,
    )
    cells = read_cells(check_frame(data, "ols"), by, len(data))
    parts: list[Effects] = []
    widths: list[int] = []
    for one in formula if isinstance(formula, list) and formula else [formula]:
        for regression in regressions(data, one, cells.codes >= 0):
            widths.append(len(regression.terms))
            check_limit(sum(widths) * cells.size, MAX_ROWS, "result rows")
            parts.append(_coefficients(regression, cells))
            del regression  # so that two design matrices are never held at once
    rows = parts[0]
    if len(parts) > 1:
        cell = np.concatenate([np.arange(cells.size).repeat(k) for k in widths])
        rows = Effects.stack(parts).take(cell.argsort(kind="stable"))
    rows = rows.replace(keys=cells.repeated(sum(widths)))
    return write_table(Prediction.of(complete(rows), scenario))


def _coefficients(regression: Regression, cells: Cells) -> Effects:
    """Fit one regression in each cell. The rows run by cell, and then by term."""
    cells = Cells(cells.codes[regression.used], cells.size, cells.keys)
    edges = [0, len(regression.y)]
    if cells.keys:
        regression, cells = _sort_by_cell(regression, cells)
        edges = [0, *np.bincount(cells.codes, minlength=cells.size).cumsum()]
    x, y, terms = regression.x, regression.y, regression.terms
    design = regression_sample(x).design
    intercept = terms[0] == "Intercept"
    fits = []
    skewed = np.zeros((cells.size, len(terms)), bool)
    for cell in range(cells.size):
        part = slice(edges[cell], edges[cell + 1])
        fit = least_squares(x[part], y[part], intercept=intercept)
        if design == designs.BETWEEN:
            skewed[cell] = misled(x[part], y[part], fit, intercept=intercept)
        fits.append(fit._replace(solution=None))  # it is large, and no longer needed
    estimate = np.concatenate([fit.estimate for fit in fits])
    std_error = np.concatenate([fit.std_error for fit in fits])
    statistics = [(fit.df, fit.n, fit.r_squared) for fit in fits]
    df, n, r_squared = np.array(statistics).repeat(len(terms), axis=0).T
    rows = Effects(
        outcome=regression.outcome,
        term=np.array(terms * cells.size, object),
        method="OLS",
        estimate=estimate,
        std_error=std_error,
        df=df,
        n=n,
        design=design,
        effect_name="coefficient",
        term_type=MODEL_TERM if intercept else _term_types(x, cells.size),
        details={"r_squared": r_squared} if known(r_squared).any() else {},
        problem=select_text(
            (df < 1, "too few observations for this many coefficients"),
            (np.isnan(estimate), "not identified: collinear, or a level has no rows"),
            (std_error == 0, "the fit is perfect, so the test is undefined"),
            (skewed.ravel(), COEFFICIENT_TOO_SKEWED),
        ),
    )
    if rows.design == designs.TWO_SAMPLE:
        return _as_two_groups(rows, regression, cells)
    return rows


def _term_types(x: Floats, n_cells: int) -> Array:
    """Return each row's type, in a model that has no one intercept."""
    return np.tile(np.where(group_intercepts(x), INTERCEPT, MODEL_TERM), n_cells)


def _sort_by_cell(regression: Regression, cells: Cells) -> tuple[Regression, Cells]:
    """Put each cell's rows together, in place, so that its design needs no copy."""
    order = cells.codes.argsort(kind="stable")
    for column in regression.x.T:
        column[:] = column[order]
    return (
        regression._replace(y=regression.y[order]),
        Cells(cells.codes[order], cells.size, cells.keys),
    )


def _as_two_groups(rows: Effects, regression: Regression, cells: Cells) -> Effects:
    """Give a lone two-level predictor its t test's group sizes, and its refusals."""
    slope = np.ptp(regression.x, axis=0) > 0
    predictor = regression.x[:, slope.argmax()]
    codes = (predictor == predictor.max()).astype(np.int8)
    groups = Labels("predictor", codes, np.arange(2))
    layout = Layout(cells, [regression.outcome], groups)
    grouped = from_values(regression.y[None], layout)
    tests = t_tests(grouped, layout.pairs(None), equal_var=True)
    skewed = np.broadcast_to(tests.problem == TOO_SKEWED, cells.size)
    refusal = select_text((np.outer(skewed, slope).ravel(), TOO_SKEWED))
    sizes = {name: tests.details[name].repeat(2) for name in ("n_group", "n_reference")}
    return rows.replace(
        details={**sizes, **rows.details}, problem=first_text(rows.problem, refusal)
    )
