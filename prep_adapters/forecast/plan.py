"""The size that a replication needs."""

from collections.abc import Callable
from dataclasses import replace
from typing import Literal, TypeAlias

import numpy as np
import pandas as pd
from scipy import special

from prep_adapters.adapters.reading import read_own_table
from prep_adapters.checks.errors import check_between, check_choice
from prep_adapters.checks.numbers import Numbers
from prep_adapters.core.effect_names import RATE_DIFFERENCE
from prep_adapters.core.effects import Effects
from prep_adapters.core.evidence import group_sizes
from prep_adapters.core.notes import TOO_SMALL, UNCOUNTED, UNREACHABLE, select_text
from prep_adapters.core.options import explains
from prep_adapters.core.prediction import Prediction, study_size
from prep_adapters.core.scenario import KEEP, Keep, Level, PriorLike
from prep_adapters.core.table import write_table
from prep_adapters.theory import designs, two_groups
from prep_adapters.theory.arrays import Array, Floats, Mask, known, take_rows
from prep_adapters.theory.predictive import Predictive, select
from prep_adapters.theory.scores import p_from_z, z_from_p
from prep_adapters.theory.verdicts import GOLDEN_RATIO

Criterion: TypeAlias = Literal["significant", "sign", "sceptical"]
# The chance that a replication meets each criterion.
CRITERIA: dict[str, Callable[[Predictive], Floats]] = {
    "significant": Predictive.p_sig,
    "sign": Predictive.p_rep,
    "sceptical": Predictive.p_sceptical,
}
# Two subjects in each of two groups: the least with which a test can be run.
_FEWEST = 4
# A z test is not to be trusted with fewer subjects than this.
_SMALL = 20
_MOST_SITES = 2**10
# Up to this variance of the score test's z, a plan that takes it as 1 is near enough.
_NEAR_ONE = 1.1


@explains()
def plan(
    table: pd.DataFrame,
    *,
    target: float = 0.8,
    criterion: Criterion = "significant",
    realization_variance: "Numbers | Keep" = KEEP,
    prior: PriorLike | Keep = KEEP,
    level: Level | Keep = KEEP,
    alpha: float | Keep = KEEP,
    sites: int | Keep = KEEP,
) -> pd.DataFrame:
    """Find the replication size that reaches a target chance of success.

    Unlike a power analysis, this allows for the original's uncertainty, so even an
    infinite replication can fail, and some targets are out of reach.

    Parameters
    ----------
    table : DataFrame
        A tidy table, or the output of `add` or `pool`.
    target : float
        The chance of success wanted.
    criterion : {"significant", "sign", "sceptical"}
        Success is the same sign with p below `alpha`; just the same sign; or a
        sceptical p, as `compare` gives it, of at most half of `alpha`.

    Returns
    -------
    DataFrame
        The table at the size needed, with `n_ratio`; `n_replication`, over all groups
        and sites, where the table has `n`; and `ceiling`. `n_replication` includes the
        few more that a t test needs, and those that a test of proportions needs when
        the smaller arm has the higher rate. Where no size reaches the target, both
        sizes are inf and the note says what would help. Where `bound` is true, they
        are upper bounds.

    Examples
    --------
    >>> import pandas as pd
    >>> import prep_adapters
    >>> result = pd.DataFrame({"p": [0.01]}).prep.tidy(p="p", n=60)
    >>> result.prep.plan()[["n_ratio", "n_replication", "ceiling"]].round(3)
       n_ratio  n_replication  ceiling
    0    1.679          101.0    0.995
    """
    name = check_choice("criterion", criterion, Criterion)
    read = read_own_table(table, "plan")
    prediction = read.predict(
        n_ratio=1,
        realization_variance=realization_variance,
        prior=prior,
        level=level,
        alpha=alpha,
        sites=sites,
    )
    chance, forecast = CRITERIA[name], prediction.predictive
    target = check_between(
        "target", target, _by_luck(name, np.max(forecast.alpha, initial=0))
    )
    n_ratio = forecast.size_for(target, chance)
    ceiling = chance(forecast.at(np.inf))
    n, df = study_size(prediction.effects)
    subjects = np.where(
        np.isinf(n_ratio), np.inf, np.maximum(np.ceil(n_ratio * n - 1e-9), _FEWEST)
    )
    by_t = np.isfinite(df) & (forecast.sites == 1) & (name != "sign")
    subjects = _enough_for_t(
        prediction, subjects, by_t, lambda x: chance(x) >= target - 1e-9
    )
    subjects = _enough_for_proportions(prediction, subjects, chance, target)
    added = {
        "n_replication": _in_whole_groups(prediction.effects, subjects),
        "ceiling": ceiling,
        "plan_target": np.array(target),
        "plan_criterion": name,
        "note": select_text(
            (np.isinf(n_ratio), _what_would_help(forecast, name, target, ceiling)),
            ((subjects < _SMALL) & ~np.isfinite(df) & (name != "sign"), TOO_SMALL),
            (np.isnan(subjects) & known(n_ratio), UNCOUNTED),
        ),
    }
    return write_table(prediction.at(n_ratio), added, onto=read, sized=True)


def _by_luck(criterion: str, alpha: float) -> float:
    """Return how often a replication of no size at all succeeds."""
    sceptical = special.ndtr(special.ndtri(alpha / 2) / np.sqrt(GOLDEN_RATIO))
    return float(
        {"sign": 0.5, "significant": alpha / 2, "sceptical": sceptical}[criterion]
    )


def _enough_for_t(
    prediction: Prediction,
    subjects: Floats,
    by_t: Mask,
    reaches: Callable[[Predictive], Mask],
) -> Floats:
    """Add subjects until a replication analysed by a t test reaches the target."""
    n, df = study_size(prediction.effects)
    n_parameters = designs.n_parameters(prediction.effects.design, n, df)
    subjects, rows = subjects.copy(), np.flatnonzero(by_t & np.isfinite(subjects))
    while rows.size:
        n_ratio = subjects[rows] / take_rows(n, rows)
        own_df = designs.replication_df(
            take_rows(df, rows), take_rows(n_parameters, rows), n_ratio
        )
        forecast = select(prediction.predictive, rows).at(n_ratio)
        rows = rows[(own_df < 1) | ~reaches(forecast.by_t_test(np.maximum(own_df, 1)))]
        # Very large plans grow by more than one, which their floats could not count.
        subjects[rows] += np.ceil(subjects[rows] / 1e6)
    return subjects


def _enough_for_proportions(
    prediction: Prediction,
    subjects: Floats,
    chance: Callable[[Predictive], Floats],
    target: float,
) -> Floats:
    """Add the subjects that a test of proportions needs in unequal arms.

    Its z uses the variance under no effect. When the smaller arm has the higher rate,
    the replication varies more than that, so the forecast is redone in its true units.
    """
    e, forecast = prediction.effects, prediction.predictive
    of_rates = np.isin(e.effect_name, [RATE_DIFFERENCE, "risk ratio"])
    if not np.any(of_rates):
        return subjects
    rates = e.detail("mean_group"), e.detail("mean_reference")
    variance = two_groups.variance_over_null(*rates, *group_sizes(e))
    sd = np.sqrt(np.where(of_rates & (variance > _NEAR_ONE), variance, 1))
    wider = replace(
        forecast,
        z=forecast.z / sd,
        mean=forecast.mean / sd,
        variance=forecast.variance / sd**2,
        h=forecast.h / sd**2,
        own_variance=forecast.own_variance / sd**2,
        alpha=p_from_z(z_from_p(forecast.alpha) / sd),
    )
    needed = np.ceil(wider.size_for(target, chance) * e.n)
    return np.where(sd > 1, np.maximum(subjects, needed), subjects)


def _in_whole_groups(e: Effects, subjects: Floats) -> Floats:
    """Round up to an even number, where the study has two groups of one size."""
    n_group, n_reference = group_sizes(e)
    halved = (e.design == designs.TWO_SAMPLE) & ~(np.abs(n_group - n_reference) > 1)
    return np.where(halved, 2 * np.ceil(subjects / 2), subjects)


def _what_would_help(
    forecast: Predictive, criterion: str, target: float, ceiling: Floats
) -> Array:
    """Return the note for each row whose target no size reaches."""
    notes = np.full(ceiling.shape, "", object)
    rows = np.flatnonzero(ceiling <= target)
    if not rows.size:
        return notes
    short = select(forecast, rows).at(np.inf)
    # Only the variance between sites shrinks with more of them.
    sites = np.full(rows.size, np.inf)
    for count in 2 ** np.arange(np.log2(_MOST_SITES), 0, -1) if np.any(short.h) else ():
        enough = CRITERIA[criterion](replace(short, sites=float(count))) > target
        sites[enough & (count > short.sites)] = count
    for count in np.unique(sites):
        more = (
            f"spread it over about {count:.0f} sites, or " if np.isfinite(count) else ""
        )
        notes[rows[sites == count]] = (
            f"{UNREACHABLE}: {more}choose a target below the ceiling"
        )
    weak = (
        f"{UNREACHABLE}: the original is too weak for the sceptical p, so plan for "
        "significance"
    )
    return np.where((ceiling == 0) & (criterion == "sceptical"), weak, notes)
