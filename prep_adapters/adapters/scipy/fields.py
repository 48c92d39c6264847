"""What scipy's results share: array fields, and tails that may be hidden."""

from typing import Any

import numpy as np

from prep_adapters.adapters.p_values import p_rows, tails_that_fit, unrounded
from prep_adapters.adapters.registry import attribute
from prep_adapters.checks.numbers import numbers
from prep_adapters.core.effects import Effects
from prep_adapters.core.notes import select_text
from prep_adapters.theory.arrays import Floats, Mask
from prep_adapters.theory.scores import p_from_z

FLOOR = "no resample was as extreme, so p_rep is a lower bound"
MAYBE_OMNIBUS = "omnibus unless there were only two groups"
RESAMPLED = "p comes from resampling"


def private(result: Any, name: str) -> Any:
    """Return one of a result's attributes, which scipy may keep private and move."""
    advice = "Pass its numbers as prep.Effects(statistic=..., df=...)."
    return attribute(result, name, advice)


def field(result: Any, name: str) -> Floats:
    """Return one of a result's fields as float64, with one value per test."""
    values = numbers(private(result, name), name)
    return np.broadcast_to(values, np.shape(result.pvalue)).ravel()


def positions(result: Any) -> Any:
    """Label the tests of an array result by their positions in it."""
    shape = [size for size in np.shape(result.pvalue) if size != 1]
    return [", ".join(map(str, place)) for place in np.ndindex(*shape)]


def require_tail(alternative: str | None, test: str, otherwise: str = "") -> str:
    """Return the tail that the user named, or ask for it."""
    if alternative is None:
        raise ValueError(
            f"scipy's result for {test} does not say which tail was tested. Pass it: "
            "prep.tidy(result, alternative='two-sided'), which is scipy's default, or "
            f"'greater' or 'less'.{otherwise}"
        )
    return alternative


def fits_any_tail(t: Floats, p: Floats, df: Floats) -> Mask:
    """Mark the tests whose p comes from the t distribution, under any alternative."""
    fits = tails_that_fit(unrounded(t), unrounded(p), df)
    return np.asarray(np.any(list(fits.values()), axis=0))


def t_without_df(t: Floats, p: Floats, alternative: str, symbol: str = "t") -> Effects:
    """Score a t statistic by its p, because its df were not kept."""
    p = np.where(np.isfinite(t), p, np.nan)
    rows = p_rows(p, alternative, sign=t, continuous=True)
    # At any df, t's two-sided p is at least the normal one.
    too_small = (alternative == "two-sided") & (p + 1e-37 < 0.999 * p_from_z(t))
    problem = select_text(
        (too_small, "this p is one-sided: pass the alternative that was tested"),
        (True, rows.problem),
    )
    return rows.replace(statistic=t, statistic_name=symbol, df=np.nan, problem=problem)


def unless_resampled(rows: Effects, p: Floats, alternative: str) -> Effects:
    """Replace t tests by their p, where `method=` made that by resampling."""
    t = rows.statistic
    parametric = tails_that_fit(unrounded(t), unrounded(p), rows.df)[alternative]
    # No resampled p is this small, but one computed in float32 can be inexact.
    parametric |= ~(p > 1e-9) | rows.problem.astype(bool) | np.isnan(t)
    # With B resamples, a tail is at least 1 / (B + 1), but B is not kept. Take the tail
    # for that floor if it is one over a whole number, and either at most .0001 (scipy's
    # default floor) or 100 times the tail that t itself has.
    tail = np.maximum(p, 1e-9) / (2 if alternative == "two-sided" else 1)
    expected = p_from_z(t) / 2
    bound = np.isclose(1 / tail, np.round(1 / tail), rtol=1e-6, atol=0)
    bound &= (tail < 1.0001e-4) | (expected < tail / 100)
    from_p = p_rows(
        p, alternative, sign=t, note=select_text((bound, FLOOR), (True, RESAMPLED))
    )
    resampled = rows.replace(
        method="resampled t",
        statistic_name="t",
        std_error=None,
        df=np.nan,
        z=from_p.z,
        bound=bound,
        note=from_p.note,
        problem=from_p.problem,
    )
    return rows.where(parametric, resampled)
