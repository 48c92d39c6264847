"""The joint probability of correlated results."""

from typing import Any

import numpy as np
import pandas as pd
from scipy import stats

from prep_adapters.checks.errors import shown
from prep_adapters.checks.limits import MAX_CORRELATED, check_limit
from prep_adapters.checks.numbers import numbers
from prep_adapters.core.effects import Effects
from prep_adapters.theory.arrays import Floats, Mask, known
from prep_adapters.theory.scores import z_from_tail


def read_correlation(given: Any, e: Effects, counted: Mask) -> Floats:
    """Return the correlation of the rows that count, each turned to its own sign."""
    terms, outcomes = (
        np.broadcast_to(x, counted.shape)[counted] for x in (e.term, e.outcome)
    )
    labels = outcomes if len(set(outcomes)) > len(set(terms)) else terms
    mend = "Choose fewer terms, or rely on p_rep_min and p_rep_max."
    check_limit(len(labels), MAX_CORRELATED, "correlated results", mend)
    if isinstance(given, pd.DataFrame) and given.index.dtype.kind not in "iu":
        if absent := [t for t in labels if t not in given.index or t not in given]:
            raise KeyError(
                f"correlation has no row and column labelled {shown(absent[0])}. Label "
                "it by term or outcome, or pass .to_numpy() to match it by position."
            )
        if len(set(labels)) < len(labels):
            raise ValueError("The table repeats a term: pass correlation.to_numpy().")
        given = given.loc[list(labels), list(labels)]
    matrix = numbers(given, "correlation")
    if matrix.shape == (len(counted),) * 2:
        matrix = matrix[np.ix_(counted, counted)]
    if matrix.shape != (len(labels),) * 2:
        raise ValueError(
            f"correlation must be {len(labels)} by {len(labels)}, one row for each "
            f"result that counts, but its shape is {matrix.shape}."
        )
    if np.any(counted & ~e.of_scale("signed")):
        raise ValueError(
            "correlation= needs each result's sign, which F, chi-square and bare "
            "two-sided p values lack. Use a tidy table of signed results, or rely on "
            "p_rep_min and p_rep_max."
        )
    signs = np.where(e.z[counted] < 0, -1.0, 1.0)
    if known(e.z[counted]).all():
        _check(matrix)
    return matrix * signs * signs[:, None]


def all_succeed(chances: Floats, correlation: Floats) -> Floats:
    """Return the chance that correlated normals, with these margins, all exceed 0."""
    if np.isnan(chances).any():
        return np.full(1, np.nan)
    # Clipping removes the negative eigenvalues that rounding leaves.
    values, vectors = np.linalg.eigh(correlation)
    covariance = (vectors * np.maximum(values, 0)) @ vectors.T
    # The integral is randomised; a fixed seed makes it repeatable.
    normal = stats.multivariate_normal(cov=covariance, allow_singular=True, seed=0)
    normal.maxpts = 200_000
    return np.atleast_1d(normal.cdf(-z_from_tail(chances)))


def _check(matrix: Floats) -> None:
    if not np.allclose(np.diag(matrix), 1, atol=1e-6):
        fault = "have 1 on its diagonal (divide a covariance matrix by the SDs)"
    elif not np.allclose(matrix, matrix.T, atol=1e-6):
        fault = "be symmetric, with no missing value"
    elif np.linalg.eigvalsh(matrix)[0] < -1e-6:
        fault = "be positive semi-definite: no variables can be correlated like this"
    else:
        return
    raise ValueError(f"correlation must {fault}.")
