"""The row labels of an exported table: term, keys and model."""

from collections.abc import Collection, Hashable
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from prep_adapters.adapters.exported.cells import Export, cell_texts
from prep_adapters.adapters.library_columns import is_unnamed
from prep_adapters.adapters.row_labels import renumbered
from prep_adapters.checks.frames import free_name
from prep_adapters.core.index_labels import index_keys, is_text
from prep_adapters.core.terms import holds_terms, is_intercept, matches
from prep_adapters.theory.arrays import Array, Ints, Mask

# Stata and SPSS end a model with these. R begins one with its intercept.
_LAST_TERMS = ("_cons", "Constant")


@dataclass(frozen=True)
class RowNames:
    """Each row's term, the columns that lead it, and the index that is left."""

    term: Array
    keys: dict[Hashable, Any]
    index: "pd.Index[Any]"

    def groups(self) -> Ints:
        """Number the sets of rows that have the same keys."""
        keys = (*index_keys(self.index).values(), *self.keys.values())
        codes = [pd.Series(values).factorize()[0] for values in keys]
        if not codes:
            return np.zeros(len(self.term), np.intp)
        return np.unique(codes, axis=1, return_inverse=True)[1].ravel()

    def models(self) -> Ints:
        """Number the models: under the same keys, a repeated term starts another."""
        current: dict[int, tuple[int, set[str]]] = {}
        found = np.empty(len(self.term), np.intp)
        for row, (group, term) in enumerate(
            zip(self.groups().tolist(), self.term, strict=True)
        ):
            if group not in current or term in current[group][1]:
                current[group] = row, set()
            found[row], seen = current[group]
            if term:
                seen.add(term)
            if term in _LAST_TERMS:
                del current[group]
        return found

    def is_intercept(self) -> Mask:
        """Mark the intercepts, even if rbind or an equation has added to the name."""
        last = np.array([term.rpartition(":")[2] for term in self.term], object)
        renamed = matches(self.term, r"\(Intercept\)")
        return np.asarray(renamed | is_intercept(last))


def read_row_names(
    export: Export,
    term_columns: Collection[str] = ("term",),
    *,
    row_names: bool = False,
    skip: Collection[str] = (),
) -> RowNames:
    """Return the terms, and as keys the other columns before the numbers.

    With `row_names`, a table that has none of the `term_columns` holds its terms in a
    leading column or in its index. The program's columns in `skip` are no keys.
    """
    table, index = export.table, export.table.index
    leading = [
        at
        for at in range(export.first_number)
        if export.names[at] not in (*term_columns, *skip)
        and not _counts_rows(export, at)
    ]
    term = export.text(*term_columns)
    if row_names and not any(name in export for name in term_columns):
        place, term = _row_names(export, leading)
        if place is not None:
            leading = [at for at in leading if at != place]
        elif is_text(index.get_level_values(-1)):  # its names are now the terms
            index = renumbered(index)
    keys: dict[Hashable, Any] = {}
    for at in leading:
        values = table.iloc[:, at]
        if export.in_header.any():
            values = values.mask(export.in_header)
        if values.notna().any() or not is_unnamed(export.header[at]):
            name = "label" if is_unnamed(export.header[at]) else export.header[at]
            keys[free_name(name, keys, "_")] = values.array
    return RowNames(term, keys, index)


def _counts_rows(export: Export, at: int) -> bool:
    """Tell whether a column is the row numbers that write.csv or to_csv adds."""
    return is_unnamed(export.header[at]) and all(
        text.isdigit() for text in set(export.text_at(at)) - {""}
    )


def _row_names(export: Export, leading: list[int]) -> tuple[int | None, Array]:
    """Return the position of the column that names the rows, if any, and the names."""
    table, results = export.table, ~export.layout
    text = {
        at: export.text_at(at)
        for at, dtype in enumerate(table.dtypes)
        if dtype.kind not in "iufb"
    }
    candidates: dict[int | None, Array] = {}
    if is_text(last_level := table.index.get_level_values(-1)):
        candidates[None] = cell_texts(last_level)
    for at, names in text.items():
        if at in leading or _names_a_model(names):
            candidates[at] = names
    if not candidates:
        return None, export.text()

    def likelihood(at: int | None) -> tuple[bool, bool, int]:
        names = set(candidates[at][results]) - {""}
        if at is None:
            unnamed = table.index.names == [None]
        else:
            unnamed = is_unnamed(export.header[at]) and bool(names)
        return _names_a_model(candidates[at][results]), unnamed, len(names)

    best = max(reversed(candidates), key=likelihood)
    term = candidates[best]
    # Stata heads this column with the outcome's name, so pd.concat makes several.
    for at, names in text.items():
        if at > export.first_number and not np.any((names != "") & (term != "")):
            term = np.where(results & (term == ""), names, term)
    return best, term


def _names_a_model(names: Array) -> bool:
    return holds_terms(names) or bool(is_intercept(names).any())
