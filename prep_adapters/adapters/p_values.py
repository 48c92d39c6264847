"""What the libraries' tests share: their rows, what p shows of them, and remarks."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from prep_adapters.checks.rounding import (
    Printed,
    follows,
    rounding_error,
    shortest,
    too_coarse,
    whole_df,
)
from prep_adapters.core.effects import Effects
from prep_adapters.core.evidence import P_IS_A_LIMIT
from prep_adapters.core.notes import TOO_COARSE, join_notes, select_text
from prep_adapters.theory.arrays import NAN, Array, Floats, Mask, fill
from prep_adapters.theory.scores import (
    p_from_f,
    p_from_t,
    p_from_z,
    t_from_r,
    t_tail,
    z_from_p,
    z_from_tail,
)

AGAINST = "the effect went against the prediction"
UNADJUSTED = "not adjusted for multiple comparisons"
NO_STD_ERROR = (
    "this result keeps no standard error: for an interval in the outcome's units, use "
    "df.prep.ttest or proportions, or give tidy the groups' summaries"
)
CONSTANT = "the error variance is zero: the data are constant"
PERFECT_FIT = "the fit is perfect, so its error variance is only rounding noise"
CONSTRAINED = "the coefficient is fixed or constrained"
SEPARATED = "the outcomes are separated, so the coefficient has no finite estimate"
FREQUENCIES = "weights are taken for frequencies, each unit of weight being one subject"
EQUIVALENCE = (
    "An equivalence test argues that an effect is small, so it has no sign to "
    "replicate and gets no p_rep. Pass the ordinary test of the difference."
)
PENALISED = (
    "A penalised fit gets no p_rep: its estimates are shrunk or selected, which its p "
    "values (if it has any) ignore. Fit without a penalty a model that was chosen in "
    "advance, or on other data."
)
# Beyond this, a standard error is what rounding left of a variance of zero.
_LARGEST_T = 1e13
# This allows for p values that were computed in float32.
_SLACK = 1e-4


def attribute(owner: Any, name: str, mend: str) -> Any:
    """Return an attribute that a library may keep private, or say that it has gone."""
    if not hasattr(owner, name):
        raise TypeError(
            f"In this version of its library, a {type(owner).__name__} no longer has "
            f"{name}, so it cannot be read. {mend}"
        )
    return getattr(owner, name)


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


def t_rows(
    t: Floats, df: Floats, estimate: Floats = NAN, std_error: Floats = NAN
) -> Effects:
    """Return t tests, with a standard error if enough of it is left for an interval."""
    error = rounding_error(estimate, std_error, t)
    coarse = too_coarse(error, error, std_error)
    return Effects(
        statistic=t,
        df=df,
        estimate=estimate,
        std_error=np.where(coarse, np.nan, std_error),
        note=select_text((coarse, TOO_COARSE)),
        problem=zero_variance(t),
    )


def zero_variance(t: Floats) -> Array:
    """Return the problem of a t that is only rounding error in constant data."""
    return select_text((np.abs(t) > _LARGEST_T, CONSTANT))


def fits_perfectly(error: float, outcome: Array, precision: float = 1e-14) -> bool:
    """Tell whether a fit's typical error is only rounding noise beside its outcome."""
    low, high = float(outcome.min()), float(outcome.max())
    return bool(error <= 1e-10 * (high - low) + precision * max(-low, high))


def is_rounding_noise(squares: Floats) -> Mask:
    """Mark the residual sums of squares that come from a constant outcome.

    Each residual is then a few units in the last binary place, so the sum is tiny and
    has few binary digits. Real data in tiny units use all 53.
    """
    digits = np.ldexp(np.frexp(squares)[0], 32)
    return np.asarray((squares > 0) & (squares < 1e-12) & (digits == np.round(digits)))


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
    divisor = np.where(np.isposinf(df), df_num, 1)
    return follows(
        p, lambda f: p_from_f(f / divisor, df_num, df), abs(statistic), slack=slack
    )


def tails_that_fit(
    statistic: ArrayLike, p_value: ArrayLike, df: ArrayLike = np.inf
) -> dict[str, Mask]:
    """Mark, for each alternative, the rows whose p is what t (or z) gives under it."""
    t = Printed.of(statistic, 0)
    # The slack allows for p values computed in float32, which underflow early.
    p = Printed.of(p_value, 1e-37)
    return {
        "two-sided": follows(p, lambda x: p_from_t(x, df), abs(t), slack=1e-4),
        "greater": follows(p, lambda x: t_tail(-x, df), t, slack=1e-4),
        "less": follows(p, lambda x: t_tail(x, df), t, slack=1e-4),
    }


def df_of_t(t: Floats, p: Floats) -> Floats:
    """Return the whole df at which t has the unrounded two-sided `p`, or NaN."""
    return whole_df(lambda df: p_from_t(t, df), p)


def df_of_t_or_z(statistic: Floats, p: Floats) -> Floats:
    """Return the whole df of a t test, infinity for a z test, or else NaN."""
    normal = np.isclose(p_from_z(statistic), p, rtol=1e-10, atol=0)
    return np.where(normal, np.inf, df_of_t(statistic, p))


def df_of_limits(critical: Floats, alpha: float) -> Floats:
    """Return the df of unrounded limits that reach so many standard errors, or NaN."""
    # The rows of one model share a value, which is solved for once.
    distinct, rows = np.unique(np.round(critical, 11), return_inverse=True)
    return np.asarray(df_of_t_or_z(distinct, np.full(distinct.shape, alpha))[rows])


def contrast_null(estimate: Floats, std_error: Floats, t: Floats) -> Floats:
    """Return what a contrast was tested against, which only its statistic shows."""
    return shortest(estimate - t * std_error, 1e-12 * np.abs(estimate))


def df_of_r(r: Floats, p: Floats) -> Floats:
    """Return the df at which a correlation has `p`, under any alternative, or NaN."""
    options = np.array([p, 2 * np.minimum(p, 1 - p)])
    return fill(*whole_df(lambda df: p_from_t(t_from_r(r, df), df), options))
