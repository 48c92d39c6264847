"""Find the coefficients whose tests statsmodels prints although they mean nothing."""

from typing import Any

import numpy as np
from statsmodels.base.model import GenericLikelihoodModel
from statsmodels.discrete.discrete_model import DiscreteModel, Logit, Poisson, Probit
from statsmodels.duration.hazard_regression import PHReg
from statsmodels.genmod.generalized_estimating_equations import GEE
from statsmodels.genmod.generalized_linear_model import GLM
from statsmodels.regression.linear_model import GLS, WLS
from statsmodels.regression.mixed_linear_model import MixedLM
from statsmodels.regression.quantile_regression import QuantReg
from statsmodels.robust.robust_linear_model import RLM
from statsmodels.tsa.ar_model import AutoReg

from prep_adapters.adapters.degenerate import (
    CONSTRAINED,
    PERFECT_FIT,
    SEPARATED,
    fits_perfectly,
)
from prep_adapters.adapters.statsmodels.estimable import (
    clearly_full_rank,
    identified,
)
from prep_adapters.adapters.statsmodels.parameters import ModelParameters
from prep_adapters.adapters.statsmodels.private import gradient, singular_values
from prep_adapters.adapters.statsmodels.separation import separated
from prep_adapters.core.notes import select_text
from prep_adapters.theory.arrays import Array, Floats, Mask

_NOT_CONVERGED = (
    "the fit did not converge: raise maxiter, rescale the variables, try another "
    "method, or look for a predictor that separates the outcomes"
)
_ZERO_WEIGHTS = "rows of weight zero were counted in the df: drop them and refit"
_TRIALS_IGNORED = (
    "scale='X2' left out the numbers of trials, so the standard errors are too small: "
    "refit with scale=fit.pearson_chi2 / fit.df_resid of the plain fit"
)
_UNIDENTIFIED = (
    "the coefficient is not identified: drop collinear columns and unused categories"
)
_NEAR_SINGULAR = (
    "the design is singular, or nearly, so rounding error may have shifted this test: "
    "drop collinear columns and unused categories, and centre and rescale the rest"
)
_NO_ROBUST_VARIANCE = (
    "the robust variance is zero: too few rows or clusters bear on this term"
)
# A fit has converged if one more step would move it by under this many standard errors.
_SMALL_STEP = 0.01
# If by over this many, it has not, whatever its optimiser reports.
_LARGE_STEP = 0.05


def problems(
    fit: Any, parameters: ModelParameters, std_error: Floats, covariance: Floats
) -> Array:
    """Return, for each parameter, why it gets no p_rep, or ""."""
    model = fit.model
    size = len(std_error)
    if not _converged(fit, std_error, covariance, parameters.n_ancillary):
        return np.array(_NOT_CONVERGED, object)
    if model.endog is None:
        _check_without_data(fit, std_error, covariance, size - parameters.n_ancillary)
        return select_text((_constrained(fit, size), CONSTRAINED))
    unidentified, near_singular = np.zeros((2, size), bool)
    for start, design in parameters.designs.items():
        assert design is not None
        own = slice(start, start + design.shape[1])
        if parameters.implicit_constant:
            design = np.column_stack([design, np.ones(len(design))])
        values = singular_values(fit)
        if not clearly_full_rank(design, values):
            found, rank = identified(design)
            unidentified[own] = ~found[: own.stop - start]
            near_singular |= _solver_missed_rank(fit, design, values, rank)
            if deficit := len(found) - rank:
                near_singular |= not _matches_full_rank_fit(
                    fit, std_error, ~unidentified, deficit
                )
    return select_text(
        (_constrained(fit, size), CONSTRAINED),
        (unidentified, _UNIDENTIFIED),
        (near_singular, _NEAR_SINGULAR),
        (separated(fit, std_error), SEPARATED),
        (_is_perfect(fit), PERFECT_FIT),
        (_counts_zero_weights(fit), _ZERO_WEIGHTS),
        (_scale_ignores_trials(fit), _TRIALS_IGNORED),
        (_robust_variance_is_zero(fit, std_error), _NO_ROBUST_VARIANCE),
    )


def _converged(
    fit: Any, std_error: Floats, covariance: Floats, n_ancillary: int
) -> bool:
    model = fit.model
    if isinstance(model, GLS):  # GLSAR's tests are valid after any number of rounds
        return True
    # These three models keep no verdict, so their last or next step is measured.
    if isinstance(model, RLM | QuantReg):
        path = (fit.fit_history if isinstance(model, RLM) else fit.history)["params"]
        step = path[-1] - path[-2] if len(path) > 1 else np.inf
    elif isinstance(model, PHReg) and model.endog is not None:
        step = covariance @ model.score(fit.params)
    else:
        # A constrained fit wraps the one that was really iterated.
        return _at_maximum(getattr(fit, "results_constrained", fit), n_ancillary)
    return not np.any(
        np.abs(step) > _SMALL_STEP * std_error + 1e-12 * np.abs(fit.params)
    )


def _at_maximum(fit: Any, n_ancillary: int) -> bool:
    """Take the optimiser's verdict, unless one Newton step shows it to be wrong.

    Quasi-Newton methods can stop far short on badly scaled predictors and report
    success, or reach the maximum and complain only of lost precision.
    """
    model = fit.model
    report = getattr(fit, "mle_retvals", None) or {}
    verdict = bool(report.get("converged", getattr(fit, "converged", True)))
    optimizer = (getattr(fit, "mle_settings", None) or {}).get("optimizer")
    if (
        not isinstance(model, DiscreteModel | GenericLikelihoodModel | GLM)
        or optimizer in (None, "IRLS", "newton")
        or model.endog is None
        or fit.normalized_cov_params is None
    ):
        return verdict
    inverse = np.asarray(fit.normalized_cov_params)
    params = np.ravel(fit.params, "F")
    if isinstance(model, GLM):
        inverse = inverse * fit.scale
    steps = np.abs(inverse @ gradient(model, params)) / np.sqrt(np.diag(inverse))
    if verdict:
        # A dispersion may rightly end on its boundary, where its score is not zero.
        return not np.any(steps[: len(steps) - n_ancillary] > _LARGE_STEP)
    lost_precision = optimizer == "bfgs" and report.get("warnflag") == 2
    return lost_precision and bool(np.all(steps < _SMALL_STEP))


def _check_without_data(fit: Any, std_error: Floats, cov: Floats, size: int) -> None:
    """Accept a fit after remove_data() only if its covariance shows nothing amiss."""
    errors = std_error[:size]
    if (np.abs(np.ravel(fit.params, "F")[:size]) < 1e8 * errors).all():
        correlation = cov[:size, :size] / np.outer(errors, errors)
        rank = np.linalg.matrix_rank(correlation, tol=1e-7, hermitian=True)
        if rank == size and getattr(fit.model, "rank", size) == size:
            return
    raise ValueError(
        "This fit may be collinear, separated or perfect, and after remove_data() "
        "that cannot be checked. Call prep.tidy before removing the data."
    )


def _counts_zero_weights(fit: Any) -> bool:
    """Tell whether rows of weight zero went into the estimate of the error variance."""
    model = fit.model
    if isinstance(model, GLM):
        return bool((fit.scale != 1 or fit.use_t) and not np.all(model.var_weights))
    return isinstance(model, WLS) and not np.all(model.weights)


def _scale_ignores_trials(fit: Any) -> bool:
    """Tell whether a binomial fit's Pearson dispersion took each row for one trial."""
    model = fit.model
    if str(getattr(model, "scaletype", "")).lower() != "x2" or isinstance(model, GEE):
        return False
    return fit.cov_type == "nonrobust" and not np.isclose(
        fit.scale, fit.pearson_chi2 / fit.df_resid
    )


def _constrained(fit: Any, size: int) -> Mask:
    if (constraints := getattr(fit, "constraints", None)) is not None:
        return np.asarray(np.any(constraints.coefs, axis=0))
    if fixed := getattr(fit, "fixed_params", None):
        return np.isin(fit.model.param_names, fixed)
    return np.zeros(size, bool)


def _solver_missed_rank(
    fit: Any, design: Floats, values: Floats | None, rank: int
) -> bool:
    """Tell whether the pseudo-inverse dropped a real direction or kept a false one."""
    model = fit.model
    if not isinstance(model, WLS | GLS | GLM | RLM | QuantReg | AutoReg):
        return False
    if values is None:
        values = np.asarray(np.linalg.svd(design, compute_uv=False), float)
    # QuantReg inverts X'X, whose singular values are the squares.
    ratios = (values / values.max()) ** (2 if isinstance(model, QuantReg) else 1)
    kept = np.count_nonzero(ratios > 1e-15)
    return bool(kept != rank or getattr(model, "rank", rank) != rank)


def _matches_full_rank_fit(
    fit: Any, std_error: Floats, kept: Mask, deficit: int
) -> bool:
    """Tell whether a collinear fit got its identified coefficients right.

    Iterative solvers can fit rounding noise as a predictor, which shifts every test.
    So the errors and one more Newton step are recomputed without the null directions.
    """
    model = fit.model
    if isinstance(model, WLS | GLS):
        return True  # solved in one step, which _solver_missed_rank checks
    if isinstance(model, GLM) and not isinstance(model, GEE):
        # The fit's own scale can be left over from an iteration that went astray.
        scale = model.estimate_scale(model.predict(fit.params))
        hessian = model.hessian(fit.params, scale=scale, observed=False)
        score = model.score(fit.params, scale=scale)
    elif isinstance(model, Logit | Probit | Poisson | PHReg):
        hessian, score = model.hessian(fit.params), model.score(fit.params)
    else:
        return False
    if not np.isfinite(hessian).all():
        return False
    units = np.sqrt(np.abs(np.diag(hessian)))
    if np.max(np.abs(fit.params) * units) > 1e9:
        return False  # vast estimates that cancel leave the residuals no precision
    units[units == 0] = 1
    values, vectors = np.linalg.eigh(-hessian / np.outer(units, units))
    basis = vectors[:, deficit:] / units[:, None]
    clean = basis / values[deficit:] @ basis.T
    error = np.abs(clean @ score) + np.abs(np.sqrt(np.diag(clean)) - std_error)
    return bool((error < 1e-3 * std_error)[kept].all())


def _is_perfect(fit: Any) -> bool:
    """Tell whether the errors, from which the variance was estimated, are all zero."""
    model = fit.model
    kind = getattr(fit, "cov_type", "")
    y = model.endog
    if isinstance(model, WLS | GLS) and kind != "fixed scale":
        y, error = model.wendog, np.sqrt(fit.scale)
    elif isinstance(model, RLM):
        error = fit.scale
    elif isinstance(model, MixedLM):
        error = np.sqrt(fit.scale)
    elif isinstance(model, QuantReg | AutoReg):
        error = np.abs(fit.resid).max()
    elif isinstance(model, GLM) and (fit.scale != 1 or kind != "nonrobust"):
        error = np.abs(y - fit.fittedvalues).max()
    else:
        return False
    last_digit = 1.2e-7 if model.endog.dtype == np.float32 else 1e-14
    return fits_perfectly(error, y, last_digit)


def _robust_variance_is_zero(fit: Any, std_error: Floats) -> Mask | bool:
    """Mark sandwich errors that are rounding noise beside the ordinary ones."""
    ordinary = getattr(fit, "cov_type", "nonrobust") in ("nonrobust", "fixed scale")
    if ordinary or not isinstance(
        fit.model, WLS | GLS | GLM | DiscreteModel | GenericLikelihoodModel
    ):
        return False
    naive = getattr(fit, "cov_naive", None)
    if naive is None and fit.normalized_cov_params is not None:
        naive = fit.normalized_cov_params * fit.scale
    return naive is not None and np.asarray(std_error**2 < 1e-12 * np.diag(naive))
