"""The tables that pingouin makes, recognised by their columns."""

import pandas as pd

from prep_adapters.adapters.pingouin import (
    anovas,
    correlations,
    counts,
    pairs,
    regressions,
)
from prep_adapters.adapters.pingouin.fields import respell
from prep_adapters.adapters.registry import (
    ASSUMPTION,
    Adapter,
    Signature,
    register_tables,
)
from prep_adapters.adapters.remarks import EQUIVALENCE

_TEXT_MATRIX = (
    "it holds stars or rounded text, and no degrees of freedom. Use pg.pairwise_tests "
    "or pg.pairwise_corr."
)


def _is_text_matrix(table: pd.DataFrame) -> bool:
    size = len(table)
    square = 1 < size == table.shape[1] and table.index.equals(table.columns)
    return square and all(str(table.iat[i, i]) == "-" for i in range(size))


def _kind(name: str, columns: str, read: Adapter | str, *adjusted: str) -> Signature:
    return Signature(f"pingouin's {name}", columns.split(), read, adjusted, respell)


register_tables(
    Signature("pingouin's ptests or rcorr", (), _TEXT_MATRIX, applies=_is_text_matrix),
    _kind("normality", "W pval normal", ASSUMPTION),
    _kind("homoscedasticity", "W pval equal_var", ASSUMPTION),
    _kind("homoscedasticity", "T pval equal_var", ASSUMPTION),
    _kind("box_m", "Chi2 df pval equal_cov", ASSUMPTION),
    _kind("tost", "bound dof pval", EQUIVALENCE),
    _kind(
        "pairwise_tests",
        "Contrast A B Paired Parametric alternative p_unc",
        pairs.pairwise_tests,
    ),
    _kind("pairwise_tukey", "A B diff se T p_tukey", pairs.tukey),
    _kind("pairwise_gameshowell", "A B diff se T df pval", pairs.games_howell, "pval"),
    _kind("ttest", "T dof alternative p_val", pairs.ttest),
    _kind("mwu", "U_val alternative p_val RBC", pairs.rank_test),
    _kind("wilcoxon", "W_val alternative p_val RBC", pairs.rank_test),
    _kind("mixed_anova", "Source DF1 DF2 F p_unc", anovas.anova),
    _kind("anova", "Source ddof1 ddof2 F p_unc", anovas.anova),
    _kind("anova", "Source SS DF F p_unc", anovas.anova),
    _kind("multivariate_ttest", "T2 F df1 df2 pval", anovas.hotelling),
    _kind("kruskal", "Source ddof1 H p_unc", counts.ranked_groups),
    _kind("friedman", "Source W ddof1 Q p_unc", counts.ranked_groups),
    _kind("cochran", "Source dof Q p_unc", counts.ranked_groups),
    _kind("chi2_independence", "test lambda chi2 dof pval", counts.independence),
    _kind("chi2_mcnemar", "chi2 dof p_approx p_exact", counts.mcnemar),
    _kind("pairwise_corr", "X Y method alternative n r p_unc", correlations.corr),
    _kind("corr", "n r CI95 p_val", correlations.corr),
    _kind("rm_corr", "r dof pval CI95 power", correlations.rm_corr),
    _kind("linear_regression", "names coef se T pval r2 adj_r2", regressions.linear),
    _kind("logistic_regression", "names coef se z pval", regressions.logistic),
    _kind("mediation_analysis", "path coef se pval sig", regressions.mediation),
)
