"""What each kind of model's parameters are. Other kinds are refused."""

import functools
import re
from dataclasses import dataclass
from itertools import takewhile
from typing import Any

import numpy as np
from statsmodels.discrete.count_model import GenericZeroInflated
from statsmodels.discrete.discrete_model import (
    GeneralizedPoisson,
    Logit,
    MNLogit,
    NegativeBinomial,
    NegativeBinomialP,
    Poisson,
    Probit,
)
from statsmodels.duration.hazard_regression import PHReg
from statsmodels.genmod.generalized_estimating_equations import (
    GEE,
    NominalGEE,
    OrdinalGEE,
)
from statsmodels.genmod.generalized_linear_model import GLM
from statsmodels.miscmodels.ordinal_model import OrderedModel
from statsmodels.othermod.betareg import BetaModel
from statsmodels.regression.linear_model import GLS, WLS
from statsmodels.regression.mixed_linear_model import MixedLM
from statsmodels.regression.quantile_regression import QuantReg
from statsmodels.robust.robust_linear_model import RLM
from statsmodels.tsa.ar_model import AutoReg
from statsmodels.tsa.statespace.sarimax import SARIMAX

from prep_adapters.adapters.statsmodels.private import lagged_design
from prep_adapters.theory.arrays import Floats

VARIANCE = "a variance, which has no sign to replicate"
DISPERSION = "a dispersion parameter, not an effect"
THRESHOLD = "a threshold (after the first, a log increment), not an effect"
ARIMA_VARIANCE = re.compile(r"sigma2|(var|snr)\..*")


@dataclass(frozen=True)
class ModelParameters:
    """How a model's parameters are arranged.

    Attributes
    ----------
    designs : dict
        Each design matrix (None once removed), under the position of its first
        coefficient.
    n_ancillary, ancillary_note : int, str
        How many parameters at the end test no effect, and what they are.
    implicit_constant : bool
        Whether the model has an intercept that is not among the columns.
    """

    designs: dict[int, Floats | None]
    n_ancillary: int = 0
    ancillary_note: str = ""
    implicit_constant: bool = False


@functools.singledispatch
def parameters_of(model: Any) -> ModelParameters:
    """Return how a model's parameters are arranged, or refuse an unknown model."""
    raise TypeError(
        f"prep-adapters does not know which parameters of a {type(model).__name__} "
        "are effects. Put those that are in a DataFrame, and name its columns: "
        "prep.tidy(table, estimate='b', std_error='se'), with df= if they are t tests."
    )


# These two are refused, although they are kinds of GEE.
parameters_of.register(NominalGEE, parameters_of.dispatch(object))
parameters_of.register(OrdinalGEE, parameters_of.dispatch(object))


@parameters_of.register(WLS)
@parameters_of.register(GLS)
def _least_squares(model: Any) -> ModelParameters:
    return ModelParameters({0: model.wexog})


@parameters_of.register(QuantReg)
@parameters_of.register(RLM)
@parameters_of.register(Logit)
@parameters_of.register(Probit)
@parameters_of.register(Poisson)
@parameters_of.register(GEE)
def _plain(model: Any) -> ModelParameters:
    return ModelParameters({0: model.exog})


@parameters_of.register(GLM)
def _glm(model: Any) -> ModelParameters:
    if model.exog is None:
        return ModelParameters({0: None})
    weights = model.freq_weights * model.var_weights
    design = model.exog if weights.all() else model.exog[weights > 0]
    return ModelParameters({0: design})


@parameters_of.register(NegativeBinomial)
@parameters_of.register(NegativeBinomialP)
@parameters_of.register(GeneralizedPoisson)
def _dispersed(model: Any) -> ModelParameters:
    geometric = getattr(model, "loglike_method", "") == "geometric"
    return ModelParameters({0: model.exog}, int(not geometric), DISPERSION)


@parameters_of.register(GenericZeroInflated)
def _zero_inflated(model: Any) -> ModelParameters:
    designs = {0: model.exog_infl, model.k_inflate: model.exog}
    return ModelParameters(
        designs, int(not isinstance(model.model_main, Poisson)), DISPERSION
    )


@parameters_of.register(MNLogit)
def _multinomial(model: Any) -> ModelParameters:
    return ModelParameters(
        {int(model.K) * j: model.exog for j in range(int(model.J) - 1)}
    )


@parameters_of.register(OrderedModel)
def _ordered(model: Any) -> ModelParameters:
    designs = {0: model.exog} if model.k_vars else {}
    return ModelParameters(
        designs, model.k_levels - 1, THRESHOLD, implicit_constant=True
    )


@parameters_of.register(BetaModel)
def _beta(model: Any) -> ModelParameters:
    return ModelParameters({0: model.exog}, model.exog_precision.shape[1], DISPERSION)


@parameters_of.register(MixedLM)
def _mixed(model: Any) -> ModelParameters:
    n_ancillary = model.k_re2 + model.k_vc
    return ModelParameters({0: model.exog}, n_ancillary, VARIANCE)


@parameters_of.register(PHReg)
def _hazards(model: Any) -> ModelParameters:
    return ModelParameters({0: model.exog}, implicit_constant=True)


@parameters_of.register(AutoReg)
def _autoregression(model: Any) -> ModelParameters:
    return ModelParameters({0: lagged_design(model)})


@parameters_of.register(SARIMAX)
def _arima(model: Any) -> ModelParameters:
    names = model.param_names
    designs = {}
    if model.exog is not None and model.mle_regression:
        # Differencing can leave a regressor with nothing in it.
        design = model.exog
        if not model.simple_differencing:
            design = np.diff(design, model.k_diff, axis=0)
            for _ in range(model.k_seasonal_diff):
                lag = model.seasonal_periods
                design = design[lag:] - design[:-lag]
        designs[names.index(model.exog_names[0])] = design
    # The variances come last, and a regressor's name may look like one of theirs.
    n_ancillary = len(list(takewhile(ARIMA_VARIANCE.fullmatch, reversed(names))))
    constant = "intercept" in names
    return ModelParameters(designs, n_ancillary, VARIANCE, implicit_constant=constant)
