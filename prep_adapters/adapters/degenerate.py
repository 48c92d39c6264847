"""Recognise tests that mean nothing, as their error is zero or only rounding noise."""

import numpy as np

from prep_adapters.core.notes import select_text
from prep_adapters.core.standard_tests import CONSTANT
from prep_adapters.theory.arrays import Array, Floats, Mask

PERFECT_FIT = "the fit is perfect, so its error variance is only rounding noise"
CONSTRAINED = "the coefficient is fixed or constrained"
SEPARATED = "the outcomes are separated, so the coefficient has no finite estimate"
# Beyond this, a standard error is what rounding left of a variance of zero.
_LARGEST_T = 1e13
# A fit loses more digits than a mean does, so its errors are noise from this t on.
PERFECT_FIT_T = 1e10


def zero_variance(t: Floats) -> Array:
    """Return the problem of a t that is only rounding error in constant data."""
    return select_text((np.abs(t) > _LARGEST_T, CONSTANT))


def fits_perfectly(error: float, outcome: Array, precision: float = 1e-14) -> bool:
    """Tell whether a fit's typical error is only rounding noise beside its outcome."""
    low, high = float(outcome.min()), float(outcome.max())
    return bool(error <= (high - low) / PERFECT_FIT_T + precision * max(-low, high))


def is_rounding_noise(squares: Floats) -> Mask:
    """Mark the residual sums of squares that come from a constant outcome.

    Each residual is then a few units in the last binary place, so the sum is tiny and
    has few binary digits. Real data in tiny units use all 53.
    """
    digits = np.ldexp(np.frexp(squares)[0], 32)
    return np.asarray((squares > 0) & (squares < 1e-12) & (digits == np.round(digits)))
