"""Split rows into the cells that `by=` names."""

from collections.abc import Hashable
from dataclasses import dataclass

import numpy as np
import pandas as pd

from prep_adapters.checks.errors import shown
from prep_adapters.checks.frames import Names, column_or_level, names
from prep_adapters.checks.limits import MAX_ROWS, check_limit
from prep_adapters.core.codes import codes_in_use, cross, recode
from prep_adapters.core.effects import TEXT_FIELDS
from prep_adapters.core.format1 import KEY_NAMES_TAKEN
from prep_adapters.core.labels import Labels
from prep_adapters.core.ownership import OurColumns
from prep_adapters.theory.arrays import Array, Mask


@dataclass(frozen=True)
class Cells:
    """The combinations of `by` labels that occur, in order; one cell without `by`."""

    codes: Array
    size: int
    keys: dict[Hashable, Array]

    @classmethod
    def of(cls, frame: pd.DataFrame, by: Names) -> "Cells":
        """Read the `by` columns. A row that lacks one of its labels is in no cell."""
        cells = cls(np.zeros(len(frame), np.int8), 1, {})
        for name in names(by, "by"):
            cells = cells._split(Labels.of(frame, name, "by"))
        return cells

    def _split(self, labels: Labels) -> "Cells":
        width = len(labels.levels)
        if not self.keys:
            return Cells(labels.codes, width, {labels.name: labels.levels})
        codes, size = (
            cross(self.codes, self.size, labels.codes, width),
            self.size * width,
        )
        if size <= MAX_ROWS:
            used = codes_in_use(codes, size)
            codes = recode(codes, used, size)
        else:
            codes, used = pd.factorize(codes, sort=True)
            if used[0] < 0:
                codes, used = codes - 1, used[1:]
        check_limit(len(used), MAX_ROWS, "cells of by=")
        keys = {name: levels[used // width] for name, levels in self.keys.items()}
        return Cells(
            codes, len(used), keys | {labels.name: labels.levels[used % width]}
        )

    def repeated(self, times: int) -> dict[Hashable, Array]:
        """Return the keys for a table with `times` rows to a cell."""
        return {name: levels.repeat(times) for name, levels in self.keys.items()}


def cells_of(table: pd.DataFrame, by: Names, needed: Mask | bool = True) -> Cells:
    """Return the cells of a table of results, whose keys may be in its index."""
    given = names(by, "by")
    keys = [key_label(table, name, given) for name in given]
    labels = {key: column_or_level(table, key, "by").array for key in keys}
    cells = Cells.of(pd.DataFrame(labels, index=range(len(table))), list(labels))
    if table.empty or np.any(needed & (cells.codes < 0)):
        cause = (
            f"Some rows have no label in by={shown(by)}"
            if len(table)
            else "There are no rows"
        )
        raise ValueError(f"{cause}. Check any filter, and fill or drop missing labels.")
    return cells


def key_label(table: pd.DataFrame, name: Hashable, given: list[Hashable]) -> Hashable:
    """Return the column that `name`, one of the keys `given` by the user, stands for.

    A key that has the name of one of our columns was stored with "_by" on the end.
    """
    present = {*table.columns, *table.index.names}
    if f"{name}_by" not in present:
        return name
    ours = OurColumns.of(table)
    label = name
    # The suffix is repeated if another key already had the name with one.
    while f"{label}_by" in {*ours.keys, *table.index.names}:
        label = f"{label}_by"
    if label in given:
        return name
    if name not in present:
        return label if name in KEY_NAMES_TAKEN else name
    if name not in ours.labels.values():
        return name
    # Nobody splits by a count or a statistic, or by a label that never varies.
    is_label = name in (*TEXT_FIELDS, "group", "reference")
    if is_label and column_or_level(table, name, "by").nunique() > 1:
        raise ValueError(
            f"{shown(name)} could mean your key, which is stored as {shown(label)}, or "
            f"the table's own column {shown(name)}. Pass {shown(label)} for the key, "
            f"or {shown([name, label])} for both. For the table's own alone, first "
            "rename the key."
        )
    return label
