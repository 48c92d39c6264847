"""The plots with a line per result: its intervals, or its replication's density."""

import re
from typing import TYPE_CHECKING

import numpy as np

from prep_adapters.core.effect_names import about
from prep_adapters.core.effects import INTERCEPT
from prep_adapters.report.plots import canvas
from prep_adapters.report.text import formats
from prep_adapters.report.text.formatted import Formatted
from prep_adapters.report.text.symbols import numerals
from prep_adapters.theory.arrays import Floats, Mask, known
from prep_adapters.theory.predictive import Replication

if TYPE_CHECKING:
    from matplotlib.axes import Axes

# An interval narrower than this share of the axis would look like a point.
_NARROWEST = 1 / 40
_STEPS = 300


def forest(results: Formatted, ax: "Axes | None", units: str) -> "Axes":
    """Draw each estimate with its confidence and replication intervals."""
    drawn, pooled = _has_interval(results), np.array(results.pooled)
    if not drawn.any():
        raise ValueError(
            "A forest plot needs estimates with standard errors, and no row has them. "
            "Give tidy estimate= and std_error=, or use kind='predictive'."
        )
    own, share = _in_own_units(results, units, drawn), _share(results)
    estimate, ci_low, ci_high, low, high = (
        _on_axis(results, name, own, drawn)
        for name in ("estimate", "ci_low", "ci_high", "ri_low", "ri_high")
    )
    pairs = zip(results.amounts("estimate"), results.intervals(), strict=True)
    sides = {
        f"Estimate [{share}RI]": [" ".join(pair).strip() for pair in pairs],
        canvas.P_REP: _p_reps(results),
    }
    ax, y = _rows_axes(results, ax, sides)
    _mark_null(ax, results, own, drawn)
    _replication_bars(ax, y, low, high, f"{share}replication interval (RI)")
    ax.hlines(
        y,
        ci_low,
        ci_high,
        canvas.DARK,
        lw=1.3,
        label=_sentence(f"{share}confidence interval"),
    )
    ax.plot(estimate[~pooled], y[~pooled], "o", color=canvas.DARK, markersize=4.5)
    for at in np.flatnonzero(pooled):  # a diamond as wide as the confidence interval
        corners = [ci_low[at], estimate[at], ci_high[at], estimate[at]]
        ax.fill(
            corners,
            y[at] + np.array([0, 0.32, 0, -0.32]),
            color=canvas.DARK,
            lw=0,
            zorder=3,
        )
    _finish(
        ax,
        results,
        own,
        _axis_name(results) if own else "Standard errors from no effect",
    )
    return ax


def comparison(results: Formatted, ax: "Axes | None", units: str) -> "Axes":
    """Draw each original, its replication interval and where the replication fell."""
    drawn = _has_interval(results) & known(results.array("rep_estimate"))
    if not drawn.any():
        raise ValueError(
            "kind='comparison' needs the result of compare, for estimates with "
            "standard errors. Use "
            "original.prep.compare(replication).prep.plot('comparison')."
        )
    own = _in_own_units(results, units, drawn)
    inside = results.array("inside") == 1
    estimate, low, high, again = (
        _on_axis(results, name, own, drawn)
        for name in ("estimate", "ri_low", "ri_high", "rep_estimate")
    )
    sides = {
        "Original": results.amounts("estimate"),
        "Replication": results.amounts("rep_estimate"),
    }
    ax, y = _rows_axes(results, ax, sides | {"Its $p$": results.p_values("rep_p")})
    _mark_null(ax, results, own, drawn)
    _replication_bars(ax, y, low, high, f"{_share(results)}replication interval")
    ax.plot(estimate, y, "o", color=canvas.DARK, markersize=4.5, label="Original")
    for rows, marker, colour, where in (
        (inside, "D", canvas.BLUE, "inside"),
        (~inside, "X", canvas.ORANGE, "outside"),
    ):
        if (rows & drawn).any():
            label = f"Replication, {where}"
            ax.plot(
                again[rows],
                y[rows],
                marker,
                color=colour,
                mec=canvas.DARK,
                mew=0.5,
                ms=6.5,
                label=label,
            )
    _finish(
        ax,
        results,
        own,
        _axis_name(results) if own else "The original's standard errors from no effect",
        size=False,
    )
    return ax


def predictive(results: Formatted, ax: "Axes | None", units: str) -> "Axes":
    """Draw each replication's density, shaded where it keeps the original's sign."""
    prediction = results.table.predict()
    e, forecast = prediction.effects, prediction.predictive
    scored, sign = known(e.z), np.where(e.z < 0, -1.0, 1.0)
    own = _in_own_units(results, units, scored)
    if own:
        replication = prediction.replication
        null = np.broadcast_to(e.null, results.size)
    else:  # z itself is an estimate with a standard error of 1
        centres = forecast.centres(forecast.z, np.ones(1))
        replication = Replication(forecast.weight, centres, forecast.sd, forecast.df)
        null = np.zeros(results.size)

    def convert(values: Floats) -> Floats:
        return e.from_working(values) if own else values

    low, high = replication.interval(0.99)
    steps = np.linspace(-0.25, 1.25, _STEPS + 1)[:, None]
    grid = low + steps * (high - low)
    edges = convert(grid)
    with np.errstate(invalid="ignore", divide="ignore"):
        area = np.diff([replication.below(x) for x in grid], axis=0)
        # On a log axis, equal areas must be equal chances.
        density = area / np.diff(
            grid if own and _axis_scale(results) == "log" else edges, axis=0
        )
    middles, null = (edges[1:] + edges[:-1]) / 2, convert(null)

    names, single = canvas.RowLabels(results), len(e.z) == 1
    if single:
        ax, y = canvas.axes(ax, 6, 3.8), np.zeros(1)
        ax.set_title(f"{names.title}\n{names.texts[0]}".strip(), **canvas.LITERAL)
        ax.set_ylabel("Density")
    else:
        ax = canvas.axes(ax, 5 + names.width, 1.9 + 1.25 * names.height)
        y = canvas.name_rows(ax, names) + 0.4
        density *= -0.85 / np.fmax.reduce(density)
        canvas.side_column(ax, canvas.P_REP, _p_reps(results), 36)
    shade = "Same sign as the original"
    if single:
        shade += f": {canvas.P_REP}{formats.relation(_p_reps(results)[0])}"
    for at in np.flatnonzero(scored & np.isfinite(low)):
        x, height = middles[:, at], y[at] + density[:, at]
        # Points beyond no effect are moved onto it, so the shading ends just there.
        kept = np.where(sign[at] * (x - null[at]) > 0, x, null[at])
        top = np.interp(kept, x, height)
        ax.fill_between(kept, y[at], top, color=canvas.LIGHT, lw=0, label=shade)
        ax.plot(x, height, color=canvas.DARK, lw=1)
        shade = "_"
    observed = results.array("estimate") if own else forecast.z
    ax.plot(observed, y, "^", color=canvas.DARK, ms=5, clip_on=False, label="Original")
    if single:
        ax.set_ylim(bottom=0)
    in_errors = "Replication's effect, in the original's standard errors"
    _mark_null(ax, results, own, scored)
    _finish(
        ax,
        results,
        own,
        f"{_axis_name(results)} in a replication" if own else in_errors,
    )
    return ax


def _replication_bars(
    ax: "Axes", y: Floats, low: Floats, high: Floats, label: str
) -> None:
    ax.hlines(y, low, high, canvas.LIGHT, lw=7, label=_sentence(label), zorder=1)


def _rows_axes(
    results: Formatted, ax: "Axes | None", sides: dict[str, list[str]]
) -> tuple["Axes", Floats]:
    """Return axes with a line for each row, and columns of numbers beside them."""
    names = canvas.RowLabels(results)
    widths = [
        max(*map(len, column), len(re.sub(r"\$.*", "pp", header))) * 5.5 + 14
        for header, column in sides.items()
    ]
    ax = canvas.axes(ax, 3.8 + names.width + sum(widths) / 72, 1.9 + names.height)
    y = canvas.name_rows(ax, names)
    for (header, column), edge in zip(sides.items(), np.cumsum(widths), strict=True):
        canvas.side_column(ax, header, numerals(column, "word"), edge)
    return ax, y


def _mark_null(ax: "Axes", results: Formatted, own: bool, drawn: Mask) -> None:
    ax.axvline(
        _nulls(results)[drawn][0] if own else 0, color=canvas.GREY, lw=0.8, ls="--"
    )


def _finish(
    ax: "Axes",
    results: Formatted,
    own: bool,
    label: str,
    *,
    size: bool = True,
) -> None:
    """Give the axis its scale and its name, and add the legend."""
    canvas.set_scale(ax, _axis_scale(results) if own else "linear")
    ax.set_xlabel(label, **canvas.LITERAL)
    canvas.legend_below(ax, canvas.scenario(results, size=size))


def _on_axis(results: Formatted, name: str, own: bool, drawn: Mask) -> Floats:
    """Return a column in the estimate's own units, or in standard errors."""
    e, values = results.effects, np.where(drawn, results.array(name), np.nan)
    return values if own else (e.to_working(values) - e.null) / e.std_error


def _has_interval(results: Formatted) -> Mask:
    return known(results.array("ri_low") + results.array("std_error"))


def _in_own_units(results: Formatted, units: str, drawn: Mask) -> bool:
    """Say whether the rows go on an axis in their own units, or in standard errors."""
    e = results.effects
    possible = (
        _has_interval(results)[drawn].all() and len(set(_nulls(results)[drawn])) == 1
    )
    if units == "estimate" and not possible:
        raise ValueError(
            "units='estimate' needs rows that all have an estimate and a standard "
            "error, tested against the same value. Select such rows, or use units='se'."
        )
    if units != "auto" or not possible:
        return units == "estimate"
    if len(set(np.broadcast_to(e.scale, results.size)[drawn])) > 1:
        return False
    if np.all(e.of_scale("unitless")) or any(results.pooled):
        return True
    low, high, null = (
        x[drawn]
        for x in (results.array("ri_low"), results.array("ri_high"), _nulls(results))
    )
    span = max(high.max(), null[0]) - min(low.min(), null[0])
    return len(low) == 1 or bool((high - low).min() >= span * _NARROWEST)


def _nulls(results: Formatted) -> Floats:
    return np.broadcast_to(
        results.effects.from_working(results.effects.null), results.size
    )


def _axis_scale(results: Formatted) -> str:
    scales = np.broadcast_to(results.effects.of_scale("axis"), results.size)
    return str(scales[_has_interval(results)][0])


def _axis_name(results: Formatted) -> str:
    e = results.effects
    rows = _has_interval(results) & (
        (e.term_type != INTERCEPT) | np.all(e.term_type == INTERCEPT)
    )
    titles = {
        about(name).title for name in np.broadcast_to(e.effect_name, results.size)[rows]
    }
    general = about(
        str(np.broadcast_to(e.of_scale("effect_name"), results.size)[0])
    ).title
    return titles.pop() if len(titles) == 1 else general


def _share(results: Formatted) -> str:
    levels = set(filter(None, results.levels()))
    return f"{levels.pop()} " if len(levels) == 1 else ""


def _p_reps(results: Formatted) -> list[str]:
    return [p or "\N{EM DASH}" for p in results.chances("p_rep")]


def _sentence(text: str) -> str:
    return text[0].upper() + text[1:]
