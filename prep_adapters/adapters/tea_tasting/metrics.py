"""tea-tasting's metrics, which keep no standard error, df, tail or confidence level.

Each is found from the numbers that a row does have.
"""

import ast
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from prep_adapters.adapters.degenerate import zero_variance
from prep_adapters.adapters.library_columns import Columns
from prep_adapters.adapters.p_values import (
    AGAINST,
    USUAL_LEVELS,
    df_of_t_or_z,
    p_fits,
    p_rows,
    unrounded,
)
from prep_adapters.adapters.row_labels import with_pair
from prep_adapters.adapters.t_tables import SUBTRACTION_ERROR
from prep_adapters.checks.frames import texts
from prep_adapters.checks.rounding import Printed, follows, rounding_error
from prep_adapters.core.effect_names import RATE_DIFFERENCE
from prep_adapters.core.effects import Effects
from prep_adapters.core.notes import first_text, join_notes, select_text
from prep_adapters.theory import designs
from prep_adapters.theory.arrays import Array, Floats, Mask, fill, known
from prep_adapters.theory.scores import z_from_p

_NO_EFFECT = "it has no effect size, like a check of the sample ratio"
_NO_P = (
    "it has no p value, and does not say the level of its limits: name the roles "
    "estimate=, ci_low=, ci_high= and ci_level= in its table"
)
_NO_DF = "its numbers do not show its df: pass them unrounded, or add df="
_NO_TAIL = (
    "it does not say which tail was tested: pass alternative='two-sided', which is "
    "tea-tasting's default, or 'greater' or 'less'"
)


@dataclass(frozen=True)
class _Metrics:
    """A table's numbers, which are NaN where a metric lacks them.

    Attributes
    ----------
    reach : array
        How far the limits, or the one that is not open, are from the effect.
    tail : array of str
        The alternative that the limits show; empty where there are none.
    """

    control: Floats
    treatment: Floats
    effect: Floats
    statistic: Floats
    p: Floats
    reach: Floats
    tail: Array

    def critical(self, level: float) -> Floats:
        """Return how many standard errors normal limits would reach at this level."""
        return z_from_p((1 - level) * np.where(self.tail == "two-sided", 1, 2))


@np.errstate(all="ignore")
def metrics(
    table: pd.DataFrame, alternative: str | None = None, df: Floats | None = None
) -> Effects:
    """Read a row for each metric and each pair of variants."""
    columns = Columns(table)
    m = _read(columns)
    no_effect = np.isnan(m.effect) & known(m.control + m.treatment)
    shown = set(m.tail[known(m.effect + m.p)])
    stated = {"greater", "less"} if alternative == "one-sided" else {alternative}
    if alternative and "" not in shown and not shown <= stated:
        raise ValueError(
            f"alternative={alternative!r}, but these limits are of another test. Leave "
            "alternative= out: they show the tail."
        )
    with_limits = _means(m, df).where(known(m.statistic), _proportions(m))
    rows = with_limits.where(known(m.reach), _without_limits(m, alternative))
    no_p = np.isnan(m.p) & np.isnan(m.statistic) & known(m.reach)
    rows = Effects(problem=_NO_P).where(no_p, rows)
    # Mann-Whitney's control and treatment are no means, but chances of being larger.
    of_means = known(m.effect) & (known(m.reach) | np.isnan(m.statistic)) & ~no_p
    details = {
        "n_group": columns["n_group"],
        "n_reference": columns["n_reference"],
        "mean_group": np.where(of_means, m.treatment, np.nan),
        "mean_reference": np.where(of_means, m.control, np.nan),
        "p_adjusted": columns["pvalue_adj"],
    }
    n = details["n_group"] + details["n_reference"]
    is_t_test = known(m.statistic) & known(m.reach)
    rows = Effects(tested=False, note=_NO_EFFECT).where(no_effect, rows)
    rows = rows.replace(
        outcome=columns.text("metric"),
        n=n,
        # A test of means may be adjusted for a covariate, which would inflate its d.
        design=select_text((known(n) & ~is_t_test, designs.TWO_SAMPLE)),
        details={k: v for k, v in details.items() if known(v).any()},
    )
    return _with_variants(rows, table)


def _read(columns: Columns) -> _Metrics:
    effect = columns["effect_size"]
    low, high = (columns[f"effect_size_ci_{end}"] for end in ("lower", "upper"))
    statistic = columns["statistic"]
    # A proportion's open end is 1 or -1, but its relative limits are open too.
    greater = np.isposinf(high) | (
        (high == 1) & np.isposinf(columns["rel_effect_size_ci_upper"])
    )
    less = np.isneginf(low) | (
        (low == -1) & (columns["rel_effect_size_ci_lower"] == -1)
    )
    reach = np.select(
        [greater, less],
        [effect - low, high - effect],
        np.maximum(effect - low, high - effect),  # a proportion's may be cut at one end
    )
    tail = select_text(
        (greater, "greater"), (less, "less"), (known(reach), "two-sided")
    )
    return _Metrics(
        control=columns["control"],
        treatment=columns["treatment"],
        effect=effect,
        statistic=statistic,
        p=columns["pvalue"],
        reach=reach,
        tail=np.broadcast_to(tail, effect.shape),
    )


def _means(m: _Metrics, given_df: Floats | None) -> Effects:
    """Read `Mean` and `RatioOfMeans`, with or without covariates."""
    std_error = m.effect / m.statistic
    one_sided = m.tail != "two-sided"
    against = one_sided & (m.p > 0.5)
    p = np.where(one_sided, 2 * np.minimum(m.p, 1 - m.p), m.p)
    # A p near 1 leaves few digits for the other tail.
    printed_p = Printed.of(p, np.where(against, SUBTRACTION_ERROR, 1e-290))
    precise = (p > np.where(against, 1e-6, 1e-290)) & (p < 0.999)
    df = np.where(precise, df_of_t_or_z(m.statistic, p, whole=False), np.nan)
    for level in USUAL_LEVELS:
        alpha = (1 - level) * np.where(one_sided, 2, 1)
        found = df_of_t_or_z(m.reach / std_error, alpha, whole=False)
        fits = p_fits(unrounded(m.statistic), printed_p, found, slack=1e-6)
        df = fill(df, np.where(fits, found, np.nan))
    rounded = rounding_error(m.statistic, m.p, m.effect) > 0
    df = fill(np.where(rounded, np.nan, df), np.nan if given_df is None else given_df)
    # With no difference at all, the score is 0 whatever the df.
    equal = m.statistic == 0
    return Effects(
        method=np.where(np.isinf(df), "z test", "t test"),
        estimate=m.effect,
        effect_name="difference",
        std_error=std_error,
        statistic=m.statistic,
        df=df,
        z=np.where(equal, 0, np.nan),
        note=select_text((against, AGAINST)),
        problem=first_text(
            zero_variance(m.statistic), select_text((np.isnan(df) & ~equal, _NO_DF))
        ),
    )


def _proportions(m: _Metrics) -> Effects:
    """Read the normal approximation of `Proportion`, whose evidence is its p."""
    rows = p_rows(m.p, first_text(m.tail, "two-sided"), sign=m.effect, continuous=True)
    std_error = np.full(m.p.shape, np.nan)
    for level in USUAL_LEVELS:
        fits = _is_level(m, np.abs(rows.z), level)
        std_error = fill(std_error, np.where(fits, m.reach / m.critical(level), np.nan))
    unknown = "its numbers do not show the level of its limits, so it has no interval"
    return rows.replace(
        method="z test of proportions",
        estimate=m.effect,
        effect_name=RATE_DIFFERENCE,
        std_error=std_error,
        statistic=np.where(rows.bound, np.nan, rows.z),
        note=join_notes(rows.note, select_text((np.isnan(std_error), unknown))),
    )


def _is_level(m: _Metrics, z: Floats, level: float) -> Mask:
    """Mark the tests of proportions whose limits are at this level.

    A continuity correction c widens the limits and shrinks the difference. The squared
    standard error is 2 c v, where v is between the two groups' binomial variances.
    """
    critical = m.critical(level)
    plain = np.isclose(z, np.abs(m.effect) / m.reach * critical, rtol=1e-6, atol=0)
    variances = [share * (1 - share) for share in (m.control, m.treatment)]
    straddles = (m.control - 0.5) * (m.treatment - 0.5) < 0
    least = np.minimum(*variances)
    most = np.where(straddles, 0.25, np.maximum(*variances))
    # A one-sided test corrects only a difference in the direction that it predicted.
    corrected = (m.tail == "two-sided") | (m.p < 0.5)

    def z_at(variance: Floats) -> Floats:
        error = np.sqrt((critical * variance) ** 2 + 2 * variance * m.reach)
        error -= critical * variance
        correction = np.where(corrected, m.reach - critical * error, 0)
        return np.asarray((np.abs(m.effect) - correction) / error)

    fits = follows(Printed.of(z, 0), z_at, Printed(most, least, most))
    return np.asarray((plain | fits) & (z > 0))


def _without_limits(m: _Metrics, alternative: str | None) -> Effects:
    """Read `MannWhitneyU`, and the exact and chi-square methods of `Proportion`."""
    ranks = known(m.statistic)
    rows = p_rows(m.p, alternative or "two-sided", sign=m.effect)
    proportions = (np.minimum(m.control, m.treatment) >= 0) & (
        np.maximum(m.control, m.treatment) <= 1
    )
    return rows.replace(
        method=np.where(ranks, "Mann-Whitney U", "p value"),
        estimate=m.effect,
        effect_name=select_text(
            (ranks, "rank-biserial correlation"), (proportions, RATE_DIFFERENCE)
        ),
        statistic=m.statistic,
        statistic_name="U",
        problem=first_text(
            select_text((known(m.p) & (alternative is None), _NO_TAIL)), rows.problem
        ),
    )


def _with_variants(rows: Effects, table: pd.DataFrame) -> Effects:
    """Name each row's two variants, from text such as "(0, 1)": control comes first."""
    name = "variants" if "variants" in table else "comparison"
    labels = texts(table.get(name, "-"))  # "-" is tea-tasting's label for no name
    pairs = {label: _pair(label) for label in set(labels.flat)}
    keys: dict[Any, Any] = {}
    if pairs and all(pairs.values()):
        reference, group = np.array([pairs[label] for label in labels.flat], object).T
    else:
        reference, group = "control", "treatment"
        keys = {name: table[name]} if np.any(labels != "-") else {}
    return with_pair(rows.replace(keys=keys), group, reference)


def _pair(label: str) -> list[str]:
    try:
        pair = ast.literal_eval(label)
    except (SyntaxError, ValueError):  # a name that the user gave to an experiment
        return []
    return list(map(str, pair)) if isinstance(pair, tuple) and len(pair) == 2 else []
