"""From studies to a row for each literature, with Killeen's two checks of it."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from scipy import special

from prep_adapters.checks.frames import texts
from prep_adapters.core.effect_names import RATE_DIFFERENCE, about
from prep_adapters.core.effects import INTERCEPT, Effects
from prep_adapters.core.evidence import group_sizes
from prep_adapters.core.notes import select_text
from prep_adapters.core.prediction import Prediction, effect_per_z
from prep_adapters.core.scenario import RECORDED, Scenario, prior_per_row
from prep_adapters.theory import designs
from prep_adapters.theory.arrays import Array, Floats, Ints, Mask, fill
from prep_adapters.theory.meta import medians, pool_studies, trimmed_means
from prep_adapters.theory.predictive import Predictive
from prep_adapters.theory.priors import FLAT, Units
from prep_adapters.theory.scores import critical_t, z_from_tail
from prep_adapters.theory.two_groups import pooled_sd

# A bias of this many standard errors makes 7% of null pools significant, not 5%.
_MOST_BIAS = 0.35
_BIASED = (
    "rare events in arms of unequal size would bias this pool, as would a long tail: "
    "fit a GLM with a term for the study, and pass it to tidy"
)


@dataclass(frozen=True)
class Literature:
    """Studies on one scale. `sets` gives each one's literature, or -1 for none."""

    studies: Effects
    sets: Ints
    size: int

    @cached_property
    def _rows(self) -> Ints:
        return np.flatnonzero(self.sets >= 0)

    @cached_property
    def _owners(self) -> Ints:
        return self.sets[self._rows]

    def _used(self, values: Any) -> Array:
        return np.broadcast_to(values, self.sets.shape)[self._rows]

    def _total(self, values: Any) -> Floats:
        return np.bincount(self._owners, self._used(values), self.size).astype(float)

    def _median(self, values: Floats) -> Floats:
        return medians(self._used(values), self._owners, self.size)

    def common(self, values: Any) -> tuple[Array, Mask]:
        """Return one value of each literature, and whether its studies all share it."""
        values = np.asarray(values)
        if values.size == 1:
            return values, np.array(True)
        one = np.full(self.size, values.flat[0], values.dtype)
        one[self._owners] = self._used(values)
        others = np.bincount(
            self._owners, one[self._owners] != self._used(values), self.size
        )
        return one, others == 0

    def shared(self, values: Any, what: str, hint: str = "") -> Array:
        """Return the value that each literature's studies must share."""
        one, agreed = self.common(values)
        if not agreed.all():
            raise ValueError(
                f"The rows to be pooled have different {what}. Give them one{hint}, "
                "or keep them apart with by=."
            )
        return one

    def label(self, values: Array, otherwise: str = "") -> Array:
        """Return each literature's label, where its studies agree on one."""
        one, agreed = self.common(values)
        return np.where(agreed, one, otherwise)

    def scenario(self, of_studies: Scenario) -> Scenario:
        """Return the scenario for each literature's next study."""
        priors, codes = of_studies.priors()
        shared = {
            name: self.shared(getattr(of_studies, name), f"values of {name}")
            for name in (*RECORDED, "level")
        }
        return Scenario(
            prior=prior_per_row(priors, self.shared(codes, "priors")), **shared
        )

    def pooled(self, method: str) -> Effects:
        """Return a row for each literature's mean effect."""
        e = self.studies
        null = self.shared(np.round(e.null, 9), "null values (or pool on='d')")
        fit = pool_studies(
            self._used(e.effect),
            self._used(e.std_error),
            self._owners,
            self.size,
            method,
        )
        k, scale = self._total(1).astype(np.int64), self.common(e.scale)[0]
        # The name that says most: one of known units, where only some rows have that.
        specific = texts([about(name).units for name in e.effect_name.flat]) != ""
        named = replace(self, sets=np.where(specific, self.sets, -1))
        effect_name = select_text(
            (named._total(1) > 0, named.label(e.effect_name)),
            (True, self.label(e.effect_name)),
        )
        biased = np.abs(self._bias_from_counts(fit.tau2)) > _MOST_BIAS * fit.std_error
        rows = Effects(
            outcome=self.label(e.outcome),
            term=self.label(e.term),
            term_type=select_text((self.label(e.term_type) == INTERCEPT, INTERCEPT)),
            method="fixed effect" if method == "fixed" else "random effects",
            scale=scale,
            effect_name=effect_name,
            std_error=fit.std_error,
            statistic=fit.mean / fit.std_error,
            df=fit.df,
            n=self._total(e.n),
            design=designs.POOLED,
            problem=select_text(
                (k < 2, "too few studies: pooling needs two"), (biased, _BIASED)
            ),
        )
        unit = self._median(e.std_error)
        details: dict[str, Any] = {
            "on": np.where(scale == "linear", "estimate", scale),
            "k": k,
            "tau2": fit.tau2,
            "q": fit.q,
            "i2": fit.i2,
            "next_std_error": unit,
            "next_n": self._median(e.n),
            "next_df": self._median(e.df),
        }
        if "group" in e.details:
            details |= {
                side: self.label(texts(e.details[side]))
                for side in ("group", "reference")
            }
        return rows.replace(
            estimate=rows.from_working(fit.mean + null),
            null_value=rows.from_working(null),
            d_se=unit * self._median(self._d_per_unit()),
            details=details,
        )

    def checks(
        self, pooled: Effects, studies: Prediction, scenario: Scenario, trim: float
    ) -> dict[str, Floats]:
        """Return how many studies should be positive, and not significant, and are."""
        e, owner = self.studies, np.maximum(self.sets, 0)
        tau2 = pooled.detail("tau2")
        spread = np.fmax(
            tau2, scenario.h(pooled.d_se) * pooled.detail("next_std_error") ** 2
        )
        h = spread[owner] / np.square(e.std_error)
        prior = studies.scenario.prior or FLAT
        true_effect = prior.posterior(e.z, 1 + h, Units(e.d_se, effect_per_z(e)))
        scores = -np.sign(e.effect) * z_from_tail(
            Predictive(e.z, *true_effect, h).p_rep()
        )
        # Each study is significant beyond its own limit, by its own test.
        with np.errstate(all="ignore"):
            t = np.where(
                (e.statistic_name == "t") & (e.scale == "d"), e.statistic, np.nan
            )
            own_error = fill(np.abs(e.effect / t), e.std_error)
        df = np.where(e.of_scale("normal"), np.inf, fill(e.df, np.inf))
        limit = critical_t(studies.scenario.alpha, df) * own_error
        sd = np.sqrt((pooled.std_error**2 + tau2)[owner] + e.std_error**2)
        mean = pooled.effect[owner]
        inside = special.ndtr((limit - mean) / sd) - special.ndtr((-limit - mean) / sd)
        with np.errstate(invalid="ignore"):
            found = {
                "positive_expected": special.ndtr(
                    trimmed_means(self._used(scores), self._owners, self.size, trim)
                ),
                "positive_observed": self._total(e.effect > 0) / self._total(1),
                "nonsignificant_expected": self._total(inside),
                "nonsignificant_observed": self._total(
                    e.p_value >= studies.scenario.alpha
                ),
            }
        return {name: np.where(np.isnan(tau2), np.nan, x) for name, x in found.items()}

    @np.errstate(all="ignore")
    def _bias_from_counts(self, tau2: Floats) -> Floats:
        """Return the bias of each pooled mean, if its studies compare counts of events.

        An arm that has few events by luck also has an error that is too small or too
        large, and so its weight goes with its estimate. Equal arms cancel this out.
        """
        e = self.studies
        n_a, n_b = group_sizes(e)
        events = n_a * e.detail("mean_group") + n_b * e.detail("mean_reference")
        rate = events / (n_a + n_b)
        sd = pooled_sd(n_a, e.detail("sd_group"), n_b, e.detail("sd_reference"))
        cv2 = (sd / rate) ** 2  # for rare counts, this is 1 / rate
        # To first order, with no true effect.
        imbalance = (1 / n_a**2 - 1 / n_b**2) / (1 / n_a + 1 / n_b)
        bias = np.select(
            [
                e.effect_name == x
                for x in (RATE_DIFFERENCE, "risk ratio", "ratio of means")
            ],
            [-(1 - 2 * rate) * imbalance, imbalance / rate / 2, imbalance * cv2 / 2],
        )
        weight = 1 / (e.std_error**2 + tau2[np.maximum(self.sets, 0)])
        # Only the study's own part of a weight varies with its estimate.
        own_share = e.std_error**2 * weight
        weighted = np.nan_to_num(weight * own_share * bias)
        return self._total(weighted) / self._total(weight)

    def _d_per_unit(self) -> Floats:
        """Return how much Cohen's d one unit of each study's working scale is."""
        e = self.studies
        return np.where(e.scale == "d", 1.0, e.d_se / e.std_error)
