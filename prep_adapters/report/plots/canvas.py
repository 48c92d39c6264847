"""What every plot shares: the axes, the colours, and text that stays text."""

import textwrap
from typing import TYPE_CHECKING, Any, Final

import numpy as np

from prep_adapters.checks.errors import require
from prep_adapters.report.text.footnote import scenario_sentences
from prep_adapters.report.text.formatted import Formatted
from prep_adapters.report.text.row_names import row_names
from prep_adapters.theory.arrays import Floats

if TYPE_CHECKING:
    from matplotlib.axes import Axes

# From Okabe and Ito's colour-blind safe set; they also differ in lightness.
DARK, BLUE, LIGHT, ORANGE, GREY = "#000000", "#0072B2", "#9ED0F0", "#E69F00", "#666666"
P_REP, P_SIG = r"$p_\mathrm{rep}$", r"$p_\mathrm{sig}$"
# Users' labels are never read as mathematics; our own always are.
LITERAL: Final[dict[str, Any]] = {"parse_math": False, "usetex": False}
MATH: Final[dict[str, Any]] = {"parse_math": True}
_LINE_LENGTH, _MOST_LINES = 42, 4
_INCHES_PER_CHARACTER, _INCHES_PER_LINE = 0.075, 0.16


class RowLabels:
    """The rows' names, wrapped, with the room that they need in inches."""

    def __init__(self, results: Formatted) -> None:
        names, shared = row_names(results)
        names = [
            f"Pooled{name and ': '}{name}" if pooled else name
            for name, pooled in zip(names, results.pooled, strict=True)
        ]
        lines = [_wrap(name) for name in names]
        self.texts = ["\n".join(name) for name in lines]
        self.title = "\n".join(_wrap(shared))
        longest = max(len(line) for name in lines for line in name)
        self.width = longest * _INCHES_PER_CHARACTER
        self.height = len(names) * (max(map(len, lines)) * _INCHES_PER_LINE + 0.12)


def axes(ax: "Axes | None", width: float, height: float) -> "Axes":
    """Return the user's axes, or those of a new figure of this size in inches."""
    kind = require("matplotlib.axes", "plot").Axes
    if ax is None:
        pyplot = require("matplotlib.pyplot", "plot")
        _, ax = pyplot.subplots(figsize=(width, height), layout="constrained")
    if ax is None or not issubclass(type(ax), kind):
        raise TypeError(
            f"ax must be one matplotlib Axes, got {type(ax).__name__}. Take it from "
            "fig, ax = plt.subplots()."
        )
    ax.spines[["top", "right"]].set_visible(False)
    return ax


def name_rows(ax: "Axes", names: RowLabels) -> Floats:
    """Label the y axis with the first row on top, and return the rows' positions."""
    y = np.arange(len(names.texts), dtype=float)
    ax.set_yticks(y, names.texts, fontsize=9, **LITERAL)
    ax.set_ylim(y[-1] + 0.6, -0.6)
    ax.tick_params(axis="y", length=0)
    ax.spines["left"].set_visible(False)
    ax.set_title(names.title, loc="left", fontsize=10, **LITERAL)
    return y


def side_column(ax: "Axes", header: str, cells: list[str], points: float) -> None:
    """Write a column of numbers whose right edge is `points` beyond the axes."""
    style: dict[str, Any] = {
        "textcoords": "offset points",
        "ha": "right",
        "fontsize": 9,
    }
    ax.annotate(header, (1, 1), (points, 3), "axes fraction", **style, **MATH)
    for y, cell in enumerate(cells):
        at = ("axes fraction", "data")
        ax.annotate(cell, (1, y), (points, 0), at, va="center", **style, **LITERAL)


def legend_below(ax: "Axes", scenario: str = "") -> None:
    """Put the legend under the x axis' label, where it hides no data."""
    ax.legend(
        loc="upper center",
        bbox_to_anchor=(0.5, 0),
        borderaxespad=4.2,
        ncols=2,
        title=textwrap.fill(scenario, 64),
        title_fontsize=8,
        frameon=False,
        fontsize=9,
    )


def scenario(results: Formatted, *, size: bool = True) -> str:
    """Return what the forecasts assume, unless that is Killeen's default."""
    recorded = results.table.scenario.columns().keys() - {"level", "rep_alpha"}
    departs = recorded if size else recorded - {"n_ratio"}
    return " ".join(scenario_sentences(results, size=size)) if departs else ""


def set_scale(ax: "Axes", scale: str) -> None:
    """Make the x axis linear, or logarithmic with plain numbers on it."""
    if scale != "log":
        return
    ax.set_xscale("log")
    low, high = ax.get_xlim()
    steps = (1,) if high / low > 300 else (1, 2, 5) if high / low > 6 else ()
    ticker = require("matplotlib.ticker", "plot")
    ax.xaxis.set_major_locator(
        ticker.LogLocator(subs=steps, numticks=9)
        if steps
        else ticker.MaxNLocator(6, steps=[1, 2, 5, 10])
    )
    ax.xaxis.set_major_formatter(ticker.StrMethodFormatter("{x:,g}"))
    ax.xaxis.set_minor_locator(ticker.NullLocator())


def _wrap(name: str) -> list[str]:
    lines = textwrap.wrap(name, _LINE_LENGTH) or [""]
    # The end of a long name is often what tells it from its neighbours.
    return lines if len(lines) <= _MOST_LINES else [*lines[:2], "…", lines[-1]]
