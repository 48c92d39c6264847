"""Read the columns of a library's table, however the table was saved."""

import re
from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd

from prep_adapters.checks.frames import column, texts
from prep_adapters.checks.numbers import numbers
from prep_adapters.checks.rounding import Printed
from prep_adapters.checks.typed import typed_numbers
from prep_adapters.theory.arrays import Array, Floats, fill

# What pandas, R and readr call a column that had no name, such as a saved index.
_UNNAMED = re.compile(r"\s*|Unnamed: \d+\w*|X(\.\d+)?|\.\.\.\d+|index|level_\d+|\d+")


class Columns:
    """A table's columns by their respelt names. An absent column reads as missing."""

    def __init__(
        self, table: pd.DataFrame, respell: Callable[[str], str] = str
    ) -> None:
        self.table = table
        self.names = [respell(str(name)) for name in table.columns]

    def __getitem__(self, name: str) -> Floats:
        return numbers(self.cells(name), name)

    def cells(self, name: str) -> "pd.Series[Any]":
        """Return a column, merging its spellings if two versions were stacked."""
        places = [at for at, other in enumerate(self.names) if other == name]
        if not places:
            return pd.Series(np.full(len(self.table), np.nan))
        if len(places) == 1:
            return self.table.iloc[:, places[0]]
        found = np.full(len(self.table), None, object)
        for label in self.table.columns[places]:
            values = column(self.table, label, "the column").to_numpy(object)
            found = np.where(pd.isna(found), values, found)
        return pd.Series(found, dtype=object)

    def first(self, *names: str) -> Floats:
        """Return each row's number from the first of these columns that has one."""
        return fill(*(self[name] for name in names))

    def text(self, name: str) -> Array:
        """Return a column as strings, with "" for an empty cell."""
        return np.broadcast_to(texts(self.cells(name)), len(self.table))

    def printed(self, *names: str) -> list[Printed]:
        """Return the numbers of some columns, with their rounding."""
        return printed_columns({name: self.cells(name) for name in names})

    def unnamed(self) -> list[str]:
        """Return the columns in which reset_index or a file may have put the index."""
        return list(filter(is_unnamed, self.names))


def is_unnamed(label: object) -> bool:
    """Tell whether a column's label was made up by whatever read the file."""
    return _UNNAMED.fullmatch(str(label)) is not None


def printed_columns(columns: dict[str, "pd.Series[Any]"]) -> list[Printed]:
    """Read columns of text or floats. A blank is NaN."""
    typed, is_text = [], []
    for name, cells in columns.items():
        text: Any = False
        if cells.dtype.kind == "O":
            # statsmodels leaves some numbers in arrays of one.
            cells = cells.astype(object).map(_unboxed)
            text = np.array([isinstance(cell, str) for cell in cells], bool)
        typed.append(typed_numbers(cells, f"the column {name!r}", "test", exact=True))
        is_text.append(text)
    # Text shows its own digits. Floats do not, but a table's are rounded together.
    floats = Printed.together(*(x.value for x in typed))
    return [x.where(text, y) for x, y, text in zip(typed, floats, is_text, strict=True)]


def _unboxed(cell: object) -> object:
    return cell.flat[0] if isinstance(cell, np.ndarray) else cell
