"""The coefficients of lifelines' regression models, all of which have z tests."""

from typing import Any

import numpy as np
import pandas as pd

from prep_adapters.adapters.lifelines import private
from prep_adapters.adapters.registry import register_named, register_refusals
from prep_adapters.adapters.remarks import FREQUENCIES, PENALISED
from prep_adapters.core.effects import INTERCEPT, MODEL_TERM, Effects
from prep_adapters.core.notes import select_text
from prep_adapters.core.terms import is_intercept
from prep_adapters.theory import designs
from prep_adapters.theory.arrays import Floats, Mask

# The parameter that carries each model's effects, and what its coefficients are. Its
# other parameters give the shape of the distribution.
_EFFECTS = {
    "CoxPHFitter": ("beta_", "log hazard ratio"),
    "CoxTimeVaryingFitter": ("beta_", "log hazard ratio"),
    "WeibullAFTFitter": ("lambda_", "log time ratio"),
    "LogNormalAFTFitter": ("mu_", "log time ratio"),
    "LogLogisticAFTFitter": ("alpha_", "log time ratio"),
    "GeneralizedGammaRegressionFitter": ("mu_", "log time ratio"),
    "CRCSplineFitter": ("beta_", "log time ratio"),
}
_SHAPE = "a parameter of the baseline's shape, not an effect"
_NO_INFORMATION = (
    "the data say nothing about this coefficient: a group has no events, or "
    "covariates are collinear"
)
_REFUSED = {
    "AalenAdditiveFitter": (
        "its coefficients change over time, and it gives them no test. Use CoxPHFitter "
        "or an AFT model."
    ),
    "UnivariateFitter": (
        "it describes one group, and tests no effect. Use logrank_test or CoxPHFitter."
    ),
}


@register_named("lifelines", "RegressionFitter")
def coefficients(fit: Any) -> Effects:
    """Read a Cox model, an accelerated failure time model or any parametric model."""
    if not hasattr(fit, "params_"):
        raise TypeError(f"This {type(fit).__name__} is not fitted yet. Call .fit().")
    if np.any(fit.penalizer):
        raise ValueError(PENALISED)
    rows = _labels(fit)
    std_error = fit.standard_errors_.to_numpy(float)
    covariance = fit.variance_matrix_.to_numpy(float, copy=True)
    slopes = rows.tested & (rows.term_type != INTERCEPT)
    sample = _sample(fit, int(slopes.sum()))
    # lifelines keeps the diagonal of a robust covariance, and the whole of the other.
    robust = fit.robust or getattr(fit, "cluster_col", None) is not None
    return rows.replace(
        outcome=getattr(fit, "duration_col", None) or fit.event_col,
        method=type(fit).__name__.removesuffix("Fitter"),
        estimate=fit.params_.to_numpy(float),
        std_error=np.where(rows.tested, std_error, np.nan),
        n=sample.n,
        design=sample.design,
        details=sample.details,
        note=select_text((~rows.tested, _SHAPE), (True, sample.note)),
        problem=select_text((slopes & _uninformed(fit, covariance), _NO_INFORMATION)),
        covariance=None if robust else covariance,
    )


def _labels(fit: Any) -> Effects:
    """Name each coefficient, and mark those that test an effect."""
    names = (cls.__name__ for cls in type(fit).__mro__)
    main, effect_name = next((_EFFECTS[x] for x in names if x in _EFFECTS), ("", ""))
    index = fit.params_.index
    covariate = np.array(index.get_level_values(-1).astype(str), object)
    parameter = np.array(
        index.get_level_values(0) if index.nlevels > 1 else main, object
    )
    is_main = parameter == main
    intercept = np.broadcast_to(is_intercept(covariate), covariate.shape)
    return Effects(
        term=np.where(is_main, covariate, parameter + ": " + covariate),
        term_type=np.where(intercept, INTERCEPT, MODEL_TERM),
        effect_name=np.where(is_main, effect_name, "estimate"),
        # In a model that is not listed, any parameter may carry the effects.
        tested=is_main | ~intercept | (not main),
    )


def _sample(fit: Any, slopes: int) -> Effects:
    """Return the number of independent units in a fit, and its design."""
    weights = np.asarray(fit.weights, float)
    weighted = np.any(weights != 1)
    if hasattr(fit, "id_col"):  # covariates that vary in time take several rows
        if fit.id_col is None or weighted:
            return Effects(design=designs.CLUSTERED)
        subjects = fit.weights.index.get_level_values(-1)
        return Effects(n=subjects.nunique(), design=designs.CLUSTERED)
    if getattr(fit, "cluster_col", None) is not None:
        clusters = pd.unique(private.clusters(fit))
        return Effects(n=len(clusters), design=designs.CLUSTERED)
    if fit.entry_col is not None:  # with late entry, a subject may have several rows
        return Effects()
    frequencies = weighted and not fit.robust and not np.any(weights % 1)
    sample = Effects(
        n=weights.sum() if frequencies else len(weights),
        design=designs.BETWEEN,
        note=FREQUENCIES if frequencies else "",
    )
    if slopes > 1:
        return sample
    # A lone covariate may compare two groups, which shows only in a plain Cox model.
    if frequencies or fit.params_.index.nlevels > 1 or not slopes:
        return sample.replace(design=None)
    return _with_groups(
        sample, private.covariate_means(fit), private.covariate_sds(fit)
    )


def _with_groups(sample: Effects, mean: Floats, sd: Floats) -> Effects:
    """Add the groups' sizes, if a mean and SD are those of two consecutive codes."""
    n, share = sample.n, mean % 1
    if not np.allclose(sd**2 * (n - 1) / n, share * (1 - share), rtol=1e-9, atol=0):
        return sample
    size = np.round(n * share)
    return sample.replace(
        design=designs.TWO_SAMPLE, details={"n_group": size, "n_reference": n - size}
    )


@np.errstate(all="ignore")
def _uninformed(fit: Any, covariance: Floats) -> Mask:
    """Mark the coefficients that ran off towards infinity, as lifelines only warns."""
    sds = private.covariate_sds(fit)
    per_sd = np.nan_to_num(covariance * np.outer(sds, sds))
    # A standardized covariate gets about one unit of information from each event.
    information = np.diag(np.linalg.pinv(per_sd, hermitian=True))
    events = np.sum(np.asarray(fit.weights)[np.asarray(fit.event_observed, bool)])
    return np.asarray((information < events / 400) | (np.diag(per_sd) > 50**2))


register_refusals("lifelines", _REFUSED)
