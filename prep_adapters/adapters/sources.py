"""The sources that a reported row may have, and the scores that each allows."""

from dataclasses import dataclass, fields
from typing import Any

import numpy as np

from prep_adapters.checks.rounding import MISSING, Printed, propagate
from prep_adapters.theory.arrays import (
    Floats,
    Ints,
    Mask,
    fill,
    known,
    take_rows,
)
from prep_adapters.theory.scores import (
    critical_t,
    z_from_p,
    z_from_statistic,
    z_from_t,
)

SOURCES = ("the statistic", "the estimate over its standard error", "the limits", "p")
STATISTIC, WALD, LIMITS, P_VALUE = range(4)
# How far the score of an approximate source may be from the test's own.
_APPROXIMATE = 1.25
# Limits with one arm this many times the other describe no symmetric interval.
_TOO_LOPSIDED = 2
# Limits are often made with 1.96 for 1.959964.
SLACK = 1e-4


@dataclass(frozen=True)
class Reported:
    """What each of `size` rows reports; anything may be missing.

    Attributes
    ----------
    statistic, df, df_num
        t or, with `df_num`, F. With infinite `df`, z or chi-square. A `df` that is
        missing is taken as infinite, unless the other numbers show it.
    n
        The sample size, which limits the df that can be found.
    effect, std_error, low, high, level
        The estimate and its limits, on the working scale and measured from the null.
    p : Printed
        Two-sided, unless the row is `one_sided`.
    approximate : mask
        Rows in which the estimate and its limits only approximate the test, as for d.
    may_be_one_sided : mask
        Rows in which nothing says which tail p is for.
    scale : str
        The scale that the estimate was given as.
    normal_limits : mask
        Rows whose limits use the normal quantile, although the test has finite df.
    """

    size: int
    statistic: Printed = MISSING
    df: Any = np.nan
    df_num: Any = np.nan
    n: Any = np.nan
    effect: Printed = MISSING
    std_error: Printed = MISSING
    low: Printed = MISSING
    high: Printed = MISSING
    level: Any = 0.95
    p: Printed = MISSING
    one_sided: Any = False
    approximate: Any = False
    may_be_one_sided: Any = True
    scale: Any = "linear"
    normal_limits: Any = False

    def take(self, rows: Ints) -> "Reported":
        """Return some of the rows."""
        parts = (getattr(self, field.name) for field in fields(self)[1:])
        taken = (
            x.take(rows) if isinstance(x, Printed) else take_rows(x, rows)
            for x in parts
        )
        return Reported(len(rows), *taken)  # type: ignore[arg-type]


def source_scores(r: Reported) -> Printed:
    """Return the size of z that each source allows, with the sources on the first axis.

    "F < 1" and "p > .05" have no value, only a range from 0.
    """
    df, single = fill(r.df, np.inf), ~(r.df_num > 1)

    def score(t: Printed) -> Printed:
        z = propagate(lambda x: z_from_t(x, df), t).where(single)
        if not np.any(r.approximate):
            return z
        room = np.where(r.approximate, _APPROXIMATE, 1)
        return Printed(z.value, z.low / room, z.high * room)

    found = [MISSING] * 4
    if known(r.statistic.value).any():
        size = abs(r.statistic)
        # "t < 1" is about the size of t, as "t < -2" is.
        below = np.isneginf(r.statistic.low) & (r.statistic.value > 0)
        size = Printed(
            size.value,
            np.where(below, 0, size.low),
            np.where(below, size.value, size.high),
        )
        z = propagate(
            lambda x: z_from_statistic(np.minimum(x, 1e100), df, r.df_num), size
        )
        found[STATISTIC] = Printed(
            np.where(below, np.nan, z.value),
            z.low,
            np.where(np.isinf(size.high), np.inf, z.high),
        )
    if (r.std_error.value > 0).any():
        error = abs(r.std_error).where(r.std_error.value > 0)
        found[WALD] = score(propagate(np.divide, abs(r.effect), error))
    if known(r.low.value).any():
        found[LIMITS] = score(propagate(np.divide, abs(r.effect), error_from_limits(r)))
    if known(r.p.value).any():
        doubled = np.where(r.one_sided, 2, 1)
        z = propagate(lambda p: z_from_p(np.clip(p * doubled, 0, 1)), r.p)
        below, above = np.isneginf(r.p.low), np.isposinf(r.p.high)
        found[P_VALUE] = Printed(
            np.where(above, np.nan, z.value), z.low, np.where(below, np.inf, z.high)
        )
    ends = ([getattr(z, end) for z in found] for end in ("value", "low", "high"))
    return Printed(
        *(np.array([np.broadcast_to(x, r.size) for x in each]) for each in ends)
    )


def error_from_limits(r: Reported) -> Printed:
    """Return the standard error that the limits imply.

    Profile and bootstrap limits are lopsided. The arm towards the null then decides
    significance, the other arm widens the range, and a standard error outranks both.
    """
    critical = critical_of_limits(r)

    def arm(start: Printed, end: Printed) -> Printed:
        return propagate(lambda a, b: np.maximum(b - a, 0) / critical, start, end)

    width = arm(r.low, r.high)
    down = arm(r.low, r.effect)
    up = arm(r.effect, r.high)
    lopsided = Printed(
        np.where(r.effect.value > 0, down.value, up.value),
        np.minimum(down.low, up.low),
        np.maximum(down.high, up.high),
    )
    lopsided = lopsided.where(~(r.std_error.value > 0) & (lopsided.value > 0))
    even = propagate(lambda x: x / 2, width).where(
        is_centred(r.effect, r.low, r.high), lopsided
    )
    return even.where(np.isfinite(width.value) & (width.value > 0))


def critical_of_limits(r: Reported) -> Floats:
    """Return how many standard errors the limits reach to each side."""
    return critical_t(
        1 - r.level, np.where(r.normal_limits, np.inf, fill(r.df, np.inf))
    )


def is_centred(estimate: Printed, low: Printed, high: Printed) -> Mask:
    """Mark the estimates that lie midway between their limits, within rounding."""
    gap = propagate(lambda x, a, b: (a + b) / 2 - x, estimate, low, high)
    slack = SLACK * (high.value - low.value)
    return np.asarray((gap.low <= slack) & (gap.high >= -slack))


def is_too_lopsided(r: Reported) -> Mask:
    """Mark the rows whose only error is from limits that are far from even."""
    down = propagate(np.subtract, r.effect, r.low)
    up = propagate(np.subtract, r.high, r.effect)
    uneven = (down.low > _TOO_LOPSIDED * up.high) | (up.low > _TOO_LOPSIDED * down.high)
    return np.asarray(uneven & ~(r.std_error.value > 0))


def overlap(scores: Printed) -> Mask:
    """Mark the rows in which one score suits every source."""
    low, high = np.fmax.reduce(scores.low), np.fmin.reduce(scores.high)
    return np.asarray(~(low > high * (1 + SLACK) + 1e-7))


def p_is_consistent(scores: Printed) -> Floats:
    """Return 1 where p fits the first other source, 0 where not, and otherwise NaN."""
    present = known(scores.low)
    pair = np.array([present.argmax(axis=0), np.full(present.shape[1], P_VALUE)])
    ends = (scores.value, scores.low, scores.high)
    fits = overlap(Printed(*(np.take_along_axis(x, pair, axis=0) for x in ends)))
    return np.where(present[P_VALUE] & (pair[0] != P_VALUE), fits, np.nan)
