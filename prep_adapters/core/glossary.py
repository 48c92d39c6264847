"""What every column means. Tests hold the tables and the manual to this."""

# The columns of every tidy table, in order.
CORE = {
    "outcome": "What was measured; empty where the source does not say.",
    "term": "The effect: a contrast such as `treated - control`, or a model term.",
    "estimate": "The effect in its own units.",
    "std_error": (
        "Its standard error; on Fisher's z for a correlation, and on the log for a "
        "ratio."
    ),
    "method": "The test behind the row; `no test` for a residual or a variance.",
    "statistic": "t, z, F, chi-square, or the method's own statistic.",
    "df": "Error degrees of freedom; inf for z and chi-square, NaN where none apply.",
    "df_num": "Numerator degrees of freedom of F or chi-square, otherwise NaN.",
    "z": "The normal score with the same one-tailed p. All forecasts start from it.",
    "n": "The independent units: everyone in the test, or pairs, or clusters.",
    "d_se": "Killeen's standard error of Cohen's d; NaN if the design is unknown.",
    "scale": (
        "`linear`, `d`, `correlation`, `ratio`, or `unsigned` for a result with no "
        "direction."
    ),
    "design": (
        "`two-sample`, `paired`, `one-sample`, `between` (any other test with one "
        "row per subject), `clustered` or `pooled`; empty if unknown."
    ),
    "effect_name": "What the estimate is, such as `difference` or `odds ratio`.",
    "statistic_name": "The statistic's symbol.",
    "bound": "True where p_rep is only a lower bound.",
    "note": "Anything a reader should know about the row; otherwise empty.",
    "p_value": "Two-sided and unadjusted, whichever tail was tested.",
    "ci_low": "Lower limit of the confidence interval, at `ri_level`.",
    "ci_high": "Upper limit of the confidence interval.",
    "ri_level": "The share of replications that the interval is meant to catch.",
    "ri_low": "Lower limit of the replication interval, in the estimate's units.",
    "ri_high": "Upper limit of the replication interval.",
    "p_rep": "The probability that a replication has the same sign.",
}
# These follow `n` where they apply.
DETAILS = {
    "group": "The group whose mean comes first in the difference.",
    "reference": "The group that is subtracted.",
    "n_group": "The size of `group`.",
    "n_reference": "The size of `reference`.",
    "mean_group": "The mean, or the proportion, of `group`.",
    "mean_reference": "The mean, or the proportion, of `reference`.",
    "sd_group": "The SD of `group`.",
    "sd_reference": "The SD of `reference`.",
    "d": "Signed Cohen's d: over the pooled SD, or the SD of paired differences.",
    "eta_squared": "The share of the outcome's variance that lies between the groups.",
    "r_squared": "R² of the least-squares fit that the row is from.",
    "p_adjusted": "The source's own adjusted p. Reports show it; p_rep never uses it.",
    "correction": (
        "`Greenhouse-Geisser` where the df and p are corrected for sphericity."
    ),
    "null_value": (
        "What the estimate was tested against, where that is not 0 (or 1, for a ratio)."
    ),
    "term_type": (
        "`intercept`, or `term` or `contrast` for other rows that share a model's data."
    ),
}
# `read_text` and `read_paper` add these.
TEXT = {
    "text": "The words that the result was read from.",
    "p_reported": "Its p as printed, such as `.03`, `< .001` or `ns`.",
    "consistent": (
        "Whether that p fits the other numbers within rounding; missing if there is "
        "nothing to compare."
    ),
    "sentence": "The result with up to 250 characters of its sentence on each side.",
}
# These come before `note` when they differ from the default.
SCENARIO = {
    "n_ratio": "The replication's size over the original's. NaN means 1.",
    "realization_variance": "Variance of the true d between studies. NaN means 0.",
    "prior": "The prior's name, or its parameters as text. Empty means flat.",
    "level": "`se` where the interval is Killeen's, of one standard error.",
    "rep_alpha": "The replication's two-sided significance level. NaN means .05.",
    "rep_sites": "The number of sites that share the replication. NaN means 1.",
}
PREDICT = {
    "p_sig": "The replication is significant at `alpha`, with the same sign.",
    "p_support": "Its own p_rep exceeds `strong`, with the same sign.",
    "p_contradict": "Its own p_rep exceeds `strong`, with the opposite sign.",
    "p_nil": "Its own p_rep for the original's sign is between .4 and .6.",
    "llr": "The log-likelihood ratio of no effect to the observed one: -z²/2.",
    "p_sig_combined": (
        "The old and new data together are significant, with the same sign."
    ),
    "expected_estimate": "The replication's expected estimate, which a prior shrinks.",
    "true_low": "Lower limit for the replication's true effect.",
    "true_high": "Upper limit for the replication's true effect.",
    "rep_strong": "The `strong` that was asked for, if it is not .8.",
    "p_between": "Its estimate lands between `between_low` and `between_high`.",
    "between_low": "The lower limit of `between`.",
    "between_high": "The upper limit of `between`.",
    "expected_utility": "The mean of `utility` over its signed d.",
}
PLAN = {
    "n_replication": "The units that `n` counts, needed in all.",
    "ceiling": "The chance of success with an infinite replication.",
    "plan_target": "The chance of success that was asked for.",
    "plan_criterion": "What counts as success.",
}
JOINT = {
    "k": "The number of results, or of studies.",
    "chance": "The probability that all keep their sign by luck: 2 to the power -k.",
    "p_rep_min": "The least that p_rep can be under any dependence.",
    "p_rep_max": "The most that p_rep can be under any dependence.",
}
POOL = {
    "on": (
        "What was pooled: `d`, `estimate`, `correlation` (as Fisher's z) or `ratio` "
        "(as its log)."
    ),
    "k": JOINT["k"],
    "tau2": (
        "The variance of the true effect between studies, on the scale of `std_error`."
    ),
    "q": "Cochran's Q, the heterogeneity statistic on k - 1 degrees of freedom.",
    "i2": "I²: the share of the studies' variance that is between them, from 0 to 1.",
    "next_std_error": (
        "The standard error of the next study at `n_ratio` 1: the studies' median."
    ),
    "next_n": "That study's size.",
    "next_df": "That study's error degrees of freedom.",
    "positive_expected": "The share of positive studies, predicted from their p_rep.",
    "positive_observed": "The share of studies with a positive effect.",
    "nonsignificant_expected": "How many studies should have missed significance.",
    "nonsignificant_observed": "How many did. Far fewer suggests a file drawer.",
}
COMPARE = {
    "rep_estimate": "The replication's estimate.",
    "rep_std_error": "Its standard error.",
    "rep_p": "Its two-sided p.",
    "same_sign": "1 if the replication kept the sign, else 0.",
    "significant": "1 if it kept the sign and was significant at `alpha`, else 0.",
    "inside": "1 if its estimate fell inside the replication interval, else 0.",
    "difference_p": "Two-sided p for the difference between the two estimates.",
    "combined_estimate": "The two estimates, averaged by their precision.",
    "combined_p": "Its two-sided p. A strong original can carry a null replication.",
    "sceptical_p": "Held's one-sided sceptical p. Success is at most half of `alpha`.",
    "telescope_p": (
        "Small telescopes. A small value shows an effect too small for the original "
        "to have seen."
    ),
    "bayes_factor": (
        "The replication's evidence for the original's effect against none."
    ),
}
GLOSSARY = CORE | DETAILS | TEXT | SCENARIO | PREDICT | PLAN | JOINT | POOL | COMPARE
