"""statsmodels' frames of estimates: coefficients, contrasts and marginal effects."""

from itertools import combinations

import numpy as np
import pandas as pd

from prep_adapters.adapters.degenerate import CONSTRAINED, PERFECT_FIT_T
from prep_adapters.adapters.library_columns import Columns
from prep_adapters.adapters.registry import Signature, register_tables
from prep_adapters.adapters.row_labels import with_pair
from prep_adapters.adapters.statsmodels.frames import row_terms
from prep_adapters.adapters.statsmodels.parameters import VARIANCE
from prep_adapters.adapters.t_tables import TTable
from prep_adapters.checks.frames import column
from prep_adapters.core.effects import CONTRAST, MODEL_TERM, Effects
from prep_adapters.core.notes import select_text
from prep_adapters.theory.arrays import Floats

MARGINS = ("dy/dx", "d(lny)/d(lnx)", "dy/d(lnx)", "d(lny)/dx")


def coefficients(table: pd.DataFrame, df: Floats | None = None) -> Effects:
    """Read the coefficient frame of `summary2`, or of a mixed or hazards summary."""
    hazards = "log HR" in table
    names = ("log HR", "log HR SE") if hazards else ("Coef.", "Std.Err.")
    # The hazards table is headed t, but its reference is normal.
    effects = _estimates(table, *names, np.array(np.inf) if hazards else df)
    blank = column(table, _letter(table), "t").astype(str) == ""
    variance = blank.to_numpy(bool, na_value=False)
    # The frame does not name its model, so these rows are known by name alone.
    dispersion = np.isposinf(effects.df) & (effects.term == "alpha") & (not hazards)
    note = select_text(
        (variance, VARIANCE),
        (dispersion, "taken for a dispersion parameter: if it is not, pass the fit"),
        (True, effects.note),
    )
    tested = ~(variance | dispersion)
    std_error = np.where(tested, effects.std_error, np.nan)
    return effects.replace(
        std_error=std_error,
        effect_name="log hazard ratio" if hazards else "coefficient",
        tested=tested,
        note=note,
    )


def marginal_effects(table: pd.DataFrame) -> Effects:
    """Read `get_margeff().summary_frame()`."""
    name = next((name for name in MARGINS if name in table), MARGINS[0])
    effects = _estimates(table, name, "Std. Err.").replace(
        method="marginal effect", effect_name="marginal effect"
    )
    if table.index.names != ["endog", "exog"]:
        return effects
    outcome, term = (table.index.get_level_values(level) for level in (0, 1))
    return effects.replace(outcome=outcome, term=term, index=pd.RangeIndex(len(table)))


def contrasts(table: pd.DataFrame, df: Floats | None = None) -> Effects:
    """Read `t_test(...).summary_frame()`, or the frame of `t_test_pairwise`."""
    if any(str(name).startswith("pvalue-") for name in table.columns):
        return pairwise(table, df)
    effects = _estimates(table, "coef", "std err", df, any_null=True)
    return effects.replace(method="contrast", term_type=CONTRAST)


def pairwise(table: pd.DataFrame, df: Floats | None = None) -> Effects:
    """Read the frame of `t_test_pairwise`, whose adjusted p is only carried along."""
    error, t = (Columns(table)[name] for name in ("std err", _letter(table)))
    rounded_to_zero = (error == 0) & np.isfinite(t) & (t != 0)
    if ((error <= 1e-10 * np.fmax.reduce(error, initial=0)) & ~rounded_to_zero).any():
        raise ValueError(
            "One of these pairs has no standard error, so a level has no data and the "
            "pairs with it are wrong. Use .cat.remove_unused_categories() and refit."
        )
    effects = _estimates(table, "coef", "std err", df).replace(
        method="contrast", term_type=CONTRAST
    )
    adjusted = table.filter(regex="^pvalue-").to_numpy(float).T
    effects = effects.replace(
        details={"p_adjusted": adjusted[0]} if len(adjusted) else {}
    )
    if not (pairs := _pairs(row_terms(Columns(table)).tolist())):
        return effects
    reference, group = np.array(pairs, object).T
    return with_pair(effects, group, reference).replace(
        effect_name="difference", index=pd.RangeIndex(len(table))
    )


def _letter(table: pd.DataFrame) -> str:
    """Return the heading of the table's test statistic."""
    return "z" if "z" in table else "t"


def _estimates(
    table: pd.DataFrame,
    estimate_name: str,
    error_name: str,
    df: Floats | None = None,
    *,
    any_null: bool = False,
) -> Effects:
    columns, letter = Columns(table), _letter(table)
    p_name = "Pr(>|z|)" if "Pr(>|z|)" in table else f"P>|{letter}|"
    upper = "0.975]" if "0.975]" in table else "Conf. Int. Upp."
    tests = TTable(*columns.printed(estimate_name, error_name, letter, p_name, upper))
    own_df = np.array(np.inf) if letter == "z" else tests.df()
    effects = tests.contrasts(own_df, df) if any_null else tests.rows(own_df, df)
    size = np.abs(tests.t.value)
    return effects.replace(
        term=row_terms(columns),
        term_type=MODEL_TERM,
        problem=select_text(
            (np.isinf(size), CONSTRAINED),
            (
                (size[np.isfinite(size)] > PERFECT_FIT_T).any(),
                "the fit is perfect or constrained: pass the fit",
            ),
            (True, effects.problem),
        ),
    )


def _pairs(names: list[str]) -> list[tuple[str, str]]:
    """Split labels such as "b-a" into (a, b), although levels may hold hyphens."""
    levels = round((1 + np.sqrt(1 + 8 * len(names))) / 2)
    first = names[0] if names else ""
    found = []
    for at in (i for i, letter in enumerate(first) if letter == "-"):
        base = first[at + 1 :]
        others = [name.removesuffix(f"-{base}") for name in names[: levels - 1]]
        pairs = list(combinations([base, *others], 2))
        if [f"{b}-{a}" for a, b in pairs] == names:
            found.append(pairs)
    return found[0] if len(found) == 1 else []


_LIMITS = ("Conf. Int. Low", "Conf. Int. Upp.")
register_tables(
    *(
        Signature(name, (*columns, letter, f"P>|{letter}|"), read)
        for letter in "tz"
        for name, columns, read in (
            ("summary2", ("Coef.", "Std.Err."), coefficients),
            ("PHReg", ("log HR", "log HR SE"), coefficients),
            ("t_test", ("coef", "std err", *_LIMITS), contrasts),
        )
    ),
    Signature("get_margeff", ("Std. Err.", "z", "Pr(>|z|)"), marginal_effects),
    Signature(
        "pairwise_tukeyhsd",
        ("meandiff", "p-adj", "lower", "upper"),
        "its p values and limits are adjusted, and it holds no standard errors. Pass "
        "the result of pairwise_tukeyhsd itself.",
    ),
)
