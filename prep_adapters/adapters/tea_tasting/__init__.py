"""Results of experiments from tea-tasting, and the tables made from them."""

from collections.abc import Mapping
from typing import Any

import pandas as pd

from prep_adapters.adapters.registry import (
    ASSUMPTION,
    Signature,
    register_named,
    register_refusals,
    register_tables,
)
from prep_adapters.adapters.tea_tasting.metrics import metrics
from prep_adapters.core.effects import Effects
from prep_adapters.theory.arrays import Floats

_ONE_METRIC = (
    "MeanResult",
    "ProportionResult",
    "MannWhitneyUResult",
    "BootstrapResult",
)
_SEVERAL = {"ExperimentResults": "variants", "MultipleComparisonsResults": "comparison"}
_REFUSED = {
    "SampleRatioResult": ASSUMPTION,
    "ExperimentPowerResult MetricPowerResults SimulationResults": (
        "it plans or simulates experiments. Pass the result of Experiment.analyze."
    ),
}


@register_named("tea_tasting", "ExperimentResult", *_SEVERAL, *_ONE_METRIC)
def _result(
    result: Any, alternative: str | None = None, df: Floats | None = None
) -> Effects:
    if not isinstance(result, Mapping):
        rows = [result._asdict()]
    elif key := _SEVERAL.get(type(result).__name__):
        rows = [
            {key: str(name)} | row
            for name, comparison in result.items()
            for row in _rows(comparison)
        ]
    else:
        rows = _rows(result)
    return metrics(pd.DataFrame(rows), alternative, df)


def _rows(comparison: Any) -> list[dict[str, Any]]:
    """Return one comparison's metrics, with the groups' sizes if it counted them."""
    sizes = {}
    for metric in comparison.values():
        if type(metric).__name__ == "SampleRatioResult":
            sizes = {"n_group": metric.treatment, "n_reference": metric.control}
    return [row | sizes for row in comparison.to_dicts()]


register_tables(
    Signature(
        "tea-tasting",
        ("metric", "control", "treatment", "effect_size"),
        metrics,
        applies=lambda table: "pvalue" in table or "rel_effect_size" in table,
    )
)
register_refusals("tea_tasting", _REFUSED)
