"""The plots of probabilities: against a replication's size, and against outcomes."""

from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
from scipy import special

from prep_adapters.core.notes import first_text
from prep_adapters.core.ownership import OurColumns
from prep_adapters.core.prediction import study_size
from prep_adapters.core.scenario import Keep
from prep_adapters.forecast.plan import CRITERIA
from prep_adapters.report.plots import canvas
from prep_adapters.report.text import formats
from prep_adapters.report.text.footnote import success
from prep_adapters.report.text.formatted import Formatted
from prep_adapters.theory.arrays import Floats

if TYPE_CHECKING:
    from matplotlib.axes import Axes

# Fewer pairs than this in a bin say next to nothing.
_LEAST_PER_BIN, _MOST_BINS = 15, 10


def plan_curves(
    results: Formatted, ax: "Axes | None", criterion: str | None, alpha: float | Keep
) -> "Axes":
    """Draw each row's chance of success against the replication's size."""
    prediction = results.table.predict(n_ratio=1, alpha=alpha)
    recorded = first_text(
        np.array(results.words("plan_criterion"), object), "significant"
    )
    criteria = np.broadcast_to(
        recorded if criterion is None else criterion, results.size
    )

    def chance(n_ratio: Floats | float) -> Floats:
        forecast = prediction.predictive.at(n_ratio)
        used = sorted(set(criteria))
        return np.select(
            [criteria == x for x in used], [CRITERIA[x](forecast) for x in used]
        )

    planned = np.where(results.planned, results.table.scenario.n_ratio, np.nan)
    planned = np.where(np.isfinite(planned), planned, np.nan)
    least = np.nanmin([*planned / 1.5, 0.25])
    most = np.nanmax([*planned * 1.5, 20])
    ratios = np.geomspace(least, most, 120)
    curves = np.array([chance(ratio) for ratio in ratios])
    ceiling = chance(np.inf)
    drawn = np.flatnonzero(~np.isnan(ceiling))
    sizes = np.unique(
        np.broadcast_to(study_size(results.effects)[0], results.size)[drawn]
    )
    counted = len(sizes) == 1 and np.isfinite(sizes[0])
    unit = sizes[0] if counted else 1.0

    names = canvas.RowLabels(results)
    ax = canvas.axes(ax, 5.6 + names.width, max(4.2, 1.4 + names.height))
    ax.plot(unit * ratios, curves[:, drawn], color=canvas.BLUE, lw=1.3)
    ends = unit * least, unit * most
    # Many ceilings across the whole width would hide the curves.
    start = ends[0] if len(drawn) <= 4 else ends[1] / 1.5
    ax.hlines(
        ceiling[drawn], start, ends[1], canvas.GREY, "--", lw=0.8, label="Ceiling"
    )
    if not np.isnan(planned).all():
        at_plan = chance(planned)
        ax.plot(unit * planned, at_plan, "o", color=canvas.DARK, label="Planned size")
    # Curves are named at their ends, in order, which needs no colour to follow.
    order = drawn[np.argsort(curves[-1, drawn], kind="stable")]
    heights = _spread(curves[-1, order], 1 / max(len(order), 7))
    for at, height in zip(order, heights, strict=True):
        limit = formats.probability(ceiling[at], at_least=results.bound[at])
        ax.annotate(
            f"{names.texts[at]} (ceiling {limit})".strip(),
            (ends[1], curves[-1, at]),
            (1.08, height),
            textcoords=("axes fraction", "data"),
            arrowprops={
                "arrowstyle": "-",
                "lw": 0.5,
                "relpos": (0, 0.5),
                "color": "0.4",
            },
            annotation_clip=False,
            va="center",
            fontsize=9,
            **canvas.LITERAL,
        )
    ax.set(xlim=ends, ylim=(0, 1.02))
    canvas.set_scale(ax, "log")
    size = "Subjects (or pairs) in the replication"
    ax.set_xlabel(size if counted else "Replication's size over the original's")
    aims = set(map(success, criteria, results.each(prediction.scenario.alpha)))
    aim = aims.pop().replace(" with", "\nwith") if len(aims) == 1 else "success"
    ax.set_ylabel(f"Chance of {aim}")
    ax.set_title(names.title, loc="left", fontsize=10, **canvas.LITERAL)
    canvas.legend_below(ax, canvas.scenario(results, size=False))
    return ax


def calibration(pairs: pd.DataFrame, ax: "Axes | None") -> "Axes":
    """Draw how often replications succeeded against how often they were forecast to."""
    recorded = OurColumns.of(pairs).numbers
    series = [
        (f"Same sign ({canvas.P_REP})", "p_rep", "same_sign", "o", canvas.BLUE),
        (f"Significant ({canvas.P_SIG})", "p_sig", "significant", "s", canvas.ORANGE),
    ]
    ax = canvas.axes(ax, 4.8, 5.4)
    ax.plot(
        [0, 1], [0, 1], "--", color=canvas.GREY, lw=0.8, label="Perfect calibration"
    )
    for label, forecast, outcome, marker, colour in series:
        x, hits, total = _bins(recorded(forecast), recorded(outcome))
        # Clopper and Pearson's limits, which hold however small the bin.
        misses = total - hits
        low = np.where(hits > 0, special.betaincinv(hits, misses + 1, 0.025), 0)
        high = np.where(misses > 0, special.betaincinv(hits + 1, misses, 0.975), 1)
        ax.vlines(x, low, high, colour, lw=1)
        ax.plot(x, hits / total, marker, color=colour, mec=canvas.DARK, label=label)
    ax.set(xlim=(-0.02, 1.02), ylim=(-0.02, 1.02), xlabel="Forecast probability")
    ax.set_ylabel("Share of replications (95% CI)")
    inside = recorded("inside")
    if (scored := inside[~np.isnan(inside)]).size:
        title = (
            f"{scored.sum():,.0f} of {scored.size:,} inside the replication interval"
        )
        ax.set_title(title, loc="left", fontsize=10)
    canvas.legend_below(ax)
    return ax


def _bins(forecast: Floats, outcome: Floats) -> tuple[Floats, Floats, Floats]:
    """Return the mean forecast, successes and pairs of bins of about equal size."""
    scored = ~np.isnan(forecast + outcome)
    forecast, outcome = forecast[scored], outcome[scored]
    count = min(max(forecast.size // _LEAST_PER_BIN, 1), _MOST_BINS)
    edges = np.sort(forecast)[np.arange(1, count) * forecast.size // count]
    codes = np.unique(np.searchsorted(edges, forecast, "right"), return_inverse=True)[1]
    sums, hits, total = (
        np.bincount(codes, weights).astype(float)
        for weights in (forecast, outcome, None)
    )
    return sums / total, hits, total


def _spread(heights: Floats, gap: float) -> Floats:
    """Move rising heights in (0, 1) apart, until they are `gap` from each other."""
    steps = gap * np.arange(len(heights))
    lowest = np.minimum(heights - steps, 1 - steps[-1])
    return np.asarray(np.maximum.accumulate(np.maximum(lowest, 0)) + steps)
