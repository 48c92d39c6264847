"""Meta-analysis of many literatures at once. `sets` gives each study's literature."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from prep_adapters.theory.arrays import Floats, Ints
from prep_adapters.theory.roots import find_roots

# REML's likelihood can have two peaks, so it is first searched over these multiples of
# the largest variance between studies that the data allow.
_GRID = np.append(0, np.geomspace(1e-7, 1, 60))


class Pooled(NamedTuple):
    """One entry per literature."""

    mean: Floats
    std_error: Floats
    df: Floats
    tau2: Floats
    q: Floats
    i2: Floats


@dataclass(frozen=True)
class _Studies:
    effect: Floats
    variance: Floats
    sets: Ints
    size: int

    def total(self, values: Floats | None = None) -> Floats:
        return np.bincount(self.sets, values, self.size).astype(float)

    def fit(self, tau2: Floats) -> tuple[Floats, Floats, Floats]:
        """Return the weights, the weighted means, and the squared residuals."""
        weight = 1 / (self.variance + tau2[self.sets])
        mean = self.total(weight * self.effect) / self.total(weight)
        return weight, mean, np.square(self.effect - mean[self.sets])

    def q(self, tau2: Floats) -> Floats:
        weight, _, squares = self.fit(tau2)
        return self.total(weight * squares)

    def solve(
        self, equation: Callable[[Floats], Floats], low: Floats, high: Floats
    ) -> Floats:
        """Return each literature's tau2 at which `equation` is zero."""

        def at_rows(tau2: Floats, rows: Ints) -> Floats:
            every = np.zeros(self.size)
            every[rows] = tau2
            return equation(every)[rows]

        return find_roots(at_rows, low, high)


@np.errstate(all="ignore")
def pool_studies(
    effect: Floats, std_error: Floats, sets: Ints, size: int, method: str
) -> Pooled:
    """Pool by "pm", "dl" or "reml", or as a "fixed" effect. NaN for under two studies.

    A random-effects mean has Knapp and Hartung's standard error, but never one below
    the plain one, and a t reference.
    """
    unit = medians(std_error, sets, size)  # so that tolerances hold in any units
    s = _Studies(effect / unit[sets], np.square(std_error / unit[sets]), sets, size)
    df = np.where(s.total() > 1, s.total() - 1, np.nan)
    none = np.zeros(size)
    weight, _, squares = s.fit(none)
    q = s.q(none)
    typical = df / (s.total(weight) - s.total(weight**2) / s.total(weight))
    # No estimate of tau2 is larger than this.
    largest = 2 * (s.total(squares) + s.total(s.variance))
    tau2 = np.maximum(q - df, 0) * typical / df
    i2 = tau2 / (tau2 + typical)
    if method == "pm":
        tau2 = s.solve(lambda x: s.q(x) / df - 1, none, np.where(q > df, largest, 0))
    elif method == "reml":
        tau2 = _reml(s, largest)
    if method == "fixed":
        tau2, inflation, df = none, np.ones(size), np.full(size, np.inf)
    else:
        i2, inflation = tau2 / (tau2 + typical), np.maximum(s.q(tau2) / df, 1)
    weight, mean, _ = s.fit(tau2)
    error = np.sqrt(inflation / s.total(weight))
    found = (mean * unit, error * unit, df, tau2 * unit**2, q, i2)
    return Pooled(*(np.where(np.isnan(df), np.nan, values) for values in found))


def medians(values: Floats, sets: Ints, size: int) -> Floats:
    """Return each literature's median of the values that are known."""
    return trimmed_means(values, sets, size, 0.5)


def trimmed_means(values: Floats, sets: Ints, size: int, share: float) -> Floats:
    """Return each literature's mean, without this share of its values at each end."""
    values, sets = values[~np.isnan(values)], sets[~np.isnan(values)]
    order = np.lexsort((values, sets))
    values, sets, counts = values[order], sets[order], np.bincount(sets, minlength=size)
    place = np.arange(len(sets)) - (np.cumsum(counts) - counts)[sets]
    cut = np.minimum((share * counts).astype(int), (counts - 1) // 2)
    kept = (place >= cut[sets]) & (place < (counts - cut)[sets])
    with np.errstate(invalid="ignore"):
        return np.bincount(sets[kept], values[kept], size) / np.bincount(
            sets[kept], minlength=size
        )


def _reml(s: _Studies, largest: Floats) -> Floats:
    def log_likelihood(tau2: Floats) -> Floats:
        weight, _, squares = s.fit(tau2)
        return s.total(np.log(weight) - weight * squares) - np.log(s.total(weight))

    def slope(tau2: Floats) -> Floats:
        weight, _, squares = s.fit(tau2)
        total = s.total(weight)
        return (s.total(weight**2 * (squares + 1 / total[s.sets])) - total) / total

    best = np.argmax([log_likelihood(share * largest) for share in _GRID], axis=0)
    low, high = (
        _GRID[np.clip(best + step, 0, len(_GRID) - 1)] * largest for step in (-1, 1)
    )
    return s.solve(slope, low, np.where(slope(low) > 0, high, low))
