"""Other readings under which reported numbers agree: a one-sided p, or other df."""

from dataclasses import replace
from typing import Any

import numpy as np
from scipy import special

from prep_adapters.adapters.p_values import df_of_t
from prep_adapters.adapters.sources import (
    LIMITS,
    P_VALUE,
    Reported,
    is_centred,
    overlap,
    source_scores,
)
from prep_adapters.checks.rounding import Printed
from prep_adapters.core.notes import (
    DF_RECOVERED,
    select_text,
)
from prep_adapters.theory.arrays import (
    Array,
    Floats,
    Ints,
    Mask,
    fill,
    known,
)
from prep_adapters.theory.roots import find_roots
from prep_adapters.theory.scores import t_from_z

# Scores that are known this closely would hardly meet at a whole df by luck.
_TELLS_DF = 0.001


def with_exact_df(r: Reported, scores: Printed) -> Reported:
    """Fill in any df at which a t, taken as exact, gives an unrounded p."""
    t = fill(np.abs(r.statistic.value), np.abs(r.effect.value) / r.std_error.value)
    unexplained = (r.p.error == 0) & (t > scores.value[P_VALUE] * (1 + 1e-9))
    if not (
        rows := np.flatnonzero(unexplained & np.isnan(r.df) & np.isnan(r.df_num))
    ).size:
        return r
    df = np.broadcast_to(r.df, r.size).copy()
    df[rows] = df_of_t(*(np.broadcast_to(x, r.size)[rows] for x in (t, r.p.value)))
    return replace(r, df=df)


def resolve_disagreement(r: Reported, agreed: Mask) -> Reported:
    """Where sources disagree, try a one-sided p, then other df, then normal limits."""
    agreed = agreed.copy()
    for name, reread in (
        ("one_sided", lambda x: x.one_sided | (x.may_be_one_sided & ~(x.df_num > 1))),
        ("df", lambda x: fill(x.df, np.round(_implied_df(x)))),
        ("df", lambda x: fill(x.df, _implied_df(x))),
        ("normal_limits", lambda x: x.normal_limits | known(x.std_error.value)),
    ):
        if not (rows := np.flatnonzero(~agreed)).size:
            break
        some = r.take(rows)
        trial: Any = np.broadcast_to(reread(some), rows.size)
        fits = overlap(source_scores(replace(some, **{name: trial})))
        values: Any = np.broadcast_to(getattr(r, name), r.size).copy()
        values[rows[fits]], agreed[rows[fits]] = trial[fits], True
        r = replace(r, **{name: values})
    return r


def _implied_df(r: Reported) -> Floats:
    """Return the df at which the most precise t gives p, or the limits; or NaN."""
    scores = source_scores(r)
    width = np.nan_to_num(scores.high - scores.low, nan=np.inf, posinf=np.inf)
    second = np.where(
        np.isfinite(width[P_VALUE]) & known(scores.value[P_VALUE]), P_VALUE, LIMITS
    )
    width[P_VALUE], width[LIMITS] = (
        np.inf,
        np.where(second == P_VALUE, width[LIMITS], np.inf),
    )
    first = width.argmin(axis=0)
    exact = {
        k: Printed.of(x.value, 0) for k, x in vars(r).items() if isinstance(x, Printed)
    }
    # Exact limits would look lopsided, so the estimate is put between them.
    centred = is_centred(r.effect, r.low, r.high)
    reach = np.where(centred, (r.high.value - r.low.value) / 2, np.nan)
    exact["low"], exact["high"] = (
        Printed.of(r.effect.value + x, 0) for x in (-reach, reach)
    )
    points = replace(r, **exact)  # type: ignore[arg-type]

    def gap(inverse_df: Floats, rows: Ints) -> Floats:
        z = source_scores(replace(points.take(rows), df=1 / inverse_df)).value
        each = np.arange(len(rows))
        return np.asarray(z[first[rows], each] - z[second[rows], each])

    open_rows = np.broadcast_to(np.isnan(r.df) & np.isnan(r.df_num), r.size)
    inverse = find_roots(gap, np.zeros(r.size), open_rows.astype(float))
    # Some df fit nearly any p that is too large, so they must be plausible for n.
    plausible = (inverse > 0) & (inverse < 1) & ~(1 / inverse < r.n / 4)
    return np.where(plausible, 1 / inverse, np.nan)


def df_may_be_luck(given: Reported, r: Reported, z: Floats) -> Mask:
    """Mark the rows whose recovered df may only be explaining a mistyped p.

    Their score is then too low, so it is a bound wherever that would show in p_rep.
    """
    if not np.any(recovered := np.isnan(given.df) & known(r.df)):
        return np.array(False)
    loose = np.nan_to_num(source_scores(r).error).sum(axis=0) > _TELLS_DF
    as_normal, as_t = special.ndtr(np.array([t_from_z(z, r.df), z]) / np.sqrt(2))
    return np.asarray(recovered & loose & (as_normal - as_t > 0.01))


def recovered_df(given: Reported, r: Reported) -> tuple[Floats, Array, Mask]:
    """Return the df, a note on any that was recovered, and where it is only rough.

    A rough df is kept if it is close enough for an interval, and is otherwise NaN.
    """
    rows = np.flatnonzero(np.broadcast_to(np.isnan(given.df) & known(r.df), r.size))
    if not rows.size:
        return np.asarray(r.df), select_text(), np.array(False)
    some, (rough, useless) = r.take(rows), np.zeros((2, r.size), bool)

    def also_fits(df: Floats) -> Mask:
        return overlap(source_scores(replace(some, df=np.maximum(df, 0.5))))

    # Unrounded numbers agree at neighbouring df to within the slack, and yet give one.
    rounded = (np.nan_to_num(source_scores(some).error) > 1e-7).sum(axis=0) > 0
    rough[rows] = rounded & (also_fits(some.df - 1) | also_fits(some.df + 1))
    useless[rows] = (
        rough[rows] & (some.df < 60) & ((some.df < 10) | also_fits(some.df / 2))
    )
    note = select_text(
        (useless, "p shows that the test has few df: pass df= for an interval"),
        (rough, "the df are estimated from the rounded numbers, and are not exact"),
        (
            np.isnan(given.df) & known(r.df),
            DF_RECOVERED,
        ),
    )
    return np.where(useless, np.nan, r.df), note, rough
