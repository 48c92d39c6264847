"""Recover the df that a table of coefficients does not print, from all of its rows.

Each t with its p, or with its limits, allows a range of df. The rows of one model have
the same df, so these lie in every row's range.
"""

from dataclasses import dataclass

import numpy as np

from prep_adapters.adapters.p_values import EXACT, df_of_t, p_fits
from prep_adapters.checks.rounding import Printed
from prep_adapters.theory.arrays import Floats, Ints, Mask, known
from prep_adapters.theory.roots import MOST_DF, solve_df
from prep_adapters.theory.scores import p_from_t

# Spreadsheets and Stata's floats keep only about this much of a number.
_SLACK = 2e-7
# Beyond this, even fifteen digits of p may not tell neighbouring df apart.
_MOST_EXACT = 2e5
# Over this range of 1 / df, the 95% critical value moves by about 4%.
_NARROW = 1 / 30


@dataclass(frozen=True)
class DfRange:
    """The fewest and the most whole df that each row allows. The most may be inf."""

    fewest: Floats
    most: Floats

    @property
    def possible(self) -> Mask:
        """The rows that some df fit."""
        return np.asarray(self.fewest <= self.most)

    @property
    def narrow(self) -> Mask:
        """The rows whose df are known well enough for an interval."""
        return np.asarray(self.possible & (1 / self.fewest - 1 / self.most <= _NARROW))

    def where(self, mask: Mask, other: "DfRange") -> "DfRange":
        """Keep the rows of `mask`, and take the rest from `other`."""
        return DfRange(
            np.where(mask, self.fewest, other.fewest),
            np.where(mask, self.most, other.most),
        )

    def narrowed_by(self, other: "DfRange") -> "DfRange":
        """Return the overlap with another range, in the rows that have one."""
        both = DfRange(
            np.maximum(self.fewest, other.fewest), np.minimum(self.most, other.most)
        )
        return both.where(both.possible, self)

    def pooled(self, models: Ints) -> "DfRange":
        """Return what each model's rows allow together, but for impossible ones."""
        fewest, most = np.ones(models.size), np.full(models.size, np.inf)
        rows = self.possible
        np.maximum.at(fewest, models[rows], self.fewest[rows])
        np.minimum.at(most, models[rows], self.most[rows])
        return DfRange(fewest[models], most[models])


def df_range(t: Printed, p: Printed) -> DfRange:
    """Return the df at which t has the two-sided p. Any do, where either is missing."""
    fewest, most = np.ones(t.value.shape), np.full(t.value.shape, np.inf)
    size, open_rows = abs(t), known(t.value + p.value)
    unrounded = _has_every_digit(t.value) & _has_every_digit(p.value)
    rows = np.flatnonzero(unrounded & ~p_fits(t, p, np.inf, slack=EXACT))
    exact = df_of_t(size.value[rows], p.value[rows])
    rows, exact = rows[exact < _MOST_EXACT], exact[exact < _MOST_EXACT]
    fewest[rows], most[rows], open_rows[rows] = exact, exact, False

    rows = np.flatnonzero(open_rows)
    low = _df_at(size.high[rows] * (1 + _SLACK), p.high[rows] * (1 + _SLACK))
    high = _df_at(size.low[rows] * (1 - _SLACK), p.low[rows] * (1 - _SLACK))
    fewest[rows] = np.where(low < np.inf, np.ceil(low), np.nan)
    most[rows] = np.where(p.low[rows] > 0, np.floor(high), np.inf)
    return DfRange(fewest, most)


def _has_every_digit(values: Floats) -> Mask:
    """Mark the numbers with more than the eleven digits that a spreadsheet saves."""
    digits = np.abs(values) / 10 ** (np.floor(np.log10(np.abs(values))) - 10)
    return np.asarray(np.abs(digits - np.round(digits)) > 1e-4)


def _df_at(t: Floats, p: Floats) -> Floats:
    """Return the df beyond which the p of t is under `p`; inf if it never is."""
    df = np.where(p_from_t(t, 0.5) <= p, 0.5, np.inf)
    rows = np.flatnonzero((df == np.inf) & (p_from_t(t, MOST_DF) < p))
    if rows.size:
        df[rows] = solve_df(lambda x: p_from_t(t[rows], x), p[rows])
    return df
