"""Counts, means, SDs and skewness of many outcomes in many bins.

A bin is one group within one cell. Powers are summed around a value from the data, in
one pass. Bins in which that loses digits, or leaves the range of a float, are summed
again around their own mean and in their own units.
"""

from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from prep_adapters.analyses.values import check_finite
from prep_adapters.core.codes import recode
from prep_adapters.theory.arrays import EPSILON, Array, Floats, Ints, Mask

# Values worked on at a time: few enough to stay in the processor's cache.
BLOCK = 1 << 15
# Up to this many bins, a product with an indicator matrix beats `bincount`. With
# several outcomes to share the matrix, it does for three times as many.
_FEW_BINS = 6


@dataclass(frozen=True)
class Moments:
    """Arrays of one shape. The mean is `origin + shift`, kept apart for precision."""

    n: Floats
    origin: Floats
    shift: Floats
    sd: Floats

    @classmethod
    @np.errstate(all="ignore")
    def from_sums(cls, sums: Floats, origin: Floats, unit: Floats | float) -> "Moments":
        """Finish the count, sum and sum of squares of (x - origin) / unit."""
        n, total, squares = sums
        shift = total / n
        sd = np.sqrt(np.maximum(squares - total * shift, 0) / (n - 1)) * unit
        # A spread no larger than the values' own rounding is no spread.
        sd[(n < 2) | (sd <= EPSILON * np.abs(origin))] = 0
        return cls(n, origin, shift * unit, sd)

    @classmethod
    def stack(cls, parts: Sequence["Moments"]) -> "Moments":
        """Join moments along a new last axis."""
        arrays = np.array([(x.n, x.origin, x.shift, x.sd) for x in parts])
        return cls(*np.moveaxis(arrays, 0, -1))

    @property
    def mean(self) -> Floats:
        """The mean."""
        return self.origin + self.shift

    def minus(self, other: "Moments") -> Floats:
        """Return the difference of means, which is accurate at any common offset."""
        return (self.origin - other.origin) + (self.shift - other.shift)

    def map(self, function: Callable[[Floats], Floats]) -> "Moments":
        """Select or rearrange every array alike."""
        return Moments(*map(function, (self.n, self.origin, self.shift, self.sd)))

    def groups(self, codes: Ints) -> "Moments":
        """Select groups, which are the last axis."""
        return self.map(lambda values: values.take(codes, axis=-1))


def moments(
    values: Array, bins: Array, size: int, names: Sequence[Hashable]
) -> Moments:
    """Return moments by (outcome, bin), leaving out NaN and the bin -1."""
    start = first_value(values)
    sums = _power_sums(values, bins, size, start)
    found = Moments.from_sums(sums, start.repeat(size, axis=1), 1.0)
    again = imprecise(*sums)
    for outcome in np.flatnonzero(again.any(axis=1)).tolist():
        chosen = np.flatnonzero(again[outcome])
        part, part_bins = _only(values[outcome], bins, chosen, size)
        low, high = _range(part, part_bins, len(chosen))
        check_finite(np.append(low, high), names[outcome])
        rough_mean = found.origin[outcome, chosen] + found.shift[outcome, chosen]
        origin = np.fmin(np.fmax(rough_mean, low), high)[None]
        unit = np.where(high / 2 > low / 2, high / 2 - low / 2, 1.0)[None]
        sums = _power_sums(part[None], part_bins, len(chosen), origin, unit)
        better = Moments.from_sums(sums, origin, unit)
        found.origin[outcome, chosen] = better.origin
        found.shift[outcome, chosen] = better.shift
        found.sd[outcome, chosen] = better.sd
        found.n[outcome, chosen] = better.n
    return found


def skewness(values: Array, bins: Array, known: Moments, needed: Mask) -> Floats:
    """Return the skewness by (outcome, bin) where it is `needed`, in a second pass."""
    found = np.zeros(needed.shape)
    needed = needed & (known.sd > 0)
    for outcome in np.flatnonzero(needed.any(axis=1)).tolist():
        chosen = np.flatnonzero(needed[outcome])
        part, part_bins = _only(values[outcome], bins, chosen, needed.shape[1])
        origin = known.origin[outcome, chosen] + known.shift[outcome, chosen]
        unit = known.sd[outcome, chosen]
        sums = _power_sums(
            part[None], part_bins, len(chosen), origin[None], unit[None], highest=3
        )
        found[outcome, chosen] = skewness_from_sums(sums)
    return found


@np.errstate(all="ignore")
def skewness_from_sums(sums: Floats) -> Floats:
    """Finish the count and the sums of three powers, taken around any origin."""
    mean, square, cube = sums[1:] / sums[0]
    third = cube - 3 * mean * square + 2 * mean**3
    return np.asarray(third / (square - mean**2) ** 1.5)


@np.errstate(all="ignore")
def rough_shape(values: Array, bins: Array, size: int) -> tuple[Floats, ...]:
    """Return n, SD, skewness and kurtosis by (outcome, bin), in a single pass.

    Where that loses too many digits, the kurtosis is NaN.
    """
    sums = _power_sums(values, bins, size, first_value(values), highest=4)
    mean, square, cube, fourth = sums[1:] / sums[0]
    variance = square - mean**2
    fourth += mean * (mean * (6 * square - 3 * mean**2) - 4 * cube)
    kurtosis = np.where(variance > 1e-4 * square, fourth / variance**2, np.nan)
    return sums[0], np.sqrt(variance), skewness_from_sums(sums[:4]), kurtosis


@np.errstate(all="ignore")
def imprecise(n: Floats, total: Floats, squares: Floats) -> Mask:
    """Mark the sums that cannot give twelve digits of the variance.

    So are those so large or small that cubes would leave the range of a float.
    """
    in_range = (squares > 1e-180) & (squares < 1e180)
    sound = in_range & (squares - total * total / n > 1e-3 * squares)
    return np.asarray((n > 0) & ~sound)


def first_value(values: Array) -> Floats:
    """Return, as a column, a finite value from near the start of each row, or 0."""
    head = values[:, :8].astype(float)
    least = np.fmin.reduce(head, axis=1, keepdims=True, initial=np.inf)
    return np.asarray(np.where(np.isfinite(least), least, 0.0))


class Block:
    """A run of rows, less those in no bin, that can sum its values by bin."""

    def __init__(self, bins: Array, start: int, stop: int, size: int, few: int) -> None:
        self.rows: slice | Ints = slice(start, stop)
        self.bins, self._size = bins[start:stop], size
        if self.bins.min() < 0:
            self.rows = start + np.flatnonzero(self.bins >= 0)
            self.bins = bins[self.rows]
        self._indicator = None
        if size == 1:
            self.counts = np.array([len(self.bins)])
        elif size <= few:
            member = self.bins == np.arange(size, dtype=bins.dtype)[:, None]
            self.counts = np.array([np.count_nonzero(row) for row in member])
            self._indicator = member.astype(float).T
        else:
            self.bins = self.bins.astype(np.intp)
            self.counts = np.bincount(self.bins, minlength=size)

    def sum(self, values: Array) -> Floats:
        """Return the sums by (outcome, bin) of values by (outcome, row)."""
        if self._size == 1:
            return np.asarray(values.sum(axis=1, keepdims=True))
        if self._indicator is not None:
            return np.asarray(values @ self._indicator)
        return np.array([np.bincount(self.bins, row, self._size) for row in values])

    def by_row(self, by_bin: Floats) -> Floats:
        """Give each row its bin's value, unless all bins share one."""
        return by_bin if by_bin.shape[1] == 1 else by_bin.take(self.bins, axis=1)


def blocks(bins: Array, size: int, outcomes: int) -> Iterator[Block]:
    """Split the rows into blocks. Each is long enough to outweigh its sums."""
    length = max(BLOCK, 4 * size)
    few = _FEW_BINS if outcomes == 1 else 3 * _FEW_BINS
    for start in range(0, len(bins), length):
        yield Block(bins, start, start + length, size, few)


@np.errstate(all="ignore")
def _power_sums(
    values: Array,
    bins: Array,
    size: int,
    origin: Floats,
    unit: Floats | None = None,
    highest: int = 2,
) -> Floats:
    """Sum the powers 0 to `highest` of (values - origin) / unit, by (outcome, bin)."""
    sums = np.zeros((highest + 1, len(values), size))
    for block in blocks(bins, size, len(values)):
        height = BLOCK // max(len(block.bins), 1) or 1
        for first in range(0, len(values), height):
            some = slice(first, first + height)
            x = np.subtract(
                values[some, block.rows], block.by_row(origin[some]), dtype=float
            )
            if unit is not None:
                x /= block.by_row(unit[some])
            total = block.sum(x)
            if np.isnan(total).any():
                missing = np.isnan(x)
                np.copyto(x, 0.0, where=missing)
                total = block.sum(x)
                sums[0, some] -= block.sum(missing)
            sums[0, some] += block.counts
            sums[1, some] += total
            power = np.square(x, out=x if highest == 2 else None)
            sums[2, some] += block.sum(power)
            for order in range(3, highest + 1):
                sums[order, some] += block.sum(np.multiply(power, x, out=power))
    return sums


def _only(values: Array, bins: Array, chosen: Ints, size: int) -> tuple[Array, Array]:
    """Return the rows in the `chosen` bins, with those bins numbered from 0."""
    renumbered = recode(bins, chosen, size)
    rows = renumbered >= 0
    return (values, renumbered) if rows.all() else (values[rows], renumbered[rows])


def _range(values: Array, bins: Array, size: int) -> tuple[Floats, Floats]:
    """Return the least and the greatest value in each bin."""
    low, high = np.full((2, size), np.nan)
    for start in range(0, len(bins), BLOCK):
        rows = slice(start, start + BLOCK)
        places, block = bins[rows].astype(np.intp), values[rows].astype(float)
        np.fmin.at(low, places, block)
        np.fmax.at(high, places, block)
    return low, high
