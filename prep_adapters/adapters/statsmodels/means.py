"""Means and their differences, which come with standard errors."""

from typing import Any

import numpy as np
from statsmodels.sandbox.stats.multicomp import TukeyHSDResults
from statsmodels.stats.weightstats import CompareMeans, DescrStatsW

from prep_adapters.adapters.registry import register
from prep_adapters.adapters.remarks import FREQUENCIES, UNADJUSTED
from prep_adapters.adapters.row_labels import with_pair
from prep_adapters.adapters.statsmodels.private import tukey_groups
from prep_adapters.core.effects import Effects
from prep_adapters.core.notes import first_text, select_text
from prep_adapters.core.standard_tests import CONSTANT, two_means
from prep_adapters.theory import designs
from prep_adapters.theory.arrays import Array, Floats


def data_problem(spread: Floats, *means: Floats) -> Array:
    """Say why data with this standard deviation and these means cannot be tested."""
    size = np.max(np.abs(means), axis=0)
    return select_text(
        (~np.isfinite(size), "the data hold missing or infinite values: drop them"),
        # The mean of equal values can be off in its last digits, and so look varied.
        (spread <= 1e-14 * size, CONSTANT),
    )


@register(DescrStatsW)
def _one_sample(data: Any) -> Effects:
    with np.errstate(all="ignore"):
        return Effects(
            outcome=_columns(data),
            term="mean",
            method="one-sample t test",
            estimate=data.mean,
            std_error=data.std_mean,
            df=data.nobs - 1,
            n=data.nobs,
            design=designs.ONE_SAMPLE,
            effect_name="mean",
            note=_weighting(data),
            problem=data_problem(data.std, data.mean),
        )


@register(CompareMeans)
def _two_samples(pair: Any) -> Effects:
    first, second = pair.d1, pair.d2
    with np.errstate(all="ignore"):
        sds = [np.atleast_1d(data.std_ddof(1)) for data in (first, second)]
        rows, _ = two_means(
            np.atleast_1d(first.mean - second.mean),
            (first.nobs, sds[0]),
            (second.nobs, sds[1]),
            equal_var=False,
        )
        problem = data_problem(np.maximum(*sds), first.mean, second.mean)
    return rows.replace(
        outcome=_columns(first),
        term="d1 - d2",
        details={
            "n_group": first.nobs,
            "n_reference": second.nobs,
            "mean_group": first.mean,
            "mean_reference": second.mean,
            "sd_group": sds[0],
            "sd_reference": sds[1],
            **rows.details,
        },
        note=_weighting(first) or _weighting(second),
        problem=first_text(rows.problem, problem),
    )


@register(TukeyHSDResults)
def _tukey(result: Any) -> Effects:
    stats = tukey_groups(result)
    labels = result.groupsunique
    reference, group = np.triu_indices(len(labels), 1)
    sizes, means = stats.groupnobs, stats.groupmean
    # What statsmodels keeps is the studentized range's divisor.
    std_error = result.std_pairs * np.sqrt(2)
    rows = Effects(
        method="Welch t test" if np.ndim(result.variance) else "pooled t test",
        estimate=result.meandiffs,
        std_error=std_error,
        df=result.df_total,
        n=sizes[group] + sizes[reference],
        design=designs.TWO_SAMPLE,
        effect_name="difference",
        note=UNADJUSTED,
        problem=data_problem(np.sqrt(np.max(result.variance)), *means),
        details={
            "n_group": sizes[group],
            "n_reference": sizes[reference],
            "mean_group": means[group],
            "mean_reference": means[reference],
            "p_adjusted": result.pvalues,
        },
    )
    return with_pair(rows, labels[group], labels[reference])


def _columns(data: Any) -> Any:
    return np.arange(np.size(data.mean)) if data.data.ndim > 1 else ""


def _weighting(data: Any) -> str:
    return FREQUENCIES if np.any(data.weights != 1) else ""
