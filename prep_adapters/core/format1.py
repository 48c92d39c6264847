"""Read tables stored in format 1, which did not record what each row is.

There the design and the symbols follow from `method`, `note` and the numbers.
"""

import re

import numpy as np

from prep_adapters.core.effects import INTERCEPT, MODEL_TERM, Effects
from prep_adapters.core.evidence import group_sizes, standard_symbol
from prep_adapters.core.notes import first_text, select_text
from prep_adapters.core.terms import is_intercept, matches
from prep_adapters.theory import designs
from prep_adapters.theory.arrays import Mask, known

# Format 1's column names, but for group and reference. A key with one of them is always
# renamed. A later name renames a key only in a table that has that column.
KEY_NAMES_TAKEN = frozenset(
    [
        "outcome",
        "term",
        "estimate",
        "std_error",
        "method",
        "statistic",
        "df",
        "df_num",
        "z",
        "n",
        "d_se",
        "scale",
        "bound",
        "note",
        "p_value",
        "ri_level",
        "ri_low",
        "ri_high",
        "p_rep",
        "n_group",
        "n_reference",
        "mean_group",
        "mean_reference",
        "d",
        "p_adjusted",
        "null_value",
        "n_ratio",
        "realization_variance",
        "prior",
        "level",
        "p_sig",
        "p_support",
        "p_contradict",
        "p_nil",
        "llr",
        "p_between",
        "expected_utility",
        "n_replication",
        "ceiling",
        "k",
        "chance",
        "p_rep_min",
        "p_rep_max",
        "on",
        "tau2",
        "q",
        "true_low",
        "true_high",
        "positive_expected",
        "positive_observed",
        "nonsignificant_expected",
        "nonsignificant_observed",
        "rep_estimate",
        "rep_std_error",
        "same_sign",
        "significant",
        "inside",
    ]
)
_MODEL = (
    r"\b(OLS|WLS|GLS|GLM|GEE|RLM|QuantReg)|regression|Logit|Probit|Poisson$"
    "|NegativeBinomial|MixedLM|PHReg"
)


def migrate(e: Effects) -> Effects:
    """Fill in the facts of the rows whose statistic or estimate has no name."""
    old = known(e.statistic) & (e.statistic_name == "")
    old = old | (known(e.estimate) & (e.effect_name == ""))
    if not old.any():
        return e

    def method_is(pattern: str) -> Mask:
        return matches(e.method, pattern)

    def d_se_is(design: str) -> Mask:
        implied = designs.d_se(np.array(design), e.n, *group_sizes(e))
        return np.asarray(np.isclose(e.d_se, implied, rtol=0.02, atol=0))

    model = method_is(_MODEL) & ~method_is("marginal| test")
    is_d = (e.detail("d") == e.estimate) | (np.asarray(e.details.get("on", "")) == "d")
    own_symbol = [
        re.findall(r" ([A-Zkt])$", method) or ["statistic"] for method in e.method.flat
    ]
    migrated = e.replace(
        design=select_text(
            (method_is("^random effects$"), designs.POOLED),
            (method_is("^paired"), designs.PAIRED),
            (
                known(group_sizes(e)[0]) | method_is("^(Welch|pooled|two-sample) t"),
                designs.TWO_SAMPLE,
            ),
            (d_se_is(designs.BETWEEN), designs.BETWEEN),
            (d_se_is(designs.ONE_SAMPLE), designs.ONE_SAMPLE),
        ),
        effect_name=select_text(
            (np.isnan(e.estimate), ""),
            (method_is("Kendall"), "Kendall's tau"),
            (method_is("Spearman"), "Spearman's correlation"),
            (e.scale == "correlation", "correlation"),
            (is_d, "d"),
            (method_is("^(MN)?Logit$|^logistic"), "log odds ratio"),
            (method_is("^PHReg$"), "log hazard ratio"),
            (model, "coefficient"),
            (method_is("^one-sample t"), "mean"),
            (
                matches(e.term, " - ") | method_is("paired|Welch|pooled t"),
                "difference",
            ),
            (True, "estimate"),
        ),
        statistic_name=select_text(
            (np.isnan(e.statistic), ""),
            (known(e.df), standard_symbol(e.df, e.df_num)),
            (True, np.reshape(own_symbol, e.method.shape)),
        ),
        term_type=select_text((is_intercept(e.term), INTERCEPT), (model, MODEL_TERM)),
    )
    # These rows kept their uncorrected df beside the corrected p.
    if (corrected := old & matches(e.note, "corrected for sphericity \\(")).any():
        correction = select_text((corrected, "Greenhouse-Geisser"))
        stated = e.details.get("correction", "")
        migrated = migrated.replace(
            details={**e.details, "correction": first_text(correction, stated)}
        )
    return migrated.where(old, e)
