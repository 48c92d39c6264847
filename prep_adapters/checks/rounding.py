"""What a printed number can stand for, and whether two numbers agree."""

import itertools
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from prep_adapters.theory.arrays import Floats, Ints, Mask, take_rows
from prep_adapters.theory.roots import MOST_DF, solve_df

# A float with more significant digits than this has not been rounded.
_MOST_DIGITS = 8
# Statistics and p values are seldom rounded to fewer than two decimals.
TWO_DECIMALS = 0.005
# More rounding is borne in a printed table, which has no unrounded form to ask for.
PRINTED_SHARE = 0.05
# What a p of 0 stands for, if nothing shows its digits: three decimals.
ZERO_P = 0.0005
# A 95% replication interval reaches this many standard errors to each side.
_REACH = 2.77


@dataclass(frozen=True)
class Printed:
    """Numbers, each with the least and the most that rounds to it.

    An inequality such as "< .001" has its limit as `value`, and one infinite end.
    """

    value: Floats
    low: Floats
    high: Floats

    @classmethod
    def of(cls, values: ArrayLike, error: ArrayLike | None = None) -> "Printed":
        """Take each number as rounded at its last digit, or by a known `error`."""
        values = np.asarray(values, float)
        error = rounding_error(values) if error is None else error
        return cls(values, values - error, values + error)

    @classmethod
    def together(cls, *columns: ArrayLike) -> list["Printed"]:
        """Take columns of one table, whose rows were rounded as a whole if at all."""
        shared = rounding_error(*columns)
        # In an unrounded row, a short number may be exact or rounded on its own.
        own = (np.minimum(rounding_error(values), TWO_DECIMALS) for values in columns)
        return [
            cls.of(values, np.where(shared > 0, shared, error))
            for values, error in zip(columns, own, strict=True)
        ]

    @property
    def error(self) -> Floats:
        """The most that rounding can have moved each number."""
        with np.errstate(invalid="ignore"):
            return np.maximum(self.high - self.value, self.value - self.low)

    def __abs__(self) -> "Printed":
        low = np.maximum(np.maximum(self.low, -self.high), 0)
        return Printed(np.abs(self.value), low, np.maximum(self.high, -self.low))

    def take(self, rows: Ints) -> "Printed":
        """Return some of the rows."""
        return Printed(*(take_rows(x, rows) for x in (self.value, self.low, self.high)))

    def where(self, mask: ArrayLike, other: "Printed | None" = None) -> "Printed":
        """Keep the rows of `mask`. The others come from `other`, or are missing."""
        other = other or MISSING
        return Printed(
            np.where(mask, self.value, other.value),
            np.where(mask, self.low, other.low),
            np.where(mask, self.high, other.high),
        )


MISSING = Printed(*[np.array(np.nan)] * 3)


@np.errstate(all="ignore")
def rounding_error(*columns: ArrayLike) -> Floats:
    """Return half the last decimal place that each row uses; 0 if it is unrounded."""
    size = np.abs(np.array(np.broadcast_arrays(*columns), float))
    place = np.floor(np.log10(size)) - (_MOST_DIGITS - 1)
    digits = size / 10.0**place
    whole = np.round(digits)
    short = np.abs(digits - whole) < 1e-7
    whole = whole[short].astype(np.int64)
    zeros = sum(whole % 10**power == 0 for power in range(1, _MOST_DIGITS + 1))
    # Zero, and what is missing or infinite, show no digits.
    error = np.where((size > 0) & (size < np.inf), 0.0, 0.5)
    error[short] = 0.5 * 10.0 ** np.minimum(place[short] + zeros, 0)
    return np.asarray(error.min(axis=0))


def zero_p_limit(p: Floats) -> float:
    """Return what a p of exactly 0 is below, judging by the rest of its column."""
    others = p[(p > 0) & (p < 1)]
    if not others.size:
        return ZERO_P
    error = rounding_error(others)
    last_digit = np.where(error > 0, error, others / 10**_MOST_DIGITS)
    return float(min(last_digit.min(), others.min()))


def bound_zeros(p: Printed, alone: Mask) -> Printed:
    """Return p values, with a p of 0 as the limit that it stands for.

    Text shows its own digits. For a float, the rest of the column is the only guide,
    and is relied on only where p is a row's one source.
    """
    if not (zero := (p.value == 0) & (p.high < np.inf)).any():
        return p
    by_column = zero_p_limit(p.value)
    limit = np.where(alone, by_column, max(by_column, ZERO_P))
    # "0.0" is also how a float is written out.
    shows_digits = (p.high > 0) & (p.high < np.where(alone, 0.05, 0.5))
    limit = np.where(shows_digits, p.high, limit)
    return Printed(limit, np.array(-np.inf), limit).where(zero, p)


@np.errstate(all="ignore")
def propagate(function: Callable[..., Any], *numbers: Printed) -> Printed:
    """Return what a function of printed numbers can be, if it is monotone in each."""
    value = np.asarray(function(*(number.value for number in numbers)), float)
    ends = [
        (number.low, number.high)
        if np.any(number.low < number.high)
        else (number.value,)
        for number in numbers
    ]
    low = high = value
    if any(len(pair) > 1 for pair in ends):
        for corner in itertools.product(*ends):
            found = function(*corner)
            low, high = np.fmin(low, found), np.fmax(high, found)
    return Printed(value, low, high)


@np.errstate(all="ignore")
def agree(one: Printed, other: Printed, slack: float = 1e-6) -> Mask:
    """Mark the rows where two numbers can be equal, give or take a relative `slack`."""
    gap = np.maximum(one.low - other.high, other.low - one.high)
    size = np.minimum(np.abs(one.value), np.abs(other.value))
    return np.asarray((gap <= slack * size + 1e-300) | (one.value == other.value))


def follows(
    result: Printed, function: Callable[..., Any], *inputs: Printed, slack: float = 1e-6
) -> Mask:
    """Mark the rows whose `result` is what `function` gives, within rounding."""
    return agree(result, propagate(function, *inputs), slack)


def too_coarse(
    estimate_error: ArrayLike,
    se_error: ArrayLike,
    std_error: Floats,
    share: float = 0.02,
) -> Mask:
    """Mark the rows where rounding could move a limit by a `share` of the width."""
    slip = np.add(estimate_error, np.multiply(_REACH, se_error))
    return np.asarray(slip > share * 2 * _REACH * std_error)


def whole_df(p_at: Callable[[Floats], Floats], p: Floats) -> Floats:
    """Return the whole df at which a monotone `p_at` gives the unrounded `p`, or NaN.

    The match must be exact to nine digits, so that it cannot be luck.
    """
    df = np.round(solve_df(p_at, p))
    exact = follows(Printed.of(p, 0), lambda: p_at(df), slack=1e-9)
    # Near 0 and 1, many df give the same p.
    return np.where(exact & (p > 1e-290) & (p < 0.9999) & (df < MOST_DF), df, np.nan)


@np.errstate(invalid="ignore")
def shortest(implied: Floats, error: ArrayLike) -> Floats:
    """Return the number with the fewest decimals within `error` of `implied`.

    That recovers a value that someone chose, such as a null of 5 from 4.9999997.
    """
    found = implied
    for decimals in range(12, -1, -1):
        short = np.round(implied, decimals)
        found = np.where(np.abs(short - implied) <= error, short, found)
    return np.where(np.isfinite(implied) & (np.abs(implied) > error), found, 0.0)
