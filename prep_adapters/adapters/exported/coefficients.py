"""Rows of estimates with standard errors, whose scale and df the numbers must show."""

import re
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from scipy import special

from prep_adapters.adapters.degenerate import zero_variance
from prep_adapters.adapters.exported.cells import Export
from prep_adapters.adapters.exported.hidden_df import DfRange, df_range
from prep_adapters.adapters.exported.rows import reconciled, zeros_as_limits
from prep_adapters.adapters.p_values import p_fits
from prep_adapters.checks.rounding import (
    MISSING,
    PRINTED_SHARE,
    TWO_DECIMALS,
    Printed,
    agree,
    propagate,
    too_coarse,
)
from prep_adapters.core.effects import MODEL_TERM, Effects
from prep_adapters.core.notes import (
    DF_RECOVERED,
    TOO_COARSE,
    first_text,
    join_notes,
    select_text,
)
from prep_adapters.theory.arrays import NAN, Floats, Ints, Mask, fill, known
from prep_adapters.theory.scales import SCALES
from prep_adapters.theory.scores import z_from_t

ANCILLARY = "a variance, a threshold or a scale, not an effect"
REFERENCE = "a reference level or an omitted term"
NOT_ESTIMATED = "the program could not estimate this term"
_NO_DF = (
    "apart from any adjusted p, the table has neither df nor p, so pass df= (the "
    "residual df, or np.inf for z)"
)
_NO_DF_FIT = (
    "p follows from the statistic at no whole df, so it may be adjusted or one-sided: "
    "pass df= (the residual df, or np.inf for z) to use the statistic alone"
)
_UNSHARED = (
    "the model's rows fit no common df, so p may be adjusted and p_rep is a lower "
    "bound: pass df=, or label each model in a leading column"
)
# From this many df on, a statistic that may be z is taken for one.
_NEARLY_NORMAL = 60
# Where unknown df could move p_rep by more than this, it is a lower bound.
_P_REP_ERROR = 0.005
_LEVEL = re.compile(r"(\d\d(?:[.,]\d+)?) ?%")
_log = SCALES["ratio"].to_working


@dataclass(frozen=True)
class Coefficients:
    """What a table prints for each estimate.

    Attributes
    ----------
    symbol : str or array of str
        What the header says that `statistic` is: "t", "z", "chi2" for Wald's, or "".
    is_ratio : float or array
        1 where the header says that the estimate is a ratio, with its standard error
        on the ratio's own scale. 0 where it says that it is none, and otherwise NaN.
    null : float or array
        What the estimate was tested against, if the table says.
    low, high, level
        Confidence limits, which only help to show the df.
    """

    estimate: Printed
    std_error: Printed
    statistic: Printed
    p: Printed = MISSING
    df: Any = np.nan
    symbol: Any = ""
    is_ratio: Any = np.nan
    null: Any = np.nan
    low: Printed = MISSING
    high: Printed = MISSING
    level: float = np.nan


@np.errstate(all="ignore")
def coefficient_rows(c: Coefficients, models: Ints, given_df: Floats | None) -> Effects:
    """Return the rows of one or more models. `given_df` are the user's."""
    printed_estimate, coarse = c.estimate.value, _is_too_coarse(c)
    c = _on_working_scale(c, models)
    c = replace(c, p=zeros_as_limits(c.p, c.statistic))
    normal = (c.symbol == "z") | (c.symbol == "chi2")
    df = np.where(normal, np.inf, fill(c.df, NAN if given_df is None else given_df))
    if given_df is not None:  # they replace the df that p was computed with
        kept = (c.symbol == "chi2") | p_fits(c.statistic, c.p, df)
        c = replace(c, p=c.p.where(kept))
    hidden = np.isnan(df) & known(c.statistic.value)
    e = _reconciled(c, df) if not hidden.any() else _with_hidden_df(c, df, models)
    missing = np.isnan(c.statistic.value) & ~(c.std_error.value > 0)
    return e.replace(
        estimate=printed_estimate,
        std_error=np.where(coarse, np.nan, e.std_error),
        null_value=c.null,
        note=join_notes(e.note, select_text((coarse & known(e.z), TOO_COARSE))),
        df=np.where(missing, np.nan, e.df),
        effect_name=np.where(c.is_ratio == 1, "ratio", "coefficient"),
        term_type=MODEL_TERM,
        problem=first_text(
            select_text((missing, NOT_ESTIMATED)),
            zero_variance(c.statistic.value),
            e.problem,
        ),
    )


def is_reference(c: Coefficients) -> Mask:
    """Mark the rows whose estimate the program fixed at no effect."""
    fixed = (c.estimate.value == 0) | (c.estimate.value == 1)
    return np.asarray(fixed & np.isnan(c.statistic.value) & ~(c.std_error.value > 0))


def with_stated_limits(c: Coefficients, export: Export) -> Coefficients:
    """Add the first two columns of limits, if the header gives their level."""
    for at, lines in enumerate(export.whole_header()[:-1]):
        if at > export.first_number and (level := _LEVEL.search(lines)):
            low, high = (export.printed_at("ci_low", x) for x in (at, at + 1))
            percent = float(level[1].replace(",", "."))
            return replace(c, low=low, high=high, level=percent / 100)
    return c


def _is_too_coarse(c: Coefficients) -> Mask:
    """Mark the rows with too few digits for an interval, as SPSS's ".002" has."""
    # Reading a file drops trailing zeros, so the table's finest digit is its rounding.
    errors = np.append(c.estimate.error, c.std_error.error)
    error = np.fmin.reduce(errors, initial=TWO_DECIMALS)
    return too_coarse(error, error, c.std_error.value, PRINTED_SHARE)


def _on_working_scale(c: Coefficients, models: Ints) -> Coefficients:
    """Settle which rows are ratios, and put their standard errors on the log scale.

    Each reading is tried against the statistic. Where rounding lets several fit, or a
    slip lets none, a row takes the one that fits most of its model's rows.
    """
    difference = propagate(lambda x: x - fill(c.null, 0), c.estimate)
    ratio = propagate(lambda x: x / fill(c.null, 1), c.estimate)
    log_ratio = propagate(_log, ratio)
    error = abs(c.std_error)
    relative_error = propagate(np.divide, error, abs(c.estimate))
    scales = [  # each with the rows that it is allowed in
        (propagate(np.divide, difference, error), c.is_ratio != 1),
        (propagate(np.divide, log_ratio, error), np.isnan(c.is_ratio)),
        (propagate(np.divide, log_ratio, relative_error), c.is_ratio != 0),
    ]
    # A statistic without a symbol may be Wald's chi-square, as geepack's is.
    readings = [(t, rows & (c.symbol != "chi2")) for t, rows in scales]
    readings += [
        (propagate(np.square, abs(t)), rows & np.isin(c.symbol, ["", "chi2"]))
        for t, rows in scales
    ]
    # Prefer a reading that fits this row. Break ties by how many of its model's rows
    # each reading fits, which is always less than the bonus for fitting this one.
    bonus = models.size + 1
    scores = []
    for implied, allowed in readings:
        fits = agree(c.statistic, implied, 1e-4) & allowed & (c.std_error.value > 0)
        votes = np.bincount(models, fits)[models]
        scores.append(np.where(allowed, np.where(fits, bonus, 0) + votes, -1))
    squared, scale = np.divmod(np.argmax(scores, axis=0), len(scales))
    is_ratio = scale > 0
    return replace(
        c,
        estimate=ratio.where(is_ratio, difference),
        std_error=relative_error.where(scale == 2, c.std_error),
        symbol=np.where(squared, "chi2", c.symbol),
        is_ratio=is_ratio,
    )


def _reconciled(c: Coefficients, df: Floats) -> Effects:
    squared = c.symbol == "chi2"
    return reconciled(
        c.statistic.value.size,
        estimate=c.estimate.where(~c.is_ratio),
        ratio=c.estimate.where(c.is_ratio),
        std_error=c.std_error,
        t=c.statistic.where(~squared & (df != np.inf)),
        z=c.statistic.where(~squared & (df == np.inf)),
        chi2=c.statistic.where(squared),
        df=df,
        df_num=np.where(squared, 1, np.nan),
        p=c.p,
    )


def _with_hidden_df(c: Coefficients, df: Floats, models: Ints) -> Effects:
    """Read the rows with the fewest df that fit, so that p_rep is never overstated."""
    hidden = np.isnan(df) & known(c.statistic.value)
    t = _finest_t(c).where(hidden)
    own = df_range(t, c.p).narrowed_by(_df_of_limits(c, hidden))
    shared = own.pooled(models)
    found = shared.where(shared.possible, own)
    normal = (
        (found.most == np.inf) & (found.fewest >= _NEARLY_NORMAL) & (c.symbol == "")
    )
    exact = found.fewest == found.most
    rough = hidden & ~exact & ~normal
    unshared = hidden & ~shared.possible & ~exact
    no_p = np.isnan(c.p.value) & ~found.narrow
    no_fit = ~own.possible & ~(shared.narrow & found.possible)
    weakest, strongest = (
        special.ndtr(np.abs(z_from_t(t.value, x)) / np.sqrt(2))
        for x in (found.fewest, found.most)
    )
    bound = rough & (strongest - weakest > _P_REP_ERROR)
    unknown = rough & ~found.narrow
    e = _reconciled(c, fill(df, np.where(normal, np.inf, found.fewest)))
    note = select_text(
        (bound, "the df are unknown, so p_rep is a lower bound: pass df="),
        (
            unknown,
            "the numbers are too rounded to show the df: pass df= for an interval",
        ),
        (rough, "the df are the fewest that the rounded numbers allow: pass df="),
        (hidden & normal & (found.fewest < 1e4), "p fits z, and t with many df"),
        (hidden & exact, DF_RECOVERED),
    )
    return e.replace(
        # A report would print the statistic with its df, as if they were known.
        statistic=np.where(rough, np.nan, e.statistic),
        df=np.where(unknown, np.nan, e.df),
        std_error=np.where(unknown, np.nan, e.std_error),
        bound=e.bound | bound | unshared,
        note=join_notes(note, e.note),
        doubt=first_text(e.doubt, select_text((unshared, _UNSHARED))),
        problem=select_text(
            (hidden & no_p, _NO_DF), (hidden & no_fit, _NO_DF_FIT), (True, e.problem)
        ),
    )


def _finest_t(c: Coefficients) -> Printed:
    """Return the size of t, with any digits that the estimate and its error add."""
    effect = propagate(_log, c.estimate).where(c.is_ratio, c.estimate)
    wald, t = propagate(np.divide, abs(effect), abs(c.std_error)), abs(c.statistic)
    low, high = np.maximum(wald.low, t.low), np.minimum(wald.high, t.high)
    value = np.clip(fill(wald.value, t.value), low, high)
    return Printed(value, low, high).where(low < high, t)


def _df_of_limits(c: Coefficients, rows: Mask) -> DfRange:
    """Return the df at which the limits reach as many standard errors as they do."""
    low, high = (propagate(_log, x).where(c.is_ratio, x) for x in (c.low, c.high))
    critical = propagate(lambda a, b, se: (b - a) / 2 / se, low, high, abs(c.std_error))
    alpha = Printed.of(np.full(rows.size, 1 - c.level), 1e-10)
    effect = propagate(_log, c.estimate).where(c.is_ratio, c.estimate)
    centred = agree(effect, propagate(lambda a, b: (a + b) / 2, low, high), 1e-4)
    return df_range(critical.where(rows & centred), alpha)
