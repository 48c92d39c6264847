"""Meta-analysis, and the forecast for the next study."""

from typing import Literal, TypeAlias

import numpy as np
import pandas as pd

from prep_adapters.adapters.reading import read_own_table
from prep_adapters.checks.errors import check_choice, listed, warn
from prep_adapters.checks.frames import Names
from prep_adapters.checks.numbers import Numbers
from prep_adapters.core.effects import INTERCEPT, Effects
from prep_adapters.core.evidence import complete, to_d
from prep_adapters.core.grouping import Cells, cells_of
from prep_adapters.core.notes import WIDENED, first_text, select_text
from prep_adapters.core.options import explains
from prep_adapters.core.prediction import Prediction, is_pooled
from prep_adapters.core.scenario import KEEP, Keep, Level, PriorLike
from prep_adapters.core.table import write_table
from prep_adapters.core.terms import matches
from prep_adapters.forecast.literature import Literature
from prep_adapters.forecast.rescale import as_d
from prep_adapters.forecast.sharing import (
    ONE_MODEL,
    check_same_direction,
    check_same_units,
    measures_differ,
    shared_data,
)
from prep_adapters.theory.arrays import Array, Ints, Mask, known

PoolMethod: TypeAlias = Literal["pm", "dl", "reml", "fixed"]
# The notes of rows that were refused for their skew, or for a mean near 0.
_BY_RESULT = "skewed|too near 0"
# By luck, up to 1% of normal samples are refused too.
_MOST_LOST = 0.02
_SELECTED = (
    "some studies were refused for their skew, which happens mostly to one sign, so "
    "the rest would give a biased pool: fit one model to all the data, with a term for "
    "the study"
)


@explains()
def pool(
    table: pd.DataFrame,
    *,
    by: Names = None,
    method: PoolMethod = "pm",
    on: Literal["d", "estimate"] | None = None,
    average: Literal["median", "trimmed_mean"] = "median",
    n_ratio: "Numbers | Keep" = KEEP,
    realization_variance: "Numbers | Keep" = KEEP,
    prior: PriorLike | Keep = KEEP,
    level: Level | Keep = KEEP,
    alpha: float | Keep = KEEP,
) -> pd.DataFrame:
    """Pool independent studies of one effect, and forecast the next study.

    The next study is `n_ratio` times the size of the median one. `predict`, `plan` and
    `compare` take the result.

    Parameters
    ----------
    table : DataFrame
        A tidy table with a row per study.
    by : column name or list, optional
        Pool each literature on its own.
    method : {"pm", "dl", "reml", "fixed"}
        Random effects, with the variance between studies by Paule and Mandel, by
        DerSimonian and Laird or by REML; or one fixed effect.
    on : {"d", "estimate"}, optional
        What to pool; by default d, where the table has it. Correlations are pooled as
        Fisher's z and ratios as logs, and both are reported on their own scale.
    average : {"median", "trimmed_mean"}
        How the studies' p_rep are averaged, as normal scores, for `positive_expected`.
    realization_variance : float
        The least variance of d between studies to forecast with, should the estimated
        `tau2` be smaller.
    alpha : float
        The two-sided level at which studies, past and next, count as significant.

    Returns
    -------
    DataFrame
        A row per literature: the pooled `estimate`; `tau2`, `q` and `i2`; p_rep and
        the interval for the next study; and two checks, of the share of positive
        studies and of the number of non-significant ones.

    Examples
    --------
    >>> import pandas as pd
    >>> import prep_adapters
    >>> studies = pd.DataFrame({"b": [0.1, 0.3, 0.8, 0.5], "se": [0.1, 0.2, 0.2, 0.1]})
    >>> pooled = studies.prep.tidy(estimate="b", std_error="se").prep.pool()
    >>> pooled[["k", "estimate", "tau2", "ri_low", "ri_high", "p_rep"]].round(2)
       k  estimate  tau2  ri_low  ri_high  p_rep
    0  4       0.4  0.06   -0.64     1.45   0.85
    """
    chosen = check_choice("method", method, PoolMethod)
    trim = {"median": 0.5, "trimmed_mean": 0.2}
    share = trim[check_choice("average", average, trim)]
    read = read_own_table(table, "pool")
    sized = "n_replication" in read.owned or "rep_estimate" in read.owned
    if n_ratio is KEEP and (sized or np.unique(read.scenario.n_ratio).size > 1):
        n_ratio = 1  # those sizes were about each study
    studies = read.predict(
        n_ratio=n_ratio,
        realization_variance=realization_variance,
        prior=prior,
        level=level,
        alpha=alpha,
    )
    cells = cells_of(read.owned.frame, by)
    e, what = _on_one_scale(studies.effects, on, cells.codes)
    usable = known(e.estimate + e.std_error + e.z)
    _check_usable(e, usable, what)
    sets = np.where(usable, cells.codes, -1).astype(np.intp)
    literature = Literature(_widened_alike(e, sets), sets, cells.size)
    _check_alike(literature, explicit=on is not None)
    scenario = literature.scenario(studies.scenario)
    rows = literature.pooled(chosen)
    left_out = _count(e.tested & ~usable, cells) > 0
    rows = rows.replace(
        keys=cells.keys,
        problem=first_text(rows.problem, _selection(e, usable, cells)),
        details={**rows.details, **literature.checks(rows, studies, scenario, share)},
        note=select_text((left_out, "some rows were left out")),
    )
    return write_table(Prediction.of(complete(rows), scenario), single=not cells.keys)


def _on_one_scale(e: Effects, on: object, codes: Array) -> tuple[Effects, str]:
    """Return the studies on the scale that is to be pooled, and its name for `on`."""
    scored = known(e.z)
    if np.any(unsigned := scored & ~e.of_scale("signed")):
        raise ValueError(
            "pool needs signed effects with standard errors, and the rows "
            f"{listed([] if e.index is None else e.index[unsigned])} show no "
            "direction, like F, chi-square or a bare p. Give them their estimates, "
            "or pool contrasts."
        )
    if np.any(is_pooled(e)):
        raise ValueError("Some rows are pools already. Pool the studies themselves.")
    has_d = (e.scale == "d") | ((e.scale == "linear") & known(e.detail("d")))
    if on is None:
        with_d = np.isin(codes, codes[scored & has_d])
        if np.any(scored & with_d & ~has_d):
            raise ValueError(
                "Only some rows have d. If all the estimates are in the same units, "
                "pass on='estimate'; to pool the rows that have d or can be given "
                "it, pass on='d'."
            )
        return to_d(e).where(with_d, e), "estimate"
    if check_choice("on", on, ["d", "estimate"]) == "estimate":
        return e, "estimate"
    moved, obstacle = as_d(e)
    return moved.replace(
        estimate=np.where(obstacle.astype(bool), np.nan, moved.estimate)
    ), "d"


def _widened_alike(e: Effects, sets: Ints) -> Effects:
    """Widen a literature's correlations by one factor, if any was for long tails.

    Each one's own factor rises with its r, and so would weight the pool towards 0.
    """
    if not np.any(widened := matches(e.note, WIDENED) & (e.scale == "correlation")):
        return e
    usual = np.broadcast_to(1 / (e.n - 3), sets.shape)
    factor = pd.Series(e.std_error**2 / usual).groupby(sets).transform("mean")
    rows = np.isin(sets, sets[np.broadcast_to(widened, sets.shape)]) & known(usual)
    alike = np.sqrt(factor.to_numpy() * usual)
    return e.replace(std_error=np.where(rows, alike, e.std_error))


def _selection(e: Effects, usable: Mask, cells: Cells) -> Array:
    """Refuse each pool that has lost studies because of how they came out."""
    lost = _count(~usable & matches(e.note, _BY_RESULT), cells)
    return select_text((lost > _MOST_LOST * _count(usable, cells), _SELECTED))


def _count(rows: Mask, cells: Cells) -> Ints:
    """Return how many of `rows` each literature has."""
    return np.bincount(cells.codes[rows & (cells.codes >= 0)], minlength=cells.size)


def _check_usable(e: Effects, usable: Mask, what: str) -> None:
    if not usable.any():
        raise ValueError(
            f"pool needs each study's {what} with its standard error, and no row has "
            "them. For typed t values, pass design= (and n= or df=) to tidy, which "
            "gives each its d."
        )
    if left_out := np.count_nonzero(e.tested & ~usable):
        warn(
            f"{left_out} of {usable.size} rows have no {what} with a standard error, "
            "and were left out of the pool."
        )


def _check_alike(literature: Literature, *, explicit: bool) -> None:
    """Make sure that each literature's rows are separate studies of one effect."""
    e, sets = literature.studies, literature.sets
    shared = shared_data(e, sets)
    check_same_direction(e, sets, "pool")
    intercept = np.broadcast_to(e.term_type == INTERCEPT, sets.shape)
    if (
        shared == ONE_MODEL
        or np.isin(sets[~intercept & (sets >= 0)], sets[intercept]).any()
    ):
        raise ValueError(
            "These rows are different terms of a model, not studies of one effect. "
            "Select one term, or pass by='term'."
        )
    literature.shared(e.scale, "scales", " (rescale can convert some)")
    check_same_units(e, sets, "pool")
    if not explicit and measures_differ(e, sets).any():
        raise ValueError(
            "These estimates are of different outcomes, so they may be in different "
            "units. Pass by='outcome' to keep them apart, on='d' to standardize "
            "them, or on='estimate' if the units are the same."
        )
    if shared:
        warn(
            f"These rows share data ({shared}), but pool takes them for independent "
            "studies. Keep one row per study, or separate them with by=."
        )
