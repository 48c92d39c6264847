"""Find the coefficients that a skewed outcome has misled.

This is the t test's rule, for any design. A coefficient is a weighted sum of the
outcomes. If a few rows carry most of the weight and happen on a long tail, the usual
standard error is far too small.
"""

import numpy as np

from prep_adapters.analyses.regression.least_squares import Fit, Solution
from prep_adapters.theory.arrays import Floats, Ints, Mask
from prep_adapters.theory.scores import z_from_t
from prep_adapters.theory.two_groups import (
    LARGEST_SKEW,
    LONG_TAIL,
    Z_AT_TEN_PERCENT,
    far_stronger,
)

COEFFICIENT_TOO_SKEWED = (
    "the outcome is too skewed for a coefficient that rests on so few rows (compare "
    "two groups with permutation or, for a 0/1 outcome, proportions, or model the "
    "outcome's log or rank)"
)
# Weights found at a time: few enough to stay in the processor's cache.
_BLOCK = 1 << 16


@np.errstate(all="ignore")
def misled(x: Floats, y: Floats, fit: Fit, *, intercept: bool) -> Mask:
    """Mark the coefficients to refuse. Each step is dearer, and has fewer to check."""
    refused = np.zeros(x.shape[1], bool)
    t = fit.estimate / fit.std_error
    large = np.isfinite(t) & (np.abs(t) > Z_AT_TEN_PERCENT)
    large[0] &= not intercept
    if fit.solution is None or not large.any():
        return refused
    residuals = fit.solution.residuals(x, y)
    skew = abs(_skewness(residuals))
    if skew <= LONG_TAIL or skew * fit.solution.largest_weight <= LARGEST_SKEW:
        return refused
    terms = np.flatnonzero(large)
    robust = _robust_scores(x, residuals, t[terms], fit.solution, terms)
    for term in terms[far_stronger(z_from_t(t[terms], fit.df), robust)]:
        weights = fit.solution.weights(x, np.array([term]))[0]
        # Take each side of the contrast alone: two small groups would cancel out,
        # though either can happen on the tail.
        sides = np.bincount(weights > 0, weights * weights**2)
        distorted = skew * np.abs(sides).max() > LARGEST_SKEW
        # A few normal values with a wide spread can skew the residuals as a whole,
        # but not those of the heavy rows, or of the light ones, taken alone.
        heavy = weights**2 > 1 / len(weights)
        refused[term] = distorted and (
            _has_long_tail(residuals[~heavy]) or _has_long_tail(residuals[heavy])
        )
    return refused


def _robust_scores(
    x: Floats, residuals: Floats, t: Floats, solution: Solution, terms: Ints
) -> Floats:
    """Return the score test of each term, with each row's own squared residual."""
    variance = np.zeros(len(terms))
    step = max(_BLOCK // len(terms), len(terms))
    for start in range(0, len(x), step):
        rows = slice(start, start + step)
        weights = solution.weights(x[rows], terms)
        without_term = residuals[rows] + t[:, None] * weights
        without_term *= weights
        variance += np.einsum("ij,ij->i", without_term, without_term)
    return np.asarray(t / np.sqrt(variance))


def _has_long_tail(values: Floats) -> bool:
    """Tell whether values are more skewed than a normal sample of their size."""
    if len(values) < 3:
        return False
    return abs(_skewness(values)) > max(LONG_TAIL, 2.5 * (6 / len(values)) ** 0.5)


def _skewness(values: Floats) -> float:
    """Return what scipy's `skew` does, in a small part of its time."""
    values = values - values.mean()
    third = np.einsum("i,i,i->", values, values, values)
    return float(third * len(values) ** 0.5 / (values @ values) ** 1.5)
