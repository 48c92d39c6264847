"""Results in plain language, for a reader who is no statistician."""

import functools
import math
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np
import pandas as pd

from prep_adapters.checks.errors import check_choice
from prep_adapters.core.effect_names import EFFECT_NAMES, RATE_DIFFERENCE, about
from prep_adapters.core.effects import NO_TEST
from prep_adapters.core.notes import MIXED_SCENARIOS, OMNIBUS, SHARED_DATA, UNREACHABLE
from prep_adapters.core.scenario import RECORDED
from prep_adapters.report.text import formats
from prep_adapters.report.text.effect_sizes import (
    at_planned_size,
    with_effect,
    with_ratios,
)
from prep_adapters.report.text.footnote import goals, learned_elsewhere, prior_names
from prep_adapters.report.text.formatted import Formatted
from prep_adapters.report.text.row_names import keyed, label_columns
from prep_adapters.theory import designs
from prep_adapters.theory.priors import FLAT

_UNITS = {designs.PAIRED: "pairs", designs.CLUSTERED: "subjects or clusters"}
_CAVEAT = (
    "This forecasts a repeat of the study; it does not show that the effect matters, "
    "or that the study was sound."
)


def explain(
    table: pd.DataFrame, *, effect: Literal["auto", "percent"] = "auto"
) -> "pd.Series[str]":
    """Return a short paragraph for each row, in plain language.

    For a plan it is the statement that a preregistration needs. For a comparison it
    says what the verdicts together do and do not show.

    Parameters
    ----------
    table : DataFrame
        A tidy table, or the result of `add`, `predict`, `plan`, `pool`, `compare` or
        `joint`.
    effect : {"auto", "percent"}
        "percent" gives ratios, and two groups' means, as a relative lift.

    Returns
    -------
    Series
        One paragraph per row, on the table's index.

    Examples
    --------
    >>> import prep_adapters as prep
    >>> lift = prep.Effects(term="lift", estimate=0.4, std_error=0.2, n=100)
    >>> print(prep.tidy(lift).prep.plan().prep.explain().item())
    lift: The study's estimate was 0.40 (p = .046). The replication will have 352
    subjects in all (about 3.52 times the size of the original), which gives an 80%
    chance of p < .05 with the same sign (two-sided). That chance allows for ...
    """
    own = Formatted.of(table, "explain")
    as_lift = check_choice("effect", effect, ["auto", "percent"]) == "percent"
    results = at_planned_size(
        with_effect(own, "percent") if as_lift else with_ratios(own)
    )
    computed = dict(results.computed)
    if "p_sig" not in own:
        computed["p_sig"] = own.forecast(own.renewable).predictive.p_sig()
    percent = results.percent | (results.effects.effect_name == RATE_DIFFERENCE)
    columns = _Columns(Formatted(results.table, computed, percent))
    paragraphs = [_Row(columns, at).paragraph() for at in range(results.size)]
    return pd.Series(
        paragraphs, index=own.table.owned.frame.index, name="explain", dtype=str
    )


class _Columns:
    """The table's columns as text, each formatted once and only if it is used."""

    def __init__(self, results: Formatted) -> None:
        self.results, scenario = results, results.table.scenario
        self.amounts = functools.cache(results.amounts)
        self.values = functools.cache(results.values)
        self.words = functools.cache(results.words)
        self.p_values = functools.cache(results.p_values)
        self.levels = results.levels()
        self.units = results.units()
        is_lift = results.percent & (results.effects.of_scale("null") != 0)
        self.lifts: list[str] = results.each(
            np.where(is_lift, results.estimate_symbols, "")
        )
        self.goals = goals(results)
        null = results.effects.from_working(results.effects.null)
        self.null = results.each(np.where(is_lift, 100 * (null - 1), null))
        self.scenario = {
            name: results.each(getattr(scenario, name)) for name in RECORDED
        }
        self.learned_elsewhere = results.each(scenario.of_prior(learned_elsewhere))
        self.priors = results.each(
            scenario.of_prior(lambda x: "" if x == FLAT else prior_names(x)[1])
        )
        named = [
            keyed(*column) for column in label_columns(results) if column[0] != "Row"
        ]
        self.names = [
            ", ".join(filter(None, parts)) for parts in zip(*named, strict=True)
        ] or [""] * results.size


@dataclass(frozen=True)
class _Row:
    """Writes about one row."""

    columns: _Columns
    at: int

    def paragraph(self) -> str:
        results = self.columns.results
        name = self.columns.names[self.at]
        if gap := results.gaps[self.at]:
            why = self._word("note")
            what = (
                "This row tests nothing"
                if gap == NO_TEST
                else "No forecast could be made"
            )
            sentences = [f"{what}: {why}." if why else f"{what}."]
        elif results.joint:
            sentences = self._joint()
        elif results.compared[self.at]:
            sentences = self._comparison()
        elif results.planned[self.at]:
            sentences = [self._finding(), *self._plan(), self._assumptions()]
        else:
            sentences = [
                self._finding(),
                *self._forecast(),
                self._assumptions(),
                _CAVEAT,
            ]
        return (f"{name}: " if name else "") + " ".join(filter(None, sentences))

    def _value(self, name: str) -> float:
        return self.columns.values(name)[self.at]

    def _word(self, name: str) -> str:
        return self.columns.words(name)[self.at]

    def _option(self, name: str) -> float:
        return float(self.columns.scenario[name][self.at])

    def _amount(self, name: str) -> str:
        shown = self.columns.amounts(name, limit=name.endswith(("_low", "_high")))[
            self.at
        ]
        return shown and shown + self.columns.units[self.at]

    def _p(self, name: str = "p_value") -> str:
        return "p" + formats.relation(self.columns.p_values(name)[self.at])

    def _chance(self, name: str) -> str:
        p = self._value(name)
        if self._bound:
            return f"at least {min(math.floor(100 * p + 1e-9), 99)}%"
        return (
            "over 99%" if p >= 0.995 else "under 1%" if p < 0.005 else f"about {p:.0%}"
        )

    @cached_property
    def _bound(self) -> bool:
        return self.columns.results.bound[self.at]

    @cached_property
    def _pooled(self) -> bool:
        return self.columns.results.pooled[self.at]

    @cached_property
    def _effect(self) -> str:
        name = self._word("effect_name")
        if self.columns.lifts[self.at]:
            return self.columns.lifts[self.at]
        if name and name not in EFFECT_NAMES:
            return name
        title = about(name).title
        return f"effect size ({title})" if "'" in title else title.lower()

    def _finding(self) -> str:
        if not self._amount("estimate"):
            return f"The study's result was {self._p()}."
        finding = f"{self._effect} was {self._amount('estimate')} ({self._p()})"
        if not self._pooled:
            return f"The study's {finding}."
        share = formats.share(self._value("i2"), 0)
        spread = (
            f" About {share} of the variation among their results is more than chance "
            "would give."
            if share
            else ""
        )
        return f"Across {self._value('k'):.0f} studies, the pooled {finding}.{spread}"

    def _again(self) -> str:
        """Return the replication that is imagined, as the subject of a sentence."""
        ratio = self._option("n_ratio")
        typical = "a typical one" if self._pooled else "this one"
        size = "as large" if ratio == 1 else f"{ratio:.3g} times as large"
        study = (
            "an infinitely large new study"
            if ratio == np.inf
            else f"a new study {size} as {typical}"
        )
        return f"{study}{self._sites()}," if self._sites() else study

    def _sites(self) -> str:
        sites = self._option("sites")
        return f", spread over {sites:.0f} sites" if sites > 1 else ""

    def _forecast(self) -> list[str]:
        if OMNIBUS in self._word("note") or self._value("df_num") > 1:
            return [
                "The test compares several things at once, so it has no one "
                "direction to repeat. By convention its p_rep is "
                f"{self._chance('p_rep')}, which is only a rough guide."
            ]
        null, side = self.columns.null[self.at], "in the same direction"
        if self._amount("ri_low") and self._amount("estimate"):
            side += f" ({'below' if self._value('z') < 0 else 'above'} {null:.6g})"
        sentences = [
            f"The chance that {self._again()} points {side} is "
            f"{self._chance('p_rep')}, where a coin toss would give 50%."
        ]
        if not math.isnan(self._value("p_sig")):
            alpha = formats.level(self._option("alpha"))
            sentences.append(
                f"The chance that it is statistically significant (p < {alpha}) in "
                f"that direction is {self._chance('p_sig')}."
            )
        if self._amount("ri_low") and self._amount("estimate"):
            low = self._amount("ri_low").removesuffix(self.columns.units[self.at])
            sentences.append(
                f"The chance is {self.columns.levels[self.at]} that its "
                f"{self._effect} falls between {low} and "
                f"{self._amount('ri_high')}."
            )
        return sentences

    def _assumptions(self) -> str:
        variance = self._option("realization_variance")
        prior = self.columns.priors[self.at]
        truth = "that the true effect is the same every time"
        if self._pooled and not self.columns.results.fixed[self.at]:
            truth = (
                "that the true effect varies between studies as it did among those "
                "pooled"
            )
            truth += (
                f" (with a variance of d of at least {variance:.4g})"
                if variance
                else ""
            )
        elif variance:
            truth = (
                "that the true effect varies between studies (with a variance of d "
                f"of {variance:.4g})"
            )
        belief = (
            f"uses {prior}"
            if prior
            else "takes the result at face value (a flat prior), which is too hopeful "
            "if it was picked for being significant"
        )
        if self.columns.learned_elsewhere[self.at] and not (variance or self._pooled):
            return f"The forecast {belief}."
        return f"The forecast assumes {truth}, and {belief}."

    def _plan(self) -> list[str]:
        goal = self.columns.goals[self.at]
        ratio = self._option("n_ratio")
        n = self._value("n_replication")
        tails = {
            "significant": " (two-sided)",
            "sceptical": (
                " (one-sided, for a two-sided alpha of "
                f"{formats.level(self._option('alpha'))})"
            ),
        }
        if not self._value("df_num") > 1:
            goal += tails.get(self._word("plan_criterion"), "")
        ceiling = (
            "Even an infinitely large replication would have a chance of "
            f"{self._chance('ceiling')}"
        )
        if ratio == np.inf:
            advice = (
                self._word("note").partition(f"{UNREACHABLE}: ")[2].partition("; ")[0]
            )
            certain = "can be shown to give" if self._bound else "gives"
            return [
                f"No sample size {certain} {goal}.",
                f"{ceiling}{': ' + advice if advice else ''}.",
            ]
        size = (
            f"{ratio:.3g} times the size of "
            f"{'a typical study' if self._pooled else 'the original'}"
        )
        units = _UNITS.get(self._word("design"), "subjects")
        size = (
            f"a sample {size}"
            if math.isnan(n)
            else f"{n:,.0f} {units} in all (about {size})"
        )
        n_group, n_reference = self._value("n_group"), self._value("n_reference")
        if n_group > 0 and self._word("design") == designs.TWO_SAMPLE:
            share = n_group / (n_group + n_reference)
            even = abs(share - 0.5) < 0.03
            size += (
                f", split {'evenly' if even else f'{share:.0%} to {1 - share:.0%}'} "
                "between the two groups"
            )
        least = "at least " if self._bound else ""
        return [
            f"The replication will have {size}{self._sites()}, which gives "
            f"{least}{goal}.",
            "That chance allows for the uncertainty in the earlier estimate.",
        ]

    def _comparison(self) -> list[str]:
        alpha, kept = self._option("alpha"), self._value("same_sign") == 1
        again = (
            f"{self._amount('rep_estimate')} ({self._p('rep_p')})"
            if self._amount("rep_estimate")
            else self._p("rep_p")
        )
        significance: dict[float, str] = {
            1: " and statistically significant",
            0: " but not statistically significant",
        }
        verdict = "in the same direction" + significance.get(
            self._value("significant"), ""
        )
        if not kept:
            verdict = (
                "in neither direction"
                if self._value("rep_p") == 1
                else "in the opposite direction"
            )
        usual = {1.0: "replicated", 0.0: "did not replicate"}.get(
            self._value("significant")
        )
        sentences = [
            f"By the usual test, the finding {usual}." if usual else "",
            self._finding().replace("The study's", "The original's"),
            f"The replication's was {again}, {verdict}.",
        ]
        if not math.isnan(inside := self._value("inside")):
            limits = f"{self._amount('ri_low')} to {self._amount('ri_high')}"
            sentences.append(
                f"That is {'inside' if inside else 'outside'} the range that the "
                f"original predicted ({limits})."
            )
        if math.isnan(self._value("sceptical_p")):
            return sentences
        differ = self._value("difference_p") < alpha
        convincing = self._value("sceptical_p") <= alpha / 2
        too_small = self._value("telescope_p") < alpha
        factor = self._value("bayes_factor")
        sentences.append(
            f"The two differ by {'more' if differ else 'no more'} than chance would "
            f"explain ({self._p('difference_p')})."
        )
        favoured, other = (
            ("the original's effect", "no effect")
            if factor >= 1
            else ("no effect", "the original's effect")
        )
        odds = max(factor, 1 / max(factor, 1e-300))
        times = "over 1000" if odds > 1000 else f"about {float(f'{odds:.2g}'):g}"
        sentences.append(
            f"The new data are {times} times as likely under {favoured} as under "
            f"{other}."
        )
        if convincing:
            sentences.append(
                "Together the studies would convince a sceptic of the direction "
                f"(sceptical {self._p('sceptical_p')})"
                + (", though not of one size." if differ else ".")
            )
        elif too_small:
            sentences.append(
                "Any effect in the original's direction is probably too small for "
                "the original to have detected (small-telescopes "
                f"{self._p('telescope_p')}), which does not show that it is zero."
            )
        else:
            sentences.append(
                "The pair is inconclusive: it would not convince a sceptic "
                f"(sceptical {self._p('sceptical_p')}), and it does not rule out an "
                "effect that the original could have detected."
            )
        if self._value("combined_p") < alpha and self._value("significant") == 0:
            sentences.append(
                f"Combined, the two are significant ({self._p('combined_p')}), but "
                "that leans on the original."
            )
        if self.columns.priors[self.at] or self._option("realization_variance"):
            sentences.append(self._assumptions())
        return [*sentences, "None of this shows that either study was free of bias."]

    def _joint(self) -> list[str]:
        k, note = self._value("k"), self._word("note")
        results = "the one result points" if k == 1 else f"all {k:.0f} results point"
        again = "their replications" if MIXED_SCENARIOS in note else self._again()
        chance = self._chance("p_rep")
        if SHARED_DATA in note:
            least, most = self._chance("p_rep_min"), self._chance("p_rep_max")
            chance = f"anywhere from {least} to {most}, as they rest on the same data"
        sentences = [
            f"The chance that {results} the same way in {again} is {chance}; luck "
            f"alone would give {formats.share(self._value('chance'))}."
        ]
        if not math.isnan(self._value("p_sig")) and SHARED_DATA not in note:
            alpha = formats.level(self._option("alpha"))
            sentences.append(
                f"The chance that all are statistically significant (p < {alpha}) in "
                f"those directions is {self._chance('p_sig')}."
            )
        if MIXED_SCENARIOS in note:
            return [*sentences, f"{MIXED_SCENARIOS.capitalize()}."]
        return [*sentences, self._assumptions()]
