"""R's TukeyHSD, which prints no standard error, statistic or df.

Its limits reach a critical value of the studentized range, and so give the standard
error once the level and the df are known. The adjusted p shows what those are.
"""

from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from prep_adapters.adapters.exported.cells import Export
from prep_adapters.adapters.exported.row_names import RowNames
from prep_adapters.adapters.exported.rows import (
    reconciled,
    with_adjusted_p,
    with_row_names,
    zeros_as_limits,
)
from prep_adapters.checks.rounding import Printed, follows, propagate
from prep_adapters.core.effects import CONTRAST, Effects
from prep_adapters.core.notes import first_text, join_notes, select_text
from prep_adapters.theory.arrays import Floats, Ints, known

_ALPHAS = (0.1, 0.05, 0.01)
# R finds the studentized range's quantiles to four digits, and its tail to eight.
_QUANTILE_ERROR, _TAIL_ERROR = 1e-4, 1e-8
_MOST_DF = 1e5
_UNKNOWN = (
    "TukeyHSD's limits and p are adjusted, and do not give back the standard errors. "
    "Keep every pair of a factor, at a level of .90, .95 or .99, and pass df= (the "
    "residual df). Or export emmeans' pairs instead"
)


class _Family(NamedTuple):
    """What the pairs of one factor share."""

    df: float = np.nan
    critical: float = np.nan
    level_is_known: bool = True


@np.errstate(all="ignore")
def tukey_rows(
    export: Export, labels: RowNames, columns: tuple[str, ...], given_df: Floats | None
) -> Effects:
    """Return the pairs' unadjusted tests, from columns of estimates, limits and p."""
    estimate, low, high = (export.printed("estimate", name) for name in columns[:3])
    printed_p = export.printed("p", columns[3])
    p = zeros_as_limits(printed_p, estimate)
    reach = propagate(lambda a, b: (b - a) / 2, low, high)
    # The limits keep their digits even where the difference happens to be round.
    middle = propagate(lambda a, b: (a + b) / 2, low, high)
    share = propagate(np.divide, abs(middle), reach)
    given = np.full(export.size, np.nan if given_df is None else given_df)
    found = np.full((export.size, 3), _Family())
    results = pd.Series(np.flatnonzero(~export.layout))
    for _, family in results.groupby(labels.models()[~export.layout]):
        rows = family.to_numpy()
        found[rows] = _read_family(share, p, rows, given[rows[0]])
    df, critical, level_is_known = found.T
    e = reconciled(
        export.size,
        estimate=estimate,
        std_error=propagate(lambda x: x * np.sqrt(2) / critical, reach),
        df=df,
    )
    bound = level_is_known == 0
    rough = np.isnan(given) & (df % 1 > 0)
    note = select_text(
        (bound, "p does not show the limits' level, so p_rep is a lower bound"),
        (rough, "the df are estimated from the limits and p, and are not exact"),
        (np.isnan(given) & known(df), "the df are recovered from the limits and p"),
    )
    e = e.replace(
        method="pooled t test",
        std_error=np.where(bound, np.nan, e.std_error),
        statistic=np.where(bound | rough, np.nan, e.statistic),
        bound=bound,
        effect_name="difference",
        term_type=CONTRAST,
        note=join_notes(note, e.note),
        problem=first_text(select_text((np.isnan(critical), _UNKNOWN)), e.problem),
    )
    return with_row_names(with_adjusted_p(e, printed_p.value), export, labels)


def _read_family(share: Printed, p: Printed, rows: Ints, df: float) -> _Family:
    """Return the df and critical range that give one factor's p values.

    `share` is each difference over the reach of its limits. Of several levels that fit,
    the lowest is taken, which gives the largest standard errors.
    """
    from scipy.stats import studentized_range  # slow to import

    means = (1 + np.sqrt(1 + 8 * rows.size)) / 2
    rows = rows[known(share.value + p.value)[rows]]
    if means % 1 or not rows.size:
        return _Family()
    # The distribution is slow, so it is tried on the two p farthest from 0 and 1.
    rows = rows[np.argsort(-(p.value * (1 - p.value))[rows])[:2]]
    share, p = share.take(rows), p.take(rows)
    if np.isnan(df) and np.isnan(df := _recovered_df(share, p, means)):
        return _Family()
    p = Printed(p.value, p.low - _TAIL_ERROR, p.high + _TAIL_ERROR)
    fitting = [
        critical
        for critical in studentized_range.isf(_ALPHAS, means, df)
        if follows(
            p,
            lambda x, q: studentized_range.sf(x * q, means, df),
            share,
            Printed.of(critical, _QUANTILE_ERROR),
        ).all()
    ]
    return _Family(df, fitting[0], len(fitting) == 1) if fitting else _Family()


def _recovered_df(share: Printed, p: Printed, means: float) -> float:
    """Return the df that unrounded p values show, or NaN."""
    telling = (p.error < 1e-9 * p.value) & (p.value * (1 - p.value) > 1e-6)
    if not telling.any() or np.any(share.error > 1e-9):
        return np.nan
    if telling.sum() == 2 and known(df := _solve_df(share.value, p.value, means)):
        return df
    # A lone p is paired with the level, which is right only if the df come out whole.
    found = (_solve_df([share.value[0], 1], [p.value[0], x], means) for x in _ALPHAS)
    return next((df for df in found if df % 1 == 0), np.nan)


def _solve_df(shares: ArrayLike, tails: ArrayLike, means: float) -> float:
    """Return the df at which two shares of one critical range have these tail areas."""
    from scipy.optimize import root
    from scipy.stats import studentized_range

    def gaps(unknowns: Floats) -> Floats:
        critical, inverse_df = unknowns
        df = 1 / np.clip(inverse_df, 1 / _MOST_DF, 1)
        found = studentized_range.sf(np.multiply(critical, shares), means, df)
        return np.asarray(np.log(found / tails))

    solution = root(gaps, [3.5, 0.03], tol=1e-8)
    df = 1 / solution.x[1]
    if not (1 < df < _MOST_DF and np.all(np.abs(solution.fun) < 1e-6)):
        return np.nan
    return float(round(df) if abs(df - round(df)) < 0.005 else df)
