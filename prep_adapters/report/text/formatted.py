"""A table's numbers as text, column by column, for sentences, tables and plots."""

import math
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from prep_adapters.adapters.other_frames import to_pandas
from prep_adapters.adapters.reading import read_own_table
from prep_adapters.checks.frames import check_frame, texts
from prep_adapters.checks.rounding import rounding_error
from prep_adapters.core.agreement import check_forecasts
from prep_adapters.core.effect_names import about, standard_name
from prep_adapters.core.effects import (
    INTERCEPT,
    NO_TEST,
    NUMBER_FIELDS,
    TEXT_FIELDS,
    Effects,
)
from prep_adapters.core.evidence import is_standard
from prep_adapters.core.index_labels import with_user_labels
from prep_adapters.core.notes import INCONSISTENT, TOO_COARSE, select_text
from prep_adapters.core.ownership import OurColumns
from prep_adapters.core.prediction import (
    Prediction,
    can_forecast,
    confidence_limits,
    is_pooled,
)
from prep_adapters.core.table import Table, read_scenario
from prep_adapters.report.text import formats
from prep_adapters.theory.arrays import Floats, Ints, Mask, fill, known
from prep_adapters.theory.priors import FLAT

NOT_COMPUTED = "not computed"
_WHOLE = ("U", "W", "V", "T", "k")
_INTERVALS = ("ci_low", "ci_high", "ri_level", "ri_low", "ri_high")


@dataclass(frozen=True)
class Formatted:
    """Formats the columns of a table of any kind; "" where a row has nothing.

    `computed` holds the columns that stand in for the table's own, and `percent` marks
    the rows whose estimates are shown as percentages.
    """

    table: Table
    computed: dict[str, Floats] = field(default_factory=dict)
    percent: Any = False

    @classmethod
    def of(cls, frame: pd.DataFrame, verb: str) -> "Formatted":
        """Read a table, and check that what it would print is true of its rows."""
        owned = OurColumns.of(frame := check_frame(to_pandas(frame), verb))
        if owned.kind == "joint":
            rows = Effects(
                keys=owned.keys,
                index=frame.index,
                bound=owned.bound(),
                note=owned.texts("note"),
            )
            return cls(Table(owned, rows, read_scenario(owned)))
        table = read_own_table(frame, verb)
        check_forecasts(table.effects, table.owned, table.scenario)
        e = with_user_labels(table.effects, table.owned)
        results = cls(replace(table, effects=e))
        results._check_prior()
        return results._without_coarse_estimates()

    def _check_prior(self) -> None:
        """Raise if a prior is named beside forecasts that were made without it."""
        e, scenario = self.effects, self.table.scenario
        stale = (
            known(e.z) & can_forecast(e) & (e.term_type != INTERCEPT) & ~self.renewable
        )
        if scenario.prior == FLAT or not stale.any():
            return
        flat = Formatted(replace(self.table, scenario=replace(scenario, prior=FLAT)))
        gap = flat.forecast(stale).predictive.p_rep() - self.array("p_rep")
        if np.any(np.abs(gap) < 1e-6):
            raise ValueError(
                "This table names a prior, but its p_rep is that of the flat prior. "
                "Run .prep.predict() to renew the forecasts."
            )

    def _without_coarse_estimates(self) -> "Formatted":
        """Leave out the intervals, and estimates, that rounding has spoilt."""
        e = self.effects
        if not np.any(coarse := e.doubt == TOO_COARSE):
            return self
        spoilt = coarse & (self.rounding > 0.05 * np.abs(e.estimate))
        amounts = ["rep_estimate", "combined_estimate", "expected_estimate"]
        amounts += ["estimate", "mean_group", "mean_reference"]
        computed = {x: np.where(spoilt, np.nan, self.array(x)) for x in amounts}
        for name in (*_INTERVALS, "std_error", "true_low", "true_high"):
            computed[name] = np.where(coarse, np.nan, self.array(name))
        e = e.replace(estimate=computed["estimate"])
        return Formatted(replace(self.table, effects=e), computed)

    @cached_property
    def rounding(self) -> Floats:
        """Half the last decimal place of each row, if its user has rounded it; or 0."""
        columns = (self.table.owned.numbers(x) for x in ("z", "p_value", "p_rep"))
        return np.broadcast_to(rounding_error(*columns), self.size)

    @property
    def effects(self) -> Effects:
        """The rows."""
        return self.table.effects

    @property
    def size(self) -> int:
        """The number of rows."""
        return len(self.table.owned.frame)

    @property
    def joint(self) -> bool:
        """Whether this is the result of `joint`."""
        return self.table.owned.kind == "joint"

    def __contains__(self, name: str) -> bool:
        return name in self.table.owned or name in self.effects.details

    def forecast(self, rows: Mask) -> Prediction:
        """Return a fresh forecast of these rows, and NaN for the others."""
        z = np.broadcast_to(np.where(rows, self.effects.z, np.nan), self.size)
        return Prediction.of(self.effects.replace(z=z), self.table.scenario)

    @cached_property
    def renewable(self) -> Mask:
        """Which rows can be forecast afresh, with the p_rep that the table holds.

        A table from an earlier release may rest on an earlier fit of its prior.
        """
        rows = can_forecast(self.effects)
        if self.table.scenario.prior == FLAT:
            return rows
        gap = self.forecast(rows).predictive.p_rep() - self.array("p_rep")
        return np.asarray(np.abs(gap) <= 0.005)

    def showing(self, moved: Effects, rows: Any) -> "Formatted":
        """Return the table with `rows` on another scale, with their intervals on it."""
        if not np.any(rows) or not np.any(rows := rows & self.renewable):
            return self
        table = replace(self.table, effects=moved.where(rows, self.effects))
        forecast = Formatted(table).forecast(rows)
        columns = {x: v for x, v in forecast.columns().items() if x in _INTERVALS}
        if "true_low" in self:
            columns |= forecast.true_effect()
        if "expected_estimate" in self:
            columns["expected_estimate"] = forecast.expected_estimate()
        computed = {x: np.where(rows, v, self.array(x)) for x, v in columns.items()}
        return Formatted(table, computed, self.percent)

    def take(self, rows: Ints) -> "Formatted":
        """Return some of the rows."""
        owned = replace(self.table.owned, frame=self.table.owned.frame.iloc[rows])
        return Formatted(Table(owned, self.effects.take(rows), read_scenario(owned)))

    def each(self, values: Any) -> list[Any]:
        """Return one Python value for each row; those format fastest."""
        return list(np.broadcast_to(values, self.size).tolist())

    def array(self, name: str) -> Floats:
        """Return a numeric column, all NaN if the table lacks it."""
        if name not in self.computed:
            self.computed[name] = np.broadcast_to(self._find(name), self.size)
        return self.computed[name]

    def _find(self, name: str) -> Floats:
        e, owned = self.effects, self.table.owned
        if name in NUMBER_FIELDS and not self.joint:
            return np.asarray(getattr(e, name))
        if name in e.details:
            return e.detail(name)
        if name == "ri_level":
            return fill(
                owned.numbers(name),
                np.where(known(owned.numbers("ri_low")), 0.95, np.nan),
            )
        if name in ("ci_low", "ci_high") and name not in owned:
            return confidence_limits(e, self.array("ri_level"))[name == "ci_high"]
        return owned.numbers(name)

    def values(self, name: str) -> list[float]:
        """Return a numeric column as Python floats."""
        return self.each(self.array(name))

    def words(self, name: str) -> list[str]:
        """Return a text column, all "" if the table lacks it."""
        if name in TEXT_FIELDS:
            return self.each(getattr(self.effects, name))
        if name in self.effects.details:
            return self.each(texts(self.effects.details[name]))
        return self.each(self.table.owned.texts(name))

    @cached_property
    def bound(self) -> list[bool]:
        """Which rows' evidence is only a lower bound."""
        return self.each(self.effects.bound)

    @cached_property
    def pooled(self) -> list[bool]:
        """Which rows are the mean of several studies."""
        return self.each(is_pooled(self.effects))

    @cached_property
    def fixed(self) -> list[bool]:
        """Which rows are pools that take every study to share one true effect."""
        return self.each(is_pooled(self.effects) & (self.effects.df == np.inf))

    @cached_property
    def planned(self) -> list[bool]:
        """Which rows are plans."""
        return self.each(known(self.array("ceiling")))

    @cached_property
    def compared(self) -> list[bool]:
        """Which rows stand beside a finished replication."""
        return self.each(known(self.array("same_sign")))

    @cached_property
    def gaps(self) -> list[str]:
        """Why each row has no p_rep, or "" if it has one."""
        lacking = np.isnan(self.array("p_rep"))
        return self.each(
            select_text(
                (lacking & ~self.effects.tested, NO_TEST), (lacking, NOT_COMPUTED)
            )
        )

    @cached_property
    def leads(self) -> list[bool]:
        """Which estimates are their own statistic, as in r(48) = .30."""
        e = self.effects
        whole_df = np.isnan(e.df) | (np.isfinite(e.df) & (e.df == np.round(e.df)))
        return self.each(
            e.of_scale("within_one") & whole_df & ~is_pooled(e) & known(e.estimate)
        )

    @cached_property
    def test_symbols(self) -> list[str]:
        """The symbol of each row's statistic, or "" if it has none to show."""
        return self.each(np.where(self.leads, "", self.effects.statistic_name))

    @cached_property
    def estimate_symbols(self) -> list[str]:
        """What each row's estimate is called."""
        names, ratio = self.words("effect_name"), self.each(self._offset != 0)
        rows = zip(names, self.each(self.percent), ratio, strict=True)
        return [
            _percent_name(name) if percent and is_ratio else about(name).symbol
            for name, percent, is_ratio in rows
        ]

    @cached_property
    def _offset(self) -> Floats:
        """What no effect is, from which a percentage is counted."""
        return self.effects.of_scale("null")

    def _shown(self, values: Floats) -> Floats:
        return np.where(self.percent, 100 * (values - self._offset), values)

    @cached_property
    def places(self) -> list[int]:
        """The decimals that each row's precision deserves."""
        low, high, estimate = (
            self._shown(self.array(x)) for x in ("ri_low", "ri_high", "estimate")
        )
        # The short arm, since a ratio's long one can dwarf its estimate.
        size = fill(
            np.minimum(np.abs(high - estimate), np.abs(estimate - low)),
            np.abs(estimate),
        )
        # d and ratios are read to two decimals for longer than other numbers are.
        e = self.effects
        size = np.where(
            e.of_scale("unitless")
            & ~e.of_scale("within_one")
            & ~np.asarray(self.percent),
            5 * size,
            size,
        )
        places = np.array(list(map(formats.places_for, size.tolist())), int)
        return self.each(
            np.where(self.percent & (size >= 1), np.minimum(places, 1), places)
        )

    def statistics(self) -> list[str]:
        """Return the statistics; a count or a rank sum that is whole prints as such."""
        return [
            symbol and (formats.count if symbol in _WHOLE else formats.fixed)(value)
            for symbol, value in zip(
                self.test_symbols, self.values("statistic"), strict=True
            )
        ]

    def dfs(self) -> list[str]:
        """Return the degrees of freedom, such as "58" or "2, 57"."""
        shown = is_standard(self.effects.statistic_name) | ~self.effects.tested
        rows = zip(
            self.counts("df_num"), self.counts("df"), self.each(shown), strict=True
        )
        return [
            ", ".join(filter(None, (a, b))) if wanted else "" for a, b, wanted in rows
        ]

    def counts(self, name: str) -> list[str]:
        """Return a column of sizes or degrees of freedom, where they are finite."""
        values = self.values(name)
        shown = {v: formats.count(v) for v in set(values) if math.isfinite(v)}
        return [shown.get(value, "") for value in values]

    def p_values(self, name: str = "p_value") -> list[str]:
        """Return p values. The row's own is marked if it is a limit, or corrected."""
        if name != "p_value":
            rows = zip(self.values(name), self.each(self.rounding), strict=True)
            return [formats.p_value(p, error=error) for p, error in rows]
        marks = select_text(
            (np.isnan(self.array(name)), ""),
            (self.inconsistent, " (inconsistent)"),
            (np.array(self.words("correction"), object) != "", " (corrected)"),
        )
        own = zip(self.values(name), self.bound, self.each(marks), strict=True)
        return [formats.p_value(p, at_most=bound) + mark for p, bound, mark in own]

    @cached_property
    def inconsistent(self) -> Mask:
        """Which rows are bounds because the numbers that were reported disagree."""
        noted = [INCONSISTENT in note for note in self.effects.note.flat]
        return np.asarray(self.effects.bound & np.array(noted, bool))

    def chances(self, name: str, *, lower: bool = True) -> list[str]:
        """Return probabilities, which in a bounded row are `lower` bounds, or upper."""
        return [
            formats.probability(
                p, at_least=bounded and lower, at_most=bounded and not lower
            )
            for p, bounded in zip(self.values(name), self.bound, strict=True)
        ]

    def amounts(self, name: str, *, limit: bool = False) -> list[str]:
        """Return a column that is in the estimate's units."""
        values = self._shown(self.array(name))
        within_one = self.effects.of_scale("within_one")
        suffix = select_text((self.percent & (self._offset != 0), "%"))
        # The limits of a small ratio can differ greatly, so each finds its own places.
        small = (self._offset != 0) & (suffix == "") & (self.array("estimate") < 0.1)
        places = np.where(small, np.array(None), self.places)
        rows = zip(*map(self.each, (values, within_one, suffix, places)), strict=True)
        return [
            (formats.correlation if r else formats.number)(value, places, limit=limit)
            + ("" if np.isnan(value) else unit)
            for value, r, unit, places in rows
        ]

    def units(self) -> list[str]:
        """Return the words that follow an estimate, if any."""
        return self.each(
            select_text((self.percent & (self._offset == 0), " percentage points"))
        )

    def intervals(self, kind: str = "ri") -> list[str]:
        """Return the limits of "ri", "ci" or "true" as "[low, high]"."""
        low, high = (
            self.amounts(f"{kind}_{end}", limit=True) for end in ("low", "high")
        )
        rows = zip(low, high, self.each(known(self.effects.estimate)), strict=True)
        return [
            f"[{a}, {b}]" if a and b and has_estimate else ""
            for a, b, has_estimate in rows
        ]

    def levels(self) -> list[str]:
        """Return the intervals' levels."""
        levels = self.values("ri_level")
        shown = {x: formats.percent(x) for x in set(levels) if not np.isnan(x)}
        return [shown.get(level, "") for level in levels]

    def eta_squared(self) -> list[str]:
        """Return partial eta squared, for the F tests that have one."""
        e = self.effects
        with np.errstate(all="ignore"):
            from_f = 1 / (1 + e.df / (e.statistic * e.df_num))
        # Welch's F is no ratio of sums of squares, and its df are not whole.
        classic = (e.df == np.round(e.df)) | np.array(
            self.words("correction"), object
        ).astype(bool)
        value = fill(
            self.array("eta_squared"),
            np.where((e.statistic_name == "F") & classic, from_f, np.nan),
        )
        value = np.where(
            self.rounding > 0.1 * value, np.where(classic, from_f, np.nan), value
        )
        return [formats.probability(x, 3 if x < 0.01 else 2) for x in self.each(value)]

    def luck(self) -> list[str]:
        """Return a joint table's chance level, with the places that 1/8 needs."""
        # The nudge rounds 1/16 up to .063, as a reader would.
        return [formats.probability(p + 1e-12, 3) for p in self.values("chance")]

    def ranges(self) -> list[str]:
        """Return the least and the most that a joint p_rep can be."""
        limits = (self.chances("p_rep_min"), self.chances("p_rep_max"), self.bound)
        # If a p_rep is only a lower bound, so is p_rep_max: it limits nothing.
        return [
            low if bound or low == high else f"{low} to {high}"
            for low, high, bound in zip(*limits, strict=True)
        ]


def _percent_name(ratio: str) -> str:
    what = {"odds ratio": "odds", "hazard ratio": "hazard"}.get(standard_name(ratio))
    return f"change in {what}" if what else "lift"
