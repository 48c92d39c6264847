"""Check that a table's numbers still agree, after users have rounded or edited it."""

from collections.abc import Callable
from typing import Any

import numpy as np

from prep_adapters.checks.errors import shown
from prep_adapters.checks.rounding import (
    PRINTED_SHARE,
    Printed,
    follows,
    rounding_error,
    too_coarse,
)
from prep_adapters.core.effect_names import RATE_DIFFERENCE
from prep_adapters.core.effects import Effects
from prep_adapters.core.evidence import group_sizes, is_standard
from prep_adapters.core.notes import TOO_COARSE, select_text
from prep_adapters.core.ownership import OurColumns
from prep_adapters.core.prediction import confidence_limits, is_pooled
from prep_adapters.core.scenario import ONE_SE, Scenario
from prep_adapters.theory import designs
from prep_adapters.theory.arrays import Floats, Mask, fill, known
from prep_adapters.theory.predictive import Predictive
from prep_adapters.theory.priors import FLAT, Units
from prep_adapters.theory.scores import p_from_z, z_from_statistic
from prep_adapters.theory.two_groups import pooled_sd

_NOT_THE_TEST = "estimate and std_error no longer give the test"
_RESCALE = (
    "To change an estimate's scale use .prep.rescale('exp', 'ratio', 'd' or 'r'). To "
    "test new numbers, name their roles, as in .prep.tidy(estimate='estimate', "
    "std_error='std_error', df='df')."
)


@np.errstate(all="ignore")
def check_facts(e: Effects, owned: OurColumns, scenario: Scenario) -> Effects:
    """Return the rows if they agree, without any interval that rounding has spoilt."""
    scored = known(e.z)
    mend = "Leave missing values missing: do not fill them with 0."
    for name in ("df", "df_num", "n", "ri_level"):
        _refuse(
            scored & (owned.numbers(name) <= 0), owned, f"{name} is 0 or less", mend
        )
    fits = _holds(e.p_value, p_from_z, e.z)
    mend = (
        "Keep an adjusted p in a column p_adjusted, and leave missing values missing."
    )
    _refuse(~fits, owned, "p_value does not follow from z", mend)
    plain = (
        is_standard(e.statistic_name)
        & ~e.bound
        & (e.details.get("correction", "") == "")
    )
    statistic = np.where(plain, e.statistic, np.nan)
    z = np.where(known(e.df_num), np.abs(e.z), e.z)  # an estimate can give F a sign
    fits = np.isnan(e.df) | _holds(
        z, lambda x: z_from_statistic(x, e.df, e.df_num), statistic, slack=2e-3
    )
    _refuse(~fits, owned, "z does not follow from the statistic and df", _RESCALE)

    _refuse(
        ~_fits_descriptives(e),
        owned,
        "the effect does not follow from the groups' means",
        _RESCALE,
    )
    # A p that was rounded with its table has lost more than z has.
    e = e.replace(p_value=p_from_z(e.z))

    judged = scored & known(e.estimate + e.std_error) & e.of_scale("signed")
    reversed_sign = judged & (e.effect * e.z < 0)
    _refuse(reversed_sign, owned, "the estimate and z have opposite signs", _RESCALE)
    far_off = judged & (e.scale == "linear") & _is_far_from_test(e, statistic)
    _refuse(far_off, owned, _NOT_THE_TEST, _RESCALE)
    # Check that the estimate over its error gives the statistic or, failing that, the
    # confidence limits.
    unsure = judged & ~_fits_test(e, statistic, rounded=False)
    if unsure.any():
        unsure &= ~_fits_limits(e, owned, scenario, unsure, rounded=False)
    # Rounding may have left nothing of the error, or of what the level lacks of 1.
    lost = judged & ((e.std_error == 0) | (owned.numbers("ri_level") == 1))
    if not (unsure | lost).any():
        return _with_exact_d_se(e)
    fits = _fits_test(e, statistic, rounded=True)
    fits |= _fits_limits(e, owned, scenario, unsure, rounded=True)
    _refuse(
        unsure & ~fits,
        owned,
        _NOT_THE_TEST,
        _RESCALE,
    )
    shared = rounding_error(e.estimate, e.std_error, e.z)
    se_error = np.where(shared > 0, shared, rounding_error(e.std_error))
    slip = e.to_working(e.estimate + shared) - e.to_working(e.estimate)
    coarse = lost | (unsure & too_coarse(slip, se_error, e.std_error, PRINTED_SHARE))
    return _with_exact_d_se(e).replace(
        std_error=np.where(coarse, np.nan, e.std_error),
        doubt=select_text((coarse, TOO_COARSE)),
    )


@np.errstate(all="ignore")
def check_forecasts(e: Effects, owned: OurColumns, scenario: Scenario) -> None:
    """Raise unless the intervals and p_rep, which reports print, are these rows'."""
    flat = scenario.of_prior(lambda prior: prior == FLAT)
    low, high = (
        np.where(flat, owned.numbers(x), np.nan) for x in ("ri_low", "ri_high")
    )

    def middle(low: Floats, high: Floats) -> Floats:
        return e.from_working((e.to_working(low) + e.to_working(high)) / 2)

    drawn = known(e.estimate + e.std_error + e.z)
    fits = _holds(e.estimate, middle, low, high)
    fits = fits & (~drawn | _fits_limits(e, owned, scenario, drawn, rounded=True))
    mend = f"Run .prep.predict() to renew them. {_RESCALE}"
    _refuse(~fits, owned, "the intervals are not those of the estimate", mend)

    h = scenario.h(e.d_se)
    killeen = Predictive(
        e.z, *FLAT.posterior(e.z, 1 + h, Units()), h, scenario.n_ratio, scenario.sites
    )
    p_rep = owned.numbers("p_rep")
    off = np.abs(killeen.p_rep() - p_rep) > 0.01 + np.minimum(
        rounding_error(p_rep), 0.05
    )
    mend = "Keep the scenario's columns, or run .prep.predict() to renew the forecasts."
    _refuse(off & flat & ~is_pooled(e), owned, "p_rep does not follow from z", mend)


def _holds(
    result: Floats, function: Callable[..., Any], *inputs: Floats, slack: float = 1e-6
) -> Mask:
    """Mark the rows whose `result` follows from the inputs, or where one is missing."""
    missing = np.isnan(result + sum(inputs))
    exact = (Printed.of(values, 0) for values in inputs)
    fits = missing | follows(Printed.of(result, 0), function, *exact, slack=slack)
    if fits.all():
        return np.asarray(fits)
    rounded = map(Printed.of, inputs)
    return np.asarray(
        fits | follows(Printed.of(result), function, *rounded, slack=slack)
    )


def _is_far_from_test(e: Effects, statistic: Floats) -> Mask:
    """Mark the estimates that no approximation could put so far from their test."""
    most = 3 * np.abs(statistic) + 2
    if not (rows := np.abs(e.effect / e.std_error) > most).any():
        return np.asarray(rows)
    estimate, std_error = _printed(e, e.estimate, e.std_error, rounded=True)
    least = (np.abs(e.effect) - estimate.error) / std_error.high
    return np.asarray(least > most)


def _fits_descriptives(e: Effects) -> Mask:
    n_group, n_reference = group_sizes(e)
    means = e.detail("mean_group"), e.detail("mean_reference")
    sds = e.detail("sd_group"), e.detail("sd_reference")

    def implied(mean_a: Floats, mean_b: Floats, sd_a: Floats, sd_b: Floats) -> Floats:
        return (mean_a - mean_b) / pooled_sd(n_group, sd_a, n_reference, sd_b)

    d = np.where(e.design == designs.TWO_SAMPLE, e.detail("d"), np.nan)
    # Means at a very large offset have lost the digits that d was computed from.
    d = np.where(np.abs(means[0]) < 1e9 * np.abs(means[0] - means[1]), d, np.nan)
    gap = np.where(e.effect_name == RATE_DIFFERENCE, e.estimate, np.nan)
    fits = _holds(d, implied, *means, *sds, slack=1e-3)
    return np.asarray(fits & _holds(gap, np.subtract, *means, slack=1e-3))


def _printed(e: Effects, *columns: Floats, rounded: bool) -> list[Printed]:
    if not rounded:
        return [Printed.of(values, 0) for values in columns]
    return Printed.together(*columns, e.z, e.p_value)[:-2]


def _fits_test(e: Effects, statistic: Floats, *, rounded: bool) -> Mask:
    def implied(estimate: Floats, std_error: Floats) -> Any:
        effect = e.to_working(estimate) - e.null
        error = np.maximum(std_error, 1e-300)
        return e.on_scale(
            lambda scale: scale.statistic, effect, error, fill(e.df, np.inf)
        )

    test, *inputs = _printed(e, statistic, e.estimate, e.std_error, rounded=rounded)
    return follows(test, implied, *inputs)


def _fits_limits(
    e: Effects, owned: OurColumns, scenario: Scenario, rows: Mask, *, rounded: bool
) -> Mask:
    """Mark those of `rows` whose recorded limits are the estimate's, or have none."""
    recorded = _recorded_limits(e, owned, scenario)
    estimate = np.where(rows, e.estimate, np.nan)
    level = owned.numbers("ri_level")
    columns = (*recorded, estimate, e.std_error, fill(level, 0.95))
    low, high, *inputs = _printed(e, *columns, rounded=rounded)
    fits = np.array(True)
    for side, limit in enumerate((low, high)):

        def implied(
            estimate: Floats, error: Floats, level: Floats, side: int = side
        ) -> Floats:
            moved = e.replace(estimate=estimate, std_error=np.maximum(error, 0))
            return confidence_limits(moved, np.minimum(level, 1 - 1e-9))[side]

        fits = fits & follows(limit, implied, *inputs)
    return np.asarray(fits | np.isnan(low.value))


def _recorded_limits(e: Effects, owned: OurColumns, scenario: Scenario) -> list[Floats]:
    """Return the confidence limits or, without them, those that a flat RI implies."""
    low, high = (e.to_working(owned.numbers(name)) for name in ("ri_low", "ri_high"))
    widening = np.sqrt(1 + 1 / scenario.n_ratio + 2 * scenario.h(e.d_se))
    simple = scenario.of_prior(lambda prior: prior == FLAT) & (scenario.level != ONE_SE)
    simple = simple & (e.scale == "linear") & ~is_pooled(e) & (scenario.sites == 1)
    simple = simple & (rounding_error(low, high, e.z) == 0)
    middle = (low + high) / 2
    reach = np.where(simple, (high - low) / 2 / widening, np.nan)
    return [
        fill(owned.numbers("ci_low"), middle - reach),
        fill(owned.numbers("ci_high"), middle + reach),
    ]


def _with_exact_d_se(e: Effects) -> Effects:
    """Restore a d_se that was rounded along with its table."""
    exact = designs.d_se(e.design, e.n, *group_sizes(e))
    if not np.count_nonzero(np.abs(e.d_se - exact) > 1e-9) and not np.any(e.d_se == 0):
        return e
    was_rounded = np.abs(e.d_se - exact) <= rounding_error(e.d_se, e.z, e.p_value)
    return e.replace(d_se=np.where(was_rounded | (e.d_se == 0), exact, e.d_se))


def _refuse(rows: Mask, owned: OurColumns, fault: str, mend: str) -> None:
    if np.any(rows) and len(owned.frame):
        label = owned.frame.index[int(np.argmax(rows))]
        raise ValueError(
            f"This table has been edited so that its numbers disagree: in row "
            f"{shown(label)}, {fault}. {mend}"
        )
