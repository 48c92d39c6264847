"""Check the correlations of columns that are far from normal.

The t test of r holds if either column is normal. When both are rare flags or have long
tails, a few rows decide r. The test then finds too much, and Fisher's z varies far more
than 1 / (n - 3) says. For a strong correlation, one long tail is enough to do that.
"""

from collections.abc import Hashable
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from prep_adapters.analyses.moments import Moments, moments, rough_shape
from prep_adapters.analyses.pearson import ColumnPairs, Correlated, pair_sums
from prep_adapters.core.effects import Effects
from prep_adapters.core.grouping import Cells
from prep_adapters.core.notes import WIDENED, first_text, join_notes, select_text
from prep_adapters.theory.arrays import Array, Floats, Ints, Mask
from prep_adapters.theory.scores import z_from_t
from prep_adapters.theory.two_groups import far_stronger

FEW_ROWS_DECIDE = (
    "both columns are so skewed or long-tailed that a few rows decide the correlation "
    "(use method='permutation', or proportions for 0/1 columns)"
)
# Where Fisher's z varies this many times as much as is assumed, 95% limits cover .92.
_INFLATED = 1.25
# Small normal samples seldom reach this kurtosis, or these products in `Shape`.
_LONG_TAILED = 6
_BOTH_SKEWED = 4
_BOTH_LONG = 30
# From this r on, one long tail is enough to matter.
_STRONG_R = 0.3
# Independent columns seldom give a larger r√(n - 1).
_DEPENDENT = 2.5
# A longer column is judged by about this many of its values.
_PART = 4096
# A pair's rows can use their columns' means if their own are within this many SDs.
_OFF_CENTRE = 0.1


class Shape(NamedTuple):
    """How r is distributed, by (cell, pair); NaN where normal theory will do.

    `skewness` and `kurtosis` are products of the two columns' own, the latter less 3.
    Over √n and over n, they are those of r between independent columns. `variance` is
    that of Fisher's z, over what normal theory says.
    """

    skewness: Floats
    kurtosis: Floats
    variance: Floats


@np.errstate(all="ignore")
def check_shape(
    rows: Effects, pairs: ColumnPairs, cells: Cells, found: Correlated, *, exact: bool
) -> Effects:
    """Refuse the misled tests, unless they are `exact`, and widen too small errors."""
    suspect = _suspects(pairs, cells, found)
    if not suspect.any():
        return rows
    shape = _shape(pairs, cells, found.r, suspect & (found.n > 3) & ~found.constant)
    misled = _misled(found.r, found.n, shape).ravel() & (not exact)
    std_error = np.sqrt(shape.variance / (found.n - 3)).ravel()
    widened = (std_error**2 > _INFLATED * rows.std_error**2) & ~misled
    # Between independent columns of any shape, the usual error is right. Widening it
    # for the rows that are high by luck would bias a pool of them.
    widened &= np.abs(found.r * np.sqrt(found.n - 1)).ravel() > _DEPENDENT
    return rows.replace(
        std_error=np.where(widened, std_error, rows.std_error),
        note=join_notes(rows.note, select_text((widened, WIDENED))),
        problem=first_text(rows.problem, select_text((misled, FEW_ROWS_DECIDE))),
    )


def _misled(r: Floats, n: Floats, shape: Shape) -> Mask:
    """Mark the tests that claim far more than a permutation test would.

    Over permutations, r√(n - 1) has mean 0 and variance 1. Its tail is taken from a
    gamma distribution with its skewness or, if its excess kurtosis is over 1, from t.
    """
    z = np.abs(r) * np.sqrt(n - 1)
    towards_r = np.sign(r) * shape.skewness
    skew = np.where(towards_r > _BOTH_SKEWED, towards_r / np.sqrt(n), np.nan)
    # Wilson and Hilferty's normal score of a gamma variable.
    by_skew = 6 / skew * (np.cbrt(1 + skew * z / 2) - 1) + skew / 6
    # Student's t on 4 df has variance 2, and tails as long as a finite kurtosis allows.
    long_tails = shape.kurtosis > np.maximum(n, _BOTH_LONG)
    by_kurtosis = z_from_t(np.where(long_tails, z * np.sqrt(2), np.nan), 4)
    return far_stronger(z, np.fmin(by_skew, by_kurtosis))


def _suspects(pairs: ColumnPairs, cells: Cells, found: Correlated) -> Mask:
    """Mark, by (cell, pair), what is worth a second pass over the data."""
    strong = np.abs(found.r) > _STRONG_R
    x = _screen(pairs.x, cells)
    x_unusual, x_long = _by_pair(x, pairs.x_places, found.x)
    if not (x_unusual | strong).any():
        return x_unusual
    y = x if pairs.y is pairs.x else _screen(pairs.y, cells)
    y_unusual, y_long = _by_pair(y, pairs.y_places, found.y)
    return (x_unusual & y_unusual) | (strong & (x_long | y_long))


class _Screened(NamedTuple):
    """What columns look like, by (column, cell), and the `sd` of any part read."""

    unusual: Mask
    long_tailed: Mask
    sd: Floats | None


def _screen(values: Array, cells: Cells) -> _Screened:
    """Find the columns that are skewed, long-tailed or two-valued."""
    step = 1 if cells.keys else max(values.shape[1] // _PART, 1)
    n, sd, skewness, kurtosis = rough_shape(
        values[:, ::step], cells.codes[::step], cells.size
    )
    # Only two-valued columns have the least kurtosis that their skewness allows.
    two_valued = kurtosis < 1.001 + skewness**2
    # A normal sample's skewness has this standard error, and its kurtosis twice it.
    error = np.sqrt(6 / n)
    normal = np.abs(skewness) < np.maximum(2 * error, 0.5)
    normal &= kurtosis < 3 + np.maximum(4 * error, 0.6)
    long_tailed = (kurtosis > _LONG_TAILED) & ~two_valued
    return _Screened(~normal | two_valued, long_tailed, sd if step > 1 else None)


def _by_pair(columns: _Screened, places: Ints, whole: Moments) -> tuple[Mask, Mask]:
    """Mark, by (cell, pair), where one side is unusual, and where it is long-tailed."""
    unusual, long_tailed = columns.unusual[places].T, columns.long_tailed[places].T
    if columns.sd is None:
        return unusual, long_tailed
    # A part that has missed a long tail has too small an SD.
    missed = whole.sd > 1.05 * columns.sd[places].T
    return unusual | missed, long_tailed | missed


def _shape(pairs: ColumnPairs, cells: Cells, r: Floats, suspect: Mask) -> Shape:
    """Find the shape of r for the pairs that are `suspect`, in a second pass."""
    found = np.full((3, *r.shape), np.nan)
    chosen = np.flatnonzero(suspect.any(axis=0))
    if chosen.size:
        shape, off_centre = _from_powers(pairs.take(chosen), cells, r[:, chosen])
        found[..., chosen] = shape
        # Gaps can leave a pair with rows that are unlike the rest of its columns.
        for pair in chosen[(off_centre & suspect[:, chosen]).any(axis=0)].tolist():
            alone = pairs.alone(pair, pairs.complete(pair))
            found[..., [pair]] = _from_powers(alone, cells, r[:, [pair]])[0]
    return Shape(*np.where(suspect, found, np.nan))


def _from_powers(pairs: ColumnPairs, cells: Cells, r: Floats) -> tuple[Shape, Mask]:
    """Return the shape, and where a pair's means are too far from its columns'."""
    a = _standard_scores(pairs.x, pairs.x_names, cells)
    b = a if pairs.y is pairs.x else _standard_scores(pairs.y, pairs.y_names, cells)

    def means(x: Floats, y: Floats) -> Floats:
        """Return n, and the means of x, y, x², y² and xy, over each pair's rows."""
        sums = pair_sums(replace(pairs, x=x, y=y), cells, *origins)
        sums[1:] /= sums[0]
        return sums

    origins = np.zeros((len(a), 1)), np.zeros((len(b), 1))
    n, a2, b2, a4, b4, a2b2 = means(a * a, b * b)
    _, a3, b1, _, _, a3b = means(a * a * a, b)
    _, a1, b3, _, _, ab3 = means(a, b * b * b)
    kurtosis = np.array([a4 / a2**2, b4 / b2**2])
    excess = np.maximum(kurtosis - 3, 0)
    # The delta method: each row moves r by ab - r (a² + b²) / 2, in standard scores.
    variance = (1 + r**2 / 2) * a2b2 / (a2 * b2)
    variance -= r * (a3b / a2 + ab3 / b2) / np.sqrt(a2 * b2)
    variance += r**2 / 4 * kurtosis.sum(axis=0)
    # Far rows pull r towards themselves, which hides their influence. Their leverage
    # is about the kurtosis over n, and is allowed for as in HC3 standard errors.
    variance /= np.prod(1 - excess / n, axis=0) ** 2
    shape = Shape(
        a3 * b3 / (a2 * b2) ** 1.5, excess.prod(axis=0), variance / (1 - r**2) ** 2
    )
    return shape, np.maximum(a1**2 / a2, b1**2 / b2) > _OFF_CENTRE**2


def _standard_scores(values: Array, names: list[Hashable], cells: Cells) -> Floats:
    """Standardize each column within each cell."""
    known = moments(values, cells.codes, cells.size, names)
    cell = cells.codes if cells.keys else [0]
    scores = np.subtract(values, known.mean[:, cell], dtype=float)
    scores /= np.where(known.sd > 0, known.sd, 1)[:, cell]
    return np.asarray(scores)
