"""pingouin's F tests."""

import numpy as np
import pandas as pd

from prep_adapters.adapters.degenerate import is_rounding_noise
from prep_adapters.adapters.p_values import p_fits
from prep_adapters.adapters.pingouin.fields import Fields, as_printed, rounded_p_rows
from prep_adapters.adapters.remarks import ERROR_TERM
from prep_adapters.adapters.row_labels import of_residual, table_numbers
from prep_adapters.core.effects import MODEL_TERM, Effects
from prep_adapters.core.notes import select_text
from prep_adapters.core.standard_tests import CONSTANT
from prep_adapters.core.terms import is_residual
from prep_adapters.theory import designs
from prep_adapters.theory.arrays import Floats, Ints, Mask, known


def anova(table: pd.DataFrame) -> Effects:
    """Read any ANOVA or ANCOVA table, or several of them stacked."""
    fields = Fields(table)
    f, p = fields["F"], fields["p_unc"]
    source = fields.text("Source")
    df_num = fields.first("ddof1", "DF1", "DF")
    df = fields.first("ddof2", "DF2")
    is_error = np.isnan(f) & is_residual(source)
    # Where the df are not beside F, a table ends with the error row that holds them.
    block = table_numbers(is_error)
    in_row = known(df)
    df = np.where(in_row, df, _error_df(f, df_num, p, is_error))
    method = select_text(
        (known(fields["DF1"]), "mixed ANOVA"),
        (known(fields["eps"]), "repeated-measures ANOVA"),
        (known(fields["W"]), "Friedman F test"),
        (df % 1 > 0, "Welch ANOVA"),
        (True, "ANOVA"),
    )
    n = np.where(in_row, df_num + df + 1, _subjects(fields, df, is_error, block))
    between = (method == "ANOVA") & ~np.isinf(df) & known(fields.first("np2", "n2"))
    repeated = (method == "repeated-measures ANOVA") | (method == "mixed ANOVA")
    with np.errstate(all="ignore"):
        within_n = np.where(known(fields["DF1"]), np.nan, df / df_num + 1)
    n = np.select([between, repeated], [n, within_n], np.nan)
    tests = Effects(statistic=f, df=df, df_num=df_num)
    from_p = rounded_p_rows(p, [f], note="no error row fits this F, so its p is used")
    from_p = from_p.replace(statistic=f, statistic_name="F", df_num=df_num, df=np.nan)
    rows = _correct_sphericity(fields, from_p.where(np.isnan(df) & known(f), tests))
    # Old versions fit an unused category, which spoils every row and leaves a main
    # effect as rounding noise. Means that really are equal give a far smaller F.
    noise = (f < 0) | ((f > 1e-20) & (f < 1e-10))
    main = np.array([" * " not in term for term in source], bool) & ~in_row
    unused_level = np.isin(block, block[main & noise]) & ~in_row
    # With constant groups, an effect takes all of the variance, to the last digit.
    constant = (f * df_num > 1e14 * df) | np.isinf(df)
    constant |= is_error & is_rounding_noise(fields["SS"])
    constant |= np.isin(block, block[constant & ~in_row]) & ~in_row
    problem = select_text(
        (constant, CONSTANT),
        (
            unused_level,
            "an F of about 0 shows an unused category or empty cell: remove it and "
            "run the ANOVA again",
        ),
    )
    errors = Effects(df=df_num, tested=False, note=ERROR_TERM)
    return fields.under_index(
        errors.where(is_error, rows),
        term=source,
        term_type=select_text((~in_row & (np.bincount(block)[block] > 2), MODEL_TERM)),
        method=method,
        n=n,
        design=select_text((between, designs.BETWEEN), (repeated, designs.CLUSTERED)),
        problem=problem,
    )


def _error_df(f: Floats, df_num: Floats, p: Floats, is_error: Mask) -> Floats:
    """Return the df of the error row that gives each p, as rows may have moved."""
    df = np.full(f.shape, np.nan)
    for candidate in (of_residual(df_num, is_error), *np.unique(df_num[is_error])):
        fits = p_fits(as_printed(np.maximum(f, 0)), as_printed(p), candidate, df_num)
        df = np.where(np.isnan(df) & fits, candidate, df)
    return df


def _subjects(fields: Fields, df: Floats, is_error: Mask, block: Ints) -> Floats:
    """Count subjects from a table's df, if its index shows that no row is missing."""
    n = np.full(df.shape, np.nan)
    labels = fields.table.index.get_level_values(-1).to_numpy()
    if labels.dtype.kind not in "iu":
        return n
    dfs = fields["DF"]
    start = 0
    for end in np.flatnonzero(is_error):
        rows = np.flatnonzero(block == block[end])
        whole = labels[rows[0]] in (0, start) and (np.diff(labels[rows]) == 1).all()
        if whole and (df[rows[:-1]] == dfs[end]).all():
            n[rows] = dfs[rows].sum() + 1
        start = labels[end] + 1
    return n


def _correct_sphericity(fields: Fields, rows: Effects) -> Effects:
    """Shrink both df by epsilon, where the table gives a Greenhouse-Geisser p."""
    p, epsilon = fields["p_GG_corr"], fields["eps"]
    # With one numerator df there is nothing to correct.
    corrected = known(p) & (rows.df_num > 1)
    skipped = (
        (fields.text("Source") == "Interaction") & np.isnan(epsilon) & (rows.df_num > 1)
    )
    if "p_GG_corr" in fields.names:
        remark = "this pingouin gives no sphericity correction for the interaction"
        rows = rows.replace(note=np.where(skipped, remark, rows.note))
    if not corrected.any():
        return rows
    df_num, df = (np.maximum(x * epsilon, 1) for x in (rows.df_num, rows.df))
    note = "the df and p are corrected for sphericity (Greenhouse-Geisser)"
    # Old versions give a mixed design the corrected p of a one-way design.
    one_way = known(fields["DF1"]) & ("p-GG-corr" in fields.table)
    remark = "; this pingouin left the between factor out of its own corrected p"
    notes = np.where(one_way, note + remark, note)
    tests = Effects(statistic=rows.statistic, df_num=df_num, df=df, note=notes)
    from_p = rounded_p_rows(p, [rows.statistic], note=notes)
    correction = select_text((corrected, "Greenhouse-Geisser"))
    return (
        tests.where(known(df), from_p)
        .where(corrected, rows)
        .replace(details={"correction": correction})
    )


def hotelling(table: pd.DataFrame) -> Effects:
    """Read `multivariate_ttest`."""
    fields = Fields(table)
    tests = Effects(statistic=fields["F"], df_num=fields["df1"], df=fields["df2"])
    return fields.under_index(tests, method="Hotelling's test")
