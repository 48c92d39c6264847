"""The scales that an estimate can be on. Each is defined here and nowhere else.

Standard errors, intervals and pooling are on a scale's working scale, where the
estimate is about normal: Fisher's z for a correlation, and the log for a ratio.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from prep_adapters.theory import cohens_d
from prep_adapters.theory.arrays import Floats
from prep_adapters.theory.designs import replication_df


def _unchanged(values: Floats) -> Floats:
    return values


def _wald(effect: Floats, std_error: Floats, df: Floats) -> Floats:
    return np.asarray(effect / std_error)


def _in_proportion(
    estimate: Floats,
    std_error: Floats,
    df: Floats,
    n_parameters: Floats,
    n_ratio: Floats,
) -> Sequence[Floats]:
    return 1 / n_ratio, df


@dataclass(frozen=True)
class Scale:
    """How estimates of one kind behave.

    Attributes
    ----------
    effect_name : str
        What the estimate is called, unless its source says.
    null : float
        The estimate that means no effect.
    to_working, from_working : callable
        From the estimate's units to the working scale, and back.
    statistic : callable
        The t or z implied by (effect, std_error, df) on the working scale.
    replication : callable
        Takes (estimate, std_error, df, n_parameters, n_ratio). Gives the replication's
        sampling variance over the original's, and the df of its interval.
    confidence : callable, optional
        The limits for (estimate, std_error, df, level), where they are not the
        estimate plus and minus a critical value times its standard error.
    normal : bool
        Whether intervals take a normal quantile, whatever the test's df.
    signed : bool
        Whether results have a direction.
    unitless : bool
        Whether estimates for different outcomes can be compared.
    within_one : bool
        Whether estimates lie between -1 and 1. APA style then drops the leading zero,
        and prints the estimate in place of its t.
    working_name : str
        What the working scale is called, if it is not the estimate's own.
    axis : str
        The matplotlib scale of a plot's axis.
    """

    effect_name: str = "estimate"
    null: float = 0.0
    to_working: Callable[[Floats], Floats] = _unchanged
    from_working: Callable[[Floats], Floats] = _unchanged
    statistic: Callable[[Floats, Floats, Floats], Floats] = _wald
    replication: Callable[..., Sequence[Floats]] = _in_proportion
    confidence: Callable[..., Sequence[Floats]] | None = None
    normal: bool = False
    signed: bool = True
    unitless: bool = True
    within_one: bool = False
    working_name: str = ""
    axis: str = "linear"


def _t_of_d(d: Floats, std_error: Floats, df: Floats) -> Floats:
    return np.asarray(d / cohens_d.kappa_of(d, std_error, df))


def _replication_of_d(
    d: Floats, std_error: Floats, df: Floats, n_parameters: Floats, n_ratio: Floats
) -> Sequence[Floats]:
    own_df = np.maximum(replication_df(df, n_parameters, n_ratio), 1)
    kappa = cohens_d.kappa_of(d, std_error, df) / np.sqrt(n_ratio)
    own_error = cohens_d.std_error(d, kappa, own_df)
    return np.square(own_error / std_error), np.minimum(df, own_df)


def _fisher_z(r: Floats) -> Floats:
    return np.arctanh(np.clip(r, -1, 1))


def _replication_of_r(
    z: Floats, std_error: Floats, df: Floats, n_parameters: Floats, n_ratio: Floats
) -> Sequence[Floats]:
    # The variance of Fisher's z is 1 / (df - 1), which also gives a df that is unknown.
    df = np.where(np.isfinite(df), df, std_error**-2.0 + 1)
    own_df = replication_df(df, n_parameters, n_ratio)
    return (df - 1) / np.where(own_df > 1, own_df - 1, np.nan), np.array(np.inf)


def _log(ratio: Floats) -> Floats:
    return np.log(np.maximum(ratio, 0))


SCALES = {
    "linear": Scale(unitless=False),
    "unsigned": Scale(signed=False, unitless=False),
    "d": Scale(
        "d",
        statistic=_t_of_d,
        replication=_replication_of_d,
        confidence=cohens_d.limits,
    ),
    "correlation": Scale(
        "correlation",
        to_working=_fisher_z,
        from_working=np.tanh,
        replication=_replication_of_r,
        normal=True,
        within_one=True,
        working_name="Fisher's z",
    ),
    "ratio": Scale(
        "ratio",
        null=1.0,
        to_working=_log,
        from_working=np.exp,
        working_name="the log scale",
        axis="log",
    ),
}
