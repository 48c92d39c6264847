"""The statistics that resampling can compare, each taken along rows."""

import inspect
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from prep_adapters.checks.errors import check_choice
from prep_adapters.theory import designs
from prep_adapters.theory.arrays import Floats, Mask

# The share cut from each end. A median is a mean with everything else cut.
_TRIMS = {"mean": 0.0, "median": 0.5, "trimmed_mean": 0.2}
_SYNONYMS = {
    np.mean: "mean",
    np.nanmean: "mean",
    np.median: "median",
    np.nanmedian: "median",
}


@dataclass(frozen=True)
class Statistic:
    """A named measure of location, or the user's own function of one sample."""

    name: str
    trim: float = 0.0
    function: Callable[..., Any] | None = None
    takes_axis: bool = False

    @classmethod
    def of(cls, given: object) -> "Statistic":
        """Read the `statistic` argument."""
        given = next((name for f, name in _SYNONYMS.items() if f is given), given)
        if not callable(given):
            name = check_choice("statistic", given, list(_TRIMS))
            return cls(name.replace("_", " ") + "s", _TRIMS[name])
        try:
            takes_axis = "axis" in inspect.signature(given).parameters
        except ValueError:  # built-in functions such as max have no signature
            takes_axis = False
        name = getattr(given, "__name__", "<>")
        return cls(
            "a custom statistic" if "<" in name else name, 0.0, given, takes_axis
        )

    @property
    def is_mean(self) -> bool:
        """Whether sums suffice, so that the samples need never be formed."""
        return self.function is None and not self.trim

    @property
    def singular(self) -> str:
        """What it is called in one sample, such as "median"."""
        if self.function is None:
            return self.name.removesuffix("s")
        return self.name.removeprefix("a ")

    def effect_name(self, design: str) -> str:
        """Return what the estimate is, so that it is never taken for one of means."""
        if self.is_mean:
            return "mean" if design == designs.ONE_SAMPLE else "difference"
        return {
            designs.ONE_SAMPLE: f"sample {self.singular}",
            designs.PAIRED: f"{self.singular} of differences",
            designs.TWO_SAMPLE: f"difference in {self.name}",
        }[design]

    def __call__(self, samples: Floats, *, ordered: bool = False) -> Floats:
        """Return the statistic of each row; `ordered` says that rows are sorted."""
        if self.function is not None:
            # A function may pick values by their place. numpy's own never do.
            ordered = ordered or getattr(self.function, "__module__", "") == "numpy"
            return self._custom(self.function, samples if ordered else np.sort(samples))
        n = samples.shape[1]
        if cut := min(int(self.trim * n), (n - 1) // 2):
            samples = (samples if ordered else np.sort(samples))[:, cut : n - cut]
        # On short rows, einsum is several times faster than mean.
        return np.asarray(np.einsum("ij->i", samples) / samples.shape[1])

    def of_subsets(self, values: Floats, chosen: Mask) -> Floats:
        """Return the statistic of the sorted `values` that each row marks."""
        if self.is_mean:
            return np.asarray(chosen @ values / np.count_nonzero(chosen[0]))
        return self(subsets(values, chosen), ordered=True)

    def check_free_of_size(self, sample: Floats) -> None:
        """Refuse a total, which half a sample does not estimate."""
        if self.function is not None:
            once, twice = (self(sample.repeat(times)[None]).item() for times in (1, 2))
            if once and abs(twice / once - 2) < 1e-9:
                raise ValueError(
                    "statistic doubles when the sample does, so half-samples would "
                    "misjudge it. Divide it by the sample's size."
                )

    def _custom(self, function: Callable[..., Any], samples: Floats) -> Floats:
        try:
            if self.takes_axis:
                found = np.asarray(function(samples, axis=1), float)
            else:
                found = np.array([function(sample) for sample in samples], float)
        except (AttributeError, TypeError) as error:
            raise TypeError(
                "statistic is called with one sample, as a numpy array, as in "
                f"statistic=np.median. That failed: {error}"
            ) from error
        if found.shape != samples.shape[:1]:
            raise TypeError("statistic must take one sample and return one number.")
        if not np.isfinite(found).all():
            raise FloatingPointError("the statistic is undefined for some resamples")
        return found


def subsets(values: Floats, chosen: Mask) -> Floats:
    """Return, in their order, the `values` that each row marks."""
    places = np.flatnonzero(chosen).reshape(len(chosen), -1)
    places -= np.arange(0, chosen.size, len(values))[:, None]
    return values.take(places)
