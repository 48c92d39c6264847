"""scipy's results that get no p_rep, each with its reason."""

from prep_adapters.adapters.registry import ASSUMPTION, register_refusals

_REASONS = {
    "ShapiroResult NormaltestResult SkewtestResult KurtosistestResult": ASSUMPTION,
    "AndersonResult GoodnessOfFitResult": ASSUMPTION,
    "LeveneResult BartlettResult FlignerResult AnsariResult": ASSUMPTION,
    "KstestResult Anderson_ksampResult CramerVonMisesResult "
    "Epps_Singleton_2sampResult": (
        "it compares whole distributions, so there is no direction for a replication "
        "to repeat. To compare locations, use ttest_ind or mannwhitneyu."
    ),
    "MonteCarloTestResult": (
        "it does not say whether it tested an effect or a distribution's fit. If it "
        "was an effect, use prep.from_p(result.pvalue, alternative=...)."
    ),
    "BootstrapResult": (
        "a full-size bootstrap is not Killeen's half-size one. Use df.prep.bootstrap."
    ),
    "PageTrendTestResult QuantileTestResult": (
        "it is not a test that prep-adapters reads. If it tests an effect, use "
        "prep.from_p(result.pvalue, alternative=...)."
    ),
}
register_refusals("scipy", _REASONS)
