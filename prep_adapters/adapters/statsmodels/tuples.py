"""Plain tuples, which are known for what they are only if their numbers agree."""

from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy import special

from prep_adapters.adapters.degenerate import zero_variance
from prep_adapters.adapters.p_values import AGAINST, p_fits, tails_that_fit, unrounded
from prep_adapters.adapters.registry import register, run_adapter
from prep_adapters.adapters.remarks import EQUIVALENCE, NO_STD_ERROR
from prep_adapters.core.effects import Effects
from prep_adapters.core.notes import join_notes, select_text
from prep_adapters.theory import designs
from prep_adapters.theory.arrays import Array, Floats

_LOOKALIKE = (
    "This tuple is not statsmodels' (t, p, df) or (z, p): its second item does not "
    "follow from its first under any tail. Diagnostics, which get no p_rep, look the "
    "same; so do compare_f_test (use anova_lm(small, large)) and compare_lr_test. For "
    "those two, and rounded numbers, use prep.from_t, from_z, from_f or from_p."
)


@register(tuple)
def _read(
    result: tuple[Any, ...], alternative: str | None = None, df: Floats | None = None
) -> Effects:
    if type(result) is not tuple:
        raise _named_tuple_error(result)
    if result and isinstance(table := result[-1], pd.DataFrame):
        if len(result) in (2, 3) and "chi2" in table:
            return run_adapter(table)
        raise _not_numbers()
    nested = [isinstance(item, tuple) for item in result]
    if nested == [False, True, True]:
        raise ValueError(f"This result gets no p_rep: {EQUIVALENCE}")
    if nested == [False, False, True]:
        return _proportions_chi_square(*result)
    if len(result) not in (2, 3):
        raise ValueError(
            f"A tuple of {len(result)} items is not (t, p, df) or (z, p). Diagnostics "
            "such as het_breuschpagan, jarque_bera and adfuller test no effect, and "
            "get no p_rep. To stack several results, put them in a list."
        )
    if any(nested) or any(np.asarray(item).dtype.kind not in "iuf" for item in result):
        raise _not_numbers()
    statistic, p, *own_df = (np.asarray(item, float) for item in result)
    if own_df:
        df = own_df[0]
    elif (
        df is not None
        and statistic.shape == p.shape
        and _fitting_tails(statistic, p, np.inf)
    ):
        df = None  # this p is a z test's, and `tidy` refers the statistic to the new df
    reference = np.array(np.inf) if df is None else df
    if statistic.shape != p.shape or reference.size not in (1, p.size):
        raise ValueError(_LOOKALIKE)
    if df is None and alternative is None:
        _check_far_z(statistic, p)
    return Effects(
        outcome=np.arange(p.size) if p.ndim else "",
        method="z test" if df is None else "t test",
        statistic=statistic,
        df=reference,
        note=join_notes(tail_note(statistic, p, reference, alternative), NO_STD_ERROR),
        problem=select_text(
            (np.isnan(p), "the test is undefined: look for missing or constant data"),
            (True, zero_variance(statistic)),
        ),
    )


def tail_note(
    statistic: ArrayLike,
    p: ArrayLike,
    df: ArrayLike = np.inf,
    alternative: str | None = None,
) -> Array:
    """Check that p follows from t (or z), and note an effect in the other tail."""
    p = np.asarray(p, float)
    if not (tails := _fitting_tails(statistic, p, df)):
        raise ValueError(_LOOKALIKE)
    stated = ("greater", "less") if alternative == "one-sided" else (alternative,)
    agreed = [tail for tail in tails if alternative is None or tail in stated]
    if not agreed:
        raise ValueError(
            f"alternative={alternative!r}, but this p is that of a {tails[0]!r} test. "
            "Leave alternative= out: the numbers show the tail."
        )
    against = (agreed[0] != "two-sided") & (p > 0.5)
    return select_text((against, AGAINST))


def _fitting_tails(statistic: ArrayLike, p: Floats, df: ArrayLike) -> list[str]:
    missing = np.isnan(p) & np.isnan(statistic)
    fits = tails_that_fit(unrounded(statistic), unrounded(p), df)
    return [tail for tail, rows in fits.items() if (rows | missing).all()]


def fits_chi_square(statistic: float, p: float, df: float) -> bool:
    """Tell whether p is the upper tail of chi-square."""
    return bool(p_fits(unrounded(statistic), unrounded(p), np.inf, df))


def _check_far_z(z: Floats, p: Floats) -> None:
    """Refuse a p so small that it would match any large statistic."""
    if (p > 1e-30).any() or np.isnan(p).all():
        return
    with np.errstate(all="ignore"):
        tails = p / special.ndtr(-np.abs(z))
    if not (np.isclose(tails, 1, rtol=1e-4) | np.isclose(tails, 2, rtol=1e-4)).any():
        raise ValueError(
            "p is so small that it cannot confirm that the first number is a z "
            "statistic, and not a diagnostic. If it is a z test, say so with "
            "alternative='two-sided' (or the tail tested)."
        )


def _proportions_chi_square(statistic: Any, p: Any, tables: tuple[Any, ...]) -> Effects:
    if len(tables) == 2 and np.ndim(tables[0]) == 2 and np.ndim(p) == 0:
        observed, expected = (np.asarray(table, float) for table in tables)
        sizes = observed.sum(axis=1)
        groups = len(sizes)
        # Estimating the common proportion, in place of giving it, costs one df.
        pooled = np.allclose(observed.sum(axis=0), expected.sum(axis=0))
        for df in (groups - 1, groups) if pooled and groups > 1 else (groups,):
            if np.isnan(p) or fits_chi_square(statistic, p, df):
                two_groups = groups == 2 and df == 1
                return Effects(
                    method="chi-square test",
                    statistic=statistic,
                    df_num=df,
                    n=sizes.sum(),
                    design=designs.BETWEEN if df < groups else None,
                    details={"n_group": sizes[0], "n_reference": sizes[1]}
                    if two_groups
                    else {},
                )
    raise ValueError(_LOOKALIKE)


def _named_tuple_error(result: tuple[Any, ...]) -> Exception:
    name = type(result).__name__
    library = type(result).__module__.partition(".")[0]
    if library == "statsmodels":  # some of its plain tuples gained names in 0.15
        return ValueError(_LOOKALIKE)
    if library == "pingouin":
        return ValueError(
            f"{name} is an assumption check: it tests no effect, so it gets no p_rep. "
            "Pass the analysis that it was checking."
        )
    return (ValueError if library == "scipy" else TypeError)(
        f"{name} is not a test of an effect that prep-adapters knows, and diagnostics "
        "get no p_rep. If it does test an effect, use prep.from_p or from_t, or see "
        "prep.register."
    )


def _not_numbers() -> TypeError:
    return TypeError(
        "This tuple is not (t, p, df) or (z, p): it holds more than numbers. To stack "
        "several results, put them in a list or a dict."
    )
