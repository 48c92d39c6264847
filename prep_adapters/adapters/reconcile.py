"""Reconcile the numbers that a row reports about one result.

A printed number stands for everything that rounds to it, so each source (the statistic,
the estimate over its error, the confidence limits, and p) allows a range of scores.
Where the ranges overlap, the narrowest source is used. Where they do not, the weakest
is, as a lower bound. So whichever number is the true one, p_rep is not overstated.
"""

from typing import NamedTuple

import numpy as np

from prep_adapters.adapters.causes import describe_disagreement, looks_unlogged
from prep_adapters.adapters.rereading import (
    df_may_be_luck,
    recovered_df,
    resolve_disagreement,
    with_exact_df,
)
from prep_adapters.adapters.sources import (
    LIMITS,
    P_VALUE,
    SLACK,
    SOURCES,
    STATISTIC,
    WALD,
    Reported,
    critical_of_limits,
    error_from_limits,
    is_centred,
    is_too_lopsided,
    overlap,
    p_is_consistent,
    source_scores,
)
from prep_adapters.checks.rounding import Printed
from prep_adapters.core.effects import Effects
from prep_adapters.core.notes import (
    TOO_COARSE,
    join_notes,
    select_text,
)
from prep_adapters.theory.arrays import (
    NAN,
    Floats,
    Ints,
    Mask,
    fill,
    known,
)
from prep_adapters.theory.scores import (
    critical_t,
    t_from_z,
    z_from_p,
    z_from_t,
)

# A source that allows a score beyond this has no upper limit.
_BOUNDLESS = 1e6
# A p is precise if the scores that round to it span less than this.
_PRECISE = 0.35

_INEQUALITY = "the test is known only by an inequality, so p_rep is a lower bound"
_ONE_SIDED = "p fits the other numbers as a one-sided p"
_LUCKY = "p may instead be mistyped, so p_rep is a lower bound: pass df= to settle it"
_LOPSIDED = "the limits are too lopsided to give an interval"
_NOT_SIGNIFICANT = (
    "the result is given only as not significant, or as weaker than a limit"
)
_OUTSIDE = (
    "the estimate is not between its limits: look for a lost minus sign, or for limits "
    "on another scale"
)
_UNLOGGED = "the limits are symmetric on the log scale: give a ratio as ratio="


@np.errstate(all="ignore")
def reconcile(given: Reported) -> tuple[Effects, Mask]:
    """Return the rows, and where the estimate seems to be a ratio that was not logged.

    `z` and `statistic` are sizes, since the caller knows the direction. The details say
    whether p is `consistent` with the rest, and whether it is read as `one_sided`.
    """
    if _has_one_source(given):
        return _from_one_source(given), np.array(False)
    scores = source_scores(given)
    r = resolve_disagreement(with_exact_df(given, scores), overlap(scores))
    scores = scores if r is given else source_scores(r)
    consistent, clash = p_is_consistent(scores), ~overlap(scores)
    outvoted = clash & _test_is_confirmed(scores, consistent)
    unlogged = looks_unlogged(r, scores, ~clash)
    disagreement = describe_disagreement(r, scores, clash, unlogged, outvoted)
    if outvoted.any():
        of_estimate = np.isin(range(len(SOURCES)), [WALD, LIMITS])[:, None]
        scores = scores.where(~(outvoted & of_estimate))
    lopsided = is_too_lopsided(r)
    # Limits such as 1.00 to 1.01 may have no width at all before their rounding.
    coarse = (scores.high[LIMITS] > _BOUNDLESS) & ~(r.std_error.value > 0)
    found = _settle(r, scores, lopsided)

    df, df_note, rough_df = recovered_df(given, r)
    lucky = df_may_be_luck(given, r, found.z) & ~found.bound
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
        bound=found.bound | lucky,
        note=join_notes(
            select_text((is_inequality, _INEQUALITY)),
            select_text((r.one_sided & ~given.one_sided, _ONE_SIDED)),
            df_note,
            select_text((lucky, _LUCKY)),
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
    agreed, present = overlap(scores), known(scores.low)
    low, high = np.fmax.reduce(scores.low), np.fmin.reduce(scores.high)
    no_upper_limit = scores.high > _BOUNDLESS
    inequality = present & ~known(scores.value) | no_upper_limit
    width = np.where(inequality | ~present, np.inf, scores.high - scores.low)
    source = width.argmin(axis=0)
    best = np.take_along_axis(scores.value, source[None], axis=0)[0]
    excludes = (best * (1 + SLACK) < scores.low) | (best * (1 - SLACK) > scores.high)
    # If an inequality excludes the most precise source, only a lower bound is left.
    limited = np.isinf(width).all(axis=0) | (inequality & excludes).any(axis=0)
    if (by_lopsided := lopsided & (source == LIMITS)).any():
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
    return _Settled(z, bound, source, (z == best) & (source != P_VALUE), says_nothing)


def _test_is_confirmed(scores: Printed, consistent: Floats) -> Mask:
    """Mark the rows whose statistic and a precise p agree, and so outvote the rest."""
    precise = scores.high[P_VALUE] - scores.low[P_VALUE] < _PRECISE
    return np.asarray((consistent == 1) & known(scores.value[STATISTIC]) & precise)


def _has_one_source(r: Reported) -> bool:
    """Tell whether the rows have only t or z, or only estimates with their errors."""
    given = [known(x.value).any() for x in (r.statistic, r.std_error, r.low, r.p)]
    plain = np.isnan(r.df_num).all() and not np.isinf(r.statistic.error).any()
    return bool(plain and sum(given) == 1 and (given[STATISTIC] or given[WALD]))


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
        from_limits = error_from_limits(r).value
        from_width = (r.high.value - r.low.value) / 2 / critical_of_limits(r)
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
    lopsided = known(from_limits) & ~is_centred(r.effect, r.low, r.high)
    if lopsided.any():
        critical = critical_t(0.05, fill(r.df, np.inf))
        same_verdict = (effect / error > critical) == (t > critical)
        keep = np.where(lopsided, same_verdict | np.isnan(implied), keep)
    return np.where(known(r.df_num), np.nan, t), np.where(keep, error, refined)
