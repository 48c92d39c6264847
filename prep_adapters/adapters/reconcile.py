"""Reconcile the numbers that a row reports about one result.

A printed number stands for everything that rounds to it, so each source (the statistic,
the estimate over its error, the confidence limits, and p) allows a range of scores.
Where the ranges overlap, the narrowest source is used. Where they do not, the weakest
is, as a lower bound. So whichever number is the true one, p_rep is not overstated.
"""

from dataclasses import dataclass, fields, replace
from typing import Any, NamedTuple

import numpy as np

from prep_adapters.adapters.p_values import df_of_t
from prep_adapters.checks.rounding import MISSING, Printed, follows, propagate
from prep_adapters.core.effects import Effects
from prep_adapters.core.notes import (
    DF_RECOVERED,
    INCONSISTENT,
    TOO_COARSE,
    join_notes,
    select_text,
)
from prep_adapters.theory.arrays import (
    NAN,
    Array,
    Floats,
    Ints,
    Mask,
    fill,
    known,
    take_rows,
)
from prep_adapters.theory.roots import find_roots
from prep_adapters.theory.scores import (
    critical_t,
    t_from_z,
    z_from_p,
    z_from_statistic,
    z_from_t,
)

_SOURCES = ("the statistic", "the estimate over its standard error", "the limits", "p")
_STATISTIC, _WALD, _LIMITS, _P = range(4)
# How far the score of an approximate source may be from the test's own.
_APPROXIMATE = 1.25
# Limits with one arm this many times the other describe no symmetric interval.
_TOO_LOPSIDED = 2
# Limits are often made with 1.96 for 1.959964.
_SLACK = 1e-4
# A source that allows a score beyond this has no upper limit.
_BOUNDLESS = 1e6
# A p is precise if the scores that round to it span less than this.
_PRECISE = 0.2

_INEQUALITY = "the test is known only by an inequality, so p_rep is a lower bound"
_ONE_SIDED = "p fits the other numbers as a one-sided p"
_LOPSIDED = "the limits are too lopsided to give an interval"
_NOT_SIGNIFICANT = (
    "the result is given only as not significant, or as weaker than a limit"
)
_OUTSIDE = (
    "the estimate is not between its limits: look for a lost minus sign, or for limits "
    "on another scale"
)
_UNLOGGED = "the limits are symmetric on the log scale: give a ratio as ratio="


@dataclass(frozen=True)
class Reported:
    """What each of `size` rows reports; anything may be missing.

    Attributes
    ----------
    statistic, df, df_num
        t or, with `df_num`, F. With infinite `df`, z or chi-square. A `df` that is
        missing is taken as infinite, unless the other numbers show it.
    effect, std_error, low, high, level
        The estimate and its limits, on the working scale and measured from the null.
    p : Printed
        Two-sided, unless the row is `one_sided`.
    approximate : mask
        Rows in which the estimate and its limits only approximate the test, as for d.
    may_be_one_sided : mask
        Rows in which nothing says which tail p is for.
    scale : str
        The scale that the estimate was given as.
    normal_limits : mask
        Rows whose limits use the normal quantile, although the test has finite df.
    """

    size: int
    statistic: Printed = MISSING
    df: Any = np.nan
    df_num: Any = np.nan
    effect: Printed = MISSING
    std_error: Printed = MISSING
    low: Printed = MISSING
    high: Printed = MISSING
    level: Any = 0.95
    p: Printed = MISSING
    one_sided: Any = False
    approximate: Any = False
    may_be_one_sided: Any = True
    scale: Any = "linear"
    normal_limits: Any = False

    def take(self, rows: Ints) -> "Reported":
        """Return some of the rows."""
        parts = (getattr(self, field.name) for field in fields(self)[1:])
        taken = (
            x.take(rows) if isinstance(x, Printed) else take_rows(x, rows)
            for x in parts
        )
        return Reported(len(rows), *taken)  # type: ignore[arg-type]


@np.errstate(all="ignore")
def reconcile(given: Reported) -> tuple[Effects, Mask]:
    """Return the rows, and where the estimate seems to be a ratio that was not logged.

    `z` and `statistic` are sizes, since the caller knows the direction. The details say
    whether p is `consistent` with the rest, and whether it is read as `one_sided`.
    """
    if _has_one_source(given):
        return _from_one_source(given), np.array(False)
    scores = _scores(given)
    r = _resolve_disagreement(_with_exact_df(given, scores), _overlap(scores))
    scores = scores if r is given else _scores(r)
    consistent, clash = _p_is_consistent(scores), ~_overlap(scores)
    outvoted = clash & _test_is_confirmed(scores, consistent)
    unlogged = _looks_unlogged(r, scores, ~clash)
    disagreement = _disagreement(r, scores, clash, unlogged, outvoted)
    if outvoted.any():
        of_estimate = np.isin(range(len(_SOURCES)), [_WALD, _LIMITS])[:, None]
        scores = scores.where(~(outvoted & of_estimate))
    lopsided = _is_too_lopsided(r)
    # Limits such as 1.00 to 1.01 may have no width at all before their rounding.
    coarse = (scores.high[_LIMITS] > _BOUNDLESS) & ~(r.std_error.value > 0)
    found = _settle(r, scores, lopsided)

    df, df_note, rough_df = _recovered_df(given, r)
    t, std_error = _test_and_error(r, found.z, found.as_given, found.source)
    typed = np.where(np.isfinite(r.statistic.error), np.abs(r.statistic.value), np.nan)
    statistic = fill(typed, np.where(found.bound | rough_df, np.nan, t))
    no_interval = clash | lopsided | coarse | (rough_df & np.isnan(df))
    is_inequality = found.bound & ~(clash | lopsided | coarse | found.says_nothing)
    outside = (r.effect.high < r.low.low) | (r.effect.low > r.high.high)
    effects = Effects(
        z=found.z,
        statistic=np.where(rough_df & known(df), np.nan, statistic),
        df=np.where(rough_df, df, fill(df, np.inf)),
        df_num=r.df_num,
        std_error=np.where(no_interval, np.nan, std_error),
        bound=found.bound,
        note=join_notes(
            select_text((is_inequality, _INEQUALITY)),
            select_text((r.one_sided & ~given.one_sided, _ONE_SIDED)),
            df_note,
            select_text(
                (lopsided, _LOPSIDED), (coarse & ~found.says_nothing, TOO_COARSE)
            ),
        ),
        doubt=disagreement,
        details={"consistent": consistent, "one_sided": np.asarray(r.one_sided, float)},
        problem=select_text(
            (found.says_nothing & clash, disagreement),
            (
                found.says_nothing & coarse,
                "the limits are rounded too coarsely to give a test",
            ),
            (found.says_nothing, _NOT_SIGNIFICANT),
            (outside | (r.low.low > r.high.high), _OUTSIDE),
            (unlogged & ~clash, _UNLOGGED),
        ),
    )
    return effects, unlogged


class _Settled(NamedTuple):
    """Each row's score, and where it came from.

    Attributes
    ----------
    source : array of int
        The most precise source.
    as_given : mask
        Where `z` is the statistic's or the estimate's own, unmoved.
    says_nothing : mask
        Where all that is known is that the score is at least 0.
    """

    z: Floats
    bound: Mask
    source: Ints
    as_given: Mask
    says_nothing: Mask


def _settle(r: Reported, scores: Printed, lopsided: Mask) -> _Settled:
    """Take the most precise source where they all agree, and otherwise the weakest."""
    agreed, present = _overlap(scores), known(scores.low)
    low, high = np.fmax.reduce(scores.low), np.fmin.reduce(scores.high)
    no_upper_limit = scores.high > _BOUNDLESS
    inequality = present & ~known(scores.value) | no_upper_limit
    width = np.where(inequality | ~present, np.inf, scores.high - scores.low)
    source = width.argmin(axis=0)
    best = np.take_along_axis(scores.value, source[None], axis=0)[0]
    excludes = (best * (1 + _SLACK) < scores.low) | (best * (1 - _SLACK) > scores.high)
    # If an inequality excludes the most precise source, only a lower bound is left.
    limited = np.isinf(width).all(axis=0) | (inequality & excludes).any(axis=0)
    if (by_lopsided := lopsided & (source == _LIMITS)).any():
        # Such limits still show whether the result is significant at their level.
        significant = by_lopsided & (r.low.value * r.high.value > 0)
        low = np.where(significant, np.maximum(low, z_from_p(1 - r.level)), low)
        limited |= by_lopsided
    fitted = np.where(excludes.any(axis=0), np.clip(best, low, high), best)
    # "p < .05" allows any strong result, so it is never the weaker of two that clash.
    weakest = np.fmin.reduce(np.where(no_upper_limit, np.nan, scores.low))
    z = np.where(agreed, np.where(limited, low, fitted), weakest)
    bound = (limited | ~agreed) & present.any(axis=0)
    says_nothing = bound & (z == 0) & (inequality & (scores.low == 0)).any(axis=0)
    return _Settled(z, bound, source, (z == best) & (source != _P), says_nothing)


def _test_is_confirmed(scores: Printed, consistent: Floats) -> Mask:
    """Mark the rows whose statistic and a precise p agree, and so outvote the rest."""
    precise = scores.high[_P] - scores.low[_P] < _PRECISE
    return np.asarray((consistent == 1) & known(scores.value[_STATISTIC]) & precise)


def _has_one_source(r: Reported) -> bool:
    """Tell whether the rows have only t or z, or only estimates with their errors."""
    given = [known(x.value).any() for x in (r.statistic, r.std_error, r.low, r.p)]
    plain = np.isnan(r.df_num).all() and not np.isinf(r.statistic.error).any()
    return bool(plain and sum(given) == 1 and (given[_STATISTIC] or given[_WALD]))


def _from_one_source(r: Reported) -> Effects:
    """Return rows that have nothing to reconcile, which saves half of a long call."""
    effect, df = np.abs(r.effect.value), fill(r.df, np.inf)
    std_error = np.where(r.std_error.value > 0, r.std_error.value, np.nan)
    t = fill(np.abs(r.statistic.value), effect / std_error)
    return Effects(
        z=z_from_t(t, df),
        statistic=t,
        df=df,
        std_error=fill(std_error, np.where(effect * t > 0, effect / t, np.nan)),
        details={"consistent": NAN, "one_sided": np.array(0.0)},
    )


def _scores(r: Reported) -> Printed:
    """Return the size of z that each source allows, with the sources on the first axis.

    "F < 1" and "p > .05" have no value, only a range from 0.
    """
    df, single = fill(r.df, np.inf), ~(r.df_num > 1)

    def score(t: Printed) -> Printed:
        z = propagate(lambda x: z_from_t(x, df), t).where(single)
        if not np.any(r.approximate):
            return z
        room = np.where(r.approximate, _APPROXIMATE, 1)
        return Printed(z.value, z.low / room, z.high * room)

    found = [MISSING] * 4
    if known(r.statistic.value).any():
        size = abs(r.statistic)
        # "t < 1" is about the size of t, as "t < -2" is.
        below = np.isneginf(r.statistic.low) & (r.statistic.value > 0)
        size = Printed(
            size.value,
            np.where(below, 0, size.low),
            np.where(below, size.value, size.high),
        )
        z = propagate(
            lambda x: z_from_statistic(np.minimum(x, 1e100), df, r.df_num), size
        )
        found[_STATISTIC] = Printed(
            np.where(below, np.nan, z.value),
            z.low,
            np.where(np.isinf(size.high), np.inf, z.high),
        )
    if (r.std_error.value > 0).any():
        error = abs(r.std_error).where(r.std_error.value > 0)
        found[_WALD] = score(propagate(np.divide, abs(r.effect), error))
    if known(r.low.value).any():
        found[_LIMITS] = score(
            propagate(np.divide, abs(r.effect), _error_from_limits(r))
        )
    if known(r.p.value).any():
        doubled = np.where(r.one_sided, 2, 1)
        z = propagate(lambda p: z_from_p(np.clip(p * doubled, 0, 1)), r.p)
        below, above = np.isneginf(r.p.low), np.isposinf(r.p.high)
        found[_P] = Printed(
            np.where(above, np.nan, z.value), z.low, np.where(below, np.inf, z.high)
        )
    ends = ([getattr(z, end) for z in found] for end in ("value", "low", "high"))
    return Printed(
        *(np.array([np.broadcast_to(x, r.size) for x in each]) for each in ends)
    )


def _error_from_limits(r: Reported) -> Printed:
    """Return the standard error that the limits imply.

    Profile and bootstrap limits are lopsided. The arm towards the null then decides
    significance, the other arm widens the range, and a standard error outranks both.
    """
    critical = _critical(r)

    def arm(start: Printed, end: Printed) -> Printed:
        return propagate(lambda a, b: np.maximum(b - a, 0) / critical, start, end)

    width = arm(r.low, r.high)
    down = arm(r.low, r.effect)
    up = arm(r.effect, r.high)
    lopsided = Printed(
        np.where(r.effect.value > 0, down.value, up.value),
        np.minimum(down.low, up.low),
        np.maximum(down.high, up.high),
    )
    lopsided = lopsided.where(~(r.std_error.value > 0) & (lopsided.value > 0))
    even = propagate(lambda x: x / 2, width).where(
        _is_centred(r.effect, r.low, r.high), lopsided
    )
    return even.where(np.isfinite(width.value) & (width.value > 0))


def _critical(r: Reported) -> Floats:
    """Return how many standard errors the limits reach to each side."""
    return critical_t(
        1 - r.level, np.where(r.normal_limits, np.inf, fill(r.df, np.inf))
    )


def _is_centred(estimate: Printed, low: Printed, high: Printed) -> Mask:
    gap = propagate(lambda x, a, b: (a + b) / 2 - x, estimate, low, high)
    slack = _SLACK * (high.value - low.value)
    return np.asarray((gap.low <= slack) & (gap.high >= -slack))


def _is_too_lopsided(r: Reported) -> Mask:
    """Mark the rows whose only error is from limits that are far from even."""
    down = propagate(np.subtract, r.effect, r.low)
    up = propagate(np.subtract, r.high, r.effect)
    uneven = (down.low > _TOO_LOPSIDED * up.high) | (up.low > _TOO_LOPSIDED * down.high)
    return np.asarray(uneven & ~(r.std_error.value > 0))


def _overlap(scores: Printed) -> Mask:
    """Mark the rows in which one score suits every source."""
    low, high = np.fmax.reduce(scores.low), np.fmin.reduce(scores.high)
    return np.asarray(~(low > high * (1 + _SLACK) + 1e-7))


def _p_is_consistent(scores: Printed) -> Floats:
    """Return 1 where p fits the first other source, 0 where not, and otherwise NaN."""
    present = known(scores.low)
    pair = np.array([present.argmax(axis=0), np.full(present.shape[1], _P)])
    ends = (scores.value, scores.low, scores.high)
    fits = _overlap(Printed(*(np.take_along_axis(x, pair, axis=0) for x in ends)))
    return np.where(present[_P] & (pair[0] != _P), fits, np.nan)


def _with_exact_df(r: Reported, scores: Printed) -> Reported:
    """Fill in any df at which a t, taken as exact, gives an unrounded p."""
    t = fill(np.abs(r.statistic.value), np.abs(r.effect.value) / r.std_error.value)
    unexplained = (r.p.error == 0) & (t > scores.value[_P] * (1 + 1e-9))
    if not (
        rows := np.flatnonzero(unexplained & np.isnan(r.df) & np.isnan(r.df_num))
    ).size:
        return r
    df = np.broadcast_to(r.df, r.size).copy()
    df[rows] = df_of_t(*(np.broadcast_to(x, r.size)[rows] for x in (t, r.p.value)))
    return replace(r, df=df)


def _resolve_disagreement(r: Reported, agreed: Mask) -> Reported:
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
        fits = _overlap(_scores(replace(some, **{name: trial})))
        values: Any = np.broadcast_to(getattr(r, name), r.size).copy()
        values[rows[fits]], agreed[rows[fits]] = trial[fits], True
        r = replace(r, **{name: values})
    return r


def _implied_df(r: Reported) -> Floats:
    """Return the df at which the most precise t gives p, or the limits; or NaN."""
    scores = _scores(r)
    width = np.nan_to_num(scores.high - scores.low, nan=np.inf, posinf=np.inf)
    second = np.where(np.isfinite(width[_P]) & known(scores.value[_P]), _P, _LIMITS)
    width[_P], width[_LIMITS] = np.inf, np.where(second == _P, width[_LIMITS], np.inf)
    first = width.argmin(axis=0)
    exact = {
        k: Printed.of(x.value, 0) for k, x in vars(r).items() if isinstance(x, Printed)
    }
    # Exact limits would look lopsided, so the estimate is put between them.
    centred = _is_centred(r.effect, r.low, r.high)
    reach = np.where(centred, (r.high.value - r.low.value) / 2, np.nan)
    exact["low"], exact["high"] = (
        Printed.of(r.effect.value + x, 0) for x in (-reach, reach)
    )
    points = replace(r, **exact)  # type: ignore[arg-type]

    def gap(inverse_df: Floats, rows: Ints) -> Floats:
        z = _scores(replace(points.take(rows), df=1 / inverse_df)).value
        each = np.arange(len(rows))
        return np.asarray(z[first[rows], each] - z[second[rows], each])

    open_rows = np.broadcast_to(np.isnan(r.df) & np.isnan(r.df_num), r.size)
    inverse = find_roots(gap, np.zeros(r.size), open_rows.astype(float))
    return np.where((inverse > 0) & (inverse < 1), 1 / inverse, np.nan)


def _recovered_df(given: Reported, r: Reported) -> tuple[Floats, Array, Mask]:
    """Return the df, a note on any that was recovered, and where it is only rough.

    A rough df is kept if it is close enough for an interval, and is otherwise NaN.
    """
    rows = np.flatnonzero(np.broadcast_to(np.isnan(given.df) & known(r.df), r.size))
    if not rows.size:
        return np.asarray(r.df), select_text(), np.array(False)
    some, (rough, useless) = r.take(rows), np.zeros((2, r.size), bool)

    def also_fits(df: Floats) -> Mask:
        return _overlap(_scores(replace(some, df=np.maximum(df, 0.5))))

    # Unrounded numbers agree at neighbouring df to within the slack, and yet give one.
    rounded = (np.nan_to_num(_scores(some).error) > 1e-7).sum(axis=0) > 0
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


def _test_and_error(
    r: Reported, z: Floats, as_given: Mask, chosen: Ints
) -> tuple[Floats, Floats]:
    """Return the t (or z) that goes with the score, and the standard error to use.

    Both are NaN where a row has nothing but p.
    """
    effect = np.abs(r.effect.value)
    own = abs(r.std_error).where(r.std_error.value > 0)
    from_limits = from_width = NAN
    if known(r.low.value).any():
        from_limits = _error_from_limits(r).value
        from_width = (r.high.value - r.low.value) / 2 / _critical(r)
    statistic = np.abs(r.statistic.value)
    statistic = np.where(known(r.df_num), np.sqrt(statistic), statistic)
    t = np.choose(chosen, [statistic, effect / own.value, effect / from_limits, NAN])
    error = fill(own.value, np.where(known(from_limits), from_width, np.nan))
    testable = known(statistic) | known(error)
    if (moved := testable & ~as_given).any():
        t[moved] = t_from_z(
            z[moved], np.broadcast_to(fill(r.df, np.inf), r.size)[moved]
        )
    # An error that is printed coarsely is moved, within its rounding, to fit the test.
    implied = np.where((effect * t > 0) & ~(r.df_num > 1), effect / t, np.nan)
    refined = np.fmin(np.fmax(implied, own.low), own.high)
    keep = np.isnan(implied) | (np.abs(error / implied - 1) < 0.05)
    # Lopsided limits fit no test exactly, and their width is the best guide, unless it
    # gives an interval that contradicts the test.
    lopsided = known(from_limits) & ~_is_centred(r.effect, r.low, r.high)
    if lopsided.any():
        critical = critical_t(0.05, fill(r.df, np.inf))
        same_verdict = (effect / error > critical) == (t > critical)
        keep = np.where(lopsided, same_verdict | np.isnan(implied), keep)
    return np.where(known(r.df_num), np.nan, t), np.where(keep, error, refined)


def _looks_unlogged(r: Reported, scores: Printed, agreed: Mask) -> Mask:
    """Mark the estimates that would fit their limits, or their test, as logs."""
    positive = (r.effect.value > 0) & ~np.asarray(r.approximate)
    if r.scale != "linear" or (agreed.all() and np.isnan(r.low.value).all()):
        return np.array(False)
    effect, low, high = (propagate(np.log, abs(x)) for x in (r.effect, r.low, r.high))
    by_limits = (r.low.value > 0) & _is_centred(effect, low, high)
    uneven = ~_is_centred(r.effect, r.low, r.high) & np.isnan(r.std_error.value)
    # Narrow limits are symmetric on both scales. They go with the rest of their column.
    all_fit = (by_limits | np.isnan(r.low.value)).all()
    whole_column = all_fit and (by_limits & uneven).any()
    by_limits &= ~agreed | uneven | whole_column
    others = Printed(
        *(
            np.fmax(x[_STATISTIC], x[_P])
            for x in (scores.value, scores.low, scores.high)
        )
    )
    # Programs print a ratio's standard error on the log scale, or times the ratio.
    by_test = [
        follows(
            others,
            lambda x, se, k=k: z_from_t(
                np.abs(np.log(x)) / se * x**k, fill(r.df, np.inf)
            ),
            r.effect,
            r.std_error,
            slack=0.1,
        )
        for k in (0, 1)
    ]
    return np.asarray(positive & (by_limits | (~agreed & (by_test[0] | by_test[1]))))


def _disagreement(
    r: Reported, scores: Printed, rows: Mask, unlogged: Mask, outvoted: Mask
) -> Array:
    """Say which sources disagree in these rows, and why they might."""
    if not rows.any():
        return select_text()
    strongest = np.nan_to_num(scores.low, nan=-1).argmax(axis=0)
    weakest = np.where(known(scores.high), scores.high, np.inf).argmin(axis=0)
    root = propagate(np.sqrt, abs(r.statistic))
    squared = known(scores.value[_P]) & (root.high >= 0.9 * scores.low[_P])
    squared &= root.low <= 1.1 * t_from_z(scores.high[_P], fill(r.df, np.inf))
    by_error = (strongest == _WALD) | (weakest == _WALD)
    cause = select_text(
        (unlogged, "the estimate looks like a ratio that was not logged (use ratio=)"),
        (
            squared & np.isnan(r.df_num),
            "the statistic may be a chi-square or an F (use chi2= or f=)",
        ),
        (
            by_error & (r.scale == "ratio"),
            "the standard error may be that of the ratio, not of its log",
        ),
        (weakest == _P, "p may be adjusted, corrected, or from another test"),
        (
            by_error,
            "the standard error may be an SD or a variance, or the test against "
            "another value",
        ),
        (True, "a number may be mistyped, or from another test"),
    )
    names = np.array(_SOURCES, object)
    outcome = select_text(
        (outvoted, " disagree, so there is no interval: "),
        (True, " disagree, so p_rep is a lower bound from the weaker: "),
    )
    text = INCONSISTENT + names[strongest] + " and " + names[weakest] + outcome + cause
    return select_text((rows, text))
