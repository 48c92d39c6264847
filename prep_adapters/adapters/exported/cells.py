"""Find an exported table's columns, however their names were saved, and read them."""

import functools
import re
from collections.abc import Callable, Collection
from typing import Any

import numpy as np
import pandas as pd

from prep_adapters.adapters.library_columns import is_unnamed
from prep_adapters.adapters.registry import Adapter, Signature
from prep_adapters.adapters.sheet import Sheet
from prep_adapters.checks.errors import shown
from prep_adapters.checks.frames import texts
from prep_adapters.checks.numbers import BLANKS
from prep_adapters.checks.rounding import MISSING, Printed
from prep_adapters.core.notes import first_text, select_text
from prep_adapters.theory.arrays import Array, Floats, Mask, known

_NUMBER = re.compile(r"[<>]? ?[-+\N{MINUS SIGN}]?[\d.,]*\d(e[-+]?\d+)?")
# A header that lies among the rows is looked for this far down.
_TOP = 30


@functools.lru_cache(maxsize=1024)
def respell(name: str) -> str:
    """Return a name in lower case, without the punctuation that R's make.names mangles.

    Underscores stay, as `std_error` and `std.error` come from different programs. So
    does the # of lmtest's `#Df`, which stands beside its `Df`.

    Examples
    --------
    >>> respell("Pr(>|t|)"), respell("Pr...t..")
    ('prt', 'prt')
    """
    return re.sub(r"[^\w#]", "", name.lower())


def headed(
    name: str, read: Adapter, applies: Callable[[pd.DataFrame], bool], *words: str
) -> list[Signature]:
    """Return the signatures of a table whose header may be partly among its rows.

    Its labels then include one of `words`, or a gap, so no other table is searched.
    """
    return [
        Signature(name, [word], read, respell=_word_or_gap, applies=applies)
        for word in (*words, "")
    ]


def cell_texts(values: Any) -> Array:
    """Return each cell as text without padding, or "" if it is empty."""
    stripped = [text.strip() for text in texts(values).flat]
    return np.broadcast_to(np.array(stripped, object), len(values))


def header_of(table: pd.DataFrame, words: Collection[str]) -> list[str]:
    """Return each column's heading, from the lowest line of the header that has one.

    A header of several lines, or under a title, is partly among a frame's rows. Such
    rows are known by the program's `words`.
    """
    levels = [table.columns.get_level_values(x) for x in range(table.columns.nlevels)]
    lines = [["" if is_unnamed(x) else str(x) for x in level] for level in levels]
    all_numbers = all(dtype.kind in "iufb" for dtype in table.dtypes)
    if table.columns.nlevels == 1 and (all(lines[0][1:]) or all_numbers):
        return lines[0]
    rows = table.iloc[:_TOP].to_numpy(object)
    for row in rows:
        if _is_header(row, words):
            # A column that the user has added holds its own value in these rows too.
            cells = zip(cell_texts(row), cell_texts(rows[-1]), strict=True)
            lines.append(
                [x if x != last or respell(x) in words else "" for x, last in cells]
            )
        elif sum(map(_is_number, row)) > 2:
            break
    lines = [line for line in lines if np.count_nonzero(line) > 1]  # not titles
    return [
        next((line[at] for line in reversed(lines) if line[at]), "")
        for at in range(table.shape[1])
    ]


class Export:
    """An exported table, whose columns are asked for by their respelt names.

    Parameters
    ----------
    own : collection of str
        The program's columns of numbers. Those before the first of them label the rows.
    header : list of str, optional
        The columns' headings, for a program whose header can be among the rows.
    clean : callable, optional
        Takes the program's own marks out of a cell of text.

    Attributes
    ----------
    layout : mask
        The rows that hold no result: titles, headers, headings, footnotes and blanks.
    problem : array of str
        Why rows cannot be used, gathered as their columns are read.
    """

    def __init__(
        self,
        table: pd.DataFrame,
        own: Collection[str],
        header: list[str] | None = None,
        clean: Callable[[str], str] = str,
    ) -> None:
        self.table = table
        self.size = len(table)
        self.header = header or [str(label) for label in table.columns]
        self.names = [respell(name) for name in self.header]
        self.first_number = min(at for at, x in enumerate(self.names) if x in own)
        self.clean = clean
        self.problem = select_text()
        self._read: dict[tuple[str, int], Printed] = {}
        self.in_header = np.zeros(self.size, bool)
        self.layout = np.asarray(table.isna().all(axis=1), bool)
        if header is not None:
            self.in_header, self.layout = self._rows_without_results(own)

    def __contains__(self, name: str) -> bool:
        return name in self.names

    def printed(self, role: str, *names: str) -> Printed:
        """Return each row's number from the first of these columns that has one.

        The cells are read as those of `role` are. Stacked tables may fill different
        columns, and an absent column is missing throughout.
        """
        found = MISSING.where(np.zeros(self.size, bool))
        for at in (self._place(name) for name in names if name in self):
            found = found.where(known(found.value), self.printed_at(role, at))
        return found

    def printed_at(self, role: str, at: int) -> Printed:
        """Return the numbers of the column at a position."""
        if (role, at) not in self._read:
            name = self.header[at]
            sheet = Sheet(self._cells(at).to_frame(name), {role: name})
            sheet.exact = False  # the other columns are compared with this one
            self._read[role, at] = sheet.printed(role)
            self.problem = first_text(self.problem, sheet.problem)
        return self._read[role, at]

    def whole_header(self) -> list[str]:
        """Return all that stands above each column's numbers, as one text."""
        lines = self.table.to_numpy(object)[self.in_header]
        return [
            " ".join(map(str, [label, *cells]))
            for label, cells in zip(self.table.columns, lines.T, strict=True)
        ]

    def df(self, *names: str) -> Floats:
        """Return degrees of freedom."""
        return self.printed("df", *names).value

    def text(self, *names: str) -> Array:
        """Return each row's text from the first of these columns that has any."""
        found = (self.text_at(self._place(name)) for name in names if name in self)
        return np.broadcast_to(first_text(*found), self.size)

    def text_at(self, at: int) -> Array:
        """Return the text of the column at a position."""
        return np.where(self.in_header, "", cell_texts(self.table.iloc[:, at]))

    def filled(self, *names: str) -> Mask:
        """Mark the rows that have a number in one of these columns."""
        found = np.zeros(self.size, bool)
        for cells in (self._cells(self._place(x)) for x in names if x in self):
            if cells.dtype.kind in "iuf":
                found |= cells.notna().to_numpy()
            else:
                found |= np.array(
                    [x.lower() not in BLANKS for x in cell_texts(cells)], bool
                )
        return found

    def _place(self, name: str) -> int:
        first, *others = (at for at, x in enumerate(self.names) if x == name)
        for at in others:
            if not self.table.iloc[:, at].equals(self.table.iloc[:, first]):
                raise ValueError(
                    f"This table has the columns {shown(self.header[first])} and "
                    f"{shown(self.header[at])}, which mean the same. Keep one, or give "
                    "the stacked tables the same column names."
                )
        return first

    def _cells(self, at: int) -> "pd.Series[Any]":
        cells = self.table.iloc[:, at]
        if cells.dtype.kind in "iuf":
            return cells
        cells = cells.astype(object).mask(self.layout)
        return cells.map(lambda x: self.clean(x) if isinstance(x, str) else x)

    def _rows_without_results(self, words: Collection[str]) -> tuple[Mask, Mask]:
        """Mark the lines of headers, and then every row without a result."""
        rows = self.table.to_numpy(object)
        in_header = np.array([_is_header(row, words) for row in rows], bool)
        numbers = rows[:, [name in words for name in self.names]]
        # "Robust" or "95% C.I." may have a line to itself, just above the header.
        spans = np.append(in_header[1:], False)[: self.size]
        in_header[spans] |= np.array(
            [not any(map(_is_number, row)) for row in numbers[spans]], bool
        )
        for label, row in zip(
            self.table.index[in_header], rows[in_header], strict=True
        ):
            for cell, name in zip(row, self.names, strict=True):
                if name in words and respell(str(cell)) in set(words) - {name}:
                    raise ValueError(
                        f"Row {shown(label)} starts a table with other "
                        f"columns, such as {shown(cell)}. Read each table on its own."
                    )
        filled = np.any([cell_texts(column) != "" for column in numbers.T], axis=0)
        return in_header, in_header | ~filled


def _word_or_gap(name: str) -> str:
    several_lines = name.startswith("(")  # the tuples of a MultiIndex
    return "" if several_lines or is_unnamed(name) else respell(name)


def _is_number(cell: object) -> bool:
    if isinstance(cell, str):
        return _NUMBER.fullmatch(cell.strip().lower()) is not None
    return isinstance(cell, int | float) and not np.isnan(cell)


def _is_header(row: Any, words: Collection[str]) -> bool:
    named = sum(isinstance(cell, str) and respell(cell) in words for cell in row)
    return named >= max(2, sum(map(_is_number, row)))
