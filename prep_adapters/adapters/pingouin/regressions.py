"""pingouin's regressions, whose tables do not hold their df."""

import re
from dataclasses import replace

import numpy as np
import pandas as pd

from prep_adapters.adapters.degenerate import PERFECT_FIT
from prep_adapters.adapters.p_values import df_of_t_or_z
from prep_adapters.adapters.pingouin.fields import Fields, rounded_p_rows
from prep_adapters.adapters.t_tables import TTable
from prep_adapters.checks.rounding import Printed, rounding_error
from prep_adapters.core.effects import MODEL_TERM, Effects
from prep_adapters.core.notes import select_text
from prep_adapters.core.terms import is_intercept, matches
from prep_adapters.theory import designs
from prep_adapters.theory.arrays import Floats, fill, known


def linear(table: pd.DataFrame, df: Floats | None = None) -> Effects:
    """Read `linear_regression`, or several of them stacked."""
    fields = Fields(table)
    t, r2 = fields["T"], fields["r2"]
    names = fields.text("names")
    fit = np.cumsum((names == "Intercept") | (np.diff(r2, prepend=np.nan) != 0))
    perfect = (r2 > 1 - 1e-14) & ((rounding_error(fields["se"]) == 0) | ~np.isfinite(t))
    numbers, level = _t_table(fields)
    # A perfect fit's t and p are noise, which would fit no df.
    numbers = replace(numbers, t=numbers.t.where(~perfect))
    if df is None:
        # pandas drops this attribute whenever the table is copied.
        df = vars(table).get("df_resid_")
    df = numbers.df(level) if df is None else np.full(t.shape, df, float)
    tests = numbers.rows(df)
    # R² and adjusted R² give away how many slopes are identified.
    with np.errstate(all="ignore"):
        slopes = df * (r2 - fields["adj_r2"]) / (1 - r2)
        whole = np.abs(slopes - np.round(slopes)) < 0.01
    exact = whole & (rounding_error(r2, fields["adj_r2"]) == 0)
    slopes = np.where(exact, np.round(slopes), np.nan)
    # A constant shows by its name or, in a table that was never copied, in the count.
    subjects = len(vars(table).get("residuals_", ()))
    has_constant = np.isin(r2, r2[is_intercept(names) & known(r2)])
    has_constant |= subjects == df + slopes + 1
    rank = slopes + has_constant
    # Otherwise the intercept's row may have been dropped, which leaves n uncertain.
    n = np.where(has_constant | (subjects == df + rank), df + rank, np.nan)
    problem = select_text(
        (perfect, PERFECT_FIT),
        (
            np.bincount(fit)[fit] > rank,
            "the predictors are collinear, so coefficients are not identified: drop "
            "the redundant ones (and name any column of ones 'const')",
        ),
        (True, tests.problem),
    )
    return fields.under_index(
        tests,
        term=names,
        term_type=MODEL_TERM,
        method="OLS",
        effect_name="coefficient",
        n=n,
        design=select_text((known(n), designs.BETWEEN)),
        problem=problem,
    )


def _t_table(fields: Fields) -> tuple[TTable, float]:
    """Return a regression's numbers, and the level of its confidence limits."""
    upper = next(filter(re.compile(r"CI[5-9]\d\.\d").fullmatch, fields.names), "CI97.5")
    numbers = TTable(*fields.printed("coef", "se", "T", "pval", upper))
    return numbers, 2 * float(upper.removeprefix("CI")) / 100 - 1


def logistic(table: pd.DataFrame) -> Effects:
    """Read `logistic_regression`."""
    fields = Fields(table)
    return fields.under_index(
        TTable(*fields.printed("coef", "se", "z")).rows(np.array(np.inf)),
        term=fields.text("names"),
        term_type=MODEL_TERM,
        method="logistic regression",
        effect_name="log odds ratio",
    )


def mediation(table: pd.DataFrame) -> Effects:
    """Read `mediation_analysis`: regression paths, and bootstrapped indirect ones."""
    fields = Fields(table)
    path = fields.text("path")
    estimate, std_error, p = fields["coef"], fields["se"], fields["pval"]
    with np.errstate(all="ignore"):
        t = estimate / std_error
    indirect = matches(path, "^Indirect(?!.* ~ X$)")
    numbers, level = _t_table(fields)
    numbers = replace(numbers, t=Printed.of(t, 0).where(~indirect))
    # The path to a binary mediator is logistic, so its df come out infinite.
    df = fill(df_of_t_or_z(t, p), numbers.df_of_limits(level))
    tests = replace(numbers, t=numbers.t.where(known(df))).rows(df)
    from_p = rounded_p_rows(p, [estimate, std_error], sign=estimate)
    rows = from_p.where(indirect | np.isnan(df), tests)
    # The number of resamples is not recorded, so a bootstrap p of 0 bounds nothing.
    beyond = Effects(
        z=t,
        note="the bootstrap p of 0 is only a limit, so the estimate is compared with "
        "its bootstrap standard error instead",
    )
    return fields.under_index(
        beyond.where(indirect & (p == 0), rows),
        estimate=estimate,
        effect_name="coefficient",
        term=path,
        term_type=MODEL_TERM,
        method=np.where(indirect, "bootstrap", "regression"),
    )
