"""Row labels that several libraries need: of pairs, and of ANOVA tables' residuals."""

from typing import Any

import numpy as np
import pandas as pd

from prep_adapters.checks.frames import texts
from prep_adapters.core.effects import Effects
from prep_adapters.theory.arrays import Floats, Ints, Mask


def with_pair(rows: Effects, group: Any, reference: Any) -> Effects:
    """Name each row as one group minus another."""
    return rows.replace(
        term=texts(group) + " - " + texts(reference),
        details={"group": group, "reference": reference, **rows.details},
    )


def renumbered(index: "pd.Index[Any]") -> "pd.Index[Any]":
    """Return an index with row numbers in place of its last level."""
    numbers = pd.RangeIndex(len(index))
    outer = [index.get_level_values(at) for at in range(index.nlevels - 1)]
    return pd.MultiIndex.from_arrays([*outer, numbers]) if outer else numbers


def table_numbers(residual: Mask) -> Ints:
    """Number stacked ANOVA tables, each of which ends with its residual row."""
    return np.cumsum(residual) - residual


def of_residual(values: Floats, residual: Mask, groups: Ints | None = None) -> Floats:
    """Give each row the value of its group's next residual row, or else of the last."""
    own = pd.Series(np.where(residual, values, np.nan))
    if groups is None:
        return np.asarray(own.bfill().ffill(), float)
    return np.asarray(own.groupby(groups).bfill().groupby(groups).ffill(), float)
