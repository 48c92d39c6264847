"""The one place that reads pyfixest's private attributes, which hold most of a fit."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from prep_adapters.adapters.registry import attribute
from prep_adapters.theory.arrays import Floats


@dataclass(frozen=True)
class Rows:
    """A fit's data, which `lean=True` discards.

    Attributes
    ----------
    design : array
        The predictors, with the fixed effects taken out.
    outcome, errors : array
        The outcome as it was given, and the residuals of the last least-squares step.
    weights : array
        The weights of that step.
    own_weights : array
        The weights that the user gave, or 1.
    fitted, residuals : array
        On the outcome's scale; only for a generalized linear model.
    """

    design: Floats
    outcome: Floats
    errors: Floats
    weights: Floats
    own_weights: Floats
    fitted: Floats | None = None
    residuals: Floats | None = None


@dataclass(frozen=True)
class FitFacts:
    """What one fit holds.

    Attributes
    ----------
    method : str
        pyfixest's name for the estimator, such as "feols" or "feglm-logit".
    errors : str
        The kind of covariance, such as "iid", "hetero", "HAC" or "CRV".
    clusters : float
        Their number; NaN unless the errors are clustered one way.
    information : array
        The weighted cross-product of the design.
    """

    method: str
    outcome: str
    terms: list[str]
    estimate: Floats
    covariance: Floats
    information: Floats
    df: float
    errors: str
    clusters: float
    n: float
    r_squared: float
    has_fixed_effects: bool
    has_frequencies: bool
    is_instrumented: bool

    @classmethod
    def of(cls, fit: Any) -> "FitFacts":
        """Copy the facts out of a fit, whose own methods would change it."""
        if not len(terms := _read(fit, "_coefnames")):
            raise ValueError(
                "This fit has only fixed effects, so there is no coefficient to test."
            )
        one_way = len(_read(fit, "_clustervar") or ()) < 2
        clusters = np.ravel(_read(fit, "_G"))
        return cls(
            method=_read(fit, "_method"),
            outcome=_read(fit, "_depvar"),
            terms=[str(term) for term in terms],
            estimate=np.ravel(_read(fit, "_beta_hat")),
            covariance=np.array(_read(fit, "_vcov")),
            information=_read(fit, "_hessian"),
            df=_read(fit, "_df_t"),
            errors=_read(fit, "_vcov_type"),
            clusters=clusters[0] if one_way and clusters.size else np.nan,
            n=_read(fit, "_N"),
            r_squared=np.nan if _is_compressed(fit) else _read(fit, "_r2"),
            has_fixed_effects=_read(fit, "_has_fixef"),
            has_frequencies=_read(fit, "_has_weights")
            and _read(fit, "_weights_type") == "fweights",
            is_instrumented=_read(fit, "_is_iv"),
        )


def rows_of(fit: Any) -> Rows | None:
    """Return a fit's data, if it kept them."""
    if _read(fit, "_lean") or _is_compressed(fit):
        return None
    weights = np.ravel(_read(fit, "_weights"))
    design = np.asarray(_read(fit, "_X")) / np.sqrt(weights)[:, None]
    rows = Rows(
        design=design,
        outcome=np.ravel(_read(fit, "_Y_untransformed")),
        errors=np.ravel(_read(fit, "_u_hat")) / np.sqrt(weights),
        weights=weights,
        own_weights=weights,
    )
    if not hasattr(fit, "_irls_weights"):
        return rows
    fitted = np.ravel(_read(fit, "_Y_hat_response"))
    # Only the Poisson model takes weights, and its steps multiply them by the mean.
    own = weights / fitted if _read(fit, "_has_weights") else np.ones(len(weights))
    residuals = np.ravel(_read(fit, "_u_hat_response"))
    return replace(rows, own_weights=own, fitted=fitted, residuals=residuals)


def _is_compressed(fit: Any) -> bool:
    """Tell whether the fit's rows are only the means of cells of the data."""
    return type(fit).__name__ == "FeolsCompressed"


def _read(owner: Any, name: str) -> Any:
    advice = "Pass its table, as in prep.tidy(fit.tidy())."
    return attribute(owner, name, advice)
