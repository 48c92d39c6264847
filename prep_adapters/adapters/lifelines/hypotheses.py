"""lifelines' tests, all of which are chi-square tests in one class."""

import re
from typing import Any

import numpy as np

from prep_adapters.adapters.p_values import p_fits, unrounded
from prep_adapters.adapters.registry import ASSUMPTION, register_named
from prep_adapters.core.effects import Effects
from prep_adapters.core.notes import select_text

# A part of the name that lifelines gives each test of an effect, and our name for it.
_TESTS = {
    "logrank": "log-rank test",
    "Wilcoxon": "Wilcoxon log-rank test",
    "Tarone-Ware": "Tarone-Ware test",
    "Peto": "Peto test",
    "Fleming(ton)?-Harrington": "Fleming-Harrington test",
    "survival_difference": "test of survival at one time",
    "log-likelihood ratio": "likelihood ratio test",
}


@register_named("lifelines", "StatisticalResult")
def chi_square(result: Any) -> Effects:
    """Read a comparison of groups or of models. None of them shows its direction."""
    name = str(result.test_name or result.name)
    if name == "proportional_hazard_test":
        raise ValueError(f"lifelines' {name} gets no p_rep: {ASSUMPTION}")
    methods = [method for part, method in _TESTS.items() if re.search(part, name)]
    if not methods:
        raise ValueError(
            f"lifelines' test {name!r} is not known to test an effect, so it gets no "
            "p_rep. If it does, use prep.from_p(result.p_value)."
        )
    statistic = np.ravel(result.test_statistic)
    df_num = getattr(result, "degrees_of_freedom", None) or result.degrees_freedom
    # Results that were added together keep only the last one's df.
    fits = p_fits(unrounded(statistic), unrounded(result.p_value), np.inf, df_num)
    rows = Effects(
        method=methods[0],
        statistic=statistic,
        df_num=df_num,
        problem=select_text(
            (~fits & np.isfinite(statistic), "p does not follow from the result's df")
        ),
    )
    labels = result.name if result.test_name else None
    if not labels or not all(isinstance(pair, tuple) for pair in labels):
        return rows.replace(term=labels)
    group, reference = np.array([[str(a), str(b)] for a, b in labels], object).T
    return rows.replace(
        term=group + " vs " + reference,
        details={"group": group, "reference": reference},
    )
