"""Differences between proportions, from 0/1 observations or from counts."""

from collections.abc import Hashable
from typing import Any

import numpy as np
import pandas as pd

from prep_adapters.analyses.aggregates import read_counts
from prep_adapters.analyses.arguments import DATA_OPTIONS, is_single, require_group
from prep_adapters.analyses.grouped import read_groups
from prep_adapters.analyses.mean_tests import with_problems
from prep_adapters.checks.frames import Names
from prep_adapters.checks.numbers import Numbers
from prep_adapters.core.evidence import complete
from prep_adapters.core.options import explains
from prep_adapters.core.prediction import Prediction
from prep_adapters.core.scenario import DEFAULT, Level, PriorLike
from prep_adapters.core.standard_tests import two_proportions
from prep_adapters.core.table import write_table


@explains(DATA_OPTIONS)
def proportions(
    data: Any,
    group: Hashable,
    value: Names = None,
    *,
    events: Names = None,
    n: Hashable = None,
    by: Names = None,
    reference: Hashable = None,
    n_ratio: Numbers = 1,
    realization_variance: Numbers = 0,
    prior: PriorLike = None,
    level: Level = 0.95,
) -> pd.DataFrame:
    """Compare rates between every pair of groups, or each with a reference.

    The test is the score test or, where an expected count is under 5, Fisher's mid-p
    test. Intervals use Agresti and Caffo's standard error, so they hold up with few
    events or none. Nothing is adjusted for the number of comparisons.

    Parameters
    ----------
    group : column name
        The column of groups, such as an experiment's arms.
    value : column name or list
        The outcome, as 0 and 1 or False and True, or several, each tested on its own.
    events : column name or list, optional
        For one row of counts per group, in place of `value`: how many of its `n` had
        the event.
    reference : label, optional
        Compare every other group with this one only.

    Returns
    -------
    DataFrame
        The tidy table, with a row per cell, outcome and pair. The estimate is the
        difference in proportions; `rescale("ratio")` makes it 1 plus the relative lift.

    Examples
    --------
    >>> import pandas as pd
    >>> import prep_adapters
    >>> test = pd.DataFrame({"arm": ["A", "B"], "orders": [400, 470], "users": 10_000})
    >>> result = test.prep.proportions("arm", events="orders", n="users")
    >>> shown = ["term", "estimate", "ri_low", "ri_high", "p_rep"]
    >>> result[shown].round(3)
        term  estimate  ri_low  ri_high  p_rep
    0  B - A     0.007  -0.001    0.015  0.957
    >>> result.prep.rescale("ratio")[shown].round(3)
        term  estimate  ri_low  ri_high  p_rep
    0  B - A     1.175   0.977    1.413  0.957
    """
    scenario = DEFAULT.updated(
        n_ratio=n_ratio,
        realization_variance=realization_variance,
        prior=prior,
        level=level,
    )
    require_group(group, "proportions")
    if (value is None) == (events is None and n is None):
        raise TypeError(
            "proportions takes either a 0/1 column, as in value='converted', or "
            "counts, as in events='clicks', n='views'."
        )
    if value is None:
        layout, counts, sizes, problem = read_counts(data, group, by, events, n)
    else:
        grouped = read_groups(data, group, value, by, binary=True)
        layout, sizes, problem = grouped.layout, grouped.moments.n, None
        counts = np.where(sizes > 0, np.round(grouped.moments.mean * sizes), 0.0)
    pairs = layout.pairs(reference)
    n_a, n_b = sizes[..., pairs.group], sizes[..., pairs.reference]
    rows = two_proportions(
        counts[..., pairs.group], n_a, counts[..., pairs.reference], n_b
    )
    details = {"n_group": n_a.astype(np.int64), "n_reference": n_b.astype(np.int64)}
    rows = rows.replace(details={**details, **rows.details})
    rows = layout.label(with_problems(rows, problem, pairs), pairs)
    single = is_single(by, value, events) and layout.n_groups == 2
    return write_table(Prediction.of(complete(rows), scenario), single=single)
