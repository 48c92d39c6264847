"""pingouin's comparisons of two samples, alone or pair by pair."""

import re

import numpy as np
import pandas as pd

from prep_adapters.adapters.degenerate import zero_variance
from prep_adapters.adapters.pingouin.fields import Fields, respell, rounded_p_rows
from prep_adapters.adapters.remarks import UNADJUSTED
from prep_adapters.adapters.row_labels import with_pair
from prep_adapters.adapters.t_tables import TTable, contrast_null
from prep_adapters.checks.frames import flags
from prep_adapters.checks.rounding import (
    TWO_DECIMALS,
    Printed,
    propagate,
    rounding_error,
    too_coarse,
)
from prep_adapters.core.effects import Effects
from prep_adapters.core.notes import TOO_COARSE, join_notes, select_text
from prep_adapters.theory import designs
from prep_adapters.theory.arrays import Array, Floats, Mask, known
from prep_adapters.theory.scores import critical_t, p_from_t

# The name under which a pairwise table's factor is kept if its own is taken.
_FACTOR = "factor that shares a name"
# The most that rounding is taken to have moved an effect size, as a share of it.
_TOLERANCE = 0.02


def ttest(table: pd.DataFrame) -> Effects:
    """Read `ttest`, whose estimate and standard error survive only in its CI."""
    fields = Fields(table)
    rows = Effects(note="the table has no CI to give the estimate")
    for name in filter(re.compile(r"CI\d+").fullmatch, fields.names):
        rows = _from_limits(fields, name).where(fields.cells(name).notna(), rows)
    t = fields["T"]
    return fields.under_index(
        rows, method="t test", statistic=t, df=fields["dof"], problem=zero_variance(t)
    )


def _from_limits(fields: Fields, name: str) -> Effects:
    low, high = fields.limits(name)
    t = fields["T"]
    percent = int(name[2:])
    one_sided = np.isinf(low) | np.isinf(high)
    low, high = np.where(one_sided, np.nan, (low, high))
    error = np.minimum(rounding_error(low, high), TWO_DECIMALS if percent == 95 else 1)
    critical = critical_t(1 - percent / 100, fields["dof"])
    estimate = Printed.of((low + high) / 2, error + 1e-7 * (high - low))
    std_error = Printed.of((high - low) / (2 * critical), estimate.error / critical)
    # A one-sample interval surrounds the mean, not its distance from the null.
    null = contrast_null(estimate, std_error, Printed.of(t))
    # Rounding can move the limits' middle or their distance that far, but not both.
    coarse = too_coarse(0, std_error.error, std_error.value)
    # CI98 may be 97.5%: an unusual level is trusted only if it reproduces t.
    inexact_level = (percent not in (90, 95)) & ((null != 0) | (percent == 100))
    note = select_text(
        (
            one_sided,
            "a one-sided CI does not give the estimate: run the test two-sided",
        ),
        (coarse, TOO_COARSE),
        (
            inexact_level,
            f"{name} does not name its level exactly, so it gives no estimate",
        ),
    )
    found = Effects(estimate=estimate.value, std_error=std_error.value, null_value=null)
    return found.where(note == "", Effects(note=note))


def rank_test(table: pd.DataFrame) -> Effects:
    """Read `mwu` or `wilcoxon`."""
    fields = Fields(table)
    return fields.under_index(
        _rank_rows(
            fields, fields["p_val"], [fields["RBC"], fields["CLES"]], fields["RBC"]
        )
    )


def _rank_rows(
    fields: Fields, p: Floats, beside: list[Floats], sign: Floats
) -> Effects:
    tail = fields.text("alternative")
    # Under "less", the sign of RBC depends on pingouin's version.
    sign = np.where(tail == "two-sided", sign, np.nan)
    statistic = fields.first("U_val", "W_val")
    p = np.where(np.isnan(statistic), np.nan, p)
    return rounded_p_rows(p, beside, alternative=tail, sign=sign).replace(
        statistic=statistic,
        statistic_name=np.where(np.isnan(fields["U_val"]), "W", "U"),
        method=np.where(np.isnan(fields["U_val"]), "Wilcoxon W", "Mann-Whitney U"),
    )


def pairwise_tests(table: pd.DataFrame) -> Effects:
    """Read `pairwise_tests`, from t or the unadjusted p."""
    fields, shared_name = _rename_clashing_factor(table)
    paired = flags(fields.cells("Paired"))
    t = fields["T"]
    # The table gives away the groups' sizes only when they are equal.
    n = np.where(paired, fields["dof"] + 1, fields["dof"] + 2)
    with np.errstate(all="ignore"):
        equal = (n % 2 == 0) & _is_effect_size(fields, 2 * t / np.sqrt(n), n)
    n = np.where(paired | equal, n, np.nan)
    parametric = _from_means(fields, paired, n).replace(
        statistic=t,
        df=fields["dof"],
        method=np.where(paired, "paired t test", "two-sample t test"),
        n=n,
        design=select_text((paired, designs.PAIRED), (equal, designs.TWO_SAMPLE)),
        problem=zero_variance(t),
    )
    # The effect size compares means, which need not lie the way that the ranks do.
    size = fields.first("hedges", "cohen")
    ranks = _rank_rows(fields, fields["p_unc"], [size], np.full(t.shape, np.nan))
    rows = parametric.where(flags(fields.cells("Parametric")), ranks)
    return _with_group_names(
        fields,
        rows.replace(keys={"contrast": fields.text("Contrast")}),
        _levels(fields, shared_name),
    )


def _rename_clashing_factor(table: pd.DataFrame) -> tuple[Fields, str]:
    """Rename a factor called A, B or T, which comes before pingouin's own column."""
    fields = Fields(table)
    place = fields.names.index("Contrast") + 1
    shared_name = fields.names[place] if place < len(fields.names) else ""
    for later in range(place + 1, len(fields.names)):
        if fields.names[later] in (
            shared_name,
            f"{shared_name}.1",
        ):  # read_csv adds the ".1"
            fields.names[place], fields.names[later] = _FACTOR, shared_name
            return fields, shared_name
    return fields, ""


def _levels(fields: Fields, shared_name: str) -> Array:
    """Return, for simple effects, the level of the factor that is held fixed."""
    contrasts = fields.text("Contrast")
    levels = np.full(contrasts.shape, "", object)
    for contrast in set(contrasts):
        factor, crossed, _ = contrast.partition(" * ")
        name = _FACTOR if factor == shared_name else respell(factor)
        if crossed and name in fields.names:
            rows = contrasts == contrast
            levels[rows] = f" at {factor} = " + fields.text(name)[rows]
    return levels


def _from_means(fields: Fields, paired: Mask, n: Floats) -> Effects:
    """Give an estimate and its standard error where `return_desc` added the means."""
    means = fields["mean_A"], fields["mean_B"]
    spreads = fields["std_A"], fields["std_B"]
    difference = means[0] - means[1]
    t = fields["T"]
    error = 2 * rounding_error(*means, *spreads)
    std_error = propagate(np.divide, Printed.of(difference, error), Printed.of(t))
    coarse = too_coarse(error, std_error.error, std_error.value)
    with np.errstate(all="ignore"):
        # Means may include subjects whom a paired t left out; the effect size cannot.
        d = difference / np.sqrt((spreads[0] ** 2 + spreads[1] ** 2) / 2)
        incomplete = paired & ~_is_effect_size(fields, d, 2 * n)
    note = select_text(
        (np.isnan(difference), ""),
        (np.abs(t) < 1e-9, "equal means do not give a standard error"),
        (coarse | ~(std_error.value > 0), TOO_COARSE),
        (incomplete, "the means may include incomplete pairs, so they are not used"),
    )
    found = Effects(
        estimate=difference, std_error=std_error.value, effect_name="difference"
    )
    return found.where((note == "") & known(difference), Effects(note=note))


def _is_effect_size(fields: Fields, d: Floats, values: Floats) -> Mask:
    """Tell whether the table's Hedges' g or Cohen's d is `d`, from so many values."""
    shrunk = np.where(np.isnan(fields["hedges"]), 1, 1 - 3 / (4 * values - 9))
    size = fields.first("hedges", "cohen")
    slack = np.minimum(2 * rounding_error(size, fields["T"]), _TOLERANCE * np.abs(size))
    return np.asarray(np.abs(d * shrunk - size) <= slack + 1e-8 * np.abs(size))


def tukey(table: pd.DataFrame, df: Floats | None = None) -> Effects:
    """Read `pairwise_tukey`, which has neither its df nor an unadjusted p."""
    if df is None:
        raise ValueError(
            "pingouin's Tukey table has only adjusted p values and no degrees of "
            "freedom. Pass the ANOVA's error df, which is the number of observations "
            "minus the number of groups, as df=."
        )
    fields = Fields(table)
    # Adjusting can only raise a p value. The margin is for rounding.
    unadjusted = p_from_t(np.abs(fields["T"]) + TWO_DECIMALS, df)
    if (unadjusted > fields["p_tukey"] + TWO_DECIMALS).any():
        raise ValueError(
            "That df is too small for this Tukey table's p values. Pass as df= the "
            "number of observations minus the number of groups."
        )
    return _post_hoc(fields, df, "pooled t test")


def games_howell(table: pd.DataFrame) -> Effects:
    """Read `pairwise_gameshowell`, whose `pval` is adjusted."""
    fields = Fields(table)
    return _post_hoc(fields, fields["df"], "Welch t test")


def _post_hoc(fields: Fields, df: Floats, method: str) -> Effects:
    # The effect size helps to show how many decimals a row was rounded to.
    estimate, std_error, t, _ = fields.printed("diff", "se", "T", "hedges")
    rows = TTable(estimate, std_error, t).rows(df)
    note = join_notes(UNADJUSTED, rows.note)
    return _with_group_names(
        fields, rows.replace(method=method, effect_name="difference", note=note)
    )


def _with_group_names(
    fields: Fields, rows: Effects, where: Array | str = ""
) -> Effects:
    rows = rows.replace(details=fields.adjusted("p_corr", "p_tukey", "pval"))
    rows = with_pair(rows, fields.text("A"), fields.text("B"))
    return fields.under_index(rows, term=rows.term + where)
