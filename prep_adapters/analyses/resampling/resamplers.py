"""The resampling tests themselves, on one cell's samples at a time."""

import math
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import numpy as np

from prep_adapters.analyses.grouped import Grouped
from prep_adapters.analyses.layout import Pairs
from prep_adapters.analyses.resampling.draws import BOUNDED, Draws
from prep_adapters.analyses.resampling.influence import rests_on_few
from prep_adapters.analyses.resampling.statistics import Statistic
from prep_adapters.analyses.resampling.studentized import (
    UNEQUAL_SPREADS,
    studentized_bound,
)
from prep_adapters.core.codes import rows_by_bin
from prep_adapters.core.effects import Effects
from prep_adapters.core.notes import join_notes
from prep_adapters.theory import two_groups
from prep_adapters.theory.arrays import EPSILON, Floats, Mask
from prep_adapters.theory.scores import z_from_t, z_from_tail

_SMALLEST_BOOTSTRAP = 10


class Resampled(NamedTuple):
    """What one resampling test found."""

    estimate: float = np.nan
    std_error: float = np.nan
    df: float = np.inf
    z: float = np.nan
    bound: bool = False
    note: str = ""
    doubt: str = ""
    problem: str = ""


# Takes one sample (or differences), or the two groups in the order of their labels.
Test = Callable[[list[Floats], Statistic, Draws], Resampled]


def run_tests(
    grouped: Grouped,
    pair: Pairs | None,
    t_tests: Effects,
    test: Test,
    statistic: Statistic,
    draws: Draws,
) -> Effects:
    """Run `test` in place of each of the `t_tests`, keeping their labels and sizes."""
    # Samples are drawn in label order, so that a new reference only flips signs. The
    # user's function of paired differences need not flip with them, so it is rerun.
    backwards = pair is not None and pair.group[0] == 0
    rerun = backwards and bool(grouped.subjects) and statistic.function is not None
    problems = np.broadcast_to(t_tests.problem, t_tests.size)
    results = []
    for samples, problem in zip(_samples(grouped), problems, strict=True):
        if problem:
            results.append(Resampled(problem=problem))
            continue
        if rerun:
            samples = [0 - samples[0][::-1]]
        try:
            results.append(test(samples, statistic, draws))
        except FloatingPointError as error:
            results.append(Resampled(problem=str(error)))
    found: dict[str, Any] = {
        name: np.array([getattr(result, name) for result in results])
        for name in Resampled._fields
    }
    if backwards and not rerun:
        # Subtracting from 0, unlike negating, never gives -0.0.
        found |= {"estimate": 0 - found["estimate"], "z": 0 - found["z"]}
    found["note"] = join_notes(t_tests.note, found["note"])
    if pair is None:
        found["term"] = f"{statistic.name.removesuffix('s')} vs 0"
    found["effect_name"] = statistic.effect_name(t_tests.design.item())
    details = dict(t_tests.details)
    if not statistic.is_mean:
        del details["d"]  # Cohen's d describes means only
    return t_tests.replace(**found, statistic=None, details=details)


def half_size(
    samples: list[Floats], statistic: Statistic, draws: Draws, *, replace: bool
) -> Resampled:
    """Count the half-size resamples that keep the observed sign."""
    if min(map(len, samples)) < _SMALLEST_BOOTSTRAP:
        return Resampled(
            problem=f"too few observations: the bootstrap needs {_SMALLEST_BOOTSTRAP} "
            "in each group, so use the permutation test"
        )

    statistic.check_free_of_size(samples[-1])
    if statistic.function is not None and rests_on_few(samples, statistic):
        return Resampled(
            problem="the statistic rests on too few observations for the bootstrap "
            "(collect more, use a less extreme statistic such as the median, or "
            "compare two groups with permutation)"
        )

    def draw(values: Floats, count: int) -> Floats:
        n = len(values)
        if replace:
            return statistic(values.take(draws.with_replacement(count, n, n // 2)))
        return statistic.of_subsets(values, draws.subsets(count, n, n // 2))

    samples, observed, tolerance = _observe(samples, statistic)
    blocks = [
        [draw(values, count) for values in samples]
        for count in draws.blocks(sum(map(len, samples)))
    ]
    each = [np.concatenate(group) for group in zip(*blocks, strict=True)]
    resampled = _contrast(each)
    if np.ptp(resampled) <= tolerance:
        return Resampled(problem="the statistic is the same in every resample")
    sign = np.sign(observed) if abs(observed) > tolerance else 0.0
    kept = np.count_nonzero(sign * resampled > tolerance)
    tied = np.count_nonzero(np.abs(resampled) <= tolerance)
    share = (kept + tied / 2 + 0.5) / (len(resampled) + 1)
    bound = bool(kept == len(resampled))
    spreads = np.array([_sd(group) for group in each])
    sizes = np.array([len(values) for values in samples])
    z, std_error, df = _t_distribution(
        abs(observed), share, spreads, sizes, replace=replace, bound=bound
    )
    return Resampled(observed, std_error, df, sign * z, bound, BOUNDED if bound else "")


def _t_distribution(
    effect: float,
    share: float,
    spreads: Floats,
    sizes: Floats,
    *,
    replace: bool,
    bound: bool,
) -> tuple[float, float, float]:
    """Return the score, standard error and df that give both p and the intervals.

    Resampling takes the sample's spread for the population's, and so at 10 a group
    finds 8% of null effects significant. As Student did, allow for that by reading the
    `share` of resamples that keep their sign as a t. The estimate over the resamples'
    spread is a second t. They match for means, but a median's resamples are lumpy, so
    take the weaker.
    """
    half = sizes // 2
    # With replacement, half-samples vary about twice as much as the whole sample does.
    # Without, they vary as much.
    errors = spreads * np.sqrt(half / (sizes - 1 if replace else sizes - half))
    std_error, df = errors[0], sizes[0] - 1.0
    if len(sizes) == 2:
        sds = errors * np.sqrt(sizes)
        std_error, df = two_groups.welch(sizes[0], sds[0], sizes[1], sds[1])
    deviate = max(-z_from_tail(share).item(), 0.0)
    if bound:
        # No resample came near 0, so their share is only a limit.
        limit = deviate * math.sqrt(2) if replace else deviate
        return min(z_from_t(effect / std_error, df).item(), limit), std_error, df
    t_of_share = deviate * math.hypot(*spreads) / std_error
    # Below a t of 1, the estimate over it is mostly noise, and no standard error.
    std_error = max(std_error, effect / max(t_of_share, 1))
    return z_from_t(effect / std_error, df).item(), std_error, df


def _sd(values: Floats) -> float:
    """Return the SD, without squares that could leave the range of a float."""
    unit = np.ptp(values)
    return float(np.std(values / unit) * unit) if unit else 0.0


def permute(samples: list[Floats], statistic: Statistic, draws: Draws) -> Resampled:
    """Shuffle the groups' labels, or flip the signs of one sample."""
    samples, observed, tolerance = _observe(samples, statistic)
    values = np.sort(np.concatenate(samples))
    total, sizes = values.sum(), [len(sample) for sample in samples]

    def flipped(chosen: Mask) -> Floats:
        if statistic.is_mean:
            return np.asarray((total - 2 * (chosen @ values)) / len(values))
        return statistic(values * (1 - 2 * chosen.view(np.int8)))

    def shuffled(chosen: Mask) -> Floats:
        second = statistic.of_subsets(values, chosen)
        if statistic.is_mean:
            return np.asarray(second - (total - second * sizes[1]) / sizes[0])
        return second - statistic.of_subsets(values, ~chosen)

    replay = draws.replay()
    if len(samples) == 1:
        null, arrangements = flipped, draws.flips(len(values))
    else:
        null, arrangements = shuffled, draws.splits(len(values), sizes[1])
    z, bound = draws.permutation_score(observed, null, arrangements, tolerance)
    if (weaker := studentized_bound(samples, statistic, z, replay)) is not None:
        return Resampled(observed, z=weaker, bound=True, doubt=UNEQUAL_SPREADS)
    _, exact = arrangements
    note = "exact: every arrangement was tried" if exact else BOUNDED if bound else ""
    return Resampled(observed, z=z, bound=bound, note=note)


def _observe(
    samples: list[Floats], statistic: Statistic
) -> tuple[list[Floats], float, float]:
    """Return the samples to draw from, their contrast, and the size of a tie."""
    size = max(np.abs(sample[[0, -1]]).max() for sample in samples)
    if statistic.function is None and len(samples) == 2:
        # A common offset cancels from a difference, but would cost digits in sums.
        samples = [sample - samples[0][len(samples[0]) // 2] for sample in samples]
    each = [statistic(sample[None].copy()) for sample in samples]
    if statistic.function is None:
        spread = max(np.abs(sample).mean() for sample in samples)
        # Ties blur with the rounding of the sums, and of the stored values.
        tolerance = 1e-12 * spread + min(EPSILON * size, 1e-6 * spread)
    else:
        tolerance = 1e-13 * np.abs(each).max()
    return samples, _contrast(each).item(), float(tolerance)


def _contrast(each: list[Floats]) -> Floats:
    return each[0] if len(each) == 1 else each[1] - each[0]


def _samples(grouped: Grouped) -> Iterator[list[Floats]]:
    """Yield each cell's and outcome's samples, sorted so that row order is lost."""
    values, layout = grouped.values, grouped.layout
    assert values is not None
    bins = layout.bins()
    n_samples = layout.n_groups
    if grouped.subjects is not None:
        second, first = grouped.subjects.match(1, 0)
        values = np.subtract(values[:, second], values[:, first], dtype=float)
        bins = layout.cells.codes[first]
        n_samples = 1
    rows = rows_by_bin(bins, layout.n_cells * n_samples)
    for _ in range(layout.n_cells):
        groups = [next(rows) for _ in range(n_samples)]
        for outcome in values:
            samples = (outcome[group].astype(float) for group in groups)
            yield [np.sort(sample[~np.isnan(sample)]) for sample in samples]
