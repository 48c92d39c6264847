"""Results from marginaleffects, which are known by their columns."""

from typing import Any

import numpy as np

from prep_adapters.adapters.marginaleffects.estimates import estimates
from prep_adapters.adapters.other_frames import to_pandas
from prep_adapters.adapters.registry import Signature, register_named, register_tables
from prep_adapters.adapters.remarks import EQUIVALENCE
from prep_adapters.core.effects import Effects
from prep_adapters.theory.arrays import Floats

_COLUMNS = ("estimate", "p_value", "s_value", "conf_low", "conf_high")


@register_named("marginaleffects", "MarginaleffectsResult")
def _result(result: Any, df: Floats | None = None) -> Effects:
    table = to_pandas(result.to_polars())
    if "p_value_equiv" in table:
        raise ValueError(f"This result gets no p_rep: {EQUIVALENCE}")
    if "p_value" not in table:
        raise ValueError(
            "This marginaleffects result has no standard errors or tests. Run it "
            "without vcov=False, on a model that has a covariance matrix."
        )
    if "estimate" in table:
        return estimates(table, df, result.conf_level)
    # hypotheses(joint=...) gives F or chi-square.
    return Effects(
        method="Wald test",
        statistic=table["statistic"],
        df_num=table["df1" if "df1" in table else "df"],
        df=table.get("df2", np.inf),
    )


register_tables(
    Signature("marginaleffects", _COLUMNS, estimates),
    Signature("marginaleffects", (*_COLUMNS, "p_value_equiv"), EQUIVALENCE),
)
