"""The one place that reads lifelines' private attributes."""

from typing import Any

import numpy as np

from prep_adapters.adapters.registry import attribute
from prep_adapters.theory.arrays import Floats


def clusters(fit: Any) -> Any:
    """Return each row's cluster in a Cox model."""
    return _read(fit, "_clusters")


def covariate_means(fit: Any) -> Floats:
    """Return the mean of each covariate in a semi-parametric Cox model."""
    return np.asarray(_read(fit, "_norm_mean"), float)


def covariate_sds(fit: Any) -> Floats:
    """Return the SD of each covariate, or 1 for a constant."""
    return np.asarray(_read(fit, "_norm_std"), float)


def _read(owner: Any, name: str) -> Any:
    advice = "Use prep.tidy(fit.summary, estimate='coef', std_error='se(coef)')."
    return attribute(owner, name, advice)
