"""What a study's design says about Cohen's d, and about a replication's df."""

import numpy as np
from numpy.typing import ArrayLike

from prep_adapters.theory.arrays import Array, Floats, Mask, fill

TWO_SAMPLE, PAIRED, ONE_SAMPLE = "two-sample", "paired", "one-sample"
# A slope, a correlation or an F test, with one independent row per subject.
BETWEEN = "between"
# Several rows per subject or cluster. `n` counts those units, and d is undefined.
CLUSTERED = "clustered"
# The mean of several studies.
POOLED = "pooled"
DESIGNS = (TWO_SAMPLE, PAIRED, ONE_SAMPLE, BETWEEN, CLUSTERED, POOLED)


def is_between(design: Array) -> Mask:
    """Mark the designs that compare different subjects."""
    return np.asarray((design == TWO_SAMPLE) | (design == BETWEEN))


def is_one_group(design: Array) -> Mask:
    """Mark the designs with one value, or one difference, per subject."""
    return np.asarray((design == PAIRED) | (design == ONE_SAMPLE))


def kappa(design: Array, n: Floats, n_group: Floats, n_reference: Floats) -> Floats:
    """Return d over t. Groups whose sizes are not given are taken as equal."""
    with np.errstate(divide="ignore", invalid="ignore"):
        two_groups = np.sqrt(fill(1 / n_group + 1 / n_reference, 4 / n))
        one_group = np.where(is_one_group(design), 1 / np.sqrt(n), np.nan)
    return np.where(is_between(design), two_groups, one_group)


def d_se(design: Array, n: Floats, n_group: Floats, n_reference: Floats) -> Floats:
    """Return Killeen's standard error of d; NaN for four subjects or fewer."""
    n = np.where(n > 4, n, np.nan)
    allowance = np.where(is_between(design), np.sqrt(n / (n - 4)), 1.0)
    return np.asarray(kappa(design, n, n_group, n_reference) * allowance)


def n_from_df(design: Array, df: Floats, df_num: Floats) -> Floats:
    """Count the subjects of a t test or one-way F test; NaN for Welch's df."""
    df_num = fill(df_num, 1)
    n = np.where(is_one_group(design), df / df_num + 1, np.nan)
    n = np.where(is_between(design), df + df_num + 1, n)
    return np.where(np.isfinite(n) & (n == np.round(n)), n, np.nan)


def shows_unequal_groups(design: Array, n: Floats, df: Floats) -> Mask:
    """Mark the Welch tests with fewer df than two equal groups could have given."""
    return np.asarray(
        (design == TWO_SAMPLE) & (df != np.round(df)) & (df < n / 2 - 1.5)
    )


def df_from_n(design: Array, n: Floats) -> Floats:
    """Return the df of a design's pooled or paired t test."""
    return np.select(
        [design == TWO_SAMPLE, is_one_group(design)], [n - 2, n - 1], np.nan
    )


def n_parameters(design: Array, n: Floats, df: Floats) -> Floats:
    """Return how many df a test spends on its parameters, whatever its size."""
    welch = (design == TWO_SAMPLE) | (df != np.round(df))
    counted = np.where(welch | ~np.isfinite(df), np.nan, np.maximum(n - df, 1))
    return fill(counted, np.where(is_one_group(design), 1, 2))


def replication_df(
    df: ArrayLike, n_parameters: ArrayLike, n_ratio: ArrayLike
) -> Floats:
    """Return the error df of the same test in a study `n_ratio` times as large."""
    return np.asarray(np.multiply(n_ratio, np.add(df, n_parameters)) - n_parameters)
