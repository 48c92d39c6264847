"""Beliefs about the true effect, and their form as text in a table."""

import math
import re
from abc import ABC, abstractmethod
from dataclasses import dataclass
from numbers import Real
from typing import NamedTuple

import numpy as np
from scipy import special

from prep_adapters.theory import published
from prep_adapters.theory.arrays import NAN, Components, Floats, Ints
from prep_adapters.theory.scales import SCALES

# A score beyond this is as good as infinite, and its square is still a float.
_LARGEST_Z = 1e100


class Units(NamedTuple):
    """What one unit of z is worth, as Cohen's d and on the working scale."""

    d: Floats = NAN
    estimate: Floats = NAN


class Prior(ABC):
    """A prior on the true effect. Its `str` is the text that `parse_prior` reads."""

    # The scale of estimates that the prior is about, if it is about estimates.
    scale = ""

    @abstractmethod
    def posterior(self, z: Floats, noise: Floats, units: Units) -> Components:
        """Return the true effect given z ~ N(effect, noise), with z's sign positive."""


@dataclass(frozen=True)
class FlatPrior(Prior):
    """Killeen's prior, under which every effect size is as likely as any other."""

    def __str__(self) -> str:
        return "flat"

    def posterior(self, z: Floats, noise: Floats, units: Units) -> Components:
        """Centre the true effect on the observed one."""
        return np.ones((1, 1)), np.abs(z)[None], np.atleast_2d(noise)


@dataclass(frozen=True)
class NormalPrior(Prior):
    """A normal prior on the true effect, in units of Cohen's d.

    Parameters
    ----------
    mean : float
        The expected effect. It lies on the estimate's own axis, so a positive mean
        counts against a negative result. Results without a sign need a mean of 0.
    variance : float
        The variance of true effects, above 0.

    Examples
    --------
    >>> import prep_adapters as prep
    >>> sceptical = prep.NormalPrior(0, 0.1)
    >>> round(prep.from_d(0.5, 30, 30, prior=sceptical), 3)
    0.807
    """

    mean: float
    variance: float

    def __post_init__(self) -> None:
        if not (isinstance(self.mean, Real) and isinstance(self.variance, Real)):
            raise TypeError(f"NormalPrior takes two numbers, got {self!r}.")
        if not (math.isfinite(self.mean) and 0 < self.variance < math.inf):
            raise ValueError(
                f"NormalPrior needs a finite mean and a finite variance above 0, got "
                f"{self!r}. For a flat prior, pass prior=None."
            )

    def __str__(self) -> str:
        return f"normal(mean={float(self.mean)}, variance={float(self.variance)})"

    def posterior(self, z: Floats, noise: Floats, units: Units) -> Components:
        """Weigh the prior and the result by their precisions."""
        expected = self.mean / np.where(z < 0, -units.d, units.d)
        data_weight = self.variance / (self.variance + noise * np.square(units.d))
        mean = expected + data_weight * (np.abs(z) - expected)
        return np.ones((1, 1)), mean[None], np.atleast_2d(data_weight * noise)


@dataclass(frozen=True)
class MixturePrior(Prior):
    """Zero-mean normals on the true effect.

    The SDs are in standard errors or, given a `scale`, on that scale's working units.
    """

    weights: tuple[float, ...]
    sds: tuple[float, ...]
    scale: str = ""

    def __str__(self) -> str:
        if self == COCHRANE:
            return "cochrane"
        weights, sds = (" ".join(map(str, part)) for part in (self.weights, self.sds))
        scale = f", scale={self.scale}" if self.scale else ""
        return f"empirical(weights={weights}, sds={sds}{scale})"

    def posterior(self, z: Floats, noise: Floats, units: Units) -> Components:
        """Shrink within each component, and reweigh them by how well they fit z."""
        size = np.minimum(np.abs(z), _LARGEST_Z)
        unit = units.estimate if self.scale else 1.0
        variance = np.square(np.array(self.sds)[:, None] / unit)
        fit = np.log(self.weights)[:, None] + log_density(size, variance + noise)
        data_weight = variance / (variance + noise)
        return special.softmax(fit, axis=0), data_weight * size, data_weight * noise


@dataclass(frozen=True)
class PublishedPrior(Prior):
    """What real replications have shown about published findings."""

    parameters: published.Parameters = published.FITTED

    def __str__(self) -> str:
        return "published"

    def posterior(self, z: Floats, noise: Floats, units: Units) -> Components:
        """Apply the fitted model, which reads z in units of its own noise."""
        sd = np.sqrt(noise)
        size = np.minimum(np.abs(z), _LARGEST_Z) / sd
        weight, mean, variance = published.posterior(size, self.parameters)
        return weight, mean * sd, variance * noise


@dataclass(frozen=True, eq=False)
class PriorPerRow(Prior):
    """Row i has `priors[codes[i]]`, as in a stack of tables with different priors."""

    priors: tuple[Prior, ...]
    codes: Ints

    def posterior(self, z: Floats, noise: Floats, units: Units) -> Components:
        """Give each row its own posterior, padded with components of no weight."""
        z, noise, d, estimate = np.broadcast_arrays(z, noise, *units)
        masks = [self.codes == code for code in range(len(self.priors))]
        parts = []
        for prior, at in zip(self.priors, masks, strict=True):
            own = prior.posterior(z[at], noise[at], Units(d[at], estimate[at]))
            parts.append(np.array(np.broadcast_arrays(*own)))
        whole = np.zeros((3, max(part.shape[1] for part in parts), z.size))
        for part, at in zip(parts, masks, strict=True):
            whole[1:, :, at] = part[1:, :1]
            whole[:, : part.shape[1], at] = part
        return whole[0], whole[1], whole[2]


FLAT = FlatPrior()
# Van Zwet, Schwab and Senn's (2021) fit to the trials in the Cochrane database.
COCHRANE = MixturePrior((0.32, 0.31, 0.30, 0.07), (0.61, 1.42, 2.16, 5.64))
_NAMED = {str(prior): prior for prior in (FLAT, COCHRANE, PublishedPrior())}
_NORMAL = re.compile(r"normal\(mean=([^,]+), variance=([^,]+)\)")
_NUMBERS = r"[-+.e\d ]+"
_SIGNED = "|".join(name for name, scale in SCALES.items() if scale.signed)
_MIXTURE = re.compile(
    rf"empirical\(weights=({_NUMBERS}), sds=({_NUMBERS})(?:, scale=({_SIGNED}))?\)"
)


def log_density(z: Floats, variance: Floats) -> Floats:
    """Return the log density of N(0, variance) at z, up to a constant."""
    return -0.5 * (np.log(variance) + np.square(z) / variance)


def looks_like_prior(text: str) -> bool:
    """Tell whether `text` begins as a recorded prior does."""
    return text.strip().lower().startswith((*_NAMED, "normal(", "empirical("))


def parse_prior(text: str) -> Prior:
    """Return the prior that `text` names or records."""
    name = text.strip().lower()
    if name in _NAMED:
        return _NAMED[name]
    if match := _NORMAL.fullmatch(name):
        return NormalPrior(float(match[1]), float(match[2]))
    if match := _MIXTURE.fullmatch(name):
        weights, sds = (tuple(map(float, match[part].split())) for part in (1, 2))
        if len(weights) == len(sds) and min(weights, default=0) > 0 and min(sds) >= 0:
            return MixturePrior(weights, sds, match[3] or "")
    raise ValueError(
        f"prior={text!r} is unknown. Use None, 'published', 'cochrane', 'empirical', "
        "prep.NormalPrior(mean, variance) or the result of prep.fit_prior(table)."
    )
