"""Reduce any test to one normal score z, with the same tail area."""

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

from prep_adapters.theory.arrays import Floats, Mask, on_cores

# Below this, a tail area is about to underflow and is taken on the log scale.
_SMALLEST_TAIL = 1e-290
# From here on, t is normal and F is chi-square to the precision that matters.
_HUGE_DF = 1e12
# The score of the smallest positive float: the most that a p of 0 can say.
Z_LIMIT = float(-special.ndtri(5e-324))


def z_from_tail(p: ArrayLike) -> Floats:
    """Return the score with upper-tail area `p`, kept finite at 0 and 1."""
    z = np.asarray(0.0 - on_cores(special.ndtri, p))
    if np.count_nonzero(infinite := np.isinf(z)):
        z[infinite] = np.copysign(Z_LIMIT, z[infinite])
    return z


def z_from_p(p: ArrayLike, alternative: str = "two-sided") -> Floats:
    """Return the score of a p value; it is signed under "greater" and "less"."""
    if alternative == "two-sided":
        return z_from_tail(np.asarray(p) * 0.5)
    z = z_from_tail(p)
    return {"one-sided": np.abs(z), "greater": z, "less": -z}[alternative]


def p_from_z(z: ArrayLike) -> Floats:
    """Return the two-sided p value of a score."""
    return np.asarray(2 * on_cores(special.ndtr, -np.abs(np.asarray(z))))


def t_tail(t: ArrayLike, df: ArrayLike) -> Floats:
    """Return the area of Student's t below `t`; with infinite df, the normal area."""
    if np.all(normal := np.asarray(df) == np.inf):
        return on_cores(special.ndtr, t)
    area = on_cores(special.stdtr, df, t)
    return np.where(normal, special.ndtr(t), area) if normal.any() else area


def p_from_t(t: ArrayLike, df: ArrayLike) -> Floats:
    """Return the two-sided p value of t, which with infinite df is z."""
    return np.asarray(2 * t_tail(-np.abs(np.asarray(t)), df))


def p_from_f(f: ArrayLike, df_num: ArrayLike, df: ArrayLike) -> Floats:
    """Return the p value of F. With infinite `df`, F is chi-square over `df_num`."""
    p = on_cores(special.fdtrc, df_num, df, f)
    if np.count_nonzero(huge := np.asarray(df) > _HUGE_DF):
        p = np.where(huge, special.chdtrc(df_num, np.multiply(f, df_num)), p)
    return p


def z_from_t(t: ArrayLike, df: ArrayLike) -> Floats:
    """Return the signed score of Student's t. An infinite `df` leaves t as it is."""
    t, df = np.asarray(t, float), np.asarray(df, float)
    normal = df == np.inf
    if normal.all():
        return np.array(np.broadcast_arrays(t, df)[0], float)
    size = np.abs(t)
    tail = on_cores(special.stdtr, df, -size)
    z = z_from_tail(tail)
    far = tail < _SMALLEST_TAIL
    if np.count_nonzero(far):
        z[far] = _far_z(2 * np.log(_at(size, far)), 1.0, _at(df, far))
    return np.where(normal, t, np.copysign(z, t))


def z_from_f(f: ArrayLike, df_num: ArrayLike, df: ArrayLike) -> Floats:
    """Return the unsigned score of F, whose p is halved."""
    f, df_num, df = (np.asarray(x, float) for x in (f, df_num, df))
    p = p_from_f(f, df_num, df)
    z = z_from_p(p)
    far = p < _SMALLEST_TAIL
    if far.any():
        z[far] = _far_z(np.log(_at(f, far)), _at(df_num, far), _at(df, far))
    return z


def z_from_statistic(statistic: ArrayLike, df: ArrayLike, df_num: ArrayLike) -> Floats:
    """Score t or z or, in rows that have `df_num`, F or chi-square.

    z and chi-square are the statistics whose `df` is infinite.
    """
    unsigned = ~np.isnan(df_num)
    if not np.count_nonzero(unsigned):
        return z_from_t(statistic, df)
    with np.errstate(all="ignore"):
        f = np.where(np.equal(df, np.inf), np.divide(statistic, df_num), statistic)
        z = z_from_f(np.where(f < 0, np.nan, f), df_num, df)
    return z if unsigned.all() else np.where(unsigned, z, z_from_t(statistic, df))


def t_from_z(z: ArrayLike, df: ArrayLike) -> Floats:
    """Return the t statistic that has the score `z`."""
    p = p_from_z(z)
    exact = np.equal(df, np.inf) | (p < _SMALLEST_TAIL)
    return np.where(exact, z, np.copysign(critical_t(p, df), z))


def t_from_r(r: ArrayLike, df: ArrayLike) -> Floats:
    """Return the t statistic of a correlation."""
    r = np.asarray(r, float)
    with np.errstate(divide="ignore", invalid="ignore"):
        return np.asarray(r * np.sqrt(np.divide(df, (1 - r) * (1 + r))))


def r_from_t(t: ArrayLike, df: ArrayLike) -> Floats:
    """Return the (partial) correlation that has this t statistic."""
    return np.asarray(np.divide(t, np.hypot(t, np.sqrt(df))))


def critical_t(alpha: ArrayLike, df: ArrayLike) -> Floats:
    """Return the t that a share `alpha` of draws exceed in absolute value."""
    tail, df = np.asarray(alpha) * 0.5, np.asarray(df)
    if df.size > 1000 and (tail == tail.flat[0]).all():
        # The quantile is slow, and a long table usually has few distinct df.
        distinct, place = np.unique(df, return_inverse=True)
        return np.asarray(-on_cores(special.stdtrit, distinct, tail.flat[0])[place])
    return np.asarray(-on_cores(special.stdtrit, df, tail))


def _at(values: Floats, mask: Mask) -> Floats:
    return np.asarray(np.broadcast_to(values, np.shape(mask))[mask])


def _far_z(log_f: Floats, df_num: Floats | float, df: Floats) -> Floats:
    """Score an F whose p underflows, where scipy's `logsf` gives -inf.

    The tail is the incomplete beta function I_x(a, b), whose continued fraction
    settles within a few terms this far out.
    """
    a, b = np.minimum(df, _HUGE_DF) / 2, df_num / 2
    log_odds = log_f + np.log(b / a)
    log_x = -np.logaddexp(0, log_odds)
    log_rest = -np.logaddexp(0, -log_odds)
    x, fraction = np.exp(log_x), np.ones_like(log_x)
    for m in range(8, -1, -1):
        even = (m + 1) * (b - m - 1) * x / ((a + 2 * m + 1) * (a + 2 * m + 2))
        odd = (a + m) * (a + b + m) * x / ((a + 2 * m) * (a + 2 * m + 1))
        fraction = 1 - odd / (1 + even / fraction)
    log_p = a * log_x + b * log_rest - np.log(a * fraction) - special.betaln(a, b)
    return np.asarray(-special.ndtri_exp(log_p - np.log(2)))
