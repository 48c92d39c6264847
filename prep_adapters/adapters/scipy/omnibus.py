"""scipy's F and chi-square tests, most of which do not keep their df."""

from typing import Any

import numpy as np
from scipy import special

from prep_adapters.adapters.p_values import df_of_t, p_rows
from prep_adapters.adapters.registry import register_named
from prep_adapters.adapters.remarks import ONE_LEVEL
from prep_adapters.adapters.scipy.fields import (
    FLOOR,
    MAYBE_OMNIBUS,
    RESAMPLED,
    field,
    positions,
)
from prep_adapters.checks.rounding import whole_df
from prep_adapters.core.effects import Effects
from prep_adapters.core.notes import join_notes, select_text
from prep_adapters.theory import designs
from prep_adapters.theory.arrays import Floats, known

# Each class's method, and its statistic's symbol where its df cannot be found.
_CHI_SQUARE = {
    "KruskalResult": ("Kruskal-Wallis H", "H"),
    "FriedmanchisquareResult": ("Friedman Q", "Q"),
    "Power_divergenceResult": ("goodness-of-fit chi-square", "statistic"),
    "MedianTestResult": ("median test chi-square", "statistic"),
    "AlexanderGovernResult": ("Alexander-Govern A", "A"),
}


def _rows(result: Any, df_num: Floats, df: Floats | float, symbol: str) -> Effects:
    """Use the statistic where its df are known, and otherwise halve the p."""
    statistic = field(result, "statistic")
    p = np.where(np.isfinite(statistic), field(result, "pvalue"), np.nan)
    from_p = p_rows(p, note=MAYBE_OMNIBUS).replace(statistic_name=symbol, df=np.nan)
    rows = from_p.where(np.isnan(df_num), Effects(df=df, df_num=df_num))
    return rows.replace(statistic=statistic, term=positions(result))


@register_named("scipy", "F_onewayResult")
def f_oneway(result: Any) -> Effects:
    """Read `f_oneway`. With two groups F is t squared, which gives away the df."""
    t = np.sqrt(np.maximum(field(result, "statistic"), 0))
    df = df_of_t(t, field(result, "pvalue"))
    rows = _rows(result, np.where(np.isnan(df), np.nan, 1), df, "F")
    design = select_text((known(df), designs.BETWEEN))
    return rows.replace(method="one-way F", n=df + 2, design=design)


@register_named("scipy", *_CHI_SQUARE)
def chi_square(result: Any) -> Effects:
    """Read a test whose p is the tail of chi-square, which gives away its df."""
    method, symbol = _CHI_SQUARE[type(result).__name__]
    chi2 = field(result, "statistic")
    df_num = whole_df(lambda df: special.chdtrc(df, chi2), field(result, "pvalue"))
    return _rows(result, df_num, np.inf, symbol).replace(method=method)


@register_named("scipy", "Chi2ContingencyResult")
def contingency(result: Any) -> Effects:
    """Read `chi2_contingency`, whose `dof` is NaN if its p was resampled."""
    df_num = field(result, "dof")
    rows = _rows(result, df_num, np.inf, "statistic").replace(
        method="contingency chi-square",
        n=np.round(np.sum(result.expected_freq), 6),
        problem=select_text((df_num == 0, ONE_LEVEL)),
    )
    if known(df_num).any():
        return rows
    floor = np.isclose(result.pvalue, 1e-4)  # the least that 9999 resamples can give
    return rows.replace(
        bound=floor, note=join_notes(rows.note, FLOOR if floor else RESAMPLED)
    )
