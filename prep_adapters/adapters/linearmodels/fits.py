"""The coefficients of linearmodels' fits, with the df and covariance that each used."""

from typing import Any

import numpy as np
import pandas as pd

from prep_adapters.adapters.degenerate import (
    CONSTRAINED,
    PERFECT_FIT,
    fits_perfectly,
    zero_variance,
)
from prep_adapters.adapters.linearmodels import private
from prep_adapters.adapters.registry import register_named
from prep_adapters.core.effects import MODEL_TERM, Effects
from prep_adapters.core.notes import first_text, select_text
from prep_adapters.core.standard_tests import regression_sample
from prep_adapters.theory import designs


@register_named("linearmodels", "OLSResults")
def instrumented(fit: Any) -> Effects:
    """Read IV2SLS, IVLIML, IVGMM and their kin, with or without instruments."""
    sample = _sample(fit)
    if sample.n == fit.nobs and not fit.model.endog.shape[1]:
        sample = regression_sample(fit.model.exog.ndarray)
    return _one_equation(fit, sample)


@register_named("linearmodels", "AbsorbingLSResults")
def absorbing(fit: Any) -> Effects:
    """Read AbsorbingLS, whose absorbed effects may stand for people or for sites."""
    sample = _sample(fit) if "clusters" in fit.cov_config else Effects()
    return _one_equation(fit, sample)


@register_named("linearmodels", "PanelResults")
def panel(fit: Any) -> Effects:
    """Read any panel fit. Its units are its entities, unless it has other clusters."""
    errors = private.covariance_name(fit)
    # The other covariances let the entities depend on each other.
    entities = errors in ("Unadjusted", "Robust", "Clustered")
    n = fit.entity_info["total"] if entities else np.nan
    if errors == "Clustered":
        clusters = _count(private.clusters(fit))
        n = n if clusters == fit.nobs else clusters  # by default each row is a cluster
    sample = Effects(n=n, design=designs.CLUSTERED)
    outcome = fit.model.dependent
    perfect = _is_perfect(fit, outcome.values2d)
    rows = _coefficients(fit, sample, uses_t=private.uses_t(fit), perfect=perfect)
    return rows.replace(outcome=str(outcome.vars[0]), method=fit.name)


@register_named("linearmodels", "SystemResults")
def system(fit: Any) -> Effects:
    """Read SUR, IV3SLS or IVSystemGMM, with each row labelled by its equation."""
    equations = fit.equations.values()
    sizes = [len(equation.params) for equation in equations]
    perfect = [_is_perfect(equation, equation.fitted_values) for equation in equations]
    rows = _coefficients(
        fit, _sample(fit), uses_t=fit.debiased, perfect=np.repeat(perfect, sizes)
    )
    constraints = fit.model.constraints
    constrained = constraints is not None and np.any(constraints.r, axis=0)
    return rows.replace(
        keys={"equation": np.repeat(list(fit.equations), sizes)},
        outcome=np.repeat([str(equation.dependent) for equation in equations], sizes),
        term=[str(name) for equation in equations for name in equation.params.index],
        method=f"system {fit.method}",
        problem=first_text(select_text((constrained, CONSTRAINED)), rows.problem),
    )


def _one_equation(fit: Any, sample: Effects) -> Effects:
    outcome = fit.model.dependent
    perfect = _is_perfect(fit, outcome.ndarray)
    rows = _coefficients(fit, sample, uses_t=fit.debiased, perfect=perfect)
    return rows.replace(outcome=str(outcome.cols[0]), method=fit.method)


@np.errstate(all="ignore")
def _coefficients(fit: Any, sample: Effects, *, uses_t: bool, perfect: Any) -> Effects:
    estimate = fit.params.to_numpy()
    covariance = np.array(fit.cov, float)
    std_error = np.sqrt(np.diag(covariance))
    return sample.replace(
        term=[str(name) for name in fit.params.index],
        term_type=MODEL_TERM,
        estimate=estimate,
        effect_name="coefficient",
        std_error=std_error,
        df=fit.df_resid if uses_t else np.inf,
        problem=select_text(
            (perfect, PERFECT_FIT), (True, zero_variance(estimate / std_error))
        ),
        covariance=covariance,
    )


def _is_perfect(fit: Any, outcome: Any) -> bool:
    return fits_perfectly(np.asarray(fit.resids).std(), np.asarray(outcome))


def _sample(fit: Any) -> Effects:
    """Return the number of independent units in a fit that is not of a panel."""
    if (clusters := fit.cov_config.get("clusters")) is not None:
        return Effects(n=_count(clusters), design=designs.CLUSTERED)
    # A kernel covariance lets neighbouring rows depend on each other.
    return Effects(n=None if "kernel" in fit.cov_estimator.lower() else fit.nobs)


def _count(clusters: Any) -> float:
    """Return the number of clusters. Two-way clusters have no one number of units."""
    labels = np.squeeze(np.asarray(clusters))
    return len(pd.unique(labels)) if labels.ndim == 1 else np.nan
