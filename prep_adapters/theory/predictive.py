"""The one model of a replication. Every forecast is an area or a quantile of it.

In units of the original standard error, with true effect theta::

    original     z ~ N(theta, 1 + h)
    replication  x ~ N(theta, 1 / n_ratio + h / sites)

A prior makes theta, given z, a normal mixture; x is then a normal mixture too.
Arrays have one entry per row, or are scalars; components lie on the first axis.
"""

from collections.abc import Callable
from dataclasses import dataclass, fields, replace
from functools import cached_property
from typing import TypeVar

import numpy as np
from scipy import special

from prep_adapters.theory.arrays import Floats, Ints, take_rows
from prep_adapters.theory.cohens_d import sd_ratio_moments
from prep_adapters.theory.roots import find_roots
from prep_adapters.theory.scores import critical_t, t_tail, z_from_t
from prep_adapters.theory.verdicts import GOLDEN_RATIO

# Stands for an infinite replication, so that a zero-variance component keeps its limit.
_LARGEST_RATIO = 1e200
# Standard normal nodes for expectations. A fine even grid copes with the kinks and
# steps of real utilities, which defeat Gauss-Hermite quadrature.
_NODES = np.linspace(-7, 7, 2000)
_NODE_WEIGHTS = special.softmax(-(_NODES**2) / 2)
_Mixture = TypeVar("_Mixture", "Predictive", "Replication")


@dataclass(frozen=True)
class Predictive:
    """The replication's estimate x, oriented so that the observed sign is positive.

    Attributes
    ----------
    z : array
        The original's signed estimate.
    weight, mean, variance : array
        The mixture that describes the true effect, given the original.
    h, n_ratio, sites, alpha : array
        The scenario, with the realization variance as h.
    own_variance, df : array
        The sampling variance of z, and the df of x's t tails. Only a pool of studies
        departs from the defaults: its unit is the next study's standard error.
    """

    z: Floats
    weight: Floats
    mean: Floats
    variance: Floats
    h: Floats | float = 0.0
    n_ratio: Floats | float = 1.0
    sites: Floats | float = 1.0
    alpha: Floats | float = 0.05
    own_variance: Floats | float = 1.0
    df: Floats | float = np.inf

    @cached_property
    def sampling_variance(self) -> Floats:
        """The replication's own sampling variance."""
        return np.asarray(1 / np.minimum(self.n_ratio, _LARGEST_RATIO))

    @cached_property
    def true_variance(self) -> Floats:
        """Each component's variance of the replication's true effect."""
        return self.variance + self.h / self.sites

    @cached_property
    def sd(self) -> Floats:
        """Each component's standard deviation."""
        return np.sqrt(self.true_variance + self.sampling_variance)

    @cached_property
    def _test_variance(self) -> Floats:
        """The variance in the replication's test, which at several sites includes h."""
        shown = np.where(np.greater(self.sites, 1), self.h / self.sites, 0.0)
        return np.asarray(self.sampling_variance + shown)

    @cached_property
    def _critical(self) -> Floats:
        return np.asarray(-special.ndtri(self.alpha / 2))

    def above(self, limit: Floats | float) -> Floats:
        """Return the chance that x exceeds `limit`."""
        return _mix(self.weight, t_tail((self.mean - limit) / self.sd, self.df))

    def p_rep(self) -> Floats:
        """Return the chance of the same sign: Φ(|z| / √2) under Killeen's defaults."""
        return self.above(0.0)

    def p_sig(self) -> Floats:
        """Return the chance of the same sign and a two-sided p below alpha."""
        return self.above(self._critical * np.sqrt(self._test_variance))

    def p_sig_combined(self) -> Floats:
        """Return the chance that the old and new data together are significant."""
        old, new = 1 / self.own_variance, 1 / self._test_variance
        needed = self._critical * np.sqrt(old + new) - np.abs(self.z) * old
        return self.above(needed / new)

    def p_sceptical(self) -> Floats:
        """Return the chance of a sceptical p of at most alpha / 2."""
        k = self._critical / np.sqrt(GOLDEN_RATIO)
        original = z_from_t(self.z / np.sqrt(self.own_variance), self.df)
        # An original at or below k convinces no sceptic, whatever the replication.
        with np.errstate(divide="ignore"):
            doubt = self.own_variance / np.maximum(np.square(original / k) - 1, 0)
        return self.above(k * np.sqrt(self._test_variance + doubt))

    def p_support(self, strong: float) -> Floats:
        """Return the chance that the replication's own p_rep exceeds `strong`.

        That p_rep is Killeen's, and is read for the original's sign.
        """
        own_sd = np.sqrt(2 * (self.sampling_variance + self.h / self.sites))
        return self.above(special.ndtri(strong) * own_sd)

    def at(self, n_ratio: Floats | float) -> "Predictive":
        """Return the forecast for a replication of another size."""
        return replace(self, n_ratio=n_ratio)

    def by_t_test(self, df: Floats) -> "Predictive":
        """Return the forecast for a replication that must estimate its SD, on `df`.

        Its t test is a z test with a stricter limit, which varies with that SD.
        """
        mean, variance = sd_ratio_moments(df)
        critical = critical_t(self.alpha, df)
        return replace(
            self,
            alpha=2 * special.ndtr(-critical * mean),
            variance=self.variance + critical**2 * variance * self.sampling_variance,
        )

    def size_for(
        self, target: float, chance: Callable[["Predictive"], Floats]
    ) -> Floats:
        """Return the n_ratio at which `chance` reaches `target`; inf if none does."""

        def ratio(u: Floats) -> Floats:
            # Maps [0, 1] onto every size from infinite down to nearly nothing.
            with np.errstate(divide="ignore"):
                return np.asarray(np.maximum(1 / u - 1, 1e-100) ** 2)

        def surplus(u: Floats, rows: Ints) -> Floats:
            return chance(select(self, rows).at(ratio(u))) - target

        ceiling = chance(self.at(np.inf))
        start = np.where(np.isnan(ceiling), np.nan, 0.0)
        return ratio(find_roots(surplus, start, np.where(ceiling > target, 1.0, 0.0)))

    def centres(self, estimate: Floats, unit: Floats) -> Floats:
        """Return each component's mean, given what one `unit` of z is worth."""
        shrinkage = np.abs(self.z) - self.mean
        if not np.count_nonzero(shrinkage):
            return np.asarray(estimate + shrinkage)
        signed = np.where(self.z < 0, -unit, unit)
        return np.asarray(estimate - np.where(shrinkage == 0, 0.0, shrinkage * signed))


@dataclass(frozen=True)
class Replication:
    """The replication's estimate in its own units: a mixture of t distributions."""

    weight: Floats
    centre: Floats
    spread: Floats
    df: Floats | float

    def mean(self) -> Floats:
        """Return the expected estimate."""
        return _mix(self.weight, self.centre)

    def below(self, x: Floats | float) -> Floats:
        """Return the chance of an estimate below `x`."""
        return _mix(self.weight, t_tail((x - self.centre) / self.spread, self.df))

    def between(self, low: Floats | float, high: Floats | float) -> Floats:
        """Return the chance of an estimate between two limits."""
        return self.below(high) - self.below(low)

    def interval(
        self, level: Floats | float, critical: Floats | None = None
    ) -> tuple[Floats, Floats]:
        """Return the central interval that holds a share `level`.

        `critical` is the t quantile for that level, if the caller has it already.
        """
        alpha = 1 - level
        critical = critical_t(alpha, self.df) if critical is None else critical
        reach = critical * self.spread
        if len(reach) == 1:
            return (self.centre - reach)[0], (self.centre + reach)[0]
        return (
            self._quantile(alpha / 2, self.centre - reach),
            self._quantile(1 - alpha / 2, self.centre + reach),
        )

    def _quantile(self, share: Floats | float, each: Floats) -> Floats:
        """Solve for the mixture's quantile, which lies among its components' own."""

        def surplus(x: Floats, rows: Ints) -> Floats:
            return np.asarray(select(self, rows).below(x) - take_rows(share, rows))

        return find_roots(surplus, each.min(axis=0), each.max(axis=0))

    def expect(self, function: Callable[[Floats], Floats]) -> Floats:
        """Return the mean of `function` over the estimate, taken as normal."""
        centre, spread = np.broadcast_arrays(self.centre, self.spread)
        means, shape = np.full(centre.size, np.nan), centre.shape
        usable = np.flatnonzero(np.isfinite(centre + spread))
        centre, spread = centre.reshape(-1, 1), spread.reshape(-1, 1)
        for start in range(0, usable.size, 16):  # blocks small enough for the cache
            rows = usable[start : start + 16]
            means[rows] = function(centre[rows] + spread[rows] * _NODES) @ _NODE_WEIGHTS
        return _mix(self.weight, means.reshape(shape))


def select(mixture: _Mixture, rows: Ints) -> _Mixture:
    """Return the distribution of some of the rows."""
    parts = (getattr(mixture, field.name) for field in fields(mixture))
    return type(mixture)(*(take_rows(part, rows) for part in parts))


def _mix(weight: Floats, values: Floats) -> Floats:
    if len(values) == 1:
        return np.asarray(values[0])
    # Dividing by the rounded total keeps a certainty from coming out above 1.
    return np.asarray((weight * values).sum(axis=0) / weight.sum(axis=0))
