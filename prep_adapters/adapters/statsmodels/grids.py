"""See either kind of summary as grids of cells, and find the coefficients in them."""

import re
from dataclasses import dataclass
from typing import Any

from statsmodels.iolib import summary2

Grid = list[list[Any]]
_P_HEADERS = ("P>|t|", "P>|z|")


@dataclass(frozen=True)
class CoefficientBlock:
    """The coefficients under one header row, of which a table can hold several.

    Attributes
    ----------
    table, start : int
        Which of the summary's tables it is in, and the header's row there.
    header : list of str
        The header, as long as the rows.
    rows : list of list
        Each coefficient's label, and then its cells.
    """

    table: int
    start: int
    header: list[str]
    rows: Grid


def grids(summary: Any) -> list[Grid]:
    """Return each table's cells as they are shown, headers and labels included."""
    if not isinstance(summary, summary2.Summary):
        return [table.data for table in summary.tables]
    found = []
    for frame, settings in zip(summary.tables, summary.settings, strict=True):
        rows = frame.to_numpy(object).tolist()
        header = list(frame.columns)
        if settings["index"]:
            rows = [[name, *row] for name, row in zip(frame.index, rows, strict=True)]
            header = ["", *header]
        found.append([header, *rows] if settings["header"] else rows)
    return found


def blocks(summary: Any) -> list[CoefficientBlock]:
    """Return the summary's blocks of coefficients, in order."""
    found: list[CoefficientBlock] = []
    for number, grid in enumerate(grids(summary)):
        starts = [i for i, row in enumerate(grid) if _is_header(row)]
        for start, stop in zip(starts, [*starts[1:], len(grid)], strict=False):
            header = [str(cell).strip() for cell in grid[start]]
            rows = grid[start + 1 : stop]
            # GEE's marginal effects have one heading for both limits.
            missing = len(rows[0]) - len(header) if rows else 0
            found.append(CoefficientBlock(number, start, header + [""] * missing, rows))
    return found


def described(summary: Any) -> dict[str, str]:
    """Return the "Name: value" pairs above the coefficients, with names simplified."""
    pairs = {}
    for row in next(iter(grids(summary)), []):
        for name, value in zip(row[::2], row[1::2], strict=False):
            pairs[re.sub("[^a-z]", "", str(name).lower())] = str(value).strip()
    return pairs


def notes(summary: Any) -> list[str]:
    """Return the lines of text below the tables."""
    text = summary.extra_txt
    return text.split("\n") if isinstance(text, str) else list(text or [])


def _is_header(row: list[Any]) -> bool:
    return any(str(cell).strip() in _P_HEADERS for cell in row[4:])
