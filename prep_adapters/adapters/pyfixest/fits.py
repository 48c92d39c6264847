"""The coefficients of pyfixest's fits, with the df and covariance that each used."""

from typing import Any

import numpy as np
from scipy import special

from prep_adapters.adapters.degenerate import (
    PERFECT_FIT,
    SEPARATED,
    fits_perfectly,
    zero_variance,
)
from prep_adapters.adapters.pyfixest.private import FitFacts, Rows, rows_of
from prep_adapters.adapters.registry import register_named
from prep_adapters.adapters.remarks import FREQUENCIES
from prep_adapters.core.effects import MODEL_TERM, Effects
from prep_adapters.core.notes import select_text
from prep_adapters.core.standard_tests import PERFECT_R, regression_sample
from prep_adapters.theory import designs
from prep_adapters.theory.arrays import Mask

# What the coefficients are, for the estimators whose link is not the identity.
_NONLINEAR = {
    "fepois": "log rate ratio",
    "feglm-logit": "log odds ratio",
    "feglm-probit": "probit coefficient",
}
_NOT_CONVERGED = "the fit did not converge: raise iwls_maxiter, or look for separation"


@register_named("pyfixest", "Feols")
@np.errstate(all="ignore")
def coefficients(result: Any) -> Effects:
    """Read one fit. Every estimator's class derives from Feols."""
    fit = FitFacts.of(result)
    rows = rows_of(result)
    std_error = np.sqrt(np.diag(fit.covariance))
    return _sample(fit, rows).replace(
        outcome=fit.outcome,
        term=fit.terms,
        term_type=MODEL_TERM,
        method="feols (IV)" if fit.is_instrumented else fit.method,
        estimate=fit.estimate,
        effect_name=_NONLINEAR.get(fit.method, "coefficient"),
        std_error=std_error,
        df=np.inf if fit.method.startswith(("fepois", "feglm")) else fit.df,
        problem=select_text(
            (not getattr(result, "convergence", True), _NOT_CONVERGED),
            (fit.method not in _NONLINEAR and _is_perfect(fit, rows), PERFECT_FIT),
            (fit.method in _NONLINEAR and _separated(fit, rows), SEPARATED),
            (True, zero_variance(fit.estimate / std_error)),
        ),
        covariance=fit.covariance,
    )


@register_named("pyfixest", "FixestMulti")
def several(result: Any) -> Effects:
    """Read several estimations, each labelled by its formula and sample."""
    return Effects.stack(
        [
            coefficients(fit).replace(keys={"source": name})
            for name, fit in result.all_fitted_models.items()
        ]
    )


def _sample(fit: FitFacts, rows: Rows | None) -> Effects:
    """Return the number of independent units in a fit, and its design."""
    if fit.errors.startswith("CRV"):
        return Effects(n=fit.clusters, design=designs.CLUSTERED)
    # A fixed effect may stand for a person with several rows, or for a site.
    if fit.has_fixed_effects or fit.errors == "HAC":
        return Effects()
    note = FREQUENCIES if fit.has_frequencies else ""
    if fit.is_instrumented or (rows is None and len(fit.terms) <= 2):
        return Effects(n=fit.n, note=note)
    if rows is None:
        return Effects(n=fit.n, design=designs.BETWEEN, note=note)
    # Taking the weights back out leaves rounding error, which would hide two levels.
    design = rows.design.astype(np.float32).astype(float)
    counts = np.round(rows.own_weights, 6) if fit.has_frequencies else None
    return regression_sample(design, counts).replace(note=note)


def _is_perfect(fit: FitFacts, rows: Rows | None) -> bool:
    if rows is None:
        return fit.r_squared > PERFECT_R
    return fits_perfectly(rows.errors.std(), rows.outcome)


def _separated(fit: FitFacts, rows: Rows | None) -> Mask:
    """Mark the coefficients that are on their way to infinity.

    pyfixest stops once the deviance has settled, and looks for separation only by its
    fixed effects. Robust errors then make such a coefficient highly significant.
    """
    ordinary = np.linalg.pinv(fit.information, rcond=0, hermitian=True)
    if rows is None or rows.fitted is None or rows.residuals is None:
        # Without the data, it shows in a robust variance far below the ordinary one.
        collapsed = np.diag(fit.covariance) < 1e-4 * np.diag(ordinary)
        return np.asarray(collapsed & (np.abs(fit.estimate) > 4))
    score = rows.own_weights * rows.residuals
    if fit.method == "feglm-probit":
        density = np.exp(-(special.ndtri(rows.fitted) ** 2) / 2) / np.sqrt(2 * np.pi)
        score = np.nan_to_num(score * rows.weights / density, posinf=0, neginf=0)
    # At a maximum, one more Newton step moves no prediction. Here it moves some by
    # about 1 on the scale of the link, or 0.2 for a probit.
    step = ordinary @ (score @ rows.design)
    return np.asarray(np.abs(step) * np.abs(rows.design).max(axis=0) > 0.02)
