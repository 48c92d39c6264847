"""The coefficients of fitted models."""

from typing import Any

import numpy as np
from statsmodels.base._penalized import PenalizedMixin
from statsmodels.base.elastic_net import RegularizedResults
from statsmodels.base.model import Model, Results
from statsmodels.base.wrapper import ResultsWrapper
from statsmodels.discrete.discrete_model import MNLogit
from statsmodels.genmod.generalized_estimating_equations import GEE
from statsmodels.regression.linear_model import GLS, WLS
from statsmodels.regression.mixed_linear_model import MixedLM
from statsmodels.tsa.ar_model import AutoReg
from statsmodels.tsa.statespace.sarimax import SARIMAX
from statsmodels.tsa.vector_ar.var_model import VARResults

from prep_adapters.adapters.registry import register, run_adapter
from prep_adapters.adapters.remarks import PENALISED
from prep_adapters.adapters.statsmodels.diagnosis import problems
from prep_adapters.adapters.statsmodels.parameters import parameters_of
from prep_adapters.adapters.statsmodels.private import categories, unwrapped
from prep_adapters.adapters.statsmodels.samples import (
    coefficient_names,
    size_and_design,
)
from prep_adapters.core.effects import INTERCEPT, MODEL_TERM, Effects
from prep_adapters.core.notes import select_text
from prep_adapters.core.standard_tests import group_intercepts
from prep_adapters.theory.arrays import Floats


@register(ResultsWrapper)
def _wrapped(fit: Any) -> Effects:
    return run_adapter(unwrapped(fit))


@register(Model)
def _unfitted(model: Any) -> Effects:
    raise TypeError(f"This {type(model).__name__} is not fitted yet. Call .fit().")


@register(Results, VARResults)
def coefficients(fit: Any) -> Effects:
    """Return one row per parameter, in the order of the fit's covariance matrix."""
    model = fit.model
    if _is_penalised(fit):
        raise ValueError(PENALISED)
    estimate = np.ravel(fit.params, "F")
    parameters = parameters_of(model)
    try:
        with np.errstate(all="ignore"):
            covariance = np.atleast_2d(fit.cov_params())
            std_error = np.sqrt(np.diag(covariance))
        outcome: Any = _outcome(model)
        term = _names(model, len(estimate))
    except (TypeError, ValueError, AttributeError) as error:
        raise ValueError(
            "This fit has lost its standard errors or names: its data were removed, "
            "or its Hessian was skipped or singular. Refit it, and call prep.tidy "
            "before remove_data()."
        ) from error
    tested = np.arange(len(estimate)) < len(estimate) - parameters.n_ancillary
    if isinstance(model, MNLogit):
        outcome = np.repeat(categories(fit)[1:], int(model.K))
    if isinstance(model, MixedLM):
        # Its variances are held as multiples of the residual variance.
        estimate = np.where(tested, estimate, estimate * fit.scale)
    with np.errstate(all="ignore"):
        problem = problems(fit, parameters, std_error, covariance)
    sample = size_and_design(fit)
    intercept = np.arange(len(estimate)) == getattr(model.data, "const_idx", None)
    # That is a place in the design, which in these models follows other parameters.
    if list(parameters.designs) != [0] or isinstance(model, AutoReg | SARIMAX):
        intercept[:] = False
    elif not intercept.any() and getattr(model, "exog", None) is not None:
        intercept[: model.exog.shape[1]] = group_intercepts(model.exog)[
            : len(intercept)
        ]
    return sample.replace(
        outcome=outcome,
        term=term,
        term_type=np.where(intercept, INTERCEPT, MODEL_TERM),
        method=type(model).__name__,
        estimate=estimate,
        effect_name=coefficient_names(model, len(estimate)),
        std_error=np.where(tested, std_error, np.nan),
        df=_error_df(fit) if fit.use_t else np.inf,
        note=select_text((~tested, parameters.ancillary_note), (True, sample.note)),
        details={**sample.details, **_fit_statistics(fit)},
        problem=problem,
        tested=tested,
        covariance=covariance,
    )


def overall_f(fit: Any) -> Effects | None:
    """Return a least-squares fit's F test, if it has one."""
    fit = unwrapped(fit)
    if not isinstance(getattr(fit, "model", None), WLS | GLS):
        return None
    df = _error_df(fit)
    # With fewer clusters than slopes, the slopes cannot all be tested at once.
    if fit.df_model < 1 or (df != fit.df_resid and df < fit.df_model):
        return None
    f = float(np.squeeze(fit.fvalue))
    return Effects(statistic=f, df_num=fit.df_model, df=df) if f >= 0 else None


def _fit_statistics(fit: Any) -> dict[str, Floats]:
    if not isinstance(fit.model, WLS) or fit.model.endog is None or fit.df_model < 1:
        return {}
    with np.errstate(all="ignore"):
        return {"r_squared": np.array(fit.rsquared, float)}


def _error_df(fit: Any) -> float:
    # Clustered errors are referred to the number of clusters, not of sample.
    return float(getattr(fit, "df_resid_inference", fit.df_resid))


def _outcome(model: Any) -> str:
    # A binomial outcome in two columns is modelled as the chance of the first.
    names = model.endog_names
    return str(names[0] if isinstance(names, list) else names)


def _names(model: Any, size: int) -> list[str]:
    names = list(model.data.param_names)
    if isinstance(model, MNLogit):
        return names * (int(model.J) - 1)
    # A dispersion parameter's name is added again by each fit in some versions.
    return names[:size]


def _is_penalised(fit: Any) -> bool:
    optimizer = (getattr(fit, "mle_settings", None) or {}).get("optimizer")
    return (
        isinstance(fit, RegularizedResults)
        or isinstance(fit.model, PenalizedMixin)
        or getattr(fit, "regularized", False)
        or optimizer in ("l1", "l1_cvxopt_cp")
        or getattr(fit.model, "fe_pen", None) is not None
        # For these two, fit_regularized leaves no mark, but omits what fit records.
        or (isinstance(fit.model, MixedLM) and not hasattr(fit, "hist"))
        or (isinstance(fit.model, GEE) and not hasattr(fit, "cov_naive"))
    )
