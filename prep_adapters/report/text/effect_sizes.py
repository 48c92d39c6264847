"""Choose the effect size that a report shows for each row."""

from dataclasses import replace
from typing import Literal, TypeAlias

import numpy as np

from prep_adapters.core.effect_names import LOG_RATIOS, RATE_DIFFERENCE
from prep_adapters.core.effects import INTERCEPT
from prep_adapters.core.prediction import is_pooled, study_size
from prep_adapters.forecast.rescale import as_d, as_ratio, exponentiated
from prep_adapters.report.text.formatted import Formatted
from prep_adapters.theory import designs
from prep_adapters.theory.arrays import Mask, known

Effect: TypeAlias = Literal["auto", "d", "estimate", "percent"]


@np.errstate(all="ignore")
def with_effect(results: Formatted, effect: str) -> Formatted:
    """Return the table with each row's estimate as the `effect` that was asked for."""
    if effect == "estimate" or results.joint:
        return results
    free = _can_move(results)
    if effect == "percent":
        return _as_percent(results, free)
    if effect == "auto":
        results = with_ratios(results)
    return with_d(results, free & (results.effects.effect_name != RATE_DIFFERENCE))


@np.errstate(all="ignore")
def with_ratios(results: Formatted, logs: list[str] = LOG_RATIOS) -> Formatted:
    """Return the table with log odds, log hazards and the like as ratios."""
    e = results.effects
    rows = (
        np.isin(e.effect_name, logs) & (e.term_type != INTERCEPT) & _can_move(results)
    )
    if not np.any(rows):
        return results
    ratios, obstacle = exponentiated(e)
    return results.showing(ratios, rows & ~obstacle.astype(bool))


def with_d(results: Formatted, rows: Mask | bool = True) -> Formatted:
    """Return the table with d as the estimate of those `rows` that compare means."""
    e = results.effects
    t_test = (
        (e.design != designs.BETWEEN) & (e.term_type == "") & (e.statistic_name == "t")
    )
    rows = (
        rows & (e.scale == "linear") & (known(e.detail("d")) | t_test) & ~is_pooled(e)
    )
    if not np.any(rows):
        return results
    moved = as_d(e)[0]
    # A row that would lose its interval keeps its estimate.
    rows = (
        rows & known(moved.estimate) & (known(moved.std_error) | np.isnan(e.std_error))
    )
    return results.showing(
        moved.replace(std_error=np.where(known(e.std_error), moved.std_error, np.nan)),
        rows,
    )


def _can_move(results: Formatted) -> Mask:
    """Mark the rows whose estimate can be shown on another scale."""
    e = results.effects
    # A comparison's other numbers, and a prior on estimates, hold to the row's scale.
    held = np.array(results.compared, bool)
    held |= results.table.scenario.of_prior(lambda prior: bool(prior.scale)).astype(
        bool
    )
    return np.asarray((e.scale == "linear") & known(e.estimate) & ~held)


def _as_percent(results: Formatted, free: Mask) -> Formatted:
    """Show a difference in proportions in points, and anything else as a lift."""
    e = results.effects
    rates = e.effect_name == RATE_DIFFERENCE
    lift, obstacle = as_ratio(e)
    results = results.showing(lift, free & ~rates & ~obstacle.astype(bool))
    results = with_ratios(results, [*LOG_RATIOS, "log ratio"])
    ratios = (results.effects.of_scale("null") != 0) & (e.term_type != INTERCEPT)
    percent = rates | ratios
    if results.size and not np.any(percent):
        cause = obstacle.flat[-1] or "use rescale('ratio') before compare or a prior"
        raise ValueError(
            "effect='percent' is for proportions, ratios, and two groups' positive "
            f"means, and no row can be shown so: {cause}. Or use effect='estimate'."
        )
    return Formatted(results.table, results.computed, percent)


def at_planned_size(results: Formatted) -> Formatted:
    """Return plans as forecast for their whole subjects, and not for `n_ratio`.

    The two differ by what a t test needs, which in a small study is much.
    """
    if not any(results.planned):
        return results
    scenario = results.table.scenario
    n_ratio = results.array("n_replication") / study_size(results.effects)[0]
    rows = np.isfinite(n_ratio) & results.renewable
    scenario = replace(scenario, n_ratio=np.where(rows, n_ratio, scenario.n_ratio))
    moved = Formatted(
        replace(results.table, scenario=scenario), percent=results.percent
    )
    columns = moved.forecast(rows).columns()
    computed = {
        x: np.where(rows, values, results.array(x)) for x, values in columns.items()
    }
    return replace(moved, computed=results.computed | computed)
