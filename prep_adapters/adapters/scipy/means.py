"""scipy's t tests, and its multiple comparisons read as unadjusted t tests."""

from typing import Any

import numpy as np

from prep_adapters.adapters.degenerate import zero_variance
from prep_adapters.adapters.p_values import unrounded
from prep_adapters.adapters.registry import register_named
from prep_adapters.adapters.remarks import NO_STD_ERROR, UNADJUSTED
from prep_adapters.adapters.row_labels import with_pair
from prep_adapters.adapters.scipy.fields import (
    field,
    fits_any_tail,
    positions,
    private,
    require_tail,
    t_without_df,
    unless_resampled,
)
from prep_adapters.adapters.t_tables import contrast_null
from prep_adapters.core.effects import Effects
from prep_adapters.core.notes import join_notes
from prep_adapters.theory import designs
from prep_adapters.theory.arrays import Array, Floats

_TAILS = {-1: "less", 0: "two-sided", 1: "greater"}


@register_named("scipy", "TtestResult")
def ttest(result: Any) -> Effects:
    """Read `ttest_1samp`, `ttest_ind` or `ttest_rel`, which look alike."""
    t, p, df, estimate, std_error = (
        field(result, name)
        for name in ("statistic", "pvalue", "df", "_estimate", "_standard_error")
    )
    # A one-sample estimate is the mean itself, not its distance from the null.
    precision = np.finfo(np.asarray(result.statistic).dtype).eps
    null = contrast_null(
        unrounded(estimate), unrounded(std_error), unrounded(t), precision
    )
    rows = Effects(
        term=positions(result),
        method="t test",
        estimate=estimate,
        std_error=std_error,
        null_value=null,
        statistic=t,
        df=df,
        problem=zero_variance(t),
    )
    # The tail is NaN when every test is.
    tail = _TAILS[int(np.nan_to_num(np.ravel(private(result, "_alternative"))[0]))]
    return unless_resampled(rows, p, tail)


@register_named("scipy", "Ttest_indResult", "Ttest_relResult", "Ttest_1sampResult")
def ttest_without_df(
    result: Any, alternative: str | None = None, df: Floats | None = None
) -> Effects:
    """Read `ttest_ind_from_stats` and the t tests for masked arrays."""
    t, p = field(result, "statistic"), field(result, "pvalue")
    if df is None:
        tail = require_tail(alternative, "this t test", " Or pass its df=.")
        rows = t_without_df(t, p, tail)
        note = join_notes(rows.note, NO_STD_ERROR)
        return rows.replace(term=positions(result), method="Student t", note=note)
    if (np.isfinite(t) & ~fits_any_tail(t, p, df)).any():
        raise ValueError(
            "That df does not give this t test's p under any alternative. Correct "
            "df=, or pass alternative= instead."
        )
    return Effects(
        term=positions(result),
        method="t test",
        statistic=t,
        df=df,
        note=NO_STD_ERROR,
        problem=zero_variance(t),
    )


@register_named("scipy", "TukeyHSDResult")
def tukey(result: Any) -> Effects:
    """Read `tukey_hsd`, with one row for each pair of samples."""
    shape = result.statistic.shape
    pairs = np.triu_indices(shape[0], 1)
    # Old versions store these two counts under each other's names.
    df = (
        private(result, "_df")
        if hasattr(result, "_df")
        else abs(private(result, "_nobs") - private(result, "_ntreatments"))
    )
    # scipy keeps the standard error of the studentized range.
    range_error = np.broadcast_to(private(result, "_stand_err"), shape)[pairs]
    std_error = np.sqrt(2) * range_error
    estimate = result.statistic[pairs]
    rows = Effects(
        method="Welch t test" if np.ndim(df) else "pooled t test",
        estimate=estimate,
        effect_name="difference",
        std_error=std_error,
        df=np.broadcast_to(df, shape)[pairs],
        note=UNADJUSTED,
        problem=_constant_groups(estimate, std_error),
        details={"p_adjusted": result.pvalue[pairs]},
    )
    return with_pair(rows, *(side.astype(str).astype(object) for side in pairs))


@register_named("scipy", "DunnettResult")
def dunnett(result: Any) -> Effects:
    """Read `dunnett`, with one row for each sample against the control."""
    n_group = private(result, "_n_samples")
    n_control = private(result, "_n_control")
    estimate = private(result, "_mean_samples") - private(result, "_mean_control")
    std_error = private(result, "_std") * np.sqrt(1 / n_group + 1 / n_control)
    group = np.arange(len(n_group)).astype(str).astype(object)
    rows = Effects(
        method="pooled t test",
        estimate=estimate,
        effect_name="difference",
        std_error=std_error,
        df=private(result, "_df"),
        n=n_group + n_control,
        design=designs.TWO_SAMPLE,
        problem=_constant_groups(estimate, std_error),
        note=UNADJUSTED,
        details={
            "n_group": n_group,
            "n_reference": n_control,
            "p_adjusted": result.pvalue,
        },
    )
    return with_pair(rows, group, "control")


@np.errstate(all="ignore")
def _constant_groups(differences: Floats, std_error: Floats) -> Array:
    """Mark every pair whose error is rounding noise beside the largest difference."""
    return zero_variance(np.abs(differences).max() / std_error)
