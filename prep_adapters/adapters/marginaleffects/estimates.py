"""Comparisons, slopes, predictions and hypotheses, which hide their df and null."""

import numpy as np
import pandas as pd

from prep_adapters.adapters.library_columns import Columns
from prep_adapters.adapters.p_values import EXACT, df_of_t_or_z, p_fits, unrounded
from prep_adapters.adapters.t_tables import SUBTRACTION_ERROR, TTable
from prep_adapters.checks.rounding import Printed
from prep_adapters.core.effects import CONTRAST, Effects
from prep_adapters.core.notes import first_text, join_notes, select_text
from prep_adapters.core.terms import matches
from prep_adapters.theory.arrays import Array, Floats, known
from prep_adapters.theory.scores import critical_t

_COLUMNS = ("estimate", "std_error", "statistic", "p_value", "conf_high")
_AGAINST_ONE = (
    "the ratio is tested against 1, where marginaleffects tested it against 0"
)
_MAY_BE_RATIO = "tested against 0: if this is a ratio, rerun it with hypothesis=1"
_UNCLEAR = (
    "the label does not show whether this is a ratio or a difference: rename the "
    "levels or, for a ratio, rerun it with hypothesis=1"
)


@np.errstate(all="ignore")
def estimates(
    table: pd.DataFrame, df: Floats | None = None, level: float = 0.95
) -> Effects:
    """Read a table of estimates, whose confidence `level` only its wrapper holds."""
    # The columns of by= or of a grid come first, and a copy of the data comes last.
    leading = list(table.columns[: list(table.columns).index("estimate")])
    columns = Columns(table)
    term = columns.text("term")
    contrast = columns.text("contrast")
    crossed = [x for x in table.columns if str(x).startswith("contrast_")]
    for name in crossed:
        part = name.removeprefix("contrast_") + " " + columns.text(name)
        contrast = np.where(contrast == "", part, contrast + ", " + part)
    # A hypothesis has no contrast, and is named by its term.
    label = first_text(contrast, term)
    if "statistic" in table:
        tests = TTable(*columns.printed(*_COLUMNS)).with_subtracted_p()
        rows = _name_estimates(tests.contrasts(tests.df(level), df), label, columns)
    else:
        rows = _exponentiated(columns, level, label)
    named = np.where(contrast == "", term, term + " (" + contrast + ")")
    return rows.replace(
        term=first_text(named, "prediction"),
        term_type=CONTRAST,
        method="delta method",
        keys={
            name: table[name]
            for name in leading
            if name not in ("term", "contrast", *crossed)
        },
    )


def _name_estimates(rows: Effects, label: Array, columns: Columns) -> Effects:
    """Say what each estimate is, and test ratios against 1."""
    logged = matches(label, r"^ln\(.*\)$")
    divides = matches(label, " / ") & ~logged & (rows.estimate > 0)
    subtracts = matches(label, " - ") & ~logged
    ratio = divides & ~subtracts
    if "predicted_hi" in columns.names:  # a row for each unit shows what was done
        quotient = columns["predicted_hi"] / columns["predicted_lo"]
        ratio = ratio | np.isclose(rows.estimate, quotient, rtol=1e-9, atol=0)
    against_zero = rows.null_value == 0
    # A change in a number is labelled "+1" and the like, whichever the comparison.
    unlabelled = matches(label, "^[+-]|^custom$") & ~ratio
    named = rows.replace(
        effect_name=select_text(
            (ratio, "ratio"),
            (logged, "log " + _kind_of_ratio(label)),
            (subtracts & ~divides, "difference"),
            (matches(label, "^dY/dX$"), "marginal effect"),
            (matches(label, "^eY/eX$"), "elasticity"),
            (matches(label, "^(eY/dX|dY/eX)$"), "semi-elasticity"),
            (matches(label, "^lift"), "lift"),
            (label == "", "mean"),
        ),
        note=join_notes(
            rows.note,
            select_text(
                (against_zero & ratio, _AGAINST_ONE),
                (against_zero & unlabelled & (rows.estimate > 0.5), _MAY_BE_RATIO),
            ),
        ),
        problem=first_text(
            select_text((against_zero & divides & ~ratio, _UNCLEAR)), rows.problem
        ),
    )
    # No ratio of positive predictions is 0, so that test would always succeed.
    return named.replace(null_value=1, statistic=None).where(
        against_zero & ratio, named
    )


def _exponentiated(columns: Columns, level: float, label: Array) -> Effects:
    """Read log ratios after `transform=np.exp`, which drops their standard errors."""
    ratio, p = columns["estimate"], columns["p_value"]
    down = np.log(ratio / columns["conf_low"])
    up = np.log(columns["conf_high"] / ratio)

    def t_at(df: Floats) -> Floats:
        return np.log(ratio) / up * critical_t(1 - level, df)

    found = df_of_t_or_z(t_at, np.where(EXACT * p > SUBTRACTION_ERROR, p, np.nan))
    df = np.array(found[known(found)][0] if known(found).any() else np.nan)
    fits = p_fits(unrounded(t_at(df)), Printed.of(p, SUBTRACTION_ERROR), df, slack=1e-6)
    even = np.allclose(down, up, rtol=1e-6, atol=0)
    if not (even and fits.all()):
        raise ValueError(
            "transform= dropped this result's standard errors, and they cannot be "
            "found again. Run it without transform=. For a ratio, use "
            "comparison='lnratio', and then prep.tidy(result).prep.rescale('exp')."
        )
    return Effects(
        estimate=ratio,
        std_error=up / critical_t(1 - level, df),
        scale="ratio",
        effect_name=_kind_of_ratio(label),
        df=df,
    )


def _kind_of_ratio(label: Array) -> Array:
    return select_text((matches(label, r"^ln\(odds"), "odds ratio"), (True, "ratio"))
