"""An original beside its finished replication."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from prep_adapters.adapters.reading import read_own_table
from prep_adapters.checks.frames import Names
from prep_adapters.checks.numbers import Numbers
from prep_adapters.core.effects import Effects
from prep_adapters.core.notes import UNSCORED, select_text
from prep_adapters.core.options import explains
from prep_adapters.core.prediction import Prediction, is_pooled, study_error
from prep_adapters.core.scenario import KEEP, Keep, Level, PriorLike
from prep_adapters.core.table import write_table
from prep_adapters.forecast.pairing import matched_pairs
from prep_adapters.theory.arrays import Mask, known
from prep_adapters.theory.scores import p_from_t, p_from_z
from prep_adapters.theory.verdicts import bayes_factor, sceptical_p, telescope_p


@explains()
def compare(
    original: pd.DataFrame,
    replication: pd.DataFrame,
    *,
    on: Names = None,
    realization_variance: "Numbers | Keep" = KEEP,
    prior: PriorLike | Keep = KEEP,
    level: Level | Keep = KEEP,
    alpha: float | Keep = KEEP,
    sites: int | Keep = KEEP,
) -> pd.DataFrame:
    """Judge finished replications against their originals.

    Each replication's size is taken from the two standard errors, or else from the two
    n. Rows on different scales, or of visibly different outcomes, are compared on d.
    The prior changes the forecast and `inside`; the other verdicts do not use it.

    Parameters
    ----------
    original, replication : DataFrame
        Tidy tables, or the output of `add` or `pool`.
    on : column name or list, optional
        The labels that match each original to one replication, such as "term". By
        default, rows are matched by index, and a lone row to a lone row.

    Returns
    -------
    DataFrame
        The original's table, forecast for the size that was run, with `p_sig`; the
        replication's `rep_estimate`, `rep_std_error` and `rep_p`; `same_sign`,
        `significant` and `inside`, as 0 or 1; `difference_p`; `combined_estimate` and
        `combined_p`; `sceptical_p`; `telescope_p`; and `bayes_factor`.

    Examples
    --------
    >>> import prep_adapters as prep
    >>> first = prep.tidy(prep.Effects(estimate=0.5, std_error=0.2))
    >>> again = prep.tidy(prep.Effects(estimate=0.25, std_error=0.1))
    >>> verdicts = ["significant", "inside", "sceptical_p", "bayes_factor"]
    >>> first.prep.compare(again)[verdicts].round(3)
       significant  inside  sceptical_p  bayes_factor
    0          1.0     1.0        0.033          5.48
    """
    read = read_own_table(original, "compare")
    first, again = matched_pairs(read, read_own_table(replication, "compare"), on)
    # Without standard errors, the two sizes still say how precise each study was.
    with_errors = known(first.std_error + again.std_error)
    size = np.where(is_pooled(first) | is_pooled(again), np.nan, again.n / first.n)
    n_ratio = np.where(
        with_errors, np.square(study_error(first) / again.std_error), size
    )
    signed = first.of_scale("signed") & again.of_scale("signed")
    n_ratio = np.where(signed & known(first.z + again.z), n_ratio, np.nan)
    if np.isnan(n_ratio).all():
        raise ValueError(
            "No pair can be compared. Both tables need signed results, with "
            "`estimate` and `std_error` or with `n` (for a typed t, pass design= to "
            "tidy). F, chi-square and a bare p have no sign."
        )
    scenario = read.scenario.updated(
        n_ratio=1,
        realization_variance=realization_variance,
        prior=prior,
        level=level,
        alpha=alpha,
        sites=sites,
    )
    prediction = Prediction.of(first, scenario).at(n_ratio)
    p_sig = prediction.predictive.p_sig()
    verdicts = _verdicts(prediction, again, with_errors)
    added = {
        "p_sig": p_sig,
        "rep_estimate": again.estimate,
        "rep_std_error": again.std_error,
        "rep_p": again.p_value,
    }
    added |= {
        name: np.where(known(p_sig), values, np.nan)
        for name, values in verdicts.items()
    }
    unscored = select_text((np.isnan(n_ratio) & first.tested, UNSCORED))
    prediction = replace(prediction, effects=first.replace(problem=unscored))
    onto = replace(read, original=read.effects)
    if not read.owned.is_tidy:
        return write_table(prediction, added, sized=True)
    return write_table(prediction, added, onto=onto, sized=True)


@np.errstate(all="ignore")
def _verdicts(
    prediction: Prediction, again: Effects, with_errors: Mask
) -> dict[str, Any]:
    first = prediction.effects
    forecast = prediction.predictive
    alpha = prediction.scenario.alpha
    turn = np.where(first.z < 0, -1.0, 1.0)
    z_first, z_again = turn * first.z, turn * again.z
    # Rows without standard errors are measured in the original's.
    error = np.where(with_errors, first.std_error, 1)
    error_again = np.where(with_errors, again.std_error, forecast.n_ratio**-0.5)
    effect = np.where(with_errors, turn * first.effect, z_first)
    effect_again = np.where(with_errors, turn * again.effect, z_again * error_again)
    c = np.square(error / error_again)
    combined = (effect + c * effect_again) / (1 + c)
    # A pool's standard error already holds the variance between its studies.
    tau2 = forecast.h * np.square(np.where(with_errors, study_error(first), 1))
    between = tau2 * (~is_pooled(first)) + tau2 / forecast.sites * (~is_pooled(again))
    gap = (effect - effect_again) / np.sqrt(error**2 + error_again**2 + between)
    limits = prediction.columns(confidence=False)
    low, high = limits["ri_low"], limits["ri_high"]
    inside = (low <= again.estimate) & (again.estimate <= high)
    # "p < .05" is significant at .05. A limit above alpha does not say.
    significant = np.where(
        again.bound,
        np.where(again.p_value <= alpha * (1 + 1e-9), 1, np.nan),
        again.p_value < alpha,
    )
    exact = {
        "difference_p": p_from_t(gap, forecast.df),
        "combined_estimate": np.where(
            with_errors, first.from_working(turn * combined + first.null), np.nan
        ),
        "combined_p": p_from_z(combined / error * np.sqrt(1 + c)),
        "sceptical_p": sceptical_p(z_first, z_again, c),
        "telescope_p": telescope_p(effect_again, error_again, error),
        "bayes_factor": bayes_factor(z_first, z_again, c),
    }
    return {
        "same_sign": z_again > 0,
        "significant": np.where(z_again > 0, significant, 0),
        "inside": np.where(known(low + again.estimate), inside, np.nan),
        **{
            name: np.where(first.bound | again.bound, np.nan, x)
            for name, x in exact.items()
        },
    }
