"""pingouin's correlations, which may hide their method, tail and covariates."""

import numpy as np
import pandas as pd

from prep_adapters.adapters.p_values import df_of_r, tails_that_fit
from prep_adapters.adapters.pingouin.fields import Fields, as_printed, rounded_p_rows
from prep_adapters.checks.rounding import propagate, rounding_error
from prep_adapters.core import standard_tests
from prep_adapters.core.effects import Effects
from prep_adapters.core.notes import select_text
from prep_adapters.core.standard_tests import correlations
from prep_adapters.theory import designs
from prep_adapters.theory.arrays import Array, Floats, Mask
from prep_adapters.theory.scores import t_from_r

_METHODS = {
    "pearson": "Pearson correlation",
    "spearman": "Spearman correlation",
    "kendall": "Kendall correlation",
    "bicor": "biweight midcorrelation",
    "percbend": "percentage bend correlation",
    "shepherd": "Shepherd's pi correlation",
    "skipped": "skipped correlation",
}


def corr(
    table: pd.DataFrame, alternative: str | None = None, df: Floats | None = None
) -> Effects:
    """Read `corr`, `partial_corr` or `pairwise_corr`."""
    fields = Fields(table)
    r = fields["r"]
    p = fields.first("p_val", "p_unc")
    method = _method(fields)
    n = fields["n"] - np.nan_to_num(fields["outliers"])
    # Only partial correlations, and those of four pairs or fewer, come without power.
    partial = np.isnan(fields["power"]) & ((n > 4) | ("power" not in fields.names))
    partial &= (fields.text("method") == "") & (method != "kendall")
    partial |= fields.text("covar") != ""
    if df is None or not partial.any():
        df = _partial_df(fields, r, p, n) if partial.any() else n - 2
    df = np.where(partial, df, n - 2)
    two_sided, one_sided = _fits_t(r, df, p)
    fits = two_sided | one_sided | ~(np.abs(r) < 1 - 1e-8) | (n < 3)
    if (partial & ~(fits & ((df <= n - 2) | ~(np.abs(r) < 1)))).any():
        raise ValueError(
            "This partial correlation does not say how many covariates it had, and no "
            "number was found that gives its p, which may be rounded or too near 0 or "
            "1. Pass n - 2 - covariates, as in prep.tidy(table, df=27)."
        )
    # Every method but Kendall's takes its p from t.
    unnamed = (method == "") & ~partial & np.isnan(fields["outliers"])
    kendall = (method == "kendall") | (unnamed & ~fits)
    names = np.array([_METHODS.get(name, "correlation") for name in method], object)
    names[partial] = "partial correlation"
    pearson = correlations(r, n, n - 2 - df, ranks=method == "spearman")
    # A method whose name was lost may be Spearman's, and gets that wider interval.
    widest = correlations(r, n, ranks=True).std_error
    pearson = pearson.replace(
        method=names, std_error=np.where(unnamed, widest, pearson.std_error)
    )
    rows = _kendall_rows(fields, kendall, p, alternative).where(kendall, pearson)
    is_old = bool({"p-val", "p-unc"} & set(table.columns))
    suspect = is_old & one_sided & ~two_sided
    problem = select_text(
        (
            suspect & kendall & _maybe_one_sided(fields),
            "this pingouin miscalculates one-sided Kendall p values; run it two-sided",
        ),
        (
            unnamed & ~kendall & (suspect | (p == 0)) & (np.abs(r) < 1),
            "this may be Kendall's tau; keep the table's index, which names the method",
        ),
        (~fits & ~kendall, "r and n do not give this p; pass the table unchanged"),
        (True, rows.problem),
    )
    x, y = fields.text("X"), fields.text("Y")
    return fields.under_index(
        rows, outcome=y, term=x, problem=problem, details=fields.adjusted("p_corr")
    )


def rm_corr(table: pd.DataFrame) -> Effects:
    """Read `rm_corr`, whose df do not tell how many subjects there were."""
    fields = Fields(table)
    rows = correlations(fields["r"], fields["dof"] + 2).replace(
        n=None, design=designs.CLUSTERED
    )
    return fields.under_index(rows, method="repeated-measures correlation")


def _method(fields: Fields) -> Array:
    """Find the method in a column, in the index, or where a file put the index."""
    index = np.array(fields.table.index.get_level_values(-1).astype(str), object)
    places = [fields.text(name) for name in ("method", *fields.unnamed())]
    method = select_text(
        *((np.isin(place, list(_METHODS)), place) for place in (*places, index)),
        (fields.text("BF10") != "", "pearson"),
    )
    return np.broadcast_to(method, index.shape)


def _fits_t(r: Floats, df: Floats, p: Floats) -> tuple[Mask, Mask]:
    """Mark the rows whose p comes from r's t statistic: two-sided, and one-sided."""
    t = propagate(lambda x: t_from_r(x, df), as_printed(r))
    fits = tails_that_fit(t, as_printed(p), df)
    return fits["two-sided"], fits["less"] | fits["greater"]


def _partial_df(fields: Fields, r: Floats, p: Floats, n: Floats) -> Floats:
    p = np.where(rounding_error(p) == 0, p, np.nan)
    df = df_of_r(r, p)
    # The covariates are the text of a list.
    listed = [text.count(",") + 1 if text else np.nan for text in fields.text("covar")]
    return np.where(np.isnan(df), n - 2 - np.array(listed), df)


def _maybe_one_sided(fields: Fields) -> Mask:
    """Use the tail if it is stated. Otherwise a one-sided CI ends at -1 or 1."""
    low, high = fields.limits("CI95")
    tail = fields.text("alternative")
    return np.where(tail == "", ~((low > -1) & (high < 1)), tail != "two-sided")


def _kendall_rows(fields: Fields, rows: Mask, p: Floats, given: str | None) -> Effects:
    r = fields["r"]
    tail = fields.text("alternative")
    hidden = (tail == "") & _maybe_one_sided(fields)
    if given is None and (rows & hidden & ~np.isnan(r)).any():
        raise ValueError(
            "This Kendall correlation does not say which tail was tested. Pass it, as "
            "in prep.tidy(table, alternative='two-sided'), or 'greater' or 'less'."
        )
    tail = np.where(
        hidden, given or "two-sided", np.where(tail == "", "two-sided", tail)
    )
    test = rounded_p_rows(p, [r, fields["power"]], alternative=tail, sign=r)
    tau = standard_tests.kendall(test, r, fields["n"])
    return tau.replace(method=_METHODS["kendall"])
