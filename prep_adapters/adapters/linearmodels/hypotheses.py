"""linearmodels' Wald tests, and its results that get no p_rep."""

from typing import Any

import numpy as np

from prep_adapters.adapters.registry import (
    ASSUMPTION,
    register_named,
    register_refusals,
)
from prep_adapters.core.effects import Effects

# How the null hypothesis begins in `wald_test` and in a model's F test.
_ABOUT_COEFFICIENTS = ("Linear equality constraint", "All parameters")
_REFUSED = {
    "FirstStageResults": "it holds several fits. Pass its .individual.",
    "SystemEquationResult": "it is part of a system. Pass the system's own result.",
    "IVModelComparison PanelModelComparison": (
        "it is a printed table. Pass a dict of the fits."
    ),
    "HausmanTestResults": ASSUMPTION,
    "LinearFactorModelResults": (
        "it is not known which of its parameters are effects. Put those that are in a "
        "DataFrame, and name its columns: prep.tidy(table, estimate='b', "
        "std_error='se')."
    ),
}


@register_named("linearmodels", "WaldTestStatistic")
def wald_test(test: Any) -> Effects:
    """Read a test of coefficients. Specification tests share its class."""
    if not str(test.null).startswith(_ABOUT_COEFFICIENTS):
        raise ValueError(f"This linearmodels test gets no p_rep: {ASSUMPTION}")
    return Effects(
        method="Wald test",
        statistic=test.stat,
        df_num=test.df,
        df=np.inf if test.df_denom is None else test.df_denom,
    )


register_refusals("linearmodels", _REFUSED)
