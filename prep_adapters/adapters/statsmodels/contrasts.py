"""Tests of hypotheses about a fit, and results that are wrappers round a table."""

from typing import Any

import numpy as np
import pandas as pd
from statsmodels.multivariate.manova import MANOVA
from statsmodels.multivariate.multivariate_ols import MultivariateTestResults
from statsmodels.stats.anova import AnovaResults
from statsmodels.stats.contrast import ContrastResults, MultiCompResult, WaldTestResults

from prep_adapters.adapters.degenerate import zero_variance
from prep_adapters.adapters.p_values import unrounded
from prep_adapters.adapters.registry import register
from prep_adapters.adapters.statsmodels.coefficient_tables import pairwise
from prep_adapters.adapters.statsmodels.f_tables import (
    manova,
    repeated_measures,
    wald_terms,
)
from prep_adapters.adapters.t_tables import contrast_null
from prep_adapters.core.effects import CONTRAST, Effects
from prep_adapters.theory.arrays import Floats


@register(ContrastResults)
def _contrast(result: Any) -> Effects:
    statistic = np.ravel(result.statistic)
    kind = result.distribution
    if kind in ("F", "chi2"):
        return Effects(
            method="F test" if kind == "F" else "Wald test",
            statistic=statistic,
            # For chi-square, df_denom is the number of constraints.
            df_num=result.df_num if kind == "F" else result.df_denom,
            df=result.df_denom if kind == "F" else np.inf,
            problem=zero_variance(np.sqrt(np.abs(statistic))),
        )
    estimate, std_error = np.ravel(result.effect), np.ravel(result.sd)
    null = contrast_null(
        unrounded(estimate), unrounded(std_error), unrounded(statistic)
    )
    return Effects(
        term=result.c_names,
        term_type=CONTRAST,
        method="contrast",
        estimate=estimate,
        std_error=std_error,
        null_value=null,
        statistic=statistic,
        df=result.df_denom if kind == "t" else np.inf,
        problem=zero_variance(statistic),
    )


@register(WaldTestResults)
def _terms(result: Any) -> Effects:
    return wald_terms(result.table)


@register(MultiCompResult)
def _pairs(result: Any, df: Floats | None = None) -> Effects:
    return pairwise(result.result_frame, df)


@register(AnovaResults)
def _repeated_measures(result: Any) -> Effects:
    return repeated_measures(result.anova_table)


@register(MANOVA)
def _manova(model: Any) -> Effects:
    return _multivariate_tests(model.mv_test())


@register(MultivariateTestResults)
def _multivariate_tests(result: Any) -> Effects:
    # The four criteria test one hypothesis, so a term gets one row, from the sturdiest.
    rows = {
        term: test["stat"].loc["Pillai's trace"]
        for term, test in result.results.items()
    }
    effects = manova(pd.DataFrame(rows).T)
    outcome = ", ".join(map(str, result.endog_names))
    return effects.replace(outcome=outcome, method="MANOVA (Pillai's trace)")
