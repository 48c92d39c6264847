"""Read numbers and intervals as people type them and papers print them."""

import re
from collections.abc import Callable
from decimal import Decimal
from typing import Any, Literal, TypeAlias

import numpy as np
import pandas as pd

from prep_adapters.checks.errors import shown
from prep_adapters.checks.numbers import BLANKS, numbers
from prep_adapters.checks.rounding import Printed, rounding_error

# A "count" may have commas between thousands. A "test" (a statistic or a standard
# error) may stand in brackets, which round an "estimate" could mean a minus.
CellKind: TypeAlias = Literal["estimate", "test", "count", "p"]
# A number's value, and the least and the most that it stands for.
_Range: TypeAlias = tuple[float, float, float]

_NO_VALUE = (np.nan, np.nan, np.nan)
DASHES = "\u2010\u2011\u2012\u2013\u2014\u2015\u2212\ufe58\ufe63\uff0d"
# Each typographic sign, with the one ASCII character that stands for it.
ASCII_SIGNS = {
    ord(character): plain
    for characters, plain in [
        (DASHES, "-"),
        ("≤⩽≦≪\uff1c", "<"),
        ("≥⩾≧≫\uff1e", ">"),
        ("\uff1d", "="),
        ("\N{MULTIPLICATION SIGN}\N{DOT OPERATOR}", "x"),
        ("\N{MIDDLE DOT}\N{BULLET OPERATOR}", "."),
        ("\N{ASTERISK OPERATOR}\N{LOW ASTERISK}", "*"),
    ]
    for character in characters
}
_SUPERSCRIPTS = str.maketrans("⁰¹²³⁴⁵⁶⁷⁸⁹⁻⁺", "0123456789-+")
_NUMBER = re.compile(
    r"(?P<sign>[-+]?) ?(?:(?P<digits>\d{1,3}(?:[, ]\d{3})+(?:\.\d+)?|\d+\.?\d*|\.\d+)"
    r"(?:(?: ?e| ?[x*] ?10 ?(?:\^|\*\*|(?=-))) ?[({]?(?P<power>[-+]? ?\d{1,3})[)}]?)?"
    r"|10 ?\^ ?[({]?(?P<only_power>[-+]? ?\d{1,3})[)}]?|(?P<infinite>inf(?:inity)?))"
)
_CELL = re.compile(r"(?:p ?)?(?P<relation>[<>]?)=? ?(?P<number>.*?)[ *†‡]*")
_NOT_SIGNIFICANT = re.compile(r"(?:p ?=? ?)?n\.? ?s\.?|(?:not |non-?)significant")
_LEVEL = re.compile(r"(?:(\d+\.?\d*) ?% ?)?ci[ :=,]*")
_SEPARATOR = re.compile(r" ?(?:to|[,;]|-) ?")
_LONGEST_CELL = 100


def read_number(text: str, kind: CellKind = "estimate") -> _Range:
    """Return a typed number with its range, or raise a ValueError that says why not.

    Examples
    --------
    >>> read_number("- 2.5**"), read_number("<.05", "p")
    ((-2.5, -2.55, -2.45), (0.05, -inf, 0.05))
    """
    text = plain(text)
    if text in BLANKS:
        return _NO_VALUE
    if kind == "p" and _NOT_SIGNIFICANT.fullmatch(text):
        return 0.05, 0.05, np.inf
    cell = _CELL.fullmatch(text) if len(text) < _LONGEST_CELL else None
    body = cell["number"] if cell else ""
    bracketed = body[:1] + body[-1:] in ("()", "[]")
    match = _NUMBER.fullmatch(body[1:-1].strip(" *") if bracketed else body)
    if not (cell and match):
        raise ValueError(_why_not(text, kind))
    if bracketed and kind == "estimate":
        raise ValueError("has brackets, which could mean a minus or a standard error")
    value, error = _value(match, kind)
    if cell["relation"] and kind in ("estimate", "count"):
        raise ValueError("is only a limit")
    if cell["relation"]:
        return (value, -np.inf, value) if "<" in text else (value, value, np.inf)
    return value, value - error, value + error


def read_interval(text: str, level: float = 0.95) -> tuple[_Range, _Range]:
    """Return the two limits in text such as "[1.1, 2.9]", "1.4 to 1.8" or "0.7-0.9"."""
    text = plain(text)
    if text in BLANKS:
        return _NO_VALUE, _NO_VALUE
    if stated := _LEVEL.match(text := text.strip("() ")):
        if stated[1] and not np.isclose(float(stated[1]) / 100, level):
            raise ValueError(f"is not at ci_level={level:g}")
        text = text[stated.end() :]
    body = text.strip("()[] ")[:_LONGEST_CELL]
    cuts = [match.span() for match in _SEPARATOR.finditer(body)]
    spaces = [match.span() for match in re.finditer(r" (?=-?[\d.i])", body)]
    # numpy writes "[-0.5 -0.2]". Without its brackets, that dash could mean "to".
    readings = _readings(body, spaces) if text.startswith("[") else set()
    readings = readings or _readings(body, cuts + spaces)
    in_order = {pair for pair in readings if pair[0] <= pair[1]} or readings
    if len(in_order) != 1:
        problem = "can be read in two ways" if in_order else "is not a pair of limits"
        raise ValueError(f"{problem} (write them as '[-0.5, 1.2]')")
    return in_order.pop()


def typed_numbers(
    values: Any, name: str, kind: CellKind = "estimate", *, exact: bool = False
) -> Printed:
    """Read a column of numbers or of text. An error names the cell.

    `exact` skips the search for floats' last digits, where nothing needs them.
    """
    dtype = getattr(values, "dtype", None)
    dtype = np.asarray(values).dtype if dtype is None else dtype
    if dtype.kind in "OUT":
        return Printed(*_each_cell(values, name, lambda cell: _read_cell(cell, kind)))
    found = numbers(values, name)
    if dtype.kind == "f" and dtype.itemsize < 8:
        found = found.astype(np.float32).astype(str).astype(float)  # as it was typed
    return Printed.of(found, 0 if exact or kind == "count" else None)


def typed_intervals(values: Any, name: str, level: float = 0.95) -> list[Printed]:
    """Read a column of pairs, or of their text, as the lower and the upper limits."""

    def read(cell: Any) -> tuple[float, ...]:
        if isinstance(cell, str):
            low, high = read_interval(cell, level)
        elif isinstance(cell, tuple) and len(cell) == 2:
            low, high = (_read_cell(limit, "estimate") for limit in cell)
        elif cell is None:
            low = high = _NO_VALUE
        else:
            raise ValueError("is not a pair of limits")
        return *low, *high

    pairs = values.map(lambda x: tuple(x) if pd.api.types.is_list_like(x) else x)
    found = _each_cell(pairs, name, read)
    return [Printed(*found[:3]), Printed(*found[3:])]


def plain(text: str) -> str:
    """Return text in lower case, with ASCII signs and single spaces."""
    text = re.sub(
        "[⁰¹²³⁴⁵⁶⁷⁸⁹⁻⁺]+", lambda run: "^" + run[0].translate(_SUPERSCRIPTS), text
    )
    return " ".join(text.translate(ASCII_SIGNS).replace("∞", "inf").lower().split())


def _each_cell(values: Any, name: str, read: Callable[[Any], tuple[float, ...]]) -> Any:
    """Read each distinct cell once, and return an array for each part of the answer."""
    cells = values if isinstance(values, pd.Series) else pd.Series(np.ravel(values))
    codes, distinct = pd.factorize(cells.to_numpy(object))
    found = []
    # A missing value has the code -1, so it picks the entry added at the end.
    for code, cell in enumerate([*distinct, None]):
        try:
            found.append(read(cell))
        except ValueError as error:
            row = cells.index[int(np.argmax(codes == code))]
            raise ValueError(
                f"{name} holds {shown(cell)} in row {shown(row)}, which {error}. "
                "Correct that cell, or make it NaN to leave it out."
            ) from None
    return np.array(found)[codes].T


def _read_cell(cell: Any, kind: CellKind) -> _Range:
    if cell is None or isinstance(cell, str):
        return read_number(cell or "", kind)
    try:
        value = float(np.ravel(cell).item())
    except (TypeError, ValueError):
        raise ValueError("is not a number") from None
    error = 0.0 if kind == "count" else float(rounding_error(value))
    return value, value - error, value + error


def _value(match: re.Match[str], kind: CellKind) -> tuple[float, float]:
    """Return a matched number, and half a unit of its last digit."""
    if match["infinite"]:
        return float(f"{match['sign']}inf"), 0.0
    digits = match["digits"] or "1"
    grouped = re.search("[, ]", digits)
    if grouped and (digits[0] == "0" or (kind != "count" and "." not in digits)):
        raise ValueError(_why_not(digits, kind))
    power = (match["power"] or match["only_power"] or "0").replace(" ", "")
    number = Decimal(f"{match['sign']}{re.sub('[, ]', '', digits)}e{power}")
    error = float(f"0.5e{number.as_tuple().exponent}")
    return float(number), 0.0 if kind == "count" else error


def _why_not(text: str, kind: CellKind) -> str:
    if re.search(r"\d,\d", text):
        return (
            "has a comma that could mark decimals or thousands (read the file with "
            "decimal=',' or thousands=',')"
        )
    if "%" in text:
        return "is a percentage (write 5% as 0.05, or as 5 throughout)"
    if kind == "p":
        return "is not a p value such as 0.03, '<.001' or 'ns'"
    return "is not a number"


def _readings(body: str, cuts: list[tuple[int, int]]) -> set[tuple[_Range, _Range]]:
    """Return each way in which a cut leaves a number on both sides."""
    found = set()
    for start, stop in cuts:
        try:
            low, high = read_number(body[:start]), read_number(body[stop:])
        except ValueError:
            continue
        if _NO_VALUE not in (low, high):
            found.add((low, high))
    return found
