"""statsmodels' tables of F and chi-square tests, known by their columns."""

from typing import Any

import numpy as np
import pandas as pd

from prep_adapters.adapters.degenerate import (
    PERFECT_FIT,
    is_rounding_noise,
    zero_variance,
)
from prep_adapters.adapters.library_columns import Columns
from prep_adapters.adapters.p_values import df_of_f, p_fits
from prep_adapters.adapters.registry import Signature, register_tables
from prep_adapters.adapters.remarks import BASELINE, ERROR_TERM
from prep_adapters.adapters.row_labels import of_residual, table_numbers
from prep_adapters.adapters.statsmodels.frames import row_terms
from prep_adapters.checks.rounding import Printed
from prep_adapters.core.effects import MODEL_TERM, Effects
from prep_adapters.core.notes import select_text
from prep_adapters.core.terms import is_intercept, is_residual
from prep_adapters.theory import designs
from prep_adapters.theory.arrays import Floats, Mask

_DISAGREE = (
    "p does not follow from the statistic and df: drop unused categories and refit, "
    "or for clustered errors pass the table with df= (clusters - 1)"
)
_F_COLUMNS = ("F Value", "Num DF", "Den DF", "Pr > F")


def anova(table: pd.DataFrame, df: Floats | None = None) -> Effects:
    """Read `anova_lm` of one model, of any type."""
    term = row_terms(Columns(table))
    f, own_df, p, squares = Columns(table).printed("F", "df", "PR(>F)", "sum_sq")
    df_num = own_df.value
    residual = np.isnan(f.value) & np.isnan(p.value)
    if (named := residual & is_residual(term)).any():
        residual = named
    elif residual.sum() > 1 or not pd.api.types.is_integer_dtype(table.index):
        residual[:] = False
    if df is None and not residual.any():
        raise ValueError(
            "This ANOVA table has lost its Residual row, which holds the error df. "
            "Filter the table afterwards, or pass df=."
        )

    block = table_numbers(residual)
    error_df = of_residual(df_num, residual)
    # formulaic calls the intercept "1". Among row numbers, that is only the second row.
    numbered = all(name.isdigit() for name in term)
    term = np.where((term == "1") & (not numbered), "Intercept", term)
    intercept = np.broadcast_to(is_intercept(term), term.shape)
    has_intercept = np.bincount(block, intercept)[block] > 0
    whole = np.bincount(block, residual)[block] > 0
    in_order = residual[-1:].all()
    whole &= in_order or residual.sum() == 1
    total = np.bincount(block, df_num)[block] if in_order else df_num.sum()
    # Types 1 and 2 do not list the intercept, so the model is taken to have one.
    n = np.where(whole, total + ~has_intercept, np.nan)
    # With type 3 sums of squares, a main effect is tested where the others are zero.
    parts = {name: set(name.split(":")) for name in term}
    within = {name: any(a < b for b in parts.values()) for name, a in parts.items()}
    coded = has_intercept & np.array([within[name] for name in term], bool)
    if df is None or residual.any():
        df = _tested_df(f, df_num, error_df, p, df)
    effects = _f_tests(table, "ANOVA", f, df_num, df, p)
    perfect = is_rounding_noise(of_residual(squares.value, residual))
    perfect |= of_residual(squares.high, residual) < 1e-24 * np.nansum(squares.value)
    independent = (df == error_df).all()
    return effects.replace(
        term=term,
        index=table.rename({"1": "Intercept"}, level=table.index.nlevels - 1).index,
        term_type=MODEL_TERM,
        df=np.where(residual, df_num, effects.df),
        df_num=np.where(residual, np.nan, df_num),
        n=n if independent else None,
        design=designs.BETWEEN if independent else None,
        tested=~residual,
        note=select_text(
            (residual, ERROR_TERM),
            (coded, "type 3: this test depends on the factors' coding"),
        ),
        problem=select_text((perfect, PERFECT_FIT), (True, effects.problem)),
    )


def _tested_df(
    f: Printed, df_num: Floats, printed: Floats, p: Printed, given: Floats | None
) -> Floats:
    """Return the error df that give p: with clusters, fewer than those printed."""
    rows = np.isfinite(f.value)
    if not _agrees(f, df_num, printed, p)[rows].all():
        found = df_of_f(f.value, df_num, p.value)
        for df in np.unique(found[found < printed]):
            if _agrees(f, df_num, df, p)[rows].all():
                return np.full(printed.shape, df)
        return printed if given is None else given
    return printed


def model_comparison(table: pd.DataFrame) -> Effects:
    """Read `anova_lm` of several models, each tested against the one before."""
    f, df_num, df, p, gain = Columns(table).printed(
        "F", "df_diff", "df_resid", "Pr(>F)", "ss_diff"
    )
    baseline = np.isnan(gain.value)
    # Every F is over the last model's error, but its p may use the row's own df.
    last = np.fmin.reduce(df.value, initial=np.inf)
    error_df = np.where(_agrees(f, df_num.value, df.value, p), df.value, last)
    effects = _f_tests(table, "model comparison", f, df_num.value, error_df, p)
    unordered = (df_num.value <= 0) | (gain.value < 0)
    return effects.replace(
        term=[f"model {label}" for label in row_terms(Columns(table))],
        df=np.where(baseline, df.value, error_df),
        df_num=np.where(baseline, np.nan, df_num.value),
        tested=~baseline,
        note=select_text((baseline, BASELINE)),
        problem=select_text(
            (unordered, "the models must be nested, and given smallest first"),
            (True, effects.problem),
        ),
    )


def repeated_measures(table: pd.DataFrame) -> Effects:
    """Read the table of `AnovaRM`."""
    f, df_num, df, p = Columns(table).printed(*_F_COLUMNS)
    return _f_tests(
        table, "repeated-measures ANOVA", f, df_num.value, df.value, p
    ).replace(
        design=designs.CLUSTERED,
        n=df.value / np.where(df_num.value > 0, df_num.value, np.nan) + 1,
        note=select_text((df_num.value > 1, "not corrected for sphericity")),
    )


def manova(table: pd.DataFrame) -> Effects:
    """Read the table of one MANOVA term, or the frame of all of them."""
    f, df_num, df, p = Columns(table).printed(*_F_COLUMNS)
    effects = _f_tests(table, "MANOVA", f, df_num.value, df.value, p)
    roy = table.reset_index(allow_duplicates=True).isin(["Roy's greatest root"])
    tested = ~roy.to_numpy().any(axis=1)
    note = "Roy's F is an upper bound, which would overstate p_rep"
    return effects.replace(tested=tested, note=select_text((~tested, note)))


def wald_terms(table: pd.DataFrame) -> Effects:
    """Read `wald_test_terms`: its `table`, or its `summary_frame()`."""
    spellings = (
        ("statistic", "df_constraint", "pvalue", "df_denom"),
        ("F", "df constraint", "P>F", "df denom"),
        ("chi2", "df constraint", "P>chi2", "df denom"),
    )
    *names, df_name = next(names for names in spellings if names[2] in table)
    statistic, df_num, p = Columns(table).printed(*names)
    df = Columns(table).printed(df_name)[0].value if df_name in table else np.inf
    return _f_tests(table, "Wald test", statistic, df_num.value, df, p).replace(
        term_type=MODEL_TERM
    )


def _f_tests(
    table: pd.DataFrame, method: str, f: Printed, df_num: Floats, df: Any, p: Printed
) -> Effects:
    """Return F (or chi-square) tests, each checked against the table's own p."""
    return Effects(
        term=row_terms(Columns(table)),
        method=method,
        statistic=f.value,
        df_num=df_num,
        df=df,
        problem=select_text(
            (np.isfinite(f.value) & ~_agrees(f, df_num, df, p), _DISAGREE),
            (True, zero_variance(np.sqrt(np.abs(f.value)))),
        ),
    )


def _agrees(f: Printed, df_num: Floats, df: Any, p: Printed) -> Mask:
    # Fractional df, as in a MANOVA, are rounded along with the rest of the table.
    fractional = np.any(np.minimum(df, 1e15) % 1)
    return p_fits(f, p, df, df_num, slack=0.01 if fractional else 1e-7)


_NEVER_COMPUTED = (
    "anova_lm computes only F tests, and leaves these columns empty or zero. Call it "
    "with test='F'."
)

register_tables(
    Signature("anova_lm", ("df", "sum_sq", "F", "PR(>F)"), anova),
    Signature(
        "anova_lm", ("df_resid", "df_diff", "ss_diff", "F", "Pr(>F)"), model_comparison
    ),
    *(
        Signature("anova_lm", (test, f"{p}(>{test})", *others), _NEVER_COMPUTED)
        for test in ("Chisq", "Cp")
        for p, *others in (("PR", "df", "sum_sq"), ("Pr", "df_diff", "ss_diff"))
    ),
    Signature("MANOVA", ("Value", *_F_COLUMNS), manova),
    Signature("AnovaRM", _F_COLUMNS, repeated_measures),
    Signature("wald_test_terms", ("statistic", "pvalue", "df_constraint"), wald_terms),
    Signature("wald_test_terms", ("F", "P>F", "df constraint", "df denom"), wald_terms),
    Signature("wald_test_terms", ("chi2", "P>chi2", "df constraint"), wald_terms),
)
