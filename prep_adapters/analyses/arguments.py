"""The arguments that the analyses share: their help, and the checks on them."""

from collections.abc import Hashable
from typing import TypeAlias

import numpy as np
import pandas as pd

from prep_adapters.checks.errors import shown
from prep_adapters.checks.frames import Names, names

Seed: TypeAlias = int | np.random.Generator | None

DATA_OPTIONS = {
    "data": """DataFrame
    One row per observation, or one row of summaries per group. It can be pandas or,
    with the `engines` extra, Polars, DuckDB, PyArrow, Dask or Ibis. Observations with
    a missing value or label are left out.""",
    "by": """column name or list, optional
    Analyse each combination of these labels on its own.""",
    "reference": """label, optional
    The group that is subtracted; by default the first, in category order or else
    sorted.""",
    "subject": """column name, optional
    Makes the test paired, matching rows by this column and never by their order.""",
    "equal_var": """bool
    True pools the groups' variances. The default is Welch's test.""",
    "mean": """column name, optional
    For summaries, in place of `value`: each group's mean. Summaries cannot show skew,
    so where Welch's test and the pooled test disagree, the weaker gives a bound.""",
    "sd": """column name, optional
    Each group's SD (with n - 1), not its standard error.""",
    "variance": """column name, optional
    Each group's variance (with n - 1), in place of `sd`.""",
    "n": """column name or int, optional
    Each group's number of observations, or one number if every group has that many.""",
    "statistic": """{"mean", "median", "trimmed_mean"} or callable
    Taken in each group and subtracted, or taken of the paired differences. The
    trimmed mean drops 20% from each end. A callable gets one sorted array and
    returns a number; if it has an `axis` parameter, it gets many at once.""",
    "rng": """int or numpy.random.Generator, optional
    Pass a seed to get the same result each time.""",
}


def is_single(by: Names, *columns: Names) -> bool:
    """Tell whether one result was asked for: no cells, and no list of columns."""
    return not names(by, "by") and all(map(pd.api.types.is_hashable, columns))


def require_group(group: Hashable, verb: str) -> None:
    """Raise if a verb that compares groups was given none."""
    if group is None:
        raise TypeError(f"{verb} needs the column of groups, as in group='arm'.")


def check_distinct(outcomes: list[Hashable], by: Names, **roles: Hashable) -> None:
    """Raise unless each role is one column, and no column has two roles."""
    given = [(role, name) for role, name in roles.items() if name is not None]
    given += [("by", name) for name in names(by, "by")]
    role_of = dict.fromkeys(outcomes, "value")
    for role, name in given:
        if not pd.api.types.is_hashable(name):
            several_factors = (
                " For several factors, pass statsmodels' anova_lm or pingouin's anova "
                "to prep.tidy, or name the others in by=."
            )
            raise TypeError(
                f"{role} must be one column name, got {shown(name)}."
                + (several_factors if role == "group" else "")
            )
        if name in role_of:
            raise ValueError(
                f"{shown(name)} is given as both {role} and {role_of[name]}. Each role "
                "needs a column of its own."
            )
        role_of[name] = role
