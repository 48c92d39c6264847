"""Plots of a tidy table and of a backtest, in matplotlib."""

from typing import TYPE_CHECKING, Literal, TypeAlias

import numpy as np
import pandas as pd

from prep_adapters.adapters.other_frames import to_pandas
from prep_adapters.adapters.reading import read_own_table
from prep_adapters.checks.errors import check_choice
from prep_adapters.checks.frames import check_frame
from prep_adapters.checks.limits import MAX_PLOT_ROWS
from prep_adapters.core.effects import Effects
from prep_adapters.core.index_labels import all_keys
from prep_adapters.core.options import explains
from prep_adapters.core.prediction import Prediction, is_pooled
from prep_adapters.core.scenario import KEEP, Keep, Scenario
from prep_adapters.core.table import write_table
from prep_adapters.forecast.plan import Criterion
from prep_adapters.forecast.rescale import as_d
from prep_adapters.report.plots.curves import plan_curves
from prep_adapters.report.plots.forest import comparison, forest, predictive
from prep_adapters.report.tables.content import check_size
from prep_adapters.report.text.effect_sizes import with_d
from prep_adapters.report.text.formatted import Formatted

if TYPE_CHECKING:
    from matplotlib.axes import Axes


PlotKind: TypeAlias = Literal["forest", "predictive", "plan", "comparison"]
AxisUnits: TypeAlias = Literal["auto", "estimate", "se"]


@explains()
def plot(
    table: pd.DataFrame,
    kind: PlotKind | None = None,
    *,
    ax: "Axes | None" = None,
    units: AxisUnits = "auto",
    studies: pd.DataFrame | None = None,
    criterion: Criterion | None = None,
    alpha: float | Keep = KEEP,
) -> "Axes":
    """Plot a table under the scenario that it records. Needs the `plot` extra.

    Parameters
    ----------
    table : DataFrame
        A tidy table, or the result of `add`, `plan`, `pool` or `compare`, of at most
        500 rows. Rows that test nothing are left out.
    kind : {"forest", "predictive", "plan", "comparison"}, optional
        "forest" shows each estimate with its confidence and replication intervals.
        "predictive" shows the distribution of a replication's estimate, shaded where
        it keeps the sign; in the estimate's units that has t tails, so with few df the
        shaded area differs a little from p_rep. "plan" shows the chance of success
        against the replication's size, with the ceiling that no size can pass.
        "comparison" shows where each replication landed. That is the default for the
        result of `compare`, and "forest" for any other.
    ax : Axes, optional
        Where to draw. By default, a new figure sized to fit the rows. Give your own
        figure ``layout="constrained"``, to leave room for the text around the axes.
    units : {"auto", "estimate", "se"}
        The x axis: the estimate's own units, or standard errors. "auto" takes the
        first, unless the rows differ so much in scale that some would shrink to a dot.
    studies : DataFrame, optional
        For the forest plot of a pool: the studies, which are drawn above it.
    criterion : {"significant", "sign", "sceptical"}, optional
        What "plan" counts as success; by default, what the table was planned for.

    Returns
    -------
    Axes

    Examples
    --------
    >>> from matplotlib.figure import Figure
    >>> import prep_adapters as prep
    >>> lifts = prep.Effects(term=["web", "app"], estimate=[0.4, 0.1], std_error=0.2)
    >>> ax = prep.plot(prep.tidy(lifts), ax=Figure(layout="constrained").subplots())
    >>> [label.get_text() for label in ax.get_yticklabels()]
    ['web', 'app']
    """
    chosen = None if kind is None else check_choice("kind", kind, PlotKind)
    axis = check_choice("units", units, AxisUnits)
    if chosen != "plan" and (criterion is not None or alpha is not KEEP):
        raise TypeError("criterion= and alpha= are for kind='plan'. Leave them out.")
    if chosen == "plan" and axis != "auto":
        raise TypeError("kind='plan' has no use for units=. Leave it out.")
    if studies is not None:
        if chosen not in (None, "forest"):
            raise TypeError("studies= is for the forest plot of a pool. Leave it out.")
        table = _under_studies(table, studies)
    results = _tests_of(table)
    if chosen == "plan":
        goal = (
            None
            if criterion is None
            else check_choice("criterion", criterion, Criterion)
        )
        return plan_curves(results, ax, goal, alpha)
    if chosen == "predictive":
        return predictive(results, ax, axis)
    if chosen == "comparison" or (chosen is None and any(results.compared)):
        return comparison(results, ax, axis)
    # Studies that were pooled on d are drawn on d.
    on_d = np.any(is_pooled(results.effects) & (results.effects.scale == "d"))
    return forest(with_d(results) if on_d else results, ax, axis)


def _tests_of(table: pd.DataFrame) -> Formatted:
    check_size(check_frame(to_pandas(table), "plot"), "plot", MAX_PLOT_ROWS)
    results = Formatted.of(table, "plot")
    if results.joint:
        raise ValueError("A joint table has no plot. Plot the results that it joins.")
    if np.isnan(results.array("p_rep")).all():
        raise ValueError("No row has a p_rep to plot; the note column may say why.")
    tested = np.broadcast_to(results.effects.tested, results.size)
    return results if tested.all() else results.take(np.flatnonzero(tested))


def _under_studies(pooled: pd.DataFrame, studies: pd.DataFrame) -> pd.DataFrame:
    """Return one table of the studies, on the pool's scale, and then the pool."""
    parts = [read_own_table(table, "plot") for table in (studies, pooled)]
    own, mean = (part.effects.replace(keys=all_keys(part.effects)) for part in parts)
    if not np.all(is_pooled(mean)):
        raise TypeError(
            "studies= goes with the result of pool, as in "
            "pooled.prep.plot(studies=table)."
        )
    if np.all(mean.scale == "d"):
        own = as_d(own)[0]
    if set(own.scale.flat) - {"unsigned"} != set(mean.scale.flat):
        raise ValueError(
            "The studies are on another scale than their pool. Pass the table that was "
            "pooled, after any rescale."
        )
    if not own.keys and len(set(own.term.flat)) == 1:
        own = own.replace(keys={"source": parts[0].owned.frame.index.to_numpy(object)})
    rows = Effects.stack([own, mean]).replace(doubt=None)
    scenario = Scenario.stack([part.scenario for part in parts], [own.size, mean.size])
    return write_table(Prediction.of(rows, scenario))
