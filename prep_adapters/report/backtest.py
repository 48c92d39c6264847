"""Score forecasts against the replications that were really run."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from prep_adapters.checks.frames import Names
from prep_adapters.checks.numbers import Numbers
from prep_adapters.core.effects import INTERCEPT
from prep_adapters.core.options import explains
from prep_adapters.core.ownership import OurColumns
from prep_adapters.core.scenario import KEEP, Keep, Level, PriorLike
from prep_adapters.forecast.compare import compare
from prep_adapters.report.plots.curves import calibration
from prep_adapters.theory.arrays import known

if TYPE_CHECKING:
    from matplotlib.axes import Axes


@dataclass(frozen=True)
class Backtest:
    """What was forecast for some replications, and what happened.

    Attributes
    ----------
    pairs : DataFrame
        The result of `compare`.
    scores : Series
        Mean `p_rep` beside the share with the `same_sign`; mean `p_sig` beside the
        share `significant`; their Brier scores (mean squared errors: lower is better,
        and a constant .5 scores .25); and the intervals' `coverage`.

    Examples
    --------
    >>> import prep_adapters as prep
    >>> first = prep.tidy(prep.Effects(estimate=[0.5, 0.6], std_error=0.2))
    >>> again = prep.tidy(prep.Effects(estimate=[0.4, -0.1], std_error=0.1))
    >>> first.prep.backtest(again).pairs[["n_ratio", "same_sign", "inside"]]
       n_ratio  same_sign  inside
    0      4.0        1.0     1.0
    1      4.0        0.0     0.0
    """

    pairs: pd.DataFrame
    scores: "pd.Series[float]"

    def __repr__(self) -> str:
        scored = np.count_nonzero(known(OurColumns.of(self.pairs).numbers("same_sign")))
        return f"Backtest of {scored} pairs\n{self.scores.round(3).to_string()}"

    def plot(self, *, ax: "Axes | None" = None) -> "Axes":
        """Plot how often replications succeeded against how often they should have.

        Pairs are sorted by their forecast into at most ten bins of about equal size.
        Points below the diagonal mean that the forecasts were too hopeful.

        Parameters
        ----------
        ax : matplotlib Axes, optional
            Where to draw; by default, a new figure.

        Returns
        -------
        matplotlib Axes

        Examples
        --------
        >>> import prep_adapters as prep
        >>> first = prep.tidy(prep.Effects(estimate=[0.5, 0.6], std_error=0.2))
        >>> again = prep.tidy(prep.Effects(estimate=[0.4, -0.1], std_error=0.1))
        >>> ax = first.prep.backtest(again).plot()
        """
        return calibration(self.pairs, ax)


@explains()
def backtest(
    originals: pd.DataFrame,
    replications: pd.DataFrame,
    *,
    on: Names = None,
    realization_variance: "Numbers | Keep" = KEEP,
    prior: PriorLike | Keep = KEEP,
    level: Level | Keep = KEEP,
    alpha: float | Keep = KEEP,
) -> Backtest:
    """Test a scenario on results whose replications are known: `compare`, and scores.

    Parameters
    ----------
    originals, replications : DataFrame
        Tidy tables, as for `compare`.
    on : column name or list, optional
        The labels that match each original to one replication; by default, the index.

    Returns
    -------
    Backtest
        With `.pairs`, `.scores` and `.plot()`. The scores leave out intercepts.

    Examples
    --------
    >>> import prep_adapters as prep
    >>> first = prep.tidy(prep.Effects(estimate=[0.5, 0.6], std_error=0.2))
    >>> again = prep.tidy(prep.Effects(estimate=[0.4, -0.1], std_error=0.1))
    >>> first.prep.backtest(again).scores[["p_rep", "same_sign"]].round(2)
    p_rep        0.99
    same_sign    0.50
    dtype: float64
    """
    pairs = compare(
        originals,
        replications,
        on=on,
        realization_variance=realization_variance,
        prior=prior,
        level=level,
        alpha=alpha,
    )
    column = OurColumns.of(pairs).numbers
    # An intercept is no finding, and nearly always replicates.
    scored = known(column("same_sign")) & (
        OurColumns.of(pairs).texts("term_type") != INTERCEPT
    )
    each = {
        name: column(name) for name in ("p_rep", "same_sign", "p_sig", "significant")
    }
    each["brier_sign"] = np.square(each["p_rep"] - each["same_sign"])
    each["brier_sig"] = np.square(each["p_sig"] - each["significant"])
    each["coverage"] = column("inside")
    return Backtest(pairs, pd.DataFrame(each)[scored].mean())
