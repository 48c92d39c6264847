"""The one place that reads statsmodels' private attributes."""

import copy
from typing import Any

from statsmodels.base.wrapper import ResultsWrapper
from statsmodels.discrete.discrete_model import NegativeBinomial

from prep_adapters.adapters.registry import attribute
from prep_adapters.theory.arrays import Floats


def unwrapped(fit: Any) -> Any:
    """Return the results inside a wrapper, which hold plain arrays."""
    if not isinstance(fit, ResultsWrapper):
        return fit
    # Some models record convergence, and other facts, on the wrapper alone.
    outer = {name: value for name, value in vars(fit).items() if name[0] != "_"}
    if not outer:
        return _read(fit, "_results")
    inner = copy.copy(_read(fit, "_results"))
    vars(inner).update(outer)
    return inner


def categories(fit: Any) -> list[str]:
    """Return a multinomial model's outcomes as its summary labels them."""
    return list(_read(fit, "_get_endog_name")(None, None, all=True)[1])


def gradient(model: Any, params: Floats) -> Any:
    """Return the gradient of the log-likelihood at the parameters that a fit shows."""
    if isinstance(model, NegativeBinomial):
        # Once unpickled, this model takes its last parameter for the log of alpha.
        model = copy.copy(model)
        model._transparams = False
    return model.score(params)


def singular_values(fit: Any) -> Floats | None:
    """Return the singular values of the design, if the fit kept them."""
    return getattr(fit, "_wexog_singular_values", None)


def lagged_design(autoregression: Any) -> Any:
    """Return the design matrix of an AutoReg model."""
    return _read(autoregression, "_x")


def latent_limits(fit: Any) -> Any:
    """Return each row's distances to an ordered model's thresholds below and above."""
    return _read(fit.model, "_bounds")(fit.params)


def tukey_groups(result: Any) -> Any:
    """Return the sizes and means of the groups behind `pairwise_tukeyhsd`."""
    return _read(result, "_multicomp").groupstats


def _read(owner: Any, name: str) -> Any:
    advice = "Put its numbers in a DataFrame, and name their roles in prep.tidy."
    return attribute(owner, name, advice)
