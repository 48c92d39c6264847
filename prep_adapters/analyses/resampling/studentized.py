"""Find the permutation tests that unequal spreads have inflated.

Shuffling gives both groups one spread. If the smaller group is really the more
variable, its mean strays further than any shuffle suggests, even when the true means
are equal. Medians and trimmed means suffer in equal groups too. A studentized test,
which gives each group its own standard error, allows for that.
"""

import math

import numpy as np
from scipy import special, stats

from prep_adapters.analyses.resampling.draws import Draws
from prep_adapters.analyses.resampling.statistics import Statistic, subsets
from prep_adapters.theory.arrays import Floats, Mask
from prep_adapters.theory.scores import z_from_t
from prep_adapters.theory.two_groups import LONG_TAIL, Z_AT_TEN_PERCENT

UNEQUAL_SPREADS = (
    "the groups differ in spread, which inflates a permutation test, so p_rep is a "
    "lower bound from a studentized test"
)
# The level of the tests of equal spreads.
_EVIDENT = 0.05
# A test is inflated if its score is this many times the studentized one.
_INFLATED = 1.1


@np.errstate(all="ignore")
def studentized_bound(
    samples: list[Floats], statistic: Statistic, z: float, draws: Draws
) -> float | None:
    """Return the studentized test's score, if unequal spreads have put `z` above it."""
    if len(samples) == 1 or statistic.function is not None or abs(z) < Z_AT_TEN_PERCENT:
        return None
    unit = max(np.ptp(sample) for sample in samples)
    samples = [sample / unit for sample in samples]
    small, large = sorted(samples, key=len)
    if statistic.is_mean and (len(small) == len(large) or small.std() <= large.std()):
        return None
    # With only two values, equal means imply equal spreads, and shuffling is exact.
    if len(np.unique(np.concatenate(samples))) <= 2:
        return None
    long_tail = np.ptp(large) == 0 or abs(stats.skew(large)) > LONG_TAIL
    if not _spreads_differ(small, large, long_tail=long_tail):
        return None
    t = _t(samples[0][None], samples[1][None], statistic).item()
    # Student's distribution fails on a long tail, and shuffling in very small groups.
    if long_tail:
        weaker = _score_by_shuffling(t, samples, statistic, draws)
    else:
        weaker = z_from_t(t, len(small) - 1).item()
    return weaker if abs(z) > _INFLATED * abs(weaker) else None


def _spreads_differ(small: Floats, large: Floats, *, long_tail: bool) -> bool:
    """Test the spreads by ranks, which one value from a long tail cannot sway.

    That is weak in small groups, so the F test joins it where there is no such tail.
    """
    if stats.fligner(small, large).pvalue < _EVIDENT:
        return True
    if long_tail:
        return False
    ratio = small.var(ddof=1) / large.var(ddof=1)
    return bool(special.fdtrc(len(small) - 1, len(large) - 1, ratio) < _EVIDENT / 2)


def _score_by_shuffling(
    t: float, samples: list[Floats], statistic: Statistic, draws: Draws
) -> float:
    """Return the score of the studentized permutation test."""
    values = np.sort(np.concatenate(samples))

    def shuffled(chosen: Mask) -> Floats:
        return _t(subsets(values, ~chosen), subsets(values, chosen), statistic)

    splits = draws.splits(len(values), len(samples[1]))
    return draws.permutation_score(t, shuffled, splits, 1e-9)[0]


def _t(first: Floats, second: Floats, statistic: Statistic) -> Floats:
    """Return Welch's t, or Yuen's for trimmed means, for rows of sorted values."""
    difference = statistic(second, ordered=True) - statistic(first, ordered=True)
    variance = sum(_squared_error(rows, statistic.trim) for rows in (first, second))
    # Ties can leave no variance, and the differences themselves then give the order.
    return np.asarray(difference / np.sqrt(np.maximum(variance, 1e-24)))


def _squared_error(rows: Floats, trim: float) -> Floats:
    """Return the squared standard error of each sorted row's trimmed mean."""
    n = rows.shape[1]
    # A median's error is judged from the 2√n values around it.
    cut = max(int(min(trim * n, n / 2 - math.sqrt(n))), 0)
    winsorized = np.clip(rows, rows[:, [cut]], rows[:, [n - 1 - cut]])
    kept = n - 2 * cut
    return np.asarray(n * winsorized.var(axis=1) / (kept * (kept - 1)))
