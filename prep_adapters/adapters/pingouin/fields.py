"""Read pingouin's columns, whichever version wrote them and however they were saved."""

import re
from typing import Any

import numpy as np
import pandas as pd

from prep_adapters.adapters.library_columns import Columns
from prep_adapters.adapters.p_values import p_rows
from prep_adapters.adapters.row_labels import renumbered
from prep_adapters.checks.rounding import (
    TWO_DECIMALS,
    Printed,
    rounding_error,
)
from prep_adapters.checks.typed import typed_intervals
from prep_adapters.core.effects import Effects
from prep_adapters.theory.arrays import Floats

# What pingouin writes in the index of a table that has one test.
_OWN_LABELS = {"T-test", "T_test", "MWU", "Wilcoxon", "Kruskal", "Friedman", "cochran"}
_OWN_LABELS |= {"hotelling", "mcnemar", "rm_corr", "pearson", "spearman", "kendall"}
_OWN_LABELS |= {"bicor", "percbend", "shepherd", "skipped"}


def respell(name: str) -> str:
    """Return a column's name as pingouin has spelt it since version 0.6."""
    return re.sub(r"[\[\]%)]", "", re.sub(r"[-(]", "_", name))


class Fields(Columns):
    """A pingouin table's columns, by their current names."""

    def __init__(self, table: pd.DataFrame) -> None:
        super().__init__(table, respell)

    def limits(self, name: str) -> tuple[Floats, Floats]:
        """Return the ends of intervals held as arrays, lists or the text of either."""
        low, high = typed_intervals(self.cells(name).astype(object), name)
        return low.value, high.value

    def adjusted(self, *names: str) -> dict[str, Floats]:
        """Return the table's adjusted p values as a detail, if it has any."""
        p = self.first(*names)
        return {} if np.isnan(p).all() else {"p_adjusted": p}

    def under_index(self, rows: Effects, **fields: Any) -> Effects:
        """Return the table's rows, under its index without pingouin's own labels."""
        index = self.table.index
        if set(index.get_level_values(-1)) <= _OWN_LABELS:
            index = renumbered(index)
        return rows.replace(index=index, **fields)


def rounded_p_rows(p: Floats, beside: list[Floats], **options: Any) -> Effects:
    """Score p values. The numbers `beside` a p of 0 show whether it was rounded."""
    limit = np.minimum(rounding_error(*beside), TWO_DECIMALS)
    return p_rows(p, zero_is_below=limit, **options)


def as_printed(values: Floats) -> Printed:
    """Take a column as rounded on its own, as pingouin's options can have it."""
    return Printed.of(values, np.minimum(rounding_error(values), TWO_DECIMALS))
