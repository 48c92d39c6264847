"""The forecast for some rows under a scenario, in each estimate's own units."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from prep_adapters.core.effects import INTERCEPT, Effects
from prep_adapters.core.notes import NO_D_SE, NO_ESTIMATE, select_text
from prep_adapters.core.scenario import ONE_SE, Scenario
from prep_adapters.theory import designs
from prep_adapters.theory.arrays import NAN, Array, Floats, Mask, fill, known
from prep_adapters.theory.empirical import fit_mixture
from prep_adapters.theory.predictive import Predictive, Replication
from prep_adapters.theory.priors import FLAT, Prior, Units
from prep_adapters.theory.scores import critical_t


@dataclass(frozen=True)
class Prediction:
    """Completed rows, the scenario as it applies to them, and their distribution."""

    effects: Effects
    scenario: Scenario
    predictive: Predictive

    @classmethod
    def of(cls, effects: Effects, scenario: Scenario) -> "Prediction":
        """Forecast the rows, first fitting an empirical prior if one is asked for."""
        e, scenario = effects, scenario.for_rows(effects)
        h = scenario.h(e.d_se)
        if scenario.prior is None:
            scenario = replace(scenario, prior=learn_prior(e, h))
        scenario = scenario.with_flat_intercepts(e)
        study = _as_one_study(e, h)
        prior = scenario.prior or FLAT
        units = Units() if prior == FLAT else Units(e.d_se, effect_per_z(e))
        predictive = Predictive(
            study.z,
            *prior.posterior(study.z, study.noise, units),
            h=study.h,
            n_ratio=scenario.n_ratio,
            sites=scenario.sites,
            alpha=scenario.alpha,
            own_variance=study.own_variance,
            df=study.df,
        )
        return cls(e, scenario, predictive)

    def at(self, n_ratio: Floats) -> "Prediction":
        """Return the forecast for a replication of another size."""
        scenario = replace(self.scenario, n_ratio=n_ratio)
        return Prediction(self.effects, scenario, self.predictive.at(n_ratio))

    def problems(self) -> Array:
        """Return why each row that has a score cannot be forecast, or ""."""
        e, scenario = self.effects, self.scenario
        if scenario.prior == FLAT and not np.count_nonzero(
            scenario.realization_variance
        ):
            return select_text()
        on_estimates = scenario.of_prior(lambda prior: bool(prior.scale))
        return select_text(
            (known(e.z) & scenario.in_d_units() & np.isnan(e.d_se), NO_D_SE),
            (known(e.z) & on_estimates & np.isnan(effect_per_z(e)), NO_ESTIMATE),
        )

    @cached_property
    def replication(self) -> Replication:
        """The replication's estimate on the working scale; NaN without an interval."""
        e, predictive = self.effects, self.predictive
        estimate, df = e.to_working(e.estimate), fill(e.df, np.inf)
        unit = np.where(e.of_scale("signed"), study_error(e), np.nan)
        n_ratio = 1 / predictive.sampling_variance
        n_parameters = (
            designs.n_parameters(e.design, e.n, e.df)
            if (e.scale != "linear").any()
            else NAN
        )
        sampling, interval_df = e.on_scale(
            lambda scale: scale.replication, estimate, unit, df, n_parameters, n_ratio
        )
        if (pooled := is_pooled(e)).any():
            sampling = np.where(pooled, 1 / n_ratio, sampling)
            interval_df = np.where(pooled, df, interval_df)
        per_z = NAN if self.scenario.prior == FLAT else effect_per_z(e)
        return Replication(
            predictive.weight,
            predictive.centres(estimate, per_z),
            unit * np.sqrt(predictive.true_variance + sampling),
            interval_df,
        )

    @np.errstate(invalid="ignore")
    def columns(self, *, confidence: bool = True) -> dict[str, Floats]:
        """Return the intervals and p_rep."""
        e, level = self.effects, np.asarray(self.scenario.level)
        found = dict.fromkeys(
            ["ci_low", "ci_high", "ri_level", "ri_low", "ri_high"], NAN
        )
        found["p_rep"] = self.predictive.p_rep()
        usable = known(e.std_error + e.estimate + found["p_rep"]) & e.of_scale("signed")
        if not usable.any():
            return found
        replication, one_se = self.replication, level == ONE_SE
        if one_se.any():
            estimate, reach = e.to_working(e.estimate), study_error(e)
            own = estimate - reach, estimate + reach
            level = np.where(one_se, replication.between(*own), level)
        critical = critical_t(1 - level, replication.df)
        low, high = replication.interval(level, critical)
        if one_se.any():
            low = np.where(one_se, own[0], low)
            high = np.where(one_se, own[1], high)
        limits = {"ri_low": e.from_working(low), "ri_high": e.from_working(high)}
        if confidence:
            shared = (
                critical if np.array_equal(replication.df, _confidence_df(e)) else None
            )
            limits["ci_low"], limits["ci_high"] = confidence_limits(e, level, shared)
        limits["ri_level"] = level
        if not usable.all():
            limits = {name: np.where(usable, x, np.nan) for name, x in limits.items()}
        return found | limits

    def expected_estimate(self) -> Floats:
        """Return the mean of the replication's estimate, taken on the working scale."""
        expected = self.effects.from_working(self.replication.mean())
        return np.where(self.effects.of_scale("signed"), expected, np.nan)

    def true_effect(self) -> dict[str, Floats]:
        """Return the limits for the replication's true effect."""
        level = self.scenario.level
        if np.count_nonzero(level == ONE_SE):
            level = self.columns(confidence=False)["ri_level"]
        limits = self.at(np.array(np.inf)).replication.interval(level)
        # A limit that falls on a prior's point mass is found only to within rounding.
        e = self.effects
        near = 1e-12 * e.std_error
        low, high = (
            e.from_working(np.where(np.abs(x - e.null) < near, e.null, x))
            for x in limits
        )
        return {"true_low": low, "true_high": high}


class _Study(NamedTuple):
    """Rows in units of one study's standard error.

    `noise` is the variance of z about the mean true effect, and `own_variance` its
    sampling variance alone. `df` are those of the forecast's tails.
    """

    z: Floats
    noise: Floats
    h: Floats
    own_variance: Floats
    df: Floats


def _as_one_study(e: Effects, h: Floats) -> _Study:
    """Treat a pooled mean as one study, scaled by its median standard error."""
    if not (pooled := is_pooled(e)).any():
        return _Study(e.z, 1 + h, h, np.array(1.0), np.array(np.inf))
    unit = _next_std_error(e)
    own_variance = np.where(pooled, np.square(e.std_error / unit), 1.0)
    return _Study(
        z=np.where(pooled, e.effect / unit, e.z),
        noise=np.where(pooled, own_variance, 1 + h),
        h=np.where(pooled, np.maximum(e.detail("tau2") / unit**2, h), h),
        own_variance=own_variance,
        df=np.where(pooled, e.df, np.inf),
    )


def confidence_limits(
    e: Effects, level: Any, critical: Floats | None = None
) -> list[Floats]:
    """Return the confidence limits. `critical` is the t quantile, if already known."""
    estimate = e.to_working(e.estimate)
    if critical is None:
        critical = critical_t(1 - level, _confidence_df(e))
    reach = critical * e.std_error
    limits = [estimate - reach, estimate + reach]
    for scale, rows in e.scales():
        if scale.confidence is not None:
            rows = rows & ~is_pooled(e)
            own = np.where(rows, estimate, np.nan)
            exact = scale.confidence(own, e.std_error, _confidence_df(e), level)
            limits = [np.where(rows, *pair) for pair in zip(exact, limits, strict=True)]
    return [e.from_working(limit) for limit in limits]


def learn_prior(e: Effects, h: Floats, scale: str = "") -> Prior:
    """Fit a prior to the rows' scores or, given their `scale`, to their estimates."""
    z = np.where(e.term_type == INTERCEPT, np.nan, e.z)
    return fit_mixture(z, 1 + h, effect_per_z(e) if scale else 1.0, scale)


def is_pooled(e: Effects) -> Mask:
    """Mark the rows that are the mean of several studies."""
    return np.asarray(e.design == designs.POOLED)


def can_forecast(e: Effects) -> Mask:
    """Mark the rows that can be forecast afresh: all but pools of stored format 1."""
    return np.asarray(~is_pooled(e) | known(e.detail("next_std_error")))


def study_error(e: Effects) -> Floats:
    """Return the standard error that `n_ratio` is measured against."""
    return np.where(is_pooled(e), e.detail("next_std_error"), e.std_error)


def study_size(e: Effects) -> tuple[Floats, Floats]:
    """Return the n and the df that `n_ratio` is measured against."""
    pooled = is_pooled(e)
    n, df = e.detail("next_n"), e.detail("next_df")
    return np.where(pooled, n, e.n), np.where(pooled, df, e.df)


@np.errstate(all="ignore")
def effect_per_z(e: Effects) -> Floats:
    """Return the effect over z, which is about its standard error; NaN for a bound."""
    per_z = np.abs(e.effect / e.z)
    per_z = np.where(
        (per_z > 0) & (per_z < np.inf) & ~is_pooled(e), per_z, study_error(e)
    )
    return np.where(e.bound, np.nan, per_z)


def _confidence_df(e: Effects) -> Floats:
    """Return the df of the confidence interval."""
    return np.where(e.of_scale("normal") & ~is_pooled(e), np.inf, fill(e.df, np.inf))


def _next_std_error(e: Effects) -> Floats:
    if (known(e.z) & ~can_forecast(e)).any():
        raise ValueError(
            "This pool does not record the next study's standard error, in the column "
            "next_std_error, so it cannot be forecast. Pool the studies again."
        )
    return e.detail("next_std_error")
