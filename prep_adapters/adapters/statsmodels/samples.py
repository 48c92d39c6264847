"""A fitted model's sample size and design, and what its coefficients are."""

from typing import Any

import numpy as np
from statsmodels.discrete.count_model import GenericZeroInflated
from statsmodels.discrete.discrete_model import CountModel, Logit, MNLogit, Probit
from statsmodels.duration.hazard_regression import PHReg
from statsmodels.genmod import families
from statsmodels.genmod.generalized_estimating_equations import GEE
from statsmodels.genmod.generalized_linear_model import GLM
from statsmodels.miscmodels.ordinal_model import OrderedModel
from statsmodels.othermod.betareg import BetaModel
from statsmodels.regression.linear_model import GLS
from statsmodels.regression.mixed_linear_model import MixedLM
from statsmodels.regression.quantile_regression import QuantReg
from statsmodels.tsa.base.tsa_model import TimeSeriesModel

from prep_adapters.adapters.remarks import FREQUENCIES
from prep_adapters.core.effects import Effects
from prep_adapters.core.standard_tests import regression_sample
from prep_adapters.theory import designs
from prep_adapters.theory.arrays import Floats

INDEPENDENT_ERRORS = ("nonrobust", "hc0", "hc1", "hc2", "hc3")


def size_and_design(fit: Any) -> Effects:
    """Return the number of independent units in a fit, and its design."""
    model = fit.model
    errors = str(getattr(fit, "cov_type", "nonrobust")).lower()
    if (clusters := _clusters(fit, errors)) is not None:
        return Effects(n=clusters, design=designs.CLUSTERED)
    dependent = isinstance(model, GLS | TimeSeriesModel)
    # With late entry, one subject may have several rows.
    dependent |= isinstance(model, PHReg) and bool(np.any(model.entry))
    if dependent or errors not in (*INDEPENDENT_ERRORS, "fixed scale"):
        return Effects()
    if model.exog is None:  # the data were removed, and a GLM's weights with them
        n = np.nan if isinstance(model, GLM) else vars(model).get("nobs", np.nan)
        may_be_groups = np.size(fit.params) <= 2
        return Effects(n=n, design="" if may_be_groups else designs.BETWEEN)
    counts = _subjects_per_row(model, errors) if isinstance(model, GLM) else None
    frequencies = isinstance(model, GLM) and np.any(model.freq_weights != 1)
    rows = regression_sample(
        model.exog, counts, implicit_constant=isinstance(model, PHReg | OrderedModel)
    )
    return rows.replace(note=FREQUENCIES if frequencies else "")


def coefficient_names(model: Any, size: int) -> Any:
    """Return what a model's coefficients are, which depends on its link."""
    if isinstance(model, GenericZeroInflated):
        inflation = (
            "log odds ratio" if model.inflation == "logit" else "probit coefficient"
        )
        return np.where(np.arange(size) < model.k_inflate, inflation, "log rate ratio")
    if isinstance(model, PHReg):
        return "log hazard ratio"
    if isinstance(model, QuantReg):
        return "quantile coefficient"
    if isinstance(model, CountModel):
        return "log rate ratio"
    family = getattr(model, "family", None)
    link = type(getattr(family, "link", None)).__name__.lower()
    if isinstance(model, BetaModel):
        link = type(model.link).__name__.lower()
    elif isinstance(model, OrderedModel):
        link = {"logistic": "logit", "norm": "probit"}.get(
            model.distr.name, model.distr.name
        )
    elif isinstance(model, Logit | MNLogit | Probit):
        link = "probit" if isinstance(model, Probit) else "logit"
    elif family is None:
        link = "identity"
    return link_coefficient(link, type(family).__name__)


def link_coefficient(link: str, family: str) -> str:
    """Return what a coefficient is under a link, for a family such as "Binomial"."""
    logs = {"Binomial": "risk ", "Poisson": "rate ", "NegativeBinomial": "rate "}
    names = {"identity": "coefficient", "logit": "log odds ratio"}
    names["log"] = f"log {logs.get(family, '')}ratio"
    return names.get(link.lower(), f"{link.lower()} coefficient")


def _clusters(fit: Any, errors: str) -> float | None:
    """Return the number of subjects or clusters, if the fit groups its rows."""
    model = fit.model
    if isinstance(model, MixedLM):
        return float(model.n_groups) if model.n_groups > 1 else np.nan
    if isinstance(model, GEE):
        if model.weights is None:
            return float(model.num_group)
        return float(sum(weights.any() for weights in model.weights_li))
    if isinstance(model, PHReg) and getattr(model, "groups", None) is not None:
        return float(len(np.unique(model.groups)))
    if errors == "cluster":
        groups = np.asarray(fit.cov_kwds["groups"])
        # Two-way clusters have no one number of units.
        return float(len(np.unique(groups))) if groups.squeeze().ndim == 1 else np.nan
    return None


def _subjects_per_row(model: Any, errors: str) -> Floats:
    """Return how many subjects each row of a GLM stands for."""
    weights = model.var_weights
    if not isinstance(model.family, families.Binomial):
        return np.asarray(model.freq_weights * (weights > 0))
    # Whole weights on a proportion are its trials. Others are sampling weights.
    binary = np.isin(model.endog, (0, 1)).all()
    trials = not np.any(weights % 1) and (errors == "nonrobust" or not binary)
    return np.asarray(
        model.freq_weights * model.n_trials * (weights if trials else weights > 0)
    )
