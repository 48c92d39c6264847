"""scipy's correlations and simple regression."""

from typing import Any

import numpy as np

from prep_adapters.adapters.degenerate import PERFECT_FIT
from prep_adapters.adapters.p_values import df_of_r, p_rows
from prep_adapters.adapters.registry import register_named
from prep_adapters.adapters.scipy import ranks
from prep_adapters.adapters.scipy.fields import (
    field,
    fits_any_tail,
    positions,
    private,
    require_tail,
    unless_resampled,
)
from prep_adapters.core.effects import Effects
from prep_adapters.core.notes import select_text
from prep_adapters.core.standard_tests import PERFECT_R, correlations, kendall
from prep_adapters.theory import designs
from prep_adapters.theory.arrays import Floats
from prep_adapters.theory.scores import t_from_r


@register_named("scipy", "PearsonRResult")
def pearson(result: Any) -> Effects:
    """Read `pearsonr`."""
    rows = correlations(field(result, "statistic"), field(result, "_n"))
    rows = rows.replace(term=positions(result), method="Pearson correlation")
    return unless_resampled(
        rows, field(result, "pvalue"), private(result, "_alternative")
    )


@register_named("scipy", "SignificanceResult")
def significance(
    result: Any, alternative: str | None = None, n: Floats | None = None
) -> Effects:
    """Read the class that `spearmanr` and `kendalltau` share with unrelated tests."""
    if not hasattr(result, "correlation"):
        return ranks.unnamed(result, alternative)
    r, p, term = _pairs(result)
    # The p of Spearman's and the point-biserial r comes from t; Kendall's does not.
    size = np.broadcast_to(np.nan if n is None else n, r.shape)
    from_t = fits_any_tail(t_from_r(r, size - 2), p, size - 2)
    tail = "two-sided"
    if (~from_t & ~np.isnan(p)).any():
        tail = require_tail(alternative, "a rank or point-biserial correlation")
        found = df_of_r(r, p) + 2
        # With four pairs, Kendall's exact p can equal t's.
        found[found == 4] = np.nan
        size = np.where(from_t | np.isnan(found), size, found)
        from_t |= ~np.isnan(found)
    from_p = kendall(p_rows(p, tail, sign=r), r, size)
    # At r = 1, t claims a p of 0 even for three pairs.
    from_t |= (np.abs(r) > PERFECT_R) & (np.minimum(p, 1 - p) < 1e-7)
    # The point-biserial r looks the same as Spearman's, and shares its wider interval.
    spearman = correlations(r, size, ranks=True).replace(effect_name="correlation")
    return spearman.where(from_t, from_p).replace(term=term, method="correlation")


def _pairs(result: Any) -> tuple[Floats, Floats, Any]:
    """Return r, p and labels, taking each pair of a correlation matrix once."""
    r, p = field(result, "statistic"), field(result, "pvalue")
    shape = np.shape(result.pvalue)
    if len(shape) == 2 and shape[0] == shape[1] > 1:
        matrix = r.reshape(shape)
        if not (np.diag(matrix) < PERFECT_R).any():
            rows, columns = np.triu_indices(shape[0], 1)
            term = [f"{i}, {j}" for i, j in zip(rows, columns, strict=True)]
            return matrix[rows, columns], p.reshape(shape)[rows, columns], term
    return r, p, positions(result)


@register_named("scipy", "LinregressResult")
def linregress(result: Any) -> Effects:
    """Read the slope from `linregress`, whose df follow from t and r."""
    slope, std_error, r = (field(result, x) for x in ("slope", "stderr", "rvalue"))
    with np.errstate(all="ignore"):
        t = slope / std_error
        df = np.round((t / r) ** 2 * (1 - r**2))
    return Effects(
        term=[f"slope {place}".strip() for place in positions(result)],
        method="OLS",
        estimate=slope,
        effect_name="coefficient",
        std_error=np.where(t == 0, np.nan, std_error),
        statistic=t,
        statistic_name="t",
        df=df,
        # A slope of exactly 0 hides the df, but its score is 0 whatever they are.
        z=np.where(t == 0, 0.0, np.nan),
        n=df + 2,
        design=designs.BETWEEN,
        problem=select_text((np.abs(r) > PERFECT_R, PERFECT_FIT)),
    )
