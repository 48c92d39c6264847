"""Results as fragments of a sentence, in APA style."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, TypeAlias

import numpy as np
import pandas as pd

from prep_adapters.checks.errors import check_choice
from prep_adapters.core.effect_names import RATE_DIFFERENCE
from prep_adapters.core.effects import CHI_SQUARE
from prep_adapters.core.notes import select_text
from prep_adapters.report.text import formats
from prep_adapters.report.text.effect_sizes import Effect, at_planned_size, with_effect
from prep_adapters.report.text.footnote import goals, qualifiers
from prep_adapters.report.text.formatted import Formatted
from prep_adapters.report.text.row_names import one_line
from prep_adapters.report.text.symbols import (
    ETA_SQUARED,
    MARKUPS,
    TAU_SQUARED,
    numerals,
    typeset,
)
from prep_adapters.theory.arrays import known

Extra: TypeAlias = Literal["ci", "descriptives"]
# A column of text, with one entry for each row.
_Texts: TypeAlias = list[str]


def apa(
    table: pd.DataFrame,
    *,
    markup: Literal["text", "markdown", "html", "latex"] = "text",
    effect: Effect = "auto",
    include: Extra | Sequence[Extra] = (),
) -> "pd.Series[str]":
    """Return each row as text for a results section, following APA 7.

    An interval belongs to the effect that is printed before it. The p value is
    two-sided and unadjusted; a column `p_adjusted` is shown after it. Any scenario but
    Killeen's is named at the end.

    Parameters
    ----------
    table : DataFrame
        A tidy table, or the result of `add`, `plan`, `pool`, `compare` or `joint`.
    markup : {"text", "markdown", "html", "latex"}
        All but "text" have italic symbols and subscripts. The LaTeX goes in running
        text and needs no package.
    effect : {"auto", "d", "estimate", "percent"}
        "auto" is what a journal expects: d for a t test, partial eta squared for F, r,
        and an odds, hazard or rate ratio for such a model. "d" changes t tests only,
        and "estimate" nothing. "percent" gives a difference of proportions in
        percentage points, and ratios and two groups' means as a relative lift.
    include : {"ci", "descriptives"} or list of them
        Add the confidence interval, or the groups' means and SDs.

    Returns
    -------
    Series
        One string per row, on the table's index. A row without a p_rep reads
        "no test" (a residual or a variance) or "not computed".

    Examples
    --------
    >>> import statsmodels.api as sm
    >>> import prep_adapters as prep
    >>> result = sm.datasets.spector.load_pandas().data.prep.ttest("PSI", "GPA")
    >>> print(result.prep.apa(include="ci")[0])
    t(24.37) = 0.21, p = .834, d = 0.08, 95% CI [-0.64, 0.80], p_rep = .56,
    95% RI [-0.99, 1.15]
    >>> omnibus = prep.tidy(prep.Effects(statistic=4, df_num=2, df=57))
    >>> omnibus.prep.apa(markup="markdown")[0]
    '*F*(2, 57) = 4.00, *p* = .024, *η*<sub>p</sub>² = .12, *p*<sub>rep</sub> = .95'
    """
    style = check_choice("markup", markup, MARKUPS)
    chosen = check_choice("effect", effect, Effect)
    extras = [
        check_choice("include", x, Extra)
        for x in ([include] if isinstance(include, str) else include)
    ]
    own = Formatted.of(table, "apa")
    writer = _Writer(
        at_planned_size(with_effect(own, chosen)),
        own,
        style,
        "ci" in extras,
        chosen == "auto",
    )
    texts = writer.joint() if own.joint else writer.rows()
    if "descriptives" in extras:
        texts = _joined("; ", writer.descriptives(), texts)
    scenarios = [x and f"({typeset(x, style)})" for x in qualifiers(own)]
    fragments = [
        gap or text
        for gap, text in zip(own.gaps, _joined(" ", texts, scenarios), strict=True)
    ]
    return pd.Series(
        fragments, index=own.table.owned.frame.index, name="apa", dtype=str
    )


@dataclass(frozen=True)
class _Writer:
    """Writes each row. `results` has the effect asked for, and `own` the table's."""

    results: Formatted
    own: Formatted
    markup: str
    with_ci: bool
    with_eta: bool

    def rows(self) -> _Texts:
        """Return each row as a test, or as the plan, pool or comparison that it is."""
        results, forecast = self.results, self._forecast()
        result = self._result()
        texts = _joined(", ", result, forecast)
        if any(results.pooled):
            result = _where(results.pooled, self._pool(), result)
            texts = _where(
                results.pooled, _joined("; next study: ", result, forecast), texts
            )
        if any(results.planned):
            texts = _where(
                results.planned, _joined("; ", result, self._plan(forecast)), texts
            )
        if any(results.compared):
            original = [f"original: {text}" for text in _joined(", ", result, forecast)]
            texts = _where(
                results.compared, _joined("; ", original, *self._verdicts()), texts
            )
        return texts

    def joint(self) -> _Texts:
        """Return each joint probability."""
        results = self.results
        ranges = [
            f"({x} under any dependence)"
            for x in numerals(results.ranges(), self.markup)
        ]
        joint = _joined(
            " ", self._stated("joint p_rep", results.chances("p_rep")), ranges
        )
        return _joined(
            ", ",
            self._stated("k", results.counts("k")),
            joint,
            self._stated("chance", results.luck()),
        )

    def descriptives(self) -> _Texts:
        """Return each group's mean and SD, or its proportion."""
        own, escape = self.own, MARKUPS[self.markup][0]
        e, sides = own.effects, []
        rates = own.each(
            np.isnan(e.detail("sd_group"))
            & np.isin(e.effect_name, [RATE_DIFFERENCE, "risk ratio"])
        )
        for side in ("group", "reference"):
            means, sds, sizes = (own.values(f"{x}_{side}") for x in ("mean", "sd", "n"))
            shares = [
                f"{formats.share(p)} of {n:,.0f}" if math.isfinite(p + n) else ""
                for p, n in zip(means, sizes, strict=True)
            ]
            numbers = _where(
                rates, numerals(shares, self.markup), self._moments(means, sds)
            )
            labels = [escape(one_line(x)) for x in own.words(side)]
            sides.append(
                [
                    text and ": ".join(filter(None, (label, text)))
                    for label, text in zip(labels, numbers, strict=True)
                ]
            )
        alone = (e.effect_name == "mean") & known(e.detail("d"))
        sample = self._moments(
            *(
                own.each(np.where(alone, x, np.nan))
                for x in (e.estimate, e.std_error * np.sqrt(e.n))
            )
        )
        found = _joined("; ", *sides, sample)
        if own.size and not any(found):
            raise ValueError(
                "include='descriptives' needs the groups' means, and no row has "
                "them. They come with ttest, pairwise and proportions, or the role "
                "mean_group=."
            )
        return found

    def _moments(self, means: list[float], sds: list[float]) -> _Texts:
        places = [formats.places_for(sd) for sd in sds]
        shown = (list(map(formats.number, values, places)) for values in (means, sds))
        return _joined(", ", *map(self._stated, ("M", "SD"), shown))

    def _result(self) -> _Texts:
        """Return the test and the effect. With no statistic, the effect comes first."""
        results, effect, test = self.results, self._effect(), self._test()
        p = _joined(
            ", ",
            self._stated("p", results.p_values()),
            self._stated("adjusted p", results.p_values("p_adjusted")),
        )
        eta = (
            self._stated(ETA_SQUARED, results.eta_squared())
            if self.with_eta and "F" in results.test_symbols
            else [""] * results.size
        )
        return _where(
            list(map(bool, test)),
            _joined(", ", test, p, effect, eta),
            _joined(", ", effect, p),
        )

    def _test(self) -> _Texts:
        results, dfs = self.results, self.results.dfs()
        if CHI_SQUARE in results.test_symbols:
            with_n = _joined(", ", dfs, self._stated("N", results.counts("n")))
            dfs = _where(
                [symbol == CHI_SQUARE for symbol in results.test_symbols], with_n, dfs
            )
        return self._each(results.test_symbols, results.statistics(), dfs)

    def _effect(self, *, with_ci: bool = False) -> _Texts:
        results = self.results
        dfs = _where(results.leads, results.dfs(), [""] * results.size)
        parts = [
            _joined(
                "",
                self._each(results.estimate_symbols, results.amounts("estimate"), dfs),
                results.units(),
            )
        ]
        e = self.own.effects
        if np.any(other := e.has_own_null):
            nulls = numerals(
                [f"{x:.6g}" for x in self.own.values("null_value")], self.markup
            )
            what = results.each(
                select_text((results.effects.scale != e.scale, "mean "))
            )
            parts.append(
                [
                    f"({x}tested against {null})" if o else ""
                    for x, null, o in zip(what, nulls, results.each(other), strict=True)
                ]
            )
        effect = _joined(" ", *parts)
        return (
            _joined(", ", effect, self._interval("ci"))
            if with_ci or self.with_ci
            else effect
        )

    def _forecast(self) -> _Texts:
        return _joined(
            ", ",
            self._stated("p_rep", self.results.chances("p_rep")),
            self._interval("ri"),
        )

    def _pool(self) -> _Texts:
        results = self.results
        spread = self._stated(
            TAU_SQUARED, list(map(formats.number, results.values("tau2")))
        )
        return _joined(
            ", ",
            self._stated("k", results.counts("k")),
            self._effect(with_ci=True),
            self._test(),
            self._stated("p", results.p_values()),
            _where(results.fixed, [""] * results.size, spread),
            self._stated("I²", [formats.share(x, 0) for x in results.values("i2")]),
        )

    def _plan(self, forecast: _Texts) -> _Texts:
        results, texts = self.results, []
        facts = (
            results.values("n_replication"),
            results.each(results.table.scenario.n_ratio),
            results.bound,
            results.pooled,
        )
        for n, ratio, bound, pooled, goal, ceiling, then in zip(
            *facts, goals(results), results.chances("ceiling"), forecast, strict=True
        ):
            if ratio == np.inf:
                verb = "may give" if bound else "gives"
                texts.append(
                    typeset(
                        f"no sample size {verb} {goal}, "
                        f"ceiling{formats.relation(ceiling or ' ')}",
                        self.markup,
                    )
                )
                continue
            most = "at most " if bound else ""
            whose = "a typical study's" if pooled else "the original's"
            size = f"{most}{ratio:.3g} times {whose} size"
            size = (
                f"planned N {'≤' if bound else '='} {n:,.0f} ({size})"
                if not math.isnan(n)
                else f"planned at {size}"
            )
            texts.append(
                typeset(f"{size} for {goal}; at that size ", self.markup) + then
            )
        return texts

    def _verdicts(self) -> list[_Texts]:
        results = self.results

        def p(symbol: str, name: str) -> _Texts:
            return self._stated(symbol, results.p_values(name))

        def estimate(name: str) -> _Texts:
            values = self._each(
                results.estimate_symbols, results.amounts(name), [""] * results.size
            )
            return [
                text and text + unit
                for text, unit in zip(values, results.units(), strict=True)
            ]

        signs = results.each(
            select_text(
                (results.array("same_sign") == 1, "same sign"),
                (results.array("rep_p") < 1, "opposite sign"),
                (True, "no sign"),
            )
        )
        places = [
            {1.0: "inside the RI", 0.0: "outside the RI"}.get(x, "")
            for x in results.values("inside")
        ]
        again = _joined(", ", estimate("rep_estimate"), p("p", "rep_p"), signs, places)
        combined = _joined(", ", estimate("combined_estimate"), p("p", "combined_p"))
        factors = self._stated(
            "replication BF", list(map(formats.factor, results.values("bayes_factor")))
        )
        return [
            [f"replication: {text}" for text in again],
            [text and f"combined: {text}" for text in combined],
            _joined(
                ", ",
                p("difference p", "difference_p"),
                p("sceptical p", "sceptical_p"),
                p("small-telescopes p", "telescope_p"),
                factors,
            ),
        ]

    def _interval(self, kind: str) -> _Texts:
        levels, limits = (
            numerals(x, self.markup)
            for x in (self.results.levels(), self.results.intervals(kind))
        )
        return [
            pair and f"{level} {kind.upper()} {pair}"
            for level, pair in zip(levels, limits, strict=True)
        ]

    def _stated(self, symbol: str, values: _Texts) -> _Texts:
        """Return "symbol = value" for each row that has a value."""
        symbol = typeset(symbol, self.markup)
        return [value and symbol + value for value in self._related(values)]

    def _each(self, symbols: _Texts, values: _Texts, dfs: _Texts) -> _Texts:
        """Return "symbol(df) = value" from each row's own symbol, df and value."""
        return [
            value and typeset(symbol, self.markup) + (df and f"({df})") + value
            for symbol, df, value in zip(
                symbols, dfs, self._related(values), strict=True
            )
        ]

    def _related(self, values: _Texts) -> _Texts:
        return numerals(
            [value and formats.relation(value) for value in values], self.markup
        )


def _joined(separator: str, *columns: _Texts) -> _Texts:
    return [separator.join(filter(None, row)) for row in zip(*columns, strict=True)]


def _where(rows: list[bool], these: _Texts, others: _Texts) -> _Texts:
    return [a if row else b for row, a, b in zip(rows, these, others, strict=True)]
