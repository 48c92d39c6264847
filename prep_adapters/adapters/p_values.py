"""Score p values, check them against their statistics, and recover df from them."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from prep_adapters.checks.rounding import Printed, follows, whole_df
from prep_adapters.core.effects import Effects
from prep_adapters.core.evidence import P_IS_A_LIMIT
from prep_adapters.core.notes import join_notes, select_text
from prep_adapters.theory.arrays import Floats, Mask, fill
from prep_adapters.theory.roots import solve_df
from prep_adapters.theory.scores import (
    p_from_f,
    p_from_t,
    t_from_r,
    t_tail,
    z_from_p,
    z_from_tail,
)

AGAINST = "the effect went against the prediction"
# The confidence levels that are tried where a table does not state its own.
USUAL_LEVELS = (0.95, 0.9, 0.99, 0.8)
# How far a p may be off, as a share of it, if it was computed or stored in float32.
_SLACK = 1e-4
# A p that agrees as closely as this cannot do so by luck.
EXACT = 1e-9


def p_rows(
    p: Floats,
    alternative: Any = "two-sided",
    *,
    sign: ArrayLike = np.nan,
    continuous: bool = False,
    zero_is_below: ArrayLike = 0.0,
    note: Any = "",
) -> Effects:
    """Score p values. `sign` is the effect's direction, or NaN where it is unknown.

    Both tails of a rank, exact or resampled test include the observed value, so only
    for a `continuous` test is the other tail 1 - p. A p of 0 is a bound: the smallest
    float, unless rounding means that it is only known to be below `zero_is_below`.
    """
    alternative = np.asarray(alternative, object)
    sign = np.asarray(sign, float)
    bound = p == 0
    p = np.where(bound, zero_is_below, p)
    one_sided = alternative != "two-sided"
    against = one_sided & (p > 0.5)
    predicted = np.select(
        [alternative == "greater", alternative == "less"], [1, -1], np.nan
    )
    implied = np.where(against, -predicted, predicted)
    direction = fill(implied, sign)
    size = np.abs(np.where(one_sided, z_from_tail(p), z_from_p(p)))
    irreversible = against & ((p > 1 - 1e-12) | (not continuous))
    return Effects(
        z=np.where(direction < 0, -size, size),
        scale=select_text((np.isnan(direction), "unsigned"), (True, "linear")),
        bound=bound,
        note=join_notes(
            select_text((bound, P_IS_A_LIMIT), (against & ~irreversible, AGAINST)),
            note,
        ),
        problem=select_text(
            (
                irreversible,
                "the other tail cannot be derived from this one-sided p: rerun the "
                "test two-sided",
            ),
            (
                (implied * sign < 0) & (p != 0.5),
                "the effect's sign and its p do not fit that alternative: pass the one "
                "that the test was run with",
            ),
        ),
    )


def unrounded(values: ArrayLike) -> Printed:
    """Take a library's own floats as exact, but for the underflow of a float32."""
    return Printed.of(values, 1e-37)


@np.errstate(all="ignore")
def p_fits(
    statistic: Printed,
    p: Printed,
    df: ArrayLike,
    df_num: ArrayLike | None = None,
    slack: float = _SLACK,
) -> Mask:
    """Mark the rows whose two-sided p follows from t or, given `df_num`, from F.

    With infinite `df` the statistic is z or chi-square.
    """
    if df_num is None:
        return follows(p, lambda t: p_from_t(t, df), abs(statistic), slack=slack)
    divisor = np.where(np.equal(df, np.inf), df_num, 1)
    return follows(
        p, lambda f: p_from_f(f / divisor, df_num, df), abs(statistic), slack=slack
    )


def tails_that_fit(t: Printed, p: Printed, df: ArrayLike) -> dict[str, Mask]:
    """Mark, for each alternative, the rows whose p is what t (or z) gives under it."""
    return {
        "two-sided": p_fits(t, p, df),
        "greater": follows(p, lambda x: t_tail(-x, df), t, slack=_SLACK),
        "less": follows(p, lambda x: t_tail(x, df), t, slack=_SLACK),
    }


def df_of_t(t: Floats, p: Floats) -> Floats:
    """Return the whole df at which t has the unrounded two-sided `p`, or NaN."""
    return whole_df(lambda df: p_from_t(t, df), p)


def df_of_f(f: Floats, df_num: Floats, p: Floats) -> Floats:
    """Return the whole error df at which F has the unrounded `p`, or NaN."""
    return whole_df(lambda df: p_from_f(f, df_num, df), p)


def df_of_r(r: Floats, p: Floats) -> Floats:
    """Return the df at which a correlation has `p`, under any alternative, or NaN."""
    options = np.array([p, 2 * np.minimum(p, 1 - p)])
    return fill(*whole_df(lambda df: p_from_t(t_from_r(r, df), df), options))


def df_of_t_or_z(
    t: Floats | Callable[[Floats], Floats], p: Floats, *, whole: bool = True
) -> Floats:
    """Return the df at which t has the unrounded `p`: infinity for a z test, or NaN.

    `t` may be a function of the df. Unless they must be `whole`, they may be Welch's.
    """

    def p_at(df: Floats) -> Floats:
        return p_from_t(t(df) if callable(t) else t, df)

    def where_exact(df: Floats) -> Floats:
        exact = np.isclose(p_at(df), p, rtol=EXACT, atol=0)
        # Near 0 and 1, many df give the same p.
        return np.where(exact & (p > 1e-290) & (p < 0.9999), df, np.nan)

    df = where_exact(np.array(np.inf))
    if np.any(np.isnan(df) & (p > 0)):
        df = fill(df, whole_df(p_at, p))
    if not whole and np.any(np.isnan(df) & (p > 0)):
        df = fill(df, where_exact(solve_df(p_at, p)))
    return df
