"""Put estimates on another scale. The test and p_rep stay as they are."""

from typing import Literal, TypeAlias

import numpy as np
import pandas as pd

from prep_adapters.adapters.reading import read_own_table
from prep_adapters.checks.errors import check_choice
from prep_adapters.checks.frames import texts
from prep_adapters.checks.rounding import rounding_error
from prep_adapters.core import glossary
from prep_adapters.core.effect_names import RATE_DIFFERENCE, about
from prep_adapters.core.effects import INTERCEPT, MODEL_TERM, Effects
from prep_adapters.core.evidence import group_sizes, to_d
from prep_adapters.core.notes import first_text, select_text
from prep_adapters.core.ownership import OurColumns
from prep_adapters.core.prediction import Prediction, is_pooled
from prep_adapters.core.standard_tests import correlations
from prep_adapters.core.table import Table, write_table
from prep_adapters.core.terms import matches
from prep_adapters.theory import designs, two_groups
from prep_adapters.theory.arrays import Array, fill, known
from prep_adapters.theory.scores import r_from_t

# A mean whose standard error is over this share of it gives a ratio no usable limits.
_VAGUE_MEAN = 0.5
Target: TypeAlias = Literal["d", "r", "exp", "ratio"]


def rescale(table: pd.DataFrame, to: Target) -> pd.DataFrame:
    """Put each estimate, with its intervals, on another scale.

    `z`, `p_value` and `p_rep` stay as they are. A row that cannot be converted loses
    its estimate, with a note and a warning; if no row can be, the call raises.

    Parameters
    ----------
    table : DataFrame
        A tidy table, or the output of `add`.
    to : {"d", "r", "exp", "ratio"}
        "d" is Cohen's d and "r" a correlation: from raw data, from each other, or from
        a t with a known design. "exp" turns log odds, log hazards and effects on a
        logged outcome into ratios. "ratio" is a group's mean or proportion over the
        reference's, which less 1 is the relative lift.

    Returns
    -------
    DataFrame
        The tidy table.

    Examples
    --------
    >>> import statsmodels.api as sm
    >>> import prep_adapters as prep
    >>> data = sm.datasets.spector.load_pandas().data
    >>> fit = sm.Logit.from_formula("GRADE ~ PSI", data).fit(disp=0)
    >>> odds = prep.tidy(fit).prep.rescale("exp")
    >>> odds.loc[1:, ["term", "estimate", "ci_low", "ci_high", "p_rep"]].round(2)
      term  estimate  ci_low  ci_high  p_rep
    1  PSI      6.67    1.31    34.03   0.95
    """
    convert = _CONVERSIONS[check_choice("to", to, Target)]
    read = read_own_table(table, "rescale")
    e = read.effects
    with np.errstate(all="ignore"):
        moved, obstacle = convert(e)
    obstacle = first_text(
        select_text((~e.of_scale("signed"), "it has no direction")), obstacle
    )
    failed = obstacle.astype(bool) | np.isnan(e.z)
    if (stuck := obstacle.astype(bool) & known(e.z)).any() and failed.all():
        reason = np.broadcast_to(obstacle, stuck.shape)[stuck][-1]  # not an intercept's
        raise ValueError(f"No row can be rescaled to {to!r}: {reason}.")
    # An estimate left on its old scale would be read as if it were on the new one.
    blank = moved.replace(
        estimate=None, std_error=None, effect_name=None, null_value=None
    )
    blank = blank.replace(scale=np.where(e.of_scale("signed"), moved.scale, e.scale))
    moved = blank.where(failed, moved).replace(
        doubt=first_text(select_text((stuck, "not rescaled: " + obstacle)), e.doubt)
    )
    prediction = Prediction.of(moved, read.scenario)
    if not read.owned.is_tidy:
        return write_table(prediction)
    # What other verbs gave in the old units would now mislead.
    old_units = [x for x in _IN_OLD_UNITS if x in read.owned]
    old_units += list(glossary.COMPARE) if "rep_estimate" in read.owned else []
    kept = read.owned.frame.drop(
        columns=[read.owned.labels[x] for x in old_units if x in read.owned]
    )
    return write_table(prediction, onto=Table(OurColumns.of(kept), e, read.scenario))


def as_d(e: Effects) -> tuple[Effects, Array]:
    """Return the rows as Cohen's d, and why any cannot be."""
    moved = to_d(e)
    return moved, select_text(
        (e.scale == "d", ""),
        (is_pooled(e), "a pool keeps its scale: pool the studies on='d'"),
        (
            (e.term_type == INTERCEPT) & (e.design != designs.ONE_SAMPLE),
            "an intercept has no d",
        ),
        (np.isnan(moved.estimate), _NEEDS_T),
        (
            (e.term_type == MODEL_TERM)
            & (e.design == designs.BETWEEN)
            & (e.scale == "linear")
            & ~(e.df >= e.n - 2),
            "beside other predictors, a coefficient's t does not give its d: use "
            "ttest or pairwise, or rescale('r') for its partial correlation",
        ),
    )


def _as_r(e: Effects) -> tuple[Effects, Array]:
    is_t = (e.statistic_name == "t") & np.isfinite(e.df)
    # The correlation of two groups with an outcome goes with the pooled t, not Welch's.
    welch = (e.design == designs.TWO_SAMPLE) & (e.df != e.n - 2) & known(e.n)
    pooled_t = to_d(e).estimate / designs.kappa(e.design, e.n, *group_sizes(e))
    t, df = np.where(welch, pooled_t, e.statistic), np.where(welch, e.n - 2, e.df)
    r = np.where(is_t, r_from_t(t, df), np.nan)
    own = correlations(r, df + 2)
    std_error = own.std_error * fill(np.abs(t / e.statistic), 1)
    moved = e.replace(
        estimate=r,
        std_error=np.where(e.bound & np.isnan(e.std_error), np.nan, std_error),
        scale=own.scale,
        effect_name=own.effect_name,
        null_value=None,
    )
    return e.where(e.scale == "correlation", moved), select_text(
        (e.scale == "correlation", ""),
        (e.term_type == INTERCEPT, "an intercept has no r"),
        (is_pooled(e), "a pool keeps its scale: rescale the studies first"),
        (
            designs.is_one_group(e.design) | (e.design == designs.CLUSTERED),
            "r needs a comparison between subjects",
        ),
        (np.isnan(r) | ~designs.is_between(e.design), _NEEDS_T),
    )


def exponentiated(e: Effects) -> tuple[Effects, Array]:
    """Return logs as ratios, and why any row cannot be."""
    names = texts([about(name).exponentiated for name in e.effect_name.flat])
    moved = e.replace(
        estimate=np.exp(e.estimate),
        null_value=np.exp(e.null_value),
        scale="ratio",
        effect_name=np.where(e.term_type == INTERCEPT, "baseline", names),
    )
    return e.where(e.scale == "ratio", moved), select_text(
        (e.scale == "ratio", ""),
        (np.isnan(e.estimate), "it has no estimate"),
        (
            (e.scale != "linear") | (names == ""),
            "its " + e.effect_name + " is not a log",
        ),
        (
            matches(e.outcome, _OTHER_BASE),
            "its outcome is a log to base 2 or 10: fit the natural log",
        ),
        (
            matches(e.outcome, _TRANSFORMED)
            & (names == "ratio")
            & (e.effect_name != "log ratio"),
            "its outcome is transformed, but not by a log",
        ),
        (np.abs(e.estimate) > 700, "its estimate is too large to be a log"),
    )


def as_ratio(e: Effects) -> tuple[Effects, Array]:
    """Return two groups' means or proportions as a ratio, and why any cannot be."""
    (n_a, n_b) = group_sizes(e)
    a = e.detail("mean_group")
    b = e.detail("mean_reference")
    errors = (
        e.detail("sd_group") / a / np.sqrt(n_a),
        e.detail("sd_reference") / b / np.sqrt(n_b),
    )
    rates = e.effect_name == RATE_DIFFERENCE
    of_rates = two_groups.risk_ratio(np.round(a * n_a), n_a, np.round(b * n_b), n_b)
    std_error = np.where(rates, of_rates[1], np.hypot(*errors))
    moved = e.replace(
        estimate=np.where(rates, of_rates[0], a / b),
        std_error=np.where(np.isnan(e.std_error), np.nan, std_error),
        scale="ratio",
        effect_name=np.where(rates, "risk ratio", "ratio of means"),
        null_value=None,
    )
    of_means = rates | known(e.detail("d"))
    return e.where(e.scale == "ratio", moved), select_text(
        (e.scale == "ratio", ""),
        (
            designs.is_one_group(e.design),
            "the ratio of paired means is not known: test their logs, and use "
            "rescale('exp')",
        ),
        (
            np.isnan(std_error) & ~(a * b <= 0) & ~rates | ~of_means,
            "a ratio needs two groups' means, SDs and sizes, or their proportions "
            "(for logs, use rescale('exp'))",
        ),
        (
            ~rates & (matches(e.outcome, _LOGGED) | matches(e.outcome, _TRANSFORMED)),
            "its outcome is transformed, so the means have no true 0 (for logs, use "
            "rescale('exp'))",
        ),
        (rates & (a + b == 0), "neither group has an event"),
        (~rates & ((a <= 0) | (b <= 0)), "a ratio needs means above 0"),
        (
            ~rates & (np.maximum(*errors) > _VAGUE_MEAN),
            "a mean is too near 0, for its standard error, to give a ratio",
        ),
        (rates & np.isnan(of_rates[0]), "a group has too few events to give a ratio"),
        (
            rounding_error(a, b, e.z, e.std_error) > 0.1 * std_error * np.maximum(a, b),
            "the means are rounded too coarsely",
        ),
        (
            (e.scale == "linear") & (np.abs(a - b - e.estimate) > 0.25 * e.std_error),
            "the estimate is not the difference between the two means",
        ),
    )


# What the name of an outcome shows, as in "np.log10(y)", "log_spend" or "sqrt(y)".
_OTHER_BASE = r"(?i)log_?(2|10)(?!\d)"
_LOGGED = r"(?i)(^|\.)(log|ln)(1p|2|10)?(\(|_(?!ins?\b|on\b|out))|_(log|ln)$"
_TRANSFORMED = r"(?i)(^|\.)(sqrt|cbrt|boxcox|rankdata|zscore|standardize|center)[(_]"
_NEEDS_T = "it needs a t test of means whose design is known (pass design= to tidy)"
_IN_OLD_UNITS = (
    "p_between",
    "between_low",
    "between_high",
    "expected_estimate",
    "true_low",
    "true_high",
)
_CONVERSIONS = {"d": as_d, "r": _as_r, "exp": exponentiated, "ratio": as_ratio}
