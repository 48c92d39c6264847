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
def with_effect(cells: Formatted, effect: str) -> Formatted:
    """Return the table with each row's estimate as the `effect` that was asked for."""
    if effect == "estimate" or cells.joint:
        return cells
    free = _can_move(cells)
    if effect == "percent":
        return _as_percent(cells, free)
    if effect == "auto":
        cells = with_ratios(cells)
    return with_d(cells, free & (cells.effects.effect_name != RATE_DIFFERENCE))


@np.errstate(all="ignore")
def with_ratios(cells: Formatted, logs: list[str] = LOG_RATIOS) -> Formatted:
    """Return the table with log odds, log hazards and the like as ratios."""
    e = cells.effects
    rows = np.isin(e.effect_name, logs) & (e.term_type != INTERCEPT) & _can_move(cells)
    if not np.any(rows):
        return cells
    ratios, obstacle = exponentiated(e)
    return cells.showing(ratios, rows & ~obstacle.astype(bool))


def with_d(cells: Formatted, rows: Mask | bool = True) -> Formatted:
    """Return the table with d as the estimate of those `rows` that compare means."""
    e = cells.effects
    t_test = (
        (e.design != designs.BETWEEN) & (e.term_type == "") & (e.statistic_name == "t")
    )
    rows = (
        rows & (e.scale == "linear") & (known(e.detail("d")) | t_test) & ~is_pooled(e)
    )
    if not np.any(rows):
        return cells
    moved = as_d(e)[0]
    # A row that would lose its interval keeps its estimate.
    rows = (
        rows & known(moved.estimate) & (known(moved.std_error) | np.isnan(e.std_error))
    )
    return cells.showing(
        moved.replace(std_error=np.where(known(e.std_error), moved.std_error, np.nan)),
        rows,
    )


def _can_move(cells: Formatted) -> Mask:
    """Mark the rows whose estimate can be shown on another scale."""
    e = cells.effects
    # A comparison's other numbers, and a prior on estimates, hold to the row's scale.
    held = np.array(cells.compared, bool)
    held |= cells.table.scenario.of_prior(lambda prior: bool(prior.scale)).astype(bool)
    return np.asarray((e.scale == "linear") & known(e.estimate) & ~held)


def _as_percent(cells: Formatted, free: Mask) -> Formatted:
    """Show a difference in proportions in points, and anything else as a lift."""
    e = cells.effects
    rates = e.effect_name == RATE_DIFFERENCE
    lift, obstacle = as_ratio(e)
    cells = cells.showing(lift, free & ~rates & ~obstacle.astype(bool))
    cells = with_ratios(cells, [*LOG_RATIOS, "log ratio"])
    ratios = (cells.effects.of_scale("null") != 0) & (e.term_type != INTERCEPT)
    percent = rates | ratios
    if cells.size and not np.any(percent):
        raise ValueError(
            "effect='percent' is for proportions, ratios, and two groups' positive "
            "means, and no row can be shown so. Before compare or a prior on "
            "estimates, use rescale('ratio'). Otherwise use effect='estimate'."
        )
    return Formatted(cells.table, cells.computed, percent)


def at_planned_size(cells: Formatted) -> Formatted:
    """Return plans as forecast for their whole subjects, and not for `n_ratio`.

    The two differ by what a t test needs, which in a small study is much.
    """
    if not any(cells.planned):
        return cells
    scenario = cells.table.scenario
    n_ratio = cells.array("n_replication") / study_size(cells.effects)[0]
    rows = np.isfinite(n_ratio) & cells.renewable
    scenario = replace(scenario, n_ratio=np.where(rows, n_ratio, scenario.n_ratio))
    moved = Formatted(replace(cells.table, scenario=scenario), percent=cells.percent)
    columns = moved.forecast(rows).columns()
    computed = {
        x: np.where(rows, values, cells.array(x)) for x, values in columns.items()
    }
    return replace(moved, computed=cells.computed | computed)
