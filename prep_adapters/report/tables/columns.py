"""The numeric columns of a publication table: header, cells and meaning."""

import re
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from prep_adapters.core.effects import INTERCEPT
from prep_adapters.core.scenario import RECORDED
from prep_adapters.report.text import formats
from prep_adapters.report.text.footnote import goals
from prep_adapters.report.text.formatted import NOT_COMPUTED, Formatted
from prep_adapters.report.text.symbols import ETA_SQUARED, TAU_SQUARED
from prep_adapters.theory.arrays import Floats, fill

_WORDS = ("difference", "estimate", "statistic", "ratio")
_VERDICTS = {
    "difference_p": (
        "p_diff",
        "p_diff = p for the difference between the two studies.",
    ),
    "combined_p": ("p_comb", "p_comb = p of the two studies combined."),
    "sceptical_p": ("p_s", "p_s = one-sided sceptical p."),
    "telescope_p": (
        "p_tel",
        "p_tel = small-telescopes p; a small one counts against the original.",
    ),
}


@dataclass(frozen=True)
class Column:
    """One printed column.

    Its cells are a user's labels, bare numbers, or numbers among symbols. An optional
    column is printed only on request. Columns with one `spanner` stand under it.
    Among symbols, the cells at `label_rows` are a user's labels.
    """

    header: str
    cells: list[str]
    meaning: str = ""
    kind: Literal["label", "number", "symbols"] = "number"
    optional: bool = False
    spanner: str = ""
    label_rows: tuple[int, ...] = ()


_Columns = dict[str, Column]
# A comparison is about its verdicts, so it shows these only on request.
_LESSER = ("statistic", "df", "std_error", "d", "p_sig")


def number_columns(results: Formatted, *, every: bool) -> dict[str, Column]:
    """Return the columns that say something, in order, by their tidy names.

    Optional ones that take time to work out are left out, unless `every` is asked for.
    """
    if results.joint:
        found = _joint(results)
    else:
        found = (
            _tests(results) | _pool(results) | _forecasts(results) | _scenario(results)
        )
        found |= _comparison(results) | (_extras(results) if every else {})
    if any(results.compared):
        found |= {x: replace(found[x], optional=True) for x in _LESSER if x in found}
    return {name: column for name, column in found.items() if any(column.cells)}


def interval_column(results: Formatted, kind: str, of: str = "") -> Column:
    """Return the column of "ri" or "ci"; `of` names its effect, if need be."""
    intervals = results.intervals(kind)
    header = f"{_shared(results.levels(), intervals)} {kind.upper()}".lstrip()
    meaning = "CI = confidence interval." if kind == "ci" else ""
    return Column(f"{header} of {of}" if of else header, intervals, meaning)


def _tests(results: Formatted) -> _Columns:
    found: _Columns = {}
    e = results.effects
    found["k"] = Column("k", results.counts("k"), "k = number of studies.")
    sizes, dfs = results.counts("n"), results.dfs()
    found["n"] = Column("N", sizes, optional=all(dfs) or len(set(sizes)) == 1)
    names, estimates = results.estimate_symbols, results.amounts("estimate")
    header = _shared(names, _without_gaps(results, estimates))
    if any(results.units()):
        names = [
            f"{x} (points)" if unit else x
            for x, unit in zip(names, results.units(), strict=True)
        ]
        header = _shared(names, _without_gaps(results, estimates))
    # Estimates in one kind of units can share a header; others must say what they are.
    if not header and np.any(e.of_scale("unitless")):
        found["estimate"] = _mixed("Estimate", names, estimates)
    else:
        found["estimate"] = Column(header or "Estimate", estimates)
    if np.any(e.has_own_null):
        found["null_value"] = Column("Test value", results.amounts("null_value"))
    ds = list(
        map(
            formats.fixed,
            results.each(np.where(e.scale == "d", np.nan, results.array("d"))),
        )
    )
    ds = [] if header == "d" else ds
    # An error on another working scale would mislead beside its estimate.
    own_units = results.each(e.of_scale("working_name") == "")
    errors = [
        x if own else ""
        for x, own in zip(results.amounts("std_error"), own_units, strict=True)
    ]
    found["std_error"] = Column("SE", errors, optional=any(ds))
    if not all(own_units):
        found["ci"] = interval_column(results, "ci")
    symbols, statistics = results.test_symbols, results.statistics()
    if symbol := _shared(symbols, statistics):
        found["statistic"] = Column(symbol, statistics)
    else:
        found["statistic"] = _mixed("Statistic", symbols, statistics)
    found["df"] = Column("df", dfs)
    meaning = "The p values are two-sided" + (
        " and unadjusted." if results.size > 1 else "."
    )
    found["p_value"] = Column("p", results.p_values(), meaning)
    if "p_adjusted" in results:
        meaning = "Adjusted p allows for multiple comparisons."
        found["p_adjusted"] = Column(
            "Adjusted p", results.p_values("p_adjusted"), meaning
        )
    if "F" in symbols:
        found["eta_squared"] = Column(ETA_SQUARED, results.eta_squared())
    found["p_rep"] = Column("p_rep", _p_reps(results))
    if not _shared(results.levels(), results.intervals()):
        found["ri_level"] = Column("Level", results.levels())
    found["ri"] = interval_column(results, "ri")
    found["d"] = Column("d", ds)
    return found


def _extras(results: Formatted) -> _Columns:
    found: _Columns = {}
    found["ci"] = replace(interval_column(results, "ci"), optional=True)
    for side in ("group", "reference"):
        places = [
            formats.places_for(x)
            for x in results.each(
                fill(results.array(f"sd_{side}"), results.array(f"mean_{side}") / 10)
            )
        ]
        for name, symbol in (("mean", "M"), ("sd", "SD")):
            shown = list(map(formats.number, results.values(f"{name}_{side}"), places))
            found[f"{name}_{side}"] = Column(f"{symbol}_{side}", shown, optional=True)
        found[f"n_{side}"] = Column(
            f"N_{side}", results.counts(f"n_{side}"), optional=True
        )
    ratios = _limited(list(map(formats.fixed, results.values("llr"))), results, "< ")
    found["llr"] = Column(
        "LLR",
        ratios,
        "LLR = log-likelihood ratio of no effect to the observed effect.",
        optional=True,
    )
    meaning = "Expected = a replication's expected estimate."
    found["expected_estimate"] = Column(
        "Expected", results.amounts("expected_estimate"), meaning, optional=True
    )
    meaning = "PI = prediction interval for a new study's true effect."
    found["true"] = Column("PI", results.intervals("true"), meaning, optional=True)
    meaning = (
        "p_both = probability that old and new data together have p < "
        f"{_recorded(results.table.scenario.alpha)}."
    )
    found["p_sig_combined"] = Column(
        "p_both", results.chances("p_sig_combined"), meaning, optional=True
    )
    return found


def _forecasts(results: Formatted) -> _Columns:
    if "p_sig" not in results:
        return {}
    found: _Columns = {}
    alpha = _recorded(results.table.scenario.alpha)
    strong = _recorded(fill(results.array("rep_strong"), 0.8))
    # What each forecast is the chance of, and whether a bounded row understates it.
    events = {
        "p_sig": (f"has p < {alpha} with the same sign", True),
        "p_support": (f"has its own p_rep above {strong}, with the same sign", True),
        "p_contradict": (
            f"has its own p_rep above {strong}, with the opposite sign",
            False,
        ),
        "p_nil": ("favors neither sign", False),
    }
    for name, (event, lower) in events.items():
        meaning = f"{name} = probability that a replication {event}."
        found[name] = Column(name, results.chances(name, lower=lower), meaning)
    if "p_between" in results:
        limits = zip(
            fill(results.array("between_low"), -np.inf),
            fill(results.array("between_high"), np.inf),
            strict=True,
        )
        inside = list(map(formats.probability, results.values("p_between")))
        ranges = {_range(*pair) for pair, p in zip(limits, inside, strict=True) if p}
        claim = ranges.pop() if len(ranges) == 1 else "in the chosen range"
        moved = results.effects.scale != results.table.owned.texts("scale")
        if np.any(moved | results.percent):
            claim += ", in the units that were given to predict"
        found["p_between"] = Column(
            "p_between", inside, f"p_between = probability of an estimate {claim}."
        )
    utility = list(map(formats.number, results.values("expected_utility")))
    found["expected_utility"] = Column(
        "Utility", utility, "Utility = expected utility of a replication."
    )
    return found


def _scenario(results: Formatted) -> _Columns:
    """Return the plan, and any part of the scenario that differs between rows."""
    found: _Columns = {}
    scenario, planned = results.table.scenario, any(results.planned)

    def varying(header: str, values: list[str], meaning: str = "") -> Column:
        values = _without_gaps(results, values)
        kind: Literal["number", "symbols"] = "number" if meaning else "symbols"
        effects = results.each(results.effects.term_type != INTERCEPT)
        distinct = {
            x for x, effect in zip(values, effects, strict=True) if x and effect
        }
        return Column(header, values, meaning, kind, optional=len(distinct) < 2)

    if "n_ratio" in results:
        ratios = list(map(formats.number, results.each(scenario.n_ratio)))
        column = varying(
            "Size ratio",
            ratios,
            "Size ratio = the replication's "
            f"{'precision' if any(results.compared) else 'size'} over the original's.",
        )
        if planned:
            meaning = column.meaning[:-1] + ", at which the forecasts are made"
            meaning += (
                " (∞: no size reaches the target)." if "∞" in "".join(ratios) else "."
            )
            column = Column(
                column.header, _limited(column.cells, results, "≤ "), meaning
            )
        found["n_ratio"] = column
    if planned:
        aims = [
            goal if row else ""
            for goal, row in zip(goals(results), results.planned, strict=True)
        ]
        aim = _shared(aims, aims)
        sizes = [formats.fixed(n, 0) for n in results.values("n_replication")]
        meaning = "N_rep = subjects (or pairs) needed in all."
        found["n_replication"] = Column(
            "N_rep", _limited(sizes, results, "≤ "), meaning
        )
        meaning = "Ceiling = chance of success with an infinitely large replication."
        found["ceiling"] = Column(
            "Ceiling",
            results.chances("ceiling"),
            meaning + (f" The target is {aim}." if aim else ""),
        )
        found["plan_target"] = Column(
            "Target", aims, kind="symbols", optional=bool(aim)
        )
    for name, header, meaning in (
        ("realization_variance", "RV", "RV = realization variance."),
        ("alpha", "Alpha", "Alpha = the replication's significance level."),
        ("sites", "Sites", "Sites = number of sites that share the replication."),
    ):
        if (column_name := RECORDED[name][0]) in results:
            found[column_name] = varying(
                header,
                [f"{x:.4g}" for x in results.each(getattr(scenario, name))],
                meaning,
            )
    if "prior" in results:
        names = scenario.of_prior(
            lambda prior: re.sub(r"\(weights.*|mean=|variance=", "", str(prior))
        )
        found["prior"] = varying("Prior", results.each(names))
    return found


def _pool(results: Formatted) -> _Columns:
    if not any(results.pooled):
        return {}
    found: _Columns = {}
    working = " or ".join(
        sorted(set(results.each(results.effects.of_scale("working_name"))) - {""})
    )
    meaning = f"{TAU_SQUARED} = variance of the true effect between studies" + (
        f", on {working}." if working else "."
    )
    found["tau2"] = Column(
        TAU_SQUARED, list(map(formats.number, results.values("tau2"))), meaning
    )
    found["q"] = Column(
        "Q",
        list(map(formats.fixed, results.values("q"))),
        "Q = heterogeneity statistic.",
    )
    shares = [formats.share(x, 0) for x in results.values("i2")]
    found["i2"] = Column(
        "I²", shares, "I² = share of the variance that is between studies."
    )
    return found


def _comparison(results: Formatted) -> _Columns:
    if not any(results.compared):
        return {}
    found: _Columns = {}
    found["rep_estimate"] = Column("Replication", results.amounts("rep_estimate"))
    found["rep_p"] = Column("Its p", results.p_values("rep_p"))
    for name, header in (
        ("same_sign", "Same sign"),
        ("significant", "Significant"),
        ("inside", "In RI"),
    ):
        answers = [
            "" if np.isnan(x) else "yes" if x else "no" for x in results.values(name)
        ]
        found[name] = Column(header, answers, optional=name != "inside")
    found["combined_estimate"] = Column(
        "Combined", results.amounts("combined_estimate"), optional=True
    )
    for name, (header, meaning) in _VERDICTS.items():
        found[name] = Column(
            header, results.p_values(name), meaning, optional=name == "combined_p"
        )
    factors = list(map(formats.factor, results.values("bayes_factor")))
    found["bayes_factor"] = Column(
        "BF",
        factors,
        "BF = replication Bayes factor for the original's effect against none.",
    )
    return found


def _joint(results: Formatted) -> _Columns:
    found: _Columns = {}
    found["k"] = Column("k", results.counts("k"), "k = number of results.")
    meaning = "Joint p_rep = probability that all keep their sign in a replication."
    found["p_rep"] = Column("Joint p_rep", _p_reps(results), meaning)
    found["range"] = Column(
        "Range",
        results.ranges(),
        "Range = its limits under any dependence among the results.",
    )
    found["chance"] = Column(
        "Chance",
        results.luck(),
        "Chance = probability that all keep their sign by luck.",
    )
    meaning = (
        "Joint p_sig = probability that all have p < "
        f"{_recorded(results.table.scenario.alpha)} with the same sign."
    )
    found["p_sig"] = Column("Joint p_sig", results.chances("p_sig"), meaning)
    return found


def _p_reps(results: Formatted) -> list[str]:
    rows = zip(results.chances("p_rep"), results.gaps, strict=True)
    return ["\N{EM DASH}" if gap == NOT_COMPUTED else p for p, gap in rows]


def _recorded(levels: Floats) -> str:
    return " or ".join(map(formats.level, np.unique(levels)))


def _range(low: float, high: float) -> str:
    if np.isfinite(low) and np.isfinite(high):
        return f"between {low:g} and {high:g}"
    return (
        f"above {low:g}"
        if np.isfinite(low)
        else f"below {high:g}"
        if np.isfinite(high)
        else "in the chosen range"
    )


def _without_gaps(results: Formatted, values: list[str]) -> list[str]:
    return [
        "" if gap else value for value, gap in zip(values, results.gaps, strict=True)
    ]


def _shared(names: list[str], values: list[str]) -> str:
    """Return the one name that all rows with a value share, as a header, or ""."""
    used = {name for name, value in zip(names, values, strict=True) if value}
    name = used.pop() if len(used) == 1 else ""
    return name.capitalize() if name in _WORDS else name


def _mixed(header: str, names: list[str], values: list[str]) -> Column:
    """Return a column in which each row says what its number is."""
    cells = [
        f"{name} = {value}"
        if value and name not in ("estimate", "statistic")
        else value
        for name, value in zip(names, values, strict=True)
    ]
    return Column(header, cells, kind="symbols")


def _limited(values: list[str], results: Formatted, relation: str) -> list[str]:
    """Mark the values of bounded rows as limits."""
    rows = zip(values, results.bound, strict=True)
    return [relation + value if value and bound else value for value, bound in rows]
