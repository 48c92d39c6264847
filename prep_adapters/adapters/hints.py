"""The options that complete any source: its df, its sizes, its design and its names."""

from typing import Any

import numpy as np

from prep_adapters.adapters.sheet import Sheet
from prep_adapters.checks.frames import column, names
from prep_adapters.core.effects import CHI_SQUARE, Effects
from prep_adapters.core.evidence import group_sizes, is_standard, standard_symbol
from prep_adapters.core.notes import first_text, join_notes, select_text
from prep_adapters.theory import designs
from prep_adapters.theory.arrays import fill, known

# The other roles say where a table's evidence is.
HINTS = ["df", "n", "n_group", "n_reference", "d_se", "design", "term", "effect_name"]
HINTS += ["alternative", "keep"]


def adapter_hints(sheet: Sheet) -> dict[str, Any]:
    """Return what an adapter may ask for, by the names of its parameters."""
    hints: dict[str, Any] = {x: sheet.values(x) for x in ("df", "n") if x in sheet}
    if "alternative" in sheet:
        hints["alternative"] = sheet.roles["alternative"]
    return hints


def apply_hints(e: Effects, sheet: Sheet, *, df_is_used: bool = False) -> Effects:
    """Return the rows with what the user says about them, which outranks their own."""
    if not sheet.roles:
        return e
    if sheet.table is None:
        sheet.match_series(e)
    for role in ("df", "n", "n_group", "n_reference", "d_se"):
        if (size := sheet.values(role).size) not in (1, e.size):
            raise ValueError(f"{role} has {size} values for {e.size} rows.")
    if "df" in sheet and not df_is_used:
        e = _with_df(e, sheet)
    e = _with_design(_with_sizes(e, sheet), sheet)
    if df_is_used and "df" in sheet:
        e = _without_impossible_design(e)
    kept = names(sheet.roles.get("keep"), "keep")
    if kept and sheet.table is None:
        raise TypeError("keep= names columns, but the result is not a DataFrame.")
    return e.replace(
        d_se=fill(sheet.values("d_se"), e.d_se),
        term=sheet.words("term") if "term" in sheet else e.term,
        effect_name=first_text(sheet.effect_name(), e.effect_name),
        keys={**e.keys, **{x: column(sheet.table, x, "keep").array for x in kept}},  # type: ignore[arg-type]
        problem=first_text(sheet.problem, e.problem),
    )


def _without_impossible_design(e: Effects) -> Effects:
    """Withhold d where a typed n cannot go with the df, as when it is per group."""
    most = designs.df_from_n(e.design, e.n)
    too_few = designs.is_one_group(e.design) & (1.5 * (e.df + 1) < e.n)
    wrong = (
        (e.statistic_name == "t") & np.isfinite(e.df) & ((e.df > most + 0.5) | too_few)
    )
    if not wrong.any():
        return e
    doubt = "n does not fit the df: it must count everyone in both groups, or the pairs"
    unsized = e.replace(design=None, n=None, doubt=first_text(e.doubt, doubt))
    return unsized.where(wrong, e)


def _with_df(e: Effects, sheet: Sheet) -> Effects:
    """Refer each t, z, F or chi-square to the user's df."""
    df = sheet.values("df")
    wald = np.isnan(e.z) & known(e.estimate + e.std_error)
    rows = (
        known(e.statistic) & ((e.statistic_name == "") | is_standard(e.statistic_name))
    ) | wald
    if not rows.any() and (known(e.z) | known(e.p_value)).any():
        raise TypeError(
            "This result has no t, z or F, and so no use for df=. Leave it out."
        )
    was_chi_square = standard_symbol(e.df, e.df_num) == CHI_SQUARE
    statistic = np.where(was_chi_square, e.statistic / e.df_num, e.statistic)
    statistic = np.where(
        known(e.df_num) & (df == np.inf), statistic * e.df_num, statistic
    )
    referred = e.replace(df=df, statistic=statistic, statistic_name=None, z=None)
    return referred.where(rows & known(df) & e.tested & ~e.bound, e)


def _with_sizes(e: Effects, sheet: Sheet) -> Effects:
    if ("n_group" in sheet) != ("n_reference" in sheet):
        raise TypeError("n_group= and n_reference= go together. For everyone, use n=.")
    n = sheet.size()
    if np.isnan(n).all():
        return e
    sizes = {
        # The source's own group sizes go only with its own n.
        name: fill(sheet.values(name), np.where(known(n) & (n != e.n), np.nan, own))
        for name, own in zip(("n_group", "n_reference"), group_sizes(e), strict=True)
    }
    total = sheet.values("n_group") + sheet.values("n_reference")
    unsettled = (e.design == "") | (
        (e.design == designs.BETWEEN) & (e.scale != "correlation") & ~(e.df_num > 1)
    )
    two_groups = known(total) & unsettled & (sheet.design() == "")
    clash = known(total) & (total != n) & ~designs.is_one_group(sheet.design())
    return e.replace(
        n=fill(n, e.n),
        design=np.where(two_groups, designs.TWO_SAMPLE, e.design),
        # With a design, d_se follows from the new sizes.
        d_se=np.where(known(n) & (two_groups | (e.design != "")), np.nan, e.d_se),
        details={
            **e.details,
            **{k: v for k, v in sizes.items() if k in e.details or k in sheet},
        },
        problem=first_text(
            e.problem,
            select_text((clash, "n is not the sum of the two groups' sizes")),
        ),
    )


def _with_design(e: Effects, sheet: Sheet) -> Effects:
    """Give the user's design to rows that have none, and count them from their df."""
    given = sheet.design()
    rows = (
        (given != "")
        & np.isnan(e.d_se)
        & ((e.design == "") | (e.design == designs.CLUSTERED))
    )
    if not rows.any():
        return e
    omnibus = (given == designs.TWO_SAMPLE) & (e.df_num > 1)
    design = np.where(rows, np.where(omnibus, designs.BETWEEN, given), e.design)
    # A df that was only estimated from rounded numbers leaves no statistic.
    df = np.where(known(e.statistic) | np.isnan(e.z), e.df, sheet.values("df"))
    n = fill(
        e.n,
        np.where(
            rows,
            designs.n_from_df(design, fill(sheet.values("df"), df), e.df_num),
            np.nan,
        ),
    )
    welch = (
        rows
        & (design == designs.TWO_SAMPLE)
        & np.isfinite(e.df)
        & (e.df != np.round(e.df))
    )
    if np.isnan(n[rows] if n.shape == rows.shape else n).all() and e.size:
        cause = (
            "it cannot be derived from Welch's df"
            if welch.any()
            else "there is no df to derive it from"
        )
        raise ValueError(
            f"design= needs the sample size, and {cause}. Pass n= (everyone in the "
            "study; pairs, when paired) or, for two groups, n_group= and "
            "n_reference=."
        )
    unequal = (
        rows
        & np.isnan(group_sizes(e)[0])
        & designs.shows_unequal_groups(design, n, e.df)
    )
    return e.replace(
        n=n,
        design=np.where(unequal, "", design),
        note=join_notes(
            e.note,
            select_text(
                (
                    unequal,
                    "the df show unequal groups: pass n_group= and n_reference= for d",
                ),
                (welch & np.isnan(n), "Welch's df do not count the subjects: pass n="),
            ),
        ),
    )
