"""Say which reported numbers disagree, and name the likely cause."""

import numpy as np

from prep_adapters.adapters.sources import (
    P_VALUE,
    SOURCES,
    STATISTIC,
    WALD,
    Reported,
    is_centred,
)
from prep_adapters.checks.rounding import Printed, follows, propagate
from prep_adapters.core.notes import (
    INCONSISTENT,
    select_text,
)
from prep_adapters.theory.arrays import (
    Array,
    Mask,
    fill,
    known,
)
from prep_adapters.theory.scores import (
    t_from_z,
    z_from_t,
)


def looks_unlogged(r: Reported, scores: Printed, agreed: Mask) -> Mask:
    """Mark the estimates that would fit their limits, or their test, as logs."""
    positive = (r.effect.value > 0) & ~np.asarray(r.approximate)
    if r.scale != "linear" or (agreed.all() and np.isnan(r.low.value).all()):
        return np.array(False)
    effect, low, high = (propagate(np.log, abs(x)) for x in (r.effect, r.low, r.high))
    by_limits = (r.low.value > 0) & is_centred(effect, low, high)
    uneven = ~is_centred(r.effect, r.low, r.high) & np.isnan(r.std_error.value)
    # Narrow limits are symmetric on both scales. They go with the rest of their column.
    all_fit = (by_limits | np.isnan(r.low.value)).all()
    whole_column = all_fit and (by_limits & uneven).any()
    by_limits &= ~agreed | uneven | whole_column
    others = Printed(
        *(
            np.fmax(x[STATISTIC], x[P_VALUE])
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


def describe_disagreement(
    r: Reported, scores: Printed, rows: Mask, unlogged: Mask, outvoted: Mask
) -> Array:
    """Say which sources disagree in these rows, and why they might."""
    if not rows.any():
        return select_text()
    strongest = np.nan_to_num(scores.low, nan=-1).argmax(axis=0)
    weakest = np.where(known(scores.high), scores.high, np.inf).argmin(axis=0)
    root = propagate(np.sqrt, abs(r.statistic))
    squared = known(scores.value[P_VALUE]) & (root.high >= 0.9 * scores.low[P_VALUE])
    squared &= root.low <= 1.1 * t_from_z(scores.high[P_VALUE], fill(r.df, np.inf))
    by_error = (strongest == WALD) | (weakest == WALD)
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
        (
            by_error & (r.scale == "d"),
            "n may be that of one group and not of all, or d in units of another SD",
        ),
        (weakest == P_VALUE, "p may be adjusted, corrected, or from another test"),
        (
            by_error,
            "the standard error may be an SD or a variance, or the test against "
            "another value",
        ),
        (True, "a number may be mistyped, or from another test"),
    )
    names = np.array(SOURCES, object)
    outcome = select_text(
        (outvoted, " disagree, so there is no interval: "),
        (True, " disagree, so p_rep is a lower bound from the weaker: "),
    )
    text = INCONSISTENT + names[strongest] + " and " + names[weakest] + outcome + cause
    return select_text((rows, text))
