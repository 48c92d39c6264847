"""Pearson's r for many pairs of columns in many cells, each on its complete rows.

As for moments, sums are taken around a value from the data, and a pair for which that
loses digits is summed again in standard scores.
"""

from collections.abc import Hashable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from prep_adapters.analyses.moments import (
    BLOCK,
    Moments,
    blocks,
    first_value,
    imprecise,
    moments,
)
from prep_adapters.core.codes import rows_by_bin
from prep_adapters.core.grouping import Cells
from prep_adapters.theory.arrays import EPSILON, Array, Floats, Ints, Mask


@dataclass(frozen=True)
class ColumnPairs:
    """Two matrices by (column, row), which may be one, and the pairs to correlate."""

    x: Array
    y: Array
    x_names: list[Hashable]
    y_names: list[Hashable]
    x_places: Ints
    y_places: Ints

    def __len__(self) -> int:
        return len(self.x_places)

    def complete(self, pair: int, rows: Ints | slice = slice(None)) -> Floats:
        """Return a pair's two columns, with NaN in both where either has it."""
        both = self.x[self.x_places[pair], rows], self.y[self.y_places[pair], rows]
        values = np.array(both, float)
        np.copyto(values, np.nan, where=np.isnan(values[0]) | np.isnan(values[1]))
        return values

    def names(self, pair: int) -> list[Hashable]:
        """Return the names of a pair's columns."""
        return [self.x_names[self.x_places[pair]], self.y_names[self.y_places[pair]]]

    def alone(self, pair: int, values: Floats) -> "ColumnPairs":
        """Return one of the pairs, with these two rows of `values` as its columns."""
        names, first = self.names(pair), np.zeros(1, np.intp)
        return ColumnPairs(values[:1], values[1:], names[:1], names[1:], first, first)

    def take(self, chosen: Ints) -> "ColumnPairs":
        """Return some of the pairs, with only the columns that they use."""
        if len(chosen) == len(self):
            return self
        xs, x_places = np.unique(self.x_places[chosen], return_inverse=True)
        ys, y_places = np.unique(self.y_places[chosen], return_inverse=True)
        x_names, y_names = [self.x_names[i] for i in xs], [self.y_names[i] for i in ys]
        return ColumnPairs(self.x[xs], self.y[ys], x_names, y_names, x_places, y_places)


class Correlated(NamedTuple):
    """Results by (cell, pair). `constant` marks those where a column does not vary.

    `x` and `y` describe each pair's rows from the first pass, so their SDs are rough.
    """

    r: Floats
    n: Floats
    constant: Mask
    x: Moments
    y: Moments


@np.errstate(all="ignore")
def pearson(pairs: ColumnPairs, cells: Cells) -> Correlated:
    """Correlate each pair in each cell."""
    x_origin, y_origin = first_value(pairs.x), first_value(pairs.y)
    sums = pair_sums(pairs, cells, x_origin, y_origin)
    x = Moments.from_sums(sums[[0, 1, 3]], x_origin[pairs.x_places, 0], 1.0)
    y = Moments.from_sums(sums[[0, 2, 4]], y_origin[pairs.y_places, 0], 1.0)
    again = _unsound(sums[0], sums[1], sums[3], x.origin)
    again |= _unsound(sums[0], sums[2], sums[4], y.origin)
    constant = np.zeros(again.shape, bool)
    for pair in np.flatnonzero(again.any(axis=0)).tolist():
        values = pairs.complete(pair)
        known = moments(values, cells.codes, cells.size, pairs.names(pair))
        constant[:, pair] = (known.sd == 0).any(axis=0)
        values -= known.origin[:, cells.codes]
        values /= np.where(known.sd > 0, known.sd, 1)[:, cells.codes]
        sums[..., pair] = _sums_of_pair(values[0], values[1], 0.0, 0.0, cells)
    n, x_total, y_total, x_squares, y_squares, products = sums
    x_spread = np.sqrt(x_squares - x_total * x_total / n)
    y_spread = np.sqrt(y_squares - y_total * y_total / n)
    r = (products - x_total * y_total / n) / x_spread / y_spread
    return Correlated(np.clip(r, -1, 1), n, constant, x, y)


def pair_sums(
    pairs: ColumnPairs, cells: Cells, x_origin: Floats, y_origin: Floats
) -> Floats:
    """Return n and the sums of x, y, x², y² and xy, less origins, by (cell, pair)."""
    sums = np.empty((6, cells.size, len(pairs)))
    # Loop over the cells or over the pairs, whichever are fewer.
    if not cells.keys:
        sums[:, 0] = _sums_in_cell(pairs, pairs.x, pairs.y, x_origin, y_origin)
    elif cells.size < len(pairs):
        for cell, rows in enumerate(rows_by_bin(cells.codes, cells.size)):
            x = pairs.x.take(rows, axis=1)
            y = x if pairs.y is pairs.x else pairs.y.take(rows, axis=1)
            sums[:, cell] = _sums_in_cell(pairs, x, y, x_origin, y_origin)
    else:
        for pair, (i, j) in enumerate(zip(pairs.x_places, pairs.y_places, strict=True)):
            sums[..., pair] = _sums_of_pair(
                pairs.x[i], pairs.y[j], x_origin[i], y_origin[j], cells
            )
    return sums


def _unsound(n: Floats, total: Floats, squares: Floats, origin: Floats) -> Mask:
    """Mark the sums that have lost digits, or whose spread may be only rounding."""
    rounding = 1e4 * n * np.square(EPSILON * origin)
    return np.asarray(imprecise(n, total, squares) | (squares < rounding))


def _sums_in_cell(
    pairs: ColumnPairs, x: Array, y: Array, x_origin: Floats, y_origin: Floats
) -> Floats:
    """Return n and the sums of x, y, x², y² and xy for each pair, by matrix product."""
    sums = np.zeros((6, len(x), len(y)))
    step = max(BLOCK // max(len(x), len(y)), 2048)
    for start in range(0, x.shape[1], step):
        rows = slice(start, start + step)
        a = np.subtract(x[:, rows], x_origin, dtype=float)
        b = a if y is x else np.subtract(y[:, rows], y_origin, dtype=float)
        a_total, b_total = a.sum(axis=1), b.sum(axis=1)
        if np.isnan(a_total.sum() + b_total.sum()):
            a_known = _zero_gaps(a)
            b_known = a_known if b is a else _zero_gaps(b)
            sums[0] += _products(a_known, b_known)
            sums[1] += _products(a, b_known)
            sums[2] += _products(a_known, b)
            sums[3] += _products(np.square(a), b_known)
            sums[4] += _products(a_known, np.square(b))
        else:
            sums[0] += a.shape[1]
            sums[1] += a_total[:, None]
            sums[2] += b_total
            sums[3] += np.einsum("ij,ij->i", a, a)[:, None]
            sums[4] += np.einsum("ij,ij->i", b, b)
        sums[5] += _products(a, b)
    return sums[:, pairs.x_places, pairs.y_places]


def _products(a: Floats, b: Floats) -> Floats:
    """Return the sum of products of each row of `a` with each row of `b`."""
    # For a single long row, BLAS starts threads that cost more than they save.
    lone = min(len(a), len(b)) == 1
    return np.asarray(np.einsum("ij,kj->ik", a, b) if lone else a @ b.T)


def _zero_gaps(values: Floats) -> Floats:
    """Set the NaN in `values` to 0. Return 1 where there was a value, and else 0."""
    missing = np.isnan(values)
    np.copyto(values, 0.0, where=missing)
    return np.asarray(1.0 - missing)


def _sums_of_pair(
    x: Array, y: Array, x_origin: Floats | float, y_origin: Floats | float, cells: Cells
) -> Floats:
    """Return n and the sums of x, y, x², y² and xy for each cell."""
    sums = np.zeros((6, cells.size))
    for block in blocks(cells.codes, cells.size, 5):
        terms = np.empty((5, len(block.bins)))
        np.subtract(x[block.rows], x_origin, out=terms[0], dtype=float)
        np.subtract(y[block.rows], y_origin, out=terms[1], dtype=float)
        np.square(terms[:2], out=terms[2:4])
        np.multiply(terms[0], terms[1], out=terms[4])
        missing = np.isnan(terms[0]) | np.isnan(terms[1])
        if missing.any():
            np.copyto(terms, 0.0, where=missing)
            sums[:1] -= block.sum(missing[None])
        sums[0] += block.counts
        sums[1:] += block.sum(terms)
    return sums
