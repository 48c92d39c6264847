"""The frame of pyfixest's `tidy` method, whose df show only in its limits."""

import re

import numpy as np
import pandas as pd

from prep_adapters.adapters.library_columns import Columns
from prep_adapters.adapters.registry import Signature, register_tables
from prep_adapters.adapters.t_tables import TTable
from prep_adapters.core.effects import MODEL_TERM, Effects
from prep_adapters.core.notes import select_text
from prep_adapters.theory.arrays import Floats

_COLUMNS = ("Estimate", "Std. Error", "t value", "Pr(>|t|)")


def coefficients(table: pd.DataFrame, df: Floats | None = None) -> Effects:
    """Read the frame of one fit or of several. It is headed t for z tests too."""
    upper = _upper_limit(table)
    tests = TTable(*Columns(table).printed(*_COLUMNS, upper)).with_subtracted_p()
    level = 2 * float(upper.removesuffix("%")) / 100 - 1
    rows = tests.rows(tests.df_of_limits(level), df)
    return rows.replace(
        term=table.get("Coefficient"),
        term_type=MODEL_TERM,
        effect_name=select_text((np.isfinite(rows.df), "coefficient")),
        keys={name: table[name] for name in ("fml", "Sample") if name in table},
    )


def _upper_limit(table: pd.DataFrame) -> str:
    """Return the name of the column of upper limits, such as "97.5%", or ""."""
    names = (name for name in table.columns if isinstance(name, str))
    return next(filter(re.compile(r"[5-9]\d\.\d%").fullmatch, names), "")


register_tables(
    Signature(
        "pyfixest's tidy",
        _COLUMNS,
        coefficients,
        applies=lambda table: bool(_upper_limit(table)),
    )
)
