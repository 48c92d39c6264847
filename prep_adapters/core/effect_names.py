"""What estimates are called, how they are printed, and which are in the same units."""

import functools
import re
from typing import NamedTuple


class EffectName(NamedTuple):
    """What goes with a name in the `effect_name` column.

    Attributes
    ----------
    symbol : str
        How a report abbreviates it.
    title : str
        How an axis is labelled.
    units : str
        Estimates can be pooled or compared only if this is the same. Empty is unknown.
    exponentiated : str
        Its name after `rescale("exp")`; empty if that would mean nothing.
    """

    symbol: str
    title: str
    units: str = ""
    exponentiated: str = ""


# The units of a difference, a mean or a slope: they depend on what was measured.
OUTCOME_UNITS = "the outcome's units"
RATE_DIFFERENCE = "difference in proportions"
_RATIOS = {
    "odds ratio": "OR",
    "hazard ratio": "HR",
    "risk ratio": "RR",
    "rate ratio": "IRR",
    "time ratio": "TR",
}
RANK_CORRELATIONS = ("Spearman's correlation", "Kendall's tau")
LOG_RATIOS = [f"log {name}" for name in _RATIOS]
EFFECT_NAMES = {
    "estimate": EffectName("estimate", "Estimate", "", "ratio"),
    "difference": EffectName("difference", "Difference", OUTCOME_UNITS, "ratio"),
    "mean": EffectName("M", "Mean", "means", "geometric mean"),
    "coefficient": EffectName("b", "Coefficient", OUTCOME_UNITS, "ratio"),
    "marginal effect": EffectName("estimate", "Marginal effect", OUTCOME_UNITS),
    "probit coefficient": EffectName("b", "Probit coefficient", "probits"),
    "quantile coefficient": EffectName("b", "Coefficient", OUTCOME_UNITS, "ratio"),
    RATE_DIFFERENCE: EffectName(
        "difference", "Difference in proportions", OUTCOME_UNITS
    ),
    "d": EffectName("d", "Cohen's d"),
    "two-group d": EffectName("d", "Cohen's d", "SDs within groups"),
    "paired d": EffectName("d", "Cohen's d", "SDs of differences"),
    "one-sample d": EffectName("d", "Cohen's d", "SDs of differences"),
    "correlation": EffectName("r", "Correlation", "correlations"),
    "Spearman's correlation": EffectName("r_s", "Correlation", "correlations"),
    "Kendall's tau": EffectName("\N{GREEK SMALL LETTER TAU}", "Correlation", "tau"),
    "ratio": EffectName("ratio", "Ratio"),
    "log ratio": EffectName("b", "Log ratio", "log ratios", "ratio"),
    "ratio of means": EffectName("ratio", "Ratio of means", "ratios of means"),
    "baseline": EffectName("exp(b)", "Baseline", "baselines"),
}
for _name, _symbol in _RATIOS.items():
    EFFECT_NAMES[_name] = EffectName(_symbol, _name.capitalize(), f"{_name}s")
    EFFECT_NAMES[f"log {_name}"] = EffectName(
        "b", f"Log {_name}", f"log {_name}s", _name
    )

# Estimates that may have a t test, but whose t says nothing of Cohen's d.
NOT_OF_MEANS = [*LOG_RATIOS, "log ratio", "probit coefficient", "quantile coefficient"]
NOT_OF_MEANS += ["probability of superiority"]

# What resampling calls its estimates, such as "difference in medians".
_OF_A_STATISTIC = re.compile(r"^(difference in|sample) | of differences$")

_SPELLINGS = {name.lower(): name for name in EFFECT_NAMES}
_SPELLINGS |= {symbol.lower(): name for name, symbol in _RATIOS.items()}
_SPELLINGS |= {"relative risk": "risk ratio", "incidence rate ratio": "rate ratio"}
_SPELLINGS |= dict.fromkeys(
    ["rho", "spearman", "spearman's rho"], "Spearman's correlation"
)
_SPELLINGS |= dict.fromkeys(
    ["tau", "\N{GREEK SMALL LETTER TAU}", "kendall", "kendall's tau-b"], "Kendall's tau"
)
_SPELLINGS |= {"cohen's d": "d", "r": "correlation", "mean difference": "difference"}


def standard_name(name: str) -> str:
    """Return a name as it is listed here, such as "hazard ratio" for "HR"."""
    return _SPELLINGS.get(name.strip().lower(), name.strip())


@functools.lru_cache
def about(name: str) -> EffectName:
    """Return what goes with a name. One that is not listed stands for itself."""
    # A coefficient on any other link, such as "inverse coefficient", is no log.
    exponentiated = "" if name.endswith(" coefficient") else "ratio"
    own = EffectName(name, name[:1].upper() + name[1:], name.lower(), exponentiated)
    return EFFECT_NAMES.get(standard_name(name) or "estimate", own)


def in_outcome_units(name: str) -> bool:
    """Tell whether an estimate's units may depend on what was measured."""
    listed = about(name).units in (OUTCOME_UNITS, "means", "")
    return listed or bool(_OF_A_STATISTIC.search(name))
