"""p_rep from resampling: Killeen's half-size bootstrap, and permutation tests."""

import functools
from collections.abc import Callable, Hashable
from typing import Any

import pandas as pd

from prep_adapters.analyses.arguments import DATA_OPTIONS, Seed, is_single
from prep_adapters.analyses.grouped import Grouped, read_groups
from prep_adapters.analyses.mean_tests import t_tests
from prep_adapters.analyses.resampling.draws import Draws
from prep_adapters.analyses.resampling.resamplers import (
    Test,
    half_size,
    permute,
    run_tests,
)
from prep_adapters.analyses.resampling.statistics import Statistic
from prep_adapters.checks.errors import check_flag
from prep_adapters.checks.frames import Names, check_frame
from prep_adapters.checks.numbers import Numbers
from prep_adapters.core.effects import Effects
from prep_adapters.core.evidence import complete
from prep_adapters.core.options import explains
from prep_adapters.core.prediction import Prediction
from prep_adapters.core.scenario import DEFAULT, Level, PriorLike
from prep_adapters.core.table import write_table


@explains(DATA_OPTIONS)
def bootstrap(
    data: pd.DataFrame,
    group: Hashable = None,
    value: Names = None,
    *,
    statistic: str | Callable[..., Any] = "mean",
    n_resamples: int = 9999,
    replace: bool = True,
    rng: Seed = None,
    by: Names = None,
    reference: Hashable = None,
    subject: Hashable = None,
    n_ratio: Numbers = 1,
    realization_variance: Numbers = 0,
    prior: PriorLike = None,
    level: Level = 0.95,
) -> pd.DataFrame:
    """Estimate p_rep as the share of half-size resamples that keep the sign.

    Halving the samples doubles the variance, as a replication does. The share is too
    confident in small samples, so it is read as a t statistic, which lowers p_rep by
    about .02 at 10 a group and .002 at 100. The estimate over the resamples' spread is
    used instead where it is weaker or below 1, which matters for medians.

    Groups of fewer than 10 are refused, and so are means that a skewed outcome has
    misled, as they are by `ttest`. So is a function that rests on a few observations:
    a quantile needs about 3 beyond it in equal groups, and up to 10 in the smaller of
    unequal groups or in one sample.

    Parameters
    ----------
    data : DataFrame
        One row per observation, in pandas.
    group : column name, optional
        A column with two groups. Without it, the statistic is tested against 0.
    value : column name or list
        The outcome, or several, each tested on its own.
    n_resamples : int
        If every resample keeps the sign, p_rep is a lower bound and `bound` is True.
    replace : bool
        False draws half-samples without replacement, and allows for their smaller
        variance.

    Returns
    -------
    DataFrame
        The tidy table. Its p value and its intervals come from one t distribution, so
        they agree. Under a prior, a row that is only a bound has no interval.

    Examples
    --------
    >>> import statsmodels.api as sm
    >>> import prep_adapters
    >>> data = sm.datasets.spector.load_pandas().data
    >>> data.prep.bootstrap("PSI", "GRADE", rng=1)["p_rep"].round(2).item()
    0.94
    """
    scenario = DEFAULT.updated(
        n_ratio=n_ratio,
        realization_variance=realization_variance,
        prior=prior,
        level=level,
    )
    test = functools.partial(half_size, replace=check_flag("replace", replace))
    method = "bootstrap" if replace else "half-samples"
    measure = Statistic.of(statistic)
    data = check_frame(data, "bootstrap")
    grouped = read_groups(data, group, value, by, subject=subject)
    # Resamples miss a long tail wherever the sample did, just as the t test does.
    rows = _resample(
        grouped, reference, test, method, measure, n_resamples, rng, measure.is_mean
    )
    prediction = Prediction.of(complete(rows), scenario)
    return write_table(prediction, single=is_single(by, value))


@explains(DATA_OPTIONS)
def permutation(
    data: pd.DataFrame,
    group: Hashable = None,
    value: Names = None,
    *,
    statistic: str | Callable[..., Any] = "mean",
    n_resamples: int = 9999,
    rng: Seed = None,
    by: Names = None,
    reference: Hashable = None,
    subject: Hashable = None,
    n_ratio: Numbers = 1,
    realization_variance: Numbers = 0,
    prior: PriorLike = None,
) -> pd.DataFrame:
    """Give p_rep from a permutation test.

    Group labels are shuffled; for pairs, or one sample, signs are flipped. The test
    is exact when there are no more arrangements than `n_resamples`.

    Shuffling assumes that the groups have one spread. Where they evidently do not, and
    that has inflated a test of means, trimmed means or medians, p_rep is a lower bound
    from a studentized test, with a warning. A function of your own is not checked.

    Parameters
    ----------
    data : DataFrame
        One row per observation, in pandas.
    group : column name, optional
        A column with two groups. Without it, the statistic is tested against 0.
    value : column name or list
        The outcome, or several, each tested on its own.
    n_resamples : int
        If none is as extreme as the data, p_rep is a lower bound and `bound` is True.

    Returns
    -------
    DataFrame
        The tidy table, without an interval.

    Examples
    --------
    >>> import pandas as pd
    >>> import prep_adapters
    >>> data = pd.DataFrame({"arm": list("aaabbb"), "score": [1, 2, 3, 5, 6, 9]})
    >>> data.prep.permutation("arm", "score")[["estimate", "p_value", "p_rep"]].round(3)
       estimate  p_value  p_rep
    0     4.667      0.1  0.878
    """
    scenario = DEFAULT.updated(
        n_ratio=n_ratio, realization_variance=realization_variance, prior=prior
    )
    measure = Statistic.of(statistic)
    data = check_frame(data, "permutation")
    grouped = read_groups(data, group, value, by, subject=subject)
    method = "permutation test"
    rows = _resample(grouped, reference, permute, method, measure, n_resamples, rng)
    prediction = Prediction.of(complete(rows), scenario)
    return write_table(prediction, single=is_single(by, value))


def _resample(
    grouped: Grouped,
    reference: Hashable,
    test: Test,
    method: str,
    statistic: Statistic,
    n_resamples: int,
    rng: Seed,
    refuse_skew: bool = False,
) -> Effects:
    """Run `test` for every cell and outcome."""
    assert grouped.values is not None
    pair, paired = grouped.layout.only_pair(reference), grouped.subjects is not None
    # The t tests supply the labels and sizes, and find the rows that cannot be tested.
    rows = t_tests(grouped, pair, refuse_skew=refuse_skew)
    with Draws(n_resamples, rng, grouped.values.size // (2 if paired else 1)) as draws:
        rows = run_tests(grouped, pair, rows, test, statistic, draws)
    method = f"{method} of {statistic.name}"
    return rows.replace(method=f"paired {method}" if paired else method)
