"""R's single tests, such as t.test and cor.test, as broom lays them out."""

import numpy as np

from prep_adapters.adapters.exported.cells import Export
from prep_adapters.adapters.exported.rows import reconciled, zeros_as_limits
from prep_adapters.adapters.p_values import USUAL_LEVELS, p_rows
from prep_adapters.adapters.registry import ASSUMPTION
from prep_adapters.checks.rounding import MISSING, Printed, agree, propagate, shortest
from prep_adapters.core import standard_tests
from prep_adapters.core.effects import Effects
from prep_adapters.core.notes import join_notes, select_text
from prep_adapters.core.terms import matches
from prep_adapters.theory import designs
from prep_adapters.theory.arrays import NAN, Array, Floats, fill, known
from prep_adapters.theory.scores import critical_t

COLUMNS = {"estimate", "estimate1", "statistic", "pvalue", "parameter", "numdf"}
# Two samples get no design: their d depends on the groups' sizes, which R leaves out.
_T_TESTS = {
    "Welch Two Sample t-test": ("Welch t test", ""),
    "Two Sample t-test": ("pooled t test", ""),
    "Paired t-test": ("paired t test", designs.PAIRED),
    "One Sample t-test": ("one-sample t test", designs.ONE_SAMPLE),
}
_ASSUMPTIONS = (
    "normality|homogeneity of variances|two variances|Kolmogorov|sphericity|Durbin|"
    "Breusch|Box-|test of scale|Ansari|RESET"
)
_UNKNOWN = (
    "this kind of test is not known. If it tests an effect, name the roles, as in "
    "p='p.value'"
)


@np.errstate(all="ignore")
def htest_rows(export: Export) -> Effects:
    """Return each row, read as the test that its `method` names."""
    method = export.text("method")
    e = Effects(
        method=method,
        problem=select_text(
            (matches(method, _ASSUMPTIONS), ASSUMPTION.removesuffix(".")),
            (True, _UNKNOWN),
        ),
    )
    for pattern, read in _READERS.items():
        if (rows := matches(method, pattern)).any():
            e = read(export).where(rows, e)
    return e


def _t_tests(export: Export) -> Effects:
    kinds = [_T_TESTS.get(name, ("", "")) for name in export.text("method")]
    method, design = np.array(kinds, object).T
    t, df = export.printed("t", "statistic"), export.df("parameter")
    means = [export.printed("estimate", f"estimate{x}") for x in (1, 2)]
    estimate = export.printed("estimate", "estimate")
    # Older versions of broom left out the pooled test's difference.
    estimate = estimate.where(known(estimate.value), propagate(np.subtract, *means))
    null, std_error = _null_and_error(export, estimate, t, df)
    effect = propagate(lambda x: x - null, estimate)
    e = reconciled(
        export.size,
        _tails(export),
        estimate=effect,
        std_error=std_error,
        t=t,
        df=df,
        p=export.printed("p", "pvalue"),
    )
    name = np.where(design == designs.ONE_SAMPLE, "mean", "difference")
    remark = "no estimate: the limits do not show what it was tested against"
    details = {"mean_group": means[0].value, "mean_reference": means[1].value}
    return e.replace(
        method=method,
        estimate=np.where(known(null), estimate.value, np.nan),
        null_value=null,
        effect_name=np.where(known(null), name, ""),
        design=design,
        n=np.where(
            method == "pooled t test", df + 2, designs.n_from_df(design, df, NAN)
        ),
        details=details if "estimate2" in export else {},
        note=join_notes(select_text((np.isnan(null), remark)), e.note),
    )


def _null_and_error(
    export: Export, estimate: Printed, t: Printed, df: Floats
) -> tuple[Floats, Printed]:
    """Return `mu` and the standard error. The table has neither, nor its limits' level.

    At the right level, the error that the limits give leads back to a round `mu`.
    """
    low, high = (export.printed("ci_low", x) for x in ("conflow", "confhigh"))
    # Beside an unrounded t, a mean with few digits is exact.
    estimate = Printed.of(estimate.value, 0).where(t.error < 1e-10, estimate)
    limit = low.where(np.isfinite(low.value), high)
    reach = abs(propagate(np.subtract, estimate, limit))
    tails = np.where(_tails(export) == "two-sided", 1, 2)
    null, std_error = np.full(export.size, np.nan), MISSING
    for level in USUAL_LEVELS:
        critical = critical_t((1 - level) * tails, df)
        error = propagate(lambda x, k=critical: x / k, reach)
        implied = propagate(lambda b, t, se: b - t * se, estimate, t, error)
        size = np.abs(t.value * error.value)
        is_zero = agree(estimate, propagate(np.multiply, t, error), 1e-3)
        rounded = shortest(implied.value, 1e-9 * size)
        is_round = (implied.error < 1e-9 * size) & (
            Printed.of(rounded).error > 1e-6 * size
        )
        found = np.where(is_round, rounded, np.where(is_zero, 0, np.nan))
        std_error = error.where(np.isnan(null) & known(found), std_error)
        null = fill(null, found)
    return null, std_error


def _pearson(export: Export) -> Effects:
    is_r = matches(export.text("method"), "product-moment")
    return reconciled(
        export.size,
        _tails(export),
        r=export.printed("estimate", "estimate").where(is_r),
        df=export.df("parameter"),
        p=export.printed("p", "pvalue"),
    ).replace(method="Pearson correlation")


def _rank_correlations(export: Export) -> Effects:
    """Read Spearman's and Kendall's correlations from R's p, which is often exact."""
    r, s = export.printed("estimate", "estimate"), export.printed("t", "statistic")
    spearman = matches(export.text("method"), "Spearman")
    # Spearman's S is (n³ - n)(1 - r) / 6.
    size = propagate(lambda r, s: np.round(np.cbrt(6 * s / (1 - r))), r, s)
    n = np.where(spearman & (size.low == size.high), size.value, np.nan)
    own = standard_tests.correlations(r.value, n, ranks=True)
    tau = standard_tests.kendall(_from_p(export, np.sign(r.value)), r.value, n)
    rho = tau.replace(std_error=own.std_error, effect_name=own.effect_name)
    method = np.where(spearman, "Spearman correlation", "Kendall correlation")
    return rho.where(spearman, tau).replace(method=method)


def _chi_squares(export: Export) -> Effects:
    df = export.df("parameter")
    e = reconciled(
        export.size,
        chi2=export.printed("t", "statistic"),
        df_num=df,
        p=export.printed("p", "pvalue").where(_tails(export) == "two-sided"),
    )
    # A simulated p has no df.
    return e.replace(method=_method(export)).where(known(df), _from_p(export))


def _one_way(export: Export) -> Effects:
    return reconciled(
        export.size,
        f=export.printed("t", "statistic"),
        df_num=export.df("numdf"),
        df=export.df("dendf", "denomdf"),
        p=export.printed("p", "pvalue"),
    ).replace(method=_method(export))


def _from_p(export: Export, sign: Floats | float = np.nan) -> Effects:
    p = export.printed("p", "pvalue")
    limits = zeros_as_limits(p, MISSING)
    return p_rows(
        np.where(np.isneginf(limits.low), 0, p.value),
        _tails(export),
        sign=sign,
        zero_is_below=limits.value,
    ).replace(method=_method(export))


def _tails(export: Export) -> Array:
    tails = export.text("alternative")
    return np.where((tails == "greater") | (tails == "less"), tails, "two-sided")


def _method(export: Export) -> Array:
    return np.array([" ".join(x.split()) for x in export.text("method")], object)


_READERS = {
    f"^({'|'.join(_T_TESTS)})$": _t_tests,
    "product-moment": _pearson,
    "rank correlation": _rank_correlations,
    "(?i)chi-squared test|Kruskal-Wallis|Friedman|proportions": _chi_squares,
    "One-way analysis of means": _one_way,
    "Wilcoxon|Fisher's Exact|Exact binomial": _from_p,
}
