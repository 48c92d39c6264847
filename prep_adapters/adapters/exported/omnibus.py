"""Tables of F and chi-square tests, whose error df may be in a Residuals row."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import special

from prep_adapters.adapters.degenerate import zero_variance
from prep_adapters.adapters.exported.row_names import RowNames
from prep_adapters.adapters.exported.rows import reconciled, untested, zeros_as_limits
from prep_adapters.adapters.p_values import df_of_f, p_fits
from prep_adapters.adapters.remarks import BASELINE, ERROR_TERM
from prep_adapters.adapters.row_labels import of_residual
from prep_adapters.checks.rounding import Printed, propagate
from prep_adapters.core.effects import MODEL_TERM, Effects
from prep_adapters.core.notes import first_text, join_notes, select_text
from prep_adapters.core.terms import is_residual
from prep_adapters.theory.arrays import NAN, Floats, Mask, fill, known
from prep_adapters.theory.scores import p_from_z

_UNDECIDED = (
    "the statistic has no error df, and p does not show it to be a chi-square. For an "
    "F, keep the Residuals row or pass df=. For anything else, name the roles, as in "
    "t='statistic', df='df'"
)


@dataclass(frozen=True)
class Omnibus:
    """What a table prints for each term's test.

    Attributes
    ----------
    df_num, df : array
        The term's own df (or the residual's), and any error df in the same row.
    is_f, is_chi2 : mask
        Where the header says what `statistic` is.
    """

    statistic: Printed
    df_num: Floats
    df: Floats
    p: Printed
    is_f: Mask
    is_chi2: Mask


@np.errstate(all="ignore")
def omnibus_rows(tests: Omnibus, labels: RowNames, given_df: Floats | None) -> Effects:
    """Return the rows of one or more tables. `given_df` are the user's."""
    statistic, df_num = abs(tests.statistic), tests.df_num
    p, models = zeros_as_limits(tests.p, statistic), labels.models()
    no_test = np.isnan(statistic.value) & np.isnan(p.value)
    residual = no_test & is_residual(labels.term)
    printed = fill(tests.df, of_residual(df_num, residual, labels.groups()))
    # emmeans gives a chi-square as an F on infinite df, which is that over `df_num`.
    times_df = propagate(lambda f: f * df_num, statistic)
    as_f = p_fits(times_df.where(printed == np.inf, statistic), p, printed, df_num)
    as_chi2 = p_fits(statistic, p, np.inf, df_num)
    # Take the tests for chi-squares if one exact p fits that, and no p contradicts it.
    shown = np.bincount(models, as_chi2 & np.isfinite(p.low))[models] > 0
    denied = np.bincount(models, ~as_chi2 & ~no_test)[models] > 0
    chi2 = tests.is_chi2 | (shown & ~denied & ~tests.is_f & ~as_f)
    # Filtering can lose a Residuals row, or leave another model's in its place.
    recovered = np.full(models.size, np.nan)
    if (rows := np.flatnonzero(~chi2 & ~no_test & ~as_f)).size:
        recovered[rows] = df_of_f(statistic.value[rows], df_num[rows], p.value[rows])
    df = fill(recovered, printed, NAN if given_df is None else given_df)
    e = reconciled(
        models.size,
        f=statistic.where(~chi2 & (df != np.inf)),
        chi2=statistic.where(chi2, times_df.where(df == np.inf)),
        df_num=df_num,
        df=np.where(chi2, np.inf, df),
        p=p,
    )
    # emmeans rounds its F, so where p is unrounded the chi-square is taken from p.
    from_p = (df == np.inf) & ~e.bound & (p.error < 1e-8 * p.value) & (p.value > 1e-290)
    undecided = ~chi2 & np.isnan(df) & known(statistic.value)
    e = e.replace(
        statistic=np.where(from_p, special.chdtri(df_num, p_from_z(e.z)), e.statistic),
        df=np.where(residual, df_num, np.where(no_test, np.nan, e.df)),
        df_num=np.where(residual, np.nan, e.df_num),
        term_type=MODEL_TERM,
        note=join_notes(
            select_text((known(recovered), "the df are recovered from p")), e.note
        ),
        problem=first_text(
            zero_variance(np.sqrt(statistic.value)),
            select_text((undecided, _UNDECIDED)),
            e.problem,
        ),
    )
    return untested(
        e,
        (residual, ERROR_TERM),
        (no_test & np.isnan(df_num), BASELINE),
    )


def largest_model_df(residual_df: Floats, labels: RowNames) -> Floats:
    """Return the error df of a comparison of models, which are the largest model's."""
    return np.asarray(pd.Series(residual_df).groupby(labels.models()).transform("min"))
