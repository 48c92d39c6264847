"""The one place that reads linearmodels' private attributes, all of panel fits."""

from typing import Any

from prep_adapters.adapters.registry import attribute


def uses_t(fit: Any) -> bool:
    """Tell whether a panel fit refers its tests to t."""
    return bool(_read(fit, "_debiased"))


def covariance_name(fit: Any) -> str:
    """Return the kind of a panel fit's covariance, as its summary prints it."""
    return str(_read(fit, "_cov_type"))


def clusters(fit: Any) -> Any:
    """Return each row's cluster, or two clusters, in a clustered panel fit."""
    estimator = _read(_read(fit, "_deferred_cov"), "__self__")
    return _read(estimator, "_clusters")


def _read(owner: Any, name: str) -> Any:
    advice = "Put params and std_errors in a DataFrame, and name their roles."
    return attribute(owner, name, advice)
