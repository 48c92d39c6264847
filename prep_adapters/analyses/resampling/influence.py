"""Find the statistics that rest on a few observations, as a tail quantile does.

Resamples hold only values that were seen. If a handful of them decide the statistic,
a small group has usually missed the ones that matter, and the bootstrap cannot tell.
"""

import numpy as np

from prep_adapters.analyses.resampling.draws import BLOCK
from prep_adapters.analyses.resampling.statistics import Statistic
from prep_adapters.theory.arrays import Floats, Ints

# The skewness of influence is 0 for a median, and in size 1.2 for a quartile, 2.7 for a
# 90th percentile and 9.8 for a 99th. Up to this, it is spread evenly enough.
_EVEN_INFLUENCE = 1.3
# The effective observations needed. Equal groups need fewer, as their biases cancel.
_NEEDED_IF_EQUAL = 3
_NEEDED_ALONE = 10
# Values left out in each half of a sample, ever closer together towards its end.
_PROBES = 32


def rests_on_few(samples: list[Floats], statistic: Statistic) -> bool:
    """Tell whether too few observations of the smallest group decide the statistic.

    Their effective number is its size over 1 plus the squared skewness of their
    influence. For a tail quantile, that is about the number that lie beyond it.
    """
    sizes = [len(sample) for sample in samples]
    balance = min(sizes) / max(sizes) if len(samples) == 2 else 0
    needed = np.interp(balance, [0, 1], [_NEEDED_ALONE, _NEEDED_IF_EQUAL])
    # The larger group may show a tail that the smaller has missed.
    skew = max(abs(_skewness_of_influence(sample, statistic)) for sample in samples)
    return bool(skew > _EVEN_INFLUENCE and min(sizes) / (1 + skew**2) < needed)


def _skewness_of_influence(sample: Floats, statistic: Statistic) -> float:
    """Return the skewness of the statistic over samples that leave one value out."""
    n = len(sample)
    steps = np.geomspace(1, n / 2, _PROBES).astype(int)
    edges = np.unique([0, *steps, *(n - steps), n])
    # The sample is sorted, so the middle of each stretch can stand for all of it.
    places = (edges[:-1] + edges[1:]) // 2
    shares = np.diff(edges) / n
    found = _leave_one_out(sample, places, statistic)
    if not np.ptp(found):
        # A quantile among ties does not move. It would if they were spread out.
        found = _leave_one_out(np.linspace(sample[0], sample[-1], n), places, statistic)
    if not np.ptp(found):
        return 0.0
    influence = (found - found[0]) / np.ptp(found)
    influence -= shares @ influence
    return float(shares @ influence**3 / (shares @ influence**2) ** 1.5)


def _leave_one_out(sample: Floats, places: Ints, statistic: Statistic) -> Floats:
    """Return the statistic without the value at each of the `places` in turn."""
    step = max(BLOCK // len(sample), 1)
    blocks = (
        np.array([np.delete(sample, place) for place in places[start : start + step]])
        for start in range(0, len(places), step)
    )
    return np.concatenate([statistic(block, ordered=True) for block in blocks])
