"""Random and exhaustive rearrangements of data, a bounded block at a time."""

import copy
import itertools
import math
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
from tqdm.auto import tqdm

from prep_adapters.analyses.arguments import Seed
from prep_adapters.checks.errors import shown
from prep_adapters.checks.limits import MAX_RESAMPLES, check_limit
from prep_adapters.theory.arrays import Array, Floats, Ints, Mask
from prep_adapters.theory.scores import z_from_tail

# Values drawn at a time: few enough to stay in the processor's cache.
BLOCK = 1 << 16
# Runs that draw fewer values than this are over before a progress bar could help.
_LONG_RUN = 1e8
BOUNDED = "no resample went beyond the limit, so p_rep is a lower bound"


class Draws:
    """One call's source of resamples, with a progress bar for long, watched runs."""

    def __init__(self, n_resamples: object, rng: Seed, values: int) -> None:
        if type(n_resamples) is bool or not isinstance(n_resamples, int | np.integer):
            raise TypeError(
                f"n_resamples must be an integer, got {shown(n_resamples)}."
            )
        if n_resamples < 1:
            raise ValueError(f"n_resamples must be at least 1, got {n_resamples}.")
        self.n_resamples = int(n_resamples)
        check_limit(self.n_resamples, MAX_RESAMPLES, "resamples", "Lower n_resamples.")
        try:
            self._rng = np.random.default_rng(rng)
        except (TypeError, ValueError) as error:
            raise type(error)(
                f"rng must be a seed (0 or more) or a Generator, got {shown(rng)}."
            ) from None
        self._bar: Any = None
        if self.n_resamples * values > _LONG_RUN:
            # disable=None hides it unless a terminal or a notebook is showing it.
            self._bar = tqdm(
                total=self.n_resamples * values,
                desc="resampling",
                bar_format="{l_bar}{bar}| {remaining} left",
                delay=2,
                leave=False,
                disable=None,
            )

    def __enter__(self) -> "Draws":
        return self

    def __exit__(self, *_: object) -> None:
        if self._bar is not None:
            self._bar.close()

    def replay(self) -> "Draws":
        """Return a source of the same resamples, which leaves this one as it is."""
        return Draws(self.n_resamples, copy.deepcopy(self._rng), 0)

    def blocks(self, n: int, total: int | None = None) -> Iterator[int]:
        """Yield how many resamples of `n` values to draw next."""
        total, step = total or self.n_resamples, max(BLOCK // n, 1)
        for start in range(0, total, step):
            yield (count := min(step, total - start))
            if self._bar is not None:
                self._bar.update(count * n * self.n_resamples // total)

    def with_replacement(self, count: int, n: int, k: int) -> Ints:
        """Return `count` rows of `k` positions below `n`."""
        return self._rng.integers(n, size=(count, k), dtype=np.intp)

    def subsets(self, count: int, n: int, k: int) -> Mask:
        """Return `count` rows that each mark `k` of `n` positions."""
        # Marking the k smallest of n random keys is far quicker than shuffling.
        raw = self._rng.integers(2**64, size=(count * n + 1) // 2, dtype=np.uint64)
        keys = raw.view(np.uint32)[: count * n].reshape(count, n)
        chosen: Mask = keys <= np.partition(keys, k - 1, axis=1)[:, k - 1 : k]
        if np.count_nonzero(chosen) > count * k:
            tied = chosen.sum(axis=1) > k
            chosen[tied] = self.subsets(int(tied.sum()), n, k)
        return chosen

    def splits(self, n: int, k: int) -> tuple[Iterator[Mask], bool]:
        """Return ways to put `k` of `n` values in one group, and if they are all."""

        def mark(chosen: Array) -> Mask:
            marks = np.zeros((len(chosen), n), bool)
            np.put_along_axis(marks, chosen, True, axis=1)
            return marks

        # Beyond 40 from each end, the count is astronomical and slow to work out.
        total = math.comb(n, min(k, n - k, 40))
        if total > self.n_resamples:
            return (self.subsets(count, n, k) for count in self.blocks(n)), False
        every = self._every(itertools.combinations(range(n), k), n, total)
        return map(mark, every), True

    def flips(self, n: int) -> tuple[Iterator[Mask], bool]:
        """Return ways to choose which of `n` signs to flip, and if they are all."""
        if n < 64 and 2**n <= self.n_resamples:
            every = itertools.product((False, True), repeat=n)
            return self._every(every, n, 2**n), True
        shapes = ((count, n) for count in self.blocks(n))
        return (self._rng.integers(2, size=x, dtype=bool) for x in shapes), False

    def orders(self, n: int) -> tuple[Iterator[Ints], bool]:
        """Return orderings of `n` positions, and whether they are all there are."""
        if (total := math.factorial(min(n, 20))) <= self.n_resamples:
            return self._every(itertools.permutations(range(n)), n, total), True
        rows = (np.broadcast_to(np.arange(n), (count, n)) for count in self.blocks(n))
        return (self._rng.permuted(block, axis=1) for block in rows), False

    def permutation_score(
        self,
        observed: float,
        statistic: Callable[[Array], Floats],
        arrangements: tuple[Iterator[Array], bool],
        tolerance: float,
    ) -> tuple[float, bool]:
        """Return the signed score of a permutation test, and whether it is a bound."""
        blocks, exact = arrangements
        sign = np.sign(observed) if abs(observed) > tolerance else 0.0
        total = beyond = 0
        for block in blocks:
            null = sign * statistic(block)
            total += len(null)
            beyond += int(np.count_nonzero(null >= sign * observed - tolerance))
        tail = beyond / total if exact else (beyond + 1) / (total + 1)
        return float(sign * max(z_from_tail(tail).item(), 0)), not beyond

    def _every(self, ways: Iterator[Any], n: int, total: int) -> Iterator[Array]:
        for count in self.blocks(n, total):
            yield np.array(list(itertools.islice(ways, count)))
