"""Least squares that stays right at any offset and in any units.

statsmodels' pseudo-inverse of the raw design loses the answer when columns have a
large offset or very different units, so here they are centred and scaled first.
"""

from typing import NamedTuple

import numpy as np

from prep_adapters.theory.arrays import EPSILON, Floats, Ints

# Rows factored at a time: few enough to stay in the processor's cache.
_BLOCK = 2048
# Wide designs are quicker with more, but factoring holds three copies of the block.
_LARGEST_BLOCK = 4096


class Solution(NamedTuple):
    """What it takes to go back from a fit to its rows.

    Attributes
    ----------
    centre : array
        What was subtracted from each column of x, and then from y.
    slopes : array
        Coefficients of the centred columns, which fit y even if some are collinear.
    sigma : float
        The residual SD.
    to_weights : array
        A row for each coefficient, which takes the centred columns to its weights.
    largest_weight : float
        No weight is larger than this.
    """

    centre: Floats
    slopes: Floats
    sigma: float
    to_weights: Floats
    largest_weight: float

    def residuals(self, x: Floats, y: Floats) -> Floats:
        """Return the residuals, in units of their SD."""
        residuals = x @ -self.slopes
        residuals += y
        residuals -= self.centre[-1] - self.centre[:-1] @ self.slopes
        residuals /= self.sigma
        return residuals

    def weights(self, x: Floats, terms: Ints) -> Floats:
        """Return each row's weight in each coefficient; their squares sum to 1."""
        to_weights = self.to_weights[terms]
        weights = to_weights @ x.T
        weights -= (to_weights @ self.centre[:-1])[:, None]
        return weights


class Fit(NamedTuple):
    """Coefficients, NaN where they are not identified, and the fit's statistics."""

    estimate: Floats
    std_error: Floats
    df: float
    n: float
    r_squared: float
    solution: Solution | None = None


def least_squares(x: Floats, y: Floats, *, intercept: bool) -> Fit:
    """Regress `y` on `x`, whose first column is 1 if there is an `intercept`."""
    n, k = x.shape
    unknown = np.full(k, np.nan)
    if n < 2:
        return Fit(unknown, unknown, 0, n, np.nan)
    # Arrays of length k + 1 hold the columns of x, and then y.
    low = np.append(x.min(axis=0), y.min())
    high = np.append(x.max(axis=0), y.max())
    centre = np.zeros(k + 1)
    if intercept:
        centre[1:] = low[1:] / 2 + high[1:] / 2
    unit = np.maximum(high - centre, centre - low)
    constant = unit <= 2 * EPSILON * np.abs(centre)  # it varies only by rounding
    triangle = _triangle(x, y, centre, np.where(constant, np.inf, unit))
    unit[constant] = np.where(centre == 0, 1, np.abs(centre))[constant]
    rounding = EPSILON * (1 + np.abs(centre) / unit)

    # Directions in which the design varies by no more than its rounding are dropped.
    u, singular, vt = np.linalg.svd(triangle[:, :k], full_matrices=False)
    kept = singular > np.sqrt(n) * (np.abs(vt) @ (rounding[:k] / 2 + 1e-13))
    u, singular, vt = u[:, kept], singular[kept], vt[kept]
    df = n - len(singular)
    if df < 1:
        return Fit(unknown, unknown, df, n, np.nan)
    projected = u.T @ triangle[:, k]
    scaled = vt.T @ (projected / singular)
    residual = float(np.linalg.norm(triangle[:, k] - u @ projected))
    sigma = residual / np.sqrt(df)
    if sigma <= 1e-13 + rounding @ np.abs(np.append(scaled, 1)) / 2:
        sigma = 0.0  # a perfect fit, but for rounding

    # Each original coefficient is a contrast of the scaled ones.
    contrasts = np.eye(k)
    contrasts[0] -= centre[:k] / unit[:k]
    along = contrasts @ vt.T
    outside = np.linalg.norm(contrasts - along @ vt, axis=1)
    identified = outside < 1e-6 + 1e-14 * np.linalg.norm(contrasts, axis=1)
    to_units = unit[k] / unit[:k]
    estimate = np.where(identified, contrasts @ scaled * to_units, np.nan)
    estimate[0] += centre[k]
    along /= singular
    lengths = np.linalg.norm(along, axis=1)
    std_error = sigma * lengths * to_units
    with np.errstate(all="ignore"):  # a coefficient that is not identified has none
        to_weights = (along / singular) @ vt / unit[:k] / lengths[:, None]
    # A weight's square is at most its row's leverage, and scaled values are at most 1.
    largest_weight = np.sqrt(k) / singular.min(initial=np.inf)
    solution = Solution(
        centre, scaled * to_units, sigma * unit[k], to_weights, largest_weight
    )
    # R² is about the mean if the design spans a constant, with an intercept or not.
    outcome, ones = triangle[:, k], triangle[:, k + 1]
    centred = intercept or bool(np.allclose(ones, u @ (u.T @ ones), 0, 1e-8 * n**0.5))
    total = np.linalg.norm(
        outcome - ones * (ones @ outcome) / n if centred else outcome
    )
    has_slopes = len(singular) > centred
    r_squared = float(1 - (residual / total) ** 2) if has_slopes and total else np.nan
    return Fit(estimate, std_error, df, n, r_squared, solution)


def _triangle(x: Floats, y: Floats, centre: Floats, unit: Floats) -> Floats:
    """Return R in the QR factoring of the scaled x and y, and of a column of ones.

    Factoring a block of rows at a time gives the same R, and needs no copy of x.
    """
    n, k = x.shape
    step = min(max(_BLOCK, 4 * k), _LARGEST_BLOCK)
    triangle = np.empty((0, k + 2))
    for start in range(0, n, step):
        rows = slice(start, start + step)
        stacked = np.empty((len(triangle) + len(y[rows]), k + 2), order="F")
        stacked[: len(triangle)] = triangle
        stacked[len(triangle) :, k + 1] = 1
        block = stacked[len(triangle) :, : k + 1]
        np.subtract(x[rows], centre[:k], out=block[:, :k])
        np.subtract(y[rows], centre[k], out=block[:, k])
        block /= unit
        triangle = np.asarray(np.linalg.qr(stacked, mode="r"))
    return triangle
