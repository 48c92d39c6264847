"""Tests of proportions, rates, ranks, tables and several means.

Before statsmodels 0.15 all of these share two classes, so their fields tell them apart.
"""

from typing import Any

import numpy as np

from prep_adapters.adapters.p_values import p_rows
from prep_adapters.adapters.registry import register_named
from prep_adapters.adapters.remarks import EQUIVALENCE, NO_STD_ERROR
from prep_adapters.adapters.statsmodels.means import data_problem
from prep_adapters.adapters.statsmodels.tuples import fits_chi_square, tail_note
from prep_adapters.checks.numbers import read_alternative
from prep_adapters.core.effect_names import RATE_DIFFERENCE
from prep_adapters.core.effects import Effects
from prep_adapters.core.notes import join_notes
from prep_adapters.theory import designs

_NO_RATE_INTERVAL = (
    "this result keeps no standard error: for an interval, fit a Poisson model"
)


@register_named("statsmodels", "LimitedIterationMixin", "HolderTuple")
def _test_result(result: Any) -> Effects:
    if _has(result, "results_larger") or _has(result, "crit_f"):
        raise ValueError(f"This result gets no p_rep: {EQUIVALENCE}")
    if _has(result, "data_transformed"):
        raise ValueError(
            "test_scale_oneway checks an assumption (equal variances) and tests no "
            "effect, so it gets no p_rep. For the means, use anova_oneway."
        )
    if _has(result, "df_num", "means"):
        return _oneway(result)
    if _has(result, "prob1", "var_prob"):
        return _ranks(result)
    if _has(result, "t2"):
        df_num, df = result.df
        method = "Hotelling's T-squared"
        return Effects(method=method, statistic=result.statistic, df_num=df_num, df=df)
    if _has(result, "compare", "variance", "alternative"):
        return _proportions(result)
    if _has(result, "distribution", "alternative", "method"):
        return _rates(result)
    # Of the rest, only test_prob_superior has df beside a t or normal reference.
    if _has(result, "df", "distribution") and result.distribution in ("t", "normal"):
        df = result.df if result.distribution == "t" else np.inf
        note = tail_note(result.statistic, result.pvalue, df)
        return Effects(
            method="Brunner-Munzel test", statistic=result.statistic, df=df, note=note
        )
    raise ValueError(
        "This statsmodels result is a diagnostic, a power calculation or another "
        "result that is not known to test an effect, so it gets no p_rep. If it does "
        "test one, use prep.from_p(result.pvalue, alternative=...)."
    )


@register_named("statsmodels", "_Bunch", "CochransQResult")
def _table_test(result: Any) -> Effects:
    if _has(result, "zscore"):
        return Effects(method="linear-by-linear test", statistic=result.zscore)
    statistic, p = result.statistic, result.pvalue
    df = getattr(result, "df", 1)
    if fits_chi_square(statistic, p, df):
        return Effects(method="chi-square test", statistic=statistic, df_num=df)
    # The exact McNemar test's statistic is a count, and its p is two-sided.
    if statistic % 1 == 0 and not _has(result, "df"):
        return p_rows(np.asarray(p)).replace(method="exact McNemar test")
    raise ValueError(
        "This test of a table is undefined, or records no df, as with the check of "
        "equal odds ratios. If it tests an effect, use prep.from_p(result.pvalue)."
    )


def _has(result: Any, *fields: str) -> bool:
    return all(getattr(result, field, None) is not None for field in fields)


def _oneway(result: Any) -> Effects:
    # Only untrimmed groups are counted in floats. Trimmed ones show what was kept.
    sizes = np.asarray(result.nobs)
    counted = sizes.dtype.kind == "f"
    two_groups = counted and len(sizes) == 2
    names = {"unequal": "Welch ANOVA", "bf": "Brown-Forsythe ANOVA"}
    # Welch's test divides by each group's variance, so one constant group undoes it.
    variance = (np.min if result.use_var == "unequal" else np.max)(result.vars_)
    return Effects(
        method=names.get(result.use_var, "ANOVA"),
        statistic=result.statistic,
        df_num=np.round(result.df_num, 12),  # for two groups, 1 up to rounding
        df=result.df_denom,
        n=sizes.sum() if counted else None,
        design=designs.BETWEEN,
        details={"n_group": sizes[1], "n_reference": sizes[0]} if two_groups else {},
        note="" if counted else "the groups may have been trimmed: pass n=",
        problem=data_problem(np.sqrt(variance), *result.means),
    )


def _ranks(result: Any) -> Effects:
    first = result.nobs_1 if hasattr(result, "nobs_1") else result.nobs1
    return Effects(
        term="P(x1 > x2)",
        method="Brunner-Munzel test",
        estimate=result.prob1,
        std_error=np.sqrt(result.var_prob),
        null_value=0.5,
        df=result.df if result.use_t else np.inf,
        n=result.nobs,
        design=designs.TWO_SAMPLE,
        effect_name="probability of superiority",
        details={"n_group": first, "n_reference": result.nobs - first},
    )


def _comparison(result: Any, difference: str, ratio: str) -> Effects:
    """Return the estimate that was tested, under one of these names, if it was kept."""
    compare = getattr(result, "compare", "")
    name = {"or": "odds_ratio", "odds-ratio": "odds_ratio"}.get(compare, compare)
    if not _has(result, name, "value"):
        return Effects(term=name)
    return Effects(
        term=name,
        estimate=getattr(result, name),
        null_value=result.value,
        scale="linear" if name == "diff" else "ratio",
        effect_name={"diff": difference, "ratio": ratio}.get(name, "odds ratio"),
    )


def _proportions(result: Any) -> Effects:
    # For other methods the variance is that of an adjusted or log estimate.
    plain = (result.compare, result.method) == ("diff", "wald")
    return _comparison(result, RATE_DIFFERENCE, "risk ratio").replace(
        method=f"z test of proportions ({result.method})",
        std_error=np.sqrt(result.variance) if plain else None,
        statistic=result.statistic,
        note=join_notes(
            tail_note(result.statistic, result.pvalue),
            "" if plain else NO_STD_ERROR,
        ),
    )


def _rates(result: Any) -> Effects:
    rows = _comparison(result, "difference", "rate ratio").replace(
        method=f"Poisson test ({result.method})"
    )
    if result.distribution == "normal":
        note = tail_note(result.statistic, result.pvalue)
        return rows.replace(
            statistic=result.statistic, note=join_notes(note, _NO_RATE_INTERVAL)
        )
    short = {"2s": "two-sided", "2-sided": "two-sided", "l": "larger", "s": "smaller"}
    tail = read_alternative(short.get(result.alternative, result.alternative))
    exact = p_rows(np.minimum(result.pvalue, 1), tail, sign=np.sign(rows.effect))
    scale = np.where(exact.scale == "unsigned", exact.scale, rows.scale)
    return rows.replace(
        z=exact.z,
        scale=scale,
        bound=exact.bound,
        note=join_notes(exact.note, _NO_RATE_INTERVAL),
        problem=exact.problem,
    )
