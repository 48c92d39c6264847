"""Tests of two independent groups, from their summaries or their counts."""

import numpy as np
from scipy import special

from prep_adapters.theory.arrays import EPSILON, Floats, Mask
from prep_adapters.theory.scores import z_from_t, z_from_tail

# Beyond this skewness of a difference in means, its t test can be far off. At .25,
# up to .75% of tests of rare events with no true effect would have p_rep over .99.
LARGEST_SKEW = 0.2
# Groups less skewed than this have no long tail, and small normal samples reach it.
LONG_TAIL = 1.0
_SMALLEST_EXPECTED_COUNT = 5
Z_AT_TEN_PERCENT = 1.6448536269514722


@np.errstate(all="ignore")
def pooled_sd(n_a: Floats, sd_a: Floats, n_b: Floats, sd_b: Floats) -> Floats:
    """Return the SD that Cohen's d divides by."""
    # `hypot` avoids squaring, which could leave the range of a float.
    total = np.hypot(sd_a * np.sqrt(n_a - 1), sd_b * np.sqrt(n_b - 1))
    return np.asarray(total / np.sqrt(n_a + n_b - 2))


@np.errstate(all="ignore")
def student(n_a: Floats, n_b: Floats, pooled: Floats) -> tuple[Floats, Floats]:
    """Return the standard error of the difference, and its df, from the pooled SD."""
    return pooled * np.sqrt(1 / n_a + 1 / n_b), n_a + n_b - 2


@np.errstate(all="ignore")
def welch(
    n_a: Floats, sd_a: Floats, n_b: Floats, sd_b: Floats
) -> tuple[Floats, Floats]:
    """Return Welch's standard error of the difference, and its df."""
    error_a, error_b = sd_a / np.sqrt(n_a), sd_b / np.sqrt(n_b)
    std_error = np.hypot(error_a, error_b)
    share_a, share_b = np.square(error_a / std_error), np.square(error_b / std_error)
    return std_error, 1 / (share_a**2 / (n_a - 1) + share_b**2 / (n_b - 1))


def far_stronger(z: Floats, other: Floats) -> Mask:
    """Mark the tests that claim much more than the `other` test of the same means.

    Welch's test and the pooled test part like this when a small group has missed, or
    happened on, the long tail of a skewed outcome.
    """
    z, other = np.abs(z), np.abs(other)
    gain = special.ndtr(z / np.sqrt(2)) - special.ndtr(other / np.sqrt(2))
    return np.asarray((z > Z_AT_TEN_PERCENT) & (z - other > 0.5) & (gain > 0.02))


def weaker_score(t: Floats, df: Floats, other_t: Floats, other_df: Floats) -> Floats:
    """Return the other t test's score where the first is far stronger; else NaN."""
    weaker = np.full(t.shape, np.nan)
    # Scores are slow to find, and a small t cannot claim too much.
    if np.count_nonzero(large := (np.abs(t) > Z_AT_TEN_PERCENT) & ~np.isnan(other_t)):
        z = z_from_t(t[large], np.broadcast_to(df, t.shape)[large])
        other = z_from_t(other_t[large], np.broadcast_to(other_df, t.shape)[large])
        weaker[large] = np.where(far_stronger(z, other), other, np.nan)
    return weaker


@np.errstate(all="ignore")
def pooled_skewness(n: Floats, sd: Floats, skewness: Floats) -> Floats:
    """Return the skewness of the residuals, from groups along the last axis."""
    variance = np.square(sd / sd.max(axis=-1, keepdims=True))
    variance = variance * (n - 1) / np.maximum(n, 1)
    share = n / n.sum(axis=-1, keepdims=True)
    third = (share * skewness * variance**1.5).sum(axis=-1)
    return np.asarray(third / (share * variance).sum(axis=-1) ** 1.5)


@np.errstate(all="ignore")
def too_skewed(n: Floats, sd: Floats, skewness: Floats) -> Mask:
    """Mark the comparisons of means, of groups along the last axis, that skew distorts.

    Among several groups, the least sound comparison is the smallest with the rest.
    """
    n_a = np.where(n > 0, n, np.inf).min(axis=-1)
    n_b = n.sum(axis=-1) - n_a
    imbalance = (n_a**-2.0 - n_b**-2.0) / (1 / n_a + 1 / n_b) ** 1.5
    of_difference = pooled_skewness(n, sd, skewness) * imbalance
    # A few normal values with a wide spread can skew the residuals, but not this.
    weight = np.where(sd > 0, n, 0)
    typical = (weight * skewness).sum(axis=-1) / weight.sum(axis=-1)
    long_tail = np.abs(typical) > LONG_TAIL
    return np.asarray(long_tail & (np.abs(of_difference) > LARGEST_SKEW))


@np.errstate(all="ignore")
def proportions(
    events_a: Floats, n_a: Floats, events_b: Floats, n_b: Floats
) -> tuple[Floats, Mask]:
    """Return the score of a difference in proportions, and where the test was exact.

    It is the score test, or Fisher's mid-p test where an expected count is under 5.
    """
    events_a, n_a, events_b, n_b = np.broadcast_arrays(events_a, n_a, events_b, n_b)
    n, events = n_a + n_b, events_a + events_b
    difference, rate = events_a / n_a - events_b / n_b, events / n
    z = difference / np.sqrt(rate * (1 - rate) * (1 / n_a + 1 / n_b))
    expected = np.minimum(n_a, n_b) * np.minimum(events, n - events) / n
    exact = (expected < _SMALLEST_EXPECTED_COUNT) & np.isfinite(difference)
    z = np.array(z)
    if exact.any():
        tail = _mid_p(events_a[exact], n_a[exact], events_b[exact], n_b[exact])
        z[exact] = np.sign(difference[exact]) * np.maximum(z_from_tail(tail), 0)
    return z, exact


def _mid_p(events_a: Floats, n_a: Floats, events_b: Floats, n_b: Floats) -> Floats:
    """Return Fisher's one-tailed mid-p, in the observed direction, for sparse tables.

    scipy's hypergeometric takes time in proportion to n: a millisecond a table at a
    million. The sparsest cell expects under 5, so its first few terms are enough.
    """
    n, events = n_a + n_b, events_a + events_b
    size = np.minimum(n_a, n_b)
    seen = np.where(n_a <= n_b, events_a, events_b)
    # Count whichever is rarer, events or their absence, in the smaller group.
    seen = np.where(events <= n / 2, seen, size - seen)
    rare = np.minimum(events, n - events)
    direction = np.where(seen * n > size * rare, 1.0, -1.0)
    # Each count's probability, in units of that of 0. It underflows within 400 terms.
    term = np.ones(n.shape)
    tail, total = np.zeros(n.shape), np.zeros(n.shape)
    for count in range(400):
        total += term
        # Counts beyond the one seen weigh 1, that one a half, and the others 0.
        tail += term * (1 + direction * np.sign(count - seen)) / 2
        term *= (rare - count) * (size - count)
        term /= (count + 1) * (n - rare - size + count + 1)
        if not (term > EPSILON * tail).any():
            break
    return tail / total


@np.errstate(all="ignore")
def variance_over_null(a: Floats, b: Floats, n_a: Floats, n_b: Floats) -> Floats:
    """Return the variance of the score test's z, when the true rates are a and b."""
    pooled = (n_a * a + n_b * b) / (n_a + n_b)
    null = pooled * (1 - pooled) * (1 / n_a + 1 / n_b)
    return np.asarray((a * (1 - a) / n_a + b * (1 - b) / n_b) / null)


@np.errstate(all="ignore")
def agresti_caffo(
    events_a: Floats, n_a: Floats, events_b: Floats, n_b: Floats
) -> Floats:
    """Return a standard error of the difference that holds up with few events."""
    a, b = (events_a + 1) / (n_a + 2), (events_b + 1) / (n_b + 2)
    return np.asarray(np.sqrt(a * (1 - a) / (n_a + 2) + b * (1 - b) / (n_b + 2)))


@np.errstate(all="ignore")
def risk_ratio(
    events_a: Floats, n_a: Floats, events_b: Floats, n_b: Floats
) -> tuple[Floats, Floats]:
    """Return the ratio of two proportions, and the standard error of its log.

    A half is added to each count where one is zero. Between unequal groups that can
    give the ratio another direction than the proportions have, and both are then NaN.
    """
    empty = np.minimum(events_a, events_b) == 0
    empty |= (events_a == n_a) & (events_b == n_b)
    observed = np.sign(events_a * n_b - events_b * n_a)
    half = np.where(empty, 0.5, 0.0)
    a, b = events_a + half, events_b + half
    n_a, n_b = n_a + 2 * half, n_b + 2 * half
    a = np.where(np.sign(a * n_b - b * n_a) == observed, a, np.nan)
    return a / n_a / (b / n_b), np.sqrt(1 / a - 1 / n_a + 1 / b - 1 / n_b)
