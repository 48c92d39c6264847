"""Tell which coefficients a design matrix identifies, in any units and offsets."""

import numpy as np

from prep_adapters.theory.arrays import EPSILON, Floats, Mask

# Designs conditioned better than this trouble none of statsmodels' solvers.
_SAFE = 1e-7


def clearly_full_rank(design: Floats, singular_values: Floats | None = None) -> bool:
    """Tell cheaply that nothing can be wrong. False only means: look closer."""
    rows, columns = design.shape
    if singular_values is None:
        # If some of the rows have full rank, so have all of them.
        some = design[:: max(1, rows // (200 + 10 * columns)) | 1]
        singular_values = np.asarray(np.linalg.svd(some, compute_uv=False), float)
    return len(singular_values) == columns and bool(
        singular_values.min() > _SAFE * singular_values.max()
    )


def identified(design: Floats) -> tuple[Mask, int]:
    """Return which coefficients are identified, and the design's rank.

    A coefficient is identified if it has no part in any combination of the columns
    that gives zero. Columns are centred and scaled first, so that a timestamp is not
    taken for a copy of the intercept.
    """
    rows, columns = design.shape
    if not rows:
        return np.zeros(columns, bool), 0
    size = np.abs(design).max(axis=0)
    design = design / np.where(size > 0, size, 1)
    means = design.mean(axis=0)
    centred = design - means
    # Taking the mean off leaves each value's rounding error, which can then be large.
    spread = np.sqrt(np.mean(centred**2, axis=0))
    flat = spread <= 8 * EPSILON
    spread[flat], centred[:, flat] = 1, 0
    noise = 1e-11 + 8 * EPSILON / spread.min()
    square = np.linalg.qr(centred / (spread * np.sqrt(rows)), mode="r")
    _, values, vectors = np.linalg.svd(square)
    constant = vectors[np.count_nonzero(values > noise) :]
    constant[np.abs(constant) < max(1e-8, min(noise, 1e-3))] = 0
    # Each null vector of the centred design combines the columns into a constant. Only
    # the combinations whose constant is 0 are null vectors of the design itself.
    parts = constant * means / spread
    level = parts.sum(axis=1)
    level[np.abs(level) <= noise * np.abs(parts).sum(axis=1) + 1e-13] = 0
    null = constant
    if level.any():
        pivot = np.argmax(np.abs(level))
        share = np.outer(level / level[pivot], constant[pivot])
        null = constant - share
        null[np.abs(null) <= 1e-8 * np.abs(share)] = 0
        null = np.delete(null, pivot, axis=0)
    return np.asarray(~null.any(axis=0)), columns - len(null)
