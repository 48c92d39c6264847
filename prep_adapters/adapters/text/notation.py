"""How numbers are printed in running text.

Every pattern in this folder reads text as `fonts.fold` leaves it, and has a bound
on each repeat, so that time is linear in the text.
"""

import functools
import math
import re

from prep_adapters.checks.typed import read_number

# Stands for a character that a PDF or an encoding has lost.
LOST = "\N{REPLACEMENT CHARACTER}"

_CURRENCY = r"(?:US)?[$€£¥]"
_SIGN = rf"(?:[-+{LOST}] ?)?(?:{_CURRENCY}-?)?"
_DIGITS = (
    r"(?:\d{1,3}(?:,\d{3}){1,4}\.\d{1,20}"  # 1,234.5
    r"|\d{0,15}\.\d{1,20}"
    r"|\d{1,3} \.\d{1,20}"  # a PDF's "0 .63"
    r"|(?:(?<=[=<] )|(?<=[=<]))\d{0,3}\. \d{2,6}(?=[,;)]|\.(?!\d))"  # and "= 0. 63"
    r"|\d{1,15}(?:,\d{1,20}){0,3})"  # 12, or 0,63
)
_WHOLE_POWER = r"[-+]? ?\d{1,3}"
_EXPONENT = (
    rf" ?(?:(?:\^|\*\*) ?(?:\{{ ?{_WHOLE_POWER} ?\}}|\({_WHOLE_POWER}\)|{_WHOLE_POWER})"
    r"|[-⁻]?[⁰¹²³⁴-⁹]{1,3})"
)
# A superscript that was flattened, as in "3 x 10-5" or "3 x 10(-5)".
_FLAT_EXPONENT = r" ?- ?\d{1,3}|\(-\d{1,3}\)"
_POWER = rf"(?: ?[eE]-? ?\+?\d{{1,3}}| ?[xX*] ?10(?:{_EXPONENT}|{_FLAT_EXPONENT}))"
# Either would mean that only part of a number has been read.
_UNFINISHED = rf"\.?\d| ?[xX*{LOST}] ?10"
NUMBER = rf"{_SIGN}{_DIGITS}{_POWER}?(?!{_UNFINISHED})"
P_NUMBER = rf"(?:10(?:{_EXPONENT}|{_FLAT_EXPONENT})|{NUMBER})"
COUNT = r"(?:\d{1,3}(?:[, ]\d{3}){1,3}|\d{1,9})(?!\.?\d)"
RELATION = r" ?(?P<relation>= ?[<>]|[<>]{1,2} ?=?|=|:) ?"
# What may follow an amount: "%", "ms", "kg/m2", "percentage points".
UNIT = r"(?: ?%| ?(?!(?:to|and|or|vs)\b)[^\W\d][\w/^{}²]{0,11}(?: points?| Hg)?)"

_DECIMAL_COMMA = re.compile(r"[-+]?(?:0,\d+|\d+,(?:\d\d?|\d{4,}))(?![\d.,])")
_GROUPED = re.compile(r"[-+]?[1-9]\d{0,2}(?:,\d{3}){1,4}")
_SHOWS_DECIMAL_COMMA = re.compile(r"(?<![\d,.])(?:0,\d|\d{1,9},\d\d?(?![\d,]))")
_SHOWS_THOUSANDS = re.compile(
    rf"{_CURRENCY}|\.\d|,\d{{3}},\d{{3}}|(?<![\d,])\d{{3}}(?!,?\d)"
)


def as_cell(number: str) -> str:
    """Return a number as a sheet takes it. "1,234" stays, and cannot be read."""
    cell = number.replace(" ", "").replace(LOST, "").replace("-⁻", "⁻")
    if not cell[0].isdigit():
        cell = re.sub(_CURRENCY, "", cell)
    cell = cell.replace("10(", "10^(")
    cell = re.sub("-(?=[⁰¹²³⁴-⁹])", "⁻", cell) if not cell.isascii() else cell
    if "," in cell and _DECIMAL_COMMA.match(cell):
        return cell.replace(",", ".")
    return cell.replace("10-", "10^-") if cell.startswith("10-") else cell


def as_amount(match: re.Match[str], group: str) -> str:
    """Return a number that has units as a cell, and so "1,250" as 1250 if it can be.

    The numbers around it must show that its comma is no decimal point.
    """
    cell = as_cell(match[group])
    if "," not in cell or not _GROUPED.fullmatch(cell):
        return cell
    nearby = match.string[max(match.start(group) - 60, 0) : match.end(group) + 60]
    if _SHOWS_THOUSANDS.search(nearby) and not _SHOWS_DECIMAL_COMMA.search(nearby):
        return cell.replace(",", "")
    return cell


@functools.lru_cache(maxsize=4096)
def printed(cell: str) -> tuple[float, float]:
    """Return a cell's number and its rounding error, or NaN if it is unreadable."""
    try:
        found, _, high = read_number(cell.lstrip("<>"))
    except ValueError:
        return math.nan, math.nan
    return found, high - found


def value(cell: str) -> float:
    """Return a cell's number, or NaN if it is unreadable."""
    return printed(cell)[0]


def is_possible(role: str, cell: str) -> bool:
    """Tell whether a cell holds a number that a sheet takes in this role."""
    number = value(cell)
    if role == "p":
        return 0 <= number <= 1
    # Any other number this far from 1 is a misreading, and would overflow.
    if not (number == 0 or 1e-30 < abs(number) < 1e30):
        return False
    if role == "ratio":
        return number > 0
    if role == "r":
        return abs(number) <= 1
    return number >= 0 or role not in ("f", "chi2", "std_error")
