"""What a reader must be told about a table's p_rep, intervals and scenario."""

from collections.abc import Callable

import numpy as np

from prep_adapters.core.effects import INTERCEPT
from prep_adapters.core.notes import MIXED_SCENARIOS
from prep_adapters.report.text import formats
from prep_adapters.report.text.formatted import Formatted
from prep_adapters.theory.arrays import Floats, known
from prep_adapters.theory.priors import NormalPrior, Prior

_PRIORS = {
    "flat": ("", "a flat prior"),
    "cochrane": ("Cochrane prior", "the Cochrane prior (van Zwet et al., 2021)"),
    "published": (
        "prior for published findings",
        "a prior learned from replications of published findings",
    ),
}


def footnote(results: Formatted, *, with_ri: bool = True) -> list[str]:
    """Return plain sentences on a table's interval, scenario and special rows."""
    sentences = [
        "p_rep = probability that a replication finds an effect of the same sign."
    ]
    levels = results.array("ri_level")[
        known(results.array("ri_low") + results.array("estimate"))
    ]
    if with_ri and levels.size:
        sentences.append(
            f"RI = {_span(levels, formats.percent)} replication interval, the range "
            "predicted for a replication's estimate."
        )
    return [*sentences, *scenario_sentences(results), *row_sentences(results)]


def scenario_sentences(results: Formatted, *, size: bool = True) -> list[str]:
    """Return what the table's forecasts assume, with or without the size."""
    scenario = results.table.scenario
    rows = ~np.array(results.gaps, object).astype(bool)
    if not rows.any():
        return []
    if results.joint and any(MIXED_SCENARIOS in note for note in results.words("note")):
        return ["The results were forecast under different scenarios."]
    ratios, variances, sites = (
        np.broadcast_to(x, results.size)[rows]
        for x in (scenario.n_ratio, scenario.realization_variance, scenario.sites)
    )
    pooled = np.array(results.pooled, bool)[rows]
    varying = pooled & ~np.array(results.fixed, bool)[rows]
    assumed = [_size(results, ratios, pooled.all())] if size else []
    assumed += [f"{_span(sites)} sites"] if (sites > 1).any() else []
    variance = f"a realization variance of {_span(variances)} in units of d"
    if not varying.all() and (variances.any() or not learned_elsewhere(scenario.prior)):
        assumed.append(variance if variances.any() else "the same true effect")
    if varying.any():
        floor = f" (at least {variance})" if variances.any() else ""
        where = "" if varying.all() else "for the pooled row, "
        assumed.append(f"{where}true effects that vary as the pooled ones do{floor}")
    priors = np.broadcast_to(
        scenario.of_prior(lambda x: prior_names(x)[1]), results.size
    )
    intercepts = np.broadcast_to(results.effects.term_type == INTERCEPT, results.size)
    named = dict.fromkeys(
        priors[rows & ~intercepts] if (rows & ~intercepts).any() else priors[rows]
    )
    spared = " (flat for an intercept)" if set(priors[rows]) - set(named) else ""
    assumed.append(f"{' or '.join(named)}{spared}")
    last = ", and " if len(assumed) > 2 else " and "
    return [
        "Forecasts assume "
        f"{last.join(filter(None, [', '.join(assumed[:-1]), assumed[-1]]))}."
    ]


def qualifiers(results: Formatted) -> list[str]:
    """Return, for each row, how its scenario departs from Killeen's, or ""."""
    scenario = results.table.scenario
    if results.joint and any(
        mixed := [MIXED_SCENARIOS in x for x in results.words("note")]
    ):
        return ["under different scenarios" if x else "" for x in mixed]
    if not scenario.columns():
        return [""] * results.size
    facts = (scenario.n_ratio, scenario.realization_variance, scenario.sites)
    priors = results.each(scenario.of_prior(lambda prior: prior_names(prior)[0]))
    found = []
    for ratio, variance, sites, prior, planned, compared in zip(
        *map(results.each, facts),
        priors,
        results.planned,
        results.compared,
        strict=True,
    ):
        # A finished replication's ratio is that of the two variances, not of the two n.
        size = f"replication {ratio:.3g} times as {'precise' if compared else 'large'}"
        if ratio == np.inf:
            size = "infinitely large replication"
        parts = (
            "" if ratio == 1 or planned else size,
            f"{sites:.0f} sites" if sites > 1 else "",
            f"realization variance {variance:.4g}" if variance else "",
            prior,
        )
        found.append(", ".join(filter(None, parts)))
    return found


def row_sentences(results: Formatted) -> list[str]:
    """Return a sentence each for any omnibus, corrected and bounded rows."""
    sentences = []
    if ((results.array("df_num") > 1) & known(results.array("p_rep"))).any():
        sentences.append(
            "Omnibus tests (numerator df above 1) have no sign and no interval; their "
            "p_rep is an approximation from half the p value."
        )
    if any(results.words("correction")):
        sentences.append("Corrected tests allow for sphericity (Greenhouse-Geisser).")
    if results.inconsistent.any():
        sentences.append(
            "Where the reported numbers are inconsistent, p and p_rep are limits from "
            "the weakest of them."
        )
    if np.any(results.effects.bound & ~results.inconsistent):
        sentences.append(
            "Where p is known only to be below a limit, p_rep is a lower bound."
        )
    return sentences


def learned_elsewhere(prior: Prior | None) -> bool:
    """Tell whether a prior already allows for a replication run in another place."""
    return str(prior) == "published"


def goals(results: Formatted) -> list[str]:
    """Return what each row's plan aims at, such as "an 80% chance of the same sign"."""
    facts = (
        results.values("plan_target"),
        results.words("plan_criterion"),
        results.each(results.table.scenario.alpha),
    )
    return [
        f"{formats.a_chance(target)} of {success(criterion, alpha)}"
        + (" (roughly, as an omnibus test has no sign)" if df_num > 1 else "")
        if criterion
        else "the target chance of success"
        for target, criterion, alpha, df_num in zip(
            *facts, results.values("df_num"), strict=True
        )
    ]


def success(criterion: str, alpha: float) -> str:
    """Return what counts as a successful replication, in words."""
    if criterion == "sign":
        return "the same sign"
    if criterion == "sceptical":
        return f"a sceptical p of at most {formats.level(alpha / 2)}"
    return f"p < {formats.level(alpha)} with the same sign"


def prior_names(prior: Prior) -> tuple[str, str]:
    """Return a prior in a few words, which are none for the flat one, and in full."""
    if isinstance(prior, NormalPrior):
        name = f"normal prior on d (mean {prior.mean:g}, variance {prior.variance:g})"
        return (
            f"normal prior on d with mean {prior.mean:g} and variance "
            f"{prior.variance:g}",
            f"a {name}",
        )
    return _PRIORS.get(str(prior), ("empirical prior", "an empirical prior"))


def _size(results: Formatted, ratios: Floats, pooled: bool) -> str:
    if any(results.planned):
        return "a replication of the planned size"
    if any(results.compared):
        return f"a replication {_span(ratios)} times as precise as the original"
    if (ratios == 1).all():
        return f"a replication of {'typical' if pooled else 'the same'} size"
    if np.isinf(ratios).all():
        return "an infinitely large replication"
    whose = "the typical" if pooled else "the original's"
    return f"a replication {_span(ratios)} times {whose} size"


def _span(values: Floats, show: Callable[[float], str] = "{:.4g}".format) -> str:
    return " to ".join(dict.fromkeys([show(values.min()), show(values.max())]))
