"""Read a Python library's table of t or z tests, which the user may have rounded.

A program computed these numbers together, so they must agree, and they show the df
exactly or not at all. Numbers that were typed or exported go to `reconcile` instead.
"""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from prep_adapters.adapters.degenerate import zero_variance
from prep_adapters.adapters.p_values import EXACT, df_of_t_or_z, p_fits
from prep_adapters.checks.rounding import (
    MISSING,
    TWO_DECIMALS,
    Printed,
    propagate,
    shortest,
    too_coarse,
)
from prep_adapters.core.effects import Effects
from prep_adapters.core.notes import TOO_COARSE, select_text
from prep_adapters.theory.arrays import EPSILON, NAN, Floats, Mask, fill, known

_NO_DF = (
    "This table holds no df, and its numbers are too extreme to show them, or were "
    "rounded or altered. Pass the fit itself, or add df= (usually its residual df)."
)
_DISAGREE = (
    "This table's p values do not follow from its statistics and df. Pass the fit or "
    "the test itself, or the table as it came. If you gave df=, check them."
)
_CHANGED = "no interval: the estimate and its error do not give t"
_COARSE_T = "the statistic is rounded too coarsely"
# A p that is taken as one less an area loses all digits below this.
SUBTRACTION_ERROR = 1e-15
# What arithmetic can lose of an unrounded float, in units of its last place.
_LAST_DIGITS = 16


@dataclass(frozen=True)
class TTable:
    """The columns of a table of t tests.

    Attributes
    ----------
    p : Printed
        Two-sided and unadjusted, if the table has such a p.
    high : Printed
        The upper confidence limit, which only helps to show the df.
    """

    estimate: Printed
    std_error: Printed
    t: Printed
    p: Printed = MISSING
    high: Printed = MISSING

    def with_subtracted_p(self) -> "TTable":
        """Allow for a library that takes p as one less an area."""
        return replace(
            self, p=Printed.of(self.p.value, self.p.error + SUBTRACTION_ERROR)
        )

    @np.errstate(all="ignore")
    def critical(self) -> Floats:
        """Return how many standard errors the unrounded limits reach."""
        reach = (self.high.value - self.estimate.value) / self.std_error.value
        return np.where(self.high.error < EXACT * self.std_error.value, reach, np.nan)

    def df_of_limits(self, level: float) -> Floats:
        """Return the df that the limits show if they are at this level, or NaN."""
        # The rows of one model share a value, which is solved for once.
        distinct, rows = np.unique(np.round(self.critical(), 11), return_inverse=True)
        return df_of_t_or_z(distinct, np.full(distinct.shape, 1 - level))[rows]

    def df(self, level: float = 0.95) -> Floats:
        """Return the df that the limits or else the p values show, or NaN."""
        df = self.df_of_limits(level)
        if known(df).all():
            return df
        rows = np.isnan(df) & (self.p.error < EXACT * self.p.value)
        df[rows] = df_of_t_or_z(self.t.value[rows], self.p.value[rows], whole=False)
        # Rows with one critical value are of one model. Any p fits some fractional df,
        # so those count only if the model's other rows have them too.
        models = pd.Series(df).groupby(np.round(self.critical(), 8), dropna=False)
        fewest, most = models.transform("min"), models.transform("max")
        believed = (fewest == np.round(fewest)) | (models.transform("count") > 1)
        shared = np.where(
            believed & np.isclose(fewest, most, rtol=1e-4), fewest, np.nan
        )
        return np.where(df == np.round(df), df, shared)

    @np.errstate(all="ignore")
    def rows(self, df: Floats, given_df: Floats | None = None) -> Effects:
        """Return the tests against zero. `given_df` stand in for `df` that are NaN."""
        df = fill(df, NAN if given_df is None else given_df)
        tested = np.isfinite(self.t.value)
        if np.any(tested & np.isnan(df)):
            raise ValueError(_NO_DF)
        if np.any(tested & known(self.p.value) & ~p_fits(self.t, self.p, df)):
            raise ValueError(_DISAGREE)
        error = self.allowed_error()
        # Estimates that were exponentiated, say, no longer go with the test.
        changed = tested & np.isnan(error.value) & known(self.std_error.value)
        coarse = tested & too_coarse(self.estimate.error, error.error, error.value)
        return Effects(
            method=select_text((np.isinf(df), "z test"), (True, "t test")),
            estimate=np.where(changed, np.nan, self.estimate.value),
            std_error=np.where(coarse, np.nan, error.value),
            statistic=self.t.value,
            df=df,
            note=select_text((changed, _CHANGED), (coarse, TOO_COARSE)),
            problem=select_text(
                (self.is_t_coarse(TWO_DECIMALS), _COARSE_T),
                (True, zero_variance(self.t.value)),
            ),
        )

    def contrasts(self, df: Floats, given_df: Floats | None = None) -> Effects:
        """Return the tests, each against the value that its statistic shows."""
        null = contrast_null(self.estimate, self.std_error, self.t)
        # A distance from a large null has only as many digits as the estimate has left.
        error = self.estimate.error + _LAST_DIGITS * EPSILON * np.abs(null)
        distance = Printed.of(self.estimate.value - null, error)
        rows = replace(self, estimate=distance).rows(df, given_df)
        return rows.replace(estimate=self.estimate.value, null_value=null)

    @np.errstate(all="ignore")
    def allowed_error(self, *others: Printed) -> Printed:
        """Return the standard error that every column allows; NaN where none fits.

        `others` are those that further columns imply.
        """
        own = abs(self.std_error)
        allowed = [
            own,
            propagate(np.divide, abs(self.estimate), abs(self.t)),
            *map(abs, others),
        ]
        low = np.fmax.reduce([each.low for each in allowed])
        high = np.fmin.reduce([each.high for each in allowed])
        value = np.where(own.error == 0, own.value, (low + high) / 2)
        return Printed(value, low, high).where(low <= high * (1 + 1e-6))

    def is_t_coarse(self, error: float) -> Mask:
        """Mark the statistics whose rounding, if over `error`, would show in p_rep."""
        return np.asarray((self.t.error > 1.01 * error) & (abs(self.t).low < 10))


@np.errstate(all="ignore")
def contrast_null(
    estimate: Printed, std_error: Printed, t: Printed, precision: float = EPSILON
) -> Floats:
    """Return what a contrast was tested against, which only its statistic shows.

    `precision` is that of the floats in which the library computed it.
    """
    null = propagate(lambda b, se, t: b - t * se, estimate, std_error, t)
    size = np.abs(estimate.value) + np.abs(estimate.value - null.value)
    return shortest(null.value, null.error + _LAST_DIGITS * precision * size)
